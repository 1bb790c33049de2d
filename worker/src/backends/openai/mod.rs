//! OpenRouter, and any server that speaks OpenAI's chat API.

mod catalog;
mod endpoint;
mod server;

use std::time::Duration;

pub(crate) use endpoint::Endpoint;
use reqwest::{Method, StatusCode};
use xsarena_protocol::Offer;

use self::{catalog::Catalog, server::Server};
use crate::{BackendConfig, CheckError, Problem};

const CATALOG_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_CATALOG_BYTES: usize = 16 << 20;

pub(crate) struct OpenAi {
    config: BackendConfig,
    server: Server,
}

impl OpenAi {
    pub fn new(config: &BackendConfig) -> Result<Self, CheckError> {
        Ok(Self { config: config.clone(), server: Server::new(config)? })
    }

    pub async fn check(&self) -> Result<Offer, CheckError> {
        let catalog = self.fetch_catalog().await?;
        let offer = catalog.complete(self.config.offer());
        let address = &self.server.address;
        let message = match offer.model.as_deref() {
            _ if catalog.is_empty() => return Ok(offer),
            Some(model) if catalog.find(model).is_some() => return Ok(offer),
            Some(model) => format!("{address} has no model named {model}"),
            None => format!("{address} has several models, and none was chosen"),
        };
        let hint = format!("pass --model with one of: {}", catalog.names(offer.model.as_deref()));
        Err(CheckError::new(Problem::Model, message, hint))
    }

    async fn fetch_catalog(&self) -> Result<Catalog, CheckError> {
        let address = &self.server.address;
        let request = self.server.request(Method::GET, "models").timeout(CATALOG_TIMEOUT);
        let response = request.send().await.map_err(|error| {
            let cause = self.server.quote(&server::cause(&error.without_url()));
            let hint = "start the server, or correct --base-url";
            CheckError::new(Problem::Unreachable, format!("cannot reach {address}: {cause}"), hint)
        })?;
        match response.status() {
            StatusCode::UNAUTHORIZED => {
                let said = if self.config.api_key.is_some() { "rejected the" } else { "needs a" };
                let hint = "put a valid key in the backend's key variable";
                Err(CheckError::new(Problem::Key, format!("{address} {said} key"), hint))
            }
            StatusCode::OK => Ok(Catalog::parse(&server::body(response, MAX_CATALOG_BYTES).await)),
            _ => Ok(Catalog::default()),
        }
    }
}
