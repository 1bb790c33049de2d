//! An editor's letter about a book or a chapter.
//!
//! A text that does not fit is read in stretches, whose reports are merged until they do.

use std::sync::OnceLock;

use minijinja::{Value, context};
use xsarena_prose::{Structure, word_count};
use xsarena_protocol::{Expect, Prompt, Reply};

use super::{background::Background, claims::Claims, letter};
use crate::{
    SpecError,
    gate::{self, Task},
    layout::{Layout, Span, any_overlap, no_text, numbered_chapter},
    memory::{opening, tokens},
    pieces::{Fallback, Pieces},
    prompt::ask,
};

const LETTER_WORDS: std::ops::RangeInclusive<usize> = 350..=2000;
const MAX_REPORT_WORDS: usize = 900;
/// Of the rest of the book, when the letter is about a chapter.
const MAX_EXCERPT_TOKENS: usize = 8000;
/// Beside the reports, the editor reads so much of the opening and of the ending.
const MAX_SAMPLE_TOKENS: usize = 4000;
const REPORT_FRAME_TOKENS: usize = 8;

pub(super) struct Critique {
    layout: Layout,
    background: Background,
    /// The heading of the chapter, if the letter is about one.
    chapter: Option<String>,
    scope: Vec<Span>,
    /// The tokens of a prompt that text or reports may take.
    room: usize,
    stage: Stage,
    excerpts: OnceLock<Vec<Span>>,
}

/// What a letter is about: a book, or the chapter with this heading.
#[derive(Clone)]
pub(super) struct Subject {
    chapter: Option<String>,
    scope: Vec<Span>,
}

enum Stage {
    Reading(Vec<Vec<Span>>),
    Merging(Vec<Vec<String>>),
    /// With no reports, from the text itself.
    Letter(Vec<String>),
}

impl Subject {
    pub fn of(
        layout: &Layout,
        chapter: Option<u32>,
        part: Option<u32>,
        name: &str,
    ) -> Result<Self, SpecError> {
        let Some(number) = chapter else {
            return Ok(Self { chapter: None, scope: layout.spans() });
        };
        let structure = Structure::of(&layout.text);
        let chapter = numbered_chapter(&structure, name, number, part)?;
        let scope = layout.within(std::slice::from_ref(&chapter.range));
        if scope.is_empty() {
            return Err(no_text(&format!("chapter {number} of {name}")));
        }
        Ok(Self { chapter: Some(chapter.heading.text.clone()), scope })
    }
}

impl Critique {
    pub fn new(layout: Layout, background: Background, subject: Subject) -> Self {
        let Subject { chapter, scope } = subject;
        let mut critique = Self {
            layout,
            background,
            chapter,
            scope,
            room: 0,
            stage: Stage::Letter(Vec::new()),
            excerpts: OnceLock::new(),
        };
        let with_every_rule = context! { reports => [""], has_excerpts => true };
        let room = critique.background.room_beside(&critique.request("critique", with_every_rule));
        critique.room = room;
        if critique.layout.cost(&critique.scope) > room {
            critique.stage = Stage::Reading(critique.layout.stretches(&critique.scope, room, room));
        }
        critique
    }

    fn request(&self, template: &str, values: Value) -> String {
        let values = context! {
            title => self.layout.title.as_str(),
            chapter => self.chapter.as_deref(),
            roomy => self.background.is_roomy(),
            ..values
        };
        self.background.templates.render(template, values)
    }

    /// The length of this round's replies.
    fn words(&self) -> usize {
        let (least, most) = LETTER_WORDS.into_inner();
        match self.stage {
            Stage::Letter(_) => {
                let read: usize = self.scope.iter().map(|it| word_count(self.layout.of(it))).sum();
                (read / 8).min(self.background.context / 8).clamp(least, most)
            }
            _ => (self.room / 8).min(MAX_REPORT_WORDS),
        }
    }

    /// What the rest of the book says about the things in the chapter.
    fn excerpts(&self) -> &[Span] {
        self.excerpts.get_or_init(|| {
            if self.chapter.is_none() {
                return Vec::new();
            }
            let room = (self.room - self.layout.cost(&self.scope)).min(MAX_EXCERPT_TOKENS);
            let claims = Claims::new(&self.layout, &self.background.bible, &self.background.facts);
            claims.bearing_on(&self.layout, &self.scope, room, |it| !any_overlap(&self.scope, it))
        })
    }

    /// The opening and the ending, as far as they fit beside `reports`.
    fn samples(&self, reports: &[String]) -> Vec<Span> {
        let each = (self.room.saturating_sub(size(reports)) / 2).min(MAX_SAMPLE_TOKENS);
        if each < MAX_SAMPLE_TOKENS / 10 {
            return Vec::new();
        }
        let stretches = self.layout.stretches(&self.scope, each, each);
        [stretches.first(), stretches.last()].into_iter().flatten().flatten().cloned().collect()
    }

