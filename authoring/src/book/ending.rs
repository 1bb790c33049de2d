//! What closes a section and must stay last: its exercises, answers, references and glossary.

use super::{apparatus, length::drop_unfinished};
use crate::{
    gate,
    text::{Fence, placed_lines},
};

const CLOSING_BLOCKS: [&str; 6] = ["#exr-", "#sol-", "exercise", "answer", "solution", "glossary"];
/// More text than this after an exercise shows that the section goes on.
const LONGEST_FAREWELL: usize = 300;
/// The level of a line in bold, which any heading outranks.
const LABEL_LEVEL: usize = 7;

/// The body of a section, and its ending. Either may be empty.
pub(super) fn split(text: &str) -> (&str, &str) {
    let Some(start) = start_of(text) else { return (text, "") };
    let body = text[..start].trim_end();
    // "Try these:" belongs to what it introduces.
    match body.rfind("\n\n") {
        Some(at) if body.ends_with(':') && !body.ends_with(":::") => {
            (&text[..at], text[at..].trim_start())
        }
        _ => (body, &text[start..]),
    }
}

/// The text before a glossary that ends it, and that glossary with the space before it.
pub(super) fn split_glossary(text: &str) -> (&str, &str) {
    let opening = text.strip_suffix("\n:::").and_then(|open| open.rfind("\n:::"));
    match opening {
        Some(at) if block_name(&text[at + 1..]).starts_with("glossary") => {
            text.split_at(text[..at].trim_end().len())
        }
        _ => (text, ""),
    }
}

/// Puts `ending` back after a body that was lengthened, and before any ending that came with the new
/// text. A body that was cut off cannot be resumed from there, so it is closed.
pub(super) fn restore(mut lengthened: String, ending: &str, is_cut_off: bool) -> String {
    if is_cut_off {
        drop_unfinished(&mut lengthened);
    }
    if let Some(closing) = Fence::after(&lengthened).closing() {
        lengthened.extend(["\n", &closing]);
    }
    apparatus::close_divisions(&mut lengthened);
    let (body, further) = split(&lengthened);
    [body, ending, further].join("\n\n").trim().into()
}

fn start_of(text: &str) -> Option<usize> {
    let mut fence = Fence::default();
    let mut start = None;
    // That of the heading under which all is part of the ending.
    let mut closing_level: Option<usize> = None;
    let mut open_blocks = 0usize;
    let mut bytes_after = 0;
    for (at, line) in placed_lines(text) {
        let is_code = fence.is_code(line);
        if !is_code && line.starts_with(":::") {
            let name = block_name(line);
            if open_blocks == 0 && CLOSING_BLOCKS.iter().any(|block| name.starts_with(block)) {
                start = start.or(Some(at));
                bytes_after = 0;
            }
            open_blocks =
                if name.is_empty() { open_blocks.saturating_sub(1) } else { open_blocks + 1 };
            continue;
        }
        if open_blocks > 0 {
            continue;
        }
        let level = if is_code { None } else { heading_level(line) };
        match (level, closing_level) {
            (Some(level), _) if gate::heads_exercises(line) || gate::heads_references(line) => {
                start = start.or(Some(at));
                closing_level = closing_level.or(Some(level));
            }
            (Some(level), Some(closing)) if level > closing || level == LABEL_LEVEL => {}
            (Some(level), _) if level < LABEL_LEVEL => {
                start = None;
                closing_level = None;
            }
            (_, Some(_)) => {}
            (_, None) => {
                bytes_after += line.len();
                start = start.filter(|_| bytes_after <= LONGEST_FAREWELL);
            }
        }
    }
    start
}

fn heading_level(line: &str) -> Option<usize> {
    match line.len() - line.trim_start_matches('#').len() {
        0 => (line.starts_with("**") || line.ends_with([':', '：'])).then_some(LABEL_LEVEL),
        level => Some(level),
    }
}

/// What follows a row of colons, from its first class or id on.
fn block_name(line: &str) -> &str {
    line.trim_start_matches([':', ' ', '{', '.']).trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ending_is_what_no_teaching_follows() {
        let exercise = "::: {#exr-a}\nWhy?\n:::";
        let going_on = format!("{exercise}\n\n{}", "Rye is sour. ".repeat(30));
        for (body, ending) in [
            ("Rye.", "#### Exercises\n\n**1.1** Why?\n\n##### Hard\n\nHow?\n\n#### Answers\n\nSo."),
            ("Rye.", "**Aufgaben**\n\n1. Warum?"),
            ("Rye.", "Try these:\n\n::: {#exr-a}\nWhy?\n:::\n\nGood luck."),
            ("::: {.callout-tip}\nWait.\n:::", exercise),
            (
                "#### Exercises\n\nWhy?\n\n#### Oats\n\nMild.",
                "::: {.glossary}\nOat\n: A grain.\n:::",
            ),
            ("Rye.\n\n```sh\n# Exercises\n```", ""),
            (going_on.trim(), ""),
        ] {
            assert_eq!(split(format!("{body}\n\n{ending}").trim()), (body, ending));
        }
    }
}
