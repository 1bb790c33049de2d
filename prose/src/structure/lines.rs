//! The lines of a book's running text, among which its unmarked headings are.

use std::ops::Range;

use crate::{BlockKind, Document, Heading};

pub(super) const LONGEST_TITLE: usize = 80;

/// A line of running text.
pub(super) struct Line<'a> {
    /// Without its indentation, and without emphasis that covers all of it.
    pub text: &'a str,
    pub range: Range<usize>,
    pub number: usize,
    pub is_bold: bool,
    pub blanks_above: usize,
    pub starts_block: bool,
    pub ends_block: bool,
}

pub(super) fn lines<'a>(document: &Document<'a>) -> Vec<Line<'a>> {
    let mut lines: Vec<Line> = Vec::new();
    for block in &document.blocks {
        let source = &document.text[block.range.clone()];
        let is_indented =
            block.kind == BlockKind::Code && !source.trim_start().starts_with(['`', '~']);
        if !is_indented && !matches!(block.kind, BlockKind::Paragraph | BlockKind::List) {
            continue;
        }
        let mut start = block.range.start;
        let mut starts_block = true;
        for (whole, number) in source.split_inclusive('\n').zip(block.line..) {
            let range = start..start + whole.len();
            start = range.end;
            if whole.trim().is_empty() {
                starts_block = true;
                continue;
            }
            let above = &document.text[..range.start];
            let blanks_above =
                above[above.trim_end().len()..].matches('\n').count().saturating_sub(1);
            if let Some(last) = lines.last_mut() {
                last.ends_block = starts_block;
            }
            let (text, is_bold) = unwrapped(whole);
            lines.push(Line {
                text,
                range,
                number,
                is_bold,
                blanks_above,
                starts_block,
                ends_block: true,
            });
            starts_block = false;
        }
    }
    lines
}

fn unwrapped(line: &str) -> (&str, bool) {
    let line = line.trim().trim_end_matches('\\').trim_end();
    for mark in ["***", "**", "__", "*", "_"] {
        let inner = line.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark));
        if let Some(inner) = inner.filter(|inner| !inner.contains(mark) && !inner.starts_with(' '))
        {
            return (inner.trim_matches(['*', '_']).trim_start(), mark.len() > 1);
        }
    }
    // As in `**Chapter 1:** Rain`, of which [`plain`] drops the rest.
    (line.strip_prefix("**").unwrap_or(line).trim_start(), false)
}

/// On one line, without emphasis and escapes.
pub(super) fn plain(text: &str) -> String {
    let text = text.replace(['*', '\\'], "");
    let words = text.split([' ', '\t']).map(|word| word.trim_matches('_'));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

impl Line<'_> {
    pub fn stands_alone(&self) -> bool {
        self.starts_block && self.ends_block
    }

    pub fn is_capitals(&self) -> bool {
        self.text.contains(char::is_uppercase) && !self.text.contains(char::is_lowercase)
    }

    pub fn ends_sentence(&self) -> bool {
        self.text.ends_with(['.', '!', '?', '…', '"', '”', '’', '»', '。', '！', '？', '」', '』'])
    }

    pub fn could_be_title(&self) -> bool {
        self.text.chars().nth(LONGEST_TITLE).is_none()
            && self.text.contains(char::is_alphabetic)
            && !self.text.starts_with(|c: char| c.is_lowercase() || "![<|-—".contains(c))
            && !self.text.contains("[^")
            && !self.text.ends_with([',', ';', ':', '，', '：'])
            && (self.is_capitals()
                || !self.ends_sentence()
                || self.is_bold && !self.text.ends_with('.'))
    }

    pub fn heading(&self, level: u8) -> Heading {
        Heading { level, text: plain(self.text), range: self.range.clone(), line: self.number }
    }
}
