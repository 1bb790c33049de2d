//! Parses and measures Markdown. No model, network or files, and nothing heavy to build: a
//! coordinator links this crate.
//!
//! - `document` finds a book's blocks and headings, `front_matter` its metadata, and `paragraphs`
//!   the running text. `markdown` is the parser beneath them, and `attributes` reads a `{#id}`.
//!   `tabs` finds the paragraphs that a typist began with a tab.
//! - `structure` tells its parts, chapters, and front and back matter.
//! - `words`, `sentences` and `split` cut text in any script; `density` and `language` measure it.
//!   `controls` removes control characters.
//! - `passages` cuts a source into what a book can cite, and `citation` is the footnote that does.
//! - `analysis` measures and checks a whole book, and `checklists` gathers those in it.
//! - `page_size` is the paper that a book is set on, for those who ask and those who set it.

pub mod analysis;
mod attributes;
mod checklists;
mod citation;
mod controls;
mod density;
mod document;
mod front_matter;
mod function_words;
mod language;
mod notes;
mod page_size;
mod paragraphs;
mod passages;
mod sentences;
mod slug;
mod split;
mod structure;
mod tabs;
mod words;

pub use checklists::{Checklist, ChecklistItem, checklists};
pub use citation::{Citation, Place};
pub use controls::without_control_characters;
pub use density::Density;
pub use document::{Block, BlockKind, Chapter, Document, Heading, Part};
pub use front_matter::FrontMatter;
pub use function_words::is_function_word;
pub use language::{Language, detect_language, language_code, language_tag, primary_language};
pub use page_size::PageSize;
pub use paragraphs::{Paragraph, escape, paragraphs};
pub use passages::{Passage, is_source, needs_reader};
pub use sentences::{ends_sentence, sentences};
pub use slug::slug;
pub use split::split;
pub use structure::{
    Division, Label, Matter, NoSuchChapter, Role, Structure, Unit, leading_number,
};
pub use words::{is_unspaced, one_line, word_count, words};

/// The parser's events, for code that reads a book's markup as this crate does.
pub mod markdown {
    pub use crate::{
        attributes::Attributes,
        document::{Lines, events, events_with, mended},
        notes::Notes,
        paragraphs::is_inline,
        tabs::with_typed_paragraphs,
    };
}

/// `write!` to a `String`, which cannot fail.
#[macro_export]
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        let _ = write!($out, $($format)*);
    }};
}
