//! What a check found.

use serde_json::json;

use super::{document::Place, keys};
use crate::{
    context::Context,
    error::{Error, Exit},
    terminal,
};

/// What was wrong with some sources. Everything that was right still counts.
#[derive(Debug, Clone, Default)]
pub(crate) struct Findings {
    pub errors: Vec<Error>,
    pub warnings: Vec<String>,
    /// The settings that have no meaning here, each with the file and line that gives it.
    pub unknown: Vec<(keys::Path, Place)>,
}

impl Findings {
    /// Prints them as the result of checking `what`. Only errors fail the check.
    pub fn report(&self, context: &Context, what: &str) -> Exit {
        let Self { errors, warnings, .. } = self;
        if context.global.json {
            let errors: Vec<_> =
                errors.iter().map(|it| json!({"message": it.message, "hint": it.hint})).collect();
            terminal::json(
                &json!({"ok": errors.is_empty(), "errors": errors, "warnings": warnings}),
            );
        } else {
            self.print();
            let count =
                |n: usize, noun: &str| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
            terminal::out(match (errors.len(), warnings.len()) {
                (0, 0) => format!("{what}: ok"),
                (errors, warnings) => {
                    format!("{what}: {}, {}", count(errors, "error"), count(warnings, "warning"))
                }
            });
        }
        if errors.is_empty() { Exit::Done } else { Exit::Failed }
    }

    pub fn print(&self) {
        self.warnings.iter().for_each(terminal::warn);
        self.errors.iter().for_each(terminal::report);
    }
}
