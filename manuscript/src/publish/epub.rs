//! EPUB 3, with the older table of contents that some readers still need.

use std::sync::LazyLock;

use quick_xml::escape::escape;
use rbook::{
    Epub,
    ebook::{metadata::TitleKind, spine::PageDirection, toc::TocEntryKind},
    epub::{
        EpubChapter, EpubEditor, manifest::DetachedEpubManifestEntry,
        metadata::DetachedEpubMetaEntry as Meta,
    },
};
use regex::Regex;
use sha2::{Digest, Sha256};

use super::{
    Error,
    book::{Book, Matter, Role},
    html::{self, Markup, Medium, chapter_file, picture_file},
    metadata::Metadata,
    put,
};

/// Harder packing takes twice as long, and saves a few percent.
const COMPRESSION: u8 = 3;

/// Writes the pages, and notes what a shop is to say of their accessibility.
struct Pages<'a> {
    book: &'a Book,
    has_maths: bool,
    has_undescribed: bool,
}

pub(super) fn write(book: &Book) -> Result<Vec<u8>, Error> {
    let metadata = &book.metadata;
    let mut epub = described(book).resource(("book.css", html::book_style().into_bytes()));
    for (index, picture) in book.pictures.iter().enumerate() {
        epub = epub.resource((picture_file(book, index), picture.bytes.clone()));
    }
    let mut pages = Pages { book, has_maths: false, has_undescribed: false };
    if let Some(cover) = &metadata.cover {
        let file = format!("cover.{}", cover.kind);
        let page = pages.page("cover.xhtml", None, |html| html.cover(&file));
        epub = epub.cover_image((file, cover.bytes.clone())).chapter(page);
    }
    let title_page = pages.page("title.xhtml", Some(&metadata.title), Markup::title_page);
    epub = epub.chapter(title_page.kind(TocEntryKind::TitlePage));
    let opening = book.opening_pages();
    for index in 0..opening {
        epub = epub.chapter(pages.chapter(index));
    }
    if book.has_contents() {
        let page = pages.page("contents.xhtml", Some(metadata.contents_title()), Markup::contents);
        epub = epub.chapter(page.kind(TocEntryKind::Toc));
    }
    let start = book.chapters.iter().position(|chapter| chapter.matter == Matter::Body);
    let rest: Vec<_> = (opening..book.chapters.len()).collect();
    for group in rest.chunk_by(|_, &next| book.chapters[next].in_part) {
        let mut first = pages.chapter(group[0]);
        if start.is_some_and(|start| group.contains(&start)) {
            first = first.kind(TocEntryKind::BodyMatter);
        }
        let chapters: Vec<_> = group[1..].iter().map(|&index| pages.chapter(index)).collect();
        epub = epub.chapter(first.children(chapters));
    }
    for (property, value) in pages.accessibility() {
        epub = epub.meta(Meta::meta(format!("schema:{property}")).value(value));
    }
    epub.write().compression(COMPRESSION).to_vec().map_err(Error::writing)
}

fn described(book: &Book) -> EpubEditor<'static> {
    let metadata = &book.metadata;
    let isbn = metadata.isbn.as_ref().map(|isbn| isbn.replace(|c: char| !c.is_alphanumeric(), ""));
    let identifier = match isbn {
        // ONIX's codes for an ISBN of thirteen digits, and of ten.
        Some(isbn) => Meta::identifier(format!("urn:isbn:{isbn}"))
            .scheme("onix:codelist5", if isbn.len() == 13 { "15" } else { "02" }),
        None => Meta::identifier(identifier(book)),
    };
    let mut epub = Epub::builder()
        .identifier(identifier)
        .title(Meta::title(metadata.title.as_str()).kind(TitleKind::Main))
        .language(metadata.language.as_str())
        .generator("XSArena".to_string())
        .toc_title(metadata.contents_title());
    if let Some(subtitle) = &metadata.subtitle {
        epub = epub.title(Meta::title(subtitle.as_str()).kind(TitleKind::Subtitle));
    }
    for author in &metadata.authors {
        epub = epub.author(author.as_str());
    }
    if let Some(description) = metadata.description.as_ref().or(metadata.subtitle.as_ref()) {
        epub = epub.description(description.as_str());
    }
    if let Some(publisher) = &metadata.publisher {
        epub = epub.publisher(publisher.as_str());
    }
    if let Some(rights) = &metadata.rights {
        epub = epub.rights(rights.as_str());
    }
    if let Some(date) = date(metadata) {
        epub = epub.published_date(Meta::date(date));
    }
    if let Some(series) = &metadata.series {
        let kind = Meta::meta("collection-type").value("series");
        epub = epub
            .meta(Meta::meta("belongs-to-collection").id("series").value(series).refinement(kind));
    }
    for subject in &metadata.subjects {
        epub = epub.tag(subject.as_str());
    }
    if metadata.is_right_to_left() {
        epub = epub.page_direction(PageDirection::RightToLeft);
    }
    epub
}

