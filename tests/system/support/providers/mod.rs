//! A stand-in for each provider: its routes, its refusals, its cache and its bill.
//!
//! Each provider's module reads requests into an `order`, and writes answers in its own form. The
//! `account` serves an order from the `cache`, or later in one of its `batches`, and keeps the
//! [`Ledger`]. A token is four bytes, and the prices are the stand-ins' own.

mod account;
mod anthropic;
mod batches;
mod cache;
mod chat;
mod gemini;
mod http;
mod openai;
mod openrouter;
mod order;

use std::{sync::Arc, time::Duration};

use serde_json::Value;
use tokio::runtime::Runtime;

pub use self::account::Ledger;
use self::{account::Account, http::Site, order::Model};

/// The only key that a stand-in takes.
pub const KEY: &str = "sk-stand-in-0123456789";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    Anthropic,
    Gemini,
    Openai,
    Openrouter,
}

pub struct StandIn {
    /// As `--base-url` takes it.
    pub url: String,
    pub provider: Provider,
    pub model: &'static str,
    site: Site,
    _runtime: Runtime,
}

/// The awkward things that a provider may do. A count is of the next requests that it applies to.
#[derive(Debug, Clone, Default)]
pub struct Behaviour {
    /// Batches go on until they are cancelled or expire. Otherwise they end at the first look.
    pub holds_batches: bool,
    /// The batch is made, and the connection breaks before the answer.
    pub lost_creates: usize,
    /// A request for a batch hangs, before the batch is made or after.
    pub stalls_before_create: bool,
    pub stalls_after_create: bool,
    /// The first call fails. Where expiry leaves the other results, the last of three or more expires.
    pub spoilt_batches: usize,
    /// Turned away for lack of capacity.
    pub flex_refusals: usize,
    /// Served at the standard tier. Gemini never does that.
    pub flex_upgrades: usize,
    /// Before each reply, within its cap.
    pub thinking_tokens: u64,
    /// At OpenRouter the account brings its own key, and so pays upstream.
    pub own_key: bool,
    pub has_no_credit: bool,
}

impl Provider {
    pub const ALL: [Self; 4] = [Self::Anthropic, Self::Gemini, Self::Openai, Self::Openrouter];

    /// The name of its kind of backend.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Openai => "openai",
            Self::Openrouter => "openrouter",
        }
    }

    /// The first is the usual one.
    pub fn models(self) -> Vec<&'static str> {
        Model::all_at(self).map(|model| model.name).collect()
    }
}

impl StandIn {
    pub fn start(provider: Provider) -> Self {
        Self::serving(provider, provider.models()[0])
    }

    /// `model` is the one that its settings choose.
    pub fn serving(provider: Provider, model: &'static str) -> Self {
        let runtime = super::runtime();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let (routes, path) = match provider {
            Provider::Anthropic => (anthropic::routes(), ""),
            Provider::Gemini => (gemini::routes(), "/v1beta/openai"),
            Provider::Openai => (openai::routes(), "/v1"),
            Provider::Openrouter => (openrouter::routes(), "/api/v1"),
        };
        let site = Site::new(Account::new(provider), &origin);
        runtime.spawn(site.clone().serve(listener, routes));
        Self { url: origin + path, provider, model, site, _runtime: runtime }
    }

    /// A whole `config.yml` that chooses this server.
    pub fn config_yml(&self) -> String {
        format!("backend: stand-in\nbackends:\n  stand-in: {}\n", self.backend_yml())
    }

    /// An entry under `backends:`, with only what the provider's own list leaves out.
    pub fn backend_yml(&self) -> String {
        let Self { url, model, provider, .. } = self;
        let Model { input, output, .. } = Model::named(*provider, model).unwrap();
        let prices = format!(", prices: {{input: {input}, output: {output}}}");
        let unlisted = match provider {
            Provider::Openrouter => String::new(),
            Provider::Anthropic => prices,
            _ => format!("{prices}, context_window: {}", Model::WINDOW),
        };
        let kind = provider.kind();
        format!("{{kind: {kind}, base_url: '{url}', model: '{model}', api_key: {KEY}{unlisted}}}")
    }

    /// The reply to each prompt, whose messages are joined by blank lines. Without this, a prompt
    /// gets a good section, or an instance of its schema.
    pub fn write_with(&self, writer: impl Fn(&str) -> String + Send + Sync + 'static) {
        self.site.account().writer = Some(Arc::new(writer));
    }

    pub fn behave(&self, change: impl FnOnce(&mut Behaviour)) {
        change(&mut self.site.account().behaviour);
    }

    /// Moves the clock by which the cache's entries and the batches expire.
    pub fn pass(&self, time: Duration) {
        self.site.account().skipped += time;
    }

    pub fn ledger(&self) -> Ledger {
        self.site.account().ledger.clone()
    }

    /// The body of each call that was asked for, in a batch or not, served or not.
    pub fn bodies(&self) -> Vec<Value> {
        self.site.account().bodies.clone()
    }
}
