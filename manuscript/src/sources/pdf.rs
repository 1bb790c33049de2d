//! The text of a PDF, by page.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use pdf_extract::{Document, MediaBox, OutputDev, OutputError, PlainTextOutput, Transform};

use super::Fault;

pub(super) fn pages(bytes: &[u8]) -> Result<Vec<String>, Fault> {
    let mut text = String::new();
    let outcome = without_panic(|| extract(bytes, &mut text));
    let pages: Vec<String> = text.split(PAGE_END).map(tidy).collect();
    match outcome {
        None => Err(Fault::Damaged(format!("page {} cannot be read", pages.len()))),
        Some(Err(fault)) => Err(fault),
        Some(Ok(())) if pages.len() == 1 => Err(Fault::Damaged("it has no pages".into())),
        // A scanner may stamp a number on each page.
        Some(Ok(())) if !text.contains(char::is_alphabetic) => Err(Fault::Scanned),
        Some(Ok(())) => Ok(pages),
    }
}

/// A noncharacter, which no text holds.
const PAGE_END: &str = "\u{fdd0}";

fn extract(bytes: &[u8], text: &mut String) -> Result<(), Fault> {
    let mut document =
        Document::load_mem(bytes).map_err(|error| Fault::Damaged(error.to_string()))?;
    if document.is_encrypted() {
        document.decrypt("").map_err(|_| Fault::Locked)?;
    }
    pdf_extract::output_doc(&document, &mut Paged(PlainTextOutput::new(text)))
        .map_err(|error| Fault::Damaged(error.to_string()))
}

/// Undoes typesetting that would hide a word from a search: ligatures and broken words.
fn tidy(page: &str) -> String {
    let plain = [("ﬀ", "ff"), ("ﬁ", "fi"), ("ﬂ", "fl"), ("ﬃ", "ffi"), ("ﬄ", "ffl"), ("\0", "")];
    let page = page.trim().replace("\u{ad}\n", "");
    plain.iter().fold(page, |page, (set, spelled)| page.replace(set, spelled))
}

/// The PDF library panics on files that it does not understand. Those panics, and no others, are
/// kept off the terminal.
fn without_panic<T>(read: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static READING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !READING.get() {
                report(panic);
            }
        }));
    });
    READING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    READING.set(false);
    outcome.ok()
}

/// Marks the end of each page. The library's own by-page function takes quadratic time, and drops
/// every page after a bad one without a word.
struct Paged<Inner>(Inner);

type Written = Result<(), OutputError>;

impl<Inner: OutputDev> OutputDev for Paged<Inner> {
    fn begin_page(
        &mut self,
        n: u32,
        size: &MediaBox,
        art: Option<(f64, f64, f64, f64)>,
    ) -> Written {
        self.0.begin_page(n, size, art)
    }

    fn end_page(&mut self) -> Written {
        self.0.output_character(&Transform::identity(), 0.0, 0.0, 0.0, PAGE_END)
    }

    fn output_character(
        &mut self,
        at: &Transform,
        w: f64,
        gap: f64,
        size: f64,
        c: &str,
    ) -> Written {
        self.0.output_character(at, w, gap, size, c)
    }

    fn begin_word(&mut self) -> Written {
        self.0.begin_word()
    }

    fn end_word(&mut self) -> Written {
        self.0.end_word()
    }

    fn end_line(&mut self) -> Written {
        self.0.end_line()
    }
}

#[cfg(test)]
mod tests {
    use pdf_extract::{Object, Stream, dictionary};

    use super::*;
    use crate::sources::{Place, passages};

    fn pdf(contents: &[&str]) -> Vec<u8> {
        let mut document = Document::with_version("1.5");
        let tree = document.new_object_id();
        let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Courier" };
        let page = |content: &&str| {
            let stream = document.add_object(Stream::new(dictionary!(), content.as_bytes().into()));
            let page = dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => stream };
            document.add_object(page).into()
        };
        let kids: Vec<Object> = contents.iter().map(page).collect();
        let pages = dictionary! {
            "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids,
            "MediaBox" => [0, 0, 595, 842].map(Object::from).to_vec(),
            "Resources" => dictionary! { "Font" => dictionary! { "F" => font } },
        };
        document.objects.insert(tree, pages.into());
        let root = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
        document.trailer.set("Root", root);
        let mut bytes = Vec::new();
        document.save_to(&mut bytes).unwrap();
        bytes
    }

    const RYE: &str = "BT /F 12 Tf 50 700 Td (Rye needs acid.) Tj ET";

    #[test]
    fn passages_keep_their_page_after_a_blank_one() {
        let found = passages("a.pdf", &pdf(&[RYE, "", RYE])).unwrap();
        let found: Vec<_> = found.iter().map(|p| (p.place, p.text.as_str())).collect();
        let text = "Rye needs acid.";
        assert_eq!(found, [(Place::Page(1), text), (Place::Page(3), text)]);
    }

    #[test]
    fn a_scan_and_a_broken_page_are_errors() {
        assert_eq!(pages(&pdf(&["0 0 9 9 re f"])), Err(Fault::Scanned));
        let broken = pages(&pdf(&[RYE, "BT /Missing 12 Tf (x) Tj ET"]));
        assert_eq!(broken, Err(Fault::Damaged("page 2 cannot be read".into())));
    }
}
