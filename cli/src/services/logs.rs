//! Logs, on stderr.

use std::io::IsTerminal;

use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use crate::context::Context;

/// For a service.
pub(crate) fn start_logs(context: &Context) {
    start(context, Level::INFO);
}

/// For a command, which reports its own progress.
pub(crate) fn start_warnings(context: &Context) {
    start(context, Level::WARN);
}

fn start(_context: &Context, level: Level) {
    // Libraries log every reconnection attempt, and may log what a request held.
    let ours = Targets::new().with_target("xsarena", level);
    let lines = fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .with_target(false);
    let _ = tracing_subscriber::registry().with(lines).with(ours).try_init();
}
