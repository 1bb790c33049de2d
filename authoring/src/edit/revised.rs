//! The order for a revision of any extent, and what it gives beside the revised text.

use serde::{Deserialize, Serialize};
use xsarena_protocol::{BlobId, Part};

use super::extent::Portion;
use crate::Overrides;

const PART_TITLE: &str = "Versions";
pub const MAX_VERSIONS: u32 = 9;

/// The output is the whole text, with the first version in it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReviseSpec {
    /// What the text is called, such as its file's name.
    pub name: String,
    /// The blob that holds the text, in UTF-8.
    pub text: BlobId,
    pub note: String,
    /// `None` leaves it to the job to find the passages that the note touches.
    pub portion: Option<Portion>,
    /// How many alternatives to write.
    pub versions: u32,
    /// The texts of the bibles that such a job keeps in step with the book.
    #[serde(default)]
    pub bibles: Vec<String>,
    /// The most text that one call is given.
    pub piece_bytes: Option<usize>,
    #[serde(default)]
    pub templates: Overrides,
}

/// What a revision of the whole book, or one with several versions, has made.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Revised {
    /// The book as each version has it.
    pub versions: Vec<String>,
    /// Each bible as the job was given it, and as each version has it.
    pub bibles: Vec<(String, Vec<String>)>,
    /// Whether the model's answers left it unknown what the note touches.
    pub is_blank: bool,
}

impl ReviseSpec {
    /// For one version, wherever the note applies.
    pub fn new(name: String, text: BlobId, note: String, templates: Overrides) -> Self {
        Self {
            name,
            text,
            note,
            portion: None,
            versions: 1,
            bibles: Vec::new(),
            piece_bytes: None,
            templates,
        }
    }
}

impl Revised {
    /// The kinds of job whose parts end with one, once they are done.
    pub const KINDS: [&str; 2] = [Self::WHOLE_BOOK, Self::VERSIONS];
    pub(super) const WHOLE_BOOK: &str = "revise-all";
    pub(super) const VERSIONS: &str = "versions";

    pub fn among(parts: &[Part]) -> Option<Self> {
        let part = parts.last().filter(|part| part.title == PART_TITLE)?;
        serde_json::from_str(&part.text).ok()
    }

    pub(super) fn part(&self) -> Part {
        let text = serde_json::to_string(self).expect("texts are plain data");
        Part { title: PART_TITLE.into(), text, done: true, ..Part::default() }
    }
}
