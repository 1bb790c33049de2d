//! Bringing a store of an older format up to date.
//!
//! The steps and the new format number are one transaction, so a crash leaves the store wholly old
//! or wholly new. The old file is copied first, and its copy has its final name only when whole.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use redb::{Database, ReadableDatabase, WriteTransaction};

use super::{Fault, check_format, sync_folder_of, tables, write};

type Step = fn(&WriteTransaction) -> Result<(), Fault>;

/// The first leads from format 1 to 2, and so on. A new table needs a step too, if an empty one.
const STEPS: &[Step] = &[admit_newer_orders];

pub(crate) const FORMAT: u32 = 1 + STEPS.len() as u32;

/// No row changes. The number keeps out a release that cannot open an order of format 2, and would
/// fail its job and throw away the replies that are on their way.
fn admit_newer_orders(_: &WriteTransaction) -> Result<(), Fault> {
    Ok(())
}

/// `database` is the file at `path`. Being open, it is locked, and nothing changes it meanwhile.
pub(super) fn upgrade_in_place(database: &Database, path: &Path, from: u32) -> Result<(), Fault> {
    let kept = path.with_extension(format!("format-{from}.redb"));
    keep_copy(path, &kept).map_err(|error| {
        Fault::Io(format!("it needs an upgrade, and no copy can be kept of it first: {error}"))
    })?;
    upgrade(database, from)?;
    let kept = kept.display();
    tracing::warn!("upgraded the store from format {from} to {FORMAT}; the old one is {kept}");
    Ok(())
}

/// A backup, or what another member has sent.
pub(super) fn upgrade_copy(copy: &Database) -> Result<(), Fault> {
    let format = check_format(&copy.begin_read()?)?;
    upgrade(copy, format.ok_or_else(|| Fault::Damaged("it is empty".into()))?)
}

pub(super) fn upgrade(database: &Database, from: u32) -> Result<(), Fault> {
    take_steps(database, STEPS, from)
}

fn take_steps(database: &Database, steps: &[Step], from: u32) -> Result<(), Fault> {
    let transaction = write::begin(database)?;
    for step in &steps[from as usize - 1..] {
        step(&transaction)?;
    }
    tables::create_all(&transaction)?;
    write::set_meta(&transaction, "format", &(1 + steps.len() as u32))?;
    Ok(transaction.commit()?)
}

fn keep_copy(path: &Path, kept: &Path) -> io::Result<()> {
    // Always the same name, so that the next try replaces what a crash has left.
    let partial = kept.with_extension("partial");
    let copied = fs::copy(path, &partial).and_then(|_| File::open(&partial)?.sync_all());
    if let Err(error) = copied {
        let _ = fs::remove_file(&partial);
        return Err(error);
    }
    fs::rename(&partial, kept)?;
    sync_folder_of(kept)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{FILE, Store, meta};

    const WRITE: Step = |transaction| write::set_meta(transaction, "mark", &1);
    const FAIL: Step = |_| Err(Fault::Io("planted".into()));

    fn format_and_mark(database: &Database) -> [Option<u32>; 2] {
        ["format", "mark"].map(|name| meta(&database.begin_read().unwrap(), name).unwrap())
    }

    fn store_of_format_1(folder: &Path) -> Database {
        Store::open(folder).unwrap().close();
        let database = Database::open(folder.join(FILE)).unwrap();
        take_steps(&database, &[], 1).unwrap();
        database
    }

    #[test]
    fn the_steps_from_a_stores_format_on_are_taken_all_or_none() {
        let folder = tempfile::tempdir().unwrap();
        let database = store_of_format_1(folder.path());
        assert!(take_steps(&database, &[WRITE, FAIL], 1).is_err());
        assert_eq!(format_and_mark(&database), [Some(1), None]);
        take_steps(&database, &[FAIL, WRITE], 2).unwrap();
        assert_eq!(format_and_mark(&database), [Some(3), Some(1)]);
    }

    #[test]
    fn no_store_is_upgraded_without_its_copy() {
        let folder = tempfile::tempdir().unwrap();
        drop(store_of_format_1(folder.path()));
        let format_of =
            |name| format_and_mark(&Database::open(folder.path().join(name)).unwrap())[0].unwrap();
        let obstacle = folder.path().join("store.format-1.partial");
        fs::create_dir(&obstacle).unwrap();
        let refusal = Store::open(folder.path()).err().unwrap().to_string();
        assert!(refusal.contains("no copy can be kept"), "{refusal}");
        assert_eq!(format_of(FILE), 1);

        fs::remove_dir(&obstacle).unwrap();
        Store::open(folder.path()).unwrap().close();
        assert_eq!([FILE, "store.format-1.redb"].map(format_of), [FORMAT, 1]);
    }
}
