//! `xsarena dev`.

mod pipeline;

use clap::Subcommand;

use crate::{
    context::Context,
    error::{Exit, Result},
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Chain commands, and rerun only what has changed
    #[command(subcommand)]
    Pipeline(Pipeline),
}

#[derive(Subcommand)]
pub(crate) enum Pipeline {
    /// Show a pipeline's plan, or run it with --apply
    Run(pipeline::Args),
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Pipeline(Pipeline::Run(args)) => args.run(context).await,
        }
    }
}

fn shell(script: &str) -> tokio::process::Command {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = tokio::process::Command::new(shell);
    command.args([flag, script]);
    command
}
