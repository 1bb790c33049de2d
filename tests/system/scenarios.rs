//! One suite of scenarios, each run in one process and across NATS.

use std::{fs, time::Duration};

use serde_json::{Value, json};

use crate::support::{Answer, Link, Model, Project, Site, prose, undisturbed_book, wait_until};

const NULL: &[&str] = &["--backend", "null"];

macro_rules! over_both_links {
    ($($scenario:ident),* $(,)?) => {
        mod in_process {
            $(#[test] fn $scenario() { super::$scenario(super::Link::InProcess) })*
        }
        mod over_nats {
            $(#[test] fn $scenario() { super::$scenario(super::Link::Nats) })*
        }
    };
}

over_both_links![
    a_subject_becomes_a_book_and_a_job_folder,
    a_job_at_work_gets_its_status_file_unasked,
    each_flow_has_its_own_number_of_calls_in_flight,
    the_same_command_refuses_delivers_or_starts_afresh,
    bad_replies_and_passing_failures_are_asked_again,
    a_429_is_waited_out,
    a_silent_call_times_out_and_is_made_again,
    a_failed_job_resumes_at_the_next_section,
    a_budget_pauses_the_job_before_it_is_passed,
    a_rejected_key_pauses_the_job,
    pause_keeps_calls_in_flight_and_a_note_reaches_later_prompts,
    cancel_aborts_calls_and_keeps_what_was_written,
    a_job_is_forked_removed_and_collected,
    specs_replies_and_books_over_a_mebibyte_work,
    a_backup_taken_during_a_run_finishes_the_book,
    health_reaches_the_store_and_each_backend,
    limits_and_budgets_in_the_settings_hold,
];

fn a_subject_becomes_a_book_and_a_job_folder(link: Link) {
    let site = Site::start(link, NULL);
    let job =
        site.project.run(&["run", "book", "Tide pools", "--json"]).ok().says("simulated").json();
    assert_eq!(
        (&job["state"], &job["chunks_done"], &job["cost_usd"]),
        (&json!("DONE"), &json!(12), &json!(0.0))
    );
    let book = site.project.read("books/tide-pools.final.md");
    assert_eq!(book.matches("\n### ").count(), 12);

    let id = job["id"].as_str().unwrap();
    let files = || {
        ["job.json", "events.jsonl", "run_manifest.json", "outline.md", "output.md"]
            .map(|name| site.project.read(&site.job_file(id, name)))
    };
    let [status, events, manifest, outline, output] = files();
    assert_eq!(serde_json::from_str::<Value>(&status).unwrap(), job);
    assert!(serde_json::from_str::<Value>(&manifest).unwrap()["final_system_text"].is_string());
    assert_eq!((outline.matches("\n### ").count(), &output), (12, &book));
    let lines: Vec<Value> =
        events.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().zip(1..).all(|(event, seq)| event["seq"] == seq && event["job_id"] == id));
    assert_eq!(lines.iter().filter(|event| event["type"] == "chunk_done").count(), 12);
    assert_eq!(site.jobs(&["log", &id[..5], "--json"]).ok().json(), json!(lines));

    fs::remove_dir_all(site.project.path(&site.job_file(id, ""))).unwrap();
    assert_eq!(site.jobs(&["export", id]).ok().stdout, book);
    assert_eq!(files(), [status, events, manifest, outline, output]);
    assert_eq!(site.jobs(&["summary", id, "--json"]).ok().json()["sections"][11]["done"], true);
    site.jobs(&["follow", id]).ok();
    site.jobs(&["status", "nothing"]).exits(2).says("no job has the id");
}

fn a_job_at_work_gets_its_status_file_unasked(link: Link) {
    let model = Model::obliging();
    model.allow(0);
    let site = Site::start(link, &model.flags());
    let _run = site.write(&[]);
    model.wait_for_calls(1);
    let file = site.project.path(&site.job_file(&site.newest_id(), "job.json"));
    wait_until("job.json", || fs::read_to_string(&file).is_ok_and(|it| it.contains("RUNNING")));
}

fn each_flow_has_its_own_number_of_calls_in_flight(link: Link) {
    for (flags, at_once) in [
        (["--flow", "chapters"], 3),
        (["--flow", "serial"], 1),
        (["--flow", "sections"], 9),
        (["--concurrency", "2"], 2),
    ] {
        let model = Model::obliging();
        model.allow(0);
        let site = Site::start(link, &[&model.flags()[..], &["--slots", "16"]].concat());
        let run = site.write(&flags);
        model.wait_for_calls(at_once);
        model.allow_all();
        assert_eq!(run.wait().ok().json()["cost_usd"], Value::Null);
        assert_eq!((model.count(), model.most_in_flight()), (9, at_once), "{flags:?}");
    }
}

fn the_same_command_refuses_delivers_or_starts_afresh(link: Link) {
    let model = Model::obliging();
    let site = Site::start(link, &model.flags());
    site.write(&[]).wait().ok();
    site.write(&[]).wait().exits(2).says("--overwrite");
    fs::remove_file(site.project.path("book.md")).unwrap();
    site.write(&[]).wait().ok();
    assert_eq!((model.count(), &*site.book()), (9, undisturbed_book()));
    site.write(&["--overwrite"]).wait().ok();
    assert_eq!((model.count(), &*site.book()), (18, undisturbed_book()));
}

fn bad_replies_and_passing_failures_are_asked_again(link: Link) {
    let model = Model::start(|call| match call.index {
        0 => Answer::Error(500, "oops"),
        2 => Answer::Text(String::new()),
        4 => Answer::Cut(prose("cut", 4_500) + " The lighthouse keeper climbed the"),
        5 => Answer::Text(format!("stairs at dusk. {}", prose("rest", 500))),
        6 => Answer::Text(format!(
            "<think>a secret plan</think>{}\n\nNEXT: [more]",
            prose("thought", 4_500)
        )),
        _ => Answer::Prose,
    });
    let site = Site::start(link, &model.flags());
    assert_eq!(site.write(&["--flow", "serial"]).wait().ok().json()["calls"], 12);
    let book = site.book();
    assert!(book.contains("keeper climbed the stairs at dusk."));
    assert!(!book.contains("secret plan") && !book.contains("NEXT"));
}

fn a_429_is_waited_out(link: Link) {
    let wait = Duration::from_millis(400);
    let model = Model::start(move |call| {
        if (1..6).contains(&call.index) { Answer::SlowDown(wait) } else { Answer::Prose }
    });
    let site = Site::start(link, &model.flags());
    site.write(&["--concurrency", "1"]).wait().ok().says("waiting");
    assert_eq!(site.book(), undisturbed_book());
    assert!(
        model.calls()[1..7]
            .windows(2)
            .all(|pair| pair[1].arrived - pair[0].arrived >= wait.mul_f64(0.99))
    );
}

fn a_failed_job_resumes_at_the_next_section(link: Link) {
    let model = Model::start(|call| {
        if (4..8).contains(&call.index) { Answer::Error(500, "on fire") } else { Answer::Prose }
    });
    let site = Site::start(link, &model.flags());
    let job = site.write(&["--flow", "serial"]).wait().exits(1).says("on fire").json();
    assert_eq!((&job["state"], &job["chunks_done"]), (&json!("FAILED"), &json!(4)));
    assert!(!site.project.path("book.md").exists());
    assert_eq!(site.write(&["--flow", "serial"]).wait().ok().json()["id"], job["id"]);
    assert_eq!(model.count(), 9 + 4);
}

fn a_budget_pauses_the_job_before_it_is_passed(link: Link) {
    let model = Model::start(|_| Answer::Priced(0.01));
    let site = Site::start(link, &model.flags());
    let job = site.write(&["--max-cost", "0.045"]).wait().exits(3).says("budget").json();
    assert_eq!(
        (model.count(), &job["cost_usd"], &job["state"]),
        (4, &json!(0.04), &json!("PAUSED"))
    );
    site.write(&[]).wait().exits(3);
    let tokens =
        site.write(&["--max-cost", "1", "--max-tokens", "15000"]).wait().exits(3).json()["tokens"]
            .as_u64()
            .unwrap();
    assert!((job["tokens"].as_u64().unwrap()..=15_000).contains(&tokens));
    site.jobs(&["resume", &site.newest_id(), "--max-tokens", "999999", "--follow"]).ok();
    assert_eq!(
        (model.count(), &*site.jobs(&["export", &site.newest_id()]).ok().stdout),
        (9, undisturbed_book())
    );
}

fn a_rejected_key_pauses_the_job(link: Link) {
    const KEY: &str = "sk-planted-0123456789abcdef";
    let model = Model::start(|call| {
        if call.index == 2 {
            Answer::Error(401, "no such key: sk-planted-0123456789abcdef")
        } else {
            Answer::Prose
        }
    });
    let mut project = Project::new();
    project.write(
        ".xsarena/config.yml",
        format!(
            "backends:\n  paid: {{kind: openai, base_url: '{}', api_key_env: PAID_KEY}}\n",
            model.url
        ),
    );
    project.set("PAID_KEY", KEY);
    let site = Site::start_in(project, link, &["--backend", "paid"]);
    let paused = site.write(&["--concurrency", "1"]).wait().exits(3).says("key");
    assert!(!paused.stderr.contains(KEY) && !paused.stdout.contains(KEY));
    site.write(&[]).wait().ok();
    assert_eq!((model.count(), &*site.book()), (10, undisturbed_book()));
    assert_eq!(model.calls()[0].key.as_deref(), Some(KEY));
}

fn pause_keeps_calls_in_flight_and_a_note_reaches_later_prompts(link: Link) {
    let model = Model::obliging();
    model.allow(0);
    let site = Site::start(link, &model.flags());
    let run = site.write(&[]);
    model.wait_for_calls(3);
    let id = site.newest_id();
    assert_eq!(site.jobs(&["boost", &id, "--json"]).ok().json()["priority"], 0);
    site.jobs(&["next", &id, "Mention the zeppelin."]).ok();
    site.jobs(&["pause", &id]).ok();
    model.allow_all();
    run.wait().exits(3);
    wait_until("the calls in flight to be kept", || site.newest_job()["chunks_done"] == 3);
    assert_eq!(model.count(), 3);
    site.jobs(&["resume", &id, "--follow"]).ok();
    assert!(model.calls().iter().all(|call| call.prompt.contains("zeppelin") == (call.index >= 3)));
    assert_eq!(model.count(), 9);
}

fn cancel_aborts_calls_and_keeps_what_was_written(link: Link) {
    let model = Model::obliging();
    model.allow(3);
    let site = Site::start(link, &model.flags());
    let run = site.write(&[]);
    model.wait_for_calls(6);
    let id = site.newest_id();
    site.jobs(&["rm", &id]).exits(2).says("cancel it first");
    site.jobs(&["cancel", &id]).ok();
    assert_eq!(run.wait().exits(1).json()["state"], "CANCELLED");
    wait_until("the calls to be aborted", || model.in_flight() == 0);
    let text = site.jobs(&["export", &id]).ok().says("3 of 9").stdout;
    assert!(model.calls()[..3].iter().all(|call| text.contains(&prose(&call.prompt, 4_500))));
    site.jobs(&["resume", &id]).exits(2).says("CANCELLED");
}

fn a_job_is_forked_removed_and_collected(link: Link) {
    let site = Site::start(link, NULL);
    site.write(&[]).wait().ok();
    let first = site.newest_id();
    let fork = site
        .jobs(&["fork", &first, "--model", "other", "-o", "fork.md", "--follow", "--json"])
        .ok()
        .json();
    assert_eq!((&fork["model"], site.project.read("fork.md")), (&json!("other"), site.book()));

    site.project.write(&site.job_file("from-the-original", "job.json"), "{}");
    site.jobs(&["rm", &first]).ok();
    assert!(!site.project.path(&site.job_file(&first, "")).exists());
    assert_eq!(site.jobs(&["gc", "--json"]).ok().json(), json!([]));
    assert_eq!(
        site.jobs(&["gc", "--days", "0", "--dry-run", "--json"]).ok().json(),
        json!([fork["id"]])
    );
    assert_eq!(site.jobs(&["gc", "--days", "0", "--json"]).ok().json(), json!([fork["id"]]));
    assert_eq!(site.jobs(&["ls", "--json"]).ok().json(), json!([]));
    assert_eq!(site.project.read(&site.job_file("from-the-original", "job.json")), "{}");
    site.write(&["--overwrite"]).wait().ok();
}

fn specs_replies_and_books_over_a_mebibyte_work(link: Link) {
    let model = Model::start(|call| Answer::Text(prose(&call.prompt, 1_200_000)));
    let site = Site::start(link, &model.flags());
    site.project.write("outline.md", crate::support::outline(1, 1));
    site.project.write("extra.md", prose("extra", 1_046_000));
    site.project.write("source.md", prose("source", 1_200_000));
    site.write(&["--extra-file", "extra.md"]).wait().ok();
    assert!(model.calls()[0].prompt.len() > 1_000_000 && site.book().len() > 1 << 20);
    site.write_to("sourced.md", &["--source", "source.md"]).wait().ok();
}

fn a_backup_taken_during_a_run_finishes_the_book(link: Link) {
    let model = Model::obliging();
    model.allow(3);
    let site = Site::start(link, &model.flags());
    let run = site.write(&[]);
    model.wait_for_calls(6);
    site.project.run(&["ops", "store", "backup", "copy.redb"]).ok();
    let data = if link == Link::Nats { "data" } else { ".xsarena" };
    site.project
        .run(&["ops", "store", "restore", "copy.redb", "--data", data])
        .exits(2)
        .says("in use");
    model.allow_all();
    run.wait().ok();

    let elsewhere = Site::start(Link::InProcess, &model.flags());
    elsewhere
        .project
        .run(&["ops", "store", "restore", "outline.md"])
        .exits(2)
        .says("not a sound backup");
    elsewhere
        .project
        .run(&["ops", "store", "restore", site.project.path("copy.redb").to_str().unwrap()])
        .ok();
    assert_eq!(elsewhere.newest_job()["chunks_done"], 3);
    elsewhere.jobs(&["resume", &elsewhere.newest_id()]).ok();
    assert_eq!(
        (model.count(), &*elsewhere.jobs(&["export", &elsewhere.newest_id()]).ok().stdout),
        (9 + 6, undisturbed_book())
    );
}

fn health_reaches_the_store_and_each_backend(link: Link) {
    let model = Model::obliging();
    let mut site = Site::start(link, &model.flags());
    site.write(&[]).wait().ok();
    if link == Link::Nats {
        // Only the worker knows the backend.
        site.project.variables.retain(|(name, _)| name == "XSARENA_NATS");
    }
    assert!(site.project.run(&["ops", "health"]).ok().stdout.contains("1 job"));
    let url = model.url.clone();
    drop(model);
    assert!(site.project.run(&["ops", "health"]).exits(1).stdout.contains(&url));
}

fn limits_and_budgets_in_the_settings_hold(link: Link) {
    let model =
        Model::start(
            |call| if call.index == 0 { Answer::Error(500, "once") } else { Answer::Prose },
        );
    let project = Project::new();
    let backend = format!("{{kind: openai, base_url: '{}', requests_per_minute: 4}}", model.url);
    let config =
        format!("backends: {{home: {backend}}}\nmax_retries: 0\npriority: 2\nmax_tokens: 900000");
    project.write(".xsarena/config.yml", config);
    project.write(".xsarena/project.yml", "concurrency: {total: 1}");
    let site = Site::start_in(project, link, &["--backend", "home"]);
    let job = site.write(&[]).wait().exits(1).says("once").json();
    assert_eq!((&job["priority"], &job["max_tokens"]), (&json!(2), &json!(900_000)));
    site.write(&[]).wait_for_stderr("4 requests a minute");
    assert_eq!((model.count(), model.most_in_flight()), (4, 1));
}

fn a_silent_call_times_out_and_is_made_again(link: Link) {
    let never = || Answer::After(Duration::from_secs(3_600), Box::new(Answer::Prose));
    let model = Model::start(move |call| if call.index == 4 { never() } else { Answer::Prose });
    let project = Project::new();
    project.write(".xsarena/config.yml", "timeout: 2");
    let site = Site::start_in(project, link, &model.flags());
    site.write(&[]).wait().ok().says("trying again");
    assert_eq!(site.book(), undisturbed_book());
}
