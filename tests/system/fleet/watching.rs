//! `ops top`, logs, and what a stock NATS client can see.

use std::{process::Command, time::Duration};

use async_nats::jetstream::{self, consumer::pull};
use futures_util::StreamExt;
use serde_json::Value;

use crate::support::{Model, Nats, Process, Project, Signal, outline};

#[test]
fn top_shows_nodes_jobs_and_events_as_they_change() {
    let (mut project, nats, model) = (Project::new(), Nats::start(), Model::obliging());
    project.set("XSARENA_NATS", &nats.url);
    project.set("XSARENA_LOG_FORMAT", "json");
    project.write(
        "outline.md",
        "# Salt \u{1b}[2J\n".to_owned() + outline(1, 2).split_once('\n').unwrap().1,
    );
    assert!(project.run(&["ops", "top", "--once"]).ok().stdout.contains("no coordinator is heard"));

    let coordinator = project.start_coordinator(&nats.url);
    // Its output goes to stderr, which can be read while it runs.
    let mut shell = Command::new("sh");
    shell.args(["-c", "exec \"$0\" ops top >&2", env!("CARGO_BIN_EXE_xsarena")]);
    let top = Process::start(
        shell.env_clear().env("XSARENA_NATS", &nats.url).current_dir(project.root()),
    );
    let id =
        project.run(&["run", "book", "Salt", "--outline", "outline.md", "--detach"]).ok().stdout;
    top.wait_for_stderr("waiting for a worker");
    model.allow(1);
    let _worker =
        project.start_worker(&nats.url, &[&model.flags()[..], &["--slots", "3"]].concat());
    for text in ["1 active job, 1 worker, 1 of 3 slots busy", "█████░░░░░ 1/2", "chunk_done"]
    {
        top.wait_for_stderr(text);
    }
    let snapshot = project.run(&["ops", "top", "--json"]).json();
    assert_eq!(snapshot["jobs"][0]["id"], id.trim());
    top.signal(Signal::SIGINT);
    assert!(!top.wait().ok().stderr.contains('\u{1b}'));

    let log = coordinator.stderr();
    let lines: Vec<Value> = log.lines().map(|line| line.parse().expect(line)).collect();
    assert!(lines.iter().any(|line| line["job"] == id.trim() && line["message"] == "job_started"));
}

/// The names of the three services that answer `$SRV.PING`, and the stored events up to a job's end.
pub(super) async fn discover_and_replay(client: &async_nats::Client) -> (Vec<String>, Vec<Value>) {
    let look = async {
        let inbox = client.new_inbox();
        let answers = client.subscribe(inbox.clone()).await.unwrap();
        client.publish_with_reply("$SRV.PING", inbox, "".into()).await.unwrap();
        let parse = |payload: &[u8]| serde_json::from_slice::<Value>(payload).unwrap();
        let name =
            |answer: async_nats::Message| parse(&answer.payload)["name"].as_str().unwrap().into();
        let mut services: Vec<String> = answers.take(3).map(name).collect().await;
        services.sort();

        let stream = jetstream::new(client.clone()).get_stream("XSARENA_EVENTS").await.unwrap();
        let consumer = stream.create_consumer(pull::Config::default()).await.unwrap();
        let (mut replay, mut events) = (consumer.messages().await.unwrap(), Vec::<Value>::new());
        while events.last().is_none_or(|event| event["type"] != "job_completed") {
            events.push(parse(&replay.next().await.unwrap().unwrap().payload));
        }
        assert_eq!(events[0]["type"], "job_submitted");
        (services, events)
    };
    tokio::time::timeout(Duration::from_secs(60), look).await.expect("NATS answers in time")
}
