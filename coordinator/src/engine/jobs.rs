//! What requests do inside the engine: find a job, submit one, hand one's desk an errand.

use tokio::sync::oneshot;
use xsarena_protocol::{Control, JobId, JobReport, Refusal, Staging, Submission};

use super::{Errand, State};
use crate::{folders::Update, open_job::OpenJob, scheduler::NewJob, store::StoreError};

impl State {
    /// Brings the job with this id, or unique start of one, into memory.
    pub fn find(&mut self, prefix: &str) -> Result<JobReport, Refusal> {
        let unknown = || Refusal::NotFound(format!("no job has the id {prefix:?}"));
        let mut id: JobId = prefix.parse().map_err(|_| unknown())?;
        if !self.scheduler.holds(&id) {
            id = match &self.checked(self.store.ids_starting_with(prefix))?[..] {
                [] => return Err(unknown()),
                [first, ..] if first == prefix => id,
                [only] => only.parse().map_err(|_| unknown())?,
                several => {
                    return Err(Refusal::Invalid(format!(
                        "{prefix:?} starts several job ids: {}",
                        several.join(", ")
                    )));
                }
            };
            let brought = self.bring_in(&id);
            self.checked(brought)?;
        }
        self.scheduler.status(&id).ok_or_else(unknown)
    }

    pub fn find_retired(&mut self, id: &str) -> Result<Option<JobReport>, Refusal> {
        if id.parse().map_or(true, |id| self.scheduler.holds(&id)) {
            return Ok(None);
        }
        Ok(self.checked(self.store.job(id))?.map(|job| job.record.report()))
    }

    /// The job that this submission repeats or resumes, if there is one.
    pub fn resubmit(
        &mut self,
        submission: &Submission,
        staging: &Staging,
    ) -> Result<Option<JobReport>, Refusal> {
        let brought = self.bring_in(&submission.id);
        self.checked(brought)?;
        if self.scheduler.holds(&submission.id) {
            return self.find(submission.id.as_str()).map(Some);
        }
        self.scheduler.check_staging(&submission.options.route, staging)?;
        let earlier = match self.scheduler.job_with_key(&submission.key) {
            Some(id) => id.clone(),
            None => {
                let Some(stored) = self.checked(self.store.job_with_key(&submission.key))? else {
                    return Ok(None);
                };
                let id = stored.record.id.clone();
                if !self.scheduler.holds(&id) {
                    self.scheduler.load(stored);
                }
                id
            }
        };
        if !self.scheduler.resubmit(&earlier, submission)? {
            return Ok(None);
        }
        self.scheduler.restage(&earlier, staging.clone());
        Ok(self.scheduler.status(&earlier))
    }

    pub fn submit(
        &mut self,
        submission: Submission,
        staging: Staging,
        open_job: OpenJob,
        new: NewJob,
    ) -> Result<JobReport, Refusal> {
        // The same command may have come in while the workflow was being opened.
        if let Some(status) = self.resubmit(&submission, &staging)? {
            return Ok(status);
        }
        let id = submission.id.clone();
        self.desks.open(&id, Some(open_job));
        self.scheduler.submit(submission, new);
        self.scheduler.restage(&id, staging);
        self.find(id.as_str())
    }

    pub fn control(
        &mut self,
        prefix: &str,
        control: Control,
        staging: Option<Staging>,
    ) -> Result<JobReport, Refusal> {
        let id = self.find(prefix)?.status.id;
        if let Control::Resume { route, .. } = &control {
            self.scheduler.check_restaging(&id, route.as_ref(), staging.as_ref())?;
        }
        self.scheduler.control(&id, control)?;
        if let Some(staging) = staging {
            self.scheduler.restage(&id, staging);
        }
        self.find(id.as_str())
    }

    pub fn remove(&mut self, prefix: &str) -> Result<JobId, Refusal> {
        let id = self.find(prefix)?.status.id;
        self.scheduler.remove(&id)?;
        let removed = id.clone();
        self.after_commit(move |state| state.folders.send(Update::Remove(removed)));
        Ok(id)
    }

    pub fn send_to_desk(&mut self, job: &JobId, errand: Errand) {
        self.desks.send(job, errand);
        if !self.scheduler.holds(job) {
            self.desks.job_ended(job.clone());
        }
    }

    /// Resolves when the job's desk, if it has one open, has run the errands that it has now.
    pub fn desk_caught_up(&mut self, job: &JobId) -> oneshot::Receiver<()> {
        let (asker, answer) = oneshot::channel();
        if self.desks.is_open(job) {
            self.desks.send(job, Errand::Echo(asker));
        }
        answer
    }

    pub fn desks_caught_up(&mut self) -> Vec<oneshot::Receiver<()>> {
        self.desks.jobs().iter().map(|job| self.desk_caught_up(job)).collect()
    }

    /// A point read, quick enough for the engine's own thread.
    pub(super) fn bring_in(&mut self, id: &JobId) -> Result<(), StoreError> {
        if !self.scheduler.holds(id)
            && let Some(stored) = self.store.job(id.as_str())?
        {
            self.scheduler.load(stored);
        }
        Ok(())
    }

    fn checked<T>(&mut self, outcome: Result<T, StoreError>) -> Result<T, Refusal> {
        outcome.map_err(|error| {
            let refusal = Refusal::Failed(error.to_string());
            // After an I/O error redb refuses everything until it is opened again.
            if matches!(error, StoreError::Io { .. }) {
                self.fault = Some(error);
            }
            refusal
        })
    }
}
