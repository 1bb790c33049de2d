//! A real nats-server on a free loopback port.

use std::{fs, path::Path, process::Command};

use tempfile::TempDir;

use super::{Process, Signal, runtime};

pub struct Nats {
    pub url: String,
    pub process: Process,
    port: String,
    options: Vec<String>,
    pub storage: TempDir,
}

impl Nats {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// With further arguments for the server, such as `-c FILE`.
    pub fn start_with(options: &[&str]) -> Self {
        let storage = TempDir::new().unwrap();
        let options = [&["-js", "-sd", storage.path().to_str().unwrap()], options].concat();
        let options = options.into_iter().map(String::from).collect();
        Self::start_in(storage, options)
    }

    /// With no settings but those of the file, without which NATS cannot [reload](Self::reload).
    pub fn start_from(config: &Path) -> Self {
        Self::start_in(TempDir::new().unwrap(), vec!["-c".into(), config.display().to_string()])
    }

    fn start_in(storage: TempDir, options: Vec<String>) -> Self {
        let process = launch("-1", &options);
        let log = process.stderr();
        let listening = log.lines().find(|line| line.contains("Listening for client connections"));
        let port = listening.unwrap().rsplit(':').next().unwrap().to_owned();
        Self { url: format!("nats://127.0.0.1:{port}"), process, port, options, storage }
    }

    /// Kills the server and starts another at the same address, with nothing stored.
    pub fn restart_empty(&mut self) {
        self.process.kill();
        fs::remove_dir_all(self.storage.path().join("jetstream")).unwrap();
        self.restart();
    }

    pub fn restart(&mut self) {
        self.process.kill();
        self.process = launch(&self.port, &self.options);
    }

    /// How many messages a JetStream stream holds.
    pub fn stored_in(&self, stream: &str) -> u64 {
        runtime().block_on(async {
            let streams = async_nats::jetstream::new(async_nats::connect(&self.url).await.unwrap());
            streams.get_stream(stream).await.unwrap().cached_info().state.messages
        })
    }

    pub fn reload(&self) {
        self.process.signal(Signal::SIGHUP);
        self.process.wait_for_stderr("Reloaded server configuration");
    }
}

fn launch(port: &str, options: &[String]) -> Process {
    // Debian puts it in /usr/sbin, which is not on a user's PATH.
    let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
    let mut command = Command::new("nats-server");
    // As in deploy/compose.yaml.
    command.env("GOGC", "400");
    command.env("PATH", path).args(["-a", "127.0.0.1", "-p", port]).args(options);
    let process = Process::start(&mut command);
    process.wait_for_stderr("Server is ready");
    process
}
