//! A plausible instance of a JSON schema.

use std::collections::HashSet;

use rand::{RngExt, seq::IndexedRandom};
use serde_json::Value;

use super::{
    Dice,
    prose::{self, Form},
};

/// Bounds on a schema that refers to itself, or asks for millions of items.
const DEEPEST: usize = 24;
const MOST_VALUES: usize = 100_000;

pub(super) fn of(schema: &Value, dice: &mut Dice) -> Value {
    Maker { root: schema, dice, said: HashSet::new(), made: 0 }.value(schema, "", 0)
}

struct Maker<'a> {
    root: &'a Value,
    dice: &'a mut Dice,
    said: HashSet<String>,
    made: usize,
}

impl Maker<'_> {
    /// `key` is the name of the property that the value is for.
    fn value(&mut self, schema: &Value, key: &str, depth: usize) -> Value {
        self.made += 1;
        if depth > DEEPEST || self.made > MOST_VALUES {
            return Value::Null;
        }
        let listed = schema["enum"].as_array().and_then(|values| values.choose(self.dice));
        if let Some(value) = schema.get("const").or(listed) {
            return value.clone();
        }
        let referred =
            schema["$ref"].as_str().and_then(|to| self.root.pointer(to.strip_prefix('#')?));
        let branches = ["anyOf", "oneOf", "allOf"].iter().filter_map(|of| schema[of].as_array());
        if let Some(inner) = referred.or(branches.flatten().find(|branch| branch["type"] != "null"))
        {
            return self.value(inner, key, depth + 1);
        }
        match type_of(schema) {
            "object" => {
                let properties = schema["properties"].as_object().into_iter().flatten();
                properties.map(|(key, inner)| (key, self.value(inner, key, depth + 1))).collect()
            }
            "array" => self.array(schema, key, depth),
            "integer" => {
                let (least, most) = range(schema, 1.0);
                let least = least.ceil() as i64;
                self.dice.random_range(least..=least.max(most.floor() as i64)).into()
            }
            "number" => {
                let (least, most) = range(schema, 0.0);
                (least + (most - least) * self.dice.random_range(0.1..0.9)).into()
            }
            "boolean" => self.dice.random::<bool>().into(),
            "null" => Value::Null,
            _ => self.string(schema, key).into(),
        }
    }

    fn array(&mut self, schema: &Value, key: &str, depth: usize) -> Value {
        if let Some(tuple) = schema["prefixItems"].as_array() {
            return tuple.iter().map(|item| self.value(item, key, depth + 1)).collect();
        }
        // A tree has to end somewhere.
        let usual = if depth > 6 { 0 } else { 3 };
        let least = schema["minItems"].as_u64().unwrap_or(0);
        let count = least.max(usual).min(schema["maxItems"].as_u64().unwrap_or(u64::MAX));
        let room = MOST_VALUES.saturating_sub(self.made) as u64;
        (0..count.min(room)).map(|_| self.value(&schema["items"], key, depth + 1)).collect()
    }

    fn string(&mut self, schema: &Value, key: &str) -> String {
        let form = form_for(key);
        let least = schema["minLength"].as_u64().unwrap_or(0).min(100_000) as usize;
        let most = schema["maxLength"].as_u64().map_or(usize::MAX, |most| most as usize);
        let mut text = String::new();
        // A tight `maxLength` may leave too few strings for all to differ.
        for _ in 0..20 {
            text = prose::phrase(form, self.dice);
            while text.len() < least {
                text.push(' ');
                text.push_str(&prose::phrase(form, self.dice));
            }
            text.truncate(most);
            if self.said.insert(text.clone()) {
                break;
            }
        }
        text
    }
}

fn type_of(schema: &Value) -> &str {
    let mut listed = schema["type"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let implied = if schema.get("properties").is_some() { "object" } else { "string" };
    schema["type"].as_str().or(listed.find(|name| *name != "null")).unwrap_or(implied)
}

/// `step` is how far inside an exclusive bound the range starts.
fn range(schema: &Value, step: f64) -> (f64, f64) {
    let least =
        schema["minimum"].as_f64().or(schema["exclusiveMinimum"].as_f64().map(|n| n + step));
    let most = schema["maximum"].as_f64().or(schema["exclusiveMaximum"].as_f64().map(|n| n - step));
    let least = least.unwrap_or(most.map_or(1.0, |most| most.min(0.0)));
    // An open range is most often an index, and every list made here has three items.
    (least, most.unwrap_or(least + 2.0))
}

fn form_for(key: &str) -> Form {
    let has = |words: &[&str]| words.iter().any(|word| key.contains(word));
    if has(&["title", "heading"]) {
        Form::Title
    } else if has(&["question", "front"]) {
        Form::Question
    } else if has(&["term", "name", "tag", "word", "topic", "choice", "option"]) {
        Form::Term
    } else {
        Form::Sentence
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use serde_json::json;

    use super::*;

    #[test]
    fn an_instance_keeps_to_its_schema() {
        let schema = json!({
            "properties": { "cards": {
                "type": "array", "minItems": 300, "maxItems": 300, "items": { "$ref": "#/$defs/card" },
            }},
            "$defs": { "card": { "type": "object", "properties": {
                "term": { "type": "string" },
                "note": { "type": ["null", "string"], "minLength": 150, "maxLength": 160 },
                "level": { "anyOf": [{ "type": "null" }, { "enum": ["easy", "hard"] }] },
                "answer": { "type": "integer", "minimum": 2, "exclusiveMaximum": 5 },
            }}},
        });
        let instance = of(&schema, &mut Dice::seed_from_u64(1));
        let cards = instance["cards"].as_array().unwrap();
        let terms: HashSet<_> = cards.iter().map(|card| card["term"].as_str().unwrap()).collect();
        assert_eq!((cards.len(), terms.len()), (300, 300));
        for card in cards {
            assert!((150..=160).contains(&card["note"].as_str().unwrap().len()));
            assert!(card["level"] == "easy" || card["level"] == "hard");
            assert!((2..5).contains(&card["answer"].as_i64().unwrap()));
        }
    }

    #[test]
    fn a_schema_that_refers_to_itself_gives_a_finite_tree() {
        let tree =
            json!({ "properties": { "parts": { "type": "array", "items": { "$ref": "#" } } } });
        let instance = of(&tree, &mut Dice::seed_from_u64(1));
        assert_eq!(instance.pointer("/parts/0/parts/0/parts"), Some(&json!([])));
    }
}
