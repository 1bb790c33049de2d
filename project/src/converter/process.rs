//! One running child. Its methods block.

use std::{
    fmt::Display,
    io::BufReader,
    path::Path,
    process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio},
};

use serde::de::DeserializeOwned;

use super::{
    limits::Limits,
    messages::{ARGUMENT, Answer, RELEASE, Request, send},
};
use crate::error::{Error, Result};

pub(super) struct Process {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Process {
    pub fn start(program: &Path) -> Result<Self> {
        let mut command = Command::new(program);
        command.arg(ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(|error| unusable(program, error))?;
        let requests = child.stdin.take().expect("it is piped");
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut process = Self { child, requests, answers };
        if process.receive::<String>().as_deref() != Some(RELEASE) {
            return Err(unusable(program, "it is not of this release"));
        }
        Ok(process)
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// The child's answer, or else how it ended.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        limits: Limits,
        request: Request,
    ) -> Result<Result<T>, ExitStatus> {
        let sent = send(&mut self.requests, &(limits, request));
        let Some(answer) = sent.ok().and_then(|()| self.receive::<Answer<T>>()) else {
            // A child that is already ending keeps its own exit code.
            let _ = self.child.kill();
            return Err(self.child.wait().unwrap_or_default());
        };
        Ok(answer.map_err(|(message, hint)| Error { hint, ..Error::usage(message) }))
    }

    fn receive<T: DeserializeOwned>(&mut self) -> Option<T> {
        rmp_serde::from_read(&mut self.answers).ok()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(super) fn unusable(program: &Path, cause: impl Display) -> Error {
    let program = program.display();
    Error::usage(format!("{program}, which reads and sets documents, cannot be run: {cause}"))
        .hint("install `xsarena` of the same release in the same folder as this program")
}
