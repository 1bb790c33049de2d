//! Changes to a whole book: renaming, revising by a note, suggestions and the history.

use std::fs;

use serde_json::{Value, json};
use xsarena_project::changes::{Remedy, Source, findings};

use crate::support::{Answer, Model, Output, Project, words};

const BOOK: &str = "# The Mill\n\n## Chapter 1\n\nMara had three sons.\n\n* * *\n\nThe wheel   turned.\n\n\
    ## Chapter 2\n\nIt rained on the wheel.\n\n## Chapter 3\n\nHer three sons mended the wheel.\n";
const BIBLE: &str = "- **Mara**: has three sons\n";

fn project() -> Project {
    let project = Project::new();
    project.write("book.md", BOOK);
    project.write("book.bible.md", BIBLE);
    project
}

fn run(project: &Project, line: &str) -> Output {
    project.run(&words(line))
}

fn revise<'a>(model: &'a Model, flags: &'a str) -> Vec<&'a str> {
    let command = ["author", "revise", "book.md", "--note", "Mara has two sons"];
    command.into_iter().chain(flags.split(' ')).chain(model.flags()).collect()
}

/// Picks the passages with three sons, and puts `new` for `old` in whatever it is to rewrite.
fn editor(old: &'static str, new: &'static str) -> Model {
    Model::start(move |call| {
        let prompt = &call.prompt;
        if let Some((_, rest)) = prompt.split_once("<text>\n") {
            let new = if prompt.contains("yours is number 2") { "twin" } else { new };
            return Answer::Text(rest.split("\n</text>").next().unwrap().replace(old, new));
        }
        let picked = prompt
            .split("<p n=\"")
            .skip(1)
            .filter(|it| it.split("</p>").next().unwrap().contains("three sons"));
        let items: Vec<_> = picked.map(|it| json!({ "number": it.split('"').next() })).collect();
        Answer::Text(json!({ "guide": "Two.", "reach": "passages", "items": items }).to_string())
    })
}

fn waiting(project: &Project) -> Vec<Value> {
    run(project, "author suggestions book.md --json").ok().json().as_array().unwrap().clone()
}

