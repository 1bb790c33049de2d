//! An order as versioned JSON.
//!
//! One with no newer kind of job and no additions is written in format 1, which every coordinator
//! takes. Any other is written in format 2, whose readers refuse what they do not know, so the
//! format can grow without another number.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xsarena_protocol::{MAX_SPEC_BYTES, wire};

use super::Order;
use crate::{RunSpec, SpecError, spec::at_most};

const FIRST_FORMAT: u32 = 1;
const FORMAT: u32 = 2;
const UPGRADE: &str = "upgrade XSArena on this machine";

impl Order {
    pub fn to_bytes(&self) -> Bytes {
        let is_plain = self.spec.is_in_first_format() && self.additions.is_empty();
        versioned(if is_plain { FIRST_FORMAT } else { FORMAT }, self)
    }

    /// Reads an order that may be a stored one. A field that format 1 does not have was ignored
    /// when its job began, and still is.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SpecError> {
        match format_of(bytes)? {
            ..=FIRST_FORMAT => Ok(parse::<RunSpec>(bytes)?.into()),
            _ => Self::admit(bytes),
        }
    }

    /// Reads the order of a new job, no part of which may be ignored.
    pub fn admit(bytes: &[u8]) -> Result<Self, SpecError> {
        wire::check_json_values(bytes)
            .map_err(|error| SpecError::new(format!("the spec is refused: {error}")))?;
        let order: Self = match format_of(bytes)? {
            ..=FIRST_FORMAT => parse::<RunSpec>(bytes)?.into(),
            _ => parse(bytes)?,
        };
        let understood = order.to_bytes();
        if understood != bytes
            && let Some(field) = dropped_field(&parse(bytes)?, &parse(&understood)?)
        {
            let message = format!("the spec has the field {field:?}, unknown to this release");
            return Err(SpecError::new(message).hint(UPGRADE));
        }
        Ok(order)
    }
}

impl RunSpec {
    pub fn to_bytes(&self) -> Bytes {
        in_first_format(self)
    }

    /// Reads format 1 only: [`Order::from_bytes`] reads any order.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SpecError> {
        match format_of(bytes)? {
            ..=FIRST_FORMAT => parse(bytes),
            version => Err(SpecError::new(format!(
                "the spec has version {version}, and holds more than a RunSpec can"
            ))),
        }
    }
}

pub(super) fn in_first_format(fields: &impl Serialize) -> Bytes {
    versioned(FIRST_FORMAT, fields)
}

fn versioned(version: u32, fields: &impl Serialize) -> Bytes {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        fields: T,
    }
    serde_json::to_vec(&Versioned { version, fields }).expect("an order is plain data").into()
}

fn format_of(bytes: &[u8]) -> Result<u32, SpecError> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    at_most("the spec", bytes.len(), MAX_SPEC_BYTES, "bytes")?;
    let Header { version } = parse(bytes)?;
    if version > FORMAT {
        let message = format!("the spec has version {version}; this release reads {FORMAT}");
        return Err(SpecError::new(message).hint(UPGRADE));
    }
    Ok(version)
}

fn parse<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, SpecError> {
    serde_json::from_slice(bytes)
        .map_err(|error| SpecError::new(format!("the spec is malformed: {error}")))
}

/// The path of a field that says something in `given`, and is gone once that has been read.
/// Serde's own check for unknown fields cannot see into tagged enums, nor spare stored specs.
fn dropped_field(given: &Value, understood: &Value) -> Option<String> {
    match given {
        Value::Object(fields) => fields.iter().find_map(|(name, value)| {
            let Some(kept) = understood.get(name) else {
                if is_blank(value) {
                    return None;
                }
                let inner = dropped_field(value, &Value::Null);
                return Some(inner.map_or_else(|| name.clone(), |inner| format!("{name}.{inner}")));
            };
            dropped_field(value, kept).map(|inner| format!("{name}.{inner}"))
        }),
        Value::Array(items) => {
            let mut pairs = items.iter().zip(understood.as_array()?);
            pairs.find_map(|(item, kept)| dropped_field(item, kept))
        }
        _ => None,
    }
}

pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{AnswerSpec, BookSpec, Spec};

    fn bytes(value: Value) -> Vec<u8> {
        value.to_string().into_bytes()
    }

    #[test]
    fn an_order_that_uses_nothing_new_is_format_1() {
        let spec = RunSpec::Book(BookSpec { subject: "Tides".into(), ..BookSpec::default() });
        let mut order = Order::from(spec.clone());
        assert_eq!(Order::admit(&spec.to_bytes()), Ok(order.clone()));
        order.choose("memory", false);
        assert_eq!(order.to_bytes(), spec.to_bytes());
        assert!(order.to_bytes().starts_with(br#"{"version":1,"kind":"book","subject":"Tides""#));
    }

    #[test]
    fn what_a_new_order_holds_and_this_release_does_not_know_is_refused_by_name() {
        let section =
            json!({"chapters": [{"title": "A", "sections": [{"title": "B", "mood": 1}]}]});
        for (order, named) in [
            (json!({"version": 1, "kind": "book", "rhyme": false}), "\"rhyme\""),
            (json!({"version": 1, "kind": "book", "system": {"muse": "Clio"}}), "\"system.muse\""),
            (json!({"version": 1, "kind": "book", "outline": section}), "sections.mood\""),
            (json!({"version": 2, "kind": "book", "additions": {"rhyme": 1}}), "additions.rhyme"),
            (json!({"version": 2, "kind": "opera"}), "`opera`"),
            (json!({"version": 2, "kind": "book", "flow": "spiral"}), "`spiral`"),
            (json!({"version": 3, "kind": "book"}), "version 3"),
        ] {
            let refusal = Order::admit(&bytes(order)).unwrap_err();
            assert!(refusal.message.contains(named), "{refusal}");
        }
    }

    #[test]
    fn fields_may_be_left_out_or_spelled_out_blank() {
        let outline = json!({"chapters": [{"title": "A", "summary": "", "sections": []}]});
        let order = json!({"kind": "book", "outline": outline, "additions": {}, "version": 2});
        assert!(Order::admit(&bytes(order)).unwrap().additions.is_empty());
    }

    #[test]
    fn a_stored_order_opens_as_it_did_when_its_job_began() {
        let stray = |version| bytes(json!({"version": version, "kind": "answer", "rhyme": true}));
        assert_eq!(Order::from_bytes(&stray(1)), Ok(Spec::Answer(AnswerSpec::default()).into()));
        assert!(Order::from_bytes(&stray(2)).is_err());
    }
}
