//! Routes, subjects and metrics, with the JSON that they carry.

use std::{fs, net::TcpListener, time::Duration};

use futures_util::StreamExt;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::{
    facts::{Facts, leaves},
    released_project, words,
};
use crate::{
    console::Api,
    support::{Nats, Process, Project, bridge_port, outline},
};

/// Whether these come depends on timing, or on what `null` happens to write.
const PASSING_EVENTS: [&str; 4] = ["call_done", "retry", "waiting", "warning"];

#[test]
fn released_routes_subjects_and_metrics_are_kept() {
    observe(Project::new()).assert_keeps("services.txt");
}

#[test]
#[ignore = "needs the released programs"]
fn the_record_of_services_is_true_of_the_release() {
    let facts = observe(released_project());
    facts.offer("services.txt");
    facts.assert_keeps("services.txt");
}

fn observe(mut project: Project) -> Facts {
    let (nats, runtime, mut facts) = (Nats::start(), Runtime::new().unwrap(), Facts::default());
    project.set("XSARENA_NATS", &nats.url);
    project.set("XSARENA_BACKEND", "null");
    project.write(
        ".xsarena/config.yml",
        "backends:\n  \"null\": {latency_ms: 300}\nbridge: {internal_api_token: inside}\n",
    );
    let (_client, mut heard) = runtime.block_on(async {
        let client = async_nats::connect(&nats.url).await.unwrap();
        let heard = client.subscribe("xsarena.>").await.unwrap();
        client.flush().await.unwrap();
        (client, heard)
    });

    let _coordinator = project.start_coordinator(&nats.url);
    let _worker = visit_coordinator(&project, &nats, &mut facts);
    let _bridge = visit_bridge(&project, &mut facts);
    for line in ["ops nodes", "ops health", "ops top", "ops console --data data"] {
        let printed = project.run(&words(&format!("{line} --json"))).ok().json();
        facts.add_shape(&format!("$ {line}"), &settled(printed));
    }

    let mut coordinator_beats_since_the_bridge = 0;
    while coordinator_beats_since_the_bridge < 3 {
        let next = async { tokio::time::timeout(Duration::from_secs(90), heard.next()).await };
        let message = runtime.block_on(next).unwrap().unwrap();
        let payload = settled(serde_json::from_slice(&message.payload).unwrap());
        let id = payload.get("job_id").unwrap_or(&payload["id"]).as_str().unwrap();
        let subject = message.subject.replace(id, "*");
        if !PASSING_EVENTS.iter().any(|kind| subject.ends_with(kind)) {
            facts.add_shape(&subject, &payload);
        }
        if facts.has("xsarena.nodes.bridge.*") && payload["role"] == "coordinator" {
            coordinator_beats_since_the_bridge += 1;
        }
    }
    let _leave_on_the_runtime = runtime.enter();
    drop(heard);
    facts
}

