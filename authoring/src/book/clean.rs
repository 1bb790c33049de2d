//! Turning a reply into the body of a section: no markers, and no headings but its own minor ones.

use xsarena_prose::{Label, ends_sentence, is_unspaced};

use crate::text::{Fence, lines, title_key};

/// A sub-heading stands below the book's `###` sections.
const SUB_HEADING_LEVEL: usize = 4;
/// Those of our prompts.
const TAGS: [&str; 6] = ["outline", "sources", "notes", "sample", "written", "text"];
/// A line in one of these names a part of the book, and is not part of it.
const NAMING_TAGS: [&str; 7] =
    ["chapter", "section", "title", "outline", "references", "sources", "source"];
/// How a request's lines begin, which a weak model copies.
const REQUEST_LABELS: [&str; 6] = [
    "Place in the book: ",
    "Already explained: ",
    "To introduce: ",
    "To pick up: ",
    "To cover: ",
    "The author asks: ",
];
const MAX_MARKER_BYTES: usize = 400;
const MAX_TITLE_BYTES: usize = 300;
const MAX_VERSE_BYTES: usize = 160;
const OPENING_QUOTES: [char; 8] = ['"', '“', '„', '«', '»', '「', '『', '—'];

#[derive(Default)]
pub(super) struct Cleaned {
    pub text: String,
    /// What a `NEXT:` line said.
    pub hint: Option<String>,
}

/// The headings around the text, which the book supplies itself.
pub(super) struct Titles<'a> {
    /// Of the section, its chapter and the book.
    pub own: &'a [&'a str],
    /// A model that reaches this heading has run on into another writer's section.
    pub next: Option<&'a str>,
}

enum Line<'a> {
    Text(&'a str),
    Heading(usize, &'a str),
}

/// `reply` has been through the gate. `fence` is the state at the end of the text that this reply continues.
pub(super) fn clean(reply: &str, titles: &Titles, mut fence: Fence) -> Cleaned {
    let mut kept: Vec<Line> = Vec::with_capacity(32);
    let mut hint = None;
    let mut after_text = false;
    let is_own = |title: &str| {
        let key = title_key(title);
        titles.own.iter().any(|own| title_key(own) == key)
    };
    for line in lines(reply) {
        let line = line.strip_suffix('\r').unwrap_or(line);
        let follows_text = std::mem::take(&mut after_text);
        if fence.is_code(line) {
            kept.push(Line::Text(line));
        } else if line.trim().is_empty() {
            if !matches!(kept.last(), None | Some(Line::Text(""))) {
                kept.push(Line::Text(""));
            }
        } else if imitates_request(line, is_own) {
            continue;
        } else if let Some(said) = marker(line) {
            hint = Some(said).filter(|said| !said.is_empty()).map(String::from).or(hint);
        } else if let Some((level, title)) =
            heading(line).or_else(|| underlined(line, follows_text, &mut kept))
        {
            let repeats_outline = is_own(title) || is_labelled(title) && level < SUB_HEADING_LEVEL;
            if !kept.is_empty()
                && !is_own(title)
                && titles.next.is_some_and(|next| title_key(next) == title_key(title))
            {
                break;
            }
            // At the very top, a major heading is the model's own name for the section.
            if !(repeats_outline
                || title.is_empty()
                || kept.is_empty() && level < SUB_HEADING_LEVEL)
            {
                kept.push(Line::Heading(level, title));
            }
        } else if !(kept.is_empty() && is_title_line(line, is_own)) {
            kept.push(Line::Text(line));
            after_text = true;
        }
    }
    while matches!(kept.last(), Some(Line::Heading(..) | Line::Text("" | "---"))) {
        kept.pop();
    }
    if is_one_paragraph_a_line(&kept) {
        kept = spaced(kept);
    }
    Cleaned { text: demoted(&kept, reply.len()), hint }
}

/// A line that is only `NEXT: …` or an end mark or a stray tag, in any emphasis, and what it says.
fn marker(line: &str) -> Option<&str> {
    if line.len() > MAX_MARKER_BYTES || line.starts_with("    ") {
        return None;
    }
    let dress = ['*', '_', '`', '#', '>', ' ', '\t'];
    let bare = line.trim_matches(dress);
    let tag = line.trim().strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    let is_tag = tag.is_some_and(|tag| TAGS.contains(&tag.trim_start_matches('/')));
    if is_tag || ["[END]", "END"].contains(&bare) {
        return Some("");
    }
    let (word, rest) = bare.trim_start_matches(['[', '(']).split_at_checked("NEXT".len())?;
    let said = rest.trim_start_matches(dress).strip_prefix([':', '：'])?.trim_matches(dress);
    // "Next: add the salt." is an instruction to the reader.
    let bracketed =
        said.starts_with('[') && said.trim_end_matches('.').ends_with(']') || bare.starts_with('[');
    (word == "NEXT" || word.eq_ignore_ascii_case("next") && bracketed)
        .then(|| said.trim_matches(['[', ']', ')', '.', ' ', '*']))
}

fn imitates_request(line: &str, is_own: impl Fn(&str) -> bool) -> bool {
    let line = line.trim_end();
    let inside = |open, close| line.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
    let tag = inside('<', '>').and_then(|rest| rest.trim_start_matches('/').split('>').next());
    REQUEST_LABELS.iter().any(|label| line.starts_with(label))
        || line.len() <= MAX_MARKER_BYTES
            && (tag.is_some_and(|tag| NAMING_TAGS.contains(&tag))
                || inside('[', ']').is_some_and(is_own))
}

fn heading(line: &str) -> Option<(usize, &str)> {
    let marked = line.trim_start_matches(' ');
    let title = marked.trim_start_matches('#');
    let level = marked.len() - title.len();
    let is_heading = (1..=6).contains(&level)
        && line.len() - marked.len() < 4
        && (title.is_empty() || title.starts_with([' ', '\t']));
    is_heading.then(|| (level, title.trim()))
}

/// Takes back the line above a row of `=` or `-`, which Markdown would read as a major heading.
fn underlined<'a>(
    line: &str,
    follows_text: bool,
    kept: &mut Vec<Line<'a>>,
) -> Option<(usize, &'a str)> {
    if line.starts_with("    ") || line.starts_with('\t') {
        return None;
    }
    let line = line.trim();
    let level = ['=', '-'].iter().position(|&mark| line.chars().all(|c| c == mark))? + 1;
    if !follows_text {
        return None;
    }
    match kept[..] {
        [Line::Text(title)] | [.., Line::Text("") | Line::Heading(..), Line::Text(title)]
            if title.len() < 100 && !title.ends_with('.') =>
        {
            kept.pop();
            Some((level, title.trim()))
        }
        // It is a rule or a scene break, and must not make a heading of the paragraph.
        _ => {
            kept.push(Line::Text(""));
            None
        }
    }
}

