//! The price and the time of a job, before any of it is spent.
//!
//! The workflow forecasts its calls; `model` finds out who would answer them, and `price` and `time`
//! say what that comes to if things go well, as expected, or badly.

mod model;
mod price;
mod time;

use futures_util::future::try_join_all;
use serde::Serialize;
use utoipa::ToSchema;
use xsarena_authoring::{Order, Phase, Preview, PreviewPrompt};
use xsarena_protocol::{Stage, Staging, Tier};

pub(crate) use self::model::reads_cache_cheaply;
use self::{model::Model, price::Outlook};
use crate::{
    error::Result,
    project::Project,
    work::{Work, WorkOptions},
};

/// Dollars are US dollars, and null where the price of any stage is unknown.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Estimate {
    pub calls: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// The calls that must follow one another, however many slots there are.
    pub longest_chain: u32,
    /// The likely price.
    pub cost_usd: Option<f64>,
    /// The least and the most that it should cost.
    pub cost_range_usd: Option<[f64; 2]>,
    /// The likely price at the standard tier, with no cache.
    pub list_cost_usd: Option<f64>,
    /// The least and the most time that it should take.
    pub seconds: [u64; 2],
    pub stages: Vec<StageEstimate>,
    /// What the figures assume or lack, in sentences.
    pub notes: Vec<String>,
    /// The first prompts, as examples.
    #[serde(skip)]
    pub prompts: Vec<PreviewPrompt>,
    /// The order as it would be submitted for these models.
    #[serde(skip)]
    pub order: Order,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct StageEstimate {
    pub stage: Stage,
    /// Null where none is chosen, or only a cluster's workers know it.
    pub backend: Option<String>,
    pub model: Option<String>,
    /// The one asked for, if the backend has it.
    pub tier: Tier,
    pub calls: u64,
    pub cost_range_usd: Option<[f64; 2]>,
}

/// Reads each backend's list of models for its prices, and calls no model.
pub async fn estimate(project: &Project, work: &Work, options: &WorkOptions) -> Result<Estimate> {
    let staging = project.staging(&work.order, options);
    let mut work = work.clone();
    work.order.expect_cache(reads_cache_cheaply(project, &staging));
    estimate_adjusted(project, work, options, &staging, |_| {}).await
}

/// `adjust` changes the forecast phases, for a job that will not make just those calls.
pub async fn estimate_adjusted(
    project: &Project,
    mut work: Work,
    options: &WorkOptions,
    staging: &Staging,
    adjust: impl FnOnce(&mut Vec<Phase>),
) -> Result<Estimate> {
    let cast = Cast { models: models(project, options, staging).await?, staging };
    let window_of = |stage| cast.model(stage).tariff.window;
    work.order.fit_to(window_of(Stage::Review));
    let mut forecast = xsarena_authoring::forecast(work.order.clone(), &work.blobs, window_of)?;
    adjust(&mut forecast.phases);
    forecast.phases.retain(|phase| phase.calls > 0);

    let phases = &forecast.phases;
    let mut stages = Vec::new();
    let mut notes = Vec::new();
    for phases in phases.chunk_by(|one, next| one.stage == next.stage) {
        let stage = phases[0].stage;
        stages.push(cast.stage_estimate(stage, phases));
        for note in cast.model(stage).notes(staging.tier_of(stage)) {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    let seconds = cast.seconds(phases);
    let cost_usd = cast.price(phases, Outlook::LIKELY);
    let cost_range_usd = cast.price_range(phases);
    let list_cost_usd = cast.price(phases, Outlook::AT_LIST_PRICE);
    let budget = options.max_cost.or(project.job_options().max_cost);
    if let Some((budget, likely)) = budget.zip(cost_usd)
        && budget < likely
    {
        notes.push(format!("The budget of ${budget:.2} will probably pause the job."));
    }

    let Preview { prompts, calls, prompt_tokens, completion_tokens, longest_chain } =
        forecast.into();
    Ok(Estimate {
        calls,
        prompt_tokens,
        completion_tokens,
        longest_chain,
        cost_usd,
        cost_range_usd,
        list_cost_usd,
        seconds,
        stages,
        notes,
        prompts,
        order: work.order,
    })
}

/// Who would do each stage, and at which tier.
struct Cast<'a> {
    models: Vec<Model>,
    staging: &'a Staging,
}

impl Cast<'_> {
    fn model(&self, stage: Stage) -> &Model {
        self.models.iter().find(|model| model.does(stage)).expect("each stage has one")
    }

    fn tier(&self, stage: Stage) -> Tier {
        self.model(stage).tier(self.staging.tier_of(stage))
    }

    fn stage_estimate(&self, stage: Stage, phases: &[Phase]) -> StageEstimate {
        let model = self.model(stage);
        StageEstimate {
            stage,
            backend: model.backend.clone(),
            model: model.tariff.model.clone(),
            tier: self.tier(stage),
            calls: phases.iter().map(|phase| phase.calls).sum(),
            cost_range_usd: self.price_range(phases),
        }
    }

    fn price(&self, phases: &[Phase], outlook: Outlook) -> Option<f64> {
        let price_of = |phase: &Phase| {
            price::of(phase, &self.model(phase.stage).tariff, self.tier(phase.stage), outlook)
        };
        phases.iter().map(price_of).sum()
    }

    fn price_range(&self, phases: &[Phase]) -> Option<[f64; 2]> {
        Some([self.price(phases, Outlook::GOOD)?, self.price(phases, Outlook::BAD)?])
    }

    /// The least and the most.
    fn seconds(&self, phases: &[Phase]) -> [u64; 2] {
        let mut total = [0.0; 2];
        for phase in phases {
            let [least, most] = time::of(phase, self.model(phase.stage), self.tier(phase.stage));
            total[0] += least;
            total[1] += most;
        }
        total.map(|seconds: f64| seconds.ceil() as u64)
    }
}

/// Stages that share a backend share its model, so that its list is read once.
async fn models(project: &Project, options: &WorkOptions, staging: &Staging) -> Result<Vec<Model>> {
    let mut groups: Vec<Vec<Stage>> = Vec::new();
    for stage in Stage::ALL {
        let is_alike = |group: &&mut Vec<Stage>| {
            staging.backends_of(group[0]).first() == staging.backends_of(stage).first()
        };
        match groups.iter_mut().find(is_alike) {
            Some(group) => group.push(stage),
            None => groups.push(vec![stage]),
        }
    }
    let find = |stages| Model::find(project, options, staging, stages);
    try_join_all(groups.into_iter().map(find)).await
}
