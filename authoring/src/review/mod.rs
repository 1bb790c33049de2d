//! Jobs that read a finished text: its review, its bible, and an editor's letter about it.
//!
//! | Module | Holds |
//! |---|---|
//! | `claims` | What a text says elsewhere about the same things |
//! | `background`, `refit` | The bible, notes and context of such a job; starting again in a smaller one |
//! | `rounds`, `sheet` | The calls of a review, and what each is given to read |
//! | `proof`, `edit` | Holding a finding and its mend to the text |
//! | `docket`, `report` | The findings through the rounds, and as the author sees them |
//! | `reviewed` | A review as a job, alone or after a book |
//! | `reading`, `compile` | Notes on each section, and the bible that is made of them |
//! | `critique`, `letter` | The editor's letter, and the check of its quotations |

mod background;
mod claims;
mod compile;
mod critique;
mod docket;
mod edit;
mod letter;
mod proof;
mod reading;
mod refit;
mod report;
mod reviewed;
mod rounds;
mod sheet;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use xsarena_protocol::BlobId;

use self::{
    background::Background,
    critique::{Critique, Subject},
    reading::{Derivation, Kept},
    refit::Refitting,
    rounds::{Aim, Review},
};
pub(crate) use self::{background::context_within, reviewed::after_book};
pub use self::{
    letter::Point,
    reading::{Derived, section_hashes},
    report::{Change, Finding, Flaw, Report},
};
use crate::{
    Additions, Blobs, Directive, Overrides, SpecError,
    directives::directives,
    layout::{self, Layout},
    preview::Job,
    spec::submitted_text,
};

pub(crate) const TEMPLATES: &[Directive] = directives! { Template in "template" as "j2":
    "review" => "Asks for a book's contradictions and repeats, with their mends",
    "passages" => "How parts of a book are shown to its reviewer or editor",
    "bible_notes" => "Asks for the notes on a section of a manuscript",
    "bible_entries" => "Makes a bible's entries of such notes",
    "bible_threads" => "Asks which threads are still open",
    "critique" => "Asks for an editor's letter",
    "critique_report" => "Asks for a report on a part of a book too long to read at once",
};

/// A job on a manuscript. Its context and bible are those of the order's memory.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReviewSpec {
    pub task: ReviewTask,
    /// The blob that holds the text, in UTF-8.
    pub text: BlobId,
    /// Stands in for the title of a book that has none.
    pub name: String,
    #[serde(default)]
    pub templates: Overrides,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReviewTask {
    /// The output is the mended text, and the job's parts end with a [`Report`].
    Mend,
    /// The output is [`Derived`] as JSON.
    Bible,
    /// The output is a letter in Markdown, about the book or one chapter.
    Critique {
        chapter: Option<u32>,
        /// The part that the chapter is in, where each counts its chapters from 1.
        part: Option<u32>,
    },
}

/// Has a book, or an outline that is all that is asked for, reviewed once it is written, as by
/// [`ReviewTask::Mend`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BookReview {
    /// The most tokens in one of its prompts. `None` is the default.
    pub context: Option<u32>,
}

impl ReviewSpec {
    pub fn new(task: ReviewTask, text: BlobId, name: String, templates: Overrides) -> Self {
        Self { task, text, name, templates }
    }
}

pub(crate) fn open(
    spec: ReviewSpec,
    additions: &Additions,
    blobs: &Blobs,
) -> Result<Box<dyn Job>, SpecError> {
    let (layout, background, kept) = gather(&spec, additions, blobs)?;
    Ok(match spec.task {
        ReviewTask::Mend => reviewed::alone(Review::of_all(layout, background, Aim::Mend)),
        ReviewTask::Bible => Box::new(Refitting::new(background, move |background| {
            Derivation::new(layout.clone(), background, &kept)
        })),
        ReviewTask::Critique { chapter, part } => {
            let subject = Subject::of(&layout, chapter, part, &spec.name)?;
            Box::new(Refitting::new(background, move |background| {
                Critique::new(layout.clone(), background, subject.clone())
            }))
        }
    })
}

/// The first round of a review, which changes nothing. The output is
/// [`Contradictions`](crate::Contradictions) as JSON.
pub(crate) fn open_search(
    spec: crate::StudySpec,
    additions: &Additions,
    blobs: &Blobs,
) -> Result<Box<dyn Job>, SpecError> {
    let spec = ReviewSpec::new(ReviewTask::Mend, spec.book, spec.name, spec.templates);
    let (layout, background, _) = gather(&spec, additions, blobs)?;
    Ok(Box::new(Review::of_all(layout, background, Aim::ListContradictions)))
}

fn gather(
    spec: &ReviewSpec,
    additions: &Additions,
    blobs: &Blobs,
) -> Result<(Layout, Background, Kept), SpecError> {
    let layout = Layout::new(submitted_text(blobs, &spec.text)?.into(), &spec.name);
    if layout.sections.is_empty() {
        return Err(layout::no_text(&spec.name));
    }
    let kept = reading::kept(additions.notes.as_ref(), blobs)?;
    let facts = kept.values().flat_map(|notes| notes.facts.clone()).collect();
    Ok((layout, Background::new(&spec.templates, additions, facts)?, kept))
}
