//! Secret scanning, snapshots and shell completions.

pub(crate) mod secrets;
mod snapshot;
pub(crate) mod stored;

use std::io::{self, IsTerminal, Write};

use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

use crate::{
    args::Xsarena,
    context::Context,
    error::{Exit, Result},
    terminal,
};

#[derive(Subcommand)]
pub(crate) enum TopCommand {
    /// Print a completion script for your shell
    #[command(
        after_help = "Example:\n  xsarena completions fish > ~/.config/fish/completions/xsarena.fish"
    )]
    Completions {
        /// The shell that will read the script
        shell: Shell,
    },
}

impl TopCommand {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let Self::Completions { shell } = self;
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Xsarena::command(), "xsarena", &mut script);
        let script = String::from_utf8_lossy(&script);
        if context.global.json {
            terminal::json(&serde_json::json!({ "shell": shell.to_string(), "script": script }));
        } else {
            terminal::document(&script);
        }
        Ok(Exit::Done)
    }
}

#[derive(Subcommand)]
pub(crate) enum OpsCommand {
    /// Find API keys, tokens and private keys in files, and print them masked
    Secrets(secrets::Args),
    /// Pack a project into one text file or a zip, or check such a file
    #[command(subcommand)]
    Snapshot(snapshot::Command),
}

impl OpsCommand {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Secrets(args) => args.run(context),
            Self::Snapshot(command) => command.run(context),
        }
    }
}

/// Folders that hold nobody's writing, and are often huge.
fn is_tool_folder(entry: &ignore::DirEntry) -> bool {
    let by_name = [".git", ".hg", "node_modules", "__pycache__"];
    let by_marker = ["CACHEDIR.TAG", "pyvenv.cfg"];
    entry.depth() > 0
        && entry.file_type().is_some_and(|kind| kind.is_dir())
        && (by_name.iter().any(|name| entry.file_name() == *name)
            || by_marker.iter().any(|marker| entry.path().join(marker).exists()))
}

/// Walks `root` in name order, hidden files included and links not followed.
pub(crate) fn walk(root: &std::path::Path, honour_gitignore: bool) -> ignore::WalkBuilder {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(honour_gitignore)
        .hidden(false)
        .require_git(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| !is_tool_folder(entry));
    walk
}

/// `1 file` or `2 files`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    crate::jobs::summary::plural(count as u64, noun)
}

/// Asks on stderr, and returns the answer trimmed and in lower case; `None` at the end of input.
pub(crate) fn prompt(question: &str) -> Option<String> {
    let _ = io::stderr().write_all(question.as_bytes());
    let mut line = String::new();
    let answered = matches!(io::stdin().read_line(&mut line), Ok(1..));
    if !answered || !io::stdin().is_terminal() {
        terminal::note("");
    }
    answered.then(|| line.trim().to_lowercase())
}
