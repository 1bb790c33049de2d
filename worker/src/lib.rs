//! Worker actors and model backends.
