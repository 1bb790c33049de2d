//! Matching each paragraph of a translation with the one that it translates.

use std::ops::Range;

use super::{Fault, FaultKind};
use crate::text::{Fence, is_rule, placed_lines, quoted};

/// An original and its translation, unit by unit.
pub(crate) struct Pairing<'t> {
    translation: &'t str,
    pub(super) pairs: Vec<(Unit<'t>, Unit<'t>)>,
}

/// A heading, paragraph, list item, table row, code block or scene break.
#[derive(Debug, Clone)]
pub(super) struct Unit<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub is_indented: bool,
    range: Range<usize>,
    is_quoted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Heading(usize),
    Paragraph,
    Item,
    Row,
    Code,
    Break,
}

/// What sets paragraphs apart. Chinese and Japanese are often typed with one to a line.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    BlankLine,
    LineBreak,
}

impl<'t> Pairing<'t> {
    pub fn of(original: &'t str, translation: &'t str) -> Result<Self, Fault> {
        use Gap::*;
        for (first, second) in
            [(BlankLine, BlankLine), (LineBreak, BlankLine), (BlankLine, LineBreak)]
        {
            let own = units(original, first);
            let new = units(translation, second);
            if own.len() == new.len() && own.iter().zip(&new).all(|(own, new)| own.matches(new)) {
                return Ok(Self { translation, pairs: own.into_iter().zip(new).collect() });
            }
        }
        Err(mismatch(&units(original, BlankLine), &units(translation, BlankLine)))
    }

    /// The translation, with a blank line wherever the original has one between two paragraphs.
    pub fn spaced(&self) -> String {
        let mut text = String::with_capacity(self.translation.len());
        let mut copied = 0;
        for pair in self.pairs.windows(2) {
            let [(own_before, before), (own, new)] = pair else { continue };
            let is_apart = |before: &Unit, unit: &Unit| unit.range.start > before.range.end + 1;
            if new.kind != Kind::Item && is_apart(own_before, own) && !is_apart(before, new) {
                text.push_str(&self.translation[copied..new.range.start]);
                text.push_str(if new.is_quoted && before.is_quoted { ">\n" } else { "\n" });
                copied = new.range.start;
            }
        }
        text + &self.translation[copied..]
    }

    /// The translation of a stretch of the original.
    pub fn translation_of(&self, original: &Range<usize>) -> Option<&'t str> {
        let [from, to] = [original.start, original.end]
            .map(|at| self.pairs.partition_point(|(own, _)| own.range.end <= at));
        let pairs = &self.pairs[from..to];
        Some(&self.translation[pairs.first()?.1.range.start..pairs.last()?.1.range.end])
    }
}

impl Unit<'_> {
    fn matches(&self, new: &Self) -> bool {
        // A date, "3. Mai", and a line of dialogue, "- Hola", only look like list items.
        let looks_like = |item: &Self, paragraph: &Self| {
            if item.text.starts_with(char::is_numeric) {
                return paragraph.text.contains(char::is_numeric);
            }
            item.text.starts_with('-') && !paragraph.text.starts_with(char::is_alphanumeric)
        };
        self.is_quoted == new.is_quoted
            && match (self.kind, new.kind) {
                (Kind::Paragraph, Kind::Item) => looks_like(new, self),
                (Kind::Item, Kind::Paragraph) => looks_like(self, new),
                (own, new) => own == new,
            }
    }
}

fn mismatch(own: &[Unit], new: &[Unit]) -> Fault {
    let detail = match own.iter().zip(new).find(|(own, new)| !own.matches(new)) {
        Some((own, _)) => format!("they differ at {}", quoted(own.text)),
        None => format!("there were {} for its {}", new.len(), own.len()),
    };
    let what = "the reply's headings, paragraphs, list items and table rows";
    Fault::new(FaultKind::Loss, format!("{what} did not match the original's: {detail}"))
}

fn units(text: &str, gap: Gap) -> Vec<Unit<'_>> {
    let mut units: Vec<Unit> = Vec::new();
    let mut fence = Fence::default();
    // Whether the next line may belong to the last unit.
    let mut is_open = false;
    for (at, line) in placed_lines(text) {
        let range = at..at + line.len();
        let bare = line.trim_start_matches(['>', ' ', '\t', '\u{3000}']).trim_end();
        let was_code = fence.is_open();
        let kind = if fence.is_code(bare) { Kind::Code } else { kind_of(bare) };
        if bare.is_empty() && !was_code {
            is_open = false;
            continue;
        }
        let last = units.last_mut().filter(|_| is_open || was_code);
        let goes_on = last.filter(|last| match kind {
            Kind::Code => was_code,
            Kind::Break => last.kind == Kind::Paragraph && underline(bare).is_some(),
            Kind::Paragraph => gap == Gap::BlankLine && !bare.starts_with("[^"),
            // A wrapped line may start with a year.
            Kind::Item => {
                last.kind == Kind::Paragraph
                    && bare.starts_with(char::is_numeric)
                    && !bare.starts_with("1.")
            }
            Kind::Heading(_) | Kind::Row => false,
        });
        match goes_on {
            Some(last) => {
                last.range.end = range.end;
                last.text = text[last.range.clone()].trim();
                if let Some(level) = underline(bare).filter(|_| kind == Kind::Break) {
                    last.kind = Kind::Heading(level);
                }
            }
            None => {
                let is_quoted = line.trim_start().starts_with('>');
                let in_list = units.last().is_some_and(|last| last.kind == Kind::Item);
                let is_indented = !in_list && (line.starts_with("    ") || line.starts_with('\t'));
                units.push(Unit { kind, text: line.trim(), is_indented, range, is_quoted });
            }
        }
        is_open =
            units.last().is_some_and(|last| matches!(last.kind, Kind::Paragraph | Kind::Item));
    }
    units
}

fn kind_of(line: &str) -> Kind {
    let (marker, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    let is_numbered = marker.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u32>().is_ok());
    if is_rule(line) || underline(line).is_some() {
        Kind::Break
    } else if line.starts_with('|') {
        Kind::Row
    } else if (1..=6).contains(&marker.len()) && marker.bytes().all(|byte| byte == b'#') {
        Kind::Heading(marker.len())
    } else if !rest.is_empty() && (is_numbered || ["-", "*", "+"].contains(&marker)) {
        Kind::Item
    } else {
        Kind::Paragraph
    }
}

/// The level of the heading that a row of `=` or `-` would make of the line above it.
fn underline(line: &str) -> Option<usize> {
    let is_row_of = |mark: &u8| !line.is_empty() && line.bytes().all(|byte| byte == *mark);
    Some(b"=-".iter().position(is_row_of)? + 1)
}
