//! A model behind HTTP: Anthropic, Gemini, OpenRouter, OpenAI, and any server with OpenAI's API.
//!
//! - `endpoint` and `server` are the way there, and `patience` bounds the waiting.
//! - `discovery` learns what it has, from its `catalog` and from `ollama`'s own routes. With the
//!   settings and the model's `family`, that gives a `profile`.
//! - A `request`, cut into `blocks` for the cache and in the `dialect` that the model takes, is
//!   written as `chat` or `messages` has it.
//! - Those two read each `piece` of the answer, for a `stream` or for `batches`.

mod batches;
mod blocks;
mod catalog;
mod chat;
mod dialect;
mod discovery;
mod endpoint;
mod family;
mod messages;
mod ollama;
mod patience;
mod piece;
mod profile;
mod request;
mod server;
mod stream;
#[cfg(test)]
mod tests;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

pub(crate) use endpoint::Endpoint;
use futures_util::{FutureExt, future::BoxFuture};
use reqwest::{Method, Response};
use xsarena_protocol::{Expect, Failure, Finish, Offer, Tariff, Task, Tier};

use self::{
    catalog::Catalog,
    dialect::Dialect,
    ollama::Ollama,
    patience::{Patience, Traffic},
    profile::Profile,
    request::Request,
    server::{Server, Trouble},
    stream::Reader,
};
use super::{Backend, Batches, Ending, classify::ServerError};
use crate::{BackendSetup, CheckError, Problem, Provider, arrival::Arrival};

const SILENCE_LIMIT: Duration = Duration::from_secs(300);
/// A flex call may be held this long before it starts.
const FLEX_SILENCE_LIMIT: Duration = Duration::from_secs(900);

pub(crate) struct Remote {
    setup: BackendSetup,
    provider: Provider,
    server: Server,
    traffic: Traffic,
    learnt: Mutex<Learnt>,
}

struct Learnt {
    /// `None` until the server has answered.
    catalog: Option<Arc<Catalog>>,
    has_looked: bool,
    /// The list rejects the key, and calls do not.
    is_key_for_calls_only: bool,
    ollama: Option<Ollama>,
    offer: Offer,
    dialects: HashMap<Option<String>, Dialect>,
}

impl Backend for Remote {
    fn offer(&self) -> Offer {
        self.learnt().offer.clone()
    }

    fn tariff(&self, model: Option<&str>) -> Tariff {
        self.profile(model).tariff
    }

    fn batches(&self) -> Option<&dyn Batches> {
        self.tariff(None).batch_share.map(|_| self as &dyn Batches)
    }

    fn discover(&self) -> Option<BoxFuture<'_, Result<(), CheckError>>> {
        let look = async {
            self.look().await?;
            if self.learnt().catalog.is_some() {
                return Ok(());
            }
            let message = format!("{} is not ready", self.server.address);
            Err(CheckError::new(Problem::Unreachable, message, "wait for it to load its model"))
        };
        Some(look.boxed())
    }

    fn fault(&self) -> BoxFuture<'_, Option<String>> {
        // A worker needs no model of its own, since each job may name one.
        let matters =
            |error: &CheckError| error.problem != Problem::Model || self.setup.model.is_some();
        self.reach().map(move |checked| Some(checked.err().filter(matters)?.message)).boxed()
    }

    fn call<'a>(&'a self, task: &'a Task, arrival: &'a mut Arrival) -> BoxFuture<'a, Ending> {
        async move {
            let ending = self.converse(task, arrival).await;
            arrival.is_capped = ending == Ok(Finish::Length);
            ending
        }
        .boxed()
    }
}

impl Remote {
    pub fn new(setup: &BackendSetup, provider: Provider) -> Result<Self, CheckError> {
        let learnt = Learnt {
            catalog: None,
            has_looked: false,
            is_key_for_calls_only: false,
            ollama: None,
            offer: setup.offer(),
            dialects: HashMap::new(),
        };
        Ok(Self {
            setup: setup.clone(),
            provider,
            server: Server::new(setup, provider)?,
            traffic: Traffic::default(),
            learnt: Mutex::new(learnt),
        })
    }

