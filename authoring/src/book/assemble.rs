//! Putting the sections together, under the outline's headings.

use super::{draft::Draft, existing::Existing, gap, write::Writer};
use crate::text::newline_of;

/// The title, and every section that has any text yet.
pub(super) fn book(writer: &Writer) -> String {
    let size: usize = writer.drafts.iter().map(|draft| draft.text.len() + 100).sum();
    let mut book = String::with_capacity(size);
    book.extend(["# ", &writer.title, "\n"]);
    let mut current = None;
    for (index, draft) in written(writer) {
        let (chapter, section) = writer.entry(index);
        if current.replace(draft.chapter) != Some(draft.chapter) {
            push_heading(&mut book, 2, &chapter.title);
        }
        if !chapter.is_undivided() {
            push_heading(&mut book, 3, &section.title);
        }
        book.push('\n');
        push_body(&mut book, &draft.text, draft);
    }
    book
}

/// The manuscript with the new sections put in. Nothing of it is changed or removed.
pub(super) fn continued(writer: &Writer, existing: &Existing) -> String {
    let newline = newline_of(&existing.text);
    let mut additions: Vec<_> = written(writer)
        .filter_map(|(index, draft)| Some((draft.placement?, index, draft)))
        .collect();
    additions.sort_by_key(|(placement, ..)| placement.at);
    let mut book = String::new();
    let mut copied = 0;
    for (placement, index, draft) in additions {
        let (chapter, section) = writer.entry(index);
        let mut addition = String::new();
        book.push_str(&existing.text[copied..placement.at]);
        copied = placement.at;
        if placement.resumes && draft.gap.is_some() {
            continue;
        }
        if placement.resumes {
            let is_spaced = book.ends_with(char::is_whitespace);
            let text = if is_spaced { draft.text.trim_start() } else { &draft.text };
            push_body(&mut addition, text, draft);
            book.push_str(&addition.replace('\n', newline));
            continue;
        }
        if placement.needs_chapter_heading {
            addition.extend(["\n", &existing.chapter_heading(&chapter.title), "\n"]);
        }
        match existing.scene_break() {
            _ if !placement.needs_section_heading => {}
            None => push_heading(&mut addition, existing.section_level(), &section.title),
            Some(_) if placement.needs_chapter_heading => {}
            Some(scene_break) => addition.extend(["\n", scene_break, "\n"]),
        }
        addition.push('\n');
        push_body(&mut addition, &draft.text, draft);
        if copied < existing.text.len() {
            addition.push('\n');
        }
        let breaks = book[book.trim_end().len()..].matches('\n').count();
        book.push_str(&newline.repeat(2usize.saturating_sub(breaks)));
        book.push_str(&addition.trim_start().replace('\n', newline));
    }
    book + &existing.text[copied..]
}

fn written(writer: &Writer) -> impl Iterator<Item = (usize, &Draft)> {
    writer
        .drafts
        .iter()
        .enumerate()
        .filter(|(_, draft)| !draft.text.is_empty() || draft.gap.is_some())
}

fn push_heading(book: &mut String, level: usize, title: &str) {
    book.extend(["\n", &"######"[..level.min(6)], " ", title, "\n"]);
}

fn push_body(book: &mut String, text: &str, draft: &Draft) {
    if let Some(why) = &draft.gap {
        book.push_str(&gap::mark(why));
    }
    book.extend([text, "\n"]);
    if !draft.footnotes.is_empty() {
        book.extend(["\n", &draft.footnotes, "\n"]);
    }
}
