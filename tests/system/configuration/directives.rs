use super::{configured, prompts, words};

#[test]
fn a_projects_own_directives_win_and_reach_the_prompt_in_order() {
    let project = configured("");
    project.write("directives/roles/role.Keeper.md", "Mark-1");
    project.write(
        "directives/base/zero2hero.md",
        "\u{feff}---\r\nhush: 1\r\n---\r\nMark-2 {subject}\r\n",
    );
    project.write("directives/style.house.md", "## OVERLAY: dry\nMark-3\n## OVERLAY: wet\nhush\n");
    project.write("directives/style/no_bs.md", "Mark-4");
    project.write(
        "directives/profiles/presets.yml",
        "profiles:\n  mine: {overlays: [dry], extra: Mark-5}",
    );
    project.write("more.md", "Mark-6");
    let command = "run book Bees --role keeper --profile mine --overlay no-bs --extra-file more.md";
    let text = prompts(&project, command);
    let places = (1..=6).map(|mark| text.find(&format!("Mark-{mark}")).unwrap());
    assert!(places.is_sorted() && text.contains("Mark-2 Bees") && !text.contains("hush"), "{text}");

    project.run(&words("ops config set profile mine")).ok();
    assert!(prompts(&project, "run book Bees").contains("Mark-5"));
    assert!(!prompts(&project, "run book Bees --profile none").contains("Mark-5"));
}

#[test]
fn a_new_directive_is_listed_shown_indexed_and_never_overwritten() {
    let project = configured("");
    let run = |command: &str| project.run(&words(&format!("directives {command}")));
    for kind in ["base", "overlay", "role", "profile", "prompt"] {
        run(&format!("new {kind} mine")).ok();
        run(&format!("new {kind} Mine")).exits(2).says("already exists");
        assert!(run(&format!("list {kind}")).ok().stdout.contains("directives/"));
    }
    let built_in = run("overlays show visual").ok().stdout;
    run("new overlay visual").ok();
    assert_eq!(project.read("directives/style/visual.md"), built_in);
    run("new role ../up").exits(2);
    run("show visaul").exits(2).says("did you mean `visual`?");
    run("index").ok();
    assert!(project.read("directives/manifest.yml").contains("directives/roles/mine.md"));
    run("lint").ok();
}

#[test]
fn a_template_of_the_projects_replaces_the_request() {
    let project = configured("");
    project.write("r.yml", "task: answer\nsubject: Why?");
    project.write("directives/prompt/answer.j2", "In verse: {{ subject }}");
    assert!(prompts(&project, "run from-recipe r.yml").contains("In verse: Why?"));
}

#[test]
fn lint_names_every_broken_directive() {
    let project = configured("");
    project.write("directives/base/blank.md", "\n");
    project.write("directives/base/typo.md", "On {Subject}.");
    project.write("directives/prompt/answer.j2", "{{ subjcet }}");
    project.write("directives/profiles/presets.yml", "profiles:\n  mine:\n    overlays: [visaul]");
    project
        .run(&words("directives lint"))
        .exits(1)
        .says("blank.md: the base `blank` is empty")
        .says("typo.md: `{Subject}` is not filled in")
        .says("answer.j2: template answer uses \"subjcet\"")
        .says("presets.yml:2: there is no overlay named `visaul`");
}

#[test]
fn a_change_after_locking_is_reported() {
    let project = configured("");
    project.write("directives/style/dry.md", "No jokes.\n");
    project.run(&words("project lock-directives")).ok();
    project.write("directives/style/dry.md", "No jokes.\r\n");
    project.run(&words("project lock-directives --check")).ok();

    project.write("directives/style/dry.md", "One joke.\n");
    project.run(&words("project lock-directives --check")).exits(1);
    project.run(&words("run book Bees --overlay dry --dry-run")).ok().says("dry.md was changed");
    assert_eq!(project.run(&words("run book Bees --dry-run")).ok().stderr, "");
}
