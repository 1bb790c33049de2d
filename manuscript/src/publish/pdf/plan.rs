//! The order of a book's pages, and their numbers.

use std::collections::HashMap;

use typst::{
    layout::{Frame, Point},
    model::NumberingPattern,
};

use super::marks::{Marks, Position};
use crate::publish::book::{Block, Book, Chapter, Matter, Role};

/// What starts a new page.
#[derive(Clone, Copy)]
pub(super) enum Division<'a> {
    Cover,
    HalfTitle,
    Title,
    Contents,
    Chapter(&'a Chapter),
}

/// The pages of a division.
#[derive(Default)]
pub(super) struct Gathering {
    pub frames: Vec<Frame>,
    anchors: Vec<(usize, Position)>,
}

/// A page's number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Folio {
    pub roman: bool,
    pub number: u64,
}

pub(super) struct Leaf {
    pub folio: Folio,
    /// The division and its page. `None` on a blank page.
    pub holds: Option<(usize, usize)>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub leaves: Vec<Leaf>,
    /// The leaf of each anchor, and its place in the block of text.
    pub anchors: HashMap<usize, (usize, Point)>,
}

impl<'a> Division<'a> {
    pub fn all(book: &'a Book, print: bool) -> Vec<Self> {
        let mut divisions = Vec::new();
        if print {
            divisions.push(Self::HalfTitle);
        } else if book.metadata.cover.is_some() {
            divisions.push(Self::Cover);
        }
        divisions.push(Self::Title);
        let (leading, rest) = book.chapters.split_at(book.opening_pages());
        divisions.extend(leading.iter().map(Self::Chapter));
        if book.has_contents() {
            divisions.push(Self::Contents);
        }
        divisions.extend(rest.iter().map(Self::Chapter));
        divisions
    }

    /// Whether it prints the numbers of other pages.
    pub fn cites_pages(self) -> bool {
        match self {
            Self::Contents => true,
            Self::Chapter(chapter) => {
                chapter.blocks.iter().any(|block| matches!(block, Block::Index(_)))
            }
            _ => false,
        }
    }

    fn has_role(self, role: Role) -> bool {
        matches!(self, Self::Chapter(chapter) if chapter.role == role)
    }

    fn is_front_matter(self) -> bool {
        !matches!(self, Self::Chapter(chapter) if chapter.matter != Matter::Front)
    }
}

impl Gathering {
    pub fn new(frames: Vec<Frame>) -> Self {
        Self { anchors: Marks::on(&frames).anchors().collect(), frames }
    }
}

impl Folio {
    pub fn pattern(self) -> NumberingPattern {
        if self.roman { "i" } else { "1" }.parse().expect("a pattern that Typst knows")
    }

    pub fn text(self) -> String {
        self.pattern().apply(None, &[self.number]).unwrap_or_default().into()
    }
}

impl Plan {
    /// On a screen, a page's number is the one that a viewer counts. In print, each division but
    /// the copyright page begins on a right-hand page, and the count starts anew after the front
    /// matter.
    pub fn new(divisions: &[Division], gatherings: &[Gathering], print: bool) -> Self {
        let mut plan = Self::default();
        let mut next = Folio { roman: print, number: 1 };
        for (index, (division, gathering)) in divisions.iter().zip(gatherings).enumerate() {
            if print && !division.has_role(Role::Copyright) {
                plan.finish_leaf(&mut next);
            }
            if next.roman && !division.is_front_matter() {
                next = Folio { roman: false, number: 1 };
            }
            let first = plan.leaves.len();
            for (anchor, position) in &gathering.anchors {
                plan.anchors.entry(*anchor).or_insert((first + position.page, position.point));
            }
            for page in 0..gathering.frames.len() {
                plan.add(&mut next, Some((index, page)));
            }
        }
        if print {
            plan.finish_leaf(&mut next);
        }
        plan
    }

    /// The page of an anchor.
    pub fn folio(&self, anchor: usize) -> Option<Folio> {
        let (leaf, _) = self.anchors.get(&anchor)?;
        Some(self.leaves[*leaf].folio)
    }

    /// Leaves the back of a right-hand page blank.
    fn finish_leaf(&mut self, next: &mut Folio) {
        if self.leaves.len() % 2 == 1 {
            self.add(next, None);
        }
    }

    fn add(&mut self, next: &mut Folio, holds: Option<(usize, usize)>) {
        self.leaves.push(Leaf { folio: *next, holds });
        next.number += 1;
    }
}
