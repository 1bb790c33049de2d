//! One module for each kind of site. The userscript has the other half of each: the `fetch`.

mod lmarena;
mod openai;
mod parser;

pub(crate) use parser::{End, Parser};
use serde::Deserialize;
use serde_json::Value;
use xsarena_protocol::{Finish, Usage, bridge::Chat};

use crate::{Session, Settings};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Adapter {
    Lmarena,
    Openai,
}

/// What one line of a site's stream says.
#[derive(Debug, Default)]
struct Line {
    /// Empty for reasoning, which is progress but not part of the reply.
    text: Option<String>,
    finish: Option<Finish>,
    usage: Option<Usage>,
    /// Nothing of use follows.
    last: bool,
}

#[derive(Debug)]
enum Unusable {
    /// Not this protocol at all: perhaps part of an error page.
    Foreign,
    /// Reading on would leave a hole in the text.
    Garbled,
    Error(String),
}

impl Adapter {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lmarena => "lmarena",
            Self::Openai => "openai",
        }
    }

    /// What the tab needs to make the site's request.
    pub fn payload(self, chat: &Chat, session: Option<&Session>, settings: &Settings) -> Value {
        match self {
            Self::Lmarena => lmarena::payload(chat, session, settings),
            Self::Openai => openai::payload(chat),
        }
    }
}

fn finish_of(reason: &str) -> Result<Finish, Unusable> {
    let error =
        |code| Unusable::Error(format!(r#"{{"error":{{"code":"{code}","message":"{code}"}}}}"#));
    match reason {
        "length" => Ok(Finish::Length),
        "content-filter" | "content_filter" => Err(error("content_filter")),
        "error" => Err(error("server_error")),
        _ => Ok(Finish::Stop),
    }
}
