//! One job in memory: its record, its calls without a verdict, and its leases without a result.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use jiff::Timestamp;
use xsarena_protocol::{Billed, CallId, Event, EventKind, Flag, Lease};

use super::{
    Millis, NewCall,
    collecting::{Looks, Watch},
    queue::Place,
    warmth::Warmth,
};
use crate::records::{CallRecord, JobRecord, LeaseRecord, Record, StoredJob};

const MAX_FLAGS: usize = 100;
/// For a task that was sent just before a restart to show in its worker's heartbeat.
const DELIVERY_AFTER_RESTART: Millis = 1_000;

/// A call and an attempt at it.
pub(super) type LeaseKey = (CallId, u32);

pub(super) struct Job {
    pub record: JobRecord,
    pub calls: BTreeMap<CallId, Call>,
    /// Longest chain first, then oldest.
    ready: BTreeSet<(Reverse<u32>, u64, CallId)>,
    pub leases: BTreeMap<LeaseKey, Held>,
    /// Leases that hold a slot.
    pub live: u32,
    /// Replies that are being judged, or waiting to be.
    pub hearings: u32,
    pub place: Place,
    /// It waits for money, a warm cache or the rest of a round.
    pub held_back: bool,
    pub warmth: Option<Warmth>,
    /// The verdicts so far, and the time, when the cache was last warmed for a batch.
    pub warmed: Option<(u32, Millis)>,
    /// One for each batch in the record, by label.
    pub watches: BTreeMap<String, Watch>,
    pub looks: Option<Looks>,
    pub removed: bool,
    changed_calls: BTreeSet<CallId>,
    changed_leases: BTreeSet<LeaseKey>,
    appended: Vec<Record>,
}

pub(super) struct Call {
    pub record: CallRecord,
    pub phase: Phase,
    /// One reply is judged at a time, so that a call gets one verdict; others wait here.
    pub hearing: Option<Vec<Billed>>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Phase {
    Ready,
    Leased,
    /// Waiting after this failure.
    Backoff(String),
}

pub(super) struct Held {
    pub record: LeaseRecord,
    pub granted: Millis,
    /// From when a heartbeat that lacks the lease shows it lost. `None` until the task is sent.
    pub due: Option<Millis>,
    /// Its result is in, and with the judge or waiting for it.
    pub answered: bool,
    /// That result without its text, while it is judged.
    pub result: Option<Billed>,
}

impl NewCall {
    /// The call before its first attempt. `order` is its number within its job.
    pub fn record(&self, order: u64) -> CallRecord {
        let &Self { chain, stage, input_tokens, output_tokens, .. } = self;
        CallRecord {
            chain,
            order,
            input_tokens,
            output_tokens,
            attempt: 0,
            failures: 0,
            shrinks: 0,
            stage,
        }
    }
}

impl Held {
    pub fn has_slot(&self) -> bool {
        !self.record.expired && self.record.seat.is_none()
    }
}

impl Job {
    pub fn restore(stored: StoredJob, now: Millis) -> Self {
        let batches = stored.record.batches.iter();
        let watches =
            batches.map(|it| (it.intent.label.clone(), Watch::restore(it, now))).collect();
        let mut job = Self {
            record: stored.record,
            calls: BTreeMap::new(),
            ready: BTreeSet::new(),
            leases: BTreeMap::new(),
            live: 0,
            hearings: 0,
            place: Place::default(),
            held_back: false,
            warmth: None,
            warmed: None,
            watches,
            looks: None,
            removed: false,
            changed_calls: BTreeSet::new(),
            changed_leases: BTreeSet::new(),
            appended: Vec::new(),
        };
        for (call, attempt, record) in stored.leases {
            if let Some(label) = record.awaited_batch() {
                job.watches.entry(label.into()).or_default().seats += 1;
            }
            // The crash may have come between the commit and the sending.
            let held = Held {
                record,
                granted: now,
                due: Some(now + DELIVERY_AFTER_RESTART),
                answered: false,
                result: None,
            };
            job.live += u32::from(held.has_slot());
            job.leases.insert((call, attempt), held);
        }
        for (id, record) in stored.calls {
            let current = job.leases.get(&(id.clone(), record.attempt));
            let leased = current.is_some_and(|held| !held.record.expired);
            job.calls.insert(id.clone(), Call { record, phase: Phase::Leased, hearing: None });
            if !leased {
                job.set_phase(&id, Phase::Ready);
            }
        }
        job
    }

    pub fn lease(&self, epoch: u32, (call, attempt): &LeaseKey) -> Lease {
        Lease { epoch, job: self.record.id.clone(), call: call.clone(), attempt: *attempt }
    }

    pub fn is_active(&self) -> bool {
        self.record.state.is_active() && !self.removed
    }

    pub fn is_idle(&self) -> bool {
        !self.is_active() && !self.awaits_results()
    }

    pub fn awaits_results(&self) -> bool {
        self.live > 0 || self.hearings > 0 || (!self.watches.is_empty() && !self.removed)
    }

    pub fn can_start_a_call(&self) -> bool {
        self.is_active() && !self.ready.is_empty() && !self.held_back && !self.is_at_its_limit()
    }

    pub fn is_at_its_limit(&self) -> bool {
        self.record.options.concurrency.is_some_and(|limit| self.live >= limit)
    }

    pub fn ready_calls(&self) -> usize {
        self.ready.len()
    }

    pub fn next_call(&self) -> Option<(&CallId, &CallRecord)> {
        self.ready.first().map(|(.., id)| (id, &self.calls[id].record))
    }

