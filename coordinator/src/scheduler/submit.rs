//! A job arrives, or arrives again.

use jiff::Timestamp;
use xsarena_authoring::Progress;
use xsarena_protocol::{EventKind, JobId, JobOptions, JobState, Refusal, Staging, Submission};

use super::{NewCall, Scheduler, job::Job, lifecycle::Move};
use crate::records::{Inputs, JobNumber, JobRecord, Record, Spending, StoredJob};

/// What the workflow says of a new job.
#[derive(Debug, Clone)]
pub(crate) struct NewJob {
    pub kind: String,
    pub title: String,
    pub progress: Progress,
    pub calls: Vec<NewCall>,
}

impl NewJob {
    /// The job before anything has happened to it, with the default options.
    pub fn record(&self, number: JobNumber, inputs: &Inputs, created_at: Timestamp) -> JobRecord {
        JobRecord {
            number,
            id: inputs.id.clone(),
            key: inputs.key.clone(),
            kind: self.kind.clone(),
            title: self.title.clone(),
            out: None,
            state: JobState::Pending,
            reason: None,
            options: JobOptions::default(),
            staging: Staging::default(),
            batches: Vec::new(),
            progress: self.progress,
            spending: Spending::default(),
            notes: Vec::new(),
            flags: Vec::new(),
            window: None,
            model: None,
            started: false,
            simulated: false,
            real: false,
            retries: 0,
            calls_made_ready: 0,
            steps: 0,
            events: 0,
            created_at,
            updated_at: created_at,
        }
    }
}

impl Scheduler {
    pub fn submit(&mut self, submission: Submission, new: NewJob) {
        let Submission { id, key, spec, blobs, out, provenance, options, redo: _ } = submission;
        let wall = self.now.wall;
        self.last_job += 1;
        let inputs = Inputs { id: id.clone(), key: key.clone(), spec, blobs, provenance };
        let record = JobRecord { out, options, ..new.record(self.last_job, &inputs, wall) };
        let mut job = Job::restore(StoredJob { record, calls: Vec::new(), leases: Vec::new() }, 0);
        job.append(Record::Inputs(self.last_job, Box::new(inputs)));
        job.emit(wall, EventKind::JobSubmitted, Some(new.title));
        job.add_calls(new.calls);
        self.keys.insert(key, id.clone());
        self.jobs.insert(id.clone(), job);
        self.change(&id);
        self.lift_bars(&id);
        self.requeue(&id);
        self.complete_if_done(&id);
    }

    /// The newest job with this key, if it came since the start and is still in memory. The store
    /// knows the others.
    pub fn job_with_key(&self, key: &str) -> Option<&JobId> {
        self.keys.get(key)
    }

    /// Runs an earlier job with the same key under the submission's options. Returns false when
    /// that job is of no use to it, and a new one is needed.
    pub fn resubmit(&mut self, id: &JobId, submission: &Submission) -> Result<bool, Refusal> {
        let job = &self.jobs[id];
        match job.record.state {
            _ if job.removed => return Ok(false),
            JobState::Cancelled => return Ok(false),
            JobState::Done => {
                // A trial on `null` must not be handed over as the real book.
                let asked = &submission.options.route.choices;
                let trial = job.record.simulated && *asked != job.record.options.route.choices;
                return Ok(!submission.redo && !trial);
            }
            _ if self.would_continue_trial(&job.record, &submission.options.route) => {
                return Ok(false);
            }
            _ => {}
        }
        let mut options: JobOptions = submission.options.clone();
        // Leaving a budget out of the command does not lift it; a token budget replaces a cost
        // budget that cannot be kept.
        let replaced = options.max_tokens.is_some() && job.record.spending.needs_prices;
        options.max_cost = options.max_cost.or(job.record.options.max_cost.filter(|_| !replaced));
        options.max_tokens = options.max_tokens.or(job.record.options.max_tokens);
        self.resume(id, options)?;
        Ok(true)
    }

    pub(super) fn complete_if_done(&mut self, id: &JobId) {
        if self.jobs[id].calls.is_empty() {
            // A cancelled job stays cancelled, even if its last reply then arrives.
            let _ = self.transition(id, Move::Complete, None);
        }
    }
}
