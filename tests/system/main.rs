//! Whole-system tests through the real binaries, linked as one program.

mod analyze;
mod bridge;
mod configuration;
mod console;
mod dev;
mod editing;
mod fleet;
mod publishing;
mod study;
mod support;
mod utilities;
