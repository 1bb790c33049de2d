//! Backups: a consistent copy of a running store, and putting one back.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
};

use redb::{ReadTransaction, ReadableDatabase};
use xsarena_protocol::folder_of;

use super::{
    FILE, Fault, Store, StoreError, guarded, migrate,
    open::{self, Lock},
    sync_folder_of, tables, write,
};

impl Store {
    /// A copy as of now, in a file that vanishes when it is closed. A damaged store gives none.
    pub(crate) fn backup(&self) -> Result<File, StoreError> {
        let _turn = self.upkeep.take_turn();
        self.with(|_, database| {
            let bytes = self.survey(database)?;
            // The copy must not take the room that commits need.
            let has_room = free_bytes(&self.folder) / 2 > bytes && !self.is_full();
            let folder = if has_room { self.folder.to_path_buf() } else { env::temp_dir() };
            let copy = || {
                let file = tempfile::tempfile_in(&folder)?;
                copy_into(&file, &database.begin_read()?)?;
                Ok(file)
            };
            copy().map_err(|fault| in_copy(fault, &folder))
        })
    }

    /// Writes a backup at `path`, using no room anywhere else, and tells its size.
    pub fn back_up_to(&self, path: &Path) -> Result<u64, StoreError> {
        let _turn = self.upkeep.take_turn();
        self.with(|_, database| {
            self.survey(database)?;
            let folder = folder_of(path);
            let copy = || {
                let next = tempfile::Builder::new().prefix(".xsarena-").tempfile_in(folder)?;
                copy_into(next.as_file(), &database.begin_read()?)?;
                let file = next.persist(path).map_err(|failed| failed.error)?;
                sync_folder_of(path)?;
                Ok(file.metadata()?.len())
            };
            copy().map_err(|fault| in_copy(fault, folder))
        })
    }

    /// Makes `backup` the store of `folder`, which nobody may hold. The store that was there, sound
    /// or not, is kept under the name that is returned.
    pub fn restore(folder: &Path, backup: &Path) -> Result<Option<PathBuf>, StoreError> {
        let path = folder.join(FILE);
        let lock = guarded(&path, || Lock::take(&path))?;
        let restored = guarded(backup, || {
            fs::create_dir_all(folder)?;
            let restored = open::partial_in(folder)?;
            std::io::copy(&mut File::open(backup)?, &mut restored.as_file())?;
            let database = open::checking().open(restored.path())?;
            migrate::upgrade_copy(&database)?;
            write::branch_off(&database)?;
            database.close()?;
            Ok(restored)
        })?;
        guarded(&path, || lock.replace(&path, restored.path()))
    }
}

fn copy_into(file: &File, source: &ReadTransaction) -> Result<(), Fault> {
    let copy = open::start_in(file)?;
    let target = write::begin(&copy)?;
    tables::copy_all(source, &target)?;
    target.commit()?;
    Ok(copy.close()?)
}

/// The store has just been read through, so it is the copy that cannot be written.
fn in_copy(fault: Fault, folder: &Path) -> Fault {
    match fault {
        Fault::Io(cause) => {
            Fault::Io(format!("its copy cannot be written in {}: {cause}", folder.display()))
        }
        other => other,
    }
}

fn free_bytes(folder: &Path) -> u64 {
    rustix::fs::statvfs(folder).map_or(0, |disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}

#[cfg(test)]
mod tests {
    use redb::{TableDefinition, TableHandle};

    use super::*;

    fn table_names(store: &Store) -> Vec<String> {
        let names = store.read(|transaction| {
            Ok(transaction.list_tables()?.map(|table| table.name().to_owned()).collect())
        });
        names.unwrap()
    }

    #[test]
    fn a_backup_has_every_table_or_fails_with_the_name_of_the_one_it_would_miss() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let copy = tempfile::tempdir().unwrap();
        let mut file = File::create(copy.path().join(FILE)).unwrap();
        std::io::copy(&mut store.backup().unwrap(), &mut file).unwrap();
        assert_eq!(table_names(&Store::open(copy.path()).unwrap()), table_names(&store));

        let added = store.with(|_, database| {
            let transaction = database.begin_write()?;
            transaction.open_table(TableDefinition::<u8, u8>::new("forgotten"))?;
            Ok(transaction.commit()?)
        });
        added.unwrap();
        assert!(store.backup().unwrap_err().to_string().contains("\"forgotten\""));
    }
}
