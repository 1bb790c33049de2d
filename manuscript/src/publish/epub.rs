//! EPUB 3, with the older table of contents that some readers still need.

use quick_xml::escape::escape;
use rbook::{
    Epub,
    ebook::spine::PageDirection,
    epub::{EpubChapter, manifest::DetachedEpubManifestEntry, metadata::DetachedEpubMetaEntry},
};
use sha2::{Digest, Sha256};

use super::{
    Error,
    book::Book,
    html::{BOOK_STYLE, Markup, Medium, chapter_file, picture_file},
    put,
};

pub(super) fn write(book: &Book) -> Result<Vec<u8>, Error> {
    let metadata = &book.metadata;
    let mut epub = Epub::builder()
        .identifier(identifier(book))
        .title(metadata.title.as_str())
        .language(metadata.language.as_str())
        .generator("XSArena".to_string())
        .toc_title(metadata.contents_title())
        .resource(("book.css", BOOK_STYLE));
    if let Some(subtitle) = &metadata.subtitle {
        epub = epub.meta(DetachedEpubMetaEntry::description(subtitle.as_str()));
    }
    for author in &metadata.authors {
        epub = epub.author(author.as_str());
    }
    if metadata.is_right_to_left() {
        epub = epub.page_direction(PageDirection::RightToLeft);
    }
    for (index, picture) in book.pictures.iter().enumerate() {
        epub = epub.resource((picture_file(book, index), picture.bytes.clone()));
    }
    if let Some(cover) = &metadata.cover {
        let file = format!("cover.{}", cover.kind);
        let page = xhtml(book, &metadata.title, |html| html.cover(&file));
        epub = epub.cover_image((file, cover.bytes.clone()));
        epub = epub.chapter(EpubChapter::unlisted("cover.xhtml").xhtml(page));
    }
    let title_page = xhtml(book, &metadata.title, Markup::title_page);
    epub = epub.chapter(listed(&metadata.title, "title.xhtml").xhtml(title_page));
    if book.has_contents() {
        let page = xhtml(book, metadata.contents_title(), Markup::contents);
        epub = epub.chapter(EpubChapter::unlisted("contents.xhtml").xhtml(page));
    }
    for index in 0..book.chapters.len() {
        epub = epub.chapter(chapter(book, index));
    }
    epub.write().to_vec().map_err(Error::writing)
}

fn chapter(book: &Book, index: usize) -> EpubChapter {
    let chapter = &book.chapters[index];
    let page = |title| xhtml(book, title, |html| html.chapter(index));
    let Some(heading) = &chapter.heading else {
        return EpubChapter::unlisted(chapter_file(index)).xhtml(page(&book.metadata.title));
    };
    let addresses = Markup::new(book, Medium::Epub);
    let sections: Vec<_> = (chapter.sections().into_iter())
        .map(|section| EpubChapter::new(&section.text).href(addresses.heading_address(section.id)))
        .collect();
    listed(&heading.text, &chapter_file(index)).xhtml(page(&heading.text)).children(sections)
}

/// Its id comes from the file, since a title need not make a valid one.
fn listed(title: &str, file: &str) -> EpubChapter {
    EpubChapter::new(title).with_manifest_entry(DetachedEpubManifestEntry::new(file)).href(file)
}

fn xhtml<'a>(book: &'a Book, title: &str, body: impl FnOnce(&mut Markup<'a>)) -> String {
    let mut html = Markup::new(book, Medium::Epub);
    put!(
        html.out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE html>\n\
         <html xmlns=\"http://www.w3.org/1999/xhtml\" xmlns:epub=\"http://www.idpf.org/2007/ops\" \
         xml:lang=\"{}\" {}>\n<head>\n<title>{}</title>\n\
         <link rel=\"stylesheet\" href=\"book.css\"/>\n</head>\n<body>\n",
        book.metadata.language,
        html.language_attributes(),
        escape(title),
    );
    body(&mut html);
    html.out + "</body>\n</html>\n"
}

/// The same for each draft of a book, so that a reader's library replaces the last one.
fn identifier(book: &Book) -> String {
    let metadata = &book.metadata;
    let name = [&metadata.title, &metadata.language, &metadata.authors.join("\n")];
    let digest = Sha256::digest(name.map(String::as_str).join("\n"));
    let hex = |from: usize, to: usize| -> String {
        digest[from..to].iter().map(|byte| format!("{byte:02x}")).collect()
    };
    // The 8s mark a UUID of version 8, whose bits are the maker's to choose.
    let (third, fourth) = (&hex(6, 8)[1..], &hex(8, 10)[1..]);
    format!("urn:uuid:{}-{}-8{third}-8{fourth}-{}", hex(0, 4), hex(4, 6), hex(10, 16))
}
