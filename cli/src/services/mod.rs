//! The long-lived processes, and the plumbing that they share.

mod coordinator;
mod logs;
mod nats;
mod worker;

use tokio::signal::unix::{Signal, SignalKind, signal};

pub(crate) use self::{
    coordinator::{Program as CoordinatorProgram, StartService},
    logs::{start_logs, start_warnings},
    nats::{connect, connect_briefly},
    worker::Program as WorkerProgram,
};

/// SIGTERM and Ctrl-C. From the moment that this is made, they no longer end the process.
pub(crate) struct Signals([Signal; 2]);

impl Signals {
    pub fn new() -> Self {
        let kinds = [SignalKind::terminate(), SignalKind::interrupt()];
        Self(kinds.map(|kind| signal(kind).expect("signals can be caught")))
    }

    pub async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}
