//! What a section's writer is shown of the book: all that comes before it while that fits, and
//! after that what it most needs. It depends only on the sections that it waited for, and so not on
//! the order in which replies arrive.
//!
//! Where the provider caches, a book that has outgrown the prompt is still read in one `run`, whose
//! start moves only now and then. Most prompts then begin with the whole of the one before.

use std::{collections::BTreeMap, ops::Range};

use memchr::memmem;
use minijinja::{context, value::Serde};
use serde::Serialize;

use super::{
    remembrance::{Remembrance, facts_text},
    write::Assignment,
};
use crate::{
    facts::without_marks,
    memory::{Index, Passage, ending, tokens},
};

/// What a section's title and the mark of a gap take.
const HEADING_TOKENS: usize = 30;
/// The words of the template, and its tags.
const FRAME_TOKENS: usize = 150;
/// A shorter excerpt is a fragment of a sentence.
const LEAST_EXCERPT: usize = 60;
/// With less room the model is a small one, which would copy advice on style into its text.
const ROOM_FOR_STYLE: usize = 2500;
/// How far back summaries and used images are gathered.
const RECENT_NOTES: usize = 40;
/// The room beside a run, for notes and earlier passages. No cache has these.
pub(super) const BESIDE_A_RUN: usize = 6000;
/// A run's room is rounded down to this, so that a longer brief seldom moves its start.
const RUN_UNIT: usize = 8000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Manuscript,
    Section(usize),
}

/// A text, and the offsets at which its blocks end that other prompts repeat.
pub(super) struct Seamed {
    pub text: String,
    pub seams: Vec<usize>,
}

/// A stretch of the book, as the template gets it.
#[derive(Serialize)]
struct Excerpt {
    title: Option<String>,
    text: String,
    after_gap: bool,
    before_gap: bool,
}

/// Each source's ranges, in order.
type Shown = BTreeMap<Source, Vec<Range<usize>>>;

struct Reading<'a> {
    assignment: Assignment<'a>,
    memory: &'a Remembrance,
    query: String,
    run: Shown,
    shown: Shown,
    /// The tokens that are left.
    room: usize,
}

/// What the notes of earlier sections say.
#[derive(Default)]
struct Reminders {
    summaries: Vec<String>,
    facts: Vec<String>,
    threads: Vec<String>,
    used: Vec<String>,
}

impl<'a> Assignment<'a> {
    /// At most `room` tokens. `with_bible` is for a bible that the system text had no room for.
    pub fn reading(self, memory: &'a Remembrance, room: usize, with_bible: bool) -> Seamed {
        let query = self.query();
        let room = room.saturating_sub(FRAME_TOKENS);
        let mut reading = Reading {
            assignment: self,
            memory,
            query,
            run: Shown::new(),
            shown: Shown::new(),
            room,
        };
        let mut bible = String::new();
        if with_bible {
            bible = memory.bible.bearing_on(&reading.query, room / 3);
            reading.spend(&bible);
        }
        let is_whole = reading.size_of_all() <= reading.room;
        let reminders = if is_whole { reading.show_all() } else { reading.choose() };
        let run = reading.parts(&reading.run);
        let chosen = reading.parts(&reading.shown);
        let (parts, earlier) =
            if run.is_empty() { (&chosen[..], &[][..]) } else { (&*run, &*chosen) };
        let text = self.setting.templates.render(
            "section_memory",
            context! {
                parts => Serde(parts),
                earlier => Serde(earlier),
                is_whole,
                is_story => memory.is_story,
                opening_turn => self.opening_turn().filter(|_| room >= ROOM_FOR_STYLE),
                bible,
                summaries => reminders.summaries,
                facts => reminders.facts,
                threads => reminders.threads,
                used => reminders.used,
            },
        );
        let seams = ends_in(&text, self.repeated(&run));
        Seamed { text, seams }
    }

    /// The parts of a run that another prompt has too. A lane's last prompt alone has its last part.
    fn repeated(self, run: &[Excerpt]) -> &[Excerpt] {
        let sequence = &self.writer.sequence;
        let ends_lane = sequence.link(self.index).depth > 0 && !sequence.is_followed(self.index);
        &run[..run.len().saturating_sub(ends_lane.into())]
    }

