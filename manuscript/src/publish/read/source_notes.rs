//! The footnotes of a book that was written from sources. The manuscript names each source by its
//! path, so that it can be checked, and the book by its author and title.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem::take,
};

use foldhash::{HashMap, HashSet};
use xsarena_prose::Citation;

use super::{Reader, spans::as_typed};
use crate::{
    publish::{
        Format,
        book::{Block, Span, Style},
        spelling::Token,
        walk::{self, Visit},
    },
    sources::credit::{Credit, stem},
};

/// By the path of the source.
pub(super) type Credits = BTreeMap<String, Credit>;

/// What a note cites.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Spot {
    path: String,
    /// All that follows the path, such as `, p. 12`.
    place: String,
}

impl Spot {
    /// Such notes have labels like `s3-1`.
    pub fn of(label: &str, tokens: &[(Token, usize)]) -> Option<Self> {
        let (section, _) = label.strip_prefix('s')?.split_once('-')?;
        section.parse::<u32>().ok()?;
        let text: String = tokens.iter().map(|(token, _)| token.text()).collect();
        let path = Citation::parse(&text)?.source;
        let place = text.trim().strip_prefix(&path)?.to_owned();
        Some(Self { path, place })
    }
}

impl Reader<'_> {
    /// A work in the bibliography stands for the file whose name is its key.
    pub(super) fn credits(&self) -> Credits {
        let paths: BTreeSet<_> = self.spots.values().map(|spot| spot.path.as_str()).collect();
        let credit = |path: &str| {
            let own = || Credit::of(path, &(self.load)(path).unwrap_or_default());
            self.citations.credit(stem(path)).unwrap_or_else(own)
        };
        paths.into_iter().map(|path| (path.to_owned(), credit(path))).collect()
    }

    /// On paper each mark has a note on its own page: whole at first, then short. None is "Ibid.",
    /// since any may be the first of its page. On a screen the marks of one chapter that cite the
    /// same place lead to one note.
    pub(super) fn word_source_notes(&mut self, credits: &Credits) {
        if self.spots.is_empty() {
            return;
        }
        let is_paged = matches!(self.format, Format::Pdf | Format::Docx);
        let mut chapters = take(&mut self.book.chapters);
        for chapter in &mut chapters {
            let mut printed = Vec::new();
            let mut shared = HashMap::default();
            walk::chapter(chapter, &mut |visit| {
                let Visit::Line(spans) = visit else { return };
                drop_repeats(spans, &self.spots);
                walk::rewrite(spans, &mut |mut span, out| {
                    if let Span::Note { note, .. } = &mut span {
                        if let Some(spot) = self.spots.get(&*note).filter(|_| !is_paged) {
                            *note = *shared.entry(spot.clone()).or_insert(*note);
                        }
                        printed.push(*note);
                    }
                    out.push(span);
                });
            });
            self.word_chapter(&printed, credits);
        }
        self.book.chapters = chapters;
    }

    pub(super) fn title_of_work(&self, title: &str) -> Span {
        Span::Styled(Style::Emphasis, vec![Span::Text(self.quotes.curl(title))])
    }

    /// `printed` is the note of each of the chapter's marks.
    fn word_chapter(&mut self, printed: &[usize], credits: &Credits) {
        let mut worded = HashSet::default();
        let mut introduced = HashSet::default();
        for &note in printed.iter().filter(|note| worded.insert(**note)) {
            let Some(spot) = self.spots.get(&note) else { continue };
            let is_first = introduced.insert(spot.path.as_str());
            let spans = self.citing(&credits[&spot.path], &spot.place, is_first);
            self.book.notes[note] = vec![Block::Paragraph(spans)];
        }
    }

    /// Only the first note gives the subtitle.
    fn citing(&self, credit: &Credit, place: &str, is_first: bool) -> Vec<Span> {
        let title = match credit.title.split_once(": ") {
            Some((main, _)) if !is_first => main,
            _ => credit.title.as_str(),
        };
        let mut spans = Vec::new();
        if !credit.authors.is_empty() {
            spans.push(Span::Text(as_typed(&format!("{}, ", credit.authors))));
        }
        spans.push(self.title_of_work(title));
        spans.push(Span::Text(as_typed(&format!("{}.", place.trim_end_matches('.')))));
        spans
    }
}

/// Of marks in a row that cite one place in one paragraph, the last covers them all.
fn drop_repeats(spans: &mut Vec<Span>, spots: &HashMap<usize, Spot>) {
    let mut following = None;
    spans.reverse();
    spans.retain(|span| {
        let Span::Note { note, .. } = span else { return true };
        let spot = spots.get(note);
        let is_repeat = spot.is_some() && spot == following;
        following = spot;
        !is_repeat
    });
    spans.reverse();
}
