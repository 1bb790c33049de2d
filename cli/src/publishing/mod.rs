//! Commands that turn a manuscript into other files.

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
