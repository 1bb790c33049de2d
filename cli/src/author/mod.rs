//! `xsarena author`.

use clap::Subcommand;

use crate::{
    context::Context,
    error::{Exit, Result},
};

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    Editing(crate::editing::AuthorCommand),
    #[command(flatten)]
    Publishing(crate::publishing::AuthorCommand),
    #[command(flatten)]
    Settings(crate::settings::AuthorCommand),
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Editing(command) => command.run(context).await,
            Self::Publishing(command) => command.run(context).await,
            Self::Settings(command) => command.run(context).await,
        }
    }
}
