//! Study material made from a book, and the search for its contradictions.
//!
//! | Module | Holds |
//! |---|---|
//! | `deck` | The items that come out, as they are stored |
//! | `passages` | The book in pieces that each know their section and line |
//! | `material`, `items` | Which passages are asked for what; what is taken from a reply |
//! | `contradictions`, `related` | The search of an order without memory; `review` has the other |

mod contradictions;
pub mod deck;
mod items;
mod material;
mod passages;
mod related;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use xsarena_protocol::BlobId;

pub use contradictions::{Contradiction, Contradictions};

use crate::{
    Blobs, Directive, Overrides, SpecError,
    directives::directives,
    pieces,
    preview::Job,
    spec::{at_most, submitted_text},
    templates::Templates,
};

pub(crate) const TEMPLATES: &[Directive] = directives! { Template in "template" as "j2":
    "study" => "The rules for all study material",
    "study-request" => "A passage, with one of the next five as its task",
    "flashcards" => "Asks for questions and answers",
    "quiz" => "Asks for multiple-choice questions",
    "glossary" => "Asks for terms and definitions",
    "cloze" => "Asks for sentences and the terms to hide in them",
    "index" => "Asks for the terms of an index",
    "contradictions" => "Checks a passage against earlier sentences",
};

const MAX_ITEMS: usize = 2000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StudySpec {
    pub task: StudyTask,
    /// Markdown.
    pub book: BlobId,
    /// Stands in for the title of a book that has none.
    pub name: String,
    #[serde(default)]
    pub templates: Overrides,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StudyTask {
    /// The output is a [`deck::Deck`] as JSON.
    Deck { kind: deck::Kind, count: usize },
    /// The output is [`Contradictions`] as JSON.
    Contradictions,
}

pub(crate) fn open(spec: StudySpec, blobs: &Blobs) -> Result<Box<dyn Job>, SpecError> {
    let text = submitted_text(blobs, &spec.book)?;
    match spec.task {
        StudyTask::Deck { count: 0, .. } => Err(SpecError::new("no items were asked for")),
        StudyTask::Deck { kind, count } => {
            at_most("the request", count, MAX_ITEMS, "items")?;
            let material = material::Material::new(text, &spec.name, kind, count, &spec.templates)?;
            Ok(pieces::job(material))
        }
        StudyTask::Contradictions => {
            let templates = Templates::new(&spec.templates)?;
            Ok(pieces::job(contradictions::Search::new(text, &spec.name, templates)?))
        }
    }
}
