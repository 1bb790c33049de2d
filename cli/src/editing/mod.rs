//! Commands that have a model work on the files of the author.

mod sources;

use clap::Subcommand;

pub(crate) use self::sources::load_sources;

use crate::{
    context::Context,
    error::{Exit, Result},
};

#[derive(Subcommand)]
pub(crate) enum AuthorCommand {}

impl AuthorCommand {
    pub async fn run(self, _context: &Context) -> Result<Exit> {
        match self {}
    }
}

#[derive(Subcommand)]
pub(crate) enum RunCommand {}

impl RunCommand {
    pub async fn run(self, _context: &Context) -> Result<Exit> {
        match self {}
    }
}
