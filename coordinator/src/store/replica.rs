//! The store as a member of a group keeps it. With its jobs it holds the group's mark, which says
//! how far in the log it has come.

use std::fs::File;

use redb::{
    Database, Durability, ReadTransaction, ReadableDatabase, ReadableTable, backends::FileBackend,
};

use super::{
    Fault, Store, StoreError, migrate, open,
    tables::{self, META},
    write,
};
use crate::records::Record;

pub(super) const MARK: &str = "group";

impl Store {
    /// Such a store changes only through its group's log.
    pub fn is_in_group(&self) -> Result<bool, StoreError> {
        Ok(self.mark()?.is_some())
    }

    pub(crate) fn mark(&self) -> Result<Option<Vec<u8>>, StoreError> {
        self.read(mark_in)
    }

    /// Not synced, since the log has these records on two disks already. `before` is the mark that
    /// was written last, which a store that was opened again after a fault may have lost.
    pub(crate) fn follow(
        &self,
        before: Option<&[u8]>,
        batches: &[Vec<Record>],
        mark: &[u8],
    ) -> Result<(), StoreError> {
        self.with(|_, database| {
            let mut transaction = database.begin_write()?;
            transaction.set_durability(Durability::None)?;
            for records in batches {
                write::apply(&transaction, records)?;
            }
            let mut meta = transaction.open_table(META)?;
            let found = meta.insert(MARK, mark)?.map(|row| row.value().to_vec());
            if before.is_some() && before != found.as_deref() {
                return Err(Fault::Io("it has lost its newest writes".into()));
            }
            drop(meta);
            Ok(transaction.commit()?)
        })?;
        batches.iter().for_each(|records| self.see_to_disk(records));
        Ok(())
    }

    pub(crate) fn sync(&self) -> Result<(), StoreError> {
        self.with(|_, database| Ok(write::begin(database)?.commit()?))
    }

    /// A backup, and the mark that is in it.
    pub(crate) fn marked_copy(&self) -> Result<(File, Option<Vec<u8>>), StoreError> {
        let file = self.backup()?;
        let mark = self.with(|_, _| mark_in(&open_copy(file.try_clone()?)?.begin_read()?))?;
        Ok((file, mark))
    }

    /// Takes another member's copy in one transaction. Unlike a restore, it keeps the epoch.
    pub(crate) fn install(&self, copy: File) -> Result<(), StoreError> {
        self.with(|_, database| {
            let copy = open_copy(copy)?;
            migrate::upgrade_copy(&copy)?;
            let transaction = write::begin(database)?;
            for table in Vec::from_iter(transaction.list_tables()?) {
                transaction.delete_table(table)?;
            }
            tables::copy_all(&copy.begin_read()?, &transaction)?;
            Ok(transaction.commit()?)
        })
    }

    pub(crate) fn leave_group(&self) -> Result<(), StoreError> {
        self.with(|_, database| write::branch_off(database))
    }
}

fn mark_in(transaction: &ReadTransaction) -> Result<Option<Vec<u8>>, Fault> {
    Ok(transaction.open_table(META)?.get(MARK)?.map(|row| row.value().to_vec()))
}

fn open_copy(file: File) -> Result<Database, Fault> {
    Ok(open::checking().create_with_backend(FileBackend::new(file))?)
}
