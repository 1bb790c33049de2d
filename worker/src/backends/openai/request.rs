//! The body of a chat request, in the dialect that a model has turned out to accept.

use serde_json::{Value, json};
use xsarena_protocol::{BackendKind, Expect, Prompt};

use crate::backends::classify::ServerError;

/// How a model departs from the plain request. Each departure is learnt from a refusal.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Dialect {
    max_completion_tokens: bool,
    output_cap: Option<u32>,
    no_temperature: bool,
    no_stream_options: bool,
    no_response_format: bool,
}

impl Dialect {
    pub fn body(&self, kind: BackendKind, model: Option<&str>, prompt: &Prompt) -> Value {
        let mut body = json!({ "messages": prompt.messages, "stream": true });
        if let Some(model) = model {
            body["model"] = model.into();
        }
        let cap = if self.max_completion_tokens { "max_completion_tokens" } else { "max_tokens" };
        body[cap] = prompt.max_tokens.min(self.output_cap.unwrap_or(u32::MAX)).into();
        if let (Some(temperature), false) = (prompt.temperature, self.no_temperature) {
            // Widening 0.7 would send 0.699999988, and some servers count the decimals.
            body["temperature"] = ((f64::from(temperature) * 100.0).round() / 100.0).into();
        }
        if !self.no_stream_options {
            body["stream_options"] = json!({ "include_usage": true });
        }
        if let (Expect::Json { name, schema }, false) = (&prompt.expect, self.no_response_format)
            && let Ok(schema) = serde_json::from_str::<Value>(schema)
        {
            // OpenAI refuses `strict` on a schema that allows other properties.
            let strict = schema["additionalProperties"] == false;
            let format = json!({ "name": name, "schema": schema, "strict": strict });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
        }
        if kind == BackendKind::Openrouter {
            // Otherwise it drops the middle of a long prompt, where an error would let us shrink it.
            body["plugins"] = json!([{ "id": "context-compression", "enabled": false }]);
        }
        body
    }

    /// The dialect to try next, if `error` may be about the form of the request.
    pub fn after(self, error: &ServerError, prompt: &Prompt) -> Option<Self> {
        let asked_for_json = matches!(prompt.expect, Expect::Json { .. });
        let about_schema = error.mentions(&["response_format", "schema", "grammar"]);
        let about_form = matches!(error.status, 400 | 422) || about_schema;
        if !about_form || error.is_overflow() || error.is_refusal() {
            return None;
        }
        let mut next = self;
        if let Some(cap) = error.number_after("supports at most") {
            next.output_cap = Some(cap.min(self.output_cap.unwrap_or(cap)));
        } else if error.mentions(&["max_completion_tokens"]) {
            next.max_completion_tokens = true;
        } else if error.mentions(&["temperature"]) {
            next.no_temperature = true;
        } else if error.mentions(&["stream_options", "include_usage"]) {
            next.no_stream_options = true;
        } else if asked_for_json && (about_schema || !error.is_unknown_model()) {
            next.no_response_format = true;
        }
        (next != self).then_some(next)
    }
}
