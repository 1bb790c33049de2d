//! Headless Chromium, with a userscript run at the start of each page as a script manager would.

use std::{
    fs,
    os::unix::process::CommandExt,
    process::{Child, Command},
    time::Duration,
};

use fantoccini::{Client, ClientBuilder, Locator, wd::WindowHandle};
use hyper_util::client::legacy::connect::HttpConnector;
use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};
use serde_json::json;
use tempfile::TempDir;

use super::{http, until};

pub struct Browser {
    pub client: Client,
    session_url: String,
    _driver: Driver,
}

/// chromedriver, in a process group that also holds the browser.
struct Driver {
    process: Child,
    folder: TempDir,
}

impl Browser {
    pub async fn start() -> Self {
        let (driver, port) = Driver::listening().await;
        let args = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        let capabilities =
            [("goog:chromeOptions".into(), json!({ "args": args }))].into_iter().collect();
        let url = format!("http://127.0.0.1:{port}");
        let client = ClientBuilder::new(HttpConnector::new())
            .capabilities(capabilities)
            .connect(&url)
            .await
            .unwrap();
        let session_url = format!("{url}/session/{}", client.session_id().await.unwrap().unwrap());
        Self { client, session_url, _driver: driver }
    }

    /// Opens `url` in a new tab, which becomes the current one.
    pub async fn open(&self, url: &str, userscript: &str) -> WindowHandle {
        let tab = self.client.new_window(true).await.unwrap().handle;
        self.switch_to(&tab).await;
        let inject = json!({ "cmd": "Page.addScriptToEvaluateOnNewDocument", "params": { "source": userscript } });
        let request = http().post(format!("{}/goog/cdp/execute", self.session_url)).json(&inject);
        request.send().await.unwrap().error_for_status().unwrap();
        self.client.goto(url).await.unwrap();
        tab
    }

    pub async fn switch_to(&self, tab: &WindowHandle) {
        self.client.switch_to_window(tab.clone()).await.unwrap();
    }

    pub async fn click(&self, id: &str) {
        let wait = self.client.wait().at_most(Duration::from_secs(60));
        wait.for_element(Locator::Id(id)).await.unwrap().click().await.unwrap();
    }

    /// Waits until the current tab's badge starts with `label`, and returns all that it says.
    pub async fn badge(&self, label: &str) -> String {
        until(&format!("the badge to say {label}"), async || {
            let text =
                self.client.find(Locator::Id("xsarena-badge")).await.ok()?.text().await.ok()?;
            text.strip_prefix("XSArena: ")?.starts_with(label).then_some(text)
        })
        .await
    }
}

impl Driver {
    /// chromedriver picks a port that is free on IPv6, and exits if it is taken on IPv4. So it may
    /// need several starts.
    async fn listening() -> (Self, u16) {
        let mut driver = Self::start();
        let port = until("chromedriver to start", async || {
            if driver.process.try_wait().unwrap().is_some() {
                let log = driver.log();
                assert!(log.contains("port not available"), "chromedriver ended:\n{log}");
                driver = Self::start();
            }
            driver.log().split_once("successfully on port ")?.1.split_once('.')?.0.parse().ok()
        })
        .await;
        (driver, port)
    }

    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = fs::File::create(folder.path().join("log")).unwrap();
        let mut command = Command::new("chromedriver");
        command
            .arg("--port=0")
            .env("TMPDIR", folder.path())
            .stderr(log.try_clone().unwrap())
            .stdout(log);
        let process =
            command.process_group(0).spawn().expect("install chromium and chromium-driver");
        Self { process, folder }
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = killpg(Pid::from_raw(self.process.id() as i32), Signal::SIGKILL);
        let _ = self.process.wait();
    }
}
