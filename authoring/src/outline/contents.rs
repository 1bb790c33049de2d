//! A table of contents that was pasted in: page numbers, links, and entries with no marker.

use std::{borrow::Cow, sync::LazyLock};

use foldhash::{HashMap, HashSet};
use regex::Regex;
use xsarena_prose::{Label, Matter, Unit};

use super::lines::{Form, Line, Marker};

/// A longer line with no marker is a remark, not a title.
const MOST_TITLE_WORDS: usize = 9;

/// `text` without page numbers and link markup, and the numbers of the lines that had either.
pub(super) fn bare(text: &str) -> (String, HashSet<usize>) {
    let mut listed = HashSet::default();
    let mut lines = Vec::new();
    let mut is_in_code = false;
    for (line, number) in text.lines().zip(1..) {
        is_in_code ^= line.trim_start().starts_with("```");
        let unlinked = without_link(line.trim_end());
        let unpaged = before_page_number(&unlinked).filter(|title| is_entry(title, &unlinked));
        if is_in_code || unpaged.is_none() && unlinked == line.trim_end() {
            lines.push(line.to_owned());
        } else {
            listed.insert(number);
            lines.push(unpaged.unwrap_or_else(|| unlinked.into_owned()));
        }
    }
    for index in closely_paged(&lines) {
        let title = lines[index].trim_end().trim_end_matches(|c: char| c.is_ascii_digit());
        let title = if title.len() < lines[index].trim_end().len() {
            title
        } else {
            title.trim_end_matches(['i', 'v', 'x'])
        };
        lines[index] = title.trim_end().trim_end_matches(',').into();
        listed.insert(index + usize::from(!lines[index].is_empty()));
    }
    (lines.join("\n"), listed)
}

fn without_link(line: &str) -> Cow<'_, str> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([\s#*+•\d.)-]*?)(?:\*\*)?\[(?:\*\*)?(.+?)(?:\*\*)?\]\((?:[^()]|\([^()]*\))*\)(?:\*\*)?(\s*\d*)$").unwrap()
    });
    // Compiling these patterns takes longer than submitting a book, so most outlines go without.
    if line.contains("](") { LINK.replace(line, "$1$2$3") } else { line.into() }
}

fn before_page_number(line: &str) -> Option<String> {
    static LEADER: LazyLock<Regex> = LazyLock::new(|| {
        let leader = r"(?:(?:[.·_…⋯．]\s*){3,}|…+\s*|\t\s*|\s{3,}|\s(?:p\.|page)\s?)";
        Regex::new(&format!(
            r"^(.*?[^\s.·_…⋯．])\s*{leader}(?:\d{{1,4}}(?:[-–]\d+)?|[ivxl]{{1,6}})$"
        ))
        .unwrap()
    });
    let unpaged = line.trim_end_matches(|c: char| c.is_numeric() || "ivxl-–".contains(c));
    let is_filler = |c: char| c.is_whitespace() || ".·_…⋯．".contains(c);
    let title = unpaged.trim_end_matches(is_filler);
    let gap = &unpaged[title.len()..];
    let may_have_leader = gap.chars().count() >= 3
        || gap.contains(['…', '\t'])
        || title.ends_with('p')
        || title.ends_with("page");
    if unpaged.len() == line.len() || !may_have_leader {
        return None;
    }
    LEADER.captures(line).map(|found| found[1].to_owned())
}

/// Whether `line` has more than a word and its number, as `Chapter   3` has not.
fn is_entry(title: &str, line: &str) -> bool {
    title.contains(char::is_alphabetic)
        && Label::parse(line).is_none_or(|label| !label.title.is_empty())
}

