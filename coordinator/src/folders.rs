//! Each job's folder, `jobs/<id>/`. It is a view of the store, so nothing here is synced to disk,
//! a failure is only logged, and on a full disk the store has what room is left.

use std::{
    collections::VecDeque,
    fs,
    io::{self, Write},
    path::PathBuf,
    sync::mpsc::{self, RecvTimeoutError},
    time::{Duration, Instant},
};

use foldhash::HashMap;
use serde::Deserialize;
use tokio::sync::oneshot;
use xsarena_protocol::{JobId, JobReport, Replacement};

use crate::store::Store;

pub(crate) const MANIFEST: &str = "run_manifest.json";
pub(crate) const OUTLINE: &str = "outline.md";
pub(crate) const OUTPUT: &str = "output.md";
const STATUS: &str = "job.json";
const EVENTS: &str = "events.jsonl";
/// Beyond this many jobs, forgetting where their logs end only costs a look at the files.
const REMEMBERED_LOGS: usize = 4_096;
/// How long a new job's `job.json` waits for newer news. Replacing a file costs a file system
/// several times as much as making one.
const FIRST_STATUS_WAIT: Duration = Duration::from_millis(250);

/// Writes on a thread of its own, in the order asked.
#[derive(Clone)]
pub(crate) struct Folders(mpsc::Sender<Update>);

pub(crate) enum Update {
    /// Lines for the events `first..=last`.
    Events {
        job: JobId,
        first: u64,
        last: u64,
        lines: Vec<u8>,
    },
    Status(Box<JobReport>),
    File(JobId, &'static str, String),
    Remove(JobId),
    /// Removes the folders of jobs that the store no longer has.
    RemoveOrphans,
    /// Brings the log and `job.json` up to date, and tells whether the other files need writing.
    Check(Box<JobReport>, oneshot::Sender<bool>),
    /// The coordinator stops, so no `job.json` may wait any longer.
    Closing,
    /// Answered when all before it is written, but for a `job.json` that waits.
    Flush(oneshot::Sender<()>),
}

struct Writer {
    store: Store,
    root: PathBuf,
    logged: HashMap<JobId, u64>,
    /// The latest status of each new job that has no `job.json` yet, and when they fall due.
    unwritten: HashMap<JobId, Option<Box<JobReport>>>,
    due: VecDeque<(Instant, JobId)>,
}

impl Folders {
    pub fn start(store: Store) -> Self {
        let (updates, inbox) = mpsc::channel();
        std::thread::spawn(move || Writer::new(store).serve(&inbox));
        Self(updates)
    }

    pub fn send(&self, update: Update) {
        let _ = self.0.send(update);
    }

    /// Resolves when everything sent so far is written.
    pub fn flush(&self) -> oneshot::Receiver<()> {
        let (done, flushed) = oneshot::channel();
        self.send(Update::Flush(done));
        flushed
    }
}

impl Writer {
    fn new(store: Store) -> Self {
        Self {
            root: store.folder().join("jobs"),
            store,
            logged: HashMap::default(),
            unwritten: HashMap::default(),
            due: VecDeque::new(),
        }
    }

