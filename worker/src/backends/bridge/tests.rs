//! The backend against a node that the test plays.

use bytes::Bytes;
use xsarena_protocol::{BackendKind, Finish, TaskResult};

use super::*;
use crate::testing::{run, task};

/// The node sends these numbered pieces, and then dies.
async fn result_of(pieces: Vec<(u64, Piece)>) -> TaskResult {
    let (link, node) = (Link::memory(), NodeId::random());
    let config = BackendConfig::new("test", BackendKind::Bridge);
    let backend = Bridge::new(&config, &link, &NodeId::random()).await.unwrap();
    let mut requests = link.subscribe(&subjects::bridge(&node)).await.unwrap();
    let task = Task { tab: Some(TabRef { node, tab: "1".into() }), ..task("a", "Write.") };
    let play = async move {
        let request = requests.next().await.unwrap();
        let Ok(ToBridge::Start { caller, .. }) = wire::decode(&request.payload) else {
            panic!("a call begins with a start");
        };
        link.respond(&request, Bytes::new()).await;
        for (seq, piece) in pieces {
            let relayed = wire::encode(&Relayed { call: caller.call, seq, piece });
            link.publish(&subjects::relay(&caller.worker), relayed).await.unwrap();
        }
    };
    tokio::join!(run(&backend, &task), play).0
}

fn text(text: &str) -> Piece {
    Piece::Text(text.into())
}

#[tokio::test]
async fn a_missing_piece_cuts_the_reply_off_rather_than_leave_a_hole() {
    let done = Piece::Done { finish: Finish::Stop, usage: None };
    for (second, expected) in [(1, ("Salt road", Finish::Stop)), (2, ("Salt", Finish::CutOff))] {
        let pieces = vec![(0, text("Salt")), (second, text(" road")), (second + 1, done.clone())];
        let reply = result_of(pieces).await.outcome.unwrap();
        assert_eq!((reply.text.as_str(), reply.finish), expected);
    }
}

#[tokio::test]
async fn a_dead_node_loses_the_call_and_costs_no_attempt() {
    let result = result_of(vec![(0, text("Salt"))]).await;
    assert!(matches!(result.outcome, Err(Failure::Lost { .. })), "{result:?}");
}

#[tokio::test]
async fn a_sites_error_is_classified_like_a_servers() {
    let body = r#"{"error":{"type":"exceed_context_size_error","n_ctx":8192}}"#.into();
    let refused = TabFailure::Refused { site: "site".into(), status: 400, body };
    let outcome = result_of(vec![(0, Piece::Failed(refused))]).await.outcome;
    assert!(matches!(outcome, Err(Failure::Shrink { window: Some(8192), .. })), "{outcome:?}");
}
