//! `xsarena ops snapshot`.

mod create;
mod format;

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::json;

use super::{counted, secrets};
use crate::{
    context::Context,
    error::{Error, Exit, Result},
    files, terminal,
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Pack the project's files, with secrets redacted and a checksum for each
    Create(create::Args),
    /// Check a snapshot's checksums, and that it holds no secret
    Verify {
        /// A flat or zipped snapshot
        #[arg(default_value = create::DEFAULT_NAME)]
        file: PathBuf,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Create(args) => args.run(context),
            Self::Verify { file } => verify(context, &file),
        }
    }
}

fn verify(context: &Context, path: &Path) -> Result<Exit> {
    let name = path.display().to_string();
    let contents = format::read(&files::read_bytes(path)?).map_err(|cause| {
        Error::usage(format!("{name} {cause}")).hint("make one with `xsarena ops snapshot create`")
    })?;
    let mut findings: Vec<_> =
        contents.damage.into_iter().map(|message| (name.as_str(), 1, message)).collect();
    for format::Entry { path, content, sha256 } in &contents.entries {
        match sha256 {
            None => findings.push((path, 1, "added after the snapshot was made".into())),
            Some(sum) if *sum != format::checksum(content) => {
                findings.push((path, 1, "does not match its checksum".into()));
            }
            Some(_) => {}
        }
        for secret in secrets::findings(path, &secrets::lossy_text(content)) {
            findings.push((path, secret.line, format!("{}: {}", secret.kind, secret.masked)));
        }
    }
    let files = contents.entries.len();
    if context.global.json {
        let findings: Vec<_> = findings
            .iter()
            .map(|(file, line, message)| json!({ "file": file, "line": line, "message": message }))
            .collect();
        terminal::json(&json!({ "files": files, "findings": findings }));
    } else if findings.is_empty() {
        terminal::out(format!("{name}: {}, intact and free of secrets", counted(files, "file")));
    } else {
        for (file, line, message) in &findings {
            terminal::out(terminal::one_line(&format!("{file}:{line}: {message}")));
        }
    }
    Ok(if findings.is_empty() { Exit::Done } else { Exit::Failed })
}
