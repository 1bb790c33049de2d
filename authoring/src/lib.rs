//! Run specs, directives, prompts and workflows.
