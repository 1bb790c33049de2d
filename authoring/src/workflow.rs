//! The contract between a kind of job and the engine.
//!
//! The engine calls [`Workflow::start`] once. For each ready call it renders a prompt, gets a
//! reply, has it judged, stores the verdict, and applies it, which may make more calls ready.
//! After a restart it opens the workflow again and applies the stored verdicts in their first
//! order, so `apply` must depend on nothing but the spec and the verdicts before it.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use xsarena_protocol::{BlobId, CallId, Flag, Part, Prompt, Reply, Stage, Terms};

/// The content of the blobs that were submitted with a spec.
pub type Blobs = BTreeMap<BlobId, Bytes>;

pub trait Workflow: Send {
    /// A short name for the kind of job, such as `book`.
    fn kind(&self) -> &'static str;

    fn title(&self) -> String;

    /// The calls that are ready before any reply. The job is done when no call is left.
    fn start(&mut self) -> Vec<Call>;

    /// The prompt of a ready call. It may be asked for more than once.
    fn prompt(&self, call: &CallId, context: &PromptContext) -> Prompt;

    /// The same prompt, and where the blocks end that others repeat: see [`Terms::seams`].
    fn prompt_with_seams(&self, call: &CallId, context: &PromptContext) -> (Prompt, Vec<u32>) {
        let prompt = self.prompt(call, context);
        if self.progress().chunks_total > 1 {
            with_system_seam(prompt)
        } else {
            (prompt, Vec::new())
        }
    }

    /// What a ready call is for, which decides its backend and tier. A stage's calls become ready
    /// only when the stage before has none left.
    fn stage(&self, _call: &CallId) -> Stage {
        Stage::Write
    }

    /// Cleans a reply to a ready call and decides what happens next.
    fn judge(&self, call: &CallId, reply: &Reply) -> Verdict;

    /// Decides on a call that the provider's content filter let no reply through for. `why` is
    /// what the provider said.
    fn blocked(&self, _call: &CallId, why: &str) -> Verdict {
        Verdict::give_up(why)
    }

    /// Settles `call`, and returns the calls that this makes ready. Every call has an id that the
    /// job has not used before, so asking again or extending returns a new one.
    fn apply(&mut self, call: &CallId, verdict: &Verdict) -> Applied;

    /// Asked after every verdict, so it must not take longer in a longer job.
    fn progress(&self) -> Progress;

    /// The result, or as much of it as is written.
    fn output(&self) -> String;

    /// The job's chunks, for showing work in progress.
    fn parts(&self) -> Vec<Part>;

    /// The outline in Markdown, once there is one.
    fn outline(&self) -> Option<String> {
        None
    }

    /// The system prompt, for the run manifest.
    fn system_text(&self) -> String;
}

pub(crate) fn with_system_seam(prompt: Prompt) -> (Prompt, Vec<u32>) {
    let seams = Terms::system_seam(&prompt);
    (prompt, seams)
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    pub id: CallId,
    /// How many calls must follow one after another from here, this one included. The longest
    /// chain starts first; ties go to the call that became ready first.
    pub chain: u32,
}

#[derive(Debug, Clone, Default)]
pub struct PromptContext<'a> {
    /// The tokens that prompt and reply together must fit in, where the model's window is known.
    pub window: Option<u32>,
    /// The author's notes, oldest first.
    pub notes: &'a [String],
}

/// Stored as it is, so that no release judges a reply twice.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub action: Action,
    /// The cleaned reply, or whatever else `apply` needs of it.
    pub text: String,
    /// Why the reply was not simply accepted, in words for the user.
    pub reason: Option<String>,
    /// The workflow's own small findings, such as a `NEXT:` hint or a word count.
    #[serde(default)]
    pub data: BTreeMap<String, String>,
}

impl Verdict {
    pub(crate) fn accept(text: impl Into<String>, reason: Option<String>) -> Self {
        Self { action: Action::Accept, text: text.into(), reason, data: BTreeMap::new() }
    }

    pub(crate) fn give_up(reason: impl Into<String>) -> Self {
        Self { action: Action::GiveUp, ..Self::accept("", Some(reason.into())) }
    }

    /// The reason of an accepted verdict is what the author should look at.
    pub(crate) fn flags(&self, chunk_idx: Option<u32>) -> Vec<Flag> {
        self.reason.iter().map(|reason| Flag { chunk_idx, message: reason.clone() }).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Accept,
    /// Good so far, and to be continued.
    Extend,
    AskAgain,
    /// Fails the job. The verdict is neither stored nor applied, so resuming makes the call again.
    GiveUp,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Applied {
    pub ready: Vec<Call>,
    /// The chunk that this verdict completed: its number from 1, and its title.
    pub chunk: Option<(u32, String)>,
    /// What the user should look at.
    pub flags: Vec<Flag>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub chunks_done: u32,
    pub chunks_total: u32,
    pub words: u64,
    pub words_target: Option<u64>,
}
