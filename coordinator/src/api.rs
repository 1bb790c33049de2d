//! Answers requests, whichever way they came. Only what must be in step with the scheduler runs
//! inside the engine.

mod upkeep;

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use tokio::sync::oneshot;
use xsarena_protocol::{
    Advert, Answer, BackendCheck, Control, Health, JobId, JobReport, JobState, MAX_BLOB_BYTES,
    MAX_SPEC_BYTES, NodeId, PAGE_BYTES, Query, Refusal, Request, Response, Role, Staging,
    Submission, Supervised, ToWorker, subjects, wire,
};

use self::upkeep::Upkeep;
use crate::{
    engine::{Errand, Message, State},
    folders::{Folders, Update},
    open_job::OpenJob,
    records::Record,
    store::{self, Store, StoreError},
};

const EVENTS_PER_PAGE: usize = 1_000;
const JOBS_PER_PAGE: usize = 5_000;
const MAX_LABEL_BYTES: usize = 8 << 10;
/// A job has a text or its sources, and perhaps notes on them.
const MAX_BLOBS: usize = 4;
const MAX_SMALL_SPEC_BYTES: usize = 1 << 20;

type Result<T> = std::result::Result<T, Refusal>;

#[derive(Clone)]
pub(crate) struct Api {
    pub id: NodeId,
    pub service: bool,
    pub is_in_group: bool,
    pub engine: Supervised<Message>,
    pub store: Store,
    pub folders: Folders,
    pub upkeep: Arc<Upkeep>,
    /// Workflows with sources or a long spec are opened one at a time, which bounds their memory.
    pub large_submissions: Arc<tokio::sync::Mutex<()>>,
}

impl Api {
    pub async fn answer(&self, query: impl Into<Query>) -> Result<Response> {
        let Query { request, staging, wants_blobs, is_thorough, .. } = query.into();
        // These end in a commit of their own, which shows as much.
        if !matches!(
            request,
            Request::Submit(_) | Request::PutBlob { .. } | Request::Control { .. }
        ) {
            self.confirm_lead().await?;
        }
        let answer = match request {
            Request::PutBlob { id, page, bytes } => {
                if bytes.len() > PAGE_BYTES || page as usize >= MAX_BLOB_BYTES / PAGE_BYTES {
                    return Err(Refusal::Invalid(format!(
                        "a job's file may not pass {} MiB",
                        MAX_BLOB_BYTES >> 20
                    )));
                }
                self.store.check_room().map_err(failed)?;
                self.upkeep.upload_begun(&id);
                self.write(Record::BlobPage(id, page, bytes)).await.map(|()| Answer::Ok)
            }
            Request::Submit(submission) => {
                return self.submit(*submission, staging.unwrap_or_default()).await.map(Into::into);
            }
            Request::List { before, limit } => return self.list(before, limit as usize).await,
            Request::Status { job } => return self.status(job).await.map(Into::into),
            Request::Events { job, after } => {
                let id = self.find(job).await?.status.id;
                let lines = self
                    .read(move |store| store.events(id.as_str(), after, EVENTS_PER_PAGE))
                    .await?;
                let events = lines.iter().map(|line| serde_json::from_slice(line).map_err(failed));
                events.collect::<Result<_>>().map(Answer::Events)
            }
            Request::Export { job } => {
                let status = self.status(job).await?;
                let text =
                    self.ask_desk(&status.id, |asker| Errand::WriteOutput(Some(asker))).await?;
                if status.state == JobState::Done {
                    self.upkeep.fetched(&status.id);
                }
                return Ok(Response::Output { status: Box::new(status), text });
            }
            Request::Parts { job } => self
                .ask_desk(&self.find(job).await?.status.id, Errand::Parts)
                .await
                .map(Answer::Parts),
            Request::Submission { job } => {
                let submission = self.submission(job).await?;
                if wants_blobs {
                    let blobs = self.read(move |store| store.blobs(&submission.blobs)).await;
                    return blobs.map(Response::Blobs);
                }
                Ok(Answer::Submission(Box::new(submission)))
            }
            Request::Control { job, control } => {
                if let Control::Resume { max_cost, .. } = control {
                    check_budget(max_cost)?;
                }
                let change = move |state: &mut State| state.control(&job, control, staging);
                return self.durably(change).await.map(Into::into);
            }
            Request::Remove { job } => self.remove(job).await.map(Answer::Removed),
            Request::Collect { older_than_secs, dry_run } => {
                self.collect(older_than_secs, dry_run).await.map(Answer::Removed)
            }
            Request::Nodes => {
                let mut nodes = vec![Advert::new(Role::Coordinator, self.id.clone())];
                nodes.extend(self.visit(|state| state.scheduler.adverts()).await?);
                Ok(Answer::Nodes(nodes))
            }
            Request::CheckBackends => self.check_backends().await.map(Answer::Backends),
            Request::Health => {
                if is_thorough {
                    self.check_store().await?;
                }
                self.health().await.map(Answer::Health)
            }
            Request::Backup { copy, page } => self.backup_page(copy, page).await,
        };
        answer.map(Response::Plain)
    }

