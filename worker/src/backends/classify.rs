//! From a server's error to what should happen next: by its body first, and its status second.

use std::time::Duration;

use serde_json::Value;
use xsarena_protocol::{Failure, bridge::retry_after};

const MOST_QUOTED_CHARS: usize = 400;
/// What comes before the window in an overflow's message, at vLLM, LM Studio, Anthropic and Gemini.
const BEFORE_WINDOW: [&str; 5] = [
    "maximum context length is",
    "n_ctx",
    "context length of only",
    " > ",
    "maximum number of tokens allowed",
];
/// The same for a model's output cap, at OpenAI, Groq, DeepSeek and Anthropic.
const BEFORE_CAP: [&str; 4] = ["supports at most", "less than or equal to", "[1,", " > "];

/// An error as a server sent it, whether as a response or inside a stream.
#[derive(Debug)]
pub(super) struct ServerError {
    pub status: u16,
    /// The server's own words, which may hold a key.
    pub said: String,
    pub retry_after: Option<Duration>,
    /// `said` with the error's code, type and parameter, in lower case.
    clues: String,
    window: Option<u32>,
    moderated: bool,
}

impl ServerError {
    pub fn parse(status: u16, body: &str) -> Self {
        let body_json: Value = serde_json::from_str(body).unwrap_or_default();
        // Gemini wraps its error in a list, and vLLM not at all.
        let outer = body_json.get(0).unwrap_or(&body_json);
        let nested = outer.get("error").or(outer.pointer("/choices/0/error"));
        let error = nested.unwrap_or(outer);
        let words = [error, &error["message"], &error["detail"], &error["metadata"]["raw"]];
        let words: Vec<&str> = words.into_iter().filter_map(Value::as_str).collect();
        let said = if words.is_empty() { page_title(body).into() } else { words.join(": ") };
        let code = &error["code"];
        let kind = error["metadata"].get("error_type").unwrap_or(&error["error_type"]);
        let clues = format!("{said} {code} {} {} {kind}", error["type"], error["param"]);
        let clues = clues.to_lowercase();
        let window = error["n_ctx"].as_u64().and_then(|tokens| tokens.try_into().ok());
        // Gemini names its wait in the body, as in "retryDelay": "38s".
        let mut details = error["details"].as_array().into_iter().flatten();
        let delay = details.find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s'));
        Self {
            status: if status == 200 { inner_status(error).unwrap_or(status) } else { status },
            retry_after: delay.and_then(retry_after),
            window: window.or_else(|| number_after(&clues, &BEFORE_WINDOW)),
            moderated: error["metadata"]["reasons"].is_array(),
            said,
            clues,
        }
    }

    /// One that a batch holds, and that so has no status of its own.
    pub fn in_batch(error: &Value) -> Self {
        Self::parse(200, &error.to_string())
    }

    pub fn mentions(&self, clues: &[&str]) -> bool {
        clues.iter().any(|clue| self.clues.contains(clue))
    }

    /// The most output that the model gives, if the request was refused for asking more.
    pub fn output_cap(&self) -> Option<u32> {
        let names = ["max_tokens", "max_completion_tokens", "completion tokens"];
        number_after(&self.clues, &BEFORE_CAP).filter(|_| self.mentions(&names))
    }

    /// The reply ran into its cap, which OpenAI and OpenRouter may report as an error.
    pub fn is_spent_cap(&self) -> bool {
        self.mentions(&["max_tokens_exceeded", "model output limit was reached"])
    }

    /// No wait and no other request can help, only the account's owner.
    pub fn is_unpaid(&self) -> bool {
        self.is_without_credit() || self.is_without_quota() || self.is_bad_key()
    }

    /// llama.cpp's cache is shared by its parallel calls, and fails them all when it fills.
    pub fn is_full_cache(&self) -> bool {
        self.mentions(&["context size has been exceeded"])
    }

    pub fn is_overflow(&self) -> bool {
        let clues = [
            "context_length_exceeded",
            "exceed_context_size",
            "context length",
            "context window",
            "prompt is too long",
            "exceed context limit",
            "n_keep",
            "exceeds the maximum number of tokens allowed",
        ];
        // Groq explains its output cap by the window.
        let is_about_cap = self.mentions(&["less than or equal to"]) && self.output_cap().is_some();
        self.status == 413 || (self.mentions(&clues) && !is_about_cap)
    }

