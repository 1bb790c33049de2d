//! Reading and writing the user's files.

use std::{
    ffi::OsString,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use encoding_rs::Encoding;
use nix::unistd::{AccessFlags, access};
use xsarena_protocol::{Replacement, folder_of};

use crate::error::{Error, Result};

pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Reads a text file as an editor would, with `\n` for every line ending.
pub fn read_text(path: &Path) -> Result<String> {
    let text = decode(&read_bytes(path)?, path).map_err(|error| error.hint("save it as UTF-8"))?;
    Ok(with_newlines(&text))
}

pub fn with_newlines(text: &str) -> String {
    if !text.contains('\r') {
        return text.into();
    }
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// UTF-8, or whatever a byte-order mark names. Line endings stay as they are.
pub fn decode(bytes: &[u8], path: &Path) -> Result<String> {
    decode_as(encoding_rs::UTF_8, bytes, path)
}

/// [`decode`] in the encoding of this name, if there is one.
pub(crate) fn decode_named(encoding: Option<&str>, bytes: &[u8], path: &Path) -> Result<String> {
    let name = encoding.unwrap_or("utf-8");
    let encoding = Encoding::for_label(name.as_bytes()).ok_or_else(|| {
        Error::usage(format!("`{name}` is not a known encoding"))
            .hint("use a name such as windows-1252, gbk or shift_jis")
    })?;
    decode_as(encoding, bytes, path)
}

fn decode_as(encoding: &'static Encoding, bytes: &[u8], path: &Path) -> Result<String> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(Error::usage(format!("{} is an office file or an archive", path.display()))
            .hint("this needs text: save a sheet as CSV, or run `xsarena author import` on a Word file"));
    }
    let (text, _, malformed) = encoding.decode(bytes);
    // A NUL here and there came from a model. Many, or a run of them, are not text.
    let nuls = text.matches('\0').count();
    if malformed || nuls * 100 > text.len() || nuls > 1 && text.contains("\0\0") {
        return Err(Error::usage(format!("{} is not {} text", path.display(), encoding.name()))
            .hint("if it is text in another encoding, save it as UTF-8 or pass --encoding"));
    }
    Ok(if nuls > 0 { text.replace('\0', "") } else { text.into_owned() })
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let file = fs::File::open(path)?;
        let size = file.metadata()?.len();
        if size <= MAX_FILE_BYTES {
            let mut bytes = Vec::with_capacity(size as usize);
            file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
            if bytes.len() as u64 <= MAX_FILE_BYTES {
                return Ok(bytes);
            }
        }
        Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20)))
    };
    read().map_err(|error| {
        Error::usage(format!("cannot read {}: {error}", path.display())).hint("check the path")
    })
}

/// The bytes of the file `name` in the first of `folders` that has it, unless it leads out of them.
pub(crate) fn read_within(folders: &[OsString], name: &str) -> Result<Vec<u8>, String> {
    let folders: Vec<PathBuf> = folders.iter().flat_map(fs::canonicalize).collect();
    let name = name.replace('\\', "/");
    let mut found = folders.iter().filter_map(|folder| folder.join(&name).canonicalize().ok());
    let path = found.find(|path| path.is_file()).ok_or("there is no such file")?;
    if !folders.iter().any(|folder| path.starts_with(folder)) {
        return Err("it is outside both the manuscript's folder and the project".into());
    }
    read_bytes(&path).map_err(|error| error.message)
}

/// The files under `folder`, in order of name, but for hidden ones and those that Word keeps while
/// a document is open.
pub(crate) fn visible_in(folder: &Path, most: usize) -> Result<Vec<PathBuf>> {
    let mut walk = walk_visible(folder);
    walk.sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with("~$") && name != "__MACOSX"
    });
    let cannot_read = |cause: &dyn std::fmt::Display| {
        Error::usage(format!("cannot read {}: {cause}", folder.display()))
    };
    let mut found = Vec::new();
    for entry in walk.build() {
        let path = entry.map_err(|error| cannot_read(&error))?.into_path();
        if path.is_file() {
            found.push(path);
        }
        if found.len() > most {
            return Err(cannot_read(&format!("it holds more than the limit of {most} files")));
        }
    }
    Ok(found)
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Refuses, before any work is done, a path that [`write`] could not or must not write.
pub fn check_output(path: &Path, overwrite: bool) -> Result<()> {
    let name = path.display();
    let unwritable = |cause: &dyn std::fmt::Display| {
        Error::usage(format!("cannot write {name}: {cause}")).hint("choose another path with --out")
    };
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(unwritable(&"it is a folder")),
        Ok(_) if !overwrite => {
            return Err(Error::usage(format!("{name} already exists"))
                .hint("pass --overwrite to replace it, or choose another path with --out"));
        }
        Ok(found) if !found.is_file() => return Ok(()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(unwritable(&error)),
        _ => {}
    }
    let folder = folder_of(path);
    fs::create_dir_all(folder)
        .and_then(|()| Ok(access(folder, AccessFlags::W_OK | AccessFlags::X_OK)?))
        .map_err(|error| unwritable(&error))
}

/// Like [`check_output`], and never the manuscript itself.
pub fn check_derived(out: &Path, manuscript: &Path, overwrite: bool) -> Result<()> {
    if is_same(out, manuscript) {
        return Err(Error::usage(format!("{} is the manuscript itself", out.display()))
            .hint("choose another path with --out"));
    }
    check_output(out, overwrite)
}

/// Replaces `path` in one step, so that a crash leaves the old content or the new.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || {
        // A device or a pipe, such as /dev/stdout, must be written to rather than replaced.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return fs::write(path, content);
        }
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        fs::create_dir_all(folder_of(&path))?;
        Replacement::of(&path)?.append(content)?.commit()
    };
    write().map_err(|error| Error::failed(format!("cannot write {}: {error}", path.display())))
}

pub fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// With forward slashes, so that a record made on one system is read on another.
pub(crate) fn relative(root: &Path, path: &Path) -> String {
    let inside: PathBuf = path.strip_prefix(root).unwrap_or(path).components().collect();
    inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Walks all of `root` that is not hidden, whatever a `.gitignore` says.
pub(crate) fn walk_visible(root: &Path) -> ignore::WalkBuilder {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).hidden(true);
    walk
}

/// Walks `root` in name order, hidden files included and links not followed.
pub fn walk(root: &Path, honour_gitignore: bool) -> ignore::WalkBuilder {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(honour_gitignore)
        .hidden(false)
        .require_git(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| !is_tool_folder(entry));
    walk
}

/// Folders that hold nobody's writing, and are often huge.
fn is_tool_folder(entry: &ignore::DirEntry) -> bool {
    let by_name = [".git", ".hg", "node_modules", "__pycache__"];
    let by_marker = ["CACHEDIR.TAG", "pyvenv.cfg"];
    entry.depth() > 0
        && entry.file_type().is_some_and(|kind| kind.is_dir())
        && (by_name.iter().any(|name| entry.file_name() == *name)
            || by_marker.iter().any(|marker| entry.path().join(marker).exists()))
}
