//! Projects, settings, directives and recipes, through the real programs.

mod directives;
mod material;
mod original;
mod project;
mod recipes;
mod run;
mod settings;

use serde_json::Value;

use crate::support::{Project, words};

const CONFIG: &str = ".xsarena/config.yml";
const SESSION: &str = ".xsarena/session_state.json";

/// A project with this config.yml.
fn configured(config: &str) -> Project {
    let project = Project::new();
    project.write(CONFIG, config);
    project
}

/// What `--dry-run` reports of a command.
#[track_caller]
fn dry_run(project: &Project, command: &str) -> Value {
    project.run(&words(&format!("{command} --dry-run --json"))).ok().json()
}

/// Every prompt that `--dry-run` shows, as one text.
#[track_caller]
fn prompts(project: &Project, command: &str) -> String {
    dry_run(project, command)["prompts"].to_string()
}

fn sections(book: &str) -> usize {
    book.lines().filter(|line| line.starts_with("### ")).count()
}
