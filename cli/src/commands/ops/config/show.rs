//! `xsarena ops config show`.

use serde_json::{Map, Value, json};
use xsarena_project::{
    Result,
    settings::{Entry, Layer},
};

use crate::{context::Context, exit::Exit, terminal};

pub(super) fn run(context: &Context) -> Result<Exit> {
    show(context, &context.project.settings.in_force());
    Ok(Exit::Done)
}

pub(super) fn show(context: &Context, entries: &[&Entry]) {
    terminal::findings(&context.project.findings);
    let route = context.project.choices();
    let is_dropped = |entry: &Entry| match entry.key.name {
        "model" => route.iter().all(|choice| choice.model.is_none()),
        "base_url" => route.iter().all(|choice| choice.address.is_none()),
        _ => false,
    };
    if context.global.json {
        let described = |entry: &&Entry| {
            let about = json!({
                "value": entry.masked(),
                "layer": entry.layer,
                "source": entry.place.to_string(),
                "used": !is_dropped(entry),
            });
            (entry.name(), about)
        };
        return terminal::json(&entries.iter().map(described).collect::<Map<_, _>>());
    }
    let row = |entry: &&Entry| {
        let from =
            if entry.layer == Layer::Default { String::new() } else { entry.place.to_string() };
        let note = if is_dropped(entry) { " (not used by this backend)" } else { "" };
        vec![entry.name(), text(&entry.masked()), text(&json!(entry.layer)), from + note]
    };
    terminal::headed_table(&["KEY", "VALUE", "LAYER", "FROM"], entries.iter().map(row));
}

pub(super) fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
