//! A text as its sections, and the cutting and showing of spans of it.

use std::ops::Range;

use minijinja::context;
use xsarena_prose::{Division, Document, Structure, split};

use crate::{
    SpecError,
    memory::{ending, tokens},
    templates::Templates,
};

/// What a prompt spends on a section beside its label and its text.
const FRAME_TOKENS: usize = 12;
const GAP: &str = "\n[…]\n";
pub(crate) const GAP_TOKENS: usize = 4;
/// How much of each side of a quotation is enough to judge it.
const MARGIN_BYTES: usize = 300;

/// Bytes of the text. A span that is shown lies within one section.
pub(crate) type Span = Range<usize>;

#[derive(Clone)]
pub(crate) struct Layout {
    pub text: String,
    pub title: String,
    /// In order, without their headings. Each has words.
    pub sections: Vec<Section>,
    line_starts: Vec<usize>,
}

#[derive(Clone)]
pub(crate) struct Section {
    pub label: String,
    pub span: Span,
}

/// Text of one section, as a template is given it.
struct Shown<'a> {
    label: &'a str,
    text: String,
    /// It is there for comparison only.
    is_excerpt: bool,
}

impl Layout {
    pub fn new(text: String, name: &str) -> Self {
        let (title, mut sections) = divide(&Document::parse_book(&text), name);
        sections.retain(|section| text[section.span.clone()].contains(char::is_alphanumeric));
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let line_starts = [0].into_iter().chain(breaks).collect();
        Self { text, title, sections, line_starts }
    }

    pub fn of(&self, span: &Span) -> &str {
        &self.text[span.clone()]
    }

    /// Counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub fn section_at(&self, offset: usize) -> &Section {
        let after = self.sections.partition_point(|section| section.span.start <= offset);
        &self.sections[after.saturating_sub(1)]
    }

    pub fn spans(&self) -> Vec<Span> {
        self.sections.iter().map(|section| section.span.clone()).collect()
    }

    /// The parts of the sections that `ranges`, which are in order and apart, cover.
    pub fn within(&self, ranges: &[Span]) -> Vec<Span> {
        let mut spans = Vec::new();
        for range in ranges {
            let first = self.sections.partition_point(|section| section.span.end <= range.start);
            for Section { span, .. } in &self.sections[first..] {
                if span.start >= range.end {
                    break;
                }
                spans.push(span.start.max(range.start)..span.end.min(range.end));
            }
        }
        spans.retain(|span| self.of(span).contains(char::is_alphanumeric));
        spans
    }

    /// `span` with some of what stands around it: whole paragraphs, unless they are long.
    pub fn around(&self, span: &Span) -> Span {
        let section = &self.section_at(span.start).span;
        let from = self.text.ceil_char_boundary(span.start.saturating_sub(MARGIN_BYTES));
        let to = self.text.floor_char_boundary(span.end + MARGIN_BYTES);
        let from = from.max(section.start);
        let to = to.min(section.end);
        if from > span.start || to < span.end {
            return section.clone();
        }
        let before = &self.text[from..span.start];
        let after = &self.text[span.end..to];
        let start = before.find('\n').or_else(|| before.find(' ')).filter(|_| from > section.start);
        let end = after.rfind('\n').or_else(|| after.rfind(' ')).filter(|_| to < section.end);
        from + start.unwrap_or(0)..span.end + end.unwrap_or(after.len())
    }

    /// As much of the text before `offset` as fits in `room` tokens.
    pub fn before(&self, offset: usize, mut room: usize) -> Vec<Span> {
        let begun = self.sections.partition_point(|section| section.span.start < offset);
        let mut spans = Vec::new();
        for Section { span, .. } in self.sections[..begun].iter().rev() {
            let end = span.end.min(offset);
            room = room.saturating_sub(self.frame_cost(span.start));
            let text = ending(&self.text[span.start..end], room);
            room = room.saturating_sub(tokens(text));
            if !text.trim().is_empty() {
                spans.insert(0, end - text.len()..end);
            }
            if text.len() < end - span.start {
                break;
            }
        }
        spans
    }

    /// The most tokens that showing `spans` takes.
    pub fn cost(&self, spans: &[Span]) -> usize {
        spans.iter().map(|span| tokens(self.of(span)) + self.frame_cost(span.start)).sum()
    }

    pub fn frame_cost(&self, offset: usize) -> usize {
        tokens(&self.section_at(offset).label) + FRAME_TOKENS
    }

    /// `spans` in consecutive stretches: one of at most `first` tokens, then others of `rest`.
    pub fn stretches(&self, spans: &[Span], first: usize, rest: usize) -> Vec<Vec<Span>> {
        let mut stretches: Vec<Vec<Span>> = Vec::new();
        let mut left = 0;
        // A byte for each token makes pieces of a third to a half of a stretch.
        for piece in spans.iter().flat_map(|span| self.cut(span, rest)) {
            let last = stretches.last_mut().and_then(|stretch| stretch.last_mut());
            let size = tokens(self.of(&piece));
            if let Some(last) = last.filter(|last| last.end == piece.start && size <= left) {
                last.end = piece.end;
                left -= size;
                continue;
            }
            let size = size + self.frame_cost(piece.start);
            if size > left {
                left = if stretches.is_empty() { first } else { rest };
                stretches.push(Vec::new());
            }
            left = left.saturating_sub(size);
            stretches.last_mut().expect("one was begun").push(piece);
        }
        stretches
    }

    /// `span` in pieces of at most `bytes`.
    pub fn cut(&self, span: &Span, bytes: usize) -> impl Iterator<Item = Span> {
        split(self.of(span), bytes).into_iter().scan(span.start, |at, piece| {
            *at += piece.len();
            Some(*at - piece.len()..*at)
        })
    }

    /// Both kinds of span in the book's order, with a mark wherever something is left out.
    pub fn show(&self, templates: &Templates, passages: &[Span], excerpts: &[Span]) -> String {
        let mut spans: Vec<_> = passages.iter().map(|span| (span, false)).collect();
        spans.extend(excerpts.iter().map(|span| (span, true)));
        spans.sort_by_key(|(span, _)| span.start);
        let mut shown: Vec<Shown> = Vec::new();
        let mut end = None;
        for (span, is_excerpt) in spans {
            let section = self.section_at(span.start);
            let since = end.replace(span.end).filter(|end| section.span.contains(end));
            match shown.last_mut().zip(since).filter(|(last, _)| last.is_excerpt == is_excerpt) {
                Some((last, since)) => {
                    let skipped = &self.text[since.min(span.start)..span.start];
                    last.text.push_str(if skipped.trim().is_empty() { skipped } else { GAP });
                    last.text.push_str(self.of(span));
                }
                None => {
                    let text = self.of(span).into();
                    shown.push(Shown { label: &section.label, text, is_excerpt });
                }
            }
        }
        let part = |Shown { label, text, is_excerpt }| {
            context! { label, text => text.trim().replace("\r\n", "\n"), is_excerpt }
        };
        let parts: Vec<_> = shown.into_iter().map(part).collect();
        templates.render("passages", context! { parts })
    }

    /// `spans` in order, with those joined that meet or have only white space between them.
    pub fn joined(&self, mut spans: Vec<Span>) -> Vec<Span> {
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, last| {
            let meets = next.start <= last.end || self.text[last.end..next.start].trim().is_empty();
            if meets {
                last.end = last.end.max(next.end);
            }
            meets
        });
        spans
    }
}

