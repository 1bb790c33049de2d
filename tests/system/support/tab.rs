//! A scripted browser tab, with no browser: the userscript's side of a bridge node's socket.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures_util::{SinkExt, StreamExt, stream::FuturesUnordered};
use serde_json::{Value, json};
use tokio::{net::TcpStream, runtime::Runtime, task::JoinHandle};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream,
    tungstenite::{self, Message, client::IntoClientRequest},
};

use super::{Process, runtime, wait_for};

/// From a prompt's last message to the time that the reply takes, and its text.
pub type Script = fn(&str) -> (Duration, String);

/// It closes when it is dropped.
pub struct Tab {
    requests: Arc<AtomicUsize>,
    session: JoinHandle<tungstenite::Result<()>>,
    _runtime: Runtime,
}

impl Tab {
    /// The arguments of an `xsarena-bridge` that takes these tabs.
    pub const BRIDGE: &[&str] = &["--listen", "127.0.0.1:0", "--allow-origin", Self::ORIGIN];
    const ORIGIN: &str = "https://chat.test";

    pub fn open(bridge: &Process, slots: u32, script: Script) -> Self {
        let port = bridge_port(bridge);
        let mut request = format!("ws://127.0.0.1:{port}/ws?hello").into_client_request().unwrap();
        request.headers_mut().insert("origin", Self::ORIGIN.parse().unwrap());
        let runtime = runtime();
        let (socket, _) = runtime.block_on(tokio_tungstenite::connect_async(request)).unwrap();
        let requests = Arc::new(AtomicUsize::new(0));
        let session = runtime.spawn(serve(socket, slots, script, requests.clone()));
        Self { requests, session, _runtime: runtime }
    }

    pub fn requests(&self) -> usize {
        self.requests.load(Ordering::Relaxed)
    }

    pub fn is_closed(&self) -> bool {
        self.session.is_finished()
    }
}

/// Waits until a process that hosts a bridge node says where it listens.
pub fn bridge_port(bridge: &Process) -> u16 {
    wait_for("the bridge's address", || {
        let said = bridge.stderr();
        let (_, rest) = said.split_once("listens on 127.0.0.1:")?;
        rest.split_once(|c: char| !c.is_ascii_digit())?.0.parse().ok()
    })
}

async fn serve(
    mut socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    slots: u32,
    script: Script,
    requests: Arc<AtomicUsize>,
) -> tungstenite::Result<()> {
    let hello = json!({ "version": 1, "adapter": "openai", "slots": slots, "page": "visited" });
    socket.send(Message::text(hello.to_string())).await?;
    let mut replies = FuturesUnordered::new();
    loop {
        tokio::select! {
            frame = socket.next() => {
                let Some(frame) = frame else { return Ok(()) };
                let frame: Value = serde_json::from_slice(&frame?.into_data()).unwrap_or_default();
                if frame.get("payload").is_some() {
                    requests.fetch_add(1, Ordering::Relaxed);
                    replies.push(reply(frame, script));
                }
            }
            Some(frames) = replies.next() => for frame in frames {
                socket.send(Message::text(frame.to_string())).await?;
            },
        }
    }
}

async fn reply(request: Value, script: Script) -> [Value; 2] {
    let asked = request["payload"]["messages"].as_array().unwrap().last().unwrap();
    let (delay, text) = script(asked["content"].as_str().unwrap());
    tokio::time::sleep(delay).await;
    let chunk = json!({ "choices": [{ "delta": { "content": text }, "finish_reason": "stop" }] });
    let id = &request["request_id"];
    [
        json!({ "request_id": id, "data": format!("data: {chunk}\n\n") }),
        json!({ "request_id": id, "event": "done" }),
    ]
}
