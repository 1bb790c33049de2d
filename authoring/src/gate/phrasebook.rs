//! The phrases of `phrasebooks/`, one file a language, and which of them a line holds.
//!
//! Stories use every one of these phrases too, so no check acts on a single cue.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde::{Deserialize, de::value::StrDeserializer};
use xsarena_prose::is_unspaced;

macro_rules! phrasebooks {
    ($($tag:literal)*) => { [$(include_str!(concat!("../../phrasebooks/", $tag, ".txt"))),*] };
}
const PHRASEBOOKS: &[&str] = &phrasebooks!("ar" "cs" "de" "en" "es" "fr" "hi" "id" "it" "ja" "ko" "nl" "pl" "pt" "ru" "sv" "tr" "uk" "vi" "zh");

/// The shortest stem that a phrasebook may have.
const STEM_BYTES: usize = 4;

static INDEX: LazyLock<Index> = LazyLock::new(Index::new);

/// A heading of a phrasebook.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Cue {
    /// "Sure"
    Assent,
    /// "Here is"
    Handover,
    /// "I have added"
    Claim,
    /// What only a model calls its text: "the revised"
    Product,
    /// "section"
    Part,
    /// What anyone might call a text: "version"
    Work,
    /// "Let me know"
    Offer,
    /// What is offered: "any changes"
    Service,
    /// A whole last line: "End of chapter"
    Closing,
    /// The unit of a word count.
    Count,
    /// The whole label of a list of changes.
    Changes,
    /// The whole label of a remark.
    Note,
    /// The whole heading of a list of works.
    References,
    /// The whole heading of exercises, or of their answers.
    Exercises,
    /// "she said"
    Speech,
    Apology,
    /// "I cannot"
    Inability,
    /// What only a model refuses: "that request"
    Request,
    /// What anyone might refuse: "help"
    Deed,
    /// "rest of the chapter"
    Omission,
    /// A critic's words: "the pacing"
    Craft,
    /// Reasoning with no tags: "the user wants me"
    Musing,
    /// An author's note asks for less of everything.
    Shorten,
    /// It asks for something to go.
    Remove,
    /// It forbids a cut.
    Lengthen,
    /// It asks for another text altogether.
    Replace,
    /// It asks for another language.
    Translate,
    /// The word for a chapter, or its stem.
    Chapter,
    /// What points at a chapter without a number: "previous"
    Earlier,
    /// "of"
    Belonging,
    /// What comes before a place or a thing, and not before a person's name.
    Article,
    /// Capitalised, and yet translated: "Tuesday"
    Capitalised,
    /// Too common to tell what a text is about.
    General,
    /// Common characters that only one way of writing Chinese has.
    Simplified,
    Traditional,
}

/// The cues of one text.
pub(super) struct Cues {
    /// In lower case, from its first word on, without commas.
    text: String,
    found: Vec<Found>,
}

struct Found {
    cue: Cue,
    phrase: usize,
    start: usize,
    end: usize,
}

impl Cues {
    pub fn of(text: &str) -> Self {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let text = folded(text);
        let mut found = Vec::new();
        for (start, word) in words_and_signs(&text) {
            for phrase in INDEX.phrases_opening(&text[start..], word) {
                let Phrase { cue, text: words, is_stem } = INDEX.phrases[phrase];
                let end = start + words.len();
                let after = &text[end..];
                let ending = after.len() - after.trim_start_matches(joins).len();
                if is_stem {
                    found.push(Found { cue, phrase, start, end: end + ending });
                } else if ending == 0 || !words.ends_with(joins) {
                    found.push(Found { cue, phrase, start, end });
                }
            }
        }
        Self { text, found }
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.all(cue).next().is_some()
    }

    pub fn has_any(&self, cues: &[Cue]) -> bool {
        self.found.iter().any(|found| cues.contains(&found.cue))
    }

    /// What follows `cue`, if the text opens with it.
    pub fn after(&self, cue: Cue) -> Option<&str> {
        let end = self.all(cue).filter(|found| found.start == 0).map(|found| found.end).max()?;
        Some(&self.text[end..])
    }

    /// Whether the text is `cue` and no other word.
    pub fn is(&self, cue: Cue) -> bool {
        self.after(cue).is_some_and(|rest| !rest.contains(char::is_alphabetic))
    }

    /// How many different phrases of `cue` the text has.
    pub fn variety(&self, cue: Cue) -> usize {
        let mut phrases: Vec<_> = self.all(cue).map(|found| found.phrase).collect();
        phrases.sort_unstable();
        phrases.dedup();
        phrases.len()
    }

    fn all(&self, cue: Cue) -> impl Iterator<Item = &Found> {
        self.found.iter().filter(move |found| found.cue == cue)
    }
}

/// The phrases of `cue` in every language.
pub(super) fn phrases(cue: Cue) -> impl Iterator<Item = &'static str> {
    INDEX.phrases.iter().filter(move |phrase| phrase.cue == cue).map(|phrase| phrase.text)
}

fn folded(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    if text.is_ascii() {
        folded.extend(text.split(','));
        folded.make_ascii_lowercase();
        return folded;
    }
    for c in text.chars() {
        match c {
            ',' => {}
            '’' => folded.push('\''),
            'İ' => folded.push('i'),
            // Neither ASCII nor the scripts of East Asia need the tables.
            '\0'..='\x7f' | '\u{3000}'.. => folded.push(c.to_ascii_lowercase()),
            _ => folded.extend(c.to_lowercase()),
        }
    }
    folded
}