    pub fn is_refusal(&self) -> bool {
        let clues = [
            "content_filter",
            "content_policy",
            "content policy",
            "content management policy",
            "usage policy",
            "prohibited_content",
            "data_inspection_failed",
            "content exists risk",
        ];
        self.moderated || self.mentions(&clues)
    }

    pub fn is_unknown_model(&self) -> bool {
        let clues =
            ["not found", "not_found", "not a valid", "not exist", "unknown", "invalid model"];
        self.status == 404
            || self.status == 400 && self.mentions(&["model"]) && self.mentions(&clues)
    }

    /// `quoted` is `said`, made safe to show.
    pub fn failure(&self, address: &str, quoted: &str) -> Failure {
        let describe = |what: &str| {
            let status = match self.status {
                200 => String::new(),
                status => format!(" (HTTP {status})"),
            };
            let colon = if quoted.is_empty() { "" } else { ": " };
            format!("{address} {what}{status}{colon}{quoted}")
        };
        let after_ms = self.retry_after.map(|wait| wait.as_millis() as u64);
        let wait = |what| Failure::Wait { message: describe(what), after_ms };
        let pause = |what| Failure::Pause { message: describe(what) };
        let give_up = |what| Failure::GiveUp { message: describe(what) };
        let shrink =
            || Failure::Shrink { message: describe("needs a smaller prompt"), window: self.window };
        match self.status {
            _ if self.is_full_cache() => wait("has too many calls for its cache"),
            _ if self.is_overflow() => shrink(),
            _ if self.is_without_credit() => pause("has no credit for this key"),
            _ if self.is_without_quota() => pause("gives this key no quota for the model"),
            _ if self.is_bad_key() => pause("rejected the key"),
            _ if self.is_refusal() => give_up(Failure::CONTENT_REFUSED),
            429 if self.mentions(&["too large"]) => shrink(),
            429 if self.mentions(&["resource unavailable", "resource_unavailable"]) => {
                wait("has no room at the flex tier, for which --tier standard need not wait")
            }
            429 => wait("is limiting calls"),
            402 if after_ms.is_some() => wait("is limiting calls in flight"),
            402 => pause("has no credit for this key"),
            403 => pause("denied access"),
            503 => wait("is not ready"),
            200 | 408 | 409 | 500.. => Failure::Retry { message: describe("failed") },
            300..=399 => give_up("redirects elsewhere, so the base URL needs correcting"),
            _ => give_up("refused the request"),
        }
    }

    fn is_without_credit(&self) -> bool {
        self.mentions(&[
            "insufficient_quota",
            "credit balance is too low",
            "billing_error",
            "billing_hard_limit",
            "specified api usage limits",
        ])
    }

    /// Gemini limits a free key to no calls at all on its paid models.
    fn is_without_quota(&self) -> bool {
        let mut limits = self.clues.split("limit: ").skip(1);
        self.status == 429 && limits.any(|rest| leading_number(rest) == Some(0))
    }

    /// Gemini answers a bad key with 400.
    pub fn is_bad_key(&self) -> bool {
        self.status == 401 || self.mentions(&["api key not valid", "pass a valid api key"])
    }
}

/// The status that an error would have had on its own, when it came in a stream or in a batch.
fn inner_status(error: &Value) -> Option<u16> {
    let code = &error["code"];
    match code.as_u64().or_else(|| code.as_str()?.parse().ok()) {
        Some(status @ 400..600) => Some(status as u16),
        // Google's own codes: INVALID_ARGUMENT, NOT_FOUND and RESOURCE_EXHAUSTED.
        Some(3) => Some(400),
        Some(5) => Some(404),
        Some(8) => Some(429),
        _ => match error["type"].as_str()? {
            "invalid_request_error" => Some(400),
            "authentication_error" => Some(401),
            "permission_error" => Some(403),
            "not_found_error" => Some(404),
            "rate_limit_error" => Some(429),
            _ => None,
        },
    }
}

pub(super) fn short_line(text: &str) -> String {
    let words = text.split_whitespace().take(MOST_QUOTED_CHARS);
    let line = words.collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MOST_QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// A proxy's error page says all that it has to say in its title.
fn page_title(body: &str) -> &str {
    let title = body.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
    title.map_or(body, |(title, _)| title)
}

/// The number after the first of `phrases` that has one.
fn number_after(text: &str, phrases: &[&str]) -> Option<u32> {
    let after = |phrase: &&str| {
        leading_number(text.split_once(phrase)?.1.trim_start_matches([' ', '`', '(', ':']))
    };
    phrases.iter().find_map(after).filter(|&number| number > 0)
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
