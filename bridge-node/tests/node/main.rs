//! A node on loopback, with the test playing its tabs and its clients.

mod api;
mod guards;
mod refusals;
mod sessions;
mod workers;

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};
use tokio::{net::TcpStream, task::JoinHandle};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream,
    tungstenite::{self, Message, client::IntoClientRequest},
};
use xsarena_bridge_node::{Bridge, Session, Settings};
use xsarena_protocol::Link;

const SITE: &str = "https://lmarena.ai";
const PATIENCE: Duration = Duration::from_secs(20);

struct Node {
    bridge: Bridge,
    client: reqwest::Client,
}

struct Tab(WebSocketStream<MaybeTlsStream<TcpStream>>);

fn settings() -> Settings {
    Settings {
        session: Session::new("config-session", "config-message").ok(),
        internal_token: Some("internal".into()),
        ..Settings::default()
    }
}

impl Node {
    async fn start(settings: Settings) -> Self {
        Self::on(Link::memory(), settings).await
    }

    async fn on(link: Link, settings: Settings) -> Self {
        xsarena_protocol::install_tls_provider();
        let address = "127.0.0.1:0".parse().unwrap();
        let bridge = Bridge::start(link, address, move || Ok(settings.clone())).await.unwrap();
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE);
        Self { bridge, client: client.build().unwrap() }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("http://{}{path}", self.bridge.address()))
    }

    fn internal(&self, method: Method, route: &str) -> RequestBuilder {
        self.request(method, &format!("/internal/{route}")).header("x-internal-token", "internal")
    }

    /// Sends a chat request with these further fields, in the background.
    fn chat(&self, fields: Value) -> JoinHandle<Response> {
        let body = merge(json!({ "messages": [{ "role": "user", "content": "Hello" }] }), fields);
        let request = self.request(Method::POST, "/v1/chat/completions").json(&body);
        tokio::spawn(async { request.send().await.unwrap() })
    }

    async fn tabs_when(&self, wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        soon(async {
            loop {
                let config = self.internal(Method::GET, "config").send().await.unwrap();
                let tabs =
                    config.json::<Value>().await.unwrap()["tabs"].as_array().unwrap().clone();
                if wanted(&tabs) {
                    return tabs;
                }
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        })
        .await
    }

    async fn dial(&self, path: &str, origin: Option<&str>) -> tungstenite::Result<Tab> {
        let mut request = format!("ws://{}{path}", self.bridge.address()).into_client_request()?;
        if let Some(origin) = origin {
            request.headers_mut().insert("origin", origin.parse().unwrap());
        }
        Ok(Tab(tokio_tungstenite::connect_async(request).await?.0))
    }

    async fn greet(&self, fields: Value) -> Tab {
        let mut tab = self.dial("/ws?hello", Some(SITE)).await.unwrap();
        let hello = json!({ "version": 1, "adapter": "lmarena", "slots": 1, "page": "unattended" });
        tab.send(merge(hello, fields)).await;
        tab
    }

    /// A tab that speaks like our userscript, once the node has seated it.
    async fn tab(&self, hello: Value) -> Tab {
        let mut tab = self.greet(hello).await;
        tab.command("status").await;
        tab
    }

    /// A tab that speaks like the original project's userscript.
    async fn original_tab(&self) -> Tab {
        let mut tab = self.dial("/ws", Some(SITE)).await.unwrap();
        assert!(soon(tab.0.next()).await.unwrap().unwrap().is_ping());
        tab
    }
}

impl Tab {
    async fn send(&mut self, frame: Value) {
        self.0.send(Message::text(frame.to_string())).await.unwrap();
    }

    async fn frame(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        soon(async {
            loop {
                if let Message::Text(text) = self.0.next().await.unwrap().unwrap() {
                    let frame = serde_json::from_str(&text).unwrap();
                    if wanted(&frame) {
                        return frame;
                    }
                }
            }
        })
        .await
    }

    async fn request(&mut self) -> Value {
        self.frame(|frame| frame["payload"].is_object()).await
    }

    async fn command(&mut self, name: &str) -> Value {
        self.frame(|frame| frame["command"] == name).await
    }

    async fn data(&mut self, request: &Value, data: impl Into<Value>) {
        self.send(json!({ "request_id": request["request_id"], "data": data.into() })).await;
    }

    async fn finish(&mut self, request: &Value, text: &str) {
        self.data(request, format!("a0:{}\nad:{{\"finishReason\":\"stop\"}}\n", json!(text))).await;
    }

    /// Answers the next request, and returns its payload.
    async fn answer(&mut self, text: &str) -> Value {
        let mut request = self.request().await;
        self.finish(&request, text).await;
        request["payload"].take()
    }

    /// Reads until the node ends the connection, and returns its code.
    async fn closed(mut self) -> Option<u16> {
        soon(async {
            loop {
                if let Message::Close(frame) = self.0.next().await?.ok()? {
                    return Some(frame?.code.into());
                }
            }
        })
        .await
    }
}

async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.expect("it happens in time")
}

fn merge(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

async fn content(chat: JoinHandle<Response>) -> Value {
    let body: Value = chat.await.unwrap().json().await.unwrap();
    body.pointer("/choices/0/message/content").unwrap_or(&body).clone()
}

/// The status and the error's code.
async fn refusal(chat: JoinHandle<Response>) -> String {
    let response = chat.await.unwrap();
    let status = response.status().as_u16();
    let body: Value = response.json().await.unwrap();
    format!("{status} {}", body["error"]["code"].as_str().unwrap_or("no error"))
}
