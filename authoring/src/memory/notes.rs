//! What a section established, as a model reports it in the form of the `notes` template.
//!
//! The form is one note a line, not JSON: it follows prose in the same reply, and whatever part of
//! it arrives can be used.

use serde::{Deserialize, Serialize};
use xsarena_prose::one_line;

use super::record;
use crate::{
    quotation::{Searchable, key},
    text::head,
};

const MAX_NOTE_BYTES: usize = 600;
const MAX_OF_A_KIND: usize = 40;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notes {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub summary: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<Fact>,
    /// Questions and promises that the book has still to answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opened: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub closed: Vec<String>,
    /// Images and examples that would be noticed a second time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub used: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fact {
    pub about: String,
    pub claim: String,
    /// The words of the section that state it.
    pub quote: String,
}

impl Notes {
    /// A reply without its block of notes, and those notes.
    pub fn split_off(reply: &str) -> (String, Option<Self>) {
        let Some((text, block)) = record::cut_out(reply) else { return (reply.into(), None) };
        let mut notes = Self::default();
        block.lines().for_each(|line| notes.add(line));
        (text, Some(notes))
    }

    /// Without the facts whose quotations `text` does not have, or a summary of something else.
    pub fn proven_by(mut self, text: &str) -> Self {
        let text = Searchable::new(text);
        self.facts.retain(|fact| text.find_elided(&fact.quote).is_some());
        if !text.supports(&self.summary) {
            self.summary.clear();
        }
        self
    }

    /// Adds the notes on a later part of the same section.
    pub fn extend(&mut self, later: Self) {
        self.summary = [&*self.summary, &later.summary].join(" ").trim().into();
        self.facts.extend(later.facts);
        self.opened.extend(later.opened);
        self.closed.extend(later.closed);
        self.used.extend(later.used);
    }

    fn add(&mut self, line: &str) {
        let Some((label, note)) = labelled(line) else { return };
        let tidy = |text: &str| one_line(head(text.trim(), MAX_NOTE_BYTES));
        let list = match label {
            Label::Summary => return self.summary = tidy(note),
            Label::Fact => {
                if let [about, claim, quote] = note.splitn(3, ['|', '｜']).collect::<Vec<_>>()[..]
                    && self.facts.len() < MAX_OF_A_KIND
                {
                    let quote = tidy(quote.trim().trim_matches(['"', '“', '”']));
                    self.facts.push(Fact { about: tidy(about), claim: tidy(claim), quote });
                }
                return;
            }
            Label::Opened => &mut self.opened,
            Label::Closed => &mut self.closed,
            Label::Used => &mut self.used,
        };
        if list.len() < MAX_OF_A_KIND && !["", "none"].contains(&&*key(note)) {
            list.push(tidy(note));
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    Summary,
    Fact,
    Opened,
    Closed,
    Used,
}

pub(super) fn labelled(line: &str) -> Option<(Label, &str)> {
    let (label, note) = line.trim_start_matches([' ', '\t', '-', '*']).split_once([':', '：'])?;
    let labels = [
        ("summary", Label::Summary),
        ("fact", Label::Fact),
        ("opened", Label::Opened),
        ("closed", Label::Closed),
        ("used", Label::Used),
    ];
    let label = label.trim_end_matches('*');
    let (_, label) = labels.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(label))?;
    Some((label, note.trim_start_matches('*')))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "Odile lit the oven at four. Her left hand was *still* bandaged.";
    const NOTES: &str = "summary: Odile lights the oven.\n\
        fact: Odile | her left hand is hurt | \"left hand was still bandaged\"\n\
        fact: Odile | she is forty | forty years old\nopened: what burned her\nclosed: none";

    #[test]
    fn notes_are_split_off_however_they_are_wrapped() {
        for block in [
            format!("<record>\n{NOTES}\n</record>"),
            format!("```xml\n<record>\n{NOTES}\n</record>\n```"),
            format!("---\n<RECORD>\n{NOTES}\nused: the ov"),
            format!("**Record:**\n<record>{NOTES}</record>\n<record>\nused: rye\n</record>"),
            NOTES.replace("fact:", "- **Fact:**"),
        ] {
            let (text, notes) = Notes::split_off(&format!("{TEXT}\n\n{block}\n"));
            let notes = notes.unwrap();
            assert_eq!(text, TEXT, "{block}");
            assert_eq!((notes.facts.len(), notes.opened.len(), notes.closed.len()), (2, 1, 0));
        }
    }

    #[test]
    fn notes_never_reach_the_book_and_take_nothing_with_them() {
        for (reply, text) in [
            (format!("{TEXT} <record>\n{NOTES}\n</record>"), TEXT.into()),
            (format!("{TEXT}\n<record>\n摘要：她生火。\n</record>"), TEXT.into()),
            (format!("{TEXT}\n\n<record>\nsumm"), TEXT.into()),
            (format!("<record>\n{NOTES}\n</record>\n{TEXT}"), TEXT.into()),
            (format!("{TEXT}\n\n{NOTES}\nNEXT: the burn"), format!("{TEXT}\n\nNEXT: the burn")),
        ] {
            assert_eq!(Notes::split_off(&reply).0, text, "{reply}");
        }
    }

    #[test]
    fn text_that_only_looks_like_notes_stays() {
        for text in [
            "A file holds:\n\n```xml\n<record>\n  <id>4</id>\n</record>\n```\n\nThat is all.",
            "`<record>` is the root element: it holds the rest.\n\nThat is all.",
            "It begins:\n\n```xml\n<record>\n  <id>4</id>\n```\n\nThat is all.",
            "The form said:\n\nSummary: nothing to report.\nOpened: 4 May.",
        ] {
            assert_eq!(Notes::split_off(text), (text.into(), None));
        }
    }

    #[test]
    fn a_note_that_the_text_does_not_bear_out_is_dropped() {
        let notes = Notes::split_off(NOTES).1.unwrap();
        let proven = notes.clone().proven_by(TEXT);
        assert_eq!(proven.facts, notes.facts[..1]);
        assert_eq!(proven.summary, "Odile lights the oven.");
        assert_eq!(notes.proven_by("Bram fed a goat.").summary, "");
    }
}
