//! An author's manuscript as Markdown, from DOCX, EPUB, HTML, plain text or several files.
//!
//! `docx`, `epub` and `html` read their formats into `content`. `tidy` and `title_page` find what
//! its layout means, `markdown` and `inline` write it, and `plain` gives it as a source's text.
//! `text` reads plain text, and `folder` joins files.

mod content;
mod docx;
pub(crate) mod element;
mod epub;
mod folder;
mod html;
mod inline;
mod markdown;
mod numbers;
mod package;
mod plain;
mod report;
#[cfg(test)]
mod tests;
mod tex;
mod text;
mod tidy;
mod title_page;

use std::mem::take;

use xsarena_prose::{Document, Structure, detect_language, language_tag, primary_language};

pub(crate) use self::content::Content;
pub use self::report::Report;
use self::{
    content::{About, Block, Kind, Piece},
    tidy::Extent,
};
use crate::{
    fault::{Fault, SourceError, decode},
    publish::Loader,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Markdown,
    Text,
    Docx,
    Epub,
    Html,
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// Of plain text, Markdown and HTML, such as `windows-1252`.
    pub encoding: Option<String>,
    /// The folder that the Markdown looks for its pictures in.
    pub pictures: String,
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Imported {
    pub markdown: String,
    pub pictures: Vec<Picture>,
    pub report: Report,
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Picture {
    /// Relative to the Markdown.
    pub path: String,
    pub bytes: Vec<u8>,
}

impl Default for Options {
    fn default() -> Self {
        Self { encoding: None, pictures: "media".into() }
    }
}

impl Format {
    /// By the extension of a file's name.
    pub fn of(name: &str) -> Option<Self> {
        Some(match extension(name).as_str() {
            "md" | "markdown" | "qmd" => Self::Markdown,
            "txt" | "text" => Self::Text,
            "docx" | "docm" | "dotx" => Self::Docx,
            "epub" => Self::Epub,
            "html" | "htm" | "xhtml" => Self::Html,
            _ => return None,
        })
    }
}

/// One file, or the chapters that it lists if it is a `SUMMARY.md`. `load` gives it and the files
/// that it names, by paths with `/` that are relative to the same folder as `path`.
pub fn file(path: &str, options: &Options, load: Loader) -> Result<Imported, SourceError> {
    let mut importer = Importer::new(options, load);
    let (mut about, mut text) = importer.one_file(path, Extent::Book)?;
    if path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case("summary.md")) {
        let entries = folder::of_summary(path, &text, &mut about);
        if folder::lists_files(&entries) {
            text = importer.join(&entries)?;
            about = importer.described_by_mdbook(path, about);
            return importer.finish(about, text).map_err(|fault| fault.of(path));
        }
        about = About::default();
    }
    let text = importer.with_own_pictures(path, &text).map_err(|fault| fault.of(path))?;
    importer.finish(about, Structure::marked(&text).into_owned()).map_err(|fault| fault.of(path))
}

/// The folder called `name`, which has these files, at any depth.
pub fn folder(
    name: &str,
    paths: &[String],
    options: &Options,
    load: Loader,
) -> Result<Imported, SourceError> {
    if let Some(summary) = ["SUMMARY.md", "src/SUMMARY.md"]
        .into_iter()
        .find(|summary| paths.iter().any(|path| path == summary))
    {
        return file(summary, options, load);
    }
    let mut importer = Importer::new(options, load);
    let mut chapters = Vec::new();
    for path in paths {
        let is_picture =
            ["png", "jpg", "jpeg", "gif", "svg", "webp", "css"].contains(&extension(path).as_str());
        if Format::of(path).is_some() && !path.to_lowercase().starts_with("readme.") {
            chapters.push(path.as_str());
        } else if !is_picture {
            importer.content.remarks.omit(format!("{path}, which is no chapter"));
        }
    }
    let text = importer.join(&folder::of_files(&chapters))?;
    let about = take(&mut importer.content.about);
    importer.finish(about, text).map_err(|fault| fault.of(name))
}

/// The text of a DOCX, an EPUB or a web page, without its pictures.
pub(crate) fn content(
    format: Format,
    bytes: &[u8],
    encoding: Option<&str>,
) -> Result<Content, Fault> {
    let mut content = Content::default();
    read(format, "", bytes, encoding, &|_| Err(String::new()), &mut content)?;
    Ok(content)
}

fn read(
    format: Format,
    path: &str,
    bytes: &[u8],
    encoding: Option<&str>,
    load: Loader,
    content: &mut Content,
) -> Result<(), Fault> {
    match format {
        Format::Docx => docx::read(bytes, content),
        Format::Epub => epub::read(bytes, content),
        _ => html::read(path, bytes, encoding, &mut |path| Ok(load(path).ok()), content),
    }
}

pub(crate) fn extension(name: &str) -> String {
    std::path::Path::new(name)
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}

/// The name of a format that would be taken for text, or for a damaged file.
pub(crate) fn unsupported(name: &str, bytes: &[u8]) -> Option<Fault> {
    Some(Fault::Unsupported(match extension(name).as_str() {
        _ if bytes.starts_with(b"{\\rtf") => "RTF",
        "doc" => "Word 97-2003",
        "odt" | "fodt" => "OpenDocument",
        "pages" => "Pages",
        "scrivx" => "a Scrivener project",
        "mobi" | "azw" | "azw3" => "Kindle",
        _ => return None,
    }))
}

struct Importer<'a> {
    options: &'a Options,
    load: Loader<'a>,
    /// Its pictures and remarks gather over all files.
    content: Content,
    equations: usize,
}

