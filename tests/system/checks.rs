//! Bad replies never reach a manuscript, and nothing that was accepted is lost.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use crate::support::{Answer, Model, Project, prose};

const OUTLINE: &str = "# Tides\n\n## Shore\n\n### Sand\n\n### Wrecks\n\nShips lost.\n\n### Gulls\n";
const ENGLISH: [&str; 3] = [
    "The ferry left at six, and she watched it go from the end of the long wooden pier in the rain, with no wish to follow.",
    "She had the tickets in her coat, both of them, and the wind kept lifting the corner of one until she put it away.",
    "When the lights had gone behind the headland she walked back up through the town to the house on the hill.",
];
const GERMAN: [&str; 3] = [
    "Die Fähre legte um sechs ab, und sie sah ihr vom Ende des langen Stegs im Regen nach, ohne ihr folgen zu wollen.",
    "Sie hatte die Karten im Mantel, alle beide, und der Wind hob immer wieder eine Ecke an, bis sie sie wegsteckte.",
    "Als die Lichter hinter der Landzunge verschwunden waren, ging sie durch die Stadt zurück zum Haus auf dem Hügel.",
];

fn quoted_text(prompt: &str) -> Option<&str> {
    prompt.split("<text>\n").nth(1)?.split("\n</text>").next()
}

/// A model whose provider blocks any prompt with `words` in it, until the switch is turned off.
fn censored(words: &'static str, reply: fn(&str) -> String) -> (Model, Arc<AtomicBool>) {
    let blocks = Arc::new(AtomicBool::new(true));
    let switch = blocks.clone();
    let model = Model::start(move |call| {
        if call.prompt.contains(words) && blocks.load(Ordering::SeqCst) {
            return Answer::Error(400, "The prompt breaks our content policy.");
        }
        Answer::Text(reply(&call.prompt))
    });
    (model, switch)
}

/// The words of the first redo command that a summary gives.
fn redo_in(summary: &str) -> Vec<&str> {
    let command = summary.split('`').find(|part| part.starts_with("xsarena ops jobs redo"));
    command.expect(summary).split(' ').skip(1).collect()
}

#[test]
fn a_blocked_section_is_a_marked_gap_until_the_summarys_command_writes_it() {
    let (project, (model, blocks)) =
        (Project::new(), censored("on \"Wrecks\"", |it| prose(it, 500)));
    project.write("outline.md", OUTLINE);
    let line = "run book --outline outline.md --words 240 -o b.md";
    let summary = project.run(&model.args(line)).ok().says("section 2: it is not written").stderr;
    let book = project.read("b.md");
    let (before, rest) = book.split_once("<!-- Not written: the provider's filter").unwrap();
    let after = rest.split_once("-->\n").unwrap().1;
    assert!(before.ends_with("### Wrecks\n\n") && after.starts_with("\n### Gulls\n\nThe "));

    blocks.store(false, Ordering::SeqCst);
    project.run(&redo_in(&summary)).ok();
    let whole = project.read("b.md");
    assert!(whole.starts_with(&format!("{before}The ")) && whole.ends_with(after), "{whole}");
    assert!(!whole.contains("<!--"));
    assert!(model.calls().last().unwrap().prompt.contains("Ships lost."));
}

#[test]
fn a_blocked_piece_keeps_its_original_and_is_redone_alone_around_later_edits() {
    let translate =
        |prompt: &str| match ENGLISH.iter().position(|it| quoted_text(prompt) == Some(it)) {
            Some(at) => GERMAN[at].into(),
            None => r#"{"terms": []}"#.into(),
        };
    let (project, (model, blocks)) = (Project::new(), censored("<text>\nShe had", translate));
    project.write("m.md", ENGLISH.join("\n\n"));
    let line = "author translate m.md --to de --piece-bytes 200";
    let summary = project.run(&model.args(line)).ok().says("the original is kept").stderr;
    assert_eq!(project.read("m.de.md"), [GERMAN[0], ENGLISH[1], GERMAN[2]].join("\n\n"));

    project.write("m.de.md", project.read("m.de.md").replace("sechs", "sieben"));
    blocks.store(false, Ordering::SeqCst);
    let calls = model.count();
    project.run(&redo_in(&summary)).ok();
    assert_eq!(project.read("m.de.md"), GERMAN.join("\n\n").replace("sechs", "sieben"));
    assert_eq!(model.count() - calls, 2, "the glossary and the piece");
}

#[test]
fn edits_that_end_together_all_land() {
    let project = Project::new();
    let model =
        Model::start(|call| Answer::Text(quoted_text(&call.prompt).unwrap().replace("Old", "New")));
    let book: String = (1..=4).map(|n| format!("## Part {n}\n\nOld text {n}.\n\n")).collect();
    project.write("b.md", &book);
    model.allow(0);
    let lines = [1, 2, 3, 4].map(|n| format!("author revise b.md --section {n} --note Newer"));
    let edits = lines.each_ref().map(|line| project.start(&model.args(line)));
    model.wait_for_calls(4);
    model.allow_all();
    for edit in edits {
        edit.wait().ok();
    }
    assert_eq!(project.read("b.md"), book.replace("Old", "New"));
}

#[test]
fn a_real_backend_never_continues_a_trial() {
    let project = Project::new();
    let model = Model::start(|call| match call.index {
        0 => Answer::Text("- Shore\n  - Sand\n  - Gulls\n- Sea\n  - Wrecks\n  - Kelp".into()),
        _ => Answer::Prose,
    });
    let line = "run book Tides --chunks 4 -o b.md --json";
    let trial: Vec<_> =
        line.split(' ').chain(["--backend", "null", "--max-tokens", "9000"]).collect();
    let trial = project.run(&trial).says("paused").json();
    assert_eq!(trial["simulated"], true);
    let resume = format!("ops jobs resume {} --max-tokens 900000", trial["id"].as_str().unwrap());
    project.run(&model.args(&resume)).says("simulated");
    assert_eq!(model.count(), 0);
    let real = project.run(&model.args(line)).ok().json();
    assert!(real["id"] != trial["id"] && real["simulated"] == false);
}

#[test]
fn a_nul_neither_enters_a_book_nor_makes_one_unreadable() {
    let project = Project::new();
    let model = Model::start(|call| Answer::Text(prose(&call.prompt, 500).replacen(' ', " \0", 1)));
    project.write("outline.md", OUTLINE);
    project.run(&model.args("run book --outline outline.md --words 240 -o b.md")).ok();
    let book = project.read("b.md");
    assert!(!book.contains('\0'));
    project.write("b.md", book.replacen("The ", "The \0", 1));
    project.run(&["analyze", "stats", "b.md"]).ok();
}
