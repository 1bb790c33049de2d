use super::*;

fn shape(text: &str) -> String {
    let outline = Outline::parse(text).unwrap_or_else(|error| panic!("{error} in {text:?}"));
    let chapter = |chapter: &Chapter| {
        let sections: Vec<_> = chapter.sections.iter().map(|section| &*section.title).collect();
        format!("{}({})", chapter.title, sections.join(","))
    };
    outline.chapters.iter().map(chapter).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_usual_form_gives_the_same_outline() {
    for text in [
        "# Bread\n## Dough\n### Flour\n### Salt\n## Oven\n### Steam\n",
        "\u{feff}# Bread\r\n\r\n## Dough ##\r\n###Flour\r\n###\tSalt  \r\n## Oven\r\n### Steam",
        "---\ntitle: \"Bread\"\ntags:\n- x\n---\n## Dough\n### Flour\n### Salt\n## Oven\n### Steam",
        "# Dough\n## Flour\n## Salt\n# Oven\n## Steam",
        "Bread\n=====\n\nDough\n-----\n- Flour\n- Salt\n\nOven\n----\n1. Steam",
        "- Dough\n\t- Flour\n\t- Salt\n- Oven\n\t- Steam",
        "* **Dough**\n  + Flour: which to buy.\n    - rye\n  + Salt\n* **Oven**\n  + [ ] Steam",
        "Bread\n\n1. Dough\n1.1 Flour\n1.2. Salt\n2) Oven\n2.1 Steam",
        "I. Dough\nA. Flour\nB. Salt\nII. Oven\nA. Steam",
        " 9. Dough\n• Flour\n• Salt\n10. Oven\n• Steam",
        "**Dough**\n- Flour\n- Salt\n\nOven:\n- Steam",
        "Dough\r    Flour\r    Salt\rOven\r    Steam",
        "<!--\n## Draft\n-->\n## Dough\n### Flour\n```\n# code\n```\n### Salt\n---\n## Oven\n### Steam",
    ] {
        assert_eq!(shape(text), "Dough(Flour,Salt) Oven(Steam)", "{text:?}");
    }
}

#[test]
fn an_undivided_chapter_is_one_section() {
    assert_eq!(shape("# Bread\n## Dough\n## C#"), "Dough(Dough) C#(C#)");
    assert_eq!(shape("Chapter 1: Dough\n- Rye: A History"), "Chapter 1: Dough(Rye: A History)");
}

#[test]
fn briefs_and_terms_survive_a_round_trip() {
    let text = "# Bread\n\nFor beginners.\n\n## Dough\n\nThe basics.\n\n### Flour\n\nWhich to buy.\n\
                - rye\n\nTerms: gluten; ash, or minerals\n\n## Oven\n\nHeat.\n\nTerms: spring\n";
    let outline = Outline::parse(text).unwrap();
    let flour = &outline.chapters[0].sections[0];
    assert_eq!(flour.brief, "Which to buy.\n- rye");
    assert_eq!(flour.terms, ["gluten", "ash, or minerals"]);
    assert_eq!(outline.to_markdown(), text);
}

#[test]
fn what_is_no_outline_is_refused_with_its_line() {
    for (text, message) in [
        ("", "the outline has no chapters or sections"),
        ("# Only a title\n\nAnd some prose.", "the outline has no chapters or sections"),
        ("## Dough\n\n###\n", "line 3: an entry of the outline has no title"),
        ("## Dough\n```\n## Oven", "line 2: this code block is never closed"),
        (&"- x\n".repeat(5001), "the outline has 5001 sections, over the limit of 5000"),
    ] {
        assert_eq!(Outline::parse(text).unwrap_err().to_string(), message);
    }
}
