//! Reading a planner's reply, whatever shape it took.

use std::collections::HashSet;

use serde_json::Value;
use xsarena_prose::one_line;
use xsarena_protocol::{Finish, Reply};

use super::plan_skips::{self, Skip};
use crate::{
    Chapter, Outline, Section,
    gate::{self, Fault, FaultKind, Task},
    json,
    outline::unnumbered,
    text::{head, quoted},
};

pub(super) const SKIPPED: &str = "the reply skipped entries, and must spell out every one";
const MAX_TITLE_CHARS: usize = 200;
const MAX_BRIEF_BYTES: usize = 2000;
const MAX_TERMS: usize = 8;
const TITLE_KEYS: [&str; 6] =
    ["title", "name", "heading", "section_title", "section", "chapter_title"];
const BRIEF_KEYS: [&str; 4] = ["brief", "summary", "description", "approach"];
const LIST_KEYS: [&str; 5] = ["chapters", "sections", "outline", "subsections", "book"];

#[derive(Clone)]
pub(super) struct Plan {
    /// Entries with no sections are undivided chapters.
    pub outline: Outline,
    /// The chapter before which the planner skipped some.
    pub skipped_before: Option<usize>,
}

pub(super) fn read(reply: &Reply) -> Result<Plan, Fault> {
    let no_outline = || Fault::new(FaultKind::Empty, "the reply held no outline");
    let text = gate::clean(&reply.text, Task::Answer)?;
    let is_json = text.contains("{\"")
        || text
            .lines()
            .any(|line| line.trim_start().starts_with(['{', '[']) && !plan_skips::is_note(line));
    let (text, notes) = plan_skips::without_notes(&text, is_json);
    let read =
        if is_json { json::lenient(&text).map(|value| outline(&value)) } else { listed(&text) };
    let mut outline = read.ok_or_else(no_outline)?;
    // A model may also be cut off in the white space after a whole object.
    let is_whole = match reply.finish {
        Finish::Stop => {
            !is_json
                || text.matches(['{', '[']).count() <= text.matches(['}', ']']).count()
                || ends_entry(&text)
        }
        _ => serde_json::from_str::<Value>(&text).is_ok(),
    };
    if let Some(last) = outline.chapters.last_mut().filter(|_| !is_whole) {
        last.sections.pop();
    }
    let skipped_before = match plan_skips::find(&mut outline, &text, &notes)[..] {
        [] => None,
        [Skip::BeforeChapter(chapter)] => Some(chapter),
        _ => return Err(Fault::new(FaultKind::Placeholder, SKIPPED)),
    };
    let after_skip = skipped_before.map(|chapter| outline.chapters.len() - chapter);
    tidy(&mut outline);
    let entries = outline.chapters.iter().flat_map(|chapter| {
        chapter.sections.iter().map(|section| &section.title).chain([&chapter.title])
    });
    if let Some(long) =
        entries.chain(&outline.title).find(|title| title.chars().count() > MAX_TITLE_CHARS)
    {
        return Err(Fault::other(format!("the title {} was too long", quoted(long))));
    }
    if outline.chapters.is_empty() {
        return Err(no_outline());
    }
    let skipped_before = after_skip.and_then(|after| outline.chapters.len().checked_sub(after));
    Ok(Plan { outline, skipped_before })
}

/// Whether JSON that lacks its last brackets at least stops between two entries.
fn ends_entry(json: &str) -> bool {
    json.trim_end_matches(['`', ',', ' ', '\n']).ends_with(['}', ']'])
}

/// An outline in Markdown. One stray line of chatter is not a list, and a lead-in is no brief.
fn listed(text: &str) -> Option<Outline> {
    let mut outline =
        Outline::parse_marked(text.trim_start_matches("```").trim_end_matches("```")).ok()?;
    if outline.brief.ends_with([':', '：']) {
        outline.brief.clear();
    }
    let is_marked = text.starts_with(|c: char| "#-*".contains(c) || c.is_ascii_digit());
    (is_marked || outline.section_count() > 1).then_some(outline)
}

