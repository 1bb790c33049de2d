//! The parser's events, with the islands back in their places.

use std::{ops::Range, vec};

use pulldown_cmark::{CowStr, Event, HeadingLevel, Options, Tag, TagEnd};
use xsarena_prose::markdown::{events_with, is_inline};

use super::{Attributes, FILLER, Fault, Inline, Island, Mark, Spelt, Whole, line_end};

pub(crate) enum Token<'a> {
    Markdown(Event<'a>),
    /// In place of the event that starts one.
    Heading(HeadingLevel, Box<Attributes>),
    /// The end of a line, and the spaces at the start of the next.
    Newline {
        is_hard: bool,
        indent: usize,
    },
    /// A sign after a backslash.
    Escaped(&'a str),
    /// With its text as it was typed.
    Inline(Inline, &'a str),
    Block(Whole),
}

/// Each with its offset.
pub(crate) struct Tokens<'a>(vec::IntoIter<(Token<'a>, usize)>);

pub(super) fn events(text: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    events_with(text, Options::ENABLE_DEFINITION_LIST | Options::ENABLE_GFM)
}

impl Token<'_> {
    /// Whether it stands within a paragraph, and ends nothing.
    pub fn is_span(&self) -> bool {
        match self {
            Self::Markdown(Event::Start(tag)) => is_inline(tag.to_end()),
            Self::Markdown(event) => !matches!(event, Event::End(_) | Event::Rule),
            Self::Heading(..) | Self::Block(_) => false,
            Self::Newline { .. } | Self::Escaped(_) | Self::Inline(..) => true,
        }
    }

    /// 1 if it starts an element, and -1 if it ends one.
    pub fn step(&self) -> isize {
        match self {
            Self::Markdown(Event::Start(_)) | Self::Heading(..) => 1,
            Self::Markdown(Event::End(_)) => -1,
            _ => 0,
        }
    }

    /// What it shows, without its markup.
    pub fn text(&self) -> &str {
        match self {
            Self::Markdown(Event::Text(text) | Event::Code(text) | Event::InlineHtml(text)) => text,
            Self::Inline(Inline::Index | Inline::Note, _) => "",
            Self::Escaped(text) | Self::Inline(_, text) => text,
            Self::Newline { .. } => " ",
            _ => "",
        }
    }
}

impl<'a> Tokens<'a> {
    pub fn new(tokens: Vec<(Token<'a>, usize)>) -> Self {
        Self(tokens.into_iter())
    }

    pub fn ahead(&self) -> &[(Token<'a>, usize)] {
        self.0.as_slice()
    }

    pub fn peek(&self) -> Option<&Token<'a>> {
        self.ahead().first().map(|(token, _)| token)
    }

    pub fn peek_mut(&mut self) -> Option<&mut Token<'a>> {
        self.0.as_mut_slice().first_mut().map(|(token, _)| token)
    }

