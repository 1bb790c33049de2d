//! The actor of one tab. It alone knows that tab's requests, so no other tab can answer them.

use std::{collections::HashMap, sync::Arc, time::Instant};

use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use xsarena_protocol::{
    Finish,
    bridge::{Piece, TabFailure},
};

use super::{
    frames::{Command, Data, Event, FromTab},
    refusal::{Meaning, Refusal},
};
use crate::{
    adapters::{Adapter, End, Parser},
    feed::Feed,
    node::{Node, Slot},
    pool::{Profile, Seat},
};

const MAX_ERROR_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub(super) struct TabActor {
    pub node: Arc<Node>,
    pub profile: Profile,
    pub to_tab: mpsc::Sender<String>,
}

pub(crate) enum Input {
    Start {
        request_id: String,
        frame: String,
        slot: Slot,
        feed: Feed,
    },
    Cancel(String),
    /// The permit bounds the mailbox.
    Frame(FromTab, OwnedSemaphorePermit),
    Tell(Command),
    Tick,
}

pub(super) struct Call {
    /// First, so that it is free by the time that the reader hears of the end.
    slot: Slot,
    /// `None` once the reader has left a request that the tab cannot cancel.
    feed: Option<Feed>,
    parser: Parser,
    progressed: Instant,
}

type Calls = HashMap<String, Call>;

impl Actor for TabActor {
    type Msg = Input;
    type State = Calls;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Input>, (): ()) -> Result<Calls, ActorProcessingErr> {
        Ok(Calls::new())
    }

    async fn handle(
        &self,
        _: ActorRef<Input>,
        input: Input,
        calls: &mut Calls,
    ) -> Result<(), ActorProcessingErr> {
        match input {
            Input::Start { request_id, frame, slot, feed } => {
                if self.to_tab.try_send(frame).is_ok() {
                    let (parser, progressed) = (Parser::new(self.profile.adapter), Instant::now());
                    calls.insert(request_id, Call { slot, feed: Some(feed), parser, progressed });
                }
            }
            Input::Cancel(id) => self.abandon(calls, &id, "was cancelled"),
            Input::Frame(frame, _permit) => self.receive(calls, frame),
            Input::Tell(command) => self.tell(&command),
            Input::Tick => self.end_silent_calls(calls),
        }
        Ok(())
    }
}

impl TabActor {
    fn receive(&self, calls: &mut Calls, frame: FromTab) {
        match frame {
            FromTab::Data { request_id, data: Data::Piece(piece) } => {
                let over = self.profile.original && piece == "[DONE]";
                self.read(calls, &request_id, (!over).then_some(&piece));
            }
            FromTab::Event(Event::Done { request_id }) => self.read(calls, &request_id, None),
            FromTab::Data { request_id, data: Data::Failed { error, status, retry_after } } => {
                // Even for a call that is over: the site has still said stop.
                let failure = self.refused(Refusal::new(status, error, retry_after));
                self.end(calls, &request_id, Piece::Failed(failure));
            }
            FromTab::Event(Event::Captured { session }) => {
                self.edit_seat(|seat| seat.adopt(session));
            }
            FromTab::Event(Event::Attended) => {
                self.node.edit(|pool| pool.holds.person_came(self.profile.site.as_str()));
                self.edit_seat(|seat| seat.trouble = None);
            }
        }
    }

    /// `None` is the end of the response.
    fn read(&self, calls: &mut Calls, id: &str, piece: Option<&String>) {
        let Some(call) = calls.get_mut(id) else { return };
        if piece.is_some() && call.feed.as_ref().is_some_and(Feed::is_backed_up) {
            return self.abandon(calls, id, "was not read fast enough");
        }
        let mut emit = |text: &str| {
            call.progressed = Instant::now();
            self.node.metrics.text_bytes.inc_by(text.len() as u64);
            call.feed.iter().for_each(|feed| feed.write(text));
        };
        let end = match piece {
            Some(piece) => call.parser.push(piece.as_bytes(), &mut emit),
            None => Some(call.parser.close(&mut emit)),
        };
        let last = match end {
            None => return,
            Some(End::Done { finish, usage }) => {
                self.node.pool().holds.answered(self.profile.site.as_str());
                Piece::Done { finish, usage }
            }
            Some(End::Error(body)) => {
                Piece::Failed(self.refused(Refusal::new(Some(200), body, None)))
            }
            Some(End::Broken(what)) => Piece::Failed(self.broken(what)),
        };
        self.end(calls, id, last);
    }

