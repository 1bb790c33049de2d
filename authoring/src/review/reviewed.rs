//! A review as a job: of a manuscript, or of a book once that has no call left.

use xsarena_protocol::{CallId, Flag, Part, Prompt, Reply, Stage};

use super::{
    BookReview,
    background::{Background, DEFAULT_CONTEXT},
    refit::{Refitting, prefixed},
    rounds::{Aim, Review},
};
use crate::{
    Applied, BookSpec, Call, Forecast, Overrides, Progress, PromptContext, SpecError, Verdict,
    Workflow,
    layout::{Layout, Span},
    preview::Job,
    templates::Templates,
};

/// Sets the review's calls apart from the book's.
const PREFIX: &str = "review.";
/// Stands for a few tokens of a book that is not yet written.
const PLACEHOLDER: &str = "(the text of the book) ";
const PLACEHOLDER_TOKENS: u64 = 6;

struct Reviewed {
    book: Option<Writing>,
    /// There is one from the start if there is no book.
    review: Option<Refitting<Review>>,
    /// The calls that are ready or under way.
    open_calls: usize,
}

struct Writing {
    job: Box<dyn Job>,
    /// The author's own text, which is not the review's to change.
    manuscript: Option<String>,
    templates: Overrides,
    context: u32,
    /// The output is an outline, which holds its own bible.
    is_outline: bool,
}

pub(super) fn alone(review: Refitting<Review>) -> Box<dyn Job> {
    Box::new(Reviewed { book: None, review: Some(review), open_calls: 0 })
}

/// The job that `open` makes of `spec`, and then its review.
pub(crate) fn after_book(
    spec: BookSpec,
    review: &BookReview,
    open: impl FnOnce(BookSpec) -> Result<Box<dyn Job>, SpecError>,
) -> Result<Box<dyn Job>, SpecError> {
    let manuscript = spec.manuscript.clone();
    let templates = spec.templates.clone();
    let context = review.context.unwrap_or(DEFAULT_CONTEXT);
    let is_outline = spec.plan_only;
    let book = Writing { job: open(spec)?, manuscript, templates, context, is_outline };
    Ok(Box::new(Reviewed { book: Some(book), review: None, open_calls: 0 }))
}

impl Writing {
    fn review_of(&self, text: String) -> Refitting<Review> {
        let remembered = if self.is_outline { Default::default() } else { self.job.remembered() };
        let background = Background {
            templates: Templates::checked_before(&self.templates).into(),
            context: self.context as usize,
            bible: remembered.bible,
            facts: remembered.notes.into_iter().flat_map(|notes| notes.facts).collect(),
        };
        let layout = Layout::new(text, &self.job.title());
        let scope = match &self.manuscript {
            Some(manuscript) => layout.within(&added(manuscript, &layout.text)),
            None => layout.spans(),
        };
        Review::of(layout, scope, background, Aim::Mend)
    }
}

/// What `continued` has beyond `manuscript`, all of whose lines it keeps in order.
fn added(manuscript: &str, continued: &str) -> Vec<Span> {
    let mut old = manuscript.lines().map(str::trim_end).filter(|line| !line.is_empty()).peekable();
    let mut added = Vec::new();
    let mut start = 0;
    let mut at = 0;
    for line in continued.split_inclusive('\n') {
        // The last line may have been carried on.
        let is_last = old.clone().nth(1).is_none();
        let is_here = |old: &&str| *old == line.trim_end() || is_last && line.starts_with(old);
        if let Some(old) = old.next_if(is_here) {
            added.push(start..at);
            start = at + old.len();
        }
        at += line.len();
    }
    added.push(start..at);
    added
}

impl Reviewed {
    /// What the job is known as.
    fn face(&self) -> &dyn Workflow {
        match &self.book {
            Some(book) => &*book.job,
            None => self.review.as_ref().expect("a job without a book is a review"),
        }
    }

    /// Whose call this is, and what it is called there.
    fn owner(&self, call: &CallId) -> (&dyn Workflow, CallId) {
        match self.review.as_ref().zip(call.as_str().strip_prefix(PREFIX)) {
            Some((review, id)) => (review, CallId::new(id)),
            None => (self.face(), call.clone()),
        }
    }

    fn begin_review(&mut self) -> Vec<Call> {
        if let Some(book) = &self.book {
            self.review = Some(book.review_of(book.job.output()));
        }
        prefixed(PREFIX, self.review.as_mut().map(Workflow::start).unwrap_or_default())
    }
}

