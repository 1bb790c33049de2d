//! What `scripts/fuzz wire` runs. No input may panic a reader, and what is read must survive being
//! passed on. Not a stable interface.

use bytes::Bytes;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    BatchNews, Billed, Event, Heartbeat, Instruction, JobOptions, Query, Refusal, Response,
    Staging,
    bridge::{Relayed, ToBridge},
    link::fuzzed,
    wire,
};

type Reader = fn(&[u8]);

/// An input's first byte chooses among these.
const READERS: [(&str, Reader); 11] = [
    ("query", check_query),
    ("answer", check_message::<Result<Response, Refusal>>),
    ("instruction", check_message::<Instruction>),
    ("results", check_message::<Vec<Billed>>),
    ("news", check_message::<BatchNews>),
    ("to bridge", check_message::<ToBridge>),
    ("relayed", check_message::<Relayed>),
    ("heartbeat", check_json::<Heartbeat>),
    ("event", check_json::<Event>),
    ("frame", fuzzed::check_frame),
    ("parts", fuzzed::check_parts),
];

pub fn check(input: &[u8]) {
    if let Some((&choice, message)) = input.split_first() {
        let (_, reader) = READERS[usize::from(choice) % READERS.len()];
        reader(message);
    }
}

/// Sound inputs to start from.
pub fn seeds() -> Vec<Vec<u8>> {
    let packed = messages().into_iter().map(|(name, body)| (name, wire::encode(&body)));
    let frames = fuzzed::frames().map(|frame| ("frame", frame));
    let others = [
        ("heartbeat", wire::json(&heartbeat())),
        ("event", wire::json(&event())),
        ("parts", Bytes::from("7 1 2:second\n7 0 2:first\n8 0 3:stray")),
    ];
    let seed = |(name, message): (&str, Bytes)| {
        let choice = READERS.iter().position(|(known, _)| *known == name).expect("it is listed");
        [&[choice as u8], &message[..]].concat()
    };
    packed.chain(frames).chain(others).map(seed).collect()
}

/// The message, if there is one. Passing it on may fill in defaults, but only the first time.
pub(crate) fn reread<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let pass_on = |message: &T| -> T {
        wire::decode(&wire::encode(message)).expect("what was written can be read")
    };
    let once = pass_on(&wire::decode(bytes).ok()?);
    assert_eq!(wire::encode(&pass_on(&once)), wire::encode(&once));
    Some(once)
}

fn check_message<T: Serialize + DeserializeOwned>(bytes: &[u8]) {
    reread::<T>(bytes);
}

fn check_query(bytes: &[u8]) {
    let Ok(written) = Query::decode(bytes).map(|query| query.encode()) else { return };
    assert_eq!(Query::decode(&written).expect("what was written can be read").encode(), written);
}

fn check_json<T: Serialize + DeserializeOwned>(text: &[u8]) {
    let Ok(message) = serde_json::from_slice::<T>(text) else { return };
    serde_json::from_slice::<T>(&wire::json(&message)).expect("what was written can be read");
}

