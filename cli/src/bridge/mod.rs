//! The bridge node and its commands.

use clap::Subcommand;

use crate::{
    context::Context,
    error::{Exit, Result},
};

#[derive(Subcommand)]
pub(crate) enum OpsCommand {}

impl OpsCommand {
    pub async fn run(self, _context: &Context) -> Result<Exit> {
        match self {}
    }
}

#[derive(clap::Parser)]
pub(crate) struct Program {}

impl Program {
    pub async fn run(self) -> Result<Exit> {
        Ok(Exit::Usage)
    }
}
