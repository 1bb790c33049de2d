//! The redb store: the only truth about jobs. Every method blocks.
//!
//! - `tables` declares what it holds, `read` and `write` use that, and `migrate` upgrades it.
//! - `open` makes and replaces the file, and redb reaches it through `file`.
//! - `reserve` keeps room for a full disk, and `compact` gives room back.
//! - `pages` reads the file without redb, for `check` to find damage, and for `salvage` and
//!   `search` to get round it.
//! - `copy` makes and restores backups, and `replica` follows a group's log.

mod check;
mod compact;
mod copy;
mod file;
mod migrate;
mod open;
mod pages;
mod read;
mod replica;
mod reserve;
mod salvage;
mod search;
mod tables;
#[cfg(test)]
mod tests;
mod unwritten;
mod write;

use std::{
    cell::Cell,
    fs, io,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    sync::{Arc, Once, RwLock, atomic::Ordering},
};

use redb::{Database, ReadTransaction, ReadableDatabase, ReadableTable};
use serde::{Serialize, de::DeserializeOwned};
use xsarena_protocol::folder_of;

use self::{compact::Upkeep, file::Disk, open::open_database, tables::META};
pub(crate) use self::{
    migrate::FORMAT,
    read::Material,
    reserve::is_lack_of_room,
    salvage::{Remains, Salvage},
};

const FILE: &str = "store.redb";
const CACHE_BYTES: usize = 8 << 20;

/// An open store. While one is open, no other process can open it.
#[derive(Clone)]
pub struct Store {
    folder: Arc<Path>,
    opened: Arc<RwLock<Opened>>,
    disk: Arc<Disk>,
    upkeep: Arc<Upkeep>,
    /// Which opening this handle belongs to, so that a dead engine cannot commit behind a new one.
    opening: u64,
}

struct Opened {
    database: Option<Database>,
    opening: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the store {0} is in use by another process")]
    Held(PathBuf),
    #[error("the store {path} has format {found}, and this release reads formats up to {FORMAT}")]
    Newer { path: PathBuf, found: u32 },
    #[error("the store {path} is damaged: {cause}")]
    Damaged { path: PathBuf, cause: String },
    #[error("cannot read or write the store {path}: {cause}")]
    Io { path: PathBuf, cause: String },
}

/// A [`StoreError`] that does not know its path yet.
#[derive(Debug)]
enum Fault {
    Held,
    Newer(u32),
    Damaged(String),
    Io(String),
}

