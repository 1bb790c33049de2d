//! What authors mean by how they lay a book out, in any format.

use std::{collections::BTreeSet, mem::take};

use xsarena_prose::{Label, Matter, Unit};

use super::{
    content::{Block, Content, Face, Frame, Height, Kind, Piece, Remark, push_text, trim},
    title_page,
};

/// What one file holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Book,
    /// Its byline stays in the text, since each chapter may have an author of its own.
    Chapter,
}

pub(super) fn tidy(content: &mut Content, extent: Extent) {
    for note in &mut content.notes {
        *note = joined(take(note));
        note.retain(|block| !matches!(block.kind, Kind::Gap | Kind::PageBreak));
    }
    let mut blocks = joined(take(&mut content.blocks));
    for _ in 0..mark_scene_breaks(&mut blocks) {
        content.remarks.add(Remark::GapAsSceneBreak);
    }
    blocks.retain(|block| !matches!(block.kind, Kind::Gap | Kind::PageBreak));
    let has_title_page = title_page::take(&mut blocks, &mut content.about);
    if has_title_page && extent == Extent::Book {
        title_page::take_byline(&mut blocks, &mut content.about);
        title_page::head_dedication(&mut blocks);
    }
    let mut blocks = without_idle_rules(with_whole_headings(blocks));
    // The heading of the notes has nothing under it once they are footnotes.
    let heads_notes = |block: &mut Block| {
        matches!(block.kind, Kind::Heading(_)) && block.text().to_lowercase().ends_with("notes")
    };
    if !content.notes.is_empty() {
        blocks.pop_if(heads_notes);
    }
    rank_headings(&mut blocks, 1);
    if has_lone_chapter(&blocks, has_title_page) {
        rank_headings(&mut blocks, 2);
    }
    content.blocks = blocks;
}

/// Whether a line is a scene break, as `* * *`, `#` or `⁂` is.
pub(super) fn is_ornament(line: &str) -> bool {
    let marks = || line.chars().filter(|c| !c.is_whitespace());
    let count = marks().take(100).count();
    count > 0 && marks().all(|c| "*#~•·∗⁂❦❧◆◇♦✦✧✱✻❖★☆＊※§".contains(c))
        || count > 2 && marks().all(|c| "-_=—–─+".contains(c))
}

/// Joins lines of verse, and a picture with its caption.
fn joined(blocks: Vec<Block>) -> Vec<Block> {
    let mut kept: Vec<Block> = Vec::with_capacity(blocks.len());
    for mut block in blocks {
        clean(&mut block);
        let Some(last) = kept.last_mut().filter(|last| last.frames == block.frames) else {
            kept.push(block);
            continue;
        };
        match (&last.kind, &block.kind, &mut last.pieces[..]) {
            (Kind::Verse, Kind::Verse, _) => {
                last.pieces.push(Piece::Break);
                last.pieces.append(&mut block.pieces);
            }
            (Kind::Gap, Kind::Gap, _) => {}
            (Kind::Paragraph, Kind::Caption, [Piece::Picture { caption, .. }])
                if block.pieces.iter().all(|piece| matches!(piece, Piece::Text(..))) =>
            {
                *caption = block.text();
            }
            _ => kept.push(block),
        }
    }
    kept
}

fn clean(block: &mut Block) {
    if matches!(block.kind, Kind::Code(_) | Kind::Table(_) | Kind::Rule | Kind::PageBreak) {
        return;
    }
    trim(&mut block.pieces);
    let pieces = &mut block.pieces;
    let is_note = |piece: Option<&Piece>| matches!(piece, Some(Piece::Note(..)));
    let parts_notes = |at: usize| {
        matches!(&pieces[at], Piece::Text(text, face) if text == "," && face.height == Height::Raised)
            && at > 0
            && is_note(pieces.get(at - 1))
            && is_note(pieces.get(at + 1))
    };
    let mut commas = (0..pieces.len()).map(parts_notes).collect::<Vec<_>>().into_iter();
    pieces.retain(|_| commas.next() != Some(true));
    let is_text = pieces.iter().all(|piece| matches!(piece, Piece::Text(_, face) if !face.code));
    if pieces.is_empty() {
        block.kind = Kind::Gap;
    } else if is_text && !is_listed(block) && is_ornament(&block.text()) {
        block.kind = Kind::Rule;
        block.pieces.clear();
    }
}

fn is_listed(block: &Block) -> bool {
    matches!(block.frames.last(), Some(Frame::Item { .. }))
}

/// An empty line amid the story is a scene break, unless the author leaves one after any paragraph.
fn mark_scene_breaks(blocks: &mut [Block]) -> usize {
    let is_story = |block: &Block| {
        block.kind == Kind::Paragraph
            && block.frames.is_empty()
            && matches!(block.pieces.last(), Some(Piece::Text(text, face))
                if !face.bold && text.ends_with(['.', '!', '?', '…', '"', '”', '’', '»', '。', '」']))
            && !block.is_label()
    };
    let between = |at: &usize| {
        blocks[*at].kind == Kind::Gap && is_story(&blocks[at - 1]) && is_story(&blocks[at + 1])
    };
    let gaps: Vec<_> = (1..blocks.len().saturating_sub(1)).filter(between).collect();
    let unspaced = blocks.windows(2).filter(|pair| pair.iter().all(is_story)).count();
    if gaps.len() * 2 > unspaced {
        return 0;
    }
    for &at in &gaps {
        blocks[at].kind = Kind::Rule;
    }
    gaps.len()
}

