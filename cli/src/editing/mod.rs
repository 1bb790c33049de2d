//! Commands that have a model work on the files of the author.

mod continuing;
mod history;
mod ingest;
mod lossless;
mod manuscript;
mod revise;
mod sources;
mod translate;

use bytes::Bytes;
use clap::{Args, Subcommand};
use xsarena_authoring::{Blobs, EditSpec, EditTask, Lossless, RunSpec};
use xsarena_protocol::BlobId;

pub(crate) use self::sources::load_sources;
use crate::{
    context::Context,
    directives::Library,
    error::{Exit, Result},
    jobs::{self, Finished, JobFlags, Work},
};

#[derive(Subcommand)]
pub(crate) enum AuthorCommand {
    /// Change one section or chapter as a note asks, and show the difference
    Revise(revise::Revise),
    /// Smooth the seams between chapters, and rewrite passages that repeat earlier ones
    Polish(revise::Polish),
    /// Take back the last revise, polish, in-place rewrite or `run continue` of a file
    Undo(revise::Undo),
    /// Translate a manuscript, with one glossary for all of it
    Translate(translate::Translate),
    /// Rewrite a text more clearly, keeping every number, name, link, quotation and piece of code
    LosslessRewrite(lossless::Rewrite),
    /// Improve a text's transitions, losing nothing
    LosslessImproveFlow(lossless::Rewrite),
    /// Break up long paragraphs, changing no word
    LosslessBreakParagraphs(lossless::Rewrite),
    /// Add sub-headings, lists and tables, losing nothing
    LosslessEnhanceStructure(lossless::Rewrite),
    /// Write a synthesis of a source of any length
    IngestSynth(ingest::Synth),
    /// Describe how a source is written, as an overlay for new books
    IngestStyle(ingest::Style),
}

impl AuthorCommand {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Revise(args) => args.run(context).await,
            Self::Polish(args) => args.run(context).await,
            Self::Undo(args) => args.run(context),
            Self::Translate(args) => args.run(context).await,
            Self::LosslessRewrite(args) => args.run(context, Lossless::Rewrite).await,
            Self::LosslessImproveFlow(args) => args.run(context, Lossless::ImproveFlow).await,
            Self::LosslessBreakParagraphs(args) => {
                args.run(context, Lossless::BreakParagraphs).await
            }
            Self::LosslessEnhanceStructure(args) => {
                args.run(context, Lossless::EnhanceStructure).await
            }
            Self::IngestSynth(args) => args.run(context).await,
            Self::IngestStyle(args) => args.run(context).await,
        }
    }
}

#[derive(Subcommand)]
pub(crate) enum RunCommand {
    /// Add to a manuscript in its own voice: fill its empty headings, or plan and write more
    Continue(continuing::Continue),
}

impl RunCommand {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Continue(args) => args.run(context).await,
        }
    }
}

/// The flags of every job on a text.
#[derive(Args)]
struct EditFlags {
    /// The most text that one call is given; lower it for a model with a small window
    #[arg(long, value_name = "N")]
    piece_bytes: Option<usize>,
    #[command(flatten)]
    job: JobFlags,
}

impl EditFlags {
    /// Runs `task` on `text`. `None` is a dry run.
    async fn complete(
        &self,
        context: &Context,
        name: &str,
        text: &str,
        task: EditTask,
    ) -> Result<Option<Finished>> {
        let mut library = Library::new(&context.root);
        let id = BlobId::of(text.as_bytes());
        let (piece_bytes, templates) = (self.piece_bytes, library.templates()?);
        let spec = EditSpec { name: name.into(), text: id.clone(), task, piece_bytes, templates };
        let mut work = Work {
            spec: RunSpec::Edit(spec).to_bytes(),
            blobs: Blobs::from([(id, Bytes::copy_from_slice(text.as_bytes()))]),
            ..Work::default()
        };
        work.provenance.insert("directive_digests".into(), serde_json::json!(library.digests));
        jobs::complete(context, work, &self.job).await
    }
}
