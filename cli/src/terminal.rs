//! Printing. Results go to stdout, and everything else to stderr.

use std::{borrow::Cow, fmt::Display, io::Write};

use console::{measure_text_width, style};
use serde::Serialize;

use crate::error::Error;

/// Prints a line of results. A closed pipe, as after `| head`, is not an error.
pub(crate) fn out(line: impl Display) {
    let _ = writeln!(std::io::stdout().lock(), "{}", plain(&line.to_string()));
}

/// Prints a document exactly as it is, unless it goes to a terminal.
pub(crate) fn document(text: &str) {
    let text = if console::user_attended() { plain(text) } else { text.into() };
    let _ = std::io::stdout().lock().write_all(text.as_bytes());
}

pub(crate) fn json(value: &impl Serialize) {
    let text = serde_json::to_string_pretty(value).expect("results are plain data");
    let _ = writeln!(std::io::stdout().lock(), "{text}");
}

/// Prints rows as columns, the first row being the header.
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

/// Text with no control characters but line breaks and tabs, so that it cannot steer a terminal.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() && c != '\n' && c != '\t';
    if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() }
}

pub(crate) fn one_line(text: &str) -> String {
    plain(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// The known name that `name` is most likely a typo of.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    known
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&name, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

fn labelled(label: console::StyledObject<&str>, message: impl Display) {
    to_stderr(format!("{} {}\n", label.bold().for_stderr(), plain(&message.to_string())));
}

/// One write for each line, since stderr is not buffered.
fn to_stderr(line: String) {
    let _ = std::io::stderr().write_all(line.as_bytes());
}
