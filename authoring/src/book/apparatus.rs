//! Making sure that the formulas, figures and references of a new book can be published, though its
//! writers cannot see each other. Nothing is asked again for their sake: it is mended, and flagged.

use std::ops::Range;

use foldhash::HashMap;

use super::{setting::Setting, write::Writer};
use crate::{
    markup::{self, Kind, Mark},
    text::{Fence, placed_lines, quoted},
};

const IN_WORDS: [(&str, &str); 4] =
    [("fig", "figure"), ("tbl", "table"), ("eq", "equation"), ("sec", "section")];

type Edit = (Range<usize>, String);

/// One use of a label.
struct Home {
    /// `None` in the manuscript that the book continues.
    section: Option<usize>,
    at: usize,
    /// What makes it unique.
    suffix: String,
}

/// A reply with its formulas between dollar signs, and with each picture and citation that the
/// author did not give set aside in a comment.
pub(super) fn publishable(
    reply: &str,
    setting: &Setting,
    writer: &Writer,
) -> (String, Vec<String>) {
    let mut edits = Vec::new();
    let mut flags = Vec::new();
    for mark in markup::marks(reply) {
        let what = match mark.kind {
            Kind::Formula if !mark.written.starts_with('$') => {
                edits.push((mark.range.clone(), with_dollars(&mark)));
                continue;
            }
            Kind::Picture => "a picture that does not exist",
            Kind::Citation if mark.written.starts_with('[') => "a citation of an unknown work",
            _ => continue,
        };
        if !is_given(mark.name, setting, writer) {
            flags.push(format!("{what} was put in a comment: {}", quoted(mark.written)));
            edits.push(commented(reply, &mark));
        }
    }
    flags.dedup();
    (edited(reply, edits), flags)
}

/// Closes the callouts that a finished section leaves open.
pub(super) fn close_divisions(text: &mut String) {
    if text.contains(":::") {
        let open = markup::open_divisions(text, &markup::marks(text));
        text.push_str(&"\n:::".repeat(open.max(0) as usize));
    }
}

/// Where the formula or diagram starts that `text` breaks off in. Half of one cannot be set.
pub(super) fn unfinished_from(text: &str) -> Option<usize> {
    let mut fence = Fence::default();
    let mut start = 0;
    for (at, line) in placed_lines(text) {
        if !fence.is_open() {
            start = at;
        }
        fence.is_code(line);
    }
    let block = text[start..].trim_start();
    (fence.is_open() && (block.starts_with("$$") || markup::is_diagram(block))).then_some(start)
}

/// Once every section is written: makes each label unique, and leads each reference to the label
/// that its writer meant. Gives the flags of each section.
pub(super) fn settle_labels(setting: &Setting, writer: &mut Writer) -> Vec<(usize, String)> {
    let manuscript = setting.existing.as_ref().map_or("", |existing| &existing.text);
    let marks: Vec<_> = writer.drafts.iter().map(|draft| markup::marks(&draft.text)).collect();
    let homes = homes(&markup::marks(manuscript), &marks);
    let is_english = writer.language.as_ref().is_none_or(|language| language.name == "English");
    let mut texts = Vec::new();
    let mut flags = Vec::new();
    for (section, marks) in marks.iter().enumerate() {
        let text = &writer.drafts[section].text;
        let mut edits = Vec::new();
        for mark in marks.iter().filter(|mark| matches!(mark.kind, Kind::Label | Kind::Reference)) {
            match homes.get(&mark.target()).and_then(|homes| nearest(homes, section, mark)) {
                Some(home) if home.suffix.is_empty() => {}
                Some(home) => edits.push((mark.name_end..mark.name_end, home.suffix.clone())),
                None => {
                    let flag = format!("{} refers to nothing, and was put in words", mark.written);
                    flags.push((section, flag));
                    edits.push(in_words(text, mark, is_english));
                }
            }
        }
        if !edits.is_empty() {
            texts.push((section, edited(text, edits)));
        }
    }
    for (section, text) in texts {
        writer.drafts[section].text = text;
    }
    flags.dedup();
    flags
}

