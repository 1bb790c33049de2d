//! `dev simulate`, `dev pipeline` and `dev agent`.

use std::fs::File;

use crate::support::{Answer, Model, Output, Process, Project, Signal, outline, prose, wait_until};

#[test]
fn a_simulation_counts_calls_and_failures_and_keeps_nothing() {
    let project = Project::new();
    project.write("outline.md", outline(3, 2));
    let simulate = |more: &[&str]| {
        let args = ["dev", "simulate", "Salt", "--outline", "outline.md", "--json"];
        project.run(&[&args[..], more].concat())
    };
    let plain = simulate(&["--prices", "0/1000000", "--latency", "5ms-10ms"]).ok().json();
    assert!(plain["calls"] == 6 && plain["sections"] == 6 && plain["retries"] == 0, "{plain}");
    assert_eq!(plain["cost_usd"].as_f64(), plain["completion_tokens"].as_f64());
    assert!(!project.path(".xsarena").exists() && !project.path("books").exists());
    simulate(&["--failure-rate", "100%"]).exits(1).says("simulated failure");

    let reply = prose("scripted", 4500);
    project.write("script.txt", format!("{reply}\n---\n"));
    simulate(&["--script", "script.txt", "-o", "out.md"]).ok();
    assert!(project.read("out.md").contains(&reply));
    simulate(&["-o", "out.html"]).ok();
    assert!(project.read("out.html").contains("</html>"));
}

