//! The restart policy of every long-lived actor: back off, and give up on a crash loop.

use std::{
    collections::VecDeque,
    marker::PhantomData,
    time::{Duration, Instant},
};

use ractor::{Actor, ActorProcessingErr, ActorRef, Message, SpawnErr, SupervisionEvent};
use tokio::sync::watch;

/// More restarts than this within [`RESTART_WINDOW`] end the supervision.
const RESTART_BUDGET: usize = 5;
const RESTART_WINDOW: Duration = Duration::from_secs(60);

/// A handle on whichever instance of an actor is running now.
pub struct Supervised<M: Message> {
    life: watch::Receiver<Life<M>>,
    supervisor: ActorRef<()>,
}

enum Life<M: Message> {
    Running(ActorRef<M>),
    Restarting,
    Stopped,
    Failed(String),
}

/// Starts the actor that `build` makes, and another each time one fails or panics. An actor that
/// stops by itself is not restarted.
pub async fn supervise<A: Actor>(
    name: &'static str,
    build: impl Fn() -> (A, A::Arguments) + Send + Sync + 'static,
) -> Result<Supervised<A::Msg>, String> {
    let (reporter, life) = watch::channel(Life::Restarting);
    let supervisor = Supervisor { name, build, life: reporter, actor: PhantomData };
    let (supervisor, _) = Actor::spawn(None, supervisor, ()).await.map_err(cause)?;
    Ok(Supervised { life, supervisor })
}

impl<M: Message> Supervised<M> {
    /// Whether an instance took the message. One sent during a restart is dropped.
    pub fn send(&self, message: M) -> bool {
        matches!(&*self.life.borrow(), Life::Running(actor) if actor.cast(message).is_ok())
    }

    /// Resolves when the actor has stopped by itself, or with the cause once restarts have run out.
    pub async fn ended(&self) -> Result<(), String> {
        let mut life = self.life.clone();
        match life.wait_for(|life| matches!(life, Life::Stopped | Life::Failed(_))).await.as_deref()
        {
            Ok(Life::Failed(cause)) => Err(cause.clone()),
            _ => Ok(()),
        }
    }

    /// Stops the actor, ahead of any queued messages, and waits until it has.
    pub async fn stop(&self) {
        let _ = self.supervisor.stop_and_wait(None, None).await;
    }
}

impl<M: Message> Clone for Supervised<M> {
    fn clone(&self) -> Self {
        Self { life: self.life.clone(), supervisor: self.supervisor.clone() }
    }
}

struct Supervisor<A: Actor, B> {
    name: &'static str,
    build: B,
    life: watch::Sender<Life<A::Msg>>,
    actor: PhantomData<fn() -> A>,
}

impl<A: Actor, B: Fn() -> (A, A::Arguments) + Send + Sync + 'static> Supervisor<A, B> {
    async fn start(&self, myself: &ActorRef<()>) -> Result<(), String> {
        let (actor, arguments) = (self.build)();
        let spawned = Actor::spawn_linked(None, actor, arguments, myself.get_cell()).await;
        self.life.send_replace(Life::Running(spawned.map_err(cause)?.0));
        Ok(())
    }

    fn failed(&self, myself: &ActorRef<()>, restarts: &mut VecDeque<Instant>, cause: String) {
        restarts.retain(|at| at.elapsed() < RESTART_WINDOW);
        if restarts.len() >= RESTART_BUDGET {
            self.life.send_replace(Life::Failed(cause));
            return myself.stop(None);
        }
        tracing::error!(actor = self.name, %cause, "restarting");
        self.life.send_replace(Life::Restarting);
        myself.send_after(Duration::from_millis(50 << restarts.len()), || ());
        restarts.push_back(Instant::now());
    }
}

impl<A: Actor, B: Fn() -> (A, A::Arguments) + Send + Sync + 'static> Actor for Supervisor<A, B> {
    /// The backoff is over.
    type Msg = ();
    type State = VecDeque<Instant>;
    type Arguments = ();

    async fn pre_start(
        &self,
        myself: ActorRef<()>,
        (): (),
    ) -> Result<Self::State, ActorProcessingErr> {
        self.start(&myself).await?;
        Ok(VecDeque::new())
    }

    async fn handle(
        &self,
        myself: ActorRef<()>,
        (): (),
        restarts: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        if let Err(cause) = self.start(&myself).await {
            self.failed(&myself, restarts, cause);
        }
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<()>,
        event: SupervisionEvent,
        restarts: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        match event {
            SupervisionEvent::ActorFailed(_, error) => {
                self.failed(&myself, restarts, error.to_string())
            }
            SupervisionEvent::ActorTerminated(..) => myself.stop(None),
            _ => {}
        }
        Ok(())
    }

    async fn post_stop(
        &self,
        myself: ActorRef<()>,
        _: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        myself.stop_children_and_wait(None, None).await;
        if !matches!(*self.life.borrow(), Life::Failed(_)) {
            self.life.send_replace(Life::Stopped);
        }
        Ok(())
    }
}

fn cause(error: SpawnErr) -> String {
    match error {
        SpawnErr::StartupFailed(cause) => cause.to_string(),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::mpsc;

    use super::*;

    /// Reports each start, and panics at any message.
    struct Fragile(mpsc::UnboundedSender<ActorRef<()>>);

    impl Actor for Fragile {
        type Msg = ();
        type State = ();
        type Arguments = ();

        async fn pre_start(&self, myself: ActorRef<()>, (): ()) -> Result<(), ActorProcessingErr> {
            Ok(self.0.send(myself)?)
        }

        async fn handle(
            &self,
            _: ActorRef<()>,
            (): (),
            (): &mut (),
        ) -> Result<(), ActorProcessingErr> {
            panic!("planted")
        }
    }

    #[tokio::test]
    async fn a_panicking_actor_restarts_until_its_budget_is_spent() {
        let (started, mut starts) = mpsc::unbounded_channel();
        let actor = supervise("fragile", move || (Fragile(started.clone()), ())).await.unwrap();
        for _ in 0..=RESTART_BUDGET {
            starts.recv().await.unwrap().cast(()).unwrap();
        }
        assert!(actor.ended().await.unwrap_err().contains("planted"));
        assert!(!actor.send(()));
    }
}
