//! The `ops jobs` commands that change something.

use std::path::{Path, PathBuf};

use xsarena_protocol::{Answer, Control, JobId, JobOptions, JobState, Request, Route, Submission};

use super::jobs::Rerun;
use crate::{
    context::Context,
    error::{Error, Exit, Result},
    files,
    jobs::{Running, Session, explain, summary},
    publishing, terminal,
};

pub(super) async fn apply(
    context: &Context,
    session: &Session,
    id: &str,
    change: Control,
) -> Result<Exit> {
    let status = session.client.control(id, change.clone()).await.map_err(explain)?;
    let outcome = match change {
        Control::Note(_) => "has the note for its following prompts".into(),
        Control::Boost { .. } => format!("has priority {}", status.priority),
        _ => format!("is {} at {} of {}", status.state, status.chunks_done, status.chunks_total),
    };
    context.print(&status, format!("Job {} {outcome}.", status.id));
    Ok(Exit::Done)
}

pub(super) async fn resume(context: &Context, session: &Session, rerun: Rerun) -> Result<Exit> {
    let Rerun { job, max_cost, max_tokens, follow } = rerun;
    let status = session.client.status(&job.id).await.map_err(explain)?;
    if matches!(status.state, JobState::Done | JobState::Cancelled) {
        let id = &status.id;
        return Err(Error::usage(format!("cannot resume job {id}: it is {}", status.state)).hint(
            format!("`xsarena ops jobs export {id}` prints its text, and `fork` runs it again"),
        ));
    }
    let earlier = session.client.submission(status.id.as_str()).await.map_err(explain)?;
    let nodes = session.client.nodes().await.map_err(explain)?;
    // A job that another command is running stays with that command.
    let attended = status.state.is_active()
        && nodes.iter().any(|node| Some(&node.id) == earlier.options.route.worker.as_ref());
    let route = if attended { None } else { Some(route(context, session, &earlier).await?) };
    let own = route.as_ref().is_some_and(|route| route.worker.is_some());
    let change = Control::Resume { route, max_cost, max_tokens };
    if !own && !follow {
        return apply(context, session, status.id.as_str(), change).await;
    }
    let status = session.client.control(status.id.as_str(), change).await.map_err(explain)?;
    let out = own_path(session, &earlier).filter(|_| !attended).map(PathBuf::from);
    session.attend(vec![Running { status, own, out, overwrite: false, events: None }]).await
}

pub(super) async fn fork(
    context: &Context,
    session: &Session,
    rerun: Rerun,
    out: Option<PathBuf>,
) -> Result<Exit> {
    let earlier = session.client.submission(&rerun.job.id).await.map_err(explain)?;
    let id = JobId::random();
    let beside = |first: &Path| {
        first.with_extension(format!(
            "{id}.{}",
            first.extension().unwrap_or("md".as_ref()).display()
        ))
    };
    let out = out.or_else(|| own_path(session, &earlier).map(beside));
    if let Some(out) = &out {
        publishing::check_format(out)?;
        files::check_output(out, false)?;
    }
    let options = JobOptions {
        route: route(context, session, &earlier).await?,
        max_cost: rerun.max_cost.or(earlier.options.max_cost),
        max_tokens: rerun.max_tokens.or(earlier.options.max_tokens),
        ..earlier.options.clone()
    };
    let follow = rerun.follow || options.route.worker.is_some();
    let label = out.as_deref().map(|out| files::absolute(out).to_string_lossy().into_owned());
    let submission = Submission { key: format!("fork {id}"), id, out: label, options, ..earlier };
    let job = Running { out, ..session.start(submission, follow).await? };
    if follow {
        return session.attend(vec![job]).await;
    }
    session.report_detached(vec![job]);
    Ok(Exit::Done)
}

pub(super) async fn remove(context: &Context, session: &Session, job: String) -> Result<Exit> {
    let removed = removed(session, Request::Remove { job }).await?;
    context
        .print(&removed, removed.iter().map(|id| format!("Removed job {id}.")).collect::<String>());
    Ok(Exit::Done)
}

pub(super) async fn collect(
    context: &Context,
    session: &Session,
    days: u32,
    dry_run: bool,
) -> Result<Exit> {
    let removed =
        removed(session, Request::Collect { older_than_secs: u64::from(days) * 86_400, dry_run })
            .await?;
    if dry_run && !context.global.json {
        removed.iter().for_each(terminal::out);
    }
    let verb = if dry_run { "Would remove" } else { "Removed" };
    context.print(&removed, format!("{verb} {}.", summary::plural(removed.len() as u64, "job")));
    Ok(Exit::Done)
}

/// The job's own backend and model, unless flags or variables choose others.
async fn route(context: &Context, session: &Session, earlier: &Submission) -> Result<Route> {
    session.route(&context.with_default_choices(&earlier.options.route.choices), false).await
}

/// In a cluster the path is somebody else's word, and may be on another machine.
fn own_path<'a>(session: &Session, submission: &'a Submission) -> Option<&'a Path> {
    submission.out.as_deref().filter(|_| session.is_local()).map(Path::new)
}

async fn removed(session: &Session, request: Request) -> Result<Vec<JobId>> {
    match session.client.ask(&request).await.map_err(explain)? {
        Answer::Removed(ids) => Ok(ids),
        _ => Ok(Vec::new()),
    }
}
