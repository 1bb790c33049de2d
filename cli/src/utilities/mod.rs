//! Secret scanning, snapshots and shell completions.

use clap::Subcommand;

use crate::{
    context::Context,
    error::{Exit, Result},
};

#[derive(Subcommand)]
pub(crate) enum TopCommand {}

impl TopCommand {
    pub async fn run(self, _context: &Context) -> Result<Exit> {
        match self {}
    }
}

#[derive(Subcommand)]
pub(crate) enum OpsCommand {}

impl OpsCommand {
    pub async fn run(self, _context: &Context) -> Result<Exit> {
        match self {}
    }
}
