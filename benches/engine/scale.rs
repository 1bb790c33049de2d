//! A long queue, and a long history.

use std::time::Instant;

use xsarena_protocol::{JobId, JobState};

use crate::{
    cluster::{Cluster, SECTIONS},
    median,
    support::{outline, wait_until},
};

const WORKER: &[&str] = &["--backend", "null", "--slots", "64"];

pub fn queued() {
    const TIMED: usize = 600;
    for waiting in [0, 10_000] {
        let mut cluster = Cluster::start("");
        let jobs = cluster.submit_many("outline.md", TIMED + waiting);
        report_restart(&mut cluster);
        let began = Instant::now();
        cluster.add_worker(WORKER);
        let done = |job: &JobId| {
            cluster.runtime.block_on(cluster.client.status(job.as_str())).unwrap().state
                == JobState::Done
        };
        jobs[..TIMED].iter().rev().take(8).for_each(|job| wait_until("a book", || done(job)));
        let rate = (TIMED * SECTIONS) as f64 / began.elapsed().as_secs_f64();
        jobs[..TIMED - 64].iter().for_each(|job| cluster.verify_job(job, SECTIONS));
        println!("  {TIMED} books ahead of {waiting} more: {rate:.0} sections a second");
    }
}

pub fn finished() {
    let mut cluster = Cluster::start("");
    cluster.add_worker(WORKER);
    println!(
        "  an empty store: {:.0} sections a second",
        median(3, || cluster.sections_per_second(240))
    );
    cluster.project.write("short.md", outline(1, 1));
    let jobs = cluster.submit_many("short.md", 100_000);
    wait_until("the jobs", || cluster.active_jobs() == 0);
    cluster.verify_job(&jobs[50_000], 1);
    // The disk must be done with the history before the next books are timed.
    assert!(std::process::Command::new("sync").status().unwrap().success());
    report_restart(&mut cluster);
    println!(
        "  {} finished jobs: {:.0} sections a second",
        jobs.len(),
        median(3, || cluster.sections_per_second(240))
    );
}

/// From `kill -9` to an answer, and then `ops jobs ls`.
fn report_restart(cluster: &mut Cluster) {
    cluster.coordinator.kill();
    let began = Instant::now();
    cluster.coordinator = cluster.project.start_coordinator(&cluster.nats.url);
    let jobs = cluster.runtime.block_on(cluster.client.health()).unwrap().jobs;
    let restart = began.elapsed();
    assert!(
        cluster
            .project
            .command("xsarena", &["ops", "jobs", "ls"])
            .output()
            .unwrap()
            .status
            .success()
    );
    println!(
        "  with {jobs} jobs: restart {restart:.0?}, ops jobs ls {:.0?}",
        began.elapsed() - restart
    );
}
