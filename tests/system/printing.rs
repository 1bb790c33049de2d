//! The pages of a PDF, measured by poppler.
#![cfg(feature = "pdf")]

mod pages;

use self::pages::{Link, Page, left_of};
use crate::publishing::shelf::{Shelf, assert_holds};

const TEXTBOOK: [(&str, &str); 3] = [
    ("book.md", include_str!("printing/textbook.md")),
    ("sources.bib", include_str!("printing/sources.bib")),
    ("decay.svg", include_str!("printing/decay.svg")),
];
const CHAPTERS: [(&str, usize); 3] = [("Ebb", 17), ("Slack", 2), ("Flood", 12)];

/// Each paragraph fills several lines, begins with "Then" and ends with "again."
fn novel() -> String {
    let mut book = "---\ntitle: Saltings\nauthor: Anon\n---\n\n# Preface\n\nA word.\n\n".to_owned();
    for (number, (title, paragraphs)) in CHAPTERS.iter().enumerate() {
        book += &format!("# Chapter {}: {title}\n\n", number + 1);
        for paragraph in 0..*paragraphs {
            let middle = "the uncharacteristically melancholy harbourmaster reconsidered, and ";
            book += &format!("Then {}slept again.\n\n", middle.repeat(2 + paragraph * 7 % 4));
        }
    }
    book
}

#[test]
fn the_front_matter_gives_the_page_size_unless_a_flag_does() {
    let book = |size: &str| format!("---\npage-size: \"{size}\"\n---\n\nRye.\n");
    let shelf = Shelf::with(&[("book.md", &book("5x8")), ("odd.md", &book("huge"))]);
    shelf.xsarena(0, "author publish book.md -o own.pdf");
    assert_holds(&shelf.tool("pdfinfo", "own.pdf"), &["360 x 576"]);
    shelf.xsarena(0, "author publish book.md -o named.pdf --page-size 6x9");
    assert_holds(&shelf.tool("pdfinfo", "named.pdf"), &["432 x 648"]);

    shelf.xsarena(2, "author publish odd.md -o odd.pdf").says("`page-size: huge` is not a page");
    shelf.xsarena(0, "author publish odd.md -o odd.epub -o odd.docx --manuscript");
}

#[test]
fn a_novel_is_ready_for_its_printer() {
    let shelf = Shelf::with(&[("book.md", &novel())]);
    shelf.xsarena(0, "author publish book.md -o book.pdf --print --page-size 4.25x6.87");
    assert_holds(&shelf.tool("pdfinfo", "book.pdf"), &["306 x 494.64", "Tagged: yes"]);
    let fonts = shelf.tool("pdffonts", "book.pdf");
    assert!(fonts.contains("yes yes yes") && !fonts.contains(" no "), "{fonts}");
    let pages = Page::all(&shelf, "book.pdf");
    assert_eq!(pages.len() % 2, 0);

    // A page's index is even on the right. The contents come first, so the last mention counts.
    let opening = |title: &str| pages.iter().rposition(|page| page.holds(title)).unwrap();
    let folio = |page: usize| pages[page].lines.last().unwrap().text.as_str();
    let (contents, first) = (opening("Contents"), opening("Ebb"));
    assert_eq!((opening("Preface"), folio(opening("Preface"))), (contents + 2, "vii"));
    let links = Link::all(&shelf, "book.pdf");
    for (title, _) in CHAPTERS {
        let page = opening(title);
        assert_eq!(page % 2, 0, "{title}");
        assert_eq!(folio(page), (page - first + 1).to_string());
        assert_holds(
            &pages[contents].text(),
            &[&format!("{} {}", title.to_lowercase(), folio(page))],
        );
        assert!(links.iter().any(|link| link.text.contains(title) && link.to == page), "{links:?}");
        assert!(!pages[page].holds("Saltings"));
    }
    assert!(pages[opening("Slack") + 1].lines.is_empty());

    let (left, right) = (&pages[first + 1], &pages[first + 2]);
    assert_eq!(left.lines[0].text.to_lowercase(), "anon");
    assert_eq!(right.lines[0].text.to_lowercase(), "saltings");
    // Hyphens hang into the margin, so only the left edges are exact.
    let (outside, inside) = (left.margins().0, right.margins().0);
    assert!(outside >= 36 && inside > outside, "{outside} {inside}");
    assert!((right.margins().1 - outside).abs() <= 3 && (left.margins().1 - inside).abs() <= 3);

    let body = &pages[first..];
    assert!(
        body.iter().flat_map(|page| &page.lines).any(|line| line.text.ends_with(['-', '\u{ad}']))
    );
    for page in body.iter().filter(|page| page.lines.len() > 3) {
        let (top, foot) = (&page.lines[1].text, &page.lines[page.lines.len() - 2].text);
        assert!(!top.ends_with("again.") && !foot.starts_with("Then"), "{}", page.text());
    }
}

