//! Whether a reply translates every paragraph of its original, with nothing lost or added.

use foldhash::HashSet;
use xsarena_prose::{Language, is_function_word, is_unspaced, one_line, sentences, words};

use super::{
    Fault, FaultKind,
    likeness::Traits,
    numbers::{self, Missing},
    opinion::{Leaning, Suspicion},
    pairing::{Kind, Pairing, Unit},
    phrasebook::{Cue, Cues},
    tongue,
};
use crate::{
    facts, markup,
    text::{quoted, reads_as_prose},
};

/// The length of a shorter paragraph says nothing.
const MIN_WEIGHT: f64 = 50.0;
/// A translation's length, as a share of its original's.
const TOO_SHORT: f64 = 0.4;
const TOO_LONG: f64 = 2.6;
/// The same, where the number of sentences has changed too.
const SHORT: f64 = 0.65;
const RATHER_SHORT: f64 = 0.9;
const LONG: f64 = 1.8;
/// With this much of its original's wording, a paragraph has not been translated.
const SAME_WORDING: f64 = 0.6;
/// Languages that write a name the same way wherever it stands, but for an ending.
const UNINFLECTED: [&str; 10] = ["da", "de", "en", "es", "fr", "it", "nb", "nl", "pt", "sv"];

/// A paragraph and its translation, each on one line and without what is never translated.
struct Pair {
    kind: Kind,
    own: String,
    new: String,
}

/// A paragraph that is merely still in the original's language is the last fault to be named.
pub(super) fn check(original: &str, text: &str, into: &Language) -> Result<(), Fault> {
    let pairing = Pairing::of(original, text)?;
    let mut lost = markup::lost_in_translation(original, text);
    for (own, new) in &pairing.pairs {
        if is_code(own) && !markup::is_same_code(own.text, new.text) {
            lost.push(own.text);
        }
    }
    lost.extend(facts::lost_markup(original, text));
    facts::complaint(lost)?;
    markup::check_closed(original, text)?;

    let pairs = prose(&pairing);
    let from = tongue::of(original);
    let mut untranslated = None;
    for pair in &pairs {
        if let Some(Missing::Changed(number)) = numbers::missing(&pair.own, &pair.new) {
            return facts::complaint(vec![number]);
        }
        pair.check_length()?;
        if let Some(left) = pair.left_untranslated(from.as_ref(), into) {
            untranslated.get_or_insert(left);
        } else if let Some(stray) = into.rival(&pair.new).filter(|_| pair.own != pair.new) {
            return Err(tongue::fault(&stray, into));
        }
    }
    if let Some(left) = untranslated {
        let complaint = format!("the reply left {} untranslated", quoted(left));
        return Err(Fault::new(FaultKind::Untranslated, complaint));
    }
    tongue::check(text, into).map_or(Ok(()), Err)
}

pub(super) fn suspicion(original: &str, text: &str, into: &Language) -> Option<Suspicion> {
    let pairs = prose(&Pairing::of(original, text).ok()?);
    let german = Language::named("de");
    // German capitalises its nouns, so its names are known only from the other side.
    let is_from_german = match tongue::of(original) {
        Some(from) => from.is(&german),
        None => german.could_have_written(original),
    };
    let whole_names =
        into.tag().is_some_and(|tag| UNINFLECTED.iter().any(|known| tag.starts_with(known)));
    let (named, other) = if is_from_german { (text, original) } else { (original, text) };
    let names = if is_from_german && into.is(&german) { Vec::new() } else { people(named) };

    let mut found = Vec::new();
    let mut suspect = |complaint, leaning| found.push(Suspicion { complaint, leaning });
    for pair in &pairs {
        if let Some(Missing::Round(number)) = numbers::missing(&pair.own, &pair.new) {
            suspect(format!("the reply may have lost the number {number}"), Leaning::Flag);
        }
    }
    for pair in pairs.iter().filter(|pair| pair.kind == Kind::Paragraph) {
        let (with, without) =
            if is_from_german { (&pair.new, &pair.own) } else { (&pair.own, &pair.new) };
        let is_missing =
            |name: &&&str| mentions(with, name, true) && !mentions(without, name, whole_names);
        if let Some(name) = names.iter().find(is_missing).filter(|_| is_latin(without)) {
            let leaning =
                if mentions(other, name, whole_names) { Leaning::Flag } else { Leaning::Reject };
            suspect(format!("the reply and the original differ over the name “{name}”"), leaning);
        }
        if pair.lacks_sentences() && pair.length() < RATHER_SHORT {
            suspect(
                format!("the reply may have left out part of {}", quoted(&pair.own)),
                Leaning::Flag,
            );
        }
        let is_word = |word: &str| word.contains(char::is_lowercase) && !names.contains(&word);
        let has_words = words(&pair.own).any(|(_, word)| is_word(word));
        if pair.own == pair.new && has_words && !into.could_have_written(&pair.own) {
            suspect(format!("the reply left {} untranslated", quoted(&pair.own)), Leaning::Flag);
        }
    }
    found.into_iter().rev().max_by_key(|suspicion| suspicion.leaning)
}