fn pipeline(project: &Project, more: &[&str], code: i32) -> String {
    let args = ["dev", "pipeline", "run", "steps.yml", "--backend", "null", "--json"];
    let report = project.run(&[&args[..], more].concat()).exits(code).json();
    let steps = report["steps"].as_array().unwrap().iter();
    steps.map(|step| step["state"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_pipeline_reruns_only_what_changed_and_keeps_the_authors_edits() {
    let project = Project::new();
    let steps = "steps:
      - {id: book, uses: book, with: {subject: Salt, chunks: 2, out: salt.md}}
      - {id: polish, uses: polish, with: {file: salt.md, out: final.md}}
      - {id: cards, uses: study, with: {file: salt.md, count: 3, out: cards.tsv}}
      - {id: stats, uses: analyze stats, with: {file: final.md}}
      - {id: page, uses: publish, with: {file: final.md, out: salt.html}}";
    project.write("steps.yml", steps);
    assert_eq!(pipeline(&project, &[], 0), "pending pending pending pending pending");
    assert!(!project.path("salt.md").exists());
    assert_eq!(pipeline(&project, &["--apply"], 0), "done done done done done");

    project.write("steps.yml", steps.replace("count: 3", "count: 4"));
    assert_eq!(pipeline(&project, &["--apply"], 0), "unchanged unchanged done unchanged unchanged");
    assert_eq!(project.read("cards.tsv").lines().filter(|line| line.contains('\t')).count(), 4);

    project.write("final.md", "# Salt\n\nMy own words.\n");
    assert_eq!(pipeline(&project, &["--apply"], 0), "unchanged unchanged unchanged done done");
    assert!(project.read("salt.html").contains("My own words."));
    let redone = pipeline(&project, &["--apply", "--redo", "polish"], 1);
    assert_eq!(redone, "unchanged failed unchanged blocked blocked");
    assert!(project.read("final.md").contains("My own words."));
}

#[test]
fn a_clusters_credentials_reach_each_step() {
    let project = Project::new();
    project.write("secret", "hush");
    project.write(
        "steps.yml",
        r#"steps: [{run: 'cd /; echo $XSARENA_NATS_USER $(cat "$XSARENA_NATS_PASSWORD_FILE")'}]"#,
    );
    let args = ["--apply", "--nats-user", "writer", "--nats-password-file", "secret"];
    let run = project.run(&[&["dev", "pipeline", "run", "steps.yml"], &args[..]].concat());
    run.ok().says("[command] writer hush");
}

#[test]
fn independent_steps_overlap_and_a_failure_stops_only_its_dependents() {
    let project = Project::new();
    // Each of the first two can end only while the other is running.
    let steps = "steps:
      - {id: a, run: 'mkfifo pipe 2>&-; echo hello > pipe'}
      - {id: b, run: 'mkfifo pipe 2>&-; cat pipe > heard', outputs: heard}
      - {id: check, run: test -e mended}
      - {id: after, run: touch after, needs: [check, a]}";
    project.write("steps.yml", steps);
    assert_eq!(pipeline(&project, &["--apply"], 1), "done done failed blocked");
    assert!(project.read("heard") == "hello\n" && !project.path("after").exists());
    project.write("mended", "");
    assert_eq!(pipeline(&project, &["--apply"], 0), "unchanged unchanged done done");
}

#[test]
fn a_terminated_pipeline_stops_its_steps_and_starts_no_more() {
    let project = Project::new();
    project.write("steps.yml", "steps: [{run: touch started; exec sleep 600}, {run: touch next}]");
    let args = ["dev", "pipeline", "run", "steps.yml", "--apply"];
    let running = project.start(&args);
    wait_until("the first step", || project.path("started").exists());
    project.run(&args).exits(2).says("already running");
    running.signal(Signal::SIGTERM);
    running.wait().exits(130);
    assert!(!project.path("next").exists());
}

const BUGGY: &str = "add() {\n  echo $(($1 - $2))\n}\n";
const TEST: &str = "<tool>run</tool><command>sh test.sh</command>";
const FIX: &str =
    "<tool>edit</tool>\n<path>src/add.sh</path>\n<old>\n$1 - $2\n</old>\n<new>\n$1 + $2\n</new>";
const DONE: &str = "<tool>done</tool><summary>Mended add.</summary>";

fn scratch_project() -> Project {
    let project = Project::new();
    project.write("src/add.sh", BUGGY);
    project
        .write("test.sh", ". src/add.sh\n[ $(add 2 3) = 5 ] || { echo add is wrong; exit 1; }\n");
    project
}

fn script(replies: &'static [&str]) -> Model {
    Model::start(|call| Answer::Text(replies[call.index.min(replies.len() - 1)].into()))
}

fn agent(project: &Project, model: &Model, more: &[&str], typed: &str) -> Output {
    project.write("typed", typed);
    let args = [&["dev", "agent", "start", "Fix the test", "--json"][..], &model.flags(), more];
    let input = File::open(project.path("typed")).unwrap();
    Process::start_with(&mut project.command("xsarena", &args.concat()), input.into()).wait()
}

#[test]
fn the_agent_fixes_a_failing_test() {
    let project = scratch_project();
    let search = "<tool>search</tool><pattern>^add</pattern>";
    let turns = [
        ("Goal: Fix the test", "Let me think."),
        ("Error: your reply has no <tool> call", "<tool>list</tool>"),
        ("src/add.sh\ntest.sh", TEST),
        ("exit status: 1\nadd is wrong", search),
        ("src/add.sh:1: add() {", "<tool>read</tool><path>src/add.sh</path>"),
        (BUGGY, FIX),
        ("saved", TEST),
        ("exit status: 0", DONE),
    ];
    // It goes on only if it is shown what it needs.
    let model = Model::start(move |call| {
        let (needed, reply) = turns[call.index];
        let last = &call.body["messages"].as_array().unwrap().last().unwrap()["content"];
        match last.as_str().unwrap().contains(needed) {
            true => Answer::Text(reply.into()),
            false => Answer::Error(404, needed),
        }
    });
    let output = agent(&project, &model, &["--yes"], "").ok();
    let report = output.says("-  echo $(($1 - $2))\n+  echo $(($1 + $2))").json();
    assert!(report["steps"] == 8 && report["edited"][0] == "src/add.sh", "{report}");
    assert_eq!(project.read("src/add.sh"), BUGGY.replace('-', "+"));
}

#[test]
fn nothing_is_edited_or_run_without_a_yes() {
    let project = scratch_project();
    let steps = || script(&[FIX, "<tool>run</tool><command>touch ran</command>", DONE]);
    agent(&project, &steps(), &[], "").exits(3).says("needs your yes");
    let declined = steps();
    agent(&project, &declined, &[], "n\n\n").ok();
    assert_eq!(declined.calls()[2].prompt.matches("declined this step").count(), 2);
    assert!(project.read("src/add.sh") == BUGGY && !project.path("ran").exists());
    agent(&project, &steps(), &[], "y\nYes\n").ok();
    assert!(project.read("src/add.sh") != BUGGY && project.path("ran").exists());
}

#[test]
fn no_key_reaches_the_model() {
    let mut project = scratch_project();
    project.set("OTHER_API_KEY", "from-the-environment");
    project.write(".env", "from-the-key-file");
    project.write("notes.md", format!("sk-or-v1-{}", "7f3a9c".repeat(8)));
    let model = script(&[
        "<tool>read</tool><path>.env</path>",
        "<tool>search</tool><pattern>from-the|sk-or|REDACTED</pattern>",
        "<tool>run</tool><command>env; cat notes.md</command>",
        DONE,
    ]);
    agent(&project, &model, &["--yes"], "").ok();
    let seen = model.calls().pop().unwrap().prompt;
    assert!(seen.contains("off limits") && seen.contains("notes.md:1: [REDACTED]"), "{seen}");
    assert!(!seen.contains("from-the-") && !seen.contains("7f3a9c"), "{seen}");
}

#[test]
fn the_agent_stops_at_its_limits() {
    let project = scratch_project();
    let endless = || script(&["<tool>list</tool>"]);
    let model = endless();
    agent(&project, &model, &["--steps", "3"], "").exits(1).says("not reached in 3 steps");
    assert_eq!(model.count(), 3);

    let report = agent(&project, &endless(), &["--max-tokens", "7000"], "").exits(3).json();
    assert!((1..=7000).contains(&report["tokens"].as_u64().unwrap()), "{report}");
    agent(&project, &script(&["Hello."]), &[], "").exits(1).says("does not call its tools");
}
