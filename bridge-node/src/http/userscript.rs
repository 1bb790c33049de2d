//! The userscript, fitted to this node. It holds no secret.

use axum::{
    extract::State,
    http::{HeaderMap, header::CONTENT_TYPE},
    response::IntoResponse,
};
use serde_json::json;
use url::Url;

use super::{Shared, guard};

const SOURCE: &str = include_str!("../../xsarena.user.js");
const MATCH_LINE: &str = "// @match        https://lmarena.ai/*\n";
const SETTINGS_LINE: &str = "  const NODE = ";

pub(super) async fn serve(State(node): Shared, headers: HeaderMap) -> impl IntoResponse {
    let settings = node.settings();
    // A match pattern has no port, so the script checks the whole origin again.
    let sites = settings.origins.iter().filter_map(|origin| Url::parse(origin.as_str()).ok());
    let matches: String = sites
        .map(|site| {
            format!(
                "// @match        {}://{}/*\n",
                site.scheme(),
                site.host_str().unwrap_or_default()
            )
        })
        .collect();
    let host = guard::host(&headers).map_or(node.address.to_string(), |host| host.to_string());
    let behind_tls = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
    let fitted = json!({
        "socket": format!("{}://{host}", if behind_tls { "wss" } else { "ws" }),
        "origins": settings.origins,
        "openaiPath": settings.openai_path,
    });
    let lines = SOURCE.split_inclusive('\n').map(|line| match line {
        MATCH_LINE => matches.clone(),
        _ if line.starts_with(SETTINGS_LINE) => format!("{SETTINGS_LINE}{fitted};\n"),
        _ => line.into(),
    });
    ([(CONTENT_TYPE, "text/javascript; charset=utf-8")], lines.collect::<String>())
}
