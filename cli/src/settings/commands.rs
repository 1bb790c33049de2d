//! `xsarena ops config`.

use std::fs;

use clap::Subcommand;
use serde_json::{Map, Value, json};

use super::{
    CONFIG_FILE, Entry, Findings, Kind, Layer, PROJECT_FILE, SESSION_FILE, Settings, SettingsFile,
    document::{Node, Place, Shape},
    keys::{self, KEYS},
};
use crate::{
    context::Context,
    directives::{self, Library},
    error::{Error, Exit, Result},
    terminal,
};

/// The settings whose values are names of directives.
const DIRECTIVE_KEYS: [(&str, directives::Kind); 4] = [
    ("base", directives::Kind::Base),
    ("role", directives::Kind::Role),
    ("active_profile", directives::Kind::Profile),
    ("overlays_active", directives::Kind::Overlay),
];

#[derive(Subcommand)]
pub(crate) enum OpsCommand {
    /// Show, change and check the settings
    #[command(subcommand)]
    Config(Config),
}

#[derive(Subcommand)]
pub(crate) enum Config {
    /// Print each setting in force and where it comes from, with secrets masked
    Show,
    /// List every setting that there is, and what it does
    Keys,
    /// Print one setting; exit 1 if it has no value
    Get {
        /// A name such as model or backends.local.slots
        key: String,
    },
    /// Give a setting a value, in the session state
    Set {
        /// A name such as model or backends.local.slots
        key: String,
        /// Separate the items of a list with commas
        #[arg(allow_negative_numbers = true)]
        value: String,
        /// Write .xsarena/config.yml instead
        #[arg(long)]
        project: bool,
    },
    /// Take a setting, or a whole section, out of the session state
    Unset {
        /// A name such as model or backends.local
        key: String,
        /// Take it out of .xsarena/config.yml and project.yml instead
        #[arg(long)]
        project: bool,
    },
    /// List every problem with the settings; exit 1 if any would stop a run
    #[command(alias = "validate")]
    Check,
    /// Set the session state aside, so that config.yml decides again
    Reset,
}

impl OpsCommand {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let Self::Config(command) = self;
        match command {
            Config::Show => show(context, &context.settings.in_force()),
            Config::Keys => list_keys(context),
            Config::Get { key } => return get(context, &key),
            Config::Set { key, value, project } => set(context, &key, &value, project)?,
            Config::Unset { key, project } => unset(context, &key, project)?,
            Config::Check => return Ok(check(context).report(context, "the settings")),
            Config::Reset => reset(context)?,
        }
        Ok(Exit::Done)
    }
}

fn show(context: &Context, entries: &[&Entry]) {
    context.findings.print();
    let route = context.selector().route();
    let is_dropped = |entry: &Entry| match entry.key.name {
        "model" => route.iter().all(|choice| choice.model.is_none()),
        "base_url" => route.iter().all(|choice| choice.address.is_none()),
        _ => false,
    };
    if context.global.json {
        let described = |entry: &&Entry| {
            let (value, source) = (entry.masked(), entry.place.to_string());
            (
                entry.name(),
                json!({"value": value, "layer": entry.layer, "source": source, "used": !is_dropped(entry)}),
            )
        };
        return terminal::json(&entries.iter().map(described).collect::<Map<_, _>>());
    }
    let row = |entry: &&Entry| {
        let from =
            if entry.layer == Layer::Default { String::new() } else { entry.place.to_string() };
        let note = if is_dropped(entry) { " (not used by this backend)" } else { "" };
        vec![entry.name(), text(&entry.masked()), text(&json!(entry.layer)), from + note]
    };
    let header = ["KEY", "VALUE", "LAYER", "FROM"].map(String::from).to_vec();
    terminal::table(&[header].into_iter().chain(entries.iter().map(row)).collect::<Vec<_>>());
}

