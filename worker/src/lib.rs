//! Worker actors and model backends.

mod backends;
mod check;
mod config;

pub use check::{CheckError, Problem, check};
pub use config::{ApiKey, BackendConfig, Simulation, WorkerConfig};
