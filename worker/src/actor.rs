//! The worker's one actor: it takes tasks, counts slots, and says what it holds.
//!
//! Nothing here waits. Calls, sends and adverts run in tasks that end with the actor.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use foldhash::HashMap;
use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::{
    sync::{OwnedSemaphorePermit, mpsc, oneshot, watch},
    task::JoinSet,
};
use xsarena_protocol::{
    Billed, Heartbeat, Instruction, Lease, LiveText, NodeState, Task, Tenure, Terms,
};

use crate::{
    arrival::Arrival,
    call,
    clerk::{Clerk, Note},
    node::{Mode, Node},
    outbox::{Batch, Delivery, Outbox},
    pumps,
};

/// A result that is unconfirmed for this long, while a coordinator pings, has been lost.
const RESEND_AFTER: Duration = Duration::from_secs(3);
const QUEUED_LIVE_PIECES: usize = 2_048;
/// Beyond this many, the oldest drops out of the heartbeats until it is asked about again.
const QUOTED_MODELS: usize = 256;

pub(crate) struct WorkerActor;

pub(crate) enum Input {
    /// The permit bounds the mailbox.
    Coordinator(Instruction, OwnedSemaphorePermit),
    /// A roll call or a new connection: the other end may have missed anything.
    RollCall(Option<Tenure>),
    Heartbeat,
    Mode(Mode),
    /// The reply of a call that others wait for.
    Begun(Lease),
    Finished(Box<Billed>),
    Clerk(Note),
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
    clerk: Clerk,
    /// The backends and models that the coordinator has asked about.
    quoted: VecDeque<(String, String)>,
    /// The newest that it has heard of.
    tenure: Option<Tenure>,
    outbox: Outbox,
    live: mpsc::Sender<LiveText>,
    adverts: watch::Sender<Heartbeat>,
    /// When the last call of a wind-down ended.
    idle_since: Option<Instant>,
    pumps: JoinSet<()>,
}

struct Call {
    lane: usize,
    /// Dropping it aborts the call.
    running: Option<oneshot::Sender<()>>,
    has_begun: bool,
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
        let adverts = watch::Sender::new(node.heartbeat(mode.state(), Vec::new()));
        pumps.spawn(pumps::advertise(node.clone(), adverts.subscribe()));
        let reporter = myself.clone();
        let clerk = Clerk::new(node.clone(), move |note| drop(reporter.cast(Input::Clerk(note))));
        Ok(State {
            node,
            myself,
            mode,
            calls: HashMap::default(),
            clerk,
            quoted: VecDeque::new(),
            tenure: None,
            outbox,
            live,
            adverts,
            idle_since: None,
            pumps,
        })
    }

    async fn handle(
        &self,
        _: ActorRef<Input>,
        input: Input,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        match input {
            Input::Coordinator(message, _permit) => state.obey(message),
            Input::RollCall(tenure) => {
                state.is_current(tenure);
                state.advertise();
                state.outbox.resend_all();
            }
            Input::Heartbeat => {
                state.advertise();
                state.outbox.resend_failed();
            }
            Input::Mode(mode) => state.wind_down(mode),
            Input::Begun(lease) => {
                if let Some(call) = state.calls.get_mut(&lease) {
                    call.has_begun = true;
                    state.advertise();
                }
            }
            Input::Finished(billed) => state.finish(*billed),
            Input::Clerk(note) => {
                state.clerk.hear(note).into_iter().for_each(|it| state.finish(it))
            }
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
        let last = state.node.heartbeat(NodeState::Stopped, state.leases());
        let _ = tokio::time::timeout(Duration::from_secs(1), state.node.publish(&last)).await;
        state.node.link.flush().await;
        Ok(())
    }
}

