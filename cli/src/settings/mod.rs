//! Layered settings, and the commands that show and change them.

use clap::Subcommand;

use crate::{
    context::Context,
    error::{Exit, Result},
};

#[derive(Subcommand)]
pub(crate) enum AuthorCommand {}

impl AuthorCommand {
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
