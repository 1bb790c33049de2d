//! Sites that have said stop. A hold covers every tab of its site, and outlives the tab that met it.

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use xsarena_protocol::{Advert, NodeId, NodeState, TabState};

/// A node that has been quiet for this long no longer speaks for a site.
const PEER_SILENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Holds {
    sites: BTreeMap<String, Site>,
    peers: HashMap<NodeId, Peer>,
}

#[derive(Default)]
struct Site {
    limited_until: Option<Instant>,
    /// What the person is told.
    check: Option<String>,
    /// Since the last good reply.
    reloaded: bool,
}

struct Peer {
    heard: Instant,
    holds: HashMap<String, Hold>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hold {
    NeedsYou {
        detail: String,
    },
    /// `left` is unknown when another node met the limit.
    Limited {
        detail: String,
        left: Option<Duration>,
    },
}

impl Hold {
    pub fn status(&self) -> (TabState, Option<String>) {
        match self {
            Self::NeedsYou { detail } => (TabState::NeedsYou, Some(detail.clone())),
            Self::Limited { detail, .. } => (TabState::Limited, Some(detail.clone())),
        }
    }
}

impl Holds {
    /// The hold that this node met itself. Only these are advertised, or nodes would echo each other.
    pub fn own(&self, site: &str, now: Instant) -> Option<Hold> {
        let held = self.sites.get(site)?;
        if let Some(detail) = held.check.clone() {
            return Some(Hold::NeedsYou { detail });
        }
        let left = held.limited_until.filter(|&until| until > now)? - now;
        let detail =
            format!("{site} asked for a wait, which ends in {} s", left.as_secs_f64().ceil());
        Some(Hold::Limited { detail, left: Some(left) })
    }

    pub fn any(&self, site: &str, now: Instant) -> Option<Hold> {
        self.own(site, now).or_else(|| {
            let peers = self.peers.values().filter(|peer| now < peer.heard + PEER_SILENCE);
            peers.filter_map(|peer| peer.holds.get(site)).min().cloned()
        })
    }

    pub fn sites(&self) -> impl Iterator<Item = &str> {
        self.sites.keys().map(String::as_str)
    }

    pub fn next_release(&self, now: Instant) -> Option<Instant> {
        self.sites.values().filter_map(|site| site.limited_until).filter(|&until| until > now).min()
    }

    pub fn limit(&mut self, site: &str, until: Instant) {
        let limited_until = &mut self.site(site).limited_until;
        *limited_until = Some(until).max(*limited_until);
    }

    pub fn ask_for_person(&mut self, site: &str, detail: String) {
        self.site(site).check.get_or_insert(detail);
    }

    /// True once between good replies.
    pub fn may_reload(&mut self, site: &str) -> bool {
        !std::mem::replace(&mut self.site(site).reloaded, true)
    }

    /// Ends a human check. Nothing ends a wait early.
    pub fn person_came(&mut self, site: &str) {
        self.site(site).check = None;
    }

    pub fn person_came_everywhere(&mut self) {
        self.sites.values_mut().for_each(|site| site.check = None);
    }

    pub fn answered(&mut self, site: &str) {
        self.site(site).reloaded = false;
    }

    /// Takes in another node's advert, and says whether its holds have changed.
    pub fn hear(&mut self, advert: Advert, now: Instant) -> bool {
        self.peers.retain(|_, peer| now < peer.heard + PEER_SILENCE);
        let tabs = advert.tabs.into_iter().filter(|_| advert.state != NodeState::Stopped);
        let holds: HashMap<_, _> = tabs
            .filter_map(|tab| {
                let detail = format!("on node {}: {}", advert.id, tab.detail?);
                match tab.state {
                    TabState::NeedsYou => Some((tab.site, Hold::NeedsYou { detail })),
                    TabState::Limited => Some((tab.site, Hold::Limited { detail, left: None })),
                    TabState::Ready | TabState::NeedsSetup => None,
                }
            })
            .collect();
        let held_before = self.peers.get(&advert.id).map_or(0, |peer| peer.holds.len());
        let changed = held_before != holds.len();
        self.peers.insert(advert.id, Peer { heard: now, holds });
        changed
    }

    fn site(&mut self, site: &str) -> &mut Site {
        self.sites.entry(site.into()).or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_never_shortened() {
        let (mut holds, now, second) = (Holds::default(), Instant::now(), Duration::from_secs(1));
        holds.limit("a", now + 9 * second);
        holds.limit("a", now + second);
        holds.person_came("a");
        assert!(matches!(holds.any("a", now + 8 * second), Some(Hold::Limited { .. })));
        assert_eq!((holds.any("a", now + 9 * second), holds.any("b", now)), (None, None));
    }
}
