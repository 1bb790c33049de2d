//! Each check finds a planted fault, and passes the same text without it.

use super::*;
use crate::Passage;

const STARTER: &str = "A starter is a paste of flour and water in which yeasts and bacteria have \
    settled. The yeasts make the gas that lifts a loaf, and the bacteria make the acids that give \
    it flavour and keep it fresh for a week on the shelf.";
const OVEN: &str = "Heat the oven well before the dough is ready. Steam keeps the crust soft while \
    the loaf springs, so cover it at first and lift the lid halfway. A sourdough is done when it \
    sounds hollow, though Katherine trusts only her thermometer.";
const TEIG: &str = "Der Teig ruht über Nacht im Kühlschrank, damit sich das Aroma entwickeln kann. \
    Am Morgen wird er geformt, mit Mehl bestäubt und nach einer weiteren Stunde in den heißen Ofen \
    geschoben, wo der Sauerteig seine Kraft zeigt.";
const MIANBAO: &str = "面包需要时间。酵母在温暖的面团里慢慢产生气体，细菌则产生酸味，使成品更香，也更容易保存一个星期以上。";

/// Three chapters, of which the second ends with `planted`, on line 11.
fn book([first, second]: [&str; 2], last: &str, planted: &str) -> String {
    format!("# T\n\n## A\n\n{first}\n\n## B\n\n{second}\n\n{planted}\n\n## C\n\n{last}\n")
}

fn english(planted: &str) -> String {
    book([STARTER, OVEN], "In conclusion, bake often. Thank you for reading.", planted)
}

fn german(planted: &str) -> String {
    book([TEIG, "Roggen braucht Säure, Weizen nicht."], "Vielen Dank fürs Lesen.", planted)
}

fn found(findings: Vec<Finding>) -> Vec<(usize, &'static str)> {
    findings.into_iter().map(|finding| (finding.line, finding.check)).collect()
}

#[test]
fn continuity_finds_each_planted_fault() {
    let reworded =
        STARTER.replace("paste", "thick mix").replace("lifts", "raises").replace("a week", "days");
    for (text, check) in [
        (english(&reworded), "repeat"),
        (english(&format!("As was said before: {}.", &STARTER[..157])), "repeat"),
        (english("Welcome to this book."), "restart"),
        (english("This concludes our journey."), "wrap-up"),
        (english("The crust then turns from gold to"), "cut-off"),
        (english("### Nothing here"), "cut-off"),
        (english("**NEXT:** [Shaping]"), "marker"),
        (english("Bake it. </think> Then cool it."), "marker"),
        (english("Would you like me to continue?"), "marker"),
        (english("It is so.[^7]"), "footnote"),
        (english("A sour-dough keeps."), "spelling"),
        (english("A sour dough keeps."), "spelling"),
        (english("The flavor deepens."), "spelling"),
        (english("Then ask Catherine."), "spelling"),
        (german(&TEIG.replace("heißen", "warmen")), "repeat"),
        (german("Willkommen zu diesem Buch."), "restart"),
        (german("Der Sauer-Teig lebt."), "spelling"),
        (book([MIANBAO, "水很重要。"], "完。", &MIANBAO.replace("温暖", "湿润")), "repeat"),
        (book([MIANBAO, "水很重要。"], "完。", "然后把面团放进"), "cut-off"),
    ] {
        let findings = found(Book::new(&text).continuity());
        assert!(findings == [(11, check)], "{findings:?} in {text}");
    }
    let numbered = "## Chapter 1\n\nOne.\n\n## Chapter 3\n\nTwo.\n\n```sh\nls\n";
    assert_eq!(found(Book::new(numbered).continuity()), [(5, "numbering"), (9, "cut-off")]);
}

