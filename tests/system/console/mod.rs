//! The coordinator's HTTP API, and its console in Chromium.

mod access;
mod api;
pub mod page;
mod pages;

use std::{path::Path, time::Duration};

use reqwest::{Method, header::HeaderMap};
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::support::{Process, Project, http, wait_for};

/// A client of a coordinator's HTTP API.
pub struct Api {
    pub url: String,
    pub token: String,
    runtime: Runtime,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// `xsarena ops service start`.
struct Service {
    project: Project,
    process: Process,
    api: Api,
    flags: Vec<String>,
}

impl Api {
    pub fn new(url: &str, token: &str) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        Self { url: url.into(), token: token.trim().into(), runtime }
    }

    pub fn of(data_folder: &Path) -> Self {
        let read = || std::fs::read(data_folder.join("endpoint.json")).ok();
        let endpoint: Value = serde_json::from_slice(&wait_for("endpoint.json", read)).unwrap();
        Self::new(endpoint["url"].as_str().unwrap(), endpoint["token"].as_str().unwrap())
    }

    /// With these headers and no others. `None` if nothing answers.
    pub fn send(
        &self,
        method: Method,
        path: &str,
        headers: &[(&str, &str)],
        body: Option<Value>,
    ) -> Option<Reply> {
        let mut request = http().request(method, format!("{}{path}", self.url));
        request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        if let Some(body) = body {
            request = request.json(&body);
        }
        self.runtime.block_on(async {
            let response = request.timeout(Duration::from_secs(90)).send().await.ok()?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            Some(Reply { status, headers, body: response.bytes().await.ok()?.into() })
        })
    }

    pub fn bearer(&self) -> String {
        format!("Bearer {}", self.token)
    }

    pub fn get_with(&self, path: &str, header: (&str, &str)) -> Reply {
        self.send(Method::GET, path, &[("authorization", &self.bearer()), header], None).unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.get_with(path, ("accept", "*/*"))
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send(Method::POST, path, &[("authorization", &self.bearer())], Some(body)).unwrap()
    }

    /// The OpenAPI document, once each of its references and routes is seen to exist.
    pub fn described_routes(&self) -> Value {
        let reply = self.get("/api/openapi.json");
        let document = reply.json();
        for reference in reply.text().split("\"$ref\":\"#").skip(1) {
            let pointer = reference.split('"').next().unwrap();
            assert!(document.pointer(pointer).is_some(), "{pointer} is missing");
        }
        for (path, item) in document["paths"].as_object().unwrap() {
            for method in item.as_object().unwrap().keys().filter(|key| *key != "parameters") {
                let (method, bearer) = (method.to_uppercase().parse().unwrap(), self.bearer());
                let path = path.replace(['{', '}'], "");
                let reply = self.send(method, &path, &[("authorization", &bearer)], None).unwrap();
                assert!(
                    reply.status != 405 && !reply.text().contains("nothing is served"),
                    "{path}"
                );
            }
        }
        document
    }

    /// Starts a book, and gives the path of its job.
    #[track_caller]
    pub fn start(&self, form: Value) -> String {
        self.post("/api/jobs", form).is(201).header("location").into()
    }

    #[track_caller]
    pub fn wait_for_state(&self, job: &str, state: &str) -> Value {
        wait_for(state, || Some(self.get(job).json()).filter(|job| job["state"] == state))
    }
}

impl Reply {
    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("not JSON: {}", self.text()))
    }

    fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

impl Service {
    fn start(project: Project, flags: &[&str]) -> Self {
        let flags: Vec<_> = flags.iter().map(|&flag| flag.to_owned()).collect();
        let process = launch(&project, "127.0.0.1:0", &flags);
        Self { api: Api::of(&project.path(".xsarena")), project, process, flags }
    }

    fn simulated() -> Self {
        Self::start(Project::new(), &["--backend", "null"])
    }

    /// At the address that it had.
    fn start_again(&mut self) {
        self.process = launch(&self.project, &self.api.url["http://".len()..], &self.flags);
    }
}

fn launch(project: &Project, address: &str, flags: &[String]) -> Process {
    let mut command = project.command("xsarena", &["ops", "service", "start", "--http", address]);
    let process = Process::start(command.args(flags));
    process.wait_for_stderr("the worker is ready");
    process
}
