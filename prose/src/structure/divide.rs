//! Which headings divide a book, and what each division is.

use super::{Division, Label, Matter, Role, Unit};
use crate::{Heading, Part, document::parts};

/// `headings` are those after the title, and `end` is the length of the text.
pub(super) fn divisions(headings: &[Heading], end: usize) -> Vec<Division> {
    let mut divider = Divider {
        found: Vec::new(),
        part: None,
        parts: 0,
        runs_through: runs_through(headings, end),
    };
    for (top, inner) in parts(headings, end) {
        divider.add(top, inner);
    }
    let mut divisions = divider.found;
    number(&mut divisions);
    set_matter_apart(&mut divisions);
    divisions
}

struct Divider {
    found: Vec<Division>,
    /// The number of the part that is open.
    part: Option<u32>,
    parts: u32,
    runs_through: bool,
}

impl Divider {
    fn add(&mut self, top: Part, inner: &[Heading]) {
        let children: Vec<_> = parts(inner, top.range.end).collect();
        let label = Label::parse(&top.heading.text);
        let is_part = unit(&top.heading) == Some(Unit::Part);
        if is_part || self.holds_chapters(&top.heading, &children) {
            let is_matter = Matter::named(&top.heading.text).is_some();
            self.parts += u32::from(!is_matter);
            let number = label.map_or(self.parts, |label| label.number);
            self.part = (!is_matter).then_some(number);
            let end = children.first().map_or(top.range.end, |(first, _)| first.range.start);
            let role = if is_matter { Role::Chapter } else { Role::Part };
            self.push(role, Part { range: top.range.start..end, ..top }, Vec::new());
            for (child, inner) in children {
                self.add(child, inner);
            }
            return;
        }
        // The next chapter, marked a level too deep, is no section of this one.
        let next =
            label.filter(|label| label.unit == Some(Unit::Chapter)).map(|label| label.number + 1);
        let slip = children
            .iter()
            .position(|(child, _)| next.is_some() && chapter_number(&child.heading) == next);
        let mut sections = children;
        let slipped = sections.split_off(slip.unwrap_or(sections.len()));
        let end = slipped.first().map_or(top.range.end, |(first, _)| first.range.start);
        let sections = sections.into_iter().map(|(section, _)| section).collect();
        self.push(Role::Chapter, Part { range: top.range.start..end, ..top }, sections);
        for (child, inner) in slipped {
            self.add(child, inner);
        }
    }

    /// Whether a heading that is not called a part has chapters under it all the same.
    fn holds_chapters(&self, heading: &Heading, children: &[(Part, &[Heading])]) -> bool {
        let named = children
            .iter()
            .filter(|(child, _)| matches!(unit(&child.heading), Some(Unit::Chapter | Unit::Part)));
        let named = named.count();
        let leads_to_chapter = |(child, inner): &(Part, &[Heading])| {
            inner.iter().chain([&child.heading]).any(|heading| chapter_number(heading).is_some())
        };
        match Matter::named(&heading.text) {
            // Notes and tables of contents are divided by chapter too.
            Some(Matter::Back | Matter::Contents) if self.has_chapters() => false,
            Some(_) => children.iter().any(|(child, _)| chapter_number(&child.heading).is_some()),
            None if unit(heading) == Some(Unit::Chapter) => false,
            None if self.runs_through => !children.is_empty(),
            None => named * 2 > children.len() && children.iter().any(leads_to_chapter),
        }
    }

    fn has_chapters(&self) -> bool {
        self.found.iter().rev().any(|division| Matter::named(&division.heading.text).is_none())
    }

    fn push(&mut self, role: Role, Part { heading, range }: Part, sections: Vec<Part>) {
        let number = self.part.filter(|_| role == Role::Part);
        self.found.push(Division { role, number, part: self.part, heading, range, sections });
    }
}

fn unit(heading: &Heading) -> Option<Unit> {
    Label::parse(&heading.text).filter(|label| !label.runs_on())?.unit
}

fn chapter_number(heading: &Heading) -> Option<u32> {
    let label = Label::parse(&heading.text)?;
    (label.unit == Some(Unit::Chapter) && !label.runs_on()).then_some(label.number)
}

