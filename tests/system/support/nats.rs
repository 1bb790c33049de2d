//! A real nats-server on a free loopback port.

use std::{fs, path::Path, process::Command};

use tempfile::TempDir;

use super::Process;

pub struct Nats {
    pub url: String,
    pub process: Process,
    port: String,
    options: Vec<String>,
    storage: TempDir,
}

impl Nats {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// With further arguments for the server, such as `-c FILE`.
    pub fn start_with(options: &[&str]) -> Self {
        let (storage, options) = (
            TempDir::new().unwrap(),
            options.iter().map(|&option| option.into()).collect::<Vec<_>>(),
        );
        let process = launch("-1", storage.path(), &options);
        let log = process.stderr();
        let listening = log.lines().find(|line| line.contains("Listening for client connections"));
        let port = listening.unwrap().rsplit(':').next().unwrap().to_owned();
        Self { url: format!("nats://127.0.0.1:{port}"), process, port, options, storage }
    }

    /// Kills the server and starts another at the same address, with nothing stored.
    pub fn restart_empty(&mut self) {
        self.process.kill();
        fs::remove_dir_all(self.storage.path().join("jetstream")).unwrap();
        self.process = launch(&self.port, self.storage.path(), &self.options);
    }
}

fn launch(port: &str, storage: &Path, options: &[String]) -> Process {
    // Debian puts it in /usr/sbin, which is not on a user's PATH.
    let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
    let mut command = Command::new("nats-server");
    command
        .env("PATH", path)
        .args(["-js", "-a", "127.0.0.1", "-p", port, "-sd"])
        .arg(storage)
        .args(options);
    let process = Process::start(&mut command);
    process.wait_for_stderr("Server is ready");
    process
}
