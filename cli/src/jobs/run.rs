//! Submitting jobs, seeing them through, and writing what they made.

use std::{
    io::IsTerminal,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use futures_util::{StreamExt, TryStreamExt, stream};
use xsarena_protocol::{
    Choice, Client, ClientError, Control, JobState, JobStatus, Route, Submission, Subscription,
    subjects,
};
use xsarena_worker::BackendConfig;

use super::{
    Finished, JobFlags, Session, Work, explain, follow::follow, progress::Progress, summary,
};
use crate::{
    context::Context,
    error::{Error, Exit, Result},
    files, fleet, publishing,
    services::Signals,
    terminal,
};

/// The others run meanwhile, and are picked up as these end.
const FOLLOWED_AT_ONCE: usize = 32;

/// A job that the coordinator has.
pub(crate) struct Running {
    pub status: JobStatus,
    /// Whether this process's own worker makes its calls, so that it stops with this process.
    pub own: bool,
    pub out: Option<PathBuf>,
    pub overwrite: bool,
    /// Subscribed before the job was submitted, so that no event is missed.
    pub events: Option<Subscription>,
}

struct Ended {
    status: JobStatus,
    output: Option<String>,
}

impl Session {
    /// Runs one job of many, without a word.
    pub async fn complete(&self, work: Work, flags: &JobFlags) -> Result<Option<Finished>> {
        if flags.dry_run {
            return super::complete(&self.context, work, flags).await;
        }
        let job = self.guard(self.submit_unnamed(&work, flags)).await?;
        finished(self.guard(self.see_through(job, &Progress::hidden())).await?).map(Some)
    }

    /// Follows the jobs to their ends, writes their files, and reports on each.
    pub async fn attend(&self, jobs: Vec<Running>) -> Result<Exit> {
        let (progress, began, several) =
            (Progress::new(jobs.len() > 1), Instant::now(), jobs.len() > 1);
        let own = jobs.iter().map(|job| (job.status.clone(), job.own)).collect();
        let attend_one = async |job: Running| {
            let (out, overwrite) = (job.out.clone(), job.overwrite);
            let Ended { status, output } = self.see_through(job, &progress).await?;
            let mut fault = summary::error(&status);
            if let (Some(out), Some(output)) = (&out, output) {
                let export = format!(
                    "the text is safe: `xsarena ops jobs export {} -o FILE` writes it",
                    status.id
                );
                fault = write_output(out, output, overwrite)
                    .await
                    .err()
                    .map(|error| Error::failed(error).hint(export));
            }
            progress.aside(|| match &fault {
                Some(error) => terminal::report(error),
                None => summary::report(
                    &status,
                    out.as_deref(),
                    began.elapsed(),
                    self.context.global.json,
                ),
            });
            Ok((status, fault.map_or(Exit::Done, |error| error.exit)))
        };
        let all = stream::iter(jobs)
            .map(attend_one)
            .buffer_unordered(FOLLOWED_AT_ONCE)
            .try_collect::<Vec<_>>();
        let (statuses, exits): (Vec<_>, Vec<_>) =
            self.unless_interrupted(own, &progress, all).await?.into_iter().unzip();
        self.print_json(statuses, several);
        let worst = [Exit::Failed, Exit::Paused].into_iter().find(|exit| exits.contains(exit));
        Ok(worst.unwrap_or(Exit::Done))
    }

    /// Sends a submission whose blobs are in the store.
    pub async fn start(&self, submission: Submission, follow: bool) -> Result<Running> {
        let (id, own, overwrite) =
            (submission.id.clone(), submission.options.route.worker.is_some(), submission.redo);
        let events = self
            .client
            .link()
            .subscribe(&subjects::events_of(&id))
            .await
            .map_err(|error| explain(error.into()))?;
        let status =
            self.patiently(follow, async |client| client.submit(submission.clone()).await).await?;
        if status.id != id {
            terminal::note(match status.state {
                JobState::Done => format!("Job {} has already done this.", status.id),
                _ => format!(
                    "Resuming job {} at {} of {}.",
                    status.id, status.chunks_done, status.chunks_total
                ),
            });
        }
        Ok(Running {
            events: (status.id == id && follow).then_some(events),
            status,
            own,
            out: None,
            overwrite,
        })
    }

    pub fn report_detached(&self, jobs: Vec<Running>) {
        for Running { status, out, .. } in &jobs {
            let id = &status.id;
            if !self.context.global.json {
                terminal::out(id);
            }
            let out = out
                .as_ref()
                .map_or("FILE".into(), |out| summary::shell_word(&out.to_string_lossy()));
            let cluster = self
                .client
                .link()
                .address()
                .map(|url| format!(" --nats {url}"))
                .unwrap_or_default();
            terminal::hint(format!(
                "when it is done, fetch it with `xsarena ops jobs export {id} -o {out}{cluster}`"
            ));
        }
        let several = jobs.len() > 1;
        self.print_json(jobs.into_iter().map(|job| job.status).collect(), several);
    }

    pub(super) async fn deliver(
        &self,
        works: &[(Context, Work)],
        flags: &JobFlags,
    ) -> Result<Exit> {
        let submit_all = async {
            // Every backend is checked before any job is paid for.
            let mut routes = Vec::new();
            for (context, work) in works {
                routes.push(self.route(context, work.detach).await?);
            }
            let mut jobs = Vec::new();
            for ((context, work), route) in works.iter().zip(routes) {
                let job = self.submit(work, work.submission(context, flags, route)?).await?;
                jobs.push(Running { out: work.out.clone(), ..job });
            }
            Ok(jobs)
        };
        let jobs = self.guard(submit_all).await?;
        if works.iter().all(|(_, work)| work.detach) {
            self.report_detached(jobs);
            return Ok(Exit::Done);
        }
        fleet::mention_console(&self.context, &jobs[0].status.id);
        self.attend(jobs).await
    }

    pub(super) async fn complete_in_view(&self, work: Work, flags: &JobFlags) -> Result<Finished> {
        let job = self.guard(self.submit_unnamed(&work, flags)).await?;
        let (own, progress) = (vec![(job.status.clone(), job.own)], Progress::new(false));
        let ended =
            self.unless_interrupted(own, &progress, self.see_through(job, &progress)).await?;
        summary::warn(&ended.status);
        finished(ended)
    }

    pub(super) async fn complete_on(&self, backend: BackendConfig, work: Work) -> Result<Finished> {
        let choices = vec![Choice { backend: Some(backend.name.clone()), ..Choice::default() }];
        let route = Route { choices, worker: Some(self.hire(vec![backend], None).await?) };
        let job = self
            .submit(&work, work.submission(&self.context, &JobFlags::default(), route)?)
            .await?;
        finished(self.guard(self.see_through(job, &Progress::hidden())).await?)
    }

    /// For a job whose output the command works on further, so that nothing else may write it out.
    async fn submit_unnamed(&self, work: &Work, flags: &JobFlags) -> Result<Running> {
        let route = self.route(&self.context, false).await?;
        self.submit(work, Submission { out: None, ..work.submission(&self.context, flags, route)? })
            .await
    }

    async fn submit(&self, work: &Work, submission: Submission) -> Result<Running> {
        for (id, content) in &work.blobs {
            self.patiently(!work.detach, async |client| client.put_blob(id, content).await).await?;
        }
        self.start(submission, !work.detach).await
    }

    async fn see_through(&self, job: Running, progress: &Progress) -> Result<Ended> {
        let status = follow(self.client.link(), job, progress).await?;
        if status.state != JobState::Done {
            return Ok(Ended { status, output: None });
        }
        let (status, output) =
            self.patiently(true, async |client| client.export(status.id.as_str()).await).await?;
        Ok(Ended { status, output: Some(output) })
    }

    /// With `for_ever`, waits through any absence of the coordinator, saying so once.
    async fn patiently<T>(
        &self,
        for_ever: bool,
        ask: impl AsyncFn(&Client) -> Result<T, ClientError>,
    ) -> Result<T> {
        let link = self.client.link();
        let first = if for_ever {
            Client::new(link.clone(), Duration::from_secs(2))
        } else {
            self.client.clone()
        };
        match ask(&first).await {
            Err(error) if error.may_pass() && for_ever => {
                terminal::note(summary::no_coordinator(link));
                ask(&Client::new(link.clone(), Duration::MAX)).await.map_err(explain)
            }
            Err(error) if error.may_pass() && link.address().is_some() => {
                let address = link.address().unwrap_or_default();
                Err(Error {
                    message: format!("no coordinator answers on {address}"),
                    ..explain(error)
                })
            }
            outcome => outcome.map_err(explain),
        }
    }

    /// At Ctrl-C or SIGTERM, pauses the jobs that this process runs. The others go on.
    async fn unless_interrupted<T>(
        &self,
        jobs: Vec<(JobStatus, bool)>,
        progress: &Progress,
        action: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut signals = Signals::new();
        tokio::select! {
            outcome = self.guard(action) => return outcome,
            () = signals.next() => progress.clear(),
        }
        let own: Vec<_> =
            jobs.iter().filter(|(_, own)| *own).map(|(status, _)| status.id.as_str()).collect();
        let Some(&first) = own.first() else {
            let follow = format!(
                "`xsarena ops jobs follow {}` watches it again, and `cancel` stops it",
                jobs[0].0.id
            );
            return Err(Error::new(Exit::Interrupted, "interrupted; the job goes on").hint(follow));
        };
        let pause = async |abort| {
            let mut in_flight = 0;
            for id in &own {
                let paused = self
                    .client
                    .control(id, Control::Pause { reason: "interrupted".into(), abort })
                    .await;
                in_flight += paused.map_or(0, |status| status.in_flight);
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
        if let Ok(status) = self.client.status(first).await {
            self.print_json(vec![status], false);
        }
        Err(Error::new(
            Exit::Interrupted,
            format!("interrupted; job {first} is paused, with every finished section kept"),
        )
        .hint("run the same command again to go on"))
    }

    fn print_json(&self, statuses: Vec<JobStatus>, several: bool) {
        match &statuses[..] {
            _ if !self.context.global.json => {}
            [status] if !several => terminal::json(status),
            all => terminal::json(&all),
        }
    }
}

/// Writes a job's text to `out`, in the format that its extension names.
pub(crate) async fn write_output(out: &Path, text: String, overwrite: bool) -> Result<()> {
    let out = out.to_owned();
    let write = move || {
        let content = publishing::render(text, &out)?;
        // The file may have appeared while the job ran, perhaps from the same command elsewhere.
        if !overwrite && out.exists() && !std::fs::read(&out).is_ok_and(|found| found == content) {
            files::check_output(&out, false)?;
        }
        files::write(&out, content)
    };
    tokio::task::spawn_blocking(write).await.map_err(Error::failed)?
}

fn finished(Ended { status, output }: Ended) -> Result<Finished> {
    match summary::error(&status) {
        Some(error) => Err(error),
        None => Ok(Finished { status, output: output.unwrap_or_default() }),
    }
}