/// A book's title, and the text under each of its headings.
pub(crate) fn divide(document: &Document, name: &str) -> (String, Vec<Section>) {
    let title = short(document.title.as_ref().map_or(name, |title| &title.text));
    let after_title = document
        .title
        .as_ref()
        .map(|title| title.range.end)
        .or(document.front_matter.as_ref().map(|matter| matter.end));
    let start = after_title.unwrap_or(0);
    let opening = start..document.opening().end.max(start);
    let mut sections = vec![Section { label: title.clone(), span: opening }];
    for chapter in &document.chapters {
        let name = short(&chapter.heading.text);
        let body = chapter.body();
        let lead_end = chapter.sections.first().map_or(body.end, |first| first.range.start);
        sections.push(Section { label: name.clone(), span: body.start..lead_end });
        for section in &chapter.sections {
            let label = format!("{name} › {}", short(&section.heading.text));
            sections.push(Section { label, span: section.body() });
        }
    }
    (title, sections)
}

/// The chapter that the author means by `number`, in the manuscript called `name`.
pub(crate) fn numbered_chapter<'s>(
    structure: &'s Structure,
    name: &str,
    number: u32,
    part: Option<u32>,
) -> Result<&'s Division, SpecError> {
    structure.chapter(number, part).map_err(|error| {
        let message = format!("{name} {error}");
        if error.needs_part() {
            SpecError::new(message).hint("say which with --part N")
        } else {
            not_among(structure.divisions.len(), message, name)
        }
    })
}

/// For a number that none of the `headings` of the manuscript called `name` has.
pub(crate) fn not_among(headings: usize, message: String, name: &str) -> SpecError {
    SpecError::new(message).hint(match headings {
        0 => "mark its chapters with `##` and its sections with `###`".into(),
        _ => format!("`xsarena author revise {name} --list` numbers them"),
    })
}

pub(crate) fn no_text(name: &str) -> SpecError {
    SpecError::new(format!("{name} has no text under its headings"))
        .hint("give a book or notes in Markdown")
}

pub(crate) fn overlap(one: &Span, other: &Span) -> bool {
    one.start < other.end && other.start < one.end
}

/// Whether any of `spans`, which are in order and apart, overlaps `span`.
pub(crate) fn any_overlap(spans: &[Span], span: &Span) -> bool {
    let next = spans.partition_point(|before| before.end <= span.start);
    spans.get(next).is_some_and(|next| overlap(next, span))
}

/// A heading goes into every prompt of its section, so a runaway one is cut.
fn short(heading: &str) -> String {
    heading.trim().chars().take(150).collect()
}
