//! Choosing the stretches of a text to work on, and putting new versions back in their places.

use std::ops::Range;

use xsarena_prose::{Block, BlockKind, Document, one_line, sentences, split};
use xsarena_protocol::Reply;

use crate::{
    facts::footnote_marks,
    gate::{self, Fault, Task},
    markup::unfounded,
    pieces::Fallback,
    text::{head, newline_of, tail},
    typography::spaced_as,
};

/// Shorter code travels with the prose around it, which would make little sense without it.
const MAX_CARRIED_CODE: usize = 600;
const CONTEXT_CHARS: usize = 400;
/// A shorter sentence may be written twice by chance.
const MIN_COPIED_BYTES: usize = 40;

/// A stretch of the text, with no white space at its ends.
#[derive(Debug, Clone)]
pub(super) struct Patch {
    pub range: Range<usize>,
    /// With `\n` for every line ending.
    pub text: String,
}

impl Patch {
    pub fn new(text: &str, range: Range<usize>) -> Self {
        let whole = &text[range.clone()];
        let start = range.end - whole.trim_start().len();
        let range = start..start + whole.trim().len();
        Self { text: text[range.clone()].replace("\r\n", "\n"), range }
    }

    /// `range` in pieces of at most `max_bytes`, leaving out any that have no words.
    pub fn cut(text: &str, range: Range<usize>, max_bytes: usize) -> Vec<Self> {
        let mut at = range.start;
        let patch = |piece: &str| {
            at += piece.len();
            Self::new(text, at - piece.len()..at)
        };
        let patches = split(&text[range], max_bytes).into_iter().map(patch);
        patches.filter(|patch| patch.text.contains(char::is_alphabetic)).collect()
    }

    pub fn label(&self) -> String {
        format!("“{}…”", one_line(head(&self.text, 40)))
    }

    pub fn kept(&self) -> Option<Fallback> {
        Some(Fallback { text: self.text.clone(), outcome: "the original is kept" })
    }

    /// What the model is shown of `text` before the patch, and after it.
    pub fn surroundings<'t>(&self, text: &'t str) -> [&'t str; 2] {
        let before = &text[..self.range.start];
        let after = &text[self.range.end..];
        [tail(before.trim_end(), CONTEXT_CHARS), head(after.trim(), CONTEXT_CHARS)]
    }

    /// Refuses a new version that takes in its surroundings in `text`, or makes up a footnote, a
    /// reference or the like that the `note` does not give.
    pub fn check_own(&self, new: &str, text: &str, note: &str) -> Result<(), String> {
        let is_added = |words: &str| new.contains(words) && !self.text.contains(words);
        let around = self.surroundings(text).into_iter().flat_map(str::lines).flat_map(sentences);
        if around.map(|(_, it)| it).any(|it| it.len() >= MIN_COPIED_BYTES && is_added(it)) {
            return Err("the reply copied text that was given only for context".into());
        }
        match footnote_marks(new).find(|mark| is_added(mark)) {
            Some(mark) => Err(format!("the reply made up the footnote {mark}")),
            None => unfounded(&self.text, new, text, note).map_or(Ok(()), Err),
        }
    }

    pub fn gains_heading_in(&self, new: &str) -> bool {
        Document::parse(new).headings.len() > Document::parse(&self.text).headings.len()
    }

    /// As in `no longer cites [^2]`.
    pub fn lost_citations(&self, new: &str) -> Option<String> {
        let mut lost: Vec<_> = footnote_marks(&self.text).filter(|it| !new.contains(it)).collect();
        lost.dedup();
        (!lost.is_empty()).then(|| format!("no longer cites {}", lost.join(" ")))
    }

    /// The new version that a reply holds.
    pub fn reply(&self, reply: &Reply) -> Result<String, Fault> {
        self.reply_to(Task::Rewrite { original: &self.text }, reply)
    }

    /// The same for any `task` that keeps the text's language.
    pub fn reply_to(&self, task: Task, reply: &Reply) -> Result<String, Fault> {
        Ok(spaced_as(&self.text, gate::pass(reply, task)?))
    }
}

/// Every run of blocks that `wanted` picks, with the short code between them, in pieces.
pub(super) fn runs(
    document: &Document,
    max_bytes: usize,
    wanted: impl Fn(&Block) -> bool,
) -> Vec<Patch> {
    let is_carried =
        |block: &Block| block.kind == BlockKind::Code && block.range.len() <= MAX_CARRIED_CODE;
    let mut patches = Vec::new();
    for run in document.blocks.split(|block| !wanted(block) && !is_carried(block)) {
        let mut ends = run.iter().filter(|block| wanted(block));
        if let Some(first) = ends.next() {
            let end = ends.next_back().unwrap_or(first).range.end;
            patches.extend(Patch::cut(document.text, first.range.start..end, max_bytes));
        }
    }
    patches
}

/// `text` with each patch that has a new version replaced. The patches are in order and apart.
pub(super) fn sew<'p>(
    text: &str,
    patches: impl IntoIterator<Item = &'p Patch>,
    new: &[Option<String>],
) -> String {
    let newline = newline_of(text);
    let mut sewn = String::with_capacity(text.len());
    let mut copied = 0;
    for (patch, new) in patches.into_iter().zip(new) {
        if let Some(new) = new.as_ref().filter(|new| **new != patch.text) {
            sewn.push_str(&text[copied..patch.range.start]);
            sewn.push_str(&new.replace("\r\n", "\n").replace('\n', newline));
            copied = patch.range.end;
        }
    }
    sewn + &text[copied..]
}

/// `text` with its headings moved down, if need be, to stand below one of level `parent`.
pub(super) fn below(parent: u8, text: &str) -> String {
    let headings = Document::parse(text).headings;
    let top = headings.iter().map(|heading| heading.level).min().unwrap_or(u8::MAX);
    if top > parent {
        return text.into();
    }
    let patches: Vec<_> =
        headings.iter().map(|heading| Patch::new(text, heading.range.clone())).collect();
    let moved = headings.iter().zip(&patches).map(|(heading, patch)| {
        let level = (heading.level + parent + 1 - top).min(6);
        // A heading of several lines is an underlined one.
        let words = match patch.text.rsplit_once('\n') {
            Some((words, _)) => words,
            None => patch.text.trim_start_matches('#'),
        };
        Some(format!("{} {}", "#".repeat(level.into()), one_line(words)))
    });
    sew(text, &patches, &moved.collect::<Vec<_>>())
}

pub(super) fn is_prose(block: &Block) -> bool {
    matches!(block.kind, BlockKind::Paragraph | BlockKind::List | BlockKind::Quote)
}
