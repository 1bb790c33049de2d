//! Printing or saving the text of a job on a manuscript.

use std::path::Path;

use xsarena_project::{
    Result, changes,
    jobs::Finished,
    manuscripts::{Manuscript, Saved, Target, unified_diff},
    publishing,
    text::shell_word,
};
use xsarena_prose::needs_reader;

use crate::{context::Context, exit::Exit, flags::JobFlags, terminal};

pub(crate) enum Output<'a> {
    Stdout,
    Saved(Target<'a>),
}

impl<'a> Output<'a> {
    /// Refuses, before any call, a file that cannot or must not be written.
    pub fn to(target: Target<'a>, flags: &JobFlags) -> Result<Self> {
        if !flags.dry_run {
            target.check(flags.overwrite)?;
        }
        Ok(Self::Saved(target))
    }

    pub fn file_or_stdout(out: Option<&Path>, flags: &JobFlags) -> Result<Self> {
        out.map_or(Ok(Self::Stdout), |out| Self::to(Target::file(out)?, flags))
    }

    /// For a text about `book`, which must not take its place.
    pub fn derived_from(book: &Path, out: Option<&Path>, flags: &JobFlags) -> Result<Self> {
        if let Some(out) = out.filter(|_| !flags.dry_run) {
            publishing::check_derived(out, book, flags.overwrite)?;
        }
        Self::file_or_stdout(out, flags)
    }

    /// Delivers a job's output, and prints the findings of its review, or else the difference from
    /// an `original`.
    pub fn deliver(
        self,
        context: &Context,
        finished: Option<Finished>,
        original: Option<&Manuscript>,
    ) -> Result<Exit> {
        let Some(finished) = finished else { return Ok(Exit::Done) };
        let Finished { status, output: text, review, .. } = &finished;
        let mut job = terminal::review::with_job(status, review.as_ref());
        let file = match &self {
            Self::Saved(target) => Some(target.path()),
            Self::Stdout => None,
        };
        terminal::summary::warn(status, file);
        let Saved { path, previous, .. } = match self {
            Self::Saved(target) => {
                target.save_reviewed(&context.project, text, review.as_ref(), status)?
            }
            Self::Stdout if context.global.json => {
                job["output"] = text.as_str().into();
                terminal::json(&job);
                return Ok(Exit::Done);
            }
            Self::Stdout => {
                terminal::document(text);
                if let Some(review) = &review {
                    terminal::note(terminal::review::describe(review, status.id.as_str()));
                }
                return Ok(Exit::Done);
            }
        };
        keep_findings(&path, &finished);
        let diff = original.map(|original| unified_diff(&original.name(), &original.text, text));
        if context.global.json {
            job["out"] = path.to_string_lossy().into();
            job["previous_version"] = previous.as_ref().map(|kept| kept.to_string_lossy()).into();
            job["diff"] = diff.into();
            terminal::json(&job);
        } else if let Some(review) = &review {
            terminal::out(terminal::review::describe(review, &path.to_string_lossy()));
        } else if let Some(diff) = diff {
            terminal::document(&diff);
        }
        if let Some(kept) = previous {
            mention_previous(&kept, &path);
        }
        Ok(Exit::Done)
    }
}

/// Lets the studio show what a job found beside the text. The job's result does not depend on it.
pub(crate) fn keep_findings(file: &Path, finished: &Finished) {
    let is_text = file.is_file() && !needs_reader(&file.to_string_lossy());
    if is_text && let Err(error) = changes::keep_findings(file, finished) {
        terminal::warn(format!("the findings are not kept: {error}"));
    }
}

pub(crate) fn mention_previous(kept: &Path, file: &Path) {
    let kept = kept.display();
    let file = shell_word(file);
    terminal::hint(format!(
        "the previous version is {kept}; `xsarena author undo {file}` brings it back"
    ));
}
