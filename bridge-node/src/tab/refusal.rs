//! What a site means when it answers with anything but a reply.

use std::time::Duration;

use xsarena_protocol::bridge::retry_after;

use crate::adapters::Adapter;

const CHALLENGE_WORDS: [&str; 3] = ["just a moment...", "attention required", "recaptcha"];
const LIMIT_WORDS: [&str; 3] = ["too many requests", "rate limit", "\"code\":429"];
const UNNAMED_WAIT: Duration = Duration::from_secs(30);
const SHORTEST_WAIT: Duration = Duration::from_millis(250);

pub(super) struct Refusal {
    /// 200 for an error inside the stream, and `None` when no response came.
    pub status: Option<u16>,
    pub body: String,
    pub retry_after: Option<String>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Meaning {
    HumanCheck,
    Wait(Duration),
    /// Nobody is signed in, or the ids are another sign-in's or a deleted chat's.
    SignedOut,
    Offline,
    /// About this one request.
    Other(u16),
}

impl Refusal {
    /// The original's userscript puts the status in its text: `Bad response 403: <body>`.
    pub fn new(status: Option<u16>, error: String, retry_after: Option<String>) -> Self {
        let inline = error.split_once("Bad response ").and_then(|(_, rest)| rest.split_once(':'));
        match inline.and_then(|(status, body)| Some((status.parse().ok()?, body.trim()))) {
            Some((inline, body)) if status.is_none() => {
                Self { status: Some(inline), body: body.into(), retry_after }
            }
            _ => Self { status, body: error, retry_after },
        }
    }

    pub fn meaning(&self, adapter: Adapter, challenge_patterns: &[String]) -> Meaning {
        let body = self.body.trim_start().to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| body.contains(word));
        let configured =
            |pattern: &String| !pattern.is_empty() && body.contains(&pattern.to_lowercase());
        match self.status {
            _ if says(&CHALLENGE_WORDS) || challenge_patterns.iter().any(configured) => {
                Meaning::HumanCheck
            }
            // A page in place of a reply is meant for a person; a gateway's error page is not.
            Some(200 | 403) if body.starts_with('<') => Meaning::HumanCheck,
            Some(429) => Meaning::Wait(self.wait()),
            Some(200) if says(&LIMIT_WORDS) => Meaning::Wait(self.wait()),
            Some(401) => Meaning::SignedOut,
            Some(404) if adapter == Adapter::Lmarena => Meaning::SignedOut,
            Some(status) => Meaning::Other(status),
            None => Meaning::Offline,
        }
    }

    pub fn wait(&self) -> Duration {
        self.retry_after.as_deref().and_then(retry_after).unwrap_or(UNNAMED_WAIT).max(SHORTEST_WAIT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refusals_are_told_apart() {
        for (status, body, meaning) in [
            (Some(403), r#"{"error":"recaptcha validation failed"}"#, Meaning::HumanCheck),
            (Some(503), "<title>Just a moment...</title>", Meaning::HumanCheck),
            (Some(200), "<!DOCTYPE html>", Meaning::HumanCheck),
            (Some(400), "Prove It", Meaning::HumanCheck),
            (None, "Bad response 403: <html>", Meaning::HumanCheck),
            (None, "Bad response 429: slow down", Meaning::Wait(UNNAMED_WAIT)),
            (Some(200), r#"{"error":"Too Many Requests"}"#, Meaning::Wait(UNNAMED_WAIT)),
            (Some(401), "", Meaning::SignedOut),
            (Some(502), "<html>Bad gateway</html>", Meaning::Other(502)),
            (None, "Failed to fetch", Meaning::Offline),
        ] {
            let refusal = Refusal::new(status, body.into(), None);
            assert_eq!(refusal.meaning(Adapter::Lmarena, &["prove it".into()]), meaning, "{body}");
        }
    }
}
