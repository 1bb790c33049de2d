use xsarena_protocol::{
    Advert, NodeId, Subscription,
    bridge::{Caller, Chat, Piece, Relayed, TabFailure, ToBridge},
    subjects, wire,
};

use super::*;

struct Worker {
    link: Link,
    node: Node,
    id: NodeId,
    pieces: Subscription,
}

impl Worker {
    async fn new() -> Self {
        let (link, id) = (Link::memory(), NodeId::random());
        let pieces = link.subscribe(&subjects::relay(&id)).await.unwrap();
        Self { node: Node::on(link.clone(), settings()).await, link, id, pieces }
    }

    fn caller(&self, call: u64) -> Caller {
        Caller { worker: self.id.clone(), call }
    }

    async fn start(&self, call: u64) {
        let start =
            ToBridge::Start { caller: self.caller(call), tab: "1".into(), chat: Chat::default() };
        let subject = subjects::bridge(self.node.bridge.id());
        self.link.request(&subject, wire::encode(&start), PATIENCE).await.unwrap();
    }

    async fn piece(&mut self) -> Relayed {
        wire::decode(&soon(self.pieces.next()).await.unwrap().payload).unwrap()
    }
}

#[tokio::test]
async fn a_call_is_relayed_in_numbered_pieces_and_a_full_tab_turns_another_away() {
    let mut worker = Worker::new().await;
    let mut tab = worker.node.tab(json!({})).await;
    worker.start(1).await;
    worker.start(2).await;
    let refused = worker.piece().await;
    assert!(matches!(
        refused,
        Relayed { call: 2, piece: Piece::Failed(TabFailure::Unavailable { .. }), .. }
    ));
    tab.answer("Salt").await;
    assert_eq!(
        worker.piece().await,
        Relayed { call: 1, seq: 0, piece: Piece::Text("Salt".into()) }
    );
    assert!(matches!(worker.piece().await, Relayed { call: 1, seq: 1, piece: Piece::Done { .. } }));
}

#[tokio::test]
async fn the_call_of_a_worker_that_has_died_is_cancelled() {
    let worker = Worker::new().await;
    let mut tab = worker.node.tab(json!({})).await;
    worker.start(1).await;
    tab.command("cancel").await;
}

#[tokio::test]
async fn a_request_that_the_tab_cannot_cancel_still_counts_against_it() {
    let worker = Worker::new().await;
    let mut tab = worker.node.original_tab().await;
    worker.start(1).await;
    let request = tab.request().await;
    let mut adverts = worker.link.subscribe(subjects::ALL_NODES).await.unwrap();
    let mut api_busy = async || {
        let advert: Advert =
            serde_json::from_slice(&adverts.next().await.unwrap().payload).unwrap();
        advert.tabs[0].api_busy
    };
    let cancel = wire::encode(&ToBridge::Cancel(worker.caller(1)));
    worker.link.publish(&subjects::bridge(worker.node.bridge.id()), cancel).await.unwrap();
    soon(async { while api_busy().await != 1 {} }).await;
    tab.data(&request, "[DONE]").await;
    soon(async { while api_busy().await != 0 {} }).await;
}
