//! One job of a damaged store: from the rows that are left to a job that can go on.

use std::collections::BTreeSet;

use xsarena_protocol::{CallId, Event, EventKind, JobId, JobState};

use super::Loss;
use crate::{
    open_job::{OpenJob, Rebuilt},
    records::{CallRecord, Inputs, JobNumber, JobRecord, LeaseRecord, Record, Spending, Step},
    scheduler::{NewCall, NewJob},
    store::{Remains, Salvage},
};

const LOST_BATCH: &str = "a batch, which may have been paid for; resuming sends its calls again";

type Leases = Vec<(CallId, u32, LeaseRecord)>;

pub(super) struct Mended {
    /// Whether the job's rows must be removed before the records are written.
    pub starts_afresh: bool,
    pub records: Vec<Record>,
    /// Names nothing if the job is whole.
    pub loss: Loss,
    /// Sound verdicts that the job cannot use, since they follow from one that is lost.
    pub unused: Vec<Step>,
}

pub(super) fn mend(
    salvage: &Salvage,
    number: JobNumber,
    indexed_id: Option<JobId>,
    mut remains: Remains,
) -> Mended {
    let Remains { record, inputs, events, steps, .. } = &remains;
    let ids = [
        record.as_ref().map(|record| record.id.clone()),
        events.first().map(|event| event.job_id.clone()),
        inputs.as_ref().map(|inputs| inputs.id.clone()),
        indexed_id,
    ];
    let mut loss = Loss {
        id: ids.into_iter().flatten().next(),
        title: record.as_ref().map(|record| record.title.clone()),
        ..Loss::default()
    };
    let is_sure = |record: &JobRecord, inputs: &Inputs| {
        record.steps as usize == steps.len()
            && record.events == events.len() as u64
            && (record.state == JobState::Done || !salvage.may_lack_work())
            && (inputs.blobs.is_empty() || !salvage.may_lack_blobs())
    };
    let Some(inputs) = inputs.clone() else {
        return give_up(loss, "its spec is unreadable", remains.steps);
    };
    // Writing these again also mends the indexes.
    if let Some(record) = record.as_ref().filter(|record| is_sure(record, &inputs)) {
        let job = job_record(record.clone(), &remains.leases);
        let records = vec![Record::Inputs(number, Box::new(inputs)), job];
        return Mended { starts_afresh: false, records, loss, unused: Vec::new() };
    }
    let rebuilt = match OpenJob::rebuild(&salvage.store, &inputs, &remains.steps) {
        Ok(rebuilt) => rebuilt,
        Err(why) => return give_up(loss, &why, remains.steps),
    };
    loss.lost = describe(&remains, &rebuilt);
    let Rebuilt { job, applied, unused, .. } = rebuilt;
    let kept = remains.record.take();
    let mut record = kept.unwrap_or_else(|| first_record(number, &inputs, &job, &remains.events));

    // A stored call that is not ready followed from a verdict that is lost.
    let ready: BTreeSet<_> = job.calls.iter().map(|call| &call.id).collect();
    remains.leases.retain(|(call, ..)| ready.contains(call) || !remains.calls.contains_key(call));
    let has_lost_batch = give_up_broken_batches(&mut record, &mut remains.leases);
    if has_lost_batch {
        loss.lost.push(LOST_BATCH.into());
    }
    if has_lost_batch || record.steps as usize != applied.len() {
        settle(&mut record, &job);
    }
    loss.title = Some(job.title);
    loss.is_kept = true;
    loss.needs_resuming = record.state == JobState::Paused;
    let records = rewrite(record, inputs, job.calls, applied, remains);
    Mended { starts_afresh: true, records, loss, unused }
}

fn give_up(mut loss: Loss, why: &str, steps: Vec<Step>) -> Mended {
    loss.lost.push(format!("the job itself: {why}"));
    Mended { starts_afresh: true, records: Vec::new(), loss, unused: steps }
}

