//! A cluster on real NATS, with each role killed or frozen in the middle of a book.

use std::{fs, time::Duration};

use futures_util::StreamExt;
use xsarena_protocol::{Refusal, TaskResult, subjects, wire};

use crate::support::{
    Link, Model, Nats, Process, Project, Signal, Site, outline, undisturbed_book, wait_until,
};

const COMMIT: &str = "_XSARENA.commit";

struct Halfway {
    client: Process,
    coordinator: Process,
    worker: Process,
    site: Site,
    model: Model,
}

impl Halfway {
    /// Three sections are accepted, and three calls are in flight on the one worker.
    fn new() -> Self {
        let model = Model::obliging();
        model.allow(3);
        let mut site = Site::start(Link::Nats, &model.flags());
        let submit = ["submit", "Tests", "--outline", "outline.md", "-o", "book.md", "--follow"];
        let client = site.project.start_program("xsarena-coord", &submit);
        model.wait_for_calls(6);
        let (worker, coordinator) = (site.services.pop().unwrap(), site.services.pop().unwrap());
        Self { client, coordinator, worker, site, model }
    }

    fn another_worker(&self) -> Process {
        self.site.project.start_worker(&self.site.url(), &[])
    }

    fn restart_coordinator(&mut self) {
        self.coordinator = self.site.project.start_coordinator(&self.site.url());
    }

    #[track_caller]
    fn ends_whole(self, repeated_calls: usize) {
        self.model.allow_all();
        self.client.wait().ok();
        assert_eq!(
            (self.model.count(), &*self.site.book()),
            (9 + repeated_calls, undisturbed_book())
        );
    }
}

#[test]
fn a_killed_workers_calls_run_again_elsewhere() {
    let mut book = Halfway::new();
    let _other = book.another_worker();
    book.worker.kill();
    book.model.wait_for_calls(9);
    book.ends_whole(3);
}

#[test]
fn a_frozen_worker_is_replaced_and_its_late_results_harm_nothing() {
    let book = Halfway::new();
    let _other = book.another_worker();
    book.worker.signal(Signal::SIGSTOP);
    book.model.wait_for_calls(9);
    book.model.allow(9);
    book.model.wait_for_calls(12);
    book.worker.signal(Signal::SIGCONT);
    wait_until("the late results to be counted", || book.site.newest_job()["calls"] == 9);
    book.ends_whole(3);
}

#[test]
fn a_drained_worker_delivers_its_calls_first() {
    let mut book = Halfway::new();
    let other = book.another_worker();
    let leaving = std::mem::replace(&mut book.worker, other);
    leaving.signal(Signal::SIGTERM);
    wait_until("the drain to begin", || {
        book.site.project.run(&["ops", "nodes"]).ok().stdout.contains("draining")
    });
    book.model.allow(6);
    leaving.wait().ok();
    book.ends_whole(0);
}

#[test]
fn a_killed_coordinator_adopts_the_calls_in_flight() {
    let mut book = Halfway::new();
    book.coordinator.kill();
    book.client.wait_for_stderr("waiting for a coordinator");
    book.restart_coordinator();
    assert_eq!(book.site.newest_job()["in_flight"], 3);
    book.ends_whole(0);
}

#[test]
fn paid_replies_outlive_both_their_worker_and_the_coordinator() {
    // A frozen coordinator is offered the results first, and never answers.
    for fate in [Signal::SIGKILL, Signal::SIGSTOP] {
        let mut book = Halfway::new();
        book.coordinator.signal(fate);
        book.model.allow(6);
        let other = book.another_worker();
        let leaving = std::mem::replace(&mut book.worker, other);
        leaving.signal(Signal::SIGTERM);
        leaving.wait().ok();
        book.coordinator.kill();
        book.restart_coordinator();
        book.ends_whole(0);
    }
}

#[test]
fn results_are_acknowledged_to_an_inbox_and_nowhere_else() {
    let site = Site::start(Link::Nats, &["--backend", "null"]);
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let nats = async_nats::connect(site.url()).await.unwrap();
        let mut answers = nats.subscribe("*.answer").await.unwrap();
        let no_results = wire::encode(&Vec::<TaskResult>::new());
        for reply in ["elsewhere.answer", "_INBOX.answer"] {
            nats.publish_with_reply(COMMIT, reply, no_results.clone()).await.unwrap();
        }
        let first = tokio::time::timeout(Duration::from_secs(30), answers.next()).await.unwrap();
        assert_eq!(first.unwrap().subject.as_str(), "_INBOX.answer");
    });
}

#[test]
fn a_frozen_coordinator_gives_up_on_nobody() {
    let book = Halfway::new();
    book.coordinator.signal(Signal::SIGSTOP);
    book.model.allow(4);
    book.client.wait_for_stderr("waiting for a coordinator");
    book.coordinator.signal(Signal::SIGCONT);
    book.ends_whole(0);
}

#[test]
fn nats_can_restart_with_its_storage_wiped() {
    let mut book = Halfway::new();
    book.site.nats.as_mut().unwrap().process.kill();
    book.model.allow(5);
    book.client.wait_for_stderr("waiting for NATS");
    book.site.nats.as_mut().unwrap().restart_empty();
    book.ends_whole(0);
}

