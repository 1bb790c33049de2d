//! Planning an outline of exactly the number of sections asked for.
//!
//! A short book is planned in one call. A long one gets its chapters in batches, and then each
//! chapter its sections, side by side. The same two calls fill whatever a reply leaves out.

use std::{cmp::Reverse, collections::BinaryHeap};

use foldhash::HashSet;
use xsarena_protocol::{CallId, Reply, Stage};

use super::{
    Flow, plan_memory,
    plan_reply::{self, Plan},
    regroup,
    setting::Setting,
};
use crate::{
    Applied, Call, Chapter, Forecast, Outline, Phase, Section, Verdict,
    gate::{ATTEMPTS, Fault, Tries},
    memory::Bible,
    text::title_key,
};

/// The most entries that one call is asked for.
const BATCH: usize = 40;
const MAX_CHAPTER_SECTIONS: usize = 10;
/// The key of a verdict's data: how many of its chapters follow some that the planner skipped.
const ENDING: &str = "ending";

pub(super) struct Planner {
    pub outline: Outline,
    pub sections: usize,
    pub chapters: usize,
    /// The tries at the whole plan or at its chapters.
    pub tries: Tries,
    /// One for each chapter, once the chapters are settled.
    pub quotas: Vec<Quota>,
    /// The last chapters, which those that are still to be planned go before.
    pub ending: usize,
    unfilled: usize,
    writing_chain: u32,
}

pub(super) struct Quota {
    pub sections: usize,
    /// The sections that it had before the chapters went their own ways. Other chapters' prompts
    /// show only these, and so do not depend on which reply comes first.
    pub shared: usize,
    pub tries: Tries,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Ask {
    Whole,
    Chapters { count: usize },
    Sections { chapter: usize, count: usize },
}

impl Planner {
    pub fn new(setting: &Setting) -> Self {
        let sections = setting.spec.sections as usize;
        let scaffold = setting.spec.outline_scaffold.as_deref().map(Outline::parse_marked);
        let chapters = match scaffold.and_then(Result::ok).map(|outline| outline.chapters.len()) {
            Some(chapters) if (2..=sections).contains(&chapters) => chapters,
            _ => chapters_for(sections),
        };
        let chapters = setting.shape.chapters.map_or(chapters, |asked| asked as usize);
        let writing_chain = match setting.flow(setting.shape.story) {
            _ if setting.spec.plan_only => 0,
            Flow::Chapters => sections.div_ceil(chapters),
            Flow::Serial => sections,
            Flow::Sections => 1,
        };
        Self {
            outline: Outline::default(),
            sections,
            chapters,
            tries: Tries::default(),
            quotas: Vec::new(),
            ending: 0,
            unfilled: 0,
            writing_chain: writing_chain as u32,
        }
    }

    pub fn start(&self) -> Vec<Call> {
        vec![self.call(None)]
    }

    pub fn ask(&self, call: &CallId) -> Ask {
        match chapter_of(call) {
            Some(chapter) => {
                let missing =
                    self.quotas[chapter].sections - self.outline.chapters[chapter].sections.len();
                Ask::Sections { chapter, count: missing.min(BATCH) }
            }
            None if self.outline.chapters.is_empty() && self.sections <= BATCH => Ask::Whole,
            None => {
                Ask::Chapters { count: (self.chapters - self.outline.chapters.len()).min(BATCH) }
            }
        }
    }

    pub fn tries(&self, call: &CallId) -> &Tries {
        chapter_of(call).map_or(&self.tries, |chapter| &self.quotas[chapter].tries)
    }

    /// An accepted verdict holds the new part of the outline, as JSON.
    pub fn judge(&self, setting: &Setting, call: &CallId, reply: &Reply) -> Verdict {
        let ask = self.ask(call);
        let tries = self.tries(call);
        let fault = match plan_reply::read(reply) {
            Ok(Plan { skipped_before: Some(_), .. })
                if ask != Ask::Whole && !self.outline.chapters.is_empty() =>
            {
                Fault::other(plan_reply::SKIPPED)
            }
            Ok(Plan { outline: read, skipped_before }) => {
                let after_skip = skipped_before
                    .and_then(|at| read.chapters.get(at))
                    .map(|chapter| chapter.title.clone());
                let mut part = self.new_part(ask, read.clone(), true);
                let mut reason = None;
                if part.chapters.is_empty() && tries.is_last() {
                    part = self.new_part(ask, read, false);
                    reason = Some("the outline repeats some of its titles".into());
                }
                part.title = part.title.filter(|_| setting.needs_title());
                if !part.chapters.is_empty() {
                    if setting.memory.is_some() {
                        plan_memory::add_from(&reply.text, &mut part);
                    }
                    let text = serde_json::to_string(&part).expect("an outline is plain data");
                    let mut verdict = Verdict::accept(text, reason);
                    let is_after_skip =
                        |chapter: &Chapter| Some(&chapter.title) == after_skip.as_ref();
                    if let Some(at) = part.chapters.iter().position(is_after_skip) {
                        verdict.data.insert(ENDING.into(), (part.chapters.len() - at).to_string());
                    }
                    return verdict;
                }
                Fault::other("the reply only repeated titles that the outline has")
            }
            Err(fault) => fault,
        };
        tries.again(&fault, reply).unwrap_or_else(|| {
            let advice = "try another model, or pass --outline";
            Verdict::give_up(format!(
                "planning failed {ATTEMPTS} times: {}; {advice}",
                fault.complaint
            ))
        })
    }

