//! What running many machines adds to the command line.
//!
//! - `flags` holds credentials and logging, `console` the console's token and address.
//! - `studio` gives the console its settings and formats.
//! - `top` watches a cluster, and `probe` is a container's health check.

mod console;
mod flags;
mod probe;
mod studio;
mod top;

use clap::Subcommand;

pub(crate) use self::{
    console::{ServiceToken, mention_console},
    flags::{Flags, LogFormat},
    studio::{Press, ProjectResolver},
};
use crate::{
    context::Context,
    error::{Exit, Result},
};

#[derive(Subcommand)]
pub(crate) enum OpsCommand {
    /// Watch a cluster's nodes, jobs and events, live
    Top(top::Top),
    /// Print the address of the web console, with its token
    Console(console::Address),
    /// Ask a service's /health, for a container that has no curl
    Probe(probe::Probe),
}

impl OpsCommand {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Top(command) => command.run(context).await,
            Self::Console(command) => command.run(context).await,
            Self::Probe(command) => command.run(context).await,
        }
    }
}
