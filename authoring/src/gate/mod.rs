//! The gate that every reply passes before it may reach a manuscript.
//!
//! A workflow states its [`Rules`]. The gate cleans the reply, and gives back the text or a
//! [`Fault`], which [`Tries`] turns into another call.
//!
//! | Step | Modules |
//! |---|---|
//! | Cleaning | `tokens`, `chatter`, `wrapper` |
//! | Any text | `evasion`, `tongue` |
//! | New text | `topic` |
//! | Text that replaces an author's | `revision`, `translation` with `pairing` and `numbers`, and `opinion` for doubts |
//!
//! Signals that need no list of phrases come first: `likeness`, length, language and shape. The
//! lists that remain are the files of `phrasebook`.

mod chatter;
mod evasion;
mod fault;
mod likeness;
mod numbers;
mod opinion;
mod pairing;
mod phrasebook;
mod revision;
#[cfg(test)]
mod tests;
mod tokens;
mod tongue;
mod topic;
mod translation;
mod tries;
mod wrapper;

use std::borrow::Cow;

use xsarena_prose::{Language, ends_sentence};
use xsarena_protocol::{Finish, Reply};

pub(crate) use self::{
    chatter::{heads_exercises, heads_references, is_own_heading, without_word_count},
    evasion::{breaks_off, omits},
    fault::{Fault, FaultKind},
    opinion::Doubt,
    pairing::Pairing,
    revision::says_the_same,
    topic::{Topic, chapter_reference},
    tries::{ATTEMPTS, Tries},
};
use crate::{phrases::EVERY_PHRASE, templates::Templates, text::Fence};

/// What the prompts wrap their material in.
const PROMPT_TAGS: [&str; 5] = ["<text>", "</text>", "</before>", "</after>", "</earlier>"];
/// How much more of a new version may be repetition than of its original.
const MAX_ADDED_REPETITION: f64 = 0.35;

/// What is particular to one call of one workflow.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub task: Task<'a>,
    /// What new text must be written in. A new version is held to its original's language.
    pub language: Option<&'a Language>,
    pub topic: Option<Topic<'a>>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Task<'a> {
    /// Text for the user, which may be about anything.
    Answer,
    /// New text for a book.
    Section,
    /// A new version, whose workflow knows what it must keep.
    Rewrite {
        original: &'a str,
    },
    /// A new version that differs as the author's note asks.
    Revision {
        original: &'a str,
        note: &'a str,
    },
    Translation {
        original: &'a str,
        into: &'a Language,
    },
}

impl<'a> Task<'a> {
    fn original(self) -> Option<&'a str> {
        match self {
            Self::Answer | Self::Section => None,
            Self::Rewrite { original }
            | Self::Revision { original, .. }
            | Self::Translation { original, .. } => Some(original),
        }
    }
}

impl<'a> From<Task<'a>> for Rules<'a> {
    fn from(task: Task<'a>) -> Self {
        Self { task, language: None, topic: None }
    }
}

/// The text of a reply that ran to its end and keeps the rules.
pub(crate) fn pass<'a>(reply: &Reply, rules: impl Into<Rules<'a>>) -> Result<String, Fault> {
    let rules = rules.into();
    let text = clean(&reply.text, rules.task)?;
    match reply.finish {
        _ if text.is_empty() => return Err(Fault::empty()),
        Finish::Length | Finish::CutOff => return Err(Fault::cut_off()),
        Finish::Looping => return Err(Fault::looping()),
        Finish::Stop => {}
    }
    check(&text, reply.simulated, rules)?;
    Ok(text.into_owned())
}

/// The text alone: no reasoning, tokens or chatter, and nothing wrapped around it.
pub(crate) fn clean<'r>(reply: &'r str, task: Task) -> Result<Cow<'r, str>, Fault> {
    let original = task.original();
    if original == Some(reply.trim()) {
        return Ok(reply.trim().into());
    }
    let tokens::Stripped { text, junk } = tokens::strip(reply, original.unwrap_or_default());
    if let Some(token) = junk {
        return Err(Fault::new(
            FaultKind::Garbled,
            format!("the reply had {token} in place of words"),
        ));
    }
    let text = match text {
        text if original.is_some() && text.contains('\r') => text.replace("\r\n", "\n").into(),
        text => text,
    };
    let bare = chatter::strip(&text, task);
    Ok(match wrapper::inside(bare, original) {
        Some(inner) => {
            let inner = tokens::strip(inner, original.unwrap_or_default()).text;
            chatter::strip(&inner, task).to_owned().into()
        }
        None if bare.len() == text.len() => text,
        None => bare.to_owned().into(),
    })
}

/// Judges a text that is clean. The simulation speaks only English, and of nothing in particular.
pub(crate) fn check(text: &str, simulated: bool, rules: Rules) -> Result<(), Fault> {
    let Rules { task, language, topic } = rules;
    if !text.contains(char::is_alphanumeric) {
        return Err(Fault::empty());
    }
    let evasion = evasion::refusal(text, task)
        .or_else(|| evasion::musing(text, task))
        .or_else(|| evasion::placeholder(text, task));
    evasion.map_or(Ok(()), Err)?;
    if let Some(original) = task.original() {
        is_whole(original, text)?;
    }
    if simulated {
        let stray = language.and_then(|_| tongue::check(text, &Language::named("en")));
        return stray.map_or(Ok(()), Err);
    }
    match task {
        Task::Answer | Task::Section => {
            let stray = language.and_then(|language| tongue::check(text, language));
            stray.or_else(|| topic?.check(text)).map_or(Ok(()), Err)
        }
        Task::Rewrite { original } => revision::check(original, text, ""),
        Task::Revision { original, note } => revision::check(original, text, note),
        Task::Translation { original, into } => translation::check(original, text, into),
    }
}

/// What cheap checks cannot decide about a reply that passed them.
pub(crate) fn doubt(reply: &Reply, task: Task, templates: &Templates) -> Option<Doubt> {
    let text = &*clean(&reply.text, task).ok().filter(|_| !reply.simulated)?;
    let suspicion = match task {
        Task::Revision { original, note } => revision::suspicion(original, text, note),
        Task::Translation { original, into } => translation::suspicion(original, text, into),
        Task::Answer | Task::Section | Task::Rewrite { .. } => None,
    };
    Some(Doubt::new(suspicion?, text, task, templates))
}

/// For replies that are data or conversation, and keep their greetings.
pub(crate) fn without_reasoning(reply: &str) -> Cow<'_, str> {
    tokens::strip(reply, "").text
}

/// Whether `text` can stand where `original` stood.
fn is_whole(original: &str, text: &str) -> Result<(), Fault> {
    if PROMPT_TAGS.iter().any(|tag| text.contains(tag) && !original.contains(tag)) {
        return Err(Fault::other("the reply quoted the request, and must be only the new text"));
    }
    let repetition = |text| EVERY_PHRASE.of(text).self_repetition();
    if repetition(text) > repetition(original) + MAX_ADDED_REPETITION {
        return Err(Fault::looping());
    }
    if Fence::after(text).is_open() != Fence::after(original).is_open() {
        return Err(Fault::new(FaultKind::Unfinished, "the reply left a code block open"));
    }
    if ends_sentence(original) && breaks_off(text) {
        return Err(Fault::new(FaultKind::Unfinished, "the reply stopped in mid-sentence"));
    }
    Ok(())
}
