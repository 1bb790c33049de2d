//! The project's books, and starting another.

use std::path::Path;

use axum::{Json, extract::State, http::StatusCode};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use xsarena_authoring::deck::Kind;
use xsarena_coordinator::{Body, Params};
use xsarena_project::{files, manuscripts::import_to, publishing::title_from, text::one_line};
use xsarena_protocol::JobReport;

use super::{
    input::{Answer, Named, OfBook, Shared, Upload},
    texts::tidied,
};
use crate::{
    book::Book,
    fault::{Fault, Result},
    folder::project_id,
    room::{Room, Warnings},
    shelf::{Survey, manuscripts, names_no_book},
    tasks::Task,
};

const DECKS: [Kind; 5] = [Kind::Flashcards, Kind::Quiz, Kind::Glossary, Kind::Cloze, Kind::Index];

#[derive(Serialize, ToSchema)]
pub(super) struct Shelf {
    /// The name of the project's folder.
    project: String,
    /// The latest first.
    books: Vec<Spine>,
}

#[derive(Serialize, ToSchema)]
struct Spine {
    book: String,
    title: String,
    authors: Vec<String>,
    cover: Option<String>,
    words: usize,
    chapters: usize,
    /// When its manuscript, outline or brief last changed.
    #[schema(value_type = Option<String>)]
    changed: Option<Timestamp>,
    /// Whether a task on it is unfinished.
    busy: bool,
    /// Whether it is the example that `project init` made.
    sample: bool,
    /// Why it cannot be read.
    fault: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Overview {
    book: String,
    /// Tells this project from others that are opened at the same address.
    project_id: String,
    title: String,
    written: bool,
    manuscript: Survey,
    outline: Companion,
    bible: Companion,
    /// The subject as a heading, and the author's wishes under it.
    brief: Companion,
    letter: Companion,
    sources: Vec<String>,
    /// The kinds of study deck that have been made.
    decks: Vec<&'static str>,
    tasks: Vec<Progress>,
}

/// A text that belongs to a book. One that is missing counts as empty.
#[derive(Serialize, ToSchema)]
struct Companion {
    file: String,
    version: String,
    words: usize,
}

#[derive(Serialize, ToSchema)]
struct Progress {
    #[serde(flatten)]
    task: Task,
    /// Null if the job has been removed, or its coordinator does not answer.
    #[schema(value_type = Option<xsarena_protocol::JobStatus>)]
    job: Option<JobReport>,
}

/// A subject, an outline, or both.
#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Beginning {
    /// Without it, the outline's title.
    subject: String,
    /// Instructions for whoever plans and writes it.
    wishes: String,
    /// Headings, a nested list or a pasted table of contents.
    outline: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Added {
    book: String,
    /// What an import found.
    summary: Option<String>,
    warnings: Vec<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Encoded {
    /// Of a text that is not UTF-8, such as `windows-1252`.
    encoding: Option<String>,
}

/// List the project's books
#[utoipa::path(get, path = "/api/books", operation_id = "list_books",
    responses((status = 200, body = Shelf, description = "The shelf")))]
pub(super) async fn list(State(room): Shared) -> Answer<Json<Shelf>> {
    room.run(|room| {
        let root = room.folder.root();
        let tasks = room.ledger.all();
        let found = manuscripts(&room.folder);
        let books = found.iter().filter_map(|path| Book::at(&room.folder, path).ok());
        let mut books: Vec<_> = books.map(|book| spine(room, &book, &tasks)).collect();
        books.sort_by(|a, b| b.changed.cmp(&a.changed).then_with(|| a.book.cmp(&b.book)));
        books.dedup_by(|a, b| a.book == b.book);
        Ok(Json(Shelf {
            project: root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            books,
        }))
    })
    .await
}

/// Start a book from a subject or an outline; this calls no model
#[utoipa::path(post, path = "/api/books", request_body = Beginning,
    responses((status = 201, body = Added, description = "The book is on the shelf")))]
pub(super) async fn create(
    State(room): Shared,
    Body(Beginning { subject, wishes, outline }): Body<Beginning>,
) -> Answer<(StatusCode, Json<Added>)> {
    room.run(move |room| {
        let mut subject = one_line(&subject).trim().to_owned();
        let mut outline = (!outline.trim().is_empty()).then(|| tidied(&outline)).transpose()?;
        if let Some(outline) = &mut outline {
            if subject.is_empty() {
                subject = outline.title.clone().unwrap_or_default();
            }
            outline.title.get_or_insert_with(|| subject.clone());
        }
        if subject.is_empty() {
            return Err(Fault::invalid("the book needs a subject or a title"));
        }
        let book = Book::fresh(&room.folder, &subject, "final.md")?;
        let brief = format!("# {subject}\n\n{}", files::with_newlines(&wishes));
        files::write(&book.brief_file()?, format!("{}\n", brief.trim_end()))?;
        if let Some(outline) = outline {
            files::write(&book.outline()?, outline.to_markdown())?;
        }
        let added = Added { book: book.name(), summary: None, warnings: Vec::new() };
        Ok((StatusCode::CREATED, Json(added)))
    })
    .await
}

