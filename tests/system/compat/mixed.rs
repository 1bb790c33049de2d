//! Released programs and today's in one cluster, and a worker from a release to come.

use futures_util::StreamExt;
use serde_json::{Value, json};
use xsarena_protocol::{
    Advert, Answer, JobId, NodeId, Refusal, Request, Role, Submission, Task, ToWorker, subjects,
    wire,
};

use super::{furnish, released_programs, words};
use crate::support::{Model, Nats, Output, Process, Project, Signal};

const BOOK: &str = "run book Tides --outline outline.md -o tides.md --json";

#[derive(Clone, Copy)]
enum Age {
    Released,
    Today,
}

struct Cluster {
    project: Project,
    nats: Nats,
    today: std::path::PathBuf,
}

impl Cluster {
    fn new() -> Self {
        let (mut project, nats) = (Project::new(), Nats::start());
        project.set("XSARENA_NATS", &nats.url);
        furnish(&project);
        Self { today: project.programs.clone(), project, nats }
    }

    fn of(&mut self, age: Age) -> &Project {
        self.project.programs = match age {
            Age::Released => released_programs(),
            Age::Today => self.today.clone(),
        };
        &self.project
    }

    fn coordinator(&mut self, age: Age) -> Process {
        let url = self.nats.url.clone();
        self.of(age).start_coordinator(&url)
    }

    fn worker(&mut self, age: Age, flags: &[&str]) -> Process {
        let url = self.nats.url.clone();
        self.of(age).start_worker(&url, flags)
    }

    #[track_caller]
    fn run(&mut self, age: Age, line: &str) -> Output {
        self.of(age).run(&words(line))
    }

    fn jobs(&mut self, age: Age) -> Vec<Value> {
        serde_json::from_value(self.run(age, "ops jobs ls --json").ok().json()).unwrap()
    }
}

#[test]
#[ignore = "needs the released programs"]
fn a_released_worker_and_client_work_with_todays_coordinator() {
    let mut cluster = Cluster::new();
    let _coordinator = cluster.coordinator(Age::Today);
    let _worker = cluster.worker(Age::Released, &words("--backend null"));
    let begun = cluster.run(Age::Released, &format!("{BOOK} --max-tokens 1")).exits(3).json();
    let ended = cluster.run(Age::Released, &format!("{BOOK} --max-tokens 9999999")).ok().json();
    assert_eq!((&ended["id"], &ended["chunks_done"]), (&begun["id"], &json!(4)));

    for line in ["run book Winds --chunks 3", "author translate harbour.md --to de"] {
        let id = cluster.run(Age::Today, &format!("{line} --json")).ok().json()["id"].clone();
        for view in ["status", "log", "export"] {
            cluster.run(Age::Released, &format!("ops jobs {view} {}", id.as_str().unwrap())).ok();
        }
    }
    assert_eq!(cluster.jobs(Age::Released).len(), 3);
    for line in ["ops nodes", "ops health", "ops top --once", "ops store backup copy.redb"] {
        cluster.run(Age::Released, line).ok();
    }
}

#[test]
#[ignore = "needs the released programs"]
fn a_coordinator_is_upgraded_under_a_running_book_and_no_call_is_made_twice() {
    let (mut cluster, model) = (Cluster::new(), Model::obliging());
    let old = cluster.coordinator(Age::Released);
    let _worker = cluster.worker(Age::Released, &model.flags());
    model.allow(2);
    cluster.run(Age::Released, &format!("{BOOK} --detach")).ok();
    model.wait_for_calls(4);
    old.signal(Signal::SIGTERM);
    old.wait().ok();

    let mut new = cluster.coordinator(Age::Today);
    model.allow_all();
    cluster.run(Age::Today, BOOK).ok();
    assert_eq!((cluster.jobs(Age::Today).len(), model.count()), (1, 4));
    new.kill();

    let refused =
        cluster.of(Age::Released).start_program("xsarena-coord", &words("serve --data data"));
    refused.wait().exits(2).says("this release reads formats up to 1");
    cluster.run(Age::Released, "ops store restore data/store.format-1.redb --data data").ok();
    let _old_again = cluster.coordinator(Age::Released);
    assert_eq!(cluster.jobs(Age::Released).len(), 1);
}

#[test]
#[ignore = "needs the released programs"]
fn todays_client_and_worker_finish_a_job_on_a_released_coordinator() {
    let mut cluster = Cluster::new();
    let _coordinator = cluster.coordinator(Age::Released);
    let _worker = cluster.worker(Age::Today, &words("--backend null"));
    let begun = cluster.run(Age::Released, &format!("{BOOK} --max-tokens 1")).exits(3).json();
    let ended = cluster.run(Age::Today, &format!("{BOOK} --max-tokens 9999999"));
    let ended = ended.ok().says("as with `--memory off`").json();
    assert_eq!((&ended["id"], &ended["chunks_done"]), (&begun["id"], &json!(4)));
    cluster.run(Age::Today, "run from-recipe answer.yml").ok();
}

