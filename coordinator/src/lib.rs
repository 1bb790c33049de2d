//! The scheduler, its store and its HTTP API.