/// Whether the second level of headings is numbered through the book, under unnumbered groups.
fn runs_through(headings: &[Heading], end: usize) -> bool {
    let mut numbers = Vec::new();
    let mut groups = 0;
    for (top, inner) in
        parts(headings, end).filter(|(top, _)| Matter::named(&top.heading.text).is_none())
    {
        if unit(&top.heading) == Some(Unit::Chapter) {
            return false;
        }
        groups += usize::from(!inner.is_empty());
        for (child, _) in parts(inner, top.range.end) {
            match Label::parse(&child.heading.text).filter(|label| label.unit.is_none()) {
                Some(label) => numbers.push(label.number),
                None => return false,
            }
        }
    }
    groups > 1 && counts_up(&numbers) == numbers.len() - 1
}

/// How many of `numbers` are one more than the one before.
fn counts_up(numbers: &[u32]) -> usize {
    numbers.windows(2).filter(|pair| pair[1] == pair[0] + 1).count()
}

/// Gives chapters the numbers in their headings or, in a book that has none, their places.
fn number(divisions: &mut [Division]) {
    let is_ordinary = |division: &Division| {
        division.role == Role::Chapter && Matter::named(&division.heading.text).is_none()
    };
    let ordinary = divisions.iter().filter(|division| is_ordinary(division)).count();
    if ordinary == 0 {
        // Parts with nothing but text in them are what the book has for chapters.
        for division in divisions.iter_mut() {
            division.role = Role::Chapter;
            division.part = None;
        }
        if divisions.iter().any(|division| division.number.is_some()) {
            return;
        }
    }
    let mut chapters: Vec<_> =
        divisions.iter_mut().filter(|division| division.role == Role::Chapter).collect();
    let has_real_ones = chapters
        .iter()
        .filter_map(|chapter| Label::parse(&chapter.heading.text))
        .any(|label| label.unit == Some(Unit::Chapter) && !label.stands_in());
    let own: Vec<_> = chapters
        .iter()
        .map(|chapter| {
            let label = Label::parse(&chapter.heading.text)?;
            (label.unit != Some(Unit::Appendix) && !(has_real_ones && label.stands_in()))
                .then_some((label.unit, label.number))
        })
        .collect();
    let is_named = own.iter().flatten().any(|(unit, _)| *unit == Some(Unit::Chapter));
    let numbers: Vec<_> = own.iter().flatten().map(|(_, number)| *number).collect();
    // `7 Habits` and `12 Rules` are only titles.
    let is_counted = numbers.len() * 2 >= ordinary
        && match numbers[..] {
            [] => false,
            [only] => only <= 1 || ordinary == 1,
            [first, ..] => counts_up(&numbers) * 2 >= numbers.len() - 1 || first <= 1,
        };
    let mut place = 0;
    let mut last = None;
    for (chapter, own) in chapters.iter_mut().zip(own) {
        let matter = Matter::named(&chapter.heading.text);
        chapter.number = match own {
            Some((None, number)) if is_named => {
                Some(number).filter(|&number| last.unwrap_or(0) + 1 == number)
            }
            _ if is_named || is_counted => own.map(|(_, number)| number),
            _ if matter.is_some_and(|matter| matter != Matter::Frame) => None,
            _ => {
                place += 1;
                Some(place)
            }
        };
        last = chapter.number.or(last);
    }
}

/// What has no number is front matter above the first chapter, and back matter from the first
/// such name below the last.
fn set_matter_apart(divisions: &mut [Division]) {
    let is_numbered = |division: &Division| division.number.is_some();
    let first = divisions.iter().position(is_numbered).unwrap_or(divisions.len());
    let last = divisions.iter().rposition(is_numbered).unwrap_or(divisions.len());
    let closes = |division: &Division| {
        Matter::named(&division.heading.text).is_some_and(|matter| matter != Matter::Interlude)
    };
    let back = divisions[last..]
        .iter()
        .skip(1)
        .position(closes)
        .map_or(divisions.len(), |at| last + 1 + at);
    for (at, division) in divisions.iter_mut().enumerate() {
        if at < first {
            division.role = Role::Front;
        } else if at >= back {
            division.role = Role::Back;
            division.part = None;
        }
    }
}
