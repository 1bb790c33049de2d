//! The worker's dealings in batches, which take no slot: `sending` one, after `warming` the cache
//! for it, and `looking` at it until its results are in.
//!
//! The coordinator keeps all that must last. What the clerk remembers only saves time.

mod looking;
mod sending;
#[cfg(test)]
mod tests;
mod warming;

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use foldhash::{HashMap, HashSet};
use futures_util::FutureExt;
use tokio::{task::JoinSet, time::Instant};
use xsarena_protocol::{BatchLook, BatchNews, BatchOrder, Billed, Consignment, Failure, wire};

use crate::{call, node::Node};

/// How long after its deadline an order is remembered.
const MEMORY_MS: u64 = 3_600_000;

pub(crate) struct Clerk {
    office: Arc<Office>,
    /// By label.
    orders: HashMap<String, Attempt>,
    looking: HashSet<String>,
    errands: JoinSet<()>,
}

struct Attempt {
    fate: Fate,
    send_by_ms: u64,
}

/// What an errand has to work with.
struct Office {
    node: Arc<Node>,
    report: Box<dyn Fn(Note) + Send + Sync>,
}

/// From an errand, to be passed to [`Clerk::hear`].
pub(crate) enum Note {
    Warmed(Box<Billed>),
    Sent(String, Fate, Vec<Billed>),
    Looked(String, Vec<Billed>),
}

/// What came of this worker's one try at sending a batch.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Fate {
    Sending,
    Created(String),
    Unsent,
    /// The request ended then, with no answer, for this reason.
    Unanswered(Instant, String),
}

impl Clerk {
    pub fn new(node: Arc<Node>, report: impl Fn(Note) + Send + Sync + 'static) -> Self {
        Self {
            office: Arc::new(Office { node, report: Box::new(report) }),
            orders: HashMap::default(),
            looking: HashSet::default(),
            errands: JoinSet::new(),
        }
    }

    pub fn send(&mut self, order: BatchOrder) {
        let now = self.office.node.clock_ms();
        self.orders.retain(|_, attempt| attempt.send_by_ms.saturating_add(MEMORY_MS) > now);
        let label = order.consignment.intent.label.clone();
        if self.orders.contains_key(&label) {
            return;
        }
        self.orders
            .insert(label.clone(), Attempt { fate: Fate::Sending, send_by_ms: order.send_by_ms });
        let office = self.office.clone();
        self.errands.spawn(async move {
            let (fate, results) = office.send(&order).await;
            (office.report)(Note::Sent(label, fate, results));
        });
    }

    pub fn look(&mut self, look: BatchLook) {
        let label = look.consignment.intent.label.clone();
        let fate = self.orders.get(&label).map(|attempt| attempt.fate.clone());
        if fate == Some(Fate::Sending) || !self.looking.insert(label.clone()) {
            return;
        }
        let office = self.office.clone();
        self.errands.spawn(async move {
            let results = office.look(&look, fate).await;
            (office.report)(Note::Looked(label, results));
        });
    }

    /// Returns the results for the coordinator.
    pub fn hear(&mut self, note: Note) -> Vec<Billed> {
        while self.errands.try_join_next().is_some() {}
        match note {
            Note::Warmed(billed) => vec![*billed],
            Note::Sent(label, fate, results) => {
                self.orders.entry(label).and_modify(|attempt| attempt.fate = fate);
                results
            }
            Note::Looked(label, results) => {
                self.looking.remove(&label);
                results
            }
        }
    }

    pub fn is_sending(&self) -> bool {
        !self.errands.is_empty() && self.orders.values().any(|it| it.fate == Fate::Sending)
    }

    /// Drops every errand. A batch that was on its way is looked for by whoever comes next.
    pub fn stop(&mut self) {
        self.errands = JoinSet::new();
    }
}

impl Office {
    /// The results of a batch that does not exist.
    fn refuse(&self, batch: &Consignment, failure: &Failure) -> Vec<Billed> {
        let leases = batch.leases.iter().map(|(_, lease)| lease.clone());
        leases.map(|lease| call::unmade(lease, self.node.id.clone(), failure.clone())).collect()
    }

    /// News that is lost is asked for again.
    async fn tell(&self, news: BatchNews) {
        let _ = self.node.link.send_durable(wire::encode(&news)).await;
    }
}

/// The error says why `request` has no answer.
async fn within<T>(limit: Duration, request: impl Future<Output = T>) -> Result<T, String> {
    match tokio::time::timeout(limit, AssertUnwindSafe(request).catch_unwind()).await {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(_)) => Err("the request panicked, which is a bug in XSArena".into()),
        Err(_) => Err(format!("the provider gave no answer in {} s", limit.as_secs())),
    }
}
