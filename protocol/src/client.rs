//! Asks the coordinator, and keeps asking while it or the link restarts.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bytes::Bytes;
use serde::de::DeserializeOwned;

use crate::{
    Advert, Answer, BackendCheck, BlobId, Control, Event, Health, JobReport, JobStatus, Link,
    LinkError, PAGE_BYTES, Part, Query, Refusal, Request, Response, Staging, Submission, subjects,
    wire,
};

#[derive(Clone)]
pub struct Client {
    link: Link,
    patience: Duration,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum ClientError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Link(#[from] LinkError),
}

impl ClientError {
    /// Whether the coordinator or the link is merely away.
    pub fn may_pass(&self) -> bool {
        use LinkError::{NoResponders, TimedOut, Unreachable};
        matches!(
            self,
            Self::Refused(Refusal::Unavailable(_))
                | Self::Link(NoResponders | TimedOut | Unreachable { .. })
        )
    }
}

type Result<T> = std::result::Result<T, ClientError>;

/// Sends a request, and takes the one kind of answer that it can have.
macro_rules! ask {
    ($client:expr, $request:expr, $answer:pat => $value:expr) => {
        match $client.exchange(Query::from($request).encode()).await? {
            $answer => Ok($value),
            _ => {
                Err(Refusal::Failed("the coordinator gave an answer of the wrong kind".into())
                    .into())
            }
        }
    };
}

impl Client {
    /// `patience` is how long to keep asking a coordinator that does not answer.
    pub fn new(link: Link, patience: Duration) -> Self {
        Self { link, patience }
    }

    pub fn link(&self) -> &Link {
        &self.link
    }

    /// Every request is safe to repeat.
    pub async fn ask(&self, request: &Request) -> Result<Answer> {
        self.exchange(wire::encode(request)).await
    }

    /// [`ask`](Self::ask), with all that later releases have added.
    pub async fn query(&self, query: &Query) -> Result<Response> {
        self.exchange(query.encode()).await
    }

    async fn exchange<T: DeserializeOwned>(&self, payload: Bytes) -> Result<T> {
        self.exchange_on(subjects::API, payload).await
    }

    /// For any request that is safe to repeat, and is answered with a `Result<T, Refusal>`.
    pub async fn exchange_on<T: DeserializeOwned>(
        &self,
        subject: &str,
        payload: Bytes,
    ) -> Result<T> {
        let began = Instant::now();
        let mut timeout = Duration::from_secs(2);
        let mut pause = Duration::from_millis(5);
        loop {
            let error: ClientError =
                match self.link.request(subject, payload.clone(), timeout).await {
                    Ok(answer) => match wire::decode(&answer) {
                        Ok(Ok(answer)) => return Ok(answer),
                        Ok(Err(Refusal::Unavailable(why))) => Refusal::Unavailable(why).into(),
                        Ok(Err(refusal)) => return Err(ClientError::Refused(refusal)),
                        Err(error) => return Err(Refusal::Failed(error.to_string()).into()),
                    },
                    Err(error @ (LinkError::Denied { .. } | LinkError::Failed(_))) => {
                        return Err(error.into());
                    }
                    Err(LinkError::TimedOut) => {
                        // The work may simply be long, such as indexing a folder of sources.
                        timeout = (timeout * 2).min(Duration::from_secs(30));
                        if self.coordinator_is_alive().await
                            && began.elapsed() < Duration::from_secs(600)
                        {
                            continue;
                        }
                        LinkError::TimedOut.into()
                    }
                    Err(error) => error.into(),
                };
            if began.elapsed() >= self.patience {
                return Err(error);
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(250));
        }
    }

    pub async fn put_blob(&self, id: &BlobId, content: &Bytes) -> Result<()> {
        for page in 0..content.len().div_ceil(PAGE_BYTES).max(1) {
            let bytes =
                content.slice(page * PAGE_BYTES..content.len().min((page + 1) * PAGE_BYTES));
            self.ask(&Request::PutBlob { id: id.clone(), page: page as u32, bytes }).await?;
        }
        Ok(())
    }

    pub async fn submit(&self, submission: Submission) -> Result<JobStatus> {
        Ok(self.submit_staged(submission, Staging::default()).await?.status)
    }

