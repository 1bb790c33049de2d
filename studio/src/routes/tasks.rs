//! Having a model work on a book. The routes under `/api/jobs` watch, pause and steer that work.

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use serde::Deserialize;
use utoipa::ToSchema;
use xsarena_coordinator::{Body, Params};
use xsarena_project::Estimate;
use xsarena_protocol::Control;

use super::input::{Answer, OfBook, Shared};
use crate::{
    fault::{Fault, Result},
    room::{Room, Warnings},
    tasks::{self, Order, Task},
};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Allowance {
    /// A new limit in US dollars, for the whole job.
    max_cost: Option<f64>,
}

/// Estimate the price and time of a task; this calls no model
#[utoipa::path(post, path = "/api/estimate", params(OfBook), request_body = Order,
    responses((status = 200, body = Estimate, description = "The estimate")))]
pub(super) async fn estimate(
    State(room): Shared,
    Params(of): Params<OfBook>,
    Body(order): Body<Order>,
) -> Answer<Json<Estimate>> {
    room.run(move |room| {
        let project = order.project(room, &Warnings::default())?;
        let job = order.action.prepare(room, project, room.book(&of.book)?)?;
        let options = order.options()?;
        Ok(Json(room.wait(xsarena_project::estimate(&job.project, &job.work, &options))?))
    })
    .await
}

/// Start a task; what its job writes is saved when it is done
#[utoipa::path(post, path = "/api/tasks", params(OfBook), request_body = Order,
    responses((status = 201, body = Task, description = "It is under way; `/api/book` shows how far")))]
pub(super) async fn start(
    State(room): Shared,
    Params(of): Params<OfBook>,
    Body(order): Body<Order>,
) -> Answer<(StatusCode, Json<Task>)> {
    room.run(move |room| {
        Ok((StatusCode::CREATED, Json(tasks::start(room, room.book(&of.book)?, order)?)))
    })
    .await
}

/// Go on with a task that is paused or has failed
#[utoipa::path(post, path = "/api/tasks/{task}/resume", operation_id = "resume_task",
    params(("task" = String, Path, description = "The task's id")), request_body = Allowance,
    responses((status = 204, description = "It goes on")))]
pub(super) async fn resume(
    State(room): Shared,
    Path(id): Path<String>,
    Body(Allowance { max_cost }): Body<Allowance>,
) -> Answer<StatusCode> {
    room.run(move |room| {
        tasks::resume(room, &find(room, &id)?, max_cost)?;
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

/// Put a task away, and cancel its job if that is unfinished
#[utoipa::path(delete, path = "/api/tasks/{task}",
    params(("task" = String, Path, description = "The task's id")),
    responses((status = 204, description = "It is gone; its job stays in the store")))]
pub(super) async fn put_away(State(room): Shared, Path(id): Path<String>) -> Answer<StatusCode> {
    room.run(move |room| {
        let task = find(room, &id)?;
        if task.outcome.is_none() {
            room.wait(room.session.client.control(&id, Control::Cancel))?;
        }
        room.ledger.remove(&task.id);
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

fn find(room: &Room, id: &str) -> Result<Task> {
    room.ledger.get(id).ok_or_else(|| Fault::missing("there is no such task"))
}
