//! `xsarena project config-migrate`.

use clap::Args;
use serde_json::json;
use xsarena_project::{
    Result,
    config::{self, Retirement},
};

use crate::{context::Context, exit::Exit, terminal};

#[derive(Args)]
pub(crate) struct ConfigMigrate {
    /// Only say what would change
    #[arg(long)]
    dry_run: bool,
}

impl ConfigMigrate {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let verb = if self.dry_run { "would retire" } else { "retired" };
        let mut retired = Vec::new();
        let mut backups = Vec::new();
        let mut lines = Vec::new();
        for Retirement { file, keys, backup, .. } in
            config::migrate(&context.project, self.dry_run)?
        {
            for (key, place) in keys {
                lines.push(format!("{place}: {verb} `{key}`"));
                retired.push(json!({"file": file, "key": key}));
            }
            if let Some(backup) = backup {
                lines.push(format!("the old file is {backup}"));
                backups.push(backup);
            }
        }
        if lines.is_empty() {
            lines.push("there is no key to retire".into());
        }
        context.print(&json!({"retired": retired, "backups": backups}), lines.join("\n"));

        // What is left needs the user's judgement.
        let findings = context.project.reread().findings;
        terminal::findings(&findings);
        Ok(if findings.errors.is_empty() { Exit::Done } else { Exit::Failed })
    }
}
