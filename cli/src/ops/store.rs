//! `xsarena ops store`.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use clap::Subcommand;
use serde_json::json;
use xsarena_coordinator::{Store, StoreError};
use xsarena_protocol::{Answer, Client, Request};

use crate::{
    context::Context,
    error::{Error, Exit, Result},
    files,
    jobs::{Session, explain, store_error},
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Copy the store, as it is at one moment, even while jobs run
    Backup {
        /// The file to write
        file: PathBuf,
        /// Replace the file if it exists
        #[arg(long)]
        overwrite: bool,
    },
    /// Put a backup in the store's place; the store that was there is kept beside it
    Restore {
        /// A file from `ops store backup`
        file: PathBuf,
        /// The data folder, whose coordinator must be stopped [default: .xsarena]
        #[arg(long, value_name = "DIR")]
        data: Option<PathBuf>,
    },
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Backup { file, overwrite } => {
                if !Session::has_jobs(context) {
                    return Err(Error::usage("this folder has no store")
                        .hint("run the command in the project, or pass --nats URL"));
                }
                files::check_output(&file, overwrite)?;
                let session = Session::visit(context).await?;
                let copied = session.guard(download(&session.client, &file)).await;
                session.close().await;
                let bytes = copied?;
                let size = indicatif::HumanBytes(bytes);
                context.print(
                    &json!({ "file": file, "bytes": bytes }),
                    format!("Wrote {} ({size})", file.display()),
                );
            }
            Self::Restore { file, data } => {
                let folder = data.unwrap_or_else(|| context.data_dir());
                let kept = Store::restore(&folder, &file).map_err(|error| match error {
                    StoreError::Damaged { cause, .. } => {
                        Error::usage(format!("{} is not a sound backup: {cause}", file.display()))
                            .hint("nothing was changed; try another backup")
                    }
                    error => store_error(error),
                })?;
                let note = kept
                    .as_ref()
                    .map(|kept| format!(" The store that was there is now {}.", kept.display()));
                context.print(
                    &json!({ "file": file, "replaced": kept }),
                    format!("Restored {}.{}", file.display(), note.unwrap_or_default()),
                );
            }
        }
        Ok(Exit::Done)
    }
}

/// A page at a time, since a store can be larger than memory.
async fn download(client: &Client, file: &Path) -> Result<u64> {
    let unwritable =
        |error: std::io::Error| Error::failed(format!("cannot write {}: {error}", file.display()));
    let mut draft = tempfile::NamedTempFile::new_in(files::folder_of(file)).map_err(unwritable)?;
    let (copy, mut size) = (rand::random(), 0);
    for page in 0.. {
        match client.ask(&Request::Backup { copy, page }).await.map_err(explain)? {
            Answer::Page(bytes) if !bytes.is_empty() => {
                draft.write_all(&bytes).map_err(unwritable)?;
                size += bytes.len() as u64;
            }
            _ => break,
        }
    }
    draft.as_file().sync_all().map_err(unwritable)?;
    draft.persist(file).map_err(|failed| unwritable(failed.error))?;
    Ok(size)
}
