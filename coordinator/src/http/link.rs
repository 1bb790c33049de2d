//! Lets another command in the same project join this process's link, over a WebSocket.

use axum::{
    extract::{State, WebSocketUpgrade, ws::Message},
    http::HeaderMap,
    response::Response,
};
use futures_util::{SinkExt, StreamExt, future::ready};
use xsarena_protocol::MAX_MESSAGE_BYTES;

use super::{Site, access, problem::Result};

/// The link carries every prompt and result, so the console's cookie is not enough for it.
pub(super) async fn join(
    State(site): State<Site>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Result<Response> {
    if !site.access.has_token(&headers) {
        return Err(access::no_token());
    }
    Ok(upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES).on_upgrade(
        async move |socket| {
            let frames = socket
                .with(|bytes| ready(Ok::<_, axum::Error>(Message::Binary(bytes))))
                .take_while(|message| ready(message.is_ok()))
                .filter_map(|message| {
                    ready(if let Ok(Message::Binary(bytes)) = message { Some(bytes) } else { None })
                });
            site.stopping.run_until_cancelled(site.link.serve_leaf(frames)).await;
        },
    ))
}
