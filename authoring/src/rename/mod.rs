//! Giving someone or something another name throughout a text, with no model.
//!
//! `markup` hides what is not the author's words, `spelling` finds the name in the rest and writes
//! the new one in its manner, and `sense` tells the name from words that only look like it.

mod markup;
mod sense;
mod spelling;
#[cfg(test)]
mod tests;

use std::ops::Range;

use serde::Serialize;
use xsarena_prose::{is_unspaced, markdown::Lines, one_line};

use self::{
    markup::Words,
    sense::{Judge, Sense},
    spelling::Name,
};
use crate::{
    SpecError, anchors,
    memory::Bible,
    spec::at_most,
    text::{head, tail},
};

const MAX_NAME_BYTES: usize = 200;
/// In a name these would be read as Markdown, or spoil the front matter.
const MARKUP: &str = "*_`[]<>{}\\$#|:";
const EXCERPT_CHARS: usize = 40;

/// An old name and a new one.
#[derive(Debug, Clone)]
pub struct Rename {
    old: Name,
    new: Name,
    exceptions: Vec<Name>,
}

/// A text with the new name in it.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct RenamedText {
    #[serde(skip)]
    pub text: String,
    pub places: Vec<Occurrence>,
    /// What may be the name, and was left as it is.
    pub skipped: Vec<Occurrence>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Occurrence {
    pub line: usize,
    pub old: String,
    pub new: String,
    /// The old words, with some of those around them.
    pub excerpt: String,
    /// It may be an ordinary word with a capital, as at the start of a sentence.
    pub doubtful: bool,
}

impl Rename {
    pub fn new(old: &str, new: &str) -> Result<Self, SpecError> {
        let old = name("the old name", old)?;
        let new = name("the new name", new)?;
        if old.text() == new.text() {
            return Err(SpecError::new("the new name is the same as the old one"));
        }
        Ok(Self { old, new, exceptions: Vec::new() })
    }

    /// Leaves the name alone where it is part of `words`.
    pub fn except(&mut self, words: &str) -> Result<(), SpecError> {
        self.exceptions.push(name("an exception", words)?);
        Ok(())
    }

    /// In a script without spaces, only a bible can tell that a longer name is another's.
    pub fn except_others_in(&mut self, bible: &str) {
        let old = self.old.text();
        for entry in Bible::parse(bible).entries {
            let is_own = entry.aliases.iter().chain([&entry.name]).any(|name| *name == old);
            if !is_own && entry.name.contains(&old) && entry.name.chars().all(is_unspaced) {
                self.exceptions.extend(name("a name", &entry.name));
            }
        }
    }

    pub fn old_name(&self) -> String {
        self.old.text()
    }

    pub fn new_name(&self) -> String {
        self.new.text()
    }

    pub fn apply(&self, text: &str) -> RenamedText {
        // The Markdown parser does not close a fence on a line that ends in `\r` alone.
        if text.contains('\r') && !text.contains('\n') {
            let renamed = self.apply(&text.replace('\r', "\n"));
            return RenamedText { text: renamed.text.replace('\n', "\r"), ..renamed };
        }
        let words = Words::of(text);
        let judge = Judge::new(&self.old, &words);
        let excepted = self.excepted(&words);
        let mut renamed = RenamedText::default();
        let mut copied = 0;
        let mut lines = Lines::new(text);
        for found in self.old.find(&words.visible) {
            let sense = judge.sense(&found.range);
            if sense == Sense::Other || is_within(&excepted, &found.range) {
                continue;
            }
            let mut new = found.respelled(&self.new, words.has_curly_apostrophes);
            let mut range = found.range;
            if let Some(mark) = judge.bare_possessive(&range)
                && !self.new.takes_bare_apostrophe()
            {
                range.end += mark.len_utf8();
                new.extend([mark, if new.ends_with(char::is_uppercase) { 'S' } else { 's' }]);
            }
            let place = Occurrence {
                line: lines.at(range.start),
                old: text[range.clone()].into(),
                new,
                excerpt: excerpt(text, &range),
                doubtful: sense != Sense::Name,
            };
            if sense == Sense::Unlikely {
                renamed.skipped.push(place);
                continue;
            }
            words.copy(copied..range.start, &mut renamed.text);
            renamed.text.push_str(&words.escaped(range.start, &place.new));
            copied = range.end;
            renamed.places.push(place);
        }
        words.copy(copied..text.len(), &mut renamed.text);
        RenamedText { text: anchors::followed(text, renamed.text), ..renamed }
    }

    /// The lines on which `text` has the new name already, other than as part of the old one.
    pub fn lines_with_new(&self, text: &str) -> Vec<usize> {
        self.lines_with(&self.new, text)
    }

    /// Each word of the old name that `text` also uses by itself and that the new name lacks, with
    /// the number of its uses.
    pub fn parts_left_in(&self, text: &str) -> Vec<(String, usize)> {
        let parts = self.old.parts_not_in(&self.new).into_iter();
        let counted = parts.map(|part| (part.text(), self.lines_with(&part, text).len()));
        counted.filter(|(_, count)| *count > 0).collect()
    }

    fn lines_with(&self, name: &Name, text: &str) -> Vec<usize> {
        let words = Words::of(text);
        let judge = Judge::new(name, &words);
        let old: Vec<_> = self.old.find(&words.visible).map(|found| found.range).collect();
        let mut lines = Lines::new(text);
        let uses = name.find(&words.visible).map(|found| found.range);
        uses.filter(|range| matches!(judge.sense(range), Sense::Name | Sense::Likely))
            .filter(|range| !is_within(&old, range))
            .map(|range| lines.at(range.start))
            .collect()
    }

    /// The exceptions, and the new name where it holds the old one, as "Mara Voss" holds "Mara".
    fn excepted(&self, words: &Words) -> Vec<Range<usize>> {
        let is_longer = self.new.text().len() > self.old.text().len();
        let names = self.exceptions.iter().chain(Some(&self.new).filter(|_| is_longer));
        let mut ranges: Vec<_> =
            names.flat_map(|name| name.find(&words.visible)).map(|found| found.range).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, last| next.end <= last.end);
        ranges
    }
}

fn name(what: &str, text: &str) -> Result<Name, SpecError> {
    at_most(what, text.len(), MAX_NAME_BYTES, "bytes")?;
    if !text.contains(char::is_alphanumeric) {
        return Err(SpecError::new(format!("{what} has no letters")));
    }
    let is_stray = |c: &char| MARKUP.contains(*c) || c.is_control() && !c.is_whitespace();
    match text.chars().find(is_stray) {
        Some(stray) => Err(SpecError::new(format!("{what} cannot hold {stray:?}"))
            .hint("give the name as it reads, without markup")),
        None => Ok(Name::new(text)),
    }
}

/// Whether one of `ranges`, which are in order, holds `inner`.
fn is_within(ranges: &[Range<usize>], inner: &Range<usize>) -> bool {
    let begun = ranges.partition_point(|range| range.start <= inner.start);
    ranges[..begun].last().is_some_and(|range| inner.end <= range.end)
}

fn excerpt(text: &str, range: &Range<usize>) -> String {
    let before = tail(&text[..range.start], EXCERPT_CHARS);
    let after = head(&text[range.end..], EXCERPT_CHARS);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = after.split('\n').next().unwrap_or_default();
    one_line(&[before, &text[range.clone()], after].concat())
}
