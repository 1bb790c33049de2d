//! The words by which one text is found from another, in any language.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use xsarena_prose::{is_unspaced, words};

/// A word's first letters stand for its stem.
const STEM_CHARS: usize = 6;
/// The letters that change when a word is declined: Анна, Анны, Анной.
const ENDINGS: &str = "aeiouyаеиоуыэюяйάέήίόύώαεηιουως";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Term {
    pub key: u64,
    /// It was written with a capital.
    pub is_name: bool,
}

/// Each word's stem. A capitalised word also counts whole, and together with a capitalised word
/// before it, so that "Anna Berg" is told from "Anna Holm". Unspaced scripts are read in pairs.
pub(crate) fn terms(text: &str) -> Vec<Term> {
    let mut found = Vec::new();
    let mut push = |word: &str, is_name| {
        found.push(Term { key: FixedState::default().hash_one(word), is_name });
    };
    let mut lower = String::new();
    let mut previous_name = String::new();
    let mut previous = 0..0;
    for (at, written) in words(text) {
        let end = at + written.len();
        let before = std::mem::replace(&mut previous, at..end);
        if written.starts_with(is_unspaced) {
            let start = if before.end == at { before.start } else { at };
            push(&text[start..end], false);
            continue;
        }
        // The longer side of an apostrophe is the word: Anna's, d'Anna.
        let word = written.rsplit(['\'', '’']).max_by_key(|side| side.len()).unwrap_or(written);
        let is_name = word.starts_with(char::is_uppercase);
        lower.clear();
        lower.extend(word.chars().flat_map(char::to_lowercase));
        let stem = stem(&lower);
        if is_name || lower.len() > 2 || lower.starts_with(|c: char| c.is_ascii_digit()) {
            push(stem, is_name);
        }
        if !is_name {
            previous_name.clear();
            continue;
        }
        if stem.len() < lower.len() {
            push(&lower, true);
        }
        if at <= before.end + 1 && !previous_name.is_empty() {
            previous_name.extend([" ", &lower]);
            push(&previous_name, true);
        }
        previous_name.clone_from(&lower);
    }
    found
}

fn stem(word: &str) -> &str {
    let is_hangul = |c| matches!(c, '가'..='힣');
    // Korean joins its particles to the word, whose own part is mostly two syllables.
    let most = if word.starts_with(is_hangul) { 2 } else { STEM_CHARS };
    let start = word.char_indices().nth(most).map_or(word, |(at, _)| &word[..at]);
    let bare = start.strip_suffix('s').unwrap_or(start).trim_end_matches(|c| ENDINGS.contains(c));
    if bare.chars().count() >= 3 { bare } else { start }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shared(a: &str, b: &str) -> usize {
        let b = terms(b);
        terms(a).iter().filter(|term| b.iter().any(|other| other.key == term.key)).count()
    }

    #[test]
    fn a_name_is_found_in_its_other_forms() {
        for (a, b) in [
            ("Maren", "Maren’s"),
            ("Artagnan", "d'Artagnan"),
            ("Анна", "с Анной"),
            ("林黛玉", "他看见黛玉在哭"),
            ("민수", "민수는"),
            ("exercises", "Exercise"),
        ] {
            assert!(shared(a, b) > 0, "{a}");
        }
    }

    #[test]
    fn a_whole_name_counts_for_more_than_its_parts() {
        assert!(shared("Anna Berg", "Anna Berg") > shared("Anna Berg", "Anna Holm met Jon Berg"));
        assert!(shared("Christina", "Christina") > shared("Christina", "Christopher"));
    }
}
