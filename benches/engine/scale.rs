//! A long queue, and a long history.

use std::time::Instant;

use xsarena_protocol::{JobId, JobState};

use crate::{
    cluster::{Cluster, NULL_WORKER, SECTIONS},
    median,
    support::{outline, wait_until},
};

const TIMED: usize = 600;

pub fn queued() {
    const WAITING: usize = 10_000;
    // Deleting one run's thousands of files would slow the next run's file system.
    let mut folders = Vec::new();
    let mut rate = |waiting| {
        let mut cluster = Cluster::start("");
        let rate = rate_ahead_of(&mut cluster, waiting);
        folders.push(cluster.project);
        rate
    };
    let (share, alone, ahead) = median(5, || {
        let (alone, ahead) = (rate(0), rate(WAITING));
        (ahead / alone, alone, ahead)
    });
    println!("  {TIMED} books alone: {alone:.0} sections a second");
    println!("  ahead of {WAITING} more: {ahead:.0}, or {:.0}%", share * 100.0);
}

fn rate_ahead_of(cluster: &mut Cluster, waiting: usize) -> f64 {
    let jobs = cluster.submit_many("outline.md", TIMED + waiting);
    report_restart(cluster);
    let_the_disk_settle();
    let began = Instant::now();
    cluster.add_worker(NULL_WORKER);
    let done = |job: &JobId| {
        cluster.runtime.block_on(cluster.client.status(job.as_str())).unwrap().state
            == JobState::Done
    };
    jobs[..TIMED].iter().rev().take(8).for_each(|job| wait_until("a book", || done(job)));
    let rate = (TIMED * SECTIONS) as f64 / began.elapsed().as_secs_f64();
    for job in &jobs[..TIMED] {
        wait_until("a book", || done(job));
        cluster.verify_job(job, SECTIONS);
    }
    rate
}

pub fn finished() {
    let mut cluster = Cluster::start("");
    cluster.add_worker(NULL_WORKER);
    println!(
        "  an empty store: {:.0} sections a second",
        median(3, || cluster.sections_per_second(240))
    );
    cluster.project.write("short.md", outline(1, 1));
    let jobs = cluster.submit_many("short.md", 100_000);
    wait_until("the jobs", || cluster.active_jobs() == 0);
    cluster.verify_job(&jobs[50_000], 1);
    let_the_disk_settle();
    report_restart(&mut cluster);
    println!(
        "  {} finished jobs: {:.0} sections a second",
        jobs.len(),
        median(3, || cluster.sections_per_second(240))
    );
}

/// The disk must be done with the setting up before books are timed.
fn let_the_disk_settle() {
    assert!(std::process::Command::new("sync").status().unwrap().success());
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
