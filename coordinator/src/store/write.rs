//! Group commit: many records, one transaction.

use std::collections::HashSet;

use redb::{Database, ReadableTable, WriteTransaction};
use serde::Serialize;
use xsarena_protocol::BlobId;

use super::{
    FORMAT, Fault, Store, StoreError, pack,
    tables::{
        self, ACCOUNTS, BLOB_USERS, BLOBS, EVENTS, IDS, INPUTS, JOBS, KEYS, META, OPEN, STEPS, WORK,
    },
    unpack,
};
use crate::records::{Inputs, JobNumber, LeaseRecord, Record};

impl Store {
    pub(crate) fn commit(&self, records: &[Record]) -> Result<(), StoreError> {
        self.with(|opened, database| {
            if opened.opening != self.opening {
                return Err(Fault::Io("it was opened again".into()));
            }
            let transaction = begin(database)?;
            apply(&transaction, records)?;
            Ok(transaction.commit()?)
        })?;
        self.see_to_disk(records);
        Ok(())
    }
}

/// Depends on nothing but the records and the tables.
pub(super) fn apply(transaction: &WriteTransaction, records: &[Record]) -> Result<(), Fault> {
    write_work(transaction, records)?;
    records.iter().try_for_each(|record| write_rare(transaction, record))
}

/// The rows that nearly every batch has, with each table opened once.
fn write_work(transaction: &WriteTransaction, records: &[Record]) -> Result<(), Fault> {
    let (mut jobs, mut open) = (transaction.open_table(JOBS)?, transaction.open_table(OPEN)?);
    let (mut steps, mut events) = (transaction.open_table(STEPS)?, transaction.open_table(EVENTS)?);
    let mut work = transaction.open_table(WORK)?;
    let mut set_work = |key: (JobNumber, &str, u32), value: Option<Vec<u8>>| match value {
        Some(value) => work.insert(key, &*value).map(drop),
        None => work.remove(key).map(drop),
    };
    for record in records {
        match record {
            Record::Job { job, open: is_open } => {
                jobs.insert(job.number, &*pack(job))?;
                if !is_open {
                    open.remove(job.number)?;
                } else if open.get(job.number)?.is_none() {
                    open.insert(job.number, ())?;
                }
            }
            Record::Call(job, call, record) => {
                set_work((*job, call.as_str(), 0), record.as_ref().map(pack))?
            }
            Record::Lease(job, call, attempt, record) => {
                set_work((*job, call.as_str(), *attempt), record.as_ref().map(pack))?
            }
            Record::Step(job, index, step) => drop(steps.insert((*job, *index), &*pack(step))?),
            Record::Event(job, event) => drop(events.insert((*job, event.seq), &*event.to_line())?),
            _ => {}
        }
    }
    Ok(())
}

fn write_rare(transaction: &WriteTransaction, record: &Record) -> Result<(), Fault> {
    match record {
        Record::Inputs(number, inputs) => {
            transaction.open_table(INPUTS)?.insert(number, &*pack(inputs))?;
            transaction.open_table(IDS)?.insert(inputs.id.as_str(), number)?;
            transaction.open_table(KEYS)?.insert(inputs.key.as_str(), number)?;
            for blob in &inputs.blobs {
                transaction.open_table(BLOB_USERS)?.insert((blob.as_str(), *number), ())?;
            }
        }
        Record::Account(name, record) => {
            drop(transaction.open_table(ACCOUNTS)?.insert(name.as_str(), &*pack(record))?)
        }
        Record::BlobPage(id, page, bytes) => {
            drop(transaction.open_table(BLOBS)?.insert((id.as_str(), *page), &**bytes)?)
        }
        Record::RemoveJob(number) => remove_job(transaction, *number)?,
        Record::RemoveUnusedBlobs { spared } => remove_unused_blobs(transaction, spared)?,
        Record::Resident(worker) => set_meta(transaction, "resident", worker)?,
        Record::Job { .. }
        | Record::Call(..)
        | Record::Lease(..)
        | Record::Step(..)
        | Record::Event(..) => {}
    }
    Ok(())
}

pub(super) fn begin(database: &Database) -> Result<WriteTransaction, Fault> {
    let mut transaction = database.begin_write()?;
    // Without it, opening after a crash reads the whole file.
    transaction.set_quick_repair(true);
    Ok(transaction)
}

