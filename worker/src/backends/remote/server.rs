//! The connection to one server, and the only place that holds its key.

use std::{error::Error, time::Duration};

use reqwest::{Client, Method, RequestBuilder, Response, header::HeaderValue, redirect};
use serde_json::Value;
use url::Url;
use xsarena_protocol::{Failure, bridge::retry_after, install_tls_provider};

use super::Endpoint;
use crate::{
    ApiKey, BackendConfig, CheckError, Problem, Provider,
    backends::classify::{ServerError, short_line},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ERROR_BYTES: usize = 64 << 10;
/// Far more than the replies to the largest batch.
const MAX_ANSWER_BYTES: usize = 512 << 20;

pub(super) struct Server {
    client: Client,
    provider: Provider,
    key: Option<KeyHeaders>,
    secrets: Vec<ApiKey>,
    pub endpoint: Endpoint,
    pub address: String,
}

struct KeyHeaders {
    /// As Anthropic and Gemini take it.
    bare: HeaderValue,
    bearer: HeaderValue,
}

/// Why a request got no good answer.
pub(super) enum Trouble {
    Said(ServerError),
    Broke(Failure),
}

impl Trouble {
    /// The server has no such route, or no such thing.
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Said(error) if matches!(error.status, 404 | 405 | 410 | 501))
    }
}

