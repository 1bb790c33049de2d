//! Takes any kind of job from a command line to its output file.

use std::path::PathBuf;

use bytes::Bytes;
use clap::Args;
use xsarena_authoring::Blobs;
use xsarena_protocol::JobStatus;

use crate::{
    context::Context,
    error::{Error, Exit, Result},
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
    #[arg(long, value_name = "USD")]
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
    /// Added to `run_manifest.json`: `directive_digests`, `config_snapshot` and the like.
    pub provenance: serde_json::Map<String, serde_json::Value>,
    /// Submit the job and return. Needs a service or a cluster.
    pub detach: bool,
}

/// A job that ended DONE.
pub(crate) struct Finished {
    pub status: JobStatus,
    pub output: String,
}

/// Runs each job, side by side, writes each `out` (published, for an extension such as `.epub`),
/// and prints the summary, or the job as JSON.
pub(crate) async fn deliver(
    _context: &Context,
    _works: Vec<Work>,
    _flags: &JobFlags,
) -> Result<Exit> {
    Err(Error::failed("the engine is not connected"))
}

/// Runs one job with progress on stderr, and leaves its output, and stdout, to the caller. `out`
/// is only a label here. A job that pauses, fails or is interrupted is an error with that exit
/// code; `None` is a dry run. A DONE job with the same spec is reused unless `--overwrite` is set.
pub(crate) async fn complete(
    _context: &Context,
    _work: Work,
    _flags: &JobFlags,
) -> Result<Option<Finished>> {
    Err(Error::failed("the engine is not connected"))
}
