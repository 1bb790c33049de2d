//! What every reader makes of its format: a flat row of blocks, each a row of pieces.

use std::{collections::BTreeMap, rc::Rc};

use foldhash::HashMap;
use xsarena_prose::Label;

use super::Picture;
use crate::{fault::Fault, slug, sources::credit::Claims};

/// Of blocks and pieces together.
const MAX_MILLION_PIECES: usize = 3;
/// Lists and quotations that go deeper are flattened, as no page is wide enough for them.
pub(super) const MAX_NESTING: usize = 8;

#[derive(Default)]
pub(crate) struct Content {
    pub(super) about: About,
    pub(super) blocks: Vec<Block>,
    pub(super) notes: Vec<Vec<Block>>,
    pub(super) pictures: Pictures,
    pub(super) remarks: Remarks,
    size: usize,
}

#[derive(Default)]
pub(super) struct About {
    pub title: Option<String>,
    pub subtitle: Option<String>,
    pub authors: Vec<String>,
    pub language: Option<String>,
    pub cover: Option<String>,
}

#[derive(Debug, Clone)]
pub(super) struct Block {
    pub kind: Kind,
    /// The quotations and list items that it is in, outermost first.
    pub frames: Vec<Frame>,
    pub pieces: Vec<Piece>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Kind {
    Paragraph,
    Title,
    Subtitle,
    Author,
    Heading(u8),
    Caption,
    /// A line or a stanza, which joins those next to it.
    Verse,
    /// With its language.
    Code(String),
    Table(Vec<Vec<Cell>>),
    Rule,
    /// An empty paragraph.
    Gap,
    PageBreak,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Cell {
    pub pieces: Vec<Piece>,
    pub alignment: Alignment,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Alignment {
    #[default]
    Start,
    Centre,
    End,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Frame {
    Quote,
    /// `id` tells it from the next item. A bullet has no number.
    Item {
        id: usize,
        number: Option<u32>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Piece {
    Text(String, Face),
    Break,
    /// By its place in [`Content::notes`], with the mark that the original showed.
    Note(usize, String),
    Picture {
        address: String,
        caption: String,
    },
    Math {
        tex: String,
        is_displayed: bool,
    },
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Face {
    pub bold: bool,
    pub italic: bool,
    pub struck: bool,
    pub code: bool,
    pub height: Height,
    pub link: Option<Rc<str>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Height {
    #[default]
    Level,
    Raised,
    Lowered,
}

impl Content {
    /// A title on the page is trusted before the file's properties, and a mere heading after them.
    pub(crate) fn claims(self) -> Claims {
        let opening = self.blocks.iter().find(|block| !block.text().trim().is_empty());
        let opening_as = |kind: Kind| opening.filter(|block| block.kind == kind).map(Block::text);
        let titles = [opening_as(Kind::Title), self.about.title, opening_as(Kind::Heading(1))];
        Claims { titles: titles.into_iter().flatten().collect(), authors: self.about.authors }
    }

    /// Counts a block that was read, and refuses a file that has too many.
    pub(super) fn count(&mut self, pieces: usize) -> Result<(), Fault> {
        self.size += 2 + pieces;
        if self.size > MAX_MILLION_PIECES * 1_000_000 {
            return Err(Fault::TooLarge(MAX_MILLION_PIECES, "million runs of text"));
        }
        Ok(())
    }
}

impl Block {
    pub fn new(kind: Kind, pieces: Vec<Piece>) -> Self {
        Self { kind, frames: Vec::new(), pieces }
    }

    pub fn text(&self) -> String {
        text_of(&self.pieces)
    }

    /// Whether it numbers a division, as `Chapter 3: Rain` and a lone `III` do.
    pub fn is_label(&self) -> bool {
        Label::parse(&self.text()).is_some_and(|it| it.unit.is_some() || it.title.is_empty())
    }
}

impl Cell {
    /// A cell of Markdown is one line, so its paragraphs, items and inner tables are run together.
    pub fn of(blocks: Vec<Block>, alignment: Alignment) -> Self {
        let mut pieces = Vec::new();
        for block in blocks
            .into_iter()
            .filter(|block| !block.pieces.is_empty() || matches!(block.kind, Kind::Table(_)))
        {
            if !pieces.is_empty() {
                pieces.push(Piece::Break);
            }
            if let Some(Frame::Item { number, .. }) = block.frames.last() {
                push_text(
                    &mut pieces,
                    &number.map_or("• ".into(), |number| format!("{number}. ")),
                    &Face::default(),
                );
            }
            pieces.extend(block.pieces);
            let Kind::Table(rows) = block.kind else { continue };
            for row in rows {
                for cell in row {
                    pieces.extend(cell.pieces);
                    push_text(&mut pieces, " ", &Face::default());
                }
                pieces.push(Piece::Break);
            }
        }
        trim(&mut pieces);
        Self { pieces, alignment }
    }
}

impl Alignment {
    pub fn named(name: &str) -> Self {
        match name {
            "center" | "centre" => Self::Centre,
            "right" | "end" => Self::End,
            _ => Self::Start,
        }
    }
}

pub(super) fn push_text(pieces: &mut Vec<Piece>, text: &str, face: &Face) {
    match pieces.last_mut() {
        _ if text.is_empty() => {}
        Some(Piece::Text(last, same)) if same == face => last.push_str(text),
        _ => pieces.push(Piece::Text(text.into(), face.clone())),
    }
}

/// The words alone.
pub(super) fn text_of(pieces: &[Piece]) -> String {
    let mut text = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(part, _) | Piece::Math { tex: part, .. } => text.push_str(part),
            Piece::Break => text.push(' '),
            Piece::Note(..) | Piece::Picture { .. } => {}
        }
    }
    text
}

/// Removes white space and line breaks from both ends.
pub(super) fn trim(pieces: &mut Vec<Piece>) {
    let is_filled = |piece: &Piece| match piece {
        Piece::Text(text, _) => !text.trim().is_empty(),
        piece => *piece != Piece::Break,
    };
    pieces.truncate(pieces.iter().rposition(is_filled).map_or(0, |last| last + 1));
    pieces.drain(..pieces.iter().position(is_filled).unwrap_or(0));
    if let Some(Piece::Text(text, _)) = pieces.first_mut() {
        text.drain(..text.len() - text.trim_start().len());
    }
    if let Some(Piece::Text(text, _)) = pieces.last_mut() {
        text.truncate(text.trim_end().len());
    }
}

/// Where a link may lead from a book: nowhere within the file that it came from.
pub(super) fn outward(address: &str) -> Option<Rc<str>> {
    let (scheme, _) = address.trim().split_once(':')?;
    ["http", "https", "mailto", "ftp"]
        .contains(&scheme.to_ascii_lowercase().as_str())
        .then(|| address.trim().into())
}

/// The pictures of a book, under names that are safe to write.
#[derive(Default)]
pub(super) struct Pictures {
    /// `None` if only the text is wanted.
    pub folder: Option<String>,
    pub found: Vec<Picture>,
    addresses: HashMap<String, String>,
}

impl Pictures {
    /// The address in the Markdown of the picture known as `key`, which is loaded once.
    pub fn address(
        &mut self,
        key: &str,
        load: impl FnOnce() -> Result<Option<Vec<u8>>, Fault>,
    ) -> Result<Option<String>, Fault> {
        let Some(folder) = &self.folder else { return Ok(Some(String::new())) };
        if let Some(known) = self.addresses.get(key) {
            return Ok(Some(known.clone()));
        }
        let Some(bytes) = load()? else { return Ok(None) };
        let name = key.rsplit('/').next().unwrap_or(key);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "png"));
        let extension: String =
            extension.chars().filter(char::is_ascii_alphanumeric).take(5).collect();
        let path = format!(
            "{folder}/{}-{}.{}",
            self.found.len() + 1,
            slug(stem, 40),
            extension.to_lowercase()
        );
        self.found.push(Picture { path: path.clone(), bytes });
        self.addresses.insert(key.into(), path.clone());
        Ok(Some(path))
    }

    /// Forgets those of the file that was read last, whose keys the next may use again.
    pub fn next_file(&mut self) {
        self.addresses.clear();
    }
}

/// What the author should know about how a file was read.
#[derive(Default)]
pub(super) struct Remarks {
    pub counts: BTreeMap<Remark, usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Remark {
    TrackedChange,
    Underlining,
    GapAsSceneBreak,
    /// Something that may be counted, by its name in the singular.
    LeftOut(&'static str),
    /// In full, with the reason.
    Omission(String),
}

impl Remarks {
    pub fn add(&mut self, remark: Remark) {
        *self.counts.entry(remark).or_default() += 1;
    }

    pub fn omit(&mut self, what: impl Into<String>) {
        self.add(Remark::Omission(what.into()));
    }
}