/// A flag for each fault that is still in the text.
fn remaining(review: &Review) -> Vec<Flag> {
    let findings = review.docket.report().findings.into_iter().filter(|finding| !finding.mended);
    let flag = |finding: super::Finding| Flag {
        chunk_idx: None,
        message: format!("line {} {}: {}", finding.line, finding.relation(), finding.explanation),
    };
    findings.map(flag).collect()
}

impl Workflow for Reviewed {
    fn kind(&self) -> &'static str {
        self.face().kind()
    }

    fn title(&self) -> String {
        self.face().title()
    }

    fn start(&mut self) -> Vec<Call> {
        let mut calls = self.book.as_mut().map(|book| book.job.start()).unwrap_or_default();
        if calls.is_empty() {
            calls = self.begin_review();
        }
        self.open_calls = calls.len();
        calls
    }

    fn prompt(&self, call: &CallId, context: &PromptContext) -> Prompt {
        let (owner, call) = self.owner(call);
        owner.prompt(&call, context)
    }

    fn prompt_with_seams(&self, call: &CallId, context: &PromptContext) -> (Prompt, Vec<u32>) {
        let (owner, call) = self.owner(call);
        owner.prompt_with_seams(&call, context)
    }

    fn stage(&self, call: &CallId) -> Stage {
        match (&self.book, &self.review) {
            (Some(book), None) => book.job.stage(call),
            (Some(_), Some(_)) => Stage::Review,
            // A job that only reviews has no other backend than its own.
            (None, _) => Stage::Write,
        }
    }

    fn judge(&self, call: &CallId, reply: &Reply) -> Verdict {
        let (owner, call) = self.owner(call);
        owner.judge(&call, reply)
    }

    fn blocked(&self, call: &CallId, why: &str) -> Verdict {
        let (owner, call) = self.owner(call);
        owner.blocked(&call, why)
    }

    fn apply(&mut self, call: &CallId, verdict: &Verdict) -> Applied {
        let (_, call) = self.owner(call);
        self.open_calls -= 1;
        let mut applied;
        if let Some(review) = &mut self.review {
            applied = review.apply(&call, verdict);
            applied.ready = prefixed(PREFIX, applied.ready);
            // The job's chunks are the book's sections.
            applied.chunk.take_if(|_| self.book.is_some());
            applied.flags.iter_mut().for_each(|flag| flag.chunk_idx = None);
            if self.open_calls + applied.ready.len() == 0 {
                applied.flags.extend(remaining(review.pieces()));
            }
        } else {
            let book = self.book.as_mut().expect("a job without a review is a book");
            applied = book.job.apply(&call, verdict);
            if self.open_calls + applied.ready.len() == 0 {
                applied.ready = self.begin_review();
            }
        }
        self.open_calls += applied.ready.len();
        applied
    }

    fn progress(&self) -> Progress {
        self.face().progress()
    }

    fn output(&self) -> String {
        self.review.as_ref().map_or_else(|| self.face().output(), Workflow::output)
    }

    fn parts(&self) -> Vec<Part> {
        let mut parts = self.book.as_ref().map(|book| book.job.parts()).unwrap_or_default();
        if let Some(review) = &self.review {
            let report = review.pieces().docket.report();
            parts.push(report.part(parts.len() as u32 + 1, self.open_calls == 0));
        }
        parts
    }

    fn outline(&self) -> Option<String> {
        let is_output = self.book.as_ref().is_some_and(|book| book.is_outline);
        self.face().outline().map(|outline| if is_output { self.output() } else { outline })
    }

    fn system_text(&self) -> String {
        self.face().system_text()
    }
}

impl Job for Reviewed {
    fn rehearse(&mut self, forecast: &mut Forecast) {
        let Some(book) = &mut self.book else {
            self.review.iter().for_each(|review| review.pieces().rehearse(Stage::Write, forecast));
            return;
        };
        book.job.rehearse(forecast);
        let written =
            forecast.completion_tokens(if book.is_outline { Stage::Plan } else { Stage::Write });
        let new = PLACEHOLDER.repeat((written / PLACEHOLDER_TOKENS) as usize);
        let text = format!("{}\n\n{new}", book.manuscript.as_deref().unwrap_or_default());
        book.review_of(text).pieces().rehearse(Stage::Review, forecast);
        // The placeholder is there for its size, and is not worth reading.
        if let Some(shown) = forecast.prompts.last_mut() {
            for message in &mut shown.prompt.messages {
                message.content = message.content.replace(PLACEHOLDER, "");
            }
        }
    }
}
