//! `xsarena directives`.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use clap::{Args, Subcommand, ValueEnum};
use serde::Serialize;
use serde_json::json;

use super::{
    INDEX_FILE,
    library::{Content, Directive, FOLDER, Kind, Library, PRESETS_FILE},
    lock::Lock,
};
use crate::{
    context::Context,
    error::{Error, Exit, Result},
    files,
    settings::{self, Findings, document::fold, unknown_name},
    terminal,
};

const SUMMARY_CHARS: usize = 70;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the directives, built in and the project's own
    #[command(alias = "ls")]
    List {
        /// Only this kind
        kind: Option<Kind>,
    },
    /// Print a directive
    Show {
        /// Its name, or KIND/NAME where several kinds have that name
        name: String,
    },
    /// Start a directive of the project's own; the name of a built-in starts from its text
    New {
        /// What the directive is for
        kind: Kind,
        /// Letters, digits, `-` and `_`
        name: String,
        /// Start from the text of this directive
        #[arg(long, value_name = "NAME")]
        from: Option<String>,
    },
    /// Write directives/manifest.yml, an index of the project's own directives
    Index,
    /// Check the project's own directives; exit 1 if any cannot be used
    Lint,
    #[command(hide = true)]
    Roles(OfKind),
    #[command(hide = true)]
    Overlays(OfKind),
}

/// The original's `roles [list]` and `roles show NAME`.
#[derive(Args)]
pub(crate) struct OfKind {
    /// What to do
    #[arg(value_parser = ["list", "show"], requires_if("show", "name"))]
    action: Option<String>,
    /// The directive to show
    name: Option<String>,
}

#[derive(Serialize)]
struct Row {
    kind: Kind,
    name: String,
    source: String,
    summary: String,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let mut library = Library::new(&context.root);
        let mut of_kind = |kind: Kind, asked: OfKind| match asked.name {
            Some(name) => show(context, &mut library, &format!("{kind}/{name}")),
            None => list(context, &mut library, &[kind]),
        };
        match self {
            Self::Roles(asked) => of_kind(Kind::Role, asked)?,
            Self::Overlays(asked) => of_kind(Kind::Overlay, asked)?,
            Self::List { kind: Some(kind) } => list(context, &mut library, &[kind])?,
            Self::List { kind: None } => list(context, &mut library, Kind::value_variants())?,
            Self::Show { name } => show(context, &mut library, &name)?,
            Self::New { kind, name, from } => new(context, &mut library, kind, &name, from)?,
            Self::Index => index(context, &mut library)?,
            Self::Lint => return Ok(lint(&context.root).report(context, "the directives")),
        }
        Ok(Exit::Done)
    }
}

fn list(context: &Context, library: &mut Library, kinds: &[Kind]) -> Result<()> {
    let mut rows = Vec::new();
    for &kind in kinds {
        rows.extend(library.list(kind)?.into_iter().map(|directive| row(library, directive)));
    }
    if context.global.json {
        terminal::json(&rows);
        return Ok(());
    }
    let header = ["KIND", "NAME", "FROM", "SUMMARY"].map(String::from).to_vec();
    let cells = |it: Row| vec![it.kind.to_string(), it.name, it.source, it.summary];
    terminal::table(&[header].into_iter().chain(rows.into_iter().map(cells)).collect::<Vec<_>>());
    Ok(())
}

fn row(library: &Library, directive: Directive) -> Row {
    let summary = match (directive.summary, library.content(&directive)) {
        (Some(summary), _) => summary.into(),
        (None, Ok(Content { text, overlays })) if text.is_empty() => overlays.join(", "),
        (None, Ok(Content { text, .. })) => {
            let first_line = text.lines().next().unwrap_or_default();
            first_line.trim_start_matches(['#', ' ']).chars().take(SUMMARY_CHARS).collect()
        }
        (None, Err(_)) => "unusable: see `xsarena directives lint`".into(),
    };
    let source = directive.place.map_or("built-in".into(), |place| place.source.to_string());
    Row { kind: directive.kind, name: directive.name, source, summary }
}

fn show(context: &Context, library: &mut Library, name: &str) -> Result<()> {
    let qualified = name
        .split_once('/')
        .and_then(|(kind, name)| Some((Kind::from_str(kind, true).ok()?, name)));
    let directive = match qualified {
        Some((kind, name)) => library.find(kind, name)?,
        None => find_in_any_kind(library, name)?,
    };
    let Content { text, overlays } = library.content(&directive)?;
    if context.global.json {
        let mut shown = json!(row(library, directive));
        shown["text"] = text.into();
        shown["overlays"] = overlays.into();
        terminal::json(&shown);
    } else if directive.kind == Kind::Profile {
        terminal::document(&format!("Overlays: {}\n\n{}\n", overlays.join(", "), text.trim_end()));
    } else {
        terminal::document(&format!("{}\n", text.trim_end()));
    }
    Ok(())
}

/// Of several kinds with this name, the first; the others are pointed out.
fn find_in_any_kind(library: &mut Library, name: &str) -> Result<Directive> {
    let lists: Result<Vec<_>> =
        Kind::value_variants().iter().map(|&kind| library.list(kind)).collect();
    let all = lists?.concat();
    let mut found: Vec<_> = all.iter().filter(|it| fold(&it.name) == fold(name)).collect();
    found.sort_by_key(|it| (it.place.is_none(), it.name != name));
    let Some((first, others)) = found.split_first() else {
        return Err(unknown_name("directive", name, all.iter().map(|it| &*it.name)));
    };
    for Directive { kind, name, .. } in others {
        terminal::hint(format!("this is the {}; there is also {kind}/{name}", first.kind));
    }
    Ok((*first).clone())
}

