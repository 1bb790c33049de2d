//! Finding damage, and rescuing the rest.

use std::{fs, os::unix::fs::FileExt};

use serde_json::{Value, json};

use super::store_file;
use crate::support::{Link, Model, Signal, Site, undisturbed_book, words};

/// Changes a byte wherever the store has `text`, even while it is open.
pub fn spoil(site: &Site, text: &str) {
    let bytes = fs::read(store_file(site)).unwrap();
    let file = fs::File::options().write(true).open(store_file(site)).unwrap();
    let places = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(text.as_bytes()));
    assert!(places.map(|at| file.write_all_at(b"#", at as u64).unwrap()).count() > 0);
}

/// Words that only this section of the book has.
fn passage_of(section: &str) -> &'static str {
    let text = undisturbed_book().split_once(&format!("### {section}\n")).unwrap().1;
    &text.lines().filter(|line| line.len() > 200).nth(2).unwrap()[..150]
}

fn rescue(site: &Site) -> Value {
    site.project.run(&words("ops store rescue --json")).ok().json()
}

#[test]
fn damage_under_a_serving_coordinator_is_found_and_never_backed_up() {
    let model = Model::obliging();
    let mut site = Site::start(Link::Nats, &model.flags());
    site.write(&[]).wait().ok();
    assert!(site.project.run(&["ops", "health"]).ok().stdout.contains("every page sound"));
    spoil(&site, passage_of("Topic 2.2"));

    let health = site.project.run(&["ops", "health"]).exits(1).says("ops store rescue");
    assert!(health.stdout.contains("is damaged: a page fails its checksum (in steps)"));
    site.project.run(&words("ops store backup copy.redb")).exits(1).says("is damaged");
    assert!(!site.project.path("copy.redb").exists());
    site.project.run(&words("ops store rescue --data data")).exits(2).says("in use");

    let coordinator = site.services.remove(0);
    coordinator.signal(Signal::SIGTERM);
    coordinator.wait().ok();
    let serve = words("serve --data data --http 127.0.0.1:0");
    let refused = site.project.start_program("xsarena-coord", &serve).wait();
    assert!(!refused.exits(2).says("ops store rescue").stderr.contains("panicked"));
    site.project.run(&words("ops store restore data/store.redb")).exits(2).says("not a sound");
}

#[test]
fn a_rescue_names_the_lost_sections_and_only_those_are_written_again() {
    let model = Model::obliging();
    let site = Site::start(Link::InProcess, &model.flags());
    site.write_to("other.md", &["--backend", "null"]).wait().ok();
    site.write(&[]).wait().ok();
    let id = site.newest_id();
    spoil(&site, passage_of("Topic 2.2"));

    let report = rescue(&site);
    assert_eq!((&report["whole_jobs"], &report["is_newest"]), (&json!(1), &json!(true)));
    let loss = &report["losses"][0];
    assert_eq!(loss["id"], id);
    let lost = loss["lost"].as_array().unwrap().iter().map(|what| what.as_str().unwrap());
    let parts: Vec<_> = lost.filter(|what| what.starts_with("part ")).collect();
    assert!(parts.contains(&"part 5: Topic 2.2") && parts.len() < 9, "{loss}");
    let set_aside =
        |name| site.project.read(&format!("{}/{name}", loss["folder"].as_str().unwrap()));
    assert_eq!(set_aside("output.md"), undisturbed_book());
    assert!(set_aside("replies.md").contains(passage_of("Topic 2.3")));
    let unchecked =
        site.project.read(&format!("{}/{id}.md", report["unchecked"].as_str().unwrap()));
    assert!(unchecked.contains(&format!("#{}", &passage_of("Topic 2.2")[1..])));

    site.project.run(&["ops", "health"]).ok();
    assert_eq!(site.newest_job()["state"], "PAUSED");
    site.write(&["--overwrite"]).wait().ok().says("Resuming");
    assert_eq!((model.count(), &*site.book()), (9 + parts.len(), undisturbed_book()));
}

#[test]
fn a_job_outlives_its_record_and_the_header_and_its_text_outlives_its_spec() {
    let model = Model::obliging();
    let site = Site::start(Link::InProcess, &model.flags());
    site.write(&[]).wait().ok();
    let id = site.newest_id();
    let is_whole = || assert_eq!(site.jobs(&["export", &id]).ok().stdout, undisturbed_book());

    let file = fs::File::options().write(true).open(store_file(&site)).unwrap();
    file.write_all_at(&[0; 4096], 0).unwrap();
    site.jobs(&["ls"]).exits(2).says("is damaged");
    assert_eq!(rescue(&site)["is_newest"], false);
    is_whole();

    spoil(&site, "calls_made_ready");
    assert!(rescue(&site)["losses"][0]["lost"][0].as_str().unwrap().starts_with("its record"));
    assert_eq!(site.newest_job()["state"], "DONE");
    is_whole();

    spoil(&site, "provenance");
    let loss = rescue(&site)["losses"][0].clone();
    assert_eq!((&loss["id"], &loss["is_kept"]), (&json!(id), &json!(false)));
    let replies = site.project.read(&format!("{}/replies.md", loss["folder"].as_str().unwrap()));
    assert!(replies.contains(passage_of("Topic 3.3")));
    assert_eq!(site.jobs(&["ls", "--json"]).ok().json(), json!([]));
}

#[test]
fn the_replies_in_a_store_without_its_list_of_tables_are_saved_and_another_file_is_refused() {
    let model = Model::obliging();
    let site = Site::start(Link::InProcess, &model.flags());
    site.write(&[]).wait().ok();
    site.project.write("notes.txt", "no store ".repeat(9_000));
    site.project.run(&words("ops store rescue notes.txt")).exits(2).says("nothing can be rescued");
    assert_eq!(site.newest_job()["state"], "DONE");

    let mut bytes = fs::read(store_file(&site)).unwrap();
    let lists_tables = |page: &&mut [u8]| page.windows(10).any(|name| name == b"blob_users");
    bytes.chunks_mut(4096).filter(lists_tables).for_each(|page| page.fill(0));
    fs::write(store_file(&site), bytes).unwrap();
    let folder = rescue(&site)["unchecked"].as_str().unwrap().to_owned();
    let replies = site.project.read(&format!("{folder}/job-1.md"));
    assert_eq!(replies.matches("## Call ").count(), 9);
    assert!(replies.contains(passage_of("Topic 3.1")));
}