pub(super) fn initialise(database: &Database) -> Result<(), Fault> {
    let transaction = begin(database)?;
    set_meta(&transaction, "format", &FORMAT)?;
    set_meta(&transaction, "id", &hex::encode(rand::random::<[u8; 8]>()))?;
    start_epoch(&transaction)?;
    tables::create_all(&transaction)?;
    Ok(transaction.commit()?)
}

/// Begins a history of its own, in no group. Attempt numbers will run again, so no earlier lease
/// may be mistaken for a new one. Only parked leases stay, since their batches are paid for and any
/// worker can collect them.
pub(super) fn branch_off(database: &Database) -> Result<(), Fault> {
    let transaction = begin(database)?;
    start_epoch(&transaction)?;
    transaction.open_table(META)?.remove(super::replica::MARK)?;
    let is_parked =
        |row: &[u8]| unpack::<LeaseRecord>(row).is_ok_and(|lease| lease.awaited_batch().is_some());
    transaction.open_table(WORK)?.retain(|(.., attempt), row| attempt == 0 || is_parked(row))?;
    Ok(transaction.commit()?)
}

/// Random rather than counted, since one backup may be restored twice.
pub(super) fn start_epoch(transaction: &WriteTransaction) -> Result<(), Fault> {
    set_meta(transaction, "epoch", &rand::random::<u32>())
}

pub(super) fn set_meta(
    transaction: &WriteTransaction,
    name: &str,
    value: &impl Serialize,
) -> Result<(), Fault> {
    transaction.open_table(META)?.insert(name, &*pack(value))?;
    Ok(())
}

fn remove_job(transaction: &WriteTransaction, number: JobNumber) -> Result<(), Fault> {
    let inputs =
        transaction.open_table(INPUTS)?.remove(number)?.map(|row| unpack::<Inputs>(row.value()));
    if let Some(inputs) = inputs.transpose()? {
        transaction.open_table(IDS)?.remove(inputs.id.as_str())?;
        let mut keys = transaction.open_table(KEYS)?;
        if keys.get(inputs.key.as_str())?.is_some_and(|row| row.value() == number) {
            keys.remove(inputs.key.as_str())?;
        }
        for blob in &inputs.blobs {
            transaction.open_table(BLOB_USERS)?.remove((blob.as_str(), number))?;
        }
    }
    transaction.open_table(JOBS)?.remove(number)?;
    transaction.open_table(OPEN)?.remove(number)?;
    transaction.open_table(WORK)?.retain_in((number, "", 0)..(number + 1, "", 0), |_, _| false)?;
    transaction.open_table(STEPS)?.retain_in((number, 0)..(number + 1, 0), |_, _| false)?;
    transaction.open_table(EVENTS)?.retain_in((number, 0)..(number + 1, 0), |_, _| false)?;
    Ok(())
}

/// Removes the rows of the indexes that name no job.
pub(super) fn remove_dangling(transaction: &WriteTransaction) -> Result<(), Fault> {
    let mut jobs = HashSet::new();
    for row in transaction.open_table(JOBS)?.iter()? {
        jobs.insert(row?.0.value());
    }
    transaction.open_table(IDS)?.retain(|_, job| jobs.contains(&job))?;
    transaction.open_table(KEYS)?.retain(|_, job| jobs.contains(&job))?;
    transaction.open_table(OPEN)?.retain(|job, ()| jobs.contains(&job))?;
    transaction.open_table(WORK)?.retain(|(job, ..), _| jobs.contains(&job))?;
    Ok(transaction.open_table(BLOB_USERS)?.retain(|(_, job), ()| jobs.contains(&job))?)
}

fn remove_unused_blobs(transaction: &WriteTransaction, spared: &[BlobId]) -> Result<(), Fault> {
    let mut used: HashSet<_> = spared.iter().map(|blob| blob.as_str().to_owned()).collect();
    for row in transaction.open_table(BLOB_USERS)?.iter()? {
        used.insert(row?.0.value().0.to_owned());
    }
    Ok(transaction.open_table(BLOBS)?.retain(|(blob, _), _| used.contains(blob))?)
}
