//! `xsarena project lock-directives`.

use clap::Args;
use xsarena_project::{Error, Result, directives::Lock, layout::LOCK_FILE};

use crate::{context::Context, exit::Exit, terminal::counted};

#[derive(Args)]
pub(crate) struct LockDirectives {
    /// Compare them with the record instead; exit 1 if they differ
    #[arg(long)]
    check: bool,
}

impl LockDirectives {
    pub fn run(self, context: &Context) -> Result<Exit> {
        if self.check { check_lock(context) } else { write_lock(context) }
    }
}

fn write_lock(context: &Context) -> Result<Exit> {
    let lock = Lock::of_project(&context.project.root)?;
    lock.write(&context.project.root)?;
    let files = counted(lock.directives.len(), "file");
    context.print(&lock, format!("recorded {files} in {LOCK_FILE}"));
    Ok(Exit::Done)
}

fn check_lock(context: &Context) -> Result<Exit> {
    let lock = Lock::read(&context.project.root)?.ok_or_else(|| {
        Error::usage(format!("there is no {LOCK_FILE}"))
            .hint("write it with `xsarena project lock-directives`")
    })?;
    let drift = lock.drift(&context.project.root)?;
    let lines: Vec<_> = drift.iter().map(ToString::to_string).collect();
    context.print(
        &drift,
        if drift.is_empty() { "the directives are as locked".into() } else { lines.join("\n") },
    );
    Ok(if drift.is_empty() { Exit::Done } else { Exit::Failed })
}
