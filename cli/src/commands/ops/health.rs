//! `xsarena ops health`.

use serde::Serialize;
use xsarena_project::{
    Error, Result,
    jobs::{Session, explain},
};
use xsarena_protocol::{Advert, BackendKind, ClientError, Refusal, Role, TabState};

use crate::{
    context::Context,
    exit::Exit,
    terminal::{self, counted, plural},
};

#[derive(Serialize)]
struct Check {
    name: String,
    ok: bool,
    detail: String,
    hint: Option<String>,
}

pub(super) async fn run(context: &Context) -> Result<Exit> {
    let mut checks = Vec::new();
    let nodes = check_coordinator(context, &mut checks).await;
    check_backends(context, &nodes, &mut checks).await;
    let ok = checks.iter().all(|check| check.ok);
    if context.global.json {
        terminal::json(&serde_json::json!({ "ok": ok, "checks": checks }));
    } else {
        let row = |check: &Check| {
            vec![
                if check.ok { "ok" } else { "FAIL" }.into(),
                check.name.clone(),
                check.detail.clone(),
            ]
        };
        terminal::table(&checks.iter().map(row).collect::<Vec<_>>());
        checks.iter().filter_map(|check| check.hint.as_ref()).for_each(terminal::hint);
    }
    Ok(if ok { Exit::Done } else { Exit::Failed })
}

async fn check_coordinator(context: &Context, checks: &mut Vec<Check>) -> Vec<Advert> {
    if !Session::has_jobs(&context.project) {
        checks.push(Check::new("store", Ok("none yet; the first run makes it".into())));
        return Vec::new();
    }
    let session = match context.visit_session().await {
        Ok(session) => session,
        Err(error) => {
            let name = if context.project.nats().is_some() { "nats" } else { "store" };
            checks.push(Check::new(name, Err(error)));
            return Vec::new();
        }
    };
    if let Some(address) = session.client.link().address() {
        checks.push(Check::new("nats", Ok(address.into())));
    }
    let (health, pages) = match session.client.thorough_health().await {
        Err(ClientError::Refused(Refusal::Invalid(_))) => {
            (session.client.health().await, "too old a coordinator to check its pages")
        }
        health => (health, "every page sound"),
    };
    // A coordinator that refuses its store is there all the same.
    let reached = matches!(health, Ok(_) | Err(ClientError::Refused(Refusal::Failed(_))));
    let nodes = if reached { session.client.nodes().await.unwrap_or_default() } else { Vec::new() };
    let describe = |health: xsarena_protocol::Health| {
        format!(
            "format {}, {}, {} active, {pages}",
            health.store_format,
            plural(health.jobs, "job"),
            health.active_jobs
        )
    };
    checks.push(Check::new("store", health.map(describe).map_err(explain)));
    if reached && !session.is_local() {
        checks.push(Check::new("workers", workers(&nodes)));
    }
    if reached && !session.is_alone() {
        for found in session.client.check_backends().await.unwrap_or_default() {
            let outcome =
                found.fault.map_or(Ok("reached".into()), |fault| Err(Error::failed(fault)));
            checks.push(Check::new(
                &format!("backend {} on {}", found.backend, found.worker),
                outcome,
            ));
        }
    }
    session.close().await;
    nodes
}

async fn check_backends(context: &Context, nodes: &[Advert], checks: &mut Vec<Check>) {
    let backends = match context.project.all_backends() {
        Ok(backends) => backends,
        // The keys live where the workers do.
        Err(_)
            if nodes.iter().any(|node| !node.offers.is_empty())
                || context.project.nats().is_some() =>
        {
            return;
        }
        Err(error) => return checks.push(Check::new("backend", Err(error))),
    };
    let reached =
        futures_util::future::join_all(backends.iter().map(|backend| backend.check())).await;
    for (backend, outcome) in backends.iter().zip(reached) {
        let outcome = match outcome {
            Ok(offer) if offer.kind == BackendKind::Null => Ok("simulated text".into()),
            Ok(offer) if offer.kind == BackendKind::Bridge => ready_tabs(nodes),
            Ok(offer) => {
                let mut facts = vec![offer.address];
                facts.extend(offer.model);
                facts.extend(offer.window.map(|tokens| format!("a window of {tokens} tokens")));
                Ok(facts.join(", "))
            }
            Err(fault) => Err(Error::failed(fault.message).hint(fault.hint)),
        };
        checks.push(Check::new(&format!("backend {}", backend.name), outcome));
    }
}

fn workers(nodes: &[Advert]) -> Result<String> {
    let workers: Vec<_> = nodes.iter().filter(|node| node.role == Role::Worker).collect();
    if workers.is_empty() {
        return Err(Error::failed("none is connected")
            .hint("start one with `xsarena-worker --nats URL --backend NAME`"));
    }
    let slots = workers.iter().map(|node| u64::from(node.slots)).sum();
    Ok(format!("{}, {}", counted(workers.len(), "worker"), plural(slots, "slot")))
}

fn ready_tabs(nodes: &[Advert]) -> Result<String> {
    let tabs = nodes.iter().flat_map(|node| &node.tabs);
    match tabs.filter(|tab| tab.state == TabState::Ready).count() {
        0 => Err(Error::failed("no browser tab is ready")
            .hint("`xsarena ops nodes` shows each tab's state")),
        ready => Ok(format!("{} ready", counted(ready, "tab"))),
    }
}

impl Check {
    fn new(name: &str, outcome: Result<String>) -> Self {
        match outcome {
            Ok(detail) => Self { name: name.into(), ok: true, detail, hint: None },
            Err(error) => {
                Self { name: name.into(), ok: false, detail: error.message, hint: error.hint }
            }
        }
    }
}
