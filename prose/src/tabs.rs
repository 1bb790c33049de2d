//! Paragraphs that begin with a tab, as a typist's do. Markdown takes them for code.

use std::{borrow::Cow, ops::Range};

use crate::{Block, BlockKind, Document, ends_sentence};

/// In bytes. Verse has tabs too, but no line so long.
const LONGEST_VERSE: usize = 100;

/// `text` at the same length, such that the parser reads each of these paragraphs as one.
pub fn with_typed_paragraphs(text: &str) -> Cow<'_, str> {
    if text.contains('\t') {
        untabbed(text, &typed_passages(&Document::parse(text))).into()
    } else {
        text.into()
    }
}

/// Each run of such paragraphs, in order.
pub(crate) fn typed_passages(document: &Document) -> Vec<Range<usize>> {
    let mut passages: Vec<Range<usize>> = Vec::new();
    for (index, block) in document.blocks.iter().enumerate() {
        let is_taken = passages.last().is_some_and(|last| last.end > block.range.start);
        passages.extend(match block.kind {
            BlockKind::Code => taken_for_code(document.text, block, document.blocks.get(index + 1)),
            BlockKind::Paragraph if !is_taken => after_flush_paragraph(document.text, block),
            _ => None,
        });
    }
    passages
}

fn taken_for_code(text: &str, block: &Block, next: Option<&Block>) -> Option<Range<usize>> {
    // Only the first line of a wrapped paragraph has the tab.
    let rest = next
        .filter(|next| next.kind == BlockKind::Paragraph && next.range.start == block.range.end);
    let passage = block.range.start..rest.unwrap_or(block).range.end;
    let typed = &text[passage.clone()];
    (typed.starts_with('\t') && is_mostly_sentences(typed)).then_some(passage)
}

/// A scene's first paragraph often has no tab, and Markdown joins the others to it.
fn after_flush_paragraph(text: &str, block: &Block) -> Option<Range<usize>> {
    let joined = &text[block.range.clone()];
    let first_tab = block.range.start + joined.find("\n\t")? + 1;
    let is_prose = joined.split("\n\t").any(|paragraph| paragraph.len() > LONGEST_VERSE);
    (is_prose && is_mostly_sentences(joined)).then_some(first_tab..block.range.end)
}

/// `text` with a carriage return for the tab of each paragraph in `passages`. To the parser that is
/// an empty line, while offsets and line numbers stay as they were.
pub(crate) fn untabbed(text: &str, passages: &[Range<usize>]) -> String {
    let mut untabbed = String::with_capacity(text.len());
    for passage in passages {
        untabbed.push_str(&text[untabbed.len()..passage.start]);
        untabbed.push('\r');
        untabbed.push_str(&text[passage.start + 1..passage.end].replace("\n\t", "\n\r"));
    }
    untabbed.push_str(&text[untabbed.len()..]);
    untabbed
}

fn is_mostly_sentences(passage: &str) -> bool {
    let paragraphs = || passage.split("\n\t").map(str::trim).filter(|text| !text.is_empty());
    let is_sentence = |text: &&str| !text.starts_with(char::is_lowercase) && ends_sentence(text);
    paragraphs().filter(is_sentence).count() * 2 > paragraphs().count()
}
