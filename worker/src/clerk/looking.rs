//! One look at a batch: finding it, cancelling it if need be, and fetching what it has come to.

use std::time::Duration;

use xsarena_protocol::{
    BATCH_SETTLING, BatchLook, BatchProgress, BatchResult, BatchSearch, BatchState, Bill, Billed,
    Consignment, Failure, TaskResult,
};

use super::{Fate, Office, within};
use crate::{backends::Batches, node::Lane};

/// Enough to fetch the results of the largest batch over a slow line.
const LONGEST_REQUEST: Duration = Duration::from_secs(600);

impl Office {
    /// `fate` is known only to the batch's sender. Returns the results, if the batch has ended.
    pub(super) async fn look(&self, look: &BatchLook, fate: Option<Fate>) -> Vec<Billed> {
        let consignment = &look.consignment;
        let lane = self.node.lane(&consignment.backend);
        let Some((lane, batches)) = lane.zip(lane.and_then(|lane| lane.backend.batches())) else {
            let trouble = format!("worker {} cannot ask about batches", self.node.id);
            self.tell(consignment.news(look.id.clone(), BatchState::Troubled(trouble))).await;
            return Vec::new();
        };
        let (id, state) = match identify(batches, look, fate.as_ref()).await {
            Err(state) => {
                // A provider that always fails so must use up the calls' tries.
                if let (BatchState::Unsent, Some(Fate::Unanswered(_, message))) = (&state, fate) {
                    return self.refuse(consignment, &Failure::Retry { message });
                }
                (None, state)
            }
            Ok(id) => match poll(batches, look, &id).await {
                Ok(results) => return self.collect(lane, consignment, results),
                Err(state) => (Some(id), state),
            },
        };
        self.tell(consignment.news(id, state)).await;
        Vec::new()
    }

    fn collect(&self, lane: &Lane, batch: &Consignment, results: Vec<BatchResult>) -> Vec<Billed> {
        let waited = self.node.clock_ms().saturating_sub(batch.intent.made_ms);
        let mut results: Vec<_> = results.into_iter().map(Some).collect();
        let mut collected = Vec::new();
        for (place, lease) in &batch.leases {
            let found = results.get_mut(*place as usize).and_then(Option::take);
            let BatchResult { outcome, bill, .. } = found.unwrap_or_else(|| {
                let message = "the batch ended with no result for the call".into();
                BatchResult::new(Err(Failure::Retry { message }), Bill::default())
            });
            let result = TaskResult {
                lease: lease.clone(),
                worker: self.node.id.clone(),
                outcome,
                usage: bill.usage,
                duration_ms: waited.try_into().unwrap_or(u32::MAX),
                warning: None,
            };
            lane.meter.count(&result);
            collected.push(Billed::new(result, bill));
        }
        collected
    }
}

/// The provider's id for the batch, or else what there is to say of it.
async fn identify(
    batches: &dyn Batches,
    look: &BatchLook,
    fate: Option<&Fate>,
) -> Result<String, BatchState> {
    let is_conclusive = match (&look.id, fate) {
        (Some(id), _) => return Ok(id.clone()),
        (None, Some(Fate::Created(id))) => return Ok(id.clone()),
        (None, Some(Fate::Unsent)) => return Err(BatchState::Unsent),
        (None, Some(Fate::Unanswered(since, _))) => since.elapsed() >= BATCH_SETTLING,
        (None, _) => look.is_conclusive,
    };
    let trouble = |what: &str| BatchState::Troubled(what.into());
    let search = within(LONGEST_REQUEST, batches.find(&look.consignment.intent)).await;
    Err(match search.map_err(BatchState::Troubled)? {
        Ok(BatchSearch::Found(id)) => return Ok(id),
        Ok(BatchSearch::Absent) if is_conclusive => BatchState::Unsent,
        Ok(BatchSearch::Unlisted(why)) if is_conclusive => BatchState::Lost(why),
        Ok(BatchSearch::Undecided) => {
            trouble("its id was not heard, and a batch that may be it has yet to end")
        }
        Ok(_) => trouble("its id was not heard, so it is being looked for"),
        Err(failure) => trouble(failure.message()),
    })
}

/// The results, or else what there is to say of the batch.
async fn poll(
    batches: &dyn Batches,
    look: &BatchLook,
    id: &str,
) -> Result<Vec<BatchResult>, BatchState> {
    let mut cancelled = None;
    if look.cancel {
        let answer = within(LONGEST_REQUEST, batches.cancel(id)).await;
        cancelled = Some(answer.and_then(|it| it.map_err(|failure| failure.message().to_owned())));
    }
    let progress = within(LONGEST_REQUEST, batches.poll(&look.consignment.intent, id)).await;
    Err(match (progress.map_err(BatchState::Troubled)?, cancelled) {
        (Ok(BatchProgress::Ended(results)), _) => return Ok(results),
        (Err(Failure::GiveUp { message }), _) if look.is_conclusive => BatchState::Lost(message),
        (Err(failure), _) => BatchState::Troubled(failure.message().into()),
        (Ok(_), Some(Ok(()))) => BatchState::Cancelling,
        (Ok(_), Some(Err(why))) => BatchState::Troubled(why),
        (Ok(BatchProgress::Running { finished }), None) => BatchState::Running { finished },
        (Ok(_), None) => BatchState::Running { finished: 0 },
    })
}
