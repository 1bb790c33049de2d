//! Reading JSON as models write it.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use xsarena_prose::{one_line, without_control_characters};
use xsarena_protocol::{Expect, Finish, Reply};

use crate::gate::{Fault, without_reasoning};

/// Repair recurses, so it is kept from replies that are nothing but brackets.
const MAX_DEPTH: usize = 64;
const MAX_REPAIR_BYTES: usize = 1 << 20;
const MAX_FIELD_CHARS: usize = 900;

/// The first object or array in a reply, despite reasoning, fences, chatter, trailing commas,
/// unescaped characters or a missing end.
pub(crate) fn lenient<T: DeserializeOwned>(reply: &str) -> Option<T> {
    let reply = without_reasoning(reply);
    let text = reply.split_once("```json").filter(|_| !reply.starts_with(['{', '[']));
    let text = text.map_or(&*reply, |(_, fenced)| fenced);
    let text = &text[text.find(['{', '['])?..];
    let strict = |text: &str| serde_json::Deserializer::from_str(text).into_iter().next()?.ok();
    let mut value = strict(text).or_else(|| {
        let text = escaped(text.split("\n```").next()?);
        if text.len() > MAX_REPAIR_BYTES || depth(&text) > MAX_DEPTH {
            return None;
        }
        strict(&text).or_else(|| llm_json::loads(&text, &Default::default()).ok())
    })?;
    drop_control_characters(&mut value);
    serde_json::from_value(value).ok()
}

/// The list in a reply, whatever the model called it or wrapped it in.
pub(crate) fn listed(reply: &Reply) -> Result<Vec<Value>, String> {
    let text = &*without_reasoning(&reply.text);
    let holds_items =
        |value: &Value| value.as_array().is_some_and(|list| list.iter().all(Value::is_object));
    let mut list = match lenient(text) {
        Some(Value::Array(list)) => list,
        Some(Value::Object(object)) => {
            let only = object.values().next().filter(|_| object.len() == 1);
            let inner = object.values().find(|value| holds_items(value)).or(only);
            inner.and_then(Value::as_array).cloned().unwrap_or_else(|| vec![object.clone().into()])
        }
        _ if text.is_empty() => return Err(Fault::empty().into()),
        _ => return Err("the reply was not JSON".into()),
    };
    // Repair closes a string wherever the reply happened to stop.
    if reply.finish != Finish::Stop && !text.ends_with('}') {
        list.pop();
        if list.is_empty() {
            return Err(Fault::cut_off().into());
        }
    }
    Ok(list)
}

/// The first of the `names` that `item` has, as one line of text.
pub(crate) fn field(item: &Value, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| text_of(named(item, name)?))
}

/// Whatever the case of its key.
pub(crate) fn named<'a>(item: &'a Value, name: &str) -> Option<&'a Value> {
    item.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// `None` also for the "..." that a small model leaves in a field, and for a runaway string.
pub(crate) fn text_of(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => one_line(text),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    let says_something = text.contains(|c| !".…?".contains(c));
    (says_something && text.chars().count() <= MAX_FIELD_CHARS).then_some(text)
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

/// Escapes the line breaks and quotation marks inside strings, which repair would end them at.
fn escaped(json: &str) -> String {
    let mut mended = String::with_capacity(json.len());
    let mut quote = None;
    let mut characters = json.char_indices();
    while let Some((at, c)) = characters.next() {
        match (quote, c) {
            (None, '"' | '\'') => {
                quote = Some(c);
                mended.push('"');
            }
            (None, _) => mended.push(c),
            (Some(_), '\\') => match characters.next() {
                Some((_, '\'')) => mended.push('\''),
                Some((_, next)) if "\"\\/bfnrtu".contains(next) => mended.extend([c, next]),
                Some((_, next)) => mended.extend([c, c, next]),
                None => {}
            },
            (Some(open), _) if c == open && ends_string(&json[at + 1..]) => {
                quote = None;
                mended.push('"');
            }
            (Some(_), '"') => mended.push_str("\\\""),
            (Some(_), '\n') => mended.push_str("\\n"),
            (Some(_), '\t' | '\r') => mended.push(' '),
            (Some(_), _) => mended.push(c),
        }
    }
    mended
}

/// Whether JSON's own punctuation goes on from a quotation mark, and not a sentence.
fn ends_string(after: &str) -> bool {
    let rest = after.trim_start();
    let next = rest.get(1..).unwrap_or_default().trim_start();
    let starts_value = next.is_empty() || next.starts_with(['"', '\'', '{', '[', '}', ']', '/']);
    let is_literal = next.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        || ["true", "false", "null", "True", "False", "None"].iter().any(|it| next.starts_with(it));
    let is_bare_key = next.trim_start_matches(char::is_alphabetic).starts_with(':');
    match rest.chars().next() {
        None | Some('}' | ']') => true,
        Some(':') => starts_value || is_literal,
        Some(',') => starts_value || is_literal || is_bare_key,
        // A comma that was left out, or a comment.
        Some('"' | '/') => after.starts_with(char::is_whitespace),
        Some(_) => false,
    }
}

fn drop_control_characters(value: &mut Value) {
    match value {
        Value::String(text) => *text = without_control_characters(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(drop_control_characters),
        Value::Object(fields) => fields.values_mut().for_each(drop_control_characters),
        _ => {}
    }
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
