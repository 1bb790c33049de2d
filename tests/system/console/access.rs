//! Who is let in.

use reqwest::Method;
use serde_json::json;

use super::{Api, Service};
use crate::support::{Model, Project};

#[test]
fn only_health_and_metrics_need_no_token() {
    let service = Service::simulated();
    let api = &service.api;
    let job = api.start(json!({ "subject": "A private matter", "chunks": 1 }));
    api.wait_for_state(&job, "DONE");
    for path in ["/", "/?token=wrong", "/api/jobs", &job, &format!("{job}/events"), "/api/link"] {
        for headers in [&[][..], &[("authorization", "Bearer wrong")], &[("cookie", "a=b")]] {
            api.send(Method::GET, path, headers, None).unwrap().is(401);
        }
    }
    for path in ["/health", "/metrics"] {
        let open = api.send(Method::GET, path, &[], None).unwrap().is(200);
        assert!(!open.text().contains("private"));
    }
}

#[test]
fn the_cookie_works_only_from_the_consoles_own_pages() {
    let service = Service::simulated();
    let api = &service.api;
    let address = service.project.run(&["ops", "console"]).ok().stdout;
    let welcome = api.send(Method::GET, address.trim().strip_prefix(&api.url).unwrap(), &[], None);
    let welcome = welcome.unwrap().is(303);
    let (cookie, attributes) = welcome.header("set-cookie").split_once(';').unwrap();
    assert!(attributes.contains("HttpOnly") && attributes.contains("SameSite=Strict"));
    assert!(!cookie.contains(&api.token));

    let ask = |method, header| {
        let form = json!({ "subject": "Salt", "chunks": 1 });
        api.send(method, "/api/jobs", &[("cookie", cookie), header], Some(form)).unwrap()
    };
    for foreign in [
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("host", "rebound.example"),
        ("host", "localhost.example"),
        ("sec-fetch-site", "same-site"),
    ] {
        ask(Method::GET, foreign).is(403);
        ask(Method::POST, foreign).is(403);
    }
    assert_eq!(api.get("/api/jobs").json(), json!([]));
    ask(Method::POST, ("origin", &api.url)).is(201);

    let upgrade = [
        ("cookie", cookie),
        ("connection", "upgrade"),
        ("upgrade", "websocket"),
        ("sec-websocket-version", "13"),
        ("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA=="),
    ];
    api.send(Method::GET, "/api/link", &upgrade, None).unwrap().is(401);
}

#[test]
fn off_loopback_a_token_is_required_and_never_logged() {
    let project = Project::new();
    let serve = ["ops", "service", "start", "--backend", "null", "--http", "0.0.0.0:0"];
    project.run(&serve).exits(2).says("needs a token").says("XSARENA_HTTP_TOKEN");
    let with_file = [&serve[..], &["--http-token-file", "token.txt"]].concat();
    project.write("token.txt", "short\n");
    project.run(&with_file).exits(2).says("at least 16");

    project.write("token.txt", "\u{feff}a-token/saved+by&Notepad\r\n");
    let service = project.start(&with_file);
    service.wait_for_stderr("the worker is ready");
    let api = Api::new(&Api::of(&project.path(".xsarena")).url, "a-token/saved+by&Notepad");
    api.get_with("/api/jobs", ("host", "books.example")).is(200);
    let address = project.run(&["ops", "console"]).ok().stdout;
    api.send(Method::GET, &address.trim()[api.url.len()..], &[], None).unwrap().is(303);
    assert!(!service.stderr().contains("Notepad"));
}

#[test]
fn a_form_can_name_no_file_and_no_address() {
    let (ours, theirs) = (Model::obliging(), Model::obliging());
    let service = Service::start(Project::new(), &ours.flags());
    service.project.write("diary.md", "Dear diary");
    let diary = service.project.path("diary.md");
    for (field, value) in [
        ("base_url", json!(theirs.url)),
        ("extra_files", json!([diary])),
        ("base", json!(diary)),
        ("role", json!("../../diary")),
        ("overlays", json!(["../diary.md"])),
    ] {
        service.api.post("/api/jobs", json!({ "subject": "Salt", field: value })).is(400);
    }
    // A backend is only a name, to compare with those that workers offer.
    let job = service.api.start(json!({ "subject": "Salt", "backend": theirs.url }));
    let reason = service.api.get(&job).json()["reason"].to_string();
    assert!(reason.contains("waiting for a worker"), "{reason}");
    assert_eq!((ours.count(), theirs.count()), (0, 0));
}
