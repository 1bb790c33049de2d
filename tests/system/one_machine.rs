//! Commands that share a project with no NATS: crashes, joining, taking over, and a service.

use std::{fs, net::TcpListener, process::Command};

use serde_json::json;

use crate::support::{Link, Model, Process, Project, Signal, Site, undisturbed_book, wait_until};

/// A run with three sections accepted and three calls in flight.
fn halfway(model: &Model) -> (Site, Process) {
    model.allow(3);
    let site = Site::start(Link::InProcess, &model.flags());
    let run = site.write(&[]);
    model.wait_for_calls(6);
    (site, run)
}

#[test]
fn kill_9_then_the_same_command_repeats_only_the_calls_in_flight() {
    let model = Model::obliging();
    let (site, mut run) = halfway(&model);
    run.kill();
    model.allow_all();
    site.jobs(&["ls"]).ok().says("no process is running");
    site.jobs(&["follow", &site.newest_id()]).exits(3);
    site.write_to("other.md", &["--backend", "null"]).wait().ok();
    assert_eq!(model.count(), 6, "only its own command may spend on a job");

    let job = site.write(&[]).wait().ok().says("Resuming").json();
    assert_eq!((model.count(), &*site.book()), (9 + 3, undisturbed_book()));
    let log = site.project.read(&site.job_file(job["id"].as_str().unwrap(), "events.jsonl"));
    assert_eq!(job["last_seq"], log.lines().count());
}

#[test]
fn an_interrupt_pauses_the_job_and_resume_writes_its_file() {
    let model = Model::obliging();
    let (mut site, run) = halfway(&model);
    run.signal(Signal::SIGINT);
    assert_eq!(run.wait().exits(130).json()["state"], "PAUSED");
    model.allow_all();
    // The job remembers its backend.
    site.project.variables.clear();
    site.jobs(&["resume", &site.newest_id()]).ok();
    assert_eq!(site.book(), undisturbed_book());
}

#[test]
fn a_second_run_brings_its_own_worker_and_takes_over_with_nothing_repeated() {
    for crash in [false, true] {
        let (first_model, second_model) = (Model::obliging(), Model::obliging());
        let (site, mut first) = halfway(&first_model);
        second_model.allow(3);
        let second = site.write_to("second.md", &second_model.flags());
        second_model.wait_for_calls(6);
        assert_eq!(
            site.project.run(&["ops", "nodes", "--json"]).ok().json().as_array().unwrap().len(),
            3
        );
        if crash {
            first.kill();
        } else {
            first_model.allow_all();
            first.wait().ok();
        }
        second_model.allow_all();
        second.wait().ok();
        assert_eq!(
            (second_model.count(), &*site.project.read("second.md")),
            (9, undisturbed_book())
        );
        assert_eq!(first_model.count(), if crash { 6 } else { 9 });
    }
}

#[test]
fn many_runs_started_at_once_all_finish() {
    let site = Site::start(Link::InProcess, &["--backend", "null"]);
    let runs: Vec<_> = (0..6).map(|book| site.write_to(&format!("{book}.md"), &[])).collect();
    for (book, run) in runs.into_iter().enumerate() {
        run.wait().ok();
        assert_eq!(site.project.read(&format!("{book}.md")).matches("\n### ").count(), 9);
    }
}

#[test]
fn a_service_runs_detached_jobs_and_drains_at_sigterm() {
    let model = Model::obliging();
    let mut site = Site::start(Link::InProcess, &model.flags());
    site.write(&["--detach"]).wait().exits(2).says("ops service start");
    let start = ["ops", "service", "start", "--http", "127.0.0.1:0"];
    let service = site.project.start(&start);
    service.wait_for_stderr("the worker is ready");
    site.project.run(&start).exits(2).says("in use");
    let settings = std::mem::take(&mut site.project.variables);

    model.allow(3);
    site.write(&["--detach"]).wait().ok().says("ops jobs export");
    model.wait_for_calls(6);
    let follower = site.write(&[]);
    follower.wait_for_stderr("Job ");
    follower.signal(Signal::SIGINT);
    follower.wait().exits(130).says("goes on");

    service.signal(Signal::SIGTERM);
    service.wait_for_stderr("finishing the calls in flight");
    wait_until("the drain to begin", || {
        site.project.run(&["ops", "nodes"]).ok().stdout.contains("draining")
    });
    model.allow_all();
    service.wait().ok();
    assert_eq!(site.newest_job()["chunks_done"], 6);

    site.project.variables = settings;
    let _service = site.project.start(&start);
    wait_until("the job to end", || site.newest_job()["state"] == "DONE");
    site.jobs(&["export", &site.newest_id(), "-o", "book.md"]).ok();
    assert_eq!((model.count(), &*site.book()), (9, undisturbed_book()));
}