/// An indented block is code unless it reads as prose or verse.
fn is_code(unit: &Unit) -> bool {
    unit.kind == Kind::Code
        || unit.kind == Kind::Paragraph && unit.is_indented && !reads_as_prose(unit.text)
}

fn prose(pairing: &Pairing) -> Vec<Pair> {
    let flowed = |unit: &Unit| one_line(&facts::without_markup(unit.text));
    let pairs = pairing.pairs.iter().filter(|(own, _)| !is_code(own) && own.kind != Kind::Break);
    pairs.map(|(own, new)| Pair { kind: own.kind, own: flowed(own), new: flowed(new) }).collect()
}

impl Pair {
    fn check_length(&self) -> Result<(), Fault> {
        let own = weight(&self.own);
        let new = weight(&self.new);
        let length = self.length();
        if own >= MIN_WEIGHT && (length < TOO_SHORT || length < SHORT && self.lacks_sentences()) {
            let complaint = format!("the reply left out much of {}", quoted(&self.own));
            return Err(Fault::new(FaultKind::Loss, complaint));
        }
        let adds_sentences = sentences(&self.new).count() > sentences(&self.own).count();
        if new - own >= MIN_WEIGHT && (length > TOO_LONG || length > LONG && adds_sentences) {
            return Err(Fault::other(format!("the reply added much to {}", quoted(&self.own))));
        }
        Ok(())
    }

    fn length(&self) -> f64 {
        weight(&self.new) / weight(&self.own).max(1.0)
    }

    fn lacks_sentences(&self) -> bool {
        sentences(&self.new).count() < sentences(&self.own).count()
    }

    /// What is still plainly in the original's language. A quotation in a third is not.
    fn left_untranslated(&self, from: Option<&Language>, into: &Language) -> Option<&str> {
        let is_foreign = |text: &str| {
            let is_telling = words(text).any(|(_, word)| {
                word.starts_with(is_unspaced) || is_function_word(&word.to_lowercase())
            });
            let is_prose = text.contains(|c: char| c.is_lowercase() || is_unspaced(c));
            (is_telling && is_prose || into.rival(text).is_some())
                && !into.could_have_written(text)
                && from.is_none_or(|from| from.could_have_written(text))
        };
        let wording = Traits::wording(&self.own);
        let is_same =
            wording.len() >= 4 && wording.share_in(&Traits::wording(&self.new)) >= SAME_WORDING;
        if (is_same || self.own == self.new) && is_foreign(&self.own) {
            return Some(&self.own);
        }
        let mut own = sentences(&self.own).map(|(_, sentence)| sentence);
        own.find(|sentence| {
            words(sentence).nth(4).is_some() && self.new.contains(sentence) && is_foreign(sentence)
        })
    }
}

/// About how many letters English would need.
fn weight(text: &str) -> f64 {
    let letters = |c: char| match c {
        '\u{3400}'..='\u{9fff}' => 3.0,
        '가'..='힣' => 2.4,
        'ぁ'..='ヿ' => 1.4,
        _ => 1.0,
    };
    text.chars().map(letters).sum()
}

fn is_latin(text: &str) -> bool {
    text.bytes().filter(u8::is_ascii_alphabetic).count() * 2 > text.len()
}

/// The names that a translation has no reason to touch: not places, titles or days.
fn people(text: &str) -> Vec<&str> {
    let vocabulary: HashSet<_> = words(text).map(|(_, word)| word).collect();
    let mut people = Vec::new();
    for line in crate::text::prose_lines(text) {
        for name in facts::names(line) {
            let is_proper = |(at, _): (usize, &str)| {
                // A whole run of capitals follows an article, or is a title in quotation marks.
                let mut before = line[..at].split_whitespace().rev();
                let opens_title = |word: &str| {
                    word.strip_prefix(['“', '"'])
                        .is_some_and(|it| !it.ends_with([',', '.', '!', '?']))
                };
                let before = before.find(|word| !word.starts_with(char::is_uppercase));
                !before.is_some_and(|word| opens_title(word) || Cues::of(word).is(Cue::Article))
            };
            if name.len() > 2
                && name.chars().skip(1).all(char::is_lowercase)
                && is_latin(name)
                && !people.contains(&name)
                && !Cues::of(name).is(Cue::Capitalised)
                && !is_function_word(&name.to_lowercase())
                && !vocabulary.contains(name.to_lowercase().as_str())
                && line.match_indices(name).all(is_proper)
            {
                people.push(name);
            }
        }
    }
    people
}

fn mentions(text: &str, name: &str, whole: bool) -> bool {
    let letters = name.chars().count().saturating_sub(if whole { 0 } else { 2 }).max(3);
    text.contains(&name.chars().take(letters).collect::<String>())
}