impl<'a> Importer<'a> {
    fn new(options: &'a Options, load: Loader<'a>) -> Self {
        let mut content = Content::default();
        content.pictures.folder = Some(options.pictures.clone());
        Self { options, load, content, equations: 0 }
    }

    /// One file as Markdown, and what it says of itself outside its text.
    fn one_file(&mut self, path: &str, extent: Extent) -> Result<(About, String), SourceError> {
        let book = take(&mut self.content.about);
        let text = self.markdown(path, extent).map_err(|fault| fault.of(path))?;
        Ok((std::mem::replace(&mut self.content.about, book), text))
    }

    fn markdown(&mut self, path: &str, extent: Extent) -> Result<String, Fault> {
        let bytes = (self.load)(path).map_err(Fault::Missing)?;
        let encoding = self.options.encoding.as_deref();
        if let Some(fault) = unsupported(path, &bytes) {
            return Err(fault);
        }
        let format = match Format::of(path) {
            _ if bytes.is_empty() => return Ok(String::new()),
            _ if bytes.starts_with(b"%PDF") => {
                return Err(Fault::Unsupported("PDF, which serves only as a source"));
            }
            Some(Format::Markdown) => return decode(&bytes, encoding),
            Some(Format::Text) | None => {
                return Ok(text::markdown(&decode(&bytes, encoding)?, &mut self.content));
            }
            Some(format) => format,
        };
        self.content.pictures.next_file();
        read(format, path, &bytes, encoding, self.load, &mut self.content)?;
        tidy::tidy(&mut self.content, extent);
        let text = markdown::body(&self.content);
        let blocks = take(&mut self.content.blocks);
        let notes = take(&mut self.content.notes);
        self.equations += blocks.iter().chain(notes.iter().flatten()).map(equations).sum::<usize>();
        Ok(text)
    }

    /// With the title and authors of the `book.toml` that stands above `summary`.
    fn described_by_mdbook(&self, summary: &str, mut about: About) -> About {
        let settings = (self.load)(&package::resolve(summary, "../book.toml")).unwrap_or_default();
        for line in String::from_utf8_lossy(&settings)
            .lines()
            .skip_while(|line| line.trim() != "[book]")
            .skip(1)
            .take_while(|line| !line.starts_with('['))
        {
            let Some((key, value)) = line.split_once('=') else { continue };
            let mut strings = value.split('"').skip(1).step_by(2).map(String::from);
            match key.trim() {
                "title" => about.title = strings.next(),
                "authors" => about.authors = strings.collect(),
                "language" => about.language = strings.next(),
                _ => {}
            }
        }
        about
    }

    fn finish(self, mut about: About, text: String) -> Result<Imported, Fault> {
        if text.trim().is_empty() {
            return Err(Fault::Empty);
        }
        // Programs write down the language of their menus, whatever that of the text.
        let language = about.language.take().and_then(|written| language_tag(&written));
        about.language = language.filter(|tag| {
            detect_language(&text).is_some_and(|found| found == primary_language(tag))
        });
        let has_own = Document::parse(&text).front_matter.is_some();
        let markdown = if has_own { text } else { markdown::front_matter(&about) + &text };
        let report = Report::of(&markdown, self.equations, &self.content.remarks);
        Ok(Imported { markdown, pictures: self.content.pictures.found, report })
    }
}

fn equations(block: &Block) -> usize {
    let cells = if let Kind::Table(rows) = &block.kind { &rows[..] } else { &[] };
    let pieces = block.pieces.iter().chain(cells.iter().flatten().flat_map(|cell| &cell.pieces));
    pieces.filter(|piece| matches!(piece, Piece::Math { .. })).count()
}
