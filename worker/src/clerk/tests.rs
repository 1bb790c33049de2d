use std::sync::Mutex;

use futures_util::future::BoxFuture;
use tokio::sync::mpsc;
use xsarena_protocol::{
    BATCH_SETTLING, BackendKind, BatchCall, BatchCreation, BatchIntent, BatchProgress, BatchSearch,
    BatchState, ChatMessage, Consignment, Failure, Link, NodeId, Offer, Speaker, Subscription,
    Task, Terms, subjects,
};

use super::{warming::shared_opening, *};
use crate::{
    BackendConfig,
    arrival::Arrival,
    backends::{Backend, Batches, Ending},
    testing::task,
};

/// Never answers a request for a batch, and never has one.
#[derive(Default)]
struct Deaf {
    requests: Mutex<u32>,
}

impl Backend for Deaf {
    fn offer(&self) -> Offer {
        BackendConfig::new("test", BackendKind::Null).offer()
    }

    fn batches(&self) -> Option<&dyn Batches> {
        Some(self)
    }

    fn call<'a>(&'a self, _: &'a Task, _: &'a mut Arrival) -> BoxFuture<'a, Ending> {
        unreachable!("nothing is warmed")
    }
}

impl Batches for Deaf {
    fn create<'a>(
        &'a self,
        _: &'a BatchIntent,
        _: &'a [BatchCall],
    ) -> BoxFuture<'a, BatchCreation> {
        *self.requests.lock().unwrap() += 1;
        std::future::ready(BatchCreation::Unanswered("reset".into())).boxed()
    }

    fn find<'a>(&'a self, _: &'a BatchIntent) -> BoxFuture<'a, Result<BatchSearch, Failure>> {
        std::future::ready(Ok(BatchSearch::Absent)).boxed()
    }

    fn poll<'a>(
        &'a self,
        _: &'a BatchIntent,
        _: &'a str,
    ) -> BoxFuture<'a, Result<BatchProgress, Failure>> {
        std::future::ready(Err(Failure::GiveUp { message: "no such batch".into() })).boxed()
    }

    fn cancel<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<(), Failure>> {
        unreachable!("nothing is cancelled")
    }
}

struct Rig {
    clerk: Clerk,
    provider: Arc<Deaf>,
    notes: mpsc::UnboundedReceiver<Note>,
    news: Subscription,
}

impl Rig {
    async fn new() -> Self {
        let (link, provider) = (Link::memory(), Arc::new(Deaf::default()));
        let news = link.subscribe(subjects::RESULTS).await.unwrap();
        let node = Node::with_backends(link, NodeId::random(), vec![provider.clone()], None, false);
        let (report, notes) = mpsc::unbounded_channel();
        let clerk = Clerk::new(Arc::new(node), move |note| drop(report.send(note)));
        Self { clerk, provider, notes, news }
    }

    fn order(&mut self, time_ms: u64) {
        let deadline = self.clerk.office.node.clock_ms() + time_ms;
        self.clerk.send(BatchOrder::new(consignment(), Vec::new(), deadline));
    }

    async fn results(&mut self) -> Vec<Billed> {
        let note = self.notes.recv().await.unwrap();
        self.clerk.hear(note)
    }

    async fn look(&mut self, id: Option<&str>, is_conclusive: bool) -> BatchState {
        let mut look = BatchLook::new(consignment(), id.map(String::from));
        look.is_conclusive = is_conclusive;
        self.clerk.look(look);
        assert!(self.results().await.is_empty());
        wire::decode::<BatchNews>(&self.news.next().await.unwrap().payload).unwrap().state
    }
}

fn consignment() -> Consignment {
    let (intent, lease) = (BatchIntent::new("label".into(), None, 1, 0), task("c", "").lease);
    Consignment::new(lease.job.clone(), "test".into(), intent, vec![(0, lease)])
}

#[tokio::test]
async fn an_unanswered_request_is_not_repeated_nor_taken_for_unsent_too_soon() {
    let mut rig = Rig::new().await;
    rig.order(600_000);
    rig.order(600_000);
    assert!(rig.results().await.is_empty());
    rig.order(600_000);
    assert!(matches!(rig.clerk.orders["label"].fate, Fate::Unanswered(..)));
    assert!(matches!(rig.look(None, true).await, BatchState::Troubled(_)));
    rig.clerk.orders.get_mut("label").unwrap().fate =
        Fate::Unanswered(Instant::now() - BATCH_SETTLING, "reset".into());
    rig.clerk.look(BatchLook::new(consignment(), None));
    let failure = Failure::Retry { message: "reset".into() };
    assert_eq!(rig.results().await[0].result.outcome, Err(failure));
    assert_eq!(*rig.provider.requests.lock().unwrap(), 1);
}

#[tokio::test]
async fn an_order_that_comes_too_late_is_handed_back() {
    let mut rig = Rig::new().await;
    rig.order(0);
    assert!(matches!(rig.results().await[0].result.outcome, Err(Failure::Lost { .. })));
    assert_eq!(*rig.provider.requests.lock().unwrap(), 0);
}

#[tokio::test]
async fn another_worker_concludes_nothing_until_the_coordinator_allows_it() {
    let mut rig = Rig::new().await;
    for id in [None, Some("b-1")] {
        assert!(matches!(rig.look(id, false).await, BatchState::Troubled(_)));
    }
    assert_eq!(rig.look(None, true).await, BatchState::Unsent);
    assert_eq!(rig.look(Some("b-1"), true).await, BatchState::Lost("no such batch".into()));
}

#[test]
fn the_cache_is_warmed_with_only_what_most_calls_share() {
    let call = |chapter: &str| {
        let mut prompt = task("c", &format!("Bücher.{chapter}Write.")).prompt;
        prompt.messages.insert(0, ChatMessage { role: Speaker::System, content: "Rules.".into() });
        let mut terms = Terms::default();
        terms.seams = vec![6, 14, 18];
        BatchCall::new(prompt, terms)
    };
    let opening = shared_opening(&["One.", "Two.", "Six."].map(call)).unwrap();
    assert_eq!(opening.terms.seams, [6, 14]);
    assert_eq!(opening.prompt.messages[1].content, "Bücher.Reply with the word OK.\n");
}
