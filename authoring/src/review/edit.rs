//! The smallest change that a model's "old" and "new" come to, and making such changes.

use regex::Regex;
use serde::{Deserialize, Serialize};
use xsarena_prose::is_unspaced;

use crate::{
    layout::{Span, overlap},
    typography::in_manner_of,
};

/// What a model may write for another, when it means to copy.
const LOOKALIKES: [&str; 3] = ["'‘’‚", "\"“”„«»", "-‐‑–—"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Edit {
    pub at: usize,
    pub old: String,
    pub new: String,
}

/// An edit that has yet to be found in the text.
pub(super) struct Request<'a> {
    /// Its one group is the part that changes.
    pattern: Regex,
    new: &'a str,
}

/// The edits of a round, in order and apart, and where each lies once all are made.
pub(super) struct Shift(Vec<(Span, Span)>);

impl<'a> Request<'a> {
    /// `None` if it changes nothing.
    pub fn new(old: &str, new: &'a str) -> Option<Self> {
        let old = old.trim();
        let new = new.trim();
        if old.is_empty() || old == new {
            return None;
        }
        let old_words = tokens(old);
        let new_words = tokens(new);
        let same = |(a, b): &(&&str, &&str)| a == b;
        let first = old_words.iter().zip(&new_words).take_while(same).count();
        let ends = old_words[first..].iter().rev().zip(new_words[first..].iter().rev());
        let start: usize = old_words[..first].iter().map(|word| word.len()).sum();
        let end: usize = ends.take_while(same).map(|(word, _)| word.len()).sum();
        let parts = [&old[..start], &old[start..old.len() - end], &old[old.len() - end..]];
        let [before, changed, after] = parts.map(loosely);
        let pattern = Regex::new(&format!("{before}({changed}){after}")).ok()?;
        Some(Self { pattern, new: &new[start..new.len() - end] })
    }

    /// The edit at each place in `span` that has the old words, and not only as part of others.
    pub fn in_span(&self, text: &str, span: &Span) -> Vec<Edit> {
        let splits_word =
            |at: usize| text[..at].ends_with(in_word) && text[at..].starts_with(in_word);
        let mut edits = Vec::new();
        for found in self.pattern.captures_iter(&text[span.clone()]) {
            let [whole, changed] = [0, 1].map(|group| {
                let group = found.get(group).expect("the group is not optional");
                span.start + group.start()..span.start + group.end()
            });
            if splits_word(whole.start) || splits_word(whole.end) {
                continue;
            }
            let changed = if self.new.is_empty() { with_gap(text, changed, span) } else { changed };
            let new = in_manner_of(&text[span.clone()], &text[..changed.start], self.new);
            edits.push(Edit { at: changed.start, old: text[changed].into(), new });
        }
        edits
    }
}

impl Edit {
    pub fn span(&self) -> Span {
        self.at..self.at + self.old.len()
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        self != other && (self.at == other.at || overlap(&self.span(), &other.span()))
    }

    /// `span` of `text` after `edits`, which are within it, in order and apart.
    pub fn make(edits: &[Self], text: &str, span: Span) -> String {
        let mut made = String::with_capacity(span.len());
        let mut copied = span.start;
        for edit in edits {
            made.extend([&text[copied..edit.at], &edit.new]);
            copied = edit.span().end;
        }
        made + &text[copied..span.end]
    }

    /// `None` if `text` is not what `edits` made.
    pub fn undo(edits: &[Self], mut text: &str) -> Option<String> {
        let mut before = String::with_capacity(text.len());
        for edit in edits {
            let (kept, rest) = text.split_at_checked(edit.at.checked_sub(before.len())?)?;
            before.extend([kept, &edit.old]);
            text = rest.strip_prefix(&edit.new)?;
        }
        Some(before + text)
    }
}

impl Shift {
    pub fn of(edits: &[Edit]) -> Self {
        let mut moves: Vec<(Span, Span)> = Vec::new();
        for edit in edits {
            let start = moves.last().map_or(edit.at, |(old, new)| new.end + edit.at - old.end);
            moves.push((edit.span(), start..start + edit.new.len()));
        }
        Self(moves)
    }