    pub async fn health(&self) -> Result<Health> {
        let load = self.visit(|state| state.scheduler.load_now()).await?;
        let (store_id, jobs) = self.read(|store| store.identity()).await?;
        Ok(Health {
            coordinator: self.id.clone(),
            store_id,
            store_format: store::FORMAT,
            service: self.service,
            jobs,
            active_jobs: load.active_jobs,
            ready_calls: load.ready_calls,
            calls_in_flight: load.calls_in_flight,
        })
    }

    /// Runs `look` inside the engine, and answers at once.
    pub async fn visit<T: Send + 'static>(
        &self,
        look: impl FnOnce(&mut State) -> T + Send + 'static,
    ) -> Result<T> {
        let (asker, answer) = oneshot::channel();
        self.engine.send(Message::Visit(Box::new(|state| drop(asker.send(look(state))))));
        answer.await.map_err(|_| restarting())
    }

    /// Runs `change` inside the engine, and answers when it and all before it are committed.
    pub async fn durably<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut State) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (asker, answer) = oneshot::channel();
        self.engine.send(Message::Visit(Box::new(|state| {
            let outcome = change(state);
            state.after_commit(|_| drop(asker.send(outcome)));
        })));
        answer.await.map_err(|_| restarting())?
    }

    /// A leader that has been deposed unawares must not answer from what it knew.
    async fn confirm_lead(&self) -> Result<()> {
        if self.is_in_group { self.durably(|_| Ok(())).await } else { Ok(()) }
    }

    async fn submit(&self, submission: Submission, staging: Staging) -> Result<JobReport> {
        check(&submission, &staging)?;
        let is_small = submission.blobs.is_empty() && submission.spec.len() <= MAX_SMALL_SPEC_BYTES;
        let _turn = if is_small { None } else { Some(self.large_submissions.lock().await) };
        // From here on its turn keeps `gc` from the blobs.
        self.upkeep.uploads_ended(&submission.blobs);
        let (again, staged) = (submission.clone(), staging.clone());
        if let Some(status) = self.visit(move |state| state.resubmit(&again, &staged)).await?? {
            return self.durably(|_| Ok(status)).await;
        }
        self.store.check_room().map_err(failed)?;
        let store = self.store.clone();
        let open = move || OpenJob::begin(&store, &submission).map(|opened| (submission, opened));
        let (submission, (open_job, new)) =
            tokio::task::spawn_blocking(open).await.map_err(failed)?.map_err(Refusal::Invalid)?;
        self.durably(|state| state.submit(submission, staging, open_job, new)).await
    }

    async fn find(&self, job: String) -> Result<JobReport> {
        // A job that has left memory is all in the store, and need not wait for others' commits.
        let name = job.clone();
        if let Some(status) = self.visit(move |state| state.find_retired(&name)).await?? {
            return Ok(status);
        }
        self.durably(move |state| state.find(&job)).await
    }

    /// Also rebuilds the job's folder, if it is missing or behind.
    async fn status(&self, job: String) -> Result<JobReport> {
        let status = self.find(job).await?;
        // The desk may still be writing the files that are about to be checked.
        let id = status.id.clone();
        let _ = self.visit(move |state| state.desk_caught_up(&id)).await?.await;
        let (asker, stale) = oneshot::channel();
        self.folders.send(Update::Check(Box::new(status.clone()), asker));
        if stale.await.unwrap_or(false) {
            let (id, created_at) = (status.id.clone(), status.created_at);
            self.visit(move |state| state.send_to_desk(&id, Errand::WriteManifest(created_at)))
                .await?;
            let _ = self.ask_desk(&status.id, |asker| Errand::WriteOutput(Some(asker))).await;
            let _ = self.folders.flush().await;
        }
        Ok(status)
    }

    async fn list(&self, before: Option<u64>, limit: usize) -> Result<Response> {
        let limit = limit.clamp(1, JOBS_PER_PAGE);
        let records = self.read(move |store| store.jobs_before(before, limit)).await?;
        let next = records.last().map(|record| record.number).filter(|_| records.len() == limit);
        let jobs = self.visit(move |state| {
            let current = records.iter().map(|record| {
                state.scheduler.status(&record.id).unwrap_or_else(|| record.report())
            });
            current.collect()
        });
        Ok(Response::Jobs { jobs: jobs.await?, next })
    }

    async fn check_backends(&self) -> Result<Vec<BackendCheck>> {
        let (link, workers) =
            self.visit(|state| (state.link.clone(), state.scheduler.workers())).await?;
        let ask = async |worker: NodeId| {
            let (subject, request) = (subjects::work(&worker), wire::encode(&ToWorker::Check));
            let answer = link.request(&subject, request, Duration::from_secs(8)).await;
            answer.ok().and_then(|answer| wire::decode(&answer).ok()).unwrap_or_else(|| {
                vec![BackendCheck {
                    worker,
                    backend: "any".into(),
                    fault: Some("the worker does not answer".into()),
                }]
            })
        };
        Ok(join_all(workers.into_iter().map(ask)).await.concat())
    }

    async fn submission(&self, job: String) -> Result<Submission> {
        let id = self.find(job).await?.status.id;
        let found = self
            .read(move |store| Ok(store.job(id.as_str())?.zip(store.material(id.as_str(), false)?)))
            .await?;
        let (job, material) =
            found.ok_or_else(|| Refusal::NotFound("the job was removed".into()))?;
        let (inputs, record) = (material.inputs, job.record);
        Ok(Submission {
            id: inputs.id,
            key: inputs.key,
            redo: false,
            spec: inputs.spec,
            blobs: inputs.blobs,
            out: record.out,
            provenance: inputs.provenance,
            options: record.options,
        })
    }

    async fn ask_desk<T: Send + 'static>(
        &self,
        job: &JobId,
        errand: impl FnOnce(oneshot::Sender<std::result::Result<T, String>>) -> Errand,
    ) -> Result<T> {
        let (asker, answer) = oneshot::channel();
        let (job, errand) = (job.clone(), errand(asker));
        self.engine.send(Message::Visit(Box::new(move |state| state.send_to_desk(&job, errand))));
        answer.await.map_err(|_| restarting())?.map_err(Refusal::Failed)
    }

    async fn write(&self, record: Record) -> Result<()> {
        self.durably(|state| {
            state.write(record);
            Ok(())
        })
        .await
    }

    async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Store) -> std::result::Result<T, StoreError> + Send + 'static,
    ) -> Result<T> {
        let store = self.store.clone();
        tokio::task::spawn_blocking(move || query(&store)).await.map_err(failed)?.map_err(|error| {
            match error {
                StoreError::Io { .. } => Refusal::Unavailable(error.to_string()),
                _ => failed(error),
            }
        })
    }
}

