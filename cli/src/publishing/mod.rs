//! Commands that turn a manuscript into other files.

mod chapters;
mod checklists;
mod publish;

use std::path::Path;

use clap::Subcommand;
use xsarena_manuscript::publish::{self as press, Format, Options};

use crate::{
    context::Context,
    error::{Error, Exit, Result},
    files, terminal,
};

#[derive(Subcommand)]
pub(crate) enum AuthorCommand {
    /// Set a manuscript as EPUB, PDF, DOCX or one HTML file
    Publish(publish::Publish),
    #[command(flatten)]
    Extract(Extract),
    #[command(subcommand, hide = true)]
    PostProcess(Extract),
}

#[derive(Subcommand)]
pub(crate) enum Extract {
    /// Split a book into a file for each chapter
    ExportChapters(chapters::ExportChapters),
    /// Gather a book's checklists
    ExtractChecklists(checklists::ExtractChecklists),
}

impl AuthorCommand {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Publish(command) => command.run(context),
            Self::Extract(command) | Self::PostProcess(command) => match command {
                Extract::ExportChapters(command) => command.run(context),
                Extract::ExtractChecklists(command) => command.run(context),
            },
        }
    }
}

/// The bytes to write to `out`: the format that its extension names, or else the Markdown itself.
/// A model may have written the manuscript, so no file that it names is read.
pub(crate) fn render(markdown: String, out: &Path) -> Result<Vec<u8>> {
    let Some(format) = format_of(out) else { return Ok(markdown.into()) };
    let mut options = Options::default();
    options.fallback_title = title_from(out);
    let refuse = |_: &str| Err("only `author publish` reads picture files".into());
    let published = press::publish(&markdown, format, &options, &refuse)
        .map_err(|error| Error { exit: Exit::Failed, ..refusal(out, &error) })?;
    for warning in published.warnings {
        terminal::warn(format!("{}: {}", out.display(), warning.message));
    }
    Ok(published.bytes)
}

/// Refuses, before any work is done, a format that this build cannot write.
pub(crate) fn check_format(out: &Path) -> Result<()> {
    format_of(out).map_or(Ok(()), Format::check).map_err(|error| refusal(out, &error))
}

/// Reads a Markdown book, which must hold something.
pub(crate) fn read_manuscript(path: &Path) -> Result<String> {
    read_with(path, files::read_text)
}

fn read_with(path: &Path, read: impl Fn(&Path) -> Result<String>) -> Result<String> {
    if format_of(path).is_some() {
        return Err(Error::usage(format!("{} is not Markdown", path.display()))
            .hint("give the manuscript that it was made from"));
    }
    let text = read(path)?;
    if text.trim().is_empty() {
        return Err(Error::usage(format!("{} is empty", path.display())).hint("check the path"));
    }
    Ok(text)
}

/// Like [`files::check_output`], and never the manuscript itself.
pub(crate) fn check_derived(out: &Path, manuscript: &Path, overwrite: bool) -> Result<()> {
    if out.canonicalize().is_ok_and(|out| manuscript.canonicalize().is_ok_and(|path| path == out)) {
        return Err(Error::usage(format!("{} is the manuscript itself", out.display()))
            .hint("choose another path with --out"));
    }
    files::check_output(out, overwrite)
}

fn format_of(path: &Path) -> Option<Format> {
    Format::from_extension(path.extension()?.to_str()?)
}

/// `rye-bread` for `books/rye-bread.final.md`.
fn title_from(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().trim_end_matches(".final").into()
}

fn refusal(path: &Path, error: &press::Error) -> Error {
    Error::usage(format!("cannot publish {}: {error}", path.display())).hint(error.hint())
}
