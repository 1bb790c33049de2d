//! A job's workflow, open in memory. It is a cache: the store can rebuild it at any time.

use std::{
    collections::{BTreeMap, BTreeSet},
    panic::{AssertUnwindSafe, catch_unwind},
};

use bytes::Bytes;
use serde_json::{Map, Value, json};
use xsarena_authoring::{Action, Blobs, Call, PromptContext, SpecError, Verdict, Workflow};
use xsarena_protocol::{BlobId, CallId, JobId, Prompt, Submission, Terms};

use crate::{
    records::{Inputs, Step},
    scheduler::{Grant, Hearing, NewCall, NewJob, Ruling},
    store::{Material, Store},
};

/// Prompts made to size a call are kept for its sending, up to this many.
const KEPT_PROMPTS: usize = 64;
const MAX_KEPT_PROMPT_TOKENS: u32 = 250_000;
/// A title is in every listing of jobs.
const MAX_TITLE_CHARS: usize = 4_000;

pub(crate) struct OpenJob {
    id: JobId,
    spec: Bytes,
    provenance: Bytes,
    pub workflow: Box<dyn Workflow>,
    /// Searching a job's files can take seconds, where other work takes microseconds.
    pub has_files: bool,
    /// The window of the newest task, which the next ones most likely share.
    window: Option<u32>,
    prompts: foldhash::HashMap<CallId, (Prompt, Vec<u32>)>,
    ready: foldhash::HashSet<CallId>,
    /// Why the job cannot go on, though what is written can be read.
    stuck: Option<String>,
}

/// A job as its workflow sees it, after some of its verdicts were lost.
pub(crate) struct Rebuilt {
    /// With the calls that are ready now.
    pub job: NewJob,
    pub applied: Vec<Step>,
    /// Verdicts on calls that only a lost one would have made ready.
    pub unused: Vec<Step>,
    /// Those that are complete.
    pub chunks: BTreeSet<u32>,
}

type Opener = fn(&[u8], &Blobs) -> Result<Box<dyn Workflow>, SpecError>;

impl OpenJob {
    /// Opens a new job's workflow, which is also what checks its spec.
    pub fn begin(store: &Store, submission: &Submission) -> Result<(Self, NewJob), String> {
        let Submission { id, spec, blobs, provenance, .. } = submission;
        let mut open_job =
            Self::open(store, id, spec, blobs, provenance, xsarena_authoring::open_new)?;
        guarded(move || {
            let calls = open_job.workflow.start();
            let new = open_job.describe(calls);
            (open_job, new)
        })
    }

    /// Replays the stored verdicts. No reply is judged again.
    pub fn load(store: &Store, id: &JobId) -> Result<Self, String> {
        let material = store.material(id.as_str(), true).map_err(|error| error.to_string())?;
        let Material { inputs, steps, calls } =
            material.ok_or_else(|| format!("job {id} was removed"))?;
        let Inputs { spec, blobs, provenance, .. } = &inputs;
        let mut open_job = Self::open(store, id, spec, blobs, provenance, xsarena_authoring::open)?;
        guarded(move || {
            open_job.ready.extend(open_job.workflow.start().into_iter().map(|call| call.id));
            for step in steps {
                if !open_job.ready.remove(&step.call) {
                    return Err(mismatch(&step.call, Lacking::Workflow));
                }
                let applied = open_job.workflow.apply(&step.call, &step.verdict);
                open_job.ready.extend(applied.ready.into_iter().map(|call| call.id));
            }
            open_job.stuck = open_job.compare(&calls).err();
            Ok(open_job)
        })?
    }

    /// Replays those of `steps` that still have a call to settle.
    pub fn rebuild(store: &Store, inputs: &Inputs, steps: &[Step]) -> Result<Rebuilt, String> {
        let Inputs { id, spec, blobs, provenance, .. } = inputs;
        let mut open_job = Self::open(store, id, spec, blobs, provenance, xsarena_authoring::open)?;
        guarded(move || {
            let by_id = |call: Call| (call.id.clone(), call);
            let workflow = &mut open_job.workflow;
            let mut ready: BTreeMap<_, _> = workflow.start().into_iter().map(by_id).collect();
            let (mut applied, mut unused, mut chunks) = (Vec::new(), Vec::new(), BTreeSet::new());
            for step in steps.iter().cloned() {
                if ready.remove(&step.call).is_none() {
                    unused.push(step);
                    continue;
                }
                let outcome = workflow.apply(&step.call, &step.verdict);
                ready.extend(outcome.ready.into_iter().map(by_id));
                chunks.extend(outcome.chunk.map(|(number, _)| number));
                applied.push(step);
            }
            let job = open_job.describe(ready.into_values().collect());
            Rebuilt { job, applied, unused, chunks }
        })
    }

    /// Whether the job can make calls and take replies.
    pub fn can_go_on(&self) -> Result<(), String> {
        self.stuck.clone().map_or(Ok(()), Err)
    }

    /// `None` if a late reply from an earlier attempt has settled the call in the meantime.
    pub fn prompt(&mut self, grant: &Grant) -> Option<(Prompt, Terms)> {
        if !self.ready.contains(&grant.lease.call) {
            return None;
        }
        if self.window != grant.window || !grant.notes.is_empty() {
            self.window = grant.window;
            self.prompts.clear();
        }
        let context = PromptContext { window: grant.window, notes: &grant.notes };
        let call = &grant.lease.call;
        let kept = self.prompts.remove(call);
        let (prompt, seams) =
            kept.unwrap_or_else(|| self.workflow.prompt_with_seams(call, &context));
        let mut terms = grant.terms.clone();
        terms.seams = seams;
        Some((prompt, terms))
    }

