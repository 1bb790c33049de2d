//! Saving what a task's job wrote, as the command of its name would.

use std::path::Path;

use xsarena_authoring::Extent;
use xsarena_project::{
    Project,
    changes::{keep_findings, suggest, suggestions},
    files,
    jobs::Finished,
    manuscripts::{
        DeckFormat, Manuscript, Target, bible_from, check_reviewed, deck_from, translation_path,
    },
};
use xsarena_prose::word_count;

use super::{
    action::{Action, deck_count},
    ledger::{Outcome, Task},
};
use crate::{
    book::{Book, has_text, text_or_nothing},
    details,
    fault::Result,
    room::{Room, Warnings},
};

const BIBLE_FENCE: &str = "\n```bible\n";

/// One finished job, on its way into a book's files.
struct Delivery<'a> {
    room: &'a Room,
    project: Project,
    book: Book<'a>,
    finished: &'a Finished,
    /// The manuscript as the job was given it.
    base: String,
}

pub(super) fn settle(
    room: &Room,
    task: &Task,
    finished: &Finished,
    warnings: &Warnings,
) -> Result<Outcome> {
    let project = room.project_with(warnings, |_| {})?;
    let book = Book::at(&room.folder, &task.book)?;
    let base = room.ledger.base(&task.id)?;
    let action = &task.order.action;
    // The flags of any other job become findings.
    if matches!(action, Action::Plan(_) | Action::Polish | Action::Bible | Action::Deck { .. }) {
        finished.status.flags.iter().for_each(|flag| warnings.add(&flag.message));
    }
    Delivery { room, project, book, finished, base }.make(action)
}

impl Delivery<'_> {
    fn make(&self, action: &Action) -> Result<Outcome> {
        let Self { project, book, finished, base, .. } = self;
        let path = &book.path;
        let output = &finished.output;
        let mut file = path.clone();
        let message = match action {
            Action::Plan(_) => {
                file = book.outline()?;
                self.keep_plan(output)?;
                "The outline is ready to edit.".into()
            }
            Action::Write(_) => {
                self.save(Target::file(path)?)?;
                let plan =
                    project.data_dir().join(format!("jobs/{}/outline.md", finished.status.id));
                if !has_text(&book.outline()?)? && plan.exists() {
                    self.keep_plan(&files::read_text(&plan)?)?;
                }
                format!("The book is written: {}.", counted(word_count(output), "word"))
            }
            Action::Continue(_) => {
                self.save(Target::of(&self.manuscript()?, None)?)?;
                let added = word_count(output).saturating_sub(word_count(base));
                format!("Added {}.", counted(added, "word"))
            }
            Action::Redo { .. } => {
                self.save(Target::of(&self.manuscript()?, None)?)?;
                "The passage is written anew.".into()
            }
            Action::Review => {
                check_reviewed(finished)?;
                self.save(Target::of(&self.manuscript()?, None)?)?;
                let findings = finished.review.iter().flat_map(|report| &report.findings);
                match (findings.clone().count(), findings.filter(|it| it.mended).count()) {
                    (0, _) => "The review found nothing to mend.".into(),
                    (found, mended) => {
                        format!("The review found {} and mended {mended}.", counted(found, "fault"))
                    }
                }
            }
            Action::Revise(remark) => {
                let outcome = remark.revision().save(project, &self.manuscript()?, finished)?;
                keep_findings(path, finished)?;
                let bible = book.bible()?;
                let has_more = bible.exists() && !suggestions(&bible)?.is_empty();
                let more = if has_more { " The bible has some too." } else { "" };
                let mut message = suggested(outcome.suggested.len()) + more;
                if !outcome.suggested.is_empty() && may_outdate_description(&remark.extent, base) {
                    message +=
                        " The description, under Publish, is not revised: does it still hold?";
                }
                message
            }
            Action::Polish => {
                let [base, output] = [base, output].map(|text| files::with_newlines(text));
                suggested(suggest(path, &base, &output, "Polish")?.len())
            }
            Action::Critique { .. } => {
                file = book.letter()?;
                self.write(&file, output)?;
                keep_findings(path, finished)?;
                "The editor’s letter is ready.".into()
            }
            Action::Bible => {
                file = book.bible()?;
                self.write(&file, &bible_from(project, base, finished)?)?;
                "The bible is drawn up.".into()
            }
            Action::Translate { to, bilingual } => {
                file = self.room.folder.admit_text(translation_path(path, to, *bilingual))?;
                self.save(Target::file(&file)?)?;
                "The translation is on the shelf.".into()
            }
            &Action::Deck { deck: kind, count } => {
                file = book.deck(kind)?;
                let deck = deck_from(project, finished, deck_count(kind, count))?;
                files::write(&file, DeckFormat::Json.render(&deck))?;
                format!("Made {}.", counted(deck.items.len(), "item"))
            }
        };
        Ok(Outcome { message, file: Some(self.room.folder.name(&file)), ..Outcome::default() })
    }

    /// Saving carries the job's change over to the file as it is now.
    fn manuscript(&self) -> Result<Manuscript> {
        Ok(Manuscript::read(&self.project, &self.book.path)?.when_it_held(self.base.clone()))
    }

    fn save(&self, target: Target) -> Result<()> {
        let Finished { status, output, review, .. } = self.finished;
        let saved = target.save_reviewed(&self.project, output, review.as_ref(), status)?;
        Ok(keep_findings(&saved.path, self.finished)?)
    }

    /// What it replaces stays in the file's history.
    fn write(&self, file: &Path, text: &str) -> Result<()> {
        Target::file(file)?.save(&self.project, text, &self.finished.status)?;
        Ok(())
    }

    /// The planner's bible gets a file of its own, where later jobs on the manuscript find it too.
    fn keep_plan(&self, plan: &str) -> Result<()> {
        let fenced = plan.split_once(BIBLE_FENCE);
        let parts = fenced.and_then(|(before, rest)| Some((before, rest.split_once("\n```\n")?)));
        let Some((before, (entries, after))) = parts else {
            return self.write(&self.book.outline()?, plan);
        };
        let file = self.book.bible()?;
        let own = text_or_nothing(&file)?;
        let is_new = |line: &&str| line.is_empty() || !own.lines().any(|known| known == *line);
        let entries: Vec<_> = entries.lines().filter(is_new).collect();
        let bible = format!("{}\n\n{}\n", own.trim_end(), entries.join("\n"));
        self.write(&file, bible.trim_start())?;
        self.write(&self.book.outline()?, &format!("{before}{after}"))
    }
}

/// A revision leaves the front matter alone.
fn may_outdate_description(extent: &Extent, text: &str) -> bool {
    let is_broad = matches!(extent, Extent::All | Extent::Chapters { .. });
    is_broad && details::read(text).is_ok_and(|details| details.contains_key("description"))
}

fn suggested(count: usize) -> String {
    match count {
        0 => "The model saw nothing to change.".into(),
        _ => format!("Made {}.", counted(count, "suggestion")),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
