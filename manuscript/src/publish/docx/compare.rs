//! Two versions of a document as one, in which what differs is a tracked change.
//!
//! Paragraphs and rows that are the same are matched first. Of the rest, those that are alike are
//! compared word by word, and the others go or come whole.

use std::{
    borrow::Cow,
    hash::{BuildHasher, Hash},
    mem::take,
    time::{Duration, Instant},
};

use foldhash::{HashSet, fast::FixedState};
use similar::{Algorithm, capture_diff_slices_deadline};
use xsarena_prose::is_unspaced;

use super::tree::{Change, Content, Face, Link, Node, Paragraph, Piece, Row};

/// After this the changes are coarser, and still right.
const PATIENCE: Duration = Duration::from_secs(10);
/// The share of their words that two versions of a paragraph have in common, at least.
const ALIKE: f64 = 0.35;
/// How far ahead a paragraph's new version is looked for.
const REACH: usize = 30;

pub(super) fn merged<'a>(old: Vec<Node<'a>>, new: Vec<Node<'a>>) -> Vec<Node<'a>> {
    aligned(old, new, Instant::now() + PATIENCE)
}

trait Version: Sized {
    /// Its words and whatever else it shows, without its layout.
    fn tokens(&self, out: &mut Vec<u64>);
    /// Only two of one shape can be merged.
    fn shape(&self) -> u64;
    fn merge(old: Self, new: Self, deadline: Instant) -> Self;
    /// `None` if nothing of it is to be shown.
    fn marked(self, change: Change) -> Option<Self>;
}

/// Some old things and some new ones, which are the same or are not.
struct Stretch {
    old: usize,
    new: usize,
    is_same: bool,
}

fn stretches(old: &[u64], new: &[u64], deadline: Instant) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for step in capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(deadline)) {
        let old = step.old_range().len();
        let new = step.new_range().len();
        push_stretch(
            &mut stretches,
            Stretch { old, new, is_same: step.tag() == similar::DiffTag::Equal },
        );
    }
    stretches
}

fn push_stretch(stretches: &mut Vec<Stretch>, next: Stretch) {
    match stretches.last_mut().filter(|last| last.is_same == next.is_same) {
        Some(last) => {
            last.old += next.old;
            last.new += next.new;
        }
        None => stretches.push(next),
    }
}

fn aligned<T: Version>(old: Vec<T>, new: Vec<T>, deadline: Instant) -> Vec<T> {
    let keys =
        |all: &[T]| all.iter().map(|it| hash((it.shape(), tokens_of(it)))).collect::<Vec<_>>();
    let stretches = stretches(&keys(&old), &keys(&new), deadline);
    let (mut old, mut new, mut out) = (old.into_iter(), new.into_iter(), Vec::new());
    for stretch in stretches {
        let old = old.by_ref().take(stretch.old);
        let new = new.by_ref().take(stretch.new);
        if stretch.is_same {
            out.extend(old.zip(new).map(|(old, new)| T::merge(old, new, deadline)));
        } else {
            pair_off(old.collect(), new.collect(), deadline, &mut out);
        }
    }
    out
}

fn pair_off<T: Version>(old: Vec<T>, new: Vec<T>, deadline: Instant, out: &mut Vec<T>) {
    let words = |it: &T| tokens_of(it).into_iter().collect::<HashSet<_>>();
    let is_only_pair = old.len() == 1 && new.len() == 1;
    let mut new = new.into_iter().map(|it| (words(&it), it)).collect::<Vec<_>>().into_iter();
    for old in old {
        let own = words(&old);
        let is_alike = |(other, new): &(HashSet<u64>, T)| {
            let shared = 2 * own.intersection(other).count();
            old.shape() == new.shape()
                && (is_only_pair || shared as f64 >= ALIKE * (own.len() + other.len()) as f64)
        };
        let Some(at) = new.as_slice().iter().take(REACH).position(is_alike) else {
            out.extend(old.marked(Change::Deleted));
            continue;
        };
        out.extend(new.by_ref().take(at).filter_map(|(_, it)| it.marked(Change::Inserted)));
        out.extend(new.next().map(|(_, new)| T::merge(old, new, deadline)));
    }
    out.extend(new.filter_map(|(_, it)| it.marked(Change::Inserted)));
}

