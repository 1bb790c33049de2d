//! Taking every row that is provably sound out of a damaged store, into a new one. `rescue` then
//! makes whole jobs of them.

use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use redb::{
    Key, ReadTransaction, ReadableDatabase, ReadableTable, TableDefinition, TableHandle, Value,
    WriteTransaction,
};
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use xsarena_protocol::{CallId, Event};

use super::{
    FILE, FORMAT, Fault, Store, StoreError,
    check::Survey,
    guarded, meta, migrate,
    open::{self, Lock, PARTIAL},
    pages::{Shape, Table},
    search,
    tables::{self, BLOBS, EVENTS, EachTable, IDS, INPUTS, JOBS, META, STEPS, WORK},
    unpack, write,
};
use crate::records::{CallRecord, Inputs, JobNumber, JobRecord, LeaseRecord, Step};

/// The new store, beside the one that it will replace.
pub(crate) struct Salvage {
    pub store: Store,
    /// How many pages of each table failed their checksums.
    pub damaged: BTreeMap<String, u64>,
    /// False if the way to the newest commit was lost, so that an earlier one may have been found.
    pub is_newest: bool,
    pub source: PathBuf,
    target: PathBuf,
    lock: Lock,
    _scratch: TempDir,
}

/// The rows of one job that were sound.
pub(crate) struct Remains {
    pub record: Option<JobRecord>,
    pub inputs: Option<Inputs>,
    pub steps: Vec<Step>,
    pub events: Vec<Event>,
    pub calls: BTreeMap<CallId, CallRecord>,
    pub leases: Vec<(CallId, u32, LeaseRecord)>,
}

struct Copier<'a> {
    source: &'a File,
    tables: &'a [Table],
    is_complete: bool,
    target: &'a WriteTransaction,
    damaged: BTreeMap<String, u64>,
}

impl Salvage {
    /// From `source`, or else from the store of `folder`, which nobody may hold.
    pub fn begin(folder: &Path, source: Option<&Path>) -> Result<Self, StoreError> {
        let target = folder.join(FILE);
        let (lock, scratch) = guarded(&target, || {
            fs::create_dir_all(folder)?;
            let lock = Lock::take(&target)?;
            Ok((lock, tempfile::Builder::new().prefix(PARTIAL).tempdir_in(folder)?))
        })?;
        let source = source.unwrap_or(&target).to_owned();
        let (damaged, is_newest) =
            guarded(&source, || copy_rows(&File::open(&source)?, &scratch.path().join(FILE)))?;
        let store = Store::open(scratch.path())?;
        Ok(Self { store, damaged, is_newest, source, target, lock, _scratch: scratch })
    }

    /// Hands over, once each, the steps in the damaged file that the new store lacks. No checksum
    /// vouches for them.
    pub fn unchecked_steps(
        &self,
        mut found: impl FnMut(JobNumber, Step) -> io::Result<()>,
    ) -> Result<(), StoreError> {
        if self.is_newest && !self.damaged.contains_key(STEPS.name()) {
            return Ok(());
        }
        self.store.read(|transaction| {
            let sound = transaction.open_table(STEPS)?;
            let mut seen = HashSet::new();
            search::find_steps(&File::open(&self.source)?, |key, step| {
                if sound.get(key)?.is_none() && seen.insert((key, step.verdict.text.len())) {
                    found(key.0, step)?;
                }
                Ok(())
            })
        })
    }

    pub fn may_lack_work(&self) -> bool {
        self.damaged.contains_key(WORK.name())
    }

    pub fn may_lack_blobs(&self) -> bool {
        self.damaged.contains_key(BLOBS.name())
    }

    /// Every job that has left a trace, with its id if the index still has that.
    pub fn jobs(&self) -> Result<BTreeMap<JobNumber, Option<String>>, StoreError> {
        self.store.read(|transaction| {
            let mut jobs = BTreeMap::new();
            for table in [JOBS, INPUTS] {
                for row in transaction.open_table(table)?.iter()? {
                    jobs.insert(row?.0.value(), None);
                }
            }
            for row in transaction.open_table(STEPS)?.iter()? {
                jobs.insert(row?.0.value().0, None);
            }
            for row in transaction.open_table(EVENTS)?.iter()? {
                jobs.insert(row?.0.value().0, None);
            }
            for row in transaction.open_table(IDS)?.iter()? {
                let (id, number) = row?;
                jobs.insert(number.value(), Some(id.value().to_owned()));
            }
            Ok(jobs)
        })
    }

