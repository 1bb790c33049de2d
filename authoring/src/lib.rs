//! Run specs, directives, prompts and workflows: everything that knows what a book is.
//!
//! Nothing here reads a file, a clock or the network.

mod workflow;

pub use workflow::*;