    /// Differs between the first sections of neighbouring chapters, and along each chapter.
    fn opening_turn(self) -> Option<usize> {
        let is_dealt =
            self.writer.is_side_by_side && self.index > 0 && self.setting.existing.is_none();
        is_dealt.then(|| self.draft.chapter + 2 * self.draft.section)
    }

    /// The tokens of the sections that this one needs.
    pub fn needed_tokens(self) -> usize {
        let needs = &self.writer.sequence.link(self.index).needs;
        needs.iter().map(|&at| tokens(&self.writer.drafts[at].text) + HEADING_TOKENS).sum()
    }
}

impl<'a> Reading<'a> {
    fn size_of_all(&self) -> usize {
        let Assignment { writer, index, .. } = self.assignment;
        let outside = writer.sequence.needs_from_other_lanes(index);
        let needed: usize =
            outside.map(|at| tokens(self.text(Source::Section(at))) + HEADING_TOKENS).sum();
        tokens(self.text(Source::Manuscript)) + self.lane_before(index) + needed
    }

    fn lane_before(&self, index: usize) -> usize {
        let depth = self.assignment.writer.sequence.link(index).depth;
        self.memory.lane_tokens[index] + depth * HEADING_TOKENS
    }

    fn show_all(&mut self) -> Reminders {
        let Assignment { writer, index, .. } = self.assignment;
        let needs = writer.sequence.link(index).needs.iter().copied();
        for source in writer.sequence.before(index).chain(needs).map(Source::Section) {
            self.show(source, 0..self.text(source).len());
        }
        self.show(Source::Manuscript, 0..self.text(Source::Manuscript).len());
        if writer.sequence.needs_from_other_lanes(index).next().is_none() {
            self.run = std::mem::take(&mut self.shown);
        }
        Reminders::default()
    }

    /// Each part takes its share of what the ones before it have left.
    fn choose(&mut self) -> Reminders {
        let Assignment { writer, index, setting, .. } = self.assignment;
        let has_lane = writer.sequence.link(index).depth > 0;
        let has_more = has_lane || setting.existing.is_some();
        let has_needs = !writer.sequence.link(index).needs.is_empty();
        let run_room = run_room(self.room).filter(|_| self.memory.is_cached && !has_needs);
        if let Some(room) = run_room {
            self.show_run(room);
        }
        let has_run = !self.run.is_empty();
        if !has_run {
            self.show_needed(if has_more { self.room * 3 / 4 } else { self.room });
            self.show_latest(self.room * 2 / 5);
        }
        let mut reminders = Reminders::default();
        if has_lane {
            reminders = self.remind(self.room / 3);
            let room = if setting.existing.is_some() { self.room / 2 } else { self.room };
            self.show_found(&self.memory.shelf(self.assignment).passages, room, Source::Section);
        }
        if let Some(existing) = &setting.existing {
            let (passages, _) = self.memory.manuscript(&existing.text);
            self.show_found(passages, self.room, |_| Source::Manuscript);
        }
        // A brief that matches little leaves room to read further back.
        if !has_run {
            self.show_latest(self.room);
        }
        reminders
    }

    /// Whole sections up to where this one begins, after the end of any manuscript.
    fn show_run(&mut self, room: usize) {
        let Assignment { writer, index, draft, .. } = self.assignment;
        let manuscript = &self.text(Source::Manuscript)[..draft.placement.map_or(0, |it| it.at)];
        let lane_start = tokens(manuscript);
        let start = run_start(lane_start + self.lane_before(index), room);
        let is_in_run = |at: &usize| lane_start + self.lane_before(*at) >= start;
        let sections: Vec<_> = writer.sequence.before(index).take_while(is_in_run).collect();
        for source in sections.into_iter().map(Source::Section) {
            self.show(source, 0..self.text(source).len());
        }
        let kept = ending(manuscript, lane_start.saturating_sub(start));
        self.show(Source::Manuscript, manuscript.len() - kept.len()..manuscript.len());
        self.run = std::mem::take(&mut self.shown);
        if !self.run.is_empty() {
            self.room = self.room.min(BESIDE_A_RUN);
        }
    }

