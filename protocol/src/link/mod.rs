//! Publish, subscribe and request, over NATS or within one process.
//!
//! Both transports promise the same little: order from one sender, and no delivery guarantee.
//! A subscriber that falls far behind loses messages. Payloads may be far over NATS's 1 MiB.

mod discovery;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod fuzzed;
mod inbox;
mod leaf;
mod memory;
mod nats;
mod parts;
mod streams;

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{Sink, Stream};
use tokio::{
    sync::{mpsc, watch},
    task::JoinSet,
};

pub use self::nats::{NatsOptions, install_tls_provider};
use self::{inbox::Inbox, memory::Broker, nats::Nats, streams::Opening};
use crate::{JobId, NodeId, Role, subjects};

pub const MAX_MESSAGE_BYTES: usize = 256 << 20;
/// Several commits' worth. Results that take longer go into JetStream as well.
const COMMIT_TIME: Duration = Duration::from_millis(100);
/// JetStream takes longer than a group does to replace a lost server, so it is not waited for.
const STORING_TIME: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Link(Arc<Shared>);

struct Shared {
    transport: Transport,
    inbox: Inbox,
    status: watch::Sender<LinkStatus>,
}

enum Transport {
    Memory(Arc<Broker>),
    Nats(Box<Nats>),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LinkStatus {
    pub up: bool,
    /// Grows whenever the other end may have changed, and so have missed messages.
    pub connections: u64,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum LinkError {
    #[error("nobody is listening")]
    NoResponders,
    #[error("no answer came in time")]
    TimedOut,
    #[error("cannot reach NATS at {address}: {cause}")]
    Unreachable { address: String, cause: String },
    /// Trying again cannot help: a wrong password, certificate or permission.
    #[error("cannot use NATS at {address}: {cause}")]
    Denied { address: String, cause: String },
    #[error("{0}")]
    Failed(String),
}

#[derive(Debug, Clone)]
pub struct Message {
    pub subject: String,
    pub payload: Bytes,
    /// Where to answer, if this is a request.
    pub reply: Option<String>,
    no_responders: bool,
}

/// Ends when it is dropped.
pub struct Subscription(Source);

enum Source {
    Memory(memory::Subscriber),
    Nats(Box<nats::Subscriber>),
}

/// The messages of [`Link::send_durable`]. On NATS, each comes again until it is acknowledged.
pub struct DurableQueue {
    deliveries: mpsc::Receiver<(Bytes, Receipt)>,
    _readers: JoinSet<()>,
}

#[derive(Debug, Default)]
pub struct Receipt(Vec<String>);

/// Answers `$SRV` discovery until it is dropped.
pub struct Announcement {
    _answering: JoinSet<()>,
}

impl Link {
    /// A link within this process.
    pub fn memory() -> Self {
        let broker = Arc::new(Broker::default());
        let prefix = inbox::prefix("local");
        let replies = Subscription(Source::Memory(broker.subscribe(&format!("{prefix}.*"))));
        Self(Arc::new(Shared {
            transport: Transport::Memory(broker),
            inbox: Inbox::new(prefix, replies),
            status: watch::Sender::new(LinkStatus { up: true, connections: 0 }),
        }))
    }

    /// Connects once. After that, the link reconnects by itself for ever.
    pub async fn nats(options: &NatsOptions) -> Result<Self, LinkError> {
        let status = watch::Sender::new(LinkStatus { up: true, connections: 0 });
        let nats = Nats::connect(options, status.clone()).await?;
        let prefix = nats.inbox_prefix.clone();
        let replies = Source::Nats(Box::new(nats.subscribe(&format!("{prefix}.*")).await?));
        let inbox = Inbox::new(prefix, Subscription(replies));
        Ok(Self(Arc::new(Shared { transport: Transport::Nats(Box::new(nats)), inbox, status })))
    }

    /// The NATS servers, without credentials. `None` within one process.
    pub fn address(&self) -> Option<&str> {
        match &self.0.transport {
            Transport::Memory(_) => None,
            Transport::Nats(nats) => Some(&nats.address),
        }
    }

    /// Whether a node that loses its server may come back on another at once.
    pub fn is_clustered(&self) -> bool {
        matches!(&self.0.transport, Transport::Nats(nats) if nats.is_clustered())
    }

    pub fn status(&self) -> watch::Receiver<LinkStatus> {
        self.0.status.subscribe()
    }

    /// Never waits for a connection: while there is none, the message is dropped with an error.
    pub async fn publish(&self, subject: &str, payload: Bytes) -> Result<(), LinkError> {
        self.send(subject, None, payload).await
    }

    /// `*` in a pattern matches one token, and a closing `>` the rest.
    pub async fn subscribe(&self, pattern: &str) -> Result<Subscription, LinkError> {
        Ok(Subscription(match &self.0.transport {
            Transport::Memory(broker) => Source::Memory(broker.subscribe(pattern)),
            Transport::Nats(nats) => Source::Nats(Box::new(nats.subscribe(pattern).await?)),
        }))
    }

    pub async fn request(
        &self,
        subject: &str,
        payload: Bytes,
        timeout: Duration,
    ) -> Result<Bytes, LinkError> {
        let pending = self.0.inbox.expect();
        let send = self.send(subject, Some(pending.subject.clone()), payload);
        self.exchange(subject, send, pending, timeout).await
    }

    /// Answers `request`. An asker who has gone is not an error.
    pub async fn respond(&self, request: &Message, payload: Bytes) {
        if let Some(reply) = &request.reply {
            let _ = self.publish(reply, payload).await;
        }
    }

    /// Sends results to the coordinator. `Ok(true)` means that its store or JetStream has them, so
    /// they outlive this process; within one process nobody answers, which is `Ok(false)`.
    pub async fn send_durable(&self, payload: Bytes) -> Result<bool, LinkError> {
        let Transport::Nats(nats) = &self.0.transport else {
            return self.publish(subjects::RESULTS, payload).await.map(|()| false);
        };
        if self.request(subjects::COMMIT, payload.clone(), COMMIT_TIME).await.is_ok() {
            return Ok(true);
        }
        for part in nats.split(payload)? {
            let pending = self.0.inbox.expect();
            let send = nats.send_part(subjects::RESULTS, Some(pending.subject.clone()), part);
            let answer = self.exchange(subjects::RESULTS, send, pending, STORING_TIME).await?;
            streams::check_stored(&answer)?;
        }
        Ok(true)
    }

    /// Starts reading results. On NATS it creates the streams, now and whenever they go missing.
    pub async fn durable_queue(&self) -> Result<DurableQueue, LinkError> {
        self.open_queue(Opening::Awaited).await
    }

    /// [`durable_queue`](Self::durable_queue) without waiting for JetStream, whose results follow
    /// once it answers.
    pub async fn durable_queue_at_once(&self) -> Result<DurableQueue, LinkError> {
        self.open_queue(Opening::InBackground).await
    }

    async fn open_queue(&self, opening: Opening) -> Result<DurableQueue, LinkError> {
        let (sender, deliveries) = mpsc::channel(16);
        let mut readers = JoinSet::new();
        let direct = match &self.0.transport {
            Transport::Memory(_) => subjects::RESULTS,
            Transport::Nats(nats) => {
                let reader = streams::read_results(nats, opening, self.status(), sender.clone());
                readers.spawn(reader.await?);
                subjects::COMMIT
            }
        };
        let mut results = self.subscribe(direct).await?;
        readers.spawn(async move {
            while let Some(Message { payload, reply, .. }) = results.next().await {
                // Only workers send results, and their inboxes are known.
                let asker = reply.filter(|subject| inbox::is_inbox(subject));
                let _ = sender.send((payload, Receipt(Vec::from_iter(asker)))).await;
            }
        });
        Ok(DurableQueue { deliveries, _readers: readers })
    }

    pub async fn acknowledge(&self, receipt: Receipt) {
        for subject in receipt.0 {
            // A lost acknowledgement only brings the message again.
            let _ = self.publish(&subject, Bytes::new()).await;
        }
    }

    /// Removes a job's events from the stream that keeps them for monitors.
    pub async fn forget_events(&self, job: &JobId) -> Result<(), LinkError> {
        if self.broker().is_some() {
            return Ok(());
        }
        let (subject, request) = streams::purge_of(job);
        streams::check_stored(&self.request(&subject, request, Duration::from_secs(5)).await?)
    }

    /// Waits, briefly, until what was published has left this process.
    pub async fn flush(&self) {
        let flush = async {
            match &self.0.transport {
                Transport::Nats(nats) => drop(nats.client.flush().await),
                Transport::Memory(broker) => broker.flush().await,
            }
        };
        let _ = tokio::time::timeout(Duration::from_secs(1), flush).await;
    }

    /// Makes this node known to `$SRV.PING`, `INFO` and `STATS`.
    pub async fn announce(&self, role: Role, id: &NodeId) -> Result<Announcement, LinkError> {
        let mut answering = JoinSet::new();
        if let Transport::Nats(_) = self.0.transport {
            for (subject, answer) in discovery::answers(role, id) {
                let mut questions = self.subscribe(&subject).await?;
                let link = self.clone();
                answering.spawn(async move {
                    while let Some(question) = questions.next().await {
                        link.respond(&question, answer.clone()).await;
                    }
                });
            }
        }
        Ok(Announcement { _answering: answering })
    }

    /// Resolves when NATS denies this node a subject, which it otherwise does in silence.
    pub async fn denied(&self) -> LinkError {
        self.denial_of("").await
    }

    /// Joins this in-process link to another process's, which runs [`Link::serve_leaf`] on the
    /// other end of `frames`. All traffic goes that way until the returned future ends with the
    /// connection; subscriptions carry on, before and after.
    pub fn join<F>(&self, frames: F) -> impl Future<Output = ()> + Send + use<F>
    where
        F: Stream<Item = Bytes> + Sink<Bytes> + Send + 'static,
    {
        leaf::join(self.broker().cloned(), self.0.status.clone(), frames)
    }

    /// Serves one process that has joined this link.
    pub async fn serve_leaf(&self, frames: impl Stream<Item = Bytes> + Sink<Bytes>) {
        match self.broker() {
            Some(broker) => leaf::serve(broker, frames).await,
            None => leaf::serve_over_nats(self, frames).await,
        }
    }

    fn broker(&self) -> Option<&Arc<Broker>> {
        match &self.0.transport {
            Transport::Memory(broker) => Some(broker),
            Transport::Nats(_) => None,
        }
    }

    async fn send(
        &self,
        subject: &str,
        reply: Option<String>,
        payload: Bytes,
    ) -> Result<(), LinkError> {
        match &self.0.transport {
            Transport::Nats(nats) => nats.send(subject, reply, payload).await,
            Transport::Memory(broker) => {
                broker.publish(Message {
                    subject: subject.into(),
                    payload,
                    reply,
                    no_responders: false,
                });
                Ok(())
            }
        }
    }

    async fn exchange(
        &self,
        subject: &str,
        send: impl Future<Output = Result<(), LinkError>>,
        pending: inbox::Pending,
        timeout: Duration,
    ) -> Result<Bytes, LinkError> {
        let mut status = self.status();
        let answer = async {
            send.await?;
            pending.answer().await
        };
        tokio::select! {
            biased;
            answer = tokio::time::timeout(timeout, answer) => answer.unwrap_or(Err(LinkError::TimedOut)),
            // The answer went with the old connection.
            _ = status.changed() => Err(LinkError::TimedOut),
            error = self.denial_of(subject) => Err(error),
        }
    }

    async fn denial_of(&self, subject: &str) -> LinkError {
        match &self.0.transport {
            Transport::Nats(nats) => nats.denied(subject).await,
            Transport::Memory(_) => std::future::pending().await,
        }
    }
}

impl Subscription {
    /// Safe to cancel.
    pub async fn next(&mut self) -> Option<Message> {
        match &mut self.0 {
            Source::Memory(subscriber) => subscriber.next().await,
            Source::Nats(subscriber) => subscriber.next().await,
        }
    }
}

impl DurableQueue {
    pub async fn next(&mut self) -> Option<(Bytes, Receipt)> {
        self.deliveries.recv().await
    }
}
