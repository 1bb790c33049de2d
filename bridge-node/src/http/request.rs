//! A chat request, as OpenAI's clients send it.

use serde::Deserialize;
use serde_json::Value;
use xsarena_protocol::{ChatMessage, Speaker, bridge::Chat};

use super::error::ApiError;
use crate::{Session, pool::Ask};

/// Clients insist on a model's name, so this one stands for none.
pub(super) const CHATS_OWN_MODEL: &str = "default";

#[derive(Deserialize)]
pub(super) struct ChatRequest {
    messages: Vec<Message>,
    model: Option<String>,
    stream: Option<bool>,
    #[serde(default)]
    stream_options: Value,
    max_tokens: Option<u32>,
    max_completion_tokens: Option<u32>,
    temperature: Option<f32>,
    n: Option<u32>,
    tools: Option<Vec<Value>>,
    bridge_session_id: Option<String>,
    bridge_message_id: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    #[serde(default)]
    content: Value,
}

impl ChatRequest {
    pub fn streams(&self) -> bool {
        self.stream == Some(true)
    }

    pub fn wants_usage(&self) -> bool {
        self.stream_options["include_usage"] == true
    }

    pub fn into_ask(self) -> Result<Ask, ApiError> {
        if self.messages.is_empty() {
            return Err(ApiError::invalid("messages is empty"));
        }
        if self.n.is_some_and(|n| n != 1) || self.tools.is_some_and(|tools| !tools.is_empty()) {
            return Err(ApiError::invalid(
                "a tab gives one reply in text: n and tools are not supported",
            ));
        }
        let session = match (&self.bridge_session_id, &self.bridge_message_id) {
            (Some(session), Some(message)) => {
                Some(Session::new(session, message).map_err(ApiError::invalid)?)
            }
            (None, None) => None,
            _ => {
                return Err(ApiError::invalid(
                    "bridge_session_id and bridge_message_id go together",
                ));
            }
        };
        let chat = Chat {
            messages: self.messages.into_iter().map(Message::checked).collect::<Result<_, _>>()?,
            model: self.model.filter(|name| !name.is_empty() && name != CHATS_OWN_MODEL),
            max_tokens: self.max_completion_tokens.or(self.max_tokens),
            temperature: self.temperature,
        };
        Ok(Ask { chat, tab: None, session })
    }
}

impl Message {
    fn checked(self) -> Result<ChatMessage, ApiError> {
        let role = match self.role.as_str() {
            "system" | "developer" => Speaker::System,
            "user" => Speaker::User,
            "assistant" => Speaker::Assistant,
            _ => {
                return Err(ApiError::invalid(
                    "a role must be system, developer, user or assistant",
                ));
            }
        };
        let content = match self.content {
            Value::String(text) => Some(text),
            Value::Array(parts) => {
                let texts = parts.iter().map(|part| part["text"].as_str());
                texts.collect::<Option<Vec<_>>>().map(|texts| texts.join("\n\n"))
            }
            _ => None,
        };
        let content = content.ok_or_else(|| {
            ApiError::invalid("content must be a string, or a list of text parts")
        })?;
        Ok(ChatMessage { role, content })
    }
}