/// The lines that end in a page number after only a space, or are one. Most must, and the numbers
/// must rise, though not by one as those of `Week 1` and `Week 2` do.
fn closely_paged(lines: &[String]) -> Vec<usize> {
    let page = |(index, line): (usize, &String)| {
        let (title, page) = line.trim().rsplit_once(' ').unwrap_or(("", line.trim()));
        let is_front = page.chars().all(|c| "ivx".contains(c)) && Matter::named(title).is_some();
        let page: u32 = if is_front { 0 } else { page.parse().ok()? };
        (title.is_empty() || is_entry(title, line)).then_some((index, page))
    };
    let filled = lines.iter().enumerate().filter(|(_, line)| !line.trim().is_empty());
    let pages: Vec<_> = filled.clone().filter_map(page).collect();
    let steps = || pages.windows(2).map(|pair| i64::from(pair[1].1) - i64::from(pair[0].1));
    let is_paged = pages.len() * 2 >= filled.count().max(3)
        && pages[0].1 < 100
        && steps().all(|step| step >= 0)
        && steps().any(|step| step > 1);
    if is_paged { pages.into_iter().map(|(index, _)| index).collect() } else { Vec::new() }
}

/// Makes entries of the lines that a table of contents has no Markdown marker for.
pub(super) fn mark(lines: &mut Vec<Line>, listed: &HashSet<usize>) {
    drop_caption(lines, !listed.is_empty());
    let has_headings = lines.iter().any(|line| matches!(line.form, Form::Heading(2..)))
        || lines.iter().filter(|line| line.form == Form::Heading(1)).count() > 1;
    if !has_headings {
        mark_numbered(lines);
    }
    let is_listed = |line: &Line| listed.contains(&line.number);
    let first_heading = lines
        .iter()
        .position(|line| matches!(line.form, Form::Heading(_)))
        .filter(|_| has_headings);
    let items = || lines.iter().filter(|line| matches!(line.form, Form::Item(_)));
    let Some(margin) = items().map(|line| line.indent).min() else {
        mark_title(lines, listed);
        return;
    };
    let is_counted =
        items().any(|line| line.form != Form::Item(Marker::Bullet) && line.indent <= margin);
    let is_plain_list = !has_headings && is_counted && !has_briefs(lines);
    let mut uses = HashMap::<_, usize>::default();
    lines.iter().for_each(|line| *uses.entry(line.text).or_default() += 1);
    let filled: Vec<_> = (0..lines.len()).filter(|&at| lines[at].form != Form::Verbatim).collect();
    let first_item = lines.iter().position(|line| matches!(line.form, Form::Item(_)));
    // Where chapters have several such lines under them, those are their sections.
    let has_sections = filled.windows(3).any(|three| {
        Some(three[0]) > first_item
            && three[..2].iter().all(|&at| lines[at].form == Form::Text && !is_matter(&lines[at]))
            && matches!(lines[three[2]].form, Form::Item(_))
    });
    for (place, &at) in filled.iter().enumerate() {
        let line = &lines[at];
        let heads_list = filled.get(place + 1).is_some_and(|&next| {
            let Form::Item(marker) = lines[next].form else { return false };
            marker == Marker::Bullet || lines[next].indent > line.indent + 1
        });
        let is_whole =
            !has_headings && line.indent <= margin + 1 && is_matter(line) && uses[line.text] == 1;
        let is_plain_entry = || {
            is_plain_list && place > 0 && line.indent <= margin + 1 && is_title(line) && !heads_list
        };
        lines[at].form = match line.form {
            Form::Item(_)
                if is_listed(line) && first_heading.is_some_and(|heading| at < heading) =>
            {
                if line.indent > margin { Form::Section } else { Form::Chapter }
            }
            Form::Text if is_whole => Form::Chapter,
            Form::Text if is_listed(line) && line.indent > margin + 1 => Form::Item(Marker::Bare),
            Form::Text if is_listed(line) || is_plain_entry() => {
                if has_sections && Some(at) > first_item { Form::Section } else { Form::Chapter }
            }
            form => form,
        };
    }
}

/// Where indentation alone says what the entries are, a first line with no page is the title.
fn mark_title(lines: &mut [Line], listed: &HashSet<usize>) {
    let mut filled = lines.iter_mut().filter(|line| line.form != Form::Verbatim);
    let Some(first) = filled.next() else { return };
    let is_unlisted = first.form == Form::Text && !listed.contains(&first.number);
    if is_unlisted && !listed.is_empty() && filled.all(|line| listed.contains(&line.number)) {
        first.form = Form::Heading(1);
    }
}

