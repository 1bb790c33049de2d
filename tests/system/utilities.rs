//! `ops secrets`, `ops snapshot` and `completions`.

use crate::support::Project;

const BINARY: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

/// Built here, so that this file holds nothing that a scanner would report.
fn key() -> String {
    format!("sk-or-v1-{}", "7f3a9c".repeat(8))
}

fn project() -> Project {
    let project = Project::new();
    project.write(".gitignore", "drafts/\n");
    project.write(".env", format!("# 設定\r\nOPENROUTER_API_KEY={}\r\n", key()));
    project.write("README.md", "# Salz\n\nDas Passwort bleibt geheim.\n");
    project.write("books/salt.md", format!("# Salt\n\nMy key is {}.\n", key()));
    project.write("books/cover.png", BINARY);
    project.write("drafts/old.md", "An old draft.");
    project
}

#[test]
fn secrets_are_found_and_masked_and_clean_text_passes() {
    let project = project();
    let all = project.run(&["ops", "secrets"]).exits(1);
    let masked = "OpenRouter key: sk-or-v1********";
    assert_eq!(all.stdout, format!(".env:2: {masked}\nbooks/salt.md:3: {masked}\n"));
    let one = project.run(&["ops", "secrets", ".env", "--json"]).exits(1);
    assert_eq!(one.json()["findings"][0]["line"], 2);
    assert!(!one.stdout.contains("7f3a"));

    assert_eq!(project.run(&["ops", "secrets", "README.md", "drafts"]).ok().stdout, "");
    project.run(&["ops", "secrets", "books/cover.png"]).exits(2).says("no text to scan");
    project.run(&["ops", "secrets", "absent"]).exits(2).says("cannot read absent");
}

#[test]
fn a_snapshot_holds_no_secret_and_shows_any_change() {
    let project = project();
    let paths = |out: &str| -> Vec<String> {
        let made = project.run(&["ops", "snapshot", "create", "-o", out, "--json"]).ok().json();
        project.run(&["ops", "snapshot", "verify", out]).ok();
        let files = made["files"].as_array().unwrap().iter();
        files.map(|file| file["path"].as_str().unwrap().into()).collect()
    };
    assert_eq!(paths("flat.txt"), [".gitignore", "README.md", "books/salt.md"]);
    assert_eq!(paths("all.zip"), [".gitignore", "README.md", "books/cover.png", "books/salt.md"]);
    let flat = project.read("flat.txt");
    assert!(flat.contains("My key is [REDACTED].") && !flat.contains("7f3a9c"));

    project.write("flat.txt", flat.replace("Salz", "Zucker"));
    let changed = project.run(&["ops", "snapshot", "verify", "flat.txt"]).exits(1);
    assert_eq!(changed.stdout, "README.md:1: does not match its checksum\n");
    project.run(&["ops", "snapshot", "verify", "books/cover.png"]).exits(2).says("not a snapshot");
    project.run(&["ops", "snapshot", "create", "-o", "README.md"]).exits(2).says("already exists");

    project.run(&["ops", "snapshot", "create", "--no-redact"]).ok().says("holds 2 secrets");
    let leaky = project.run(&["ops", "snapshot", "verify"]).exits(1);
    assert!(leaky.stdout.contains("books/salt.md:3: OpenRouter key"), "{}", leaky.stdout);
}

#[test]
fn a_snapshot_keeps_to_its_preset_and_its_budget() {
    let project = project();
    project.write("books/long.md", "word ".repeat(2000));
    project.write(".xsarena/config.yml", "snapshot_presets:\n  mine: {include: [books/]}\n");
    for budget in [["--max-bytes", "2k"], ["--max-tokens", "700"]] {
        let args = [&["ops", "snapshot", "create", "--preset", "mine"][..], &budget].concat();
        project.run(&args).ok().says("left out books/long.md: over the");
        let flat = project.read("snapshot.txt");
        assert!(flat.len() <= 2000 && flat.contains("# Salt") && !flat.contains("Salz"));
    }
    project.run(&["ops", "snapshot", "create", "--preset", "mien"]).exits(2).says("mine, book");
}

#[test]
fn bash_completes_a_nested_command() {
    let project = Project::new();
    project.write("complete.bash", project.run(&["completions", "bash"]).ok().stdout);
    let script = "source complete.bash; COMP_WORDS=(xsarena study fl); COMP_CWORD=2; \
        _xsarena xsarena fl study; echo $COMPREPLY";
    let mut bash = std::process::Command::new("bash");
    let output = bash.args(["-c", script]).current_dir(project.root()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "flashcards\n");
}
