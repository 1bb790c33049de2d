//! What a project holds, and what is wrong with it.

use std::path::Path;

use crate::{
    config,
    directives::{Catalogue, Drift, Kind, Lock},
    files,
    layout::{CONFIG_FILE, PROJECT_FILE, SESSION_FILE},
    project::Project,
    settings::Findings,
};

#[non_exhaustive]
pub struct Status {
    pub initialised: bool,
    pub settings_files: Vec<&'static str>,
    pub backends: Vec<String>,
    pub books: Vec<String>,
    pub recipes: Vec<String>,
    /// How many the project has of its own.
    pub directives: usize,
    /// `None` unless the directives are locked.
    pub lock_drift: Option<Vec<Drift>>,
    pub findings: Findings,
}

impl Status {
    pub fn of(project: &Project) -> Self {
        let root = &project.root;
        let mut settings_files = vec![CONFIG_FILE, PROJECT_FILE, SESSION_FILE];
        settings_files.retain(|name| root.join(name).exists());
        let mut catalogue = Catalogue::new(root);
        let mut findings = config::check(project);
        let lock_drift = Lock::drift_of(root).unwrap_or_else(|error| {
            findings.errors.push(error);
            None
        });
        findings.warnings.extend(lock_drift.iter().flatten().map(ToString::to_string));
        Self {
            initialised: project.data_dir().is_dir(),
            settings_files,
            backends: backends(project),
            books: files_under(root, "books", &["md", "epub", "pdf", "docx", "html"]),
            recipes: files_under(root, "recipes", &["yml", "yaml", "json"]),
            directives: Kind::ALL.iter().flat_map(|&kind| catalogue.own(kind)).flatten().count(),
            lock_drift,
            findings,
        }
    }
}

/// Each with its model, where one is set.
fn backends(project: &Project) -> Vec<String> {
    let chosen: Vec<_> = match project.backends() {
        Ok(backends) => backends.into_iter().map(|it| (it.config.name, it.config.model)).collect(),
        Err(_) => project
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
    let walk = files::walk_visible(&root.join(folder)).build();
    let has_ending = |path: &Path| endings.iter().any(|ending| files::has_extension(path, ending));
    let found = walk.flatten().filter(|entry| has_ending(entry.path()));
    let mut names: Vec<_> = found.map(|entry| files::relative(root, entry.path())).collect();
    names.sort();
    names
}
