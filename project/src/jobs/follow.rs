//! Watches a job until it stops. Events drive it; a slow poll covers whatever they miss.

use std::{path::PathBuf, time::Duration};

use tokio::time::{Instant, MissedTickBehavior};
use xsarena_protocol::{
    Client, ClientError, Event, JobReport, JobState, Link, Subscription, subjects,
};

use super::errors::{explain, no_coordinator};
use crate::error::Result;

const POLL: Duration = Duration::from_secs(1);

/// A job that the coordinator has.
pub struct Running {
    pub status: JobReport,
    /// Whether this process's own worker makes its calls, so that it stops with this process.
    pub own: bool,
    pub out: Option<PathBuf>,
    pub overwrite: bool,
    /// The files and folders that this command named as its sources.
    pub sources: Vec<PathBuf>,
    /// Subscribed before the job was submitted, so that no event is missed.
    pub(super) events: Option<Subscription>,
    /// If not, the coordinator need not be asked for one.
    pub(super) may_have_review: bool,
}

/// Hears of a job's progress. `()` is a watcher that does not care.
pub trait Watcher {
    fn event(&mut self, _event: &Event) {}

    /// Why the job makes no progress, or `None` once it does.
    fn waiting(&mut self, _reason: Option<&str>) {}

    /// Whether it holds something back for [`Self::flush`].
    fn has_news(&self) -> bool {
        false
    }

    /// No more events have come for now.
    fn flush(&mut self) {}
}

impl Watcher for () {}

impl Running {
    /// A job that some other process runs.
    pub fn watched(status: JobReport) -> Self {
        Self {
            status,
            own: false,
            out: None,
            overwrite: false,
            sources: Vec::new(),
            events: None,
            may_have_review: true,
        }
    }
}

/// The status of a DONE job may be older than its state; exporting it gives the final one.
pub(super) async fn follow(
    link: &Link,
    job: Running,
    mut watcher: impl Watcher,
) -> Result<JobReport> {
    let Running { mut status, own, events, .. } = job;
    let client = Client::new(link.clone(), Duration::ZERO);
    let mut seen = status.last_seq;

    let (mut events, first_poll) = match events {
        Some(events) => (events, POLL),
        None => (
            link.subscribe(&subjects::events_of(&status.id))
                .await
                .map_err(|error| explain(error.into()))?,
            Duration::ZERO,
        ),
    };
    let mut polls = tokio::time::interval_at(Instant::now() + first_poll, POLL);
    polls.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut misses = 0;
    // This process's calls in flight are paid for, so they are waited for even after a pause.
    while status.state.is_active()
        || (own && status.in_flight > 0 && status.state != JobState::Done)
    {
        tokio::select! {
            biased;
            Some(message) = events.next() => match serde_json::from_slice::<Event>(&message.payload) {
                Ok(event) if event.seq == seen + 1 => {
                    seen = event.seq;
                    watcher.event(&event);
                    match event.state {
                        JobState::Done => {
                            status.status.state = event.state;
                            return Ok(status);
                        }
                        JobState::Pending | JobState::Running => continue,
                        _ => {}
                    }
                }
                Ok(event) if event.seq > seen => {}
                _ => continue,
            },
            // Only when no event waits, so that a burst of them is shown together.
            () = std::future::ready(()), if watcher.has_news() => {
                watcher.flush();
                continue;
            }
            _ = polls.tick() => {}
        }
        watcher.flush();
        match catch_up(&client, &status, &mut seen, &mut watcher).await {
            Ok(now) => {
                watcher.waiting(now.reason.as_deref().filter(|_| now.state.is_active()));
                status = now;
                misses = 0;
                if !status.state.is_active() {
                    polls.reset_after(Duration::from_millis(50));
                }
            }
            Err(error) if error.may_pass() => {
                misses += 1;
                // One miss is usual when another process takes the store over.
                if misses > 1 {
                    watcher.waiting(Some(&no_coordinator(link, &error)));
                }
            }
            Err(error) => return Err(explain(error)),
        }
    }
    Ok(status)
}

async fn catch_up(
    client: &Client,
    job: &JobReport,
    seen: &mut u64,
    watcher: &mut impl Watcher,
) -> Result<JobReport, ClientError> {
    let status = client.report(job.id.as_str()).await?;
    // A restored store is behind what was seen.
    *seen = status.last_seq.min(*seen);
    while *seen < status.last_seq {
        let missed = client.events(job.id.as_str(), *seen).await?;
        *seen = missed.last().map_or(status.last_seq, |event| event.seq);
        missed.iter().for_each(|event| watcher.event(event));
    }
    Ok(status)
}
