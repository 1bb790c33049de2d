//! Bridge nodes, with the real userscript in Chromium on a stand-in site.

mod books;
pub(crate) mod browser;
mod commands;
mod site;
mod userscript;

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Process, Project, bridge_port, http};

/// Waits without blocking the runtime, on which the site and the browser's client run.
pub async fn until<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let found = async {
        loop {
            match probe().await {
                Some(found) => return found,
                None => tokio::time::sleep(Duration::from_millis(25)).await,
            }
        }
    };
    tokio::time::timeout(Duration::from_secs(60), found)
        .await
        .unwrap_or_else(|_| panic!("waited in vain for {what}"))
}

/// A process that hosts a bridge node.
struct Node {
    port: u16,
    process: Process,
}

impl Node {
    fn start(project: &Project, site: &site::Site, port: u16) -> Self {
        let args = ["--listen", &port.to_string(), "--allow-origin", &site.origin];
        Self::of(project.start_program("xsarena-bridge", &args))
    }

    fn of(process: Process) -> Self {
        Self { port: bridge_port(&process), process }
    }

    async fn userscript(&self) -> String {
        let url = format!("http://127.0.0.1:{}/xsarena.user.js", self.port);
        http().get(url).send().await.unwrap().text().await.unwrap()
    }

    /// The reply's text, or the error's code.
    fn chat(&self, model: &str) -> tokio::task::JoinHandle<Value> {
        let messages = json!([{ "role": "system", "content": "Be brief" }, { "role": "user", "content": "Hello" }]);
        let request = http().post(format!("http://127.0.0.1:{}/v1/chat/completions", self.port));
        let request = request.json(&json!({ "model": model, "messages": messages }));
        tokio::spawn(async {
            let answer: Value = request.send().await.unwrap().json().await.unwrap();
            answer.pointer("/choices/0/message/content").unwrap_or(&answer["error"]["code"]).clone()
        })
    }
}
