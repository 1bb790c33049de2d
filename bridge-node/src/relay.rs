//! Calls from workers, over the link.

use std::{collections::HashMap, sync::Arc, time::Instant};

use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use xsarena_protocol::{
    HEARTBEAT, Link, LinkError, Message,
    bridge::{ABANDONED_AFTER, Caller, Piece, Relayed, TabFailure, ToBridge},
    subjects, wire,
};

use crate::{
    feed::Reply,
    holds::Hold,
    node::Node,
    pool::{Ask, Obstacle},
};

struct Relay {
    node: Arc<Node>,
    tracker: TaskTracker,
    calls: HashMap<Caller, Call>,
}

struct Call {
    task: AbortOnDropHandle<()>,
    polled: Instant,
}

/// Subscribes now, and returns the task that serves. Each call is a task of `tracker`.
pub(crate) async fn start(
    node: Arc<Node>,
    tracker: TaskTracker,
) -> Result<impl Future<Output = ()>, LinkError> {
    let mut requests = node.link.subscribe(&subjects::bridge(&node.id)).await?;
    let mut relay = Relay { node, tracker, calls: HashMap::new() };
    let mut sweeps = tokio::time::interval(HEARTBEAT);
    Ok(async move {
        loop {
            tokio::select! {
                Some(request) = requests.next() => relay.answer(request).await,
                _ = sweeps.tick() => relay.calls.retain(|_, call| {
                    !call.task.is_finished() && call.polled.elapsed() < ABANDONED_AFTER
                }),
            }
        }
    })
}

impl Relay {
    async fn answer(&mut self, request: Message) {
        let answer = match wire::decode(&request.payload) {
            Ok(ToBridge::Start { caller, tab, chat }) => {
                let reply = match tab.parse() {
                    Ok(tab) => self.node.start(&Ask { chat, tab: Some(tab), session: None }),
                    Err(_) => Err(Obstacle::NoTab),
                };
                let has_begun = reply.is_ok();
                let task =
                    self.tracker.spawn(forward(self.node.link.clone(), caller.clone(), reply));
                self.calls.insert(
                    caller,
                    Call { task: AbortOnDropHandle::new(task), polled: Instant::now() },
                );
                wire::encode(&has_begun)
            }
            Ok(ToBridge::Poll(caller)) => {
                let running = self.calls.get_mut(&caller).map(|call| call.polled = Instant::now());
                wire::encode(&running.is_some())
            }
            Ok(ToBridge::Cancel(caller)) => return drop(self.calls.remove(&caller)),
            Err(error) => return tracing::warn!(%error, "dropped a message"),
        };
        self.node.link.respond(&request, answer).await;
    }
}

async fn forward(link: Link, caller: Caller, mut reply: Result<Reply, Obstacle>) {
    let subject = subjects::relay(&caller.worker);
    for seq in 0.. {
        let piece = match &mut reply {
            Ok(reply) => reply.next().await,
            Err(obstacle) => Piece::Failed(failure(obstacle.clone())),
        };
        let last = !matches!(piece, Piece::Text(_));
        let sent =
            link.publish(&subject, wire::encode(&Relayed { call: caller.call, seq, piece })).await;
        if last || sent.is_err() {
            return;
        }
    }
}

fn failure(obstacle: Obstacle) -> TabFailure {
    let unavailable = |message: &str| TabFailure::Unavailable { message: message.into() };
    // The coordinator takes the tab to be ready, so anything but a refusal would come straight back.
    let refused =
        |body: &str| TabFailure::Refused { site: "the tab".into(), status: 400, body: body.into() };
    match obstacle {
        Obstacle::Held(Hold::Limited { detail, left }) => {
            let after_ms = left.unwrap_or(HEARTBEAT).as_millis() as u64;
            TabFailure::Limited { message: detail, after_ms }
        }
        Obstacle::Held(Hold::NeedsYou { detail }) | Obstacle::NeedsSetup(detail) => {
            unavailable(&detail)
        }
        Obstacle::NoChat => refused(
            "it has no chat for this model: press Retry in one, or pass a --model from \
             model_endpoint_map.json",
        ),
        Obstacle::UnknownModel => refused("it does not offer this model"),
        Obstacle::Busy => unavailable("the tab is busy"),
        Obstacle::NoTab => unavailable("the tab closed"),
        Obstacle::Draining => unavailable("the bridge node is shutting down"),
    }
}
