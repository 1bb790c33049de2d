//! `xsarena ops group ls`.

use xsarena_project::{Result, jobs::connect_briefly};

use super::finding;
use crate::{
    context::Context,
    exit::Exit,
    terminal::{
        self,
        members::{HEADER, row},
    },
};

pub(super) async fn run(context: &Context) -> Result<Exit> {
    let roster = finding::roster(&connect_briefly(&context.project).await?).await?;
    let members = roster.members();
    if context.global.json {
        terminal::json(&members);
    } else {
        terminal::headed_table(HEADER, members.iter().map(row));
    }
    if let Some(trouble) = roster.trouble() {
        terminal::warn(trouble);
    } else if members.iter().filter(|member| member.voter && member.heard).count() < 3 {
        terminal::warn("with fewer than three voters heard, no more can be lost");
        terminal::hint("add one with `xsarena-coord serve --group join`");
    }
    Ok(Exit::Done)
}
