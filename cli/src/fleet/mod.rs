//! What running many machines adds to the command line.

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

#[derive(clap::Args, Debug, Clone, Default)]
pub(crate) struct Flags {}
