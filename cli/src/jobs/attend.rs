//! Showing jobs until they stop, or until the user does.

use std::{
    io::IsTerminal,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, TryStreamExt, stream};
use xsarena_project::{
    Error, Result,
    jobs::{Ended, Running, Session},
    manuscripts::keep_unreviewed,
    publishing,
    text::shell_word,
};
use xsarena_protocol::{Control, JobReport};

use super::output::keep_findings;
use crate::{
    context::Context,
    exit::Exit,
    terminal::{self, Progress, Signals, summary},
};

/// The others run meanwhile, and are picked up as these end.
const FOLLOWED_AT_ONCE: usize = 32;

/// Follows the jobs to their ends, writes their files, and reports on each.
pub(crate) async fn attend(
    context: &Context,
    session: &Session,
    jobs: Vec<Running>,
    signals: Signals,
) -> Result<Exit> {
    let (progress, began, several) =
        (Progress::new(jobs.len() > 1), Instant::now(), jobs.len() > 1);
    let own = jobs.iter().map(|job| (job.status.clone(), job.own)).collect();
    let attend_one = async |job: Running| {
        let (out, overwrite) = (job.out.clone(), job.overwrite);
        let sources = job.sources.clone();
        let view = progress.view(&job.status);
        let ended = session.see_through(job, view).await?;
        let mut fault = ended.fault();
        let has_findings = ended.review.is_some() || !ended.status.flags.is_empty();
        let found = has_findings.then(|| ended.clone().finished().ok()).flatten();
        let Ended { status, output, review, .. } = ended;
        let mut can_undo = false;
        if let (Some(out), Some(output)) = (&out, output) {
            let export = format!(
                "the text is safe: `xsarena ops jobs export {} -o FILE` writes it",
                status.id
            );
            let book = if review.is_some() { output.clone() } else { String::new() };
            let written =
                publishing::write_output(&context.project, out, output, &sources, overwrite).await;
            match written.and_then(|()| keep_unreviewed(out, &book, review.as_ref())) {
                Ok(is_kept) => can_undo = is_kept,
                Err(error) => fault = Some(Error::failed(error).hint(export)),
            }
            if let Some(found) = found.filter(|_| fault.is_none()) {
                keep_findings(out, &found);
            }
        }
        progress.aside(|| {
            if let Some(error) = &fault {
                return terminal::report(error);
            }
            if let Some(review) = review.as_ref().filter(|_| !context.global.json) {
                let name =
                    out.as_deref().map_or(status.id.to_string(), |it| it.display().to_string());
                terminal::out(terminal::review::describe(review, &name));
            }
            summary::report(&status, out.as_deref(), began.elapsed(), context.global.json);
            out.iter().filter(|_| can_undo).for_each(|out| terminal::review::mention_undo(out));
        });
        let job = terminal::review::with_job(&status, review.as_ref());
        Ok((job, fault.as_ref().map_or(Exit::Done, Exit::of)))
    };
    let all = stream::iter(jobs)
        .map(attend_one)
        .buffer_unordered(FOLLOWED_AT_ONCE)
        .try_collect::<Vec<_>>();
    let (statuses, exits): (Vec<_>, Vec<_>) =
        unless_interrupted(context, session, signals, own, &progress, all)
            .await?
            .into_iter()
            .unzip();
    print_json(context, statuses, several);
    let worst = [Exit::Failed, Exit::Paused].into_iter().find(|exit| exits.contains(exit));
    Ok(worst.unwrap_or(Exit::Done))
}

pub(crate) fn report_detached(context: &Context, session: &Session, jobs: Vec<Running>) {
    for Running { status, out, .. } in &jobs {
        let id = &status.id;
        if !context.global.json {
            terminal::out(id);
        }
        let out = out.as_ref().map_or("FILE".into(), shell_word);
        let cluster =
            session.client.link().address().map(|url| format!(" --nats {url}")).unwrap_or_default();
        terminal::hint(format!(
            "when it is done, fetch it with `xsarena ops jobs export {id} -o {out}{cluster}`"
        ));
    }
    let several = jobs.len() > 1;
    print_json(context, jobs.into_iter().map(|job| job.status).collect::<Vec<_>>(), several);
}

/// At Ctrl-C or SIGTERM, pauses the jobs that this process runs. The others go on.
pub(super) async fn unless_interrupted<T>(
    context: &Context,
    session: &Session,
    mut signals: Signals,
    jobs: Vec<(JobReport, bool)>,
    progress: &Progress,
    action: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::select! {
        outcome = session.guard(action) => return outcome,
        () = signals.next() => progress.clear(),
    }
    let own: Vec<_> =
        jobs.iter().filter(|(_, own)| *own).map(|(status, _)| status.id.as_str()).collect();
    let Some(&first) = own.first() else {
        let follow = format!(
            "`xsarena ops jobs follow {}` watches it again, and `cancel` stops it",
            jobs[0].0.id
        );
        return Err(Error::interrupted("interrupted; the job goes on").hint(follow));
    };
    let pause = async |abort| {
        let mut in_flight = 0;
        for id in &own {
            let paused = session
                .client
                .steer(id, Control::Pause { reason: "interrupted".into(), abort }, None)
                .await;
            in_flight += paused.map_or(0, |job| unsettled(&job));
        }
        in_flight
    };
    let settled = async |abort| {
        while pause(abort).await > 0 {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    // Calls in flight are paid for. A person can choose to wait; a script gets a short grace.
    let person = std::io::stderr().is_terminal();
    if person && pause(false).await > 0 {
        terminal::note(
            "Waiting for the calls in flight, to keep them. Press Ctrl-C again to drop them.",
        );
    }
    tokio::select! {
        () = settled(false) => {}
        () = signals.next() => {}
        () = tokio::time::sleep(Duration::from_secs(2)), if !person => {}
    }
    let _ = tokio::time::timeout(Duration::from_secs(1), settled(true)).await;
    let mut hint = "run the same command again to go on";
    if let Ok(status) = session.client.report(first).await {
        if !status.batches.is_empty() {
            hint = "the provider goes on with its batch: run the same command again to collect it";
        }
        print_json(context, vec![status], false);
    }
    Err(Error::interrupted(format!(
        "interrupted; job {first} is paused, with every finished section kept"
    ))
    .hint(hint))
}

/// Calls in flight, and batches whose ids are yet to be heard.
fn unsettled(job: &JobReport) -> usize {
    job.in_flight as usize + job.batches.iter().filter(|batch| batch.id.is_none()).count()
}

fn print_json(context: &Context, statuses: Vec<impl serde::Serialize>, several: bool) {
    match &statuses[..] {
        _ if !context.global.json => {}
        [status] if !several => terminal::json(status),
        all => terminal::json(&all),
    }
}
