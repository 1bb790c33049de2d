//! Study items as they are stored. All text is plain, with no markup.

use std::fmt;

use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Deck {
    version: u32,
    pub kind: Kind,
    pub title: String,
    /// In the book's order, or alphabetical for a glossary or an index.
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Flashcards,
    Quiz,
    Glossary,
    Cloze,
    Index,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    #[serde(flatten)]
    pub content: Content,
    /// The passage that it was made from.
    #[serde(flatten)]
    pub place: Place,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Content {
    Flashcard {
        question: String,
        answer: String,
    },
    /// `answer` is one of the `choices`.
    Quiz {
        question: String,
        choices: Vec<String>,
        answer: String,
        explanation: String,
    },
    Definition {
        term: String,
        definition: String,
    },
    /// The three parts join to a sentence of the book.
    Cloze {
        before: String,
        answer: String,
        after: String,
    },
    /// A term of an index, with the sections that use it most.
    Entry {
        term: String,
        places: Vec<Place>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    /// The chapter's and the section's headings.
    pub section: String,
    /// From 1.
    pub line: usize,
}

impl Deck {
    pub fn new(kind: Kind, title: String, items: Vec<Item>) -> Self {
        Self { version: VERSION, kind, title, items }
    }

    pub fn from_json(json: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let malformed = |error| format!("not a deck: {error}");
        let Header { version } = serde_json::from_str(json).map_err(malformed)?;
        if version > VERSION {
            return Err(format!("the deck has version {version}, and needs a newer xsarena"));
        }
        serde_json::from_str(json).map_err(malformed)
    }
}

impl Kind {
    /// Also the name of its command and of its prompt template.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flashcards => "flashcards",
            Self::Quiz => "quiz",
            Self::Glossary => "glossary",
            Self::Cloze => "cloze",
            Self::Index => "index",
        }
    }
}

impl Content {
    /// The question or term that the item is about.
    pub(super) fn subject(&self) -> &str {
        match self {
            Self::Flashcard { question, .. } | Self::Quiz { question, .. } => question,
            Self::Definition { term, .. } | Self::Entry { term, .. } => term,
            Self::Cloze { answer, .. } => answer,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.section, self.line)
    }
}
