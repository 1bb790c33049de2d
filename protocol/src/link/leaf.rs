//! Joins two in-process links over a stream of frames, which in practice is a WebSocket.

use std::{collections::HashMap, pin::pin, sync::Arc};

use bytes::Bytes;
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::task::AbortOnDropHandle;

use super::{
    Link, LinkStatus, Message,
    memory::{BACKLOG, Broker, Target},
};
use crate::wire;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Frame {
    Subscribe {
        id: u64,
        pattern: String,
    },
    Unsubscribe {
        id: u64,
    },
    /// From the hub it names the subscription that it is for.
    Message {
        to: Option<u64>,
        subject: String,
        reply: Option<String>,
        no_responders: bool,
        payload: Bytes,
    },
}

pub(super) enum Outgoing {
    Frame(Frame),
    /// Answered once everything before it is written.
    Flush(oneshot::Sender<()>),
}

impl Frame {
    pub fn carrying(to: Option<u64>, message: Message) -> Self {
        let Message { subject, payload, reply, no_responders } = message;
        Self::Message { to, subject, reply, no_responders, payload }
    }
}

/// The link is joined from the moment of the call, not from the future's first poll.
pub(super) fn join<F: Stream<Item = Bytes> + Sink<Bytes>>(
    broker: Option<Arc<Broker>>,
    status: watch::Sender<LinkStatus>,
    frames: F,
) -> impl Future<Output = ()> + use<F> {
    let (hub, outgoing) = mpsc::channel(BACKLOG);
    if let Some(broker) = &broker {
        broker.set_hub(Some(hub));
        status.send_modify(|status| status.connections += 1);
    }
    async move {
        let Some(broker) = broker else { return };
        pump(frames, outgoing, |frame| {
            if let Frame::Message { to: Some(id), subject, reply, no_responders, payload } = frame {
                broker.deliver(id, Message { subject, payload, reply, no_responders });
            }
        })
        .await;
        broker.set_hub(None);
        status.send_modify(|status| status.connections += 1);
    }
}

pub(super) async fn serve(broker: &Arc<Broker>, frames: impl Stream<Item = Bytes> + Sink<Bytes>) {
    let (leaf, outgoing) = mpsc::channel(BACKLOG);
    let mut registrations = HashMap::new();
    pump(frames, outgoing, |frame| match frame {
        Frame::Subscribe { id, pattern } => {
            registrations.insert(id, broker.register(pattern, Target::Leaf(id, leaf.clone())));
        }
        Frame::Unsubscribe { id } => drop(registrations.remove(&id)),
        Frame::Message { subject, reply, payload, .. } => {
            broker.publish(Message { subject, payload, reply, no_responders: false });
        }
    })
    .await;
}

/// The same for a process whose own link is NATS, such as a cluster's coordinator.
pub(super) async fn serve_over_nats(link: &Link, frames: impl Stream<Item = Bytes> + Sink<Bytes>) {
    let (leaf, outgoing) = mpsc::channel(BACKLOG);
    let (received, mut incoming) = mpsc::channel(BACKLOG);
    let relay = async {
        let mut forwarders = HashMap::new();
        while let Some(frame) = incoming.recv().await {
            match frame {
                Frame::Subscribe { id, pattern } => {
                    let Ok(mut messages) = link.subscribe(&pattern).await else { continue };
                    let leaf = leaf.clone();
                    let forwarder = tokio::spawn(async move {
                        while let Some(message) = messages.next().await {
                            let _ =
                                leaf.try_send(Outgoing::Frame(Frame::carrying(Some(id), message)));
                        }
                    });
                    forwarders.insert(id, AbortOnDropHandle::new(forwarder));
                }
                Frame::Unsubscribe { id } => drop(forwarders.remove(&id)),
                Frame::Message { subject, reply, payload, .. } => {
                    drop(link.send(&subject, reply, payload).await)
                }
            }
        }
    };
    tokio::join!(pump(frames, outgoing, move |frame| drop(received.try_send(frame))), relay);
}

/// Reads and writes side by side, until either direction ends.
async fn pump(
    frames: impl Stream<Item = Bytes> + Sink<Bytes>,
    mut outgoing: mpsc::Receiver<Outgoing>,
    mut received: impl FnMut(Frame),
) {
    let frames = pin!(frames);
    let (mut sink, mut stream) = frames.split();
    let write = async {
        while let Some(next) = outgoing.recv().await {
            match next {
                Outgoing::Flush(done) => drop(done.send(())),
                Outgoing::Frame(frame) => {
                    if sink.send(wire::encode(&frame)).await.is_err() {
                        return;
                    }
                }
            }
        }
    };
    let read = async {
        while let Some(bytes) = stream.next().await {
            match wire::decode(&bytes) {
                Ok(frame) => received(frame),
                Err(error) => tracing::warn!(%error, "dropped a frame"),
            }
        }
    };
    tokio::select! {
        () = write => {}
        () = read => {}
    }
}
