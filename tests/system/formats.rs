//! What a released XSArena stored or sent is still read. The fixtures are never regenerated.

use std::fs;

use serde_json::{Value, json};
use xsarena_protocol::{Advert, Answer, Event, Refusal, Request, TaskResult, ToWorker, wire};

use crate::support::Project;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");

fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!("{FIXTURES}/{name}")).unwrap()
}

#[test]
fn a_store_of_format_1_opens_whole_and_its_paused_job_resumes() {
    let project = Project::new();
    project.write(".xsarena/store.redb", fixture("store.redb"));
    let jobs = project.run(&["ops", "jobs", "ls", "--json"]).ok().json();
    let [paused, done] = &jobs.as_array().unwrap()[..] else { panic!("{jobs}") };
    let id = |job: &Value| job["id"].as_str().unwrap().to_owned();
    assert_eq!((&paused["state"], &done["state"]), (&json!("PAUSED"), &json!("DONE")));
    assert_eq!(
        project.run(&["ops", "jobs", "export", &id(done)]).ok().stdout.as_bytes(),
        fixture("done.md")
    );
    assert_eq!(
        project.run(&["ops", "jobs", "log", &id(done), "--json"]).ok().json()[0]["type"],
        "job_submitted"
    );

    let written = project.run(&["ops", "jobs", "export", &id(paused)]).ok().stdout;
    assert_eq!(written.as_bytes(), fixture("paused.md"));
    let resumed = project
        .run(&["ops", "jobs", "resume", &id(paused), "--max-tokens", "999999", "--json"])
        .ok()
        .json();
    assert_eq!(resumed["chunks_done"], resumed["chunks_total"]);
    let book = project.run(&["ops", "jobs", "export", &id(paused)]).ok().stdout;
    assert!(book.len() > written.len() && written.lines().all(|line| book.contains(line)));
}

#[test]
fn messages_of_wire_format_1_are_read() {
    let Ok(ToWorker::Work { tasks, .. }) = wire::decode(&fixture("work.msgpack")) else {
        panic!("not work")
    };
    assert_eq!((tasks[0].lease.attempt, &*tasks[0].backend), (1, "null"));
    let results: Vec<TaskResult> = wire::decode(&fixture("results.msgpack")).unwrap();
    assert!(results[0].lease == tasks[0].lease && results[0].outcome.as_ref().unwrap().simulated);
    let Ok(Request::Submit(submission)) = wire::decode(&fixture("submit.msgpack")) else {
        panic!("not a submission")
    };
    let Ok(Ok::<_, Refusal>(Answer::Job(status))) = wire::decode(&fixture("answer.msgpack")) else {
        panic!("not a job")
    };
    let event: Event = serde_json::from_slice(&fixture("event.json")).unwrap();
    assert!(submission.id == status.id && event.job_id == status.id);
    assert_eq!(
        serde_json::from_slice::<Advert>(&fixture("advert.json")).unwrap().offers[0].backend,
        "null"
    );
}
