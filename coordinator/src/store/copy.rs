//! Backups: a consistent copy of a running store, and putting one back.

use std::{
    fs,
    path::{Path, PathBuf},
};

use redb::{
    Database, Key, ReadTransaction, ReadableDatabase, ReadableTable, TableDefinition, Value,
    WriteTransaction,
};
use tempfile::NamedTempFile;

use super::{
    ACCOUNTS, BLOB_USERS, BLOBS, CACHE_BYTES, EVENTS, FILE, Fault, IDS, INPUTS, JOBS, KEYS, META,
    OPEN, STEPS, Store, StoreError, WORK, check_format, guarded, write,
};

impl Store {
    /// A copy as of now, in a file that vanishes when it is closed.
    pub(crate) fn backup(&self) -> Result<fs::File, StoreError> {
        self.read(|source| {
            let file = NamedTempFile::new_in(&self.folder)?;
            let copy = Database::builder().set_cache_size(CACHE_BYTES).create(file.path())?;
            let target = write::begin(&copy)?;
            copy_table(source, &target, META)?;
            copy_table(source, &target, JOBS)?;
            copy_table(source, &target, INPUTS)?;
            copy_table(source, &target, IDS)?;
            copy_table(source, &target, KEYS)?;
            copy_table(source, &target, OPEN)?;
            copy_table(source, &target, WORK)?;
            copy_table(source, &target, STEPS)?;
            copy_table(source, &target, EVENTS)?;
            copy_table(source, &target, ACCOUNTS)?;
            copy_table(source, &target, BLOBS)?;
            copy_table(source, &target, BLOB_USERS)?;
            target.commit()?;
            copy.close()?;
            Ok(file.into_file())
        })
    }

    /// Makes `backup` the store of `folder`, which nobody may hold. The store that was there, sound
    /// or not, is kept under the name that is returned.
    pub fn restore(folder: &Path, backup: &Path) -> Result<Option<PathBuf>, StoreError> {
        let draft = guarded(backup, || {
            fs::create_dir_all(folder)?;
            let draft = NamedTempFile::new_in(folder)?;
            std::io::copy(&mut fs::File::open(backup)?, &mut draft.as_file())?;
            let database =
                Database::builder().set_check_integrity_on_open(true).open(draft.path())?;
            if !check_format(&database.begin_read()?)? {
                return Err(Fault::Damaged("it is empty".into()));
            }
            // Attempt numbers will run again, so no earlier lease may be mistaken for a new one.
            let transaction = write::begin(&database)?;
            write::start_epoch(&transaction)?;
            transaction.open_table(WORK)?.retain(|(_, _, attempt), _| attempt == 0)?;
            transaction.commit()?;
            database.close()?;
            Ok(draft)
        })?;

        let path = folder.join(FILE);
        guarded(&path, || {
            // Held until the end, so that nobody opens the old store in between.
            let lock = std::panic::catch_unwind(|| Database::open(&path));
            if let Ok(Err(redb::DatabaseError::DatabaseAlreadyOpen)) = lock {
                return Err(Fault::Held);
            }
            let stamp = jiff::Timestamp::now().as_millisecond();
            let kept = path.exists().then(|| folder.join(format!("store.replaced-{stamp}.redb")));
            if let Some(kept) = &kept {
                fs::rename(&path, kept)?;
            }
            draft.persist(&path).map_err(|failed| failed.error)?;
            Ok(kept)
        })
    }
}

fn copy_table<K: Key + 'static, V: Value + 'static>(
    source: &ReadTransaction,
    target: &WriteTransaction,
    table: TableDefinition<K, V>,
) -> Result<(), Fault> {
    let mut copy = target.open_table(table)?;
    for row in source.open_table(table)?.iter()? {
        let (key, value) = row?;
        copy.insert(key.value(), value.value())?;
    }
    Ok(())
}
