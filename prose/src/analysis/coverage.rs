//! Whether a book treats each topic of its outline.

use std::{cmp::Reverse, sync::LazyLock};

use foldhash::HashMap;
use regex::Regex;
use serde::Serialize;

use super::{Book, Finding, excerpt};
use crate::{Document, Paragraph, paragraphs, word_count};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Topic {
    pub title: String,
    /// In the outline.
    pub line: usize,
    pub status: Status,
    /// How much the book says about it.
    pub words: usize,
    /// Where the book treats it, or mentions it in passing.
    pub book_line: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Missing,
    Thin,
    Covered,
}

impl Topic {
    /// For a topic that is not covered. Its line is the outline's.
    pub fn finding(&self) -> Option<Finding> {
        let title = excerpt(&self.title);
        let words = self.words;
        let (check, message) = match (self.status, self.book_line) {
            (Status::Covered, _) => return None,
            (_, None) => ("missing", format!("{title} is missing")),
            (Status::Missing, Some(line)) => {
                ("missing", format!("{title} is missing; line {line} of the book only mentions it"))
            }
            (Status::Thin, Some(line)) => {
                ("thin", format!("{title} is thin: {words} words, from line {line} of the book"))
            }
        };
        Some(Finding::new(self.line, check, message))
    }
}

/// For each term, the texts that hold it, in order, and how often.
type Index = HashMap<String, Vec<(usize, usize)>>;

impl Book<'_> {
    /// Judges each topic of `outline`. One needs `min_words`: by default a quarter of the book's
    /// typical section, and at least 40.
    pub fn coverage(&self, outline: &str, min_words: Option<usize>) -> Vec<Topic> {
        let headings = &self.document.headings;
        let (own, whole) = self.words_under_headings();
        let mut lengths: Vec<usize> = own.into_iter().filter(|&words| words > 0).collect();
        lengths.sort_unstable();
        let typical = lengths.get(lengths.len().saturating_sub(1) / 2).copied().unwrap_or(0);
        let enough = min_words.unwrap_or((typical / 4).max(40));
        let topics = topics(outline);
        let paragraphs = std::cell::OnceCell::new();
        let judge = |((line, title), heading): ((usize, String), Option<usize>)| {
            let (status, words, book_line) = match heading {
                Some(index) => {
                    let status = if whole[index] < enough { Status::Thin } else { Status::Covered };
                    (status, whole[index], Some(headings[index].line))
                }
                None => {
                    let texts = || self.paragraphs.iter().map(|paragraph| paragraph.text.as_str());
                    self.discussion(&title, paragraphs.get_or_init(|| self.index(texts())), enough)
                }
            };
            Topic { title, line, status, words, book_line }
        };
        let matched = self.match_headings(&topics);
        topics.into_iter().zip(matched).map(judge).collect()
    }

    /// For each heading, the words up to the next one, and those with all its sub-headings.
    fn words_under_headings(&self) -> (Vec<usize>, Vec<usize>) {
        let headings = &self.document.headings;
        let own: Vec<usize> = self
            .stretches()
            .skip(1)
            .zip(headings)
            .map(|(stretch, heading)| {
                word_count(&self.document.text[heading.range.end..stretch.end])
            })
            .collect();
        let whole = headings.iter().enumerate().map(|(index, heading)| {
            let inner = headings[index + 1..].iter().take_while(|next| next.level > heading.level);
            own[index..=index + inner.count()].iter().sum()
        });
        let whole = whole.collect();
        (own, whole)
    }

    /// The heading of each topic: first those with the same words, then those with most of them.
    /// A heading serves one topic, so a "Summary" in one chapter does not stand for all the others.
    fn match_headings(&self, topics: &[(usize, String)]) -> Vec<Option<usize>> {
        let headings = &self.document.headings;
        let skipped = usize::from(self.document.title.is_some());
        let mut taken: Vec<bool> = (0..headings.len()).map(|index| index < skipped).collect();
        let mut same: HashMap<String, Vec<usize>> = HashMap::default();
        for (index, heading) in headings.iter().enumerate().skip(skipped).rev() {
            same.entry(wording(&heading.text)).or_default().push(index);
        }
        let mut matched: Vec<_> =
            topics.iter().map(|(_, title)| same.get_mut(&wording(title))?.pop()).collect();
        for &heading in matched.iter().flatten() {
            taken[heading] = true;
        }
        let index = self.index(headings.iter().map(|heading| unnumbered(&heading.text)));
        for ((_, title), slot) in topics.iter().zip(&mut matched).filter(|(_, slot)| slot.is_none())
        {
            let found = holders(&self.distinct_terms(unnumbered(title)), &index);
            let free = found.into_iter().map(|(heading, _)| heading).filter(|&it| !taken[it]);
            *slot = free.min_by_key(|&heading| headings[heading].text.len());
            if let Some(heading) = *slot {
                taken[heading] = true;
            }
        }
        matched
    }

    /// Without a heading, a topic counts only where one section keeps returning to it.
    fn discussion(
        &self,
        title: &str,
        index: &Index,
        enough: usize,
    ) -> (Status, usize, Option<usize>) {
        let found = holders(&self.distinct_terms(unnumbered(title)), index);
        let section = |&(paragraph, _): &(usize, usize)| {
            let start = self.paragraphs[paragraph].range.start;
            self.document.headings.partition_point(|heading| heading.range.start < start)
        };
        let judge = |found: &[(usize, usize)]| {
            let mentions: usize = found.iter().map(|&(_, mentions)| mentions).sum();
            let words = found.iter().map(|&(at, _)| word_count(&self.paragraphs[at].text)).sum();
            let status = match mentions {
                0 | 1 => Status::Missing,
                3.. if words >= enough => Status::Covered,
                _ => Status::Thin,
            };
            let words = if status == Status::Missing { 0 } else { words };
            (status, words, Some(self.paragraphs[found[0].0].line))
        };
        found
            .chunk_by(|a, b| section(a) == section(b))
            .map(judge)
            .min_by_key(|&(status, words, _)| Reverse((status, words)))
            .unwrap_or((Status::Missing, 0, None))
    }

    fn index<'t>(&self, texts: impl Iterator<Item = &'t str>) -> Index {
        let mut index = Index::default();
        for (number, text) in texts.enumerate() {
            for term in self.terms(text) {
                let holders = index.entry(term).or_default();
                match holders.last_mut() {
                    Some((last, count)) if *last == number => *count += 1,
                    _ => holders.push((number, 1)),
                }
            }
        }
        index
    }
}

