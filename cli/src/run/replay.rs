//! `run replay`: the same job again, from its manifest.

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use xsarena_authoring::RunSpec;
use xsarena_protocol::Choice;

use super::{Destination, Launch, Order, order::usual_path};
use crate::{
    context::Context,
    directives::{self, Digests, refusal},
    editing::load_sources,
    error::{Error, Exit, Result},
    files,
    jobs::Work,
    recipes::{Recipe, Variables},
    terminal,
};

const FILE_NAME: &str = "run_manifest.json";

#[derive(Args)]
pub(crate) struct Replay {
    /// A run_manifest.json, or the job's folder
    manifest: PathBuf,
    /// Where the result goes [default: books/<slug>.replay.md]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    launch: Launch,
}

#[derive(Deserialize)]
struct Manifest {
    resolved_run_spec: Map<String, Value>,
    #[serde(default)]
    directive_digests: Digests,
    #[serde(default)]
    source_paths: Vec<PathBuf>,
    #[serde(default)]
    backend_choices: Vec<Choice>,
}

impl Replay {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let path =
            if self.manifest.is_dir() { self.manifest.join(FILE_NAME) } else { self.manifest };
        let manifest: Manifest =
            serde_json::from_str(&files::read_text(&path)?).map_err(|error| {
                Error::usage(format!("{} is not a run manifest: {error}", path.display()))
                    .hint(format!("each job has one, in .xsarena/jobs/<id>/{FILE_NAME}"))
            })?;
        let (context, mut work) = if manifest.resolved_run_spec.contains_key("kind") {
            (manifest.context(context), manifest.work(context)?)
        } else {
            manifest.of_the_original(context, &path)?
        };
        manifest.report_changes(&context);
        let subject = manifest.resolved_run_spec.get("subject").and_then(Value::as_str);
        work.out =
            self.out.or_else(|| Some(usual_path(&context, subject.unwrap_or("job"), "replay")));
        self.launch.work(&context, work).await
    }
}

impl Manifest {
    /// Manifests get passed around, so one never decides which server gets the user's key.
    fn context(&self, context: &Context) -> Context {
        let own = context.selector().route();
        let is_own = |address| own.iter().any(|choice| choice.address.as_ref() == Some(address));
        match self.backend_choices.iter().flat_map(|choice| &choice.address).find(|it| !is_own(it))
        {
            None => context.with_default_choices(&self.backend_choices),
            Some(address) => {
                terminal::note(format!(
                    "The job ran on {address}; the replay uses the backend chosen now."
                ));
                context.clone()
            }
        }
    }

    /// The recorded spec holds the text of every directive, so only sources are read again.
    fn work(&self, context: &Context) -> Result<Work> {
        let recorded = serde_json::to_vec(&self.resolved_run_spec).expect("it was JSON");
        let mut spec = RunSpec::from_bytes(&recorded).map_err(refusal)?;
        let mut work = Work::default();
        if let RunSpec::Book(book) = &mut spec
            && !self.source_paths.is_empty()
        {
            let paths: Vec<_> =
                self.source_paths.iter().map(|path| context.in_project(path)).collect();
            let (sources, blobs) = load_sources(&paths)?;
            if sources != book.sources {
                let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
                return Err(Error::usage(format!(
                    "the sources have changed since the run: {}",
                    names.join(", ")
                ))
                .hint("restore them, or write a new book from them with `xsarena run book`"));
            }
            work.blobs = blobs;
            work.provenance.insert("source_paths".into(), json!(self.source_paths));
        }
        work.provenance.insert("directive_digests".into(), json!(self.directive_digests));
        Ok(Work { spec: spec.to_bytes(), ..work })
    }

    /// The original records a flat recipe, which names its directives instead of holding them.
    fn of_the_original(&self, context: &Context, path: &Path) -> Result<(Context, Work)> {
        let text = json!(self.resolved_run_spec).to_string().replace("${", "$${");
        let mut variables = Variables::new(&[], &context.settings)?;
        let mut warnings = Vec::new();
        let (context, order) =
            Recipe::parse(text, path)?.order(context, None, &mut variables, &mut warnings)?;
        warnings.iter().for_each(terminal::warn);
        terminal::note(
            "This is a manifest of the Python XSArena, so the replay uses today's directives.",
        );
        let work = Order { destination: Destination::Caller, ..order }.into_work(&context)?;
        Ok((context, work))
    }

    fn report_changes(&self, context: &Context) {
        if !self.resolved_run_spec.contains_key("kind") {
            return;
        }
        for (source, recorded) in &self.directive_digests {
            let change = match directives::digest(&context.root, source) {
                Ok(now) if now == *recorded => continue,
                Ok(_) if source == "built-in:templates" => {
                    terminal::warn("the built-in prompt templates have changed since the run");
                    continue;
                }
                Ok(_) => "has changed",
                Err(_) => "has gone",
            };
            terminal::warn(format!(
                "{source} {change} since the run; the replay uses the recorded text"
            ));
        }
    }
}
