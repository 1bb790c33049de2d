//! Ending a command while it makes or shrinks the store.

use std::{fs, time::Instant};

use crate::support::{Project, Signal, words};

/// Without sleeping, since the moment may last a millisecond.
fn spin_until(holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed().as_secs() < 90, "the moment never came");
        std::thread::yield_now();
    }
}

#[test]
fn a_first_command_that_is_ended_as_the_store_appears_can_be_run_again() {
    let command = words("run book Tides --chunks 2 --backend null -o book.md --overwrite");
    for signal in [Signal::SIGINT, Signal::SIGKILL].repeat(3) {
        let project = Project::new();
        let first = project.start(&command);
        spin_until(|| {
            let mut files = fs::read_dir(project.path(".xsarena")).into_iter().flatten().flatten();
            files.any(|file| file.metadata().is_ok_and(|file| file.len() > 0))
        });
        first.signal(signal);
        first.wait();
        project.run(&command).ok();
        project.run(&words("ops jobs gc")).ok();
        let mut files = fs::read_dir(project.path(".xsarena")).unwrap().flatten();
        assert!(!files.any(|file| file.file_name().to_string_lossy().contains("partial")));
    }
}

#[test]
fn a_gc_that_is_killed_as_the_store_shrinks_harms_no_other_job() {
    let project = Project::new();
    project.run(&words("run book Old --chunks 200 --backend null")).ok();
    let kept = words("run book Kept --chunks 12 --backend null -o kept.md --max-tokens 9000");
    project.run(&kept).exits(3);
    let length = || fs::metadata(project.path(".xsarena/store.redb")).unwrap().len();
    let before = length();
    let mut gc = project.start(&words("ops jobs gc --days 0"));
    spin_until(|| length() < before * 3 / 4);
    gc.kill();

    project.run(&words("ops health --backend null")).ok();
    project.run(&[&kept[..kept.len() - 1], &["900000"]].concat()).ok().says("Resuming");
    assert_eq!(project.read("kept.md").matches("\n### ").count(), 12);
}