#[test]
fn a_renaming_is_shown_made_and_undone_byte_for_byte() {
    let project = project();
    let saved = |text: &str| -> Vec<u8> {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let in_file = || fs::read(project.path("book.md")).unwrap();
    project.write("book.md", saved(BOOK));
    let shown = run(&project, "author rename book.md Mara Ines --dry-run").ok().stdout;
    assert!(shown.starts_with("book.md:5: Mara → Ines: Mara had three sons.\n"), "{shown}");
    assert_eq!(in_file(), saved(BOOK));

    run(&project, "author rename book.md Mara Ines").ok();
    assert_eq!(in_file(), saved(&BOOK.replace("Mara", "Ines")));
    assert_eq!(project.read("book.bible.md"), BIBLE.replace("Mara", "Ines"));
    run(&project, "author rename book.md Mara Ines").exits(2).says("has no “Mara”");
    run(&project, "author undo book.md").ok();
    assert_eq!((in_file(), project.read("book.bible.md")), (saved(BOOK), BIBLE.into()));
}

#[test]
fn a_note_changes_the_passages_that_it_touches_and_the_history_restores_them() {
    let (project, model) = (project(), editor("three", "two"));
    let revised = project.run(&revise(&model, "--all")).ok();
    assert!(revised.stdout.contains("+Her two sons mended"), "{}", revised.stdout);
    assert_eq!(project.read("book.md"), BOOK.replace("three", "two"));
    assert_eq!(project.read("book.bible.md"), BIBLE.replace("three", "two"));
    assert_eq!(model.calls().iter().filter(|call| call.prompt.contains("<text>")).count(), 3);

    assert!(run(&project, "author history book.md").ok().stdout.contains("Revised: Mara has two"));
    assert!(
        run(&project, "author history book.md --show 1").ok().stdout.contains("-Mara had three")
    );
    run(&project, "author history book.md --restore 1").ok();
    assert_eq!(project.read("book.md"), BOOK);
    run(&project, "author history book.md --restore 9").exits(2).says("no change 9");
}

#[test]
fn a_range_of_chapters_or_one_scene_is_all_that_changes() {
    let (project, model) = (project(), editor("wheel", "sail"));
    project.run(&revise(&model, "--chapter 2-3")).ok();
    assert_eq!(project.read("book.md"), BOOK.replace("the wheel", "the sail"));
    project.write("book.md", BOOK);
    assert!(
        run(&project, "author revise book.md --list").ok().stdout.contains("scene 2: “The wheel")
    );
    project.run(&revise(&model, "--scene 2")).ok();
    assert_eq!(project.read("book.md"), BOOK.replace("The wheel", "The sail"));
    let calls = model.count();
    for (flags, cause) in [
        ("--chapter 2-7", "no chapter 7"),
        ("--chapter two", "a range such as 3-5"),
        ("--scene 5", "no scene 5: it has 4"),
        ("--all --chapter 1", "cannot be used with"),
        ("--all --versions 0", "--versions"),
    ] {
        project.run(&revise(&model, flags)).exits(2).says(cause);
    }
    assert_eq!(model.count(), calls);
}

#[test]
fn suggestions_wait_through_later_edits_and_are_taken_one_at_a_time() {
    let (project, model) = (project(), editor("three", "two"));
    let offered = project.run(&revise(&model, "--all --suggest")).ok().stdout;
    assert!(offered.contains("line 5: Mara had [-three-]{+two+} sons."), "{offered}");
    assert_eq!(project.read("book.md"), BOOK);
    let edited = BOOK.replace("Mara had", "Dawn came.\n\nMara had").replace("the wheel.", "it.");
    project.write("book.md", &edited);
    run(&project, "author suggestions book.md --accept 2").ok();
    run(&project, "author suggestions book.md --reject 1").ok();
    assert_eq!(project.read("book.md"), edited.replace("Her three", "Her two"));
    assert!(waiting(&project).is_empty());
}

#[test]
fn suggestions_go_to_word_as_tracked_changes() {
    let (project, model) = (project(), editor("three", "two"));
    run(&project, "author suggestions book.md -o edit.docx").exits(2).says("no suggestion");
    project.run(&revise(&model, "--all --suggest")).ok();
    run(&project, "author suggestions book.md -o edit.pdf").exits(2).says("end it in .docx");
    run(&project, "author suggestions book.md -o edit.docx --only 2").ok();
    run(&project, "author import edit.docx").ok().says("2 tracked changes");
    let accepted = project.read("edit.md");
    assert!(accepted.contains("had three sons") && accepted.contains("Her two sons"), "{accepted}");
    assert_eq!((project.read("book.md"), waiting(&project).len()), (BOOK.into(), 2));
}

#[test]
fn one_version_is_chosen_with_its_bible_and_the_others_go() {
    let (project, model) = (project(), editor("three", "two"));
    project.run(&revise(&model, "--all --versions 2")).ok();
    assert_eq!((project.read("book.md"), waiting(&project).len()), (BOOK.into(), 2));
    run(&project, "author suggestions book.md --accept all").exits(2).says("the same passage");
    run(&project, "author suggestions book.md --accept 2").ok();
    assert_eq!(project.read("book.md"), BOOK.replace("three", "twin"));
    assert_eq!(project.read("book.bible.md"), BIBLE.replace("three", "twin"));
    assert!(waiting(&project).is_empty());
}

#[test]
fn a_job_that_meets_an_edit_by_hand_leaves_its_changes_as_suggestions() {
    let (project, model) = (project(), editor("three", "two"));
    model.allow(0);
    let revising = project.start(&revise(&model, "--all"));
    model.wait_for_calls(1);
    let edited = BOOK.replace("had three", "had nine");
    project.write("book.md", &edited);
    model.allow_all();
    revising.wait().exits(1).says("author suggestions book.md");
    assert_eq!(project.read("book.md"), edited);
    let outdated: Vec<_> = waiting(&project).iter().map(|it| it["outdated"] == true).collect();
    assert_eq!(outdated, [true, false]);
}

#[test]
fn findings_stand_beside_their_passages_until_those_are_rewritten() {
    let project = project();
    let letter =
        "## Weather does no work\n\nThe rain changes nothing.\n\n> It rained on the wheel.\n";
    let critic = Model::start(move |_| Answer::Text(letter.into()));
    project.run(&[&["author", "critique", "book.md"][..], &critic.flags()].concat()).ok();
    let refuser = Model::start(|_| Answer::Text("I'm sorry, but I can't help with that.".into()));
    project.run(&revise(&refuser, "--chapter 3")).ok();

    let edited = format!("A preface.\n\n{BOOK}");
    project.write("book.md", &edited);
    let found = findings(&project.path("book.md")).unwrap();
    let [point, flag] = &found[..] else { panic!("{found:#?}") };
    let Remedy::Revise { range, note } = &point.remedy else { panic!("{point:#?}") };
    assert_eq!(
        (point.source, &edited[range.clone()]),
        (Source::Critique, "It rained on the wheel.")
    );
    assert!(note.contains("The rain changes nothing."));
    assert!(matches!(flag.remedy, Remedy::Redo { piece: 1, .. }), "{flag:#?}");
    assert_eq!(flag.passage.as_ref().unwrap().line, 19);

    project.write("book.md", BOOK.replace("It rained", "Hail fell"));
    assert_eq!(findings(&project.path("book.md")).unwrap().len(), 1);
}

#[test]
fn new_chapters_go_before_the_end() {
    for closing in ["THE END\n", "* * *\n\n**The End.**\n", "## The End\n"] {
        let project = project();
        project.write("book.md", format!("{BOOK}\n{closing}"));
        run(&project, "run continue book.md --chunks 1 --words 100 --backend null").ok();
        let book = project.read("book.md");
        assert!(book.starts_with(BOOK) && book.ends_with(&format!(".\n\n{closing}")), "{book}");
        assert!(book.contains("## Chapter 4"), "{book}");
    }
}
