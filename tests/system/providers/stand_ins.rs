//! The stand-ins' caches are as hard to hit as the providers' own.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{
    http,
    providers::{KEY, Provider, StandIn},
    runtime,
};

/// A message of 2,000 tokens and then `more` short blocks, of which the last has a marker.
fn marked(more: usize) -> Value {
    let texts = ["salt".repeat(2_000)].into_iter().chain((0..more).map(|at| format!("{at:04}")));
    let mut blocks: Vec<_> = texts.map(|text| json!({ "type": "text", "text": text })).collect();
    blocks[more]["cache_control"] = json!({ "type": "ephemeral" });
    blocks.into()
}

/// The tokens that a call read from the cache.
fn cached(provider: &StandIn, content: Value, more: Value) -> u64 {
    let route =
        if provider.provider == Provider::Anthropic { "v1/messages" } else { "chat/completions" };
    let mut body =
        json!({ "model": provider.model, "messages": [{ "role": "user", "content": content }] });
    body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let request = http().post(format!("{}/{route}", provider.url)).json(&body).bearer_auth(KEY);
    let request = request.header("x-api-key", KEY).header("anthropic-version", "2023-06-01");
    runtime().block_on(async { request.send().await }).unwrap().error_for_status().unwrap();
    provider.ledger().charges.last().unwrap().cached_tokens
}

#[test]
fn a_marker_needs_enough_text_looks_back_twenty_blocks_and_lapses() {
    let provider = StandIn::start(Provider::Anthropic);
    let cached = |content| cached(&provider, content, json!({ "max_tokens": 1 }));
    let short = json!([{ "type": "text", "text": "salt".repeat(1_000), "cache_control": { "type": "ephemeral" } }]);
    assert_eq!([cached(short.clone()), cached(short)], [0, 0]);
    assert_eq!([cached(marked(0)), cached(marked(20)), cached(marked(19))], [0, 0, 2_000]);
    assert_eq!(cached("salt".repeat(2_000).into()), 0, "nothing is read without a marker");

    for (minutes, expected) in [(4, 2_000), (4, 2_000), (6, 0)] {
        provider.pass(Duration::from_mins(minutes));
        assert_eq!(cached(marked(0)), expected);
    }
}

#[test]
fn an_automatic_cache_reads_in_steps_and_a_newer_one_only_at_breakpoints() {
    for (model, expected) in [("gpt-5-mini", 1_920), ("gpt-5.6-terra", 0)] {
        let provider = StandIn::serving(Provider::Openai, model);
        let cached = |end: &str| cached(&provider, ("salt".repeat(2_000) + end).into(), json!({}));
        assert_eq!([cached("mine"), cached("flat")], [0, expected]);
        let is_charged = provider.ledger().charges[0].written_tokens > 0;
        assert_eq!(is_charged, expected == 0);
    }
}

#[test]
fn openrouter_scatters_calls_that_have_no_session() {
    let misses = |more: Value| {
        let provider = StandIn::serving(Provider::Openrouter, "openai/gpt-5-mini");
        let prompts = (0..12).map(|at| format!("{} {at}", "salt".repeat(2_000)));
        prompts
            .filter(|prompt| cached(&provider, prompt.as_str().into(), more.clone()) == 0)
            .count()
    };
    assert!(misses(json!({})) > 1);
    assert_eq!(misses(json!({ "session_id": "book" })), 1);
}