fn describe(remains: &Remains, rebuilt: &Rebuilt) -> Vec<String> {
    let mut lost = Vec::new();
    match &remains.record {
        None => lost.push("its record: backend, budgets, notes, flags and output path".into()),
        Some(record) => {
            let replies = (record.steps as usize).saturating_sub(remains.steps.len());
            if replies > 0 {
                lost.push(format!("{replies} of its {} replies", record.steps));
            }
            let events = record.events.saturating_sub(remains.events.len() as u64);
            if events > 0 {
                lost.push(format!("{events} of the {} events in its log", record.events));
            }
        }
    }
    if !rebuilt.unused.is_empty() {
        let count = rebuilt.unused.len();
        lost.push(format!("the use of {count} more of its replies, which followed from lost ones"));
    }
    for event in remains.events.iter().filter(|event| event.kind == EventKind::ChunkDone) {
        if let Some(chunk) = event.chunk_idx.filter(|chunk| !rebuilt.chunks.contains(chunk)) {
            lost.push(format!("part {chunk}: {}", event.message.as_deref().unwrap_or_default()));
        }
    }
    lost
}

/// A batch is collected only with both its record and its leases, and the job would wait for ever
/// on either alone. Tells whether there was such a batch.
fn give_up_broken_batches(job: &mut JobRecord, leases: &mut Leases) -> bool {
    let awaited = leases.iter().filter_map(|(.., lease)| lease.awaited_batch());
    let awaited: BTreeSet<_> = awaited.map(str::to_owned).collect();
    let recorded: BTreeSet<_> = job.batches.iter().map(|it| it.intent.label.clone()).collect();
    job.batches.retain(|batch| awaited.contains(&batch.intent.label));
    for (.., lease) in leases {
        lease.expired |= lease.awaited_batch().is_some_and(|label| !recorded.contains(label));
    }
    awaited != recorded
}

/// Stops a job that has work to do again, which may cost money.
fn settle(record: &mut JobRecord, job: &NewJob) {
    record.progress = job.progress;
    if job.calls.is_empty() {
        record.state = JobState::Done;
    } else if record.state != JobState::Cancelled {
        record.state = JobState::Paused;
        record.reason = Some("it was rescued from a damaged store".into());
    }
}

/// The job's rows afresh, with its steps and events numbered without gaps.
fn rewrite(
    mut job: JobRecord,
    inputs: Inputs,
    ready: Vec<NewCall>,
    steps: Vec<Step>,
    remains: Remains,
) -> Vec<Record> {
    let Remains { events, calls: mut stored, leases, .. } = remains;
    let number = job.number;
    let mut records = vec![Record::Inputs(number, Box::new(inputs))];
    (job.steps, job.events) = (steps.len() as u32, events.len() as u64);
    records.extend((1..).zip(steps).map(|(index, step)| Record::Step(number, index, step)));
    for (seq, event) in (1..).zip(events) {
        records.push(Record::Event(number, Event { seq, ..event }));
    }
    for call in ready {
        let record = stored.remove(&call.id).unwrap_or_else(|| {
            job.calls_made_ready += 1;
            let own = leases.iter().filter(|(id, ..)| *id == call.id);
            let attempt = own.map(|(_, attempt, _)| *attempt).max().unwrap_or(0);
            CallRecord { attempt, ..call.record(job.calls_made_ready) }
        });
        records.push(Record::Call(number, call.id, Some(record)));
    }
    records.push(job_record(job, &leases));
    for (call, attempt, lease) in leases {
        records.push(Record::Lease(number, call, attempt, Some(lease)));
    }
    records
}

fn job_record(job: JobRecord, leases: &Leases) -> Record {
    let awaits_results = !job.batches.is_empty() || leases.iter().any(|(.., it)| !it.expired);
    Record::Job { open: job.state.is_active() || awaits_results, job: Box::new(job) }
}

/// In place of a record that is lost, from what the job's workflow and log still say.
fn first_record(number: JobNumber, inputs: &Inputs, job: &NewJob, events: &[Event]) -> JobRecord {
    let now = jiff::Timestamp::now();
    let cost = events.last().and_then(|event| event.cost_usd);
    let spending = Spending {
        cost: cost.unwrap_or_default(),
        cost_is_partial: cost.is_none(),
        ..Spending::default()
    };
    let created_at = events.first().map_or(now, |event| event.ts);
    let mut record = JobRecord {
        spending,
        started: true,
        real: true,
        updated_at: now,
        ..job.record(number, inputs, created_at)
    };
    settle(&mut record, job);
    record
}
