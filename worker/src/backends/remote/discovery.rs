//! Learning what a server has, and whether it takes the key and the model, without a paid call.

use std::{sync::Arc, time::Duration};

use reqwest::{Method, Response, StatusCode};
use serde_json::json;
use xsarena_protocol::Offer;

use super::{Remote, catalog::Catalog, server};
use crate::{
    CheckError, Problem, Provider,
    backends::{Backend, classify::ServerError},
};

const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_CATALOG_BYTES: usize = 16 << 20;

impl Remote {
    /// Before a run, whose prompts are then cut to the window in the offer.
    pub async fn check(&self) -> Result<Offer, CheckError> {
        let offer = self.reach().await?;
        self.measure_ollama(offer.model.as_deref()).await;
        Ok(self.offer())
    }

    /// Reads the model list if the server gives one, and asks nothing else that could look like a call.
    pub async fn read_list(&self) {
        if let Ok(response) = self.get("models").await {
            self.take_list(response).await;
        }
    }

    pub fn listed_models(&self) -> Vec<String> {
        self.catalog().ids().map(String::from).collect()
    }

    pub(super) async fn reach(&self) -> Result<Offer, CheckError> {
        let key = async {
            // OpenRouter lists its models for anyone, so that says nothing about the key.
            if self.provider == Provider::Openrouter
                && self.get("key").await?.status() == StatusCode::UNAUTHORIZED
            {
                return Err(self.key_fault());
            }
            Ok(())
        };
        let (catalog, ()) = tokio::try_join!(self.look(), key)?;
        let offer = self.offer();
        let address = &self.server.address;
        let message = match offer.model.as_deref() {
            _ if catalog.is_empty() => return Ok(offer),
            Some(model) if catalog.find(model).is_some() => return Ok(offer),
            Some(model) => {
                if self.may_serve_unlisted(model).await {
                    return Ok(offer);
                }
                format!("{address} has no model named {model}")
            }
            None => format!("{address} has several models, and none was chosen"),
        };
        let hint = format!("pass --model with one of: {}", catalog.names(offer.model.as_deref()));
        Err(CheckError::new(Problem::Model, message, hint))
    }

    pub(super) async fn look(&self) -> Result<Arc<Catalog>, CheckError> {
        let response = self.get("models").await;
        self.learnt().has_looked = true;
        let response = response?;
        let status = response.status();
        if !status.is_client_error() || status == StatusCode::TOO_MANY_REQUESTS {
            return Ok(self.take_list(response).await);
        }
        if server::error(response).await.is_bad_key() && !self.calls_take_the_key().await {
            return Err(self.key_fault());
        }
        Ok(self.keep(Arc::default()).await)
    }

    /// `named`, or else the offer's own, once the server has been asked what it has.
    pub(super) async fn model_for(&self, named: Option<&str>) -> Option<String> {
        let named = named.or(self.setup.model.as_deref());
        let must_look = {
            let learnt = self.learnt();
            learnt.catalog.is_none() && (named.is_none() || !learnt.has_looked)
        };
        if must_look {
            // If the server is still down, the call itself will say so.
            self.read_list().await;
            self.learnt().has_looked = true;
        }
        named.map(String::from).or_else(|| self.learnt().offer.model.clone())
    }

    /// Brings the offer up to date with all that is known.
    pub(super) fn revise_offer(&self) {
        let mut offer = self.catalog().complete(self.setup.offer());
        offer.window = self.tariff(offer.model.as_deref()).window;
        self.learnt().offer = offer;
    }

    /// Empty until the server has given its list.
    pub(super) fn catalog(&self) -> Arc<Catalog> {
        self.learnt().catalog.clone().unwrap_or_default()
    }

    /// A passing fault leaves what was known, so that no call goes unpriced for it.
    async fn take_list(&self, response: Response) -> Arc<Catalog> {
        let listed = match response.status() {
            StatusCode::OK => Catalog::parse(&server::body(response, MAX_CATALOG_BYTES).await),
            StatusCode::TOO_MANY_REQUESTS => None,
            // Still loading, or briefly down.
            status if status.is_server_error() => return Arc::default(),
            _ => Some(Catalog::default()),
        };
        self.keep(listed.map_or_else(|| self.catalog(), Arc::new)).await
    }

    async fn keep(&self, catalog: Arc<Catalog>) -> Arc<Catalog> {
        self.look_for_ollama(&catalog).await;
        self.learnt().catalog = Some(catalog.clone());
        self.revise_offer();
        catalog
    }

    async fn get(&self, route: &str) -> Result<Response, CheckError> {
        let mut request = self.server.request(Method::GET, route).timeout(TIMEOUT);
        if self.provider == Provider::Anthropic {
            request = request.query(&[("limit", "1000")]);
        }
        request.send().await.map_err(|error| {
            let hint = "start the server, or correct --base-url";
            CheckError::new(Problem::Unreachable, self.server.unreachable(error), hint)
        })
    }

    /// Anthropic's OpenAI-style endpoint keeps its list from a key that is good for calls.
    async fn calls_take_the_key(&self) -> bool {
        if self.setup.api_key.is_none() {
            return false;
        }
        if self.learnt().is_key_for_calls_only {
            return true;
        }
        let refusal = self.knock(self.setup.model.as_deref()).await;
        let is_taken = refusal.is_none_or(|error| !error.is_bad_key());
        self.learnt().is_key_for_calls_only = is_taken;
        is_taken
    }

    /// Azure's deployments, OpenRouter's presets and Anthropic's aliases are in no list.
    async fn may_serve_unlisted(&self, model: &str) -> bool {
        if self.learnt().ollama.is_some() {
            return false;
        }
        self.knock(Some(model)).await.is_none_or(|error| !error.is_unknown_model())
    }

    /// A call with no messages, which costs nothing. The error shows what else the server objects to.
    async fn knock(&self, model: Option<&str>) -> Option<ServerError> {
        let body = json!({ "model": model.unwrap_or_default(), "messages": [], "max_tokens": 1 });
        let request = self.server.request(Method::POST, self.call_route()).json(&body);
        let response = request.timeout(TIMEOUT).send().await.ok()?;
        if response.status().is_success() {
            return None;
        }
        Some(server::error(response).await)
    }

    fn key_fault(&self) -> CheckError {
        let said = if self.setup.api_key.is_some() { "rejected the" } else { "needs a" };
        let message = format!("{} {said} key", self.server.address);
        CheckError::new(Problem::Key, message, "put a valid key in the backend's key variable")
    }
}
