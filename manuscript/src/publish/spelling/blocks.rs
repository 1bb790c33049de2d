//! The islands that are blocks: the fences of divs and the headings inside them, HTML, and the
//! captions of tables.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    Div, FILLER, Fault, Frame, Island, Mark, Whole, line_end, margin,
    survey::{Survey, holding, indent},
    unquoted,
};

/// A line that looks like the start of a div or, without one, like its end.
pub(super) struct Fence {
    range: Range<usize>,
    div: Option<Div>,
}

pub(super) fn fences(text: &str) -> Vec<Fence> {
    let fence = |start: usize| {
        margin(text, start)?;
        let range = start..line_end(text, start);
        let header = text[range.clone()].trim_matches(|c: char| c == ':' || c.is_whitespace());
        let div = if header.is_empty() { None } else { Some(Div::parse(header)?) };
        Some(Fence { range, div })
    };
    memchr::memmem::find_iter(text.as_bytes(), ":::").filter_map(fence).collect()
}

/// Whether the parser would take the colon at `at` for the start of a definition, as Pandoc would
/// not.
pub(super) fn is_false_definition(text: &str, at: usize) -> bool {
    let is_set_off = text[at + 1..].starts_with([' ', '\t']);
    !is_set_off && margin(text, at).is_some()
}

/// `text` for the survey, with rules for fences.
pub(super) fn without_colons<'t>(text: &'t str, fences: &[Fence]) -> Cow<'t, str> {
    let mut covered = Cow::Borrowed(text);
    for at in memchr::memchr_iter(b':', text.as_bytes()) {
        if is_false_definition(text, at) {
            covered.to_mut().replace_range(at..=at, FILLER.encode_utf8(&mut [0; 4]));
        }
    }
    for Fence { range, .. } in fences {
        let rule = "___".to_owned() + &" ".repeat(range.len() - 3);
        covered.to_mut().replace_range(range.clone(), &rule);
    }
    covered
}

/// In order.
pub(super) fn islands(
    text: &str,
    mut fences: Vec<Fence>,
    survey: &Survey,
    faults: &mut Vec<Fault>,
) -> Vec<Island> {
    fences.retain(|Fence { range, .. }| {
        let html = holding(&survey.html, range.start);
        survey.rules.binary_search(&range.start).is_ok()
            || html.is_some_and(|html| !is_raw(&text[html.clone()]))
    });
    let mut islands = html(text, &fences, survey);
    let holds_table = |html: &&Island| TABLE_END.is_match(&text[html.range.clone()]);
    let unseen = unseen_tables(text, survey);
    let tables = islands.iter().filter(holds_table).map(|html| &html.range);
    let tables = tables.chain(&survey.tables).chain(&unseen);
    let captions: Vec<_> = tables.flat_map(|table| captions(text, table)).flatten().collect();
    islands.extend(captions);
    // A manuscript's sign for a new scene is an empty heading to the parser.
    for heading in survey.headings.iter().filter(|it| text[it.start..].starts_with("#\n\n")) {
        islands.push(Island { range: heading.start..heading.start + 1, mark: Mark::Letter });
    }
    islands.extend(divs(text, fences, survey, faults));
    islands.sort_by_key(|island| island.range.start);
    let mut end = 0;
    islands.retain(|Island { range, mark }| {
        let has_room = range.len() >= "___".len() || !matches!(mark, Mark::Block(_));
        let is_apart = range.start >= end && has_room;
        if is_apart {
            end = range.end;
        }
        is_apart
    });
    islands
}

static TABLE_END: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?i-u)</table>").unwrap());

/// Whether a block of HTML goes on to its own end, whatever it holds.
pub(crate) fn is_raw(html: &str) -> bool {
    let start = html.trim_start().chars().take(10).collect::<String>().to_lowercase();
    ["<!", "<?", "<pre", "<script", "<style", "<textarea"].iter().any(|raw| start.starts_with(raw))
}

/// A block of HTML ends at a fence, and a table goes on past empty lines.
fn html(text: &str, fences: &[Fence], survey: &Survey) -> Vec<Island> {
    static TABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i-u)<table[\s>]").unwrap());
    let mut islands: Vec<Island> = Vec::new();
    let mut has_table_end = true;
    for block in &survey.html {
        let start = block.start + indent(&text[block.clone()]);
        let mut end = block.end;
        if islands.last().is_some_and(|last| start < last.range.end) {
            continue;
        }
        let html = &text[start..end];
        if has_table_end && !is_raw(html) && TABLE.is_match(html) && !TABLE_END.is_match(html) {
            let found = TABLE_END.find_at(text, end);
            has_table_end = found.is_some();
            end = found.map_or(end, |found| line_end(text, found.end()));
        }
        let fence = fences.get(fences.partition_point(|fence| fence.range.start < start));
        if let Some(fence) = fence.filter(|fence| fence.range.start < end) {
            end = fence.range.start - margin(text, fence.range.start).map_or(0, str::len);
        }
        let range = start..start + text[start..end].trim_end().len();
        islands.push(whole(range.clone(), Whole::Html(unquoted(text, range))));
    }
    islands
}

