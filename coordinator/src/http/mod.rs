//! The HTTP API and the console of whichever process holds the store.
//!
//! - `access` decides who may ask, and `problem` is how every refusal looks.
//! - `jobs`, `books`, `events` and `fleet` are the API, which `openapi` describes.
//! - `console` serves the pages, and `studio` and `stages` are what they need from a project.
//! - `media` has the headers of any file that is served, and `turns` bounds the memory of long ones.
//! - `link` and `endpoint` let other commands join this process.
//! - `outpost` serves the jobs' routes from a client, beside its own; `line` is how either asks.

mod access;
mod books;
mod console;
mod endpoint;
mod events;
mod fleet;
mod jobs;
mod line;
mod link;
mod media;
mod openapi;
mod outpost;
mod problem;
mod stages;
mod studio;
mod turns;

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
};

use axum::{
    Router,
    extract::DefaultBodyLimit,
    http::StatusCode,
    middleware::from_fn_with_state,
    routing::{get, post},
};
use tokio::{net::TcpListener, sync::Mutex};
use tokio_util::sync::CancellationToken;
use xsarena_group::Group;
use xsarena_protocol::Link;

pub(crate) use self::fleet::Gauges;
use self::{access::Access, line::Line, turns::Turns};
pub use self::{
    endpoint::Endpoint,
    media::{Disposition, file_headers},
    outpost::{Annex, Outpost},
    problem::{Body, Params, Problem},
    stages::StageForm,
    studio::{BookForm, FormChoices, Publisher, Resolver},
};
use crate::api::Api;

/// Room for the longest outline.
const MAX_BODY_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub struct HttpConfig {
    pub address: SocketAddr,
    /// `None` makes one up, which is allowed only on loopback.
    pub token: Option<String>,
    /// `None` in a passing command, whose worker writes only that command's own jobs.
    pub resolver: Option<Arc<dyn Resolver>>,
    /// With `None`, a job's text can be had only as Markdown.
    pub publisher: Option<Arc<dyn Publisher>>,
}

#[derive(Clone)]
pub(crate) struct Site {
    api: Line,
    link: Link,
    access: Arc<Access>,
    resolver: Option<Arc<dyn Resolver>>,
    publisher: Option<Arc<dyn Publisher>>,
    /// Books are typeset one at a time, which bounds the memory that it takes.
    press: Arc<Mutex<()>>,
    turns: Turns,
    /// Ends the server and its long-lived connections.
    stopping: CancellationToken,
}

/// Bound before anything else starts, so that a port in use is found first.
pub(crate) struct Server {
    listener: TcpListener,
    access: Arc<Access>,
    config: HttpConfig,
    pub endpoint: Endpoint,
}

impl Default for HttpConfig {
    /// Any free port on loopback.
    fn default() -> Self {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        Self { address, token: None, resolver: None, publisher: None }
    }
}

impl Server {
    pub async fn bind(config: HttpConfig) -> io::Result<Self> {
        if config.token.is_none() && !config.address.ip().is_loopback() {
            return Err(io::Error::other("anywhere but on loopback it needs a token"));
        }
        let listener = TcpListener::bind(config.address).await?;
        let address = listener.local_addr()?;
        let endpoint = Endpoint::new(address, config.token.clone());
        let access = Arc::new(Access::new(address, &endpoint.token));
        Ok(Self { listener, access, config, endpoint })
    }

    pub async fn serve(self, api: Api, link: Link, gauges: Gauges, stopping: CancellationToken) {
        let site = self.site(Line::Own(api), link, stopping);
        self.serve_console(site, gauges).await;
    }

    /// Asks whichever member leads, so that a page stays open when the lead moves.
    pub async fn serve_member(
        self,
        group: Group,
        link: Link,
        gauges: Gauges,
        stopping: CancellationToken,
    ) {
        let site = self.site(Line::member(group, link.clone()), link, stopping);
        self.serve_console(site, gauges).await;
    }

    async fn serve_console(self, site: Site, gauges: Gauges) {
        let routes = Router::new()
            .route("/api/jobs", post(books::start))
            .route("/api/jobs/{id}/approve", post(books::approve))
            .route("/api/choices", get(books::choices))
            .route("/api/group", get(fleet::group))
            .route("/api/openapi.json", get(openapi::document))
            .route("/api/link", get(link::join));
        let router = router(&site, routes, console::pages(console::PAGE))
            .route("/metrics", get(fleet::metrics).with_state((site.clone(), gauges)));
        self.run(router, site.stopping).await;
    }

    fn site(&self, api: Line, link: Link, stopping: CancellationToken) -> Site {
        Site {
            api,
            link,
            access: self.access.clone(),
            resolver: self.config.resolver.clone(),
            publisher: self.config.publisher.clone(),
            press: Arc::default(),
            turns: Turns::new(),
            stopping,
        }
    }

    async fn run(self, router: Router, stopping: CancellationToken) {
        xsarena_serving::serve(self.listener, router, stopping).await;
    }
}

/// What every server has, with its own `routes`, which need the token, and `pages`, which do not.
fn router(site: &Site, routes: Router<Site>, pages: Router<Site>) -> Router {
    routes
        .route("/api/jobs", get(jobs::list))
        .route("/api/jobs/{id}", get(jobs::status).delete(jobs::remove))
        .route("/api/jobs/{id}/events", get(events::stream))
        .route("/api/jobs/{id}/parts", get(jobs::parts))
        .route("/api/jobs/{id}/output", get(books::output))
        .route("/api/jobs/{id}/pause", post(jobs::pause))
        .route("/api/jobs/{id}/resume", post(jobs::resume))
        .route("/api/jobs/{id}/cancel", post(jobs::cancel))
        .route("/api/jobs/{id}/boost", post(jobs::boost))
        .route("/api/jobs/{id}/notes", post(jobs::note))
        .route("/api/nodes", get(fleet::nodes))
        .route("/api/overview", get(fleet::overview))
        .route("/api/session", post(access::sign_in))
        .route_layer(from_fn_with_state(site.turns.clone(), turns::for_long_bodies))
        .route_layer(from_fn_with_state(site.clone(), access::require_token))
        .merge(pages)
        .fallback(async || Problem::with(StatusCode::NOT_FOUND, "nothing is served at this path"))
        .layer(from_fn_with_state(site.clone(), access::check_origin))
        .route("/health", get(fleet::health))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(site.clone())
}

/// Asks the coordinator, and takes the one kind of answer that the request can have.
macro_rules! ask {
    ($site:expr, $request:expr, Answer::$kind:ident($answer:pat) => $value:expr) => {
        ask!($site, $request, xsarena_protocol::Response::Plain(Answer::$kind($answer)) => $value)
    };
    ($site:expr, $request:expr, $answer:pat => $value:expr) => {
        match $site.api.answer($request).await? {
            $answer => $value,
            _ => Err(xsarena_protocol::Refusal::Failed(
                "the coordinator gave an answer of the wrong kind".into(),
            ))?,
        }
    };
}
use ask;
