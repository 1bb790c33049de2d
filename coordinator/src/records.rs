//! What the store holds. A new field needs a default, and any other change a step in
//! `store/migrate.rs`.

use std::collections::BTreeMap;

use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xsarena_authoring::{Progress, Verdict};
use xsarena_protocol::{
    BatchIntent, BatchStatus, BlobId, CallId, Event, Flag, JobId, JobOptions, JobReport, JobState,
    JobStatus, NodeId, Stage, Staging, TabRef, Tier,
};

/// A job's place in the order of submission, and its key in the store.
pub(crate) type JobNumber = u64;

/// One change to the store. A group's log carries these, so they are part of the format too.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Record {
    /// A job's inputs, written once.
    Inputs(JobNumber, Box<Inputs>),
    /// `open` jobs are the ones that a starting coordinator loads.
    Job {
        job: Box<JobRecord>,
        open: bool,
    },
    Call(JobNumber, CallId, Option<CallRecord>),
    Lease(JobNumber, CallId, u32, Option<LeaseRecord>),
    Step(JobNumber, u32, Step),
    Event(JobNumber, Event),
    Account(String, AccountRecord),
    BlobPage(BlobId, u32, Bytes),
    RemoveJob(JobNumber),
    /// Ends a `gc`. The blobs that are spared belong to jobs that are about to be submitted.
    RemoveUnusedBlobs {
        spared: Vec<BlobId>,
    },
    /// The worker in the coordinator's own process, which the next coordinator knows to be dead.
    Resident(NodeId),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Inputs {
    pub id: JobId,
    pub key: String,
    pub spec: Bytes,
    pub blobs: Vec<BlobId>,
    pub provenance: Bytes,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct JobRecord {
    pub number: JobNumber,
    pub id: JobId,
    pub key: String,
    pub kind: String,
    pub title: String,
    pub out: Option<String>,
    pub state: JobState,
    pub reason: Option<String>,
    pub options: JobOptions,
    #[serde(default, skip_serializing_if = "is_default")]
    pub staging: Staging,
    /// Those with leases that have not ended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub batches: Vec<BatchRecord>,
    pub progress: Progress,
    pub spending: Spending,
    pub notes: Vec<String>,
    pub flags: Vec<Flag>,
    /// The context window that a server's refusals have taught.
    pub window: Option<u32>,
    /// The model that answered last.
    pub model: Option<String>,
    pub started: bool,
    pub simulated: bool,
    /// A real model has answered, so `null` may no longer be picked for an open route.
    pub real: bool,
    pub retries: u64,
    /// How many calls, steps and events the job has had, which also numbers the next of each.
    pub calls_made_ready: u64,
    pub steps: u32,
    pub events: u64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Spending {
    pub calls: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// The sum of the costs that are known.
    pub cost: f64,
    pub cost_is_partial: bool,
    /// The newest reply had no cost, so only a price list can keep a budget.
    pub needs_prices: bool,
    /// The dearest call so far, with the tokens that were reserved for it.
    pub dearest: Option<Reservation>,
    /// The most that was used by a call that passed its reservation. No less is reserved again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub overrun: Reservation,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cached_tokens: u64,
    /// Against the standard tier with no cache.
    #[serde(default, skip_serializing_if = "is_default")]
    pub saved: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reservation {
    pub tokens: u64,
    pub cost: f64,
}

/// A call that has no verdict yet.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CallRecord {
    pub chain: u32,
    pub order: u64,
    pub input_tokens: u32,
    pub output_tokens: u32,
    /// The number of the newest attempt. Stored, because a worker can outlive the coordinator.
    pub attempt: u32,
    pub failures: u32,
    pub shrinks: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stage: Stage,
}

/// An attempt whose result has not been counted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct LeaseRecord {
    pub worker: NodeId,
    pub backend: String,
    pub account: String,
    pub tab: Option<TabRef>,
    /// Held until the result comes, even after expiry: the provider may have billed the call.
    pub reserved: Reservation,
    pub expired: bool,
    pub aborting: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The one that was asked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tier: Tier,
    /// Set for a parked lease, which holds no slot and outlives its worker.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seat: Option<Seat>,
}

/// A call's place in a batch.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Seat {
    pub label: String,
    pub place: u32,
}

/// Written before the batch is sent, and again as soon as its id is heard.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct BatchRecord {
    pub intent: BatchIntent,
    pub backend: String,
    pub address: String,
    pub account: String,
    /// The only worker that is ever told to send it, and the time that it is given.
    pub sender: NodeId,
    pub sending_ms: u64,
    pub id: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Step {
    pub call: CallId,
    pub verdict: Verdict,
}

