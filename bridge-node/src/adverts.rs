//! Telling the cluster what this node has, and hearing which sites other nodes have had to hold.

use std::{sync::Arc, time::Instant};

use xsarena_protocol::{Advert, HEARTBEAT, LinkError, NodeState, Role, subjects, wire};

use crate::node::Node;

/// Subscribes now, and returns the task that advertises on every change and heartbeat.
pub(crate) async fn start(node: Arc<Node>) -> Result<impl Future<Output = ()>, LinkError> {
    let mut roll_calls = node.link.subscribe(subjects::ROLL_CALL).await?;
    let mut peers = node.link.subscribe("xsarena.nodes.bridge.*").await?;
    let (mut changes, mut status) = (node.changes(), node.link.status());
    let own_subject = subjects::node(Role::Bridge, &node.id);
    Ok(async move {
        loop {
            changes.mark_unchanged();
            let now = Instant::now();
            let (draining, release) = {
                let pool = node.pool();
                (pool.draining, pool.holds.next_release(now))
            };
            publish(&node, if draining { NodeState::Draining } else { NodeState::Serving }).await;
            let due = release.unwrap_or(now + HEARTBEAT).min(now + HEARTBEAT);
            loop {
                tokio::select! {
                    Some(message) = peers.next() => if message.subject != own_subject {
                        hear(&node, &message.payload);
                    },
                    Some(_) = roll_calls.next() => break,
                    _ = changes.changed() => break,
                    _ = status.changed() => break,
                    () = tokio::time::sleep_until(due.into()) => break,
                }
            }
        }
    })
}

pub(crate) async fn publish(node: &Node, state: NodeState) {
    let tabs = if state == NodeState::Stopped { Vec::new() } else { node.tabs() };
    let advert = Advert {
        state,
        slots: tabs.iter().map(|tab| tab.slots).sum(),
        busy: tabs.iter().map(|tab| tab.slots - tab.free).sum(),
        tabs,
        ..Advert::new(Role::Bridge, node.id.clone())
    };
    let _ = node.link.publish(&subjects::node(Role::Bridge, &node.id), wire::json(&advert)).await;
}

fn hear(node: &Node, payload: &[u8]) {
    match serde_json::from_slice::<Advert>(payload) {
        Ok(advert) => {
            let changed = node.pool().holds.hear(advert, Instant::now());
            if changed {
                node.edit(|_| ());
            }
        }
        Err(error) => tracing::warn!(%error, "dropped another node's advert"),
    }
}
