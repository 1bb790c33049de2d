//! `xsarena ops jobs summary`.

use serde_json::json;
use xsarena_project::{
    Result,
    jobs::{Session, explain},
};
use xsarena_prose::word_count;

use super::status::describe;
use crate::{context::Context, exit::Exit, terminal};

pub(super) async fn run(context: &Context, session: &Session, id: &str) -> Result<Exit> {
    let status = session.client.report(id).await.map_err(explain)?;
    let parts = session.client.parts(id).await.map_err(explain)?;
    if context.global.json {
        let sections = parts.iter().map(|part| {
            json!({
                "chunk_idx": part.chunk_idx,
                "chapter": part.chapter,
                "title": part.title,
                "done": part.done,
                "words": word_count(&part.text),
            })
        });
        let mut report = json!(status);
        report["sections"] = sections.collect();
        terminal::json(&report);
        return Ok(Exit::Done);
    }
    terminal::out(format!("{}\n", describe(&status)));
    let mut rows = Vec::new();
    for part in parts {
        let flags = status.flags.iter().filter(|flag| flag.chunk_idx == Some(part.chunk_idx));
        rows.push(vec![
            part.chunk_idx.to_string(),
            if part.done { word_count(&part.text).to_string() } else { "-".into() },
            part.chapter.unwrap_or_default(),
            part.title,
            flags.map(|flag| flag.message.as_str()).collect::<Vec<_>>().join("; "),
        ]);
    }
    terminal::headed_table(&["#", "WORDS", "CHAPTER", "SECTION", "WARNINGS"], rows);
    Ok(Exit::Done)
}
