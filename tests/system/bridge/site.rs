//! A stand-in for a chat site: LMArena's protocol, an OpenAI-style endpoint and a human check.

use std::{
    collections::VecDeque,
    convert::Infallible,
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    response::{Html, IntoResponse, Response},
    routing::{get, post, put},
};
use futures_util::{StreamExt, stream};
use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

const RETRY: &str = "/nextjs-api/stream/retry-evaluation-session-message";
const CHALLENGE: &str = r#"<!DOCTYPE html><title>Just a moment...</title>
<button id="human" onclick="fetch('/human', {method: 'POST'}).then(() => location.reload())">I am human</button>"#;

/// What the site does with one request from the bridge. With none left, it replies.
pub enum Turn {
    Reply,
    /// Sends the start of a reply, and then nothing.
    Stall,
    Limit {
        seconds: u64,
    },
    /// Puts the whole site behind a check, until someone presses its button.
    Challenge,
}

pub struct Site {
    pub origin: String,
    books: Arc<Mutex<Books>>,
}

#[derive(Default)]
pub struct Books {
    pub script: VecDeque<Turn>,
    pub requests: Vec<Request>,
    /// The replies that were sent whole.
    pub replies: Vec<String>,
    pub challenge_pages: usize,
    /// Each stalled reply holds a clone until its connection closes.
    pub stalled: Arc<()>,
    challenging: bool,
}

pub struct Request {
    pub at: Instant,
    pub chat: String,
    pub body: Value,
}

type Shared = State<Arc<Mutex<Books>>>;

impl Site {
    pub async fn start(script: impl IntoIterator<Item = Turn>) -> Self {
        let books = Arc::new(Mutex::new(Books {
            script: script.into_iter().collect(),
            ..Books::default()
        }));
        let routes = Router::new()
            .route("/c/{chat}", get(page))
            .route(
                "/human",
                post(async |State(books): Shared| books.lock().unwrap().challenging = false),
            )
            .route(&format!("{RETRY}/{{chat}}/messages/{{message}}"), put(retry))
            .route("/api/chat", post(complete));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, routes.with_state(books.clone())).into_future());
        Self { origin, books }
    }

    pub fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap()
    }

    pub fn stalled(&self) -> usize {
        Arc::strong_count(&self.books().stalled) - 1
    }
}

async fn page(State(books): Shared, Path(chat): Path<String>) -> Response {
    let mut books = books.lock().unwrap();
    if books.challenging {
        books.challenge_pages += 1;
        return (StatusCode::FORBIDDEN, Html(CHALLENGE)).into_response();
    }
    let retry = format!("fetch('{RETRY}/{chat}/messages/m1', {{method: 'PUT'}})");
    Html(format!(
        r#"<!DOCTYPE html><title>Chat</title><button id="retry" onclick="{retry}">Retry</button>"#
    ))
    .into_response()
}

async fn retry(
    State(books): Shared,
    Path((chat, _)): Path<(String, String)>,
    headers: HeaderMap,
    body: String,
) -> Response {
    if body.is_empty() {
        return "the person's own retry".into_response();
    }
    if !headers["content-type"].as_bytes().starts_with(b"text/plain") {
        return StatusCode::UNSUPPORTED_MEDIA_TYPE.into_response();
    }
    let line = |text: &str| format!("a0:{}\n", json!(text));
    let end = "ad:{\"finishReason\":\"stop\"}\n";
    answer(&mut books.lock().unwrap(), chat, serde_json::from_str(&body).unwrap(), line, end)
}

async fn complete(State(books): Shared, Json(body): Json<Value>) -> Response {
    let line = |text: &str| {
        format!("data: {}\n\n", json!({ "choices": [{ "delta": { "content": text } }] }))
    };
    let end = "data: {\"choices\":[{\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n";
    answer(&mut books.lock().unwrap(), String::new(), body, line, end)
}

fn answer(
    books: &mut Books,
    chat: String,
    body: Value,
    line: fn(&str) -> String,
    end: &str,
) -> Response {
    books.requests.push(Request { at: Instant::now(), chat, body });
    let turn = if books.challenging { Some(Turn::Challenge) } else { books.script.pop_front() };
    match turn.unwrap_or(Turn::Reply) {
        Turn::Reply => {
            let text = prose(books.requests.len() as u64);
            let body: String = text.split_inclusive(' ').map(line).chain([end.into()]).collect();
            books.replies.push(text);
            // Every piece but the last ends inside a character.
            let pieces: Vec<Vec<u8>> =
                body.as_bytes().split_inclusive(|&byte| byte == 0xC3).map(Vec::from).collect();
            let slowly = stream::iter(pieces).then(async |piece| {
                tokio::time::sleep(Duration::from_millis(8)).await;
                Ok::<_, Infallible>(piece)
            });
            Body::from_stream(slowly).into_response()
        }
        Turn::Stall => {
            let held = books.stalled.clone();
            let start = stream::iter([line("An unfinished")]).chain(stream::pending());
            Body::from_stream(start.map(move |piece| {
                let _open = &held;
                Ok::<_, Infallible>(piece)
            }))
            .into_response()
        }
        Turn::Limit { seconds } => {
            (StatusCode::TOO_MANY_REQUESTS, [("retry-after", seconds.to_string())]).into_response()
        }
        Turn::Challenge => {
            books.challenging = true;
            (StatusCode::FORBIDDEN, Html(CHALLENGE)).into_response()
        }
    }
}

/// About 100 words, different for each seed.
fn prose(seed: u64) -> String {
    let dice = &mut StdRng::seed_from_u64(seed);
    let words = "salt road mule tax bridge harbour well market barrel river ledger kiln cart wall lake mine ship";
    let words: Vec<_> = words.split(' ').collect();
    let sentences = (0..8).map(|_| {
        let [a, b, c, d, e] = [(); 5].map(|()| *words.choose(dice).unwrap());
        format!("The {a} and {b} stood near that {c} café, with {d} or {e}.")
    });
    sentences.collect::<Vec<_>>().join(" ")
}
