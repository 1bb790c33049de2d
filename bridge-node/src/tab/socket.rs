//! A tab's WebSocket, from its hello until it closes.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use tokio::{
    sync::{Semaphore, mpsc},
    time::{MissedTickBehavior, timeout},
};
use xsarena_protocol::{Supervised, supervise};

use super::{
    actor::{Input, TabActor, human_check},
    frames::{Command, Hello, Page, VERSION},
};
use crate::{
    Origin,
    adapters::Adapter,
    http::same_secret,
    node::Node,
    pool::{Profile, Seat},
};

/// Browsers answer pings even in a background tab, whose timers they slow down.
const PING_INTERVAL: Duration = Duration::from_secs(1);
const SILENCE_LIMIT: Duration = Duration::from_secs(10);
const QUEUED_FRAMES: usize = 16;
const MAX_SLOTS: u32 = 64;
const MAX_MODEL_NAME_BYTES: usize = 16 << 10;
/// The userscript then asks the person for the token.
const UNPAIRED: u16 = 4401;

type Closure = (u16, &'static str);

const GONE: Closure = (close_code::AWAY, "the connection ended");
const MALFORMED: Closure = (close_code::POLICY, "a malformed frame");

/// `greets` is whether the tab has said that it opens with a hello.
pub(crate) async fn serve(node: Arc<Node>, mut socket: WebSocket, site: Origin, greets: bool) {
    let (code, reason) = match greet(&node, &mut socket, greets).await {
        Ok(hello) => attend(&node, &mut socket, site.clone(), hello, !greets).await,
        Err(refusal) => refusal,
    };
    tracing::info!(%site, reason, "a tab left");
    let close = Message::Close(Some(CloseFrame { code, reason: reason.into() }));
    let _ = timeout(PING_INTERVAL, socket.send(close)).await;
}

async fn greet(node: &Node, socket: &mut WebSocket, greets: bool) -> Result<Hello, Closure> {
    let hello: Hello = if greets {
        let Ok(Some(Ok(Message::Text(first)))) = timeout(SILENCE_LIMIT, socket.recv()).await else {
            return Err((close_code::POLICY, "no hello came"));
        };
        let mismatch = (close_code::POLICY, "install this node's userscript again");
        serde_json::from_str(&first)
            .ok()
            .filter(|hello: &Hello| hello.version == VERSION)
            .ok_or(mismatch)?
    } else {
        // That script says nothing of its page, so a new connection is the only sign of the person.
        Hello {
            version: 0,
            adapter: Adapter::Lmarena,
            slots: 1,
            models: Vec::new(),
            token: None,
            session: None,
            page: Page::Visited,
        }
    };
    let paired = match &node.settings().pairing_token {
        Some(token) => same_secret(hello.token.as_deref(), token),
        None => node.is_loopback(),
    };
    let name_bytes: usize = hello.models.iter().map(|name| name.len() + 1).sum();
    if !paired {
        Err((UNPAIRED, "the pairing token is missing or wrong"))
    } else if !(1..=MAX_SLOTS).contains(&hello.slots) || name_bytes > MAX_MODEL_NAME_BYTES {
        Err((close_code::POLICY, "a tab has 1 to 64 slots, and at most 16 KiB of model names"))
    } else {
        Ok(hello)
    }
}

async fn attend(
    node: &Arc<Node>,
    socket: &mut WebSocket,
    site: Origin,
    hello: Hello,
    original: bool,
) -> Closure {
    let Hello { adapter, slots, models, session, page, .. } = hello;
    let profile = Profile { id: node.next_tab_id(), site, adapter, original, slots, models };
    // Room for a request and a cancellation in every slot.
    let (to_tab, outgoing) = mpsc::channel(2 * slots as usize + QUEUED_FRAMES);
    let tab = TabActor { node: node.clone(), profile: profile.clone(), to_tab };
    let Ok(actor) = supervise("tab", move || (tab.clone(), ())).await else {
        return (close_code::ERROR, "the tab's actor did not start");
    };
    tracing::info!(tab = profile.id, site = %profile.site, adapter = adapter.name(), "a tab connected");
    node.edit(|pool| {
        match page {
            Page::Challenge => {
                pool.holds.ask_for_person(profile.site.as_str(), human_check(&profile))
            }
            Page::Visited => pool.holds.person_came(profile.site.as_str()),
            Page::Unattended => {}
        }
        let (profile, actor) = (profile.clone(), actor.clone());
        pool.seats.insert(
            profile.id,
            Seat { profile, actor, session, trouble: None, busy: 0, api_busy: 0 },
        );
    });
    let closure = tokio::select! {
        closure = pump(node, socket, &profile, &actor, outgoing) => closure,
        _ = actor.ended() => (close_code::ERROR, "the tab's actor kept failing"),
        () = node.closing.cancelled() => (close_code::RESTART, "the node is stopping"),
    };
    node.edit(|pool| pool.seats.remove(&profile.id));
    actor.stop().await;
    closure
}

async fn pump(
    node: &Node,
    socket: &mut WebSocket,
    profile: &Profile,
    actor: &Supervised<Input>,
    mut outgoing: mpsc::Receiver<String>,
) -> Closure {
    let mailbox = Arc::new(Semaphore::new(QUEUED_FRAMES));
    let mut ticks = tokio::time::interval(PING_INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut heard, mut shown) = (Instant::now(), None);
    let closure = loop {
        let message = tokio::select! {
            received = socket.recv() => {
                heard = Instant::now();
                let frame = match received {
                    Some(Ok(Message::Text(text))) => serde_json::from_str(&text).ok(),
                    Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
                    Some(Ok(Message::Binary(_))) => None,
                    Some(Ok(Message::Close(_)) | Err(_)) | None => break GONE,
                };
                let Some(frame) = frame else { break MALFORMED };
                let Ok(permit) = mailbox.clone().acquire_owned().await else { break GONE };
                actor.send(Input::Frame(frame, permit));
                continue;
            }
            Some(frame) = outgoing.recv() => Message::text(frame),
            _ = ticks.tick() => {
                if heard.elapsed() > SILENCE_LIMIT {
                    break (close_code::AWAY, "the tab stopped answering");
                }
                actor.send(Input::Tick);
                let status = status(node, profile);
                if let Some(changed) = status.clone().filter(|_| status != shown) {
                    actor.send(Input::Tell(changed));
                }
                shown = status;
                Message::Ping(Default::default())
            }
        };
        if !matches!(timeout(SILENCE_LIMIT, socket.send(message)).await, Ok(Ok(()))) {
            break GONE;
        }
    };
    // The tab's last frames, which may complete a reply, are handled before its actor stops.
    let _ = timeout(PING_INTERVAL, mailbox.acquire_many(QUEUED_FRAMES as u32)).await;
    closure
}

fn status(node: &Node, profile: &Profile) -> Option<Command> {
    let pool = node.pool();
    let (state, detail) =
        pool.status(pool.seats.get(&profile.id)?, &node.settings(), Instant::now());
    Some(Command::Status { tab: profile.id.to_string(), state, detail })
}
