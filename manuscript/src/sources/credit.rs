//! Whose a source is and what it is called, as far as its file can be believed.

use std::{path::Path, sync::LazyLock};

use regex::Regex;
use xsarena_prose::{Document, FrontMatter, one_line};

use super::pdf;
use crate::{
    fault::decode,
    import::{self, Format, extension},
};

/// In bytes. Anything longer is no title or name.
const LONGEST: usize = 300;

/// What programs put in place of a title or a name.
static JUNK: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"^microsoft (?:office )?(?:word|powerpoint|excel)(?: -|$)",
        r"^(?:untitled|unknown|no title|title|none|(?:untitled |new |word )?document|(?:powerpoint )?presentation|slide)[ -]?[0-9]*$",
        r"^(?:author|admin|administrator|owner|anonymous|python-docx|(?:windows |microsoft office )?user)$",
        r"\.(?:docx?|odt|rtf|txt|md|pdf|dvi|tex|ps|indd|qxd|pptx?|xlsx?|x?html?|epub)$",
        r"^(?:[a-z]:\\|/|file:)",
    ];
    Regex::new(&kinds.join("|")).unwrap()
});

pub(crate) struct Credit {
    /// Empty if they are not known.
    pub authors: String,
    pub title: String,
}

/// What a file says of itself.
#[derive(Default)]
pub(crate) struct Claims {
    /// The likeliest first.
    pub titles: Vec<String>,
    pub authors: Vec<String>,
}

impl Credit {
    /// A file that has no title, or cannot be read, goes by the words of its name.
    pub fn of(path: &str, bytes: &[u8]) -> Self {
        let claims = claims(path, bytes).unwrap_or_default();
        let authors: Vec<_> = claims.authors.iter().filter_map(|name| believed(name)).collect();
        let title = claims.titles.iter().find_map(|title| believed(title));
        Self { authors: authors.join(", "), title: title.unwrap_or_else(|| readable_name(path)) }
    }
}

/// A file's name without its folders and its ending.
pub(crate) fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or(path)
}

fn claims(path: &str, bytes: &[u8]) -> Option<Claims> {
    if extension(path) == "pdf" {
        return pdf::claims(bytes);
    }
    match Format::of(path)? {
        Format::Markdown => decode(bytes, None).ok().map(|text| of_markdown(&text)),
        format @ (Format::Docx | Format::Epub | Format::Html) => {
            import::content(format, bytes, None).ok().map(import::Content::claims)
        }
        _ => None,
    }
}

fn of_markdown(text: &str) -> Claims {
    let document = Document::parse(text);
    let front = FrontMatter::read(&document).unwrap_or_default();
    let authors = front.authors();
    let first_line = document.blocks.first().map(|block| block.line);
    let opening = document.headings.first().filter(|heading| Some(heading.line) == first_line);
    let heading = document.title.as_ref().or(opening).map(|heading| heading.text.clone());
    Claims { titles: front.title.into_iter().chain(heading).collect(), authors }
}

fn believed(claim: &str) -> Option<String> {
    let claim = one_line(&claim.replace(char::is_control, " "));
    let is_text = claim.len() <= LONGEST && claim.contains(char::is_alphanumeric);
    (is_text && !JUNK.is_match(&claim.to_lowercase())).then_some(claim)
}

fn readable_name(path: &str) -> String {
    let words = stem(path).replace(['-', '_'], " ");
    let mut letters = words.trim().chars();
    let initial = letters.next().into_iter().flat_map(char::to_uppercase);
    initial.chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::publish::{self, Options, publish};

    fn credit(path: &str, bytes: &[u8]) -> String {
        let Credit { authors, title } = Credit::of(path, bytes);
        format!("{authors}|{title}")
    }

    #[test]
    fn every_format_gives_its_author_and_title() {
        let markdown = "---\ntitle: Żyto – a Crop\nauthor: Ann Vané\n---\n\n## One\n\nRye is sour.";
        assert_eq!(credit("a.md", markdown.as_bytes()), "Ann Vané|Żyto – a Crop");
        let formats = [
            ("a.docx", publish::Format::Docx),
            ("a.epub", publish::Format::Epub),
            #[cfg(feature = "pdf")]
            ("a.pdf", publish::Format::Pdf),
        ];
        for (path, format) in formats {
            let refuse = |_: &str| Err(String::new());
            let file = publish(markdown, format, &Options::default(), &refuse).unwrap();
            assert_eq!(credit(path, &file.bytes), "Ann Vané|Żyto – a Crop", "{path}");
        }
        let html =
            b"<title>Oats | The Mill</title><meta name=author content='Al Roe'><h1>Oats</h1><p>So.";
        assert_eq!(credit("a.html", html), "Al Roe|Oats");
    }

    #[test]
    fn junk_gives_way_to_the_first_heading_and_then_to_the_name() {
        for junk in ["Microsoft Word - x", "Untitled", "Document1", "draft3.doc", "???"] {
            let front = format!("---\ntitle: '{junk}'\nauthor: Administrator\n---\n\n");
            assert_eq!(
                credit("a/field_notes.md", format!("{front}So.").as_bytes()),
                "|Field notes"
            );
            assert_eq!(credit("a.md", format!("{front}# Oats\n\nSo.").as_bytes()), "|Oats");
        }
        assert_eq!(credit("/home/ann/été-1990.pdf", b"%PDF cut off"), "|Été 1990");
    }
}