    pub fn apply(&mut self, call: &CallId, verdict: &Verdict) -> Applied {
        let ask = self.ask(call);
        let chapter = chapter_of(call);
        let tries = chapter.map_or(&mut self.tries, |chapter| &mut self.quotas[chapter].tries);
        tries.record(verdict);
        let Ok(part) = serde_json::from_str::<Outline>(&verdict.text) else {
            return Applied { ready: vec![self.call(chapter)], ..Applied::default() };
        };
        if let Some(ending) = verdict.data.get(ENDING).and_then(|count| count.parse().ok()) {
            self.ending = ending;
        }
        Applied { ready: self.add(ask, part), chunk: None, flags: verdict.flags(None) }
    }

    pub fn finished(&mut self, setting: &Setting) -> Option<Outline> {
        (!self.quotas.is_empty() && self.unfilled == 0).then(|| {
            self.outline.title.get_or_insert_with(|| setting.working_title());
            let mut outline = std::mem::take(&mut self.outline);
            let regroup = |chapters| regroup::into_chapters(&mut outline, chapters as usize);
            let renamed = setting.shape.chapters.map(regroup).unwrap_or_default();
            if setting.memory.is_some() {
                plan_memory::keep_sound_needs(&mut outline, &renamed);
            }
            outline
        })
    }

    /// Counts the calls of a plan in which every reply is good, and returns a placeholder outline.
    pub fn rehearse(&mut self, setting: &Setting, forecast: &mut Forecast) -> Outline {
        let section = Section {
            title: "(a section's title)".into(),
            brief: "(What the section covers, in two or three sentences that the planning call \
                    will write: its question, its main points and its example.)"
                .into(),
            terms: Vec::new(),
        };
        let chapter = |sections| Chapter {
            title: "(a chapter's title)".into(),
            brief: String::new(),
            sections: vec![section.clone(); sections],
        };
        let mut calls = self.start();
        while let Some(first) = calls.first() {
            let prompt = self.prompt(setting, &first.id, &forecast.context(Stage::Plan));
            let mut phase = Phase::new(Stage::Plan);
            phase.count(&prompt, calls.len() as u64);
            forecast.phases.push(phase);
            if forecast.prompts.is_empty() {
                forecast.show("the plan", prompt);
            }
            for call in std::mem::take(&mut calls) {
                let ask = self.ask(&call.id);
                let chapters = match ask {
                    Ask::Whole => self.even_sizes().map(chapter).collect(),
                    Ask::Chapters { count } => vec![chapter(0); count],
                    Ask::Sections { count, .. } => vec![chapter(count)],
                };
                calls.extend(self.add(ask, Outline { chapters, ..Outline::default() }));
            }
        }
        self.finished(setting).expect("no call is left")
    }

    pub fn even_sizes(&self) -> impl Iterator<Item = usize> + use<> {
        let sections = self.sections;
        let chapters = self.chapters;
        (0..chapters)
            .map(move |chapter| sections / chapters + usize::from(chapter < sections % chapters))
    }

    fn call(&self, chapter: Option<usize>) -> Call {
        let id = match chapter {
            Some(chapter) => {
                format!("chapter{}.{}", chapter + 1, self.quotas[chapter].tries.next_call())
            }
            None => format!("plan.{}", self.tries.next_call()),
        };
        Call { id: CallId::new(id), chain: 1 + self.writing_chain }
    }

    /// What a reply adds, cut down to what was asked for.
    fn new_part(&self, ask: Ask, mut read: Outline, distinct: bool) -> Outline {
        let fresh =
            |known: &mut HashSet<String>, title: &str| known.insert(title_key(title)) || !distinct;
        match ask {
            Ask::Whole => {
                let mut chapters = HashSet::default();
                // A chapter whose title is taken is named after one of its sections.
                read.chapters.retain_mut(|chapter| {
                    let sections = chapter.sections.iter().map(|section| &section.title);
                    let mut titles = std::iter::once(&chapter.title).chain(sections);
                    let Some(title) = titles.find(|title| fresh(&mut chapters, title)).cloned()
                    else {
                        return false;
                    };
                    chapter.title = title;
                    true
                });
                read.chapters.truncate(self.sections);
                for chapter in &mut read.chapters {
                    let mut known = HashSet::default();
                    chapter.sections.retain(|section| fresh(&mut known, &section.title));
                }
                merge_surplus(&mut read, self.sections);
            }
            Ask::Chapters { count } => {
                let mut known = self.outline.chapters.iter().map(|c| title_key(&c.title)).collect();
                read.chapters.retain(|chapter| fresh(&mut known, &chapter.title));
                read.chapters.truncate(count);
                for chapter in &mut read.chapters {
                    if chapter.is_undivided() {
                        chapter.brief = std::mem::take(&mut chapter.sections[0].brief);
                    }
                    chapter.sections.clear();
                }
            }
            Ask::Sections { chapter, count } => {
                let own = &self.outline.chapters[chapter].sections;
                let mut known = own.iter().map(|section| title_key(&section.title)).collect();
                let offered = read.chapters.drain(..).flat_map(|chapter| chapter.sections);
                let sections: Vec<_> =
                    offered.filter(|s| fresh(&mut known, &s.title)).take(count).collect();
                if !sections.is_empty() {
                    read.chapters.push(Chapter { sections, ..Chapter::default() });
                }
            }
        }
        read
    }

