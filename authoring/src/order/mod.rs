//! What a client submits: everything that a job needs. `format` writes it as versioned JSON,
//! and `identity` tells when two orders are one job.
//!
//! [`RunSpec`] and its parts are open types that can gain nothing, so whatever is newer goes here:
//! a kind of job in [`Spec`], an option in [`Additions`].

mod format;
mod identity;

use serde::{Deserialize, Serialize};
use xsarena_protocol::{BlobId, Stage};

pub use self::identity::Identity;
use self::identity::Intent;
use crate::{
    AnswerSpec, Blobs, BookSpec, ChatSpec, EditSpec, Forecast, Memory, Preview, ReviseSpec,
    RunSpec, Scope, Shape, SpecError, StudySpec, StudyTask, Workflow, answer, book, bulk, chat,
    edit,
    preview::Job,
    review::{self, BookReview, ReviewSpec},
    study,
};

/// Opens the workflow that an order describes, if the order is sound.
pub fn open(spec: &[u8], blobs: &Blobs) -> Result<Box<dyn Workflow>, SpecError> {
    Ok(Order::from_bytes(spec)?.open(blobs)?)
}

/// [`open`] for a job that is only now submitted: see [`Order::admit`].
pub fn open_new(spec: &[u8], blobs: &Blobs) -> Result<Box<dyn Workflow>, SpecError> {
    let order = Order::admit(spec)?;
    bulk::check(&order, blobs)?;
    Ok(order.open(blobs)?)
}

/// The first prompts of a job and an estimate of the whole, without any call.
pub fn preview(spec: &[u8], blobs: &Blobs) -> Result<Preview, SpecError> {
    Ok(forecast(Order::from_bytes(spec)?, blobs, |_| None)?.into())
}

/// The same phase by phase, for the models whose windows `window_of` gives.
pub fn forecast(
    order: Order,
    blobs: &Blobs,
    window_of: impl Fn(Stage) -> Option<u32>,
) -> Result<Forecast, SpecError> {
    let mut forecast = Forecast::within(window_of);
    order.open(blobs)?.rehearse(&mut forecast);
    Ok(forecast)
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Order {
    #[serde(flatten)]
    pub spec: Spec,
    #[serde(default, skip_serializing_if = "Additions::is_empty")]
    pub additions: Additions,
    #[serde(skip)]
    intent: Intent,
}

/// A job of any kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a job has one, and only briefly")]
pub enum Spec {
    Book(BookSpec),
    Answer(AnswerSpec),
    Edit(EditSpec),
    Study(StudySpec),
    Chat(ChatSpec),
    Review(ReviewSpec),
    Revise(ReviseSpec),
}

/// Options that format 1 lacks. Each is left out when unset, and unset means what format 1 did.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Additions {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<Memory>,
    #[serde(skip_serializing_if = "Shape::is_unset")]
    pub shape: Shape,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<BookReview>,
    /// The blob of the notes that are kept on a manuscript, as [`review::Derived`] gave them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<BlobId>,
    /// Where a revision or a polish works, if its text is not marked as format 1 expects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// The model's window in tokens, where it is so small that an edit must be cut to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<u32>,
    /// A translation takes in text in HTML, diagrams, and indented prose and verse.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub translate_set_apart: bool,
    /// The pieces of an edit that an earlier job has done: the number of each, and its text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<(u32, String)>,
}

impl Order {
    /// Records that the user asked for an addition, or for its absence, which makes this another
    /// job than the one that the command gives by default. Choices are not sent.
    pub fn choose(&mut self, name: &'static str, value: impl Serialize) {
        let value = serde_json::to_value(value).expect("a choice is plain data");
        self.intent.chosen.insert(name, value);
    }

    /// Records that nobody chose the field of a [`BookSpec`] at this JSON pointer, so that the job
    /// stays the same one if its default changes.
    pub fn leave_to_default(&mut self, pointer: &'static str) {
        self.intent.defaulted.insert(pointer);
    }

    /// Whether the job may make calls of this stage.
    pub fn has_stage(&self, stage: Stage) -> bool {
        let Spec::Book(book) = &self.spec else { return stage == Stage::Write };
        match stage {
            Stage::Plan => book.outline.is_none() || self.additions.memory.is_some(),
            Stage::Review => self.additions.review.is_some() && !book.plan_only,
            _ => !book.plan_only,
        }
    }

