//! The parent's side. Its methods block.

use serde::de::DeserializeOwned;
use xsarena_prose::{Passage, needs_reader};

use super::{
    edition::{Edition, Format, Published},
    import::{Imported, Original},
    limits::Activity,
    messages::{Request, Source},
    process::{Process, unusable},
    snippet::{Rendered, Snippet},
};
use crate::{error::Result, project::Project};

/// Starts its child when it is first asked, and keeps it for the next document.
pub(crate) struct Converter<'a> {
    project: &'a Project,
    process: Option<Process>,
}

impl<'a> Converter<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, process: None }
    }

    /// Refuses, before any work is paid for, a converter that is not installed.
    pub fn check(&self) -> Result<()> {
        let program = self.project.converter();
        program.metadata().map(drop).map_err(|error| unusable(&program, error))
    }

    /// Whether a source of this name has to come here. Plain UTF-8 does not.
    pub fn is_needed_for(&self, name: &str) -> bool {
        needs_reader(name) || self.project.encoding().is_some()
    }

    pub fn text(&mut self, name: &str, bytes: Vec<u8>) -> Result<String> {
        self.source(name, bytes, Request::Text)
    }

    pub fn passages(&mut self, name: &str, bytes: Vec<u8>) -> Result<Vec<Passage>> {
        self.source(name, bytes, Request::Passages)
    }

    pub fn import(&mut self, original: Original) -> Result<Imported> {
        self.read(&original.name.clone(), Request::Import(original))
    }

    pub fn render(&mut self, snippets: Vec<Snippet>) -> Result<Vec<Rendered>> {
        self.read("the formulas and diagrams", Request::Snippets(snippets))
    }

    /// Errors call the book `name`.
    pub fn publish(
        &mut self,
        name: &str,
        markdown: &str,
        format: Format,
        edition: &Edition,
    ) -> Result<Published> {
        let request =
            Request::Publish { markdown: markdown.into(), format, edition: edition.clone() };
        let outcome = self.ask(Activity::Publishing, request).flatten();
        outcome.map_err(|error| error.within(format!("cannot publish {name}")))
    }

    fn source<T: DeserializeOwned>(
        &mut self,
        name: &str,
        bytes: Vec<u8>,
        request: fn(Source) -> Request,
    ) -> Result<T> {
        let encoding = self.project.encoding().map(String::from);
        let source = Source { name: name.into(), bytes: bytes.into(), encoding };
        let (read, warnings): (T, Vec<String>) = self.read(name, request(source))?;
        for warning in warnings {
            self.project.warn(format!("{name}: {warning}"));
        }
        Ok(read)
    }

    fn read<T: DeserializeOwned>(&mut self, name: &str, request: Request) -> Result<T> {
        let outcome = self.ask(Activity::Reading, request);
        outcome.map_err(|error| error.within(format!("cannot read {name}")))?
    }

    /// The outer error is the child's end, and the inner one its answer.
    fn ask<T: DeserializeOwned>(
        &mut self,
        activity: Activity,
        request: Request,
    ) -> Result<Result<T>> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.project.converter())?,
        };
        let limits = activity.limits(&self.project.settings);
        let answer = process.ask(limits, request).map_err(|end| activity.explain(limits, end))?;
        self.process = Some(process);
        Ok(answer)
    }
}
