//! Submitting work, and seeing it through.

use std::time::Duration;

use xsarena_authoring::{Order, Revised, review::Report};
use xsarena_protocol::{
    Client, ClientError, JobState, JobStatus, Route, Staging, Submission, Tier, subjects,
};
use xsarena_worker::BackendConfig;

use super::{
    errors::{explain, no_coordinator},
    follow::{Running, Watcher, follow},
    inherited::{earlier_key, lacks_additions},
    outcome::{Ended, Finished},
    session::{Session, named},
};
use crate::{
    error::{Error, Result},
    project::Project,
    work::{Work, WorkOptions},
};

impl Session {
    /// Submits each work under its own settings. All backends are checked before any is paid.
    pub async fn submit_all(
        &self,
        works: &[(Project, Work)],
        options: &WorkOptions,
    ) -> Result<Vec<Running>> {
        self.guard(async {
            let mut routes = Vec::new();
            for (project, work) in works {
                let staging = project.staging(&work.order, options);
                routes.push((self.route(project, &staging, work.detach).await?, staging));
            }
            let stagings = routes.iter().map(|(_, staging)| staging);
            self.warn_of_rounds(works.iter().map(|(_, work)| work).zip(stagings));
            let mut jobs = Vec::new();
            for ((project, work), (route, staging)) in works.iter().zip(routes) {
                let work = &self.fitted(project, work, &route, &staging).await;
                let submission = work.submission(project, options, route)?;
                let job = self.submit(work, submission, staging).await?;
                jobs.push(Running { out: work.out.clone(), sources: work.sources.clone(), ..job });
            }
            Ok(jobs)
        })
        .await
    }

    /// For a job whose output the caller works on further, so that nothing else may write it out.
    pub async fn submit_unnamed(&self, work: &Work, options: &WorkOptions) -> Result<Running> {
        self.submit_unnamed_under(&self.project, work, options).await
    }

    /// The same, under other settings than the session's.
    pub async fn submit_unnamed_under(
        &self,
        project: &Project,
        work: &Work,
        options: &WorkOptions,
    ) -> Result<Running> {
        let staging = project.staging(&work.order, options);
        let route = self.route(project, &staging, false).await?;
        self.warn_of_rounds([(work, &staging)]);
        let work = &self.fitted(project, work, &route, &staging).await;
        let submission = work.submission(project, options, route)?;
        self.submit(work, Submission { out: None, ..submission }, staging).await
    }

    /// Runs one job to its end, unwatched.
    pub async fn complete(&self, work: &Work, options: &WorkOptions) -> Result<Finished> {
        let job = self.guard(self.submit_unnamed(work, options)).await?;
        self.guard(self.see_through(job, ())).await?.finished()
    }

    pub async fn see_through(&self, job: Running, watcher: impl Watcher) -> Result<Ended> {
        let may_have_review = job.may_have_review;
        let status = follow(self.client.link(), job, watcher).await?;
        if status.state != JobState::Done {
            return Ok(Ended { status, output: None, review: None, parts: Vec::new() });
        }
        let (status, output) =
            self.patiently(true, async |client| client.output(status.id.as_str()).await).await?;
        let review = if may_have_review { self.review_of(&status).await? } else { None };
        let mut parts = Vec::new();
        if !status.flags.is_empty() || Revised::KINDS.contains(&status.kind.as_str()) {
            parts =
                self.patiently(true, async |client| client.parts(status.id.as_str()).await).await?;
        }
        Ok(Ended { status, output: Some(output), review, parts })
    }

    /// What a job's review has found and changed, if it has one.
    pub async fn review_of(&self, job: &JobStatus) -> Result<Option<Report>> {
        let id = job.id.as_str();
        let submission = self.patiently(true, async |client| client.submission(id).await).await?;
        if !Order::from_bytes(&submission.spec).is_ok_and(|order| is_reviewed(job, &order)) {
            return Ok(None);
        }
        Ok(Report::among(&self.patiently(true, async |client| client.parts(id).await).await?))
    }

    async fn submit(
        &self,
        work: &Work,
        mut submission: Submission,
        staging: Staging,
    ) -> Result<Running> {
        let search = async |client: &Client| earlier_key(client, &self.project, work).await;
        if let Some(key) = self.patiently(!work.detach, search).await? {
            submission.key = key;
        }
        for (id, content) in &work.blobs {
            self.patiently(!work.detach, async |client| client.put_blob(id, content).await).await?;
        }
        let id = submission.id.clone();
        let mut job = self.start(submission, staging, !work.detach).await?;
        let is_earlier = job.status.id != id;
        job.may_have_review = is_earlier || is_reviewed(&job.status, &work.order);
        if is_earlier
            && work.order.additions.memory.is_some()
            && lacks_additions(&self.client, &job.status.id).await
        {
            self.project.note(
                "An earlier release began it, so it goes on as with `--memory off`: each call reads \
                 its own surroundings, not the whole book. All that is written is kept.",
            );
        }
        Ok(job)
    }

    /// Sends a submission whose blobs are in the store.
    pub(super) async fn start(
        &self,
        submission: Submission,
        staging: Staging,
        follow: bool,
    ) -> Result<Running> {
        if staging.tier == Tier::Batch {
            // The coordinator can then refuse a backend that takes no batches.
            self.offers_on(&submission.options.route).await;
        }
        let id = submission.id.clone();
        let own = submission.options.route.worker.is_some();
        let overwrite = submission.redo;
        let events = self
            .client
            .link()
            .subscribe(&subjects::events_of(&id))
            .await
            .map_err(|error| explain(error.into()))?;
        let submit =
            async |client: &Client| client.submit_staged(submission.clone(), staging.clone()).await;
        let status = self.patiently(follow, submit).await?;
        if status.id != id {
            self.project.note(match status.state {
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
            sources: Vec::new(),
            out: None,
            overwrite,
            may_have_review: true,
        })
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
                self.project.note(no_coordinator(link, &error));
                ask(&Client::new(link.clone(), Duration::MAX)).await.map_err(explain)
            }
            Err(error @ ClientError::Link(_)) if error.may_pass() && link.address().is_some() => {
                let address = link.address().unwrap_or_default();
                Err(Error {
                    message: format!("no coordinator answers on {address}"),
                    ..explain(error)
                })
            }
            outcome => outcome.map_err(explain),
        }
    }
}

fn is_reviewed(job: &JobStatus, order: &Order) -> bool {
    job.kind == "review" || order.additions.review.is_some()
}

/// Runs one job on the real engine, with one backend and a store that is thrown away.
pub async fn simulate(backend: BackendConfig, work: Work) -> Result<Finished> {
    let folder = tempfile::tempdir()
        .map_err(|error| Error::failed(format!("cannot make a temporary folder: {error}")))?;
    let session = Session::scratch(folder.path()).await?;
    let outcome = complete_on(&session, backend, &work).await;
    session.close().await;
    outcome
}

async fn complete_on(session: &Session, backend: BackendConfig, work: &Work) -> Result<Finished> {
    let choices = vec![named(&backend.name)];
    let route =
        Route { choices, worker: Some(session.hire(vec![vec![backend.into()]], None).await?) };
    let submission = work.submission(&session.project, &WorkOptions::default(), route)?;
    let job = session.submit(work, submission, Staging::default()).await?;
    session.guard(session.see_through(job, ())).await?.finished()
}
