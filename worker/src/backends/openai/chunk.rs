//! One event of a streamed completion, or a whole one from a server that does not stream.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};
use xsarena_protocol::Usage;

#[derive(Deserialize)]
pub(super) struct Chunk<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    pub model: Option<String>,
    usage: Option<Figures>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Option<Delta<'a>>,
    #[serde(borrow)]
    message: Option<Delta<'a>>,
    finish_reason: Option<String>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(default)]
    content: Value,
    refusal: Option<String>,
    #[serde(borrow)]
    reasoning: Option<&'a RawValue>,
    #[serde(borrow)]
    reasoning_content: Option<&'a RawValue>,
    #[serde(borrow)]
    reasoning_details: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Figures {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    /// A number from OpenRouter; other providers have other shapes under this name.
    #[serde(default)]
    cost: Value,
}

impl Chunk<'_> {
    pub fn is_error(&self) -> bool {
        self.error.is_some()
            || self.choice().is_some_and(|choice| choice.error.is_some())
            || self.finish_reason() == Some("error")
    }

    /// Mistral sends a list of parts, of which only those of type `text` are the answer.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let content = self.delta().map_or(&Value::Null, |delta| &delta.content);
        let parts = content.as_array().into_iter().flatten().filter(|part| part["type"] == "text");
        let texts = content.as_str().into_iter().chain(parts.filter_map(|p| p["text"].as_str()));
        texts.filter(|text| !text.is_empty())
    }

    /// OpenRouter sends the same reasoning in two fields, so only the first counts.
    pub fn reasoning_bytes(&self) -> usize {
        let Some(delta) = self.delta() else { return 0 };
        let fields = [delta.reasoning, delta.reasoning_content, delta.reasoning_details];
        let without_quotes = |raw: &RawValue| raw.get().len().saturating_sub(2);
        fields.into_iter().flatten().map(without_quotes).find(|&bytes| bytes > 0).unwrap_or(0)
    }

    pub fn refusal(&self) -> &str {
        self.delta().and_then(|delta| delta.refusal.as_deref()).unwrap_or_default()
    }

    pub fn finish_reason(&self) -> Option<&str> {
        self.choice()?.finish_reason.as_deref().filter(|reason| !reason.is_empty())
    }

    pub fn usage(&self) -> Option<Usage> {
        self.usage.as_ref().map(|figures| Usage {
            prompt_tokens: figures.prompt_tokens.unwrap_or(0),
            completion_tokens: figures.completion_tokens.unwrap_or(0),
            cost_usd: figures.cost.as_f64().filter(|cost| *cost >= 0.0),
        })
    }

    fn choice(&self) -> Option<&Choice<'_>> {
        self.choices.as_ref()?.first()
    }

    fn delta(&self) -> Option<&Delta<'_>> {
        self.choice().and_then(|choice| choice.delta.as_ref().or(choice.message.as_ref()))
    }
}
