//! How a command ends: its exit code, and the error that explains it.

use std::{fmt, process::ExitCode};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    /// The job failed or was cancelled, or a check found what it looks for.
    Failed = 1,
    /// Bad usage or input; nothing was started.
    Usage = 2,
    /// The job needs the user.
    Paused = 3,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Error {
    pub exit: Exit,
    /// The cause, without `error:` or a closing full stop.
    pub message: String,
    /// The next step.
    pub hint: Option<String>,
}

impl Error {
    pub fn new(exit: Exit, message: impl fmt::Display) -> Self {
        Self { exit, message: message.to_string(), hint: None }
    }

    pub fn usage(message: impl fmt::Display) -> Self {
        Self::new(Exit::Usage, message)
    }

    pub fn failed(message: impl fmt::Display) -> Self {
        Self::new(Exit::Failed, message)
    }

    pub fn hint(self, hint: impl fmt::Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}
