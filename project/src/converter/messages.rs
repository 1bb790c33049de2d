//! What a parent and its child say over the child's standard input and output, as MessagePack.
//!
//! The child first sends its release. Then each request, sent with its limits, gets one answer.

use std::io::{self, Write};

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use xsarena_authoring::TemplateTask;

use super::{
    edition::{Edition, Format},
    import::Original,
    snippet::Snippet,
};

/// The only argument of an `xsarena` that is started as a converter.
pub const ARGUMENT: &str = "--converter";

pub(super) const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Text(Source),
    Passages(Source),
    Import(Original),
    Snippets(Vec<Snippet>),
    Template(TemplateTask),
    Publish { markdown: String, format: Format, edition: Edition },
}

#[derive(Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// It gives the format, and stands in errors.
    pub name: String,
    pub bytes: Bytes,
    pub encoding: Option<String>,
}

/// An error is its message and its hint.
pub(super) type Answer<T> = Result<T, (String, Option<String>)>;

pub(super) fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    pipe.write_all(&rmp_serde::to_vec_named(message).map_err(io::Error::other)?)?;
    pipe.flush()
}
