//! An author's material in passages, and BM25 retrieval over them.

use std::sync::OnceLock;

use bm25::{Embedder, EmbedderBuilder, Embedding, Scorer, Tokenizer};
use bytes::Bytes;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xsarena_prose::{Citation, Passage, is_unspaced, words};

use crate::SpecError;

const VERSION: u32 = 1;
/// The rarest words of a query decide its ranking; the others only cost time.
const QUERY_TOKENS: usize = 16;
/// A passage that scores less than this share of the best one is beside the point.
const RELEVANT_SHARE: f32 = 0.25;
/// Tokens in a typical passage, which is all that length normalisation needs.
const AVERAGE_TOKENS: f32 = 120.0;

/// The content of the blob that `BookSpec::sources` names.
#[derive(Serialize, Deserialize)]
pub struct Library {
    version: u32,
    names: Vec<String>,
    /// Each with the index of its source's name.
    passages: Vec<(usize, Passage)>,
    /// Built at the first search, so that checking a spec stays quick.
    #[serde(skip)]
    index: OnceLock<Index>,
}

impl Default for Library {
    fn default() -> Self {
        Self { version: VERSION, names: Vec::new(), passages: Vec::new(), index: OnceLock::new() }
    }
}

impl Library {
    /// `name` is what footnotes will call the source.
    pub fn add(&mut self, name: String, passages: Vec<Passage>) {
        self.passages.extend(passages.into_iter().map(|passage| (self.names.len(), passage)));
        self.names.push(name);
    }

    pub fn to_blob(&self) -> Bytes {
        serde_json::to_vec(self).expect("passages are plain data").into()
    }

    pub(crate) fn from_blob(blob: &[u8]) -> Result<Self, SpecError> {
        let library: Self = serde_json::from_slice(blob)
            .map_err(|error| SpecError::new(format!("the sources are malformed: {error}")))?;
        if library.version > VERSION {
            return Err(SpecError::new("the sources were packed by a newer release"));
        }
        if library.passages.iter().any(|(name, _)| *name >= library.names.len()) {
            return Err(SpecError::new("the sources are malformed: a passage has no file"));
        }
        Ok(library)
    }

    pub(crate) fn text(&self, passage: usize) -> &str {
        &self.passages[passage].1.text
    }

    pub(crate) fn citation(&self, passage: usize) -> Citation {
        let (name, passage) = &self.passages[passage];
        Citation { source: self.names[*name].clone(), place: passage.place }
    }

    /// The best passages, best first; the same ones every time.
    pub(crate) fn search(&self, query: &str, limit: usize) -> Vec<usize> {
        let index = self.index.get_or_init(|| Index::of(&self.passages));
        let mut query = distinct(index.embedder.embed(query));
        query.retain(|token| index.frequency.contains_key(&token.index));
        query.sort_by_key(|token| index.frequency[&token.index]);
        let common = (self.passages.len() / 10).max(1000);
        let rare = query.partition_point(|token| index.frequency[&token.index] <= common);
        query.truncate(rare.clamp(2, QUERY_TOKENS));

        let mut found = index.scorer.matches(&query);
        found.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));
        let floor = found.first().map_or(0.0, |best| best.score * RELEVANT_SHARE);
        found
            .iter()
            .take_while(|hit| hit.score >= floor)
            .take(limit)
            .map(|hit| hit.id as usize)
            .collect()
    }

    /// For planning: what bears on `query`, and an even spread of the rest, in the sources' order.
    pub(crate) fn survey(&self, query: &str, limit: usize) -> Vec<usize> {
        let total = self.passages.len();
        if total <= limit {
            return (0..total).collect();
        }
        let mut chosen = self.search(query, limit / 2);
        let spread = limit - chosen.len();
        chosen.extend((0..spread).map(|step| step * total / spread));
        chosen.sort_unstable();
        chosen.dedup();
        chosen
    }
}

struct Index {
    embedder: Embedder<u32, Stems>,
    scorer: Scorer<u32>,
    /// The passages that hold each token.
    frequency: HashMap<u32, usize>,
}

impl Index {
    fn of(passages: &[(usize, Passage)]) -> Self {
        let embedder = EmbedderBuilder::<u32, Stems>::with_avgdl(AVERAGE_TOKENS).build();
        let mut index = Self { embedder, scorer: Scorer::new(), frequency: HashMap::default() };
        for (id, (_, passage)) in (0..).zip(passages) {
            let embedding = distinct(index.embedder.embed(&passage.text));
            for &token in embedding.indices() {
                *index.frequency.entry(token).or_default() += 1;
            }
            index.scorer.upsert(&id, embedding);
        }
        index
    }
}

/// An embedding repeats a token, with the same weight, each time that it occurs.
fn distinct(mut embedding: Embedding) -> Embedding {
    embedding.sort_unstable_by_key(|token| token.index);
    embedding.dedup_by_key(|token| token.index);
    embedding.shrink_to_fit();
    embedding
}

/// Works in any language: a word's first letters stand for its stem, and scripts without spaces
/// are read in overlapping pairs. The footnote marks in a stored draft count the passages that a
/// search finds, so these tokens must stay as they are.
#[derive(Default)]
struct Stems;

impl Tokenizer for Stems {
    fn tokenize(&self, text: &str) -> Vec<String> {
        const STEM_CHARS: usize = 7;
        let mut tokens = Vec::new();
        let mut previous = None;
        for (at, word) in words(text) {
            if word.starts_with(is_unspaced) {
                let adjacent = previous.filter(|&(_, end)| end == at);
                tokens.push(text[adjacent.map_or(at, |(start, _)| start)..at + word.len()].into());
                previous = Some((at, at + word.len()));
                continue;
            }
            let mut stem = word.to_lowercase();
            if stem.len() > 2 && !is_common_english(&stem) {
                let cut = stem.char_indices().nth(STEM_CHARS).map(|(at, _)| at);
                stem.truncate(cut.unwrap_or(stem.trim_end_matches('s').len()));
                tokens.push(stem);
            }
        }
        tokens
    }
}

/// Among the commonest English words, those that are not also common in its neighbours.
fn is_common_english(word: &str) -> bool {
    const COMMON: [&str; 21] = [
        "the", "and", "of", "to", "that", "with", "it", "are", "this", "you", "from", "what",
        "how", "when", "which", "not", "they", "their", "its", "your", "why",
    ];
    COMMON.contains(&word)
}