/// A chapter's number and its title are one heading, though they were set on two lines.
fn with_whole_headings(blocks: Vec<Block>) -> Vec<Block> {
    let mut kept: Vec<Block> = Vec::with_capacity(blocks.len());
    for mut block in blocks {
        if block.kind == Kind::Title {
            block.kind = Kind::Heading(0);
        }
        let is_heading = matches!(block.kind, Kind::Heading(_));
        let continues = |last: &Block| {
            matches!(last.kind, Kind::Heading(_))
                && (last.kind == block.kind || block.kind == Kind::Subtitle)
                && Label::parse(&last.text())
                    .is_some_and(|label| label.title.is_empty() && label.unit != Some(Unit::Part))
                && Label::parse(&block.text()).is_none()
                && Matter::named(&block.text()).is_none()
        };
        match kept.last_mut() {
            Some(last) if continues(last) => {
                last.pieces.push(Piece::Break);
                last.pieces.append(&mut block.pieces);
                flatten(last);
            }
            _ => {
                if is_heading {
                    flatten(&mut block);
                }
                kept.push(block);
            }
        }
    }
    // A heading that holds only a picture is none.
    for block in kept.iter_mut().filter(|block| matches!(block.kind, Kind::Heading(_))) {
        if block.text().trim().is_empty() {
            block.kind = Kind::Paragraph;
        }
    }
    kept
}

/// Puts a heading on one line, without the emphasis that only made it look like one.
fn flatten(heading: &mut Block) {
    let is_slanted =
        heading.pieces.iter().all(|piece| !matches!(piece, Piece::Text(_, face) if !face.italic));
    let mut is_first_break = true;
    for piece in take(&mut heading.pieces) {
        match piece {
            Piece::Text(text, face) => {
                let face = Face { bold: false, italic: face.italic && !is_slanted, ..face };
                push_text(&mut heading.pieces, &text, &face);
            }
            Piece::Break => {
                let so_far = if take(&mut is_first_break) { heading.text() } else { String::new() };
                let label = Label::parse(&so_far).filter(|label| label.text() == so_far.trim());
                let mark = match label {
                    _ if so_far.ends_with(xsarena_prose::is_unspaced) => " ",
                    Some(label) if label.unit.is_none() => ". ",
                    Some(_) => ": ",
                    None => " ",
                };
                if let Some(Piece::Text(last, _)) = heading.pieces.last_mut() {
                    last.truncate(last.trim_end().len());
                }
                push_text(&mut heading.pieces, mark, &Face::default());
            }
            piece => heading.pieces.push(piece),
        }
    }
}

/// A rule before a heading, or at either end, only stood for a new page.
fn without_idle_rules(blocks: Vec<Block>) -> Vec<Block> {
    let mut kept: Vec<Block> = Vec::with_capacity(blocks.len());
    for block in blocks {
        if block.kind == Kind::Rule || matches!(block.kind, Kind::Heading(..=2)) {
            kept.pop_if(|last| last.kind == Kind::Rule);
        }
        if block.kind != Kind::Rule || !kept.is_empty() {
            kept.push(block);
        }
    }
    kept.pop_if(|last| last.kind == Kind::Rule);
    kept
}

/// Whether the only heading of level 1 is a chapter's. In Markdown it would be the book's title.
fn has_lone_chapter(blocks: &[Block], has_title_page: bool) -> bool {
    let unit = |block: &Block| Label::parse(&block.text())?.unit;
    let headings = blocks.iter().filter(|block| matches!(block.kind, Kind::Heading(_)));
    let (top, below): (Vec<_>, Vec<_>) = headings.partition(|block| block.kind == Kind::Heading(1));
    let [only] = top[..] else { return false };
    match unit(only) {
        Some(unit) => unit == Unit::Chapter,
        None => has_title_page && below.iter().all(|block| unit(block) != Some(Unit::Chapter)),
    }
}

/// Numbers the levels that are in use from `highest`.
fn rank_headings(blocks: &mut [Block], highest: usize) {
    let level =
        |block: &Block| if let Kind::Heading(level) = block.kind { Some(level) } else { None };
    // A preface is set as a chapter is, but stands outside the parts that follow it.
    let first_part = blocks.iter().position(|block| level(block) == Some(0)).unwrap_or(0);
    for block in blocks[..first_part].iter_mut().filter(|block| level(block) == Some(1)) {
        if Matter::named(&block.text()).is_some() {
            block.kind = Kind::Heading(0);
        }
    }
    let used: BTreeSet<u8> = blocks.iter().filter_map(level).collect();
    for block in blocks {
        if let Kind::Heading(level) = &mut block.kind {
            *level = (highest + used.range(..*level).count()).min(6) as u8;
        }
    }
}
