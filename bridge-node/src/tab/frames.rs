//! The JSON frames on `/ws`. The original project's userscript sends only `request_id` and `data`.

use serde::{Deserialize, Serialize};
use xsarena_protocol::TabState;

use crate::{Session, adapters::Adapter};

pub(super) const VERSION: u32 = 1;

#[derive(Deserialize)]
pub(super) struct Hello {
    pub version: u32,
    pub adapter: Adapter,
    pub slots: u32,
    #[serde(default)]
    pub models: Vec<String>,
    pub token: Option<String>,
    pub session: Option<Session>,
    pub page: Page,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Page {
    /// The tab shows a human check.
    Challenge,
    /// The person has just opened or reloaded the page, or come through a check to it.
    Visited,
    /// A reconnection, or the reload that the node asked for. It shows nothing about the person.
    Unattended,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(crate) enum FromTab {
    Data { request_id: String, data: Data },
    Event(Event),
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(crate) enum Data {
    Piece(String),
    Failed { error: String, status: Option<u16>, retry_after: Option<String> },
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event {
    /// Our own end of a reply, since a piece of the body might happen to read `[DONE]`.
    Done {
        request_id: String,
    },
    Captured {
        session: Session,
    },
    /// The person has dealt with whatever the site wanted.
    Attended,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub(crate) enum Command {
    Refresh,
    ActivateIdCapture,
    Cancel { request_id: String },
    SetSession { session: Session },
    Status { tab: String, state: TabState, detail: Option<String> },
}

impl Command {
    pub fn original_knows(&self) -> bool {
        matches!(self, Self::Refresh | Self::ActivateIdCapture)
    }

    pub fn frame(&self) -> String {
        serde_json::to_string(self).expect("commands are plain data")
    }
}
