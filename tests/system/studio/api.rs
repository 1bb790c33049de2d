//! The studio's routes, as a program uses them.

use std::{
    io::{Read, Write},
    net::TcpStream,
    os::unix::fs::symlink,
};

use reqwest::Method;
use serde_json::json;

use super::{BOOK, Studio, writer};
use crate::{
    project_rules::{files, in_repository},
    support::{Project, Signal, wait_until},
};

/// A request with a plain body, which claims to be `length` bytes long. Gives the whole answer.
fn upload(studio: &Studio, path: &str, body: &str, length: usize) -> String {
    let host = &studio.api.url["http://".len()..];
    let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
    let bearer = studio.api.bearer();
    let request = format!(
        "POST {path} HTTP/1.1\r\nHost: {host}\r\nAuthorization: {bearer}\r\n\
        Content-Length: {length}\r\nConnection: close\r\n\r\n{body}"
    );
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn every_route_is_documented_and_needs_the_token() {
    let studio = Studio::with_book(&[]);
    let (api, document) = (&studio.api, studio.api.described_routes());
    let source = std::fs::read_to_string(in_repository("studio/src/routes/mod.rs")).unwrap();
    let paths = source.split(".route(\"").skip(1).map(|rest| rest.split('"').next().unwrap());
    assert!(paths.clone().count() > 20);
    for path in paths {
        let (method, _) = document["paths"][path].as_object().expect(path).iter().next().unwrap();
        let method = method.to_uppercase().parse().unwrap();
        api.send(method, &path.replace(['{', '}'], ""), &[], None).unwrap().is(401);
    }

    let page = api.get("/");
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
    let root = in_repository("studio/pages");
    for (path, text) in ["js", "css"].map(|ending| files(root.clone(), ending)).concat() {
        let name = path.strip_prefix(&root).unwrap().display();
        assert_eq!(api.get(&format!("/pages/{name}")).text(), text, "{name} is not in pages.rs");
    }
    let second = studio.project.run(&["studio"]).ok().says("open already");
    assert!(second.stdout.starts_with(&format!("{}/?token=", api.url)));
}

#[test]
fn no_route_leads_out_of_the_project_and_uploads_have_limits() {
    let (studio, outside) = (Studio::with_book(&[]), Project::new());
    let (api, project) = (&studio.api, &studio.project);
    outside.write("private.md", "# Private\n");
    outside.write("private.png", "private");
    for link in ["link", "published", "mill.sources"] {
        symlink(outside.root(), project.path(link)).unwrap();
    }
    symlink(outside.path("private.md"), project.path("mill.bible.md")).unwrap();
    let absolute = outside.path("private.md").display().to_string();
    let climbing = format!("../{}/private.md", outside.root().file_name().unwrap().display());

    for name in
        [&absolute, &climbing, "link/private.md", "mill.bible.md", ".xsarena/http-token.key"]
    {
        for route in ["text?file", "history?file", "published?file", "book?book", "preview?book"] {
            api.get(&format!("/api/{route}={name}")).is(403);
        }
        api.get(&format!("/api/picture?book=mill.md&name={}", name.replace(".md", ".png")))
            .is(if name == "mill.bible.md" { 404 } else { 403 });
        let edit = Some(json!({ "text": "Mine", "base": "# Private\n" }));
        let headers = [("authorization", &*api.bearer())];
        api.send(Method::PUT, &format!("/api/text?file={name}"), &headers, edit).unwrap().is(403);
    }
    api.post("/api/rename?book=mill.md", json!({ "old": "Private", "new": "Mine" })).is(403);
    api.post("/api/published?book=mill.md", json!({ "format": "html" })).is(403);
    assert!(upload(&studio, "/api/sources?book=mill.md&name=a.md", "a", 1).contains(" 403 "));
    assert_eq!(api.get("/api/books").json()["books"].as_array().unwrap().len(), 1);
    assert_eq!(outside.root().read_dir().unwrap().count(), 2);
    assert_eq!(outside.read("private.md"), "# Private\n");

    for (name, body, length, cause) in [
        ("..%2Fa.md", "a", 1, "will not do as a name"),
        ("a.md", "", 0, "a.md is empty"),
        ("a.docx", "a", 1, "a.docx"),
        ("a.docx", "", (64 << 20) + 1, "over the limit of 64 MiB"),
    ] {
        let answer = upload(&studio, &format!("/api/imports?name={name}"), body, length);
        assert!(answer.starts_with("HTTP/1.1 4") && answer.contains(cause), "{answer}");
        assert!(!answer.contains(".xsarena"), "{answer}");
    }
}

#[test]
fn a_book_goes_from_a_subject_and_sources_to_a_translation_and_a_deck() {
    let studio = Studio::start(Project::new(), &["--backend", "null"]);
    let (api, project, book) = (&studio.api, &studio.project, "books/tides.final.md");
    let added = api.post("/api/books", json!({ "subject": "Tides", "wishes": "For sailors." }));
    assert_eq!(added.is(201).json()["book"], book);
    let notes = "The moon raises the tides twice a day.";
    let source = format!("/api/sources?book={book}&name=moon.md");
    assert!(upload(&studio, &source, notes, notes.len()).contains(" 201 "));

    let plan = json!({ "kind": "plan", "chapters": 2, "words": 1200 });
    let estimate = api.post(&format!("/api/estimate?book={book}"), json!({ "action": plan }));
    assert_eq!(estimate.is(200).json()["calls"], 1);
    assert_eq!(api.get("/api/jobs").json(), json!([]));
    studio.complete(book, plan);
    assert_eq!(project.read("books/tides.outline.md").matches("\n## ").count(), 2);

    project.write("books/tides.outline.md", "# Tides\n\n## Springs\n\n## Neaps\n");
    studio.complete(book, json!({ "kind": "write", "words": 400 }));
    assert!(project.read(book).contains("Neaps"));
    let translated = studio.complete(book, json!({ "kind": "translate", "to": "de" }));
    studio.complete(book, json!({ "kind": "deck", "deck": "flashcards", "count": 3 }));
    let deck = api.get(&format!("/api/deck?book={book}&deck=flashcards&format=tsv")).is(200).text();
    assert_eq!(deck.lines().filter(|line| !line.starts_with('#')).count(), 3, "{deck}");
    let shelf = api.get("/api/books").json();
    let listed: Vec<_> = shelf["books"].as_array().unwrap().iter().map(|it| &it["book"]).collect();
    assert_eq!(listed, [&translated["file"], &json!(book)]);
}

#[test]
fn an_import_that_is_named_like_a_bible_is_a_book_on_the_shelf() {
    let studio = Studio::start(Project::new(), &[]);
    for name in ["Bible.md", "The%20Baking%20Bible.md"] {
        let answer = upload(&studio, &format!("/api/imports?name={name}"), BOOK, BOOK.len());
        assert!(answer.contains(" 201 "), "{answer}");
    }
    let shelf = studio.api.get("/api/books").json();
    let books = shelf["books"].as_array().unwrap();
    let mut listed: Vec<_> = books.iter().map(|it| it["book"].as_str().unwrap()).collect();
    listed.sort();
    assert_eq!(listed, ["books/bible.final.md", "books/the-baking-bible.final.md"]);
}

#[test]
fn a_task_waits_through_a_restart_and_is_then_saved_around_an_edit() {
    let model = writer();
    let mut studio = Studio::with_book(&model.flags());
    assert_eq!(studio.api.get("/api/models/openai").json(), json!(["scripted"]));
    model.allow(0);
    let action = json!({ "kind": "continue", "chapters": 1, "words": 700 });
    let id = studio.api.post("/api/tasks?book=mill.md", json!({ "action": action })).is(201).json()
        ["id"]
        .take();
    let name = id.as_str().unwrap();
    let resume = |studio: &Studio| {
        assert_eq!(studio.api.get(&format!("/api/jobs/{name}")).json()["state"], "PAUSED");
        studio.api.post(&format!("/api/tasks/{name}/resume"), json!({})).is(204);
    };
    model.wait_for_calls(1);
    studio.process.signal(Signal::SIGTERM);
    studio.process.wait_for_stderr("Paused 1 job");
    studio.process.kill();
    studio.start_again();
    resume(&studio);
    model.wait_for_calls(2);
    studio.process.kill();
    wait_until("the call to end", || model.in_flight() == 0);

    let edited = BOOK.replace("three sons.", "no sons.");
    studio.project.write("mill.md", &edited);
    model.allow_all();
    studio.start_again();
    resume(&studio);
    studio.outcome("mill.md", &id);
    let book = studio.project.read("mill.md");
    assert!(book.starts_with(&edited) && book.contains("Chapter 3"), "{book}");
}
