//! A book as every format sees it. Whatever can be worked out from the text alone already has been:
//! numbers, cross-references, citations, colours and the index. A writer only prints and links.

use std::ops::Range;

use pulldown_cmark::Alignment;

use super::{maths::Formula, metadata::Metadata, picture::Picture};

pub(super) struct Book {
    pub metadata: Metadata,
    /// In the order of printing. Those that [precede the contents](Role::precedes_contents) lead.
    pub chapters: Vec<Chapter>,
    /// In the order in which they are first cited. Note 0 is printed as 1.
    pub notes: Vec<Vec<Block>>,
    pub pictures: Vec<Picture>,
    /// The chapter that holds each anchor.
    pub anchor_chapters: Vec<usize>,
    /// For each anchor, an id of its own in ASCII: the author's, where there is one.
    pub anchor_names: Vec<String>,
}

/// A place that can be linked to. It stands once in the book, and every link finds its own.
pub(super) type Anchor = usize;

/// Whatever starts a new page.
#[derive(Default)]
pub(super) struct Chapter {
    pub role: Role,
    /// Never goes back: all front matter precedes the body, and all back matter follows it.
    pub matter: Matter,
    /// Whether it belongs to the last [`Role::Part`] before it.
    pub in_part: bool,
    /// `None` for the text before the first chapter, and for what precedes the contents.
    pub heading: Option<Heading>,
    pub blocks: Vec<Block>,
    /// The notes that are first cited here.
    pub notes: Range<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// The back of the title page.
    Copyright,
    Dedication,
    Epigraph,
    Foreword,
    Preface,
    Introduction,
    Prologue,
    /// A page that divides the book. It seldom has blocks.
    Part,
    #[default]
    Chapter,
    Epilogue,
    Afterword,
    Appendix,
    Acknowledgements,
    Glossary,
    Bibliography,
    Index,
    /// Any other front or back matter, such as "About the author".
    Other,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Matter {
    Front,
    #[default]
    Body,
    Back,
}

pub(super) struct Heading {
    pub id: Anchor,
    /// 1 for a part or chapter and 2 for a section, whatever the manuscript used.
    pub rank: usize,
    /// At rank 1, "Chapter 3", for a line of its own. Below, "3.1", to stand before the title.
    pub label: Option<String>,
    /// Without the label.
    pub spans: Vec<Span>,
    /// The whole heading as plain text, for tables of contents.
    pub text: String,
}

pub(super) enum Block {
    /// Only directly within a chapter.
    Heading(Heading),
    Paragraph(Vec<Span>),
    /// One stanza.
    Verse(Vec<Line>),
    /// A picture or a diagram, with its caption below.
    Figure {
        image: Image,
        caption: Option<Caption>,
    },
    Equation {
        formula: Formula,
        anchor: Option<Anchor>,
        /// "(2.1)".
        number: Option<String>,
    },
    /// Lines are divided by `\n`, which may stand within a run. The caption goes above.
    Code {
        runs: Vec<Run>,
        caption: Option<Caption>,
    },
    Quote(Vec<Block>),
    /// A motto, and who said it. The source starts with its dash, and may be empty.
    Epigraph {
        blocks: Vec<Block>,
        source: Vec<Span>,
    },
    /// The title is never empty: "Note", the author's own, or "Theorem 2.1 (Euclid)".
    Callout {
        kind: Callout,
        title: Vec<Span>,
        blocks: Vec<Block>,
    },
    List {
        start: Option<u64>,
        items: Vec<Item>,
    },
    /// Terms and their meanings, as in a glossary.
    Definitions(Vec<Definition>),
    Table(Table),
    Bibliography(Vec<Reference>),
    Index(Vec<IndexGroup>),
    /// A scene break.
    Rule,
}

pub(super) struct Line {
    /// In spaces, as typed.
    pub indent: usize,
    pub spans: Vec<Span>,
}

pub(super) struct Caption {
    pub anchor: Option<Anchor>,
    /// "Figure 2.1", with no punctuation after it.
    pub label: Option<String>,
    pub spans: Vec<Span>,
}

/// One use of a picture.
pub(super) struct Image {
    pub picture: usize,
    /// For those who cannot see it.
    pub description: String,
    pub width: Option<Width>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Width {
    /// Of the width of the text, up to 1.
    Share(f64),
    Points(f64),
}

/// A stretch of code in one colour.
pub(super) struct Run {
    pub text: String,
    pub token: Option<Token>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    Comment,
    Keyword,
    String,
    Constant,
    Function,
    Type,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Callout {
    Note,
    Tip,
    Important,
    Warning,
    Caution,
    /// A theorem, definition, example, exercise or proof.
    Statement,
}

pub(super) struct Item {
    /// The box of a task, which stands in for the bullet.
    pub tick: Option<char>,
    pub blocks: Vec<Block>,
}

pub(super) struct Definition {
    pub term: Vec<Span>,
    pub blocks: Vec<Block>,
}

pub(super) struct Table {
    /// It goes above.
    pub caption: Option<Caption>,
    /// One for each column, of which there is at least one.
    pub alignments: Vec<Alignment>,
    /// How many of the rows are headings: 0 or more. No cell reaches from them into the rest.
    pub header_rows: usize,
    /// The `columns` of each row's cells add up to the table's.
    pub rows: Vec<Vec<Cell>>,
}

pub(super) struct Cell {
    pub spans: Vec<Span>,
    pub columns: usize,
    /// 0 for an empty cell that only stands in for the lower part of a tall one above it.
    pub rows: usize,
}

/// An entry of the bibliography. It has a hanging indent, in which its label stands.
pub(super) struct Reference {
    pub anchor: Anchor,
    /// `[1]`, in a style that numbers its entries.
    pub label: Option<String>,
    pub spans: Vec<Span>,
}

pub(super) struct IndexGroup {
    /// The initial. Empty for symbols, and in a script that has no alphabet.
    pub letter: String,
    pub entries: Vec<IndexEntry>,
}

pub(super) struct IndexEntry {
    /// 0, or more for a subentry of the entry before it.
    pub depth: usize,
    pub term: String,
    /// In the order of the book. There may be none.
    pub places: Vec<Place>,
    /// Follows the places after a comma: "*see* rye".
    pub see: Vec<Span>,
}

pub(super) struct Place {
    /// A [`Span::Anchor`].
    pub anchor: Anchor,
    /// What to print where there are no pages, such as the number of the section.
    pub label: String,
}

pub(super) enum Span {
    Text(String),
    Code(String),
    Maths(Formula),
    Styled(Style, Vec<Span>),
    /// Also a cross-reference or a citation. It holds no link or note.
    Link(Target, Vec<Span>),
    /// Prints nothing.
    Anchor(Anchor),
    Picture(Image),
    Note {
        note: usize,
        first: bool,
    },
    /// A raised comma between two marks.
    NoteComma,
    Break,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Emphasis,
    Strong,
    Struck,
    Raised,
    Lowered,
    Underlined,
    SmallCaps,
    Highlighted,
}

#[derive(Clone)]
pub(super) enum Target {
    /// http, https or mailto.
    Url(String),
    Anchor(Anchor),
}

impl Book {
    /// The table of contents: each part and chapter that has a heading.
    pub fn contents(&self) -> impl Iterator<Item = (&Chapter, &Heading)> {
        self.chapters.iter().filter_map(|chapter| Some((chapter, chapter.heading.as_ref()?)))
    }

