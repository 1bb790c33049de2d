//! From the `[S2]` that a model writes to a footnote that names a file and a place.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use xsarena_prose::{one_line, sentences};

use super::{ending, references};
use crate::{
    Library,
    text::{Fence, lines, placed_lines},
};

/// A shorter sentence may be in a source by chance.
const MIN_COPIED_BYTES: usize = 40;

/// Code and formulas come first, so that nothing inside them matches. A bare `[2]` counts only after
/// a space or punctuation, since `row[2]` is an index, and not before `(`, where it is a link.
static CITATION: LazyLock<Regex> = LazyLock::new(|| {
    let labelled = r"(?:S|Source ?)[0-9]+(?: ?[,;] ?(?:S|Source ?)?[0-9]+)*";
    let pattern = format!(
        r"`[^`]*`|\$[^\s$](?:[^$]*[^\s$])?\$(?-u:\B)|(?<mark> ?(?:\[\^?{labelled}\]|\({labelled}\)|\[\^[^\]\s]+\])|\B ?\[[0-9]+\]| \[[0-9]+\])(?<link>\()?"
    );
    Regex::new(&pattern).unwrap()
});
/// A line that starts with a label, as an entry in a list of references does.
static ENTRY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*(?:[-*] )?\[(?:(?<note>\^[^\]]+\]:)|S?[0-9]+\]:?)").unwrap());

pub(super) struct Resolved {
    pub text: String,
    pub flags: Vec<String>,
}

/// Turns citations of the `given` passages into footnote marks of section `label`, and removes the
/// others. A list of references of the model's own is dropped, and any other reference is flagged
/// unless a source has it.
pub(super) fn resolve(text: &str, label: usize, given: usize, sources: &Library) -> Resolved {
    let (text, glossary) = ending::split_glossary(text);
    let (text, mut list) = references::split_list(text);
    let mut removed = Vec::new();
    let mut fence = Fence::default();
    let mut resolved = String::with_capacity(text.len());
    let last_prose = text.len() - own_entries(text).len();
    for (at, line) in placed_lines(text) {
        let is_in_last_list = at >= last_prose && last_prose > 0;
        let entry = ENTRY.captures(line);
        if fence.is_code(line) {
            resolved.push_str(line);
        } else if entry
            .as_ref()
            .is_some_and(|entry| is_in_last_list || entry.name("note").is_some())
        {
            list.push(line);
            continue;
        } else {
            let line = cited(line, label, given, &mut removed);
            // A mark before a colon would be read as a footnote's text.
            resolved.push_str(&match entry {
                Some(_) => line.trim_start().replacen("]:", "]", 1),
                None => line,
            });
        }
        resolved.push('\n');
    }
    let text = resolved.trim().to_owned() + &cited(glossary, label, given, &mut removed);
    let mut flags = Vec::new();
    if !removed.is_empty() {
        let removed = removed.join(" ");
        flags.push(format!("citations of no passage that was given were removed: {removed}"));
    }
    flags.extend(references::unfounded(&text, &list, sources));
    Resolved { text, flags }
}

/// The lines at the end that are all entries, and none a sentence about one.
fn own_entries(text: &str) -> &str {
    let is_entry = |line: &str| {
        ENTRY.find(line).is_some_and(|label| !references::is_sentence(&line[label.end()..]))
    };
    let listed = text.rsplit('\n').take_while(|line| line.trim().is_empty() || is_entry(line));
    let length: usize = listed.map(|line| line.len() + 1).sum();
    &text[text.len().saturating_sub(length)..]
}

fn cited(text: &str, label: usize, given: usize, removed: &mut Vec<String>) -> String {
    let cite = |found: &Captures| match found.name("mark").filter(|_| found.name("link").is_none())
    {
        Some(mark) => marks(mark.as_str().trim(), label, given, removed),
        None => found[0].to_owned(),
    };
    CITATION.replace_all(text, cite).into_owned()
}

/// Cites the passage that a sentence was copied from, where the model did not.
pub(super) fn attribute(text: &str, label: usize, passages: &[usize], sources: &Library) -> String {
    let given: Vec<_> = passages.iter().map(|&passage| one_line(sources.text(passage))).collect();
    let mut fence = Fence::default();
    let attributed = |line: &str| {
        let mut cited = line.to_owned();
        if fence.is_code(line) || line.contains("[^") {
            return cited;
        }
        for (at, sentence) in
            sentences(line).filter(|(_, sentence)| sentence.len() >= MIN_COPIED_BYTES)
        {
            if let Some(source) = given.iter().position(|passage| passage.contains(sentence)) {
                let end = at + sentence.len() + cited.len() - line.len();
                cited.insert_str(end, &format!("[^s{label}-{}]", source + 1));
            }
        }
        cited
    };
    lines(text).map(attributed).collect::<Vec<_>>().join("\n")
}

/// The definitions of the marks in `text`.
pub(super) fn footnotes(text: &str, label: usize, passages: &[usize], sources: &Library) -> String {
    let notes = (1..).zip(passages).filter_map(|(number, &passage)| {
        let mark = format!("[^s{label}-{number}]");
        text.contains(&mark).then(|| format!("{mark}: {}", sources.citation(passage)))
    });
    notes.collect::<Vec<_>>().join("\n")
}

/// A section's text with its citations as the model wrote them.
pub(super) fn as_given(text: &str, label: usize) -> String {
    text.replace(&format!("[^s{label}-"), " [S")
}

fn marks(citation: &str, label: usize, given: usize, removed: &mut Vec<String>) -> String {
    let mut marks = String::new();
    for part in citation.trim_matches(['[', ']', '(', ')', '^']).split([',', ';']) {
        let number = part.trim().trim_start_matches("Source").trim_start_matches(['S', ' ']);
        // `[^1]` is the model's own footnote, whose text was never a passage.
        let is_own = citation.starts_with("[^") && !citation.starts_with("[^S");
        match number.parse::<usize>() {
            Ok(number) if (1..=given).contains(&number) && !is_own => {
                marks.push_str(&format!("[^s{label}-{number}]"));
            }
            _ => removed.push(format!("[{}]", part.trim())),
        }
    }
    marks
}
