//! `xsarena ops`.

mod health;
mod job_control;
mod job_views;
mod jobs;
mod nodes;
mod store;

use clap::Subcommand;

use crate::{
    bridge,
    context::Context,
    error::{Exit, Result},
    fleet, services, settings, utilities,
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List, watch and control jobs
    #[command(subcommand)]
    Jobs(jobs::Command),
    /// List the coordinator, the workers and the bridge nodes, with their capacity
    Nodes,
    /// Reach NATS, the store and each backend, and say which of them work
    Health {
        #[command(subcommand)]
        old: Option<OldHealth>,
    },
    /// Run a coordinator and a worker in one long-lived process
    #[command(subcommand)]
    Service(Service),
    /// Back the store up, or restore it
    #[command(subcommand)]
    Store(store::Command),
    #[command(flatten)]
    Fleet(fleet::OpsCommand),
    #[command(flatten)]
    Bridge(bridge::OpsCommand),
    #[command(flatten)]
    Settings(settings::OpsCommand),
    #[command(flatten)]
    Utilities(utilities::OpsCommand),
}

#[derive(Subcommand)]
pub(crate) enum Service {
    /// Serve until stopped, running every queued job of this project
    Start(services::StartService),
    #[command(name = "start-bridge-v2", hide = true)]
    StartBridge(bridge::Serve),
}

#[derive(Subcommand)]
pub(crate) enum OldHealth {
    #[command(hide = true)]
    ScanSecrets(utilities::secrets::Args),
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Jobs(command) => command.run(context).await,
            Self::Nodes => nodes::run(context).await,
            Self::Health { old: None } => health::run(context).await,
            Self::Health { old: Some(OldHealth::ScanSecrets(scan)) } => scan.run(context),
            Self::Service(Service::Start(start)) => start.run(context).await,
            Self::Service(Service::StartBridge(serve)) => serve.run(context).await,
            Self::Store(command) => command.run(context).await,
            Self::Fleet(command) => command.run(context).await,
            Self::Bridge(command) => command.run(context).await,
            Self::Settings(command) => command.run(context).await,
            Self::Utilities(command) => command.run(context).await,
        }
    }
}
