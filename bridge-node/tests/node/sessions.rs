use super::*;

async fn session_used(node: &Node, tab: &mut Tab, fields: Value) -> Value {
    let chat = node.chat(fields);
    let mut payload = tab.answer("Salt").await;
    assert_eq!(content(chat).await, "Salt");
    payload["session_id"].take()
}

#[tokio::test]
async fn a_tabs_own_ids_come_before_a_requests_and_those_before_the_settings() {
    let model_sessions = [("mapped".into(), vec![Session::new("map", "m").unwrap()])].into();
    let node = Node::start(Settings { model_sessions, ..settings() }).await;
    let mut tab = node.tab(json!({})).await;
    let with_ids = json!({ "bridge_session_id": "request", "bridge_message_id": "m" });
    assert_eq!(session_used(&node, &mut tab, json!({})).await, "config-session");
    assert_eq!(session_used(&node, &mut tab, with_ids.clone()).await, "request");

    let own = json!({ "sessionId": "own", "messageId": "m", "tab": 1 });
    node.internal(Method::POST, "id_capture/update").json(&own).send().await.unwrap();
    assert_eq!(tab.command("set_session").await["session"]["session_id"], "own");
    assert_eq!(session_used(&node, &mut tab, with_ids).await, "own");
    assert_eq!(session_used(&node, &mut tab, json!({ "model": "mapped" })).await, "map");
}

#[tokio::test]
async fn the_originals_userscript_posts_the_ids_that_it_captures() {
    let node = Node::start(Settings { session: None, ..settings() }).await;
    let mut tab = node.original_tab().await;
    node.tabs_when(|tabs| tabs[0]["state"] == "needs_setup").await;
    assert_eq!(refusal(node.chat(json!({}))).await, "400 invalid_request");
    node.internal(Method::POST, "start_id_capture").send().await.unwrap();
    tab.command("activate_id_capture").await;

    let preflight =
        node.request(Method::OPTIONS, "/internal/id_capture/update").header("origin", SITE);
    assert_eq!(preflight.send().await.unwrap().headers()["access-control-allow-origin"], SITE);
    let update = node.internal(Method::POST, "id_capture/update").header("origin", SITE);
    update.json(&json!({ "sessionId": "captured", "messageId": "m" })).send().await.unwrap();
    assert_eq!(session_used(&node, &mut tab, json!({})).await, "captured");
}
