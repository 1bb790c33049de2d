//! The models that the project can call.

use std::net::IpAddr;

use axum::{
    Json,
    extract::{Path, State},
    http::{StatusCode, Uri},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use xsarena_coordinator::Body;
use xsarena_project::{
    Project, config,
    directives::{Catalogue, Kind},
};
use xsarena_protocol::BackendKind;
use xsarena_worker::BackendConfig;

use super::input::{Answer, Shared};
use crate::{
    fault::{Fault, Result},
    room::{Room, Warnings, choose_backend},
};

/// The name of the server that the studio sets up.
const OWN_SERVER: &str = "local";

#[derive(Serialize, ToSchema)]
pub(super) struct Models {
    /// The backend that the settings choose, if it can be called.
    chosen: Option<String>,
    backends: Vec<Backend>,
    /// The kinds of book, as `--base` takes them.
    bases: Vec<String>,
    /// The one that the settings choose.
    base: String,
    /// The backend `local`, if there is one. Its address is without any password.
    server: Option<Server>,
}

#[derive(Serialize, ToSchema)]
struct Backend {
    name: String,
    model: Option<String>,
    /// Its text is made up offline.
    simulated: bool,
    /// It is a server on this machine that takes no key.
    own: bool,
    /// Why it cannot be called, such as a key that is not set.
    lacks: Option<String>,
}

/// A model server that speaks OpenAI's API and needs no key, such as Ollama or llama.cpp.
/// What is left out is removed from the settings.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Server {
    base_url: String,
    /// Optional where the server has only one.
    model: Option<String>,
    /// Seconds that a call may go without new text.
    timeout: Option<u64>,
    /// Calls at once.
    slots: Option<u64>,
    /// In tokens, for a server that does not list it.
    context_window: Option<u64>,
}

/// List the backends and the kinds of book
#[utoipa::path(get, path = "/api/models", operation_id = "list_models",
    responses((status = 200, body = Models, description = "The choices")))]
pub(super) async fn list(State(room): Shared) -> Answer<Json<Models>> {
    room.run(|room| {
        let project = room.project()?;
        let chosen = match project.nats() {
            Some(_) => project.choices().into_iter().find_map(|choice| choice.backend),
            None => project.backends().ok().map(|backends| backends[0].name.clone()),
        };
        let mut backends = Vec::new();
        for name in project.backend_names() {
            let is_chosen = chosen.as_ref() == Some(&name);
            let under = if is_chosen { project.clone() } else { choosing(room, &name)? };
            backends.push(describe(&under, name));
        }
        let bases = Catalogue::new(&project.root).list(Kind::Base)?;
        let bases = bases.into_iter().map(|base| base.name).collect();
        let base = setting(&project, "base").and_then(Value::as_str).unwrap_or_default().into();
        Ok(Json(Models { chosen, backends, bases, base, server: Server::of(&project) }))
    })
    .await
}

/// Ask a backend which models it has
#[utoipa::path(get, path = "/api/models/{backend}",
    params(("backend" = String, Path, description = "The backend's name")),
    responses((status = 200, body = [String], description = "Empty if it does not say")))]
pub(super) async fn offered(
    State(room): Shared,
    Path(name): Path<String>,
) -> Answer<Json<Vec<String>>> {
    room.run(move |room| {
        let backends = choosing(room, &name)?.with_optional_keys().backends()?;
        Ok(Json(room.wait(backends[0].models())))
    })
    .await
}

/// Check a model server, and make it the project's backend under the name `local`
#[utoipa::path(post, path = "/api/models", request_body = Server,
    responses((status = 204, description = "It answers, and is in `.xsarena/config.yml`")))]
pub(super) async fn add_server(
    State(room): Shared,
    Body(server): Body<Server>,
) -> Answer<StatusCode> {
    room.run(move |room| {
        room.wait(xsarena_worker::check(&server.backend()))
            .map_err(|error| Fault::invalid(error.message).hint(error.hint))?;
        // The key of a server that had this name is not for the new one.
        for stale in ["api_key", "api_key_env", "kind"] {
            config::unset(&room.project()?, &own_key(stale), true)?;
        }
        for (name, value) in server.settings() {
            let project = room.project()?;
            if let Some(value) = value {
                config::set(&project, &own_key(name), &value, true)?;
            } else {
                config::unset(&project, &own_key(name), true)?;
            }
        }
        config::set(&room.project()?, "backend", OWN_SERVER, true)?;
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

impl Server {
    fn of(project: &Project) -> Option<Self> {
        let own = |name| setting(project, &own_key(name));
        let mut server = Self {
            base_url: own("base_url")?.as_str()?.into(),
            model: own("model").and_then(Value::as_str).map(String::from),
            timeout: own("timeout").and_then(Value::as_u64),
            slots: own("slots").and_then(Value::as_u64),
            context_window: own("context_window").and_then(Value::as_u64),
        };
        server.base_url = server.backend().address();
        Some(server)
    }

    fn backend(&self) -> BackendConfig {
        let mut backend = BackendConfig::new(OWN_SERVER, BackendKind::Openai);
        backend.base_url = Some(self.base_url.clone());
        backend.model = self.model.clone();
        backend
    }

    fn settings(self) -> [(&'static str, Option<String>); 5] {
        let written = |number: Option<u64>| number.map(|it| it.to_string());
        [
            ("base_url", Some(self.base_url)),
            ("model", self.model),
            ("timeout", written(self.timeout)),
            ("slots", written(self.slots)),
            ("context_window", written(self.context_window)),
        ]
    }
}

fn own_key(name: &str) -> String {
    format!("backends.{OWN_SERVER}.{name}")
}

fn setting<'a>(project: &'a Project, name: &str) -> Option<&'a Value> {
    let entry = project.settings.in_force().into_iter().find(|entry| entry.name() == name)?;
    Some(&entry.value)
}

fn choosing(room: &Room, backend: &str) -> Result<Project> {
    room.project_with(&Warnings::default(), |options| choose_backend(options, backend))
}

/// A cluster's workers have keys of their own.
fn describe(project: &Project, name: String) -> Backend {
    let built = project.backends();
    let first = built.as_ref().ok().map(|backends| &backends[0]);
    Backend {
        name,
        model: first.and_then(|backend| backend.model.clone()),
        simulated: first.is_some_and(|backend| backend.kind == BackendKind::Null),
        own: first.is_some_and(|backend| backend.api_key.is_none() && is_here(backend)),
        lacks: built.err().filter(|_| project.nats().is_none()).map(|error| error.message),
    }
}

fn is_here(backend: &BackendConfig) -> bool {
    let address = backend.base_url.as_ref().and_then(|url| url.parse::<Uri>().ok());
    let host = address.as_ref().and_then(Uri::host).unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback =
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    backend.kind == BackendKind::Openai && is_loopback
}
