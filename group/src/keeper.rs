//! The leader's care of the membership: it admits whoever is heard, keeps three voters, and does
//! what an operator asks.

use std::{collections::BTreeSet, time::Duration};

use openraft::{BasicNode, ChangeMembers};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep, timeout};
use xsarena_protocol::{Client, ClientError, Link, Refusal, subjects, wire};

use crate::{Group, GroupMember, MemberId, Standing, replay::Command, roster::REPORT_EVERY};

const VOTERS: usize = 3;
/// A spare takes the vote of a member that has been silent this long.
const REPLACED_AFTER: Duration = Duration::from_secs(3);
/// A silent spare is struck off. If it comes back, it is admitted again.
const DROPPED_AFTER: Duration = Duration::from_secs(10);
/// Under load nobody is ever wholly caught up.
const CLOSE_ENOUGH: u64 = 64;
const PATIENCE: Duration = Duration::from_secs(5);

/// What an operator asks of the leader. The answer is the id of the member concerned.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GroupRequest {
    Remove(MemberId),
    /// From this leader, which makes it safe to repeat.
    HandOver(MemberId),
}

enum Change {
    Admit(MemberId, String),
    Voters(BTreeSet<MemberId>),
    StrikeOff(MemberId),
}

impl GroupRequest {
    /// Asks until a leader answers, since either request may bring an election.
    pub async fn send(self, link: &Link) -> Result<MemberId, ClientError> {
        let client = Client::new(link.clone(), 2 * PATIENCE);
        client.exchange_on(subjects::GROUP_API, wire::encode(&self)).await
    }
}

impl Group {
    /// The voter that is best placed to lead next.
    pub fn successor(&self) -> Result<MemberId, Refusal> {
        let able = self.members().into_iter().filter(|it| it.id != self.id() && is_able_voter(it));
        let best = able.min_by_key(|member| member.lag).map(|member| member.id);
        best.ok_or_else(|| Refusal::Conflict("no other voter is heard and caught up".into()))
    }

    /// Gives the new leader, once it is heard to lead.
    pub async fn hand_over(&self) -> Result<MemberId, Refusal> {
        self.raft().trigger().transfer_leader(self.successor()?).await.map_err(unavailable)?;
        let another_leads = async {
            loop {
                let mut members = self.members().into_iter();
                if let Some(leader) = members.find(|it| it.leader && it.id != self.id()) {
                    return leader.id;
                }
                sleep(Duration::from_millis(10)).await;
            }
        };
        timeout(PATIENCE, another_leads).await.map_err(|_| unavailable("nobody took the lead"))
    }

    pub async fn remove(&self, id: MemberId) -> Result<MemberId, Refusal> {
        let is_listed = || self.listed().iter().any(|member| member.id == id);
        if !is_listed() && !self.mark().former.contains(&id) {
            return Err(Refusal::Invalid(format!("no member of the group has the id {id}")));
        }
        let members = self.members();
        let left = Vec::from_iter(members.iter().filter(|it| it.voter && it.id != id));
        if left.iter().filter(|voter| voter.heard).count() * 2 <= left.len() {
            return Err(Refusal::Conflict(format!(
                "without {id} the group would have no majority; start another member first"
            )));
        }
        self.propose(Command::Remove(id)).await.map_err(unavailable)?;
        let gone = async {
            while self.mark().membership.get_node(&id).is_some() {
                sleep(Duration::from_millis(10)).await;
            }
        };
        timeout(PATIENCE, gone).await.map_err(|_| unavailable("the member has not left yet"))?;
        Ok(id)
    }

    pub(crate) async fn keep_members(self) {
        let began = Instant::now();
        loop {
            sleep(REPORT_EVERY / 3).await;
            if !matches!(*self.standing().borrow(), Standing::Leading(_)) {
                continue;
            }
            if let Some(change) = self.next_change(began) {
                // What fails is decided afresh, by whoever leads then.
                let _ = timeout(PATIENCE, self.make(change)).await;
            }
        }
    }

    fn next_change(&self, began: Instant) -> Option<Change> {
        // A leader fell in the middle of a change.
        if let [_, .., wanted] = &self.metrics().membership_config.get_joint_config()[..] {
            return Some(Change::Voters(wanted.clone()));
        }
        let (listed, removed) = (self.listed(), self.mark().removed);
        let roster = self.roster();
        let silence = |id| roster.last_heard(id).unwrap_or(began).elapsed();
        let voters = listed.iter().filter(|member| member.voter).map(|member| member.id);
        let mut voters = BTreeSet::from_iter(voters);
        if let Some(unwanted) = removed.iter().find(|id| voters.contains(id)) {
            voters.remove(unwanted);
            return Some(Change::Voters(voters));
        }
        let spares = || listed.iter().filter(|member| !member.voter);
        let is_gone = |id| removed.contains(&id) || silence(id) > DROPPED_AFTER;
        if let Some(spare) = spares().find(|spare| is_gone(spare.id)) {
            return Some(Change::StrikeOff(spare.id));
        }
        let is_new = |id| !removed.contains(&id) && listed.iter().all(|member| member.id != id);
        if let Some(newcomer) = roster.fresh().find(|report| is_new(report.id)) {
            return Some(Change::Admit(newcomer.id, newcomer.host.clone()));
        }
        let is_heard = |id| roster.fresh().any(|report| report.id == id);
        let spare = spares().find(|spare| is_heard(spare.id) && is_close(spare.lag))?;
        if voters.len() >= VOTERS {
            let lost = *voters.iter().find(|&&id| silence(id) > REPLACED_AFTER)?;
            voters.remove(&lost);
        }
        voters.insert(spare.id);
        Some(Change::Voters(voters))
    }

    async fn make(&self, change: Change) {
        let raft = self.raft();
        let (outcome, news) = match change {
            Change::Admit(id, host) => {
                let outcome = raft.add_learner(id, BasicNode::new(host), false).await;
                (outcome, format!("{id} has joined the group, and is catching up"))
            }
            Change::Voters(ids) => {
                let names = Vec::from_iter(ids.iter().map(MemberId::to_string)).join(", ");
                let outcome = raft.change_membership(ids, false).await;
                (outcome, format!("the group's voters are now {names}"))
            }
            Change::StrikeOff(id) => {
                let change = ChangeMembers::RemoveNodes([id].into());
                (raft.change_membership(change, false).await, format!("{id} has left the group"))
            }
        };
        match outcome {
            Ok(_) => tracing::info!("{news}"),
            Err(error) => tracing::debug!(%error, "the group's members did not change"),
        }
    }
}

fn is_able_voter(member: &GroupMember) -> bool {
    member.voter && member.heard && is_close(member.lag)
}

fn is_close(lag: Option<u64>) -> bool {
    lag.is_some_and(|lag| lag <= CLOSE_ENOUGH)
}

fn unavailable(cause: impl ToString) -> Refusal {
    Refusal::Unavailable(cause.to_string())
}
