//! The terminal: `print` writes to it, `progress` and `summary` show a job, and `logs` a service.
//! `review` words a review's findings, `changes` suggestions and renamings, and `signals`
//! are how the user interrupts.

pub(crate) mod changes;
mod logs;
pub(crate) mod members;
mod print;
mod progress;
pub(crate) mod review;
mod signals;
pub(crate) mod summary;

pub(crate) use self::{
    logs::{print_panics_plainly, start_logs, start_warnings},
    print::{
        document, findings, headed_table, hint, json, note, notice, out, prompt, report, table,
        warn,
    },
    progress::Progress,
    signals::Signals,
    summary::{count, counted, duration, plural},
};
