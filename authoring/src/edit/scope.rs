//! Which stretches of a manuscript a job works on.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use xsarena_prose::{Division, Document, Heading, Part, Role, Structure, markdown::Attributes};

use crate::{
    SpecError,
    layout::{not_among, numbered_chapter},
};

/// Counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    /// Through the whole book. A chapter without sections counts as one.
    Section(u32),
    /// The number in its heading, where chapters have numbers.
    Chapter(u32),
}

/// A selection as places in the text. An order holds these, so that a stored job does not depend
/// on how a later release reads headings.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope(pub(super) Vec<Stretch>);

/// The text under one heading.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stretch {
    pub title: String,
    pub level: u8,
    pub range: Range<usize>,
}

/// Something that can be selected.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selectable {
    pub selection: Selection,
    /// The number of the part that it is in.
    pub part: Option<u32>,
    pub title: String,
}

impl Scope {
    /// What `selection` means in the manuscript called `name`, by the book's own numbers. `part`
    /// is for a book whose parts each count their chapters anew.
    pub fn of(
        manuscript: &str,
        name: &str,
        selection: Selection,
        part: Option<u32>,
    ) -> Result<Self, SpecError> {
        let structure = Structure::of(manuscript);
        match selection {
            Selection::Chapter(number) => {
                let chapter = numbered_chapter(&structure, name, number, part)?;
                Ok(Self::chapter(&chapter.heading, chapter.body(), &chapter.sections))
            }
            Selection::Section(number) => {
                Self::section(Self::sections(manuscript, &structure), number, name)
            }
        }
    }

    pub(super) fn sections(manuscript: &str, structure: &Structure) -> Vec<Stretch> {
        structure.divisions.iter().flat_map(|division| sections_of(division, manuscript)).collect()
    }

    /// All that stands under headings in `range`.
    pub(super) fn within(manuscript: &str, range: &Range<usize>) -> Self {
        let mut stretches = Vec::new();
        for division in Structure::of(manuscript).divisions {
            let body = division.body();
            if range.start <= body.start && body.end <= range.end {
                stretches.extend(Self::chapter(&division.heading, body, &division.sections).0);
            }
        }
        Self(stretches)
    }

    /// From the start of its first stretch to the end of its last.
    pub(super) fn range(&self) -> Range<usize> {
        let ends = self.0.first().zip(self.0.last());
        ends.map_or(0..0, |(first, last)| first.range.start..last.range.end)
    }

    /// All chapters, for work on the seams between them.
    pub fn chapters(manuscript: &str) -> Self {
        let divisions = Structure::of(manuscript).divisions;
        let chapters = divisions.iter().filter(|division| division.role != Role::Part);
        Self(
            chapters.map(|chapter| Stretch::new(&chapter.heading, chapter.range.clone())).collect(),
        )
    }

    /// Whether an order without it would do the same, and so need not carry it.
    pub fn is_implied(&self, manuscript: &str, selection: Option<Selection>) -> bool {
        match selection {
            Some(selection) => {
                Self::implied(manuscript, "", selection).is_ok_and(|implied| implied == *self)
            }
            None => self.0.is_empty() || Self::implied_chapters(manuscript) == *self,
        }
    }

    pub(super) fn implied_chapters(manuscript: &str) -> Self {
        let chapters = Document::parse(manuscript).chapters;
        Self(
            chapters
                .iter()
                .map(|chapter| Stretch::new(&chapter.heading, chapter.range.clone()))
                .collect(),
        )
    }

    /// Every chapter and section that [`Scope::of`] knows, in order.
    pub fn all(manuscript: &str) -> Vec<Selectable> {
        let mut all = Vec::new();
        let mut count = 0;
        for division in Structure::of(manuscript).divisions {
            let mut add =
                |selection, title| all.push(Selectable { selection, part: division.part, title });
            if let (Role::Chapter, Some(number)) = (division.role, division.number) {
                add(Selection::Chapter(number), division.heading.name().into());
            }
            for section in sections_of(&division, manuscript) {
                count += 1;
                add(Selection::Section(count), section.name().into());
            }
        }
        all
    }

    /// What the author calls the chapter or the section.
    pub fn title(&self) -> &str {
        self.0.first().map_or("", Stretch::name)
    }

    /// The same with any `{#id}`, as orders and prompts have it.
    pub(super) fn heading(&self) -> &str {
        self.0.first().map_or("", |first| &first.title)
    }

