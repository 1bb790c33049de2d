//! The OpenAPI document, made from the handlers and their types when it is asked for.

use axum::Json;
use serde_json::{Value, json};
use utoipa::OpenApi;

use super::{Problem, access, books, events, fleet, jobs};

#[derive(OpenApi)]
#[openapi(
    info(title = "XSArena", description = "Start, watch, steer and fetch books."),
    paths(
        jobs::list,
        books::start,
        jobs::status,
        jobs::remove,
        events::stream,
        jobs::parts,
        books::output,
        books::approve,
        jobs::pause,
        jobs::resume,
        jobs::cancel,
        jobs::boost,
        jobs::note,
        books::choices,
        fleet::nodes,
        fleet::overview,
        fleet::health,
        fleet::metrics,
        access::sign_in,
    ),
    components(schemas(Problem))
)]
struct Handlers;

/// Adds once what holds for every route: the token, the form of an id and that of a refusal.
pub(super) async fn document() -> Json<Value> {
    let mut document = json!(Handlers::openapi());
    document["security"] = json!([{ "token": [] }]);
    document["components"]["securitySchemes"] =
        json!({ "token": { "type": "http", "scheme": "bearer" } });
    let refusal = json!({
        "description": "A refusal",
        "content": { "application/json": { "schema": { "$ref": "#/components/schemas/Problem" } } },
    });
    let paths = document["paths"].as_object_mut().into_iter().flatten();
    for (path, item) in paths.filter(|(path, _)| path.starts_with("/api/")) {
        for (_, operation) in item.as_object_mut().into_iter().flatten() {
            operation["responses"]["default"] = refusal.clone();
        }
        if path.contains("{id}") {
            item["parameters"] = json!([{
                "name": "id",
                "in": "path",
                "required": true,
                "description": "A job's id, or any unique start of it",
                "schema": { "type": "string" },
            }]);
        }
    }
    Json(document)
}
