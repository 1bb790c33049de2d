//! The long-lived processes.