    async fn converse(&self, task: &Task, arrival: &mut Arrival) -> Ending {
        let model = self.model_for(task.model.as_deref()).await;
        arrival.notice = self.fit_ollama(model.as_deref(), &task.prompt).await?;
        let profile = self.profile(model.as_deref());
        let terms = arrival.terms.clone();
        arrival.model = model.unwrap_or_default();
        arrival.tariff = profile.billing(terms.tier);

        let mut request = self.request(&profile, &task.prompt, &terms);
        let mut patience = self.patience(task, request.is_flex());
        let response = match self.send(&mut request, &mut patience).await {
            Ok(response) => response,
            Err(Trouble::Said(error)) if error.is_spent_cap() => return Ok(Finish::Length),
            Err(Trouble::Said(error)) => return Err(self.call_failure(&error, task, &patience)),
            Err(Trouble::Broke(failure)) => return Err(failure),
        };
        if self.provider == Provider::Gemini && request.is_flex() {
            // Gemini never moves a flex call to another tier, and need not name the tier.
            let named = response.headers().get("x-gemini-service-tier");
            let is_flex = named.is_none_or(|tier| tier == "flex");
            arrival.figures.tier = Some(if is_flex { Tier::Flex } else { Tier::Standard });
        }
        let ending = Reader::new(self, task, arrival, patience).read(response).await;
        if ending.is_ok() && terms.tier == Tier::Flex && arrival.figures.tier != Some(Tier::Flex) {
            let what = "served a flex call at the standard tier, and so at the full price";
            arrival.notice = Some(self.server.describe(what));
        }
        ending
    }

    fn patience(&self, task: &Task, is_flex: bool) -> Patience<'_> {
        // A server without a key is someone's own, and may take our calls one at a time.
        let queues = self.setup.api_key.is_none();
        let queue = if queues { self.learnt().offer.slots.saturating_sub(1) } else { 0 };
        let usual = if is_flex { FLEX_SILENCE_LIMIT } else { SILENCE_LIMIT };
        Patience::new(&self.traffic, self.setup.silence_limit(task).unwrap_or(usual), queue)
    }

    /// Asks until the server accepts the form of the request. A refused request is not billed.
    async fn send(
        &self,
        request: &mut Request<'_>,
        patience: &mut Patience<'_>,
    ) -> Result<Response, Trouble> {
        let known = request.dialect;
        loop {
            let post = self.server.request(Method::POST, self.call_route());
            let response = match patience.wait(post.json(&request.streamed()).send()).await {
                Some(sent) => sent.map_err(|error| Trouble::Broke(self.server.broke(error)))?,
                None => {
                    let what = format!("did not answer in {:?}", patience.limit);
                    let message = self.server.describe(&what);
                    return Err(Trouble::Broke(Failure::Retry { message }));
                }
            };
            if response.status().is_success() {
                if request.dialect != known {
                    let model = request.profile.tariff.model.clone();
                    self.learnt().dialects.insert(model, request.dialect);
                }
                return Ok(response);
            }
            let status = response.status().as_u16();
            let error = patience.wait(server::error(response)).await;
            let error = error.unwrap_or_else(|| ServerError::parse(status, ""));
            let is_json = matches!(request.prompt.expect, Expect::Json { .. });
            let dialect = request.dialect;
            let next = dialect.after(&error);
            let next =
                next.or_else(|| dialect.plainer(&error, is_json, request.session().is_some()));
            request.dialect = next.ok_or(Trouble::Said(error))?;
        }
    }

    fn call_route(&self) -> &'static str {
        if self.provider == Provider::Anthropic { "messages" } else { "chat/completions" }
    }

    fn call_failure(&self, error: &ServerError, task: &Task, patience: &Patience) -> Failure {
        match self.model_failure(error, task.model.as_deref()) {
            // Sending fewer cannot help a call that filled the cache by itself.
            Failure::Wait { message, .. } if error.is_full_cache() && patience.was_alone() => {
                Failure::Shrink { message, window: None }
            }
            failure => failure,
        }
    }

    /// With the models that there are, if the error may be about `model`.
    fn model_failure(&self, error: &ServerError, model: Option<&str>) -> Failure {
        let catalog = self.catalog();
        match self.server.failure(error) {
            Failure::GiveUp { message }
                if !catalog.is_empty() && (error.status == 404 || error.mentions(&["model"])) =>
            {
                let names = catalog.names(model.or(self.setup.model.as_deref()));
                Failure::GiveUp { message: format!("{message}; its models are {names}") }
            }
            failure => failure,
        }
    }

    /// Of `model`, or else of the offer's own.
    fn profile(&self, model: Option<&str>) -> Profile {
        let learnt = self.learnt();
        let model = model.or(learnt.offer.model.as_deref());
        Profile::new(&self.setup, self.provider, model, &learnt)
    }

    fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
