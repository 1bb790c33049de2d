//! The four `xsarena author lossless-*` commands.

use std::{
    io::{IsTerminal, Read},
    path::{Path, PathBuf},
};

use clap::Args;
use xsarena_authoring::{EditTask, Lossless};
use xsarena_project::{
    Error, Result,
    files::{self, MAX_FILE_BYTES},
    manuscripts::{Manuscript, Target},
};

use super::edit_flags::EditFlags;
use crate::{context::Context, exit::Exit, jobs::Output};

#[derive(Args)]
pub(crate) struct Rewrite {
    /// A file, the text itself, or - for standard input [default: standard input]
    #[arg(value_name = "FILE|TEXT")]
    input: Option<String>,
    /// Where the result goes [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Change the file itself, keeping its previous version, and show the difference
    #[arg(short, long, requires = "input", conflicts_with = "out")]
    in_place: bool,
    #[command(flatten)]
    flags: EditFlags,
}

impl Rewrite {
    pub async fn run(self, context: &Context, kind: Lossless) -> Result<Exit> {
        let task = EditTask::Lossless(kind);
        let (name, text) = match self.input.as_deref() {
            Some(path) if self.in_place => {
                let manuscript = Manuscript::read(&context.project, path.as_ref())?;
                return self.flags.change(context, &manuscript, None, task).await;
            }
            None | Some("-") => ("standard input".into(), standard_input()?),
            Some(path) if is_path(path) => {
                let manuscript = Manuscript::read(&context.project, path.as_ref())?;
                let output = match &self.out {
                    Some(out) => Output::to(Target::derived(&manuscript, out)?, &self.flags.job)?,
                    None => Output::Stdout,
                };
                let finished = self.flags.complete(context, path, &manuscript.text, task).await?;
                return output.deliver(context, finished, None);
            }
            Some(text) => (opening_words(text), format!("{text}\n")),
        };
        let output = Output::file_or_stdout(self.out.as_deref(), &self.flags.job)?;
        output.deliver(context, self.flags.complete(context, &name, &text, task).await?, None)
    }
}

fn opening_words(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    format!("“{}”", console::truncate_str(line, 40, "…"))
}

/// A mistyped file name must be reported, not rewritten as prose.
fn is_path(input: &str) -> bool {
    let path = Path::new(input);
    let is_one_word = !input.contains(char::is_whitespace);
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    path.exists()
        || ["md", "markdown", "txt", "docx", "epub"].contains(&extension)
        || is_one_word && (input.contains('/') || !extension.is_empty() && extension.is_ascii())
}

fn standard_input() -> Result<String> {
    let input = std::io::stdin();
    if input.is_terminal() {
        return Err(
            Error::usage("there is no text to work on").hint("name a file, or pipe the text in")
        );
    }
    let mut bytes = Vec::new();
    let read = input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    read.map_err(|error| Error::usage(format!("cannot read standard input: {error}")))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::usage(format!(
            "standard input is over the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    files::decode(&bytes, Path::new("standard input"))
}
