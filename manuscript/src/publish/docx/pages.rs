//! The order of a book's pages, as it is sold or as it is sent to an agent.

use xsarena_prose::primary_language;

use super::{
    blocks::{Composer, Setting},
    tree::{Face, Link, Node, Paragraph, Piece, Section},
};
use crate::publish::book::{Chapter, Heading, Matter, Role, plain};

const HEADINGS: [&str; 6] =
    ["Heading1", "Heading2", "Heading3", "Heading4", "Heading5", "Heading6"];
/// A manuscript's length, and what sets its thousands apart.
const LENGTHS: [(&str, &str, &str); 7] = [
    ("en", "about # words", ","),
    ("de", "ca. # Wörter", "."),
    ("es", "unas # palabras", "\u{202f}"),
    ("fr", "environ # mots", "\u{202f}"),
    ("it", "circa # parole", "."),
    ("nl", "ca. # woorden", "."),
    ("pt", "cerca de # palavras", "."),
];

impl<'a> Composer<'a> {
    pub fn document(self) -> Vec<Node<'a>> {
        if self.is_manuscript { self.manuscript() } else { self.edition() }
    }

    fn edition(self) -> Vec<Node<'a>> {
        let book = self.book;
        let mut out = Vec::new();
        if let Some(cover) = &book.metadata.cover {
            out.push(Node::paragraph("Cover", vec![self.cover(cover)]));
        }
        self.title(&mut out);
        if let Some(publisher) = &book.metadata.publisher {
            out.push(Node::plain("Publisher", publisher));
        }
        let (leading, rest) = book.chapters.split_at(book.opening_pages());
        let (front, body) = rest.split_at(rest.partition_point(|it| it.matter == Matter::Front));
        leading.iter().for_each(|chapter| self.chapter(chapter, &mut out));
        out.push(Node::SectionEnd(Section::Title));
        if book.has_contents() {
            out.push(self.contents());
        }
        front.iter().for_each(|chapter| self.chapter(chapter, &mut out));
        if !body.is_empty() && (book.has_contents() || !front.is_empty()) {
            out.push(Node::SectionEnd(Section::Front));
        }
        body.iter().for_each(|chapter| self.chapter(chapter, &mut out));
        out
    }

    /// Without what only a publisher adds.
    fn manuscript(self) -> Vec<Node<'a>> {
        let metadata = &self.book.metadata;
        let mut out = vec![Node::plain("WordCount", length(metadata.words, &metadata.language))];
        let lines = if metadata.contact.is_empty() { &metadata.authors } else { &metadata.contact };
        out.extend(lines.iter().map(|line| Node::plain("Contact", line)));
        self.title(&mut out);
        out.push(Node::SectionEnd(Section::Title));
        for chapter in &self.book.chapters {
            if !matches!(chapter.role, Role::Copyright | Role::Index) {
                self.chapter(chapter, &mut out);
            }
        }
        let is_english = primary_language(&metadata.language) == "en";
        out.push(Node::plain("SceneBreak", if is_english { "END" } else { "# # #" }));
        out
    }

    fn title(self, out: &mut Vec<Node<'a>>) {
        let metadata = &self.book.metadata;
        out.push(Node::plain("Title", &metadata.title));
        out.extend(metadata.subtitle.iter().map(|subtitle| Node::plain("Subtitle", subtitle)));
        out.extend(metadata.authors.iter().map(|author| Node::plain("Author", author)));
    }

    /// Updating the field in Word adds the page numbers.
    fn contents(self) -> Node<'a> {
        let mut entries = Vec::new();
        for (chapter, heading) in self.book.contents() {
            let sections = chapter.sections().into_iter().map(|section| ("TOC2", section));
            for (style, heading) in [("TOC1", heading)].into_iter().chain(sections) {
                let face = Face { link: Some(Link::Anchor(heading.id)), ..Face::default() };
                entries.push(Paragraph::new(style, vec![Piece::text(&heading.text, face)]));
            }
        }
        let title = Piece::text(self.book.metadata.contents_title(), Face::default());
        Node::Contents { title: Paragraph::new("TOCHeading", vec![title]), entries }
    }

    fn chapter(self, chapter: &'a Chapter, out: &mut Vec<Node<'a>>) {
        let (style, drop) = match chapter.role {
            Role::Copyright => (Some("Copyright"), 0.5),
            Role::Dedication => (Some("Dedication"), 0.25),
            Role::Epigraph => (Some("Epigraph"), 0.25),
            _ => (None, 0.13),
        };
        let start = out.len();
        if let Some(heading) = &chapter.heading {
            let style = if chapter.role == Role::Part { "PartTitle" } else { HEADINGS[0] };
            out.push(Node::paragraph(style, self.heading_pieces(heading)));
        }
        let style = style.filter(|_| chapter.heading.is_none());
        self.blocks(&chapter.blocks, Setting { style, ..self.page() }, out);
        if chapter.heading.is_none() && out.len() > start {
            self.lead(out, start).layout.drop =
                Some((self.paper.text_height() as f64 * drop) as usize);
        }
    }

    pub(super) fn heading(self, heading: &'a Heading) -> Node<'a> {
        let style = HEADINGS[heading.rank.clamp(1, HEADINGS.len()) - 1];
        Node::paragraph(style, self.heading_pieces(heading))
    }

    /// An editor gets the heading as it was typed, label and all.
    fn heading_pieces(self, heading: &'a Heading) -> Vec<Piece<'a>> {
        let mut pieces = vec![Piece::bookmark(heading.id)];
        if let Some(label) = &heading.label {
            let title = plain(&heading.spans);
            pieces.push(match heading.text.strip_suffix(title.trim()) {
                Some(typed) if !typed.is_empty() => Piece::text(typed, Face::default()),
                _ => Piece::text(format!("{label} "), Face::default()),
            });
        }
        self.spans(&heading.spans, Face::default(), &mut pieces);
        pieces
    }
}

/// Rounded, as agents expect.
fn length(words: usize, language: &str) -> String {
    let step = match words {
        ..1000 => 10,
        1000..20_000 => 100,
        _ => 1000,
    };
    let language = primary_language(language);
    let known = LENGTHS.iter().find(|(known, ..)| *known == language);
    let (_, phrase, separator) = known.unwrap_or(&LENGTHS[0]);
    let mut number = ((words + step / 2) / step * step).max(step).to_string();
    for at in (1..number.len()).rev().skip(2).step_by(3) {
        number.insert_str(at, separator);
    }
    phrase.replace('#', &number)
}
