//! Messages, subjects and the links that carry them.