/// Each run of characters that [join](joins), and each other character but a space.
fn words_and_signs(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(' ');
        let first = rest.chars().next()?;
        let plain = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let joined = rest.len() - rest[plain..].trim_start_matches(joins).len();
        let (start, word) = (text.len() - rest.len(), &rest[..joined.max(first.len_utf8())]);
        rest = &rest[word.len()..];
        Some((start, word))
    })
}

/// Whether a word goes on through `c`. Korean and Arabic attach their particles, so that a phrase
/// may start or end anywhere, as in a script without spaces.
fn joins(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    c.is_alphanumeric() && !is_unspaced(c) && !matches!(c, '가'..='힣' | '\u{600}'..='\u{6ff}')
}

struct Index {
    phrases: Vec<Phrase>,
    /// By the [`lead`] of their first word, or by [`STEM_BYTES`] of one that may go on.
    by_word: HashMap<u64, Vec<Candidate>>,
    by_stem: HashMap<u64, Vec<Candidate>>,
}

/// Enough of a phrase to rule it out, nearly always, without fetching it from memory.
struct Candidate {
    number: u32,
    /// The [`lead`] of the phrase, and the bits of it that the phrase fills.
    lead: u64,
    mask: u64,
}

#[derive(Clone, Copy)]
struct Phrase {
    cue: Cue,
    text: &'static str,
    is_stem: bool,
}

impl Index {
    fn new() -> Self {
        let mut phrases = Vec::new();
        let mut cue = None;
        let lines = PHRASEBOOKS.iter().flat_map(|book| book.lines());
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(name) = line.strip_prefix('[') {
                let name =
                    StrDeserializer::<serde::de::value::Error>::new(name.trim_end_matches(']'));
                cue = Some(Cue::deserialize(name).expect("a phrasebook names only known cues"));
                continue;
            }
            let cue = cue.expect("a phrasebook starts with a cue");
            phrases.extend(line.split(", ").map(|text| Phrase {
                cue,
                text: text.trim_end_matches('*'),
                is_stem: text.ends_with('*'),
            }));
        }
        let (mut by_word, mut by_stem) = (HashMap::<_, Vec<_>>::default(), HashMap::default());
        for (number, &Phrase { text, is_stem, .. }) in (0..).zip(&phrases) {
            let (_, word) = words_and_signs(text).next().expect("no phrase is empty");
            let (table, key) = if is_stem && word == text && word.ends_with(joins) {
                (&mut by_stem, lead(text) & mask(STEM_BYTES))
            } else {
                (&mut by_word, lead(word))
            };
            let candidate = Candidate { number, lead: lead(text), mask: mask(text.len()) };
            table.entry(key).or_default().push(candidate);
        }
        Self { phrases, by_word, by_stem }
    }

    /// The numbers of the phrases that `text` opens with, given its first word.
    fn phrases_opening(&self, text: &str, word: &str) -> impl Iterator<Item = usize> {
        let lead = lead(text);
        let whole = self.by_word.get(&(lead & mask(word.len())));
        let stems = self.by_stem.get(&(lead & mask(STEM_BYTES)));
        let candidates = [whole, stems].into_iter().flatten().flatten();
        let likely = candidates.filter(move |it| lead & it.mask == it.lead);
        let numbers = likely.map(|it| it.number as usize);
        numbers.filter(|&number| text.starts_with(self.phrases[number].text))
    }
}

/// The first eight bytes, with the first lowest.
fn lead(text: &str) -> u64 {
    match text.as_bytes().first_chunk() {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => text.bytes().rfold(0, |lead, byte| lead << 8 | u64::from(byte)),
    }
}

/// The bits of a [`lead`] that a text of this many bytes fills.
fn mask(bytes: usize) -> u64 {
    u64::MAX >> (8 * 8_usize.saturating_sub(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_is_written_so_that_it_can_be_found() {
        for Phrase { cue, text, is_stem } in &INDEX.phrases {
            assert!(Cues::of(text).has(*cue), "{text:?}");
            assert!(!is_stem || Cues::of(&format!("{text}s")).has(*cue), "{text:?}");
        }
    }

    #[test]
    fn the_index_finds_what_trying_every_phrase_at_every_place_does() {
        let sides = ["", " ", "x", "é", "7", "-", "’", "请", "를", "ال"];
        for (number, phrase) in INDEX.phrases.iter().step_by(11).enumerate() {
            let (before, after) = (sides[number % 10], sides[number / 10 % 10]);
            let cues = Cues::of(&format!("so {before}{}{after} it", phrase.text));
            let text = &cues.text;
            let is_in_word =
                |at: usize| text[..at].ends_with(joins) && text[at..].starts_with(joins);
            let mut expected = Vec::new();
            for (start, _) in text.char_indices().filter(|&(at, _)| !is_in_word(at)) {
                let matches = |&(_, it): &(usize, &Phrase)| {
                    text[start..].starts_with(it.text)
                        && (it.is_stem || !is_in_word(start + it.text.len()))
                };
                let all = INDEX.phrases.iter().enumerate();
                expected.extend(all.filter(matches).map(|(number, _)| (start, number)));
            }
            let mut found: Vec<_> = cues.found.iter().map(|it| (it.start, it.phrase)).collect();
            found.sort_unstable();
            assert_eq!(found, expected, "{text:?}");
        }
    }

    #[test]
    fn a_phrase_matches_whole_words_and_a_stem_any_ending() {
        assert!(Cues::of("**Sure!**").is(Cue::Assent) && !Cues::of("Surely").has(Cue::Assent));
        assert!(
            Cues::of("Bitte KÜRZEN").has(Cue::Shorten) && Cues::of("请缩短它").has(Cue::Shorten)
        );
    }
}