    pub fn judge(&mut self, hearing: &Hearing) -> Option<Ruling> {
        let call = &hearing.lease.call;
        let verdict = match &hearing.reply {
            Ok(reply) => self.workflow.judge(call, reply),
            Err(why) => self.workflow.blocked(call, why),
        };
        match verdict.action {
            Action::AskAgain | Action::GiveUp if hearing.stale => return None,
            Action::GiveUp => return Some(give_up(verdict.reason)),
            _ => {}
        }
        self.prompts.remove(call);
        self.ready.remove(call);
        let applied = self.workflow.apply(call, &verdict);
        let (ready, progress) = (self.size(applied.ready), self.workflow.progress());
        Some(Ruling { verdict, ready, chunk: applied.chunk, flags: applied.flags, progress })
    }

    pub fn manifest(&self, created_at: jiff::Timestamp) -> String {
        let mut manifest: Map<String, Value> =
            serde_json::from_slice(&self.provenance).unwrap_or_default();
        manifest.insert("job_id".into(), json!(self.id));
        manifest.insert("timestamp".into(), json!(created_at));
        manifest.insert("final_system_text".into(), json!(self.workflow.system_text()));
        manifest.insert(
            "resolved_run_spec".into(),
            serde_json::from_slice(&self.spec).unwrap_or_default(),
        );
        serde_json::to_string_pretty(&manifest).expect("JSON values can be written")
    }

    fn open(
        store: &Store,
        id: &JobId,
        spec: &Bytes,
        blobs: &[BlobId],
        provenance: &Bytes,
        opener: Opener,
    ) -> Result<Self, String> {
        let blobs = if blobs.is_empty() { Ok(Default::default()) } else { store.blobs(blobs) };
        let blobs = blobs.map_err(|error| error.to_string())?;
        if let Some((id, _)) = blobs.iter().find(|(id, content)| BlobId::of(content) != **id) {
            return Err(format!("the job's file {id} is missing or incomplete in the store"));
        }
        let workflow = guarded(|| opener(spec, &blobs))?.map_err(|error| error.to_string())?;
        let (spec, provenance) = (spec.clone(), provenance.clone());
        Ok(Self {
            id: id.clone(),
            spec,
            provenance,
            workflow,
            has_files: !blobs.is_empty(),
            window: None,
            prompts: Default::default(),
            ready: Default::default(),
            stuck: None,
        })
    }

    /// The scheduler would grant a call that only the store has for ever, and would end the job
    /// without one that only the workflow has.
    fn compare(&self, stored: &BTreeSet<CallId>) -> Result<(), String> {
        if let Some(call) = stored.iter().find(|call| !self.ready.contains(*call)) {
            return Err(mismatch(call, Lacking::Workflow));
        }
        match self.ready.iter().filter(|call| !stored.contains(*call)).min() {
            Some(call) => Err(mismatch(call, Lacking::Store)),
            None => Ok(()),
        }
    }

    fn describe(&mut self, ready: Vec<Call>) -> NewJob {
        NewJob {
            calls: self.size(ready),
            kind: self.workflow.kind().into(),
            title: self.workflow.title().chars().take(MAX_TITLE_CHARS).collect(),
            progress: self.workflow.progress(),
        }
    }

    /// Budgets are reserved before a task is sent, so each call's size is found when it gets ready.
    fn size(&mut self, calls: Vec<Call>) -> Vec<NewCall> {
        let size = |Call { id, chain }| {
            let (prompt, seams) = self.workflow.prompt_with_seams(&id, &PromptContext::default());
            let (input_tokens, output_tokens) = (prompt.input_tokens(), prompt.max_tokens);
            let has_room =
                self.prompts.len() < KEPT_PROMPTS && input_tokens <= MAX_KEPT_PROMPT_TOKENS;
            if self.window.is_none() && has_room {
                self.prompts.insert(id.clone(), (prompt, seams));
            }
            self.ready.insert(id.clone());
            let stage = self.workflow.stage(&id);
            NewCall { id, chain, stage, input_tokens, output_tokens }
        };
        calls.into_iter().map(size).collect()
    }
}

enum Lacking {
    Workflow,
    Store,
}

fn mismatch(call: &CallId, lacking: Lacking) -> String {
    let difference = match lacking {
        Lacking::Workflow => {
            format!("the store has call {call}, which this release would not make")
        }
        Lacking::Store => format!("this release would make call {call}, which the store lacks"),
    };
    format!("{difference}; finish the job with the release that began it, or fork it")
}

/// A ruling that fails the job and changes nothing else.
pub(crate) fn give_up(reason: Option<String>) -> Ruling {
    Ruling {
        verdict: Verdict {
            action: Action::GiveUp,
            text: String::new(),
            reason,
            data: Default::default(),
        },
        ready: Vec::new(),
        chunk: None,
        flags: Vec::new(),
        progress: Default::default(),
    }
}

/// A bug in one workflow must fail its job, not the coordinator.
pub(crate) fn guarded<T>(action: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(action)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        format!(
            "internal error: {}",
            text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic")
        )
    })
}
