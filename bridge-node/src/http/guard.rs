//! Who may call what.

use std::net::IpAddr;

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use subtle::ConstantTimeEq;

use super::{Shared, error::ApiError, internal::UPDATE_IDS};
use crate::{Origin, Settings};

pub(super) async fn api(
    State(node): Shared,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let headers = request.headers();
    // The node serves no page, so a request that comes from one comes from another origin.
    if headers.contains_key(header::ORIGIN) {
        return Err(foreign_origin());
    }
    let presented = text(headers, "authorization").and_then(|value| value.split_once(' '));
    let presented = presented.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let refusal = match &node.settings().api_key {
        Some(key) => (!same_secret(presented.map(|(_, key)| key), key))
            .then_some("the API key is missing or wrong"),
        // The name matters too: a site can point a name of its own at 127.0.0.1.
        None if node.is_loopback() && host(headers).is_some_and(|host| names_loopback(&host)) => {
            None
        }
        None => Some(
            "anywhere but on loopback the API needs a key: set XSARENA_BRIDGE_API_KEY on the node",
        ),
    };
    match refusal {
        Some(message) => Err(ApiError::new(StatusCode::UNAUTHORIZED, "invalid_api_key", message)),
        None => Ok(next.run(request).await),
    }
}

pub(super) async fn internal(State(node): Shared, request: Request, next: Next) -> Response {
    let (settings, headers) = (node.settings(), request.headers());
    let origin = headers.get(header::ORIGIN).cloned();
    // The original's userscript posts the ids that it captures from the site's own page.
    let page_may =
        request.uri().path() == UPDATE_IDS && allowed_origin(headers, &settings).is_some();
    if origin.is_some() && !page_may {
        return foreign_origin().into_response();
    }
    let token = settings.internal_token.as_ref();
    let mut response = if request.method() == Method::OPTIONS {
        [(header::ACCESS_CONTROL_ALLOW_HEADERS, "content-type, x-internal-token")].into_response()
    } else if token.is_some_and(|token| same_secret(text(headers, "x-internal-token"), token)) {
        next.run(request).await
    } else {
        let message = "the x-internal-token header is missing or wrong";
        ApiError::new(StatusCode::UNAUTHORIZED, "invalid_token", message).into_response()
    };
    if let Some(origin) = origin {
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    }
    response
}

pub(super) fn allowed_origin(headers: &HeaderMap, settings: &Settings) -> Option<Origin> {
    let origin = text(headers, "origin")?;
    settings.origins.iter().find(|allowed| allowed.as_str() == origin).cloned()
}

pub(super) fn foreign_origin() -> ApiError {
    ApiError::new(StatusCode::FORBIDDEN, "origin_not_allowed", "this origin may not use this route")
}

pub(super) fn host(headers: &HeaderMap) -> Option<Authority> {
    text(headers, "host")?.parse().ok()
}

pub(crate) fn same_secret(presented: Option<&str>, secret: &str) -> bool {
    presented.is_some_and(|presented| presented.as_bytes().ct_eq(secret.as_bytes()).into())
}

fn names_loopback(authority: &Authority) -> bool {
    let host = authority.host().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(HeaderValue::to_str)?.ok()
}