    fn add(&mut self, ask: Ask, mut part: Outline) -> Vec<Call> {
        if let Ask::Sections { chapter, .. } = ask {
            let sections = &mut self.outline.chapters[chapter].sections;
            sections.extend(part.chapters.into_iter().flat_map(|chapter| chapter.sections));
            if sections.len() < self.quotas[chapter].sections {
                return vec![self.call(Some(chapter))];
            }
            self.unfilled -= 1;
            return Vec::new();
        }
        if self.outline.chapters.is_empty() {
            self.outline = part;
        } else {
            let at = self.outline.chapters.len() - self.ending;
            self.outline.chapters.splice(at..at, part.chapters);
            plan_memory::add_bible(&mut self.outline.brief, Bible::take_from(&mut part.brief));
        }
        if ask == Ask::Whole {
            self.chapters = self.chapters_after_whole();
        }
        if self.outline.chapters.len() < self.chapters { self.start() } else { self.share_out() }
    }

    /// A plan that stops early needs more chapters; one with thin chapters needs only sections.
    fn chapters_after_whole(&self) -> usize {
        let have = self.outline.chapters.len();
        let missing = self.sections - self.outline.section_count();
        if self.outline.chapters.iter().all(Chapter::is_undivided) && have > self.chapters {
            return have + missing;
        }
        let lacking = self.chapters.saturating_sub(have);
        let usual_size = self.sections.div_ceil(self.chapters);
        have + lacking.min(missing / usual_size)
    }

    /// Gives the sections that are still missing to the smallest chapters.
    fn share_out(&mut self) -> Vec<Call> {
        let sizes = self.outline.chapters.iter().map(|chapter| chapter.sections.len());
        self.quotas = sizes
            .map(|size| Quota { sections: size, shared: size, tries: Tries::default() })
            .collect();
        let by_size = |(chapter, quota): (usize, &Quota)| Reverse((quota.sections, chapter));
        let mut smallest: BinaryHeap<_> = self.quotas.iter().enumerate().map(by_size).collect();
        for _ in self.outline.section_count()..self.sections {
            let Some(Reverse((size, chapter))) = smallest.pop() else { break };
            self.quotas[chapter].sections += 1;
            smallest.push(Reverse((size + 1, chapter)));
        }
        let mut unfilled = Vec::new();
        for (at, (chapter, quota)) in self.outline.chapters.iter_mut().zip(&self.quotas).enumerate()
        {
            if chapter.sections.is_empty() && quota.sections == 1 {
                let brief = std::mem::take(&mut chapter.brief);
                chapter.sections.push(Section {
                    title: chapter.title.clone(),
                    brief,
                    terms: Vec::new(),
                });
            } else if chapter.sections.len() < quota.sections {
                // The stand-in of an undivided chapter gives way to real sections.
                if chapter.is_undivided() {
                    chapter.brief = chapter.sections.remove(0).brief;
                }
                unfilled.push(at);
            }
        }
        for (chapter, quota) in self.outline.chapters.iter().zip(&mut self.quotas) {
            quota.shared = chapter.sections.len();
        }
        self.unfilled = unfilled.len();
        unfilled.into_iter().map(|chapter| self.call(Some(chapter))).collect()
    }
}

fn chapter_of(call: &CallId) -> Option<usize> {
    let (number, _) = call.as_str().strip_prefix("chapter")?.split_once('.')?;
    number.parse::<usize>().ok()?.checked_sub(1)
}

/// 4 chapters for 12 sections, 6 for 24 and 8 for 40.
fn chapters_for(sections: usize) -> usize {
    let balanced = (sections as f64 * 1.5).sqrt().round() as usize;
    balanced.max(sections.div_ceil(MAX_CHAPTER_SECTIONS)).min(sections / 2).max(1)
}

/// Folds the last section of the longest chapter into the one before, so that no topic is lost.
fn merge_surplus(outline: &mut Outline, wanted: usize) {
    for chapter in &mut outline.chapters {
        chapter.sections.truncate(wanted * 2);
    }
    for _ in wanted..outline.section_count() {
        let longest = outline.chapters.iter_mut().max_by_key(|chapter| chapter.sections.len());
        if let Some(chapter) = longest
            && let Some(last) = chapter.sections.pop()
            && let Some(before) = chapter.sections.last_mut()
        {
            before.brief = format!("{} {}: {}", before.brief, last.title, last.brief)
                .trim_matches([' ', ':'])
                .into();
            before.terms.extend(last.terms);
        }
    }
}
