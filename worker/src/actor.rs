//! The worker's one actor: it takes tasks, counts slots, and says what it holds.
//!
//! Nothing here waits. Calls, sends and adverts run in tasks that end with the actor.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use foldhash::HashMap;
use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::{
    sync::{OwnedSemaphorePermit, mpsc, oneshot, watch},
    task::JoinSet,
};
use xsarena_protocol::{Advert, Lease, LiveText, NodeState, Task, TaskResult, ToWorker};

use crate::{
    call,
    node::{Mode, Node},
    outbox::{Batch, Delivery, Outbox},
    pumps,
};

/// A result that is unconfirmed for this long, while a coordinator pings, has been lost.
const RESEND_AFTER: Duration = Duration::from_secs(3);
const QUEUED_LIVE_PIECES: usize = 2_048;

pub(crate) struct WorkerActor;

pub(crate) enum Input {
    /// The permit bounds the mailbox.
    Coordinator(ToWorker, OwnedSemaphorePermit),
    /// A roll call or a new connection: the other end may have missed anything.
    RollCall,
    Heartbeat,
    Mode(Mode),
    Finished(Box<TaskResult>),
    Delivered(Batch, Delivery),
    /// Time to see again whether the wind-down is over.
    Recheck,
    #[cfg(test)]
    Crash,
}

pub(crate) struct State {
    node: Arc<Node>,
    myself: ActorRef<Input>,
    mode: Mode,
    calls: HashMap<Lease, Call>,
    outbox: Outbox,
    live: mpsc::Sender<LiveText>,
    adverts: watch::Sender<Advert>,
    /// When the last call of a wind-down ended.
    idle_since: Option<Instant>,
    pumps: JoinSet<()>,
}

struct Call {
    lane: usize,
    /// Dropping it aborts the call.
    running: Option<oneshot::Sender<()>>,
}

impl Actor for WorkerActor {
    type Msg = Input;
    type State = State;
    type Arguments = Arc<Node>;

    async fn pre_start(
        &self,
        myself: ActorRef<Input>,
        node: Arc<Node>,
    ) -> Result<State, ActorProcessingErr> {
        // A restart has dropped every call.
        node.lanes.iter().for_each(|lane| lane.meter.clear_busy());
        let mut pumps = JoinSet::new();
        pumps.spawn(pumps::listen(node.clone(), myself.clone()).await?);
        let reporter = myself.clone();
        let report = move |batch, delivery| drop(reporter.cast(Input::Delivered(batch, delivery)));
        let (outbox, courier) = Outbox::new(node.link.clone(), report);
        pumps.spawn(courier);
        let (live, pieces) = mpsc::channel(QUEUED_LIVE_PIECES);
        pumps.spawn(pumps::show(node.link.clone(), pieces));
        let mode = *node.mode.borrow();
        let adverts = watch::Sender::new(node.advert(mode.state(), Vec::new()));
        pumps.spawn(pumps::advertise(node.clone(), adverts.subscribe()));
        let calls = HashMap::default();
        Ok(State { node, myself, mode, calls, outbox, live, adverts, idle_since: None, pumps })
    }

    async fn handle(
        &self,
        _: ActorRef<Input>,
        input: Input,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        match input {
            Input::Coordinator(message, _permit) => state.obey(message),
            Input::RollCall => {
                state.advertise();
                state.outbox.resend_older_than(Duration::ZERO);
            }
            Input::Heartbeat => {
                state.advertise();
                state.outbox.resend_failed();
            }
            Input::Mode(mode) => state.wind_down(mode),
            Input::Finished(result) => state.finish(*result),
            Input::Delivered(batch, delivery) => state.outbox.record(&batch, delivery),
            Input::Recheck => {}
            #[cfg(test)]
            Input::Crash => panic!("planted"),
        }
        if state.is_wound_down() {
            state.myself.stop(None);
        }
        Ok(())
    }

