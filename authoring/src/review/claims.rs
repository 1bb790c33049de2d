//! For a stretch of a book, what the rest of it says about the same things.
//!
//! A claim is a sentence or a few, and two are alike as far as they share rare words. Notes and
//! the bible add the words that a sentence leaves out: who "she" is, or "the captain".

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use xsarena_prose::sentences;

use crate::{
    layout::{GAP_TOKENS, Layout, Span},
    memory::{Bible, Fact, Term, terms, tokens},
    ranking::{Scored, best_first, best_of},
};

/// A shorter sentence, such as a line of dialogue, says little without the next.
const MIN_CLAIM_BYTES: usize = 110;
const MAX_CLAIM_BYTES: usize = 600;
/// Each claim is compared with so many others at most, which keeps the work linear in the book.
const COMPARED: usize = 500;
const MATCHES_PER_CLAIM: usize = 10;
/// A sentence that a note quotes is more likely than another to hold a fact.
const NOTED_WEIGHT: f32 = 1.4;
/// What is said of a thing often goes on in the next sentence, in other words.
const NEIGHBOUR_WEIGHT: f32 = 0.3;
/// A name says what a claim is about, where another word may be shared by chance.
const NAME_WEIGHT: f32 = 2.0;
/// How far a claim's size counts against it. At one half, likeness would be the cosine, under which
/// the rest of a long sentence drowns the one thing that it shares with another.
const SIZE_EXPONENT: f32 = 0.35;

#[derive(Default)]
pub(super) struct Claims {
    claims: Vec<Claim>,
    ids: HashMap<u64, u32>,
    /// For each term, the claims that hold it, in order.
    uses: Vec<Vec<u32>>,
    /// For each term, whether it is always written with a capital.
    is_name: Vec<bool>,
}

struct Claim {
    span: Span,
    /// In order.
    terms: Vec<u32>,
    is_noted: bool,
    /// Scales a sum of its terms' rarities, since a long claim shares more by chance.
    scale: f32,
}

impl Claims {
    pub fn new(layout: &Layout, bible: &Bible, facts: &[Fact]) -> Self {
        let mut all = Self::default();
        for span in layout.sections.iter().flat_map(|section| cut(layout, &section.span)) {
            let terms = all.terms_of(layout.of(&span));
            all.claims.push(Claim { span, terms, is_noted: false, scale: 0.0 });
        }
        all.index();
        for entry in &bible.entries {
            let name = all.terms_of(&entry.name);
            for alias in &entry.aliases {
                for (at, _) in all.holding(alias).into_iter().filter(|(_, lacks)| *lacks == 0) {
                    all.claims[at].terms.extend(&name);
                }
            }
        }
        for fact in facts {
            let nearest = all.holding(&fact.quote).into_iter().min_by_key(|(_, lacks)| *lacks);
            if let Some((at, _)) = nearest {
                let said = all.terms_of(&format!("{}; {}", fact.about, fact.claim));
                all.claims[at].terms.extend(said);
                all.claims[at].is_noted = true;
            }
        }
        all.index();
        all
    }

    /// The claims most like those in `spans`, among those that `admits` allows. They fit in `room`
    /// tokens, and come in the book's order.
    pub fn bearing_on(
        &self,
        layout: &Layout,
        spans: &[Span],
        room: usize,
        admits: impl Fn(&Span) -> bool,
    ) -> Vec<Span> {
        take_best(&mut self.ranked(spans, admits), layout, room)
    }

    /// Every claim that is among the nearest to one in `spans`, or beside such a one, the most alike first.
    pub fn ranked(&self, spans: &[Span], admits: impl Fn(&Span) -> bool) -> Vec<Span> {
        let mut asked = vec![0.0; self.uses.len()];
        let mut worth = HashMap::<usize, f32>::default();
        for span in spans {
            let first = self.claims.partition_point(|claim| claim.span.end <= span.start);
            let end = self.claims.partition_point(|claim| claim.span.start < span.end);
            for at in first..end {
                for (other, likeness) in self.matches(at, &mut asked, &admits) {
                    // Squared, so that one close match outweighs many loose ones.
                    *worth.entry(other).or_default() += likeness * likeness;
                }
            }
        }
        let mut ranked = Vec::new();
        for (at, worth) in worth {
            ranked.push((at, worth));
            let beside = [at.wrapping_sub(1), at + 1].into_iter();
            let beside =
                beside.filter(|&at| self.claims.get(at).is_some_and(|it| admits(&it.span)));
            ranked.extend(beside.map(|at| (at, worth * NEIGHBOUR_WEIGHT)));
        }
        let mut seen = HashSet::default();
        ranked.sort_by(best_first);
        ranked.retain(|(at, _)| seen.insert(*at));
        ranked.into_iter().map(|(at, _)| self.claims[at].span.clone()).collect()
    }

