//! Paragraphs that begin with a tab, as a typist's do. Markdown takes them for code.

use std::ops::Range;

use crate::{BlockKind, Document, ends_sentence};

/// Each run of such paragraphs, in order.
pub(super) fn typed_passages(document: &Document) -> Vec<Range<usize>> {
    let mut passages = Vec::new();
    for (index, block) in document.blocks.iter().enumerate() {
        if block.kind != BlockKind::Code || !document.text[block.range.start..].starts_with('\t') {
            continue;
        }
        // Only the first line of a wrapped paragraph has the tab.
        let rest = document.blocks.get(index + 1).filter(|next| {
            next.kind == BlockKind::Paragraph && next.range.start == block.range.end
        });
        let passage = block.range.start..rest.unwrap_or(block).range.end;
        if is_mostly_sentences(&document.text[passage.clone()]) {
            passages.push(passage);
        }
    }
    passages
}

/// `text` with a carriage return for the tab of each paragraph in `passages`. To the parser that is
/// an empty line, while offsets and line numbers stay as they were.
pub(super) fn untabbed(text: &str, passages: &[Range<usize>]) -> String {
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
