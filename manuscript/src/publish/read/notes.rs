//! Footnotes.

use std::mem::{replace, take};

use pulldown_cmark::{Event, Tag, TagEnd};
use xsarena_prose::markdown::Notes;

use super::{Reader, Setting, source_notes::Spot, spans::as_typed};
use crate::publish::{
    book::{Block, Span},
    spelling::{Token, Tokens},
};

pub(super) enum Note<'a> {
    Uncited(Vec<(Token<'a>, usize)>),
    Cited(usize),
}

/// The tokens of the body, and those of each footnote.
pub(super) fn set_apart(tokens: Vec<(Token, usize)>) -> (Vec<(Token, usize)>, Notes<Note>) {
    let mut current = Vec::new();
    let mut outer = Vec::new();
    let mut notes = Notes::default();
    for (token, offset) in tokens {
        match token {
            Token::Markdown(Event::Start(Tag::FootnoteDefinition(label))) => {
                outer.push((label, take(&mut current)));
            }
            Token::Markdown(Event::End(TagEnd::FootnoteDefinition)) => {
                if let Some((label, around)) = outer.pop() {
                    notes.define(&label, offset, Note::Uncited(replace(&mut current, around)));
                }
            }
            token => current.push((token, offset)),
        }
    }
    (current, notes)
}

impl Reader<'_> {
    pub(super) fn footnote(&mut self, label: &str, offset: usize, spans: &mut Vec<Span>) {
        let number = self.book.notes.len();
        match self.definitions.cited(label, offset) {
            Some(&mut Note::Cited(note)) => match self.spots.get(&note).cloned() {
                Some(spot) if !self.setting.in_note => self.add_source_note(spot, spans),
                _ => add_mark(note, spans),
            },
            Some(note) if !self.setting.in_note => {
                let Note::Uncited(tokens) = replace(note, Note::Cited(number)) else { return };
                match Spot::of(label, &tokens) {
                    Some(spot) => self.add_source_note(spot, spans),
                    None => self.add_note(spans, |this| this.blocks(&mut Tokens::new(tokens))),
                }
            }
            _ => spans.push(Span::Text(as_typed(&format!("[^{label}]")))),
        }
    }

    /// Pandoc's `^[A note.]`. Within another note it stands in brackets.
    pub(super) fn inline_note(&mut self, text: &str, offset: usize, spans: &mut Vec<Span>) {
        if self.setting.in_note {
            spans.push(Span::Text(" ".into()));
            return spans.extend(self.fragment(&format!("({text})"), offset));
        }
        self.add_note(spans, |this| vec![Block::Paragraph(this.line_of(text, offset))]);
    }

    pub(super) fn add_note(
        &mut self,
        spans: &mut Vec<Span>,
        read: impl FnOnce(&mut Self) -> Vec<Block>,
    ) {
        let setting = Setting { in_note: true, frames: self.setting.frames, ..Setting::default() };
        let outer = (take(&mut self.waiting), self.tick.take());
        let blocks = self.within(setting, read);
        (self.waiting, self.tick) = outer;
        self.book.notes.push(blocks);
        add_mark(self.book.notes.len() - 1, spans);
    }

    /// Its text waits for the order of printing.
    fn add_source_note(&mut self, spot: Spot, spans: &mut Vec<Span>) {
        self.spots.insert(self.book.notes.len(), spot);
        self.add_note(spans, |_| Vec::new());
    }

    pub(super) fn warn_of_uncited(&mut self) {
        for (offset, note) in self.definitions.all() {
            if matches!(note, Note::Uncited(_)) {
                self.faults
                    .push((*offset, "nothing cites this footnote, so it is left out".into()));
            }
        }
    }
}

/// Which mark is the first, and just where each stands, is settled when the book is whole.
fn add_mark(note: usize, spans: &mut Vec<Span>) {
    spans.push(Span::Note { note, first: false });
}