#[test]
fn continuity_passes_clean_books() {
    for text in [
        english("What comes next: salt, with [a label]. Flavour matters, for four reasons."),
        english("Models print `<think>` first.\n\n```\nNEXT: [x]\n```"),
        english("- flour\n- water and a little salt"),
        english("> Thank you for reading, she wrote\n\n*A caption has no full stop*"),
        english(&format!("We fold the dough and fold the dough: {TEIG}")),
        english("") + "\n## Appendix\n\nTables.\n\n## Weights\n\nGrams.\n",
        german("Das ist schon schön."),
        book([MIANBAO, "水很重要。"], "完。", "盐也是。"),
    ] {
        assert_eq!(Book::new(&text).continuity(), [], "{text}");
    }
}

#[test]
fn each_section_that_repeats_is_named() {
    let text: String = (1..=4).map(|number| format!("## Loaf {number}\n\n{STARTER}\n\n")).collect();
    let repeats = Book::new(&text).repeats();
    let lines: Vec<_> = repeats.iter().map(|repeat| (repeat.line, repeat.earlier_line)).collect();
    assert_eq!(lines, [(7, 3), (11, 3), (15, 3)]);
}

#[test]
fn stats_count_by_chapter_in_any_script() {
    let stats = Book::new("---\nlang: en\n---\n## One\n\nThe cat sat. It really baked a table.\n")
        .stats(90);
    assert_eq!((stats.total.words, stats.total.reading_minutes), (9, 0.1));
    assert_eq!(stats.chapters[0].measures.fillers_per_thousand, Some(125.0));
    // Eight words, two sentences and ten syllables.
    assert_eq!(stats.total.reading_ease, Some(206.835 - 1.015 * 4.0 - 84.6 * 1.25));
    let chinese = Book::new("面包需要时间。").stats(238).total;
    assert_eq!((chinese.words, chinese.tokens, chinese.lix), (6, 7, None));
}

#[test]
fn paragraphs_that_begin_with_a_tab_are_prose_and_code_that_does_is_not() {
    for typed in [
        "\tThe cat sat.\n\tIt baked a *big* loaf.\n",
        "\tThe cat sat.\r\n\r\n\tIt baked a *big* loaf.\r\n",
        "\tThe cat\nsat.\n\tIt baked a\n*big* loaf.\n",
    ] {
        let text = format!("## One\n\n{typed}\n## Two\n\n\t# Go up.\n\tcd ..\n");
        let book = Book::new(&text);
        assert_eq!(book.prose.replace('\n', " "), "The cat sat.  It baked a big loaf.  ");
        assert_eq!(book.stats(238).total.density.sentence_length, 4.0);
    }
    let book = Book::new("Chapter 1\n\tShe went.\n\tShe saw the the [TODO] mill.\n");
    assert_eq!(found(book.style()), [(3, "doubled-word")]);
    assert_eq!(found(book.continuity()), [(3, "marker")]);
}

#[test]
fn a_stray_mention_is_not_coverage() {
    let text = format!(
        "# Bread\n\n## Starters\n\n{STARTER}\n\n## Ovens\n\n{OVEN}\n\n## Salt\n\nIt matters.\n\n\
         ## More\n\nRye is dark. Rye needs acid, and rye is sticky. {}",
        "It takes a long while to learn. ".repeat(5)
    );
    let statuses = |outline| -> Vec<_> {
        Book::new(&text).coverage(outline, None).into_iter().map(|topic| topic.status).collect()
    };
    let expected =
        [Status::Covered, Status::Thin, Status::Covered, Status::Missing, Status::Missing];
    for outline in [
        "# Bread\n## One\n### The starter\nA brief.\n- a point\n### Salt\n## Two\n### Rye\n### Steam\n### Bagels",
        "1. One\n   - The starter: what it is\n   - Salt\n2. Two\n   - Rye\n   - Steam\n   - Bagels\n",
        "1.1 The starter\n1.2 Salt\n2.1 Rye\n2.2 Steam\n2.3 Bagels\n",
    ] {
        assert_eq!(statuses(outline), expected, "{outline}");
    }
    let german = format!("## Die Teige\n\n{TEIG} {TEIG}\n");
    let topics = Book::new(&german).coverage("- Der Teig\n- Brezeln", None);
    assert_eq!((topics[0].status, topics[1].status), (Status::Covered, Status::Missing));
}

