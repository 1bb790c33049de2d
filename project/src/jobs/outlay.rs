//! What it would cost to run a stored job further, again, or again in part.

use xsarena_authoring::{Order, Phase};
use xsarena_protocol::{JobReport, Stage, Staging, Submission};

use super::{errors::explain, session::Session};
use crate::{
    error::Result,
    estimate::{Estimate, estimate_adjusted},
    manuscripts::Manuscript,
    work::{Work, WorkOptions},
};

impl Session {
    /// For [`resume`](Self::resume).
    pub async fn estimate_resume(&self, id: &str, options: &WorkOptions) -> Result<Estimate> {
        let job = self.resumable(id).await?;
        let earlier = self.client.submission(id).await.map_err(explain)?;
        let staging = job.staging_at(options.tier.unwrap_or(job.staging.tier));
        let order = Order::from_bytes(&earlier.spec)?;
        self.estimate_like(&earlier, order, options, &staging, |phases| keep_rest(phases, &job))
            .await
    }

    /// For [`fork`](Self::fork).
    pub async fn estimate_fork(&self, id: &str, options: &WorkOptions) -> Result<Estimate> {
        let earlier = self.client.submission(id).await.map_err(explain)?;
        let staging = self.staging_again(&self.client.report(id).await.map_err(explain)?, options);
        let order = Order::from_bytes(&earlier.spec)?;
        self.estimate_like(&earlier, order, options, &staging, |_| {}).await
    }

    /// For [`redo`](Self::redo).
    pub async fn estimate_redo(
        &self,
        id: &str,
        pieces: &[u32],
        file: Option<&Manuscript>,
        options: &WorkOptions,
    ) -> Result<Estimate> {
        let redoing = self.redoing(id, pieces, file).await?;
        self.estimate_like(&redoing.earlier, redoing.order, options, &Staging::default(), |_| {})
            .await
    }

    /// For `order`, on the files and the backends of the job `earlier`.
    async fn estimate_like(
        &self,
        earlier: &Submission,
        order: Order,
        options: &WorkOptions,
        staging: &Staging,
        adjust: impl FnOnce(&mut Vec<Phase>),
    ) -> Result<Estimate> {
        let mut work = Work::new(order);
        if !earlier.blobs.is_empty() {
            work.blobs = self.client.blobs(earlier.id.as_str()).await.map_err(explain)?;
        }
        let project = self.project.with_default_choices(&earlier.options.route.choices);
        let options = WorkOptions { concurrency: earlier.options.concurrency, ..options.clone() };
        estimate_adjusted(&project, work, &options, staging, adjust).await
    }
}

/// Takes out the plan once the writing has begun, and the share of the writing that is done.
fn keep_rest(phases: &mut Vec<Phase>, job: &JobReport) {
    if job.chunks_done == 0 {
        return;
    }
    phases.retain(|phase| phase.stage != Stage::Plan);
    let mut done = u64::from(job.chunks_done);
    for phase in phases.iter_mut().filter(|phase| phase.stage == Stage::Write) {
        let all = phase.calls.max(1);
        let left = phase.calls.saturating_sub(done);
        done = done.saturating_sub(phase.calls);
        phase.calls = left;
        phase.chain = (u64::from(phase.chain) * left).div_ceil(all) as u32;
        let Phase { prompt_tokens, completion_tokens, repeated_tokens, kept_tokens, .. } = phase;
        for tokens in [prompt_tokens, completion_tokens, repeated_tokens, kept_tokens] {
            *tokens = *tokens * left / all;
        }
    }
}
