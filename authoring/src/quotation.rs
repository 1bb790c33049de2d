//! Finding what a model copied, despite changes of case, spacing, quotation marks and emphasis.

use std::ops::Range;

/// A text that can be searched for quotations.
pub(crate) struct Searchable {
    folded: String,
    /// For each byte of `folded`, the character of the original that it came from.
    origins: Vec<Range<u32>>,
}

impl Searchable {
    pub fn new(text: &str) -> Self {
        let mut folded = String::with_capacity(text.len());
        let mut origins = Vec::new();
        fold(text, |c, origin| {
            folded.push(c);
            origins.resize(folded.len(), origin.start as u32..origin.end as u32);
        });
        Self { folded, origins }
    }

    /// Where the original has `key`, which comes from [`key`], as whole words.
    pub fn find<'a>(&'a self, key: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.with_ending(key, 0)
    }

    /// Like [`find`](Self::find), but "enzyme" is also found in "enzymes".
    pub fn find_term<'a>(&'a self, key: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.with_ending(key, if key.chars().count() > 3 { 2 } else { 0 })
    }

    /// Where the longest part of `quotation` is, if every part between its ellipses is here.
    pub fn find_elided(&self, quotation: &str) -> Option<Range<usize>> {
        let parts = quotation.split("...").flat_map(|part| part.split('…')).map(key);
        let places: Option<Vec<_>> =
            parts.filter(|part| !part.is_empty()).map(|part| self.find(&part).next()).collect();
        places?.into_iter().max_by_key(Range::len)
    }

    /// Whether a quarter of the telling words of `text` are here, in any form. A paraphrase has
    /// far more, and something that a model made up has fewer.
    pub fn supports(&self, text: &str) -> bool {
        let is_here = |(_, word)| {
            let word = key(word);
            let spaced = word.starts_with(is_spaced);
            let start: String = word.chars().take(if spaced { 4 } else { 2 }).collect();
            (!spaced || start.chars().count() == 4).then(|| self.folded.contains(&start))
        };
        let telling: Vec<_> = xsarena_prose::words(text).filter_map(is_here).collect();
        4 * telling.iter().filter(|&&here| here).count() >= telling.len()
    }

    fn with_ending<'a>(
        &'a self,
        key: &'a str,
        most: usize,
    ) -> impl Iterator<Item = Range<usize>> + 'a {
        let text = if key.is_empty() { None } else { Some(&self.folded) };
        text.into_iter().flat_map(move |text| text.match_indices(key)).filter_map(move |(at, _)| {
            let before = &self.folded[..at];
            let after = &self.folded[at + key.len()..];
            let in_word = key.ends_with(is_spaced);
            let ending: String =
                after.chars().take_while(|&c| in_word && is_spaced(c)).take(most + 1).collect();
            let whole = !(key.starts_with(is_spaced) && before.ends_with(is_spaced))
                && ending.chars().count() <= most
                && ending.chars().all(char::is_alphabetic);
            let last = at + key.len() + ending.len() - 1;
            whole.then(|| self.origins[at].start as usize..self.origins[last].end as usize)
        })
    }
}

/// Every place where `text` has each of `quotations`.
pub fn find_quotations(text: &str, quotations: &[&str]) -> Vec<Vec<Range<usize>>> {
    let text = Searchable::new(text);
    quotations.iter().map(|quotation| text.find(&key(quotation)).collect()).collect()
}

/// What is left of `text` once case, punctuation and spacing are put aside.
pub(crate) fn key(text: &str) -> String {
    let mut key = String::with_capacity(text.len());
    fold(text, |c, _| key.push(c));
    key
}

fn fold(text: &str, mut emit: impl FnMut(char, Range<usize>)) {
    let mut last = None::<char>;
    let mut gap = false;
    for (at, c) in text.char_indices() {
        let origin = at..at + c.len_utf8();
        // "C++" and "C#" are not "C".
        let suffix = matches!(c, '+' | '#') && !gap && last.is_some();
        if !(c.is_alphanumeric() || suffix || is_mark(c)) {
            gap = true;
            continue;
        }
        if gap && last.is_some_and(is_spaced) && is_spaced(c) {
            emit(' ', origin.clone());
        }
        c.to_lowercase()
            .for_each(|lower| emit(if lower == 'ς' { 'σ' } else { lower }, origin.clone()));
        last = Some(c);
        gap = false;
    }
}

/// Whether spaces show where a word that holds `c` ends. Korean attaches its particles, so it is
/// searched like Thai, Chinese and Japanese.
fn is_spaced(c: char) -> bool {
    c != ' ' && !matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3000}'..)
}

fn is_mark(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{93c}' | '\u{94d}' | '\u{e47}'..='\u{e4e}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_found_despite_its_form_but_not_inside_another_word() {
        let text = "Start with **Rock\nSalts**, İzmir’s C++ and 15 g. 岩塩は\n海水から。";
        let searchable = Searchable::new(text);
        let found = |term| searchable.find_term(&key(term)).next().map(|range| &text[range]);
        assert_eq!(found("rock salt"), Some("Rock\nSalts"));
        assert_eq!(found("İzmir's"), Some("İzmir’s"));
        assert_eq!(found("塩は海水"), Some("塩は\n海水"));
        assert_eq!(found("c++"), Some("C++"));
        for absent in ["art", "C", "1.5 g", "5 g", "", "?"] {
            assert_eq!(found(absent), None, "{absent}");
        }
    }
}
