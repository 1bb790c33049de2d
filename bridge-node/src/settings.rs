//! What a node is told. It holds secrets, so it has no `Debug`.

use std::{collections::BTreeMap, fmt, str::FromStr, time::Duration};

use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone)]
pub struct Settings {
    /// The sites whose tabs may connect.
    pub origins: Vec<Origin>,
    /// What a tab must present. Needed anywhere but on loopback.
    pub pairing_token: Option<String>,
    /// What a client of the API must present. Without one, the API serves loopback alone.
    pub api_key: Option<String>,
    /// What the `/internal` routes need. Without one, they are closed.
    pub internal_token: Option<String>,
    /// Where the `openai` adapter posts, on the tab's own origin.
    pub openai_path: String,
    /// For an LMArena tab that has no ids of its own.
    pub session: Option<Session>,
    /// LMArena's id for each model name.
    pub model_ids: BTreeMap<String, String>,
    /// The chats in which a model can be reached.
    pub model_sessions: BTreeMap<String, Vec<Session>>,
    /// How long a tab's reply may go without new text.
    pub silence_limit: Duration,
    /// API requests at once, running or waiting for a tab.
    pub max_channels: u32,
    pub rate_limit: Option<RateLimit>,
    /// Further words that mark an error or a page as a human check.
    pub challenge_patterns: Vec<String>,
    /// Whether a tab is reloaded, once, so that the person can see a human check.
    pub reload_on_challenge: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            origins: vec![Origin("https://lmarena.ai".into())],
            pairing_token: None,
            api_key: None,
            internal_token: None,
            openai_path: "/v1/chat/completions".into(),
            session: None,
            model_ids: BTreeMap::new(),
            model_sessions: BTreeMap::new(),
            silence_limit: Duration::from_secs(360),
            max_channels: 200,
            rate_limit: None,
            challenge_patterns: Vec::new(),
            reload_on_challenge: true,
        }
    }
}

/// At most `burst` API requests in any `window`.
#[derive(Debug, Clone, Copy)]
pub struct RateLimit {
    pub burst: u32,
    pub window: Duration,
}

/// A scheme, host and port, as a browser writes them in its `Origin` header.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Origin(String);

impl Origin {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Origin {
    type Err = String;

    /// Takes the address of any page of the site.
    fn from_str(text: &str) -> Result<Self, String> {
        let url = Url::parse(text.trim()).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https") && !text.contains('*'));
        url.map(|url| Self(url.origin().ascii_serialization())).ok_or_else(|| {
            format!("{text:?} is not a site's address, such as https://chat.example.com")
        })
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The LMArena chat, and the message in it, that a request retries.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedSession")]
pub struct Session {
    pub(crate) session_id: String,
    pub(crate) message_id: String,
}

#[derive(Deserialize)]
struct UncheckedSession {
    #[serde(alias = "sessionId")]
    session_id: String,
    #[serde(alias = "messageId")]
    message_id: String,
}

impl Session {
    /// The ids become part of a URL that the tab requests, so they are checked here.
    pub fn new(session_id: &str, message_id: &str) -> Result<Self, String> {
        let checked = |name: &str, id: &str| {
            let plain =
                id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
            if plain && (1..=128).contains(&id.len()) {
                Ok(id.to_owned())
            } else {
                Err(format!("the {name} id must be 1 to 128 letters, digits, '-' or '_'"))
            }
        };
        Ok(Self {
            session_id: checked("session", session_id.trim())?,
            message_id: checked("message", message_id.trim())?,
        })
    }
}

impl TryFrom<UncheckedSession> for Session {
    type Error = String;

    fn try_from(ids: UncheckedSession) -> Result<Self, String> {
        Self::new(&ids.session_id, &ids.message_id)
    }
}
