//! Recognising the jobs that an earlier release began.
//!
//! A key covers the text that was read from a job's sources, so a better reader of PDF, DOCX or
//! HTML gives the same command another key. The old job is known by having the key that the work
//! would have with the old text, and by sources that nobody has touched since it began.

use std::{os::unix::fs::MetadataExt, path::PathBuf};

use jiff::Timestamp;
use serde_json::Value;
use xsarena_authoring::{Order, Spec};
use xsarena_protocol::{Client, ClientError, JobId, JobState, Refusal, Submission};

use crate::{
    files,
    project::Project,
    work::{READERS, Work},
};

const JOBS_SEARCHED: usize = 1000;

/// The key of the unfinished job that is this work, as older readers saw it.
pub(super) async fn earlier_key(
    client: &Client,
    project: &Project,
    work: &Work,
) -> Result<Option<String>, ClientError> {
    let Some(touched) = last_touched(&work.sources) else { return Ok(None) };
    for job in client.list(JOBS_SEARCHED).await? {
        let is_over = matches!(job.state, JobState::Done | JobState::Cancelled);
        let file = job.out.as_deref().and_then(|out| out.rsplit('/').next());
        let has_same_file = work.out.as_ref().zip(file).is_none_or(|(out, it)| out.ends_with(it));
        if is_over || job.created_at <= touched || !has_same_file {
            continue;
        }
        match client.submission(job.id.as_str()).await {
            Ok(earlier) if differs_only_by_readers(&earlier, project, work) => {
                return Ok(Some(earlier.key));
            }
            Ok(_) | Err(ClientError::Refused(Refusal::NotFound(_))) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}

/// Whether the job lacks what this release adds to an order by default.
pub(super) async fn lacks_additions(client: &Client, job: &JobId) -> bool {
    let earlier = client.submission(job.as_str()).await;
    let order = earlier.ok().and_then(|earlier| Order::from_bytes(&earlier.spec).ok());
    order.is_some_and(|order| order.additions.is_empty())
}

fn differs_only_by_readers(earlier: &Submission, project: &Project, work: &Work) -> bool {
    let recorded: Value = serde_json::from_slice(&earlier.provenance).unwrap_or_default();
    let has_same_paths = recorded.get("source_paths") == work.provenance.get("source_paths");
    if recorded["readers"] == READERS || !has_same_paths {
        return false;
    }
    let mut as_then = work.clone();
    match (&mut as_then.order.spec, Order::from_bytes(&earlier.spec).map(|order| order.spec)) {
        (Spec::Book(now), Ok(Spec::Book(then))) => now.sources = then.sources,
        (Spec::Edit(now), Ok(Spec::Edit(then))) => now.text = then.text,
        _ => return false,
    }
    as_then.key(project) == earlier.key
}

/// When any of the files or folders last changed. Unlike the time of modification, this also shows
/// a file that was copied or moved into place.
fn last_touched(paths: &[PathBuf]) -> Option<Timestamp> {
    let mut latest = None;
    for path in paths {
        for entry in files::walk_visible(path).build() {
            let file = entry.ok()?.path().metadata().ok()?;
            latest = latest.max(Timestamp::new(file.ctime(), file.ctime_nsec() as i32).ok());
        }
    }
    latest
}
