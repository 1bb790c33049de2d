//! Sets a manuscript as EPUB 3, PDF, DOCX or one HTML file.
//!
//! `read` turns Markdown into a `book`, a tree that can hold text but no markup. Each format is
//! written from that tree alone, so nothing in a manuscript can run in a reader's program.

mod address;
mod book;
mod citations;
mod colours;
mod details;
mod diagram;
mod docx;
mod epub;
mod html;
mod maths;
mod metadata;
#[cfg(feature = "pdf")]
mod pdf;
mod picture;
mod read;
mod spelling;
#[cfg(test)]
mod tests;
mod typography;
mod walk;
mod wording;

use std::fmt;

use serde::Serialize;
pub use xsarena_prose::PageSize;
use xsarena_prose::{
    Structure,
    markdown::{mended, with_typed_paragraphs},
    put,
};

pub use self::{diagram::diagram, maths::MathSetter};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Epub,
    Pdf,
    Docx,
    Html,
}

/// What a caller may set. Each field wins over the manuscript's front matter.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    pub title: Option<String>,
    pub author: Option<String>,
    pub language: Option<String>,
    /// The bytes of a picture.
    pub cover: Option<Vec<u8>>,
    pub page: PageSize,
    /// Sets a PDF for a printer: to be bound, and without its cover.
    pub print: bool,
    /// Sets a DOCX in the manuscript form that agents and editors ask for.
    pub manuscript: bool,
    /// An earlier text of the book. A DOCX shows what differs from it as tracked changes.
    pub changed_from: Option<String>,
    /// Other keys of the front matter with their values, such as `isbn`.
    pub details: Vec<(String, String)>,
    /// The title of a manuscript that has none.
    pub fallback_title: String,
}

/// Gives the bytes of a file that the manuscript names, or the reason why not.
pub type Loader<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

#[derive(Debug)]
pub struct Published {
    pub bytes: Vec<u8>,
    pub title: String,
    pub language: String,
    /// What could not be set as it was written.
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Warning {
    pub line: usize,
    pub message: String,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("it holds no text")]
    Empty,
    #[error("its front matter is not valid: {0}")]
    FrontMatter(String),
    #[error("`{0}` is not a language")]
    Language(String),
    #[error("the cover cannot be used: {0}")]
    Cover(String),
    #[error("line {0} is nested more than {max} levels deep", max = read::MAX_DEPTH)]
    TooDeep(usize),
    #[error("no installed font has the book's script, such as {0}")]
    MissingScript(String),
    #[error("this build cannot make PDF files")]
    NoPdf,
    #[error("{0}")]
    Writing(String),
}

impl Error {
    /// What the user can do about it.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Empty => "check the path",
            Self::FrontMatter(_) => "it is YAML: put a value that holds a colon in quotes",
            Self::Language(_) => "use a tag such as en, de or pt-BR",
            Self::Cover(_) => "use a PNG, JPEG, GIF, WebP or SVG picture",
            Self::TooDeep(_) => "flatten the lists or quotations there",
            Self::MissingScript(_) => {
                "install a font that has it (Debian: fonts-noto, fonts-noto-cjk), or publish as EPUB"
            }
            Self::NoPdf => "install xsarena with its default features, or publish as EPUB",
            Self::Writing(_) => "try another format",
        }
    }

    fn writing(cause: impl fmt::Display) -> Self {
        Self::Writing(cause.to_string())
    }
}

impl Format {
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "epub" => Some(Self::Epub),
            "pdf" => Some(Self::Pdf),
            "docx" => Some(Self::Docx),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }

    /// Refuses a format that this build leaves out.
    pub fn check(self) -> Result<(), Error> {
        if self == Self::Pdf && !cfg!(feature = "pdf") { Err(Error::NoPdf) } else { Ok(()) }
    }
}

pub fn publish(
    markdown: &str,
    format: Format,
    options: &Options,
    load: Loader,
) -> Result<Published, Error> {
    let read = |markdown| {
        let marked = Structure::marked(markdown);
        read::book(&with_typed_paragraphs(&mended(&marked)), format, options, load)
    };
    let (book, mut warnings) = read(markdown)?;
    let bytes = match format {
        Format::Html => html::page(&book).into_bytes(),
        Format::Epub => epub::write(&book)?,
        Format::Docx => {
            let earlier = options.changed_from.as_deref().map(read).transpose()?;
            docx::write(&book, earlier.as_ref().map(|(earlier, _)| earlier), options)?
        }
        #[cfg(feature = "pdf")]
        Format::Pdf => pdf::write(&book, options, markdown, &mut warnings)?,
        #[cfg(not(feature = "pdf"))]
        Format::Pdf => return Err(Error::NoPdf),
    };
    warnings.sort_by_key(|warning| warning.line);
    Ok(Published { bytes, title: book.metadata.title, language: book.metadata.language, warnings })
}
