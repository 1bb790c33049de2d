//! utilities
