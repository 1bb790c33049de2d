//! Granting leases, and taking them back.

use xsarena_protocol::{EventKind, JobId, Lease, Terms, Tier};

use super::{
    Effect, Grant, Millis, Scheduler,
    budget::Shortfall,
    job::{Held, Job, LeaseKey, Phase},
    lanes::{Lane, Obstacle},
    lifecycle::Move,
    stages::no_batches,
    warmth::{LONGEST_LEAD, Turn},
};

/// A task that its worker's heartbeat does not list after this long never arrived.
const DELIVERY_TIME: Millis = 3_000;
const DISK_FULL: &str =
    "the disk of the store is full; `xsarena ops jobs gc --days N` removes old jobs";

pub(super) fn key_of(lease: &Lease) -> LeaseKey {
    (lease.call.clone(), lease.attempt)
}

impl Scheduler {
    pub(super) fn dispatch(&mut self) {
        self.next_opening = None;
        if self.quiet_until().is_some() {
            return;
        }
        let mut round = self.queue.round();
        while !self.is_at_total_limit()
            && let Some((line, id)) = round.pop()
        {
            let lane = match self.check_ahead(&line) {
                Ok(()) => self.find_lane(&line).map_err(|obstacle| (line.stage, obstacle)),
                Err(later) => Err(later),
            };
            match lane {
                // A command's own job ends the command. A service's goes on when there is room.
                Ok(_) if self.disk_is_full && line.route.worker.is_some() => {
                    self.stop(&id, Move::Pause, DISK_FULL.into());
                }
                Ok(_) if self.disk_is_full => continue,
                Ok(lane) if lane.tier == Tier::Batch => self.park(&id, lane),
                Ok(lane) => self.grant(&id, lane),
                Err((_, Obstacle::Barred(reason))) => self.stop(&id, Move::Pause, reason),
                // In a cluster, another worker may yet come.
                Err((_, Obstacle::NoBatches(backend))) if line.route.worker.is_some() => {
                    self.stop(&id, Move::Pause, no_batches(&backend));
                }
                Err((stage, obstacle)) => {
                    if obstacle == Obstacle::Unquoted {
                        self.ask_for_quotes(&line.at(stage));
                    }
                    self.next_opening = self.next_opening.into_iter().chain(obstacle.until()).min();
                    continue;
                }
            }
            self.queue.rejoin(&mut round, line);
        }
    }

    pub(super) fn is_at_total_limit(&self) -> bool {
        self.config.limits.total.is_some_and(|total| self.nodes.busy >= total)
    }

    fn grant(&mut self, id: &JobId, lane: Lane) {
        let (epoch, now) = (self.epoch, self.now.millis);
        let job = self.jobs.get_mut(id).expect("a queued job is in memory");
        let (call, record) = job.next_call().expect("a queued job has a ready call");
        let (call, stage) = (call.clone(), record.stage);
        let turn = lane.tariff.least_cached.map(|_| job.turn(stage, now));
        if turn == Some(Turn::Wait) {
            return self.hold_back(id);
        }
        let prices = lane.tariff.ceiling(lane.tier);
        let record = match job.reserve(record, prices, lane.tariff.thinking_room) {
            Ok(reserved) => lane.record(reserved),
            Err(shortfall) => return self.fall_short(id, shortfall),
        };

        let key = job.begin_attempt(&call, record, now);
        let mut grant = job.grant(job.lease(epoch, &key), &lane);
        self.nodes.occupy(grant.lease.clone(), &job.leases[&key].record, now);
        match turn {
            Some(Turn::Lead) => {
                grant.terms.leads = true;
                job.use_cache(stage, Some(key), now);
                self.alarms.insert((now + LONGEST_LEAD, id.clone()));
            }
            Some(_) => job.use_cache(stage, None, now),
            None => {}
        }
        self.queue.take_turn(job);
        self.count_start(&lane);
        self.accounts.entry(lane.account).or_default().busy += 1;
        self.batch.effects.push(Effect::Send(Box::new(grant)));
        self.mark_started(id);
    }

    pub(super) fn fall_short(&mut self, id: &JobId, shortfall: Shortfall) {
        match shortfall {
            Shortfall::Pause(reason) => self.stop(id, Move::Pause, reason),
            Shortfall::Wait => self.hold_back(id),
        }
    }

