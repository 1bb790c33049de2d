//! Reading a planner's reply, whatever shape it took.

use std::collections::HashSet;

use serde_json::Value;
use xsarena_protocol::{Finish, Reply};

use crate::{
    Chapter, Outline, Section, json,
    outline::unnumbered,
    reply::clean,
    text::{head, one_line},
};

const MAX_TITLE_BYTES: usize = 200;
const MAX_BRIEF_BYTES: usize = 2000;
const MAX_TERMS: usize = 8;
const TITLE_KEYS: [&str; 6] =
    ["title", "name", "heading", "section_title", "section", "chapter_title"];
const BRIEF_KEYS: [&str; 4] = ["brief", "summary", "description", "approach"];
const LIST_KEYS: [&str; 5] = ["chapters", "sections", "outline", "subsections", "book"];

/// Entries with no sections come back as undivided chapters.
pub(super) fn read(reply: &Reply) -> Option<Outline> {
    let text = clean(&reply.text);
    let looks_like_json =
        text.lines().any(|line| line.trim_start().starts_with(['{', '['])) || text.contains("{\"");
    let from_json =
        looks_like_json.then(|| json::lenient(text)).flatten().map(|value| outline(&value));
    let mut outline = from_json.filter(|outline| !outline.chapters.is_empty()).or_else(|| {
        // One stray line of chatter is not a list.
        let listed = Outline::parse(text.trim_start_matches("```").trim_end_matches("```")).ok();
        let is_marked = text.starts_with(|c: char| "#-*".contains(c) || c.is_ascii_digit());
        listed.filter(|outline| !looks_like_json && (is_marked || outline.section_count() > 1))
    })?;
    // A model may also be cut off in the white space after a whole object.
    if reply.finish != Finish::Stop && serde_json::from_str::<Value>(text).is_err() {
        outline.chapters.last_mut()?.sections.pop();
    }
    tidy(&mut outline);
    Some(outline)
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
    let object = value.as_object()?;
    keys.iter()
        .find_map(|key| Some(object.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?.1))
}

fn text(value: &Value, keys: &[&str]) -> String {
    field(value, keys).and_then(Value::as_str).unwrap_or_default().into()
}

/// Leaves titles that can be headings, and briefs that read back from Markdown as briefs.
fn tidy(outline: &mut Outline) {
    let title = |title: &str| -> String {
        let line = one_line(title.trim().lines().next().unwrap_or_default());
        head(unnumbered(&line), MAX_TITLE_BYTES).trim_end_matches(['.', ':', ',', '#', ' ']).into()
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
        (chapter.title, chapter.brief) = (title(&chapter.title), brief(&chapter.brief));
        for section in &mut chapter.sections {
            (section.title, section.brief) = (title(&section.title), brief(&section.brief));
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
