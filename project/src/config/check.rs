//! Whether the settings would stop a run.

use crate::{
    directives::{self, Catalogue},
    error::Error,
    project::Project,
    settings::{Findings, Settings},
};

/// The settings whose values are names of directives.
const DIRECTIVE_KEYS: [(&str, directives::Kind); 4] = [
    ("base", directives::Kind::Base),
    ("role", directives::Kind::Role),
    ("active_profile", directives::Kind::Profile),
    ("overlays_active", directives::Kind::Overlay),
];

/// Every problem with the settings.
pub fn check(project: &Project) -> Findings {
    let mut findings = project.findings.clone();
    findings.errors.extend(unknown_directives(project, &project.settings));
    let selector = project.selector();
    let chosen: Vec<_> = selector.route().into_iter().flat_map(|choice| choice.backend).collect();
    // On a cluster, the backends and their keys are the workers' business.
    if let (Err(error), None) = (project.backends(), project.nats()) {
        if chosen.is_empty() {
            findings.warnings.push(error.message)
        } else {
            findings.errors.push(error)
        }
    }
    let spare = selector.each_named().filter(|(name, _)| !chosen.iter().any(|it| it == name));
    findings.warnings.extend(spare.filter_map(|(_, built)| Some(built.err()?.message)));
    if project.nats().is_none() {
        for cap in project.settings.in_force().iter().filter(|it| it.key.name == "concurrency.*") {
            let name = &cap.path[1];
            if !selector.names().any(|known| known.eq_ignore_ascii_case(name)) {
                let warning = format!("{}: this project has no backend named `{name}`", cap.place);
                findings.warnings.push(warning);
            }
        }
    }
    findings
}

pub(super) fn unknown_directives(project: &Project, settings: &Settings) -> Vec<Error> {
    let mut catalogue = Catalogue::new(&project.root);
    let mut errors = Vec::new();
    for (key, kind) in DIRECTIVE_KEYS {
        let Some(entry) = settings.entry(key) else { continue };
        let names = if entry.value.is_array() { entry.get() } else { vec![entry.get::<String>()] };
        for name in names {
            if let Err(error) = catalogue.take(kind, &name) {
                errors.push(entry.locate(error));
            }
        }
    }
    errors
}
