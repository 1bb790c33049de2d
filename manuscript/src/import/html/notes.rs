//! Footnotes, which HTML has only as links from a mark to a later paragraph.

use foldhash::HashMap;

use super::parse::BLOCKS;
use crate::import::{
    content::{Block, Height, Piece, trim},
    element::{Element, Node},
    package::resolve,
};

const LONGEST_MARK: usize = 6;

/// The notes that have been cited, by page and id.
#[derive(Default)]
pub(crate) struct Notes(HashMap<(String, String), Note>);

struct Note {
    index: usize,
    mark: String,
    is_found: bool,
}

impl Notes {
    /// The note that `link` cites, if it looks like a mark. A new one gets the place `next`.
    pub(super) fn cite(
        &mut self,
        link: &Element,
        page: &str,
        height: Height,
        next: usize,
    ) -> Option<Piece> {
        let address = link.attribute("href")?;
        let (_, id) = address.split_once('#').filter(|_| !address.contains("://"))?;
        let text = link.line()?;
        let mark = bare(&text);
        let is_called_one =
            ["type", "role", "class"].iter().filter_map(|name| link.attribute(name)).any(|words| {
                ["noteref", "footnote-ref", "fnanchor", "noteanc"]
                    .iter()
                    .any(|word| words.to_lowercase().contains(word))
            });
        let is_set_apart = height == Height::Raised
            || link.find("sup").is_some()
            || text.starts_with(['[', '*', '†']);
        if !(is_called_one || is_set_apart && is_mark(mark)) {
            return None;
        }
        let note = Note { index: next, mark: mark.into(), is_found: false };
        let note = self.0.entry((resolve(page, address), id.into())).or_insert(note);
        Some(Piece::Note(note.index, mark.into()))
    }

    /// The place and the mark of the note whose text `block` holds.
    pub(super) fn held_by(&mut self, block: &Element, page: &str) -> Option<(usize, String)> {
        if self.0.is_empty() {
            return None;
        }
        let mut ids = Vec::from_iter(block.attribute("id"));
        let is_for_notes =
            ["class", "id"].iter().filter_map(|name| block.attribute(name)).any(|name| {
                let name = name.to_lowercase();
                name.starts_with("ftn") || name.contains("footnote") && !name.contains("footnotes")
            });
        if is_for_notes
            || ["p", "li", "dd", "aside"].contains(&&*block.name)
            || block.elements().all(|child| !BLOCKS.contains(&&*child.name))
        {
            leading_ids(block, &mut ids);
        }
        let key = ids
            .into_iter()
            .map(|id| (page.to_owned(), id.to_owned()))
            .find(|key| self.0.get(key).is_some_and(|note| !note.is_found))?;
        let note = self
            .0
            .get_mut(&key)
            .filter(|_| !block.name.starts_with('h') && block.name != "section")?;
        note.is_found = true;
        Some((note.index, note.mark.clone()))
    }
}

/// Whether a link within a note only leads back to the text.
pub(super) fn leads_back(link: &Element) -> bool {
    let is_inward = link
        .attribute("href")
        .is_some_and(|address| address.contains('#') && !address.contains("://"));
    is_inward
        && link.line().is_none_or(|text| {
            is_mark(bare(&text)) || text.eq_ignore_ascii_case("back") || text == "(return)"
        })
}

/// Removes a note's own number from its start.
pub(super) fn unnumber(blocks: &mut [Block], mark: &str) {
    let Some(first) = blocks.iter_mut().find(|block| !block.pieces.is_empty()) else { return };
    if let Some(Piece::Text(text, face)) = first.pieces.first_mut() {
        let opened = text.trim_start().trim_start_matches(['[', '(']);
        let is_number = |rest: &&str| {
            rest.starts_with([']', ')', ':'])
                || rest.starts_with(". ")
                || rest.trim().is_empty() && face.height == Height::Raised
        };
        let rest = opened.strip_prefix(mark).filter(is_number).or(Some(opened).filter(is_number));
        if let Some(rest) = rest {
            *text = rest.trim_start_matches([']', ')', ':', '.']).into();
        }
    }
    trim(&mut first.pieces);
}

/// The ids of the anchors before the first word. Says whether it has reached that word.
fn leading_ids<'e>(element: &'e Element, ids: &mut Vec<&'e str>) -> bool {
    element.children.iter().any(|node| match node {
        Node::Text(text) => text.contains(char::is_alphanumeric),
        Node::Element(child) => {
            ids.extend([child.attribute("id"), child.attribute("name")].into_iter().flatten());
            leading_ids(child, ids)
        }
    })
}

fn bare(mark: &str) -> &str {
    mark.trim_matches(['[', ']', '(', ')', '.', ' '])
}

fn is_mark(mark: &str) -> bool {
    let letters = mark.chars().filter(|c| c.is_alphabetic()).count();
    mark.chars().count() <= LONGEST_MARK
        && (letters <= 1 || mark.chars().all(|c| "ivxl".contains(c)))
}