fn check(submission: &Submission, staging: &Staging) -> Result<()> {
    let options = &submission.options;
    let labels = submission.key.len() + submission.out.as_ref().map_or(0, String::len);
    let fault = if submission.spec.len() + submission.provenance.len() > MAX_SPEC_BYTES {
        format!("the job's spec is over the limit of {} MiB", MAX_SPEC_BYTES >> 20)
    } else if labels + wire::json(&(&options.route, staging)).len() > MAX_LABEL_BYTES {
        format!(
            "the job's key, output path and route are over the limit of {} KiB",
            MAX_LABEL_BYTES >> 10
        )
    } else if submission.blobs.len() > MAX_BLOBS {
        format!("the job has more files than the limit of {MAX_BLOBS}")
    } else if let Err(error) = wire::check_json_values(&submission.provenance) {
        format!("the job's provenance is refused: {error}")
    } else if options.concurrency == Some(0) {
        "the job's concurrency must be at least 1".into()
    } else {
        return check_budget(options.max_cost);
    };
    Err(Refusal::Invalid(fault))
}

fn check_budget(max_cost: Option<f64>) -> Result<()> {
    if max_cost.is_some_and(|cost| !(cost.is_finite() && cost >= 0.0)) {
        let fault = "the job's cost budget must be a number of dollars, 0 or more";
        return Err(Refusal::Invalid(fault.into()));
    }
    Ok(())
}

fn restarting() -> Refusal {
    Refusal::Unavailable("the coordinator is restarting or stopping".into())
}

fn failed(error: impl ToString) -> Refusal {
    Refusal::Failed(error.to_string())
}