/// Import a manuscript, as `author import` does
#[utoipa::path(post, path = "/api/imports", params(Named, Encoded),
    request_body(content = String, content_type = "application/octet-stream",
        description = "A DOCX, EPUB, HTML, Markdown or text file of up to 64 MiB"),
    responses((status = 201, body = Added, description = "The book is on the shelf")))]
pub(super) async fn import(
    State(room): Shared,
    Params(Encoded { encoding }): Params<Encoded>,
    Upload { name, bytes }: Upload,
) -> Answer<(StatusCode, Json<Added>)> {
    room.run(move |room| {
        let warnings = Warnings::default();
        let project = room.project_with(&warnings, |options| options.encoding = encoding)?;
        let title = title_from(Path::new(&name));
        let mut book = Book::fresh(&room.folder, &title, "md")?;
        // As `the-baking-bible.md`, it would be taken for another book's bible.
        if names_no_book(&book.stem) {
            book = Book::fresh(&room.folder, &title, "final.md")?;
        }
        room.folder.admit(book.path.with_file_name(format!("{}-media", book.stem)))?;
        let landing = tempfile::tempdir_in(project.data_dir()).map_err(Fault::failed)?;
        let original = landing.path().join(&name);
        let as_uploaded = |message: &str| message.replace(&*original.to_string_lossy(), &name);
        files::write(&original, bytes)?;
        let report = import_to(&project, &original, Some(&book.path), false)
            .map_err(|error| Fault { message: as_uploaded(&error.message), ..error.into() })?;
        let warnings = warnings.take().into_iter().map(|it| as_uploaded(&it)).collect();
        let added = Added { book: book.name(), summary: Some(report.summary), warnings };
        Ok((StatusCode::CREATED, Json(added)))
    })
    .await
}

/// Read a book's state: its chapters, the versions of its files, and its tasks
#[utoipa::path(get, path = "/api/book", params(OfBook),
    responses((status = 200, body = Overview, description = "The book")))]
pub(super) async fn book(
    State(room): Shared,
    Params(of): Params<OfBook>,
) -> Answer<Json<Overview>> {
    room.run(move |room| {
        let book = room.book(&of.book)?;
        let name = book.name();
        // First, so that the files are at least as new as what a task says of them.
        let own = room.ledger.all().into_iter().filter(|task| task.book == name);
        let job = |task: &Task| room.wait(room.session.client.report(task.id.as_str())).ok();
        let tasks = own.map(|task| Progress { job: job(&task), task }).collect();
        let companion = |path: &Path| -> Result<Companion> {
            let Survey { version, words, .. } = &*room.surveys.of(path)?;
            Ok(Companion { file: room.folder.name(path), version: version.clone(), words: *words })
        };
        let is_made = |kind: &Kind| book.deck(*kind).is_ok_and(|path| path.exists());
        Ok(Json(Overview {
            project_id: project_id(room.folder.root()),
            title: room.surveys.title_of(&book)?,
            written: book.path.exists(),
            manuscript: Survey::clone(&*room.surveys.of(&book.path)?),
            outline: companion(&book.outline()?)?,
            bible: companion(&book.bible()?)?,
            brief: companion(&book.brief_file()?)?,
            letter: companion(&book.letter()?)?,
            sources: book.sources()?.iter().map(|path| room.folder.name(path)).collect(),
            decks: DECKS.into_iter().filter(is_made).map(Kind::name).collect(),
            tasks,
            book: name,
        }))
    })
    .await
}

fn spine(room: &Room, book: &Book, tasks: &[Task]) -> Spine {
    let name = book.name();
    let survey = room.surveys.of(&book.path);
    let fault = survey.as_ref().err().map(|fault| room.folder.shorten(&fault.message));
    let survey = survey.unwrap_or_default();
    let paths = [Ok(book.path.clone()), book.outline(), book.brief_file()].into_iter().flatten();
    let changed = paths.filter_map(|path| path.metadata().ok()?.modified().ok()).max();
    let outline = book.outline().and_then(|path| room.surveys.of(&path));
    Spine {
        title: room.surveys.title_of(book).unwrap_or_else(|_| book.stem.clone()),
        authors: survey.authors.clone(),
        cover: survey.cover.clone(),
        words: survey.words,
        chapters: survey.contents.iter().filter(|entry| entry.chapter.is_some()).count(),
        changed: changed.and_then(|time| time.try_into().ok()),
        busy: tasks.iter().any(|task| task.book == name && task.outcome.is_none()),
        sample: outline.is_ok_and(|outline| outline.is_sample),
        fault,
        book: name,
    }
}
