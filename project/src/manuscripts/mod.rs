//! The author's own texts: reading them, having a model work on them, and saving the result.
//!
//! A `manuscript` is read byte for byte, or else made by `import`, which `intake` saves.
//! Outlines, bibles and notes are `material`. `editing`, `reading` and `study` make jobs of a
//! manuscript, and the new text goes to a `target`, which keeps what it replaces in the file's
//! `history`. A file that is changed in place is `held` under a lock, and the `difference` is
//! carried over to it by a `merge`, or else kept among its `proposals`.

mod deck_format;
pub(crate) mod difference;
mod editing;
pub(crate) mod held;
pub(crate) mod history;
mod import;
mod intake;
pub(crate) mod manuscript;
pub(crate) mod material;
pub(crate) mod merge;
pub(crate) mod proposals;
mod reading;
mod study;
pub(crate) mod target;

pub use self::{
    deck_format::{DeckFormat, GAP, sides},
    difference::unified_diff,
    editing::{continue_work, edit_work, translation_path},
    intake::{ImportReport, import_to},
    manuscript::{Manuscript, read_manuscript},
    material::read_material,
    reading::{Reading, bible_from, check_reviewed},
    study::{deck_from, study_work, usual_count},
    target::{Saved, Target, keep_unreviewed},
};