/// `Contents` is not the book's title, nor is mdBook's `Summary`.
fn drop_caption(lines: &mut Vec<Line>, is_listed: bool) {
    let is_caption = |line: &Line| {
        matches!(line.form, Form::Text | Form::Heading(_))
            && (Matter::named(line.text) == Some(Matter::Contents) && !line.text.contains(": ")
                || is_listed && line.text.eq_ignore_ascii_case("summary"))
    };
    let mut opening =
        lines.iter().enumerate().filter(|(_, line)| line.form != Form::Verbatim).take(2);
    if let Some((at, _)) = opening.find(|(_, line)| is_caption(line)) {
        lines.remove(at);
    }
}

/// Numbers in words, in Chinese, or with nothing but a space after them.
fn mark_numbered(lines: &mut [Line]) {
    let mut bare = Vec::new();
    for (at, line) in lines.iter_mut().enumerate().filter(|(_, line)| line.form == Form::Text) {
        let (head, rest) = line.text.split_once(char::is_whitespace).unwrap_or_default();
        let label = Label::parse(line.text).filter(|label| !label.runs_on());
        match label.map(|label| (label.unit, label.number, label.title)) {
            Some((Some(Unit::Part), ..)) => line.form = Form::Item(Marker::Label("part")),
            Some((Some(Unit::Chapter), ..)) => line.form = Form::Item(Marker::Label("chapter")),
            Some((Some(Unit::Section), ..)) => line.form = Form::Item(Marker::Label("section")),
            Some((None, number, title)) if !title.is_empty() => bare.push((at, number, title)),
            None if !rest.starts_with(char::is_lowercase) => {
                bare.extend(Label::parse(head).map(|label| (at, label.number, rest.trim_start())));
            }
            _ => {}
        }
    }
    let romans = lines.iter().find_map(|line| match line.form {
        Form::Item(roman @ Marker::Roman { .. }) => Some(roman),
        _ => None,
    });
    if bare.len() > 1 && bare.windows(2).all(|pair| pair[1].1 == pair[0].1 + 1 || pair[1].1 == 1) {
        for (at, _, title) in bare {
            // `XL.` goes on from `XXXIX.`, which has a marker already.
            let marker = romans.filter(|_| lines[at].text.starts_with(['X', 'L', 'C']));
            lines[at].form = Form::Item(marker.unwrap_or(Marker::Number { parts: 1 }));
            lines[at].text = title;
        }
    }
}

/// Whether the author says under the entries what they are about.
fn has_briefs(lines: &[Line]) -> bool {
    let filled: Vec<_> = lines.iter().filter(|line| line.form != Form::Verbatim).collect();
    let items = filled.iter().filter(|line| matches!(line.form, Form::Item(_))).count();
    let has_one_line = |at: &usize| {
        matches!(filled[*at].form, Form::Item(_))
            && filled.get(at + 1).is_some_and(|next| next.form == Form::Text && !is_matter(next))
            && filled.get(at + 2).is_none_or(|after| after.form != Form::Text)
    };
    filled.iter().skip(1).any(|line| line.form == Form::Text && !is_title(line))
        || (0..filled.len()).filter(has_one_line).count() * 3 > items * 2
}

fn is_title(line: &Line) -> bool {
    !line.text.starts_with(char::is_lowercase)
        && !line.text.ends_with(['.', ':', '。', '：', ','])
        && line.text.split_whitespace().nth(MOST_TITLE_WORDS).is_none()
        && (!line.text.contains(':') || Matter::named(line.text).is_some())
}

/// `Notes: keep it short` is a remark, but `Epilogue: Winter` is an entry.
fn is_matter(line: &Line) -> bool {
    let is_remark = line.text.split_once(": ").is_some_and(|(name, rest)| {
        rest.starts_with(char::is_lowercase) || name.eq_ignore_ascii_case("notes")
    });
    is_title(line) && !is_remark && Matter::named(line.text).is_some()
}