    /// A coordinator of the first release refuses any staging but the default.
    pub async fn submit_staged(&self, job: Submission, staging: Staging) -> Result<JobReport> {
        let staging = Some(staging).filter(|staging| *staging != Staging::default());
        ask!(self, Query::new(Request::Submit(Box::new(job)), staging), Response::Job(job) => *job)
    }

    /// The newest `limit` jobs, newest first.
    pub async fn list(&self, limit: usize) -> Result<Vec<JobStatus>> {
        Ok(self.reports(limit).await?.into_iter().map(|job| job.status).collect())
    }

    /// [`list`](Self::list), with all that is known of each job.
    pub async fn reports(&self, limit: usize) -> Result<Vec<JobReport>> {
        let (mut all, mut before) = (Vec::new(), None);
        while all.len() < limit {
            let request = Request::List { before, limit: (limit - all.len()).min(5_000) as u32 };
            let page: Result<_> =
                ask!(self, request, Response::Jobs { jobs, next } => (jobs, next));
            let (jobs, next) = page?;
            all.extend(jobs);
            before = next;
            if before.is_none() {
                break;
            }
        }
        Ok(all)
    }

    pub async fn status(&self, job: &str) -> Result<JobStatus> {
        Ok(self.report(job).await?.status)
    }

    pub async fn report(&self, job: &str) -> Result<JobReport> {
        ask!(self, Request::Status { job: job.into() }, Response::Job(job) => *job)
    }

    /// The next page of events; empty when there are no more.
    pub async fn events(&self, job: &str, after: u64) -> Result<Vec<Event>> {
        ask!(self, Request::Events { job: job.into(), after }, Answer::Events(events) => events)
    }

    pub async fn export(&self, job: &str) -> Result<(JobStatus, String)> {
        self.output(job).await.map(|(job, text)| (job.status, text))
    }

    /// [`export`](Self::export), with all that is known of the job.
    pub async fn output(&self, job: &str) -> Result<(JobReport, String)> {
        ask!(self, Request::Export { job: job.into() }, Response::Output { status, text } => (*status, text))
    }

    pub async fn parts(&self, job: &str) -> Result<Vec<Part>> {
        ask!(self, Request::Parts { job: job.into() }, Answer::Parts(parts) => parts)
    }

    pub async fn submission(&self, job: &str) -> Result<Submission> {
        ask!(self, Request::Submission { job: job.into() }, Answer::Submission(found) => *found)
    }

    /// The content of the blobs that a job was submitted with.
    pub async fn blobs(&self, job: &str) -> Result<BTreeMap<BlobId, Bytes>> {
        ask!(self, Query::for_blobs(Request::Submission { job: job.into() }), Response::Blobs(all) => all)
    }

    pub async fn control(&self, job: &str, control: Control) -> Result<JobStatus> {
        Ok(self.steer(job, control, None).await?.status)
    }

    /// [`control`](Self::control), with a new staging for a job that resumes.
    pub async fn steer(
        &self,
        job: &str,
        control: Control,
        staging: Option<Staging>,
    ) -> Result<JobReport> {
        let request = Request::Control { job: job.into(), control };
        ask!(self, Query::new(request, staging), Response::Job(job) => *job)
    }

    pub async fn nodes(&self) -> Result<Vec<Advert>> {
        ask!(self, Request::Nodes, Answer::Nodes(nodes) => nodes)
    }

    pub async fn check_backends(&self) -> Result<Vec<BackendCheck>> {
        ask!(self, Request::CheckBackends, Answer::Backends(checks) => checks)
    }

    pub async fn health(&self) -> Result<Health> {
        ask!(self, Request::Health, Answer::Health(health) => health)
    }

    /// [`health`](Self::health), after a check of every page of the store. A coordinator of the
    /// first release refuses it as invalid.
    pub async fn thorough_health(&self) -> Result<Health> {
        ask!(self, Query::thorough(Request::Health), Answer::Health(health) => health)
    }

    async fn coordinator_is_alive(&self) -> bool {
        self.link.request(subjects::WHO_LEADS, Bytes::new(), Duration::from_secs(1)).await.is_ok()
    }
}
