use super::*;

const TEXT: &str = "She walked up to the orchard, and opened the first hive.";

/// `~` stands for a paragraph of text.
fn book(sketch: &str) -> String {
    sketch.replace('|', "\n\n").replace('~', TEXT) + "\n"
}

fn shape(sketch: &str) -> String {
    let text = book(sketch);
    let structure = Structure::of(&text);
    assert_eq!(
        Structure::of(&Structure::marked(&text)).divisions.len(),
        structure.divisions.len(),
        "{sketch}"
    );
    let division = |division: &Division| {
        let number = division.number.map(|number| number.to_string()).unwrap_or_default();
        format!("{}{number} {}", &format!("{:?}", division.role)[..1], division.heading.text)
    };
    let title = structure.title.iter().map(|title| format!("T {title}"));
    title.chain(structure.divisions.iter().map(division)).collect::<Vec<_>>().join("|")
}

#[test]
fn a_label_is_read_and_written_again_in_its_own_form() {
    for (heading, number, title, next) in [
        ("Chapter 09 - Rain", 9, "Rain", "Chapter 10"),
        ("CHAPTER XXXIX. Rain", 39, "Rain", "CHAPTER XL"),
        ("Chapter Twenty: One Day", 20, "One Day", "Chapter Twenty-One"),
        ("CHAPTER ONE HUNDRED AND NINE", 109, "", "CHAPTER ONE HUNDRED TEN"),
        ("Book the Eleventh", 11, "", "Book the Twelfth"),
        ("Zwölftes Kapitel: Regen", 12, "Regen", "Dreizehntes Kapitel"),
        ("3. Kapitel", 3, "", "4. Kapitel"),
        ("Глава вторая", 2, "", "Глава третья"),
        ("第十九章 雨", 19, "雨", "第二十章"),
        ("第一百回　雨", 100, "雨", "第一百零一回"),
        ("第９話", 9, "", "第１０話"),
        ("iv) Rain", 4, "Rain", "v"),
        ("Appendix C", 3, "", "Appendix D"),
    ] {
        let label = Label::parse(heading).unwrap_or_else(|| panic!("{heading}"));
        assert_eq!(
            (label.number, label.title, &*label.renumbered(number + 1)),
            (number, title, next)
        );
    }
    for title in
        ["1984", "I Am Legend", "One Day", "Part of Me", "2.1 Rye", "3-D", "第三回合", "Civil War"]
    {
        assert_eq!(Label::parse(title), None);
    }
}

#[test]
fn marked_headings_get_their_roles_and_the_books_own_numbers() {
    for (sketch, expected) in [
        (
            "# Mill|## Preface|~|## Chapter I|~|## Chapter II|~|## Epilogue|~",
            "T Mill|F Preface|C1 Chapter I|C2 Chapter II|B Epilogue",
        ),
        (
            "## Chapter 11|~|## Interlude|~|## Chapter 12|~",
            "C11 Chapter 11|C Interlude|C12 Chapter 12",
        ),
        ("## 序章|~|## 第1章 雨|~|## 后记|~", "F 序章|C1 第1章 雨|B 后记"),
        (
            "# Part I|## Rain|~|### Dawn|~|# Part II|## Mud|~|# Notes|## Chapter 1|~",
            "P1 Part I|C1 Rain|P2 Part II|C2 Mud|B Notes",
        ),
        (
            "# Part I|# Chapter 1|~|# Part II|# Chapter 2|~",
            "P1 Part I|C1 Chapter 1|P2 Part II|C2 Chapter 2",
        ),
        (
            "# Winter|## 1. Rain|~|## 2. Ice|~|# Spring|## 3. Mud|~",
            "P1 Winter|C1 1. Rain|C2 2. Ice|P2 Spring|C3 3. Mud",
        ),
        ("# Letter 1|~|# Chapter 1|~", "F Letter 1|C1 Chapter 1"),
        ("# Part One|~|# Part Two|~", "C1 Part One|C2 Part Two"),
        (
            "## Foreword|~|## Introduction|~|## 7 Habits|~|## Rest|~",
            "F Foreword|C1 Introduction|C2 7 Habits|C3 Rest",
        ),
        ("# Mill|by Ann|# Chapter 1|~|## Chapter 2|~", "T Mill|C1 Chapter 1|C2 Chapter 2"),
        ("---\ntitle: Mill\n---|# Chapter 4|## Dawn|~", "T Mill|C4 Chapter 4"),
    ] {
        assert_eq!(shape(sketch), expected);
    }
}