    /// Where `span` lies afterwards, with the whole of any edit that it touches.
    pub fn carry(&self, span: &Span) -> Span {
        let last = |count: usize| count.checked_sub(1).map(|at| &self.0[at]);
        let start = match last(self.0.partition_point(|(old, _)| old.start < span.start)) {
            Some((old, new)) => {
                span.start.checked_sub(old.end).map_or(new.start, |by| new.end + by)
            }
            None => span.start,
        };
        let end = match last(self.0.partition_point(|(old, _)| old.start <= span.end)) {
            Some((old, new)) => new.end + span.end.saturating_sub(old.end),
            None => span.end,
        };
        start..end
    }
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c) && !matches!(c, '가'..='힣')
}

/// Words, runs of white space, and single other characters.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let rest = match first {
            _ if first.is_whitespace() => text.trim_start(),
            _ if in_word(first) => text.trim_start_matches(in_word),
            _ => &text[first.len_utf8()..],
        };
        tokens.push(&text[..text.len() - rest.len()]);
        text = rest;
    }
    tokens
}

/// A pattern for `words` however they are wrapped, and with either kind of quotation mark.
fn loosely(words: &str) -> String {
    let pattern = |token: &str| match LOOKALIKES.iter().find(|marks| marks.contains(token)) {
        _ if token.trim().is_empty() => r"\s+".into(),
        Some(marks) => format!("[{}]", regex::escape(marks)),
        None => regex::escape(token),
    };
    tokens(words).into_iter().map(pattern).collect()
}

/// What is cut out takes the smaller of the gaps on its two sides with it.
fn with_gap(text: &str, cut: Span, within: &Span) -> Span {
    let before = &text[within.start..cut.start];
    let after = &text[cut.end..within.end];
    let gaps =
        [&before[before.trim_end().len()..], &after[..after.len() - after.trim_start().len()]];
    let [size_before, size_after] = gaps.map(|gap| (gap.matches('\n').count(), gap.len()));
    if after.trim().is_empty() || size_before < size_after && !before.trim().is_empty() {
        cut.start - gaps[0].len()..cut.end
    } else {
        cut.start..cut.end + gaps[1].len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, old: &str, new: &str) -> String {
        let edits = Request::new(old, new).unwrap().in_span(text, &(0..text.len()));
        let made = Edit::make(&edits, text, 0..text.len());
        assert_eq!(Edit::undo(&edits, &made).as_deref(), Some(text));
        made
    }

    #[test]
    fn only_the_words_that_differ_are_changed() {
        for (text, old, new, expected) in [
            (
                "“It’s at\r\nten,” he said.",
                "\"It's at ten,\"",
                "\"It's at two,\"",
                "“It’s at\r\ntwo,” he said.",
            ),
            ("It’s Ann’s.", "It's Ann's", "It's Bo's or Cy's", "It’s Bo’s or Cy’s."),
            ("Ann, Anna, Ann.", "Ann", "Bo", "Bo, Anna, Bo."),
            ("橋は一九〇二年だ。", "一九〇二年", "一八八七年", "橋は一八八七年だ。"),
            ("It was red.", "was red", "was not red", "It was not red."),
            ("a.* (b)", "a.* (b)", "a.* (c)", "a.* (c)"),
        ] {
            assert_eq!(edited(text, old, new), expected);
        }
    }

    #[test]
    fn a_cut_leaves_no_double_gap() {
        let text = "\nOne. Two. Three.\n\nFour.\n\nFive. Six.\n";
        for (old, expected) in [
            ("One.", "\nTwo. Three.\n\nFour.\n\nFive. Six.\n"),
            ("Two.", "\nOne. Three.\n\nFour.\n\nFive. Six.\n"),
            ("Three.", "\nOne. Two.\n\nFour.\n\nFive. Six.\n"),
            ("Four.", "\nOne. Two. Three.\n\nFive. Six.\n"),
            ("Five. Six.", "\nOne. Two. Three.\n\nFour.\n"),
        ] {
            assert_eq!(edited(text, old, ""), expected);
        }
    }

    #[test]
    fn a_span_follows_its_words() {
        let text = "aa bb cc dd";
        let edit = |at, old: &str, new: &str| Edit { at, old: old.into(), new: new.into() };
        let edits = [edit(0, "aa", "a"), edit(6, "cc", "CCCC")];
        let made = Edit::make(&edits, text, 0..text.len());
        let carried = [3..5, 3..7, 7..11, 9..11].map(|span| &made[Shift::of(&edits).carry(&span)]);
        assert_eq!(carried, ["bb", "bb CCCC", "CCCC dd", "dd"]);
    }
}
