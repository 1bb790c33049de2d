//! Finding repeated text by a sample of its phrases, in time that does not grow with the book.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet, HashSetExt, fast::FixedState};
use xsarena_prose::{one_line, sentences};

use crate::{
    facts::without_marks,
    text::{Fence, lines, prose_lines},
};

/// A share of fewer phrases than this is noise.
const MIN_SAMPLE: usize = 8;
/// A shorter sentence may well be said twice on purpose.
const MIN_REPEATED_BYTES: usize = 30;

/// Which phrases are hashed. The choice depends on the words alone, so two copies of a passage
/// give the same sample wherever they stand.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sampling {
    pub words: usize,
    /// A power of two.
    pub one_in: u64,
}

pub(crate) const EVERY_PHRASE: Sampling = Sampling { words: 4, one_in: 1 };

pub(crate) struct Phrases {
    whole: u64,
    sample: Vec<u64>,
}

/// Remembers the first owner of each phrase.
#[derive(Default)]
pub(crate) struct PhraseIndex(HashMap<u64, u32>);

impl Sampling {
    pub fn of(self, text: &str) -> Phrases {
        let mut sample = Vec::with_capacity(text.len() / 4 / self.one_in as usize);
        let mut starts = Vec::with_capacity(256);
        for line in prose_lines(text) {
            word_starts(line, &mut starts);
            if starts.len() * 30 < line.len() {
                starts.clear();
                starts.extend(line.char_indices().map(|(at, _)| at));
                self.take(line.as_bytes(), &starts, self.words * 2, &mut sample);
            } else {
                starts.push(line.len());
                self.take(line.as_bytes(), &starts, self.words, &mut sample);
            }
        }
        Phrases { whole: hash(text.as_bytes()), sample }
    }

    fn take(self, line: &[u8], starts: &[usize], span: usize, sample: &mut Vec<u64>) {
        for phrase in starts.windows(span + 1) {
            let Some(lead) = line[phrase[0]..].first_chunk::<8>() else { break };
            // A run of spaces is no phrase, however often it recurs.
            if lead[0] == b' ' {
                continue;
            }
            let mixed = u64::from_le_bytes(*lead).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58;
            if mixed & (self.one_in - 1) == 0 {
                sample.push(hash(&line[phrase[0]..phrase[span]]));
            }
        }
    }
}

impl Phrases {
    pub fn are_of(&self, text: &str) -> bool {
        self.whole == hash(text.as_bytes())
    }

    /// The share of phrases that occur earlier in the same text.
    pub fn self_repetition(&self) -> f64 {
        let distinct: HashSet<_> = self.sample.iter().collect();
        self.share(self.sample.len() - distinct.len())
    }

    fn share(&self, count: usize) -> f64 {
        if self.sample.len() < MIN_SAMPLE { 0.0 } else { count as f64 / self.sample.len() as f64 }
    }
}

impl PhraseIndex {
    pub fn add(&mut self, phrases: &Phrases, owner: u32) {
        self.0.reserve(phrases.sample.len() + 1);
        for &phrase in phrases.sample.iter().chain([&phrases.whole]) {
            self.0.entry(phrase).or_insert(owner);
        }
    }

    /// The owner of the very same text.
    pub fn twin(&self, phrases: &Phrases) -> Option<u32> {
        self.0.get(&phrases.whole).copied()
    }

    /// The owner of the most of these phrases, and its share of them. Counting owners one by one
    /// keeps a long book's stock phrases from adding up to a false alarm.
    pub fn closest(&self, phrases: &Phrases) -> Option<(u32, f64)> {
        if let Some(twin) = self.twin(phrases) {
            return Some((twin, 1.0));
        }
        let mut owners: Vec<_> =
            phrases.sample.iter().filter_map(|p| self.0.get(p).copied()).collect();
        owners.sort_unstable();
        let run = owners.chunk_by(u32::eq).max_by_key(|run| run.len())?;
        Some((run[0], phrases.share(run.len())))
    }
}

/// `text` without the sentences that `earlier`, or `text` itself, has already said.
pub(crate) fn without_repeats(text: &str, earlier: &str) -> String {
    // Only case, spacing, emphasis and citations may differ: a digit, a sign or an accent is sense.
    let key = |sentence: &str| -> String {
        let sentence = without_marks(sentence).replace(['*', '_'], "").to_lowercase();
        one_line(&sentence.replace(['“', '”'], "\"").replace('’', "'"))
    };
    let mut said = HashSet::new();
    said.extend(prose_lines(earlier).flat_map(sentences).map(|(_, sentence)| key(sentence)));
    let mut fence = Fence::after(earlier);
    let mut kept = String::with_capacity(text.len());
    for line in lines(text) {
        if fence.is_code(line) || line.starts_with(['|', ':']) {
            kept.extend([line, "\n"]);
            continue;
        }
        let mut fresh = String::new();
        let mut from = 0;
        for (at, sentence) in sentences(line) {
            if !said.insert(key(sentence)) && sentence.len() >= MIN_REPEATED_BYTES {
                fresh.push_str(&line[from..at]);
                from = line.len() - line[at + sentence.len()..].trim_start().len();
            }
        }
        fresh.push_str(&line[from..]);
        let emptied = from > 0 && !fresh.contains(char::is_alphanumeric);
        if !(emptied || fresh.is_empty() && kept.ends_with("\n\n")) {
            kept.extend([fresh.trim_end(), "\n"]);
        }
    }
    kept.trim().into()
}

/// Words are too short for `memchr` to pay, and too uneven for a branch at each byte.
fn word_starts(line: &str, starts: &mut Vec<usize>) {
    starts.clear();
    starts.push(0);
    let (blocks, rest) = line.as_bytes().as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (number, block) in blocks.iter().chain([&last]).enumerate() {
        let mut spaces = spaces_in(block);
        starts.extend((0..spaces.count_ones()).map(|_| {
            let at = spaces.trailing_zeros() as usize;
            spaces &= spaces - 1;
            number * 64 + at + 1
        }));
    }
}

/// A bit for each byte, with the first lowest.
fn spaces_in(block: &[u8; 64]) -> u64 {
    /// Moves the lowest bit of each of eight bytes into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let flags = block.map(|byte| u8::from(byte == b' '));
    let eights = flags.as_chunks().0.iter();
    eights.rfold(0, |bits, &eight| bits << 8 | u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56)
}

fn hash(bytes: &[u8]) -> u64 {
    FixedState::default().hash_one(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_starts_after_each_space_wherever_the_blocks_end() {
        let mut starts = vec![7];
        for word in ["", "a", "žluť", &"x".repeat(63), &"x".repeat(64)] {
            for count in [0, 1, 63, 64, 65, 200] {
                let line = format!("{word} ").repeat(count) + word;
                word_starts(&line, &mut starts);
                let expected: Vec<_> = (0..=count).map(|at| at * (word.len() + 1)).collect();
                assert_eq!(starts, expected, "{line:?}");
            }
        }
    }
}
