//! Reading the material that a book draws on.

use std::path::{Path, PathBuf};

use xsarena_authoring::{Blobs, Library};
use xsarena_manuscript::sources::{self, SourceError};
use xsarena_protocol::{BlobId, MAX_BLOB_BYTES};

use crate::{
    error::{Error, Result},
    files, terminal,
};

/// The value of `BookSpec::sources`, and the blob that it names.
pub(crate) fn load_sources(paths: &[PathBuf]) -> Result<(Option<BlobId>, Blobs)> {
    if paths.is_empty() {
        return Ok((None, Blobs::new()));
    }
    let (mut library, mut text_bytes) = (Library::default(), 0);
    for path in expand(paths)? {
        let name = citable_name(&path);
        let passages = sources::passages(&name, &files::read_bytes(&path)?).map_err(unreadable)?;
        text_bytes += passages.iter().map(|passage| passage.text.len()).sum::<usize>();
        library.add(name, passages);
        if text_bytes > MAX_BLOB_BYTES / 2 {
            let limit = MAX_BLOB_BYTES >> 21;
            return Err(Error::usage(format!("the sources hold over {limit} MiB of text"))
                .hint("pass only the files that bear on this book"));
        }
    }
    let blob = library.to_blob();
    let id = BlobId::of(&blob);
    Ok((Some(id.clone()), Blobs::from([(id, blob)])))
}

/// The files themselves, and the supported ones in each folder, each once.
fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(files_in(path)?);
        } else {
            found.push(path.clone());
        }
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(found)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp);
    let (mut found, mut skipped) = (Vec::new(), 0);
    for entry in walk.build() {
        let cannot_read =
            |error| Error::usage(format!("cannot read {}: {error}", folder.display()));
        let path = entry.map_err(cannot_read)?.into_path();
        if !path.is_file() {
            continue;
        }
        let is_empty = path.metadata().is_ok_and(|file| file.len() == 0);
        if sources::is_supported(&path.to_string_lossy()) && !is_empty {
            found.push(path);
        } else {
            skipped += 1;
        }
    }
    if found.is_empty() {
        return Err(Error::usage(format!("{} holds no source", folder.display()))
            .hint("sources are Markdown, text, HTML, PDF and DOCX files"));
    }
    if skipped > 0 {
        terminal::warn(format!(
            "{}: left out {skipped} of its files, as empty or not Markdown, text, HTML, PDF or DOCX",
            folder.display()
        ));
    }
    Ok(found)
}

/// A footnote should not give away the author's home folder.
fn citable_name(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let short = path.strip_prefix(here).or_else(|_| path.strip_prefix(".")).unwrap_or(path);
    short.to_string_lossy().into_owned()
}

fn unreadable(error: SourceError) -> Error {
    Error::usage(&error).hint(error.hint())
}
