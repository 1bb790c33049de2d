//! The tier of a job, and the backend of each of its stages.

use xsarena_authoring::{Order, Spec};
use xsarena_protocol::{Stage, Staging};
use xsarena_worker::BackendSetup;

use crate::{
    error::Result,
    project::Project,
    settings::{Layer, Settings},
    work::WorkOptions,
};

impl Project {
    /// What the settings and `options` ask for the stages that `order` has.
    pub fn staging(&self, order: &Order, options: &WorkOptions) -> Staging {
        let only_plans = matches!(&order.spec, Spec::Book(book) if book.plan_only);
        let mut staging = Staging::default();
        staging.set_tier(options.tier.unwrap_or_else(|| self.settings.value("tier")), only_plans);
        if order.has_stage(Stage::Plan) {
            staging.plan_with = self.selector().named_for_stage("plan_with");
        }
        // A plan hands its reviewer on to the book that is written from it.
        if matches!(order.spec, Spec::Book(_)) && order.additions.review.is_some() {
            staging.review_with = self.selector().named_for_stage("review_with");
        }
        staging
    }

    /// The backend that does a stage, and its fallbacks, with their keys. Never empty.
    pub fn backends_of(&self, staging: &Staging, stage: Stage) -> Result<Vec<BackendSetup>> {
        let selector = self.selector();
        let names = staging.backends_of(stage);
        if names.is_empty() {
            return self.backends();
        }
        names.iter().map(|name| selector.build(&selector.stage_choice(name))).collect()
    }

    /// The smallest window that the settings give for the backends that `order` is cut to fit.
    pub(crate) fn window_for(&self, order: &Order) -> Option<u32> {
        let staging = self.staging(order, &WorkOptions::default());
        let backends = self.backends_of(&staging, Stage::Review).ok()?;
        backends.iter().filter_map(|backend| backend.window).min()
    }
}

/// Naming a reviewer for one job asks for a review. The project's usual reviewer does not.
pub(crate) fn wants_review(settings: &Settings) -> bool {
    let reviewer = settings.entry("review_with").map(|entry| entry.layer);
    let review = settings.entry("review").map(|entry| entry.layer);
    settings.is_on("review") || (reviewer >= Some(Layer::Recipe) && reviewer > review)
}