impl Store {
    /// Opens the store in a data folder, creating both if need be, and upgrading an older store.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        let path = folder.join(FILE);
        let disk = Disk::of(&path);
        let database = guarded(&path, || {
            fs::create_dir_all(folder)?;
            open_database(&path, &disk)
        })?;
        let opened = Arc::new(RwLock::new(Opened { database: Some(database), opening: 0 }));
        Ok(Self { folder: folder.into(), opened, disk, upkeep: Arc::default(), opening: 0 })
    }

    pub fn exists(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    /// Whether the disk has no room beyond the store's reserve, so that no new work may start.
    pub(crate) fn is_full(&self) -> bool {
        self.disk.reserve.is_full()
    }

    /// Refuses to take new work on a full disk.
    pub(crate) fn check_room(&self) -> Result<(), StoreError> {
        if self.is_full() {
            return Err(StoreError::Io { path: self.path(), cause: "its disk is full".into() });
        }
        Ok(())
    }

    /// Writes a small file in the data folder, with room from the reserve if need be.
    pub(crate) fn with_room(&self, write: impl FnMut() -> io::Result<()>) -> io::Result<()> {
        self.disk.reserve.spend_on(write)
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// After a failed commit only the file knows whether that commit was durable.
    pub(crate) fn reopen(&self) -> Result<Self, StoreError> {
        let mut opened = self.opened.write().unwrap();
        self.let_go(&mut opened);
        opened.opening += 1;
        opened.database = Some(guarded(&self.path(), || open_database(&self.path(), &self.disk))?);
        Ok(Self { opening: opened.opening, ..self.clone() })
    }

    /// Lets go of the file, whatever handles remain.
    pub(crate) fn close(&self) {
        self.let_go(&mut self.opened.write().unwrap());
    }

    fn let_go(&self, opened: &mut Opened) {
        // Whatever a failed close has left undone, the next opening does.
        let database = opened.database.take();
        let _ = guarded(&self.path(), || Ok(database.map(Database::close).transpose()?));
        self.disk.has_failed.store(false, Ordering::Relaxed);
    }

    fn path(&self) -> PathBuf {
        self.folder.join(FILE)
    }

    fn with<T>(
        &self,
        action: impl FnOnce(&Opened, &Database) -> Result<T, Fault>,
    ) -> Result<T, StoreError> {
        let opened = self.opened.read().unwrap();
        let outcome =
            guarded(&self.path(), || action(&opened, opened.database.as_ref().ok_or_else(closed)?));
        drop(opened);
        self.recovering(outcome)
    }

    /// Opens the file again if redb has given up on it, so that one damaged page or failed write
    /// does not keep the rest from being read. That drops any commit that was not synced, which
    /// [`Store::follow`] then finds out.
    fn recovering<T>(&self, outcome: Result<T, StoreError>) -> Result<T, StoreError> {
        let has_failed = || self.disk.has_failed.load(Ordering::Relaxed);
        if outcome.is_err() && has_failed() {
            let mut opened = self.opened.write().unwrap();
            if has_failed() && opened.database.is_some() {
                self.let_go(&mut opened);
                let path = self.path();
                opened.database = guarded(&path, || open::open_file(&path, &self.disk, false)).ok();
            }
        }
        outcome
    }

    fn read<T>(
        &self,
        action: impl FnOnce(&ReadTransaction) -> Result<T, Fault>,
    ) -> Result<T, StoreError> {
        self.with(|_, database| action(&database.begin_read()?))
    }
}

impl Fault {
    fn at(self, path: &Path) -> StoreError {
        let path = path.to_owned();
        match self {
            Self::Held => StoreError::Held(path),
            Self::Newer(found) => StoreError::Newer { path, found },
            Self::Damaged(cause) => StoreError::Damaged { path, cause },
            Self::Io(cause) => StoreError::Io { path, cause },
        }
    }
}

fn closed() -> Fault {
    Fault::Io("it is closed".into())
}

/// The format, if this release can read it. `None` for a store that has not been set up.
fn check_format(transaction: &ReadTransaction) -> Result<Option<u32>, Fault> {
    if transaction.list_tables()?.next().is_none() {
        return Ok(None);
    }
    match meta(transaction, "format")? {
        Some(found @ 1..=FORMAT) => Ok(Some(found)),
        Some(0) | None => Err(Fault::Damaged("it has no format number".into())),
        Some(found) => Err(Fault::Newer(found)),
    }
}

fn meta<T: DeserializeOwned>(
    transaction: &ReadTransaction,
    name: &str,
) -> Result<Option<T>, Fault> {
    transaction.open_table(META)?.get(name)?.map(|value| unpack(value.value())).transpose()
}

fn pack(value: &impl Serialize) -> Vec<u8> {
    // Most rows fit, and would otherwise be moved six times as they grow.
    let mut row = Vec::with_capacity(1_000);
    rmp_serde::encode::write_named(&mut row, value).expect("records are plain data");
    row
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Fault> {
    rmp_serde::from_slice(bytes)
        .map_err(|error| Fault::Damaged(format!("a record is unreadable ({error})")))
}

/// Makes a new name for a file outlast a power cut.
fn sync_folder_of(path: &Path) -> io::Result<()> {
    fs::File::open(folder_of(path))?.sync_all()
}

/// redb can panic on a damaged page.
fn guarded<T>(path: &Path, action: impl FnOnce() -> Result<T, Fault>) -> Result<T, StoreError> {
    let unreadable = |_| Err(Fault::Damaged("a page is unreadable".into()));
    catch_quietly(action).unwrap_or_else(unreadable).map_err(|fault| fault.at(path))
}

/// Such a panic is reported as damage, so its own message would only confuse. Others show as before.
fn catch_quietly<T>(action: impl FnOnce() -> T) -> std::thread::Result<T> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if IS_QUIET.get() { tracing::debug!("{panic}") } else { usual(panic) }
        }));
    });
    let was_quiet = IS_QUIET.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(action));
    IS_QUIET.set(was_quiet);
    outcome
}

impl<E: Into<redb::Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        use std::io::ErrorKind::{InvalidData, UnexpectedEof};
        match error.into() {
            redb::Error::DatabaseAlreadyOpen => Self::Held,
            redb::Error::Io(error) if !matches!(error.kind(), InvalidData | UnexpectedEof) => {
                Self::Io(error.to_string())
            }
            redb::Error::Io(error) if error.kind() == UnexpectedEof => {
                Self::Damaged("it is cut short".into())
            }
            redb::Error::Io(error) => Self::Damaged(error.to_string()),
            error @ (redb::Error::PreviousIo
            | redb::Error::Backend(_)
            | redb::Error::DatabaseClosed) => Self::Io(error.to_string()),
            error => Self::Damaged(error.to_string()),
        }
    }
}
