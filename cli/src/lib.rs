//! The four programs: their commands, their settings, the user's files and the terminal.
//!
//! - `args` is the command tree; each group of commands is a module.
//! - `context` and `settings` find the project and merge its settings.
//! - `jobs` takes any kind of job from a command line to its output file.
//! - `services` assembles the long-lived processes.

mod analyze;
mod args;
mod author;
mod bridge;
mod context;
mod dev;
mod directives;
mod editing;
mod error;
mod files;
mod fleet;
mod jobs;
mod manual;
mod ops;
mod project;
mod publishing;
mod recipes;
mod run;
mod services;
mod settings;
mod study;
mod terminal;
mod utilities;

use std::process::ExitCode;

use clap::Parser;
use tokio::runtime::Builder;

use crate::error::{Exit, Result};

/// The `xsarena` program.
pub fn xsarena() -> ExitCode {
    execute(Builder::new_multi_thread(), args::Xsarena::parse().run())
}

/// The `xsarena-coord` program.
pub fn coordinator() -> ExitCode {
    let program = services::CoordinatorProgram::parse();
    let runtime = if program.is_client() {
        Builder::new_current_thread()
    } else {
        Builder::new_multi_thread()
    };
    execute(runtime, program.run())
}

/// The `xsarena-worker` program.
pub fn worker() -> ExitCode {
    execute(Builder::new_multi_thread(), services::WorkerProgram::parse().run())
}

/// The `xsarena-bridge` program.
pub fn bridge() -> ExitCode {
    execute(Builder::new_multi_thread(), bridge::Program::parse().run())
}

fn execute(mut runtime: Builder, program: impl Future<Output = Result<Exit>>) -> ExitCode {
    let runtime = runtime.enable_all().build().expect("the system allows threads");
    let outcome = runtime.block_on(Box::pin(program));
    // A blocked read of stdin or a slow DNS look-up must not delay the exit.
    runtime.shutdown_background();
    outcome.inspect_err(terminal::report).unwrap_or_else(|error| error.exit).into()
}
