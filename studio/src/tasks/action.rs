//! What an author can ask of a model, and the work that each request makes.

use std::io::Write;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use xsarena_authoring::{EditTask, Extent, StudyTask, deck::Kind, review::ReviewTask};
use xsarena_project::{
    BookOptions, Commission, MemoryOptions, Project, Work, WorkOptions,
    changes::Revision,
    manuscripts::{Manuscript, Reading, continue_work, edit_work, study_work, usual_count},
};
use xsarena_protocol::Tier;

use crate::{
    book::{Book, has_text, version_of},
    fault::{Fault, Result},
    room::{Room, Warnings, choose_backend},
};

/// As in a long book that is planned from a subject.
const WORDS_IN_A_SECTION: u32 = 1200;

/// An action, and who is to do it. What is left out comes from the settings.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Order {
    pub action: Action,
    backend: Option<String>,
    model: Option<String>,
    /// Pause before it can cost more US dollars than this.
    max_cost: Option<f64>,
    tier: Option<Tier>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Action {
    /// `run plan`, from the book's brief and sources.
    Plan(Shape),
    /// `run book`, from the outline if there is one, or else from the brief.
    Write(Shape),
    /// `run continue`.
    Continue(Shape),
    /// `author revise`. Its changes become suggestions.
    Revise(Remark),
    /// `author polish`. Its changes become suggestions.
    Polish,
    /// `author review`.
    Review,
    /// `author critique`.
    Critique { chapter: Option<u32>, part: Option<u32> },
    /// `author bible`.
    Bible,
    /// `author translate`.
    Translate {
        to: String,
        #[serde(default)]
        bilingual: bool,
    },
    /// `study flashcards`, `quiz`, `glossary`, `cloze` or `index`.
    Deck {
        #[schema(value_type = String)]
        deck: Kind,
        count: Option<u32>,
    },
    /// `ops jobs redo`, the remedy for what the gate has flagged.
    Redo { job: String, piece: u32 },
}

/// The flags of `run book` that have these names.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Shape {
    words: Option<u32>,
    chapters: Option<u32>,
    base: Option<String>,
    language: Option<String>,
    review: Option<bool>,
    /// In continuing: what is to happen next.
    note: Option<String>,
    /// In continuing: write what the outline has and the manuscript lacks.
    follow_outline: bool,
}

/// What is to change, and where.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Remark {
    note: String,
    /// `"all"`, `{"chapters": {"first", "last", "part"}}`, `{"section": N}`,
    /// `{"scene": {"number", "chapter", "part"}}`, or bytes as `{"passage": {"start", "end"}}`.
    #[schema(value_type = Value)]
    pub extent: Extent,
    /// How many alternatives to offer.
    versions: Option<u32>,
    /// The version of the text that the extent was counted in.
    version: Option<String>,
}

/// A job that is ready to submit, with the text that it is about.
pub(crate) struct Prepared {
    pub project: Project,
    pub work: Work,
    pub base: String,
}

impl Order {
    /// The project, with the model that was chosen.
    pub fn project(&self, room: &Room, warnings: &Warnings) -> Result<Project> {
        room.project_with(warnings, |options| {
            if let Some(backend) = &self.backend {
                choose_backend(options, backend);
            }
            options.model = self.model.clone().or(options.model.take());
        })
    }

    pub fn options(&self) -> Result<WorkOptions> {
        let mut options = WorkOptions::default();
        options.max_cost = budget(self.max_cost)?;
        options.tier = self.tier;
        // Whoever asks for the same again wants another answer.
        options.overwrite = true;
        Ok(options)
    }
}

impl Action {
    pub fn prepare(&self, room: &Room, project: Project, book: Book) -> Result<Prepared> {
        let (shape, is_plan) = match self {
            Self::Plan(shape) => (shape, true),
            Self::Write(shape) => (shape, false),
            _ => return self.on_manuscript(project, book.written()?),
        };
        let (project, mut work) =
            shape.afresh(&project, &book, &room.surveys.title_of(&book)?, is_plan)?;
        work.out = Some(if is_plan { book.outline()? } else { book.path });
        Ok(Prepared { project, work, base: String::new() })
    }

