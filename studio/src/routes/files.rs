//! A book's other files: pictures, sources, decks and what was published.

use std::{fs, path::Path};

use axum::{
    Json,
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use xsarena_authoring::deck::{Deck, Kind};
use xsarena_coordinator::{Disposition, Params, file_headers};
use xsarena_project::{converter::Published, files, manuscripts::DeckFormat, sources};

use super::input::{Answer, Named, OfBook, OfFile, Shared, Upload};
use crate::{
    fault::{Fault, Result},
    folder::ending,
    room::{Room, Warnings},
};

const PUBLISHED_FOLDER: &str = "published";
const PICTURES: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "svg"];

/// A file that was written.
#[derive(Serialize, ToSchema)]
pub(super) struct Written {
    pub file: String,
    pub warnings: Vec<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct OfDeck {
    /// `flashcards`, `quiz`, `glossary`, `cloze` or `index`.
    #[param(value_type = String)]
    deck: Kind,
    /// `json`, `markdown`, or `tsv` for Anki.
    #[param(value_type = String)]
    format: DeckFormat,
}

/// Read a picture that a manuscript names
#[utoipa::path(get, path = "/api/picture", params(OfBook, Named),
    responses((status = 200, description = "A PNG, JPEG, GIF, WebP or SVG file")))]
pub(super) async fn picture(
    State(room): Shared,
    Params(of): Params<OfBook>,
    Params(Named { name }): Params<Named>,
) -> Answer<Response> {
    room.run(move |room| {
        let name = name.replace('\\', "/");
        let beside = room.folder.admit(room.book(&of.book)?.path.with_file_name("").join(&name))?;
        let path = if beside.is_file() { beside } else { room.folder.admit(&name)? };
        if !is_picture(&path) || !path.is_file() {
            return Err(Fault::missing(format!("there is no picture at {name}")));
        }
        serve(&path, Disposition::Inline)
    })
    .await
}

/// Download a file from `published/`
#[utoipa::path(get, path = "/api/published", params(OfFile),
    responses((status = 200, description = "The file")))]
pub(super) async fn download(State(room): Shared, Params(of): Params<OfFile>) -> Answer<Response> {
    room.run(move |room| {
        let path = room.folder.admit(&of.file)?;
        if !path.starts_with(room.folder.admit(PUBLISHED_FOLDER)?) || !path.is_file() {
            return Err(Fault::missing(format!("{} has not been published", of.file)));
        }
        serve(&path, Disposition::Download)
    })
    .await
}

/// Add a source for the book to draw on and cite
#[utoipa::path(post, path = "/api/sources", params(OfBook, Named),
    request_body(content = String, content_type = "application/octet-stream",
        description = "A PDF, DOCX, EPUB, HTML, Markdown or text file of up to 64 MiB"),
    responses((status = 201, body = Written, description = "It could be read, and is kept")))]
pub(super) async fn add_source(
    State(room): Shared,
    Params(of): Params<OfBook>,
    upload: Upload,
) -> Answer<(StatusCode, Json<Written>)> {
    room.run(move |room| Ok((StatusCode::CREATED, Json(keep_source(room, &of.book, upload)?))))
        .await
}

/// Stop drawing on a source; its file moves to `removed/` in the folder of the book's sources
#[utoipa::path(delete, path = "/api/sources", params(OfBook, OfFile),
    responses((status = 204, description = "It is moved")))]
pub(super) async fn remove_source(
    State(room): Shared,
    Params(of): Params<OfBook>,
    Params(OfFile { file }): Params<OfFile>,
) -> Answer<StatusCode> {
    room.run(move |room| {
        let sources = room.book(&of.book)?.sources()?;
        let path = sources.iter().find(|path| room.folder.name(path) == file);
        let path =
            path.ok_or_else(|| Fault::missing(format!("{file} is not one of its sources")))?;
        let removed = room.folder.admit(path.with_file_name("removed"))?;
        let aside = room.folder.admit_new(&removed.join(path.file_name().unwrap_or_default()))?;
        fs::create_dir_all(&removed)
            .and_then(|()| fs::rename(path, aside))
            .map_err(|error| Fault::failed(format!("cannot move {file}: {error}")))?;
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

/// Download a study deck that has been made
#[utoipa::path(get, path = "/api/deck", params(OfBook, OfDeck),
    responses((status = 200, description = "The deck")))]
pub(super) async fn deck(
    State(room): Shared,
    Params(of): Params<OfBook>,
    Params(OfDeck { deck: kind, format }): Params<OfDeck>,
) -> Answer<Response> {
    room.run(move |room| {
        let book = room.book(&of.book)?;
        let path = book.deck(kind)?;
        if !path.exists() {
            return Err(Fault::missing("that deck has not been made"));
        }
        let deck = Deck::from_json(&files::read_text(&path)?).map_err(Fault::invalid)?;
        let ending = match format {
            DeckFormat::Json => "json",
            DeckFormat::Tsv => "tsv",
            _ => "md",
        };
        let name = format!("{}.{}.{ending}", book.stem, kind.name());
        Ok((file_headers(&name, Disposition::Download), format.render(&deck)).into_response())
    })
    .await
}

pub(super) fn is_picture(path: &Path) -> bool {
    PICTURES.contains(&ending(path).as_str())
}

/// Writes to `published/`, which holds only what can be made again.
pub(super) fn keep_published(room: &Room, name: &str, made: Published) -> Result<Written> {
    let path = room.folder.admit(Path::new(PUBLISHED_FOLDER).join(name))?;
    files::write(&path, made.bytes)?;
    let warnings = made.warnings.iter().map(|(line, warning)| format!("line {line}: {warning}"));
    Ok(Written { file: room.folder.name(&path), warnings: warnings.collect() })
}

fn serve(path: &Path, disposition: Disposition) -> Result<Response> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok((file_headers(&name, disposition), files::read_bytes(path)?).into_response())
}

/// It is read at once, so that the author hears of a bad file now.
fn keep_source(room: &Room, book: &str, Upload { name, bytes }: Upload) -> Result<Written> {
    if !xsarena_prose::is_source(&name) {
        return Err(Fault::invalid(format!("{name} cannot be a source"))
            .hint("sources are PDF, DOCX, EPUB, HTML, Markdown and text files"));
    }
    let warnings = Warnings::default();
    let project = room.project_with(&warnings, |_| {})?;
    let path = room.folder.admit_new(&room.book(book)?.sources_folder()?.join(&name))?;
    files::write(&path, bytes)?;
    sources::passages(&project, &name, &path).inspect_err(|_| drop(fs::remove_file(&path)))?;
    Ok(Written { file: room.folder.name(&path), warnings: warnings.take() })
}
