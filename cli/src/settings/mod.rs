//! Layered settings, and the commands that show and change them.
//!
//! `document` parses a file, `keys` and `kind` say what it may hold, and `layers` merges the
//! sources. `backends` and `sections` give the result its types. `file` and `edit` change a file.

mod backends;
mod commands;
pub(crate) mod document;
pub(crate) mod edit;
mod file;
mod findings;
mod keys;
mod kind;
mod layers;
pub(crate) mod sections;
mod styles;

#[cfg(test)]
pub(crate) use self::layers::tests as testing;
pub(crate) use self::{
    backends::Backends,
    commands::{OpsCommand, check},
    file::SettingsFile,
    findings::Findings,
    keys::kind_of,
    kind::Kind,
    layers::{CONFIG_FILE, Entry, Layer, PROJECT_FILE, SESSION_FILE, Settings, read_optional},
    styles::AuthorCommand,
};
use crate::{error::Error, terminal};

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
        None if choices.is_empty() => error.hint(format!("this project has no {what} yet")),
        None => error.hint(format!("the choices are {choices}")),
    }
}
