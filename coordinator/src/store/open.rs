//! Creating, opening, locking and replacing the store's file. Whenever the process dies, the name
//! `store.redb` is that of a whole store, or of nothing yet.

use std::{
    fs::{self, File, Permissions},
    io::{self, ErrorKind, Read},
    ops::Bound::Unbounded,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use redb::{Builder, Database, ReadableDatabase, StorageBackend, backends::FileBackend};
use tempfile::NamedTempFile;
use xsarena_protocol::folder_of;

use super::{
    CACHE_BYTES, FORMAT, Fault, check_format,
    file::{Disk, StoreFile},
    migrate,
    pages::{HEADER_BYTES, MAGIC},
    sync_folder_of, write,
};

/// Starts the name of whatever is to become the store.
pub(super) const PARTIAL: &str = ".store-partial-";
/// Checking every page reads the whole file, so only small stores get it at each opening.
const CHECKED_BYTES: u64 = 16 << 20;

/// Keeps every other process out of a store, sound or not, without changing it.
pub(super) struct Lock {
    _file: Option<FileBackend>,
}

pub(super) fn open_database(path: &Path, disk: &Arc<Disk>) -> Result<Database, Fault> {
    if !path.exists() {
        create(path)?;
    } else if is_blank(path)? {
        start_over(path)?;
    }
    // Read-only first, so that a newer store stays untouched. That fails for one that was not
    // closed, which the second look covers.
    let file = StoreFile::new(File::open(path)?, &Disk::of(path));
    if let Ok(database) = Database::builder().open_read_only_with_backend(file) {
        check_format(&database.begin_read()?)?;
    }
    let is_small = fs::metadata(path)?.len() <= CHECKED_BYTES;
    let database = open_file(path, disk, is_small)?;
    let format = check_format(&database.begin_read()?)?;
    match format {
        None => write::initialise(&database)?,
        Some(FORMAT) => {}
        Some(older) => migrate::upgrade_in_place(&database, path, older)?,
    }
    disk.reserve.refill();
    Ok(database)
}

pub(super) fn open_file(path: &Path, disk: &Arc<Disk>, check: bool) -> Result<Database, Fault> {
    let file = File::options().read(true).write(true).open(path)?;
    let database = Database::builder()
        .set_cache_size(CACHE_BYTES)
        .set_check_integrity_on_open(check)
        .create_with_backend(StoreFile::new(file, disk))?;
    Ok(database)
}

/// For a copy of a store, every page of which is checked as it is opened.
pub(super) fn checking() -> Builder {
    let mut builder = Database::builder();
    builder.set_cache_size(CACHE_BYTES).set_check_integrity_on_open(true);
    builder
}

/// An empty database in `file`, which is no store yet.
pub(super) fn start_in(file: &File) -> Result<Database, Fault> {
    let file = FileBackend::new(file.try_clone()?);
    Ok(Database::builder().set_cache_size(CACHE_BYTES).create_with_backend(file)?)
}

pub(super) fn partial_in(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(PARTIAL).tempfile_in(folder)
}

/// What a killed process has left half made. Only for the holder of the store.
pub(super) fn remove_partials(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(PARTIAL.as_bytes()) {
            fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()))?;
        }
    }
    Ok(())
}

impl Lock {
    pub fn take(path: &Path) -> Result<Self, Fault> {
        let file = match File::options().read(true).write(true).open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self { _file: None }),
            opened => FileBackend::new(opened?),
        };
        // A file system without locks keeps nobody out of an open store either.
        match file.try_lock_range(Unbounded, Unbounded) {
            Ok(false) => Err(Fault::Held),
            Ok(true) | Err(_) => Ok(Self { _file: Some(file) }),
        }
    }

    /// Puts `next` at `path`. The file that was there is kept under the name that is returned.
    pub fn replace(&self, path: &Path, next: &Path) -> Result<Option<PathBuf>, Fault> {
        let stamp = jiff::Timestamp::now().as_millisecond();
        let kept = path.with_extension(format!("replaced-{stamp}.redb"));
        let kept = path.exists().then_some(kept);
        if let Some(kept) = &kept {
            // A link where there are links, so that the folder is never without a store.
            fs::hard_link(path, kept).or_else(|_| fs::rename(path, kept))?;
        }
        fs::rename(next, path)?;
        sync_folder_of(path)?;
        Ok(kept)
    }
}

fn create(path: &Path) -> Result<(), Fault> {
    let as_any_file = Permissions::from_mode(0o666);
    let mut builder = tempfile::Builder::new();
    let next = builder.prefix(PARTIAL).permissions(as_any_file).tempfile_in(folder_of(path))?;
    let database = start_in(next.as_file())?;
    write::initialise(&database)?;
    database.close()?;
    match next.persist_noclobber(path) {
        Ok(_) => Ok(sync_folder_of(path)?),
        // Another process was quicker.
        Err(_) if path.exists() => Ok(()),
        Err(failed) => Err(failed.error.into()),
    }
}

/// The first release made its store in place, and left this if it was interrupted.
fn is_blank(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    if start.iter().any(|&byte| byte != 0) || fs::metadata(path)?.len() > CHECKED_BYTES {
        return Ok(false);
    }
    Ok(fs::read(path)?.iter().skip(HEADER_BYTES).all(|&byte| byte == 0))
}

fn start_over(path: &Path) -> Result<(), Fault> {
    let _lock = Lock::take(path)?;
    if !is_blank(path)? {
        return Ok(());
    }
    let jobs = fs::read_dir(path.with_file_name("jobs"));
    if jobs.is_ok_and(|mut jobs| jobs.next().is_some()) {
        return Err(Fault::Damaged("it is empty, though there are job folders beside it".into()));
    }
    Ok(File::options().write(true).open(path)?.set_len(0)?)
}
