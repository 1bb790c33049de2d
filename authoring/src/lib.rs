//! Run specs, directives, prompts and workflows: everything that knows what a book is.
//!
//! A client builds an [`Order`], and the engine [`open`]s it as a [`Workflow`].
//!
//! | Module | Holds |
//! |---|---|
//! | `order` | What a job is asked to do, and what makes two orders one job |
//! | `bulk` | How much text a new job may bring |
//! | `approval`, `redo` | The orders that follow from a finished job |
//! | `preview`, `forecast` | What a dry run shows and counts |
//! | `outline` | A book's chapters and sections, and reading them as people type them |
//! | `book` | Planning, writing, judging and assembling a book |
//! | `memory` | The bible, notes, and finding the passages of a book that bear on a brief |
//! | `edit` | Rewriting, revising, polishing, translating and digesting a text |
//! | `rename` | Changing a name throughout a text, with no model |
//! | `review` | Reading a finished text: its review, its bible, an editor's letter |
//! | `answer`, `chat`, `study` | The other kinds of job |
//! | `pieces` | The workflow of any job that is a row of independent calls |
//! | `directives`, `templates` | The texts in `directives/`, and their rendering |
//! | `gate`, `json` | Cleaning, judging and reading what models send back |
//! | `phrases`, `facts` | Repetition, and what a rewrite lost |
//! | `markup` | Formulas, labels, references and the rest of what publishing reads |
//! | `library` | Retrieval from an author's sources |
//! | `layout`, `quotation` | A text as its sections, and finding what a model copied from it |
//! | `anchors`, `typography` | The links, spaces and quotation marks that a changed text must keep |
//!
//! Nothing here reads a file, a clock or the network.

mod anchors;
mod answer;
mod approval;
mod book;
mod bulk;
mod chat;
mod directives;
mod edit;
mod facts;
mod forecast;
mod gate;
mod json;
mod layout;
mod library;
mod markup;
mod memory;
mod order;
mod outline;
mod phrases;
mod pieces;
mod preview;
mod prompt;
mod quotation;
mod ranking;
mod redo;
mod rename;
pub mod review;
mod spec;
mod study;
mod templates;
#[cfg(test)]
mod testing;
mod text;
mod typography;
mod workflow;

pub use answer::AnswerSpec;
pub use book::{
    BookSpec, ContinuationMode, Density, Flow, Repetition, Shape, SystemText, without_gap_marks,
};
pub use chat::*;
pub use directives::{Directive, DirectiveKind, PROFILES, Profile};
pub use edit::{
    EditSpec, EditTask, Extent, Lossless, MAX_VERSIONS, Portion, ReviseSpec, Revised, Scene, Scope,
    Selectable, Selection,
};
pub use forecast::{Forecast, Phase};
pub use library::Library;
pub use memory::Memory;
pub use order::{Additions, Identity, Order, Spec, forecast, open, open_new, preview};
pub use outline::{Chapter, Outline, OutlineError, Section};
pub use preview::{Preview, PreviewPrompt};
pub use quotation::find_quotations;
pub use rename::{Occurrence, Rename, RenamedText};
pub use spec::{RunSpec, SpecError};
pub use study::*;
pub use templates::{Overrides, TemplateTask, check_template, run_overrides_by};
pub use workflow::*;