    async fn post_stop(
        &self,
        _: ActorRef<Input>,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        // So that no earlier advert can follow the last one.
        state.pumps.shutdown().await;
        if !state.outbox.is_all_stored() && state.mode == Mode::Draining {
            let results = state.outbox.leases().len();
            tracing::warn!(results, "stopping with results that no coordinator has taken");
        }
        let last = state.node.advert(NodeState::Stopped, state.leases());
        let _ = tokio::time::timeout(Duration::from_secs(1), state.node.publish(&last)).await;
        state.node.link.flush().await;
        Ok(())
    }
}

impl State {
    fn obey(&mut self, message: ToWorker) {
        match message {
            ToWorker::Work { confirmed, mut tasks } => {
                Task::restore(&mut tasks);
                confirmed.iter().for_each(|lease| self.outbox.confirm(lease));
                tasks.into_iter().for_each(|task| self.take(task));
            }
            ToWorker::Abort(leases) => {
                for lease in &leases {
                    self.calls.get_mut(lease).and_then(|call| call.running.take());
                }
            }
            ToWorker::Ping => self.outbox.resend_older_than(RESEND_AFTER),
            // The listener has answered it.
            ToWorker::Check => {}
        }
    }

    fn take(&mut self, task: Task) {
        if self.calls.contains_key(&task.lease) || self.outbox.holds(&task.lease) {
            return;
        }
        match self.free_lane(&task.backend) {
            Ok(lane) => self.start(task, lane),
            Err(reason) => {
                self.outbox.send_once(call::turned_away(task.lease, self.node.id.clone(), reason));
            }
        }
    }

    fn free_lane(&self, backend: &str) -> Result<usize, &'static str> {
        let lanes = &self.node.lanes;
        let lane =
            lanes.iter().position(|lane| lane.name == backend).ok_or("has no such backend")?;
        if self.mode != Mode::Serving {
            Err("is shutting down")
        } else if self.calls.len() >= self.node.slots as usize || lanes[lane].is_full() {
            Err("has no free slot")
        } else if self.outbox.is_full() {
            Err("has too many unconfirmed results")
        } else {
            Ok(lane)
        }
    }

    fn start(&mut self, task: Task, lane: usize) {
        let (running, aborted) = oneshot::channel();
        self.calls.insert(task.lease.clone(), Call { lane, running: Some(running) });
        self.node.lanes[lane].meter.begin();
        let (node, live, myself) = (self.node.clone(), self.live.clone(), self.myself.clone());
        tokio::spawn(async move {
            let backend = &*node.lanes[lane].backend;
            let result = call::make(backend, &task, node.id.clone(), live, aborted).await;
            let _ = myself.cast(Input::Finished(Box::new(result)));
        });
    }

    fn finish(&mut self, result: TaskResult) {
        if let Some(call) = self.calls.remove(&result.lease) {
            self.node.lanes[call.lane].meter.end(&result);
        }
        self.outbox.send(result);
    }

    fn wind_down(&mut self, mode: Mode) {
        (self.mode, self.idle_since) = (mode, None);
        if mode == Mode::Stopping {
            self.calls.values_mut().for_each(|call| call.running = None);
        }
        self.advertise();
    }

    /// A confirmation is best, a stored result will do, and neither is waited for without end.
    fn is_wound_down(&mut self) -> bool {
        let (for_confirmation, for_delivery) = match self.mode {
            _ if !self.calls.is_empty() => return false,
            Mode::Serving => return false,
            Mode::Draining => (Duration::from_millis(500), Duration::from_secs(10)),
            Mode::Stopping => (Duration::ZERO, Duration::from_millis(300)),
        };
        let idle_since = self.idle_since.get_or_insert_with(|| {
            for wait in [for_confirmation, for_delivery] {
                self.myself.send_after(wait, || Input::Recheck);
            }
            Instant::now()
        });
        let waited = idle_since.elapsed();
        self.outbox.leases().len() == 0
            || waited >= if self.outbox.is_all_stored() { for_confirmation } else { for_delivery }
    }

    fn advertise(&self) {
        self.adverts.send_replace(self.node.advert(self.mode.state(), self.leases()));
    }

    fn leases(&self) -> Vec<Lease> {
        self.calls.keys().chain(self.outbox.leases()).cloned().collect()
    }
}