/// A first line that names the section without being marked as a heading.
fn is_title_line(line: &str, is_own: impl Fn(&str) -> bool) -> bool {
    if line.len() > MAX_TITLE_BYTES {
        return false;
    }
    let bare = line.trim_matches(['*', '_', ' ']);
    let named = ["Title:", "Section:", "Chapter:", "Previously:", "<<"]
        .iter()
        .any(|label| bare.starts_with(label));
    named || is_own(bare) || is_labelled(bare) && !ends_sentence(bare)
}

/// As in `Chapter 3` or `第三章`, or `Section 2.1`.
fn is_labelled(title: &str) -> bool {
    let label = Label::parse(title.trim_matches(['*', '_', ' ', '【', '】']));
    label.is_some_and(|label| label.unit.is_some() && !label.runs_on())
        || crate::outline::is_labelled(title)
}

/// Whether paragraphs are set apart by single line breaks, which Markdown would run together. That
/// is usual in Chinese and Japanese. Verse has lines of one length, or lines that end no sentence.
fn is_one_paragraph_a_line(kept: &[Line]) -> bool {
    let mut pairs = kept.windows(2).filter_map(|pair| match pair {
        [Line::Text(first), Line::Text(second)] if !first.is_empty() && !second.is_empty() => {
            Some((*first, *second))
        }
        _ => None,
    });
    let is_paragraph = |line: &str| {
        let line = line.trim_start_matches('\u{3000}');
        let opens = line.starts_with(|c: char| c.is_alphabetic() || OPENING_QUOTES.contains(&c));
        opens && (ends_sentence(line) || line.ends_with(['：', '」', '”', '—']))
    };
    let is_dense = !kept.iter().any(|line| matches!(line, Line::Text("")));
    let mut is_prose = false;
    let are_paragraphs = pairs.all(|(first, second)| {
        let is_long = first.len().max(second.len()) > MAX_VERSE_BYTES;
        let is_spoken = first.starts_with(OPENING_QUOTES) || second.starts_with(OPENING_QUOTES);
        is_prose |= if first.contains(is_unspaced) {
            is_long || is_spoken || is_dense && first.len() != second.len()
        } else {
            is_long && is_dense
        };
        is_paragraph(first) && is_paragraph(second)
    });
    are_paragraphs && is_prose
}

fn spaced(kept: Vec<Line>) -> Vec<Line> {
    let mut spaced = Vec::with_capacity(kept.len() * 2);
    for line in kept {
        let has_text = |line: &Line| matches!(line, Line::Text(text) if !text.is_empty());
        if has_text(&line) && spaced.last().is_some_and(has_text) {
            spaced.push(Line::Text(""));
        }
        spaced.push(line);
    }
    spaced
}

fn demoted(lines: &[Line], capacity: usize) -> String {
    let level = |line: &Line| if let Line::Heading(level, _) = line { Some(*level) } else { None };
    let top = lines.iter().filter_map(level).min().unwrap_or(SUB_HEADING_LEVEL);
    let mut text = String::with_capacity(capacity);
    for line in lines {
        match line {
            Line::Text(line) => text.push_str(line),
            Line::Heading(level, title) => {
                text.extend([&"######"[..(level - top + SUB_HEADING_LEVEL).min(6)], " ", title]);
            }
        }
        text.push('\n');
    }
    text.truncate(text.trim_end().len());
    text
}
