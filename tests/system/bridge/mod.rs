//! Bridge nodes, with the real userscript in Chromium on a stand-in site.

pub(crate) mod browser;
mod site;
mod userscript;

use std::{
    process::{Child, Command},
    time::Duration,
};

use serde_json::{Value, json};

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

fn http() -> reqwest::Client {
    xsarena_protocol::install_tls_provider();
    reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}

struct Node {
    port: u16,
    process: Child,
}

impl Drop for Node {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }
    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    fn json(&self, args: &[&str]) -> Value {
        let out = Command::new(env!("CARGO_BIN_EXE_xsarena"))
            .args(args)
            .arg("--json")
            .current_dir(self.0.path())
            .output()
            .unwrap();
        assert!(out.status.success(), "{out:?}");
        serde_json::from_slice(&out.stdout).unwrap()
    }
}

impl Node {
    async fn start(project: &Project, site: &site::Site, port: u16) -> Self {
        let log = project.0.path().join("log");
        let process = Command::new(env!("CARGO_BIN_EXE_xsarena-bridge"))
            .args(["--listen", &port.to_string(), "--allow-origin", &site.origin])
            .current_dir(project.0.path())
            .stderr(std::fs::File::create(&log).unwrap())
            .spawn()
            .unwrap();
        let port = until("the node", async || {
            std::fs::read_to_string(&log)
                .ok()?
                .split_once("http://127.0.0.1:")?
                .1
                .split_once('/')?
                .0
                .parse()
                .ok()
        })
        .await;
        Self { port, process }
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
