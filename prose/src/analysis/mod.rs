//! Measures and checks of a whole book, each in time proportional to its length.

mod continuity;
mod coverage;
mod directive;
mod evidence;
mod phrases;
mod repeats;
mod report;
mod spelling;
mod stats;
mod style;
mod terms;
#[cfg(test)]
mod tests;

use std::ops::Range;

use serde::Serialize;

pub use self::{
    coverage::{Status, Topic},
    directive::lint_directive,
    evidence::{Evidence, SourceLoader},
    repeats::Repeat,
    report::Report,
    stats::{ChapterStats, DEFAULT_WORDS_PER_MINUTE, Measures, Stats},
};
use crate::{
    Document, Paragraph, Role, Structure,
    density::Lexicon,
    front_matter::declared_language,
    language::{language_of, primary_language},
    one_line, paragraphs, tabs,
};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub line: usize,
    /// The name of the rule, such as `repeat` or `cut-off`.
    pub check: &'static str,
    pub message: String,
}

impl Finding {
    pub fn new(line: usize, check: &'static str, message: impl Into<String>) -> Self {
        Self { line, check, message: message.into() }
    }
}

/// A manuscript, read once for any number of checks.
pub struct Book<'a> {
    document: Document<'a>,
    /// Where the heading of each part starts.
    parts: Vec<usize>,
    /// The primary subtag, such as `de`; empty if there is no prose to tell it by.
    language: String,
    lexicon: Lexicon,
    paragraphs: Vec<Paragraph>,
    /// All paragraphs, each followed by a blank line.
    prose: String,
    /// `prose` with its inline code blanked out, byte for byte. The checks read this.
    checked: String,
    /// Where each paragraph starts in `prose`.
    starts: Vec<usize>,
    /// Where each line of `prose` starts, and its line in the manuscript.
    lines: Vec<(usize, usize)>,
}

impl<'a> Book<'a> {
    pub fn new(markdown: &'a str) -> Self {
        let (mut document, structure) = Structure::read(markdown);
        let parts = structure.divisions.iter().filter(|division| division.role == Role::Part);
        let parts: Vec<_> = parts.map(|part| part.range.start).collect();
        document.chapters.retain(|chapter| parts.binary_search(&chapter.range.start).is_err());
        let typed = tabs::typed_passages(&document);
        document.code.retain(|code| {
            let next = typed.partition_point(|passage| passage.end <= code.start);
            typed.get(next).is_none_or(|passage| !passage.contains(&code.start))
        });
        let paragraphs = paragraphs(&tabs::untabbed(markdown, &typed));
        Self { parts, ..Self::with_paragraphs(document, paragraphs) }
    }

    /// With the headings, chapters and code that `document` has.
    pub fn of(document: Document<'a>) -> Self {
        let paragraphs = paragraphs(document.text);
        Self::with_paragraphs(document, paragraphs)
    }

    fn with_paragraphs(document: Document<'a>, mut paragraphs: Vec<Paragraph>) -> Self {
        // A plain line that is a heading is no prose.
        let is_heading = |paragraph: &Paragraph| {
            let next = document
                .headings
                .partition_point(|heading| heading.range.end < paragraph.range.end);
            document
                .headings
                .get(next)
                .is_some_and(|heading| heading.range.start <= paragraph.range.start)
        };
        paragraphs.retain(|paragraph| !is_heading(paragraph));
        let language = declared_language(&document);
        let language = language.as_deref().or_else(|| language_of(&paragraphs));
        let language = primary_language(language.unwrap_or_default());
        let mut prose = String::new();
        let mut checked = String::new();
        let mut starts = Vec::new();
        let mut lines = Vec::new();
        for paragraph in &paragraphs {
            starts.push(prose.len());
            for (text, line) in paragraph.text.split_inclusive('\n').zip(paragraph.line..) {
                lines.push((prose.len(), line));
                prose.push_str(text);
                blank_out_code(text, &mut checked);
            }
            prose.push_str("\n\n");
            checked.push_str("\n\n");
        }
        let lexicon = Lexicon::new(&language);
        Self {
            document,
            parts: Vec::new(),
            language,
            lexicon,
            paragraphs,
            prose,
            checked,
            starts,
            lines,
        }
    }

    /// The manuscript's line for an offset in the prose.
    fn line(&self, offset: usize) -> usize {
        self.lines[self.lines.partition_point(|&(start, _)| start <= offset) - 1].1
    }

    /// The index of the paragraph at an offset in the prose.
    fn paragraph_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    /// The prose of a range of the manuscript.
    fn prose_range(&self, range: Range<usize>) -> Range<usize> {
        let offset = |at: usize| {
            let next = self.paragraphs.partition_point(|paragraph| paragraph.range.start < at);
            self.starts.get(next).copied().unwrap_or(self.prose.len())
        };
        offset(range.start)..offset(range.end)
    }

    /// The manuscript, divided at every heading.
    fn stretches(&self) -> impl Iterator<Item = Range<usize>> {
        let cuts = || self.document.headings.iter().map(|heading| heading.range.start);
        let ends = cuts().chain([self.document.text.len()]);
        std::iter::once(0).chain(cuts()).zip(ends).map(|(start, end)| start..end)
    }

    /// A limit in words, for a language in which each character counts as a word.
    fn scaled(&self, words: usize) -> usize {
        if matches!(self.language.as_str(), "zh" | "ja") { words * 2 } else { words }
    }
}

fn blank_out_code(line: &str, out: &mut String) {
    let mut rest = line;
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
    {
        out.push_str(before);
        out.extend(std::iter::repeat_n('`', code.len() + 2));
        rest = after;
    }
    out.push_str(rest);
}

/// The start of `text` in quotation marks, on one line.
fn excerpt(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(64)];
    let cut = start.len() < text.len();
    let start = start.rsplit_once(' ').filter(|_| cut).map_or(start, |(whole, _)| whole);
    format!("“{}{}”", one_line(start), if cut { "…" } else { "" })
}

fn sorted(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort();
    findings.dedup();
    findings
}
