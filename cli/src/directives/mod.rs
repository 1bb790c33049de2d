//! The instructions that models are given, and `xsarena directives`.

mod commands;
mod library;
pub(crate) mod lock;
mod packs;

use xsarena_authoring::SpecError;

pub(crate) use self::{
    commands::Command,
    library::{Digests, Kind, Library, digest, relative, without_front_matter},
};
use crate::error::Error;

const INDEX_FILE: &str = "directives/manifest.yml";

pub(crate) fn refusal(SpecError { message, hint }: SpecError) -> Error {
    Error { hint, ..Error::usage(message) }
}
