//! A file's history: listing it, reading an earlier version, and going back to one.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result},
    files,
    manuscripts::{
        Manuscript,
        held::{FileDiff, Held},
        history::{Change, History, Record, State},
        manuscript::refuse_published,
    },
    text::shell_word,
};

/// One change to a file.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Entry {
    pub number: u32,
    pub what: String,
    pub time: Timestamp,
    pub state: State,
}

/// The text before a change, or after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Before,
    After,
}

/// Newest first.
pub fn history(file: &Path) -> Result<Vec<Entry>> {
    let changes = History::of(file).changes();
    if changes.is_empty() {
        files::read_bytes(file)?;
    }
    let entry = |change: &Change| {
        let Record { what, time, .. } = change.record();
        Entry { number: change.number, what, time, state: change.state }
    };
    Ok(changes.iter().rev().map(entry).collect())
}

pub fn version(file: &Path, number: u32, side: Side) -> Result<String> {
    let change = History::of(file).numbered(number).ok_or_else(|| {
        Error::usage(format!("{} has no change {number}", file.display()))
            .hint(format!("`xsarena author history {}` lists them", shell_word(file)))
    })?;
    files::read_text(if side == Side::Before { &change.before } else { &change.after })
}

/// Puts an earlier version in the file, as a change of its own, and returns it.
pub fn restore(file: &Path, number: u32, side: Side) -> Result<String> {
    let text = version(file, number, side)?;
    if !file.exists() {
        files::write(file, &text)?;
    }
    let held = Held::take(file)?;
    if held.text() != text {
        let side = if side == Side::Before { "before" } else { "after" };
        let what = format!("Restored the text {side} change {number}");
        held.put(&held.own(&text), &Record::of(&what))?;
    }
    Ok(text)
}

/// Takes back the last change to `file`, and those made with it to its bibles. Later edits stay.
pub fn undo(file: &Path) -> Result<Vec<FileDiff>> {
    refuse_published(file, "give the Markdown that was written beside it")?;
    let nothing = || Error::usage(format!("{} has no change to undo", file.display()));
    if History::of(file).last().is_none() {
        return Err(files::read_bytes(file).err().unwrap_or_else(nothing));
    }
    let held = Held::take(file)?;
    let change = History::of(file).last().ok_or_else(nothing)?;
    let others = change.record().with;
    let mut steps = vec![Undoing::of(held, change)?];
    for (other, number) in others {
        let other = file.with_file_name(other);
        let change = History::of(&other).numbered(number).filter(|it| it.state == State::Made);
        if let Some(change) = change.filter(|_| other.is_file() && !files::is_same(&other, file)) {
            steps.push(Undoing::of(Held::take(&other)?, change)?);
        }
    }
    steps.iter().map(Undoing::carry_out).collect()
}

struct Undoing {
    held: Held,
    change: Change,
    text: String,
    /// Nothing has been edited since, so the earlier bytes can come back as they were.
    is_exact: bool,
}

impl Undoing {
    fn of(held: Held, change: Change) -> Result<Self> {
        let before = Manuscript::as_it_is(&change.before)?;
        let after = Manuscript::as_it_is(&change.after)?;
        let text = held.with_change(&after.text, &before.text).ok_or_else(|| {
            let name = held.now.name();
            Error::failed(format!(
                "{name} has since been edited in the same place, and is left as it is"
            ))
            .hint(format!("the earlier version is {}", before.name()))
        })?;
        Ok(Self { is_exact: held.now.text == after.text, held, change, text })
    }

    fn carry_out(&self) -> Result<FileDiff> {
        let now = &self.held.now;
        if self.is_exact {
            files::write(&now.path, files::read_bytes(&self.change.before)?)?;
        } else {
            now.rewrite(&self.text)?;
        }
        self.change.mark_undone()?;
        Ok(FileDiff::new(&now.path, &now.text, &self.text, None))
    }
}
