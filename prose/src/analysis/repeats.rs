//! Passages that nearly repeat earlier ones.
//!
//! Each run of a few words is looked up in a table of where it first occurred. From a hit, the two
//! places are read on side by side, past small differences, until they drift apart.

use std::hash::BuildHasher;

use foldhash::{HashMap, quality::FixedState};
use serde::Serialize;

use super::{Book, Finding, excerpt};
use crate::{density::folded, word_count, words};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Repeat {
    pub line: usize,
    pub earlier_line: usize,
    pub words: usize,
    /// The share of those words that the earlier passage has too, from 0 to 1.
    pub similarity: f64,
    /// How the passage starts, in quotation marks.
    pub excerpt: String,
}

impl Repeat {
    pub(super) fn finding(&self) -> Finding {
        let Self { line, earlier_line, words, similarity, excerpt } = self;
        let alike = (similarity * 100.0).floor();
        let message =
            format!("{words} words repeat line {earlier_line} ({alike}% alike): {excerpt}");
        Finding::new(*line, "repeat", message)
    }
}

/// The short run finds rewordings. Where it is too common to point anywhere, the long one is tried.
const SEEDS: [usize; 2] = [3, 6];
const SHORTEST_REPEAT: usize = 20;
const SHORTEST_REPEATED_PARAGRAPH: usize = 12;
/// The most words that one difference may add, drop or change.
const WIDEST_GAP: usize = 8;
const MOST_DRIFT: isize = 12;

impl Book<'_> {
    pub fn repeats(&self) -> Vec<Repeat> {
        let hasher = FixedState::default();
        let mut buffer = String::new();
        let (offsets, hashes): (Vec<usize>, Vec<u64>) = words(&self.checked)
            .map(|(offset, word)| (offset, hasher.hash_one(folded(word, &mut buffer))))
            .unzip();
        let mut first_seen: HashMap<u64, usize> = HashMap::default();
        first_seen.reserve(hashes.len());
        let mut repeats = Vec::new();
        let mut at = 0;
        // A repeat stops at a heading, so that each section that has one is named.
        for stretch in self.stretches() {
            let end = self.prose_range(stretch).end;
            let hashes = &hashes[..offsets.partition_point(|&offset| offset < end)];
            while at < hashes.len() {
                let found = SEEDS
                    .iter()
                    .filter_map(|&length| hashes.get(at..at + length))
                    .map(|seed| *first_seen.entry(hasher.hash_one(seed)).or_insert(at))
                    .take_while(|&earlier| earlier < at)
                    .map(|earlier| (earlier, align(&hashes[earlier..], at - earlier)))
                    .find(|&(_, (_, shared))| self.is_notable(offsets[at], shared));
                let Some((earlier, (length, shared))) = found else {
                    at += 1;
                    continue;
                };
                let paragraph = self.paragraph_at(offsets[at]);
                let start = offsets[at] - self.starts[paragraph];
                repeats.push(Repeat {
                    line: self.line(offsets[at]),
                    earlier_line: self.line(offsets[earlier]),
                    words: length,
                    similarity: shared as f64 / length as f64,
                    excerpt: excerpt(&self.paragraphs[paragraph].text[start..]),
                });
                at += length;
            }
        }
        repeats
    }

    fn is_notable(&self, offset: usize, shared: usize) -> bool {
        let fills_paragraph = || {
            let paragraph = &self.paragraphs[self.paragraph_at(offset)];
            let is_short = !paragraph.in_list && paragraph.text.len() < 1000;
            is_short && shared * 5 >= word_count(&paragraph.text) * 4
        };
        shared >= self.scaled(SHORTEST_REPEAT)
            || shared >= self.scaled(SHORTEST_REPEATED_PARAGRAPH) && fills_paragraph()
    }
}

/// How many words, from `distance` words into `earlier`, follow its start, and how many of those
/// are the same.
fn align(earlier: &[u64], distance: usize) -> (usize, usize) {
    let later = &earlier[distance..];
    let mut old = 0;
    let mut new = 0;
    let mut shared = 0;
    let mut score = 0;
    let mut best = (0, 0);
    let mut best_score = 0;
    // Skipping must not bring both sides to one place, where any text would match itself.
    while old < distance + new && new < later.len() && score > best_score - MOST_DRIFT {
        if earlier[old] == later[new] {
            old += 1;
            new += 1;
            shared += 1;
            score += 1;
            if score > best_score {
                best = (new, shared);
                best_score = score;
            }
        } else if let Some((dropped, added)) = rejoin(&earlier[old..], &later[new..]) {
            old += dropped;
            new += added;
            score -= 2 * dropped.max(added) as isize;
        } else {
            break;
        }
    }
    best
}

/// The fewest words to skip on each side for the next two to agree.
fn rejoin(earlier: &[u64], later: &[u64]) -> Option<(usize, usize)> {
    let mut skips = (1..=WIDEST_GAP)
        .flat_map(|gap| (0..=gap).rev().flat_map(move |other| [(gap, other), (other, gap)]));
    skips.find(|&(old, new)| {
        earlier.get(old..old + 2).is_some_and(|pair| Some(pair) == later.get(new..new + 2))
    })
}
