//! Finding the passages of a book that bear on a brief.
//!
//! Unlike a source's, a book's index grows as it is searched, and a search must cost no more in a
//! longer book. It also has to cover the whole brief: five passages on its rarest word are worth
//! less than one on each of its people.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
    ops::Range,
};

use foldhash::HashMap;
use xsarena_prose::sentences;

use super::{Bible, terms, tokens};
use crate::text::{head, placed_lines};

/// Enough that a name and the "she" after it stay together.
const PASSAGE_BYTES: Range<usize> = 350..900;
/// The rarest terms of a query are the ones that tell.
const QUERY_TERMS: usize = 48;
/// Of a frequent term, only so many of the first passages and of the latest are looked at.
const POSTINGS_AT_EACH_END: usize = 48;
const NAME_WEIGHT: f32 = 3.0;
/// A person or a thing is described where it first appears.
const FIRST_MENTION_WEIGHT: f32 = 2.0;
/// What showing a passage costs beside its text: its place, and the mark of a gap.
const FRAME_TOKENS: usize = 16;

pub(crate) struct Index {
    passages: Vec<Passage>,
    /// The tokens that showing each of them takes.
    costs: Vec<usize>,
    /// The passages that hold each term, in order.
    postings: HashMap<u64, Vec<u32>>,
    least_bytes: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Passage {
    pub section: usize,
    /// In the section's text.
    pub range: Range<usize>,
}

/// A term of a query.
struct Wanted<'a> {
    passages: &'a [u32],
    weight: f32,
    is_name: bool,
    /// The chosen passages that hold it.
    covered: u32,
}

impl Default for Index {
    fn default() -> Self {
        Self { least_bytes: PASSAGE_BYTES.start, ..Self::of_lines() }
    }
}

impl Index {
    /// An index in which each line is a passage, for lists of facts.
    pub fn of_lines() -> Self {
        Self {
            passages: Vec::new(),
            costs: Vec::new(),
            postings: HashMap::default(),
            least_bytes: 1,
        }
    }

    pub fn add(&mut self, section: usize, text: &str) {
        for range in passages(text, self.least_bytes) {
            let id = self.passages.len() as u32;
            let passage = &text[range.clone()];
            for term in terms(passage) {
                let postings = self.postings.entry(term.key).or_default();
                if postings.last() != Some(&id) {
                    postings.push(id);
                }
            }
            self.passages.push(Passage { section, range });
            self.costs.push(tokens(passage) + FRAME_TOKENS);
        }
    }

    /// The best passages among those that `admits` allows, as many as fit in `room` tokens, in the
    /// order in which they were added. The bible's aliases count as the names that they stand for.
    pub fn search(
        &self,
        query: &str,
        bible: &Bible,
        mut room: usize,
        admits: impl Fn(&Passage) -> bool,
    ) -> Vec<Passage> {
        let mut wanted = self.wanted(query, &bible.names_in(query));
        let mut matches = BTreeMap::<u32, Vec<usize>>::new();
        for (at, term) in wanted.iter().enumerate() {
            let all = term.passages;
            let latest = all.len().saturating_sub(POSTINGS_AT_EACH_END);
            for &id in all[..latest.min(POSTINGS_AT_EACH_END)].iter().chain(&all[latest..]) {
                matches.entry(id).or_default().push(at);
            }
        }
        matches.retain(|&id, _| admits(&self.passages[id as usize]));

        // A choice only lowers the others' worth, so a stale score is checked when it comes up.
        // The bits of a float that is not negative are in the same order as its values.
        let score = |id: u32, wanted: &[Wanted]| {
            matches[&id].iter().map(|&at| wanted[at].worth_in(id)).sum::<f32>().to_bits()
        };
        let mut ranked: BinaryHeap<_> =
            matches.keys().map(|&id| (score(id, &wanted), Reverse(id))).collect();
        let mut chosen = Vec::new();
        while let Some((stale, Reverse(id))) = ranked.pop() {
            let size = self.costs[id as usize];
            if size > room {
                continue;
            }
            let fresh = score(id, &wanted);
            if fresh < stale {
                ranked.push((fresh, Reverse(id)));
                continue;
            }
            room -= size;
            matches[&id].iter().for_each(|&at| wanted[at].covered += 1);
            chosen.push(id);
        }
        chosen.sort_unstable();
        chosen.into_iter().map(|id| self.passages[id as usize].clone()).collect()
    }

