//! A scripted OpenAI-compatible server, for faults and for holding calls in flight.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{get, post},
    serve::ListenerExt,
};
use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use tokio::{runtime::Runtime, sync::watch};

use super::{runtime, wait_until, words};

pub struct Model {
    /// Without the closing `/v1`.
    pub url: String,
    shared: Arc<Shared>,
    _runtime: Runtime,
}

#[derive(Debug, Clone)]
pub struct Call {
    /// From 0, in the order of arrival.
    pub index: usize,
    /// Every message's content, joined by blank lines.
    pub prompt: String,
    pub body: Value,
    pub key: Option<String>,
    pub arrived: Instant,
}

pub enum Answer {
    /// A good section, which depends on the prompt alone.
    Prose,
    /// The same, at this cost in dollars.
    Priced(f64),
    Text(String),
    /// Text that ends at the output cap.
    Cut(String),
    /// A status, and the error's message.
    Error(u16, &'static str),
    /// A 429 with `Retry-After`.
    SlowDown(Duration),
    After(Duration, Box<Answer>),
}

struct Shared {
    script: Box<dyn Fn(&Call) -> Answer + Send + Sync>,
    /// Calls from this index on are held.
    allowed: watch::Sender<usize>,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    calls: Vec<Call>,
    in_flight: usize,
    most_in_flight: usize,
}

/// Counts a call out, also when its caller hangs up.
struct InFlight(Arc<Shared>);

impl Model {
    pub fn start(script: impl Fn(&Call) -> Answer + Send + Sync + 'static) -> Self {
        let shared = Arc::new(Shared {
            script: Box::new(script),
            allowed: watch::Sender::new(usize::MAX),
            log: Mutex::default(),
        });
        let models = async || Json(json!({ "data": [{ "id": "scripted" }] }));
        let router = Router::new()
            .route("/v1/models", get(models))
            .route("/v1/chat/completions", post(complete));
        let runtime = runtime();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap());
        runtime.spawn(axum::serve(listener, router.with_state(shared.clone())).into_future());
        Self { url, shared, _runtime: runtime }
    }

    /// Answers every call with a good section.
    pub fn obliging() -> Self {
        Self::start(|_| Answer::Prose)
    }

    /// The flags that select this server.
    pub fn flags(&self) -> [&str; 4] {
        ["--backend", "openai", "--base-url", &self.url]
    }

    /// The [`words`] of a command, with the flags that select this server.
    pub fn args<'a>(&'a self, line: &'a str) -> Vec<&'a str> {
        [&words(line)[..], &self.flags()].concat()
    }

    /// Answers the first `calls` calls, and holds the rest.
    pub fn allow(&self, calls: usize) {
        self.shared.allowed.send_replace(calls);
    }

    pub fn allow_all(&self) {
        self.allow(usize::MAX);
    }

    pub fn calls(&self) -> Vec<Call> {
        self.shared.log.lock().unwrap().calls.clone()
    }

    /// Calls are numbered from 0 again.
    #[allow(dead_code, reason = "only the soak runs for long enough to need it")]
    pub fn forget_calls(&self) {
        self.shared.log.lock().unwrap().calls.clear();
    }

    pub fn count(&self) -> usize {
        self.shared.log.lock().unwrap().calls.len()
    }

    pub fn in_flight(&self) -> usize {
        self.shared.log.lock().unwrap().in_flight
    }

    pub fn most_in_flight(&self) -> usize {
        self.shared.log.lock().unwrap().most_in_flight
    }

    #[track_caller]
    pub fn wait_for_calls(&self, calls: usize) {
        wait_until(&format!("call {calls} to the model"), || self.count() >= calls);
    }
}

async fn complete(
    State(shared): State<Arc<Shared>>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let contents = body["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| message["content"].as_str().unwrap());
    let prompt = contents.collect::<Vec<_>>().join("\n\n");
    let key = headers
        .get(header::AUTHORIZATION)
        .map(|value| value.to_str().unwrap().replace("Bearer ", ""));
    let call = {
        let mut log = shared.log.lock().unwrap();
        log.in_flight += 1;
        log.most_in_flight = log.most_in_flight.max(log.in_flight);
        let call = Call { index: log.calls.len(), prompt, body, key, arrived: Instant::now() };
        log.calls.push(call.clone());
        call
    };
    let _in_flight = InFlight(shared.clone());
    let _ = shared.allowed.subscribe().wait_for(|&allowed| call.index < allowed).await;
    let mut answer = (shared.script)(&call);
    while let Answer::After(delay, then) = answer {
        tokio::time::sleep(delay).await;
        answer = *then;
    }
    let error = |message| Json(json!({ "error": { "message": message } }));
    let (text, finish, cost) = match answer {
        Answer::Prose => (prose(&call.prompt, 4_500), "stop", None),
        Answer::Priced(cost) => (prose(&call.prompt, 4_500), "stop", Some(cost)),
        Answer::Text(text) => (text, "stop", None),
        Answer::Cut(text) => (text, "length", None),
        Answer::Error(status, message) => {
            return (StatusCode::from_u16(status).unwrap(), error(message)).into_response();
        }
        Answer::SlowDown(wait) => {
            let headers = [(header::RETRY_AFTER, wait.as_secs_f64().to_string())];
            return (StatusCode::TOO_MANY_REQUESTS, headers, error("slow down")).into_response();
        }
        Answer::After(..) => unreachable!("every delay has passed"),
    };
    let usage = json!({ "prompt_tokens": call.prompt.len() / 4, "completion_tokens": text.len() / 4, "cost": cost });
    let chunks = [
        json!({ "model": "scripted", "choices": [{ "delta": { "content": text }, "finish_reason": finish }] }),
        json!({ "choices": [], "usage": usage }),
    ];
    let stream = chunks.map(|chunk| format!("data: {chunk}\n\n")).concat() + "data: [DONE]\n\n";
    ([(header::CONTENT_TYPE, "text/event-stream")], stream).into_response()
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.log.lock().unwrap().in_flight -= 1;
    }
}

/// English paragraphs of at least `chars` characters, the same for the same seed.
pub fn prose(seed: &str, chars: usize) -> String {
    const NOUNS: &str = "harbour lantern orchard ledger furnace meadow compass village kettle ribbon window shepherd \
        granite thunder weaver ladder bridge market garden engine letter teacher river mountain kitchen sailor \
        valley hammer blanket forest merchant library painter island candle wagon doctor field tower school";
    const VERBS: &str = "shelters follows warms measures outlasts borrows explains repairs watches carries \
        shapes hides answers teaches changes finds crosses needs remembers gathers";
    const KINDS: &str = "quiet northern patient broken early narrow golden stubborn distant little heavy bright \
        careful hollow ancient restless simple crowded gentle strange";
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    let mut rng = StdRng::seed_from_u64(hasher.finish());
    let lists = [NOUNS, VERBS, KINDS, "while because although when after until"].map(words);
    let mut text = String::new();
    for sentence in 0.. {
        let [a, b, c, d, e, f, g, h, i] =
            [2, 0, 1, 0, 3, 0, 1, 2, 0].map(|list| *lists[list].choose(&mut rng).unwrap());
        text += &format!("The {a} {b} {c} the {d} {e} a {f} {g} that {h} {i}.");
        if text.len() >= chars {
            break;
        }
        text += if sentence % 6 == 5 { "\n\n" } else { " " };
    }
    text
}
