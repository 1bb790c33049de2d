//! Anthropic's Message Batches.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use xsarena_protocol::{BatchIntent, BatchProgress, BatchSearch};

use super::{
    Lines, count, id_of, place_of,
    results::{Fate, Results},
};
use crate::backends::{
    classify::ServerError,
    remote::{Remote, server::Trouble},
};

const ROUTE: &str = "messages/batches";
const FINISHED: [&str; 4] = ["succeeded", "errored", "canceled", "expired"];

pub(super) fn creation(remote: &Remote, lines: &Lines) -> RequestBuilder {
    let requests = lines
        .iter()
        .map(|(id, request)| json!({ "custom_id": id, "params": request.unstreamed() }));
    let body = json!({ "requests": requests.collect::<Value>() });
    remote.server.request(Method::POST, ROUTE).json(&body)
}

/// A batch has no label, and shows its calls' ids only when it has ended.
pub(super) async fn find(remote: &Remote, intent: &BatchIntent) -> Result<BatchSearch, Trouble> {
    let list = || remote.server.request(Method::GET, ROUTE);
    let mut search = BatchSearch::Absent;
    for batch in remote.batches_since(intent, list, "after_id").await? {
        let counts = &batch["request_counts"];
        let calls = count(counts, &FINISHED).saturating_add(count(counts, &["processing"]));
        let Some(id) = id_of(&batch).filter(|_| calls == intent.calls) else { continue };
        if batch["processing_status"] != "ended" {
            search = BatchSearch::Undecided;
            continue;
        }
        let lines = result_lines(remote, id, &batch).await?;
        if lines.iter().any(|line| place_of(intent, &line["custom_id"]).is_some()) {
            return Ok(BatchSearch::Found(id.into()));
        }
    }
    Ok(search)
}

pub(super) async fn poll(
    remote: &Remote,
    id: &str,
    mut results: Results<'_>,
) -> Result<BatchProgress, Trouble> {
    let batch = remote.fetch(remote.server.request(Method::GET, &format!("{ROUTE}/{id}"))).await?;
    if batch["processing_status"] != "ended" {
        return Ok(BatchProgress::Running { finished: count(&batch["request_counts"], &FINISHED) });
    }
    for line in result_lines(remote, id, &batch).await? {
        let result = &line["result"];
        let fate = match result["type"].as_str().unwrap_or_default() {
            "succeeded" => results.reply(&result["message"]),
            "errored" => Fate::Failed(ServerError::in_batch(&result["error"])),
            "canceled" => Fate::Cancelled,
            "expired" => Fate::Expired,
            _ => Fate::Unreadable,
        };
        results.take(&line["custom_id"], fate);
    }
    Ok(results.ended(Fate::Unreadable))
}

async fn result_lines(remote: &Remote, id: &str, batch: &Value) -> Result<Vec<Value>, Trouble> {
    // Behind a proxy the URL is Anthropic's own, and the key is not for that.
    let named = batch["results_url"].as_str().and_then(|url| remote.server.get_if_own(url));
    let usual = || remote.server.request(Method::GET, &format!("{ROUTE}/{id}/results"));
    remote.fetch_lines(named.unwrap_or_else(usual)).await
}