#[test]
fn bad_input_is_refused_before_any_call() {
    let model = Model::obliging();
    let site = Site::start(Link::InProcess, &model.flags());
    site.project.write("empty.md", "\n");
    let closed = format!(
        "127.0.0.1:{}",
        TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
    );
    let (server, nats) = (format!("http://{closed}"), format!("nats://user:hunter2@{closed}"));
    for (args, cause) in [
        (&[" "][..], "subject"),
        (&["X", "--outline", "missing.md"], "missing.md"),
        (&["X", "--outline", "empty.md"], "empty.md"),
        (&["X", "--length", "epic"], "epic"),
        (&["X", "--profile", "pop-explaner"], "pop-explainer"),
        (&["X", "-o", "outline.md/book.md"], "cannot write"),
        (&["X", "--max-cost", "NaN"], "dollars"),
        (&["X", "--backend", "openrouter"], "OPENROUTER_API_KEY"),
        (&["X", "--base-url", &server], &closed),
        (&["X", "--nats", &nats], &closed),
    ] {
        let refused = site.project.run(&[&["run", "book"], args].concat()).exits(2).says(cause);
        assert!(!refused.stderr.contains("hunter2"));
    }
    assert_eq!((model.count(), site.jobs(&["ls", "--json"]).ok().json()), (0, json!([])));
}

#[test]
fn a_dry_run_shows_the_exact_prompts_and_calls_nothing() {
    let model = Model::obliging();
    let site = Site::start(Link::InProcess, &model.flags());
    let preview = site.write(&["--dry-run"]).wait().ok().json();
    assert_eq!((model.count(), &preview["estimate"]["calls"]), (0, &json!(9)));
    assert!(!site.project.path(".xsarena").exists());
    site.write(&[]).wait().ok();
    assert!(
        model
            .calls()
            .iter()
            .any(|call| call.body["messages"] == preview["prompts"][0]["prompt"]["messages"])
    );
}

#[test]
fn a_file_that_appears_during_the_run_is_not_overwritten() {
    let model = Model::obliging();
    let (site, run) = halfway(&model);
    site.project.write("book.md", "the author's own");
    model.allow_all();
    run.wait().exits(1).says("ops jobs export");
    assert_eq!(site.book(), "the author's own");
}

#[test]
fn a_damaged_store_is_named_and_a_backup_mends_it() {
    let site = Site::start(Link::InProcess, &["--backend", "null"]);
    site.write(&[]).wait().ok();
    site.project.run(&["ops", "store", "backup", "copy.redb"]).ok();
    let sound = fs::read(site.project.path(".xsarena/store.redb")).unwrap();
    let sentence = site.book().lines().max_by_key(|line| line.len()).unwrap()[..40].to_owned();
    let mut flipped = sound.clone();
    for at in (0..sound.len()).filter(|&at| sound[at..].starts_with(sentence.as_bytes())) {
        flipped[at] ^= 1;
    }
    for damaged in [flipped, sound[..sound.len() / 3].to_vec(), b"not a store".repeat(999)] {
        site.project.write(".xsarena/store.redb", damaged);
        site.jobs(&["ls"]).exits(2).says("is damaged").says("ops store restore");
    }
    site.project.run(&["ops", "store", "restore", "copy.redb"]).ok();
    assert_eq!(site.jobs(&["export", &site.newest_id()]).ok().stdout, site.book());
}

#[test]
fn a_full_disk_gives_a_clear_error_and_loses_nothing() {
    let project = Project::new();
    let args = [
        "run",
        "book",
        "Tides",
        "--chunks",
        "400",
        "--backend",
        "null",
        "--slots",
        "4",
        "-o",
        "book.md",
    ];
    // A limit on file size fails writes as a full disk does, and needs no privileges.
    let mut limited = Command::new("bash");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 2500; exec \"$@\"",
        "-",
        env!("CARGO_BIN_EXE_xsarena"),
    ]);
    let failed = Process::start(limited.args(args).current_dir(project.root()))
        .wait()
        .exits(1)
        .says("cannot read or write the store");
    let announced = failed.stderr.lines().filter(|line| line.starts_with('[')).count() as u64;
    let kept = project.run(&["ops", "jobs", "ls", "--json"]).ok().json()[0]["chunks_done"]
        .as_u64()
        .unwrap();
    assert!(announced > 0 && kept >= announced, "{kept} of {announced}");
    project.run(&args).ok();
    assert_eq!(project.read("book.md").matches("\n### ").count(), 400);
}
