//! `xsarena ops`.

use clap::Subcommand;

use crate::{
    context::Context,
    error::{Exit, Result},
};

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    Fleet(crate::fleet::OpsCommand),
    #[command(flatten)]
    Bridge(crate::bridge::OpsCommand),
    #[command(flatten)]
    Settings(crate::settings::OpsCommand),
    #[command(flatten)]
    Utilities(crate::utilities::OpsCommand),
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Fleet(command) => command.run(context).await,
            Self::Bridge(command) => command.run(context).await,
            Self::Settings(command) => command.run(context).await,
            Self::Utilities(command) => command.run(context).await,
        }
    }
}
