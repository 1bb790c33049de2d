//! The node's routes: the tabs' socket, an OpenAI-compatible API, and upkeep.

mod chat;
mod error;
mod guard;
mod internal;
mod request;
mod userscript;

use std::{collections::BTreeSet, sync::Arc};

use axum::{
    Extension, Json, Router,
    extract::{DefaultBodyLimit, RawQuery, State, WebSocketUpgrade},
    http::{HeaderMap, StatusCode, header::CONTENT_TYPE},
    middleware::from_fn_with_state,
    response::{IntoResponse, Response},
    routing::{get, post},
};
pub(crate) use guard::same_secret;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use xsarena_protocol::TabState;

use self::error::ApiError;
use crate::{node::Node, tab};

const MAX_BODY_BYTES: usize = 8 << 20;
const MAX_FRAME_BYTES: usize = 4 << 20;
const MAX_SOCKETS: usize = 4_096;

type Shared = State<Arc<Node>>;

pub(crate) fn router(node: Arc<Node>) -> Router {
    let api = Router::new()
        .route(
            "/v1/chat/completions",
            post(chat::complete).layer(Extension(Arc::<chat::Gate>::default())),
        )
        .route("/v1/models", get(models))
        .route_layer(from_fn_with_state(node.clone(), guard::api));
    Router::new()
        .merge(api)
        .merge(internal::routes().route_layer(from_fn_with_state(node.clone(), guard::internal)))
        .route("/ws", get(connect).layer(Extension(Arc::new(Semaphore::new(MAX_SOCKETS)))))
        .route("/xsarena.user.js", get(userscript::serve))
        .route("/health", get(health))
        .route("/v1/health", get(health))
        .route("/metrics", get(metrics))
        .fallback(async || ApiError::new(StatusCode::NOT_FOUND, "unknown_url", "no such route"))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(node)
}

async fn connect(
    State(node): Shared,
    Extension(sockets): Extension<Arc<Semaphore>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Result<Response, ApiError> {
    let Some(site) = guard::allowed_origin(&headers, &node.settings()) else {
        let origin = headers.get("origin");
        tracing::warn!(?origin, "turned a tab away: its site is not in bridge.allowed_origins");
        return Err(guard::foreign_origin());
    };
    let permit = sockets
        .try_acquire_owned()
        .map_err(|_| ApiError::unavailable("too_many_tabs", "too many tabs"))?;
    let greets = query.as_deref() == Some("hello");
    // The default buffers are 256 KiB a socket, and a piece of a reply is a few dozen bytes.
    let upgrade = upgrade.read_buffer_size(4 << 10).write_buffer_size(0);
    let upgrade = upgrade.max_message_size(MAX_FRAME_BYTES).max_frame_size(MAX_FRAME_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        tab::serve(node, socket, site, greets).await;
        drop(permit);
    }))
}

async fn models(State(node): Shared) -> Json<Value> {
    let settings = node.settings();
    let in_files = settings.model_ids.keys().chain(settings.model_sessions.keys()).cloned();
    let of_tabs = node.tabs().into_iter().flat_map(|tab| tab.models);
    let names: BTreeSet<_> =
        in_files.chain(of_tabs).chain([request::CHATS_OWN_MODEL.into()]).collect();
    let model =
        |id| json!({ "id": id, "object": "model", "created": 0, "owned_by": "xsarena-bridge" });
    Json(json!({ "object": "list", "data": names.into_iter().map(model).collect::<Value>() }))
}

async fn health(State(node): Shared) -> impl IntoResponse {
    let tabs = node.tabs();
    let connected = tabs.iter().filter(|tab| tab.slots > 0).count();
    let ready = tabs.iter().filter(|tab| tab.state == TabState::Ready).count();
    let draining = node.pool().draining;
    let status = if draining {
        "draining"
    } else if node.link.status().borrow().up {
        "ok"
    } else {
        "disconnected"
    };
    let code = if status == "ok" { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    (code, Json(json!({ "status": status, "id": node.id, "tabs": connected, "ready": ready })))
}

async fn metrics(State(node): Shared) -> impl IntoResponse {
    (
        [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        node.metrics.text(&node.tabs()),
    )
}
