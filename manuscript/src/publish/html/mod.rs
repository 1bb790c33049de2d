//! One HTML file, and the markup that EPUB shares with it. All of it is also well-formed XML.
//!
//! This file writes the pages and chapters, `blocks` what they hold, and `spans` the text.

mod blocks;
mod spans;

use base64::{Engine, prelude::BASE64_STANDARD};
use quick_xml::escape::escape;

use super::{
    book::{Anchor, Book, Chapter, Heading, Matter, Role},
    maths,
    metadata::Genre,
    picture::Picture,
    put,
};

/// For EPUB and the web alike.
pub(super) fn book_style() -> String {
    [include_str!("book.css"), maths::CSS].concat()
}

pub(super) fn page(book: &Book) -> String {
    let metadata = &book.metadata;
    let mut html = Markup::new(book, Medium::Page);
    put!(
        html.out,
        "<!DOCTYPE html>\n<html {}>\n<head>\n<meta charset=\"utf-8\"/>\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'\"/>\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n\
         <title>{}</title>\n",
        html.language_attributes(),
        escape(&metadata.title),
    );
    for author in &metadata.authors {
        put!(html.out, "<meta name=\"author\" content=\"{}\"/>\n", escape(author));
    }
    if let Some(description) = &metadata.description {
        put!(html.out, "<meta name=\"description\" content=\"{}\"/>\n", escape(description));
    }
    put!(html.out, "<style>\n{}{}", book_style(), include_str!("page.css"));
    #[cfg(feature = "pdf")]
    html.out.extend(maths_font(book));
    html.out.push_str("</style>\n</head>\n");
    put!(html.out, "<body class=\"{}\">\n", html.design());
    if let Some(cover) = &metadata.cover {
        html.cover(&data_url(cover));
    }
    html.title_page();
    let opening = book.opening_pages();
    (0..opening).for_each(|chapter| html.chapter(chapter));
    if book.has_contents() {
        html.contents();
    }
    html.out.push_str("<main>\n");
    (opening..book.chapters.len()).for_each(|chapter| html.chapter(chapter));
    html.out + "</main>\n</body>\n</html>\n"
}

/// The CSS that embeds the PDF's font for formulas, if the book displays any. Without such a font a
/// browser cannot stretch a bracket, and many systems have none.
#[cfg(feature = "pdf")]
fn maths_font(book: &Book) -> Option<String> {
    let mut blocks = book.chapters.iter().flat_map(|chapter| &chapter.blocks);
    blocks.find(|block| matches!(block, super::book::Block::Equation { .. }))?;
    let is_wanted = |font: &&[u8]| memchr::memmem::find(font, b"NewCMMath-Book").is_some();
    let font = typst_assets::fonts().find(is_wanted)?;
    Some(format!(
        "@font-face {{ font-family: Formulas; src: url(data:font/otf;base64,{}); }}\n\
         math {{ font-family: Formulas, math; }}\n",
        BASE64_STANDARD.encode(font)
    ))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Medium {
    Page,
    /// A file for each chapter and picture.
    Epub,
}

pub(super) fn chapter_file(chapter: usize) -> String {
    format!("chapter-{}.xhtml", chapter + 1)
}

pub(super) fn picture_file(book: &Book, picture: usize) -> String {
    format!("picture-{}.{}", picture + 1, book.pictures[picture].kind)
}

/// EPUB's word for a chapter of this kind, and the role that a screen reader announces.
fn semantics(chapter: &Chapter) -> (&'static str, Option<&'static str>) {
    let with_role = |name| (name, Some(name));
    match chapter.role {
        Role::Copyright => ("copyright-page", None),
        Role::Dedication => with_role("dedication"),
        Role::Epigraph => ("epigraph", None),
        Role::Foreword => with_role("foreword"),
        Role::Preface => with_role("preface"),
        Role::Introduction => with_role("introduction"),
        Role::Prologue => with_role("prologue"),
        Role::Part => with_role("part"),
        Role::Chapter if chapter.heading.is_some() => with_role("chapter"),
        Role::Epilogue => with_role("epilogue"),
        Role::Afterword => with_role("afterword"),
        Role::Appendix => with_role("appendix"),
        Role::Acknowledgements => with_role("acknowledgments"),
        Role::Glossary => with_role("glossary"),
        Role::Bibliography => with_role("bibliography"),
        Role::Index => with_role("index"),
        Role::Chapter | Role::Other => (matter(chapter), None),
    }
}

fn matter(chapter: &Chapter) -> &'static str {
    match chapter.matter {
        Matter::Front => "frontmatter",
        Matter::Body => "bodymatter",
        Matter::Back => "backmatter",
    }
}

pub(super) struct Markup<'a> {
    pub out: String,
    /// Whether a formula has been written.
    pub has_maths: bool,
    /// Whether a picture has been written that has no description.
    pub has_undescribed: bool,
    book: &'a Book,
    medium: Medium,
    /// The chapter that is being written.
    current: Option<usize>,
}

impl<'a> Markup<'a> {
    pub fn new(book: &'a Book, medium: Medium) -> Self {
        Self {
            out: String::new(),
            has_maths: false,
            has_undescribed: false,
            book,
            medium,
            current: None,
        }
    }

    pub fn language_attributes(&self) -> String {
        let direction = if self.book.metadata.is_right_to_left() { "rtl" } else { "ltr" };
        format!("lang=\"{}\" dir=\"{direction}\"", self.book.metadata.language)
    }

