//! `author revise`, `polish` and `undo`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use serde_json::json;
use xsarena_authoring::{EditTask, Selection};

use super::{
    EditFlags,
    history::{History, transplant, unified_diff},
    manuscript::Manuscript,
};
use crate::{
    context::Context,
    error::{Error, Exit, Result},
    files, terminal,
};

#[derive(Args)]
#[command(group(ArgGroup::new("what").required(true).args(["section", "chapter", "list", "undo"])))]
pub(crate) struct Revise {
    /// The manuscript, in Markdown
    file: PathBuf,
    /// The section to change, counted from 1 through the whole book
    #[arg(long, value_name = "N", requires = "note")]
    section: Option<u32>,
    /// The chapter to change
    #[arg(long, value_name = "N", requires = "note")]
    chapter: Option<u32>,
    /// What should change
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["list", "undo"])]
    note: Option<String>,
    /// Only print the numbers of the chapters and sections
    #[arg(long)]
    list: bool,
    /// Take back the last change, as `author undo` does
    #[arg(long, conflicts_with = "dry_run")]
    undo: bool,
    /// Write the result here, and leave the manuscript as it is
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["list", "undo"])]
    out: Option<PathBuf>,
    #[command(flatten)]
    flags: EditFlags,
}

#[derive(Args)]
pub(crate) struct Polish {
    /// The manuscript, in Markdown
    file: PathBuf,
    /// Write the result here, and leave the manuscript as it is
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    flags: EditFlags,
}

#[derive(Args)]
pub(crate) struct Undo {
    /// The file that was changed
    file: PathBuf,
}

impl Revise {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        if self.undo {
            return Undo { file: self.file }.run(context);
        }
        let manuscript = Manuscript::read(&self.file)?;
        let part = self.section.map(Selection::Section).or(self.chapter.map(Selection::Chapter));
        let (Some(part), Some(note)) = (part, self.note) else {
            list(context, &manuscript);
            return Ok(Exit::Done);
        };
        self.flags.change(context, &manuscript, self.out, EditTask::Revise { part, note }).await
    }
}

impl Polish {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        self.flags.change(context, &Manuscript::read(&self.file)?, self.out, EditTask::Polish).await
    }
}

impl Undo {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let now = Manuscript::read(&self.file)?;
        let name = now.name();
        let change = History::of(&self.file).last();
        let change = change.ok_or_else(|| Error::usage(format!("{name} has no change to undo")))?;
        let (before, after) = (Manuscript::read(&change.before)?, Manuscript::read(&change.after)?);
        let text = transplant(&after.text, &before.text, &now.text).ok_or_else(|| {
            Error::failed(format!(
                "{name} has since been edited in the same place, and is left as it is"
            ))
            .hint(format!("the earlier version is {}", before.name()))
        })?;
        if now.text == after.text {
            files::write(&self.file, files::read_bytes(&change.before)?)?;
        } else {
            now.rewrite(&text)?;
        }
        change.mark_undone()?;
        let diff = unified_diff(&name, &now.text, &text);
        context.print(&json!({ "out": name, "diff": diff }), diff.trim_end());
        terminal::note(format!("undid the last change to {name}"));
        Ok(Exit::Done)
    }
}

impl EditFlags {
    /// Changes a manuscript, in place unless there is an `out`, and shows the difference.
    pub(super) async fn change(
        &self,
        context: &Context,
        manuscript: &Manuscript,
        out: Option<PathBuf>,
        task: EditTask,
    ) -> Result<Exit> {
        let output = manuscript.output(out.as_deref(), &self.job)?;
        let finished = self.complete(context, &manuscript.name(), &manuscript.text, task).await?;
        output.deliver(context, finished, Some(manuscript))
    }
}

fn list(context: &Context, manuscript: &Manuscript) {
    let (mut entries, mut lines) = (Vec::new(), Vec::new());
    for (part, title) in Selection::all(&manuscript.text) {
        let (indent, kind, number) = match part {
            Selection::Chapter(number) => ("", "chapter", number),
            Selection::Section(number) => ("  ", "section", number),
        };
        lines.push(format!("{indent}{kind} {number}: {title}"));
        entries.push(json!({ kind: number, "title": title }));
    }
    context.print(&entries, lines.join("\n"));
}