    fn serve(mut self, inbox: &mpsc::Receiver<Update>) {
        loop {
            let due = self.due.front().map(|(due, _)| due.duration_since(Instant::now()));
            let outcome = match inbox.recv_timeout(due.unwrap_or(Duration::MAX)) {
                Ok(update) => self.apply(update),
                Err(RecvTimeoutError::Timeout) => Ok(()),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if let Err(error) = outcome.and(self.write_due(Instant::now())) {
                tracing::warn!(%error, "cannot update a job's folder in {}", self.root.display());
            }
        }
    }

    fn write_due(&mut self, now: Instant) -> io::Result<()> {
        while self.due.front().is_some_and(|(due, _)| *due <= now)
            && let Some((_, job)) = self.due.pop_front()
        {
            self.write_unwritten(&job)?;
        }
        Ok(())
    }

    fn write_unwritten(&mut self, job: &JobId) -> io::Result<()> {
        self.unwritten.remove(job).flatten().map_or(Ok(()), |status| self.write_status(&status))
    }

    fn apply(&mut self, update: Update) -> io::Result<()> {
        let is_full = self.store.is_full();
        match update {
            // Without its `job.json`, a folder is rebuilt at the next look.
            Update::File(job, ..) if is_full => {
                fs::remove_file(self.folder(&job).join(STATUS)).or_else(ignore_missing)
            }
            Update::Events { .. } | Update::Status(_) | Update::Check(..) if is_full => Ok(()),
            Update::Events { job, first, last, lines } => self.log(job, first, last, &lines),
            Update::Status(status) => {
                if status.state.is_active()
                    && let Some(waiting) = self.unwritten.get_mut(&status.id)
                {
                    *waiting = Some(status);
                    return Ok(());
                }
                self.unwritten.remove(&status.id);
                self.write_status(&status)
            }
            Update::File(job, name, text) => self.replace(&job, name, text.as_bytes()),
            Update::Remove(job) => {
                self.logged.remove(&job);
                fs::remove_dir_all(self.folder(&job)).or_else(ignore_missing)
            }
            Update::RemoveOrphans => self.remove_orphans().or_else(ignore_missing),
            Update::Check(status, stale) => {
                self.write_unwritten(&status.id)?;
                let _ = stale.send(self.check(&status)?);
                Ok(())
            }
            Update::Closing => self.write_due(Instant::now() + FIRST_STATUS_WAIT),
            Update::Flush(done) => {
                let _ = done.send(());
                Ok(())
            }
        }
    }

    fn log(&mut self, job: JobId, first: u64, last: u64, lines: &[u8]) -> io::Result<()> {
        if self.logged.len() > REMEMBERED_LOGS {
            self.logged.clear();
        }
        let folder = self.folder(&job);
        if first == 1 {
            self.unwritten.insert(job.clone(), None);
            self.due.push_back((Instant::now() + FIRST_STATUS_WAIT, job.clone()));
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(EVENTS), lines)?;
        } else {
            // A crash can leave a log short of the store, and a rewrite can take it ahead of here.
            match (
                self.logged.remove(&job),
                fs::File::options().append(true).open(folder.join(EVENTS)),
            ) {
                (Some(logged), Ok(mut log)) if logged + 1 == first => log.write_all(lines)?,
                _ => return self.rewrite_log(job, last),
            }
        }
        self.logged.insert(job, last);
        Ok(())
    }

    fn rewrite_log(&mut self, job: JobId, last: u64) -> io::Result<()> {
        let events = self.store.events(job.as_str(), 0, last as usize).map_err(io::Error::other)?;
        if !events.is_empty() {
            let lines: Vec<u8> =
                events.into_iter().flat_map(|line| line.into_iter().chain(*b"\n")).collect();
            self.replace(&job, EVENTS, &lines)?;
            self.logged.insert(job, last);
        }
        Ok(())
    }

    fn check(&mut self, status: &JobReport) -> io::Result<bool> {
        #[derive(Deserialize)]
        struct Written {
            last_seq: u64,
        }

        let folder = self.folder(&status.id);
        let written = fs::read(folder.join(STATUS))
            .ok()
            .and_then(|json| serde_json::from_slice::<Written>(&json).ok());
        // An active job's files are not rewritten for every section.
        let active = status.state.is_active();
        let current = written.is_some_and(|written| active || written.last_seq == status.last_seq);
        let has = |name| folder.join(name).exists();
        if current && has(EVENTS) && has(MANIFEST) && (active || has(OUTPUT)) {
            return Ok(false);
        }
        self.rewrite_log(status.id.clone(), status.last_seq)?;
        self.write_status(status).map(|()| true)
    }

    fn remove_orphans(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.root)? {
            let folder = entry?.path();
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            let is_ours = folder.join(EVENTS).exists();
            if is_ours && self.store.job(&name).map_err(io::Error::other)?.is_none() {
                fs::remove_dir_all(&folder)?;
            }
        }
        Ok(())
    }

    fn write_status(&self, status: &JobReport) -> io::Result<()> {
        self.replace(&status.id, STATUS, &serde_json::to_vec_pretty(status)?)
    }

    fn replace(&self, job: &JobId, name: &str, content: &[u8]) -> io::Result<()> {
        let folder = self.folder(job);
        let path = folder.join(name);
        let next = match Replacement::of(&path) {
            Ok(next) => next,
            // A desk's last file may come after its job was removed.
            Err(_) if matches!(self.store.job(job.as_str()), Ok(None)) => return Ok(()),
            Err(_) => fs::create_dir_all(folder).and_then(|()| Replacement::of(&path))?,
        };
        next.append(content)?.commit_unsynced()
    }

    fn folder(&self, job: &JobId) -> PathBuf {
        self.root.join(job.as_str())
    }
}

fn ignore_missing(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_remembered_of_a_removed_job() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = Writer::new(Store::open(folder.path()).unwrap());
        let job = JobId::random();
        writer.log(job.clone(), 1, 1, b"{}\n").unwrap();
        writer.apply(Update::Remove(job.clone())).unwrap();
        assert!(writer.logged.is_empty() && !writer.folder(&job).exists());
    }
}
