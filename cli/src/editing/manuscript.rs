//! A text of the author's, and the places where a new version of it can go.

use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use serde_json::json;

use super::history::{History, transplant, unified_diff};
use crate::{
    context::Context,
    error::{Error, Exit, Result},
    files,
    jobs::{Finished, JobFlags},
    terminal,
};

/// These are made by `author publish`, from Markdown.
const PUBLISHED: [&str; 4] = ["epub", "pdf", "docx", "html"];

/// A file as it was read, line endings and all, so that what is not changed stays byte for byte.
pub(super) struct Manuscript {
    pub path: PathBuf,
    pub text: String,
    bytes: Vec<u8>,
}

pub(super) enum Output<'a> {
    Stdout,
    File(PathBuf),
    InPlace(&'a Manuscript),
}

impl Manuscript {
    pub fn read(path: &Path) -> Result<Self> {
        refuse_published(path, "give the Markdown that it was made from")?;
        let bytes = files::read_bytes(path)?;
        Ok(Self { path: path.into(), text: files::decode(&bytes, path)?, bytes })
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// `out`, or else this file.
    pub fn output(&self, out: Option<&Path>, flags: &JobFlags) -> Result<Output<'_>> {
        if let Some(out) = out.filter(|out| !is_same_file(out, &self.path)) {
            return Output::file(out, flags);
        }
        if !flags.dry_run {
            files::check_output(&self.path, true)?;
        }
        Ok(Output::InPlace(self))
    }

    /// Writes `text` in this file's encoding.
    pub fn rewrite(&self, text: &str) -> Result<()> {
        let (encoding, mark) = Encoding::for_bom(&self.bytes).unzip();
        let mut bytes = self.bytes[..mark.unwrap_or(0)].to_vec();
        match encoding {
            Some(encoding) if encoding == UTF_16LE => {
                bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes))
            }
            Some(encoding) if encoding == UTF_16BE => {
                bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes))
            }
            _ => bytes.extend(text.as_bytes()),
        }
        files::write(&self.path, bytes)
    }

    /// Puts `new` in place of what was read, along with any edits that were saved since, and
    /// returns where the previous version is kept.
    fn replace(&self, new: &str, finished: &Finished) -> Result<PathBuf> {
        let now = Self::read(&self.path)?;
        let merged = transplant(&self.text, new, &now.text).ok_or_else(|| {
            Error::failed(format!(
                "{} was edited in the same place meanwhile, and is left as it is",
                self.name()
            ))
            .hint(format!(
                "`xsarena ops jobs export {}` gives the model's version",
                finished.status.id
            ))
        })?;
        let kept = History::of(&self.path).keep(&now.bytes, merged.as_bytes())?;
        now.rewrite(&merged)?;
        Ok(kept)
    }
}

impl Output<'_> {
    /// Refuses, before any call, a file that cannot or must not be written.
    pub fn file(path: &Path, flags: &JobFlags) -> Result<Self> {
        refuse_published(path, "write Markdown, then run `xsarena author publish`")?;
        if !flags.dry_run {
            files::check_output(path, flags.overwrite)?;
        }
        Ok(Self::File(path.into()))
    }

    /// Delivers a job's output. With an `original`, the difference from it is printed.
    pub fn deliver(
        self,
        context: &Context,
        finished: Option<Finished>,
        original: Option<&Manuscript>,
    ) -> Result<Exit> {
        let Some(finished) = finished else { return Ok(Exit::Done) };
        let text = &finished.output;
        let mut job = json!(finished.status);
        let (path, kept) = match self {
            Self::Stdout if context.global.json => {
                job["output"] = text.as_str().into();
                terminal::json(&job);
                return Ok(Exit::Done);
            }
            Self::Stdout => {
                terminal::document(text);
                return Ok(Exit::Done);
            }
            Self::File(path) => {
                let previous = path.is_file().then(|| files::read_bytes(&path)).transpose()?;
                let kept =
                    previous.map(|previous| History::of(&path).keep(&previous, text.as_bytes()));
                let kept = kept.transpose()?;
                files::write(&path, text)?;
                terminal::note(format!("wrote {}", path.display()));
                (path, kept)
            }
            Self::InPlace(manuscript) if manuscript.text == *text => {
                terminal::note(format!("{} is unchanged", manuscript.name()));
                (manuscript.path.clone(), None)
            }
            Self::InPlace(manuscript) => {
                let kept = manuscript.replace(text, &finished)?;
                terminal::note(format!("updated {}", manuscript.name()));
                (manuscript.path.clone(), Some(kept))
            }
        };
        let diff = original.map(|original| unified_diff(&original.name(), &original.text, text));
        if context.global.json {
            job["out"] = path.to_string_lossy().into();
            job["previous_version"] = kept.as_ref().map(|kept| kept.to_string_lossy()).into();
            job["diff"] = diff.into();
            terminal::json(&job);
        } else if let Some(diff) = diff {
            terminal::document(&diff);
        }
        if let Some(kept) = kept {
            let (kept, path) = (kept.display(), path.display());
            terminal::hint(format!(
                "the previous version is {kept}; `xsarena author undo {path}` brings it back"
            ));
        }
        Ok(Exit::Done)
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

fn refuse_published(path: &Path, hint: &str) -> Result<()> {
    let extension = path.extension().unwrap_or_default();
    if PUBLISHED.iter().any(|published| extension.eq_ignore_ascii_case(published)) {
        return Err(Error::usage(format!(
            "{} is not a name for Markdown or plain text",
            path.display()
        ))
        .hint(hint));
    }
    Ok(())
}
