use serde_json::json;

use super::{CONFIG, SESSION, configured, dry_run, prompts, words};
use crate::support::{Answer, Model, Project, outline, prose};

#[test]
fn each_layer_beats_the_one_below() {
    let mut project = configured("backend: null\n");
    project.write("r.yml", "subject: Bees\n");
    let answers = |project: &Project, flags: &str, model: &str| {
        let command = format!("run from-recipe r.yml --chunks 1 --overwrite --json{flags}");
        assert_eq!(project.run(&words(&command)).ok().json()["model"], model);
    };
    project.write(CONFIG, "backend: null\nmodel: config\n");
    answers(&project, "", "config");
    project.write(SESSION, r#"{"model": "session"}"#);
    answers(&project, "", "session");
    project.set("XSARENA_MODEL", "variable");
    answers(&project, "", "variable");
    project.write("r.yml", "subject: Bees\nmodel: recipe\n");
    answers(&project, "", "recipe");
    answers(&project, " --model flag", "flag");
}

#[test]
fn every_writing_setting_changes_the_job() {
    let changes = [
        "length: long",
        "span: book",
        "chunks: 3",
        "words: 9000",
        "flow: serial",
        "language: de",
        "base: pop",
        "role: teacher",
        "active_profile: pop-explainer",
        "overlays_active: [visual]",
        "reading_overlay_on: on",
        "coverage_hammer_on: off",
        "output_min_chars: 900",
        "output_push_max_passes: 7",
        "continuation_mode: normal",
        "anchor_length: 50",
        "repetition_warn: off",
        "repetition_threshold: 0.9",
        "repetition_ngram: 6",
        "lossless_enforce: yes",
        "lossless_enforce: yes\ntarget_density: 0.7",
        "lossless_enforce: yes\nmax_adverbs_per_k: 1",
        "lossless_enforce: yes\nmax_sentence_len: 9",
    ];
    let spec = |config| dry_run(&configured(config), "run book Bees")["spec"].clone();
    let mut seen = vec![spec("")];
    for change in changes {
        let changed = spec(change);
        assert!(!seen.contains(&changed), "{change} changes nothing");
        seen.push(changed);
    }
}

#[test]
fn lossless_enforce_makes_one_tightening_call_for_a_wordy_section() {
    for (switch, calls) in [("off", 1), ("on", 2)] {
        let project =
            configured(&format!("settings: {{lossless_enforce: {switch}, max_sentence_len: 5}}"));
        project.write("o.md", outline(1, 1));
        let model = Model::start(|call| Answer::Text(prose(&call.prompt, 4_500)));
        project.run(&[&words("run book Bees --outline o.md")[..], &model.flags()].concat()).ok();
        assert_eq!(model.count(), calls, "with it {switch}");
    }
}

#[test]
fn a_named_backend_gets_its_own_key_and_no_file_records_it() {
    let model = Model::obliging();
    let url = &model.url;
    let mut project = configured(&format!(
        "backend: home\nbackends:\n  home: {{base_url: '{url}', api_key_env: HOME_KEY}}"
    ));
    project.write("o.md", outline(1, 1));
    project.set("OPENAI_API_KEY", "someone-elses");
    let command = words("run book Bees --outline o.md --json");
    project.run(&command).exits(2).says("HOME_KEY is not set");

    project.set("HOME_KEY", "hush-hush");
    let job = project.run(&command).ok().json();
    assert_eq!(model.calls()[0].key.as_deref(), Some("hush-hush"));
    let manifest =
        project.read(&format!(".xsarena/jobs/{}/run_manifest.json", job["id"].as_str().unwrap()));
    assert!(manifest.contains("HOME_KEY") && !manifest.contains("hush"));
}

#[test]
fn show_names_each_values_layer_and_masks_secrets() {
    let mut project = configured("slots: 2\napi_key: hush-hush\nmax_retries: 9\n");
    project.write(SESSION, r#"{"max_retries": 1}"#);
    project.set("XSARENA_BACKEND", "null");
    let shown = project.run(&words("ops config show --json --model m")).ok().json();
    let layers =
        ["length", "slots", "max_retries", "backend", "model"].map(|key| &shown[key]["layer"]);
    assert_eq!(layers, ["default", "config", "session", "variable", "flag"]);
    assert_eq!(shown["slots"]["source"], ".xsarena/config.yml:1");
    for command in ["ops config show", "ops config show --json", "ops config get api_key"] {
        let output = project.run(&words(command)).ok().says("config.yml:2: a key in a file");
        assert!(output.stdout.contains("********") && !format!("{output:?}").contains("hush"));
    }
}

#[test]
fn set_and_unset_keep_every_other_key() {
    let config = "# Mine\nprofile: pop-explainer  # for now\nsettings:\n  anchor_length: 5\nbridge:\n  session_id: abc\n";
    let project = configured(config);
    project.write(SESSION, r#"{"history": [{"content": "mine"}]}"#);
    let run = |command: &str| project.run(&words(&format!("ops config {command}")));

    run("set active_profile clinical-masters --project").ok();
    run("set anchor-length 7 --project").ok();
    run("set backends.gpt-4.1.kind null --project").ok();
    let changed = config.replace("pop-explainer", "clinical-masters").replace('5', "7");
    assert_eq!(
        project.read(CONFIG),
        changed.clone() + "backends:\n  gpt-4.1:\n    kind: \"null\"\n"
    );
    run("unset backends --project").ok();
    assert_eq!(project.read(CONFIG), changed);

    run("set anchor_length 9").ok();
    assert_eq!(run("get anchor_length").ok().stdout, "9\n");
    let session: serde_json::Value = serde_json::from_str(&project.read(SESSION)).unwrap();
    assert_eq!(session, json!({"history": [{"content": "mine"}], "anchor_length": 9}));
    run("set anchor_length 8 --project")
        .ok()
        .says("session_state.json:7 gives `anchor_length` another value");
    run("reset").ok();
    assert_eq!(run("get anchor_length").ok().stdout, "8\n");
    assert!(project.read(&format!("{SESSION}.bak")).contains("mine"));
    run("get model").exits(1);
}

#[test]
fn set_refuses_what_a_run_would() {
    let project = configured("");
    for (command, cause) in [
        ("slots 0", "must be a whole number"),
        ("modle x", "did you mean `model`?"),
        ("backend nul", "did you mean `null`?"),
        ("overlays narative", "did you mean `narrative`?"),
        ("api_key k", "not taken on the command line"),
    ] {
        project.run(&words(&format!("ops config set {command}"))).exits(2).says(cause);
    }
    assert!(!project.path(SESSION).exists());
}

#[test]
fn broken_settings_stop_a_run_but_can_be_explained_and_mended() {
    let project = configured("backend: null\nslots: many\nlenght: long\n");
    project.write(SESSION, "{\"model\": ");
    let run = |command| project.run(&words(command));
    run("run book Bees").exits(2).says("config.yml:2: `slots` must be a whole number");
    let found = run("ops config check --json").exits(1).json();
    assert_eq!(found["errors"].as_array().unwrap().len(), 2);
    assert!(found["warnings"][0].as_str().unwrap().ends_with("did you mean `length`?"));
    run("ops config set model m").exits(2).says("ops config reset");

    run("ops config reset").ok();
    run("ops config set slots 2 --project").ok();
    run("ops config unset lenght --project").ok();
    assert_eq!(run("ops config check").ok().stdout, "the settings: ok\n");
}

#[test]
fn style_switches_last_and_reach_the_prompts() {
    let project = configured("");
    project.write("o.md", outline(1, 1));
    let prompts = || prompts(&project, "run book Bees --outline o.md");
    let plain = prompts();
    for style in ["style-narrative", "style-nobs", "style-reading"] {
        project.run(&["author", style, "on"]).ok();
        assert_ne!(prompts(), plain, "{style}");
        project.run(&["author", style, "off"]).ok();
        assert_eq!(prompts(), plain, "{style}");
    }
    project.run(&words("author style-nobs")).ok();
    assert_eq!(
        project.run(&words("author style-show --json")).ok().json()["overlays"],
        json!(["no_bs"])
    );
}
