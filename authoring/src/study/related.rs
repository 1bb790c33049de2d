//! For each sentence of a book, the earlier sentences that share its rarest words.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use xsarena_prose::{sentences, words};

use super::passages::Passage;
use crate::{
    quotation::key,
    ranking::{Scored, best_first, best_of},
};

/// Only this many of a word's latest uses are compared, which keeps the work linear in the book.
const USES_COMPARED: usize = 150;
const MATCHES_PER_SENTENCE: usize = 3;
const MAX_SENTENCE_BYTES: usize = 600;

pub(super) struct Related {
    sentences: Vec<Sentence>,
    /// For each word, the sentences that hold it, in order.
    uses: Vec<Vec<u32>>,
}

struct Sentence {
    passage: usize,
    range: Range<usize>,
    words: Vec<u32>,
}

impl Related {
    pub fn new(passages: &[Passage]) -> Self {
        let mut related = Self { sentences: Vec::new(), uses: Vec::new() };
        let mut ids = HashMap::new();
        for (passage, Passage { text, .. }) in passages.iter().enumerate() {
            for (start, sentence) in sentences(text) {
                let mut id = |word| {
                    let next = ids.len() as u32;
                    *ids.entry(stem(word)).or_insert(next)
                };
                let mut words: Vec<_> = words(sentence).map(|(_, word)| id(word)).collect();
                words.sort_unstable();
                words.dedup();
                related.uses.resize(ids.len(), Vec::new());
                for &word in &words {
                    related.uses[word as usize].push(related.sentences.len() as u32);
                }
                let range = start..start + sentence.floor_char_boundary(MAX_SENTENCE_BYTES);
                related.sentences.push(Sentence { passage, range, words });
            }
        }
        related
    }

    /// The best matches before `passage` that fit in `bytes`, as passages and ranges in book order.
    pub fn before(&self, passage: usize, mut bytes: usize) -> Vec<(usize, Range<usize>)> {
        let first = self.sentences.partition_point(|sentence| sentence.passage < passage);
        let own = self.sentences[first..].iter().take_while(|sentence| sentence.passage == passage);
        let mut matches: Vec<_> = own.flat_map(|sentence| self.matches(sentence, first)).collect();
        matches.sort_by(best_first);
        let mut chosen = std::collections::BTreeSet::new();
        for (at, _) in matches {
            let length = self.sentences[at].range.len();
            if length <= bytes && chosen.insert(at) {
                bytes -= length;
            }
        }
        chosen
            .into_iter()
            .map(|at| (self.sentences[at].passage, self.sentences[at].range.clone()))
            .collect()
    }

    fn matches(&self, sentence: &Sentence, end: usize) -> Vec<Scored> {
        let mut scores = HashMap::<usize, f32>::new();
        for &word in &sentence.words {
            let uses = &self.uses[word as usize];
            let rarity = (1.0 + self.sentences.len() as f32 / uses.len() as f32).ln();
            let earlier = &uses[..uses.partition_point(|&at| (at as usize) < end)];
            for &at in earlier.iter().rev().take(USES_COMPARED) {
                *scores.entry(at as usize).or_default() += rarity * rarity;
            }
        }
        let lengths =
            |at: usize| ((self.sentences[at].words.len() * sentence.words.len()) as f32).sqrt();
        let scored = scores.into_iter().map(|(at, score)| (at, score / lengths(at)));
        best_of(scored, MATCHES_PER_SENTENCE)
    }
}

/// The start of a word stands for all its forms, in any language.
fn stem(word: &str) -> String {
    key(word).chars().take_while(|&c| c != ' ').take(6).collect()
}
