//! What a client submits: everything that a job needs, as versioned JSON.

use std::fmt;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use xsarena_protocol::MAX_SPEC_BYTES;

use crate::{
    AnswerSpec, Blobs, BookSpec, ChatSpec, EditSpec, Preview, StudySpec, Workflow, answer, book,
    chat, edit, preview::Job, study,
};

const VERSION: u32 = 1;

/// Opens the workflow that a spec describes, if the spec is sound.
pub fn open(spec: &[u8], blobs: &Blobs) -> Result<Box<dyn Workflow>, SpecError> {
    Ok(RunSpec::from_bytes(spec)?.open(blobs)?)
}

/// The first prompts of a job and an estimate of the whole, without any call.
pub fn preview(spec: &[u8], blobs: &Blobs) -> Result<Preview, SpecError> {
    Ok(RunSpec::from_bytes(spec)?.open(blobs)?.preview())
}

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

impl RunSpec {
    /// Equal specs give equal bytes, which is what lets the same command find the same job.
    pub fn to_bytes(&self) -> Bytes {
        #[derive(Serialize)]
        struct Stored<'a> {
            version: u32,
            #[serde(flatten)]
            spec: &'a RunSpec,
        }
        let stored = Stored { version: VERSION, spec: self };
        serde_json::to_vec(&stored).expect("a spec is plain data").into()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SpecError> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        at_most("the spec", bytes.len(), MAX_SPEC_BYTES, "bytes")?;
        let malformed = |error| SpecError::new(format!("the spec is malformed: {error}"));
        let Header { version } = serde_json::from_slice(bytes).map_err(malformed)?;
        if version > VERSION {
            let message = format!("the spec has version {version}; this release reads {VERSION}");
            return Err(SpecError::new(message).hint("upgrade XSArena on this machine"));
        }
        serde_json::from_slice(bytes).map_err(malformed)
    }

    fn open(self, blobs: &Blobs) -> Result<Box<dyn Job>, SpecError> {
        match self {
            Self::Book(spec) => book::open(spec, blobs),
            Self::Answer(spec) => answer::open(spec),
            Self::Edit(spec) => edit::open(spec, blobs),
            Self::Study(spec) => study::open(spec, blobs),
            Self::Chat(spec) => chat::open(spec, blobs),
        }
    }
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

pub(crate) fn at_most(what: &str, size: usize, limit: usize, unit: &str) -> Result<(), SpecError> {
    if size > limit {
        return Err(SpecError::new(format!("{what} has {size} {unit}, over the limit of {limit}")));
    }
    Ok(())
}
