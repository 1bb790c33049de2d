//! `xsarena author publish`.

use std::{
    collections::HashSet,
    ffi::OsStr,
    path::{Path, PathBuf},
};

use clap::{
    Arg, Args, Command,
    builder::{PossibleValue, TypedValueParser},
};
use serde::Deserialize;
use serde_json::json;
use xsarena_project::{
    Error, Result,
    converter::{Edition, Format},
    files,
    manuscripts::Manuscript,
    publishing::{check_derived, check_format, publish},
};
use xsarena_prose::{Document, FrontMatter, PageSize};

use crate::{context::Context, exit::Exit, terminal};

#[derive(Args)]
pub(crate) struct Publish {
    /// The manuscript: Markdown, or anything that `author import` takes
    file: PathBuf,
    /// A file ending in .epub, .pdf, .docx or .html; repeat it for several formats
    #[arg(short, long, value_name = "FILE", required = true)]
    out: Vec<PathBuf>,
    /// The title [default: from the front matter, or the first heading]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The author [default: from the front matter]
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
    /// The language, such as de or pt-BR [default: from the front matter, or the text]
    #[arg(long, value_name = "TAG")]
    language: Option<String>,
    /// A picture for the cover [default: from the front matter]
    #[arg(long, value_name = "FILE")]
    cover: Option<PathBuf>,
    /// The ISBN of this edition [default: from the front matter]
    #[arg(long, value_name = "NUMBER")]
    isbn: Option<String>,
    /// The works that the book cites, in BibTeX or CSL JSON; repeat it for several files [default:
    /// from the front matter]
    #[arg(long, value_name = "FILE")]
    bibliography: Vec<PathBuf>,
    /// The style of citations: a CSL file, or a name such as apa, ieee or chicago-notes [default:
    /// from the front matter, or chicago-author-date]
    #[arg(long, value_name = "STYLE")]
    csl: Option<PathBuf>,
    /// The paper of a PDF or DOCX: a name, or any WxH in inches, mm or cm, such as 148x210mm
    /// [default: from the front matter, or 6x9]
    #[arg(long, value_name = "SIZE", value_parser = PageSizeParser)]
    page_size: Option<PageSize>,
    /// Set the PDF for a printer: mirrored margins, chapters on right-hand pages and no cover
    #[arg(long)]
    print: bool,
    /// Set the DOCX in the manuscript form that agents and editors ask for
    #[arg(long)]
    manuscript: bool,
    /// Replace the output file if it exists
    #[arg(long)]
    overwrite: bool,
}

/// What this command reads of the front matter itself.
#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Paper {
    page_size: Option<String>,
}

/// Takes any size, and offers the commonest to the help and to a shell's completion.
#[derive(Clone)]
struct PageSizeParser;

impl TypedValueParser for PageSizeParser {
    type Value = PageSize;

    fn parse_ref(
        &self,
        command: &Command,
        argument: Option<&Arg>,
        value: &OsStr,
    ) -> Result<PageSize, clap::Error> {
        str::parse::<PageSize>.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let sizes = ["6x9", "5x8", "5.5x8.5", "7x10", "a5", "b5", "a4", "letter"];
        Some(Box::new(sizes.into_iter().map(PossibleValue::new)))
    }
}

impl Publish {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let manuscript = Manuscript::read_to_publish(&context.project, &self.file)?;
        let markdown = files::with_newlines(&manuscript.text);
        let formats =
            self.out.iter().map(|out| self.format(context, out)).collect::<Result<Vec<_>>>()?;
        self.check_forms(&formats)?;
        let papers = formats
            .iter()
            .map(|&format| self.paper(format, &markdown))
            .collect::<Result<Vec<_>>>()?;
        let mut edition = self.edition(context, &manuscript)?;
        let mut shown = HashSet::new();
        let mut written = Vec::new();
        for ((out, format), paper) in self.out.iter().zip(formats).zip(papers) {
            edition.paper = paper;
            let published = publish(&context.project, &self.file, &markdown, format, &edition)?;
            // Most warnings are the same for every format.
            let mut warnings = Vec::new();
            for (line, message) in published.warnings {
                warnings.push(json!({ "line": line, "message": message }));
                if shown.insert((line, message.clone())) {
                    terminal::warn(format!("{}:{line}: {message}", self.file.display()));
                }
            }
            files::write(out, &published.bytes)?;
            written.push(json!({
                "path": out.to_string_lossy(),
                "bytes": published.bytes.len(),
                "title": published.title,
                "language": published.language,
                "warnings": warnings,
            }));
            if !context.global.json {
                terminal::out(out.display());
            }
        }
        if context.global.json {
            terminal::json(&json!({ "files": written }));
        }
        Ok(Exit::Done)
    }

    fn format(&self, context: &Context, out: &Path) -> Result<Format> {
        let format = Format::of(out).ok_or_else(|| {
            Error::usage(format!("the name {} does not say which format to write", out.display()))
                .hint("end it in .epub, .pdf, .docx or .html")
        })?;
        check_format(&context.project, out)?;
        check_derived(out, &self.file, self.overwrite)?;
        Ok(format)
    }

    /// Refuses a flag that would have no effect on any of the files.
    fn check_forms(&self, formats: &[Format]) -> Result<()> {
        let forms =
            [(self.print, "--print", Format::Pdf), (self.manuscript, "--manuscript", Format::Docx)];
        for (is_asked, flag, format) in forms {
            if is_asked && !formats.contains(&format) {
                let ending = format.extension();
                return Err(Error::usage(format!("{flag} is for a .{ending} file"))
                    .hint(format!("add -o book.{ending}, or leave {flag} out")));
            }
        }
        Ok(())
    }

    /// The front matter gives the size of the book, and not that of a manuscript for an agent.
    fn paper(&self, format: Format, markdown: &str) -> Result<PageSize> {
        let is_book = format == Format::Pdf || format == Format::Docx && !self.manuscript;
        if self.page_size.is_some() || !is_book {
            return Ok(self.page_size.unwrap_or_default());
        }
        // Publishing reports a front matter that is not valid.
        let paper: Paper = FrontMatter::read_as(&Document::parse(markdown)).unwrap_or_default();
        let Some(size) = paper.page_size.filter(|size| !size.is_empty()) else {
            return Ok(PageSize::default());
        };
        size.parse().map_err(|advice: String| {
            let file = self.file.display();
            Error::usage(format!("{file}: `page-size: {size}` is not a page size")).hint(advice)
        })
    }

    fn edition(&self, context: &Context, manuscript: &Manuscript) -> Result<Edition> {
        let mut edition = Edition::of(&context.project, manuscript);
        edition.title = self.title.clone();
        edition.author = self.author.clone();
        edition.language = self.language.clone();
        edition.cover = self.cover.as_deref().map(files::read_bytes).transpose()?.map(Into::into);
        if let Some(isbn) = &self.isbn {
            edition.set("isbn", isbn);
        }
        for path in &self.bibliography {
            edition.set_file("bibliography", path)?;
        }
        match &self.csl {
            Some(path) if path.is_file() => edition.set_file("csl", path)?,
            Some(name) => edition.set("csl", &name.to_string_lossy()),
            None => {}
        }
        edition.print = self.print;
        edition.manuscript = self.manuscript;
        Ok(edition)
    }
}