/// The texts that hold three in four of `terms`, each with the times that it names the topic.
fn holders(terms: &[String], index: &Index) -> Vec<(usize, usize)> {
    let mut found: Vec<_> = terms.iter().filter_map(|term| index.get(term)).flatten().collect();
    found.sort();
    found
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|held| held.len() * 4 >= terms.len() * 3)
        .map(|held| (held[0].0, held.iter().map(|(_, count)| count).sum::<usize>() / held.len()))
        .collect()
}

/// The line and title of each entry of an outline that has none below it.
fn topics(outline: &str) -> Vec<(usize, String)> {
    let document = Document::parse(outline);
    let items = paragraphs(outline);
    let is_item = |item: &&Paragraph| item.in_list;
    let listed = |range: std::ops::Range<usize>| {
        let at = |offset| items.partition_point(|item| item.range.start < offset);
        let items: Vec<_> = items[at(range.start)..at(range.end)].iter().filter(is_item).collect();
        let column = |item: &Paragraph| {
            let line = outline[..item.range.start].rsplit('\n').next().unwrap_or_default();
            line.len() - line.trim_start().len()
        };
        let is_leaf = |index: usize| {
            items.get(index + 1).is_none_or(|next| column(next) <= column(items[index]))
        };
        let leaves = (0..items.len()).filter(|&index| is_leaf(index)).map(|index| items[index]);
        leaves.map(|item| (item.line, without_brief(&item.text))).collect::<Vec<_>>()
    };
    let mut topics = listed(document.opening());
    for chapter in &document.chapters {
        let before = topics.len();
        topics.extend(chapter.sections.iter().map(|s| (s.heading.line, s.heading.text.clone())));
        if topics.len() == before {
            topics.extend(listed(chapter.body()));
        }
        if topics.len() == before {
            topics.push((chapter.heading.line, chapter.heading.text.clone()));
        }
    }
    if topics.is_empty() {
        let lines = items.iter().flat_map(|item| (item.line..).zip(item.text.lines()));
        topics.extend(lines.map(|(line, text)| (line, without_brief(text))));
    }
    topics
}

/// "Rye" from "Rye: why it needs acid".
fn without_brief(item: &str) -> String {
    let line = unnumbered(item.lines().next().unwrap_or_default());
    let ends = [": ", " — ", " – ", " - "].into_iter().filter_map(|mark| line.find(mark));
    line[..ends.min().unwrap_or(line.len())].into()
}

fn unnumbered(title: &str) -> &str {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let word = "chapter|section|part|kapitel|abschnitt|chapitre|cap[ií]t[uo]lo|глава";
        Regex::new(&format!(r"^((?i:{word}) [0-9IVX.]+|[0-9]{{1,3}}(\.[0-9]+)*)[.:)]?( [-–—])? +"))
            .unwrap()
    });
    NUMBER.find(title).map_or(title, |number| &title[number.end()..])
}

fn wording(title: &str) -> String {
    let words = crate::words(unnumbered(title)).map(|(_, word)| word.to_lowercase());
    words.collect::<Vec<_>>().join(" ").replace('’', "'")
}
