//! Matches answers to requests. async-nats has its own, but it takes only answers of one part.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use bytes::Bytes;
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;

use super::{LinkError, Message, Subscription};

type Waiting = Arc<Mutex<HashMap<String, oneshot::Sender<Message>>>>;

pub(super) struct Inbox {
    prefix: String,
    requests: AtomicU64,
    waiting: Waiting,
    _reader: AbortOnDropHandle<()>,
}

pub(super) struct Pending {
    pub subject: String,
    answer: oneshot::Receiver<Message>,
    waiting: Waiting,
}

/// The role is in the subject so that NATS permissions can keep one role from another's answers.
pub(super) fn prefix(role: &str) -> String {
    format!("_INBOX.{role}.{:016x}", rand::random::<u64>())
}

/// Whether `_INBOX.>` covers it. No permission covers a subject with an empty token.
pub(super) fn is_inbox(subject: &str) -> bool {
    subject.starts_with("_INBOX.") && !subject.split('.').any(str::is_empty)
}

impl Inbox {
    pub fn new(prefix: String, mut replies: Subscription) -> Self {
        let waiting = Waiting::default();
        let askers = waiting.clone();
        let reader = tokio::spawn(async move {
            while let Some(message) = replies.next().await {
                if let Some(asker) = askers.lock().unwrap().remove(&message.subject) {
                    let _ = asker.send(message);
                }
            }
        });
        Self {
            prefix,
            requests: AtomicU64::new(0),
            waiting,
            _reader: AbortOnDropHandle::new(reader),
        }
    }

    pub fn expect(&self) -> Pending {
        let subject = format!("{}.{}", self.prefix, self.requests.fetch_add(1, Ordering::Relaxed));
        let (asker, answer) = oneshot::channel();
        self.waiting.lock().unwrap().insert(subject.clone(), asker);
        Pending { subject, answer, waiting: self.waiting.clone() }
    }
}

impl Pending {
    pub async fn answer(mut self) -> Result<Bytes, LinkError> {
        match (&mut self.answer).await {
            Ok(message) if message.no_responders => Err(LinkError::NoResponders),
            Ok(message) => Ok(message.payload),
            Err(_) => Err(LinkError::TimedOut),
        }
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.waiting.lock().unwrap().remove(&self.subject);
    }
}
