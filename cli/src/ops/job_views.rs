//! The `ops jobs` commands that only look.

use std::path::PathBuf;

use serde_json::json;
use xsarena_protocol::{Event, JobState, JobStatus};

use crate::{
    context::Context,
    error::{Error, Exit, Result},
    files,
    jobs::{Running, Session, explain, summary, write_output},
    publishing, terminal,
};

pub(super) async fn list(context: &Context, session: &Session, limit: usize) -> Result<Exit> {
    let mut jobs = session.client.list(limit.saturating_add(1)).await.map_err(explain)?;
    let more = jobs.len() > limit;
    jobs.truncate(limit);
    show_list(context, &jobs);
    if more {
        terminal::hint(format!("these are the newest {limit} jobs; --all lists every one"));
    }
    if session.is_alone() && jobs.iter().any(|job| job.state.is_active()) {
        terminal::hint(
            "no process is running the unfinished jobs: `xsarena ops jobs resume ID` runs one, and `xsarena ops service start` all",
        );
    }
    Ok(Exit::Done)
}

pub(super) fn show_list(context: &Context, jobs: &[JobStatus]) -> Exit {
    if context.global.json {
        terminal::json(&jobs);
    } else if jobs.is_empty() {
        terminal::note("No jobs.");
    } else {
        let header = ["ID", "STATE", "DONE", "WORDS", "COST", "AGE", "TITLE", "REASON"]
            .map(String::from)
            .to_vec();
        let row = |job: &JobStatus| {
            let age = jiff::Timestamp::now().duration_since(job.created_at).unsigned_abs();
            vec![
                job.id.to_string(),
                job.state.to_string(),
                format!("{}/{}", job.chunks_done, job.chunks_total),
                summary::count(job.words),
                summary::cost(job.cost_usd),
                summary::duration(age),
                console::truncate_str(&terminal::one_line(&job.title), 40, "…").into_owned(),
                job.reason.clone().unwrap_or_default(),
            ]
        };
        terminal::table(&[header].into_iter().chain(jobs.iter().map(row)).collect::<Vec<_>>());
    }
    Exit::Done
}

pub(super) async fn status(context: &Context, session: &Session, id: &str) -> Result<Exit> {
    let status = session.client.status(id).await.map_err(explain)?;
    context.print(&status, describe(&status));
    Ok(Exit::Done)
}

pub(super) async fn summary(context: &Context, session: &Session, id: &str) -> Result<Exit> {
    let status = session.client.status(id).await.map_err(explain)?;
    let parts = session.client.parts(id).await.map_err(explain)?;
    let words = |text: &str| xsarena_manuscript::word_count(text);
    if context.global.json {
        let sections = parts.iter().map(|part| {
            json!({ "chunk_idx": part.chunk_idx, "chapter": part.chapter, "title": part.title, "done": part.done, "words": words(&part.text) })
        });
        let mut report = json!(status);
        report["sections"] = sections.collect();
        terminal::json(&report);
        return Ok(Exit::Done);
    }
    terminal::out(format!("{}\n", describe(&status)));
    let mut rows =
        vec![["#", "WORDS", "CHAPTER", "SECTION", "WARNINGS"].map(String::from).to_vec()];
    for part in parts {
        let flags = status.flags.iter().filter(|flag| flag.chunk_idx == Some(part.chunk_idx));
        rows.push(vec![
            part.chunk_idx.to_string(),
            if part.done { words(&part.text).to_string() } else { "-".into() },
            part.chapter.unwrap_or_default(),
            part.title,
            flags.map(|flag| flag.message.as_str()).collect::<Vec<_>>().join("; "),
        ]);
    }
    terminal::table(&rows);
    Ok(Exit::Done)
}

pub(super) async fn log(context: &Context, session: &Session, id: &str) -> Result<Exit> {
    let mut events: Vec<Event> = Vec::new();
    loop {
        let page = session
            .client
            .events(id, events.last().map_or(0, |event| event.seq))
            .await
            .map_err(explain)?;
        if page.is_empty() {
            break;
        }
        events.extend(page);
    }
    let line = |event: &Event| {
        let section = event.chunk_idx.map(|index| format!("section {index}: ")).unwrap_or_default();
        let message = terminal::one_line(event.message.as_deref().unwrap_or_default());
        format!("{:.3}  {:<13}  {section}{message}", event.ts, event.kind.as_str())
            .trim_end()
            .to_owned()
    };
    context.print(&events, events.iter().map(line).collect::<Vec<_>>().join("\n"));
    Ok(Exit::Done)
}

pub(super) async fn follow(session: &Session, id: &str) -> Result<Exit> {
    let status = session.client.status(id).await.map_err(explain)?;
    if session.is_alone() && status.state.is_active() {
        let resume = format!("`xsarena ops jobs resume {}` runs it here", status.id);
        return Err(Error::new(Exit::Paused, format!("no process is running job {}", status.id))
            .hint(resume));
    }
    session
        .attend(vec![Running { status, own: false, out: None, overwrite: false, events: None }])
        .await
}

pub(super) async fn export(
    context: &Context,
    session: &Session,
    id: &str,
    out: Option<PathBuf>,
    overwrite: bool,
) -> Result<Exit> {
    if let Some(out) = &out {
        publishing::check_format(out)?;
        files::check_output(out, overwrite)?;
    }
    let (status, text) = session.client.export(id).await.map_err(explain)?;
    if status.state != JobState::Done {
        let JobStatus { state, chunks_done, chunks_total, .. } = status;
        terminal::warn(format!(
            "the job is {state}, with {chunks_done} of {chunks_total} sections written"
        ));
    }
    match out {
        Some(out) => {
            write_output(&out, text, overwrite).await?;
            context.print(&status, format!("Wrote {}", out.display()));
        }
        None if context.global.json => {
            let mut report = json!(status);
            report["text"] = text.into();
            terminal::json(&report);
        }
        None => terminal::document(&text),
    }
    Ok(Exit::Done)
}

fn describe(status: &JobStatus) -> String {
    let budget = [
        status.max_cost.map(|dollars| format!("${dollars}")),
        status.max_tokens.map(|tokens| summary::plural(tokens, "token")),
    ];
    let list = |items: &[Option<String>]| {
        Some(items.iter().flatten().cloned().collect::<Vec<_>>().join(", "))
            .filter(|text| !text.is_empty())
    };
    let flags = status.flags.iter().filter(|flag| flag.chunk_idx.is_none());
    let fields = [
        ("Job", Some(format!("{} ({})", status.id, status.kind))),
        ("Title", Some(status.title.clone())),
        ("State", Some(status.state.to_string())),
        ("Reason", status.reason.clone()),
        (
            "Progress",
            Some(format!(
                "{} of {}, with {} in flight",
                status.chunks_done,
                status.chunks_total,
                summary::plural(status.in_flight.into(), "call")
            )),
        ),
        ("Written", Some(summary::size(status))),
        ("Used", Some(summary::spending(status))),
        ("Budget", list(&budget)),
        (
            "Backend",
            list(&[
                status.backend.clone(),
                status.model.clone(),
                status.simulated.then(|| "simulated text".into()),
            ]),
        ),
        ("Priority", Some(status.priority.to_string())),
        ("Output", status.out.clone()),
        ("Submitted", Some(format!("{:.0}", status.created_at))),
    ];
    let fields =
        fields.into_iter().chain(flags.map(|flag| ("Warning", Some(flag.message.clone()))));
    let lines = fields
        .filter_map(|(name, value)| Some(format!("{name:<10} {}", terminal::one_line(&value?))));
    lines.collect::<Vec<_>>().join("\n")
}
