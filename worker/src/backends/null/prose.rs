//! English that reads like sentences and means nothing, from the patterns in `grammar.txt`.

use std::sync::LazyLock;

use rand::{Rng, RngExt};
use xsarena_protocol::MAX_REPLY_BYTES;

use super::Dice;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::parse(include_str!("grammar.txt")));

#[derive(Clone, Copy)]
pub(super) enum Form {
    Sentence,
    Question,
    Title,
    Term,
}

/// Paragraphs of a little over `least` characters.
pub(super) fn chars(least: usize, dice: &mut Dice) -> String {
    // The margin is for a judge that does not count the breaks between paragraphs.
    let target = least + least / 50;
    paragraphs(target, dice, |bytes, _| bytes >= target)
}

/// Paragraphs of `about` words, give or take half a sentence.
pub(super) fn words(about: usize, dice: &mut Dice) -> String {
    paragraphs(about * 7, dice, |_, words| words + 5 >= about)
}

pub(super) fn phrase(form: Form, dice: &mut Dice) -> String {
    let mut text = Vec::new();
    GRAMMAR.write(form, dice, &mut text);
    finished(text)
}

fn paragraphs(bytes: usize, dice: &mut Dice, enough: impl Fn(usize, usize) -> bool) -> String {
    let grammar = &*GRAMMAR;
    let mut text = Vec::with_capacity(bytes.min(MAX_REPLY_BYTES) + 160);
    let mut words = 0;
    loop {
        for _ in 0..dice.random_range(4..9) {
            words += grammar.write(Form::Sentence, dice, &mut text);
            if enough(text.len(), words) || text.len() > MAX_REPLY_BYTES {
                return finished(text);
            }
            text.push(b' ');
        }
        text.pop();
        text.extend(b"\n\n");
    }
}

fn finished(text: Vec<u8>) -> String {
    String::from_utf8(text).expect("it is made of whole pieces")
}

struct Grammar {
    lists: Vec<Vec<Piece>>,
    /// In the order of [`Form`].
    forms: [Vec<Pattern>; 4],
}

struct Pattern {
    opening: Piece,
    /// A list to pick a word from, and the text that follows the word.
    slots: Vec<(usize, Piece)>,
    words: usize,
}

/// Padded, since a copy of a fixed size is quicker than one of a word's own.
struct Piece {
    bytes: [u8; 15],
    length: u8,
}

impl Grammar {
    fn parse(source: &str) -> Self {
        let (forms, lists): (Vec<_>, Vec<_>) = (source.lines())
            .filter_map(|line| line.split_once(": "))
            .partition(|(_, rule)| rule.contains('{'));
        let index = |rules: &[(&str, &str)], name: &str| {
            rules.iter().position(|rule| rule.0 == name).expect("a rule")
        };
        let pattern = |text: &str| {
            let (opening, rest) = text.split_once('{').expect("a slot");
            let slots = rest.split('{').filter_map(|slot| slot.split_once('}'));
            let slots =
                slots.map(|(list, after)| (index(&lists, list), Piece::of(after))).collect();
            Pattern { opening: Piece::of(opening), slots, words: text.split(' ').count() }
        };
        Self {
            lists: lists
                .iter()
                .map(|(_, words)| words.split(' ').map(Piece::of).collect())
                .collect(),
            forms: ["sentence", "question", "title", "term"]
                .map(|form| forms[index(&forms, form)].1.split('|').map(pattern).collect()),
        }
    }

    /// Returns the number of words written.
    fn write(&self, form: Form, dice: &mut Dice, text: &mut Vec<u8>) -> usize {
        let pattern = pick(&self.forms[form as usize], dice);
        pattern.opening.append_to(text);
        for (list, after) in &pattern.slots {
            pick(&self.lists[*list], dice).append_to(text);
            after.append_to(text);
        }
        pattern.words
    }
}

impl Piece {
    fn of(text: &str) -> Self {
        let mut piece = Self { bytes: Default::default(), length: text.len() as u8 };
        piece.bytes[..text.len()].copy_from_slice(text.as_bytes());
        piece
    }

    fn append_to(&self, text: &mut Vec<u8>) {
        let end = text.len() + usize::from(self.length);
        text.extend_from_slice(&self.bytes);
        text.truncate(end);
    }
}

/// A multiplication in place of an exactly even draw: this runs for every word of a benchmark.
fn pick<'a, T>(from: &'a [T], dice: &mut Dice) -> &'a T {
    &from[(((dice.next_u64() >> 32) * from.len() as u64) >> 32) as usize]
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_length_is_the_one_asked_for() {
        for seed in 0..50 {
            let dice = &mut Dice::seed_from_u64(seed);
            let text = chars(6_000, dice);
            assert!((6_000..6_300).contains(&text.len()), "{}", text.len());
            assert!(text.split("\n\n").all(|paragraph| paragraph.ends_with('.')));
            assert!(words(300, dice).split_whitespace().count().abs_diff(300) <= 12);
        }
    }

    #[test]
    fn hundreds_of_sections_share_almost_no_run_of_eight_words() {
        let sections: Vec<_> =
            (0..200).map(|n| chars(6_000, &mut Dice::seed_from_u64(n))).collect();
        let words: Vec<_> = sections.iter().flat_map(|text| text.split_whitespace()).collect();
        let distinct: HashSet<_> = words.windows(8).collect();
        assert!(words.len() - distinct.len() < 20, "{} of {}", distinct.len(), words.len());
    }
}
