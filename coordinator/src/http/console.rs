//! The console's files, compiled in. They hold nothing of a user's: its scripts ask the API.

use axum::{
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{Html, IntoResponse, Redirect, Response},
};
use serde::Deserialize;

use super::{Site, problem::Params};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../console/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = files![
    "api.js",
    "console.css",
    "dom.js",
    "fleet.js",
    "format.js",
    "icon.svg",
    "job.js",
    "jobs.js",
    "main.js",
    "new.js",
    "outline.js",
    "pages.css",
    "sections.js",
    "timeline.js"
];

#[derive(Deserialize)]
pub(super) struct Ticket {
    token: Option<String>,
}

/// Without a token or a cookie the page is the same, and asks for the token.
pub(super) async fn page(
    State(site): State<Site>,
    Params(Ticket { token }): Params<Ticket>,
    headers: HeaderMap,
) -> Response {
    if token.is_some_and(|token| site.access.is_token(&token)) {
        // The redirect takes the token out of the address bar.
        return (site.access.set_cookie(site.api.service), Redirect::to("/")).into_response();
    }
    let status =
        if site.access.admits(&headers) { StatusCode::OK } else { StatusCode::UNAUTHORIZED };
    let page = Html(include_str!("../../console/index.html"));
    (status, [(header::CONTENT_SECURITY_POLICY, POLICY)], page).into_response()
}

pub(super) async fn asset(Path(file): Path<String>) -> Result<impl IntoResponse, StatusCode> {
    let (_, text) = ASSETS.iter().find(|(name, _)| *name == file).ok_or(StatusCode::NOT_FOUND)?;
    let kind = match file.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    Ok(([(header::CONTENT_TYPE, kind)], *text))
}
