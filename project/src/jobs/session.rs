//! A connection to a coordinator, and the workers that it brings along.

use std::{path::Path, time::Duration};

use tokio::sync::Mutex;
use xsarena_coordinator::Store;
use xsarena_protocol::{BackendKind, Choice, Client, Link, NodeId, Route, Stage, Staging};
use xsarena_worker::{BackendSetup, CheckError, Problem, Worker, WorkerConfig};

use super::{errors::explain, holder::Holder, nats::connect_briefly};
use crate::{
    bridge,
    error::{Error, Result},
    project::Project,
    work::{Work, WorkOptions},
};

/// How long a command that does not follow a job waits for the coordinator.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Session {
    pub client: Client,
    pub(super) project: Project,
    /// `None` in a cluster.
    holder: Option<Holder>,
    crew: Mutex<Crew>,
}

#[derive(Default)]
struct Crew {
    /// The first worker's id, which the store remembers.
    resident: Option<NodeId>,
    workers: Vec<Hired>,
    bridge: Option<bridge::Host>,
}

/// A worker, which the jobs with the same backends, keys and slots share.
struct Hired {
    id: NodeId,
    worker: Worker,
    stages: Vec<Vec<BackendSetup>>,
    slots: Option<u32>,
}

impl Session {
    pub async fn open(project: &Project) -> Result<Self> {
        Self::connect(project, Some(NodeId::random())).await
    }

    /// For a caller that starts no worker.
    pub async fn visit(project: &Project) -> Result<Self> {
        Self::connect(project, None).await
    }

    /// Whether there is any coordinator to reach, or store to open.
    pub fn has_jobs(project: &Project) -> bool {
        project.nats().is_some() || Store::exists(&project.data_dir())
    }

    /// Whether this process has the project's store to itself, so that no other is running a job.
    pub fn is_alone(&self) -> bool {
        self.own_store().is_some()
    }

    /// The project's store, if this process [is alone](Self::is_alone) with it.
    pub fn own_store(&self) -> Option<&Store> {
        self.holder.as_ref()?.store.as_ref()
    }

    pub fn is_local(&self) -> bool {
        self.holder.is_some()
    }

    pub async fn close(self) {
        let crew = self.crew.into_inner();
        for hired in &crew.workers {
            hired.worker.stop().await;
        }
        if let Some(bridge) = crew.bridge {
            bridge.stop().await;
        }
        if let Some(holder) = self.holder {
            self.client.link().flush().await;
            holder.leave().await;
        }
    }

    /// Runs `action` unless this process's coordinator fails first, or NATS denies it something.
    pub async fn guard<T>(&self, action: impl Future<Output = Result<T>>) -> Result<T> {
        let failed = async {
            match &self.holder {
                Some(holder) => holder.failed().await,
                None => explain(self.client.link().denied().await.into()),
            }
        };
        tokio::select! {
            biased;
            error = failed => Err(error),
            outcome = action => outcome,
        }
    }

    /// Where a job with these settings goes. Starts a worker for it, unless a cluster or a running
    /// service has the backend.
    pub(crate) async fn route(
        &self,
        project: &Project,
        staging: &Staging,
        detach: bool,
    ) -> Result<Route> {
        let choices = project.choices();
        let shared = Route { choices: choices.clone(), worker: None };
        if self.holder.is_none() {
            return Ok(shared);
        }
        let service = !self.is_alone() && self.client.health().await.map_err(explain)?.service;
        if service && (detach || self.is_offered(&choices, staging).await?) {
            return Ok(shared);
        }
        if detach {
            return Err(needs_service());
        }
        let backends = project.backends()?;
        let choices = if choices.is_empty() {
            backends.iter().map(|backend| named(&backend.name)).collect()
        } else {
            choices
        };
        let mut stages = vec![backends];
        for stage in [Stage::Plan, Stage::Review] {
            if !staging.backends_of(stage).is_empty() {
                stages.push(project.backends_of(staging, stage)?);
            }
        }
        Ok(Route { choices, worker: Some(self.hire(stages, project.slots()).await?) })
    }

    /// Finds what it can before a store is made, so that a mistake leaves nothing behind.
    pub fn check_early(project: &Project, work: &Work) -> Result<()> {
        match (Self::has_jobs(project), work.detach) {
            (true, _) => Ok(()),
            (false, true) => Err(needs_service()),
            (false, false) => {
                let staging = project.staging(&work.order, &WorkOptions::default());
                Stage::ALL.iter().try_for_each(|&it| project.backends_of(&staging, it).map(drop))
            }
        }
    }

