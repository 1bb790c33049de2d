//! What is wrong with a reply.

use serde::{Deserialize, Serialize};
use xsarena_prose::one_line;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Fault {
    pub kind: FaultKind,
    /// In words for the user and the model, to follow "because".
    pub complaint: String,
}

/// Stored in verdicts by name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FaultKind {
    Empty,
    /// The provider's filter let no reply through, and would not on another try.
    Blocked,
    Refusal,
    /// Control tokens in place of words.
    Garbled,
    /// Text about the text.
    Commentary,
    Placeholder,
    Unfinished,
    /// It repeats itself, or what the book already says.
    Repetition,
    Language,
    /// Part of a translation is still the original.
    Untranslated,
    Unrelated,
    /// Text, facts or structure of the original are missing or changed.
    Loss,
    #[default]
    #[serde(other)]
    Other,
}

impl Fault {
    pub fn new(kind: FaultKind, complaint: impl Into<String>) -> Self {
        Self { kind, complaint: complaint.into() }
    }

    pub fn other(complaint: impl Into<String>) -> Self {
        Self::new(FaultKind::Other, complaint)
    }

    pub fn empty() -> Self {
        Self::new(FaultKind::Empty, "the reply was empty")
    }

    pub fn cut_off() -> Self {
        Self::new(FaultKind::Unfinished, "the reply was cut off before its end")
    }

    pub fn looping() -> Self {
        Self::new(FaultKind::Repetition, "the reply kept repeating itself")
    }

    /// `why` is what the provider said.
    pub fn blocked(why: &str) -> Self {
        Self::new(FaultKind::Blocked, one_line(why))
    }
}

impl From<Fault> for String {
    fn from(fault: Fault) -> Self {
        fault.complaint
    }
}