    /// Groups of at least two, so that each round of merging halves their number.
    fn grouped(&self, reports: Vec<String>) -> Vec<Vec<String>> {
        let mut groups: Vec<Vec<String>> = Vec::new();
        for report in reports {
            let needed = tokens(&report) + REPORT_FRAME_TOKENS;
            match groups.last_mut().filter(|it| it.len() < 2 || size(it) + needed <= self.room) {
                Some(group) => group.push(report),
                None => groups.push(vec![report]),
            }
        }
        groups
    }
}

fn size(reports: &[String]) -> usize {
    reports.iter().map(|report| tokens(report) + REPORT_FRAME_TOKENS).sum()
}

impl Pieces for Critique {
    fn kind(&self) -> &'static str {
        "critique"
    }

    fn title(&self) -> String {
        self.layout.title.clone()
    }

    fn count(&self) -> usize {
        match &self.stage {
            Stage::Reading(stretches) => stretches.len(),
            Stage::Merging(groups) => groups.len(),
            Stage::Letter(_) => 1,
        }
    }

    fn label(&self, piece: usize) -> String {
        match &self.stage {
            Stage::Reading(stretches) => {
                let first = self.layout.section_at(stretches[piece][0].start);
                format!("the reading from “{}” on", first.label)
            }
            Stage::Merging(groups) => format!("report {} of {}", piece + 1, groups.len()),
            Stage::Letter(_) => "the letter".into(),
        }
    }

    fn prompt(&self, piece: usize, complaint: Option<&str>) -> Prompt {
        let shown = |passages: &[Span], excerpts: &[Span]| {
            self.layout.show(&self.background.templates, passages, excerpts)
        };
        let (template, material) = match &self.stage {
            Stage::Reading(all) => {
                ("critique_report", context! { text => shown(&all[piece], &[]) })
            }
            Stage::Merging(all) => ("critique_report", context! { reports => all[piece].clone() }),
            Stage::Letter(reports) if reports.is_empty() => {
                let text = shown(&self.scope, self.excerpts());
                ("critique", context! { text, has_excerpts => !self.excerpts().is_empty() })
            }
            Stage::Letter(reports) => {
                let text = shown(&self.samples(reports), &[]);
                ("critique", context! { text, reports => reports.clone() })
            }
        };
        let words = self.words() as u32;
        let values =
            context! { words, number => piece + 1, total => self.count(), complaint, ..material };
        ask("", self.request(template, values), 4 * words + 500, Expect::Words(words))
    }

    fn check(&self, piece: usize, reply: &Reply) -> Result<String, String> {
        let text = &*gate::pass(reply, Task::Answer)?;
        match &self.stage {
            _ if reply.simulated => Ok(text.into()),
            Stage::Reading(stretches) => {
                let read: Vec<_> = stretches[piece].iter().map(|it| self.layout.of(it)).collect();
                letter::checked_report(text, &read.join("\n"))
            }
            Stage::Merging(groups) => letter::checked_report(text, &groups[piece].join("\n")),
            Stage::Letter(_) => letter::checked(text, &self.layout),
        }
    }

    fn remark(&self, _piece: usize, text: &str) -> Option<String> {
        letter::misquotations(text).filter(|_| matches!(self.stage, Stage::Letter(_)))
    }

    fn fallback(&self, piece: usize) -> Option<Fallback> {
        match &self.stage {
            Stage::Reading(_) => Some(Fallback {
                text: "(This part could not be read.)".into(),
                outcome: "the letter does not cover this part",
            }),
            Stage::Merging(groups) => {
                let share = self.room / 2 / groups[piece].len();
                let starts: Vec<_> = groups[piece].iter().map(|it| opening(it, share)).collect();
                Some(Fallback { text: starts.join("\n\n"), outcome: "its parts are cut short" })
            }
            Stage::Letter(_) => None,
        }
    }

    fn next_round(&mut self, texts: &[Option<String>]) -> bool {
        if matches!(self.stage, Stage::Letter(_)) {
            return false;
        }
        let longest = self.room / 2 - REPORT_FRAME_TOKENS;
        let reports: Vec<_> =
            texts.iter().flatten().map(|it| opening(it, longest).into()).collect();
        self.stage = if size(&reports) <= self.room {
            Stage::Letter(reports)
        } else {
            Stage::Merging(self.grouped(reports))
        };
        true
    }

    fn rounds_left(&self) -> u32 {
        u32::from(!matches!(self.stage, Stage::Letter(_)))
    }

    fn assemble(&self, texts: &[Option<String>]) -> String {
        match (&self.stage, texts) {
            (Stage::Letter(_), [Some(letter)]) => format!("{letter}\n"),
            _ => String::new(),
        }
    }

    fn system_text(&self) -> String {
        String::new()
    }
}
