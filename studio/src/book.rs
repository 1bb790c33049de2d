//! A manuscript, and the files that belong to it by their names.

use std::{
    hash::BuildHasher,
    path::{Path, PathBuf},
};

use foldhash::quality::FixedState;
use xsarena_authoring::deck::Kind;
use xsarena_project::{changes, files, publishing::title_from};
use xsarena_prose::slug;

use crate::{
    fault::{Fault, Result},
    folder::Folder,
};

const SLUG_BYTES: usize = 60;

/// Every path has been admitted, and any of them may be missing as yet.
pub(crate) struct Book<'a> {
    folder: &'a Folder,
    pub path: PathBuf,
    /// `rye` for `rye.md` and for `rye.final.md`.
    pub stem: String,
}

/// What the author wants of a book that has no outline yet.
pub(crate) struct Brief {
    pub subject: String,
    pub wishes: String,
}

impl<'a> Book<'a> {
    /// One that has a manuscript, an outline or a brief.
    pub fn find(folder: &'a Folder, name: impl AsRef<Path>) -> Result<Self> {
        let book = Self::at(folder, name)?;
        if !book.exists()? {
            return Err(Fault::missing(format!("there is no book at {}", book.name())));
        }
        Ok(book)
    }

    /// A place in `books/` that no other has. Its manuscript is called `STEM.ending`.
    pub fn fresh(folder: &'a Folder, title: &str, ending: &str) -> Result<Self> {
        let first = slug(title, SLUG_BYTES);
        let mut stem = first.clone();
        for number in 2.. {
            let is_taken = |ending| Self::at(folder, format!("books/{stem}.{ending}"))?.exists();
            if !is_taken("md")? && !is_taken("final.md")? {
                break;
            }
            stem = format!("{first}-{number}");
        }
        Self::at(folder, format!("books/{stem}.{ending}"))
    }

    pub fn at(folder: &'a Folder, name: impl AsRef<Path>) -> Result<Self> {
        let path = folder.admit_text(name)?;
        Ok(Self { folder, stem: title_from(&path), path })
    }

    pub fn name(&self) -> String {
        self.folder.name(&self.path)
    }

    /// Refuses a book that is not written yet.
    pub fn written(self) -> Result<Self> {
        if !self.path.is_file() {
            return Err(Fault::conflict("the book is not written yet").hint("write it first"));
        }
        Ok(self)
    }

    /// The manuscript's path, for a function that changes its bible and outline along with it.
    pub fn with_companions(self) -> Result<PathBuf> {
        self.bible()?;
        self.outline()?;
        Ok(self.written()?.path)
    }

    /// Beside the manuscript, unless only `outlines/` has one.
    pub fn outline(&self) -> Result<PathBuf> {
        let beside = self.folder.admit_text(self.beside("outline.md"))?;
        let apart = self.folder.root().join(format!("outlines/{}.md", self.stem));
        if beside.exists() || !apart.exists() { Ok(beside) } else { self.folder.admit_text(apart) }
    }

    pub fn bible(&self) -> Result<PathBuf> {
        self.folder.admit_text(changes::bible_path(&self.path))
    }

    /// The bible as a job takes it: none while it is missing or blank.
    pub fn bibles(&self) -> Result<Vec<PathBuf>> {
        let path = self.bible()?;
        Ok(if has_text(&path)? { vec![path] } else { Vec::new() })
    }

    pub fn brief_file(&self) -> Result<PathBuf> {
        self.folder.admit_text(self.beside("brief.md"))
    }

    pub fn brief(&self) -> Result<Brief> {
        let text = text_or_nothing(&self.brief_file()?)?;
        let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
        let (subject, wishes) = first.strip_prefix("# ").map_or(("", &*text), |it| (it, rest));
        Ok(Brief { subject: subject.trim().into(), wishes: wishes.trim().into() })
    }

    /// The editor's letter.
    pub fn letter(&self) -> Result<PathBuf> {
        self.folder.admit_text(self.beside("letter.md"))
    }

    pub fn deck(&self, kind: Kind) -> Result<PathBuf> {
        self.folder.admit(self.beside(&format!("{}.json", kind.name())))
    }

    pub fn sources_folder(&self) -> Result<PathBuf> {
        self.folder.admit(self.beside("sources"))
    }

    /// One by one, since a job that was given the folder would follow the links in it.
    pub fn sources(&self) -> Result<Vec<PathBuf>> {
        let folder = self.sources_folder()?;
        let all = self.folder.files_in(&folder, 1, |_| false);
        Ok(all.filter(|path| xsarena_prose::is_source(&path.to_string_lossy())).collect())
    }

    pub fn beside(&self, ending: &str) -> PathBuf {
        self.path.with_file_name(format!("{}.{ending}", self.stem))
    }

    fn exists(&self) -> Result<bool> {
        Ok(self.path.exists() || self.outline()?.exists() || self.brief_file()?.exists())
    }
}

pub(crate) fn text_or_nothing(path: &Path) -> Result<String> {
    Ok(if path.exists() { files::read_text(path)? } else { String::new() })
}

pub(crate) fn has_text(path: &Path) -> Result<bool> {
    Ok(!text_or_nothing(path)?.trim().is_empty())
}

/// Tells one state of a text from the others. It is reckoned at each save, so it has to be quick.
pub(crate) fn version_of(text: &str) -> String {
    format!("{:x}-{:016x}", text.len(), FixedState::default().hash_one(text))
}
