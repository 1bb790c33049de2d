//! The jobs of format 1, and why a spec may be refused.

use std::fmt;

use serde::{Deserialize, Serialize};
use xsarena_protocol::BlobId;

use crate::{AnswerSpec, Blobs, BookSpec, ChatSpec, EditSpec, StudySpec};

/// An [`Order`](crate::Order) with nothing that is newer than format 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "a job has one, and only briefly")]
pub enum RunSpec {
    Book(BookSpec),
    Answer(AnswerSpec),
    Edit(EditSpec),
    Study(StudySpec),
    Chat(ChatSpec),
}

/// Why a spec cannot be run, in words for the user.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SpecError {
    pub message: String,
    /// The next step.
    pub hint: Option<String>,
}

impl SpecError {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), hint: None }
    }

    pub(crate) fn hint(self, hint: impl fmt::Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }
}

pub(crate) fn submitted_text<'b>(blobs: &'b Blobs, id: &BlobId) -> Result<&'b str, SpecError> {
    let text = blobs.get(id).and_then(|blob| std::str::from_utf8(blob).ok());
    text.ok_or_else(|| SpecError::new("the text was not submitted with the job"))
}

pub(crate) fn at_most(what: &str, size: usize, limit: usize, unit: &str) -> Result<(), SpecError> {
    if size > limit {
        return Err(SpecError::new(format!("{what} has {size} {unit}, over the limit of {limit}")));
    }
    Ok(())
}
