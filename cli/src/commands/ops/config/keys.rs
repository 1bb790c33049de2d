//! `xsarena ops config keys`.

use serde_json::json;
use xsarena_project::{
    Result,
    settings::{KEYS, Key},
};

use crate::{context::Context, exit::Exit, terminal};

pub(super) fn run(context: &Context) -> Result<Exit> {
    if context.global.json {
        let described = |Key { name, kind, default, help, .. }: &Key| {
            let takes = kind.expected();
            json!({ "name": name, "takes": takes, "default": default, "help": help })
        };
        terminal::json(&KEYS.iter().map(described).collect::<Vec<_>>());
        return Ok(Exit::Done);
    }
    let row =
        |key: &Key| vec![key.name.into(), key.default.unwrap_or_default().into(), key.help.into()];
    terminal::headed_table(&["KEY", "DEFAULT", "MEANING"], KEYS.iter().map(row));
    Ok(Exit::Done)
}