fn tokens_of(version: &impl Version) -> Vec<u64> {
    let mut tokens = Vec::new();
    version.tokens(&mut tokens);
    tokens
}

fn all_marked<T: Version>(all: &mut Vec<T>, change: Change) {
    *all = take(all).into_iter().filter_map(|it| it.marked(change)).collect();
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl Version for Node<'_> {
    fn tokens(&self, out: &mut Vec<u64>) {
        match self {
            Self::Paragraph(paragraph) => {
                paragraph.pieces.iter().for_each(|it| push_tokens(it, out))
            }
            Self::Table(table) => table.rows.iter().for_each(|row| row.tokens(out)),
            Self::Contents { .. } | Self::SectionEnd(_) => {}
        }
    }

    fn shape(&self) -> u64 {
        match self {
            Self::Paragraph(paragraph) => hash((0, paragraph.pieces.is_empty())),
            Self::Table(table) => hash((1, table.style, table.widths.len())),
            Self::Contents { .. } => hash(2),
            Self::SectionEnd(section) => hash((3, section)),
        }
    }

    fn merge(old: Self, new: Self, deadline: Instant) -> Self {
        match (old, new) {
            (Self::Paragraph(old), Self::Paragraph(new)) => {
                Self::Paragraph(merged_paragraph(old, new, deadline))
            }
            (Self::Table(old), Self::Table(mut new)) => {
                new.rows = aligned(old.rows, new.rows, deadline);
                Self::Table(new)
            }
            (_, new) => new,
        }
    }

    /// The contents and the numbering of pages are the new version's, and not tracked.
    fn marked(mut self, change: Change) -> Option<Self> {
        match &mut self {
            Self::Paragraph(paragraph) => {
                paragraph.change = change;
                let pieces = take(&mut paragraph.pieces).into_iter();
                paragraph.pieces = pieces.filter_map(|piece| marked_piece(piece, change)).collect();
            }
            Self::Table(table) => all_marked(&mut table.rows, change),
            _ if change == Change::Deleted => return None,
            _ => {}
        }
        Some(self)
    }
}

impl Version for Row<'_> {
    fn tokens(&self, out: &mut Vec<u64>) {
        self.cells.iter().flat_map(|cell| &cell.nodes).for_each(|node| node.tokens(out));
    }

    fn shape(&self) -> u64 {
        hash(self.cells.iter().map(|cell| cell.columns).collect::<Vec<_>>())
    }

    fn merge(old: Self, mut new: Self, deadline: Instant) -> Self {
        for (old, new) in old.cells.into_iter().zip(&mut new.cells) {
            new.nodes = match (&old.nodes[..], &new.nodes[..]) {
                // A cell's only paragraph stays, even if it is or was empty.
                ([Node::Paragraph(_)], [Node::Paragraph(_)]) => {
                    let pair = old.nodes.into_iter().zip(take(&mut new.nodes));
                    pair.map(|(old, new)| Node::merge(old, new, deadline)).collect()
                }
                _ => aligned(old.nodes, take(&mut new.nodes), deadline),
            };
        }
        new
    }

    fn marked(mut self, change: Change) -> Option<Self> {
        self.change = change;
        self.cells.iter_mut().for_each(|cell| all_marked(&mut cell.nodes, change));
        Some(self)
    }
}

fn merged_paragraph<'a>(
    mut old: Paragraph<'a>,
    mut new: Paragraph<'a>,
    deadline: Instant,
) -> Paragraph<'a> {
    // An item that came or went before this one has opened the list.
    if let (Some(old), Some(new)) = (&mut old.layout.item, &mut new.layout.item) {
        new.is_first &= old.is_first;
        old.is_first = new.is_first;
    }
    new.earlier_layout = Some(old.layout).filter(|layout| *layout != new.layout);
    let [own, other] = [&old, &new].map(|paragraph| {
        let mut tokens = Vec::new();
        paragraph.pieces.iter().for_each(|piece| push_tokens(piece, &mut tokens));
        tokens
    });
    if own != other {
        new.pieces = merged_pieces(old.pieces, new.pieces, deadline);
    }
    new
}

