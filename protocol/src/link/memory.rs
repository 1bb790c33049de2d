//! The in-process transport: a small broker with NATS's subjects and its no-responders answer.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use tokio::sync::mpsc;

use super::{
    Message,
    leaf::{Frame, Outgoing},
};

/// Messages that may wait for one subscriber, as on NATS.
pub(super) const BACKLOG: usize = 65_536;

#[derive(Default)]
pub(super) struct Broker(Mutex<Routes>);

#[derive(Default)]
struct Routes {
    next_id: u64,
    subscriptions: BTreeMap<u64, (String, Target)>,
    /// While this broker is joined to another, everything published goes there.
    hub: Option<mpsc::Sender<Outgoing>>,
}

pub(super) enum Target {
    Here(mpsc::Sender<Message>),
    /// A subscription of a joined process, by the id that it has there.
    Leaf(u64, mpsc::Sender<Outgoing>),
}

/// Keeps a subscription for as long as it lives.
pub(super) struct Registration {
    broker: Arc<Broker>,
    id: u64,
}

pub(super) struct Subscriber {
    messages: mpsc::Receiver<Message>,
    _registration: Registration,
}

impl Broker {
    pub fn subscribe(self: &Arc<Self>, pattern: &str) -> Subscriber {
        let (sender, messages) = mpsc::channel(BACKLOG);
        Subscriber { messages, _registration: self.register(pattern.into(), Target::Here(sender)) }
    }

    pub fn register(self: &Arc<Self>, pattern: String, target: Target) -> Registration {
        let mut routes = self.0.lock().unwrap();
        routes.next_id += 1;
        let id = routes.next_id;
        routes.tell_hub(Frame::Subscribe { id, pattern: pattern.clone() });
        routes.subscriptions.insert(id, (pattern, target));
        Registration { broker: self.clone(), id }
    }

    pub fn publish(&self, message: Message) {
        let routes = self.0.lock().unwrap();
        if routes.hub.is_some() {
            routes.tell_hub(Frame::carrying(None, message));
        } else if !routes.fan_out(&message)
            && let Some(subject) = message.reply
        {
            routes.fan_out(&Message {
                subject,
                payload: Bytes::new(),
                reply: None,
                no_responders: true,
            });
        }
    }

    /// Hands a message from the hub to the subscription that it is for.
    pub fn deliver(&self, id: u64, message: Message) {
        if let Some((_, target)) = self.0.lock().unwrap().subscriptions.get(&id) {
            target.send(message);
        }
    }

    pub fn set_hub(&self, hub: Option<mpsc::Sender<Outgoing>>) {
        let mut routes = self.0.lock().unwrap();
        routes.hub = hub;
        for (&id, (pattern, _)) in &routes.subscriptions {
            routes.tell_hub(Frame::Subscribe { id, pattern: pattern.clone() });
        }
    }

    pub async fn flush(&self) {
        let mut connections: Vec<mpsc::Sender<Outgoing>> = Vec::new();
        {
            let routes = self.0.lock().unwrap();
            connections.extend(routes.hub.clone());
            for (_, target) in routes.subscriptions.values() {
                if let Target::Leaf(_, leaf) = target
                    && !connections.iter().any(|known| known.same_channel(leaf))
                {
                    connections.push(leaf.clone());
                }
            }
        }
        for connection in connections {
            let (done, written) = tokio::sync::oneshot::channel();
            let _ = connection.try_send(Outgoing::Flush(done));
            let _ = written.await;
        }
    }
}

impl Routes {
    fn fan_out(&self, message: &Message) -> bool {
        let mut heard = false;
        for (pattern, target) in self.subscriptions.values() {
            if matches(pattern, &message.subject) {
                target.send(message.clone());
                heard = true;
            }
        }
        heard
    }

    fn tell_hub(&self, frame: Frame) {
        if let Some(hub) = &self.hub {
            let _ = hub.try_send(Outgoing::Frame(frame));
        }
    }
}

impl Target {
    /// Drops the message rather than wait, so that one stuck subscriber stalls nobody else.
    fn send(&self, message: Message) {
        match self {
            Self::Here(subscriber) => drop(subscriber.try_send(message)),
            Self::Leaf(id, leaf) => {
                drop(leaf.try_send(Outgoing::Frame(Frame::carrying(Some(*id), message))))
            }
        }
    }
}

impl Subscriber {
    pub async fn next(&mut self) -> Option<Message> {
        self.messages.recv().await
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut routes = self.broker.0.lock().unwrap();
        routes.subscriptions.remove(&self.id);
        routes.tell_hub(Frame::Unsubscribe { id: self.id });
    }
}

fn matches(pattern: &str, subject: &str) -> bool {
    let mut tokens = subject.split('.');
    for wanted in pattern.split('.') {
        match (wanted, tokens.next()) {
            (">", Some(_)) => return true,
            (_, Some(token)) if wanted == "*" || wanted == token => {}
            _ => return false,
        }
    }
    tokens.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn patterns_match_as_on_nats() {
        assert!(matches("a.*.c", "a.b.c") && matches("a.>", "a.b.c") && matches("a", "a"));
        assert!(!matches("a.>", "a") && !matches("a.*", "a.b.c") && !matches("a.b", "a"));
    }
}
