//! One coordinator to a NATS. There is no timed lock to delay a restart: a newcomer asks whether
//! another answers, and of two that meet later, the one that has been connected longer stays.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xsarena_protocol::{Link, LinkError, NodeId, Role, Subscription, hostname, subjects, wire};

/// A machine that lost power keeps its subscription for minutes, and must not block its restart.
const ANSWER_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Serialize, Deserialize)]
struct Claim {
    id: NodeId,
    host: String,
    connected_at: Timestamp,
}

pub(crate) struct Leader {
    link: Link,
    claim: Claim,
    questions: Subscription,
    heartbeats: Subscription,
}

impl Leader {
    /// The error names the coordinator that is there already.
    pub async fn claim(link: &Link, id: &NodeId) -> Result<Result<Self, String>, LinkError> {
        let claim = Claim { id: id.clone(), host: hostname(), connected_at: Timestamp::now() };
        if let Some(rival) = ask(link, &claim).await? {
            return Ok(Err(refusal(link, &rival)));
        }
        let questions = link.subscribe(subjects::WHO_LEADS).await?;
        let heartbeats = link.subscribe("xsarena.nodes.coordinator.*").await?;
        Ok(Ok(Self { link: link.clone(), claim, questions, heartbeats }))
    }

    /// Answers others, and resolves with the reason if this coordinator must stand down.
    pub async fn hold(mut self) -> String {
        let (mut status, own) =
            (self.link.status(), subjects::node(Role::Coordinator, &self.claim.id));
        // Asked on the side, since the rival may be asking at the same moment.
        let mut inquiries = tokio::task::JoinSet::new();
        loop {
            tokio::select! {
                biased;
                Ok(()) = status.changed() => self.claim.connected_at = Timestamp::now(),
                Some(question) = self.questions.next() => {
                    if !wire::decode::<Claim>(&question.payload).is_ok_and(|asker| asker.id == self.claim.id) {
                        self.link.respond(&question, wire::encode(&self.claim)).await;
                    }
                }
                Some(heartbeat) = self.heartbeats.next() => {
                    if heartbeat.subject != own && inquiries.is_empty() {
                        let (link, claim) = (self.link.clone(), self.claim.clone());
                        inquiries.spawn(async move { ask(&link, &claim).await });
                    }
                }
                Some(answer) = inquiries.join_next() => {
                    if let Ok(Ok(Some(rival))) = answer
                        && (rival.connected_at, &rival.id) < (self.claim.connected_at, &self.claim.id)
                    {
                        return refusal(&self.link, &rival);
                    }
                }
            }
        }
    }
}

async fn ask(link: &Link, claim: &Claim) -> Result<Option<Claim>, LinkError> {
    match link.request(subjects::WHO_LEADS, wire::encode(claim), ANSWER_TIME).await {
        Ok(answer) => Ok(wire::decode(&answer).ok()),
        Err(LinkError::NoResponders | LinkError::TimedOut) => Ok(None),
        Err(error) => Err(error),
    }
}

fn refusal(link: &Link, rival: &Claim) -> String {
    let place = link.address().unwrap_or("this link");
    format!("another coordinator, {} on host {}, is already serving {place}", rival.id, rival.host)
}
