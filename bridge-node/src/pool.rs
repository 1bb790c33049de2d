//! The tabs of a node, and which of them may take a call. No I/O and no clock.

use std::{collections::BTreeMap, time::Instant};

use xsarena_protocol::{Supervised, Tab, TabState, bridge::Chat};

use crate::{
    Origin, Session, Settings,
    adapters::Adapter,
    holds::{Hold, Holds},
    tab::Input,
};

const PRESS_RETRY: &str = "open a chat in this tab and press Retry on one of its replies";

pub(crate) type TabId = u32;

#[derive(Default)]
pub(crate) struct Pool {
    pub seats: BTreeMap<TabId, Seat>,
    pub holds: Holds,
    pub draining: bool,
    /// Ids that were posted to the node. Like those in the settings, they serve a tab with none.
    pub shared_session: Option<Session>,
}

/// What does not change while a tab is connected.
#[derive(Clone)]
pub(crate) struct Profile {
    pub id: TabId,
    pub site: Origin,
    pub adapter: Adapter,
    /// The original project's userscript, which has no hello and cannot cancel.
    pub original: bool,
    pub slots: u32,
    pub models: Vec<String>,
}

pub(crate) struct Seat {
    pub profile: Profile,
    pub actor: Supervised<Input>,
    pub session: Option<Session>,
    /// Why the site turned this tab away, until the person has seen to it.
    pub trouble: Option<String>,
    pub busy: u32,
    /// The part of `busy` that the coordinator does not know of.
    pub api_busy: u32,
}

pub(crate) struct Ask {
    pub chat: Chat,
    /// The coordinator's choice. The node's own API takes any tab.
    pub tab: Option<TabId>,
    pub session: Option<Session>,
}

/// Why a call cannot start. Where tabs differ, the earliest variant is the one reported.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Obstacle {
    Busy,
    Held(Hold),
    NeedsSetup(String),
    /// An LMArena tab with no ids for this call.
    NoChat,
    UnknownModel,
    NoTab,
    Draining,
}

impl Seat {
    /// New ids also mend whatever was wrong with the old ones.
    pub fn adopt(&mut self, session: Session) {
        self.session = Some(session);
        self.trouble = None;
    }
}

impl Pool {
    /// The least busy tab that can serve `ask`, with the ids that it should use.
    pub fn choose(
        &self,
        ask: &Ask,
        settings: &Settings,
        now: Instant,
    ) -> Result<(&Seat, Option<Session>), Obstacle> {
        if self.draining {
            return Err(Obstacle::Draining);
        }
        let seats =
            self.seats.values().filter(|seat| ask.tab.is_none_or(|id| id == seat.profile.id));
        let tried = seats.map(|seat| Ok((seat, self.admit(seat, ask, settings, now)?)));
        let rank = |tried: &Result<(&Seat, _), Obstacle>| {
            tried.as_ref().map(|(seat, _)| seat.busy).map_err(Clone::clone)
        };
        tried.min_by_key(rank).unwrap_or(Err(Obstacle::NoTab))
    }

    /// What a tab's badge shows.
    pub fn status(
        &self,
        seat: &Seat,
        settings: &Settings,
        now: Instant,
    ) -> (TabState, Option<String>) {
        self.status_under(self.holds.any(seat.profile.site.as_str(), now), seat, settings)
    }

    /// What the cluster is told. A held site with no tab left appears as a tab with no slots.
    pub fn tabs(&self, settings: &Settings, now: Instant) -> Vec<Tab> {
        let connected = self.seats.values().map(|seat| {
            let Profile { id, site, adapter, slots, .. } = &seat.profile;
            let (state, detail) =
                self.status_under(self.holds.own(site.as_str(), now), seat, settings);
            Tab {
                id: id.to_string(),
                site: site.to_string(),
                adapter: adapter.name().into(),
                models: self.models(seat, settings).cloned().collect(),
                slots: *slots,
                free: slots.saturating_sub(seat.busy),
                api_busy: seat.api_busy,
                state,
                detail,
            }
        });
        let has_tab =
            |site: &str| self.seats.values().any(|seat| seat.profile.site.as_str() == site);
        let closed = self.holds.sites().enumerate().filter(|(_, site)| !has_tab(site));
        let closed = closed.filter_map(|(n, site)| {
            let (state, detail) = self.holds.own(site, now)?.status();
            Some(Tab {
                id: format!("closed-{n}"),
                site: site.into(),
                adapter: String::new(),
                models: Vec::new(),
                slots: 0,
                free: 0,
                api_busy: 0,
                state,
                detail,
            })
        });
        connected.chain(closed).collect()
    }

