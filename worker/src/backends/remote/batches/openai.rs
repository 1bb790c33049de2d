//! OpenAI's batches, which go in and come out as files.

use reqwest::{
    Method, RequestBuilder,
    multipart::{Form, Part},
};
use serde_json::{Value, json};
use xsarena_protocol::{BatchIntent, BatchProgress, BatchSearch, Failure};

use super::{
    Lines, count, id_of,
    results::{Fate, Results},
};
use crate::backends::{
    classify::ServerError,
    remote::{Remote, server::Trouble},
};

pub(super) const ENDPOINT: &str = "/v1/chat/completions";
/// The key of a batch's label in its metadata.
const LABEL: &str = "xsarena";

/// Uploads the calls. A file alone runs nothing, so a failure here is certain to have cost nothing.
pub(super) async fn creation(
    remote: &Remote,
    intent: &BatchIntent,
    lines: &Lines<'_>,
) -> Result<RequestBuilder, Failure> {
    let mut text = String::new();
    for (id, request) in lines {
        let body = request.unstreamed();
        let line = json!({ "custom_id": id, "method": "POST", "url": ENDPOINT, "body": body });
        text += &format!("{line}\n");
    }
    let file = Part::text(text).file_name(format!("{}.jsonl", intent.label));
    let form = Form::new().text("purpose", "batch").part("file", file);
    let upload = remote.server.request(Method::POST, "files").multipart(form);
    let model = lines.first().and_then(|(_, request)| request.model()).unwrap_or_default();
    let file = remote.fetch(upload).await.map_err(|trouble| remote.refusal(trouble, model))?;
    let file = id_of(&file).ok_or_else(|| remote.refusal(remote.server.unreadable(), model))?;
    Ok(remote.server.request(Method::POST, "batches").json(&json!({
        "input_file_id": file,
        "endpoint": ENDPOINT,
        "completion_window": "24h",
        "metadata": { LABEL: intent.label },
    })))
}

pub(super) async fn find(remote: &Remote, intent: &BatchIntent) -> Result<BatchSearch, Trouble> {
    let list = || remote.server.request(Method::GET, "batches");
    let batches = remote.batches_since(intent, list, "after").await?;
    let ours = batches.iter().find(|batch| batch["metadata"][LABEL] == intent.label.as_str());
    Ok(ours.and_then(id_of).map_or(BatchSearch::Absent, |id| BatchSearch::Found(id.into())))
}

pub(super) async fn poll(
    remote: &Remote,
    id: &str,
    mut results: Results<'_>,
) -> Result<BatchProgress, Trouble> {
    let batch = remote.fetch(remote.server.request(Method::GET, &format!("batches/{id}"))).await?;
    let Some(rest) = fate_of_the_rest(&batch) else { return Ok(running(&batch)) };
    for file in ["output_file_id", "error_file_id"] {
        let Some(file) = batch[file].as_str() else { continue };
        let content = remote.server.request(Method::GET, &format!("files/{file}/content"));
        for line in remote.fetch_lines(content).await? {
            results.take_line(&line);
        }
    }
    Ok(results.ended(rest))
}

/// What a batch's status says of the calls that have no result. `None` until it has ended.
pub(super) fn fate_of_the_rest(batch: &Value) -> Option<Fate> {
    match batch["status"].as_str()? {
        "completed" => Some(Fate::Unreadable),
        "expired" => Some(Fate::Expired),
        "cancelled" => Some(Fate::Cancelled),
        "failed" => {
            let error = batch.pointer("/errors/data/0").unwrap_or(&batch["error"]);
            Some(Fate::Failed(ServerError::in_batch(error)))
        }
        _ => None,
    }
}

pub(super) fn running(batch: &Value) -> BatchProgress {
    BatchProgress::Running { finished: count(&batch["request_counts"], &["completed", "failed"]) }
}
