//! The one table of moves between job states.

use xsarena_protocol::{EventKind, JobId, JobState, Refusal};

use super::Scheduler;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Move {
    Start,
    Pause,
    Resume,
    Cancel,
    Complete,
    Fail,
}

fn next(state: JobState, step: Move, started: bool) -> Option<(JobState, EventKind)> {
    use JobState::*;
    Some(match (state, step) {
        (Pending, Move::Start) => (Running, EventKind::JobStarted),
        (Pending | Running, Move::Pause) => (Paused, EventKind::JobPaused),
        (Paused | Failed, Move::Resume) => {
            (if started { Running } else { Pending }, EventKind::JobResumed)
        }
        (Pending | Running | Paused | Failed, Move::Cancel) => (Cancelled, EventKind::JobCancelled),
        // The calls in flight when a job stops may be its last.
        (Pending | Running | Paused | Failed, Move::Complete) => (Done, EventKind::JobCompleted),
        (Pending | Running, Move::Fail) => (Failed, EventKind::JobFailed),
        _ => return None,
    })
}

impl Scheduler {
    pub(super) fn transition(
        &mut self,
        id: &JobId,
        step: Move,
        reason: Option<String>,
    ) -> Result<(), Refusal> {
        let (record, wall) = (&self.jobs[id].record, self.now.wall);
        let Some((state, event)) = next(record.state, step, record.started) else {
            let verb = format!("{step:?}").to_lowercase();
            return Err(Refusal::Conflict(format!(
                "cannot {verb} job {id}: it is {}",
                record.state
            )));
        };
        let job = self.change(id);
        job.record.state = state;
        job.record.reason = reason.clone();
        job.record.started |= step == Move::Start;
        job.emit(wall, event, reason);
        self.requeue(id);
        Ok(())
    }

    /// Pauses or fails a job, unless it has stopped already, in which case the first reason stands.
    pub(super) fn stop(&mut self, id: &JobId, step: Move, reason: String) {
        let _ = self.transition(id, step, Some(reason));
    }
}
