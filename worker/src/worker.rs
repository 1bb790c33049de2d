//! A running worker, as the process that hosts it sees it.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use axum::{
    Json, Router,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
    routing::get,
};
use serde_json::json;
use tokio::{sync::mpsc, task::JoinSet};
use xsarena_protocol::{Announcement, Link, LinkError, Role, Supervised, supervise};

use crate::{
    BackendSetup, CheckError, Problem, WorkerConfig,
    actor::{Input, WorkerActor},
    node::{Lane, Mode, Node},
};

/// How long the first advert waits for servers to name their models, windows and prices.
const FIRST_LOOK: Duration = Duration::from_millis(500);
const LOOK_AGAIN: Duration = Duration::from_secs(120);
const LOOK_AGAIN_WHILE_DOWN: Duration = Duration::from_secs(2);

/// Dropping it aborts its calls.
pub struct Worker {
    node: Arc<Node>,
    actor: Supervised<Input>,
    _discovery: JoinSet<()>,
    _announcement: Announcement,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// A backend's address or key cannot be used as written. A server that is down is no error.
    #[error(transparent)]
    Backend(#[from] CheckError),
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error("the worker could not start: {0}")]
    Actor(String),
}

impl Worker {
    pub async fn start(link: Link, config: WorkerConfig) -> Result<Self, StartError> {
        Self::start_with(link, config, Vec::new()).await
    }

    /// With `more` backends after those of `config`.
    pub async fn start_with(
        link: Link,
        config: WorkerConfig,
        more: Vec<BackendSetup>,
    ) -> Result<Self, StartError> {
        Self::run(Node::new(link, config, more).await?).await
    }

    pub(crate) async fn run(node: Node) -> Result<Self, StartError> {
        let node = Arc::new(node);
        let (looking, mut looked) = mpsc::channel(1);
        let mut discovery = JoinSet::new();
        for (at, lane) in node.lanes.iter().enumerate() {
            if lane.backend.discover().is_some() {
                discovery.spawn(discover(node.clone(), at, looking.clone()));
            }
        }
        drop(looking);
        let _ = tokio::time::timeout(FIRST_LOOK, looked.recv()).await;
        let _announcement = node.link.announce(Role::Worker, &node.id).await?;
        let shared = node.clone();
        let actor = supervise("worker", move || (WorkerActor, shared.clone())).await;
        Ok(Self {
            node,
            actor: actor.map_err(StartError::Actor)?,
            _discovery: discovery,
            _announcement,
        })
    }

    /// Takes no more tasks, and returns when the calls in flight have ended and been delivered.
    pub async fn drain(&self) {
        self.node.wind_down(Mode::Draining);
        let _ = self.actor.ended().await;
    }

    /// Aborts the calls in flight, and reports what they used. It may interrupt a drain.
    pub async fn stop(&self) {
        self.node.wind_down(Mode::Stopping);
        let _ = self.actor.ended().await;
    }

    /// Resolves, with the cause, only if the worker cannot go on.
    pub async fn failed(&self) -> String {
        tokio::select! {
            Err(cause) = self.actor.ended() => cause,
            denial = self.node.link.denied() => denial.to_string(),
        }
    }

    /// `/health` and `/metrics`.
    pub fn router(&self) -> Router {
        let routes = Router::new().route("/health", get(health)).route("/metrics", get(metrics));
        routes.with_state(self.node.clone())
    }

    #[cfg(test)]
    pub(crate) fn crash_actor(&self) {
        self.actor.send(Input::Crash);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.node.wind_down(Mode::Stopping);
    }
}

/// Keeps the backend's offer up to date. `first_look` is dropped after the first try.
async fn discover(node: Arc<Node>, lane: usize, first_look: mpsc::Sender<()>) {
    let Lane { backend, is_discovered, .. } = &node.lanes[lane];
    let mut first_look = Some(first_look);
    let mut trouble = None;
    while let Some(look) = backend.discover() {
        let found = look.await.err();
        is_discovered.store(true, Ordering::Relaxed);
        first_look.take();
        match &found {
            _ if found == trouble => {}
            Some(error) => tracing::warn!(backend = backend.offer().backend, "{error}"),
            None => tracing::info!(backend = backend.offer().backend, "the server answers"),
        }
        trouble = found;
        // A rejected key will not be a good one in two seconds.
        let is_down = trouble.as_ref().is_some_and(|error| error.problem != Problem::Key);
        tokio::time::sleep(if is_down { LOOK_AGAIN_WHILE_DOWN } else { LOOK_AGAIN }).await;
    }
}

async fn health(State(node): State<Arc<Node>>) -> impl IntoResponse {
    let (code, status) = match (*node.mode.borrow(), node.link.status().borrow().up) {
        (Mode::Serving, true) => (StatusCode::OK, "ok"),
        (Mode::Serving, false) => (StatusCode::SERVICE_UNAVAILABLE, "disconnected"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "draining"),
    };
    (
        code,
        Json(json!({ "status": status, "id": node.id, "slots": node.slots, "busy": node.busy() })),
    )
}

async fn metrics(State(node): State<Arc<Node>>) -> impl IntoResponse {
    let format = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(CONTENT_TYPE, format)], node.metrics.text())
}
