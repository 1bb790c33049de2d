//! A manuscript as EPUB, PDF, DOCX or HTML.

use std::path::{Path, PathBuf};

pub use crate::files::check_derived;
use crate::{
    converter::{Converter, Edition, Format, Published, Rendered, Snippet},
    error::{Error, ErrorKind, Result},
    files,
    manuscripts::Manuscript,
    project::Project,
    sources::cited_files,
};

impl Edition {
    /// Of a manuscript that the author has named, whose pictures are beside it or in the project.
    pub fn of(project: &Project, Manuscript { path, pictures, .. }: &Manuscript) -> Self {
        Self { pictures: pictures.clone(), ..Self::beside(project, path) }
    }

    fn beside(project: &Project, manuscript: &Path) -> Self {
        let folders = [manuscript.with_file_name("."), project.root.clone()];
        let picture_folders = folders.map(PathBuf::into_os_string).into();
        Self { picture_folders, ..Self::titled(title_from(manuscript)) }
    }
}

/// Sets a book. Errors name it by `path`.
pub fn publish(
    project: &Project,
    path: &Path,
    markdown: &str,
    format: Format,
    edition: &Edition,
) -> Result<Published> {
    Converter::new(project).publish(&path.display().to_string(), markdown, format, edition)
}

/// A DOCX of `after`, in which whatever differs from `before` is a tracked change.
pub(crate) fn publish_changes(
    project: &Project,
    path: &Path,
    before: &str,
    after: &str,
    edition: &Edition,
) -> Result<Published> {
    let edition = Edition { changed_from: Some(files::with_newlines(before)), ..edition.clone() };
    publish(project, path, &files::with_newlines(after), Format::Docx, &edition)
}

/// One HTML page of `markdown`, which need not be saved, as if it were the manuscript at `path`.
pub fn preview(project: &Project, path: &Path, markdown: &str) -> Result<Published> {
    let markdown = files::with_newlines(markdown);
    publish(project, path, &markdown, Format::Html, &Edition::beside(project, path))
}

/// Sets formulas and diagrams as a book would have them, one answer for each.
pub fn render_snippets(project: &Project, snippets: Vec<Snippet>) -> Result<Vec<Rendered>> {
    Converter::new(project).render(snippets)
}

/// The bytes to write to `out`: the format that its extension names, or else the Markdown itself.
/// A model may have written the manuscript, so no file that it names is read.
pub fn render(project: &Project, markdown: String, out: &Path) -> Result<Vec<u8>> {
    render_citing(project, markdown, &[], out)
}

/// The same, but the `sources` that the author named are read for their authors and titles.
fn render_citing(
    project: &Project,
    markdown: String,
    sources: &[PathBuf],
    out: &Path,
) -> Result<Vec<u8>> {
    let Some(format) = Format::of(out) else { return Ok(markdown.into()) };
    let pictures = cited_files(project, sources, &markdown);
    let edition = Edition { pictures, ..Edition::titled(title_from(out)) };
    let published = publish(project, out, &markdown, format, &edition)
        .map_err(|error| Error { kind: ErrorKind::Failed, ..error })?;
    for (_, warning) in published.warnings {
        project.warn(format!("{}: {warning}", out.display()));
    }
    Ok(published.bytes.into())
}

/// Refuses, before any work is done, a format that this installation cannot write.
pub fn check_format(project: &Project, out: &Path) -> Result<()> {
    let checked = match Format::of(out) {
        None => Ok(()),
        Some(format) if format.is_built() => Converter::new(project).check(),
        Some(_) => Err(Error::usage("this build cannot make PDF files")
            .hint("install xsarena with its default features, or publish as EPUB")),
    };
    checked.map_err(|error| error.within(format!("cannot publish {}", out.display())))
}

/// `rye-bread` for `books/rye-bread.final.md`.
pub fn title_from(path: &Path) -> String {
    // A folder may be given as `.`.
    let real = path.canonicalize().ok().filter(|_| path.file_name().is_none());
    let path = real.as_deref().unwrap_or(path);
    path.file_stem().unwrap_or_default().to_string_lossy().trim_end_matches(".final").into()
}

/// Refuses, before any work is done, a file that [`write_output`] could not or must not write.
pub fn check_output(project: &Project, out: &Path, overwrite: bool) -> Result<()> {
    check_format(project, out)?;
    files::check_output(out, overwrite)
}

/// Writes a job's text to `out`, in the format that its extension names.
pub async fn write_output(
    project: &Project,
    out: &Path,
    text: String,
    sources: &[PathBuf],
    overwrite: bool,
) -> Result<()> {
    // A new Markdown file is written sooner than a thread is started for it.
    if Format::of(out).is_none() && !out.exists() {
        return files::write(out, text);
    }
    let project = project.clone();
    let out = out.to_owned();
    let sources = sources.to_vec();
    let write = move || {
        let content = render_citing(&project, text, &sources, &out)?;
        // The file may have appeared while the job ran, perhaps from the same command elsewhere.
        if !overwrite && out.exists() && !std::fs::read(&out).is_ok_and(|found| found == content) {
            files::check_output(&out, false)?;
        }
        files::write(&out, content)
    };
    tokio::task::spawn_blocking(write).await.map_err(Error::failed)?
}
