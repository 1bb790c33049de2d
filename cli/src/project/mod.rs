//! `xsarena project`.

mod init;
mod status;

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use crate::{
    context::Context,
    directives::lock::{self, Lock},
    error::{Error, Exit, Result},
    settings::{CONFIG_FILE, Findings, PROJECT_FILE, SESSION_FILE, SettingsFile},
    terminal,
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make a folder a project, with a config, a recipe and an outline; nothing is overwritten
    Init {
        /// The folder
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
    /// Print the project's folder, backend, books, recipes and directives, and any problems
    Status,
    /// Retire the keys that have no meaning here from the settings files, which are backed up first
    ConfigMigrate {
        /// Only say what would change
        #[arg(long)]
        dry_run: bool,
    },
    /// Record the project's directives, so that a run warns when one has changed
    LockDirectives {
        /// Compare them with the record instead; exit 1 if they differ
        #[arg(long)]
        check: bool,
    },
    #[command(about = "Capture or set the ids of the chat that the bridge uses")]
    BridgeIds(crate::bridge::Ids),
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Init { folder } => init::init(context, &folder)?,
            Self::BridgeIds(ids) => return ids.run(context).await,
            Self::Status => status::status(context)?,
            Self::ConfigMigrate { dry_run } => return migrate(context, dry_run),
            Self::LockDirectives { check: false } => lock_directives(context)?,
            Self::LockDirectives { check: true } => return check_lock(context),
        }
        Ok(Exit::Done)
    }
}

fn migrate(context: &Context, dry_run: bool) -> Result<Exit> {
    let (mut retired, mut backups, mut lines) = (Vec::new(), Vec::new(), Vec::new());
    for name in [CONFIG_FILE, PROJECT_FILE, SESSION_FILE] {
        let unknown: Vec<_> =
            context.findings.unknown.iter().filter(|(_, place)| *place.source == *name).collect();
        if unknown.is_empty() {
            continue;
        }
        let mut file = SettingsFile::open(&context.root, name)?;
        for (path, place) in unknown {
            file.retire(path)?;
            let verb = if dry_run { "would retire" } else { "retired" };
            lines.push(format!("{place}: {verb} `{}`", path.join(".")));
            retired.push(json!({"file": name, "key": path.join(".")}));
        }
        if !dry_run {
            let backup = SettingsFile::back_up(&context.root, name)?;
            file.save()?;
            lines.push(format!("the old file is {backup}"));
            backups.push(backup);
        }
    }
    if lines.is_empty() {
        lines.push("there is no key to retire".into());
    }
    context.print(&json!({"retired": retired, "backups": backups}), lines.join("\n"));

    // What is left needs the user's judgement.
    let Findings { errors, warnings, .. } = &Context::lenient(context.global.clone())?.findings;
    warnings.iter().for_each(terminal::warn);
    errors.iter().for_each(terminal::report);
    Ok(if errors.is_empty() { Exit::Done } else { Exit::Failed })
}

fn lock_directives(context: &Context) -> Result<()> {
    let lock = Lock::of_project(&context.root)?;
    lock.write(&context.root)?;
    let count = lock.directives.len();
    let files = if count == 1 { "file" } else { "files" };
    context.print(&lock, format!("recorded {count} {files} in {}", lock::FILE));
    Ok(())
}

fn check_lock(context: &Context) -> Result<Exit> {
    let lock = Lock::read(&context.root)?.ok_or_else(|| {
        Error::usage(format!("there is no {}", lock::FILE))
            .hint("write it with `xsarena project lock-directives`")
    })?;
    let drift = lock.drift(&context.root)?;
    let lines: Vec<_> = drift.iter().map(ToString::to_string).collect();
    context.print(
        &drift,
        if drift.is_empty() { "the directives are as locked".into() } else { lines.join("\n") },
    );
    Ok(if drift.is_empty() { Exit::Done } else { Exit::Failed })
}
