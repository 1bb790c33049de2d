//! The keys of both dialects of recipe. The parser and the JSON Schema both read this table.

use serde_json::{Value, json};

use crate::settings::{ValueKind, kind_of};

pub(super) struct Key {
    pub name: &'static str,
    pub meaning: Meaning,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// Gives the setting of this name a value.
    Setting(&'static str),
    /// Says something of its own, with this help.
    Own(Part, ValueKind, &'static str),
    Section(&'static [Key]),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Task,
    Subject,
    Note,
    Prompt,
    ExtraFiles,
    Sources,
    Bibles,
    Outline,
    Scaffold,
    PlanFirst,
    Output,
    OutPath,
    Prelude,
}

#[rustfmt::skip]
pub(super) static KEYS: &[Key] = &[
    own("subject", Part::Subject, ValueKind::Text, "What the book is about"),
    own("task", Part::Task, ValueKind::Text, "`book.BASE` for a book, or `answer.ANYTHING` for one reply"),
    own("out_path", Part::OutPath, ValueKind::Text, "Where the result goes, from the project's folder"),
    own("extra_note", Part::Note, ValueKind::Text, "Further instructions"),
    own("system_text", Part::Note, ValueKind::Text, "Further instructions"),
    own("prompt", Part::Prompt, ValueKind::Text, "The name of a prompt in directives/prompt/ to add"),
    own("extra_files", Part::ExtraFiles, ValueKind::Texts, "Files of further instructions"),
    own("sources", Part::Sources, ValueKind::Texts, "Files or folders to draw on and cite"),
    own("bible", Part::Bibles, ValueKind::Texts, "Files of the people, places and facts to keep to"),
    own("outline", Part::Outline, ValueKind::Text, "An outline file to follow, instead of planning"),
    own("outline_scaffold", Part::Scaffold, ValueKind::Text, "A shape for the planner to follow"),
    own("generate_plan", Part::PlanFirst, ValueKind::Switch, "Always on, unless there is an `outline`"),
    own("outline_first", Part::PlanFirst, ValueKind::Switch, "Always on, unless there is an `outline`"),
    own("prelude", Part::Prelude, ValueKind::Texts, "Commands such as `/style.nobs on`"),
    setting("base", "base"),
    setting("role", "role"),
    setting("profile", "active_profile"),
    setting("overlays", "overlays_active"),
    setting("styles", "overlays_active"),
    setting("length", "length"),
    setting("span", "span"),
    setting("chunks", "chunks"),
    setting("max_chunks", "chunks"),
    setting("chapters", "chapters"),
    setting("words", "words"),
    setting("flow", "flow"),
    setting("memory", "memory"),
    setting("context", "context"),
    setting("review", "review"),
    setting("language", "language"),
    setting("hammer", "coverage_hammer_on"),
    setting("further_reading", "reading_overlay_on"),
    setting("lossless_enforce", "lossless_enforce"),
    setting("backend", "backend"),
    setting("model", "model"),
    setting("plan_with", "plan_with"),
    setting("review_with", "review_with"),
    setting("tier", "tier"),
    setting("concurrency", "job_concurrency"),
    setting("priority", "priority"),
    setting("timeout", "timeout"),
    setting("max_retries", "max_retries"),
    setting("max_cost", "max_cost"),
    setting("max_tokens", "max_tokens"),
    section("io", &[
        own("output", Part::Output, ValueKind::OneOf(&["file", "stdout"]), "Write a file, or print the result"),
        own("outPath", Part::OutPath, ValueKind::Text, "Where the result goes, from the project's folder"),
    ]),
    section("continuation", &[
        setting("mode", "continuation_mode"),
        setting("minChars", "output_min_chars"),
        setting("pushPasses", "output_push_max_passes"),
        setting("repeatWarn", "repetition_warn"),
        setting("anchorLen", "anchor_length"),
    ]),
];

/// The commands of a prelude, each with the setting that it gives a value. `/style.NAME` with any
/// other name turns an overlay on or off.
pub(super) const PRELUDE: &[(&str, &str)] = &[
    ("/out.minchars", "output_min_chars"),
    ("/out.passes", "output_push_max_passes"),
    ("/cont.mode", "continuation_mode"),
    ("/cont.anchor", "anchor_length"),
    ("/repeat.warn", "repetition_warn"),
    ("/repeat.thresh", "repetition_threshold"),
    ("/book.hammer", "coverage_hammer_on"),
    ("/style.reading", "reading_overlay_on"),
];

/// The schema describes the usual spellings. The parser also takes others, such as `very_long`.
pub fn schema() -> Value {
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "XSArena recipe",
        "definitions": {"variable": {"type": "string", "pattern": "\\$\\{\\w+"}},
    });
    for (name, value) in object(KEYS).as_object().into_iter().flatten() {
        schema[name] = value.clone();
    }
    schema
}

fn object(keys: &[Key]) -> Value {
    let property = |key: &Key| {
        let (kind, help) = match key.meaning {
            Meaning::Section(keys) => return object(keys),
            Meaning::Own(_, kind, help) => (kind, help),
            Meaning::Setting(name) => kind_of(name),
        };
        let variable = json!({"$ref": "#/definitions/variable"});
        json!({"description": help, "anyOf": [values(kind), variable, {"type": "null"}]})
    };
    let properties: serde_json::Map<_, _> =
        keys.iter().map(|key| (key.name.into(), property(key))).collect();
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

fn values(kind: ValueKind) -> Value {
    match kind {
        ValueKind::Switch => json!({"enum": [true, false, "on", "off", "yes", "no"]}),
        ValueKind::Whole(min, max) => json!({"type": "integer", "minimum": min, "maximum": max}),
        ValueKind::Number(min, max) => json!({"type": "number", "minimum": min, "maximum": max}),
        ValueKind::OneOf(names) => json!({"enum": names}),
        ValueKind::Names | ValueKind::Texts | ValueKind::Backend => {
            json!({"type": ["array", "string"], "items": {"type": ["string", "null"]}})
        }
        ValueKind::Hours | ValueKind::Millis => {
            json!({"type": "array", "items": {"type": "integer"}})
        }
        ValueKind::Fields => json!({"type": ["object", "string"]}),
        ValueKind::Text | ValueKind::Secret | ValueKind::Url => {
            json!({"type": ["string", "number"]})
        }
    }
}

const fn own(name: &'static str, part: Part, kind: ValueKind, help: &'static str) -> Key {
    Key { name, meaning: Meaning::Own(part, kind, help) }
}

const fn setting(name: &'static str, setting: &'static str) -> Key {
    Key { name, meaning: Meaning::Setting(setting) }
}

const fn section(name: &'static str, keys: &'static [Key]) -> Key {
    Key { name, meaning: Meaning::Section(keys) }
}
