//! Suggestions and renamings, in words.

use std::{fmt::Write, path::Path};

use console::style;
use xsarena_authoring::Occurrence;
use xsarena_project::{
    changes::{Difference, RenamedFile, SpanKind, Suggestion},
    text::{one_line, plain, shell_word},
};

use super::{print, summary::counted};

/// The characters that are shown on either side of a change.
const CONTEXT: usize = 60;

pub(crate) fn show_suggestions(file: &Path, suggestions: &[Suggestion]) {
    for Suggestion { id, note, version, outdated, changes, .. } in suggestions {
        let version = version.map(|number| format!(", version {number}")).unwrap_or_default();
        let state = if *outdated { " (outdated)" } else { "" };
        print::out(format!("suggestion {id}{version}{state}: {}", one_line(note)));
        for change in changes {
            print::styled(&format!("  line {}: {}\n", change.line, marked(change)));
        }
        print::out("");
    }
    let command = format!("xsarena author suggestions {}", shell_word(file));
    if let Some(Suggestion { id, .. }) = suggestions.first() {
        print::hint(format!(
            "`{command} --accept {id}` takes one, --reject drops one, and -o FILE.docx exports them"
        ));
    }
}

pub(crate) fn mention_undo(file: &Path) {
    print::hint(format!("`xsarena author undo {}` takes it back", shell_word(file)));
}

/// Each place as a compiler would name it.
pub(crate) fn renamings(files: &[RenamedFile]) -> String {
    let mut text = String::new();
    for RenamedFile { path, places, skipped, .. } in files {
        let name = path.display();
        for Occurrence { line, old, new, excerpt, doubtful, .. } in places {
            let doubt = if *doubtful { " (check)" } else { "" };
            let (old, new) = (one_line(old), one_line(new));
            let _ = writeln!(text, "{name}:{line}: {old} → {new}{doubt}: {excerpt}");
        }
        for Occurrence { line, excerpt, .. } in skipped {
            let _ = writeln!(text, "{name}:{line}: left as it is: {excerpt}");
        }
    }
    text
}

/// As in "12 places in book.md, 1 place in book.bible.md". `book` is where the first file went.
pub(crate) fn tally(files: &[RenamedFile], book: &Path) -> String {
    let mut counts = Vec::new();
    for (at, file) in files.iter().enumerate().filter(|(_, file)| !file.places.is_empty()) {
        let path = if at == 0 { book } else { file.path.as_path() };
        counts.push(format!("{} in {}", counted(file.places.len(), "place"), path.display()));
    }
    counts.join(", ")
}

/// As `git diff --word-diff` has it.
fn marked(change: &Difference) -> String {
    let mut line = String::new();
    for (at, span) in change.spans.iter().enumerate() {
        let text = plain(&span.text);
        let _ = match span.kind {
            SpanKind::Removed => write!(line, "{}", style(format!("[-{text}-]")).red()),
            SpanKind::Added => write!(line, "{}", style(format!("{{+{text}+}}")).green()),
            SpanKind::Same => write!(line, "{}", near(&text, at > 0, at + 1 < change.spans.len())),
        };
    }
    line.trim_end().replace('\n', "\n    ")
}

/// As much of unchanged `text` as shows where the change before it, and the one after it, are.
fn near(text: &str, follows_change: bool, precedes_change: bool) -> String {
    let mut starts = text.char_indices().map(|(at, _)| at);
    let Some((head, tail)) = starts.nth(CONTEXT).zip(starts.nth_back(CONTEXT)) else {
        return text.into();
    };
    let (head, tail) = (&text[..head], &text[tail..]);
    let head = head.rsplit_once(' ').map_or(head, |(words, _)| words);
    let tail = tail.split_once(' ').map_or(tail, |(_, words)| words);
    match (follows_change, precedes_change) {
        (true, true) => format!("{head} … {tail}"),
        (true, false) => format!("{head} …"),
        (false, _) => format!("… {tail}"),
    }
}