fn list_keys(context: &Context) {
    if context.global.json {
        let described = |key: &keys::Key| json!({"name": key.name, "takes": key.kind.expected(), "default": key.default, "help": key.help});
        return terminal::json(&KEYS.iter().map(described).collect::<Vec<_>>());
    }
    let rows = KEYS.iter().map(|key| [key.name, key.default.unwrap_or_default(), key.help]);
    let rows = [["KEY", "DEFAULT", "MEANING"]].into_iter().chain(rows);
    terminal::table(&rows.map(|row| row.map(String::from).to_vec()).collect::<Vec<_>>());
}

fn get(context: &Context, name: &str) -> Result<Exit> {
    let path = known_path(name)?;
    let mut entries = context.settings.in_force();
    entries.retain(|entry| entry.path.starts_with(&path));
    match entries[..] {
        [] => {
            context.findings.print();
            terminal::note(format!("{name} has no value"));
            return Ok(Exit::Failed);
        }
        [entry] if entry.path == path => {
            context.findings.print();
            context.print(&entry.masked(), text(&entry.masked()));
        }
        _ => show(context, &entries),
    }
    Ok(Exit::Done)
}

fn set(context: &Context, name: &str, value: &str, project: bool) -> Result<()> {
    let (key, path) = keys::find(&keys::split(name)).ok_or_else(|| unknown(name))?;
    let name = path.join(".");
    if key.is_provider_key() {
        return Err(Error::usage("a key is not taken on the command line, where the shell's history keeps it")
            .hint("put it in OPENROUTER_API_KEY or OPENAI_API_KEY, or in the variable that `api_key_env` names"));
    }
    let layer = if project { Layer::Config } else { Layer::Session };
    let mut trial = context.clone();
    trial.settings = context.settings.up_to(layer);
    let node = typed(key.kind, value);
    let mut alone = Settings::default();
    for settings in [&mut alone, &mut trial.settings] {
        settings.set(layer, &name, &node)?;
    }
    let Some(&entry) = alone.in_force().first() else {
        return Err(Error::usage(format!("`{value}` gives `{name}` no value"))
            .hint(format!("remove a setting with `xsarena ops config unset {name}`")));
    };
    if key.name == "backend" {
        trial.check_backend_names()?;
    }
    if let Some(error) = unknown_directives(context, &alone).into_iter().next() {
        return Err(error);
    }

    let mut file =
        SettingsFile::open(&context.root, if project { CONFIG_FILE } else { SESSION_FILE })?;
    // project.yml is read after config.yml, so a key that is there must be changed there.
    if let Ok(other) = SettingsFile::open(&context.root, PROJECT_FILE)
        && project
        && other.has(&path)?
    {
        file = other;
    }
    file.set(&path, &entry.value)?;
    file.save()?;
    let shown = entry.masked();
    context.print(
        &json!({"key": name, "value": shown, "file": file.name}),
        format!("{name} = {} in {}", text(&shown), file.name),
    );
    let in_force = context.settings.in_force();
    if let Some(stronger) = in_force.iter().find(|it| it.path == path && it.layer > layer) {
        terminal::warn(format!("{} gives `{name}` another value, which wins", stronger.place));
    }
    Ok(())
}

/// A value from the command line, where a list is `a,b` or `[a, b]`.
fn typed(kind: Kind, value: &str) -> Node {
    let place = Place::named("the new value");
    if !matches!(kind, Kind::Names | Kind::Texts | Kind::Hours | Kind::Millis) {
        return Node::text(value, place);
    }
    let inside = value.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let items =
        inside.unwrap_or(value).split(',').map(|item| item.trim().trim_matches(['"', '\'']));
    match items.collect::<Vec<_>>()[..] {
        [only] if !only.is_empty() => Node::text(only, place),
        ref items => {
            let items = items.iter().map(|&item| Node::text(item, place.clone())).collect();
            Node { shape: Shape::List(items), place }
        }
    }
}

