//! What a node tells `$SRV` discovery. async-nats has its own service, but it answers to any subject
//! that the asker names.

use bytes::Bytes;
use jiff::Timestamp;
use serde_json::json;

use crate::{NodeId, Role, wire};

/// Each subject on which the node is asked, with its answer.
pub(super) fn answers(role: Role, id: &NodeId) -> Vec<(String, Bytes)> {
    let name = format!("xsarena-{}", role.as_str());
    let description = format!("XSArena {} {id}", role.as_str());
    let verbs = [
        ("PING", json!({ "metadata": {} })),
        ("INFO", json!({ "metadata": {}, "description": description, "endpoints": [] })),
        ("STATS", json!({ "started": Timestamp::now(), "endpoints": [] })),
    ];
    let mut answers = Vec::new();
    for (verb, mut answer) in verbs {
        answer["type"] = json!(format!("io.nats.micro.v1.{}_response", verb.to_lowercase()));
        answer["name"] = json!(name);
        answer["id"] = json!(id);
        answer["version"] = json!(env!("CARGO_PKG_VERSION"));
        for whom in [String::new(), format!(".{name}"), format!(".{name}.{id}")] {
            answers.push((format!("$SRV.{verb}{whom}"), wire::json(&answer)));
        }
    }
    answers
}

#[cfg(test)]
mod tests {
    use async_nats::service::{Info, PingResponse, Stats};

    use super::*;

    #[test]
    fn stock_tools_can_read_each_answer() {
        let answers = answers(Role::Worker, &"w1".parse().unwrap());
        let on = |subject: &str| &answers.iter().find(|(known, _)| known == subject).unwrap().1;
        let ping: PingResponse = serde_json::from_slice(on("$SRV.PING")).unwrap();
        let info: Info = serde_json::from_slice(on("$SRV.INFO.xsarena-worker")).unwrap();
        let stats: Stats = serde_json::from_slice(on("$SRV.STATS.xsarena-worker.w1")).unwrap();
        assert_eq!((&*ping.name, &*ping.id), ("xsarena-worker", "w1"));
        assert_eq!(info.description, "XSArena worker w1");
        assert_eq!(stats.kind, "io.nats.micro.v1.stats_response");
    }
}
