//! What a review found and changed, in words.

use std::{fmt::Write, path::Path};

use serde_json::{Value, json};
use xsarena_authoring::review::{Change, Finding, Report};
use xsarena_project::text::{one_line, shell_word};
use xsarena_protocol::JobReport;

use super::{print, summary::counted};

/// A job as JSON, with the findings of its review if it has one.
pub(crate) fn with_job(status: &JobReport, review: Option<&Report>) -> Value {
    let mut job = json!(status);
    if let Some(Report { findings, passages, unchecked, unproven, .. }) = review {
        job["review"] = json!({
            "findings": findings,
            "passages": passages,
            "unchecked": unchecked,
            "unproven": unproven,
        });
    }
    job
}

/// Says how to take back the mends of a book that was written to `out`.
pub(crate) fn mention_undo(out: &Path) {
    let file = shell_word(out);
    print::hint(format!("`xsarena author undo {file}` takes the review's mends back"));
}

/// Each finding with its quotations and its mend, and then the count. `name` is the book's file.
pub(crate) fn describe(report: &Report, name: &str) -> String {
    let mut text = String::new();
    for finding in &report.findings {
        let Finding { line, quote, other_line, other_quote, explanation, .. } = finding;
        let state = if finding.mended { "mended" } else { "open" };
        let other = other_line.map_or("bible".into(), |line| line.to_string());
        let _ = writeln!(text, "{name}:{line}: {state}: {}: {explanation}", finding.relation());
        let _ = writeln!(text, "  {other}: “{}”\n  {line}: “{}”", tidy(other_quote), tidy(quote));
        for change in &finding.changes {
            let _ = writeln!(text, "  {}: {}", change.line, what_changed(change));
        }
    }
    text + &tally(report)
}

fn what_changed(change: &Change) -> String {
    match [&change.old, &change.new].map(|words| tidy(words)) {
        [old, new] if new.is_empty() => format!("cut “{old}”"),
        [old, new] if old.is_empty() => format!("added “{new}”"),
        [old, new] => format!("“{old}” → “{new}”"),
    }
}

/// Words cut from a text may hold one end of its emphasis.
fn tidy(words: &str) -> String {
    let is_unpaired = words.matches('*').count() % 2 == 1 && !words.contains(" * ");
    one_line(&if is_unpaired { words.replace('*', "") } else { words.into() })
}

fn tally(report: &Report) -> String {
    let found = report.findings.len();
    let mended = report.findings.iter().filter(|finding| finding.mended).count();
    let mut tally = match found {
        _ if report.is_blank() => "The review could not be made.".into(),
        0 => "The review found no fault.".into(),
        _ => format!(
            "The review found {}: {mended} mended, {} open.",
            counted(found, "fault"),
            found - mended
        ),
    };
    if report.unproven > 0 {
        let dropped = counted(report.unproven, "other finding");
        let _ = write!(tally, " Dropped for want of true quotations: {dropped}.");
    }
    tally
}
