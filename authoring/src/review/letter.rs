//! Checking the quotations in an editor's letter, and reading its points by them.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use xsarena_prose::{BlockKind, Document, word_count};

use crate::{
    layout::{Layout, Span},
    quotation::Searchable,
    text::without_attributes,
};

/// A block quotation, or words between quotation marks.
static QUOTATION: LazyLock<Regex> = LazyLock::new(|| {
    let block = r"(?m)^(?<indent> *)>.*(?:\n *>.*)*";
    Regex::new(&format!(r#"{block}|"[^"\n]+"|“[^“”\n]+”|„[^“”\n]+[“”]|«[^«»\n]+»|「[^「」\n]+」"#))
        .expect("a valid pattern")
});
const NOT_FOUND: &str = "[not in the manuscript]";
/// Fewer words between quotation marks are a term or a title.
const MIN_INLINE_WORDS: usize = 4;

/// What a letter says about one passage.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Point {
    pub quote: String,
    /// Of the manuscript.
    pub line: usize,
    /// The letter's heading above the quotation.
    pub heading: String,
    /// The paragraphs that lead up to the quotation and follow from it.
    pub comment: String,
}

impl Point {
    /// One for each quotation that a finished letter sets apart, and that has a place.
    pub fn all_in(letter: &str) -> Vec<Self> {
        let document = Document::parse(letter);
        let mut points = Vec::new();
        for quotation in QUOTATION.find_iter(letter) {
            let lines = quotation.as_str().lines().map(|it| it.trim_start_matches([' ', '>']));
            let lines: Vec<_> = lines.collect();
            let Some((credit, quote)) = lines.split_last() else { continue };
            let line = credit.rsplit_once(", line ").and_then(|(_, line)| line.parse().ok());
            let Some(line) = line else { continue };
            let mut above = document.headings.iter().filter(|it| it.range.end <= quotation.start());
            let at = document.blocks.partition_point(|block| block.range.end <= quotation.start());
            let near = document.blocks.iter().take(at + 2).skip(at.saturating_sub(1));
            let comment = near
                .filter(|block| block.kind == BlockKind::Paragraph)
                .map(|block| letter[block.range.clone()].trim());
            points.push(Self {
                quote: quote.join(" ").trim().into(),
                line,
                heading: above.next_back().map(|it| it.text.clone()).unwrap_or_default(),
                comment: comment.collect::<Vec<_>>().join("\n\n"),
            });
        }
        points
    }
}

/// `letter` with the place of each block quotation under it, and a mark on any that is made up.
pub(super) fn checked(letter: &str, layout: &Layout) -> Result<String, String> {
    marked(letter, &layout.text, |found| {
        let section = without_attributes(&layout.section_at(found.start).label);
        Some(format!("— {section}, line {}", layout.line_at(found.start)))
    })
}

/// `report` with a mark on any quotation that `source` does not have.
pub(super) fn checked_report(report: &str, source: &str) -> Result<String, String> {
    marked(report, source, |_| None)
}

/// What the author should know about a checked letter.
pub(super) fn misquotations(letter: &str) -> Option<String> {
    let count = letter.matches(NOT_FOUND).count();
    (count > 0).then(|| format!("{count} of the letter's quotations are marked {NOT_FOUND}"))
}

fn marked(
    text: &str,
    source: &str,
    credit: impl Fn(&Span) -> Option<String>,
) -> Result<String, String> {
    let source = Searchable::new(source);
    let mut real = 0;
    let mut made_up = 0;
    let marked = QUOTATION.replace_all(text, |quotation: &Captures| {
        let words = &quotation[0];
        let indent = quotation.name("indent").map(|it| it.as_str());
        if indent.is_none() && word_count(words) < MIN_INLINE_WORDS {
            return words.to_owned();
        }
        let Some(found) = source.find_elided(words) else {
            made_up += 1;
            return format!("{words} {NOT_FOUND}");
        };
        real += 1;
        match indent.zip(credit(&found)) {
            Some((indent, credit)) => format!("{words}\n{indent}>\n{indent}> {credit}"),
            None => words.to_owned(),
        }
    });
    if real == 0 || made_up > real {
        return Err("it needs quotations, copied word for word from the manuscript".into());
    }
    Ok(marked.into())
}
