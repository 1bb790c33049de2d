use super::*;

const CHALLENGE: &str = "<!DOCTYPE html><title>Just a moment...</title>";

async fn refuse(node: &Node, tab: &mut Tab, data: Value) -> Response {
    let chat = node.chat(json!({}));
    let request = tab.request().await;
    tab.data(&request, data).await;
    chat.await.unwrap()
}

#[tokio::test]
async fn a_429_holds_every_tab_of_the_site_on_every_node() {
    let link = Link::memory();
    let (here, there) =
        (Node::on(link.clone(), settings()).await, Node::on(link, settings()).await);
    let mut limited = here.tab(json!({})).await;
    let (_beside, mut far) = (here.tab(json!({})).await, there.tab(json!({})).await);
    let response =
        refuse(&here, &mut limited, json!({ "error": "", "status": 429, "retry_after": "3" }))
            .await;
    assert_eq!(
        (response.status().as_u16(), response.headers()["retry-after"].as_bytes()),
        (429, &b"3"[..])
    );
    // Closing the tab that met the limit does not get round it.
    drop(limited);
    far.frame(|frame| frame["state"] == "limited").await;
    for node in [&here, &there] {
        assert_eq!(refusal(node.chat(json!({}))).await, "429 rate_limit_exceeded");
    }
    far.frame(|frame| frame["state"] == "ready").await;
    let chat = there.chat(json!({}));
    far.answer("Salt").await;
    assert_eq!(content(chat).await, "Salt");
}

#[tokio::test]
async fn a_human_check_holds_the_site_until_the_person_has_come() {
    let node = Node::start(settings()).await;
    let mut tab = node.tab(json!({})).await;
    let recaptcha = json!({ "error": r#"{"error":"recaptcha validation failed"}"#, "status": 403 });
    let told = refuse(&node, &mut tab, recaptcha.clone()).await.text().await.unwrap();
    assert!(told.contains("human check") && told.contains("--backend openrouter"), "{told}");
    tab.command("refresh").await;
    drop(tab);
    node.tabs_when(|tabs| tabs[0]["slots"] == 0 && tabs[0]["state"] == "needs_you").await;

    let mut reloaded = node.tab(json!({ "page": "unattended" })).await;
    assert_eq!(refusal(node.chat(json!({}))).await, "503 human_check");
    reloaded.send(json!({ "event": "attended" })).await;
    node.tabs_when(|tabs| tabs[0]["state"] == "ready").await;

    // There is no second reload, which would come before the cancellation.
    refuse(&node, &mut reloaded, recaptcha).await;
    assert_eq!(reloaded.frame(|frame| frame["command"] != "status").await["command"], "cancel");
    node.internal(Method::POST, "resume").send().await.unwrap();
    node.tabs_when(|tabs| tabs[0]["state"] == "ready").await;
}

#[tokio::test]
async fn the_originals_userscript_meets_a_check_and_comes_back() {
    let node = Node::start(settings()).await;
    let mut tab = node.original_tab().await;
    let error = json!({ "error": format!("Bad response 403: {CHALLENGE}") });
    assert_eq!(refuse(&node, &mut tab, error).await.status(), 503);
    assert_eq!(tab.frame(|_| true).await, json!({ "command": "refresh" }));
    drop(tab);
    let mut tab = node.original_tab().await;
    node.tabs_when(|tabs| tabs.len() == 1).await;
    let chat = node.chat(json!({}));
    let request = tab.request().await;
    tab.data(&request, CHALLENGE).await;
    tab.data(&request, "[DONE]").await;
    assert_eq!(refusal(chat).await, "503 tab_unavailable");
    assert_eq!(refusal(node.chat(json!({}))).await, "503 human_check");
}

#[tokio::test]
async fn a_401_takes_only_that_tab_out_of_service() {
    let node = Node::start(settings()).await;
    let (mut signed_out, mut other) = (node.tab(json!({})).await, node.tab(json!({})).await);
    assert_eq!(
        refuse(&node, &mut signed_out, json!({ "error": "", "status": 401 })).await.status(),
        503
    );
    node.tabs_when(|tabs| tabs[0]["state"] == "needs_setup" && tabs[1]["state"] == "ready").await;
    assert_eq!(
        refuse(&node, &mut other, json!({ "error": "<html>", "status": 502 })).await.status(),
        502
    );
    node.tabs_when(|tabs| tabs[1]["state"] == "ready").await;
}
