//! An author's note, carried out on a passage, a scene, some chapters or the whole book.

use std::path::{Path, PathBuf};

use serde::Serialize;
use xsarena_authoring::{EditTask, Extent, ReviseSpec, Revised, Scope, Selection, Spec};

use super::bibles::bibles_of;
use crate::{
    error::{Error, Result},
    files,
    jobs::Finished,
    manuscripts::{
        Manuscript, Target,
        difference::offsets_in,
        edit_work,
        held::{FileDiff, Held, put_together},
        history::link,
        proposals::{Choice, Proposals},
        target::edited_meanwhile,
    },
    memory::MemoryOptions,
    project::Project,
    text::one_line,
    work::Work,
};

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Revision {
    pub extent: Extent,
    pub note: String,
    /// With more than one, each is a suggestion.
    pub versions: u32,
    /// Leave the text as it is, and store the changes as suggestions.
    pub suggest: bool,
    pub memory: MemoryOptions,
    /// The most text that one call is given.
    pub piece_bytes: Option<usize>,
    /// Where the result goes, if the manuscript and its bibles are to stay as they are.
    pub out: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The file that holds the book, or has the suggestions.
    pub path: PathBuf,
    /// The book if it changed, and then any of its bibles that did.
    pub changed: Vec<FileDiff>,
    /// The ids of the book's new suggestions.
    pub suggested: Vec<u32>,
}

/// A file as the job was given it, and as each version has it.
struct Draft {
    path: PathBuf,
    base: String,
    versions: Vec<String>,
}

impl Revision {
    pub fn new(extent: Extent, note: impl Into<String>) -> Self {
        Self {
            extent,
            note: note.into(),
            versions: 1,
            suggest: false,
            memory: MemoryOptions::default(),
            piece_bytes: None,
            out: None,
        }
    }

    pub fn work(&self, project: &Project, manuscript: &Manuscript) -> Result<Work> {
        let mut work = match self.extent {
            Extent::Section(number) if self.versions == 1 => {
                self.of_selection(project, manuscript, Selection::Section(number), None)?
            }
            Extent::Chapters { first, last, part } if self.versions == 1 && first == last => {
                self.of_selection(project, manuscript, Selection::Chapter(first), part)?
            }
            _ => self.of_extent(project, manuscript)?,
        };
        self.memory.add_to(&mut work.order, project)?;
        Ok(work)
    }

    /// Saves what the job made of `manuscript`, which is as [`work`](Self::work) was given it.
    pub fn save(
        &self,
        project: &Project,
        manuscript: &Manuscript,
        finished: &Finished,
    ) -> Result<Outcome> {
        let mut drafts = self.drafts(manuscript, finished)?;
        let target = Target::of(manuscript, self.out.as_deref())?;
        let mut outcome = Outcome { path: target.path().into(), ..Outcome::default() };
        let is_suggested = self.suggest || self.versions > 1;
        let what = format!("Revised: {}", one_line(&self.note));
        if !target.is_in_place() {
            let text = if is_suggested { &manuscript.text } else { &finished.output };
            let previous = target.save_as(project, text, &what)?.previous;
            if is_suggested {
                drafts[0].path.clone_from(&outcome.path);
            } else {
                drafts.remove(0);
                let changed = FileDiff::new(&outcome.path, &manuscript.text, text, previous);
                outcome.changed.push(changed);
            }
        }
        let held =
            drafts.iter().map(|draft| Held::take(&draft.path)).collect::<Result<Vec<_>>>()?;
        if is_suggested {
            outcome.suggested = self.propose(project, &drafts, finished)?;
            if outcome.suggested.is_empty() {
                project.note(format!("the model suggests no change to {}", outcome.path.display()));
            }
            return Ok(outcome);
        }
        let mut texts = Vec::new();
        for (held, draft) in held.iter().zip(&drafts) {
            let Some(text) = held.with_change(&draft.base, &draft.versions[0]) else {
                self.propose(project, &drafts, finished)?;
                return Err(edited_meanwhile(&draft.path));
            };
            texts.push(text);
        }
        let texts: Vec<_> = held.into_iter().zip(texts).collect();
        for changed in put_together(&texts, &what)? {
            project.note(format!("updated {}", changed.path.display()));
            outcome.changed.push(changed);
        }
        if outcome.changed.is_empty() {
            project.note(format!("{} is unchanged", outcome.path.display()));
        }
        Ok(outcome)
    }