    /// Where they are too long: what the brief finds in them, and the end of each, which is where
    /// exercises and conclusions stand.
    fn show_needed(&mut self, room: usize) {
        let needs = &self.assignment.writer.sequence.link(self.assignment.index).needs;
        let mut each = usize::MAX;
        if self.assignment.needed_tokens() > room {
            let mut passages = Index::default();
            needs.iter().for_each(|&at| passages.add(at, self.text(Source::Section(at))));
            each = (room / 2 / needs.len()).saturating_sub(HEADING_TOKENS);
            let for_search = if each < LEAST_EXCERPT { room } else { room / 2 };
            self.show_found(&passages, for_search, Source::Section);
        }
        for &at in needs.iter().filter(|_| each >= LEAST_EXCERPT) {
            let text = self.text(Source::Section(at));
            self.show(Source::Section(at), text.len() - ending(text, each).len()..text.len());
        }
    }

    /// Reads back from where the section begins, past what is shown already.
    fn show_latest(&mut self, room: usize) {
        let Assignment { writer, index, draft, .. } = self.assignment;
        let floor = self.room - room;
        let lane = writer.sequence.before(index).map(Source::Section);
        for source in lane.chain(draft.placement.map(|_| Source::Manuscript)) {
            let text = self.text(source);
            let mut end = match (source, draft.placement) {
                (Source::Manuscript, Some(placement)) => placement.at,
                _ => text.len(),
            };
            let shown = self.shown.get(&source).into_iter().flatten();
            end =
                shown.filter(|range| range.end >= end).fold(end, |end, range| end.min(range.start));
            let left = self.room.saturating_sub(floor + HEADING_TOKENS);
            if left < LEAST_EXCERPT {
                return;
            }
            let start = end - ending(&text[..end], left).len();
            self.show(source, start..end);
            if start > 0 {
                return;
            }
        }
    }

    fn show_found(&mut self, passages: &Index, room: usize, source: impl Fn(usize) -> Source) {
        let is_new = |passage: &Passage| !self.covers(source(passage.section), &passage.range);
        for Passage { section, range } in
            passages.search(&self.query, &self.memory.bible, room, is_new)
        {
            self.show(source(section), range);
        }
    }

    /// Only of sections whose text is not there to be read.
    fn remind(&mut self, room: usize) -> Reminders {
        let Assignment { writer, index, .. } = self.assignment;
        let notes = &self.memory.notes;
        let shelf = self.memory.shelf(self.assignment);
        let is_unread =
            |at: usize| !self.covers(Source::Section(at), &(0..writer.drafts[at].text.len()));
        let unread: Vec<_> =
            writer.sequence.before(index).filter(|&at| is_unread(at)).take(RECENT_NOTES).collect();
        let summaries = unread.iter().filter(|&&at| !notes[at].summary.is_empty());
        let summaries =
            summaries.map(|&at| format!("{}: {}", writer.entry(at).1.title, notes[at].summary));
        let facts = shelf
            .facts
            .search(&self.query, &self.memory.bible, room * 3 / 5, |fact| is_unread(fact.section));
        let reminders = Reminders {
            summaries: latest(summaries, room / 5),
            facts: facts
                .into_iter()
                .map(|fact| facts_text(&notes[fact.section])[fact.range].into())
                .collect(),
            threads: latest(shelf.threads.iter().rev().cloned(), room / 10),
            used: latest(unread.iter().flat_map(|&at| notes[at].used.iter().cloned()), room / 10),
        };
        let Reminders { summaries, facts, threads, used } = &reminders;
        [summaries, facts, threads, used].into_iter().flatten().for_each(|note| self.spend(note));
        reminders
    }

