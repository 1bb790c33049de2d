use super::{configured, dry_run, prompts, sections, words};
use crate::support::{Model, Project, outline};

#[test]
fn bad_input_exits_2_with_its_cause_and_a_hint_before_any_call() {
    let (project, model) = (Project::new(), Model::obliging());
    project.write("empty.md", " \n");
    project.write("o.md", outline(2, 2));
    for (arguments, cause) in [
        ("", "the subject is empty"),
        ("Bees --outline gone.md", "cannot read gone.md"),
        ("Bees --outline empty.md", "empty.md: the outline has no"),
        ("Bees --outline o.md --chunks 9", "--chunks asks for 9 sections, but the outline has 4"),
        ("Bees --length lnog", "did you mean `long`?"),
        ("Bees --span huge", "must be one of medium, long, book"),
        ("Bees --chunks 0", "must be a whole number from 1"),
        ("Bees --words 10", "words per section"),
        ("Bees --profile pop-explaner", "did you mean `pop-explainer`?"),
        ("Bees --overlay narative", "did you mean `narrative`?"),
        ("Bees --base ../o", "there is no base named"),
        ("Bees --extra-file gone.md", "cannot read gone.md"),
        ("Bees --source gone", "gone"),
        ("Bees --out o.md/book.md", "cannot write o.md/book.md"),
        ("Bees --out o.md", "o.md already exists"),
        ("--subjects empty.md", "empty.md has no subjects"),
    ] {
        let arguments = Vec::from_iter(arguments.split(' '));
        let command = [&["run", "book"], &arguments[..], &model.flags()].concat();
        project.run(&command).exits(2).says(cause).says("hint: ");
    }
    assert_eq!(model.count(), 0);
    project.run(&words("run book Bees")).exits(2).says("the choices are openrouter");
    project
        .run(&words("run book Bees --backend openrouter"))
        .exits(2)
        .says("OPENROUTER_API_KEY is not set");
}

#[test]
fn a_plan_is_an_outline_that_a_book_can_follow() {
    let project = configured("backend: null");
    project.run(&words("run plan Bees --chunks 8")).ok();
    assert_eq!(sections(&project.read("books/bees.outline.md")), 8);
    let job =
        project.run(&words("run book --outline books/bees.outline.md -o b.md --json")).ok().json();
    assert_eq!((job["calls"].as_u64(), sections(&project.read("b.md"))), (Some(8), 8));
}

#[test]
fn notes_give_a_book_its_subject_and_reach_the_planner() {
    let project = configured("");
    project.write("a.md", "# Winter bees\n\nThey shiver to keep warm.\n");
    project.write("b.txt", "Mention the mouse guard.");
    assert_eq!(dry_run(&project, "run from-plan a.md b.txt")["out"], "books/winter-bees.final.md");
    let text = prompts(&project, "run from-plan a.md b.txt");
    assert!(text.contains("They shiver") && text.contains("mouse guard"), "{text}");
}

#[test]
fn any_subject_gets_a_safe_file_of_its_own() {
    let project = configured("backend: null");
    project.write("ideas.txt", format!("C\nC++\n../a/b: c?\n{}\n", "蜂".repeat(300)));
    project.run(&words("run book --subjects ideas.txt --chunks 1")).ok();
    for name in ["c", "c.2", "a-b-c", &"蜂".repeat(33)] {
        assert!(project.path(&format!("books/{name}.final.md")).exists(), "{name}");
    }
}