    /// `asked` is scratch space with a zero for each term.
    fn matches(&self, at: usize, asked: &mut [f32], admits: impl Fn(&Span) -> bool) -> Vec<Scored> {
        let claim = &self.claims[at];
        for &term in &claim.terms {
            asked[term as usize] = self.rarity(term);
        }
        let likeness = |other: &Claim| {
            let shared: f32 = other.terms.iter().map(|&term| asked[term as usize]).sum();
            shared * claim.scale * other.scale
        };
        let others = self.candidates(at).into_iter().map(|other| other as usize);
        let scored = others
            .filter(|&other| other != at && admits(&self.claims[other].span))
            .map(|other| (other, likeness(&self.claims[other])));
        let best = best_of(scored, MATCHES_PER_CLAIM);
        for &term in &claim.terms {
            asked[term as usize] = 0.0;
        }
        best
    }

    /// The claims that share this one's rarest terms. Of a common term's uses, the first are
    /// taken, where a thing is introduced, and those just before this one.
    fn candidates(&self, at: usize) -> Vec<u32> {
        let terms = self.claims[at].terms.iter();
        let mut lists: Vec<_> = terms.map(|&term| &self.uses[term as usize]).collect();
        lists.sort_by_key(|uses| uses.len());
        let mut found = Vec::with_capacity(COMPARED);
        for uses in lists {
            let left = COMPARED - found.len();
            if uses.len() > left {
                let here = uses.partition_point(|&other| (other as usize) < at);
                found.extend(&uses[..left / 2]);
                found.extend(&uses[here.saturating_sub(left / 2)..here]);
                break;
            }
            found.extend(uses);
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The claims with the rarest term of `words`, each with how many of the other terms it lacks.
    fn holding(&self, words: &str) -> Vec<(usize, usize)> {
        let id = |key| self.ids.get(&key).copied().filter(|&id| (id as usize) < self.uses.len());
        let wanted: Vec<_> = terms(words).into_iter().map(|term| id(term.key)).collect();
        let lists = wanted.iter().flatten().map(|&term| &self.uses[term as usize]);
        let rarest = lists.min_by_key(|uses| uses.len()).into_iter().flatten();
        let lacks = |&at: &u32| {
            let held = &self.claims[at as usize].terms;
            let is_lacking = |term: &&Option<u32>| term.is_none_or(|term| !held.contains(&term));
            (at as usize, wanted.iter().filter(is_lacking).count())
        };
        rarest.take(COMPARED).map(lacks).collect()
    }

    fn terms_of(&mut self, text: &str) -> Vec<u32> {
        let id = |term: Term| {
            let next = self.ids.len() as u32;
            let id = *self.ids.entry(term.key).or_insert(next);
            self.is_name.resize(self.ids.len(), true);
            self.is_name[id as usize] &= term.is_name;
            id
        };
        terms(text).into_iter().map(id).collect()
    }

    fn index(&mut self) {
        self.uses = vec![Vec::new(); self.ids.len()];
        for (at, claim) in self.claims.iter_mut().enumerate() {
            claim.terms.sort_unstable();
            claim.terms.dedup();
            for &term in &claim.terms {
                self.uses[term as usize].push(at as u32);
            }
        }
        for at in 0..self.claims.len() {
            let claim = &self.claims[at];
            let size: f32 = claim.terms.iter().map(|&term| self.rarity(term)).sum();
            let weight = if claim.is_noted { NOTED_WEIGHT } else { 1.0 };
            self.claims[at].scale = weight / (1.0 + size).powf(SIZE_EXPONENT);
        }
    }

    fn rarity(&self, term: u32) -> f32 {
        let share = self.uses[term as usize].len() as f32 / (self.claims.len() + 1) as f32;
        share.ln().powi(2) * if self.is_name[term as usize] { NAME_WEIGHT } else { 1.0 }
    }
}

/// Takes from `ranked` the first claims that fit in `room` tokens, and puts them in the book's order.
pub(super) fn take_best(ranked: &mut Vec<Span>, layout: &Layout, mut room: usize) -> Vec<Span> {
    let mut framed = BTreeSet::new();
    let fits = |span: &mut Span| {
        let section = layout.section_at(span.start).span.start;
        let frame = if framed.contains(&section) { 0 } else { layout.frame_cost(span.start) };
        let Some(left) = room.checked_sub(tokens(layout.of(span)) + GAP_TOKENS + frame) else {
            return false;
        };
        framed.insert(section);
        room = left;
        true
    };
    let mut best: Vec<_> = ranked.extract_if(.., fits).collect();
    best.sort_by_key(|span| span.start);
    best
}

fn cut(layout: &Layout, section: &Span) -> Vec<Span> {
    let mut claims: Vec<Span> = Vec::new();
    for (at, sentence) in sentences(layout.of(section)) {
        let start = section.start + at;
        for span in layout.cut(&(start..start + sentence.len()), MAX_CLAIM_BYTES) {
            match claims.last_mut().filter(|last| last.len() < MIN_CLAIM_BYTES) {
                Some(last) => last.end = span.end,
                None => claims.push(span),
            }
        }
    }
    claims
}
