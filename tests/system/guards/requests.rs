//! Requests that are short on the wire and would be vast in memory.

use std::time::Duration;

use bytes::Bytes;
use serde_json::{Value, json};
use xsarena_protocol::{
    BlobId, Client, Control, JobId, JobOptions, Link, MAX_REQUEST_BYTES, NatsOptions, Request,
    Submission,
};

use crate::{
    console::Api,
    support::{Model, Nats, Project},
};

async fn client_of(nats: &Nats) -> Client {
    let options = NatsOptions { urls: nats.url.clone(), ..NatsOptions::default() };
    Client::new(Link::nats(&options).await.unwrap(), Duration::from_secs(60))
}

fn submission(spec: Value) -> Submission {
    Submission {
        id: JobId::random(),
        key: "key".into(),
        redo: false,
        spec: spec.to_string().into(),
        blobs: Vec::new(),
        out: None,
        provenance: Bytes::new(),
        options: JobOptions::default(),
    }
}

#[test]
fn a_request_that_would_swell_is_refused_and_the_coordinator_goes_on() {
    let (project, nats) = (Project::new(), Nats::start());
    let _coordinator = project.start_coordinator(&nats.url);
    let crowd = json!(vec![0; 1_000_001]);

    let api = Api::of(&project.path("data"));
    for (form, cause) in [
        (json!({ "subject": "Ants", "outline": "- a\n".repeat(300_000) }), "200000 lines"),
        (json!({ "subject": "Ants", "overlays": crowd }), "1000000 values"),
        (json!({ "subject": "Ants", "overlays": ["a,".repeat(50_000)] }), "64 KiB"),
    ] {
        let refusal = api.post("/api/jobs", form).is(400).text();
        assert!(refusal.contains(cause), "{refusal}");
    }

    let sound = || submission(json!({ "version": 1, "kind": "answer", "subject": "Ants" }));
    let system = json!({ "base": "{subject}".repeat(50_000) });
    let echoing = |kind| {
        submission(
            json!({ "version": 1, "kind": kind, "subject": "a".repeat(4_000), "system": system }),
        )
    };
    let submissions = [
        (submission(json!({ "version": 1, "kind": "book", "more": crowd })), "1000000 values"),
        (Submission { provenance: crowd.to_string().into(), ..sound() }, "1000000 values"),
        (Submission { spec: vec![b' '; 2 * MAX_REQUEST_BYTES].into(), ..sound() }, "33 MiB"),
        (Submission { blobs: vec![BlobId::of(b""); 5], ..sound() }, "more files"),
        (echoing("book"), "what fills {subject}"),
        (echoing("answer"), "what fills {subject}"),
    ];
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client = client_of(&nats).await;
        for (submission, cause) in submissions {
            let refusal = client.submit(submission).await.unwrap_err().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
        let job = client.submit(sound()).await.unwrap().id.to_string();
        let control = Control::Resume { route: None, max_cost: Some(f64::NAN), max_tokens: None };
        let refusal = client.ask(&Request::Control { job: job.clone(), control }).await;
        assert!(refusal.unwrap_err().to_string().contains("number of dollars"));
        let control = Control::Pause { reason: "why".repeat(50_000), abort: false };
        let refusal = client.ask(&Request::Control { job, control }).await.unwrap_err();
        assert!(refusal.to_string().contains("64 KiB"), "{refusal}");
    });
}

#[test]
fn a_template_that_runs_away_is_refused_or_gives_way_and_a_sound_one_is_used() {
    let (project, nats, model) = (Project::new(), Nats::start(), Model::obliging());
    let _coordinator = project.start_coordinator(&nats.url);
    let _worker = project.start_worker(&nats.url, &model.flags());
    let asking = |subject: &str, template: &str| {
        let templates = json!({ "answer": template });
        let spec =
            json!({ "version": 1, "kind": "answer", "subject": subject, "templates": templates });
        Submission { key: subject.into(), ..submission(spec) }
    };
    let holds_itself = "{% set it = namespace() %}{% set it.own = it %}{{ it }}";
    let doubles = format!("{{% set a = [1] %}}{}{{{{ a }}}}", "{% set a = [a, a] %}".repeat(60));
    let long_sum = format!("{{{{ 1{} }}}}", "+1".repeat(120_000));
    let waits_for_ants = format!("{{% if subject == 'Ants' %}}{holds_itself}{{% endif %}}Own");

    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client = client_of(&nats).await;
        for template in [holds_itself, &doubles, &long_sum] {
            let refusal = client.submit(asking("Moths", template)).await.unwrap_err().to_string();
            assert!(refusal.contains("takes too much time, memory or stack"), "{refusal}");
        }
        client.submit(asking("Ants", &waits_for_ants)).await.unwrap();
        client.submit(asking("Bees", "In verse: {{ subject }}")).await.unwrap();
    });
    model.wait_for_calls(2);
    for request in ["Ants", "In verse: Bees"] {
        assert!(model.calls().iter().any(|call| call.prompt.ends_with(request)), "{request}");
    }
}