    /// A row that cannot be read counts as lost.
    pub fn remains(&self, job: JobNumber) -> Result<Remains, StoreError> {
        self.store.read(|transaction| {
            let mut remains = Remains {
                record: row_of(transaction, JOBS, job)?,
                inputs: row_of(transaction, INPUTS, job)?,
                steps: Vec::new(),
                events: Vec::new(),
                calls: BTreeMap::new(),
                leases: Vec::new(),
            };
            for row in transaction.open_table(STEPS)?.range((job, 0)..(job + 1, 0))? {
                remains.steps.extend(unpack::<Step>(row?.1.value()).ok());
            }
            for row in transaction.open_table(EVENTS)?.range((job, 0)..(job + 1, 0))? {
                remains.events.extend(serde_json::from_slice::<Event>(row?.1.value()).ok());
            }
            for row in transaction.open_table(WORK)?.range((job, "", 0)..(job + 1, "", 0))? {
                let (key, value) = row?;
                let (_, call, attempt) = key.value();
                let call = CallId::new(call);
                if attempt == 0 {
                    if let Ok(record) = unpack(value.value()) {
                        remains.calls.insert(call, record);
                    }
                } else if let Ok(record) = unpack(value.value()) {
                    remains.leases.push((call, attempt, record));
                }
            }
            Ok(remains)
        })
    }

    /// Puts the new store in place. The old one is kept under the name that is returned.
    pub fn finish(self) -> Result<Option<PathBuf>, StoreError> {
        // The index may name jobs of which nothing else is left.
        self.store.with(|_, database| {
            let transaction = write::begin(database)?;
            write::remove_dangling(&transaction)?;
            Ok(transaction.commit()?)
        })?;
        self.store.close();
        guarded(&self.target, || self.lock.replace(&self.target, &self.store.path()))
    }
}

impl EachTable for Copier<'_> {
    fn visit<K: Key + 'static, V: Value + 'static>(
        &mut self,
        table: TableDefinition<K, V>,
    ) -> Result<(), Fault> {
        let mut copy = self.target.open_table(table)?;
        let mut survey = Survey::default();
        match self.tables.iter().find(|found| found.name == table.name()) {
            Some(found) => {
                let width = |width: Option<usize>| width.map(|width| width as u32);
                let mut root = found.root;
                if let Some(root) = &mut root {
                    root.shape = Shape::Table {
                        key: width(K::fixed_width()),
                        value: width(V::fixed_width()),
                    };
                }
                survey.walk(self.source, root, |key, value| {
                    copy.insert(K::from_bytes(key), V::from_bytes(value))?;
                    Ok(())
                })?;
            }
            // An older format may not have it.
            None if self.is_complete => {}
            None => survey.damaged_pages = 1,
        }
        if survey.damaged_pages > 0 {
            self.damaged.insert(table.name().into(), survey.damaged_pages);
        }
        Ok(())
    }
}

/// Tells the damaged pages of each table, and whether the rows are those of the newest commit.
fn copy_rows(source: &File, path: &Path) -> Result<(BTreeMap<String, u64>, bool), Fault> {
    let file = File::options().read(true).write(true).create_new(true).open(path)?;
    let database = open::start_in(&file)?;
    write::initialise(&database)?;
    let (tables, is_newest) = search::find_tables(source, &file)?;
    let target = write::begin(&database)?;
    // Where the format number is lost, every step is taken again.
    write::set_meta(&target, "format", &1_u32)?;
    let mut copier = Copier {
        source,
        tables: &tables,
        is_complete: is_newest,
        target: &target,
        damaged: BTreeMap::new(),
    };
    tables::visit_all(&mut copier)?;
    let damaged = copier.damaged;
    if !is_newest {
        write::start_epoch(&target)?;
    }
    // With rows missing, it is no longer what its group's log has made.
    target.open_table(META)?.remove(super::replica::MARK)?;
    target.commit()?;
    let format = meta(&database.begin_read()?, "format")?.unwrap_or(1);
    if format > FORMAT {
        return Err(Fault::Newer(format));
    }
    migrate::upgrade(&database, format)?;
    database.close()?;
    Ok((damaged, is_newest))
}

fn row_of<T: DeserializeOwned>(
    transaction: &ReadTransaction,
    table: TableDefinition<JobNumber, &'static [u8]>,
    job: JobNumber,
) -> Result<Option<T>, Fault> {
    Ok(transaction.open_table(table)?.get(job)?.and_then(|row| unpack(row.value()).ok()))
}