fn new(
    context: &Context,
    library: &mut Library,
    kind: Kind,
    name: &str,
    from: Option<String>,
) -> Result<()> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
    if !is_plain || !(1..=100).contains(&name.len()) {
        return Err(Error::usage(format!("`{name}` cannot name a directive"))
            .hint("use up to 100 letters, digits, `-` and `_`"));
    }
    let same_name = library.list(kind)?.into_iter().find(|it| fold(&it.name) == fold(name));
    if let Some(place) = same_name.as_ref().and_then(|directive| directive.place.as_ref()) {
        return Err(Error::usage(format!("the {kind} `{name}` already exists"))
            .hint(format!("edit {place}")));
    }
    if kind == Kind::Template {
        // A template only ever replaces a built-in one.
        library.find(kind, name)?;
    }
    let name = same_name.as_ref().map_or(name, |directive| &directive.name);
    let Content { text, overlays } = match (from, &same_name) {
        (Some(from), _) => library.take(kind, &from)?,
        (None, Some(built_in)) => library.content(built_in)?,
        (None, None) => Content { text: starter(kind).into(), overlays: Vec::new() },
    };
    let (path, text) = match kind.layout() {
        Some(layout) => {
            let path = format!("{FOLDER}/{}/{name}{}", layout.folder, layout.endings[0]);
            (path, format!("{}\n", text.trim_end()))
        }
        None => {
            let mut presets =
                settings::read_optional(&context.root, PRESETS_FILE)?.unwrap_or_default();
            for (key, value) in [("overlays", json!(overlays)), ("extra", json!(text.trim()))] {
                let path = ["profiles", name, key].map(String::from);
                presets = settings::edit::set(&presets, PRESETS_FILE, &path, &value)?;
            }
            (PRESETS_FILE.into(), presets)
        }
    };
    files::write(&context.root.join(&path), text)?;
    context.print(
        &json!({"kind": kind, "name": name, "path": path}),
        context.in_project(&path).display(),
    );
    Ok(())
}

fn starter(kind: Kind) -> &'static str {
    match kind {
        Kind::Base => "Write a book about {subject} for readers who are new to it.",
        Kind::Overlay => "Write in short paragraphs, each with one concrete example.",
        Kind::Role => "You are an author who has worked in this field for many years.",
        Kind::Profile | Kind::Prompt | Kind::Template => {
            "Explain each term where it first appears."
        }
    }
}

fn index(context: &Context, library: &mut Library) -> Result<()> {
    let mut by_kind = BTreeMap::new();
    for &kind in Kind::value_variants() {
        let entry = |it: Row| json!({"name": it.name, "path": it.source, "summary": it.summary});
        let own = library.own(kind)?.into_iter().map(|directive| entry(row(library, directive)));
        by_kind.insert(format!("{kind}s"), own.collect::<Vec<_>>());
    }
    let yaml = serde_saphyr::to_string(&by_kind).expect("an index is plain data");
    let text = format!("# Written by `xsarena directives index`.\nversion: 1\n{yaml}");
    files::write(&context.root.join(INDEX_FILE), text)?;
    let count: usize = by_kind.values().map(Vec::len).sum();
    context.print(&by_kind, format!("{INDEX_FILE}: {count} of the project's own"));
    Ok(())
}

fn lint(root: &Path) -> Findings {
    let (mut library, mut findings) = (Library::new(root), Findings::default());
    for &kind in Kind::value_variants() {
        let own = library.own(kind).map_err(|error| findings.errors.push(error));
        let mut first_of = HashMap::new();
        for directive in own.unwrap_or_default() {
            let place = directive.place.clone().expect("it is the project's own");
            if let Some(first) = first_of.get(&fold(&directive.name)) {
                let name = &directive.name;
                findings
                    .warnings
                    .push(format!("{place}: the {kind} `{name}` is hidden by {first}"));
                continue;
            }
            first_of.insert(fold(&directive.name), place.clone());
            let content = library.content(&directive).map_err(|error| findings.errors.push(error));
            let Content { text, overlays } = content.unwrap_or_default();
            for overlay in overlays {
                let missing = library.find(Kind::Overlay, &overlay).err();
                findings.errors.extend(missing.map(|error| place.locate(error)));
            }
            if let Some(name) = misspelled_subject(&text).filter(|_| kind != Kind::Template) {
                findings
                    .warnings
                    .push(format!("{place}: `{{{name}}}` is not filled in; only `{{subject}}` is"));
            }
        }
    }
    findings.warnings.append(&mut library.warnings);
    match Lock::read(root).and_then(|lock| lock.map(|lock| lock.drift(root)).transpose()) {
        Ok(drift) => findings.warnings.extend(drift.iter().flatten().map(ToString::to_string)),
        Err(error) => findings.errors.push(error),
    }
    findings
}

/// A placeholder such as `{Subject}` or `{subjcet}`.
fn misspelled_subject(text: &str) -> Option<&str> {
    let names = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let mut others = names.filter(|name| *name != "subject" && name.len() < 12);
    others.find(|name| terminal::nearest(name, ["subject"]).is_some())
}