#[test]
fn nats_can_freeze() {
    let book = Halfway::new();
    let nats = &book.site.nats.as_ref().unwrap().process;
    nats.signal(Signal::SIGSTOP);
    book.model.allow(5);
    book.coordinator.wait_for_stderr("lost the connection");
    nats.signal(Signal::SIGCONT);
    book.ends_whole(0);
}

#[test]
fn a_killed_or_frozen_client_leaves_the_job_running() {
    let mut book = Halfway::new();
    book.client.kill();
    book.client = book.site.write(&[]);
    book.client.wait_for_stderr("Resuming");
    book.client.signal(Signal::SIGSTOP);
    book.model.allow_all();
    wait_until("the job to end", || book.site.newest_job()["state"] == "DONE");
    book.client.signal(Signal::SIGCONT);
    book.ends_whole(0);
}

#[test]
fn the_coordinator_can_be_killed_again_and_again_at_full_speed() {
    let mut site = Site::start(Link::Nats, &["--backend", "null", "--slots", "4"]);
    site.project.write("outline.md", outline(6, 100));
    site.write_to("undisturbed.md", &[]).wait().ok();
    let client = site.write(&[]);
    for sections in [50, 150, 250, 350] {
        wait_until("more sections", || client.stderr().lines().count() > sections);
        site.services[0].kill();
        site.services[0] = site.project.start_coordinator(&site.url());
    }
    assert_eq!(client.wait().ok().json()["calls"], 600);
    assert_eq!(site.book(), site.project.read("undisturbed.md"));
}

#[test]
fn a_second_coordinator_is_refused_and_one_that_thaws_stands_down() {
    let mut book = Halfway::new();
    let serve = ["serve", "--data", "other", "--http", "127.0.0.1:0"];
    book.site
        .project
        .start_program("xsarena-coord", &serve)
        .wait()
        .exits(2)
        .says("another coordinator");

    book.coordinator.signal(Signal::SIGSTOP);
    let rival = book.site.project.start_program("xsarena-coord", &serve);
    rival.wait_for_stderr("the coordinator is ready");
    book.coordinator.signal(Signal::SIGCONT);
    rival.wait().exits(1).says("another coordinator");
    book.client = book.site.write(&[]);
    book.ends_whole(0);
}

#[test]
fn an_empty_coordinator_gives_way_to_the_one_with_the_jobs_and_loses_none_of_its_results() {
    let mut book = Halfway::new();
    book.client.kill();
    book.coordinator.kill();
    let serve = ["serve", "--data", "empty", "--http", "127.0.0.1:0"];
    let empty = book.site.project.start_program("xsarena-coord", &serve);
    empty.wait_for_stderr("the coordinator is ready");
    book.model.allow(6);
    wait_until("the replies to be left in the queue", || {
        book.site.server().stored_in("XSARENA_RESULTS") > 0
    });

    book.restart_coordinator();
    empty.wait().exits(1).says("another coordinator");
    book.client = book.site.write(&[]);
    book.ends_whole(0);
}

#[test]
fn services_start_in_any_order() {
    let (mut nats, project) = (Nats::start(), Project::new());
    let url = nats.url.clone();
    let client = project.start_program(
        "xsarena-coord",
        &["submit", "Tides", "--nats", &url, "-o", "book.md", "--follow"],
    );
    client.wait_for_stderr("waiting for a coordinator");
    nats.process.kill();
    let coordinator =
        project.start_program("xsarena-coord", &["serve", "--nats", &url, "--http", "127.0.0.1:0"]);
    coordinator.wait_for_stderr("waiting for it");
    nats.restart_empty();
    client.wait_for_stderr("waiting for a worker");
    project.run(&["ops", "health", "--nats", &url]).exits(1).says("xsarena-worker");
    let _worker = project.start_worker(&url, &["--backend", "null"]);
    client.wait().ok().says("simulated");

    let id = project
        .start_program("xsarena-coord", &["submit", "Dunes", "--nats", &url])
        .wait()
        .ok()
        .stdout;
    // In the coordinator's own project, no --nats is needed.
    project.run(&["ops", "jobs", "follow", id.trim()]).ok();
    project.run(&["ops", "health", "--nats", &url]).ok();
    assert!(fs::read_to_string(project.path("book.md")).unwrap().starts_with("# "));
}

#[test]
fn malformed_messages_and_unknown_versions_are_logged_and_dropped() {
    let book = Halfway::new();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let nats = async_nats::connect(book.site.url()).await.unwrap();
        let mut heartbeats = nats.subscribe("xsarena.nodes.worker.*").await.unwrap();
        let worker =
            heartbeats.next().await.unwrap().subject.rsplit('.').next().unwrap().parse().unwrap();
        // MessagePack for {"v": 99}.
        for payload in [&b"\x81\xa1v\x63"[..], b"\xff\xfe", b""] {
            let work = subjects::work(&worker);
            for subject in [COMMIT, subjects::RESULTS, &work, "xsarena.nodes.worker.x"] {
                nats.publish(subject.to_owned(), payload.into()).await.unwrap();
            }
            let answer = nats.request(subjects::API, payload.into()).await.unwrap();
            assert!(matches!(
                wire::decode::<Result<(), Refusal>>(&answer.payload),
                Ok(Err(Refusal::Invalid(_)))
            ));
        }
    });
    book.coordinator.wait_for_stderr("wire format 99");
    book.worker.wait_for_stderr("wire format 99");
    book.ends_whole(0);
}
