//! Finding the project's books, and measuring each only when it has changed.

use std::{
    collections::{BTreeSet, HashMap},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::SystemTime,
};

use serde::Serialize;
use utoipa::ToSchema;
use xsarena_project::is_sample_outline;
use xsarena_prose::{FrontMatter, Role, Structure, markdown::Lines, word_count};

use crate::{
    book::{Book, text_or_nothing, version_of},
    fault::Result,
    folder::{Folder, ending},
};

const DEPTH: usize = 4;
const OTHER_FOLDERS: [&str; 7] =
    ["directives", "recipes", "sources", "published", "node_modules", "target", "__pycache__"];
const OTHER_FILES: [&str; 5] = ["readme", "license", "changelog", "contributing", "bible"];
const COMPANIONS: [&str; 4] = [".bible", "-bible", ".letter", ".answer"];

/// A text, measured.
#[derive(Clone, Default, Serialize, ToSchema)]
pub(crate) struct Survey {
    /// Changes whenever the text does.
    pub version: String,
    pub title: Option<String>,
    pub authors: Vec<String>,
    /// The picture that the front matter names.
    pub cover: Option<String>,
    pub language: Option<String>,
    pub words: usize,
    pub contents: Vec<Entry>,
    /// Whether it is the outline that a new project comes with.
    #[serde(skip)]
    pub is_sample: bool,
}

/// A part, a chapter, or front or back matter.
#[derive(Clone, Serialize, ToSchema)]
pub(crate) struct Entry {
    title: String,
    /// From 1.
    line: usize,
    words: usize,
    is_part: bool,
    /// What the book calls a chapter; null for anything else.
    pub chapter: Option<u32>,
    part: Option<u32>,
    sections: Vec<Section>,
}

#[derive(Clone, Serialize, ToSchema)]
struct Section {
    title: String,
    line: usize,
}

/// Any save changes one of these.
#[derive(Default, PartialEq)]
struct Stamp {
    modified: Option<SystemTime>,
    bytes: u64,
    inode: u64,
}

#[derive(Default)]
pub(crate) struct Surveys(Mutex<HashMap<PathBuf, (Stamp, Arc<Survey>)>>);

impl Surveys {
    /// The manuscript's, or else the outline's, the subject, or the file's name.
    pub fn title_of(&self, book: &Book) -> Result<String> {
        for path in [book.path.clone(), book.outline()?] {
            if let Some(title) = &self.of(&path)?.title {
                return Ok(title.clone());
            }
        }
        let subject = book.brief()?.subject;
        Ok(if subject.is_empty() { book.stem.replace(['-', '_'], " ") } else { subject })
    }

    /// A missing file is an empty text.
    pub fn of(&self, path: &Path) -> Result<Arc<Survey>> {
        let stamp = path.metadata().map(|file| Stamp {
            modified: file.modified().ok(),
            bytes: file.len(),
            inode: file.ino(),
        });
        let stamp = stamp.unwrap_or_default();
        let known = || self.0.lock().expect("no holder panics");
        if let Some((_, survey)) = known().get(path).filter(|(then, _)| *then == stamp) {
            return Ok(survey.clone());
        }
        let survey = Arc::new(Survey::of(&text_or_nothing(path)?));
        known().insert(path.into(), (stamp, survey.clone()));
        Ok(survey)
    }
}

impl Survey {
    fn of(text: &str) -> Self {
        let (document, structure) = Structure::read(text);
        let front = FrontMatter::read(&document).unwrap_or_default();
        let mut lines = Lines::new(text);
        let mut contents = Vec::new();
        for division in &structure.divisions {
            let line = lines.at(division.heading.range.start);
            let headings = division.sections.iter().map(|section| &section.heading);
            let sections = headings
                .map(|it| Section { title: it.name().into(), line: lines.at(it.range.start) });
            contents.push(Entry {
                title: division.heading.name().into(),
                line,
                words: word_count(&text[division.range.clone()]),
                is_part: division.role == Role::Part,
                chapter: division.number.filter(|_| division.role == Role::Chapter),
                part: division.part,
                sections: sections.collect(),
            });
        }
        let start = document.front_matter.as_ref().map_or(0, |range| range.end);
        let end = structure.divisions.first().map_or(text.len(), |first| first.range.start);
        let opening = word_count(text.get(start..end).unwrap_or_default());
        Self {
            version: version_of(text),
            title: structure.title,
            authors: front.authors(),
            cover: front.cover,
            language: front.language,
            words: opening + contents.iter().map(|entry| entry.words).sum::<usize>(),
            contents,
            is_sample: is_sample_outline(text),
        }
    }
}

/// Where each book's manuscript is, or will be.
pub(crate) fn manuscripts(folder: &Folder) -> BTreeSet<PathBuf> {
    let enters = |name: &str| !OTHER_FOLDERS.contains(&name) && !name.ends_with(".sources");
    let files = folder.files_in(folder.root(), DEPTH, enters);
    let texts = files.filter(|path| matches!(ending(path).as_str(), "md" | "markdown"));
    texts.filter_map(|path| manuscript_for(folder.root(), path)).collect()
}

/// Whether `STEM.md` is a README or the like, or one of a book's other texts.
pub(crate) fn names_no_book(stem: &str) -> bool {
    let stem = stem.to_lowercase();
    OTHER_FILES.contains(&stem.as_str()) || COMPANIONS.iter().any(|it| stem.ends_with(it))
}

/// An outline or a brief stands for the book that is written from it.
fn manuscript_for(root: &Path, path: PathBuf) -> Option<PathBuf> {
    let stem = path.file_stem()?.to_str()?;
    if names_no_book(stem) {
        return None;
    }
    let (place, stem) = match stem.strip_suffix(".outline").or(stem.strip_suffix(".brief")) {
        Some(stem) => (path.with_file_name(""), stem),
        None if path.parent()? == root.join("outlines") => (root.join("books"), stem),
        None => return Some(path),
    };
    let plain = place.join(format!("{stem}.md"));
    Some(if plain.exists() { plain } else { place.join(format!("{stem}.final.md")) })
}
