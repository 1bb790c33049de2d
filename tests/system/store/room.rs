//! Giving the disk back, and living on a full one.

use std::{
    fs,
    io::Write,
    os::unix::fs::{MetadataExt, symlink},
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

use crate::support::{
    Link, Model, Process, Project, Signal, Site, undisturbed_book, wait_until, words,
};

/// A file system of 6 MiB, which a process keeps in a mount namespace of its own.
struct SmallDisk {
    path: PathBuf,
    _keeper: Process,
    _mount_point: TempDir,
}

impl SmallDisk {
    /// `None`, with a message, where a user cannot mount one.
    fn mount() -> Option<Self> {
        let mount_point = TempDir::new().unwrap();
        let unshare = |script: &str| {
            let mut command = Command::new("unshare");
            let script = format!("mount -t tmpfs -o size=6m small \"$0\" && {script}");
            command.args(["-Urm", "sh", "-c", &script]).arg(mount_point.path());
            command
        };
        if !unshare("true").output().is_ok_and(|output| output.status.success()) {
            let _ = writeln!(std::io::stderr(), "skipped a full disk: `unshare -Urm` cannot mount");
            return None;
        }
        let keeper = Process::start(&mut unshare("echo mounted >&2 && exec sleep infinity"));
        keeper.wait_for_stderr("mounted");
        let path = format!("/proc/{}/root{}", keeper.id(), mount_point.path().display());
        Some(Self { path: path.into(), _keeper: keeper, _mount_point: mount_point })
    }

    fn site(&self, link: Link, model: &Model) -> Site {
        let project = Project::new();
        symlink(&self.path, project.path(link.data_folder())).unwrap();
        Site::start_in(project, link, &model.flags())
    }

    /// Takes whatever room there is.
    fn fill(&self) {
        let file = fs::File::options().create(true).append(true).open(self.path.join("other"));
        let mut file = file.unwrap();
        while file.write_all(&[1; 4096]).is_ok() {}
    }
}

fn bytes_on_disk(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| bytes_on_disk(&entry.path())).sum(),
        Err(_) if path.ends_with("store.reserve") => 0,
        Err(_) => fs::metadata(path).map_or(0, |file| file.blocks() * 512),
    }
}

#[test]
fn under_regular_gc_a_serving_coordinator_keeps_only_what_its_jobs_need() {
    let site = Site::start(Link::Nats, &["--backend", "null"]);
    site.write(&["--max-tokens", "1"]).wait().exits(3);
    let paused = site.newest_job();
    let data = site.project.path("data");
    for round in 0..2 {
        site.project.write("source.md", format!("Round {round} of the tides. ").repeat(20_000));
        site.project.run(&words("run book Tides --chunks 120 --overwrite")).ok();
        site.write_to("sourced.md", &words("--source source.md --overwrite")).wait().ok();
        let before = bytes_on_disk(&data);
        let removed = site.jobs(&words("gc --days 0 --json")).ok().json();
        assert_eq!(removed.as_array().unwrap().len(), 2);
        let after = bytes_on_disk(&data);
        assert!(before > 2 << 20 && after < 400 << 10, "from {before} to {after} bytes");
        assert_eq!(fs::read_dir(data.join("jobs")).unwrap().count(), 1);
        wait_until("only the paused job's events", || {
            site.server().stored_in("XSARENA_EVENTS") == paused["last_seq"]
        });
    }
    site.write(&["--max-tokens", "900000"]).wait().ok().says("Resuming");
}

#[test]
fn gc_lets_a_slow_client_fetch_the_book_that_has_just_ended() {
    let model = Model::obliging();
    let site = Site::start(Link::Nats, &model.flags());
    model.allow(8);
    let run = site.write(&[]);
    model.wait_for_calls(9);
    run.signal(Signal::SIGSTOP);
    model.allow_all();
    site.services[0].wait_for_stderr("job_completed");
    let gc = site.project.start(&words("ops jobs gc --days 0 --json"));
    site.services[0].wait_for_stderr("gc waits for clients");
    run.signal(Signal::SIGCONT);
    let id = run.wait().ok().json()["id"].clone();
    assert_eq!(gc.wait().ok().json()[0], id);
    assert_eq!(site.book(), undisturbed_book());
}

#[test]
fn a_command_on_a_full_disk_keeps_its_calls_in_flight_and_gc_makes_room() {
    let Some(disk) = SmallDisk::mount() else { return };
    let model = Model::obliging();
    let site = disk.site(Link::InProcess, &model);
    site.project.run(&words("run book Old --chunks 100 --backend null")).ok();
    model.allow(0);
    let run = site.write(&[]);
    model.wait_for_calls(3);
    disk.fill();
    model.allow_all();
    run.wait().exits(3).says("the disk of the store is full").says("ops jobs gc");

    disk.fill();
    assert_eq!(site.newest_job()["chunks_done"], model.count());
    disk.fill();
    site.write_to("new.md", &[]).wait().exits(1).says("its disk is full").says("ops jobs gc");
    site.project.run(&words("ops store backup .xsarena/copy")).exits(1).says("No space left");
    site.project.run(&words("ops store backup copy.redb")).ok();
    disk.fill();
    site.jobs(&words("gc --days 0")).ok();
    site.write(&[]).wait().ok();
    assert_eq!((model.count(), &*site.book()), (9, undisturbed_book()));
}

#[test]
fn a_coordinator_waits_on_a_full_disk_and_goes_on_when_there_is_room() {
    let Some(disk) = SmallDisk::mount() else { return };
    let model = Model::obliging();
    let site = disk.site(Link::Nats, &model);
    model.allow(0);
    let run = site.write(&[]);
    model.wait_for_calls(3);
    disk.fill();
    model.allow_all();
    let waiting = "waiting for room: the disk of the store is full";
    wait_until("the job to wait", || site.newest_job()["reason"] == waiting);

    disk.fill();
    assert!(site.project.run(&["ops", "health"]).exits(1).stdout.contains("its disk is full"));
    site.project.run(&words("ops store backup copy.redb")).ok();
    site.jobs(&["gc"]).ok();
    fs::remove_file(disk.path.join("other")).unwrap();
    run.wait().ok();
    assert_eq!((model.count(), &*site.book()), (9, undisturbed_book()));
    assert!(!site.services[0].stderr().contains("restarting"));
}
