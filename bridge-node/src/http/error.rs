//! Errors in the shape that OpenAI's clients expect.

use std::time::Duration;

use axum::{
    Json,
    http::{StatusCode, header::RETRY_AFTER},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use xsarena_protocol::bridge::TabFailure;

use crate::{holds::Hold, pool::Obstacle};

/// For a wait whose end only another node knows.
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(super) struct ApiError {
    status: StatusCode,
    code: String,
    message: String,
    wait: Option<Duration>,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &str, message: impl ToString) -> Self {
        Self { status, code: code.into(), message: message.to_string(), wait: None }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_request", message)
    }

    pub fn unavailable(code: &str, message: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, code, message)
    }

    pub fn limited(message: impl ToString, wait: Duration) -> Self {
        Self {
            wait: Some(wait),
            ..Self::new(StatusCode::TOO_MANY_REQUESTS, "rate_limit_exceeded", message)
        }
    }

    pub fn body(&self) -> Value {
        let kind = match self.status.as_u16() {
            429 => "rate_limit_error",
            500.. => "server_error",
            _ => "invalid_request_error",
        };
        json!({ "error": { "message": self.message, "type": kind, "param": null, "code": self.code } })
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let wait = self.wait.map(|wait| [(RETRY_AFTER, wait.as_secs_f64().ceil().to_string())]);
        (self.status, wait, Json(self.body())).into_response()
    }
}

impl From<Obstacle> for ApiError {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::Busy => Self::unavailable("tabs_busy", "every tab stayed busy"),
            Obstacle::Held(Hold::Limited { detail, left }) => {
                Self::limited(detail, left.unwrap_or(ASK_AGAIN_AFTER))
            }
            Obstacle::Held(Hold::NeedsYou { detail }) => Self::unavailable("human_check", detail),
            Obstacle::NeedsSetup(detail) => Self::unavailable("tab_needs_setup", detail),
            Obstacle::NoChat => Self::invalid(
                "the tab has no session ids: press Retry in one of its chats, or send \
                 bridge_session_id and bridge_message_id",
            ),
            Obstacle::UnknownModel => Self::new(
                StatusCode::NOT_FOUND,
                "model_not_found",
                "no tab offers this model; /v1/models lists the names",
            ),
            Obstacle::NoTab => Self::unavailable(
                "no_tab",
                "no browser tab is connected: install this node's /xsarena.user.js and open the chat site",
            ),
            Obstacle::Draining => Self::unavailable("shutting_down", "the node is shutting down"),
        }
    }
}

impl From<TabFailure> for ApiError {
    fn from(failure: TabFailure) -> Self {
        match failure {
            TabFailure::Unavailable { message } => Self::unavailable("tab_unavailable", message),
            TabFailure::Limited { message, after_ms } => {
                Self::limited(message, Duration::from_millis(after_ms))
            }
            TabFailure::Broken { message } => {
                Self::new(StatusCode::BAD_GATEWAY, "broken_reply", message)
            }
            TabFailure::Refused { site, status, body } => {
                let said: Value = serde_json::from_str(&body).unwrap_or_default();
                let error = &said["error"];
                let words = error["message"].as_str().or(error.as_str()).unwrap_or(&body);
                let words: String = words.chars().take(400).collect();
                // Only a fault in the request is the client's own; a 403 here is not about its key.
                let own = StatusCode::from_u16(status)
                    .ok()
                    .filter(|_| matches!(status, 400 | 404 | 413 | 422));
                let code =
                    error["code"].as_str().or(error["type"].as_str()).unwrap_or("site_error");
                Self::new(
                    own.unwrap_or(StatusCode::BAD_GATEWAY),
                    code,
                    format!("{site} answered {status}: {words}"),
                )
            }
        }
    }
}