    fn on_manuscript(&self, mut project: Project, book: Book) -> Result<Prepared> {
        let manuscript = Manuscript::read(&project, &book.path)?.filled()?;
        let path = &book.path;
        let text = &manuscript.text;
        let mut memory = MemoryOptions::default();
        memory.bibles = book.bibles()?;
        let read = |project: &Project, task, bibles| {
            let mut reading = Reading::default();
            reading.bibles = bibles;
            reading.work(project, path, text, task)
        };
        let edit = |project: &Project, task| -> Result<Work> {
            let mut work = edit_work(project, &book.name(), text, task, None)?;
            memory.add_to(&mut work.order, project)?;
            Ok(work)
        };
        let mut work = match self {
            Self::Continue(shape) => {
                let (continuing, work) = shape.onward(&project, &book, &manuscript)?;
                project = continuing;
                work
            }
            Self::Revise(remark) => {
                let now = version_of(&xsarena_project::files::with_newlines(text));
                if remark.version.as_ref().is_some_and(|version| *version != now) {
                    return Err(
                        Fault::conflict("the manuscript has just changed").hint("ask again")
                    );
                }
                remark.revision().work(&project, &manuscript)?
            }
            Self::Polish => edit(&project, EditTask::Polish)?,
            Self::Translate { to, bilingual } => {
                edit(&project, EditTask::Translate { to: to.clone(), bilingual: *bilingual })?
            }
            Self::Review => read(&project, ReviewTask::Mend, book.bibles()?)?,
            Self::Bible => read(&project, ReviewTask::Bible, Vec::new())?,
            &Self::Critique { chapter, part } => {
                read(&project, ReviewTask::Critique { chapter, part }, book.bibles()?)?
            }
            &Self::Deck { deck, count } => {
                let task = StudyTask::Deck { kind: deck, count: deck_count(deck, count) };
                study_work(&project, path, text, task)?
            }
            Self::Plan(_) | Self::Write(_) | Self::Redo { .. } => {
                return Err(Fault::invalid(
                    "this has no estimate: it is one piece of an earlier job",
                ));
            }
        };
        // It tells apart the jobs of two books with the same text.
        work.out = Some(book.path.clone());
        Ok(Prepared { project, work, base: manuscript.text })
    }
}

impl Remark {
    pub fn revision(&self) -> Revision {
        let mut revision = Revision::new(self.extent.clone(), self.note.clone());
        revision.versions = self.versions.unwrap_or(1);
        revision.suggest = true;
        revision
    }
}

impl Shape {
    fn options(&self, book: &Book) -> Result<BookOptions> {
        let mut options = BookOptions::default();
        options.set("words", "words", self.words);
        options.set("base", "base", self.base.as_ref());
        options.set("language", "language", self.language.as_ref());
        options.set("review", "review", self.review);
        options.sources = book.sources()?;
        options.memory.bibles = book.bibles()?;
        Ok(options)
    }

    /// `title` stands in for a subject.
    fn afresh(
        &self,
        project: &Project,
        book: &Book,
        title: &str,
        is_plan: bool,
    ) -> Result<(Project, Work)> {
        let brief = book.brief()?;
        let outline = book.outline()?;
        let mut options = self.options(book)?;
        if !is_plan && has_text(&outline)? {
            options.outline = Some(outline);
        } else {
            options.set("chapters", "chapters", self.chapters);
        }
        let about = if is_plan { Commission::outline_of } else { Commission::about };
        let mut commission = about(if brief.subject.is_empty() { title } else { &brief.subject });
        commission.extra.push(brief.wishes);
        Ok(options.work(project, commission)?)
    }

    fn onward(&self, project: &Project, book: &Book, text: &Manuscript) -> Result<(Project, Work)> {
        let mut options = self.options(book)?;
        if self.follow_outline {
            options.outline = Some(book.outline()?);
        } else {
            let by_length = self.words.map(|words| (words / WORDS_IN_A_SECTION).max(1));
            options.set("chapters", "chapters", self.chapters);
            options.set("chunks", "words", by_length.max(self.chapters));
        }
        // The library takes further instructions as a file.
        let mut note =
            tempfile::NamedTempFile::new_in(project.data_dir()).map_err(Fault::failed)?;
        let words = format!("{}\n\n{}", book.brief()?.wishes, self.note.as_deref().unwrap_or(""));
        if !words.trim().is_empty() {
            note.write_all(words.as_bytes()).map_err(Fault::failed)?;
            options.extra_files.push(note.path().into());
        }
        Ok(continue_work(project, text, None, &options)?)
    }
}

pub(super) fn budget(max_cost: Option<f64>) -> Result<Option<f64>> {
    if max_cost.is_some_and(|dollars| dollars < 0.0) {
        return Err(Fault::invalid("the limit must be 0 or more dollars"));
    }
    Ok(max_cost)
}

pub(super) fn deck_count(kind: Kind, asked: Option<u32>) -> usize {
    asked.map_or(usual_count(kind), |count| count as usize)
}
