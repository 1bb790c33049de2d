//! Sending a round of calls as a batch.
//!
//! Their leases are parked: each keeps its reservation, but holds no slot and depends on no worker.
//! They are committed together with the batch's intent, and only then is one worker told to send it.
//! `collecting` takes over from there.

use jiff::Timestamp;
use xsarena_protocol::{
    BATCH_SETTLING, BatchCall, BatchIntent, BatchOrder, CallId, Consignment, Instruction, JobId,
    Lease, Tier, WARMING_TOKENS, sha256,
};

use super::{
    Effect, Grant, Millis, Packing, Scheduler,
    budget::Shortfall,
    job::{Job, LeaseKey, Phase},
    lanes::Lane,
    lifecycle::Move,
};
use crate::records::{BatchRecord, CallRecord, LeaseRecord, Seat};

/// With fewer calls, the one that warms the cache at the full price costs more than it saves.
const WORTH_WARMING: u32 = 5;
/// Half of the hour for which the cache is written, since the batch must also run.
const STAYS_WARM: Millis = 30 * 60_000;
/// A prompt's size is known in tokens, none of which stands for more bytes than this.
const BYTES_PER_TOKEN: usize = 3;
/// The time for making the prompts, warming the cache and a slow upload.
const SENDING_TIME: Millis = 45_000;
const SENDING_TIME_PER_CALL: Millis = 100;
const SLOWEST_BYTES_PER_MILLI: usize = 50;

impl Scheduler {
    /// Parks as many of the job's ready calls as one batch and the budget have room for.
    pub(super) fn park(&mut self, id: &JobId, lane: Lane) {
        let (epoch, now) = (self.epoch, self.now);
        let job = self.jobs.get_mut(id).expect("a queued job is in memory");
        if !job.has_a_whole_round() {
            return self.hold_back(id);
        }
        // Sending one call alone, to see what it costs, would take a day.
        let spending = &mut job.record.spending;
        spending.needs_prices |= lane.tariff.rates.is_none() && spending.dearest.is_none();
        let label = job.next_label(epoch, now.wall);
        let (mut grants, mut bytes) = (Vec::new(), 0);
        let shortfall = loop {
            let Some((_, call)) = job.next_call() else { break None };
            let size = call.input_tokens as usize * BYTES_PER_TOKEN;
            let is_full =
                grants.len() == BatchIntent::MOST_CALLS || bytes + size > BatchIntent::MOST_BYTES;
            if is_full && !grants.is_empty() {
                break None;
            }
            match job.seat_next_call(epoch, &label, &lane, now.millis) {
                Ok(grant) => grants.push(grant),
                Err(shortfall) => break Some(shortfall),
            }
            bytes += size;
        };
        if grants.is_empty() {
            return self.fall_short(id, shortfall.expect("a queued job has a ready call"));
        }

        let calls = grants.len() as u32;
        let sending_ms = SENDING_TIME
            + SENDING_TIME_PER_CALL * Millis::from(calls)
            + (bytes / SLOWEST_BYTES_PER_MILLI) as Millis;
        let node = self.nodes.known.get_mut(&lane.worker).expect("a lane's worker is known");
        // It rests the backend if batches cannot reach it.
        node.gates.entry(lane.backend.clone()).or_default();
        let watch = job.watches.get_mut(&label).expect("a seat was taken");
        // Both are fixed before the commit, so they also bind an order that outlives this process.
        watch.send_by_ms = node.clock_ms.map(|clock| clock + sending_ms);
        watch.absent_after = absent_after(now.millis, sending_ms);
        let made_ms = now.wall.as_millisecond().max(0) as u64;
        job.record.batches.push(BatchRecord {
            intent: BatchIntent::new(label.clone(), lane.model.clone(), calls, made_ms),
            backend: lane.backend.clone(),
            address: node.address_of(&lane.backend),
            account: lane.account.clone(),
            sender: lane.worker.clone(),
            sending_ms,
            id: None,
        });
        self.queue.take_turn(job);
        self.count_start(&lane);
        self.batch.effects.push(Effect::Pack(Box::new(Packing { job: id.clone(), label, grants })));
        self.mark_started(id);
    }

    /// The batch's prompts are made, or else its calls are settled (`None`) or the job has a fault.
    pub(super) fn send_batch(
        &mut self,
        id: &JobId,
        label: &str,
        calls: Result<Vec<BatchCall>, Option<String>>,
    ) {
        let Some(job) = self.jobs.get_mut(id) else { return };
        let Some(send_by_ms) = job.watches.get_mut(label).and_then(|it| it.send_by_ms.take())
        else {
            return;
        };
        let warming = job.lease(self.epoch, &warming_key(label));
        let is_warmed = job.leases.contains_key(&warming_key(label));
        match calls {
            Ok(calls) if job.is_active() => {
                let batch = job.batch(label).expect("a watched batch has a record");
                let mut order =
                    BatchOrder::new(job.consignment(self.epoch, batch), calls, send_by_ms);
                order.warming = is_warmed.then_some(warming);
                let order = Box::new(Instruction::SendBatch(Box::new(order)));
                self.batch.effects.push(Effect::Tell(batch.sender.clone(), order));
                self.look_soon(id);
            }
            unsent => {
                self.withdraw(&warming, None);
                self.withdraw_batch(id, label);
                if let Err(Some(fault)) = unsent {
                    self.stop(id, Move::Fail, fault);
                }
            }
        }
    }

