//! Watches a job until it stops. Events drive it; a slow poll covers whatever they miss.

use std::time::Duration;

use tokio::time::{Instant, MissedTickBehavior};
use xsarena_protocol::{Client, ClientError, Event, JobState, JobStatus, Link, subjects};

use super::{
    Running, explain,
    progress::{Progress, View},
    summary,
};
use crate::error::Result;

const POLL: Duration = Duration::from_secs(1);

/// The status of a DONE job may be older than its state; exporting it gives the final one.
pub(super) async fn follow(link: &Link, job: Running, progress: &Progress) -> Result<JobStatus> {
    let Running { mut status, own, events, .. } = job;
    let (client, mut seen) = (Client::new(link.clone(), Duration::ZERO), status.last_seq);
    let mut view = progress.view(&status);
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
                    view.event(&event);
                    match event.state {
                        JobState::Done => return Ok(JobStatus { state: event.state, ..status }),
                        JobState::Pending | JobState::Running => continue,
                        _ => {}
                    }
                }
                Ok(event) if event.seq > seen => {}
                _ => continue,
            },
            // Only when no event waits, so that a burst of them is printed together.
            () = std::future::ready(()), if view.has_news() => {
                view.flush();
                continue;
            }
            _ = polls.tick() => {}
        }
        view.flush();
        match catch_up(&client, &status, &mut seen, &mut view).await {
            Ok(now) => {
                view.waiting(now.reason.as_deref().filter(|_| now.state.is_active()));
                (status, misses) = (now, 0);
                if !status.state.is_active() {
                    polls.reset_after(Duration::from_millis(50));
                }
            }
            Err(error) if error.may_pass() => {
                misses += 1;
                // One miss is usual when another process takes the store over.
                if misses > 1 {
                    view.waiting(Some(&summary::no_coordinator(link)));
                }
            }
            Err(error) => return Err(explain(error)),
        }
    }
    Ok(status)
}

async fn catch_up(
    client: &Client,
    job: &JobStatus,
    seen: &mut u64,
    view: &mut View<'_>,
) -> Result<JobStatus, ClientError> {
    let status = client.status(job.id.as_str()).await?;
    // A restored store is behind what was seen.
    *seen = status.last_seq.min(*seen);
    while *seen < status.last_seq {
        let missed = client.events(job.id.as_str(), *seen).await?;
        *seen = missed.last().map_or(status.last_seq, |event| event.seq);
        missed.iter().for_each(|event| view.event(event));
    }
    Ok(status)
}
