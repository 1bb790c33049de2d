//! `xsarena dev`.

mod agent;
mod pipeline;
mod simulate;

use clap::Subcommand;

use crate::{
    context::Context,
    error::{Exit, Result},
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Time a book on the null backend, and count its calls and tokens, before paying for it
    Simulate(Box<simulate::Args>),
    /// Chain commands, and rerun only what has changed
    #[command(subcommand)]
    Pipeline(Pipeline),
    /// Have a model work on the project's code
    #[command(subcommand)]
    Agent(Agent),
}

#[derive(Subcommand)]
pub(crate) enum Pipeline {
    /// Show a pipeline's plan, or run it with --apply
    Run(pipeline::Args),
}

#[derive(Subcommand)]
pub(crate) enum Agent {
    /// Work towards a goal, asking before each edit and command
    Start(agent::Args),
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Simulate(args) => args.run(context).await,
            Self::Pipeline(Pipeline::Run(args)) => args.run(context).await,
            Self::Agent(Agent::Start(args)) => args.run(context).await,
        }
    }
}

fn shell(script: &str) -> tokio::process::Command {
    let mut command = tokio::process::Command::new("sh");
    command.args(["-c", script]);
    command
}