    /// How many chapters precede the contents.
    pub fn opening_pages(&self) -> usize {
        self.chapters.iter().take_while(|chapter| chapter.role.precedes_contents()).count()
    }

    pub fn has_contents(&self) -> bool {
        self.contents().map(|(chapter, _)| 1 + chapter.sections().len()).sum::<usize>() > 1
    }

    /// The size of an image in points, within a box as wide as the text.
    pub fn size(&self, image: &Image, max_width: f64, max_height: f64) -> (f64, f64) {
        let picture = &self.pictures[image.picture];
        let width = match image.width {
            None => return picture.fitted(max_width, max_height),
            Some(Width::Share(share)) => share * max_width,
            Some(Width::Points(points)) => points.min(max_width),
        };
        let scale = (width / picture.width).min(max_height / picture.height);
        (picture.width * scale, picture.height * scale)
    }
}

impl Chapter {
    pub fn sections(&self) -> Vec<&Heading> {
        let sections = self.blocks.iter().filter_map(|block| match block {
            Block::Heading(heading) if heading.rank == 2 => Some(heading),
            _ => None,
        });
        sections.collect()
    }
}

impl Role {
    /// Such a page has no heading, running head or page number.
    pub fn precedes_contents(self) -> bool {
        matches!(self, Self::Copyright | Self::Dedication | Self::Epigraph)
    }
}

impl Token {
    /// On white paper, as `rrggbb`.
    pub fn colour(self) -> &'static str {
        match self {
            Self::Comment => "66707a",
            Self::Keyword => "a3264c",
            Self::String => "226b35",
            Self::Constant => "9a4d00",
            Self::Function => "2b55a8",
            Self::Type => "6b3fa0",
        }
    }
}

impl Callout {
    /// Of its title and rule on white paper, as `rrggbb`.
    pub fn colour(self) -> &'static str {
        match self {
            Self::Note => "2b5f9e",
            Self::Tip => "26734d",
            Self::Important => "6b3fa0",
            Self::Warning => "9a5b00",
            Self::Caution => "b02a30",
            Self::Statement => "4a5560",
        }
    }
}

pub(super) fn plain(spans: &[Span]) -> String {
    let text = |span: &Span| match span {
        Span::Text(text) | Span::Code(text) => text.clone(),
        Span::Maths(formula) => formula.plain(),
        Span::Picture(image) => image.description.clone(),
        Span::Styled(_, spans) | Span::Link(_, spans) => plain(spans),
        Span::Break => " ".into(),
        Span::Anchor(_) | Span::Note { .. } | Span::NoteComma => String::new(),
    };
    spans.iter().map(text).collect()
}

/// A paragraph with a line break, such as verse or an address, is not indented or justified.
pub(super) fn has_break(spans: &[Span]) -> bool {
    spans.iter().any(|span| match span {
        Span::Styled(_, inner) | Span::Link(_, inner) => has_break(inner),
        span => matches!(span, Span::Break),
    })
}

/// With one text for each run of them, and none that is empty.
pub(super) fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.retain(|span| !matches!(span, Span::Text(text) if text.is_empty()));
    spans.dedup_by(|next, before| match (before, next) {
        (Span::Text(before), Span::Text(next)) => {
            before.push_str(next);
            true
        }
        _ => false,
    });
    spans
}
