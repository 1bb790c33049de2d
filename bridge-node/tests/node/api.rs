use tokio::io::AsyncWriteExt;
use xsarena_bridge_node::RateLimit;
use xsarena_protocol::MAX_REPLY_BYTES;

use super::*;

#[tokio::test]
async fn the_originals_userscript_serves_as_one_tab() {
    let model_ids = [("gpt".into(), "id-1".into())].into();
    let node = Node::start(Settings { model_ids, ..settings() }).await;
    let mut tab = node.original_tab().await;
    let parts = json!([{ "type": "text", "text": "One" }, { "type": "text", "text": "Two" }]);
    let messages = json!([{ "role": "developer", "content": "Be brief" }, { "role": "user", "content": parts }]);
    let chat = node.chat(json!({ "model": "gpt", "messages": messages }));
    let request = tab.frame(|_| true).await;
    let expected = json!({
        "message_templates": [
            { "role": "system", "content": "Be brief", "participantPosition": "b" },
            { "role": "user", "content": "One\n\nTwo", "participantPosition": "a" },
        ],
        "target_model_id": "id-1",
        "session_id": "config-session",
        "message_id": "config-message",
        "is_image_request": false,
    });
    assert_eq!(request["payload"], expected);
    for piece in ["a0:\"Just a ", "moment...\"\nad:{\"finishReason\":\"stop\"}", "[DONE]"] {
        tab.data(&request, piece).await;
    }
    assert_eq!(content(chat).await, "Just a moment...");
    assert_eq!(refusal(node.chat(json!({ "model": "other" }))).await, "404 model_not_found");
    let models: Value =
        node.request(Method::GET, "/v1/models").send().await.unwrap().json().await.unwrap();
    assert_eq!([&models["data"][0]["id"], &models["data"][1]["id"]], ["default", "gpt"]);
}