    fn wanted(&self, query: &str, names: &str) -> Vec<Wanted<'_>> {
        let mut is_name = BTreeMap::<u64, bool>::new();
        for term in terms(query) {
            *is_name.entry(term.key).or_default() |= term.is_name;
        }
        is_name.extend(terms(names).into_iter().map(|term| (term.key, true)));
        let known = is_name.into_iter().filter_map(|(key, is_name)| {
            let passages = self.postings.get(&key)?;
            let rarity = ((self.passages.len() + 1) as f32 / passages.len() as f32).ln();
            let weight = if is_name { rarity * NAME_WEIGHT } else { rarity };
            Some(Wanted { passages, weight, is_name, covered: 0 })
        });
        let mut wanted: Vec<_> = known.collect();
        wanted.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        wanted.truncate(QUERY_TERMS);
        wanted
    }
}

impl Wanted<'_> {
    /// One more passage about a person still tells something; one more with a word seldom does.
    fn worth_in(&self, passage: u32) -> f32 {
        let seen = (self.covered + 1) as f32;
        match self.is_name {
            true if self.passages[0] == passage => self.weight * FIRST_MENTION_WEIGHT,
            true => self.weight / seen.sqrt(),
            false => self.weight / seen,
        }
    }
}

/// Runs of whole lines of at least `least_bytes`. A long line is cut between its sentences.
fn passages(text: &str, least_bytes: usize) -> Vec<Range<usize>> {
    let mut ends = Vec::new();
    for (line_start, line) in placed_lines(text) {
        if line.len() > PASSAGE_BYTES.end {
            ends.extend(sentences(line).map(|(at, sentence)| line_start + at + sentence.len()));
        }
        // A heading belongs to what follows it.
        if !line.is_empty() && !line.starts_with('#') {
            ends.push(line_start + line.len());
        }
    }
    let mut found = Vec::new();
    let mut start = 0;
    for (at, &end) in ends.iter().enumerate() {
        if end - start.min(end) < least_bytes && at + 1 < ends.len() {
            continue;
        }
        while start < end {
            let rest = text[start..end].trim_start();
            let passage = head(rest, 2 * PASSAGE_BYTES.end);
            start = end - rest.len() + passage.len();
            if !passage.is_empty() {
                found.push(start - passage.len()..start);
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::prose;

    fn book(facts: &[(usize, &str)]) -> (Vec<String>, Index) {
        let mut texts: Vec<_> = (0..60).map(|at| prose(&at.to_string(), 300)).collect();
        for (at, fact) in facts {
            texts[*at] += &format!("\n\n{fact}");
        }
        let mut index = Index::default();
        texts.iter().enumerate().for_each(|(at, text)| index.add(at, text));
        (texts, index)
    }

    fn found((texts, index): &(Vec<String>, Index), query: &str, bible: &str) -> String {
        let passages = index.search(query, &Bible::parse(bible), 700, |_| true);
        let found: String =
            passages.iter().map(|it| &texts[it.section][it.range.clone()]).collect();
        assert!(tokens(&found) <= 700);
        found
    }

    #[test]
    fn every_person_of_a_brief_gets_a_passage_however_often_another_appears() {
        let mut facts: Vec<_> = (10..50).map(|at| (at, "Odile kneaded the dough.")).collect();
        facts.extend([(3, "Odile was left-handed."), (7, "Bram kept a goat.")]);
        let found = found(&book(&facts), "Odile shows Bram the oven, the flour and the rye.", "");
        assert!(found.contains("left-handed") && found.contains("a goat"), "{found}");
    }

    #[test]
    fn a_person_is_found_by_an_alias() {
        let book = book(&[(5, "The Captain had lost an eye.")]);
        assert!(!found(&book, "Ivo sells flour.", "").contains("an eye"));
        let bible = "- Ivo Stern (also: the Captain): a miller";
        assert!(found(&book, "Ivo sells flour.", bible).contains("an eye"));
    }

    #[test]
    fn passages_are_bounded_and_leave_out_no_word() {
        let endless = "word ".repeat(2000);
        let text =
            format!("# One\n\n{}\n{endless}\n\n{}\n\nEnd.", prose("a", 400), "字".repeat(3000));
        let passages = passages(&text, PASSAGE_BYTES.start);
        assert!(passages.iter().all(|range| range.len() <= 2 * PASSAGE_BYTES.end));
        let joined: String = passages.into_iter().map(|range| &text[range]).collect();
        assert_eq!(joined.replace([' ', '\n'], ""), text.replace([' ', '\n'], ""));
    }
}
