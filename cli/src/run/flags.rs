//! The flags that describe a book.

use std::path::PathBuf;

use clap::Args;

use super::order::{Destination, Order, read_outline};
use crate::{context::Context, error::Result, jobs::Work};

/// The flags that matter to an outline as well as to a book.
#[derive(Args, Debug, Clone, Default)]
pub(crate) struct PlanArgs {
    /// Where the result goes [default: in books/, named after the subject]
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// medium (12 sections), long (24) or book (40) [default: medium]
    #[arg(long, value_name = "SPAN")]
    span: Option<String>,
    /// The number of sections, instead of --span
    #[arg(long, value_name = "N")]
    chunks: Option<String>,
    /// The length of the whole book, instead of --length
    #[arg(long, value_name = "N")]
    words: Option<String>,
    /// The book's language, such as de or pt-BR
    #[arg(long, value_name = "TAG")]
    language: Option<String>,
    /// The kind of book; `xsarena directives list` has the names [default: zero2hero]
    #[arg(long, value_name = "NAME")]
    base: Option<String>,
    /// Who is writing, such as teacher or journalist
    #[arg(long, value_name = "NAME")]
    role: Option<String>,
    /// Overlays and a note under one name
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// A manner of writing, in place of those in the settings; may be repeated
    #[arg(long, value_name = "NAME")]
    overlay: Vec<String>,
    /// A file of further instructions; may be repeated
    #[arg(long, value_name = "FILE")]
    extra_file: Vec<PathBuf>,
    /// A file or folder for the book to draw on and cite; may be repeated
    #[arg(long, value_name = "PATH")]
    source: Vec<PathBuf>,
}

#[derive(Args, Debug, Clone, Default)]
pub(crate) struct BookArgs {
    #[command(flatten)]
    pub plan: PlanArgs,
    /// standard (4,200 characters a section), long (5,800), very-long (6,200) or max (6,800)
    /// [default: standard]
    #[arg(long, value_name = "LENGTH")]
    length: Option<String>,
    /// Follow this outline, in Markdown headings or a nested list, instead of planning one
    #[arg(long, value_name = "FILE")]
    pub outline: Option<PathBuf>,
    /// What is written side by side: chapters, sections, or nothing (serial, for fiction)
    /// [default: chapters]
    #[arg(long, value_name = "FLOW")]
    flow: Option<String>,
}

impl BookArgs {
    /// The book about `subject` that these flags and the settings describe.
    pub fn work(&self, context: &Context, subject: &str) -> Result<Work> {
        let (context, order) = self.apply(context.clone(), Order::about(subject))?;
        order.into_work(&context)
    }

    /// Lays these flags over the settings and the order.
    pub fn apply(&self, mut context: Context, mut order: Order) -> Result<(Context, Order)> {
        let plan = &self.plan;
        let overlays = (!plan.overlay.is_empty()).then(|| plan.overlay.join(","));
        let flags = [
            ("span", "--span", &plan.span),
            ("chunks", "--chunks", &plan.chunks),
            ("words", "--words", &plan.words),
            ("language", "--language", &plan.language),
            ("base", "--base", &plan.base),
            ("role", "--role", &plan.role),
            ("active_profile", "--profile", &plan.profile),
            ("overlays_active", "--overlay", &overlays),
            ("length", "--length", &self.length),
            ("flow", "--flow", &self.flow),
        ];
        for (key, flag, value) in flags {
            context.settings.set_flag(key, flag, value.as_ref())?;
        }
        if overlays.is_some() {
            order.dropped_overlays.clear();
        }
        order.extra_files.extend_from_slice(&plan.extra_file);
        order.sources.extend_from_slice(&plan.source);
        if let Some(path) = &plan.out {
            order.destination = Destination::File(path.clone());
        }
        if let Some(path) = &self.outline {
            order.outline = Some(read_outline(path)?);
        }
        Ok((context, order))
    }
}

impl From<PlanArgs> for BookArgs {
    fn from(plan: PlanArgs) -> Self {
        Self { plan, ..Self::default() }
    }
}
