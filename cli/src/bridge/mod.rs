//! The bridge node and its commands.
//!
//! - `service` runs a node, by itself or inside a run, on the `options` that the project gives.
//! - `commands` reach a running node through `client`.

mod client;
mod commands;
mod options;
mod service;

pub(crate) use self::{
    commands::{Ids, OpsCommand},
    service::{Host, Program, Serve, host},
};