fn messages() -> Vec<(&'static str, Value)> {
    let submission = json!({
        "id": "j1", "key": "k", "redo": false, "spec": "{}", "blobs": ["b1"], "out": "b.md",
        "provenance": "{}", "options": JobOptions::default(),
    });
    let route = json!({ "choices": [{ "backend": "null", "model": "m" }], "worker": "w1" });
    let resume =
        json!({ "job": "j1", "control": { "resume": { "route": route, "max_cost": 0.5 } } });
    let staged = json!({ "request": { "control": resume }, "staging": Staging::default() });
    let chat = json!([{ "role": "user", "content": "Write" }]);
    let prompt = json!({ "messages": chat, "max_tokens": 9, "expect": { "words": 5 } });
    let task = json!({ "lease": lease(), "backend": "null", "prompt": prompt });
    let usage = json!({ "prompt_tokens": 3, "completion_tokens": 4, "cost_usd": 0.1 });
    let result = |outcome: Value| json!([{ "lease": lease(), "worker": "w1", "outcome": outcome, "usage": usage, "duration_ms": 1 }]);
    let reply = json!({ "text": "Text", "finish": "stop", "model": "m", "simulated": false });
    let caller = json!({ "worker": "w1", "call": 1 });
    let piece = |piece: Value| json!({ "call": 1, "seq": 0, "piece": piece });
    vec![
        ("query", json!({ "submit": submission })),
        ("query", json!({ "staged": staged })),
        ("query", json!({ "blobs": { "submission": { "job": "j1" } } })),
        ("query", json!({ "put_blob": { "id": "b1", "page": 0, "bytes": "text" } })),
        ("query", json!({ "list": { "before": 9, "limit": 2 } })),
        ("answer", json!({ "Ok": { "submission": submission } })),
        ("answer", json!({ "Ok": { "nodes": [heartbeat()] } })),
        ("answer", json!({ "Ok": { "events": [event()] } })),
        ("answer", json!({ "Ok": { "job": job() } })),
        ("answer", json!({ "Err": { "not_found": "no such job" } })),
        ("instruction", json!({ "work": { "confirmed": [lease()], "tasks": [task] } })),
        ("instruction", json!({ "quote": { "backend": "null", "model": "m" } })),
        ("results", result(json!({ "Ok": reply }))),
        ("results", result(json!({ "Err": { "wait": { "message": "busy", "after_ms": 9 } } }))),
        ("news", json!({ "job": "j1", "label": "l", "state": { "running": { "finished": 1 } } })),
        (
            "to bridge",
            json!({ "start": { "caller": caller, "tab": "1", "chat": { "messages": chat } } }),
        ),
        ("relayed", piece(json!({ "done": { "finish": "length", "usage": usage } }))),
        ("relayed", piece(json!({ "failed": { "broken": { "message": "cut" } } }))),
    ]
}

fn lease() -> Value {
    json!({ "epoch": 1, "job": "j1", "call": "s1.1", "attempt": 1 })
}

fn heartbeat() -> Value {
    let offer = json!({ "backend": "b", "kind": "null", "address": "", "account": "", "slots": 1 });
    let tab =
        json!({ "id": "1", "site": "", "adapter": "", "slots": 1, "free": 1, "state": "ready" });
    json!({
        "v": 1, "role": "worker", "id": "w1", "host": "h", "version": "1", "state": "serving",
        "slots": 2, "busy": 1, "offers": [offer], "leases": [lease()], "tabs": [tab], "clock_ms": 1,
    })
}

fn event() -> Value {
    json!({
        "seq": 1, "ts": "2025-01-02T03:04:05Z", "job_id": "j1", "type": "chunk_done",
        "state": "RUNNING", "chunks_done": 1, "chunks_total": 2, "words": 3, "tokens": 4,
    })
}

fn job() -> Value {
    json!({
        "id": "j1", "kind": "book", "title": "T", "state": "DONE", "chunks_done": 1,
        "chunks_total": 1, "words": 3, "tokens": 4, "prompt_tokens": 1, "completion_tokens": 3,
        "calls": 1, "retries": 0, "in_flight": 0, "flags": [], "simulated": false, "priority": 5,
        "created_at": "2025-01-02T03:04:05Z", "updated_at": "2025-01-02T03:04:06.5Z", "last_seq": 3,
        "tier": "flex", "batches": [{ "backend": "b", "calls": 2 }],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_seed_is_a_sound_message() {
        for (name, body) in messages() {
            let bytes = wire::encode(&body);
            let fault = match name {
                "query" => Query::decode(&bytes).err(),
                "answer" => wire::decode::<Result<Response, Refusal>>(&bytes).err(),
                "instruction" => wire::decode::<Instruction>(&bytes).err(),
                "results" => wire::decode::<Vec<Billed>>(&bytes).err(),
                "news" => wire::decode::<BatchNews>(&bytes).err(),
                "to bridge" => wire::decode::<ToBridge>(&bytes).err(),
                _ => wire::decode::<Relayed>(&bytes).err(),
            };
            assert!(fault.is_none(), "{body}: {fault:?}");
        }
    }

    #[test]
    fn damaged_messages_are_refused_or_read_consistently() {
        crate::damage::check_damaged(seeds(), check);
    }
}