fn merged_pieces<'a>(
    mut old: Vec<Piece<'a>>,
    new: Vec<Piece<'a>>,
    deadline: Instant,
) -> Vec<Piece<'a>> {
    old.retain(|piece| !matches!(piece.content, Content::Bookmark(_)));
    let old = in_words(old);
    let new = in_words(new);
    let keys = |words: &[Piece]| words.iter().map(key).collect::<Vec<_>>();
    let found = stretches(&keys(&old), &keys(&new), deadline);
    // A space that two rewritten phrases happen to share would cut them into many small changes.
    let mut joined = Vec::new();
    let mut at = 0;
    let last = found.len().saturating_sub(1);
    for (index, mut stretch) in found.into_iter().enumerate() {
        let is_space = |piece: &Piece| matches!(&piece.content, Content::Text(text) if text == " ");
        if (1..last).contains(&index) && new[at..at + stretch.new].iter().all(is_space) {
            stretch.is_same = false;
        }
        at += stretch.new;
        push_stretch(&mut joined, stretch);
    }
    let (mut old, mut new, mut out) = (old.into_iter(), new.into_iter(), Vec::new());
    for stretch in joined {
        let old = old.by_ref().take(stretch.old);
        let new = new.by_ref().take(stretch.new);
        if !stretch.is_same {
            let deleted = old.filter_map(|piece| marked_piece(piece, Change::Deleted));
            let inserted = new.filter_map(|piece| marked_piece(piece, Change::Inserted));
            deleted.chain(inserted).for_each(|piece| push_joined(&mut out, piece));
            continue;
        }
        for (old, mut new) in old.zip(new) {
            if let (Content::Note(old), Content::Note(new)) = (old.content, &mut new.content) {
                *new = aligned(old, take(new), deadline);
            }
            push_joined(&mut out, new);
        }
    }
    out
}

/// The old version's anchors are not those of the merged document.
fn marked_piece(mut piece: Piece, change: Change) -> Option<Piece> {
    match &mut piece.content {
        Content::Bookmark(_) => return (change != Change::Deleted).then_some(piece),
        Content::Note(nodes) => all_marked(nodes, change),
        _ => {}
    }
    if change == Change::Deleted {
        piece.face = without_anchor(piece.face);
    }
    Some(Piece { change, ..piece })
}

fn without_anchor(face: Face) -> Face {
    Face { link: face.link.filter(|link| matches!(link, Link::Url(_))), ..face }
}

fn push_tokens(piece: &Piece, out: &mut Vec<u64>) {
    match &piece.content {
        Content::Text(text) => out.extend(words(text).map(|word| word_key(word, piece.face))),
        Content::Note(nodes) => nodes.iter().for_each(|node| node.tokens(out)),
        Content::Bookmark(_) => {}
        _ => out.push(key(piece)),
    }
}

/// Of one word, or of a piece that is no text. Any note matches any other.
fn key(piece: &Piece) -> u64 {
    match &piece.content {
        Content::Text(word) => word_key(word, piece.face),
        Content::Field { result, .. } => hash((0, result)),
        Content::Equation(xml) => hash((1, xml)),
        Content::Picture(drawing) => hash((2, drawing)),
        Content::Note(_) => hash(3),
        Content::NoteNumber => hash(4),
        Content::Bookmark(_) => hash(5),
    }
}

fn word_key(word: &str, face: Face) -> u64 {
    hash((word, without_anchor(face)))
}

/// Words, and every other character by itself.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    let in_word = |c: char| {
        c.is_alphanumeric() && !is_unspaced(c) || matches!(c, '’' | '\u{300}'..='\u{36f}')
    };
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let length = text.len() - text.trim_start_matches(in_word).len();
        let word;
        (word, text) = text.split_at(length.max(first.len_utf8()));
        Some(word)
    })
}

fn in_words(pieces: Vec<Piece>) -> Vec<Piece> {
    let mut split = Vec::new();
    for piece in pieces {
        match &piece.content {
            Content::Text(text) => {
                split.extend(words(text).map(|word| Piece::text(word.to_owned(), piece.face)));
            }
            _ => split.push(piece),
        }
    }
    split
}

fn push_joined<'a>(pieces: &mut Vec<Piece<'a>>, next: Piece<'a>) {
    if let Some(last) =
        pieces.last_mut().filter(|it| it.face == next.face && it.change == next.change)
        && let (Content::Text(text), Content::Text(more)) = (&mut last.content, &next.content)
    {
        Cow::to_mut(text).push_str(more);
    } else {
        pieces.push(next);
    }
}
