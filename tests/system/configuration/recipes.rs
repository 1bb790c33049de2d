use super::{configured, dry_run, prompts, words};
use crate::support::{Nats, Project};

const TASK: &str = include_str!("task.yml");

fn birding() -> Project {
    let project = configured("backend: null");
    project.write("birds.yml", TASK);
    project.write("notes/audience.md", "The reader is new to ${PLACE}.");
    project
}

#[test]
fn a_task_recipe_writes_its_book_where_it_says() {
    let mut project = birding();
    project.set("PLACE", "Isle of Skye");
    let job = project.run(&words("run from-recipe birds.yml --json")).ok().json();
    assert_eq!(job["chunks_done"], 5);
    assert!(project.read("books/guides/isle-of-skye_birds.md").len() > 5 * 600);
    let text = prompts(&project, "run from-recipe birds.yml --set PLACE=Kent");
    assert!(text.contains("its Latin name.\\nThe reader is new to Kent."), "{text}");
}

#[test]
fn a_recipe_reads_the_same_however_it_was_saved() {
    let project = birding();
    let command = "run from-recipe birds.yml --set PLACE=Kent";
    let clean = dry_run(&project, command);
    let windows = format!("\u{feff}{}", TASK.replace('\n', "\r\n"));
    let variants: [Vec<u8>; 5] = [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into(),
        TASK.replace("\n  ", "\n\t").into(),
        TASK.replacen("\n  outPath", "\n\toutPath", 1).into(),
        format!("---\n{}...\n", TASK.replace("max_chunks: 5", "Max-Chunks: '5'")).into(),
    ];
    for variant in variants {
        project.write("birds.yml", variant);
        assert_eq!(dry_run(&project, command), clean);
    }
}

#[test]
fn an_answer_is_one_call_and_can_be_printed() {
    let project = configured("backend: null");
    project
        .write("ask.yml", "task: answer.role\nsubject: Why is the sky blue?\nio: {output: stdout}");
    let printed = project.run(&words("run from-recipe ask.yml")).ok().stdout;
    let job = project.run(&words("run from-recipe ask.yml -o a.md --json")).ok().json();
    assert_eq!((job["calls"].as_u64(), project.read("a.md")), (Some(1), printed));
}

#[test]
fn the_linter_and_the_runner_agree_and_one_bad_recipe_stops_them_all() {
    let project = birding();
    project.write("bad.yml", "subject: Bees\nlength: huge\n");
    let cause = "bad.yml:2: `length` must be one of";
    project.run(&words("run lint-recipe birds.yml --set PLACE=Kent")).ok();
    project
        .run(&words("run lint-recipe birds.yml bad.yml"))
        .exits(1)
        .says(cause)
        .says("birds.yml:2: the variable PLACE");
    project.run(&words("run from-recipe birds.yml bad.yml --set PLACE=Kent")).exits(2).says(cause);
    assert!(!project.path("books").exists());

    project.write("odd.yml", "subject: Bees\nlenght: long\n");
    project.run(&words("run lint-recipe odd.yml")).ok().says("did you mean `length`?");
    project.run(&words("run lint-recipe odd.yml --strict")).exits(1);
}

#[test]
fn recipes_in_one_batch_each_keep_their_backend_and_their_file() {
    let project = configured("backends: {a: {kind: null}, b: {kind: null}}");
    for name in ["a", "b"] {
        project
            .write(&format!("{name}.yml"), format!("subject: {name}\nchunks: 1\nbackend: {name}"));
    }
    let jobs = project.run(&words("run from-recipe a.yml b.yml --json")).ok().json();
    for name in ["a", "b"] {
        let job = jobs.as_array().unwrap().iter().find(|job| job["backend"] == name).unwrap();
        assert!(job["out"].as_str().unwrap().ends_with(&format!("{name}.final.md")));
    }

    project.write("ideas.txt", "Bees\nWasps\n");
    project.write("one.yml", "out_path: one.md");
    project
        .run(&words("run from-recipe one.yml --subjects ideas.txt"))
        .exits(2)
        .says("would both be written to one.md");
}

#[test]
fn a_file_of_subjects_goes_through_a_recipe_to_a_cluster() {
    let (project, nats) = (Project::new(), Nats::start());
    let _coordinator = project.start_coordinator(&nats.url);
    let _worker = project.start_worker(&nats.url, &["--backend", "null"]);
    project.write("ideas.txt", "# Autumn\n- Bees\n- TCP/IP\n");
    project.write("r.yml", "subject: ${SUBJECT} in brief\nchunks: 2\nout_path: ${SUBJECT|slug}.md");
    let command =
        format!("submit --recipe r.yml --subjects ideas.txt --follow --nats {}", nats.url);
    project.start_program("xsarena-coord", &words(&command)).wait().ok();
    assert_ne!(project.read("bees.md"), project.read("tcp-ip.md"));
}

#[test]
fn a_replay_gives_the_same_book_and_names_what_has_changed() {
    let project = configured("");
    project.write("directives/style/dry.md", "No jokes.");
    project.write("hives.md", "# Hives\n\nBees keep their hive warm by shivering.\n");
    let command = "run book Bees --chunks 3 --overlay dry --source hives.md --backend null --json";
    let job = project.run(&words(command)).ok().json();
    let replay =
        format!("run replay .xsarena/jobs/{}/run_manifest.json", job["id"].as_str().unwrap());

    project.write("directives/style/dry.md", "Only jokes.");
    project.run(&words(&replay)).ok().says("directives/style/dry.md has changed");
    assert_eq!(project.read("books/bees.replay.md"), project.read("books/bees.final.md"));

    project.write("hives.md", "# Hives\n\nSomething else.\n");
    project.run(&words(&replay)).exits(2).says("the sources have changed");
    project.run(&words("run replay hives.md")).exits(2).says("is not a run manifest");
}

#[test]
fn a_manifest_of_the_original_is_replayed_as_a_recipe() {
    let project = configured("");
    let manifest = r#"{"resolved_run_spec": {"subject": "Bees ${X}", "length": "long", "span": "book",
        "overlays": ["no_bs"], "extra_note": "", "extra_files": [], "profile": null, "backend": "bridge",
        "model": "default", "out_path": "books/old.md"}, "directive_digests": {}}"#;
    project.write("m.json", manifest);
    let report = dry_run(&project, "run replay m.json");
    assert_eq!(
        (&report["spec"]["sections"], &report["out"]),
        (&40.into(), &"books/bees-x.replay.md".into())
    );
}
