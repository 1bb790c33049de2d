//! What XSArena's processes say to each other, and the links that carry it.
//!
//! - `job`, `event`, `api`: what clients see and ask for.
//! - `task`: what the coordinator and its workers exchange.
//! - `advert`, `limits`: the capacity that nodes offer, and the bounds on using it.
//! - `billing`, `batch`: what a call costs, and the ways to pay less.
//! - `staging`, `report`, `query`, `instruction`, `parking`: sealed types that travel as the released
//!   messages do, with more in them.
//! - [`bridge`]: what a worker and a bridge node exchange.
//! - [`wire`], [`subjects`]: how and where messages travel.
//! - `census`: refusing a message that would swell when it is read.
//! - `fuzzing`, `damage`: checks of the readers.
//! - [`controls`]: the characters that must not reach a terminal or a log.
//! - `later`: reading a message from a later release as far as it can be read.
//! - `link`: NATS, or memory. `client`: requests over a link.
//! - `supervisor`: the restart policy of every long-lived actor.
//! - `replacement`: how any process writes a file that another may be reading.
//!
//! This crate depends on no other member. A job's spec crosses it as opaque bytes.

mod advert;
mod api;
mod batch;
mod billing;
pub mod bridge;
mod census;
mod client;
pub mod controls;
#[doc(hidden)]
pub mod damage;
mod event;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;
mod ids;
mod instruction;
mod job;
mod later;
mod limits;
mod link;
mod parking;
mod query;
mod replacement;
mod report;
mod staging;
pub mod subjects;
mod supervisor;
mod task;
pub mod wire;

pub use advert::*;
pub use api::*;
pub use batch::*;
pub use billing::*;
pub use client::*;
pub use event::*;
pub use ids::*;
pub use instruction::*;
pub use job::*;
pub use limits::*;
pub use link::*;
pub use parking::*;
pub use query::*;
pub use replacement::*;
pub use report::*;
pub use staging::*;
pub use supervisor::*;
pub use task::*;
