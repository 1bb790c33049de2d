//! `xsarena project status`.

use std::path::Path;

use clap::ValueEnum;
use serde_json::json;

use crate::{
    context::Context,
    directives::{self, Kind, Library, lock::Lock},
    error::Result,
    settings::{self, CONFIG_FILE, PROJECT_FILE, SESSION_FILE},
    terminal,
};

pub(super) fn status(context: &Context) -> Result<()> {
    let root = &context.root;
    let is_project = context.data_dir().is_dir();
    let mut files = vec![CONFIG_FILE, PROJECT_FILE, SESSION_FILE];
    files.retain(|name| root.join(name).exists());
    let backends = backends(context);
    let books = files_under(root, "books", &["md", "epub", "pdf", "docx", "html"]);
    let recipes = files_under(root, "recipes", &["yml", "yaml", "json"]);
    let mut library = Library::new(root);
    let directives =
        Kind::value_variants().iter().flat_map(|&kind| library.own(kind)).flatten().count();

    let mut findings = settings::check(context);
    let drift = Lock::read(root).and_then(|lock| lock.map(|lock| lock.drift(root)).transpose());
    let drift = drift.map_err(|error| findings.errors.push(error)).unwrap_or_default();
    findings.warnings.extend(drift.iter().flatten().map(ToString::to_string));
    let lock = match drift.as_deref() {
        None => "not locked",
        Some([]) => "as locked",
        Some(_) => "changed since they were locked",
    };

    let errors: Vec<_> = findings.errors.iter().map(|error| &error.message).collect();
    let status = json!({
        "root": root.to_string_lossy(), "initialised": is_project, "settings_files": files,
        "backends": backends, "books": books, "recipes": recipes, "directives": directives,
        "lock_drift": drift, "errors": errors, "warnings": findings.warnings,
    });
    let listed = |names: String| if names.is_empty() { "none".into() } else { names };
    let lines = [
        format!("project     {}", root.display()),
        format!("settings    {}", listed(files.join(", "))),
        format!("backend     {}", listed(backends.join(", then "))),
        format!("books       {}", books.len()),
        format!("recipes     {}", recipes.len()),
        format!("directives  {directives} of its own, {lock}"),
    ];
    context.print(&status, lines.join("\n"));
    findings.print();
    if !is_project {
        terminal::hint("this folder is not a project yet; `xsarena project init` makes it one");
    }
    Ok(())
}

/// Each with its model, where one is set.
fn backends(context: &Context) -> Vec<String> {
    let chosen: Vec<_> = match context.backends() {
        Ok(backends) => backends.into_iter().map(|it| (it.name, it.model)).collect(),
        Err(_) => context
            .selector()
            .route()
            .into_iter()
            .flat_map(|it| Some((it.backend?, it.model)))
            .collect(),
    };
    let described = |(name, model): (String, Option<String>)| match model {
        Some(model) => format!("{name} ({model})"),
        None => name,
    };
    chosen.into_iter().map(described).collect()
}

fn files_under(root: &Path, folder: &str, endings: &[&str]) -> Vec<String> {
    let walk =
        ignore::WalkBuilder::new(root.join(folder)).standard_filters(false).hidden(true).build();
    let has_ending = |path: &Path| {
        path.extension()
            .is_some_and(|found| endings.iter().any(|it| found.eq_ignore_ascii_case(it)))
    };
    let found = walk.flatten().filter(|entry| has_ending(entry.path()));
    let mut names: Vec<_> = found.map(|entry| directives::relative(root, entry.path())).collect();
    names.sort();
    names
}
