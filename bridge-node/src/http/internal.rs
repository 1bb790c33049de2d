//! The `/internal` routes, which `xsarena ops bridge` and the original project's scripts use.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::State,
    http::StatusCode,
    routing::{get, post},
};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Shared, error::ApiError};
use crate::{
    Session,
    adapters::Adapter,
    node::Node,
    pool::TabId,
    tab::{Command, Input},
};

pub(super) const UPDATE_IDS: &str = "/internal/id_capture/update";

type Done = Result<Json<Value>, ApiError>;

pub(super) fn routes() -> Router<Arc<Node>> {
    Router::new()
        .route("/internal/config", get(config))
        .route("/internal/reload", post(reload))
        .route("/internal/resume", post(resume))
        .route("/internal/start_id_capture", post(start_capture))
        .route(UPDATE_IDS, post(update_ids))
}

/// Everything but the secrets.
async fn config(State(node): Shared) -> Json<Value> {
    let (settings, tabs, pool) = (node.settings(), node.tabs(), node.pool());
    let tabs = tabs.iter().map(|tab| {
        let seat = tab.id.parse().ok().and_then(|id| pool.seats.get(&id));
        let mut tab = json!(tab);
        tab["session"] = json!(seat.and_then(|seat| seat.session.as_ref()));
        tab
    });
    let session = pool.fallback_session(&settings);
    Json(json!({
        "node": node.id,
        "bridge": {
            "session_id": session.map(|ids| &ids.session_id),
            "message_id": session.map(|ids| &ids.message_id),
            "allowed_origins": settings.origins,
            "openai_path": settings.openai_path,
            "stream_response_timeout_seconds": settings.silence_limit.as_secs(),
            "max_channels": settings.max_channels,
        },
        "tabs": tabs.collect::<Value>(),
    }))
}

async fn reload(State(node): Shared) -> Done {
    node.reload().map_err(ApiError::invalid)?;
    success()
}

/// The person's word that they have dealt with every check and sign-in.
async fn resume(State(node): Shared) -> Done {
    node.edit(|pool| {
        pool.holds.person_came_everywhere();
        pool.seats.values_mut().for_each(|seat| seat.trouble = None);
    });
    success()
}

async fn start_capture(State(node): Shared) -> Done {
    let pool = node.pool();
    let seats = pool.seats.values().filter(|seat| seat.profile.adapter == Adapter::Lmarena);
    let mut is_told = false;
    for seat in seats {
        is_told |= seat.actor.send(Input::Tell(Command::ActivateIdCapture));
    }
    if !is_told {
        return Err(ApiError::unavailable("no_tab", "no LMArena tab is connected"));
    }
    success()
}

async fn update_ids(State(node): Shared, body: Bytes) -> Done {
    #[derive(Deserialize)]
    struct Update {
        #[serde(flatten)]
        session: Session,
        /// Without it, the ids serve every tab that has none.
        tab: Option<TabId>,
    }

    let Update { session, tab } = serde_json::from_slice(&body).map_err(ApiError::invalid)?;
    node.edit(|pool| {
        let Some(tab) = tab else {
            let borrowers = pool.seats.values_mut().filter(|seat| seat.session.is_none());
            borrowers.for_each(|seat| seat.trouble = None);
            pool.shared_session = Some(session);
            return success();
        };
        let unknown =
            || ApiError::new(StatusCode::NOT_FOUND, "no_tab", format!("no tab {tab} is connected"));
        let seat = pool.seats.get_mut(&tab).ok_or_else(unknown)?;
        seat.adopt(session.clone());
        seat.actor.send(Input::Tell(Command::SetSession { session }));
        success()
    })
}

fn success() -> Done {
    Ok(Json(json!({ "status": "success" })))
}
