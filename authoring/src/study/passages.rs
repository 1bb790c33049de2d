//! The book in pieces that fit a prompt, none of which crosses a chapter or a section.

use xsarena_prose::{Document, split, word_count};

use super::deck::Place;
use crate::{
    SpecError,
    layout::{Section, divide, no_text},
};

/// With its prompt and reply, a passage of this size fits a window of 4,096 tokens.
pub(super) const MAX_PASSAGE_BYTES: usize = 4000;

pub(super) struct Book {
    pub title: String,
    /// Never empty.
    pub passages: Vec<Passage>,
}

pub(super) struct Passage {
    pub text: String,
    pub place: Place,
    pub words: usize,
}

impl Book {
    pub fn new(text: &str, name: &str, passage_bytes: usize) -> Result<Self, SpecError> {
        let (title, parts) = divide(&Document::parse(text), name);
        let mut passages = Vec::new();
        let mut line = 1;
        let mut counted_to = 0;
        for Section { label: section, span: range } in parts {
            let mut offset = range.start;
            for piece in split(&text[range], passage_bytes) {
                let start = offset + piece.len() - piece.trim_start_matches(['\r', '\n']).len();
                line += text[counted_to..start].matches('\n').count();
                counted_to = start;
                offset += piece.len();
                let text = text[start..offset].trim_end().into();
                let words = word_count(piece);
                let place = Place { section: section.clone(), line };
                if words > 0 {
                    passages.push(Passage { text, place, words });
                }
            }
        }
        if passages.is_empty() {
            return Err(no_text(name));
        }
        Ok(Self { title, passages })
    }
}

impl Passage {
    pub fn line_at(&self, offset: usize) -> usize {
        self.place.line + self.text[..offset].matches('\n').count()
    }
}