    pub(super) fn count_start(&mut self, lane: &Lane) {
        if lane.rate_limited {
            self.accounts.entry(lane.account.clone()).or_default().count_start(self.now.millis);
            self.changed_accounts.insert(lane.account.clone());
        }
    }

    pub(super) fn mark_started(&mut self, id: &JobId) {
        if !self.change(id).record.started {
            let _ = self.transition(id, Move::Start, None);
        }
    }

    /// Whether a task whose prompt is now made should still go out.
    pub fn clear_to_send(&mut self, lease: &Lease) -> bool {
        let key = key_of(lease);
        let Some(job) = self.jobs.get_mut(&lease.job) else { return false };
        let wanted = job.is_active() && job.is_current(&key);
        match job.leases.get_mut(&key) {
            Some(held) if wanted && !held.record.aborting => {
                held.due = Some(self.now.millis + DELIVERY_TIME);
                true
            }
            _ => {
                self.withdraw(lease, None);
                false
            }
        }
    }

    /// Takes back a lease that was never sent, and so has cost nothing.
    pub(super) fn withdraw(&mut self, lease: &Lease, failure: Option<String>) {
        if self.held(lease).is_some() {
            self.close(lease);
            if let Some(reason) = failure {
                self.stop(&lease.job, Move::Fail, reason);
            }
            self.requeue(&lease.job);
        }
    }

    /// Stops counting on a lease. Its result is still welcome, and its reservation stays.
    pub(super) fn expire(&mut self, lease: &Lease, why: &str) {
        // A result that is in has no more need of its worker.
        if self.held(lease).is_none_or(|held| held.record.expired || held.answered) {
            return;
        }
        let (key, wall) = (key_of(lease), self.now.wall);
        let current = self.vacate(lease);
        let job = self.change(&lease.job);
        let Some(held) = job.change_lease(&key).get_mut(&key) else { return };
        held.record.expired = true;
        let worker = held.record.worker.clone();
        if current && job.is_active() {
            let event = job.emit(wall, EventKind::Retry, Some(format!("worker {worker} {why}")));
            (event.call, event.worker) = (Some(lease.call.to_string()), Some(worker));
        }
        self.requeue(&lease.job);
    }

    /// Ends a lease for good. If it was its call's current one, the call is ready again.
    pub(super) fn close(&mut self, lease: &Lease) -> Held {
        let key = key_of(lease);
        self.vacate(lease);
        self.change(&lease.job)
            .change_lease(&key)
            .remove(&key)
            .expect("only a held lease is closed")
    }

    pub(super) fn held(&self, lease: &Lease) -> Option<&Held> {
        self.jobs.get(&lease.job).filter(|_| lease.epoch == self.epoch)?.leases.get(&key_of(lease))
    }

    /// Frees a live lease's slot or seat, and tells whether it was its call's current one.
    fn vacate(&mut self, lease: &Lease) -> bool {
        let key = key_of(lease);
        let job = self.jobs.get_mut(&lease.job).expect("a job with a lease is in memory");
        let record = &job.leases[&key].record;
        if record.expired {
            return false;
        }
        if let Some(seat) = record.seat.clone() {
            job.leave_seat(&seat.label);
        } else {
            self.nodes.vacate(lease, record);
            if let Some(account) = self.accounts.get_mut(&record.account) {
                account.busy -= 1;
            }
            job.live -= 1;
        }
        let current = job.is_current(&key);
        if current {
            job.set_phase(&lease.call, Phase::Ready);
        }
        current
    }
}

impl Job {
    pub fn grant(&self, lease: Lease, lane: &Lane) -> Grant {
        let mut terms = Terms::default();
        terms.tier = lane.tier;
        terms.session = Some(format!("xsarena-{}", lease.job));
        terms.thinking_room = lane.tariff.thinking_room;
        let window = lane.tariff.window.into_iter().chain(self.record.window).min();
        Grant {
            lease,
            worker: lane.worker.clone(),
            backend: lane.backend.clone(),
            model: lane.model.clone(),
            tab: lane.tab.clone(),
            timeout_secs: self.record.options.timeout_secs,
            window: window.map(|window| window - terms.thinking_room.min(window / 3)),
            notes: self.record.notes.clone(),
            terms,
            least_cached: lane.tariff.least_cached,
        }
    }
}
