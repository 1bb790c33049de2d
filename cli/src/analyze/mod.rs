//! `xsarena analyze`.

use clap::Subcommand;

use crate::{
    context::Context,
    error::{Exit, Result},
};

#[derive(Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub async fn run(self, _context: &Context) -> Result<Exit> {
        match self {}
    }
}