    pub fn busy(&self) -> u32 {
        self.seats.values().map(|seat| seat.busy).sum()
    }

    pub fn fallback_session<'a>(&'a self, settings: &'a Settings) -> Option<&'a Session> {
        self.shared_session.as_ref().or(settings.session.as_ref())
    }

    fn admit(
        &self,
        seat: &Seat,
        ask: &Ask,
        settings: &Settings,
        now: Instant,
    ) -> Result<Option<Session>, Obstacle> {
        let mut models = self.models(seat, settings).peekable();
        if let Some(wanted) = &ask.chat.model
            && models.peek().is_some()
            && !models.any(|name| name == wanted)
        {
            return Err(Obstacle::UnknownModel);
        }
        if let Some(hold) = self.holds.any(seat.profile.site.as_str(), now) {
            return Err(Obstacle::Held(hold));
        }
        if let Some(trouble) = &seat.trouble {
            return Err(Obstacle::NeedsSetup(trouble.clone()));
        }
        let session = self.session_for(seat, ask, settings);
        if seat.profile.adapter == Adapter::Lmarena && session.is_none() {
            return Err(Obstacle::NoChat);
        }
        if seat.busy >= seat.profile.slots { Err(Obstacle::Busy) } else { Ok(session.cloned()) }
    }

    /// Ids belong to one sign-in, so a tab's own come first, unless only another chat has the model.
    fn session_for<'a>(
        &'a self,
        seat: &'a Seat,
        ask: &'a Ask,
        settings: &'a Settings,
    ) -> Option<&'a Session> {
        let model = ask.chat.model.as_deref().unwrap_or_default();
        let chats = settings.model_sessions.get(model).filter(|chats| !chats.is_empty());
        // Tabs get different chats where there are several, since a chat takes one request at a time.
        let mapped = chats.map(|chats| &chats[seat.profile.id as usize % chats.len()]);
        let own = seat
            .session
            .as_ref()
            .filter(|_| mapped.is_none() || settings.model_ids.contains_key(model));
        own.or(ask.session.as_ref()).or(mapped).or(self.fallback_session(settings))
    }

    /// None means any.
    fn models<'a>(
        &self,
        seat: &'a Seat,
        settings: &'a Settings,
    ) -> impl Iterator<Item = &'a String> {
        let from_files = seat.profile.adapter == Adapter::Lmarena && seat.profile.models.is_empty();
        let mapped =
            settings.model_sessions.keys().filter(|name| !settings.model_ids.contains_key(*name));
        let listed = settings.model_ids.keys().chain(mapped).take_while(move |_| from_files);
        seat.profile.models.iter().chain(listed)
    }

    fn status_under(
        &self,
        hold: Option<Hold>,
        seat: &Seat,
        settings: &Settings,
    ) -> (TabState, Option<String>) {
        let has_ids = seat.profile.adapter != Adapter::Lmarena
            || seat.session.is_some()
            || self.fallback_session(settings).is_some()
            || !settings.model_sessions.is_empty();
        match (hold, &seat.trouble) {
            (Some(hold), _) => hold.status(),
            (None, Some(trouble)) => (TabState::NeedsSetup, Some(trouble.clone())),
            (None, None) if !has_ids => (TabState::NeedsSetup, Some(PRESS_RETRY.into())),
            (None, None) => (TabState::Ready, None),
        }
    }
}
