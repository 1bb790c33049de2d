//! What the Python XSArena accepts in its files stops nothing here.

use super::{CONFIG, SESSION, configured, dry_run, words};

const PROJECT: &str = ".xsarena/project.yml";

#[test]
fn a_value_with_no_meaning_gets_one_warning_and_is_retired() {
    for (text, warning) in [
        (
            "concurrency:\n  total: 4\n  quiet_hours: false\n",
            ":3: `concurrency.quiet_hours` is not",
        ),
        ("concurrency: {quiet_hours: true}\n", ":1: `concurrency.quiet_hours` is not"),
        ("scheduler:\n  quiet_hours:\n    friday: true\n", "give the day's hours"),
        ("timeout: 0\n", ":1: `timeout: 0` has no effect"),
        ("concurrency: 0\n", ":1: `concurrency: 0` has no effect"),
        ("concurrency:\n  total: 4\n  bridge: 0\n", ":3: `concurrency.bridge: 0` has no effect"),
    ] {
        let project = configured("backend: null\n");
        project.write(PROJECT, text);
        project.write("r.yml", "subject: Bees\n");
        let lint = || project.run(&words("run lint-recipe r.yml")).ok();
        assert_eq!(lint().says(warning).stderr.matches("warning:").count(), 1, "{text}");
        project.run(&words("project config-migrate")).ok();
        assert_eq!(lint().stderr, "", "{text}");
    }
}

#[test]
fn quiet_hours_may_be_turned_off_as_a_whole() {
    let project = configured("scheduler: {quiet_hours: {monday: [0, 24]}}\nbridge: []\n");
    project.write(PROJECT, "scheduler: {quiet_hours: false}\n");
    let enabled = project.run(&words("ops config get scheduler.quiet_hours.enabled --json"));
    assert!(enabled.ok().stdout.contains("false"));
    project.run(&words("ops config check")).ok();
}

#[test]
fn its_other_words_for_a_mode_are_read_in_settings_and_recipes() {
    let project = configured("");
    let modes = [("strict", "anchor"), ("off", "normal"), ("semantic", "semantic_anchor")];
    for (word, mode) in modes {
        let mode_of = |command| dry_run(&project, command)["spec"]["continuation_mode"].clone();
        project.write(SESSION, format!(r#"{{"continuation_mode": "{word}"}}"#));
        assert_eq!(mode_of("run book Bees"), mode);
        project.write(SESSION, "{}");
        project.write("r.yml", format!("subject: Bees\nprelude: [/cont.mode {word}]\n"));
        assert_eq!(mode_of("run from-recipe r.yml"), mode);
    }
    project.run(&words("run book Bees --flow strict --dry-run")).exits(2);
}

#[test]
fn lmarena_is_the_bridge_unless_the_project_has_a_backend_of_that_name() {
    let project = configured("backend: lmarena-ws\n");
    let status = || project.run(&words("project status")).ok().stdout;
    assert!(status().contains("bridge"), "{}", status());
    project.run(&words("ops config check")).ok();
    project.write(CONFIG, "backend: lmarena\nbackends: {lmarena: {kind: null}}\n");
    assert!(!status().contains("bridge"), "{}", status());
}

#[test]
fn a_recipe_with_no_cap_on_its_chunks_keeps_its_span() {
    let project = configured("");
    project.write("r.yml", "subject: Bees\nspan: long\nmax_chunks: 0\nprelude: [/book.hammer off]");
    let spec = &dry_run(&project, "run from-recipe r.yml")["spec"];
    assert_eq!((&spec["sections"], &spec["coverage_hammer"]), (&24.into(), &false.into()));
    project
        .run(&words("run lint-recipe r.yml"))
        .ok()
        .says("r.yml:3: `max_chunks: 0` has no effect");
}