    /// Whether this is the attempt that the call is counting on. Only that one can fail the call.
    pub fn is_current(&self, (call, attempt): &LeaseKey) -> bool {
        self.calls
            .get(call)
            .is_some_and(|call| call.phase == Phase::Leased && call.record.attempt == *attempt)
    }

    pub fn add_calls(&mut self, calls: Vec<NewCall>) {
        for call in calls {
            self.record.calls_made_ready += 1;
            let record = call.record(self.record.calls_made_ready);
            let id = call.id;
            self.calls.insert(id.clone(), Call { record, phase: Phase::Ready, hearing: None });
            self.set_phase(&id, Phase::Ready);
            self.changed_calls.insert(id);
        }
    }

    pub fn change_call(&mut self, id: &CallId) -> &mut CallRecord {
        self.changed_calls.insert(id.clone());
        &mut self.calls.get_mut(id).expect("only an open call changes").record
    }

    pub fn remove_call(&mut self, id: &CallId) {
        self.set_phase(id, Phase::Leased);
        self.calls.remove(id);
        self.changed_calls.insert(id.clone());
    }

    /// A call is not leased while a reply to it is being judged.
    pub fn set_phase(&mut self, id: &CallId, phase: Phase) {
        let Some(call) = self.calls.get_mut(id) else { return };
        let rank = (Reverse(call.record.chain), call.record.order, id.clone());
        if phase == Phase::Ready && call.hearing.is_none() {
            self.ready.insert(rank);
        } else {
            self.ready.remove(&rank);
        }
        call.phase = phase;
    }

    /// Starts or ends the call's hearing, and returns the results that waited behind the old one.
    pub fn set_hearing(&mut self, id: &CallId, hearing: bool) -> Vec<Billed> {
        let Some(call) = self.calls.get_mut(id) else { return Vec::new() };
        let waiting = std::mem::replace(&mut call.hearing, hearing.then(Vec::new));
        let phase = call.phase.clone();
        self.set_phase(id, phase);
        waiting.unwrap_or_default()
    }

    pub fn end_backoff(&mut self, id: &CallId) {
        if self.calls.get(id).is_some_and(|call| matches!(call.phase, Phase::Backoff(_))) {
            self.set_phase(id, Phase::Ready);
        }
    }

    /// Leases a ready call.
    pub fn begin_attempt(&mut self, call: &CallId, record: LeaseRecord, now: Millis) -> LeaseKey {
        let attempt = &mut self.change_call(call).attempt;
        *attempt += 1;
        let key = (call.clone(), *attempt);
        self.hold(key.clone(), record, now);
        self.set_phase(call, Phase::Leased);
        key
    }

    pub fn hold(&mut self, key: LeaseKey, record: LeaseRecord, now: Millis) {
        let held = Held { record, granted: now, due: None, answered: false, result: None };
        self.live += u32::from(held.has_slot());
        self.change_lease(&key).insert(key, held);
    }

    /// The leases, with this one marked to be written.
    pub fn change_lease(&mut self, key: &LeaseKey) -> &mut BTreeMap<LeaseKey, Held> {
        self.changed_leases.insert(key.clone());
        &mut self.leases
    }

    pub fn append(&mut self, record: Record) {
        self.appended.push(record);
    }

    /// Adds an event with the job's totals as they stand, and returns it for details to be added.
    pub fn emit(&mut self, ts: Timestamp, kind: EventKind, message: Option<String>) -> &mut Event {
        let record = &mut self.record;
        record.events += 1;
        record.updated_at = ts;
        let event = Event {
            seq: record.events,
            ts,
            job_id: record.id.clone(),
            kind,
            state: record.state,
            chunks_done: record.progress.chunks_done,
            chunks_total: record.progress.chunks_total,
            words: record.progress.words,
            tokens: record.spending.tokens(),
            cost_usd: record.spending.known_cost(),
            message,
            chunk_idx: None,
            call: None,
            worker: None,
            duration_ms: None,
        };
        self.appended.push(Record::Event(record.number, event));
        match self.appended.last_mut() {
            Some(Record::Event(_, event)) => event,
            _ => unreachable!("an event was just appended"),
        }
    }

    pub fn flag(&mut self, ts: Timestamp, flag: Flag) {
        if self.record.flags.contains(&flag) {
            return;
        }
        self.emit(ts, EventKind::Warning, Some(flag.message.clone())).chunk_idx = flag.chunk_idx;
        if self.record.flags.len() < MAX_FLAGS {
            self.record.flags.push(flag);
        }
    }

    /// Each changed row is written once, however often it changed since the last batch.
    pub fn write_changes(&mut self, records: &mut Vec<Record>) {
        let number = self.record.number;
        let (calls, leases) =
            (std::mem::take(&mut self.changed_calls), std::mem::take(&mut self.changed_leases));
        if self.removed {
            self.appended.clear();
            return records.push(Record::RemoveJob(number));
        }
        records.append(&mut self.appended);
        for id in calls {
            let record = self.calls.get(&id).map(|call| call.record.clone());
            records.push(Record::Call(number, id, record));
        }
        for key in leases {
            let record = self.leases.get(&key).map(|held| held.record.clone());
            records.push(Record::Lease(number, key.0, key.1, record));
        }
        let open = self.is_active() || self.live > 0 || !self.watches.is_empty();
        records.push(Record::Job { job: Box::new(self.record.clone()), open });
    }
}
