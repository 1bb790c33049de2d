//! Gemini's batches, which take requests only in its own API.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use xsarena_protocol::{BatchIntent, BatchProgress, BatchSearch, Failure, Speaker};

use super::{
    Lines, MOST_PAGES, TIMEOUT, count, id_of, place_of,
    results::{Fate, Results},
};
use crate::{
    Effort,
    backends::{
        classify::ServerError,
        remote::{
            Remote, family,
            piece::{Piece, Stop},
            request::Request,
            server::Trouble,
        },
    },
    figures::Figures,
};

/// The fields of `extra_body` that Gemini's own API has too, and its names for them.
const SAMPLING: [(&str, &str); 6] = [
    ("temperature", "temperature"),
    ("top_p", "topP"),
    ("top_k", "topK"),
    ("seed", "seed"),
    ("presence_penalty", "presencePenalty"),
    ("frequency_penalty", "frequencyPenalty"),
];

pub(super) fn creation(
    remote: &Remote,
    intent: &BatchIntent,
    model: &str,
    lines: &Lines,
) -> Result<RequestBuilder, Failure> {
    let mut extra = remote.setup.extra_body.keys();
    if let Some(field) = extra.find(|field| SAMPLING.iter().all(|(known, _)| known != field)) {
        let what = format!("has no `{field}` in a batch: remove it from `extra_body`");
        return Err(Failure::GiveUp { message: remote.server.describe(&what) });
    }
    let requests = lines
        .iter()
        .map(|(id, request)| json!({ "request": body(request), "metadata": { "key": id } }));
    let input = json!({ "requests": { "requests": requests.collect::<Value>() } });
    let route = format!("models/{}:batchGenerateContent", model.trim_start_matches("models/"));
    let batch = json!({ "batch": { "displayName": intent.label, "inputConfig": input } });
    Ok(remote.server.gemini(Method::POST, &route).json(&batch))
}

/// The list is in no stated order, so all of it is read.
pub(super) async fn find(remote: &Remote, intent: &BatchIntent) -> Result<BatchSearch, Trouble> {
    let mut token = String::new();
    for _ in 0..MOST_PAGES {
        let mut list = remote.server.gemini(Method::GET, "batches").query(&[("pageSize", "100")]);
        if !token.is_empty() {
            list = list.query(&[("pageToken", &token)]);
        }
        let page = remote.server.json(list.timeout(TIMEOUT)).await?;
        let mut batches = page["operations"].as_array().into_iter().flatten();
        let ours = batches.find(|batch| batch["metadata"]["displayName"] == intent.label.as_str());
        if let Some(id) = ours.and_then(id_of) {
            return Ok(BatchSearch::Found(id.into()));
        }
        token = page["nextPageToken"].as_str().unwrap_or_default().into();
        if token.is_empty() {
            return Ok(BatchSearch::Absent);
        }
    }
    Err(remote.too_many_batches())
}

pub(super) async fn poll(
    remote: &Remote,
    id: &str,
    mut results: Results<'_>,
) -> Result<BatchProgress, Trouble> {
    let operation = remote.fetch(remote.server.gemini(Method::GET, id)).await?;
    let batch = &operation["metadata"];
    let rest = match batch["state"].as_str().and_then(|state| state.rsplit('_').next()) {
        Some("SUCCEEDED") => Fate::Unreadable,
        Some("CANCELLED") => Fate::Cancelled,
        Some("EXPIRED") => Fate::Expired,
        Some("FAILED") => Fate::Failed(ServerError::in_batch(&operation["error"])),
        _ => {
            let counts = ["successfulRequestCount", "failedRequestCount"];
            return Ok(BatchProgress::Running { finished: count(&batch["batchStats"], &counts) });
        }
    };
    let mut outputs = [&batch["output"], &operation["response"]].into_iter();
    let lines = outputs.find_map(|it| it["inlinedResponses"]["inlinedResponses"].as_array());
    for (order, line) in lines.into_iter().flatten().enumerate() {
        let fate = match &line["error"] {
            Value::Null => Fate::Answered(read(&line["response"])),
            // Google's own code for CANCELLED.
            error if error["code"] == 1 => Fate::Cancelled,
            error => Fate::Failed(ServerError::in_batch(error)),
        };
        // The results are in the order of the requests, whether or not they repeat its key.
        let place = place_of(results.intent, &line["metadata"]["key"]).unwrap_or(order);
        results.take_at(place, fate);
    }
    Ok(results.ended(rest))
}

fn body(request: &Request) -> Value {
    let mut system = Vec::new();
    let mut contents = Vec::new();
    for message in &request.prompt.messages {
        let part = json!({ "text": message.content });
        match message.role {
            Speaker::System => system.push(part),
            Speaker::User => contents.push(json!({ "role": "user", "parts": [part] })),
            Speaker::Assistant => contents.push(json!({ "role": "model", "parts": [part] })),
        }
    }
    let mut config = json!({ "maxOutputTokens": request.cap() });
    if let Some(temperature) = request.temperature() {
        config["temperature"] = temperature.into();
    }
    for (field, own_name) in SAMPLING {
        if let Some(value) = request.setup.extra_body.get(field) {
            config[own_name] = value.clone();
        }
    }
    if let Some((_, schema)) = request.schema() {
        config["responseMimeType"] = "application/json".into();
        config["responseJsonSchema"] = schema;
    }
    if let Some(effort) = request.setup.reasoning_effort {
        let has_levels = family::release(request.model().unwrap_or_default()).0 != 2;
        config["thinkingConfig"] = if has_levels && effort != Effort::None {
            let level = if effort == Effort::Max { Effort::Xhigh } else { effort };
            json!({ "thinkingLevel": level.as_str().to_uppercase() })
        } else {
            json!({ "thinkingBudget": effort.tokens() })
        };
    }
    let mut body = json!({ "contents": contents, "generationConfig": config });
    if !system.is_empty() {
        body["systemInstruction"] = json!({ "parts": system });
    }
    body
}

fn read(response: &Value) -> Piece {
    let candidate = &response["candidates"][0];
    let usage = &response["usageMetadata"];
    let parts = candidate["content"]["parts"].as_array().into_iter().flatten();
    let answer = parts.filter(|part| part["thought"] != true);
    let stop = match response["promptFeedback"]["blockReason"] {
        Value::Null => candidate["finishReason"].as_str().and_then(Stop::named),
        _ => Some(Stop::Filtered),
    };
    let tokens = |name| u64::from(count(usage, &[name]));
    let prompt = tokens("promptTokenCount");
    let cached = tokens("cachedContentTokenCount");
    let shown = tokens("candidatesTokenCount");
    let thinking = tokens("thoughtsTokenCount");
    let completion = (shown + thinking).max(tokens("totalTokenCount").saturating_sub(prompt));
    Piece {
        text: answer.filter_map(|part| part["text"].as_str()).collect(),
        stop,
        figures: Figures {
            fresh: Some(prompt.saturating_sub(cached)),
            cached: Some(cached),
            completion: Some(completion),
            thinking: Some(completion - shown),
            ..Figures::default()
        },
        ..Piece::default()
    }
}
