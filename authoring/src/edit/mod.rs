//! Jobs that work on a text that the author already has.

mod extent;
mod lossless;
mod patchwork;
mod polish;
mod recall;
mod revise;
mod revised;
mod scope;
mod set_apart;
mod style;
mod sweep;
mod synthesis;
#[cfg(test)]
mod tests;
mod translate;

use minijinja::Value;
use serde::{Deserialize, Serialize};
use xsarena_protocol::{BlobId, Expect, Prompt, token_ceiling};

use self::recall::Recall;
pub use self::{
    extent::{Extent, Portion, Scene},
    lossless::Lossless,
    revised::{MAX_VERSIONS, ReviseSpec, Revised},
    scope::{Scope, Selectable, Selection},
};
use crate::{
    Additions, Blobs, Order, Overrides, Spec, SpecError, markup,
    pieces::{self, Pieces, Rounds},
    preview::Job,
    prompt::ask,
    spec::{at_most, submitted_text},
    templates::Templates,
};

const PIECE_BYTES: std::ops::RangeInclusive<usize> = 200..=400_000;
const MAX_PIECES: usize = 100_000;
/// A window of this many tokens holds any task's usual piece, and its reply.
pub(crate) const AMPLE_WINDOW: u32 = 40_000;
/// The instructions around a piece. An eighth of the window is left for its context too.
const INSTRUCTION_TOKENS: u32 = 700;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EditSpec {
    /// What the text is called, such as its file's name.
    pub name: String,
    /// The blob that holds the text, in UTF-8.
    pub text: BlobId,
    pub task: EditTask,
    /// The most text that one call is given. Each task has its own default.
    #[serde(default)]
    pub piece_bytes: Option<usize>,
    #[serde(default)]
    pub templates: Overrides,
}

/// The first four give the whole text back, changed only where they worked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EditTask {
    Lossless(Lossless),
    Translate {
        to: String,
        bilingual: bool,
    },
    Revise {
        part: Selection,
        note: String,
    },
    Polish,
    Synthesis {
        words: u32,
    },
    /// Instructions for writing in the text's manner.
    Style,
}

/// What every task is given.
struct Brief {
    name: String,
    text: String,
    /// Whether it has formulas, labels or the like.
    has_markup: bool,
    piece_bytes: Option<usize>,
    window: Option<u32>,
    templates: Templates,
    recall: Option<Recall>,
}

impl Order {
    /// The order for an edit of `text`, with whatever additions that text needs.
    pub fn editing(spec: EditSpec, text: &str) -> Self {
        let translates = matches!(spec.task, EditTask::Translate { .. });
        let mut order = Self::from(Spec::Edit(spec));
        order.additions.translate_set_apart = translates && set_apart::has_any(text);
        order
    }
}

pub(crate) fn open(
    spec: EditSpec,
    additions: &Additions,
    blobs: &Blobs,
) -> Result<Box<dyn Job>, SpecError> {
    let EditSpec { name, text, task, piece_bytes, templates } = spec;
    let text = submitted_text(blobs, &text)?;
    let brief = Brief::new(name, text, piece_bytes, &templates, additions)?;
    let scope = additions.scope.clone();
    if let Some(scope) = &scope {
        if !matches!(task, EditTask::Revise { .. } | EditTask::Polish) {
            return Err(SpecError::new("only revising and polishing take a scope"));
        }
        scope.check(&brief.text)?;
    }
    let &Additions { translate_set_apart, ref kept, .. } = additions;
    Ok(match task {
        EditTask::Lossless(kind) => job(lossless::Rewrite::new(brief, kind), kept),
        EditTask::Translate { to, bilingual } => {
            job(translate::Translation::new(brief, &to, bilingual, translate_set_apart)?, kept)
        }
        EditTask::Revise { part, note } => {
            job(revise::Revision::of_selection(brief, part, scope, note)?, kept)
        }
        EditTask::Polish => job(polish::Polish::new(brief, scope), kept),
        EditTask::Synthesis { words } => pieces::job(synthesis::Synthesis::new(brief, words)?),
        EditTask::Style => pieces::job(style::Style::new(brief)),
    })
}

pub(crate) fn open_revision(
    spec: ReviseSpec,
    additions: &Additions,
    blobs: &Blobs,
) -> Result<Box<dyn Job>, SpecError> {
    let ReviseSpec { name, text, note, portion, versions, bibles, piece_bytes, templates } = spec;
    let text = submitted_text(blobs, &text)?;
    let brief = Brief::new(name, text, piece_bytes, &templates, additions)?;
    revise::check_note(&note)?;
    if !(1..=MAX_VERSIONS).contains(&versions) {
        return Err(SpecError::new(format!("there can be from 1 to {MAX_VERSIONS} versions")));
    }
    let versions = versions as usize;
    Ok(match portion {
        Some(portion) => {
            job(revise::Revision::of_portion(brief, portion, note, versions)?, &additions.kept)
        }
        None => pieces::job(sweep::Sweep::new(brief, note, bibles, versions)),
    })
}

fn job(pieces: impl Pieces, kept: &[(u32, String)]) -> Box<dyn Job> {
    Box::new(Rounds::new(pieces).keeping(kept))
}

impl Brief {
    fn new(
        name: String,
        text: &str,
        piece_bytes: Option<usize>,
        templates: &Overrides,
        additions: &Additions,
    ) -> Result<Self, SpecError> {
        if !text.contains(char::is_alphanumeric) {
            return Err(SpecError::new(format!("{name} holds no text")));
        }
        if let Some(bytes) = piece_bytes {
            let (least, most) = PIECE_BYTES.into_inner();
            if !PIECE_BYTES.contains(&bytes) {
                let message = format!("a piece must be from {least} to {most} bytes");
                return Err(SpecError::new(message));
            }
            at_most(&name, text.len() / bytes, MAX_PIECES, "pieces")?;
        }
        Ok(Self {
            name,
            text: text.into(),
            has_markup: markup::is_used_in(text),
            piece_bytes,
            window: additions.window,
            templates: Templates::new(templates)?,
            recall: additions.memory.as_ref().map(Recall::new).transpose()?,
        })
    }

    /// The size of a piece: as the author asked, or else the `usual` one if the window has room for
    /// it, and for `besides` times as much again in the reply and the rest of the prompt.
    fn piece_bytes(&self, usual: usize, besides: f64) -> usize {
        let fitting = |window: u32| {
            let room = (window - window / 8).saturating_sub(INSTRUCTION_TOKENS);
            let tokens_per_byte = f64::from(token_ceiling(&self.text)) / self.text.len() as f64;
            let bytes = f64::from(room) / tokens_per_byte / (1.0 + besides);
            (bytes as usize).clamp(*PIECE_BYTES.start(), usual)
        };
        self.piece_bytes.or(self.window.map(fitting)).unwrap_or(usual)
    }

    fn editor(&self) -> String {
        self.templates.render("edit_system", minijinja::context! { has_markup => self.has_markup })
    }

    /// What sets the version at this place, from 0, apart from the others, if there are any.
    fn version(&self, at: usize, total: usize) -> Option<String> {
        let values = minijinja::context! { number => at + 1, total };
        (total > 1).then(|| self.templates.render("revise_version", values))
    }

    /// A call to the editor.
    fn ask(&self, template: &str, values: Value, max_tokens: u32, expect: Expect) -> Prompt {
        ask(&self.editor(), self.templates.render(template, values), max_tokens, expect)
    }
}
