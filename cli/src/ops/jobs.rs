//! `xsarena ops jobs`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use xsarena_protocol::Control;

use super::{job_control as control, job_views as views};
use crate::{
    context::Context,
    error::{Error, Exit, Result},
    jobs::{Session, parse_dollars},
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List jobs, newest first
    #[command(alias = "list")]
    Ls {
        /// The most jobs to list
        #[arg(long, value_name = "N", default_value_t = 1_000, conflicts_with = "all")]
        limit: usize,
        /// List every job
        #[arg(long)]
        all: bool,
    },
    /// Show a job's state, and what it waits for
    Status(Job),
    /// Show a job's sections, warnings and spending
    Summary(Job),
    /// Print a job's events
    Log(Job),
    /// Watch a job until it stops
    Follow(Job),
    /// Print or save a job's text, as far as it is written
    Export {
        #[command(flatten)]
        job: Job,
        /// Write this file; .epub, .pdf, .docx and .html are published
        #[arg(short, long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Replace the file if it exists
        #[arg(long, requires = "out")]
        overwrite: bool,
    },
    /// Start no more calls; those in flight finish and are kept
    Pause(Job),
    /// Go on with a paused or failed job; with no service, it runs here
    Resume(Rerun),
    /// End a job and abort its calls; what was written is kept
    Cancel(Job),
    /// Add a note from the author to the job's following prompts
    Next {
        #[command(flatten)]
        job: Job,
        /// The note
        text: String,
    },
    /// Move a job ahead of the others
    Boost {
        #[command(flatten)]
        job: Job,
        /// Give it this priority instead; lower numbers go first
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        priority: Option<i32>,
    },
    /// Run a job again from the start, on the --backend or --model given
    Fork {
        #[command(flatten)]
        rerun: Rerun,
        /// Where the new result goes [default: beside the first, with the new job's id]
        #[arg(short, long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Remove a job that is not running, and its folder; its output file stays
    Rm(Job),
    /// Remove old DONE and CANCELLED jobs, and their folders; output files stay
    Gc {
        /// Keep the jobs that changed within this many days
        #[arg(long, value_name = "N", default_value_t = 30)]
        days: u32,
        /// Only list what would be removed
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(Args)]
pub(crate) struct Job {
    /// The job's id, or a unique start of it
    pub id: String,
}

#[derive(Args)]
pub(crate) struct Rerun {
    #[command(flatten)]
    pub job: Job,
    /// A new cost budget for the whole job
    #[arg(long, value_name = "USD", value_parser = parse_dollars)]
    pub max_cost: Option<f64>,
    /// A new token budget for the whole job
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<u64>,
    /// Wait for the job, even where a service or a cluster runs it
    #[arg(long)]
    pub follow: bool,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        if !Session::has_jobs(context) {
            return match self {
                Self::Ls { .. } | Self::Gc { .. } => Ok(views::show_list(context, &[])),
                _ => Err(Error::usage("this folder has no jobs")
                    .hint("run the command in the job's project, or pass --nats URL")),
            };
        }
        let session = match self {
            Self::Resume(_) | Self::Fork { .. } => Session::open(context).await?,
            _ => Session::visit(context).await?,
        };
        let outcome = session.guard(self.run_in(context, &session)).await;
        session.close().await;
        outcome
    }

    async fn run_in(self, context: &Context, session: &Session) -> Result<Exit> {
        let apply =
            async |job: Job, change| control::apply(context, session, &job.id, change).await;
        match self {
            Self::Ls { limit, all } => {
                views::list(context, session, if all { usize::MAX } else { limit }).await
            }
            Self::Status(job) => views::status(context, session, &job.id).await,
            Self::Summary(job) => views::summary(context, session, &job.id).await,
            Self::Log(job) => views::log(context, session, &job.id).await,
            Self::Follow(job) => views::follow(session, &job.id).await,
            Self::Export { job, out, overwrite } => {
                views::export(context, session, &job.id, out, overwrite).await
            }
            Self::Pause(job) => {
                apply(job, Control::Pause { reason: "paused by the user".into(), abort: false })
                    .await
            }
            Self::Cancel(job) => apply(job, Control::Cancel).await,
            Self::Next { job, text } => apply(job, Control::Note(text)).await,
            Self::Boost { job, priority } => apply(job, Control::Boost { priority }).await,
            Self::Resume(rerun) => control::resume(context, session, rerun).await,
            Self::Fork { rerun, out } => control::fork(context, session, rerun, out).await,
            Self::Rm(job) => control::remove(context, session, job.id).await,
            Self::Gc { days, dry_run } => control::collect(context, session, days, dry_run).await,
        }
    }
}