    /// Whether its calls are cut to the model's window. They cannot follow the window while the job
    /// runs, since a stored verdict belongs to the piece that it was made for.
    pub fn needs_window(&self) -> bool {
        self.additions.review.is_some() || self.reads_whole_text() || self.sizes_its_pieces()
    }

    /// Settles what [`needs_window`](Self::needs_window) is about. It stays the same job.
    pub fn fit_to(&mut self, window: Option<u32>) {
        let chosen = self.additions.memory.as_ref().and_then(|memory| memory.context);
        if let Some(review) = &mut self.additions.review {
            review.context = Some(review::context_within(review.context.or(chosen), window));
        }
        if self.reads_whole_text() {
            let memory = self.additions.memory.get_or_insert_default();
            memory.context = Some(review::context_within(chosen, window));
        }
        if self.sizes_its_pieces() {
            self.additions.window = window.filter(|window| *window < edit::AMPLE_WINDOW);
        }
    }

    /// Tells a book with memory whether its writers' provider has a cheap cache. It stays the same job.
    pub fn expect_cache(&mut self, is_cached: bool) {
        if let (Spec::Book(_), Some(memory)) = (&self.spec, &mut self.additions.memory) {
            memory.cached = is_cached;
        }
    }

    fn sizes_its_pieces(&self) -> bool {
        match &self.spec {
            Spec::Edit(spec) => spec.piece_bytes.is_none(),
            Spec::Revise(spec) => spec.piece_bytes.is_none(),
            _ => false,
        }
    }

    fn reads_whole_text(&self) -> bool {
        match &self.spec {
            Spec::Review(_) => true,
            Spec::Study(spec) => {
                spec.task == StudyTask::Contradictions && self.additions.memory.is_some()
            }
            _ => false,
        }
    }

    pub fn identity(&self) -> Identity {
        Identity::of(&self.spec, &self.intent)
    }

    fn open(self, blobs: &Blobs) -> Result<Box<dyn Job>, SpecError> {
        if self.additions.scope.is_some() && !matches!(self.spec, Spec::Edit(_)) {
            return Err(SpecError::new("only a job that edits a text takes a scope"));
        }
        let additions = &self.additions;
        let reads_whole_text = self.reads_whole_text();
        if additions.review.is_some() && !matches!(self.spec, Spec::Book(_)) {
            return Err(SpecError::new("only a book can be followed by a review"));
        }
        let is_for_edit = additions.window.is_some()
            || additions.translate_set_apart
            || !additions.kept.is_empty();
        if is_for_edit && !matches!(self.spec, Spec::Edit(_) | Spec::Revise(_)) {
            return Err(SpecError::new(
                "only an edit is cut into pieces that can be sized or kept",
            ));
        }
        match self.spec {
            Spec::Book(spec) => {
                let open = |spec| book::open(spec, additions, blobs);
                match &additions.review {
                    Some(review) => review::after_book(spec, review, open),
                    None => open(spec),
                }
            }
            Spec::Review(spec) => review::open(spec, additions, blobs),
            Spec::Study(spec) if reads_whole_text => review::open_search(spec, additions, blobs),
            Spec::Answer(spec) => answer::open(spec),
            Spec::Edit(spec) => edit::open(spec, additions, blobs),
            Spec::Revise(spec) => edit::open_revision(spec, additions, blobs),
            Spec::Study(spec) => study::open(spec, blobs),
            Spec::Chat(spec) => chat::open(spec),
        }
    }
}

impl Spec {
    pub(crate) fn is_in_first_format(&self) -> bool {
        matches!(
            self,
            Self::Book(_) | Self::Answer(_) | Self::Edit(_) | Self::Study(_) | Self::Chat(_)
        )
    }
}

impl Additions {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl From<Spec> for Order {
    fn from(spec: Spec) -> Self {
        Self { spec, additions: Additions::default(), intent: Intent::default() }
    }
}

impl From<RunSpec> for Order {
    fn from(spec: RunSpec) -> Self {
        Self::from(match spec {
            RunSpec::Book(spec) => Spec::Book(spec),
            RunSpec::Answer(spec) => Spec::Answer(spec),
            RunSpec::Edit(spec) => Spec::Edit(spec),
            RunSpec::Study(spec) => Spec::Study(spec),
            RunSpec::Chat(spec) => Spec::Chat(spec),
        })
    }
}
