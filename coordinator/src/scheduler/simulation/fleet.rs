//! The simulation's workers, and the provider behind them.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use xsarena_protocol::{Advert, Failure, Lease, NodeId, TaskResult};

use super::{Happening, Millis, World, kit};

#[derive(Clone)]
pub(super) enum Order {
    Run(Lease),
    Abort(Lease),
    Confirm(Lease),
    Ping,
}

pub(super) struct Worker {
    advert: Advert,
    running: BTreeSet<Lease>,
    unconfirmed: BTreeMap<Lease, TaskResult>,
    frozen_until: Millis,
}

impl World {
    pub(super) fn start_worker(&mut self) {
        self.planned += 1;
        let backend = if self.rng.random_bool(0.7) { "a" } else { "b" };
        let advert =
            kit::worker(&format!("w{}", self.planned), backend, self.rng.random_range(1..5));
        self.disk.slots.insert(advert.id.clone(), advert.slots);
        let worker = Worker {
            advert,
            running: BTreeSet::new(),
            unconfirmed: BTreeMap::new(),
            frozen_until: 0,
        };
        self.workers.insert(worker.advert.id.clone(), worker);
    }

    pub(super) fn workers_tick(&mut self) {
        for id in self.workers.keys().cloned().collect::<Vec<_>>() {
            if self.chance(0.03) {
                self.workers.remove(&id);
                self.start_worker();
            } else if self.chance(0.03) {
                self.workers.get_mut(&id).unwrap().frozen_until =
                    self.now + self.rng.random_range(1_000..15_000);
            } else if self.now >= self.workers[&id].frozen_until {
                let worker = &self.workers[&id];
                let leases =
                    worker.running.iter().chain(worker.unconfirmed.keys()).cloned().collect();
                self.send(Happening::Advert(Box::new(Advert { leases, ..worker.advert.clone() })));
            }
        }
    }

    pub(super) fn worker_receives(&mut self, id: &NodeId, order: Order) {
        let Some(worker) = self.workers.get_mut(id) else {
            if matches!(order, Order::Ping) {
                self.send(Happening::Unanswered(id.clone()));
            }
            return;
        };
        if self.now < worker.frozen_until {
            let wait = worker.frozen_until - self.now;
            return self.plan(wait..wait + 1, Happening::ToWorker(id.clone(), order));
        }
        match order {
            Order::Run(lease)
                if worker.running.contains(&lease) || worker.unconfirmed.contains_key(&lease) => {}
            Order::Run(lease) => {
                worker.running.insert(lease.clone());
                self.disk.bill(&lease, &mut self.rng);
                self.plan(10..3_000, Happening::CallEnds(id.clone(), lease));
            }
            Order::Abort(lease) => {
                self.report(id, lease, Err(Failure::Lost { message: "aborted".into() }))
            }
            Order::Confirm(lease) => drop(worker.unconfirmed.remove(&lease)),
            Order::Ping => {
                for result in worker.unconfirmed.values().cloned().collect::<Vec<_>>() {
                    self.send(Happening::Result(Box::new(result)));
                }
            }
        }
    }

    pub(super) fn end_call(&mut self, id: &NodeId, lease: Lease) {
        let Some(worker) = self.workers.get(id) else { return };
        if self.now < worker.frozen_until {
            let wait = worker.frozen_until - self.now;
            return self.plan(wait..wait + 1, Happening::CallEnds(id.clone(), lease));
        }
        let message = "planted".to_owned();
        // Only an attempt that was given up on fails fatally, so no job may ever fail.
        let outcome = if self.disk.has_expired(&lease) && self.rng.random_bool(0.4) {
            Err(Failure::GiveUp { message })
        } else if self.chance(0.25) {
            Err(match self.rng.random_range(0..10) {
                0..4 => Failure::Retry { message },
                4..7 => {
                    Failure::Wait { message, after_ms: self.rng.random_bool(0.5).then_some(2_000) }
                }
                7 => Failure::Unreachable { message },
                8 => Failure::Pause { message },
                _ => Failure::Lost { message },
            })
        } else {
            Ok(if self.chance(0.2) { "bad" } else { "good" })
        };
        self.report(id, lease, outcome);
    }

    fn report(&mut self, id: &NodeId, lease: Lease, outcome: Result<&str, Failure>) {
        let worker = self.workers.get_mut(id).unwrap();
        if worker.running.remove(&lease) {
            let result =
                TaskResult { usage: self.disk.billed[&lease], ..kit::result(&lease, id, outcome) };
            worker.unconfirmed.insert(lease, result.clone());
            self.send(Happening::Result(Box::new(result)));
        }
    }
}
