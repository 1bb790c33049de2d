//! What the console borrows from the command line: the project's settings, and the publisher.

use serde_json::Value;
use xsarena_coordinator::{BookForm, FormChoices, Problem, Publisher, Resolver};
use xsarena_manuscript::publish::{Format, Options, publish};
use xsarena_protocol::{Choice, Route, Submission};

use crate::{
    context::Context,
    directives::{Kind, Library},
    error::{Error, Result},
    jobs::JobFlags,
    run::{self, SLUG_BYTES},
};

/// The fields of the form that start from a setting, and the setting's name.
const DEFAULTS: [(&str, &str); 12] = [
    ("length", "length"),
    ("span", "span"),
    ("chunks", "chunks"),
    ("words", "words"),
    ("flow", "flow"),
    ("language", "language"),
    ("base", "base"),
    ("role", "role"),
    ("profile", "active_profile"),
    ("overlays", "overlays_active"),
    ("max_cost", "max_cost"),
    ("max_tokens", "max_tokens"),
];

pub(crate) struct ProjectResolver(pub Context);

pub(crate) struct Press;

impl ProjectResolver {
    /// Read for each request, so that a change to the settings needs no restart.
    fn context(&self) -> Result<Context> {
        let context = Context::at(self.0.root.clone(), self.0.global.clone());
        context.findings.errors.first().cloned().map_or(Ok(context), Err)
    }
}

impl Resolver for ProjectResolver {
    fn choices(&self) -> Result<FormChoices, Problem> {
        let context = self.context()?;
        let mut library = Library::new(&context.root);
        let mut names = |kind| -> Result<Vec<String>> {
            Ok(library.list(kind)?.into_iter().map(|directive| directive.name).collect())
        };
        let setting = |&(field, key): &(&str, &str)| {
            Some((field.to_owned(), context.settings.get::<Value>(key)?))
        };
        Ok(FormChoices {
            bases: names(Kind::Base)?,
            roles: names(Kind::Role)?,
            profiles: names(Kind::Profile)?,
            overlays: names(Kind::Overlay)?,
            defaults: DEFAULTS.iter().filter_map(setting).collect(),
        })
    }

    fn resolve(&self, form: BookForm) -> Result<Submission, Problem> {
        let context = self.context()?;
        let BookForm { priority, max_cost, max_tokens, .. } = form;
        let flags = JobFlags { priority, max_cost, max_tokens, ..JobFlags::default() };
        let mut choices = match form.backend.clone() {
            Some(name) => vec![Choice { backend: Some(name), ..Choice::default() }],
            None => context.choices()?,
        };
        if form.model.is_some() {
            choices.resize(1, Choice::default());
            choices[0].model = form.model.clone();
        }
        let work = run::work_from_form(form, &context)?;
        Ok(work.submission(&context, &flags, Route { choices, worker: None })?)
    }
}

impl Publisher for Press {
    fn formats(&self) -> Vec<&'static str> {
        let built = |name: &&str| Format::from_extension(name).is_some_and(|it| it.check().is_ok());
        ["epub", "pdf", "docx", "html"].into_iter().filter(built).collect()
    }

    fn publish(&self, markdown: &str, title: &str, format: &str) -> Result<Vec<u8>, Problem> {
        let format = Format::from_extension(format).expect("it is one of the formats above");
        let mut options = Options::default();
        options.fallback_title = title.into();
        let refuse = |_: &str| Err("the console reads no picture files".into());
        publish(markdown, format, &options, &refuse).map(|book| book.bytes).map_err(|error| {
            Problem::invalid(format!("cannot publish the book: {error}"), Some(error.hint().into()))
        })
    }

    fn file_stem(&self, title: &str) -> String {
        xsarena_manuscript::slug(title, SLUG_BYTES)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::invalid(error.message, error.hint)
    }
}