fn unset(context: &Context, name: &str, project: bool) -> Result<()> {
    // A key that is no setting may be removed too: that is how its warning is mended.
    let path = known_path(name).unwrap_or_else(|_| keys::split(name));
    let names: &[_] = if project { &[CONFIG_FILE, PROJECT_FILE] } else { &[SESSION_FILE] };
    let mut removed_from = Vec::new();
    for name in names {
        let mut file = SettingsFile::open(&context.root, name)?;
        if file.remove(&path)? {
            file.save()?;
            removed_from.push(file.name);
        }
    }
    let outcome = match &removed_from[..] {
        [] => known_path(name).map(|_| format!("{name} is not in {}", names.join(" or ")))?,
        files => format!("removed {name} from {}", files.join(" and ")),
    };
    context.print(&json!({"key": name, "removed_from": removed_from}), outcome);
    let (now, _) = Settings::load(&context.root, &context.global);
    if let Some(entry) =
        now.in_force().iter().find(|it| it.path == path && it.layer > Layer::Default)
    {
        terminal::note(format!("{} still gives it a value", entry.place));
    }
    Ok(())
}

pub(crate) fn check(context: &Context) -> Findings {
    let mut findings = context.findings.clone();
    findings.errors.extend(unknown_directives(context, &context.settings));
    let selector = context.selector();
    let chosen: Vec<_> = selector.route().into_iter().flat_map(|choice| choice.backend).collect();
    // On a cluster, the backends and their keys are the workers' business.
    if let (Err(error), None) = (context.backends(), context.nats()) {
        if chosen.is_empty() {
            findings.warnings.push(error.message)
        } else {
            findings.errors.push(error)
        }
    }
    let spare = selector.each_named().filter(|(name, _)| !chosen.iter().any(|it| it == name));
    findings.warnings.extend(spare.filter_map(|(_, built)| Some(built.err()?.message)));
    for entry in context.settings.in_force().iter().filter(|it| it.key.name == "concurrency.*") {
        let name = &entry.path[1];
        if context.nats().is_none()
            && !selector.names().any(|known| known.eq_ignore_ascii_case(name))
        {
            findings
                .warnings
                .push(format!("{}: this project has no backend named `{name}`", entry.place));
        }
    }
    findings
}

fn reset(context: &Context) -> Result<()> {
    let path = context.root.join(SESSION_FILE);
    if !path.exists() {
        context.print(&json!({"backup": null}), "there is no session state to reset");
        return Ok(());
    }
    // The original keeps chat history in the same file.
    let backup = SettingsFile::back_up(&context.root, SESSION_FILE)?;
    fs::remove_file(path)
        .map_err(|error| Error::failed(format!("cannot remove {SESSION_FILE}: {error}")))?;
    context.print(
        &json!({"backup": backup}),
        format!("reset the session state; the old one is {backup}"),
    );
    Ok(())
}

fn unknown_directives(context: &Context, settings: &Settings) -> Vec<Error> {
    let mut library = Library::new(&context.root);
    let mut errors = Vec::new();
    for (key, kind) in DIRECTIVE_KEYS {
        let Some(entry) = settings.entry(key) else { continue };
        let names = if entry.value.is_array() { entry.get() } else { vec![entry.get::<String>()] };
        errors.extend(
            names.iter().filter_map(|name| Some(entry.locate(library.take(kind, name).err()?))),
        );
    }
    errors
}

/// The path of a key or of a section.
fn known_path(name: &str) -> Result<keys::Path> {
    let path = keys::split(name);
    match keys::find(&path) {
        _ if keys::is_section(&path) => Ok(path),
        Some((_, path)) => Ok(path),
        None => Err(unknown(name)),
    }
}

fn unknown(name: &str) -> Error {
    let path = keys::split(name);
    let error = Error::usage(format!("`{name}` is not a setting"));
    match keys::nearest(&path).filter(|_| !keys::is_section(&path)) {
        Some(nearest) => error.hint(format!("did you mean `{nearest}`?")),
        None => error.hint("`xsarena ops config keys` lists them"),
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
