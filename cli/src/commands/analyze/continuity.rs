//! `xsarena analyze continuity`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use xsarena_authoring::{Contradiction, Contradictions};
use xsarena_project::{Error, Result, Work, manuscripts::read_manuscript};
use xsarena_prose::analysis::{Book, Finding};

use super::findings::Findings;
use crate::{
    context::Context,
    exit::Exit,
    flags::{JobFlags, ReadingFlags},
    jobs, terminal,
};

#[derive(Args)]
#[command(group = clap::ArgGroup::new("job").multiple(true).requires("deep").args(
    ["context", "concurrency", "priority", "max_cost", "max_tokens", "tier", "overwrite", "dry_run"],
))]
pub(crate) struct Continuity {
    /// The manuscript: Markdown, or anything that `author import` takes
    file: PathBuf,
    /// Also have a model look for contradictions
    #[arg(long)]
    deep: bool,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    job: JobFlags,
}

impl Continuity {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let text = read_manuscript(&context.project, &self.file)?;
        let mut findings = Book::new(&text).continuity();
        let mut details = json!({});
        if self.deep {
            let work = self.reading.options().search(&context.project, &self.file, &text)?;
            let found = contradictions(context, work, &self.job).await?;
            let Some(found) = found else { return Ok(Exit::Done) };
            findings.extend(found.iter().map(finding));
            findings.sort();
            details["contradictions"] = json!(found);
        }
        Ok(Findings::of(&self.file, findings).print(context, details))
    }
}

fn finding(found: &Contradiction) -> Finding {
    let Contradiction { line, quote, other_line, other_quote, explanation } = found;
    let message =
        format!("“{quote}” contradicts line {other_line}, “{other_quote}”: {explanation}");
    Finding::new(*line, "contradiction", message)
}

/// The contradictions that a model finds in a book, each with two quotations that are really in
/// it. `None` is a dry run.
async fn contradictions(
    context: &Context,
    work: Work,
    flags: &JobFlags,
) -> Result<Option<Vec<Contradiction>>> {
    let Some(finished) = jobs::complete(context, work, flags).await? else { return Ok(None) };
    terminal::summary::warn(&finished.status, None);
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