    pub(super) async fn scratch(folder: &Path) -> Result<Self> {
        let link = Link::memory();
        let project = Project::at(folder.into(), Default::default());
        let holder = Holder::reach(&project, link.clone(), None).await?;
        Ok(Self {
            client: Client::new(link, PATIENCE),
            project,
            holder: Some(holder),
            crew: Mutex::default(),
        })
    }

    /// One worker, with the backends of each of a job's stages.
    pub(super) async fn hire(
        &self,
        stages: Vec<Vec<BackendSetup>>,
        slots: Option<u32>,
    ) -> Result<NodeId> {
        let mut crew = self.crew.lock().await;
        if let Some(hired) = crew.workers.iter().find(|it| it.stages == stages && it.slots == slots)
        {
            return Ok(hired.id.clone());
        }
        let mut backends: Vec<BackendSetup> = Vec::new();
        for stage in &stages {
            check_backends(&self.project, stage).await?;
            for backend in stage {
                if backends.iter().all(|known| known.name != backend.name) {
                    backends.push(backend.clone());
                }
            }
        }
        let link = self.client.link();
        if crew.bridge.is_none()
            && backends.iter().any(|backend| backend.kind == BackendKind::Bridge)
        {
            crew.bridge = Some(bridge::host(&self.project, link.clone()).await?);
        }
        let id = crew.resident.take().unwrap_or_else(NodeId::random);
        let config = WorkerConfig { id: id.clone(), backends: Vec::new(), slots, private: true };
        let worker =
            Worker::start_with(link.clone(), config, backends).await.map_err(Error::usage)?;
        crew.workers.push(Hired { id: id.clone(), worker, stages, slots });
        Ok(id)
    }

    async fn connect(project: &Project, resident: Option<NodeId>) -> Result<Self> {
        let (link, holder) = match project.nats() {
            Some(_) => (connect_briefly(project).await?, None),
            None => {
                let link = Link::memory();
                let holder = Holder::reach(project, link.clone(), resident.clone());
                (link, Some(holder.await?))
            }
        };
        let crew = Mutex::new(Crew { resident, ..Crew::default() });
        Ok(Self { client: Client::new(link, PATIENCE), project: project.clone(), holder, crew })
    }

    async fn is_offered(&self, choices: &[Choice], staging: &Staging) -> Result<bool> {
        let nodes = self.client.nodes().await.map_err(explain)?;
        let offers = || nodes.iter().filter(|node| !node.private).flat_map(|node| &node.offers);
        let of_stages = [staging.plan_with.first(), staging.review_with.first()];
        let mut wanted =
            of_stages.into_iter().flatten().map(|name| named(name)).chain(choices.first().cloned());
        Ok(wanted.all(|choice| offers().any(|offer| offer.serves(&choice))))
    }
}

pub(super) fn named(backend: &str) -> Choice {
    Choice { backend: Some(backend.into()), ..Choice::default() }
}

/// One backend that answers is enough; the others are its fallbacks, or may come up later.
async fn check_backends(project: &Project, backends: &[BackendSetup]) -> Result<()> {
    let checks = futures_util::future::join_all(backends.iter().map(BackendSetup::check)).await;
    // A rejected key pauses the job, which can then be resumed with another.
    let mut faults: Vec<CheckError> = checks
        .into_iter()
        .filter_map(Result::err)
        .filter(|fault| fault.problem != Problem::Key)
        .collect();
    let mistake = faults.iter().position(|fault| fault.problem != Problem::Unreachable);
    if let Some(index) = mistake.or((faults.len() == backends.len()).then_some(0)) {
        let fault = faults.swap_remove(index);
        return Err(Error::usage(fault.message).hint(fault.hint));
    }
    faults.iter().for_each(|fault| project.warn(&fault.message));
    Ok(())
}

fn needs_service() -> Error {
    Error::usage("nothing would run a detached job: no service is running, and no cluster is named")
        .hint("start one with `xsarena ops service start`, or pass --nats URL")
}

#[cfg(test)]
mod tests {
    use xsarena_worker::{ApiKey, BackendConfig};

    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn a_changed_key_gets_a_new_worker() {
        let folder = tempfile::tempdir().unwrap();
        let session = Session::scratch(folder.path()).await.unwrap();
        let mut ids = Vec::new();
        for key in ["rejected", "rejected", "mended"] {
            let mut backend = BackendConfig::new("null", BackendKind::Null);
            backend.api_key = Some(ApiKey::new(key));
            ids.push(session.hire(vec![vec![backend.into()]], None).await.unwrap());
        }
        session.close().await;
        assert_eq!(ids[0], ids[1]);
        assert_ne!(ids[1], ids[2]);
    }
}
