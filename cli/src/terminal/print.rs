//! Printing. Results go to stdout, and everything else to stderr.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
};

use console::{measure_text_width, style};
use serde::Serialize;
use xsarena_project::{
    Error, Notice,
    settings::Findings,
    text::{one_line, plain},
};
use xsarena_protocol::controls::escaped_in_json;

/// Prints a line of results. A closed pipe, as after `| head`, is not an error.
pub(crate) fn out(line: impl Display) {
    let _ = writeln!(io::stdout().lock(), "{}", plain(&line.to_string()));
}

/// Prints a document exactly as it is, unless it goes to a terminal.
pub(crate) fn document(text: &str) {
    let text = if console::user_attended() { plain(text) } else { text.into() };
    let _ = io::stdout().lock().write_all(text.as_bytes());
}

/// Prints text with colours, whose words have each been through [`plain`].
pub(super) fn styled(text: &str) {
    let _ = io::stdout().lock().write_all(text.as_bytes());
}

pub(crate) fn json(value: &impl Serialize) {
    let text = serde_json::to_string_pretty(value).expect("results are plain data");
    let _ = writeln!(io::stdout().lock(), "{}", escaped_in_json(text));
}

pub(crate) fn headed_table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
    let mut all = vec![header.iter().map(|&name| name.into()).collect()];
    all.extend(rows);
    table(&all);
}

/// Prints rows as columns.
pub(crate) fn table(rows: &[Vec<String>]) {
    let rows: Vec<Vec<_>> =
        rows.iter().map(|row| row.iter().map(|cell| one_line(cell)).collect()).collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| measure_text_width(cell)).max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    for row in &rows {
        let cells = row.iter().zip(&widths);
        let padded: Vec<_> = cells
            .map(|(cell, &width)| console::pad_str(cell, width, console::Alignment::Left, None))
            .collect();
        out(padded.join("  ").trim_end());
    }
}

/// Prints a line of progress.
pub(crate) fn note(line: impl Display) {
    to_stderr(format!("{}\n", plain(&line.to_string())));
}

pub(crate) fn warn(message: impl Display) {
    labelled(style("warning:").yellow(), message);
}

pub(crate) fn hint(message: impl Display) {
    labelled(style("hint:").cyan(), message);
}

pub(crate) fn report(error: &Error) {
    labelled(style("error:").red(), error);
    if let Some(next) = &error.hint {
        hint(next);
    }
}

pub(crate) fn findings(findings: &Findings) {
    findings.warnings.iter().for_each(warn);
    findings.errors.iter().for_each(report);
}

/// Prints what a project has to say while it works.
pub(crate) fn notice(notice: Notice, message: &str) {
    if notice == Notice::Warning { warn(message) } else { note(message) }
}

/// Asks on stderr, and returns the answer trimmed and in lower case; `None` at the end of input.
pub(crate) fn prompt(question: &str) -> Option<String> {
    let _ = io::stderr().write_all(question.as_bytes());
    let mut line = String::new();
    let answered = matches!(io::stdin().read_line(&mut line), Ok(1..));
    if !answered || !io::stdin().is_terminal() {
        note("");
    }
    answered.then(|| line.trim().to_lowercase())
}

fn labelled(label: console::StyledObject<&str>, message: impl Display) {
    to_stderr(format!("{} {}\n", label.bold().for_stderr(), plain(&message.to_string())));
}

/// One write for each line, since stderr is not buffered.
fn to_stderr(line: String) {
    let _ = io::stderr().write_all(line.as_bytes());
}
