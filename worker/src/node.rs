//! What a worker is, as opposed to what it is doing: the part that outlives an actor's restart.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant, SystemTime},
};

use futures_util::future::join_all;
use tokio::sync::watch;
use xsarena_protocol::{
    Advert, BackendCheck, Heartbeat, Lease, Link, NodeId, NodeState, Quote, Role, subjects, wire,
};

use crate::{
    BackendSetup, StartError, WorkerConfig,
    backends::{self, Backend},
    metrics::{Meter, Metrics},
};

const CHECK_TIMEOUT: Duration = Duration::from_secs(7);

pub(crate) struct Node {
    pub id: NodeId,
    pub link: Link,
    pub lanes: Vec<Lane>,
    pub slots: u32,
    pub mode: watch::Sender<Mode>,
    pub metrics: Metrics,
    private: bool,
    started: Instant,
    started_at: SystemTime,
}

/// One backend, with its slots.
pub(crate) struct Lane {
    pub name: String,
    pub backend: Arc<dyn Backend>,
    pub meter: Meter,
    /// Its server, if it has one, has been asked what it offers.
    pub is_discovered: AtomicBool,
    slots: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mode {
    Serving,
    /// Calls finish.
    Draining,
    /// Calls are aborted.
    Stopping,
}

impl Node {
    pub async fn new(
        link: Link,
        config: WorkerConfig,
        more: Vec<BackendSetup>,
    ) -> Result<Self, StartError> {
        let mut backends = Vec::new();
        for mut setup in config.backends.into_iter().map(BackendSetup::from).chain(more) {
            setup.config.slots = setup.slots.into_iter().chain(config.slots).min();
            backends.push(backends::build(&setup, &link, &config.id).await?);
        }
        Ok(Self::with_backends(link, config.id, backends, config.slots, config.private))
    }

    pub fn with_backends(
        link: Link,
        id: NodeId,
        backends: Vec<Arc<dyn Backend>>,
        most_slots: Option<u32>,
        private: bool,
    ) -> Self {
        let metrics = Metrics::default();
        let lanes = backends.into_iter().map(|backend| {
            let offer = backend.offer();
            let is_discovered = AtomicBool::new(backend.discover().is_none());
            Lane {
                meter: metrics.meter(&offer),
                is_discovered,
                name: offer.backend,
                slots: offer.slots,
                backend,
            }
        });
        let lanes: Vec<_> = lanes.collect();
        let all_slots = lanes.iter().fold(0, |sum, lane| lane.slots.saturating_add(sum));
        let slots = all_slots.min(most_slots.unwrap_or(u32::MAX));
        let mode = watch::Sender::new(Mode::Serving);
        let started_at = SystemTime::now();
        Self { id, link, lanes, slots, mode, metrics, private, started: Instant::now(), started_at }
    }

    pub fn busy(&self) -> u32 {
        self.lanes.iter().map(|lane| lane.meter.busy()).sum()
    }

    pub fn lane(&self, backend: &str) -> Option<&Lane> {
        self.lanes.iter().find(|lane| lane.name == backend)
    }

    /// Unix time in milliseconds. It counts time spent asleep, and is not set back with the system's.
    pub fn clock_ms(&self) -> u64 {
        let now = SystemTime::now().max(self.started_at + self.started.elapsed());
        now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64
    }

    pub fn heartbeat(&self, state: NodeState, leases: Vec<Lease>) -> Heartbeat {
        let mut heartbeat = Heartbeat::from(Advert {
            state,
            slots: self.slots,
            busy: self.busy(),
            private: self.private,
            offers: self.lanes.iter().map(|lane| lane.backend.offer()).collect(),
            leases,
            ..Advert::new(Role::Worker, self.id.clone())
        });
        heartbeat.clock_ms = Some(self.clock_ms());
        heartbeat.quotes = self.lanes.iter().map(|lane| lane.quote(None)).collect();
        heartbeat
    }

    pub async fn publish(&self, advert: &Heartbeat) {
        // While the link is down there is nobody to tell, and a new connection gets a new advert.
        let _ =
            self.link.publish(&subjects::node(Role::Worker, &self.id), wire::json(advert)).await;
    }

    pub async fn check_backends(&self) -> Vec<BackendCheck> {
        let checks = self.lanes.iter().map(|lane| async {
            let fault = tokio::time::timeout(CHECK_TIMEOUT, lane.backend.fault()).await;
            let fault = fault.unwrap_or_else(|_| {
                let address = lane.backend.offer().address;
                Some(format!("{address} gave no answer in {CHECK_TIMEOUT:?}"))
            });
            BackendCheck { worker: self.id.clone(), backend: lane.name.clone(), fault }
        });
        join_all(checks).await
    }

    /// A worker never goes back to an earlier mode.
    pub fn wind_down(&self, mode: Mode) {
        self.mode.send_if_modified(|now| {
            let is_later = mode > *now;
            *now = mode.max(*now);
            is_later
        });
    }
}

impl Lane {
    pub fn quote(&self, model: Option<&str>) -> Quote {
        let mut tariff = self.backend.tariff(model);
        if self.backend.batches().is_none() {
            tariff.batch_share = None;
        }
        let mut quote = Quote::new(self.name.clone(), model.map(String::from), tariff);
        quote.provisional = !self.is_discovered.load(Ordering::Relaxed);
        quote
    }

    pub fn is_full(&self) -> bool {
        self.meter.busy() >= self.slots
    }
}

impl Mode {
    pub fn state(self) -> NodeState {
        if self == Self::Serving { NodeState::Serving } else { NodeState::Draining }
    }
}