    /// The class of the body.
    pub fn design(&self) -> &'static str {
        match self.book.metadata.genre {
            Genre::Novel => "novel",
            Genre::Textbook => "textbook",
        }
    }

    pub fn cover(&mut self, source: &str) {
        let title = escape(&self.book.metadata.title);
        let kind = self.epub_type("cover");
        put!(
            self.out,
            "<div class=\"cover\"{kind}><img src=\"{source}\" alt=\"{title}\" role=\"doc-cover\"/></div>\n"
        );
    }

    pub fn title_page(&mut self) {
        let metadata = &self.book.metadata;
        let kind = self.epub_type("titlepage");
        put!(
            self.out,
            "<header class=\"title-page\"{kind}>\n<h1>{}</h1>\n",
            escape(&metadata.title)
        );
        let lines = [
            ("subtitle", metadata.subtitle.as_slice()),
            ("series", metadata.series.as_slice()),
            ("author", &metadata.authors),
            ("publisher", metadata.publisher.as_slice()),
        ];
        for (class, texts) in lines {
            for text in texts {
                put!(self.out, "<p class=\"{class}\">{}</p>\n", escape(text));
            }
        }
        self.out.push_str("</header>\n");
    }

    pub fn contents(&mut self) {
        self.current = None;
        let title = escape(self.book.metadata.contents_title());
        put!(self.out, "<nav class=\"contents\" role=\"doc-toc\">\n<h2>{title}</h2>\n<ol>\n");
        let entries: Vec<_> = self.book.contents().collect();
        for group in entries.chunk_by(|_, (next, _)| next.in_part) {
            let (first, heading) = group[0];
            let class = if first.role == Role::Part { " class=\"part\"" } else { "" };
            self.entry(heading, class, |html| {
                html.section_entries(first);
                for (chapter, heading) in &group[1..] {
                    html.entry(heading, "", |html| html.section_entries(chapter));
                }
            });
        }
        self.out.push_str("</ol>\n</nav>\n");
    }

    pub fn chapter(&mut self, index: usize) {
        self.current = Some(index);
        let chapter = &self.book.chapters[index];
        let (name, role) = semantics(chapter);
        let role = role.map(|role| format!(" role=\"doc-{role}\"")).unwrap_or_default();
        put!(self.out, "<section class=\"division {name}\"{role}{}>\n", self.epub_type(name));
        chapter.heading.iter().for_each(|heading| self.heading(heading));
        self.blocks(&chapter.blocks);
        if !chapter.notes.is_empty() {
            self.out.push_str("<div class=\"notes\">\n");
            chapter.notes.clone().for_each(|note| self.note(note));
            self.out.push_str("</div>\n");
        }
        self.out.push_str("</section>\n");
    }

    pub fn address(&self, anchor: Anchor) -> String {
        let file = self.file(self.book.anchor_chapters[anchor]);
        format!("{file}#{}", self.book.anchor_names[anchor])
    }

    /// Some readers know a footnote only by a link that names no file.
    fn file(&self, chapter: usize) -> String {
        let elsewhere = self.medium == Medium::Epub && self.current != Some(chapter);
        if elsewhere { chapter_file(chapter) } else { String::new() }
    }

    /// The attribute, or nothing.
    fn id(&self, anchor: Option<Anchor>) -> String {
        anchor.map(|it| format!(" id=\"{}\"", self.book.anchor_names[it])).unwrap_or_default()
    }

    /// The attribute, or nothing.
    fn epub_type(&self, name: &str) -> String {
        if self.medium == Medium::Epub { format!(" epub:type=\"{name}\"") } else { String::new() }
    }

    fn section_entries(&mut self, chapter: &Chapter) {
        for section in chapter.sections() {
            self.entry(section, " class=\"section\"", |_| {});
        }
    }

    fn entry(&mut self, heading: &Heading, class: &str, inner: impl FnOnce(&mut Self)) {
        let address = self.address(heading.id);
        put!(self.out, "<li{class}><a href=\"{address}\">{}</a>", escape(&heading.text));
        let start = self.out.len();
        inner(self);
        if self.out.len() > start {
            self.out.insert_str(start, "<ol>\n");
            self.out.push_str("</ol>");
        }
        self.out.push_str("</li>\n");
    }

    fn note(&mut self, note: usize) {
        let number = note + 1;
        let kind = self.epub_type("footnote");
        put!(
            self.out,
            "<aside id=\"note-{number}\" role=\"doc-footnote\"{kind}>\
             <a class=\"number\" href=\"#mark-{number}\" role=\"doc-backlink\">{number}</a>"
        );
        self.blocks(&self.book.notes[note]);
        self.out.push_str("</aside>\n");
    }

    /// Its level shows its place in the whole book, and its class how it looks.
    fn heading(&mut self, heading: &Heading) {
        let in_part = self.current.is_some_and(|chapter| self.book.chapters[chapter].in_part);
        let level = (heading.rank + 1 + usize::from(in_part)).min(6);
        put!(
            self.out,
            "<h{level}{} class=\"rank-{}\">",
            self.id(Some(heading.id)),
            heading.rank.min(4)
        );
        if let Some(label) = &heading.label {
            let class = if heading.rank == 1 { "label" } else { "count" };
            put!(self.out, "<span class=\"{class}\">{}</span> ", escape(label));
        }
        self.spans(&heading.spans);
        put!(self.out, "</h{level}>\n");
    }

    fn element(&mut self, name: &str, attributes: &str, content: impl FnOnce(&mut Self)) {
        put!(self.out, "<{name}{attributes}>");
        content(self);
        put!(self.out, "</{name}>");
    }
}

fn data_url(picture: &Picture) -> String {
    format!("data:{};base64,{}", picture.media_type(), BASE64_STANDARD.encode(&picture.bytes))
}
