//! A book that reads itself as it is written.

use crate::support::{Answer, Call, Model, Process, Project, prose, words};

const OUTLINE: &str =
    "# Bread\n\n## Dough\n\n### Flour\n\n### Salt\n\n## Oven\n\n### Steam\n\n## Answers\n";

/// Ends section n with "Mark n".
fn marking() -> Model {
    Model::start(|call: &Call| {
        let place = call.prompt.rsplit("Place in the book: ").next().unwrap();
        Answer::Text(format!("{} It ends at Mark{}.", prose(&call.prompt, 4500), &place[..1]))
    })
}

fn prompt_for(model: &Model, title: &str) -> String {
    let mut prompts = model.calls().into_iter().map(|call| call.prompt);
    prompts.rfind(|prompt| prompt.contains(&format!("on \"{title}\""))).unwrap()
}

fn write(project: &Project, model: &Model, flags: &[&str]) -> Process {
    project.write("outline.md", OUTLINE);
    let command = ["run", "book", "--outline", "outline.md", "-o", "book.md"];
    project.start(&[&command, &model.flags()[..], flags].concat())
}

#[test]
fn writers_get_the_bible_and_the_book_also_after_a_crash() {
    let (project, model) = (Project::new(), marking());
    project.write("bible.md", "\u{feff}# Facts\r\n\r\n- The loaf: 500 g of rye\r\n");
    model.allow(3);
    let mut first = write(&project, &model, &["--bible", "bible.md"]);
    model.wait_for_calls(4);
    first.kill();
    model.allow_all();
    write(&project, &model, &["--bible", "bible.md"]).wait().ok();

    assert_eq!(model.count(), 5);
    let answers = prompt_for(&model, "Answers");
    assert!(["500 g of rye", "Mark1.", "Mark2.", "Mark3."].iter().all(|it| answers.contains(it)));
    assert!(!prompt_for(&model, "Steam").contains("Mark1."));
}

#[test]
fn without_memory_a_writer_sees_only_the_outline_and_the_end_before_it() {
    let (project, model) = (Project::new(), marking());
    write(&project, &model, &["--memory", "off"]).wait().ok();
    let salt = prompt_for(&model, "Salt");
    assert!(salt.contains("Mark1.") && !salt.contains("<book>"));
    assert!(salt.len() < prompt_for(&model, "Flour").len() + 400);
    assert!(!prompt_for(&model, "Answers").contains("It ends at Mark"));
}

#[test]
fn fiction_is_written_in_order_within_the_context() {
    let (project, model) = (Project::new(), marking());
    write(&project, &model, &["--base", "fiction", "--context", "4000"]).wait().ok();
    assert_eq!(model.most_in_flight(), 1);
    assert!(prompt_for(&model, "Steam").contains("Mark2."));
    assert!(model.calls().iter().all(|call| call.prompt.len() <= 3 * 4000));
}

#[test]
fn a_plan_has_its_chapters_and_bible_and_can_be_written_from() {
    let project = Project::new();
    let plan = ["run", "plan", "Bread", "--backend", "null", "-o", "plan.md"];
    project.run(&[&plan[..], &["--chapters", "5", "--words", "1000"]].concat()).ok();
    let outline = project.read("plan.md");
    assert_eq!(outline.matches("\n## ").count(), 5, "{outline}");
    let entry = outline.split("```bible\n").nth(1).unwrap().lines().next().unwrap();

    let book = ["run", "book", "--outline", "plan.md", "--backend", "null"];
    assert!(project.run(&[&book[..], &["--dry-run"]].concat()).ok().stdout.contains(entry));
    project.run(&[&book[..], &["-o", "book.md"]].concat()).ok();
    assert!(!project.read("book.md").contains("bible"));
}

#[test]
fn what_cannot_be_done_is_refused_before_any_call() {
    let project = Project::new();
    project.write("plain.md", OUTLINE);
    project.write("cycle.md", "## Rye\nNeeds: Oats\n## Oats\nNeeds: Rye\n");
    project.write("unknown.md", "- Rye\n  Needs: Barley\n- Oats\n");
    project.write("empty.md", "\n");
    for (flags, cause) in [
        ("--outline cycle.md", "form a cycle"),
        ("--outline unknown.md", "“Rye” needs “Barley”"),
        ("--outline plain.md --chapters 7", "the outline has 3"),
        ("--chunks 3 --chapters 7", "3 sections cannot make 7 chapters"),
        ("--bible empty.md", "empty.md is empty"),
        ("--bible plain.md --memory off", "memory is off"),
        ("--context 10", "--context"),
    ] {
        let command = format!("run book Bread --backend null {flags}");
        project.run(&words(&command)).exits(2).says(cause);
    }
}
