//! Names and short texts: cleaning them, and finding the one that was meant.

use std::{borrow::Cow, ffi::OsStr};

use xsarena_prose::Document;
use xsarena_protocol::controls::{reorders, steers};

use crate::error::Error;

/// Leaves room in a 255-byte file name for what recipes and drafts add around it.
pub const SLUG_BYTES: usize = 100;

/// Text with no control characters but line breaks and tabs, so that it cannot steer a terminal.
pub fn plain(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| steers(c) && c != '\n' && c != '\t';
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.replace("\r\n", "\n").replace(reorders, "").replace(is_unsafe, "\u{fffd}").into()
}

pub fn one_line(text: &str) -> String {
    plain(&xsarena_prose::one_line(text)).into_owned()
}

/// Quoted where need be, for a command that a shell will read.
pub fn shell_word(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    let is_plain = |c: char| c.is_alphanumeric() || "-_=./,:".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The known name that `name` is most likely a typo of.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    known
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&name, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// The error for a `name` that is no `what`, with the nearest one and the full list.
pub(crate) fn unknown_name<'a>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Error {
    let known: Vec<_> = known.into_iter().collect();
    let error = Error::usage(format!("there is no {what} named `{name}`"));
    let choices = known.join(", ");
    match nearest(name, known) {
        Some(nearest) => error.hint(format!("did you mean `{nearest}`? The choices are {choices}")),
        None if choices.is_empty() => error.hint(format!("this project has no {what} yet")),
        None => error.hint(format!("the choices are {choices}")),
    }
}

pub(crate) fn without_front_matter(text: &str) -> &str {
    let front_matter = text.starts_with(['-', '+']).then(|| Document::parse(text).front_matter);
    &text[front_matter.flatten().map_or(0, |range| range.end)..]
}
