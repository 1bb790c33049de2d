//! The id in `{#fig-rye}`, and what it counts.

use xsarena_prose::markdown::Attributes;

use crate::publish::wording::Word;

/// The first part of an id says what is counted.
const PREFIXES: [(&str, Word); 23] = [
    ("fig", Word::Figure),
    ("tbl", Word::Table),
    ("tab", Word::Table),
    ("eq", Word::Equation),
    ("eqn", Word::Equation),
    ("lst", Word::Listing),
    ("sec", Word::Section),
    ("chap", Word::Section),
    ("thm", Word::Theorem),
    ("lem", Word::Lemma),
    ("cor", Word::Corollary),
    ("prp", Word::Proposition),
    ("cnj", Word::Conjecture),
    ("def", Word::Definition),
    ("exm", Word::Example),
    ("exr", Word::Exercise),
    ("sol", Word::Solution),
    ("rem", Word::Remark),
    ("nte", Word::Note),
    ("tip", Word::Tip),
    ("imp", Word::Important),
    ("wrn", Word::Warning),
    ("cau", Word::Caution),
];

/// An id in one spelling, so that `Fig:rye` finds `fig-rye`.
pub(crate) struct Id {
    pub key: String,
    pub counts: Option<Word>,
}

impl Id {
    pub fn new(written: &str) -> Self {
        let counted = written.split_once(['-', ':']).and_then(|(prefix, name)| {
            let known = PREFIXES.iter().find(|(known, _)| known.eq_ignore_ascii_case(prefix));
            known
                .map(|(prefix, word)| Self { key: format!("{prefix}-{name}"), counts: Some(*word) })
        });
        counted.unwrap_or_else(|| Self { key: written.into(), counts: None })
    }

    /// What the id among `attributes` counts, if they have one.
    pub fn counted_by(attributes: &Attributes) -> Option<Word> {
        Self::new(attributes.id.as_ref()?).counts
    }
}