impl<'a> Pages<'a> {
    fn chapter(&mut self, index: usize) -> EpubChapter {
        let book = self.book;
        let chapter = &book.chapters[index];
        let title = chapter.heading.as_ref().map(|heading| heading.text.as_str());
        let page = self.page(&chapter_file(index), title, |html| html.chapter(index));
        let addresses = Markup::new(book, Medium::Epub);
        let sections: Vec<_> = chapter
            .sections()
            .into_iter()
            .map(|section| EpubChapter::new(&section.text).href(addresses.address(section.id)))
            .collect();
        let page = page.children(sections);
        match chapter.role {
            Role::Glossary => page.kind(TocEntryKind::Glossary),
            Role::Bibliography => page.kind(TocEntryKind::Bibliography),
            Role::Index => page.kind(TocEntryKind::Index),
            _ => page,
        }
    }

    /// One with a title is listed in the table of contents.
    fn page(
        &mut self,
        file: &str,
        title: Option<&str>,
        body: impl FnOnce(&mut Markup<'a>),
    ) -> EpubChapter {
        let metadata = &self.book.metadata;
        let mut html = Markup::new(self.book, Medium::Epub);
        put!(
            html.out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE html>\n\
             <html xmlns=\"http://www.w3.org/1999/xhtml\" xmlns:epub=\"http://www.idpf.org/2007/ops\" \
             xml:lang=\"{}\" {}>\n<head>\n<title>{}</title>\n\
             <link rel=\"stylesheet\" href=\"book.css\"/>\n</head>\n<body class=\"{}\">\n",
            metadata.language,
            html.language_attributes(),
            escape(title.unwrap_or(&metadata.title)),
            html.design(),
        );
        body(&mut html);
        self.has_maths |= html.has_maths;
        self.has_undescribed |= html.has_undescribed;
        // Its id comes from the file, since a title need not make a valid one.
        let mut entry = DetachedEpubManifestEntry::new(file);
        if html.has_maths {
            entry = entry.property("mathml");
        }
        let page = title.map_or_else(|| EpubChapter::unlisted(file), EpubChapter::new);
        page.with_manifest_entry(entry).href(file).xhtml(html.out + "</body>\n</html>\n")
    }

    /// Only what is so of this book, in the terms of schema.org.
    fn accessibility(&self) -> Vec<(&'static str, &'static str)> {
        const FEATURE: &str = "accessibilityFeature";
        let has_pictures = !self.book.pictures.is_empty();
        let has_index = self.book.chapters.iter().any(|chapter| chapter.role == Role::Index);
        let is_described = !self.has_undescribed;
        let summary = match (has_pictures, is_described) {
            (false, _) => {
                "The text can be resized and read aloud, and has headings to move between."
            }
            (true, true) => {
                "The text can be resized and read aloud, and every picture has a text in its place."
            }
            (true, false) => {
                "The text can be resized and read aloud, but some pictures have no text in their place."
            }
        };
        let claims = [
            (true, "accessMode", "textual"),
            (has_pictures, "accessMode", "visual"),
            (is_described, "accessModeSufficient", "textual"),
            (has_pictures, "accessModeSufficient", "textual,visual"),
            (true, FEATURE, "tableOfContents"),
            (true, FEATURE, "structuralNavigation"),
            (true, FEATURE, "readingOrder"),
            (true, FEATURE, "displayTransformability"),
            (has_pictures && is_described, FEATURE, "alternativeText"),
            (self.has_maths, FEATURE, "MathML"),
            (has_index, FEATURE, "index"),
            (true, "accessibilityHazard", "none"),
            (true, "accessibilitySummary", summary),
        ];
        claims
            .into_iter()
            .filter(|claim| claim.0)
            .map(|(_, property, value)| (property, value))
            .collect()
    }
}

/// As EPUB wants it: the author's if it is in that form, or else its year.
fn date(metadata: &Metadata) -> Option<&str> {
    static ISO: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("^[0-9]{4}-(0[1-9]|1[0-2])(-(0[1-9]|[12][0-9]|3[01]))?$").unwrap()
    });
    metadata.date.as_deref().filter(|date| ISO.is_match(date)).or(metadata.year())
}

/// The same for each draft of a book, so that a reader's library replaces the last one.
fn identifier(book: &Book) -> String {
    let metadata = &book.metadata;
    let name = [&metadata.title, &metadata.language, &metadata.authors.join("\n")];
    let digest = Sha256::digest(name.map(String::as_str).join("\n"));
    let hex = |from: usize, to: usize| -> String { hex::encode(&digest[from..to]) };
    // The 8s mark a UUID of version 8, whose bits are the maker's to choose.
    let third = &hex(6, 8)[1..];
    let fourth = &hex(8, 10)[1..];
    format!("urn:uuid:{}-{}-8{third}-8{fourth}-{}", hex(0, 4), hex(4, 6), hex(10, 16))
}
