//! The engine at work, with all that feeds it. A lone coordinator is in office for as long as it
//! runs, and a member of a group while it leads.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use jiff::tz::TimeZone;
use tokio::{sync::watch, task::JoinSet};
use xsarena_group::Mandate;
use xsarena_protocol::{
    Advert, DurableQueue, Link, NodeId, NodeState, Role, subjects, supervise, wire,
};

use crate::{
    CoordinatorConfig, StartError, Store,
    api::Api,
    engine::{self, Engine, Setup},
    folders::{Folders, Update},
    intake,
    leader::Leader,
    metrics::Metrics,
    scheduler,
};

/// What lasts from one time in office to the next.
#[derive(Clone)]
pub(crate) struct Premises {
    pub id: NodeId,
    pub store: Store,
    pub link: Link,
    pub folders: Folders,
    pub metrics: Arc<Metrics>,
    pub config: CoordinatorConfig,
}

pub(crate) struct Office {
    pub api: Api,
    link: Link,
    tasks: JoinSet<()>,
    stood_down: watch::Receiver<Option<String>>,
}

impl Premises {
    pub fn new(id: NodeId, store: Store, link: Link, config: CoordinatorConfig) -> Self {
        let (folders, metrics) = (Folders::start(store.clone()), Arc::new(Metrics::new()));
        Self { id, store, link, folders, metrics, config }
    }
}

impl Office {
    pub async fn open(
        premises: &Premises,
        leader: Leader,
        results: DurableQueue,
        mandate: Option<Mandate>,
    ) -> Result<Self, StartError> {
        let Premises { id, store, link, folders, metrics, config } = premises.clone();
        let CoordinatorConfig { limits, service, resident, .. } = config;
        // Finding the local zone reads files, and only quiet hours need it.
        let quiet = limits.quiet_hours.iter().any(Option::is_some);
        let time_zone = if quiet { TimeZone::system() } else { TimeZone::UTC };
        let is_in_group = mandate.is_some();
        let setup = Setup {
            store: store.clone(),
            link: link.clone(),
            folders: folders.clone(),
            metrics,
            config: scheduler::Config { id: id.clone(), limits, time_zone },
            resident,
            mandate,
            restarted: false,
        };
        let started = AtomicBool::new(false);
        let build = move || {
            (Engine, Setup { restarted: started.swap(true, Ordering::Relaxed), ..setup.clone() })
        };
        let engine = supervise("engine", build).await.map_err(StartError::Store)?;
        let (upkeep, large_submissions) = Default::default();
        let api =
            Api { id, service, is_in_group, engine, store, folders, upkeep, large_submissions };

        let mut tasks = intake::start(&api, &link, results).await?;
        let (stand_down, stood_down) = watch::channel(None);
        tasks.spawn(async move { drop(stand_down.send(Some(leader.hold().await))) });
        Ok(Self { api, link, tasks, stood_down })
    }

    /// Resolves, with the cause, if this coordinator cannot go on.
    pub fn failed(&self) -> impl Future<Output = String> + Send + use<> {
        let (engine, link, mut stood_down) =
            (self.api.engine.clone(), self.link.clone(), self.stood_down.clone());
        async move {
            tokio::select! {
                Err(cause) = engine.ended() => cause,
                Ok(cause) = stood_down.wait_for(Option::is_some) => cause.clone().unwrap_or_default(),
                denial = link.denied() => denial.to_string(),
            }
        }
    }

    /// Takes nothing more, and commits what has arrived.
    pub async fn drain(&mut self) {
        self.tasks.shutdown().await;
        let api = &self.api;
        if let Ok(desks) =
            api.durably(|_| Ok(())).await.and(api.visit(engine::State::desks_caught_up).await)
        {
            futures_util::future::join_all(desks).await;
        }
    }

    /// Calls in flight on other processes go on, and the next in office adopts them.
    pub async fn close(mut self) {
        self.tasks.shutdown().await;
        let Api { id, engine, folders, .. } = &self.api;
        engine.stop().await;
        folders.send(Update::Closing);
        let _ = folders.flush().await;
        let farewell =
            Advert { state: NodeState::Stopped, ..Advert::new(Role::Coordinator, id.clone()) };
        let subject = subjects::node(Role::Coordinator, id);
        let _ = self.link.publish(&subject, wire::json(&farewell)).await;
    }
}
