//! The checklists of a book.

use std::{ops::Range, sync::LazyLock};

use foldhash::HashSet;
use pulldown_cmark::{Event, Tag, TagEnd};
use regex::Regex;
use serde::Serialize;

use crate::{
    BlockKind, Document,
    document::{Lines, events},
    one_line,
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Checklist {
    pub chapter: Option<String>,
    /// The heading that it stands under, unless that is the chapter's.
    pub heading: Option<String>,
    pub line: usize,
    pub items: Vec<ChecklistItem>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ChecklistItem {
    /// Markdown, on one line.
    pub text: String,
    pub done: bool,
    /// 0, or how many items it stands inside.
    pub depth: usize,
}

/// Lists with task boxes, and lists that a heading or the paragraph before them calls a checklist.
/// A list that repeats an earlier one word for word is left out.
pub fn checklists(markdown: &str) -> Vec<Checklist> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            "(?i)check[ -]?list|prüfliste|liste de (contrôle|vérification)|чек-?лист|清单|\
             lista de (verificación|verificação|comprobación|control)|lista di controllo|\
             チェックリスト|체크리스트",
        )
        .unwrap()
    });
    let document = Document::parse_book(markdown);
    let mut headings = document.headings.iter();
    let mut heading = None;
    let mut named_level = None;
    let mut introduction = "";
    let mut found = Vec::new();
    let mut seen = HashSet::default();
    let mut lines = Lines::new(markdown);
    for block in &document.blocks {
        let text = &markdown[block.range.clone()];
        if block.kind == BlockKind::Heading {
            heading = headings.next();
            if let Some(new) = heading.filter(|&new| Some(new) != document.title.as_ref()) {
                named_level = named_level
                    .filter(|&level| level < new.level)
                    .or(NAME.is_match(&new.text).then_some(new.level));
            }
        } else if block.kind == BlockKind::List {
            let (items, has_boxes) = items(text);
            let wanted = has_boxes || named_level.is_some() || NAME.is_match(introduction);
            let wording: Vec<_> = items.iter().map(|item| item.text.to_lowercase()).collect();
            if wanted && !items.is_empty() && seen.insert(wording) {
                let after =
                    document.chapters.partition_point(|c| c.range.start <= block.range.start);
                let chapter = after.checked_sub(1).map(|index| &document.chapters[index].heading);
                found.push(Checklist {
                    chapter: chapter.map(|heading| heading.text.clone()),
                    heading: chapter
                        .and(heading)
                        .filter(|&h| Some(h) != chapter)
                        .map(|h| h.text.clone()),
                    line: lines.at(block.range.start),
                    items,
                });
            }
        }
        introduction = if block.kind == BlockKind::Paragraph { text } else { "" };
    }
    found
}

/// The first paragraph of each item, and whether any has a box.
fn items(list: &str) -> (Vec<ChecklistItem>, bool) {
    let mut items: Vec<(ChecklistItem, Option<Range<usize>>)> = Vec::new();
    let mut depth = 0;
    let mut open = false;
    let mut has_boxes = false;
    for (event, range) in events(list) {
        match (event, items.last_mut().filter(|_| open)) {
            (Event::Start(Tag::Item), _) => {
                items.push((ChecklistItem { text: String::new(), done: false, depth }, None));
                depth += 1;
                open = true;
            }
            (Event::End(TagEnd::Item), _) => {
                depth -= 1;
                open = false;
            }
            (Event::Start(Tag::Paragraph), _) | (_, None) => {}
            (Event::Start(Tag::List(_) | Tag::CodeBlock(_)) | Event::End(TagEnd::Paragraph), _) => {
                open = false;
            }
            (Event::TaskListMarker(done), Some((item, _))) => {
                item.done = done;
                has_boxes = true;
            }
            (_, Some((_, text))) => text.get_or_insert(range.clone()).end = range.end,
        }
    }
    let worded = items
        .into_iter()
        .filter_map(|(item, range)| Some(ChecklistItem { text: one_line(&list[range?]), ..item }));
    (worded.collect(), has_boxes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_named_lists_and_task_lists_only() {
        let found = checklists(
            "# Checklists for Bakers\n\n## Rye\n\n- a plain list\n\n### Checkliste\n\n\
             1. Weigh the\n   **flour**\n   - twice\n\n## Wheat\n\n- [x] Knead\n\nA checklist:\n\n\
             - Knead\n\n```\n- [ ] code\n```\n",
        );
        let items = |list: &Checklist| -> Vec<_> {
            list.items.iter().map(|item| (item.text.clone(), item.depth, item.done)).collect()
        };
        assert_eq!(found.len(), 2);
        assert_eq!(found[0].heading.as_deref(), Some("Checkliste"));
        assert_eq!(
            items(&found[0]),
            [("Weigh the **flour**".into(), 0, false), ("twice".into(), 1, false)]
        );
        assert_eq!((found[1].chapter.as_deref(), &found[1].heading), (Some("Wheat"), &None));
        assert_eq!(items(&found[1]), [("Knead".into(), 0, true)]);
    }
}
