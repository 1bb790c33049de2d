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
    let mut text = String::new();
    GRAMMAR.write(form, dice, &mut text);
    text
}

fn paragraphs(bytes: usize, dice: &mut Dice, enough: impl Fn(usize, usize) -> bool) -> String {
    let grammar = &*GRAMMAR;
    let mut text = String::with_capacity(bytes.min(MAX_REPLY_BYTES) + 160);
    let mut words = 0;
    loop {
        for _ in 0..dice.random_range(4..9) {
            words += grammar.write(Form::Sentence, dice, &mut text);
            if enough(text.len(), words) || text.len() > MAX_REPLY_BYTES {
                return text;
            }
            text.push(' ');
        }
        text.pop();
        text.push_str("\n\n");
    }
}

struct Grammar {
    lists: Vec<Vec<&'static str>>,
    /// In the order of [`Form`].
    forms: [Vec<Pattern>; 4],
}

struct Pattern {
    opening: &'static str,
    /// A list to pick a word from, and the text that follows the word.
    slots: Vec<(usize, &'static str)>,
    words: usize,
}

impl Grammar {
    fn parse(source: &'static str) -> Self {
        let rules: Vec<_> = source.lines().filter_map(|line| line.split_once(": ")).collect();
        let index = |name: &str| rules.iter().position(|rule| rule.0 == name).expect("a rule");
        let pattern = |text: &'static str| {
            let (opening, rest) = text.split_once('{').expect("a slot");
            let slots = rest.split('{').filter_map(|slot| slot.split_once('}'));
            let slots = slots.map(|(list, after)| (index(list), after)).collect();
            Pattern { opening, slots, words: text.split(' ').count() }
        };
        Self {
            lists: rules.iter().map(|(_, words)| words.split(' ').collect()).collect(),
            forms: ["sentence", "question", "title", "term"]
                .map(|form| rules[index(form)].1.split('|').map(pattern).collect()),
        }
    }

    /// Returns the number of words written.
    fn write(&self, form: Form, dice: &mut Dice, text: &mut String) -> usize {
        let pattern = pick(&self.forms[form as usize], dice);
        text.push_str(pattern.opening);
        for &(list, after) in &pattern.slots {
            text.push_str(pick::<&str>(&self.lists[list], dice));
            text.push_str(after);
        }
        pattern.words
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
