//! A textbook that was written from sources: its notes, its quantities and its answers.

use super::{Format, Options, Page, publish};

const RYE: (&str, &[u8]) = ("notes/rye.md", b"---\nauthor: Ann Vane\n---\n# On Rye: A Study");
const CITING: &str = "## A\n\nRye is sour[^s1-1]. It is dark[^s1-1][^s1-2].\n\nIt keeps[^s1-2].\n\n\
    Oats are not[^s1-3].\n\nSo it is[^s1-4].\n\n[^s1-1]: notes/rye.md, line 3\n\
    [^s1-2]: notes/rye.md, line 3\n[^s1-3]: old/field_notes.pdf, p. 2\n[^s1-4]: notes/rye.md, line 9";

#[test]
fn sources_are_cited_and_listed_by_author_and_title_and_never_by_path() {
    Page::with(CITING, &[RYE])
        .holds(&["Ann Vane, <em>On Rye: A Study</em>, line 3.", "<em>Field notes</em>, p. 2."])
        .holds(&["Ann Vane, <em>On Rye</em>, line 9."])
        .holds(&["Bibliography</h2>", "Ann Vane. <em>On Rye: A Study</em>.", "Field notes</em>."])
        .lacks(&["notes/", "old/", ".md", ".pdf"])
        .warns(&[]);
}

#[test]
fn the_author_corrects_a_source_by_its_name() {
    let front = "---\nlang: en\nreferences:\n- {id: field_notes, type: book, title: Oats by pH, \
        author: [{family: Roe, given: Al}]}\n---\n\n";
    Page::with(&format!("{front}{CITING}"), &[RYE])
        .holds(&["Roe, <em>Oats by pH</em>, p. 2.", "Bibliography</h2>", "Roe, Al"])
        .lacks(&["Field notes"]);
}

#[test]
fn on_a_screen_one_place_has_one_note_and_on_paper_each_mark_has_its_own() {
    let page = Page::with(CITING, &[RYE]);
    page.holds(&["Rye is sour. It is dark.<sup>", ">1</a></sup></p>", "keeps.<sup>", ">1</a>"]);
    assert_eq!(page.html.matches("line 3").count(), 1);

    let english = format!("---\nlang: en\n---\n\n{CITING}");
    let word = publish(&english, Format::Docx, &Options::default(), &|_| Ok(Vec::new())).unwrap();
    let mut package = zip::ZipArchive::new(std::io::Cursor::new(word.bytes)).unwrap();
    let notes = std::io::read_to_string(package.by_name("word/footnotes.xml").unwrap()).unwrap();
    let count = |words: &str| notes.matches(words).count();
    assert_eq!(["line 3", "p. 2", "line 9"].map(count), [2, 1, 1]);
}

#[test]
fn a_mark_after_a_quantity_cannot_be_read_as_a_power() {
    let text = "It was 25.1 °C[^a]. In joules (J)[^a], take $x$[^a][^b] or 3 m[^a] of rye[^a].";
    Page::of(&format!("{text}\n\n[^a]: One.\n[^b]: Two."))
        .holds(&["25.1 °C.<sup><a", "(J),<sup><a", "</math><sup> [</sup><sup><a", "<sup>,</sup>"])
        .holds(&["<sup>]</sup> or 3 m<sup> [</sup>", "<sup>]</sup> of rye<sup><a", "</sup>."]);
}

#[test]
fn a_number_stays_with_its_unit() {
    let text = "Warm 2 kg by 10 °C at $c$ J/(kg °C) for 3 men in 5 minutes.";
    let page = publish(text, Format::Html, &Options::default(), &|_| Err(String::new())).unwrap();
    let html = String::from_utf8(page.bytes).unwrap().replace('\u{a0}', "~");
    assert!(html.contains("Warm 2~kg by 10~°C at "), "{html}");
    assert!(html.contains("~J/(kg~°C) for 3 men in 5 minutes."), "{html}");
}

#[test]
fn answers_are_gathered_at_the_back_under_the_numbers_of_their_exercises() {
    let chapter = |name: &str| {
        format!(
            "## {name}\n\n::: {{#exr-{name}}}\nWeigh the {name}.\n:::\n\n\
             ::: {{.answer to=\"@exr-{name}\"}}\nA sack of {name}.\n:::\n\n"
        )
    };
    let glossary = "::: glossary\nSack\n: A bag.\n:::\n";
    Page::of(&format!("---\nlang: en\n---\n\n{}{}{glossary}", chapter("rye"), chapter("oats")))
        .holds(&[
            "Exercise 1.1",
            "Weigh the rye.",
            "Exercise 2.1",
            "Weigh the oats.",
            "Answers</h2>",
        ])
        .holds(&["Answers</h2>", "#exr-rye\">Exercise 1.1</a>", "A sack of rye.", "Glossary</h2>"])
        .holds(&["A sack of rye.", "#exr-oats\">Exercise 2.1</a>", "A sack of oats."])
        .warns(&[]);
}
