//! Parses, measures and publishes Markdown. No model, no network and no files: callers hand over
//! text, bytes or a loader.
//!
//! - `document` finds a book's structure, and `prose` the running text within it.
//! - `words`, `sentences` and `split` cut text in any script; `density` and `language` measure it.
//! - `sources` reads an author's material into passages that a book can cite.
//! - `analysis` measures and checks a whole book, and `checklists` gathers those in it.
//! - `publish` sets a book as EPUB, PDF, DOCX or HTML. It alone opens files: installed fonts.

pub mod analysis;
mod checklists;
mod density;
mod document;
mod language;
mod notes;
mod prose;
pub mod publish;
mod sentences;
mod slug;
pub mod sources;
mod split;
mod words;

pub use checklists::{Checklist, ChecklistItem, checklists};
pub use density::Density;
pub use document::{Block, BlockKind, Chapter, Document, Heading, Part};
pub use language::{detect_language, language_code};
pub use prose::{Paragraph, escape, paragraphs};
pub use sentences::sentences;
pub use slug::slug;
pub use split::split;
pub use words::{word_count, words};