    /// Takes back a batch that does not exist and never will. Its calls are ready again.
    pub(super) fn withdraw_batch(&mut self, id: &JobId, label: &str) {
        for (_, lease) in self.jobs[id].seated(self.epoch, label) {
            self.withdraw(&lease, None);
        }
    }
}

impl Job {
    pub fn batch(&self, label: &str) -> Option<&BatchRecord> {
        self.record.batches.iter().find(|batch| batch.intent.label == label)
    }

    pub fn consignment(&self, epoch: u32, batch: &BatchRecord) -> Consignment {
        let leases = self.seated(epoch, &batch.intent.label);
        Consignment::new(
            self.record.id.clone(),
            batch.backend.clone(),
            batch.intent.clone(),
            leases,
        )
    }

    /// The batch's leases that lack a result, with their places.
    pub fn seated(&self, epoch: u32, label: &str) -> Vec<(u32, Lease)> {
        let open = self.leases.iter().filter(|(_, held)| !held.record.expired && !held.answered);
        let seated = open.filter_map(|(key, held)| {
            let seat = held.record.seat.as_ref().filter(|seat| seat.label == label)?;
            Some((seat.place, self.lease(epoch, key)))
        });
        seated.collect()
    }

    /// A parked lease ends. The batch ends with its last one.
    pub fn leave_seat(&mut self, label: &str) {
        let watch = self.watches.get_mut(label).expect("a parked lease has a batch");
        watch.seats -= 1;
        if watch.seats == 0 {
            self.watches.remove(label);
            self.record.batches.retain(|batch| batch.intent.label != label);
        }
    }

    /// A round may take a day, so it waits for the calls that are about to be ready.
    fn has_a_whole_round(&self) -> bool {
        let is_untouched =
            |batch: &BatchRecord| self.watches[&batch.intent.label].seats == batch.intent.calls;
        self.live == 0
            && self.hearings == 0
            && self.record.batches.iter().all(is_untouched)
            && !self.calls.values().any(|call| matches!(call.phase, Phase::Backoff(_)))
    }

    /// A batch that was turned away finds the cache as it left it.
    fn is_round_warm(&self, now: Millis) -> bool {
        self.warmed.is_some_and(|(steps, at)| steps == self.record.steps && now < at + STAYS_WARM)
    }

    /// Named after the lease of its first call, and the time, since a rescued job may be granted that
    /// lease again.
    fn next_label(&self, epoch: u32, wall: Timestamp) -> String {
        let (call, record) = self.next_call().expect("a queued job has a ready call");
        let lease = format!("{epoch} {} {call} {} {wall}", self.record.id, record.attempt);
        format!("xsarena-{}", &sha256(lease.as_bytes())[..24])
    }

    fn seat_next_call(
        &mut self,
        epoch: u32,
        label: &str,
        lane: &Lane,
        now: Millis,
    ) -> Result<Grant, Shortfall> {
        let (call, record) = self.next_call().expect("the caller has seen it");
        let (call, record) = (call.clone(), record.clone());
        let prices = lane.tariff.ceiling(Tier::Batch);
        let reserved = self.reserve(&record, prices, lane.tariff.thinking_room)?;
        let watch = self.watches.entry(label.into()).or_default();
        let seat = Some(Seat { label: label.into(), place: watch.seats });
        watch.seats += 1;
        let is_worth_warming = watch.seats == WORTH_WARMING
            && lane.tariff.least_cached.is_some()
            && !self.is_round_warm(now);
        let key = self.begin_attempt(&call, LeaseRecord { seat, ..lane.record(reserved) }, now);
        if is_worth_warming {
            self.reserve_warming(label, record, lane, now);
        }
        Ok(self.grant(self.lease(epoch, &key), lane))
    }

    /// Nothing waits for the warming call, so its lease begins as an expired one: the reservation
    /// is held until a result says what it cost.
    fn reserve_warming(&mut self, label: &str, like: CallRecord, lane: &Lane, now: Millis) {
        let call = CallRecord { output_tokens: WARMING_TOKENS, ..like };
        let mut unshared = lane.tariff.clone();
        unshared.batch_share = None;
        if let Ok(reserved) = self.reserve(&call, unshared.ceiling(Tier::Batch), 0) {
            let record = LeaseRecord { expired: true, ..lane.record(reserved) };
            self.hold(warming_key(label), record, now);
        }
    }
}

/// From when a batch that cannot be found is known not to exist, if its sending began by `now`.
pub(super) fn absent_after(now: Millis, sending_ms: Millis) -> Millis {
    now + sending_ms + BATCH_SETTLING.as_millis() as Millis
}

fn warming_key(label: &str) -> LeaseKey {
    (CallId::new(label), 1)
}
