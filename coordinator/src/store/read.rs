//! Queries.

use std::collections::BTreeSet;

use bytes::Bytes;
use redb::{ReadTransaction, ReadableTable, ReadableTableMetadata};
use xsarena_authoring::Blobs;
use xsarena_protocol::{BlobId, CallId, NodeId};

use super::{
    Fault, Store, StoreError, meta,
    tables::{ACCOUNTS, BLOBS, EVENTS, IDS, INPUTS, JOBS, KEYS, OPEN, STEPS, WORK},
    unpack,
};
use crate::records::{Inputs, JobNumber, JobRecord, Snapshot, Step, StoredJob};

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// What a job's workflow is rebuilt from.
pub(crate) struct Material {
    pub inputs: Inputs,
    pub steps: Vec<Step>,
    /// Those that have no verdict yet.
    pub calls: BTreeSet<CallId>,
}

impl Store {
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        self.read(|transaction| {
            let epoch = meta(transaction, "epoch")?.unwrap_or_default();
            let last_job = transaction.open_table(JOBS)?.last()?.map_or(0, |(job, _)| job.value());
            let mut snapshot = Snapshot { epoch, last_job, ..Snapshot::default() };
            for row in transaction.open_table(OPEN)?.iter()? {
                snapshot.open_jobs.push(stored_job(transaction, row?.0.value())?);
            }
            for row in transaction.open_table(ACCOUNTS)?.iter()? {
                let (name, record) = row?;
                snapshot.accounts.push((name.value().into(), unpack(record.value())?));
            }
            Ok(snapshot)
        })
    }

    pub(crate) fn resident(&self) -> Result<Option<NodeId>> {
        self.read(|transaction| meta(transaction, "resident"))
    }

    /// The store's id, and how many jobs it has.
    pub(crate) fn identity(&self) -> Result<(String, u64)> {
        self.read(|transaction| {
            Ok((meta(transaction, "id")?.unwrap_or_default(), transaction.open_table(JOBS)?.len()?))
        })
    }

    pub(crate) fn holds_jobs(&self) -> Result<bool> {
        Ok(self.identity()?.1 > 0)
    }

    /// The first few ids that start with `prefix`.
    pub(crate) fn ids_starting_with(&self, prefix: &str) -> Result<Vec<String>> {
        self.read(|transaction| {
            let mut ids = Vec::new();
            for row in transaction.open_table(IDS)?.range(prefix..)?.take(5) {
                ids.push(row?.0.value().to_owned());
            }
            ids.retain(|id| id.starts_with(prefix));
            Ok(ids)
        })
    }

    pub(crate) fn job(&self, id: &str) -> Result<Option<StoredJob>> {
        self.read(|transaction| {
            number_of(transaction, id)?.map(|number| stored_job(transaction, number)).transpose()
        })
    }

    pub(crate) fn job_with_key(&self, key: &str) -> Result<Option<StoredJob>> {
        self.read(|transaction| {
            let number = transaction.open_table(KEYS)?.get(key)?.map(|row| row.value());
            number.map(|number| stored_job(transaction, number)).transpose()
        })
    }

    /// Newest first.
    pub(crate) fn jobs_before(
        &self,
        before: Option<JobNumber>,
        limit: usize,
    ) -> Result<Vec<JobRecord>> {
        self.read(|transaction| {
            let jobs = transaction.open_table(JOBS)?;
            let rows = jobs.range(..before.unwrap_or(JobNumber::MAX))?.rev().take(limit);
            rows.map(|row| unpack(row?.1.value())).collect()
        })
    }

    /// Events as JSON.
    pub(crate) fn events(&self, id: &str, after: u64, limit: usize) -> Result<Vec<Vec<u8>>> {
        self.read(|transaction| {
            let Some(number) = number_of(transaction, id)? else { return Ok(Vec::new()) };
            let events = transaction.open_table(EVENTS)?;
            let rows =
                events.range((number, after.saturating_add(1))..(number + 1, 0))?.take(limit);
            rows.map(|row| Ok(row?.1.value().to_vec())).collect()
        })
    }

    /// A job's inputs, its open calls and, if wanted, its steps, all of one moment.
    pub(crate) fn material(&self, id: &str, with_steps: bool) -> Result<Option<Material>> {
        self.read(|transaction| {
            let Some(number) = number_of(transaction, id)? else { return Ok(None) };
            let inputs =
                unpack(transaction.open_table(INPUTS)?.get(number)?.ok_or_else(missing)?.value())?;
            let mut steps = Vec::new();
            if with_steps {
                for row in transaction.open_table(STEPS)?.range((number, 0)..(number + 1, 0))? {
                    steps.push(unpack(row?.1.value())?);
                }
            }
            let calls = stored_job(transaction, number)?.calls.into_iter().map(|(id, _)| id);
            Ok(Some(Material { inputs, steps, calls: calls.collect() }))
        })
    }

    /// A blob that was never uploaded comes back empty.
    pub(crate) fn blobs(&self, ids: &[BlobId]) -> Result<Blobs> {
        self.read(|transaction| {
            let (pages, mut blobs) = (transaction.open_table(BLOBS)?, Blobs::new());
            for id in ids {
                let mut content = Vec::new();
                for page in pages.range((id.as_str(), 0)..=(id.as_str(), u32::MAX))? {
                    content.extend_from_slice(page?.1.value());
                }
                blobs.insert(id.clone(), Bytes::from(content));
            }
            Ok(blobs)
        })
    }
}

fn number_of(transaction: &ReadTransaction, id: &str) -> Result<Option<JobNumber>, Fault> {
    Ok(transaction.open_table(IDS)?.get(id)?.map(|row| row.value()))
}

fn stored_job(transaction: &ReadTransaction, number: JobNumber) -> Result<StoredJob, Fault> {
    let record = unpack(transaction.open_table(JOBS)?.get(number)?.ok_or_else(missing)?.value())?;
    let mut job = StoredJob { record, calls: Vec::new(), leases: Vec::new() };
    for row in transaction.open_table(WORK)?.range((number, "", 0)..(number + 1, "", 0))? {
        let (key, value) = row?;
        match key.value() {
            (_, call, 0) => job.calls.push((CallId::new(call), unpack(value.value())?)),
            (_, call, attempt) => {
                job.leases.push((CallId::new(call), attempt, unpack(value.value())?))
            }
        }
    }
    Ok(job)
}

fn missing() -> Fault {
    Fault::Damaged("a job's record is missing".into())
}
