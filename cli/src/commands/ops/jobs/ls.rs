//! `xsarena ops jobs ls`.

use clap::Args;
use xsarena_project::{
    Result,
    jobs::{Session, explain},
    text::one_line,
};
use xsarena_protocol::JobReport;

use crate::{
    context::Context,
    exit::Exit,
    terminal::{self, summary},
};

#[derive(Args)]
pub(crate) struct Ls {
    /// The most jobs to list
    #[arg(long, value_name = "N", default_value_t = 1_000, conflicts_with = "all")]
    limit: usize,
    /// List every job
    #[arg(long)]
    all: bool,
}

impl Ls {
    pub async fn run(self, context: &Context, session: &Session) -> Result<Exit> {
        let limit = if self.all { usize::MAX } else { self.limit };
        let mut jobs = session.client.reports(limit.saturating_add(1)).await.map_err(explain)?;
        let more = jobs.len() > limit;
        jobs.truncate(limit);
        show_list(context, &jobs);
        if more {
            terminal::hint(format!("these are the newest {limit} jobs; --all lists every one"));
        }
        if session.is_alone() && jobs.iter().any(|job| job.state.is_active()) {
            terminal::hint(
                "no process is running the unfinished jobs: `xsarena ops jobs resume ID` runs one, and `xsarena ops service start` all",
            );
        }
        Ok(Exit::Done)
    }
}

pub(super) fn show_list(context: &Context, jobs: &[JobReport]) -> Exit {
    if context.global.json {
        terminal::json(&jobs);
    } else if jobs.is_empty() {
        terminal::note("No jobs.");
    } else {
        let header = ["ID", "STATE", "DONE", "WORDS", "COST", "AGE", "TITLE", "KIND", "REASON"];
        let row = |job: &JobReport| {
            let age = jiff::Timestamp::now().duration_since(job.created_at).unsigned_abs();
            vec![
                job.id.to_string(),
                job.state.to_string(),
                format!("{}/{}", job.chunks_done, job.chunks_total),
                summary::count(job.words),
                summary::cost(job.cost_usd),
                summary::duration(age),
                console::truncate_str(&one_line(&job.title), 40, "…").into_owned(),
                job.kind.clone(),
                job.reason.clone().unwrap_or_default(),
            ]
        };
        terminal::headed_table(&header, jobs.iter().map(row));
    }
    Exit::Done
}
