//! The window of the model that will do a job, for an order that must be cut to it beforehand.

use std::time::Duration;

use xsarena_protocol::{Advert, Choice, Offer, Route, Staging};

use super::session::{Session, named};
use crate::{estimate::reads_cache_cheaply, project::Project, work::Work};

/// A worker that has just been started is heard from within milliseconds.
const LOOKS: u32 = 400;
const BETWEEN_LOOKS: Duration = Duration::from_millis(5);

impl Session {
    /// `work`, fitted to the cache and the smallest window on its route. Of a book, only the review is cut.
    pub(super) async fn fitted(
        &self,
        project: &Project,
        work: &Work,
        route: &Route,
        staging: &Staging,
    ) -> Work {
        let mut work = work.clone();
        work.order.expect_cache(reads_cache_cheaply(project, staging));
        if !work.order.needs_window() {
            return work;
        }
        let reviewers: Vec<_> = staging.review_with.iter().map(|name| named(name)).collect();
        let choices = if reviewers.is_empty() { &route.choices } else { &reviewers };
        let offers = self.offers_on(route).await;
        let chosen = offers.iter().filter(|offer| is_chosen(offer, choices));
        let window = chosen.filter_map(|offer| offer.window).min();
        let window = window.or_else(|| project.window_for(&work.order));
        work.order.fit_to(window);
        work
    }

    /// Waits for the coordinator to hear from the route's own worker, if it has one.
    pub(super) async fn offers_on(&self, route: &Route) -> Vec<Offer> {
        let serves =
            |node: &Advert| route.worker.as_ref().map_or(!node.private, |id| *id == node.id);
        for _ in 0..LOOKS {
            let Ok(mut nodes) = self.client.nodes().await else { break };
            nodes.retain(serves);
            if !nodes.is_empty() || route.worker.is_none() {
                return nodes.into_iter().flat_map(|node| node.offers).collect();
            }
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
        Vec::new()
    }
}

/// An offer's window is that of its own model, and says nothing of another that it can serve.
fn is_chosen(offer: &Offer, choices: &[Choice]) -> bool {
    let takes = |choice: &Choice| {
        offer.serves(choice) && (choice.model.is_none() || choice.model == offer.model)
    };
    choices.is_empty() || choices.iter().any(takes)
}