#[test]
fn bold_and_plain_lines_are_headings_where_they_divide_the_book() {
    for (sketch, expected) in [
        (
            "THE MILL|CHAPTER I. Rain|~|CHAPTER II. Mud|~",
            "T THE MILL|C1 CHAPTER I. Rain|C2 CHAPTER II. Mud",
        ),
        (
            "**Prologue**|~|**Chapter One**|**Rain**|~|**Chapter Two**|**Mud**|~",
            "F Prologue|C1 Chapter One: Rain|C2 Chapter Two: Mud",
        ),
        (
            "Contents| CHAPTER I.  Rain\n CHAPTER II. Mud|~|CHAPTER I.\nRain|~|CHAPTER II.\nWho?|~",
            "F Contents|C1 CHAPTER I. Rain|C2 CHAPTER II. Who?",
        ),
        ("第一章 雨\n她走了。\n第二章 泥\n她来了。", "C1 第一章 雨|C2 第二章 泥"),
        (
            "PART I|        Chapter 1|~|PART II|        Chapter 1|~",
            "P1 PART I|C1 Chapter 1|P2 PART II|C1 Chapter 1",
        ),
        ("** 第一章|~|**\t第二章**|~", "C1 第一章|C2 第二章"),
        ("I|~|II|~|III|~", "C1 I|C2 II|C3 III"),
        ("**Mill**|**Rain**|~|**Mud**|~", "T Mill|C1 Rain|C2 Mud"),
        (
            "# Chapter 1|~|**Chapter 2**|~|Chapter 1|~|# Chapter 3|~",
            "C1 Chapter 1|C2 Chapter 2|C3 Chapter 3",
        ),
    ] {
        assert_eq!(shape(sketch), expected);
    }
}

#[test]
fn talk_of_chapters_is_no_heading() {
    for sketch in [
        "Chapter 2 explains why.|~",
        "The keeper had put all of it down in her own hand, in\nChapter 3.|~",
        "1. Flour\n2. Salt|~",
        "```\nChapter 1\n```|> Chapter 2|~",
    ] {
        assert_eq!(shape(sketch), "", "{sketch}");
    }
    assert_eq!(shape("## Rain|**Chapter 2: Mud**|~|## Mud|~"), "C1 Rain|C2 Mud");
}

#[test]
fn a_number_that_names_no_chapter_or_several_lists_the_candidates() {
    let structure =
        Structure::of(&book("# Part I|## Chapter 1: Rain|~|# Part II|## Chapter 1: Mud|~"));
    let twice = structure.chapter(1, None).unwrap_err();
    assert!(twice.needs_part());
    assert_eq!(
        twice.to_string(),
        "has 2 chapters numbered 1: “Chapter 1: Rain” at line 3, in part 1; “Chapter 1: Mud” at line 9, in part 2"
    );
    assert_eq!(structure.chapter(1, Some(2)).unwrap().heading.text, "Chapter 1: Mud");
    let missing = structure.chapter(5, None).unwrap_err().to_string();
    assert_eq!(missing, "has no chapter 5: it has 2, from “Chapter 1: Rain” to “Chapter 1: Mud”");
}

#[test]
fn a_plain_heading_ends_the_paragraph_around_it() {
    let text = "Chapter 1\r\nShe went.\r\nChapter 2\r\nShe came.";
    let document = Document::parse_book(text);
    let blocks: Vec<_> =
        document.blocks.iter().map(|block| text[block.range.clone()].trim()).collect();
    assert_eq!(blocks, ["Chapter 1", "She went.", "Chapter 2", "She came."]);
    assert_eq!(&text[document.chapters[1].body()], "She came.");
}

#[test]
fn an_equals_sign_on_a_line_of_a_formula_makes_no_heading() {
    let text = book("## One|So\n$$\nx\n=\ny\n-\nz\n$$ {#eq-x}|Two\n---|~");
    let headings = Document::parse_book(&text).headings;
    assert_eq!(headings.iter().map(|heading| &heading.text).collect::<Vec<_>>(), ["One", "Two"]);
}

#[test]
fn attributes_are_no_part_of_a_headings_name() {
    assert_eq!(
        shape("## Preface {-}|~|## Rye {#sec-rye}|~|## Sets {a, b}|~|## Notes {#notes}|~"),
        "F Preface {-}|C1 Rye {#sec-rye}|C2 Sets {a, b}|B Notes {#notes}"
    );
    let structure = Structure::of(&book("## Rye {#sec-rye .wide}|~|## Sets {a, b}|~"));
    let missing = structure.chapter(3, None).unwrap_err().to_string();
    assert!(missing.ends_with("from “Rye” to “Sets {a, b}”"), "{missing}");
}