/// Returns the worker, which starts once the requests that need a waiting job have been made.
fn visit_coordinator(project: &Project, nats: &Nats, facts: &mut Facts) -> Process {
    let api = Api::of(&project.path("data"));
    describe_document(&api.get("/api/openapi.json").json(), facts);
    let bearer = api.bearer();
    let mut ask = |route: &str, job: &str, body| {
        request(&api, ("authorization", &bearer), "coordinator", route, job, body, facts)
    };
    let id = |job: Value| job["id"].as_str().unwrap().to_owned();

    let form = json!({ "subject": "Salt", "outline": outline(1, 2) });
    let book = id(ask("POST /api/jobs", "", Some(form)));
    let plan = json!({ "subject": "Sand", "chunks": 2, "plan_only": true });
    let plan = id(api.post("/api/jobs", plan).json());
    let dropped = id(api.post("/api/jobs", json!({ "subject": "Silt" })).json());
    ask("POST /api/jobs/{id}/pause", &book, Some(json!({})));
    ask("POST /api/jobs/{id}/notes", &book, Some(json!({ "text": "Gently" })));
    ask("POST /api/jobs/{id}/boost", &book, Some(json!({})));
    ask("POST /api/jobs/{id}/resume", &book, Some(json!({})));
    ask("POST /api/jobs/{id}/cancel", &dropped, Some(json!({})));
    ask("DELETE /api/jobs/{id}", &dropped, None);
    ask("GET /api/jobs/nothing", "", None);

    let free = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let worker = project.start_worker(&nats.url, &["--http", &free]);
    api.wait_for_state(&format!("/api/jobs/{plan}"), "DONE");
    let outline = json!({ "outline": outline(1, 1) });
    let approved = id(ask("POST /api/jobs/{id}/approve", &plan, Some(outline)));
    for job in [&book, &approved] {
        api.wait_for_state(&format!("/api/jobs/{job}"), "DONE");
    }
    let paths = "/api/jobs /api/jobs/{id} /api/jobs/{id}/parts /api/jobs/{id}/output \
        /api/jobs/{id}/output?format=epub /api/choices /api/nodes /api/overview / /health /metrics";
    for path in words(paths) {
        ask(&format!("GET {path}"), &book, None);
    }
    for file in ["job.json", "run_manifest.json"] {
        let text = fs::read(project.path(&format!("data/jobs/{book}/{file}"))).unwrap();
        facts.add_shape(file, &serde_json::from_slice(&text).unwrap());
    }

    let node = Api::new(&format!("http://{free}"), "");
    for route in ["GET /health", "GET /metrics"] {
        request(&node, ("accept", "*/*"), "worker", route, "", None, facts);
    }
    worker
}

fn visit_bridge(project: &Project, facts: &mut Facts) -> Process {
    let bridge = project.start_program("xsarena-bridge", &["--listen", "0"]);
    let node = Api::new(&format!("http://127.0.0.1:{}", bridge_port(&bridge)), "");
    let gets = "/v1/models /ws /xsarena.user.js /health /v1/health /metrics /internal/config";
    let posts = "/v1/chat/completions /internal/reload /internal/resume \
        /internal/start_id_capture /internal/id_capture/update";
    let token = ("x-internal-token", "inside");
    for (method, paths, body) in [("GET", gets, None), ("POST", posts, Some(json!({})))] {
        for path in words(paths) {
            request(&node, token, "bridge", &format!("{method} {path}"), "", body.clone(), facts);
        }
    }
    bridge
}

fn request(
    api: &Api,
    header: (&str, &str),
    service: &str,
    route: &str,
    job: &str,
    body: Option<Value>,
    facts: &mut Facts,
) -> Value {
    let (method, path) = route.split_once(' ').unwrap();
    let method: Method = method.parse().unwrap();
    let reply = api.send(method, &path.replace("{id}", job), &[header], body).unwrap();
    let about = format!("{service} {route}");
    facts.add(&about, format!("status={}", reply.status));
    for metric in reply.text().lines().filter_map(|line| line.strip_prefix("# TYPE ")) {
        facts.add(&about, metric.replace(' ', ":"));
    }
    let Ok(answer) = serde_json::from_slice::<Value>(&reply.body) else { return Value::Null };
    facts.add_shape(&about, &settled(answer.clone()));
    answer
}

fn describe_document(document: &Value, facts: &mut Facts) {
    let free = ["description", "summary", "operationId", "tags[]", "required[]"];
    for part in [&document["paths"], &document["components"]["schemas"]] {
        for (name, item) in part.as_object().unwrap() {
            for (path, leaf) in leaves(item) {
                if !free.iter().any(|ending| path.ends_with(ending)) {
                    let value = leaf.as_str().map_or(leaf.to_string(), str::to_owned);
                    facts.add(&format!("openapi {name}"), format!("{path}={value}"));
                }
            }
        }
    }
}

/// Without the fields that are there only for moments. The OpenAPI document has them.
fn settled(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields.retain(|name, _| name != "leases" && name != "events");
            fields.values_mut().for_each(|field| *field = settled(field.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| *item = settled(item.take())),
        _ => {}
    }
    value
}
