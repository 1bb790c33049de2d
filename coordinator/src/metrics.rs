//! Prometheus metrics. No label holds a user's text.

use std::sync::atomic::AtomicU64;

use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};
use xsarena_group::GroupMember;
use xsarena_protocol::{Event, EventKind, TaskResult};

use crate::scheduler::Load;

type Labelled = Family<[(&'static str, &'static str); 1], Counter>;
type ByMember = Family<[(&'static str, String); 1], Gauge>;

pub(crate) struct Metrics {
    registry: Registry,
    calls: Labelled,
    events: Labelled,
    retries: Counter,
    tokens: Labelled,
    cost: Counter<f64, AtomicU64>,
    latency: Histogram,
    active_jobs: Gauge,
    ready_calls: Gauge,
    calls_in_flight: Gauge,
    slots: Gauge,
    leader: Gauge,
    voters_heard: Gauge,
    lag: ByMember,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("xsarena_coordinator");
        let latency = Histogram::new(exponential_buckets(0.125, 2.0, 13));
        registry.register("call_seconds", "How long model calls took", latency.clone());
        let to = &mut registry;
        Self {
            calls: add(to, "calls", "Model calls that have ended, by outcome"),
            events: add(to, "events", "Job events by type, such as retry and chunk_done"),
            retries: add(to, "retries", "Calls made again after a failure or a bad reply"),
            tokens: add(to, "tokens", "Tokens used, by direction"),
            cost: add(to, "cost_usd", "The cost of the calls whose price is known"),
            latency,
            active_jobs: add(to, "active_jobs", "Jobs that are PENDING or RUNNING"),
            ready_calls: add(to, "queue_depth", "Calls that wait for a slot"),
            calls_in_flight: add(to, "calls_in_flight", "Calls that workers are making"),
            slots: add(to, "slots", "Slots that workers offer"),
            leader: add(to, "leader", "1 while this coordinator runs the jobs"),
            voters_heard: add(to, "voters_heard", "The group's voters that are heard"),
            lag: add(to, "member_lag", "Entries of the leader's that a member lacks"),
            registry,
        }
    }

    pub fn count(&self, result: &TaskResult) {
        let outcome = if result.outcome.is_ok() { "reply" } else { "failure" };
        self.calls.get_or_create(&[("outcome", outcome)]).inc();
        self.tokens.get_or_create(&[("direction", "prompt")]).inc_by(result.usage.prompt_tokens);
        self.tokens
            .get_or_create(&[("direction", "completion")])
            .inc_by(result.usage.completion_tokens);
        self.cost.inc_by(result.usage.cost_usd.unwrap_or(0.0));
        self.latency.observe(f64::from(result.duration_ms) / 1e3);
    }

    pub fn observe(&self, event: &Event) {
        self.events.get_or_create(&[("type", event.kind.as_str())]).inc();
        self.retries.inc_by(u64::from(event.kind == EventKind::Retry));
    }

    /// `load` is `None` in a member that does not lead.
    pub fn render(&self, load: Option<Load>, members: &[GroupMember]) -> String {
        self.leader.set(load.is_some().into());
        self.voters_heard.set(members.iter().filter(|it| it.voter && it.heard).count() as i64);
        self.lag.clear();
        for member in members {
            if let Some(lag) = member.lag {
                self.lag.get_or_create(&[("member", member.id.to_string())]).set(lag as i64);
            }
        }
        let load = load.unwrap_or_default();
        self.active_jobs.set(load.active_jobs as i64);
        self.ready_calls.set(load.ready_calls as i64);
        self.calls_in_flight.set(load.calls_in_flight as i64);
        self.slots.set(load.slots as i64);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a string can be written");
        text
    }
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}
