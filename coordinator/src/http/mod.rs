//! The HTTP API of whichever process holds the store.

mod endpoint;
mod link;

use std::{io, net::SocketAddr, sync::Arc};

use axum::{
    Json, Router,
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
    serve::ListenerExt,
};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use xsarena_protocol::Link;

pub use self::endpoint::Endpoint;
use crate::{api::Api, metrics::Metrics};

#[derive(Clone)]
pub struct HttpConfig {
    pub address: SocketAddr,
    /// `None` makes one up.
    pub token: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Site {
    pub api: Api,
    pub link: Link,
    pub metrics: Arc<Metrics>,
    pub token: Arc<str>,
    /// Ends the server and its long-lived connections.
    pub stopping: CancellationToken,
}

/// Bound before anything else starts, so that a port in use is found first.
pub(crate) async fn bind(config: &HttpConfig) -> io::Result<(TcpListener, Endpoint)> {
    let listener = TcpListener::bind(config.address).await?;
    let endpoint = Endpoint::new(listener.local_addr()?, config.token.clone());
    Ok((listener, endpoint))
}

pub(crate) async fn serve(listener: TcpListener, site: Site) {
    let stopping = site.stopping.clone();
    let router = Router::new()
        .route("/api/link", get(link::join))
        .route_layer(middleware::from_fn_with_state(site.clone(), require_token))
        .route("/health", get(health))
        .route("/metrics", get(metrics))
        .with_state(site);
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let _ = axum::serve(listener, router).with_graceful_shutdown(stopping.cancelled_owned()).await;
}

async fn require_token(State(site): State<Site>, request: Request, next: Next) -> Response {
    let offered = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
    if offered.is_some_and(|token| token.ct_eq(site.token.as_bytes()).into()) {
        next.run(request).await
    } else {
        StatusCode::UNAUTHORIZED.into_response()
    }
}

async fn health(State(site): State<Site>) -> Response {
    let healthy = site.api.health().await.is_ok() && site.link.status().borrow().up;
    let (code, status) = if healthy {
        (StatusCode::OK, "ok")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "unavailable")
    };
    (code, Json(serde_json::json!({ "status": status }))).into_response()
}

async fn metrics(State(site): State<Site>) -> Response {
    let load = site.api.visit(|state| state.scheduler.load_now()).await.unwrap_or_default();
    let kind =
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    (kind, site.metrics.render(load)).into_response()
}