/// Those that the survey missed, because the bars of a formula were counted in their first row.
fn unseen_tables(text: &str, survey: &Survey) -> Vec<Range<usize>> {
    static TABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\|.*\$.*\n\|[-|: ]+(?:\n\|.*)*").unwrap());
    if !text.contains('$') || !text.contains("\n|") {
        return Vec::new();
    }
    let is_unseen = |table: &Range<usize>| {
        holding(&survey.tables, table.start).or(survey.verbatim_at(table.start)).is_none()
    };
    TABLE.find_iter(text).map(|table| table.range()).filter(is_unseen).collect()
}

/// The line before a table, and its last line or the paragraph after it.
fn captions(text: &str, table: &Range<usize>) -> [Option<Island>; 2] {
    let is_margin = |c: char| c.is_whitespace() || c == '>';
    let last_line = |text: &str| {
        let line = text.trim_end_matches(is_margin).rsplit('\n').next().unwrap_or_default();
        text.trim_end_matches(is_margin).len() - line.trim_start_matches(is_margin).len()
    };
    let caption = |start: usize, end: usize| {
        let line = &text[start..end];
        let rest = ["Table: ", "table: ", ": "].iter().find_map(|mark| line.strip_prefix(mark))?;
        Some(whole(start..end, Whole::Caption(unquoted(text, end - rest.len()..end))))
    };
    let before = last_line(&text[..table.start]);
    let follows_term = text[before..].starts_with(':')
        && text[..before].rsplit('\n').nth(1).is_some_and(|line| !line.chars().all(is_margin));
    let before = caption(before, line_end(text, before)).filter(|_| !follows_term);

    let last = last_line(&text[..table.end]);
    let next = text.len() - text[table.end..].trim_start_matches(is_margin).len();
    let is_text = |line: &&str| line.trim_start_matches(is_margin).starts_with(char::is_alphabetic);
    let first = line_end(text, next);
    let more = text[first..].split('\n').skip(1).take_while(is_text).map(|line| line.len() + 1);
    let after = caption(last, line_end(text, last));
    [before, after.or_else(|| caption(next, first + more.sum::<usize>()))]
}

fn divs(text: &str, fences: Vec<Fence>, survey: &Survey, faults: &mut Vec<Fault>) -> Vec<Island> {
    let mut islands = Vec::new();
    let mut open: Vec<(Range<usize>, Div)> = Vec::new();
    // The insides of the divs whose headings divide nothing, none within another.
    let mut boxes: Vec<Range<usize>> = Vec::new();
    for Fence { range, div } in fences {
        if let Some(div) = div {
            open.push((range, div));
            continue;
        }
        let Some((start, div)) = open.pop() else {
            faults.push((range.start, "this ::: closes nothing, so it is shown as typed".into()));
            continue;
        };
        if div.frame != Frame::Plain {
            while boxes.pop_if(|inner| inner.start > start.start).is_some() {}
            boxes.push(start.end..range.start);
        }
        islands.push(whole(start, Whole::Open(Box::new(Div { is_closed: true, ..div }))));
        islands.push(whole(range, Whole::Close));
    }
    for (range, div) in open {
        faults
            .push((range.start, "no ::: closes this block, so it ends at the next heading".into()));
        let next = line_end(text, (range.end + 1).min(text.len()));
        if div.frame != Frame::Plain {
            boxes.push(range.end..next);
        }
        islands.push(whole(range, Whole::Open(Box::new(div))));
    }
    boxes.sort_by_key(|inside| inside.start);
    for heading in survey.headings.iter().filter(|it| holding(&boxes, it.start).is_some()) {
        let start = heading.start + indent(&text[heading.clone()]);
        let range = start..line_end(text, start);
        if let Some(title) = text[range.clone()].strip_prefix('#') {
            let title = title.trim_start_matches('#').trim();
            let open = title.trim_end_matches('#');
            let title = if open.ends_with(' ') { open } else { title };
            islands.push(whole(range, Whole::Title(title.into())));
        }
    }
    islands
}

fn whole(range: Range<usize>, whole: Whole) -> Island {
    Island { range, mark: Mark::Block(whole) }
}
