//! `author ingest-synth` and `ingest-style`.

use std::path::{Path, PathBuf};

use clap::Args;
use xsarena_authoring::EditTask;
use xsarena_manuscript::slug;

use super::{EditFlags, manuscript::Output, sources::source_text};
use crate::{
    context::Context,
    error::{Exit, Result},
    run::SLUG_BYTES,
    terminal,
};

const OVERLAYS: &str = "directives/style";

#[derive(Args)]
pub(crate) struct Synth {
    /// A Markdown, text, HTML, PDF or DOCX file, or a folder of them
    source: PathBuf,
    /// Where the synthesis goes [default: standard output]
    out: Option<PathBuf>,
    /// The length of the synthesis
    #[arg(long, value_name = "N", default_value_t = 1000)]
    words: u32,
    #[command(flatten)]
    flags: EditFlags,
}

#[derive(Args)]
pub(crate) struct Style {
    /// A Markdown, text, HTML, PDF or DOCX file, or a folder of them
    source: PathBuf,
    /// Where the overlay goes [default: in directives/style/, named after the source]
    out: Option<PathBuf>,
    #[command(flatten)]
    flags: EditFlags,
}

impl Synth {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let task = EditTask::Synthesis { words: self.words };
        self.flags.ingest(context, &self.source, self.out.as_deref(), task).await
    }
}

impl Style {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let stem =
            |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let usual = || {
            context.in_project(format!("{OVERLAYS}/{}.md", slug(&stem(&self.source), SLUG_BYTES)))
        };
        let out = self.out.unwrap_or_else(usual);
        let exit = self.flags.ingest(context, &self.source, Some(&out), EditTask::Style).await?;
        if !self.flags.job.dry_run {
            let flag = match out.parent().is_some_and(|folder| folder.ends_with(OVERLAYS)) {
                true => format!("--overlay {}", stem(&out)),
                false => format!("--extra-file {}", out.display()),
            };
            terminal::hint(format!("write in this style with `xsarena run book SUBJECT {flag}`"));
        }
        Ok(exit)
    }
}

impl EditFlags {
    async fn ingest(
        &self,
        context: &Context,
        source: &Path,
        out: Option<&Path>,
        task: EditTask,
    ) -> Result<Exit> {
        let text = source_text(source)?;
        let output = out.map_or(Ok(Output::Stdout), |out| Output::file(out, &self.job))?;
        let finished = self.complete(context, &source.display().to_string(), &text, task).await?;
        output.deliver(context, finished, None)
    }
}