#[test]
fn a_textbook_has_its_numbers_and_every_link_finds_its_page() {
    let shelf = Shelf::with(&TEXTBOOK);
    let ran = shelf.xsarena(0, "author publish book.md -o book.pdf --print");
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    assert_holds(&shelf.tool("pdffonts", "book.pdf"), &["NewCMMath", "DejaVuSansMono"]);
    let pages = Page::all(&shelf, "book.pdf");
    let text: String = pages.iter().map(Page::text).collect();
    assert_holds(&text, &["978-0-306-40615-7", "𝜃", "(1.2)", "the largest angle of a swing"]);
    assert!(!text.contains(['$', '\\', '@']), "{text}");

    let page_of = |phrase: &str| pages.iter().rposition(|page| page.holds(phrase)).unwrap();
    let links = Link::all(&shelf, "book.pdf");
    for (mention, target) in [
        ("Table 1.1", "at three amplitudes"),
        ("Figure 1.1", "swing and its envelope"),
        ("Figure 2.1", "Where the energy goes"),
        ("1877", "Theory of Sound"),
    ] {
        let found: Vec<_> = links.iter().filter(|link| link.text.contains(mention)).collect();
        assert!(!found.is_empty(), "{mention} in {links:?}");
        assert!(found.iter().all(|link| link.to == page_of(target)), "{found:?}");
    }

    let (index, first) = (page_of("arithmetic-geometric,"), page_of("Free Motion"));
    let damping = page_of("This is damping");
    assert_holds(&pages[index].text(), &[&format!("damping, {}", damping - first + 1)]);
    let entries: Vec<_> = links.iter().filter(|link| link.from == index).collect();
    assert!(entries.len() >= 8, "{entries:?}");
    for link in entries {
        let number = link.text.trim_matches(|c: char| !c.is_ascii_digit());
        assert_eq!(number, (link.to - first + 1).to_string(), "{link:?}");
    }
}

#[test]
fn a_word_of_several_pages_keeps_every_letter_inside_the_margins() {
    let word = "qzjx".repeat(1000);
    let shelf = Shelf::with(&[("book.md", &format!("# Long\n\n## One\n\nA *{word}* b."))]);
    shelf.xsarena(0, "author publish book.md -o book.pdf");
    let pages = Page::all(&shelf, "book.pdf");
    let mut letters: String = pages.iter().map(Page::text).collect();
    letters.retain(|letter| word.contains(letter));
    assert_eq!(letters, word);
    assert!(pages.iter().all(|page| page.margins().1 >= 50));
}

#[test]
fn the_lines_of_the_copyright_page_and_the_titles_of_the_contents_align() {
    let book = "---\ntitle: Saltings\nauthor: Anon\npublisher: Quay\nisbn: 978-0-306-40615-7\n---\n\n\
        # Chapter One: Ebb\n\nOut.\n\n# Chapter Two: Slack\n\nStill.\n\n# Chapter Three: Flood\n\nIn.\n";
    let shelf = Shelf::with(&[("book.md", book)]);
    shelf.xsarena(0, "author publish book.md -o book.pdf --print");
    let pages = Page::all(&shelf, "book.pdf");
    let copyright = pages.iter().find(|page| page.holds("ISBN")).unwrap();
    let lines: Vec<_> = copyright.lines.iter().map(|line| line.left).collect();
    assert_eq!(lines, [lines[0]; 4]);
    let titles = ["Ebb", "Slack", "Flood"].map(|title| left_of(&shelf, "book.pdf", title));
    assert!(titles.iter().all(|left| left.abs_diff(titles[0]) <= 1), "{titles:?}");
}

#[test]
fn no_line_ends_within_a_quantity_or_a_short_formula() {
    let sentence = |n: usize| format!("{}take 10 °C and $Q = mL$ then. ", "so ".repeat(n % 7));
    let text: String = (0..60).map(sentence).collect();
    let shelf = Shelf::with(&[("book.md", &format!("# Heat\n\n## One\n\n{text}"))]);
    shelf.xsarena(0, "author publish book.md -o book.pdf");
    let pages = Page::all(&shelf, "book.pdf");
    let lines: Vec<_> = pages.iter().flat_map(|page| &page.lines).map(|line| &line.text).collect();
    assert!(lines.iter().filter(|line| line.contains("°C")).count() > 15, "{lines:#?}");
    assert!(!lines.iter().any(|line| line.starts_with('°') || line.ends_with('=')), "{lines:#?}");
}
