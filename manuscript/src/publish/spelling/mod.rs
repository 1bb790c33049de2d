//! What Pandoc and Quarto add to CommonMark.
//!
//! A CommonMark parser would take the stars of a formula for emphasis and its `=` line for a
//! heading. So `blocks`, `inline` and `maths` first find each such *island*, guided by a `survey`
//! of the text, and it is covered with as many bytes that mean nothing. The parser reads the covered
//! text, whose offsets are still the manuscript's, and `tokens` puts the islands back among its
//! events. `citation`, `div` and `id` read what an island says.

mod blocks;
mod citation;
mod div;
mod id;
mod inline;
mod maths;
mod survey;
mod tokens;

use std::ops::Range;

pub(super) use xsarena_prose::markdown::Attributes;

pub(super) use self::{
    blocks::is_raw,
    citation::{Cite, Cluster},
    div::{Div, Frame},
    id::Id,
    inline::is_east_asian,
    tokens::{Token, Tokens},
};

/// The parser takes it for a letter, and it is never printed.
pub(super) const FILLER: char = '\u{1a}';

/// What is wrong at an offset.
pub(super) type Fault = (usize, String);

/// A manuscript with its islands found.
pub(super) struct Spelt<'a> {
    source: &'a str,
    pub covered: String,
    /// In order, and none within another.
    islands: Vec<Island>,
}

struct Island {
    range: Range<usize>,
    mark: Mark,
}

#[derive(Clone)]
enum Mark {
    Inline(Inline),
    Block(Whole),
    HeadingAttributes(Box<Attributes>),
    /// Text that the parser must take for a letter.
    Letter,
    /// Text that the parser must take for punctuation.
    Punctuation,
}

/// An island within a paragraph.
#[derive(Clone)]
pub(super) enum Inline {
    Maths {
        tex: String,
        display: bool,
        id: Option<String>,
    },
    Attributes(Box<Attributes>),
    /// `\index{rye}`.
    Index,
    /// `^[A note.]`
    Note,
    /// `[text]{.class}`, with the offset of its `]`.
    Span(usize, Box<Attributes>),
    Citation(Cluster),
}

/// An island that is a block.
#[derive(Clone)]
pub(super) enum Whole {
    Open(Box<Div>),
    Close,
    Html(String),
    /// Of the table before or after it.
    Caption(String),
    /// A heading within a div, where it divides nothing.
    Title(String),
}

impl<'a> Spelt<'a> {
    pub fn new(source: &'a str, faults: &mut Vec<Fault>) -> Self {
        let fences = blocks::fences(source);
        let survey = survey::Survey::of(&blocks::without_colons(source, &fences));
        let wholes = blocks::islands(source, fences, &survey, faults);
        let islands = inline::islands(source, wholes, &survey, faults);
        Self { source, covered: covered(source, &islands), islands }
    }
}

fn covered(source: &str, islands: &[Island]) -> String {
    let mut covered = String::with_capacity(source.len());
    let mut copied = 0;
    for Island { range, mark } in islands {
        covered.push_str(&source[copied..range.start]);
        let (start, rest) = match mark {
            // A rule ends whatever stands before it, and needs no empty line around it.
            Mark::Block(_) => ("___", ' '),
            Mark::HeadingAttributes(_) => ("", ' '),
            Mark::Punctuation => ("", '%'),
            Mark::Inline(_) | Mark::Letter => ("", FILLER),
        };
        covered.push_str(start);
        covered.extend(std::iter::repeat_n(rest, range.len() - start.len()));
        copied = range.end;
    }
    covered + &source[copied..]
}

/// The indentation and quotation signs before `offset`, if nothing else is before it on its line.
fn margin(text: &str, offset: usize) -> Option<&str> {
    let before = text[..offset].trim_end_matches([' ', '\t', '>', '\u{feff}']);
    (before.is_empty() || before.ends_with('\n')).then(|| &text[before.len()..offset])
}

/// Where the line that holds `offset` ends, before its line break.
fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |length| offset + length)
}

/// The lines of `range` without the signs of the quotations that they stand in.
fn unquoted(text: &str, range: Range<usize>) -> String {
    let Some((first, rest)) = text[range.clone()].split_once('\n') else {
        return text[range].into();
    };
    let line = text[..range.start].rsplit('\n').next().unwrap_or_default();
    let depth = line.bytes().take_while(|byte| b" \t>".contains(byte)).filter(|&byte| byte == b'>');
    let depth = depth.count();
    let mut lines = first.to_owned();
    for mut line in rest.split('\n') {
        for _ in 0..depth {
            line = line.trim_start().strip_prefix('>').unwrap_or(line);
        }
        lines.extend(["\n", line]);
    }
    lines
}
