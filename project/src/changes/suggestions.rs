//! Changes that the author accepts or rejects one at a time, however the text has moved on.

use std::{
    collections::{BTreeMap, btree_map},
    path::{Path, PathBuf},
};

use serde::Serialize;
use xsarena_prose::markdown::Lines;

use super::{compare::Difference, drift::Drift};
use crate::{
    error::{Error, Result},
    files,
    manuscripts::{
        difference::{Edit, applied},
        held::{FileDiff, Held, put_together},
        proposals::{Proposal, Proposals},
    },
    text::shell_word,
};

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    pub id: u32,
    /// What was asked for.
    pub note: String,
    /// Its number among alternatives. Accepting it drops its `rivals`.
    pub version: Option<u32>,
    pub rivals: Vec<u32>,
    /// The same words have been edited since, and accepting it would overwrite that.
    pub outdated: bool,
    /// To the file as it is now. Only a version has more than one.
    pub changes: Vec<Difference>,
}

/// Stores the change from `base` to `new` as a suggestion for each paragraph. Returns their ids.
pub fn suggest(file: &Path, base: &str, new: &str, note: &str) -> Result<Vec<u32>> {
    let _held = Held::take(file)?;
    Proposals::add(file, [base, new], note, None)
}

/// In the book's order, and the versions of one note together.
pub fn suggestions(file: &Path) -> Result<Vec<Suggestion>> {
    if Proposals::of(file)?.waiting.is_empty() {
        return files::read_bytes(file).map(|_| Vec::new());
    }
    placed(file, &Held::take(file)?.text())
}

/// Makes these changes, as one that can be undone. `force` takes outdated ones too.
pub fn accept(file: &Path, ids: &[u32], force: bool) -> Result<Vec<FileDiff>> {
    let held = Held::take(file)?;
    let taken = stored(file, ids)?;
    let text = with_accepted(&held, ids, force)?;
    let mut texts = vec![(held, text)];
    for (bible, ids) in in_bibles(file, &taken)? {
        let held = Held::take(&bible)?;
        let text = with_accepted(&held, &ids, force)?;
        texts.push((held, text));
    }
    let what = match &taken[..] {
        [first, rest @ ..] if rest.iter().all(|it| it.note == first.note) => {
            format!("Accepted: {}", first.note)
        }
        _ => "Accepted suggestions".into(),
    };
    let diffs = put_together(&texts, &what)?;
    let is_rival = |it: &Proposal| taken.iter().any(|taken| taken.is_rival_of(it));
    for (held, _) in &texts[1..] {
        Proposals::remove(&held.now.path, is_rival)?;
    }
    Proposals::remove(file, |it| ids.contains(&it.id) || is_rival(it))?;
    Ok(diffs)
}

pub fn reject(file: &Path, ids: &[u32]) -> Result<()> {
    let _held = Held::take(file)?;
    for (bible, ids) in in_bibles(file, &stored(file, ids)?)? {
        let _held = Held::take(&bible)?;
        Proposals::remove(&bible, |it| ids.contains(&it.id))?;
    }
    Proposals::remove(file, |it| ids.contains(&it.id))
}

impl Suggestion {
    /// Of its first change.
    pub fn line(&self) -> usize {
        self.changes.first().map_or(1, |change| change.line)
    }

    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        let overlaps = |own: &Difference| {
            let mut ranges = other.changes.iter().map(|change| &change.range);
            ranges.any(|range| range.start < own.range.end && own.range.start < range.end)
        };
        self.rivals.contains(&other.id) || self.changes.iter().any(overlaps)
    }
}

