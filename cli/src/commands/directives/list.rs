//! `xsarena directives list`.

use clap::Args;
use xsarena_project::{
    Result,
    directives::{Catalogue, Kind, Listed},
};

use super::kind::KindArg;
use crate::{context::Context, exit::Exit, terminal};

#[derive(Args)]
pub(crate) struct List {
    /// Only this kind
    kind: Option<KindArg>,
}

impl List {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self.kind {
            Some(kind) => list(context, &[kind.into()]),
            None => list(context, Kind::ALL),
        }
    }
}

pub(super) fn list(context: &Context, kinds: &[Kind]) -> Result<Exit> {
    let mut catalogue = Catalogue::new(&context.project.root);
    let mut rows = Vec::new();
    for &kind in kinds {
        let directives = catalogue.list(kind)?;
        rows.extend(directives.into_iter().map(|directive| catalogue.describe(directive)));
    }
    if context.global.json {
        terminal::json(&rows);
        return Ok(Exit::Done);
    }
    let cells = |it: Listed| vec![it.kind.to_string(), it.name, it.source, it.summary];
    terminal::headed_table(&["KIND", "NAME", "FROM", "SUMMARY"], rows.into_iter().map(cells));
    Ok(Exit::Done)
}
