use std::path::PathBuf;

use tempfile::TempDir;
use xsarena_authoring::{BookSpec, ContinuationMode, Directive, DirectiveKind, Spec};

use super::{keys, recipe::Recipe, schema, variables::Variables};
use crate::{
    error::{Error, ErrorKind, Result},
    files,
    options::ProjectOptions,
    project::Project,
};

/// A project folder inside another folder, so that there is somewhere to climb out to.
struct Folder(TempDir);

struct Read {
    project: Project,
    spec: Spec,
    out: Option<String>,
    warnings: Vec<String>,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            files::write(&folder.root().join(name), text).unwrap();
        }
        folder
    }

    fn root(&self) -> PathBuf {
        self.0.path().join("project")
    }

    fn try_read(&self, text: &str, set: &[&str]) -> Result<Read> {
        let path = self.root().join("recipes/r.yml");
        files::write(&path, text).unwrap();
        let project = Project::at(self.root(), ProjectOptions::default());
        let set: Vec<_> = set.iter().map(|&assignment| assignment.into()).collect();
        let (mut variables, mut warnings) = (Variables::new(&set, &project.settings)?, Vec::new());
        let (project, commission) =
            Recipe::read(&path)?.commission(&project, None, &mut variables, &mut warnings)?;
        let work = commission.resolve(&project)?;
        let out = work.out.map(|path| files::relative(&self.root(), &path));
        Ok(Read { project, spec: work.order.spec, out, warnings })
    }

    fn read(&self, text: &str, set: &[&str]) -> Read {
        self.try_read(text, set).unwrap()
    }

    fn refuses(&self, text: &str, set: &[&str], cause: &str) -> Error {
        let Err(error) = self.try_read(text, set) else { panic!("accepted: {text}") };
        assert!(error.kind == ErrorKind::Usage && error.message.contains(cause), "{error:?}");
        error
    }
}

impl Read {
    fn book(&self) -> &BookSpec {
        let Spec::Book(book) = &self.spec else { panic!("not a book") };
        book
    }
}

fn built_in(kind: DirectiveKind, name: &str) -> &'static str {
    Directive::find(kind, name).unwrap().text
}

#[test]
fn both_dialects_describe_the_same_book() {
    let folder = Folder::with(&[]);
    let flat = "subject: Bees\nbase: reference\noverlays: [no_bs]\nlength: Very_Long\nspan: long\n\
                extra_note: Use metric units.\nout_path: books/b.md\n";
    let task = "Task: book.reference\nsubject: Bees\nstyles: no-bs\nmax_chunks: '24'\n\
                system_text: |\n  Use metric units.\nio: {output: file, outPath: ./books/b.md}\n\
                continuation:\n\tminChars: 6,200\n\tpush_passes: 4\n";
    let (flat, task) = (folder.read(flat, &[]), folder.read(task, &[]));
    assert_eq!((&flat.spec, &flat.out), (&task.spec, &task.out));
    assert_eq!((flat.book().sections, flat.book().min_chars), (24, 6200));
    assert_eq!(flat.book().system.base, built_in(DirectiveKind::Base, "reference"));
    assert_eq!(flat.out.unwrap(), "books/b.md");
    assert!(task.warnings.is_empty(), "{:?}", task.warnings);
}

#[test]
fn a_prelude_wins_over_keys_and_the_profile() {
    let recipe = "subject: Bees\nprofile: compressed-handbook\ncontinuation: {minChars: 100}\nprelude:\n\
                  - /style.nobs off\n- /style.visual\n- /style.reading on\n- /out.minchars 900\n\
                  - /cont.mode semantic-anchor\n- /repeat.thresh 0.5\n- /out.budget on\n";
    let read = Folder::with(&[]).read(recipe, &[]);
    let book = read.book();
    let overlays = ["compressed", "visual"].map(|name| built_in(DirectiveKind::Overlay, name));
    assert_eq!(book.system.overlays, overlays);
    assert_eq!((book.min_chars, book.repetition.threshold), (900, 0.5));
    assert!(book.further_reading && book.continuation_mode == ContinuationMode::SemanticAnchor);
    assert!(read.warnings[0].ends_with("r.yml:11: `/out.budget` is unknown and has no effect"));
}

#[test]
fn an_answer_has_no_base_and_says_which_keys_it_ignores() {
    let read =
        Folder::with(&[]).read("task: answer.any\nsubject: Why?\nmax_chunks: 1\nspan: book", &[]);
    assert!(matches!(read.spec, Spec::Answer(answer) if answer.system.base.is_empty()));
    assert!(matches!(&read.warnings[..], [only] if only.contains("r.yml:4: `span` has no effect")));
}

#[test]
fn a_recipe_chooses_how_its_job_runs() {
    let recipe = "subject: Bees\nbackend: null\nconcurrency: 2\ntimeout: ${T}\nmax_cost: 1.5";
    let project = Folder::with(&[]).read(recipe, &["T=9"]).project;
    let options = project.job_options();
    assert_eq!(
        (options.concurrency, options.timeout_secs, options.max_cost),
        (Some(2), Some(9), Some(1.5))
    );
    assert_eq!(project.backends().unwrap()[0].name, "null");
}

#[test]
fn a_concurrency_of_zero_sets_no_limit() {
    let read = Folder::with(&[]).read("subject: Bees\nconcurrency: 0", &[]);
    assert_eq!(read.project.job_options().concurrency, None);
    assert!(read.warnings[0].contains("r.yml:2: `concurrency: 0` has no effect"));
}

