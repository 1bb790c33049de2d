//! NATS takes a running program's rights away.

use std::time::Duration;

use futures_util::StreamExt;

use crate::support::{Nats, Project, Tab};

const WELCOME: &str = "user: node, password: sesame";
const SERVICE: &[&str] = &["ops", "service", "start", "--backend", "null", "--http", "127.0.0.1:0"];

fn configure(project: &Project, user: &str) {
    let store = project.path("nats");
    let config =
        format!("jetstream {{ store_dir: {store:?} }}\nauthorization {{ users: [{{ {user} }}] }}");
    project.write("nats.conf", config);
}

fn start(user: &str) -> (Project, Nats) {
    let mut project = Project::new();
    configure(&project, user);
    let nats = Nats::start_from(&project.path("nats.conf"));
    project.set("XSARENA_NATS", &nats.url);
    project.set("XSARENA_NATS_USER", "node");
    project.set("XSARENA_NATS_PASSWORD", "sesame");
    (project, nats)
}

#[test]
fn every_role_that_is_denied_in_mid_run_exits_with_2_and_a_hint() {
    let denied = |what| format!("{WELCOME}, permissions: {{ {what}: {{ deny: \">\" }} }}");
    let changes = [
        ("user: other, password: sesame".into(), "rejected the user"),
        (denied("publish"), "Permissions Violation for Publish"),
        (denied("subscribe"), "Permissions Violation for Subscription"),
    ];
    for (user, cause) in changes {
        let (project, nats) = start(WELCOME);
        let coordinator = project.start_coordinator(&nats.url);
        let worker = project.start_worker(&nats.url, &["--backend", "null"]);
        let bridge = project.start_program("xsarena-bridge", Tab::BRIDGE);
        let client = project.start(&["run", "book", "Salt", "--backend", "absent"]);
        bridge.wait_for_stderr("listens");
        client.wait_for_stderr("waiting for a worker");

        configure(&project, &user);
        nats.reload();
        for role in [coordinator, worker, bridge, client] {
            role.wait().exits(2).says(cause).says("hint: check the NATS address");
        }
    }
}

#[test]
fn a_service_whose_user_is_revoked_does_not_blame_its_store() {
    let (project, nats) = start(WELCOME);
    let service = project.start(SERVICE);
    service.wait_for_stderr("the worker is ready");
    configure(&project, "user: other, password: sesame");
    nats.reload();
    service.wait().exits(2).says("rejected the user").says("hint: check the NATS address");
}

#[test]
fn an_asker_can_neither_end_a_node_nor_publish_through_it() {
    let rights = r#"{ publish: ["_XSARENA.>", "xsarena.>", "_INBOX.>", "$JS.*.>", "tool.>"] }"#;
    let (project, nats) =
        start(&format!("{WELCOME}, permissions: {rights} }}, {{ user: tool, password: tool"));
    let service = project.start(SERVICE);
    service.wait_for_stderr("the worker is ready");
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let tool = async_nats::ConnectOptions::with_user_and_password("tool".into(), "tool".into());
        let tool = tool.connect(&nats.url).await.unwrap();
        let mut answers = tool.subscribe("*.answer").await.unwrap();
        for subject in ["_XSARENA.leader", "$SRV.PING.xsarena-worker"] {
            let denied = ["elsewhere", "$JS.elsewhere", "_INBOX."];
            for reply in denied.into_iter().chain(["xsarena.answer", "tool.answer"]) {
                tool.publish_with_reply(subject, reply, "".into()).await.unwrap();
            }
            let first = tokio::time::timeout(Duration::from_secs(30), answers.next()).await;
            assert_eq!(first.unwrap().unwrap().subject.as_str(), "tool.answer");
        }
    });
    project.run(&["run", "book", "Salt", "--backend", "null", "-o", "salt.md"]).ok();
}