/// What a restart must not forget about a rate limit, or about the account's models.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct AccountRecord {
    pub written_at: Timestamp,
    pub hold_ms: u64,
    pub hold_reason: String,
    /// How long before `written_at` each recent call started, oldest first.
    pub start_ages_ms: Vec<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub thinking: Thinking,
}

/// The tokens that each model's replies have shown it to need for reasoning.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Thinking {
    pub rooms: BTreeMap<String, u32>,
}

/// A job with its unsettled work.
#[derive(Debug, Clone)]
pub(crate) struct StoredJob {
    pub record: JobRecord,
    pub calls: Vec<(CallId, CallRecord)>,
    pub leases: Vec<(CallId, u32, LeaseRecord)>,
}

/// All that a scheduler starts from.
#[derive(Debug, Clone, Default)]
pub(crate) struct Snapshot {
    pub epoch: u32,
    pub last_job: JobNumber,
    pub open_jobs: Vec<StoredJob>,
    pub accounts: Vec<(String, AccountRecord)>,
}

impl Spending {
    pub fn tokens(&self) -> u64 {
        self.prompt_tokens.saturating_add(self.completion_tokens)
    }

    pub fn known_cost(&self) -> Option<f64> {
        self.known(self.cost)
    }

    fn known(&self, dollars: f64) -> Option<f64> {
        // Rounded, so that sums of cents do not show binary noise.
        (!self.cost_is_partial).then(|| (dollars * 1e9).round() / 1e9)
    }
}

impl LeaseRecord {
    /// The label of the batch that is counted on for its result.
    pub fn awaited_batch(&self) -> Option<&str> {
        self.seat.as_ref().filter(|_| !self.expired).map(|seat| seat.label.as_str())
    }
}

impl BatchRecord {
    fn status(&self) -> BatchStatus {
        let mut status = BatchStatus::default();
        status.id.clone_from(&self.id);
        status.backend.clone_from(&self.backend);
        status.calls = self.intent.calls;
        status.sent_at =
            Timestamp::from_millisecond(self.intent.made_ms as i64).unwrap_or_default();
        status
    }
}

/// Who has written a job's text so far. Simulated text must never be part of a real book.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Authorship {
    Nobody,
    Simulation,
    Model,
}

impl JobRecord {
    pub fn authorship(&self) -> Authorship {
        match (self.real, self.simulated) {
            (true, _) => Authorship::Model,
            (false, true) => Authorship::Simulation,
            (false, false) => Authorship::Nobody,
        }
    }

    /// The job as far as the store knows it; the scheduler adds what is going on now.
    pub fn report(&self) -> JobReport {
        let mut report = JobReport::from(self.status());
        report.staging.clone_from(&self.staging);
        report.cached_tokens = self.spending.cached_tokens;
        report.saved_usd = self.spending.known(self.spending.saved);
        report.batches = self.batches.iter().map(BatchRecord::status).collect();
        report
    }

    fn status(&self) -> JobStatus {
        let choices = &self.options.route.choices;
        let backends: Vec<_> =
            choices.iter().filter_map(|choice| choice.backend.as_deref()).collect();
        JobStatus {
            id: self.id.clone(),
            kind: self.kind.clone(),
            title: self.title.clone(),
            state: self.state,
            reason: self.reason.clone(),
            chunks_done: self.progress.chunks_done,
            chunks_total: self.progress.chunks_total,
            words: self.progress.words,
            words_target: self.progress.words_target,
            tokens: self.spending.tokens(),
            prompt_tokens: self.spending.prompt_tokens,
            completion_tokens: self.spending.completion_tokens,
            cost_usd: self.spending.known_cost(),
            calls: self.spending.calls,
            retries: self.retries,
            in_flight: 0,
            flags: self.flags.clone(),
            simulated: self.simulated,
            priority: self.options.priority,
            backend: (!backends.is_empty()).then(|| backends.join(",")),
            model: self.model.clone().or_else(|| choices.first()?.model.clone()),
            max_cost: self.options.max_cost,
            max_tokens: self.options.max_tokens,
            out: self.out.clone(),
            created_at: self.created_at,
            updated_at: self.updated_at,
            last_seq: self.events,
        }
    }
}

/// A job's record is written with every commit that touches it, so it carries nothing idle.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