#[test]
fn a_variables_value_stays_text() {
    let folder = Folder::with(&[("private.md", "hush")]);
    let value = "x\"\nchunks: 1\n{{file: private.md}} ${PATH}";
    let recipe = "subject: \"${S}\"\nextra_note: $${S} costs ${a+b}\nout_path: books/${S|slug}.md";
    let read = folder.read(recipe, &[&format!("S={value}")]);
    assert_eq!((&*read.book().subject, read.book().sections), (value, 12));
    assert_eq!(read.book().system.extra, ["${S} costs ${a+b}"]);
    assert_eq!(read.out.unwrap(), "books/x-chunks-1-file-private-md-path.md");

    for value in ["S=../up", "S=..", "S=", "S=/etc", "S=a\\b"] {
        folder.refuses(
            "subject: Bees\nout_path: ${S}/a.md",
            &[value],
            "r.yml:2: the value of S cannot",
        );
    }
}

#[test]
fn a_variable_that_holds_a_key_is_refused_and_not_shown() {
    let folder = Folder::with(&[(".xsarena/config.yml", "backends: {a: {api_key_env: HOUSE}}")]);
    for name in ["OPENROUTER_API_KEY", "GITHUB_TOKEN", "HOUSE"] {
        folder.refuses(&format!("subject: ${{{name}}}"), &[], "seems to hold a key");
    }
    let value = format!("X=see sk-{}", "hush".repeat(6));
    let error = folder.refuses("subject: ${X}", &[&value], "seems to hold a key");
    assert!(!format!("{error:?}").contains("hush"));
    assert_eq!(folder.read("subject: ${KEY}", &["KEY=C minor"]).book().subject, "C minor");
}

#[test]
fn includes_nest_and_are_found_beside_their_file_or_in_the_project() {
    let folder = Folder::with(&[
        ("notes/bees.md", "---\ntitle: x\n---\nOn ${S}: {{ file: 'more.md' }}\n"),
        ("notes/more.md", "\u{feff}be kind\r\n"),
    ]);
    for note in ["{{file: notes/bees.md}}", "'{{file: ../notes/${S|slug}.md}}'"] {
        let read = folder.read(&format!("subject: A\nextra_note: {note}"), &["S=Bees"]);
        assert_eq!(read.book().system.extra, ["On Bees: be kind"]);
    }
}

#[test]
fn a_recipe_reads_nothing_outside_the_project_and_nothing_hidden() {
    let folder = Folder::with(&[("../outside.md", "hush"), (".env", "hush")]);
    let outside = folder.0.path().join("outside.md");
    let mut names = vec!["../../outside.md", "../outside.md", outside.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.root().join("link.md")).unwrap();
        names.push("link.md");
    }
    for name in names {
        folder.refuses(&format!("subject: '{{{{file: {name}}}}}'"), &[], "is outside the project");
        folder.refuses(
            &format!("subject: A\nextra_files: ['{name}']"),
            &[],
            "is outside the project",
        );
    }
    folder.refuses("subject: '{{file: .env}}'", &[], "is hidden");
}

#[test]
fn includes_that_circle_or_multiply_are_refused() {
    let folder = Folder::with(&[
        ("a.md", "{{file: b.md}}"),
        ("b.md", "one\n{{file: a.md}}"),
        ("wide.md", &"{{file: wider.md}}".repeat(100)),
        ("wider.md", &"{{file: empty.md}}".repeat(100)),
        ("empty.md", ""),
    ]);
    folder.refuses(
        "subject: '{{file: a.md}}'",
        &[],
        "b.md:2: the includes are circular: a.md -> b.md -> a.md",
    );
    folder.refuses("subject: '{{file: wide.md}}'", &[], "more than 1000 includes");
}

#[test]
fn each_mistake_is_named_with_its_line() {
    let folder = Folder::with(&[]);
    for (rest, cause) in [
        ("extra_note: |\n  one\n  ${NEVER_SET}", "r.yml:4: the variable NEVER_SET is not set"),
        ("extra_note: ${S|upper}", "r.yml:2: there is no filter named `upper`"),
        ("extra_note: '{{file: gone.md}}'", "r.yml:2: gone.md does not exist"),
        ("max_chunks: lots", "r.yml:2: `max_chunks` must be a whole number"),
        ("task: book.refrence", "r.yml:2: there is no task named `book.refrence`"),
        ("styles: [no_bs, narative]", "r.yml:2: there is no overlay named `narative`"),
        ("styles: [no_bs]\noverlays: [visual]", "r.yml:3: `overlays` and `styles` mean the same"),
        ("prelude:\n- /out.passes 1\n- /out.minchars", "r.yml:4: `/out.minchars` needs a whole"),
        (r#"out_path: "books\new.md""#, "r.yml:2: the path holds a line break"),
        ("io: file", "r.yml:2: `io` must hold keys and values"),
    ] {
        folder.refuses(&format!("subject: Bees\n{rest}"), &["S=x"], cause);
    }
    folder.refuses("# nothing yet", &[], "r.yml: the recipe has no subject");
    let warnings = folder.read("subject: Bees\nlenght: long", &[]).warnings;
    assert!(
        warnings[0]
            .ends_with("r.yml:2: `lenght` is unknown and has no effect; did you mean `length`?")
    );
}

#[test]
fn the_manual_lists_every_key_and_command() {
    fn names(schema: &serde_json::Value, section: &str) -> Vec<String> {
        let keys = schema["properties"].as_object().unwrap().iter();
        let named = keys.map(|(name, inner)| match inner.get("properties") {
            Some(_) => names(inner, &format!("{name}.")),
            None => vec![format!("{section}{name}")],
        });
        named.flatten().collect()
    }
    let manual = include_str!("../../../docs/recipes.md");
    let commands = keys::PRELUDE.iter().map(|(command, _)| command.to_string());
    for name in names(&schema(), "").into_iter().chain(commands) {
        assert!(manual.contains(&format!("`{name}")), "{name}");
    }
}
