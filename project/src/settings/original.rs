//! What the Python XSArena writes or accepts in its files, and what that means here.

use super::document::{Node, Shape, fold};

/// It writes these to every session state. They are its working memory, not choices.
const BOOKKEEPING: &[&str] = &[
    "history",
    "anchors",
    "session_mode",
    "window_size",
    "output_budget_snippet_on",
    "output_push_on",
    "smart_min_enabled",
    "outline_first_enabled",
    "semantic_anchor_enabled",
];

/// Its other words for the modes of continuation.
const MODES: &[(&str, &str)] =
    &[("strict", "anchor"), ("auto", "anchor"), ("off", "normal"), ("semantic", "semantic_anchor")];

/// Its earlier names for `bridge`.
const BRIDGE_NAMES: [&str; 2] = ["lmarena", "lmarena-ws"];

pub(super) fn is_bookkeeping(name: &str) -> bool {
    BOOKKEEPING.iter().any(|known| fold(known) == fold(name))
}

pub(super) fn mode_named(word: &str) -> Option<&'static str> {
    MODES.iter().find(|(old, _)| *old == fold(word)).map(|(_, mode)| *mode)
}

pub(super) fn is_bridge(backend: &str) -> bool {
    BRIDGE_NAMES.iter().any(|name| name.eq_ignore_ascii_case(backend))
}

/// The warning for a value of the key `name` that the original takes, and that has no meaning here.
pub(crate) fn idle_value(name: &str, node: &Node) -> Option<String> {
    let Shape::Text(value) = &node.shape else { return None };
    let value = value.trim();
    let is_day = name.starts_with("scheduler.quiet_hours.") && name.ends_with("day");
    let is_cap = name == "concurrency" || name.starts_with("concurrency.");
    let reason = match (name, fold(value).as_str()) {
        ("max_chunks", "0") => "a book is planned to its end, and `span` sets its size",
        ("timeout", "0") => "a call that gives no new text always times out",
        (_, "0") if is_cap => "a limit is at least 1, and `xsarena ops jobs pause` stops a job",
        (_, "true" | "false") if is_day => "give the day's hours, such as [22, 6]",
        _ => return None,
    };
    Some(format!("{}: `{name}: {value}` has no effect; {reason}", node.place))
}
