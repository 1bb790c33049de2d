//! Where a job's text is saved, with whatever it replaces kept.

use std::path::{Path, PathBuf};

use xsarena_authoring::review::Report;
use xsarena_protocol::JobStatus;

use super::{
    held::Held,
    history::{History, Record, State},
    import::{check_pictures, markdown_beside, save_pictures},
    manuscript::{Manuscript, refuse_published},
    proposals::Proposals,
};
use crate::{
    converter::Format,
    error::{Error, Result},
    files,
    project::Project,
    text::shell_word,
};

const MENDED: &str = "Mended by a review";

pub struct Target<'a> {
    path: PathBuf,
    /// The file as it was read, where it is changed in place.
    original: Option<&'a Manuscript>,
    /// Where the text was imported: its pictures go beside the target, and it stays as it is.
    imported: Option<&'a Manuscript>,
}

#[non_exhaustive]
pub struct Saved {
    pub path: PathBuf,
    /// Where the text that was replaced is kept.
    pub previous: Option<PathBuf>,
}

impl<'a> Target<'a> {
    pub fn file(path: &Path) -> Result<Self> {
        refuse_published(path, "write Markdown, then run `xsarena author publish`")?;
        Ok(Self { path: path.into(), original: None, imported: None })
    }

    /// A new file for what is made of `manuscript`.
    pub fn derived(manuscript: &'a Manuscript, out: &Path) -> Result<Self> {
        let imported = Some(manuscript).filter(|manuscript| manuscript.is_imported());
        if imported.is_some() && files::is_same(out, &manuscript.path) {
            return Err(Error::usage(format!("{} is never written to", manuscript.name()))
                .hint("leave out --out, or name a Markdown file"));
        }
        Ok(Self { imported, ..Self::file(out)? })
    }

    /// `out`, or else the manuscript's own file, or Markdown beside one that is not Markdown.
    pub fn of(manuscript: &'a Manuscript, out: Option<&Path>) -> Result<Self> {
        if manuscript.is_imported() {
            return Self::derived(manuscript, out.unwrap_or(&markdown_beside(&manuscript.path)));
        }
        match out.filter(|out| !files::is_same(out, &manuscript.path)) {
            Some(out) => Self::file(out),
            None => Ok(Self {
                path: manuscript.path.clone(),
                original: Some(manuscript),
                imported: None,
            }),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn is_in_place(&self) -> bool {
        self.original.is_some()
    }

    /// Refuses, before any call, a file that cannot or must not be written.
    pub fn check(&self, overwrite: bool) -> Result<()> {
        if let Some(imported) = self.imported {
            if self.path.is_file() && !overwrite {
                let path = self.path.display();
                return Err(Error::usage(format!("{path} already exists")).hint(format!(
                    "give {path} in place of {} to go on with it, or pass --overwrite or --out",
                    imported.name()
                )));
            }
            check_pictures(&imported.pictures, &self.path, overwrite)?;
        }
        files::check_output(&self.path, overwrite || self.original.is_some())
    }

    /// Saves what `job` wrote.
    pub fn save(self, project: &Project, text: &str, job: &JobStatus) -> Result<Saved> {
        let what = match job.kind.as_str() {
            "book" => "Wrote new sections",
            "review" => MENDED,
            "revise" => "Revised",
            "polish" => "Polished",
            "translate" => "Translated",
            _ => "Rewritten",
        };
        self.save_as(project, text, what)
    }

    /// `what` is how the history tells of it.
    pub(crate) fn save_as(self, project: &Project, text: &str, what: &str) -> Result<Saved> {
        let Self { path, original, imported } = self;
        if let Some(imported) = imported {
            save_pictures(&imported.pictures, &path)?;
        }
        let mut previous = None;
        match original {
            None => {
                let _lock = path.is_file().then(|| History::lock(&path)).transpose()?;
                if path.is_file() {
                    let old = files::read_bytes(&path)?;
                    let record = Record::of(what);
                    previous =
                        Some(History::of(&path).keep(&old, text, State::Made, &record)?.before);
                }
                files::write(&path, text)?;
                project.note(format!("wrote {}", path.display()));
            }
            Some(manuscript) if manuscript.text == text => {
                project.note(format!("{} is unchanged", path.display()));
            }
            Some(manuscript) => {
                previous = Some(replace(&path, &manuscript.text, text, what)?);
                project.note(format!("updated {}", path.display()));
            }
        }
        Ok(Saved { path, previous })
    }

    /// Saves a job's text. A review's mends to new text are a change of their own, and so can be
    /// undone without it.
    pub fn save_reviewed(
        self,
        project: &Project,
        text: &str,
        review: Option<&Report>,
        job: &JobStatus,
    ) -> Result<Saved> {
        let is_new = |before: &String| self.original.is_none_or(|it| it.text != *before);
        let Some(before) = unreviewed(text, review).filter(is_new) else {
            return self.save(project, text, job);
        };
        let Saved { path, .. } = self.save(project, &before, job)?;
        let previous = replace(&path, &before, text, MENDED)?;
        Ok(Saved { path, previous: Some(previous) })
    }
}

/// Puts `new` in place of `base`, along with any edits that were saved since, and returns where the
/// previous version is kept.
fn replace(path: &Path, base: &str, new: &str, what: &str) -> Result<PathBuf> {
    let held = Held::take(path)?;
    let Some(merged) = held.with_change(base, new) else {
        Proposals::add(path, [base, new], what, None)?;
        return Err(edited_meanwhile(path));
    };
    Ok(held.put(&merged, &Record::of(what))?.before)
}

pub(crate) fn edited_meanwhile(path: &Path) -> Error {
    let name = path.display();
    let command = format!("xsarena author suggestions {}", shell_word(path));
    Error::failed(format!("{name} was edited in the same place meanwhile, and is left as it is"))
        .hint(format!("the model's changes wait for you in `{command}`"))
}

/// Lets the mends be undone in a book that was written to `path` as `text`. False if there are
/// none, or if the file is not Markdown.
pub fn keep_unreviewed(path: &Path, text: &str, review: Option<&Report>) -> Result<bool> {
    let Some(before) = unreviewed(text, review).filter(|_| Format::of(path).is_none()) else {
        return Ok(false);
    };
    let history = History::of(path);
    let last = history.last().and_then(|change| std::fs::read(change.after).ok());
    if last.as_deref() != Some(text.as_bytes()) {
        history.keep(before.as_bytes(), text, State::Made, &Record::of(MENDED))?;
    }
    Ok(true)
}

fn unreviewed(text: &str, review: Option<&Report>) -> Option<String> {
    review?.before(text).filter(|before| before != text)
}
