//! A page whose own origin has an OpenAI-style streaming endpoint.

use serde_json::{Value, json};
use xsarena_protocol::{Usage, bridge::Chat};

use super::{Line, Unusable, finish_of};

pub(super) fn payload(chat: &Chat) -> Value {
    let mut body = json!({
        "messages": chat.messages,
        "stream": true,
        "stream_options": { "include_usage": true },
    });
    let options = [
        ("model", json!(chat.model)),
        ("max_tokens", json!(chat.max_tokens)),
        ("temperature", json!(chat.temperature.map(|t| (f64::from(t) * 100.0).round() / 100.0))),
    ];
    for (name, value) in options.into_iter().filter(|(_, value)| !value.is_null()) {
        body[name] = value;
    }
    body
}

pub(super) fn read(line: &[u8]) -> Result<Line, Unusable> {
    let Some(data) = line.strip_prefix(b"data:").map(<[u8]>::trim_ascii) else {
        let other_fields: [&[u8]; 4] = [b":", b"event:", b"id:", b"retry:"];
        let known = other_fields.iter().any(|field| line.starts_with(field));
        return if known { Ok(Line::default()) } else { Err(Unusable::Foreign) };
    };
    if matches!(data, b"" | b"[DONE]") {
        return Ok(Line { last: !data.is_empty(), ..Line::default() });
    }
    let chunk: Value = serde_json::from_slice(data).map_err(|_| Unusable::Garbled)?;
    if !chunk["error"].is_null() {
        return Err(Unusable::Error(chunk.to_string()));
    }
    let choice = &chunk["choices"][0];
    let said = |field: &str| choice["delta"][field].as_str().filter(|text| !text.is_empty());
    let reasoning = said("reasoning").or(said("reasoning_content")).map(|_| "");
    let tokens = |field: &str| chunk["usage"][field].as_u64();
    let reason = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty());
    Ok(Line {
        text: said("content").or(reasoning).map(String::from),
        finish: reason.map(finish_of).transpose()?,
        usage: tokens("prompt_tokens").zip(tokens("completion_tokens")).map(
            |(prompt_tokens, completion_tokens)| Usage {
                prompt_tokens,
                completion_tokens,
                cost_usd: None,
            },
        ),
        last: false,
    })
}
