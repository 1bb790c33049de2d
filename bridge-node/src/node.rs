//! What the parts of a node share, and the start of every call.

use std::{
    net::SocketAddr,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Instant,
};

use serde_json::json;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use xsarena_protocol::{Link, NodeId, Tab};

use crate::{
    Settings,
    feed::{self, Reply},
    metrics::Metrics,
    pool::{Ask, Obstacle, Pool, Seat, TabId},
    tab::Input,
};

pub(crate) type Load = Box<dyn Fn() -> Result<Settings, String> + Send + Sync>;

pub(crate) struct Node {
    pub id: NodeId,
    pub link: Link,
    pub address: SocketAddr,
    pub metrics: Metrics,
    /// Ends every socket and task.
    pub closing: CancellationToken,
    load: Load,
    settings: watch::Sender<Arc<Settings>>,
    pool: Mutex<Pool>,
    changes: watch::Sender<()>,
    tabs_seen: AtomicU32,
}

/// One slot of one tab, which is free again when this is dropped.
pub(crate) struct Slot {
    node: Arc<Node>,
    tab: TabId,
    for_api: bool,
}

impl Node {
    pub fn new(link: Link, address: SocketAddr, settings: Settings, load: Load) -> Self {
        Self {
            id: NodeId::random(),
            link,
            address,
            metrics: Metrics::default(),
            closing: CancellationToken::new(),
            load,
            settings: watch::Sender::new(Arc::new(settings)),
            pool: Mutex::default(),
            changes: watch::Sender::new(()),
            tabs_seen: AtomicU32::new(0),
        }
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.borrow().clone()
    }

    pub fn reload(&self) -> Result<(), String> {
        self.settings.send_replace(Arc::new((self.load)()?));
        self.edit(|pool| pool.shared_session = None);
        Ok(())
    }

    pub fn is_loopback(&self) -> bool {
        self.address.ip().is_loopback()
    }

    pub fn next_tab_id(&self) -> TabId {
        self.tabs_seen.fetch_add(1, Relaxed) + 1
    }

    pub fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the pool, and wakes whoever advertises it or waits for it.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Pool) -> T) -> T {
        let outcome = change(&mut self.pool());
        self.changes.send_replace(());
        outcome
    }

    /// Does nothing if the tab has left.
    pub fn edit_seat(&self, tab: TabId, change: impl FnOnce(&mut Seat)) {
        self.edit(|pool| pool.seats.get_mut(&tab).map(change));
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub fn tabs(&self) -> Vec<Tab> {
        self.pool().tabs(&self.settings(), Instant::now())
    }

    pub fn start(self: &Arc<Self>, ask: &Ask) -> Result<Reply, Obstacle> {
        let (settings, for_api) = (self.settings(), ask.tab.is_none());
        let mut pool = self.pool();
        let (seat, session) = pool.choose(ask, &settings, Instant::now())?;
        let (tab, adapter, actor) = (seat.profile.id, seat.profile.adapter, seat.actor.clone());
        pool.seats.entry(tab).and_modify(|seat| {
            seat.busy += 1;
            seat.api_busy += u32::from(for_api);
        });
        drop(pool);
        self.changes.send_replace(());

        let slot = Slot { node: self.clone(), tab, for_api };
        let request_id = format!("{:032x}", rand::random::<u128>());
        let payload = adapter.payload(&ask.chat, session.as_ref(), &settings);
        let frame = json!({ "request_id": request_id, "payload": payload }).to_string();
        let (canceller, id) = (actor.clone(), request_id.clone());
        let (feed, reply) = feed::channel(move || {
            canceller.send(Input::Cancel(id.clone()));
        });
        self.metrics.calls.inc();
        actor.send(Input::Start { request_id, frame, slot, feed });
        Ok(reply)
    }
}

impl Slot {
    /// For a call that goes on although the coordinator believes that it is over.
    pub fn hide_from_coordinator(&mut self) {
        if !std::mem::replace(&mut self.for_api, true) {
            self.node.edit_seat(self.tab, |seat| seat.api_busy += 1);
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.node.edit_seat(self.tab, |seat| {
            seat.busy -= 1;
            seat.api_busy -= u32::from(self.for_api);
        });
    }
}
