//! An empty project folder, and the four programs run inside it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

use super::{Output, Process};

pub struct Project {
    folder: TempDir,
    /// Set for every command.
    pub variables: Vec<(String, String)>,
    /// The folder of the four programs: Cargo's own, unless `XSARENA_PROGRAMS` names another.
    pub programs: PathBuf,
}

impl Project {
    pub fn new() -> Self {
        let built = || Path::new(env!("CARGO_BIN_EXE_xsarena")).parent().unwrap().into();
        let programs = std::env::var_os("XSARENA_PROGRAMS").map_or_else(built, |folder| {
            fs::canonicalize(folder).expect("XSARENA_PROGRAMS exists")
        });
        Self { folder: TempDir::new().unwrap(), variables: Vec::new(), programs }
    }

    pub fn set(&mut self, variable: &str, value: &str) {
        self.variables.push((variable.into(), value.into()));
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.root().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file))
            .unwrap_or_else(|error| panic!("cannot read {file}: {error}"))
    }

    /// One of the four programs. It sees none of the developer's keys, proxies or settings.
    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command
            .args(args)
            .current_dir(self.root())
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        command.envs(self.variables.iter().cloned());
        command
    }

    /// Starts `xsarena`.
    pub fn start(&self, args: &[&str]) -> Process {
        self.start_program("xsarena", args)
    }

    pub fn start_program(&self, program: &str, args: &[&str]) -> Process {
        Process::start(&mut self.command(program, args))
    }

    /// Runs `xsarena` to its end.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Output {
        self.start(args).wait()
    }

    /// Starts a coordinator with its data in `data/`, and waits until it serves.
    pub fn start_coordinator(&self, nats: &str) -> Process {
        let args = ["serve", "--nats", nats, "--data", "data", "--http", "127.0.0.1:0"];
        let coordinator = self.start_program("xsarena-coord", &args);
        coordinator.wait_for_stderr("the coordinator is ready");
        coordinator
    }

    /// Starts a worker, and waits until it serves.
    pub fn start_worker(&self, nats: &str, args: &[&str]) -> Process {
        let worker = self.start_program("xsarena-worker", &[&["--nats", nats], args].concat());
        worker.wait_for_stderr("the worker is ready");
        worker
    }
}

/// An outline with the sections "Topic 1.1", "Topic 1.2" and so on.
pub fn outline(chapters: usize, sections_each: usize) -> String {
    let mut text = "# A Test Book\n".to_owned();
    for chapter in 1..=chapters {
        text += &format!("\n## Part {chapter}\n");
        for section in 1..=sections_each {
            text +=
                &format!("\n### Topic {chapter}.{section}\n\nCovers matter {chapter}-{section}.\n");
        }
    }
    text
}
