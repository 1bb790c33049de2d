//! Commands that work on an author's own text.

use std::fs;

use crate::support::{Answer, Model, Nats, Process, Project, prose, words};

const BOOK: &str = "# Bread\n\n## Dough\n\n### Flour\n\nIn 1857 Pasteur weighed 500 grams.\n\n\
    ### Salt\n\nIt slows the yeast.\n\n## Oven\n\n### Steam\n\nUse a tin of water.\n";

fn project() -> Project {
    let mut project = Project::new();
    project.set("XSARENA_BACKEND", "null");
    project.write("book.md", BOOK);
    project
}

/// A model that sends back the text that it is given, changed.
fn editor(change: fn(&str) -> String) -> Model {
    Model::start(move |call| {
        let text =
            call.prompt.split("<text>\n").nth(1).and_then(|rest| rest.split("\n</text>").next());
        Answer::Text(text.map_or(r#"{"terms": []}"#.into(), change))
    })
}

#[test]
fn a_revision_shows_its_difference_and_is_undone_around_later_edits() {
    let (project, model) = (project(), editor(|text| text.replace("slows", "tames")));
    let revised =
        project.run(&model.args("author revise book.md --section 2 --note Livelier")).ok();
    assert!(revised.stdout.contains("-It slows the yeast.\n+It tames the yeast.\n"));
    assert_eq!(project.read("book.md"), BOOK.replace("slows", "tames"));
    assert_eq!(project.read(".xsarena-history/book.md/1.before"), BOOK);

    project.write("book.md", project.read("book.md").replace("tin", "pan"));
    project.run(&words("author undo book.md")).ok();
    assert_eq!(project.read("book.md"), BOOK.replace("tin", "pan"));
    project.run(&words("author revise book.md --undo")).exits(2).says("no change to undo");
}

#[test]
fn edits_saved_while_the_model_works_are_kept() {
    let (project, model) = (project(), editor(|text| text.replace("slows", "tames")));
    model.allow(0);
    let revising = project.start(&model.args("author revise book.md --chapter 1 --note Livelier"));
    model.wait_for_calls(1);
    project.write("book.md", BOOK.replace("tin", "pan"));
    model.allow_all();
    revising.wait().ok();
    assert_eq!(project.read("book.md"), BOOK.replace("tin", "pan").replace("slows", "tames"));
}

#[test]
fn bad_input_is_named_before_any_call() {
    let (project, model) = (project(), Model::obliging());
    project.write("scan.pdf", "%PDF-1.4");
    project.write("taken.md", "Mine.");
    for (line, cause) in [
        ("author revise book.md --section 9 --note More", "no section 9: it has 3"),
        ("author polish missing.md", "cannot read missing.md"),
        ("author lossless-rewrite missing.md", "cannot read missing.md"),
        ("author translate book.md --to de -o taken.md", "already exists"),
        ("run continue book.md -o book.epub", "book.epub"),
        ("run book Bread --source scan.pdf", "scan.pdf"),
        ("author ingest-synth nowhere out.md", "cannot read nowhere"),
    ] {
        project.run(&model.args(line)).exits(2).says(cause);
    }
    assert_eq!((model.count(), project.read("book.md")), (0, BOOK.into()));
}

#[test]
fn a_manuscript_is_continued_byte_for_byte_in_any_encoding() {
    let text = format!("\u{feff}{}", BOOK.replace('\n', "\r\n"));
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [BOOK.as_bytes().to_vec(), text.into_bytes(), utf16] {
        let project = project();
        project.write("book.md", &saved);
        project.run(&words("run continue book.md --chunks 2 --words 100")).ok();
        assert!(fs::read(project.path("book.md")).unwrap().starts_with(&saved));
        let parts = project.run(&words("author revise book.md --list")).ok().stdout;
        assert!(parts.contains("section 5:") && !parts.contains("section 6:"), "{parts}");
        project.run(&words("author undo book.md")).ok();
        assert_eq!(fs::read(project.path("book.md")).unwrap(), saved);
    }
}

#[test]
fn progress_names_a_heading_without_its_id() {
    let project = project();
    let book = BOOK.replace("# Bread", "# Bread {#top}") + "\n### Crust {#sec-crust}\n";
    project.write("book.md", book);
    let run = project.run(&words("run continue book.md")).ok().says("[1/1] Crust (");
    assert!(!run.stderr.contains("{#"), "{}", run.stderr);
    assert!(project.read("book.md").contains("### Crust {#sec-crust}\n"));
}

#[test]
fn a_rewrite_takes_a_file_text_or_standard_input_and_flags_what_it_kept() {
    let project = project();
    let model = editor(|text| text.replace("slows", "tames").replace("500", "some"));
    let from_file = project.run(&model.args("author lossless-rewrite book.md")).ok().says("“500”");
    assert_eq!(from_file.stdout, BOOK.replace("slows", "tames"));

    let mut command = project.command("xsarena", &model.args("author lossless-improve-flow"));
    let input = fs::File::open(project.path("book.md")).unwrap();
    assert_eq!(
        Process::start_with(&mut command, input.into()).wait().ok().stdout,
        from_file.stdout
    );

    let args = [&["author", "lossless-rewrite", "Salt slows it."][..], &model.flags()].concat();
    assert_eq!(project.run(&args).ok().stdout, "Salt tames it.\n");
}

#[test]
fn a_translation_goes_beside_its_book() {
    let (project, model) = (project(), editor(|text| text.replace("Salt", "Salz")));
    project.run(&model.args("author translate book.md --to de")).ok();
    assert_eq!(project.read("book.de.md"), BOOK.replace("Salt", "Salz"));
    project.run(&model.args("author translate book.md --to de --bilingual")).ok();
    assert!(project.read("book.de.bilingual.md").contains("### Salt / Salz\n"));
}

#[test]
fn polish_rewrites_a_repeated_passage_and_leaves_the_first() {
    let (project, passage) = (project(), prose("twice", 400));
    project.write("book.md", format!("## A\n\n{passage}\n\n## B\n\nShort.\n\n{passage}\n"));
    project.run(&words("author polish book.md")).ok();
    let polished = project.read("book.md");
    assert!(polished.starts_with(&format!("## A\n\n{passage}\n\n## B\n\nShort.\n\n")));
    assert_eq!(polished.matches(passage.trim()).count(), 1);
}

#[test]
fn a_source_becomes_a_synthesis_and_an_overlay() {
    let project = project();
    project.write("My Essays.txt", prose("essays", 40_000));
    project.run(&["author", "ingest-synth", "My Essays.txt", "gist.md", "--words", "200"]).ok();
    assert!((150..260).contains(&project.read("gist.md").split_whitespace().count()));
    project.run(&["author", "ingest-style", "My Essays.txt"]).ok().says("--overlay my-essays");
    let prompts = project.run(&words("run book Bread --overlay my-essays --dry-run")).ok().stdout;
    assert!(prompts.contains("Let sentences average about"));
}

#[test]
fn a_book_that_is_published_as_it_is_written_cites_its_sources_by_author_and_title() {
    let project = Project::new();
    let model =
        Model::start(|call| Answer::Text(format!("{} So it is [S1].", prose(&call.prompt, 600))));
    project.write("notes/mill.md", "---\nauthor: Al Roe\n---\n# Vats\n\nZymurgy is a craft.\n");
    project.write("outline.md", "## Zymurgy\n");
    let line = words("run book Brewing --outline outline.md --source notes --words 80 -o out.html");
    project.run(&[&line[..], &model.flags()].concat()).ok();
    let page = project.read("out.html");
    assert!(page.contains("Al Roe, <em>Vats</em>, line") && !page.contains("mill.md"), "{page}");
}

#[test]
fn sources_larger_than_a_nats_message_are_cited_by_file_and_line() {
    let (project, nats) = (Project::new(), Nats::start());
    let model = Model::start(|call| {
        Answer::Text(format!("{} So it is [S1][S99].", prose(&call.prompt, 600)))
    });
    let _coordinator = project.start_coordinator(&nats.url);
    let _worker = project.start_worker(&nats.url, &model.flags());
    project
        .write("notes/ledger.txt", format!("{}\n\n", "1 2 3 4 5 6 7 8 9 ".repeat(60)).repeat(1500));
    project.write("notes/mill.md", "\n\nZymurgy is the craft of fermenting.\n");
    project.write("outline.md", "## Zymurgy\n");
    let line = format!(
        "run book Brewing --outline outline.md --source notes --words 80 -o out.md --nats {}",
        nats.url
    );
    project.run(&words(&line)).ok().says("[S99]");
    assert!(model.calls()[0].prompt.contains("[S1] Zymurgy is the craft"));
    assert!(
        project.read("out.md").ends_with("So it is[^s1-1].\n\n[^s1-1]: notes/mill.md, line 3\n")
    );
}
