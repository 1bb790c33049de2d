//! `xsarena ops nodes`.

use xsarena_project::{
    Result,
    jobs::{Session, explain},
};
use xsarena_protocol::{Advert, Role};

use crate::{
    context::Context,
    exit::Exit,
    terminal::{self, summary},
};

pub(super) async fn run(context: &Context) -> Result<Exit> {
    let mut nodes = Vec::new();
    if Session::has_jobs(&context.project) {
        let session = context.visit_session().await?;
        let found = if session.is_alone() { Ok(Vec::new()) } else { session.client.nodes().await };
        session.close().await;
        nodes = found.map_err(explain)?;
    }
    nodes.sort_by(|a, b| (a.role, &a.id).cmp(&(b.role, &b.id)));
    if context.global.json {
        terminal::json(&nodes);
    } else if nodes.is_empty() {
        terminal::note("Nothing is running in this project.");
        terminal::hint(
            "start a service with `xsarena ops service start`, or name a cluster with --nats URL",
        );
    } else {
        let header = ["ROLE", "ID", "HOST", "STATE", "BUSY", "OFFERS"];
        terminal::headed_table(&header, nodes.iter().flat_map(rows));
    }
    Ok(Exit::Done)
}

/// The node, and then each of its tabs.
fn rows(node: &Advert) -> Vec<Vec<String>> {
    let offers = node.offers.iter().map(|offer| match &offer.model {
        Some(model) => format!("{} ({model})", offer.backend),
        None => offer.backend.clone(),
    });
    let busy = if node.role == Role::Coordinator {
        String::new()
    } else {
        format!("{}/{}", node.busy, node.slots)
    };
    let offers = offers.collect::<Vec<_>>().join(", ");
    let own = vec![
        node.role.as_str().into(),
        node.id.to_string(),
        node.host.clone(),
        summary::state(node.state),
        busy,
        offers,
    ];
    let tabs = node.tabs.iter().map(|tab| {
        let busy = format!("{}/{}", tab.slots.saturating_sub(tab.free), tab.slots);
        let about = tab
            .detail
            .as_ref()
            .map_or(tab.adapter.clone(), |detail| format!("{}: {detail}", tab.adapter));
        vec![
            "  tab".into(),
            tab.id.clone(),
            tab.site.clone(),
            summary::state(tab.state),
            busy,
            about,
        ]
    });
    [own].into_iter().chain(tabs).collect()
}