fn outline(value: &Value) -> Outline {
    let mut top = value;
    while let Some(inner) = list(top).filter(|inner| list(inner).is_some()) {
        top = inner;
    }
    let mut chapters: Vec<Chapter> = Vec::new();
    for entry in entries(list(top).unwrap_or(top)) {
        let own = section(entry);
        let sections: Vec<_> =
            list(entry).map(entries).unwrap_or_default().into_iter().map(section).collect();
        let named = field(entry, &["chapter"]).and_then(Value::as_str);
        let chapter = |title: &str, brief: &str, sections| Chapter {
            title: title.into(),
            brief: brief.into(),
            sections,
        };
        match (named, chapters.last_mut()) {
            (Some(named), _) if own.title.is_empty() => {
                chapters.push(chapter(named, &own.brief, sections))
            }
            _ if !sections.is_empty() => chapters.push(chapter(&own.title, &own.brief, sections)),
            (Some(named), Some(last)) if last.title == named => last.sections.push(own),
            (Some(named), _) => chapters.push(chapter(named, "", vec![own])),
            (None, _) => chapters.push(chapter(&own.title.clone(), "", vec![own])),
        }
    }
    let title = Some(text(top, &["title"])).filter(|title| !title.is_empty());
    Outline { title, brief: text(top, &BRIEF_KEYS), chapters }
}

fn section(entry: &Value) -> Section {
    let terms = field(entry, &["terms", "key_terms"]).map(entries).unwrap_or_default();
    Section {
        title: entry.as_str().map_or_else(|| text(entry, &TITLE_KEYS), String::from),
        brief: text(entry, &BRIEF_KEYS),
        terms: terms.iter().filter_map(|term| term.as_str()).map(String::from).collect(),
    }
}

fn list(value: &Value) -> Option<&Value> {
    field(value, &LIST_KEYS).filter(|list| list.is_array() || list.is_object())
}

fn entries(list: &Value) -> Vec<&Value> {
    match list {
        Value::Array(items) => items.iter().collect(),
        Value::Object(keyed) => keyed.values().filter(|entry| entry.is_object()).collect(),
        _ => Vec::new(),
    }
}

fn field<'v>(value: &'v Value, keys: &[&str]) -> Option<&'v Value> {
    keys.iter().find_map(|key| json::named(value, key))
}

fn text(value: &Value, keys: &[&str]) -> String {
    field(value, keys).and_then(Value::as_str).unwrap_or_default().into()
}

/// Leaves titles that can be headings, and briefs that read back from Markdown as briefs.
fn tidy(outline: &mut Outline) {
    let title = |title: &str| -> String {
        let line = one_line(title);
        unnumbered(gate::without_word_count(&line))
            .trim_end_matches(['.', ':', ',', '#', ' '])
            .into()
    };
    let brief = |brief: &str| -> String {
        let line = one_line(brief);
        head(unnumbered(line.trim_start_matches(['`', '~', '<', '-', '='])), MAX_BRIEF_BYTES).into()
    };
    let is_title = |title: &str| title.contains(char::is_alphanumeric);
    outline.title = outline.title.as_deref().map(title).filter(|title| is_title(title));
    let mut introduced = HashSet::new();
    outline.brief = brief(&outline.brief);
    for chapter in &mut outline.chapters {
        chapter.title = title(&chapter.title);
        chapter.brief = brief(&chapter.brief);
        for section in &mut chapter.sections {
            section.title = title(&section.title);
            section.brief = brief(&section.brief);
            let terms = section.terms.iter().map(|term| one_line(head(term, 80)).replace(';', ","));
            section.terms = terms
                .filter(|term| is_title(term) && introduced.insert(term.to_lowercase()))
                .take(MAX_TERMS)
                .collect();
        }
        chapter.sections.retain(|section| is_title(&section.title));
    }
    outline.chapters.retain(|chapter| is_title(&chapter.title) && !chapter.sections.is_empty());
}
