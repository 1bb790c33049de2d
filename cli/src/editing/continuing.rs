//! `run continue`.

use std::path::PathBuf;

use clap::Args;
use xsarena_authoring::RunSpec;
use xsarena_manuscript::Document;

use super::manuscript::Manuscript;
use crate::{
    context::Context,
    error::{Error, Exit, Result},
    jobs::{self, JobFlags, Work},
    run::{BookArgs, Order},
    settings::Layer,
};

#[derive(Args)]
pub(crate) struct Continue {
    /// The manuscript, in Markdown; it is added to in place unless --out names another file
    file: PathBuf,
    /// What the book is about [default: the manuscript's title, or its name]
    #[arg(long, value_name = "TEXT")]
    subject: Option<String>,
    #[command(flatten)]
    book: BookArgs,
    #[command(flatten)]
    job: JobFlags,
}

impl Continue {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let manuscript = Manuscript::read(&self.file)?;
        if manuscript.text.trim().is_empty() {
            return Err(Error::usage(format!("{} is empty", manuscript.name()))
                .hint("start a book with `xsarena run book SUBJECT`"));
        }
        let output = manuscript.output(self.book.plan.out.as_deref(), &self.job)?;
        let title = || {
            Some(Document::parse(&manuscript.text).title?.text).filter(|title| !title.is_empty())
        };
        let name =
            || self.file.file_stem().unwrap_or_default().to_string_lossy().replace(['_', '-'], " ");
        let subject = self.subject.or_else(title).unwrap_or_else(name);
        let (mut context, order) = self.book.apply(context.clone(), Order::about(&subject))?;
        // The manuscript sets the manner, unless the author has chosen one.
        for (key, value) in [("base", "faithful"), ("overlays_active", "none")] {
            if context.settings.entry(key).is_some_and(|entry| entry.layer == Layer::Default) {
                context.settings.set_flag(key, "run continue", Some(&value.to_owned()))?;
            }
        }
        let (mut spec, work) = order.resolve(&context)?;
        if let RunSpec::Book(book) = &mut spec {
            book.manuscript = Some(manuscript.text.clone());
        }
        let work = Work { spec: spec.to_bytes(), out: None, ..work };
        output.deliver(&context, jobs::complete(&context, work, &self.job).await?, None)
    }
}
