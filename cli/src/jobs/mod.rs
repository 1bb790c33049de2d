//! Takes any kind of job from a command line to its output file.
//!
//! A `session` reaches a coordinator (`holder` finds or becomes the project's own) and brings a
//! worker if the job needs one. `follow` watches a job, `progress` and `summary` show it.

mod dry_run;
mod follow;
mod holder;
mod progress;
mod run;
mod session;
pub(crate) mod summary;

use std::path::{Path, PathBuf};

use bytes::Bytes;
use clap::Args;
use xsarena_authoring::Blobs;
use xsarena_protocol::{
    BlobId, JobId, JobOptions, JobStatus, MAX_SPEC_BYTES, Route, Submission, sha256,
};
use xsarena_worker::BackendConfig;

pub(crate) use self::{
    holder::{open_store, start_error, store_error, store_failure},
    run::{Running, write_output},
    session::{Session, explain},
};
use crate::{
    context::Context,
    error::{Error, Exit, Result},
    files, publishing,
};

/// The flags of every command that makes model calls.
#[derive(Args, Debug, Clone, Default)]
#[command(next_help_heading = "Job options")]
pub(crate) struct JobFlags {
    /// The most calls that this job makes at once
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub concurrency: Option<u32>,
    /// Lower numbers go first [default: 5]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub priority: Option<i32>,
    /// Pause the job before it can cost more than this
    #[arg(long, value_name = "USD", value_parser = parse_dollars)]
    pub max_cost: Option<f64>,
    /// Pause the job before it can use more tokens than this
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<u64>,
    /// Replace the output file if it exists
    #[arg(long)]
    pub overwrite: bool,
    /// Print the spec, the prompts and an estimate, and call no model
    #[arg(long)]
    pub dry_run: bool,
}

/// A job that is ready to submit.
#[derive(Clone, Default)]
pub(crate) struct Work {
    /// A `RunSpec` as JSON.
    pub spec: Bytes,
    pub blobs: Blobs,
    /// Where the result goes. With `None` the job is known by its spec alone.
    pub out: Option<PathBuf>,
    /// Added to `run_manifest.json`, with the settings.
    pub provenance: serde_json::Map<String, serde_json::Value>,
    /// Submit the job and return. Needs a service or a cluster.
    pub detach: bool,
}

/// A job that ended DONE.
pub(crate) struct Finished {
    pub status: JobStatus,
    pub output: String,
}

/// Runs the jobs side by side, writes each `out` (published, for an extension such as `.epub`),
/// and prints the summaries, or the jobs as JSON.
pub(crate) async fn deliver(context: &Context, works: Vec<Work>, flags: &JobFlags) -> Result<Exit> {
    deliver_each(works.into_iter().map(|work| (context.clone(), work)).collect(), flags).await
}

/// [`deliver`] for jobs with settings of their own. The first one's say where the coordinator is.
pub(crate) async fn deliver_each(works: Vec<(Context, Work)>, flags: &JobFlags) -> Result<Exit> {
    let Some((context, _)) = works.first() else { return Ok(Exit::Done) };
    if flags.dry_run {
        return dry_run::show(&works).map(|()| Exit::Done);
    }
    for (context, work) in &works {
        if let Some(out) = &work.out {
            publishing::check_format(out)?;
            files::check_output(out, flags.overwrite)?;
        }
        Session::check_early(context, work)?;
    }
    let session = Session::open(context).await?;
    let outcome = session.deliver(&works, flags).await;
    session.close().await;
    outcome
}

/// Runs one job with progress on stderr, and leaves its output, and stdout, to the caller. `out`
/// only tells jobs apart here. A job that pauses, fails or is interrupted is an error with that
/// exit code; `None` is a dry run. A DONE job with the same spec is reused without `--overwrite`.
pub(crate) async fn complete(
    context: &Context,
    work: Work,
    flags: &JobFlags,
) -> Result<Option<Finished>> {
    if flags.dry_run {
        return dry_run::show(&[(context.clone(), work)]).map(|()| None);
    }
    Session::check_early(context, &work)?;
    let session = Session::open(context).await?;
    let outcome = session.complete_in_view(work, flags).await;
    session.close().await;
    outcome.map(Some)
}

/// Runs one job on the real engine, with one backend and a store that is thrown away.
pub(crate) async fn simulate(backend: BackendConfig, work: Work) -> Result<Finished> {
    let folder = tempfile::tempdir()
        .map_err(|error| Error::failed(format!("cannot make a temporary folder: {error}")))?;
    let session = Session::scratch(folder.path()).await?;
    let outcome = session.complete_on(backend, work).await;
    session.close().await;
    outcome
}

pub(crate) fn parse_dollars(text: &str) -> Result<f64, String> {
    let dollars = text
        .trim_start_matches('$')
        .parse()
        .ok()
        .filter(|dollars: &f64| dollars.is_finite() && *dollars >= 0.0);
    dollars.ok_or_else(|| "expected an amount in US dollars, such as 2.50".into())
}

impl JobFlags {
    fn options(&self, context: &Context, route: Route) -> JobOptions {
        let settings = context.job_options();
        JobOptions {
            route,
            priority: self.priority.unwrap_or(settings.priority),
            concurrency: self.concurrency.or(settings.concurrency),
            max_cost: self.max_cost.or(settings.max_cost),
            max_tokens: self.max_tokens.or(settings.max_tokens),
            ..settings
        }
    }
}

impl Work {
    /// The blobs must be uploaded before this is submitted.
    pub fn submission(
        &self,
        context: &Context,
        flags: &JobFlags,
        route: Route,
    ) -> Result<Submission> {
        if self.spec.len() > MAX_SPEC_BYTES {
            return Err(Error::usage(format!(
                "the job's input is over the limit of {} MiB",
                MAX_SPEC_BYTES >> 20
            )));
        }
        let out = self.out.as_deref().map(files::absolute);
        // A project's own store knows paths relative to the project, which can then be moved.
        let mut place = out.as_deref().unwrap_or(Path::new(""));
        if context.nats().is_none() {
            place = place.strip_prefix(files::absolute(&context.root)).unwrap_or(place);
        }
        let mut provenance = context.provenance();
        provenance.extend(self.provenance.clone());
        Ok(Submission {
            id: JobId::random(),
            key: sha256(format!("{} {}", BlobId::of(&self.spec), place.display()).as_bytes()),
            redo: flags.overwrite,
            spec: self.spec.clone(),
            blobs: self.blobs.keys().cloned().collect(),
            out: out.map(|out| out.to_string_lossy().into_owned()),
            provenance: xsarena_protocol::wire::json(&provenance),
            options: flags.options(context, route),
        })
    }
}