    fn text(&self, source: Source) -> &'a str {
        match source {
            Source::Manuscript => {
                self.assignment.setting.existing.as_ref().map_or("", |it| &it.text)
            }
            Source::Section(index) => &self.assignment.writer.drafts[index].text,
        }
    }

    fn covers(&self, source: Source, range: &Range<usize>) -> bool {
        let mut shown = self.run.get(&source).into_iter().chain(self.shown.get(&source)).flatten();
        shown.any(|shown| shown.start <= range.start && range.end <= shown.end)
    }

    /// Keeps each source's ranges in order, and joins those that meet.
    fn show(&mut self, source: Source, mut range: Range<usize>) {
        let text = self.text(source);
        if range.is_empty() {
            return;
        }
        let is_labelled = source == Source::Manuscript || !self.shown.contains_key(&source);
        let ranges = self.shown.entry(source).or_default();
        let is_before = |a: &Range<usize>, b: &Range<usize>| {
            a.end < b.start && !text[a.end..b.start].trim_start().is_empty()
        };
        let first = ranges.partition_point(|other| is_before(other, &range));
        let last = ranges.partition_point(|other| !is_before(&range, other));
        let mut had = 0;
        for met in ranges.drain(first..last) {
            had += tokens(&text[met.clone()]);
            range = range.start.min(met.start)..range.end.max(met.end);
        }
        ranges.insert(first, range.clone());
        let frame = if is_labelled { HEADING_TOKENS } else { 4 };
        self.room = self.room.saturating_sub((tokens(&text[range]) + frame).saturating_sub(had));
    }

    fn spend(&mut self, text: &str) {
        self.room = self.room.saturating_sub(tokens(text) + 1);
    }

    fn parts(&self, shown: &Shown) -> Vec<Excerpt> {
        let mut parts = Vec::new();
        for (&source, ranges) in shown {
            let text = self.text(source);
            for (at, range) in ranges.iter().enumerate() {
                let is_last = at + 1 == ranges.len();
                let is_titled = at == 0 || source == Source::Manuscript;
                parts.push(Excerpt {
                    title: self.title(source, range.start).filter(|_| is_titled),
                    text: without_marks(text[range.clone()].trim()),
                    after_gap: range.start > 0,
                    before_gap: is_last && !text[range.end..].trim_start().is_empty(),
                });
            }
        }
        parts
    }

    fn title(&self, source: Source, at: usize) -> Option<String> {
        match source {
            Source::Manuscript if at == 0 => None,
            Source::Manuscript => {
                let (_, headings) = self.memory.manuscript(self.text(source));
                let above = headings.partition_point(|heading| heading.range.start < at);
                Some(headings[..above].last()?.text.clone())
            }
            Source::Section(index) => Some(match self.assignment.writer.entry(index) {
                (chapter, section) if chapter.is_undivided() => section.title.clone(),
                (chapter, section) => format!("{} / {}", chapter.title, section.title),
            }),
        }
    }
}

/// Where each of `parts` ends in `text`. An author's own template may leave them out.
fn ends_in(text: &str, parts: &[Excerpt]) -> Vec<usize> {
    let mut end = 0;
    let ends = parts.iter().map_while(|part| {
        end += memmem::find(&text.as_bytes()[end..], part.text.as_bytes())? + part.text.len();
        Some(end)
    });
    ends.collect()
}

/// What a run may take of `room`, if that is enough for one to last several sections.
pub(super) fn run_room(room: usize) -> Option<usize> {
    let units = room.saturating_sub(BESIDE_A_RUN) / RUN_UNIT;
    (units >= 2).then_some(units * RUN_UNIT)
}

/// The token at which a run starts that ends at `end`. When it outgrows its room, it keeps a third.
pub(super) fn run_start(end: usize, room: usize) -> usize {
    end.saturating_sub(room).next_multiple_of(room * 2 / 3)
}

/// As many of `notes`, which run backwards, as fit in `room` tokens, in the book's order.
fn latest(notes: impl Iterator<Item = String>, mut room: usize) -> Vec<String> {
    let fitting = notes.map_while(|note| {
        room = room.checked_sub(tokens(&note) + 1)?;
        Some(note)
    });
    let mut notes: Vec<_> = fitting.collect();
    notes.reverse();
    notes
}
