//! Layered settings, and the commands that show and change them.

mod backends;
pub(crate) mod document;
mod keys;
mod kind;
mod layers;
pub(crate) mod sections;

use clap::Subcommand;

pub(crate) use self::{
    backends::Backends,
    layers::{CONFIG_FILE, Entry, Findings, Layer, Settings},
};
use crate::{
    context::Context,
    error::{Error, Exit, Result},
    terminal,
};

#[derive(Subcommand)]
pub(crate) enum AuthorCommand {}

impl AuthorCommand {
    pub async fn run(self, _context: &Context) -> Result<Exit> {
        match self {}
    }
}

#[derive(Subcommand)]
pub(crate) enum OpsCommand {}

impl OpsCommand {
    pub async fn run(self, _context: &Context) -> Result<Exit> {
        match self {}
    }
}

/// The error for a `name` that is no `what`, with the nearest one and the full list.
pub(crate) fn unknown_name<'a>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Error {
    let known: Vec<_> = known.into_iter().collect();
    let error = Error::usage(format!("there is no {what} named `{name}`"));
    let choices = known.join(", ");
    match terminal::nearest(name, known) {
        Some(nearest) => error.hint(format!("did you mean `{nearest}`? The choices are {choices}")),
        None if choices.is_empty() => error,
        None => error.hint(format!("the choices are {choices}")),
    }
}