/// The first use of a label keeps its name.
fn homes(manuscript: &[Mark], sections: &[Vec<Mark>]) -> HashMap<String, Vec<Home>> {
    let written = sections.iter().enumerate().map(|(section, marks)| (Some(section), &marks[..]));
    let mut labels = Vec::new();
    for (section, marks) in [(None, manuscript)].into_iter().chain(written) {
        let own = marks.iter().filter(|mark| mark.kind == Kind::Label);
        labels.extend(own.map(|label| (label.target(), section, label.range.start)));
    }
    let mut homes: HashMap<_, Vec<Home>> =
        labels.iter().map(|(target, ..)| (target.clone(), Vec::new())).collect();
    for (target, section, at) in labels {
        let mut suffix = String::new();
        if !homes[&target].is_empty() {
            suffix = format!("-{}", homes[&target].len() + 1);
            while homes.contains_key(&format!("{target}{suffix}")) {
                suffix.push('b');
            }
        }
        homes.entry(target).or_default().push(Home { section, at, suffix });
    }
    homes
}

/// A writer means its own label, or else the last one that it could have read.
fn nearest<'h>(homes: &'h [Home], section: usize, mark: &Mark) -> Option<&'h Home> {
    let first = homes.partition_point(|home| home.section < Some(section));
    let (earlier, rest) = homes.split_at(first);
    let own = rest.iter().take_while(|home| home.section == Some(section));
    own.min_by_key(|home| home.at.abs_diff(mark.range.start)).or(earlier.last()).or(rest.first())
}

/// "the wave speed equation". Other languages get only the label's own words.
fn in_words(text: &str, mark: &Mark, is_english: bool) -> Edit {
    let target = mark.target();
    let (prefix, name) = target.split_once('-').unwrap_or_default();
    let name = name.replace(['-', '_'], " ");
    let before = text[..mark.range.start].trim_end_matches(' ');
    let opens = before.is_empty() || before.ends_with(['.', '!', '?', '\n']);
    let words = match IN_WORDS.iter().find(|(known, _)| is_english && *known == prefix) {
        Some((_, thing)) => format!("{} {name} {thing}", if opens { "The" } else { "the" }),
        None => format!("*{name}*"),
    };
    (mark.range.clone(), words)
}

fn with_dollars(formula: &Mark) -> String {
    match formula.written.split_once(r"\[") {
        Some((indent, _)) if indent.trim().is_empty() => format!("{indent}$${}$$", formula.name),
        _ => format!("${}$", formula.name.trim()),
    }
}

fn is_given(name: &str, setting: &Setting, writer: &Writer) -> bool {
    let spec = &setting.spec;
    let outline = &writer.outline;
    let chapters = outline.chapters.iter();
    let briefs = chapters.flat_map(|it| it.sections.iter().map(|it| &it.brief).chain([&it.brief]));
    let mut given = briefs
        .chain([&outline.brief, &spec.subject])
        .chain(&spec.system.extra)
        .chain(&spec.notes)
        .chain(setting.memory.as_ref().map(|memory| &memory.bible))
        .chain(setting.existing.as_ref().map(|existing| &existing.text));
    let is_in_long_notes = setting.long_notes.as_ref().is_some_and(|notes| {
        notes.search(name, 4).into_iter().any(|passage| notes.text(passage).contains(name))
    });
    !name.is_empty() && (is_in_long_notes || given.any(|text| text.contains(name)))
}

/// A picture leaves its caption.
fn commented(text: &str, mark: &Mark) -> Edit {
    let comment = format!("<!-- {} -->", mark.written.replace("-->", "->"));
    let caption = mark.written.strip_prefix("![").and_then(|rest| rest.rsplit_once("]("));
    if let Some((caption, _)) = caption.filter(|(caption, _)| !caption.trim().is_empty()) {
        return (mark.range.clone(), format!("*{}*{comment}", caption.trim()));
    }
    let before = text[..mark.range.start].trim_end_matches(' ');
    if before.is_empty() || before.ends_with('\n') {
        // A comment that opens a line would hide all of that line.
        return (mark.range.clone(), comment + "\n");
    }
    (before.len()..mark.range.end, comment)
}

/// An edit within an earlier one is passed over.
fn edited(text: &str, edits: Vec<Edit>) -> String {
    let mut new = String::with_capacity(text.len());
    let mut copied = 0;
    for (range, replacement) in edits {
        if range.start >= copied {
            new.extend([&text[copied..range.start], &replacement]);
            copied = range.end;
        }
    }
    new + &text[copied..]
}
