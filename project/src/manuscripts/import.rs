//! Turning a Word file, an EPUB, a page, a plain text or a folder into Markdown.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use xsarena_prose::{needs_reader, slug};

use crate::{
    converter::{Converter, Imported, Original},
    error::{Error, Result},
    files,
    project::Project,
};

const MAX_FILES: usize = 20_000;
/// These get the reader's message, which says how to convert them.
const FOREIGN: [&str; 10] =
    ["docm", "dotx", "doc", "odt", "fodt", "rtf", "pages", "scrivx", "mobi", "azw3"];

/// Whether what is at `path` has to be imported before it can be worked on.
pub(super) fn is_needed(project: &Project, path: &Path) -> bool {
    let is_summary = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("summary.md"))
        && files::read_text(path).is_ok_and(|text| text.contains(".md)") || text.contains(".md>)"));
    path.is_dir() || is_document(path) || is_summary || project.encoding().is_some()
}

/// Whether the file's name is that of a format other than Markdown and plain text.
pub(super) fn is_document(path: &Path) -> bool {
    needs_reader(&path.to_string_lossy())
        || FOREIGN.iter().any(|extension| files::has_extension(path, extension))
}

/// Where the Markdown of `original` goes unless the author says otherwise: beside it.
pub(super) fn markdown_beside(original: &Path) -> PathBuf {
    if !original.is_dir() {
        let is_markdown = files::has_extension(original, "md");
        return original.with_extension(if is_markdown { "imported.md" } else { "md" });
    }
    let folder: PathBuf = match original.file_name() {
        Some(_) => original.components().collect(),
        None => original.canonicalize().unwrap_or_default(),
    };
    let mut path = folder.into_os_string();
    path.push(".md");
    path.into()
}

/// Reads `original` for a manuscript at `out`, and says what was decided and what was left out.
pub(super) fn import(project: &Project, original: &Path, out: &Path) -> Result<Imported> {
    let shown = original.display();
    let real = original.canonicalize().map_err(|error| {
        Error::usage(format!("cannot read {shown}: {error}")).hint("check the path")
    })?;
    let (folder, name, files) = if real.is_dir() {
        (real.clone(), shown.to_string(), Some(files_in(&real)?))
    } else {
        let name = real.file_name().unwrap_or_default().to_string_lossy().into_owned();
        (real.with_file_name(""), name, None)
    };
    // An mdBook keeps its title one folder up.
    let book =
        folder.parent().filter(|above| above.join("book.toml").is_file()).map(Path::to_path_buf);
    let folders = [Some(folder), book, Some(project.root.clone())];
    let stem = out.file_stem().unwrap_or_default().to_string_lossy();
    let request = Original {
        name,
        files,
        encoding: project.encoding().map(String::from),
        picture_folder: format!("{}-media", slug(&stem, 60)),
        folders: folders.into_iter().flatten().map(PathBuf::into_os_string).collect(),
    };
    let imported = Converter::new(project).import(request)?;
    for decision in &imported.decisions {
        project.note(format!("{shown}: {decision}"));
    }
    for omission in &imported.left_out {
        project.warn(format!("{shown}: left out {omission}"));
    }
    Ok(imported)
}

/// Writes what was imported, with its pictures.
pub(super) fn save_import(imported: &Imported, out: &Path, overwrite: bool) -> Result<()> {
    check_pictures(&imported.pictures, out, overwrite)?;
    save_pictures(&imported.pictures, out)?;
    files::write(out, &imported.markdown)
}

/// Refuses to replace a picture that has been changed since it was imported.
pub(super) fn check_pictures(
    pictures: &[(String, Bytes)],
    markdown: &Path,
    overwrite: bool,
) -> Result<()> {
    for (name, bytes) in pictures {
        let path = markdown.with_file_name(name);
        if std::fs::read(&path).is_ok_and(|found| found != *bytes) {
            files::check_output(&path, overwrite)?;
        }
    }
    Ok(())
}

pub(super) fn save_pictures(pictures: &[(String, Bytes)], markdown: &Path) -> Result<()> {
    pictures
        .iter()
        .try_for_each(|(name, bytes)| files::write(&markdown.with_file_name(name), bytes))
}

/// With `/` between folders.
fn files_in(folder: &Path) -> Result<Vec<String>> {
    let found = files::visible_in(folder, MAX_FILES)?;
    if found.iter().any(|path| files::has_extension(path, "scrivx")) {
        return Err(Error::usage(format!("{} is a Scrivener project", folder.display()))
            .hint("compile it to DOCX in Scrivener, and give that"));
    }
    Ok(found
        .iter()
        .filter_map(|path| Some(path.strip_prefix(folder).ok()?.to_string_lossy().into_owned()))
        .collect())
}
