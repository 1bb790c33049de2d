//! `xsarena analyze style-lint`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::json;
use xsarena_project::{Error, Result, files, manuscripts::read_manuscript};
use xsarena_prose::analysis::{Book, Finding, lint_directive};

use super::findings::Findings;
use crate::{context::Context, exit::Exit};

#[derive(Args)]
pub(crate) struct StyleLint {
    /// Markdown files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What the files are [default: directives inside a folder of that name, else prose]
    #[arg(long = "as", value_name = "KIND")]
    kind: Option<Kind>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Prose,
    Directive,
}

impl StyleLint {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let mut findings = Findings::default();
        let mut count = 0;
        for path in &self.paths {
            if !path.is_dir() {
                findings.add(path, self.lint(path, &read_manuscript(&context.project, path)?));
                count += 1;
                continue;
            }
            for file in markdown_files(path)? {
                findings.add(&file, self.lint(&file, &files::read_text(&file)?));
                count += 1;
            }
        }
        Ok(findings.print(context, json!({ "files": count })))
    }

    fn lint(&self, path: &Path, text: &str) -> Vec<Finding> {
        let full = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let in_directives = full.iter().any(|folder| folder == "directives");
        match self.kind.unwrap_or(if in_directives { Kind::Directive } else { Kind::Prose }) {
            _ if text.trim().is_empty() => vec![Finding::new(1, "empty", "the file is empty")],
            Kind::Prose => Book::new(text).style(),
            Kind::Directive => lint_directive(text),
        }
    }
}

fn markdown_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in ignore::WalkBuilder::new(folder).sort_by_file_path(Ord::cmp).build() {
        let path = entry.map_err(Error::usage)?.into_path();
        let is_markdown = ["md", "markdown"].iter().any(|it| files::has_extension(&path, it));
        if is_markdown && path.is_file() {
            found.push(path);
        }
    }
    if found.is_empty() {
        return Err(Error::usage(format!("{} holds no Markdown files", folder.display()))
            .hint("hidden files and those in .gitignore are checked only if you name them"));
    }
    Ok(found)
}
