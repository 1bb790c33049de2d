use super::{CONFIG, SESSION, configured, dry_run, sections, words};
use crate::support::{Process, Project};

#[test]
fn a_new_project_writes_its_sample_book_from_any_folder_inside_it() {
    let project = Project::new();
    project.write(".gitignore", "mine\n");
    project.run(&words("project init")).ok().says("does not cover .xsarena/");
    assert_eq!(project.read(".gitignore"), "mine\n");

    let mut command =
        project.command("xsarena", &words("run from-recipe example.yml --backend null"));
    Process::start(command.current_dir(project.path("recipes"))).wait().ok();
    assert_eq!(sections(&project.read("books/sourdough.final.md")), 4);
    assert!(!project.path("recipes/.xsarena").exists());

    let status = project.run(&words("project status --json")).ok().json();
    assert_eq!(status["books"][0], "books/sourdough.final.md");
    assert_eq!(
        project.run(&words("project init --json")).ok().json()["created"],
        serde_json::json!([])
    );
}

#[test]
fn the_examples_in_a_new_config_are_sound() {
    let mut project = Project::new();
    project.run(&words("project init")).ok();
    let config = project.read(CONFIG);
    let is_example = |line: &&str| {
        line.starts_with(|c: char| c == ' ' || c.is_lowercase()) && line.contains(':')
    };
    let examples: Vec<_> =
        config.lines().filter_map(|line| line.strip_prefix("# ")).filter(is_example).collect();
    assert!(examples.contains(&"backend: local"));
    project.write(CONFIG, examples.join("\n"));
    project.set("OPENROUTER_API_KEY", "unused");
    assert_eq!(project.run(&words("ops config check")).ok().stdout, "the settings: ok\n");
}

#[test]
fn a_project_of_the_original_runs_and_migrates() {
    let config = "backend: bridge\nmodel: default\nwindow_size: 100\napi_key: null\n\
                  base_url: http://127.0.0.1:5102/v1\nbridge:\n  bypass_enabled: true\n  max_channels: 9\n";
    let project = configured(config);
    project.write(".xsarena/project.yml", "concurrency: {total: 2, bridge: 1, openrouter: 2}\n");
    let state = r#"{"history": [], "anchors": [], "settings": {}, "session_mode": null, "window_size": 100,
        "backend": "bridge", "model": "default", "active_profile": null, "overlays_active": ["no_bs"],
        "output_push_on": true, "smart_min_enabled": false, "output_min_chars": 3000}"#;
    project.write(SESSION, state);
    project.write(".xsarena/jobs/old/job.json", "theirs");

    let output =
        project.run(&words("run write Bees --chunks 1 --follow --wait --plan --backend null")).ok();
    assert_eq!(output.stderr.matches("has no effect").count(), 2, "{}", output.stderr);
    assert_eq!(dry_run(&project, "run book Bees")["spec"]["min_chars"], 3000);

    project.run(&words("project config-migrate --dry-run")).ok();
    assert_eq!(project.read(CONFIG), config);
    assert_eq!(project.run(&words("project config-migrate")).ok().stderr, "");
    let retired = config.replace("window", "# window").replace("  bypass", "#   bypass");
    assert_eq!(
        (project.read(CONFIG), project.read(&format!("{CONFIG}.bak"))),
        (retired, config.into())
    );
    assert_eq!(
        (project.read(SESSION), project.read(".xsarena/jobs/old/job.json")),
        (state.into(), "theirs".into())
    );
}