    pub fn next_if(&mut self, wanted: impl Fn(&Token<'a>) -> bool) -> Option<(Token<'a>, usize)> {
        if self.peek().is_some_and(wanted) { self.next() } else { None }
    }

    /// Those that come next, if any do.
    pub fn attributes(&mut self) -> Attributes {
        match self.next_if(|token| matches!(token, Token::Inline(Inline::Attributes(_), _))) {
            Some((Token::Inline(Inline::Attributes(attributes), _), _)) => *attributes,
            _ => Attributes::default(),
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (Token<'a>, usize);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

impl Spelt<'_> {
    pub fn tokens(&self, faults: &mut Vec<Fault>) -> Vec<(Token<'_>, usize)> {
        let mut tokens = Vec::new();
        let mut text_end = 0;
        let mut cell_end = 0;
        let mut in_code = false;
        for (event, range) in events(&self.covered) {
            let typed = &self.source[range.clone()];
            let token = match event {
                Event::Text(text) if text.len() == range.len() && in_code => text_token(typed),
                Event::Text(text) if *text == self.covered[range.clone()] => {
                    let is_escaped = range.start != text_end
                        && self.covered[..range.start].ends_with('\\')
                        && text.starts_with(|c: char| c.is_ascii_punctuation());
                    text_end = range.end;
                    if is_escaped {
                        tokens.push((Token::Escaped(&typed[..1]), range.start));
                    }
                    self.text(range.start + usize::from(is_escaped)..range.end, &mut tokens);
                    continue;
                }
                Event::Code(code) if code.contains(FILLER) => {
                    Token::Markdown(Event::Code(typed.trim_matches('`').into()))
                }
                Event::SoftBreak | Event::HardBreak => Token::Newline {
                    is_hard: event == Event::HardBreak,
                    indent: self.indent(line_end(self.source, range.start)),
                },
                Event::Rule => match self.within(range.clone()).first().map(|it| &it.mark) {
                    Some(Mark::Block(whole)) => Token::Block(whole.clone()),
                    _ => Token::Markdown(event),
                },
                Event::Start(Tag::Heading { level, .. }) => {
                    Token::Heading(level, self.heading_attributes(range.clone()))
                }
                event => {
                    match event {
                        Event::Start(Tag::CodeBlock(_)) => in_code = true,
                        Event::End(TagEnd::CodeBlock) => in_code = false,
                        Event::End(TagEnd::TableCell) => cell_end = range.end,
                        Event::End(TagEnd::TableRow) => self.check_row(cell_end..range.end, faults),
                        _ => {}
                    }
                    Token::Markdown(event)
                }
            };
            tokens.push((token, range.start));
        }
        tokens
    }

    /// The islands that reach into `range`.
    fn within(&self, range: Range<usize>) -> &[Island] {
        let rest = &self.islands[self.islands.partition_point(|it| it.range.end <= range.start)..];
        &rest[..rest.partition_point(|island| island.range.start < range.end)]
    }

    fn text<'s>(&'s self, range: Range<usize>, tokens: &mut Vec<(Token<'s>, usize)>) {
        let mut at = range.start;
        for Island { range: island, mark } in self.within(range.clone()) {
            if at < island.start {
                tokens.push((text_token(&self.source[at..island.start]), at));
            }
            let typed = &self.source[island.clone()];
            if island.start >= range.start {
                let token = match mark {
                    Mark::Inline(inline) => Token::Inline(inline.clone(), typed),
                    _ => text_token(typed),
                };
                tokens.push((token, island.start));
            }
            at = island.end;
        }
        if at < range.end {
            tokens.push((text_token(&self.source[at..range.end]), at));
        }
    }

    fn heading_attributes(&self, heading: Range<usize>) -> Box<Attributes> {
        let lines = heading.start..line_end(self.source, heading.end - 1);
        let found = self.within(lines).iter().find_map(|island| match &island.mark {
            Mark::HeadingAttributes(attributes) => Some(attributes.clone()),
            _ => None,
        });
        found.unwrap_or_default()
    }

    /// Of the line after the line break at `end`, within its quotation.
    fn indent(&self, end: usize) -> usize {
        let line = self.source.get(end + 1..).unwrap_or_default();
        let margin = &line[..line.len() - line.trim_start_matches([' ', '\t', '>']).len()];
        let own = margin.rsplit_once('>').map_or(margin, |(_, own)| own.get(1..).unwrap_or(own));
        own.bytes().map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
    }

    fn check_row(&self, after_cells: Range<usize>, faults: &mut Vec<Fault>) {
        if self.source.get(after_cells.clone()).is_some_and(|it| it.contains(char::is_alphanumeric))
        {
            let fault = "this row has more cells than the table's first, so the rest is left out; \
                         write a | within a cell as \\|";
            faults.push((after_cells.start, fault.into()));
        }
    }
}

fn text_token(text: &str) -> Token<'_> {
    Token::Markdown(Event::Text(CowStr::Borrowed(text)))
}
