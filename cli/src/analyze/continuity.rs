//! `xsarena analyze continuity`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use xsarena_manuscript::analysis::{Book, Finding};

use super::findings::Findings;
use crate::{
    context::Context,
    error::{Exit, Result},
    jobs::JobFlags,
    publishing::read_manuscript,
    study::{Contradiction, contradictions},
};

#[derive(Args)]
#[command(group = clap::ArgGroup::new("job").multiple(true).requires("deep").args(
    ["concurrency", "priority", "max_cost", "max_tokens", "overwrite", "dry_run"],
))]
pub(crate) struct Continuity {
    /// The manuscript, in Markdown
    file: PathBuf,
    /// Also have a model look for contradictions
    #[arg(long)]
    deep: bool,
    #[command(flatten)]
    job: JobFlags,
}

impl Continuity {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let text = read_manuscript(&self.file)?;
        let mut findings = Book::new(&text).continuity();
        let mut details = json!({});
        if self.deep {
            let found = contradictions(context, &self.file, &text, &self.job).await?;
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
