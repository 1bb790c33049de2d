use xsarena_bridge_node::StartError;

use super::*;

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn only_a_configured_origin_may_connect_a_tab() {
    let node = Node::start(settings()).await;
    for origin in
        [None, Some("null"), Some("http://lmarena.ai"), Some("https://lmarena.ai.example.com")]
    {
        let refused = node.dial("/ws", origin).await.err();
        assert!(
            matches!(refused, Some(tungstenite::Error::Http(response)) if response.status() == 403)
        );
    }
}

#[tokio::test]
async fn anywhere_but_loopback_needs_a_pairing_token() {
    let started =
        Bridge::start(Link::memory(), "0.0.0.0:0".parse().unwrap(), || Ok(settings())).await;
    assert!(matches!(started.err(), Some(StartError::NeedsPairingToken(_))));

    let node = Node::start(Settings { pairing_token: Some("pair".into()), ..settings() }).await;
    assert_eq!(node.dial("/ws", Some(SITE)).await.unwrap().closed().await, Some(4401));
    assert_eq!(node.greet(json!({ "token": "pear" })).await.closed().await, Some(4401));
    node.tab(json!({ "token": "pair" })).await;
}

#[tokio::test]
async fn a_web_page_cannot_call_the_api() {
    let node = Node::start(settings()).await;
    let chat = node.request(Method::POST, "/v1/chat/completions");
    assert_eq!(status(chat.header("origin", SITE)).await, 403);
    assert_eq!(status(node.internal(Method::GET, "config").header("origin", SITE)).await, 403);
    let models = || node.request(Method::GET, "/v1/models");
    assert_eq!(status(models().header("host", "rebound.example.com")).await, 401);
    assert_eq!(status(models()).await, 200);
}

#[tokio::test]
async fn each_secret_guards_its_routes_and_none_is_served() {
    let (api_key, pairing_token) = (Some("hush-key".into()), Some("hush-pair".into()));
    let node = Node::start(Settings { api_key, pairing_token, ..settings() }).await;
    let get = |path| node.request(Method::GET, path);
    assert_eq!(status(get("/v1/models")).await, 401);
    assert_eq!(status(get("/v1/models").bearer_auth("hush")).await, 401);
    assert_eq!(status(get("/v1/models").bearer_auth("hush-key")).await, 200);
    assert_eq!(status(get("/internal/config").bearer_auth("hush-key")).await, 401);
    let open = ["/health", "/v1/health", "/metrics", "/xsarena.user.js"].map(get);
    for request in open.into_iter().chain([node.internal(Method::GET, "config")]) {
        let text = request.send().await.unwrap().error_for_status().unwrap().text().await.unwrap();
        assert!(!text.contains("hush"), "{text}");
    }
}

#[tokio::test]
async fn one_tab_cannot_answer_anothers_request() {
    let node = Node::start(settings()).await;
    let mut asked = node.tab(json!({})).await;
    let chat = node.chat(json!({}));
    let request = asked.request().await;
    let mut other = node.tab(json!({})).await;
    other.finish(&request, "Forged").await;
    other
        .send(json!({ "event": "captured", "session": { "session_id": "s", "message_id": "m" } }))
        .await;
    node.tabs_when(|tabs| tabs[1]["session"].is_object()).await;
    asked.finish(&request, "True").await;
    assert_eq!(content(chat).await, "True");
}

#[tokio::test]
async fn a_malformed_frame_drops_that_tab_alone() {
    let node = Node::start(settings()).await;
    let mut sound = node.tab(json!({})).await;
    let chat = node.chat(json!({}));
    let request = sound.request().await;
    let oversized = json!({ "request_id": "x", "data": "x".repeat(4 << 20) }).to_string();
    for frame in [
        Message::text("{"),
        Message::text("[]"),
        Message::binary(vec![1]),
        Message::text(oversized),
    ] {
        let mut tab = node.tab(json!({})).await;
        // The node may hang up before a large frame is all sent.
        let _ = tab.0.send(frame).await;
        tab.closed().await;
    }
    for hello in [json!({ "slots": 0 }), json!({ "version": 2 }), json!({ "adapter": "other" })] {
        assert_eq!(node.greet(hello).await.closed().await, Some(1008));
    }
    node.tabs_when(|tabs| tabs.len() == 1).await;
    sound.finish(&request, "Salt").await;
    assert_eq!(content(chat).await, "Salt");
}

#[tokio::test]
async fn a_tab_that_answers_no_pings_is_dropped() {
    let node = Node::start(settings()).await;
    let _frozen = node.tab(json!({})).await;
    node.tabs_when(<[_]>::is_empty).await;
}