/// Leaves out those that `text` has already.
pub(super) fn placed(file: &Path, text: &str) -> Result<Vec<Suggestion>> {
    let waiting = Proposals::of(file)?.waiting;
    let mut drifts = BTreeMap::new();
    let mut lines = Lines::new(text);
    let mut suggestions = Vec::new();
    for proposal in &waiting {
        let drift = match drifts.entry(&proposal.base) {
            btree_map::Entry::Occupied(known) => known.into_mut(),
            btree_map::Entry::Vacant(new) => {
                new.insert(Drift::new(Proposals::base(file, &proposal.base)?, text))
            }
        };
        let mut edits: Vec<_> = proposal.edits.iter().filter_map(|it| drift.place(it)).collect();
        edits.sort_by_key(|placed| (placed.edit.range.start, placed.edit.range.end));
        // Two of a version's edits fall together where the lines between them were rewritten.
        edits.dedup_by(|next, last| {
            let overlap = next.edit.range.start < last.edit.range.end;
            last.is_outdated |= overlap;
            overlap
        });
        if edits.is_empty() {
            continue;
        }
        let rivals = waiting.iter().filter(|it| it.id != proposal.id && proposal.is_rival_of(it));
        suggestions.push(Suggestion {
            id: proposal.id,
            note: proposal.note.clone(),
            version: proposal.choice.as_ref().map(|choice| choice.version),
            rivals: rivals.map(|rival| rival.id).collect(),
            outdated: edits.iter().any(|placed| placed.is_outdated),
            changes: edits
                .into_iter()
                .map(|it| Difference::of(text, it.edit, &mut lines))
                .collect(),
        });
    }
    let lines: BTreeMap<_, _> = suggestions.iter().map(|it| (it.id, it.line())).collect();
    suggestions.sort_by_key(|suggestion| {
        let rivals_lines = suggestion.rivals.iter().filter_map(|id| lines.get(id).copied());
        let first_line = rivals_lines.fold(suggestion.line(), usize::min);
        (first_line, suggestion.id)
    });
    Ok(suggestions)
}

pub(super) fn stored(file: &Path, ids: &[u32]) -> Result<Vec<Proposal>> {
    let mut waiting = Proposals::of(file)?.waiting;
    waiting.retain(|proposal| ids.contains(&proposal.id));
    match ids.iter().find(|id| waiting.iter().all(|proposal| proposal.id != **id)) {
        Some(id) => Err(Error::usage(format!("{} has no suggestion {id}", file.display()))
            .hint(format!("`xsarena author suggestions {}` lists them", shell_word(file)))),
        None => Ok(waiting),
    }
}

/// What belongs to these versions in each of the book's bibles.
fn in_bibles(file: &Path, proposals: &[Proposal]) -> Result<BTreeMap<PathBuf, Vec<u32>>> {
    let mut ids = BTreeMap::<_, Vec<_>>::new();
    for choice in proposals.iter().filter_map(|proposal| proposal.choice.as_ref()) {
        let bibles = choice.bibles.iter().map(|bible| file.with_file_name(bible));
        for bible in bibles.filter(|bible| bible.is_file() && !files::is_same(bible, file)) {
            let is_same = |it: &&Proposal| {
                it.choice
                    .as_ref()
                    .is_some_and(|it| it.job == choice.job && it.version == choice.version)
            };
            let waiting = Proposals::of(&bible)?.waiting;
            ids.entry(bible).or_default().extend(waiting.iter().filter(is_same).map(|it| it.id));
        }
    }
    Ok(ids)
}

fn with_accepted(held: &Held, ids: &[u32], force: bool) -> Result<String> {
    let text = held.text();
    let name = held.now.name();
    let mut chosen = placed(&held.now.path, &text)?;
    chosen.retain(|suggestion| ids.contains(&suggestion.id));
    for (at, suggestion) in chosen.iter().enumerate() {
        let id = suggestion.id;
        if let Some(other) = chosen[..at].iter().find(|it| suggestion.clashes_with(it)) {
            let message = format!("suggestions {} and {id} change the same passage", other.id);
            return Err(Error::usage(message).hint("accept one of them"));
        }
        if suggestion.outdated && !force {
            let place = format!("{name}:{}", suggestion.line());
            return Err(Error::usage(format!(
                "suggestion {id} is outdated: {place} has been edited since"
            ))
            .hint("reject it, or pass --force to put it in place of that edit"));
        }
    }
    Ok(held.own(&with_all(&text, &chosen)))
}

/// None of `suggestions` clashes with another.
pub(super) fn with_all(text: &str, suggestions: &[Suggestion]) -> String {
    let changes = suggestions.iter().flat_map(|suggestion| &suggestion.changes);
    let mut edits: Vec<_> =
        changes.map(|it| Edit { range: it.range.clone(), new: it.new.clone() }).collect();
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    applied(text, 0..text.len(), &edits)
}
