//! Parses, measures and publishes Markdown.
