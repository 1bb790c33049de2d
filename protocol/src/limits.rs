//! Bounds on how much capacity is used, and when.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The coordinator's limits, which hold across the whole cluster.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Limits {
    /// Calls in flight, over all backends.
    pub total: Option<u32>,
    /// By backend name.
    pub backends: BTreeMap<String, BackendLimits>,
    /// Monday first, in the coordinator's local time.
    pub quiet_hours: [Option<QuietHours>; 7],
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct BackendLimits {
    pub concurrency: Option<u32>,
    pub requests_per_minute: Option<u32>,
}

/// No call starts from `start` until `end`. A start after the end wraps past midnight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct QuietHours {
    pub start: u8,
    pub end: u8,
}
