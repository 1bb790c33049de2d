//! `xsarena study`, and the model's part of `xsarena analyze continuity --deep`.

mod drill;
mod render;

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::json;
pub(crate) use xsarena_authoring::Contradiction;
use xsarena_authoring::{
    Contradictions, RunSpec, StudySpec, StudyTask,
    deck::{Deck, Kind},
};
use xsarena_protocol::BlobId;

use self::render::Format;
use crate::{
    context::Context,
    directives::Library,
    error::{Error, Exit, Result},
    files,
    jobs::{self, JobFlags, Work},
    terminal,
    utilities::counted,
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write questions and answers (50 by default)
    Flashcards(Make),
    /// Write multiple-choice questions, with an answer key (20 by default)
    Quiz(Make),
    /// Define the book's terms (40 by default)
    Glossary(Make),
    /// Hide a key term in sentences of the book (30 by default)
    Cloze(Make),
    /// List terms with the sections that use them (100 by default)
    Index(Make),
    /// Practise a deck with spaced repetition
    Drill(drill::Args),
}

#[derive(Args)]
pub(crate) struct Make {
    /// A book or notes, in Markdown or plain text
    file: PathBuf,
    /// How many items to make, spread over the whole book
    #[arg(short = 'n', long, alias = "num", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    /// Write to this file instead of printing; .md, .json or .tsv chooses the format
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The format, whatever the file is called [default: markdown]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    job: JobFlags,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Flashcards(make) => make.run(context, Kind::Flashcards, 50).await,
            Self::Quiz(make) => make.run(context, Kind::Quiz, 20).await,
            Self::Glossary(make) => make.run(context, Kind::Glossary, 40).await,
            Self::Cloze(make) => make.run(context, Kind::Cloze, 30).await,
            Self::Index(make) => make.run(context, Kind::Index, 100).await,
            Self::Drill(args) => args.run(context),
        }
    }
}

impl Make {
    async fn run(self, context: &Context, kind: Kind, usual_count: u32) -> Result<Exit> {
        let text = files::read_text(&self.file)?;
        let format = self.format(context)?;
        if let Some(out) = self.out.as_ref().filter(|_| !self.job.dry_run) {
            if out
                .canonicalize()
                .is_ok_and(|out| self.file.canonicalize().is_ok_and(|book| book == out))
            {
                return Err(Error::usage(format!("{} is the book itself", out.display()))
                    .hint("choose another path with --out"));
            }
            files::check_output(out, self.job.overwrite)?;
        }
        let count = self.count.unwrap_or(usual_count) as usize;
        let work = work(context, &self.file, &text, StudyTask::Deck { kind, count })?;
        let Some(finished) = jobs::complete(context, work, &self.job).await? else {
            return Ok(Exit::Done);
        };
        let deck = Deck::from_json(&finished.output).map_err(Error::failed)?;
        let made = deck.items.len();
        if made < count {
            terminal::warn(format!(
                "made {made} of {count} items: the text or the model gave no more that were sound \
                 and different"
            ));
        }
        let Some(out) = &self.out else {
            terminal::document(&format.render(&deck));
            return Ok(Exit::Done);
        };
        files::write(out, format.render(&deck))?;
        if context.global.json {
            let out = out.display().to_string();
            terminal::json(&json!({ "out": out, "items": made, "job": finished.status }));
        } else {
            terminal::out(format!("Wrote {} to {}", counted(made, "item"), out.display()));
        }
        Ok(Exit::Done)
    }

    fn format(&self, context: &Context) -> Result<Format> {
        match (&self.out, self.format) {
            (None, None | Some(Format::Json)) if context.global.json => Ok(Format::Json),
            (None, Some(_)) if context.global.json => {
                Err(Error::usage("--json and --format ask for different output")
                    .hint("leave one out, or add --out FILE"))
            }
            (_, Some(format)) => Ok(format),
            (None, None) => Ok(Format::Markdown),
            (Some(out), None) => Format::of(out).ok_or_else(|| {
                Error::usage(format!("cannot tell the format of {} from its name", out.display()))
                    .hint("end it in .md, .json or .tsv, or pass --format")
            }),
        }
    }
}

/// The contradictions that a model finds in `text`, each with two quotations that are really in
/// it. `None` is a dry run.
pub(crate) async fn contradictions(
    context: &Context,
    path: &Path,
    text: &str,
    flags: &JobFlags,
) -> Result<Option<Vec<Contradiction>>> {
    let work = work(context, path, text, StudyTask::Contradictions)?;
    let Some(finished) = jobs::complete(context, work, flags).await? else { return Ok(None) };
    let Contradictions { found, passages, unchecked } =
        serde_json::from_str(&finished.output).map_err(Error::failed)?;
    let gap = format!("the model gave no readable answer on {unchecked} of {passages} passages");
    if unchecked == passages {
        return Err(Error::failed(gap).hint("try another model, with --overwrite to ask afresh"));
    } else if unchecked > 0 {
        terminal::warn(gap);
    }
    Ok(Some(found))
}

fn work(context: &Context, path: &Path, text: &str, task: StudyTask) -> Result<Work> {
    if text.trim().is_empty() {
        return Err(Error::usage(format!("{} is empty", path.display()))
            .hint("give a book or notes in Markdown"));
    }
    let mut library = Library::new(&context.root);
    let templates = library.templates()?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let book = BlobId::of(text.as_bytes());
    Ok(Work {
        blobs: [(book.clone(), text.to_owned().into())].into(),
        spec: RunSpec::Study(StudySpec { task, book, name, templates }).to_bytes(),
        provenance: [("directive_digests".into(), json!(library.digests))].into_iter().collect(),
        ..Work::default()
    })
}