impl State {
    fn obey(&mut self, instruction: Instruction) {
        match instruction {
            Instruction::Work { confirmed, mut tasks, terms, tenure } => {
                confirmed.iter().for_each(|lease| self.outbox.confirm(lease));
                if !self.is_current(tenure) {
                    return;
                }
                Task::restore(&mut tasks);
                let mut terms = terms.into_iter();
                for task in tasks {
                    self.take(task, terms.next().unwrap_or_default());
                }
            }
            Instruction::Abort(leases) => {
                for lease in &leases {
                    if let Some(call) = self.calls.get_mut(lease) {
                        call.running = None;
                    }
                }
            }
            Instruction::Ping => self.outbox.resend_older_than(RESEND_AFTER),
            Instruction::Quote { backend, model } => self.quote((backend, model)),
            Instruction::SendBatch(order) => self.clerk.send(*order),
            Instruction::LookAtBatch(mut look) => {
                let leases = &mut look.consignment.leases;
                leases.retain(|(_, lease)| !self.outbox.holds(lease));
                if !leases.is_empty() && !self.outbox.is_full() && self.mode == Mode::Serving {
                    self.clerk.look(*look);
                }
            }
            // The listener has answered a check.
            _ => {}
        }
    }

    /// Notes the tenure if it is the newest. A lone coordinator has none.
    fn is_current(&mut self, tenure: Option<Tenure>) -> bool {
        let is_past = tenure.zip(self.tenure).is_some_and(|(it, newest)| it.is_before(newest));
        if !is_past {
            self.tenure = tenure.or(self.tenure);
        }
        !is_past
    }

    fn quote(&mut self, wanted: (String, String)) {
        if !self.quoted.contains(&wanted) {
            self.quoted.truncate(QUOTED_MODELS - 1);
            self.quoted.push_front(wanted);
        }
        self.advertise();
    }

    fn take(&mut self, task: Task, terms: Terms) {
        if self.calls.contains_key(&task.lease) || self.outbox.holds(&task.lease) {
            return;
        }
        match self.free_lane(&task.backend) {
            Ok(lane) => self.start(task, terms, lane),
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

    fn start(&mut self, task: Task, terms: Terms, lane: usize) {
        let (running, aborted) = oneshot::channel();
        let call = Call { lane, running: Some(running), has_begun: false };
        self.calls.insert(task.lease.clone(), call);
        self.node.lanes[lane].meter.begin();
        let mut arrival = Arrival::new(self.live.clone());
        if terms.leads {
            arrival.on_begin = Some(self.listen_for_beginning(task.lease.clone()));
        }
        arrival.terms = terms;
        let (node, myself) = (self.node.clone(), self.myself.clone());
        tokio::spawn(async move {
            let backend = &*node.lanes[lane].backend;
            let billed = call::make(backend, &task, node.id.clone(), arrival, aborted).await;
            let _ = myself.cast(Input::Finished(Box::new(billed)));
        });
    }

    fn listen_for_beginning(&self, lease: Lease) -> oneshot::Sender<()> {
        let (on_begin, begun) = oneshot::channel();
        let myself = self.myself.clone();
        tokio::spawn(async move {
            if begun.await.is_ok() {
                let _ = myself.cast(Input::Begun(lease));
            }
        });
        on_begin
    }

    fn finish(&mut self, billed: Billed) {
        if let Some(call) = self.calls.remove(&billed.result.lease) {
            self.node.lanes[call.lane].meter.end(&billed.result);
        }
        self.outbox.send(billed);
    }

    fn wind_down(&mut self, mode: Mode) {
        self.mode = mode;
        self.idle_since = None;
        if mode == Mode::Stopping {
            self.calls.values_mut().for_each(|call| call.running = None);
            self.clerk.stop();
        }
        self.advertise();
    }

    /// A confirmation is best, a stored result will do, and neither is waited for without end.
    fn is_wound_down(&mut self) -> bool {
        let (for_confirmation, for_delivery) = match self.mode {
            _ if !self.calls.is_empty() || self.clerk.is_sending() => return false,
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
        let patience = if self.outbox.is_all_stored() { for_confirmation } else { for_delivery };
        self.outbox.leases().len() == 0 || idle_since.elapsed() >= patience
    }

    fn advertise(&self) {
        let mut heartbeat = self.node.heartbeat(self.mode.state(), self.leases());
        for (backend, model) in &self.quoted {
            heartbeat.quotes.extend(self.node.lane(backend).map(|lane| lane.quote(Some(model))));
        }
        let begun = self.calls.iter().filter(|(_, call)| call.has_begun);
        heartbeat.begun = begun.map(|(lease, _)| lease.clone()).collect();
        self.adverts.send_replace(heartbeat);
    }

    fn leases(&self) -> Vec<Lease> {
        self.calls.keys().chain(self.outbox.leases()).cloned().collect()
    }
}
