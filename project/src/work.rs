//! A job that is ready to submit, and the key by which it is found again.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use serde_json::json;
use xsarena_authoring::{Blobs, Order, Overrides};
use xsarena_protocol::{BlobId, JobId, JobOptions, MAX_SPEC_BYTES, Route, Submission, Tier};

use crate::{
    directives::Catalogue,
    error::{Error, Result},
    project::Project,
};

/// Raised when a reader of sources changes the text that it gives. The first release records none.
pub(crate) const READERS: u32 = 2;

/// A job that is ready to submit.
#[derive(Clone)]
pub struct Work {
    pub order: Order,
    pub blobs: Blobs,
    /// The files and folders whose text a reader put into the blobs.
    pub sources: Vec<PathBuf>,
    /// Where the result goes. With `None` the job is known by its order alone.
    pub out: Option<PathBuf>,
    /// Added to `run_manifest.json`, with the settings.
    pub(crate) provenance: serde_json::Map<String, serde_json::Value>,
    /// Submit the job and return. Needs a service or a cluster.
    pub detach: bool,
}

/// How a job is run. What is left out comes from the settings.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct WorkOptions {
    pub concurrency: Option<u32>,
    pub priority: Option<i32>,
    pub max_cost: Option<f64>,
    pub max_tokens: Option<u64>,
    pub tier: Option<Tier>,
    /// Do the work again even if a job has done it, and replace its file.
    pub overwrite: bool,
}

impl Work {
    pub fn new(order: impl Into<Order>) -> Self {
        Self {
            order: order.into(),
            blobs: Blobs::new(),
            sources: Vec::new(),
            out: None,
            provenance: serde_json::Map::new(),
            detach: false,
        }
    }

    /// Work on one text. `spec` is given the text's id and the project's templates.
    pub(crate) fn on_text<O: Into<Order>>(
        project: &Project,
        text: &str,
        spec: impl FnOnce(BlobId, Overrides) -> O,
    ) -> Result<Self> {
        let mut catalogue = Catalogue::new(&project.root);
        let id = BlobId::of(text.as_bytes());
        let mut work = Self::new(spec(id.clone(), catalogue.templates()?));
        work.blobs.insert(id, Bytes::copy_from_slice(text.as_bytes()));
        work.provenance.insert("directive_digests".into(), json!(catalogue.digests));
        Ok(work)
    }

    pub(crate) fn key(&self, project: &Project) -> String {
        let out = self.out.as_deref().map(|out| project.absolute(out));
        // A project's own store knows paths relative to the project, which can then be moved.
        let mut place = out.as_deref().unwrap_or(Path::new(""));
        if project.nats().is_none() {
            place = place.strip_prefix(project.absolute(&project.root)).unwrap_or(place);
        }
        self.order.identity().key(&place.to_string_lossy())
    }

    /// The blobs must be uploaded before this is submitted.
    pub(crate) fn submission(
        &self,
        project: &Project,
        options: &WorkOptions,
        route: Route,
    ) -> Result<Submission> {
        let spec = self.order.to_bytes();
        if spec.len() > MAX_SPEC_BYTES {
            return Err(Error::usage(format!(
                "the job's input is over the limit of {} MiB",
                MAX_SPEC_BYTES >> 20
            )));
        }
        let out = self.out.as_deref().map(|out| project.absolute(out));
        let mut provenance = project.provenance();
        provenance.extend(self.provenance.clone());
        provenance.insert("readers".into(), READERS.into());
        Ok(Submission {
            id: JobId::random(),
            key: self.key(project),
            redo: options.overwrite,
            spec,
            blobs: self.blobs.keys().cloned().collect(),
            out: out.map(|out| out.to_string_lossy().into_owned()),
            provenance: xsarena_protocol::wire::json(&provenance),
            options: options.over(project, route),
        })
    }
}

impl WorkOptions {
    fn over(&self, project: &Project, route: Route) -> JobOptions {
        let settings = project.job_options();
        JobOptions {
            route,
            priority: self.priority.unwrap_or(settings.priority),
            concurrency: self.concurrency.or(settings.concurrency),
            max_cost: self.max_cost.or(settings.max_cost),
            max_tokens: self.max_tokens.or(settings.max_tokens),
            ..settings
        }
    }
}
