//! The connection to one server, and the only place that holds its key.

use std::{error::Error, time::Duration};

use reqwest::{
    Client, Method, RequestBuilder, Response,
    header::{AUTHORIZATION, HeaderMap, HeaderValue},
    redirect,
};
use xsarena_protocol::{BackendKind, install_tls_provider};

use super::Endpoint;
use crate::{ApiKey, BackendConfig, CheckError, Problem, backends::classify::short_line};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Server {
    client: Client,
    endpoint: Endpoint,
    secrets: Vec<ApiKey>,
    pub address: String,
}

impl Server {
    pub fn new(config: &BackendConfig) -> Result<Self, CheckError> {
        let endpoint = Endpoint::of(config)?;
        let address = endpoint.address();
        install_tls_provider();
        let mut client = Client::builder()
            .user_agent(concat!("xsarena/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers(config)?)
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
        Ok(Self { client, endpoint, secrets, address })
    }

    pub fn request(&self, method: Method, route: &str) -> RequestBuilder {
        self.client.request(method, self.endpoint.url(route))
    }

    /// A message whose subject is the server.
    pub fn describe(&self, what: &str) -> String {
        format!("{} {}", self.address, self.quote(what))
    }

    pub fn unreachable(&self, error: reqwest::Error) -> String {
        format!("cannot reach {}: {}", self.address, self.quote(&cause(&error.without_url())))
    }

    /// The server's words, fit for a message: on one short line, and without the key.
    pub fn quote(&self, said: &str) -> String {
        let hide = |text: String, secret: &ApiKey| text.replace(secret.expose(), "[hidden]");
        short_line(&self.secrets.iter().fold(said.to_owned(), hide))
    }
}

fn headers(config: &BackendConfig) -> Result<HeaderMap, CheckError> {
    let mut headers = HeaderMap::new();
    if let Some(key) = &config.api_key {
        let value = HeaderValue::try_from(format!("Bearer {}", key.expose()));
        let mut value = value.ok().filter(|_| key.expose().is_ascii()).ok_or_else(|| {
            let message = format!("the key of backend {} has a stray character", config.name);
            CheckError::new(Problem::Settings, message, "copy the key again, on one line")
        })?;
        value.set_sensitive(true);
        headers.insert(AUTHORIZATION, value);
    }
    if config.kind == BackendKind::Openrouter {
        headers.insert("x-title", HeaderValue::from_static("XSArena"));
    }
    Ok(headers)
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