impl Server {
    pub fn new(config: &BackendConfig, provider: Provider) -> Result<Self, CheckError> {
        let endpoint = Endpoint::of(config)?;
        let address = endpoint.address();
        install_tls_provider();
        let mut client = Client::builder()
            .user_agent(concat!("xsarena/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(redirect::Policy::none());
        if endpoint.is_loopback() {
            client = client.no_proxy();
        }
        if !endpoint.uses_tls() {
            // Reading the system's certificates takes longer than the rest of start-up.
            client = client.tls_certs_only([]);
        }
        let client = client.build().map_err(|error| {
            let message = format!("cannot prepare a connection to {address}: {}", cause(&error));
            CheckError::new(Problem::Settings, message, "install the ca-certificates package")
        })?;
        let secrets =
            config.api_key.clone().into_iter().chain(endpoint.password().map(ApiKey::new));
        let secrets = secrets.filter(|secret| !secret.expose().is_empty()).collect();
        Ok(Self { client, provider, key: key_headers(config)?, secrets, endpoint, address })
    }

    pub fn request(&self, method: Method, route: &str) -> RequestBuilder {
        if self.provider == Provider::Gemini {
            return self.beside(method, &format!("v1beta/openai/{route}"));
        }
        self.signed(method, self.endpoint.url(route))
    }

    /// For a route outside the API that calls use.
    pub fn beside(&self, method: Method, route: &str) -> RequestBuilder {
        self.signed(method, self.endpoint.beside(route))
    }

    /// For Gemini's own API, which would take a bearer token for an OAuth one.
    pub fn gemini(&self, method: Method, route: &str) -> RequestBuilder {
        let request = self.client.request(method, self.endpoint.beside(&format!("v1beta/{route}")));
        match &self.key {
            Some(key) => request.header("x-goog-api-key", &key.bare),
            None => request,
        }
    }

    /// For a URL that the server gave. `None` if it leads elsewhere.
    pub fn get_if_own(&self, url: &str) -> Option<RequestBuilder> {
        let url = url.parse().ok().filter(|url| self.endpoint.has_origin_of(url))?;
        Some(self.signed(Method::GET, url))
    }

    /// The whole of a good answer.
    pub async fn text(&self, request: RequestBuilder) -> Result<String, Trouble> {
        let broke = |error| Trouble::Broke(self.broke(error));
        let mut response = request.send().await.map_err(broke)?;
        if !response.status().is_success() {
            return Err(Trouble::Said(error(response).await));
        }
        let mut body = Vec::new();
        while let Some(piece) = response.chunk().await.map_err(broke)? {
            if body.len() + piece.len() > MAX_ANSWER_BYTES {
                return Err(self.unreadable());
            }
            body.extend_from_slice(&piece);
        }
        String::from_utf8(body).map_err(|_| self.unreadable())
    }

    pub async fn json(&self, request: RequestBuilder) -> Result<Value, Trouble> {
        serde_json::from_str(&self.text(request).await?).map_err(|_| self.unreadable())
    }

    pub fn failure(&self, error: &ServerError) -> Failure {
        error.failure(&self.address, &self.quote(&error.said))
    }

    /// [`Failure::Unreachable`] only if the request cannot have arrived.
    pub fn broke(&self, error: reqwest::Error) -> Failure {
        if error.is_connect() {
            return Failure::Unreachable { message: self.unreachable(error) };
        }
        let what = format!("broke off: {}", cause(&error.without_url()));
        Failure::Retry { message: self.describe(&what) }
    }

    pub fn unreadable(&self) -> Trouble {
        Trouble::Broke(Failure::Retry { message: self.describe("sent an unreadable answer") })
    }

    /// A message whose subject is the server.
    pub fn describe(&self, what: &str) -> String {
        format!("{} {}", self.address, self.quote(what))
    }

    pub fn unreachable(&self, error: reqwest::Error) -> String {
        format!("cannot reach {}: {}", self.address, self.quote(&cause(&error.without_url())))
    }

    /// The server's words, fit for a message: on one short line, and without the key.
    fn quote(&self, said: &str) -> String {
        let hide = |text: String, secret: &ApiKey| text.replace(secret.expose(), "[hidden]");
        short_line(&self.secrets.iter().fold(said.to_owned(), hide))
    }

    fn signed(&self, method: Method, url: Url) -> RequestBuilder {
        let request = self.client.request(method, url);
        let request = match self.provider {
            Provider::Anthropic => request.header("anthropic-version", "2023-06-01"),
            Provider::Openrouter => request.header("x-title", "XSArena"),
            Provider::Gemini | Provider::Openai => request,
        };
        match &self.key {
            Some(key) if self.provider == Provider::Anthropic => {
                request.header("x-api-key", &key.bare)
            }
            Some(key) => request.header("authorization", &key.bearer),
            None => request,
        }
    }
}

fn key_headers(config: &BackendConfig) -> Result<Option<KeyHeaders>, CheckError> {
    let Some(key) = config.api_key.as_ref().map(ApiKey::expose) else { return Ok(None) };
    let header = |text: &str| {
        let value = HeaderValue::try_from(text).ok().filter(|_| text.is_ascii());
        let mut value = value.ok_or_else(|| {
            let message = format!("the key of backend {} has a stray character", config.name);
            CheckError::new(Problem::Settings, message, "copy the key again, on one line")
        })?;
        value.set_sensitive(true);
        Ok::<_, CheckError>(value)
    };
    Ok(Some(KeyHeaders { bare: header(key)?, bearer: header(&format!("Bearer {key}"))? }))
}

/// What a response with a bad status says.
pub(super) async fn error(response: Response) -> ServerError {
    let header = |name: &str| response.headers().get(name)?.to_str().ok();
    let millis = header("retry-after-ms").and_then(|ms| ms.trim().parse::<f64>().ok());
    let seconds = millis.map(|ms| (ms / 1000.0).to_string());
    let wait = seconds.as_deref().or(header("retry-after")).and_then(retry_after);
    let status = response.status().as_u16();
    let body = body(response, MAX_ERROR_BYTES).await;
    let mut error = ServerError::parse(status, &String::from_utf8_lossy(&body));
    error.retry_after = wait.or(error.retry_after);
    error
}

/// As much of the body as arrives, up to about `limit` bytes.
pub(super) async fn body(mut response: Response, limit: usize) -> Vec<u8> {
    let mut body = Vec::new();
    while body.len() < limit
        && let Ok(Some(piece)) = response.chunk().await
    {
        body.extend_from_slice(&piece);
    }
    body
}

/// The innermost error, which names what happened and, unlike the outer ones, not the URL.
pub(super) fn cause(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.last().unwrap_or(error).to_string()
}