#[test]
#[ignore = "needs the released programs"]
fn an_order_that_a_released_coordinator_cannot_carry_out_is_refused_whole() {
    let mut cluster = Cluster::new();
    let _coordinator = cluster.coordinator(Age::Released);
    let _worker = cluster.worker(Age::Released, &words("--backend null"));
    for choice in ["", "--bible notes.md", "--memory off --tier flex", "--memory off --tier batch"]
    {
        cluster.run(Age::Today, &format!("{BOOK} {choice}")).exits(2).says("too old");
    }
    assert!(cluster.jobs(Age::Today).is_empty());
    let plain = format!("{BOOK} --memory off --max-tokens");
    cluster.run(Age::Today, &format!("{plain} 1")).exits(3);
    cluster.run(Age::Today, &format!("{plain} 9999999")).ok().says("Resuming job");
}

#[test]
#[ignore = "needs the released programs"]
fn a_job_on_sources_that_are_now_read_differently_resumes_until_they_change() {
    let page = "<h1>Salt</h1><p>It <b>keeps</b> <a href='fish.html'>fish</a>.<sup>1</sup></p>\
        <table><tr><th>Sea<th>Grams<tr><td>Baltic<td>8</table><ul><li>Rock salt</ul>";
    for command in [&format!("{BOOK} --source salt.html"), "author ingest-synth salt.html"] {
        let mut cluster = Cluster::new();
        cluster.project.write("salt.html", page);
        let _coordinator = cluster.coordinator(Age::Today);
        let _worker = cluster.worker(Age::Today, &words("--backend null"));
        let command = format!("{command} --max-tokens 1");
        cluster.run(Age::Released, &command).exits(3);
        cluster.run(Age::Today, &command).exits(3).says("Resuming job");
        cluster.project.write("salt.html", page.replace("fish", "ham"));
        cluster.run(Age::Today, &command).exits(3);
        assert_eq!(cluster.jobs(Age::Today).len(), 2);
    }
}

#[test]
fn a_coordinator_refuses_by_name_what_it_does_not_know_of_an_order() {
    let mut cluster = Cluster::new();
    let _coordinator = cluster.coordinator(Age::Today);
    let submit = async |spec: Value| {
        let submission = Submission {
            id: JobId::random(),
            key: spec.to_string(),
            redo: false,
            spec: wire::json(&spec),
            blobs: Vec::new(),
            out: None,
            provenance: "{}".into(),
            options: Default::default(),
        };
        let nats = async_nats::connect(&cluster.nats.url).await.unwrap();
        let request = wire::encode(&Request::Submit(Box::new(submission)));
        let answer = nats.request(subjects::API, request).await.unwrap();
        wire::decode::<Result<Answer, Refusal>>(&answer.payload).unwrap()
    };
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        submit(json!({ "version": 1, "kind": "book", "subject": "Salt" })).await.unwrap();
        for (spec, named) in [
            (json!({ "version": 1, "kind": "book", "subject": "Salt", "rhyme": true }), "rhyme"),
            (json!({ "version": 2, "kind": "opera" }), "opera"),
        ] {
            let refusal = submit(spec).await.unwrap_err();
            assert!(matches!(&refusal, Refusal::Invalid(why) if why.contains(named)), "{refusal}");
        }
    });
    assert_eq!(cluster.jobs(Age::Today).len(), 1);
}

#[test]
fn unknown_variants_in_a_heartbeat_and_a_batch_cost_neither() {
    let mut cluster = Cluster::new();
    let _coordinator = cluster.coordinator(Age::Today);
    let run = cluster.project.start(&words("run from-recipe answer.yml --json"));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.spawn(later_worker(cluster.nats.url.clone()));
    let job = run.wait().ok().json();
    assert_eq!((&job["calls"], &job["tokens"]), (&json!(2), &json!(14)));
    assert_eq!(cluster.project.read("answer.md"), "Rivers bring it.\n");
}

/// Offers a backend of an unknown kind beside a known one, and fails first in an unknown way.
async fn later_worker(url: String) {
    let (nats, id) = (async_nats::connect(url).await.unwrap(), NodeId::random());
    let offer =
        |kind| json!({ "backend": kind, "kind": kind, "address": "", "account": kind, "slots": 1 });
    let mut advert = json!(Advert { slots: 1, ..Advert::new(Role::Worker, id.clone()) });
    advert["offers"] = json!([offer("oracle"), offer("openai")]);
    let result = |task: &Task| {
        let reply = json!({ "text": "Rivers bring it.", "finish": "stop", "model": "m", "simulated": false });
        let outcome = match task.lease.attempt {
            1 => json!({ "Err": { "overslept": { "message": "ask again" } } }),
            _ => json!({ "Ok": reply }),
        };
        let usage = json!({ "prompt_tokens": 3, "completion_tokens": 4 });
        json!({ "lease": task.lease, "worker": id, "outcome": outcome, "usage": usage, "duration_ms": 1 })
    };
    let mut work = nats.subscribe(subjects::work(&id)).await.unwrap();
    loop {
        nats.publish(subjects::node(Role::Worker, &id), wire::json(&advert)).await.unwrap();
        // The coordinator's pings keep this loop turning.
        let message = work.next().await.unwrap();
        if let Ok(ToWorker::Work { tasks, .. }) = wire::decode(&message.payload) {
            let results = Vec::from_iter(tasks.iter().map(result));
            nats.publish(subjects::RESULTS, wire::encode(&results)).await.unwrap();
        }
    }
}