    /// What `selection` means in an order with no scope: only Markdown's headings count, and only
    /// numbers in digits.
    pub(super) fn implied(
        manuscript: &str,
        name: &str,
        selection: Selection,
    ) -> Result<Self, SpecError> {
        let document = Document::parse(manuscript);
        match selection {
            Selection::Section(number) => {
                let all = document.chapters.iter().flat_map(|chapter| {
                    sections(&chapter.heading, chapter.body(), &chapter.sections)
                });
                Self::section(all.collect(), number, name)
            }
            Selection::Chapter(number) => {
                let at = listing(&document).position(|listed| listed == Some(number));
                let count = listing(&document).flatten().count();
                let missing = || {
                    not_among(
                        count,
                        format!("{name} has no chapter {number}: it has {count}"),
                        name,
                    )
                };
                let chapter = &document.chapters[at.ok_or_else(missing)?];
                Ok(Self::chapter(&chapter.heading, chapter.body(), &chapter.sections))
            }
        }
    }

    /// Refuses places that `manuscript` does not have.
    pub(super) fn check(&self, manuscript: &str) -> Result<(), SpecError> {
        let is_sound = !self.0.is_empty()
            && self.0.iter().all(|stretch| manuscript.get(stretch.range.clone()).is_some())
            && self.0.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start);
        if is_sound { Ok(()) } else { Err(SpecError::new("the scope is not within the text")) }
    }

    fn chapter(heading: &Heading, body: Range<usize>, parts: &[Part]) -> Self {
        let opening =
            parts.first().map(|first| Stretch::new(heading, body.start..first.range.start));
        Self(opening.into_iter().chain(sections(heading, body, parts)).collect())
    }

    fn section(all: Vec<Stretch>, number: u32, name: &str) -> Result<Self, SpecError> {
        let count = all.len();
        let found = (1..).zip(all).find(|(at, _)| *at == number);
        let missing =
            || not_among(count, format!("{name} has no section {number}: it has {count}"), name);
        found.map(|(_, section)| Self(vec![section])).ok_or_else(missing)
    }
}

impl Stretch {
    fn new(heading: &Heading, range: Range<usize>) -> Self {
        Self { title: heading.text.clone(), level: heading.level, range }
    }

    pub fn name(&self) -> &str {
        Attributes::split_off(&self.title).0
    }
}

impl Selection {
    /// Every part of a manuscript that can be selected without a [`Scope`], in order, with its
    /// title.
    pub fn all(manuscript: &str) -> Vec<(Self, String)> {
        let document = Document::parse(manuscript);
        let mut all = Vec::new();
        let mut count = 0;
        for (chapter, number) in document.chapters.iter().zip(listing(&document)) {
            all.extend(number.map(|number| (Self::Chapter(number), chapter.heading.text.clone())));
            for section in sections(&chapter.heading, chapter.body(), &chapter.sections) {
                count += 1;
                all.push((Self::Section(count), section.title));
            }
        }
        all
    }
}

fn sections(heading: &Heading, body: Range<usize>, parts: &[Part]) -> Vec<Stretch> {
    match parts {
        [] => vec![Stretch::new(heading, body)],
        parts => {
            parts.iter().map(|section| Stretch::new(&section.heading, section.body())).collect()
        }
    }
}

/// The bare page that opens a part has none.
fn sections_of(division: &Division, manuscript: &str) -> Vec<Stretch> {
    if division.role == Role::Part && manuscript[division.body()].trim().is_empty() {
        return Vec::new();
    }
    sections(&division.heading, division.body(), &division.sections)
}

/// Each chapter's number. Where headings count from 1, a preface among them has none.
fn listing(document: &Document) -> impl Iterator<Item = Option<u32>> + use<> {
    let own = |heading: &Heading| {
        heading
            .text
            .split_whitespace()
            .take(2)
            .find_map(|word| word.trim_end_matches(['.', ':', ')']).parse::<u32>().ok())
    };
    let own: Vec<_> = document.chapters.iter().map(|chapter| own(&chapter.heading)).collect();
    let numbers: Vec<_> = own.iter().flatten().collect();
    let is_numbered = numbers.first().is_some_and(|first| **first <= 1)
        && numbers.len() * 2 >= own.len()
        && numbers.is_sorted_by(|a, b| a < b);
    (1..).zip(own).map(move |(place, own)| if is_numbered { own } else { Some(place) })
}
