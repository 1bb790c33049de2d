//! One tab on one node, used through the node's API.

use serde_json::json;

use super::{
    Node, Project,
    browser::Browser,
    site::{Site, Turn},
    until,
};
use crate::support::Signal;

#[tokio::test]
async fn an_lmarena_tab_captures_its_ids_keeps_them_and_makes_the_sites_request() {
    let (project, site, browser) = (Project::new(), Site::start([]).await, Browser::start().await);
    project.write("models.json", r#"{"big": "id-7"}"#);
    let node = Node::start(&project, &site, 0);
    browser
        .open(&format!("{}/c/first#adapter=lmarena", site.origin), &node.userscript().await)
        .await;
    assert!(browser.badge("needs you").await.contains("press Retry"));
    browser.click("retry").await;
    browser.badge("connected").await;
    browser.client.goto(&format!("{}/c/elsewhere", site.origin)).await.unwrap();
    browser.badge("connected").await;
    let ids = project.run(&["ops", "bridge", "ids", "--json"]).json();
    assert_eq!(ids, json!([{ "tab": "2", "session_id": "first", "message_id": "m1" }]));

    assert_eq!(node.chat("big").await.unwrap(), site.books().replies[0]);
    let body = site.books().requests[0].body.clone();
    let [system, user] = &body["messages"].as_array().unwrap()[..] else { panic!("{body}") };
    assert_eq!(body["modelId"], "id-7");
    let fields = ["role", "content", "participantPosition", "status", "evaluationSessionId"];
    assert_eq!(fields.map(|field| &system[field]), ["system", "Be brief", "b", "success", "first"]);
    assert_eq!(fields.map(|field| &user[field]), ["user", "Hello", "a", "pending", "first"]);
    assert_eq!(user["parentMessageIds"], json!([system["id"]]));

    project
        .run(&["ops", "bridge", "ids", "--tab", "2", "--session-id", "typed", "--message-id", "m2"])
        .ok();
    node.chat("default").await.unwrap();
    browser.client.refresh().await.unwrap();
    browser.badge("connected").await;
    node.chat("default").await.unwrap();
    assert!(site.books().requests[1..].iter().map(|request| &request.chat).eq(["typed", "typed"]));
}

#[tokio::test]
async fn an_openai_tab_pairs_cancels_and_reconnects() {
    let (project, site, browser) =
        (Project::new(), Site::start([Turn::Stall]).await, Browser::start().await);
    project
        .write(".xsarena/config.yml", "bridge: {openai_path: /api/chat, pairing_token: pair-me}");
    let node = Node::start(&project, &site, 0);
    browser.open(&format!("{}/c/any", site.origin), &node.userscript().await).await;
    assert!(browser.badge("needs you").await.contains("pairing token"));
    browser.click("xsarena-badge").await;
    browser.client.send_alert_text("pair-me").await.unwrap();
    browser.client.accept_alert().await.unwrap();
    browser.badge("connected").await;

    let abandoned = node.chat("small");
    browser.badge("working").await;
    until("the request to reach the site", async || (site.stalled() == 1).then_some(())).await;
    abandoned.abort();
    until("the tab to cancel its request", async || (site.stalled() == 0).then_some(())).await;

    let port = node.port;
    node.process.signal(Signal::SIGTERM);
    node.process.wait().ok();
    browser.badge("not connected").await;
    let node = Node::start(&project, &site, port);
    browser.badge("connected").await;
    assert_eq!(node.chat("small").await.unwrap(), site.books().replies[0]);
    assert_eq!(site.books().requests[1].body["model"], "small");
}