#[tokio::test]
async fn a_streamed_reply_arrives_as_it_is_written() {
    let node = Node::start(settings()).await;
    let mut tab = node.tab(json!({ "adapter": "openai" })).await;
    let chat = node.chat(
        json!({ "stream": true, "stream_options": { "include_usage": true }, "max_tokens": 9 }),
    );
    let request = tab.request().await;
    assert_eq!(request["payload"]["max_tokens"], 9);
    tab.data(&request, "data: {\"choices\":[{\"delta\":{\"content\":\"Salt\"}}]}\n\n").await;
    let mut response = chat.await.unwrap();
    assert!(
        String::from_utf8_lossy(&response.chunk().await.unwrap().unwrap()).contains("\"Salt\"")
    );
    let last = json!({ "choices": [{ "finish_reason": "length" }], "usage": { "prompt_tokens": 2, "completion_tokens": 9 } });
    for piece in [&format!("data: {last}\n\ndata: "), "[DONE]", "\n\n"] {
        tab.data(&request, piece).await;
    }
    let rest = response.text().await.unwrap();
    assert!(
        rest.contains(r#""finish_reason":"length""#) && rest.contains(r#""total_tokens":11"#),
        "{rest}"
    );
    assert!(rest.ends_with("data: [DONE]\n\n"));
}

#[tokio::test]
async fn a_reply_that_breaks_off_is_never_passed_as_whole() {
    let node =
        Node::start(Settings { silence_limit: Duration::from_millis(100), ..settings() }).await;
    let mut tab = node.tab(json!({})).await;
    let silent = node.chat(json!({}));
    tab.command("cancel").await;
    assert_eq!(refusal(silent).await, "502 broken_reply");

    let node = Node::start(settings()).await;
    let mut tab = node.tab(json!({})).await;
    let chat = node.chat(json!({ "stream": true }));
    let request = tab.request().await;
    tab.data(&request, "a0:\"Half\"\n").await;
    let response = chat.await.unwrap();
    drop(tab);
    let events = response.text().await.unwrap();
    assert!(events.contains("tab_unavailable") && !events.contains("[DONE]"), "{events}");
}

#[tokio::test]
async fn bad_requests_get_openais_error_shape() {
    let node = Node::start(settings()).await;
    let image = json!([{ "role": "user", "content": [{ "type": "image_url" }] }]);
    for fields in [
        json!({ "messages": [] }),
        json!({ "messages": "Hello" }),
        json!({ "messages": image }),
        json!({ "n": 2 }),
        json!({ "bridge_session_id": "../vote", "bridge_message_id": "m" }),
    ] {
        assert_eq!(refusal(node.chat(fields)).await, "400 invalid_request");
    }
    assert_eq!(
        refusal(node.chat(json!({ "user": "x".repeat(8 << 20) }))).await,
        "413 invalid_request"
    );
    assert_eq!(refusal(node.chat(json!({}))).await, "503 no_tab");
}

#[tokio::test]
async fn requests_wait_for_a_busy_tab_up_to_the_limits() {
    let rate_limit = Some(RateLimit { burst: 2, window: Duration::from_secs(600) });
    let node = Node::start(Settings { max_channels: 2, rate_limit, ..settings() }).await;
    let mut tab = node.tab(json!({})).await;
    let first = node.chat(json!({}));
    let request = tab.request().await;
    let racers = [node.chat(json!({})), node.chat(json!({}))];
    let (refused, _, mut waiting) = futures_util::future::select_all(racers).await;
    assert_eq!(refused.unwrap().headers()["retry-after"], "1");
    tab.finish(&request, "One").await;
    tab.answer("Two").await;
    assert_eq!([content(first).await, content(waiting.remove(0)).await], ["One", "Two"]);
    assert_eq!(refusal(node.chat(json!({}))).await, "429 rate_limit_exceeded");
}

/// A client that sends its request and reads nothing.
async fn mute_client(node: &Node, stream: bool) -> TcpStream {
    let body = json!({ "stream": stream, "messages": [{ "role": "user", "content": "Hello" }] })
        .to_string();
    let head = "POST /v1/chat/completions HTTP/1.1\r\nhost: localhost\r\ncontent-length:";
    let mut client = TcpStream::connect(node.bridge.address()).await.unwrap();
    client.write_all(format!("{head} {}\r\n\r\n{body}", body.len()).as_bytes()).await.unwrap();
    client
}

#[tokio::test]
async fn a_client_that_disconnects_cancels_the_tabs_request() {
    let node = Node::start(settings()).await;
    let mut tab = node.tab(json!({})).await;
    for stream in [false, true] {
        let client = mute_client(&node, stream).await;
        let request = tab.request().await;
        tab.data(&request, "a0:\"Salt\"\n").await;
        drop(client);
        assert_eq!(tab.command("cancel").await["request_id"], request["request_id"]);
    }
}

#[tokio::test]
async fn a_client_that_does_not_read_is_cut_off() {
    let node = Node::start(settings()).await;
    let mut tab = node.tab(json!({})).await;
    let _client = mute_client(&node, true).await;
    let request = tab.request().await;
    // Each byte becomes six in the API's JSON, which fills the socket's buffers sooner.
    let line = format!("a0:{}\n", json!("\u{1}".repeat(100_000)));
    for _ in 0..50 {
        tab.data(&request, line.as_str()).await;
    }
    tab.command("cancel").await;
}

#[tokio::test]
async fn an_endless_reply_is_cut_at_the_limit_and_its_request_cancelled() {
    const PIECE_BYTES: usize = 16 << 10;
    let node = Node::start(settings()).await;
    let mut tab = node.tab(json!({})).await;
    let chat = node.chat(json!({}));
    let request = tab.request().await;
    let line = format!("a0:{}\n", json!("x".repeat(PIECE_BYTES)));
    for _ in 0..=MAX_REPLY_BYTES / PIECE_BYTES {
        tab.data(&request, line.as_str()).await;
    }
    assert_eq!(tab.command("cancel").await["request_id"], request["request_id"]);
    assert_eq!(content(chat).await.as_str().map(str::len), Some(MAX_REPLY_BYTES));
}

#[tokio::test]
async fn a_drain_finishes_the_replies_in_flight() {
    let node = Node::start(settings()).await;
    let mut tab = node.tab(json!({ "slots": 2 })).await;
    let chat = node.chat(json!({}));
    let request = tab.request().await;
    tokio::join!(node.bridge.drain(), async {
        assert_eq!(refusal(node.chat(json!({}))).await, "503 shutting_down");
        tab.finish(&request, "Whole").await;
    });
    assert_eq!(content(chat).await, "Whole");
}