    fn end(&self, calls: &mut Calls, id: &str, last: Piece) {
        let Some(Call { slot, feed, .. }) = calls.remove(id) else { return };
        drop(slot);
        if let Piece::Failed(failure) = &last {
            self.node.metrics.count(failure);
        }
        // A reply that the node cut at its own limit is still coming.
        if !matches!(last, Piece::Done { finish: Finish::Stop, .. }) {
            self.tell(&Command::Cancel { request_id: id.into() });
        }
        if let Some(feed) = feed {
            feed.end(last);
        }
    }

    fn abandon(&self, calls: &mut Calls, id: &str, why: &str) {
        let last = Piece::Failed(TabFailure::Broken { message: format!("the reply {why}") });
        match calls.get_mut(id) {
            // That tab is still busy with the request, whatever we do.
            Some(call) if self.profile.original => {
                call.slot.hide_from_coordinator();
                if let Some(feed) = call.feed.take() {
                    feed.end(last);
                }
            }
            _ => self.end(calls, id, last),
        }
    }

    fn end_silent_calls(&self, calls: &mut Calls) {
        let limit = self.node.settings().silence_limit;
        let silent = calls.iter().filter(|(_, call)| call.progressed.elapsed() > limit);
        for id in silent.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            let failure = self.broken(&format!("sent no text for {limit:?}"));
            self.end(calls, &id, Piece::Failed(failure));
        }
    }

    /// Does what the site asks, and returns what the caller is told.
    fn refused(&self, mut refusal: Refusal) -> TabFailure {
        let (settings, site) = (self.node.settings(), self.profile.site.as_str());
        let meaning = refusal.meaning(self.profile.adapter, &settings.challenge_patterns);
        refusal.body.truncate(refusal.body.floor_char_boundary(MAX_ERROR_BYTES));
        let limit = |wait| self.node.edit(|pool| pool.holds.limit(site, Instant::now() + wait));
        match meaning {
            Meaning::HumanCheck => {
                if refusal.status == Some(429) {
                    limit(refusal.wait());
                }
                let message = human_check(&self.profile);
                tracing::warn!(tab = self.profile.id, site, "{message}");
                self.node.edit(|pool| pool.holds.ask_for_person(site, message.clone()));
                if settings.reload_on_challenge && self.node.pool().holds.may_reload(site) {
                    self.tell(&Command::Refresh);
                }
                TabFailure::Unavailable { message }
            }
            Meaning::Wait(wait) => {
                limit(wait);
                tracing::info!(tab = self.profile.id, site, ?wait, "the site asked for a wait");
                let message = format!("{site} asked for a wait of {wait:?}");
                TabFailure::Limited { message, after_ms: wait.as_millis() as u64 }
            }
            Meaning::SignedOut => {
                let message = match self.profile.adapter {
                    Adapter::Lmarena => format!(
                        "{site} does not know this chat: sign in, and press Retry in a chat"
                    ),
                    Adapter::Openai => {
                        format!("{site} wants a sign-in: sign in, and reload the tab")
                    }
                };
                tracing::warn!(tab = self.profile.id, "{message}");
                self.edit_seat(|seat| seat.trouble = Some(message.clone()));
                TabFailure::Unavailable { message }
            }
            Meaning::Offline => {
                let cause: String = refusal.body.chars().take(200).collect();
                self.broken(&format!("could not be reached from its tab: {cause}"))
            }
            Meaning::Other(status) => {
                TabFailure::Refused { site: site.into(), status, body: refusal.body }
            }
        }
    }

    fn edit_seat(&self, change: impl FnOnce(&mut Seat)) {
        self.node.edit_seat(self.profile.id, change);
    }

    fn broken(&self, what: &str) -> TabFailure {
        TabFailure::Broken { message: format!("{} {what}", self.profile.site) }
    }

    fn tell(&self, command: &Command) {
        if !self.profile.original || command.original_knows() {
            // A tab that reads nothing is about to be dropped anyway.
            let _ = self.to_tab.try_send(command.frame());
        }
    }
}

pub(super) fn human_check(profile: &Profile) -> String {
    let caveat = match profile.adapter {
        Adapter::Lmarena => {
            ". LMArena may refuse every scripted request; if this comes back, use --backend openrouter or openai"
        }
        Adapter::Openai => "",
    };
    format!("the site wants a human check: deal with it in its tab, then reload the tab{caveat}")
}
