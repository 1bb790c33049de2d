//! `POST /v1/chat/completions`.

use std::{
    collections::VecDeque,
    convert::Infallible,
    sync::{Arc, Mutex, PoisonError},
    time::Instant,
};

use axum::{
    Extension, Json,
    body::Body,
    extract::{FromRequest, Request, State},
    http::header::{CACHE_CONTROL, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures_util::stream;
use serde_json::{Value, json};
use xsarena_protocol::{Finish, HEARTBEAT, Usage, bridge::Piece};

use super::{
    Shared,
    error::ApiError,
    request::{CHATS_OWN_MODEL, ChatRequest},
};
use crate::{
    Settings,
    feed::Reply,
    node::Node,
    pool::{Ask, Obstacle},
};

/// Bounds the requests in progress, and their rate.
#[derive(Default)]
pub(super) struct Gate {
    recent: Mutex<VecDeque<Instant>>,
    /// Each request in progress holds a clone.
    channels: Arc<()>,
}

/// One reply on its way to a client. Dropping it, as a disconnection does, cancels the request.
struct Answer {
    reply: Reply,
    id: String,
    created: i64,
    model: String,
    _channel: Arc<()>,
}

pub(super) async fn complete(
    State(node): Shared,
    Extension(gate): Extension<Arc<Gate>>,
    request: Request,
) -> Result<Response, ApiError> {
    let _channel = gate.pass(&node.settings())?;
    let body = Bytes::from_request(request, &()).await;
    let body = body.map_err(|refusal| {
        ApiError::new(refusal.status(), "invalid_request", refusal.body_text())
    })?;
    let request: ChatRequest = serde_json::from_slice(&body).map_err(ApiError::invalid)?;
    let (streams, wants_usage) = (request.streams(), request.wants_usage());
    let ask = request.into_ask()?;
    let answer = Answer {
        reply: wait_for_tab(&node, &ask).await?,
        id: format!("chatcmpl-{:016x}", rand::random::<u64>()),
        created: jiff::Timestamp::now().as_second(),
        model: ask.chat.model.unwrap_or_else(|| CHATS_OWN_MODEL.into()),
        _channel,
    };
    if streams { answer.streamed(wants_usage).await } else { answer.whole().await }
}

async fn wait_for_tab(node: &Arc<Node>, ask: &Ask) -> Result<Reply, Obstacle> {
    let mut changes = node.changes();
    let started = async {
        loop {
            match node.start(ask) {
                Err(Obstacle::Busy) => drop(changes.changed().await),
                outcome => return outcome,
            }
        }
    };
    tokio::time::timeout(node.settings().silence_limit, started)
        .await
        .unwrap_or(Err(Obstacle::Busy))
}

impl Gate {
    /// The request counts as in progress for as long as the returned value lives.
    fn pass(&self, settings: &Settings) -> Result<Arc<()>, ApiError> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if Arc::strong_count(&self.channels) > settings.max_channels as usize {
            return Err(ApiError::limited("too many requests are in progress", HEARTBEAT));
        }
        if let Some(limit) = settings.rate_limit {
            recent.retain(|at| at.elapsed() < limit.window);
            if recent.len() >= limit.burst as usize {
                let passed = recent.front().map(Instant::elapsed).unwrap_or_default();
                return Err(ApiError::limited(
                    "over bridge.rate_limit",
                    limit.window.saturating_sub(passed),
                ));
            }
            recent.push_back(Instant::now());
        }
        Ok(self.channels.clone())
    }
}

impl Answer {
    async fn whole(mut self) -> Result<Response, ApiError> {
        let mut content = String::new();
        let (finish, usage) = loop {
            match self.reply.next().await {
                Piece::Text(text) => content.push_str(&text),
                Piece::Done { finish, usage } => break (finish, usage),
                Piece::Failed(failure) => return Err(failure.into()),
            }
        };
        let message = json!({ "role": "assistant", "content": content });
        let choice = json!({ "index": 0, "message": message, "finish_reason": reason(finish) });
        Ok(Json(self.object("chat.completion", json!([choice]), usage)).into_response())
    }

    async fn streamed(mut self, wants_usage: bool) -> Result<Response, ApiError> {
        // The status waits for the first piece, so that a refusal is not sent as a 200.
        let first = match self.reply.next().await {
            Piece::Failed(failure) => return Err(failure.into()),
            piece => piece,
        };
        let events = stream::unfold(Some((self, Some(first))), move |state| async move {
            let (mut answer, first) = state?;
            let (mut events, piece) = match first {
                Some(piece) => {
                    (answer.delta(json!({ "role": "assistant", "content": "" }), None), piece)
                }
                None => (String::new(), answer.reply.next().await),
            };
            let more = matches!(piece, Piece::Text(_));
            events += &answer.events(piece, wants_usage);
            Some((Ok::<_, Infallible>(events), more.then_some((answer, None))))
        });
        let headers = [(CONTENT_TYPE, "text/event-stream"), (CACHE_CONTROL, "no-cache")];
        Ok((headers, Body::from_stream(events)).into_response())
    }

    fn events(&self, piece: Piece, wants_usage: bool) -> String {
        match piece {
            Piece::Text(text) => self.delta(json!({ "content": text }), None),
            Piece::Failed(failure) => event(&ApiError::from(failure).body()),
            Piece::Done { finish, usage } => {
                let mut events = self.delta(json!({}), Some(finish));
                if wants_usage && usage.is_some() {
                    events += &event(&self.object("chat.completion.chunk", json!([]), usage));
                }
                events + "data: [DONE]\n\n"
            }
        }
    }

    fn delta(&self, delta: Value, finish: Option<Finish>) -> String {
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": finish.map(reason) });
        event(&self.object("chat.completion.chunk", json!([choice]), None))
    }

    fn object(&self, kind: &str, choices: Value, usage: Option<Usage>) -> Value {
        let mut object =
            json!({ "id": self.id, "object": kind, "created": self.created, "model": self.model });
        object["choices"] = choices;
        if let Some(usage) = usage {
            object["usage"] = json!({
                "prompt_tokens": usage.prompt_tokens,
                "completion_tokens": usage.completion_tokens,
                "total_tokens": usage.tokens(),
            });
        }
        object
    }
}

fn event(data: &Value) -> String {
    format!("data: {data}\n\n")
}

fn reason(finish: Finish) -> &'static str {
    if finish == Finish::Stop { "stop" } else { "length" }
}
