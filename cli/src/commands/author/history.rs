//! `xsarena author history`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use jiff::tz::TimeZone;
use serde_json::json;
use xsarena_project::{
    Result,
    changes::{Entry, Side, State, history, restore, version},
    files,
    manuscripts::unified_diff,
};

use crate::{
    context::Context,
    exit::Exit,
    terminal::{self, changes},
};

#[derive(Args)]
#[command(group(ArgGroup::new("version").args(["compare", "restore"]).conflicts_with("show")))]
pub(crate) struct History {
    /// The file that was changed
    file: PathBuf,
    /// Show what this change did
    #[arg(long, value_name = "N")]
    show: Option<u32>,
    /// Show how the file differs now from the text before this change
    #[arg(long, value_name = "N")]
    compare: Option<u32>,
    /// Bring back the text as it was before this change
    #[arg(long, value_name = "N")]
    restore: Option<u32>,
    /// Compare or restore the text after the change instead
    #[arg(long, requires = "version")]
    after: bool,
}

impl History {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let file = &self.file;
        let side = if self.after { Side::After } else { Side::Before };
        let (old, new) = match (self.show, self.compare, self.restore) {
            (Some(number), ..) => {
                (version(file, number, Side::Before)?, version(file, number, Side::After)?)
            }
            (_, Some(number), _) => (version(file, number, side)?, files::read_text(file)?),
            (.., Some(number)) => {
                (files::read_text(file).unwrap_or_default(), restore(file, number, side)?)
            }
            _ => return self.list(context),
        };
        let name = file.to_string_lossy();
        let diff = unified_diff(&name, &old, &new);
        let shown = if diff.is_empty() { "The two are the same." } else { diff.trim_end() };
        context.print(&json!({ "out": name, "diff": diff }), shown);
        if self.restore.is_some() && !diff.is_empty() {
            changes::mention_undo(file);
        }
        Ok(Exit::Done)
    }

    fn list(&self, context: &Context) -> Result<Exit> {
        let entries = history(&self.file)?;
        if context.global.json || entries.is_empty() {
            context.print(&entries, format!("{} has no earlier version.", self.file.display()));
            return Ok(Exit::Done);
        }
        let mut rows = Vec::new();
        for Entry { number, what, time, state, .. } in entries {
            let when = time.to_zoned_datetime(TimeZone::system()).strftime("%F %R").to_string();
            let remark = match state {
                State::Undone => " (undone)",
                State::Unsaved => " (not saved: it met another edit)",
                _ => "",
            };
            rows.push(vec![number.to_string(), when, what + remark]);
        }
        terminal::headed_table(&["N", "WHEN", "CHANGE"], rows);
        Ok(Exit::Done)
    }
}
