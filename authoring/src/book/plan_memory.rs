//! What a plan holds beside its outline: the bible, the kind of book, and what each section needs.
//! They are kept in the briefs, as an author would write them there.

use foldhash::HashMap;
use minijinja::context;
use serde_json::{Value, json};
use xsarena_prose::one_line;

use super::{
    needs::{self, Titles},
    plan::Ask,
    remembrance::{KIND, STORY, tells_a_story},
    setting::Setting,
};
use crate::{
    Outline, json,
    memory::{Bible, Entry, ending, opening, tokens},
    outline::NEEDS,
    text::{head, title_key},
};

const MAX_ENTRIES: usize = 200;
const MAX_ENTRY_BYTES: usize = 4000;
/// Below this, the outline alone fills a reply.
const ROOMY: usize = 8000;
/// The words of the template.
const BRIEFING_TOKENS: usize = 800;
const CITING_TOKENS: usize = 110;
const EXCERPT_TOKENS: usize = 300;

/// What a planning call is asked for beside its outline.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Extras {
    pub needs: bool,
    pub bible_entries: usize,
}

impl Extras {
    /// `limit` is the most tokens that the call can hold.
    pub fn of(setting: &Setting, asked: Ask, limit: usize, sections: usize) -> Self {
        if setting.memory.is_none() || limit < ROOMY {
            return Self::default();
        }
        let bible_entries = match asked {
            // These calls are made side by side, and so could not agree.
            Ask::Sections { .. } => 0,
            _ => (20 + sections / 2).min(60).min(limit / 800),
        };
        Self { needs: true, bible_entries }
    }

    /// What follows the planner's system text, in `room` tokens.
    pub fn briefing(self, setting: &Setting, bible: &Bible, query: &str, room: usize) -> String {
        let has_sources = setting.sources.is_some();
        let on_citing = if has_sources { CITING_TOKENS } else { 0 };
        let room = room.saturating_sub(on_citing + if self.needs { BRIEFING_TOKENS } else { 60 });
        let bible =
            bible.bearing_on(query, if setting.existing.is_some() { room / 3 } else { room });
        let whole = setting.existing.as_ref().map_or("", |existing| &existing.text);
        let manuscript = abridged(whole, room.saturating_sub(tokens(&bible)));
        let rules =
            (self.bible_entries > 0).then(|| setting.templates.render("bible_rules", context! {}));
        let is_whole = manuscript.len() == whole.len();
        setting.templates.render(
            "plan_memory",
            context! { manuscript, is_whole, bible, rules, has_sources, needs => self.needs },
        )
    }
}

/// A text that is too long gives half of `room` to its end, and half to excerpts from all the rest.
fn abridged(text: &str, room: usize) -> String {
    if tokens(text) <= room {
        return text.into();
    }
    let end = ending(text, room / 2);
    let earlier = &text[..text.len() - end.len()];
    let count = room / 2 / (EXCERPT_TOKENS + 5);
    let excerpt = |number| {
        let from = &earlier[earlier.floor_char_boundary(earlier.len() / count * number)..];
        let line = head(from, 1000).find('\n').filter(|_| number > 0).unwrap_or(0);
        opening(from[line..].trim_start(), EXCERPT_TOKENS)
    };
    (0..count).map(excerpt).chain([end]).collect::<Vec<_>>().join(" […]\n\n")
}

pub(super) fn bible_schema(entries: usize) -> Value {
    let name = json::string(1, 80);
    let text = json::string(3, 900);
    let aliases = json::array(name.clone(), 0, 4);
    json::array(json::object(json!({ "name": name, "aliases": aliases, "text": text })), 0, entries)
}

/// The `bible` of a reply: a list of entries, or an object of texts by name.
pub(super) fn read_bible(reply: &Value) -> Bible {
    let entry = |name: &str, fields: &Value| {
        let aliases = fields["aliases"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let text = fields.as_str().or(fields["text"].as_str()).or(fields["description"].as_str())?;
        Some(Entry::tidied(
            head(name, 80),
            &aliases.collect::<Vec<_>>(),
            head(text, MAX_ENTRY_BYTES),
        ))
    };
    let mut entries: Vec<_> = match if reply.is_array() { reply } else { &reply["bible"] } {
        Value::Array(list) => list
            .iter()
            .filter_map(|it| entry(it["name"].as_str().unwrap_or_default(), it))
            .collect(),
        Value::Object(keyed) => keyed.iter().filter_map(|(name, it)| entry(name, it)).collect(),
        _ => Vec::new(),
    };
    entries.retain(|entry| !entry.text.is_empty());
    entries.truncate(MAX_ENTRIES);
    Bible { entries }
}

/// Writes what `reply` says beside its outline into the briefs of `part`, which was read from it.
pub(super) fn add_from(reply: &str, part: &mut Outline) {
    let reply: Value = json::lenient(reply).unwrap_or_default();
    let mut needs = HashMap::default();
    gather_needs(&reply, &mut needs);
    for chapter in &mut part.chapters {
        unlabel(&mut chapter.brief);
        for section in &mut chapter.sections {
            unlabel(&mut section.brief);
            if let Some(titles) = needs.get(&title_key(&section.title)).filter(|it| !it.is_empty())
            {
                append(&mut section.brief, &format!("{NEEDS}: {titles}"));
            }
        }
    }
    if reply["kind"].as_str().is_some_and(tells_a_story) {
        append(&mut part.brief, &format!("{KIND}: {STORY}"));
    }
    add_bible(&mut part.brief, read_bible(&reply));
}

pub(super) fn add_bible(brief: &mut String, new: Bible) {
    let mut bible = Bible::take_from(brief);
    bible.merge(new);
    if !bible.is_empty() {
        append(brief, &bible.fenced());
    }
}

/// A planner may name a title that it then changed, or a later one. Neither must stop the book.
pub(super) fn keep_sound_needs(outline: &mut Outline, renamed: &HashMap<String, String>) {
    let titles = Titles::of(outline, None);
    let sections = outline.chapters.iter_mut().flat_map(|chapter| &mut chapter.sections);
    for (index, section) in sections.enumerate() {
        let lists = needs::take_labelled(&mut section.brief, NEEDS).join(";");
        let named = lists.split(';').map(str::trim);
        let named = named.map(|title| renamed.get(&title_key(title)).map_or(title, String::as_str));
        let is_sound = |title: &&str| titles.is_before(title, index) || titles.means_all(title);
        let sound: Vec<_> = named.filter(is_sound).collect();
        if !sound.is_empty() {
            append(&mut section.brief, &format!("{NEEDS}: {}", sound.join("; ")));
        }
    }
}

fn gather_needs(value: &Value, found: &mut HashMap<String, String>) {
    if let Some((title, needs)) = value["title"].as_str().zip(value["needs"].as_array()) {
        let titles =
            needs.iter().filter_map(Value::as_str).map(|title| one_line(&title.replace(';', ",")));
        found.insert(title_key(title), titles.collect::<Vec<_>>().join("; "));
    }
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather_needs(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| gather_needs(field, found)),
        _ => {}
    }
}

/// A brief about what a plant needs is no list of sections.
fn unlabel(brief: &mut String) {
    for what in needs::take_labelled(brief, NEEDS) {
        append(brief, &format!("{NEEDS} – {what}"));
    }
}

fn append(brief: &mut String, paragraph: &str) {
    if !brief.is_empty() {
        brief.push_str("\n\n");
    }
    brief.push_str(paragraph);
}