    /// The job that the first release made of the same command. Where `selection` meant another
    /// part of the text to that release, the job is another one than that began.
    fn of_selection(
        &self,
        project: &Project,
        manuscript: &Manuscript,
        selection: Selection,
        part: Option<u32>,
    ) -> Result<Work> {
        let name = manuscript.name();
        let text = &manuscript.text;
        let scope = Scope::of(text, &name, selection, part)?;
        project.note(format!("revising “{}”", scope.title()));
        let task = EditTask::Revise { part: selection, note: self.note.clone() };
        let mut work = edit_work(project, &name, text, task, self.piece_bytes)?;
        if !scope.is_implied(text, Some(selection)) {
            work.order.choose("scope", &scope);
            work.order.additions.scope = Some(scope);
        }
        Ok(work)
    }

    fn of_extent(&self, project: &Project, manuscript: &Manuscript) -> Result<Work> {
        let name = manuscript.name();
        let text = &manuscript.text;
        let mut extent = self.extent.clone();
        if let Extent::Passage(range) = &mut extent {
            let in_file = offsets_in(text);
            *range =
                in_file(range.start.min(text.len() + 1))..in_file(range.end.min(text.len() + 1));
        }
        let portion = extent.locate(text, &name)?;
        if let Some(portion) = &portion {
            project.note(format!("revising “{}”", portion.title()));
        }
        let bibles = self.bibles(&manuscript.path).into_iter();
        let bibles = bibles.map(|path| Ok(Manuscript::as_it_is(&path)?.text));
        let bibles = bibles.collect::<Result<_>>()?;
        Work::on_text(project, text, |id, templates| {
            let mut spec = ReviseSpec::new(name, id, self.note.clone(), templates);
            spec.portion = portion;
            spec.versions = self.versions;
            spec.bibles = bibles;
            spec.piece_bytes = self.piece_bytes;
            Spec::Revise(spec)
        })
    }

    /// Those that are kept in step with the book.
    fn bibles(&self, book: &Path) -> Vec<PathBuf> {
        let is_in_place = self.out.as_ref().is_none_or(|out| files::is_same(out, book));
        if self.extent == Extent::All && is_in_place {
            bibles_of(book, &self.memory.bibles)
        } else {
            Vec::new()
        }
    }

    /// The book, and then each bible that the job has changed.
    fn drafts(&self, manuscript: &Manuscript, finished: &Finished) -> Result<Vec<Draft>> {
        let Revised { mut versions, bibles, is_blank, .. } =
            Revised::among(&finished.parts).unwrap_or_default();
        if is_blank {
            return Err(Error::failed("the model gave nothing readable, so nothing was revised")
                .hint("try another model, with --overwrite to ask afresh"));
        }
        if versions.is_empty() {
            versions.push(finished.output.clone());
        }
        let path = manuscript.path.clone();
        let base = manuscript.text.clone();
        let mut drafts = vec![Draft { path, base, versions }];
        for (path, (base, versions)) in self.bibles(&manuscript.path).into_iter().zip(bibles) {
            if versions.iter().any(|version| *version != base) {
                drafts.push(Draft { path, base, versions });
            }
        }
        Ok(drafts)
    }

    /// Returns the ids that the first of `drafts` is given.
    fn propose(
        &self,
        project: &Project,
        drafts: &[Draft],
        finished: &Finished,
    ) -> Result<Vec<u32>> {
        let note = one_line(&self.note);
        let mut suggested = Vec::new();
        for (at, Draft { path, base, versions }) in drafts.iter().enumerate() {
            let is_book = at == 0;
            let bibles = if is_book { &drafts[1..] } else { &[] };
            let bibles: Vec<_> = bibles.iter().map(|bible| link(path, &bible.path)).collect();
            let mut ids = Vec::new();
            for (version, new) in (1..).zip(versions) {
                if is_book && versions[..version as usize - 1].contains(new) {
                    project.note(format!("version {version} is the same as an earlier one"));
                    continue;
                }
                let choice =
                    Choice { job: finished.status.id.clone(), version, bibles: bibles.clone() };
                let choice = Some(choice).filter(|_| self.versions > 1);
                ids.extend(Proposals::add(path, [base, new], &note, choice)?);
            }
            if is_book {
                suggested = ids;
            } else if self.versions == 1 {
                project.note(format!("{} has suggestions too", path.display()));
            }
        }
        Ok(suggested)
    }
}
