//! Prometheus metrics. They hold no user text.

use prometheus_client::{
    encoding::text::encode,
    metrics::{counter::Counter, family::Family, gauge::Gauge},
    registry::Registry,
};
use xsarena_protocol::{Tab, TabState, bridge::TabFailure};

type Label = [(&'static str, &'static str); 1];

#[derive(Default)]
pub(crate) struct Metrics {
    pub calls: Counter,
    pub text_bytes: Counter,
    failures: Family<Label, Counter>,
}

impl Metrics {
    pub fn count(&self, failure: &TabFailure) {
        let kind = match failure {
            TabFailure::Unavailable { .. } => "unavailable",
            TabFailure::Limited { .. } => "limited",
            TabFailure::Broken { .. } => "broken",
            TabFailure::Refused { .. } => "refused",
        };
        self.failures.get_or_create(&[("kind", kind)]).inc();
    }

    pub fn text(&self, tabs: &[Tab]) -> String {
        let by_state = Family::<Label, Gauge>::default();
        for (state, name) in [
            (TabState::Ready, "ready"),
            (TabState::NeedsSetup, "needs_setup"),
            (TabState::Limited, "limited"),
            (TabState::NeedsYou, "needs_you"),
        ] {
            let count = tabs.iter().filter(|tab| tab.state == state).count();
            by_state.get_or_create(&[("state", name)]).set(count as i64);
        }
        let total = |of: fn(&Tab) -> u32| {
            let gauge: Gauge = Gauge::default();
            gauge.set(tabs.iter().map(of).map(i64::from).sum());
            gauge
        };
        let mut registry = Registry::with_prefix("xsarena_bridge");
        registry.register("tabs", "Tabs, by state", by_state);
        registry.register("slots", "Calls that the tabs take at once", total(|tab| tab.slots));
        registry.register("busy_slots", "Calls in flight", total(|tab| tab.slots - tab.free));
        registry.register("calls", "Calls sent to tabs", self.calls.clone());
        registry.register("failures", "Calls that gave no whole reply", self.failures.clone());
        registry.register("text_bytes", "Text relayed from tabs", self.text_bytes.clone());
        let mut text = String::new();
        encode(&mut text, &registry).expect("writing to a string cannot fail");
        text
    }
}
