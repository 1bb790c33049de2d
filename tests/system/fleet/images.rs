//! The images of the Compose tests, which exist for as long as a test holds them.

use std::{
    io::Write,
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, Mutex, PoisonError, Weak},
};

use super::REPOSITORY;

pub struct Images {
    pub name: String,
}

impl Images {
    /// `None`, with a message, where there is no Docker engine. In CI that is a failure.
    pub fn get(test: &str) -> Option<Arc<Self>> {
        static SHARED: Mutex<Weak<Images>> = Mutex::new(Weak::new());
        if !succeeds(Command::new("docker").arg("info")) {
            assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs a Docker engine");
            // Not `eprintln!`, whose output a passing test keeps to itself.
            let _ = writeln!(std::io::stderr(), "skipped {test}: there is no Docker engine");
            return None;
        }
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let images = shared.upgrade().unwrap_or_else(|| Arc::new(Self::build()));
        *shared = Arc::downgrade(&images);
        Some(images)
    }

    fn build() -> Self {
        let images = Self { name: format!("xsarena-test-{:08x}", rand::random::<u32>()) };
        let binaries = Path::new(env!("CARGO_BIN_EXE_xsarena")).parent().unwrap();
        let mut build = Command::new(format!("{REPOSITORY}/tests/system/fleet/stand-in-images.sh"));
        stdout(build.arg(REPOSITORY).arg(binaries).arg(&images.name));
        images
    }
}

impl Drop for Images {
    fn drop(&mut self) {
        // The build stage has no name, and is known by its base.
        let label = format!("label=stand-in={}", self.name);
        succeeds(Command::new("docker").args(["image", "prune", "--force", "--filter", &label]));
        let tags = ["xsarena", "rust", "runtime", "nats"].map(|tag| format!("{}:{tag}", self.name));
        succeeds(Command::new("docker").arg("rmi").args(tags));
    }
}

pub fn succeeds(command: &mut Command) -> bool {
    command.stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|it| it.success())
}

#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().into()
}
