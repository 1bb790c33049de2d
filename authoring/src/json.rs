//! Reading JSON as models write it.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use xsarena_protocol::Expect;

use crate::reply::without_reasoning;

/// Repair recurses, so it is kept from replies that are nothing but brackets.
const MAX_DEPTH: usize = 64;
const MAX_REPAIR_BYTES: usize = 1 << 20;

/// The first object or array in a reply, despite reasoning, fences, chatter, trailing commas or a
/// missing end.
pub(crate) fn lenient<T: DeserializeOwned>(reply: &str) -> Option<T> {
    let reply = without_reasoning(reply);
    let text = reply.split_once("```json").filter(|_| !reply.starts_with(['{', '[']));
    let text = text.map_or(reply, |(_, fenced)| fenced);
    let text = &text[text.find(['{', '['])?..];
    if let Some(Ok(value)) = serde_json::Deserializer::from_str(text).into_iter::<Value>().next() {
        return serde_json::from_value(value).ok();
    }
    let text = text.split("\n```").next()?;
    if text.len() > MAX_REPAIR_BYTES || depth(text) > MAX_DEPTH {
        return None;
    }
    serde_json::from_value(llm_json::loads(text, &Default::default()).ok()?).ok()
}

pub(crate) fn expect(name: &str, schema: &Value) -> Expect {
    Expect::Json { name: name.into(), schema: schema.to_string() }
}

/// The schema of an object with exactly these properties, as strict servers demand.
pub(crate) fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flat_map(|map| map.keys()).collect();
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}

pub(crate) fn array(items: Value, min: usize, max: usize) -> Value {
    json!({ "type": "array", "items": items, "minItems": min, "maxItems": max })
}

/// The upper bound also stops a small model that would ramble inside one string.
pub(crate) fn string(min_chars: usize, max_chars: usize) -> Value {
    json!({ "type": "string", "minLength": min_chars, "maxLength": max_chars })
}

fn depth(text: &str) -> usize {
    let depths = text.bytes().scan(0usize, |depth, byte| {
        match byte {
            b'{' | b'[' => *depth += 1,
            b'}' | b']' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_is_found_however_it_is_wrapped() {
        for reply in [
            r#"{"a": ["é", 2]}"#,
            "Sure [see below]!\n```json\n{\"a\": [\"é\", 2]}\n```\nAnything else?",
            "<think>{maybe}</think>{\"a\": [\"é\", 2,],}",
            "```\n{'a': ['é', 2],}\n```",
            r#"{"a": ["é", 2"#,
        ] {
            assert_eq!(lenient(reply), Some(json!({ "a": ["é", 2] })), "{reply}");
        }
        assert_eq!(lenient::<Value>("No."), None);
        assert_eq!(lenient::<Value>(&"[".repeat(100_000)), None);
    }
}