#[test]
fn style_finds_each_planted_fault() {
    for (text, check) in [
        (english("It is important\nto note that salt helps."), "padding"),
        (english("We delve into rye."), "cliche"),
        (english("Add the the salt."), "doubled-word"),
        (english("It is really very simply quite good."), "filler"),
        (english("You mix. You wait. You shape. You bake."), "same-opening"),
        (english(&format!("Mix {}rest.", "and fold ".repeat(30))), "long-sentence"),
        (english(&[STARTER; 8].join(" ")), "long-paragraph"),
        (english("#### Deep"), "heading-level"),
        (german("Es ist wichtig zu beachten, dass Salz hilft."), "padding"),
    ] {
        assert_eq!(found(Book::new(&text).style()), [(11, check)], "{text}");
    }
    for text in [english("She had had `the the` enough.\n\n> We delve into it."), german("")] {
        assert_eq!(Book::new(&text).style(), []);
    }
}

#[test]
fn directives_are_checked_overlay_by_overlay() {
    let clean =
        "Teach {subject}.\n\n## OVERLAY: a\n- Use tables.\n\n## OVERLAY: b\n- Never use tables.\n";
    assert_eq!(lint_directive(clean), []);
    for (planted, check) in [
        ("- Always use tables.", "conflict"),
        ("- Avoid tables.", "repeat"),
        ("- Name {topic}.", "placeholder"),
        ("- Add examples if possible.", "vague"),
        ("## OVERLAY: c", "overlay"),
        ("## OVERLAY: a\nBe brief.", "overlay"),
    ] {
        assert_eq!(found(lint_directive(&format!("{clean}{planted}"))), [(8, check)], "{planted}");
    }
}

#[test]
fn evidence_compares_each_claim_with_its_passage() {
    let check = |claim: &str, note: &str| {
        let load = |name: &str| match name {
            "rye.md" => {
                Ok(Passage::of_lines("Notes\n\nRye flour absorbs 1,200.50 g of water in all."))
            }
            "teig.md" => Ok(Passage::of_lines(TEIG)),
            _ => Err(format!("no {name}")),
        };
        let evidence = Book::new(&format!("{claim}\n\n[^1]: {note}\n")).evidence(&load);
        (evidence.supported, evidence.findings.iter().map(|f| f.check).collect::<Vec<_>>())
    };
    let rye = "rye.md, line 3";
    assert_eq!(
        check("Rye absorbs 1200.5 g of water.[^1] See chapter 12, of 1990.", rye),
        (1, vec![])
    );
    assert_eq!(check("Rye absorbs 1,300 g of water.[^1]", rye), (0, vec!["unsupported"]));
    assert_eq!(
        check("Rye flour “absorbs all the water there is”.[^1]", rye),
        (0, vec!["unsupported"])
    );
    assert_eq!(check("Bagels are boiled before baking.[^1]", rye), (0, vec!["unsupported"]));
    assert_eq!(check("Rye absorbs water.[^1] So say 40% of us.", rye), (1, vec!["uncited"]));
    assert_eq!(check("Rye absorbs water.[^1]", "rye.md, line 9"), (0, vec!["no-source"]));
    assert_eq!(check("Rye absorbs water.[^1]", "gone.pdf, p. 1"), (0, vec!["no-source"]));
    let teig = "teig.md, line 1";
    assert_eq!(
        check("Über Nacht entwickelt der Teig im Kühlschrank sein Aroma.[^1]", teig),
        (1, vec![])
    );
    assert_eq!(
        check("Die Brezeln werden vor dem Backen in Lauge getaucht.[^1]", teig),
        (0, vec!["unsupported"])
    );
}
