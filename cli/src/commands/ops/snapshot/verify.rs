//! `xsarena ops snapshot verify`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use xsarena_project::{Error, Result, files, secrets, text::one_line};

use super::{create, format};
use crate::{
    context::Context,
    exit::Exit,
    terminal::{self, counted},
};

#[derive(Args)]
pub(crate) struct Verify {
    /// A flat or zipped snapshot
    #[arg(default_value = create::DEFAULT_NAME)]
    file: PathBuf,
}

impl Verify {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let name = self.file.display().to_string();
        let contents = format::read(&files::read_bytes(&self.file)?).map_err(|cause| {
            Error::usage(format!("{name} {cause}"))
                .hint("make one with `xsarena ops snapshot create`")
        })?;
        let mut findings: Vec<_> =
            contents.damage.into_iter().map(|message| (name.as_str(), 1, message)).collect();
        for format::Entry { path, content, sha256 } in &contents.entries {
            match sha256 {
                None => findings.push((path, 1, "added after the snapshot was made".into())),
                Some(sum) if *sum != xsarena_protocol::sha256(content) => {
                    findings.push((path, 1, "does not match its checksum".into()));
                }
                Some(_) => {}
            }
            for secret in secrets::leaks(path, &secrets::lossy_text(content)) {
                findings.push((path, secret.line, format!("{}: {}", secret.kind, secret.masked)));
            }
        }
        let files = contents.entries.len();
        if context.global.json {
            let findings = Vec::from_iter(findings.iter().map(
                |(file, line, message)| json!({ "file": file, "line": line, "message": message }),
            ));
            terminal::json(&json!({ "files": files, "findings": findings }));
        } else if findings.is_empty() {
            terminal::out(format!(
                "{name}: {}, intact and free of secrets",
                counted(files, "file")
            ));
        } else {
            for (file, line, message) in &findings {
                terminal::out(one_line(&format!("{file}:{line}: {message}")));
            }
        }
        Ok(if findings.is_empty() { Exit::Done } else { Exit::Failed })
    }
}
