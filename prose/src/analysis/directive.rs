//! Faults in the instructions that a model is given.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::{Book, Finding, excerpt, phrases, sorted};
use crate::{sentences, word_count, words};

/// A directive is sent, and paid for, with every call.
const LONGEST: usize = 1500;

/// Unknown placeholders, rules that repeat or contradict each other, vague wording, and overlays
/// that are empty or defined twice.
pub fn lint_directive(text: &str) -> Vec<Finding> {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[${]?\{ ?[A-Za-z_]+ ?\}\}?").unwrap());
    let book = Book::new(text);
    let overlays = overlays(text);
    let mut findings = Vec::new();
    // Doubled braces belong to a prompt template.
    let unknown =
        |found: &regex::Match| found.as_str() != "{subject}" && !found.as_str().starts_with("{{");
    for found in PLACEHOLDER.find_iter(&book.checked).filter(unknown) {
        let message = format!("{} is never filled in; only {{subject}} is", found.as_str());
        findings.push(Finding::new(book.line(found.start()), "placeholder", message));
    }
    for found in phrases::find("vague", &book.checked) {
        let message = format!("{} leaves the model to guess", excerpt(&book.prose[found.clone()]));
        findings.push(Finding::new(book.line(found.start), "vague", message));
    }
    let mut names = HashMap::default();
    for overlay in &overlays {
        let line = overlay.line;
        let name = overlay.name;
        let first = name.map_or(line, |name| *names.entry(name).or_insert(line));
        let subject = name.map_or("the directive".into(), |name| format!("the overlay {name}"));
        if first != line {
            let message = format!("{subject} is on line {first} too");
            findings.push(Finding::new(line, "overlay", message));
        } else if overlay.words == 0 && name.is_some() {
            findings.push(Finding::new(line, "overlay", format!("{subject} is empty")));
        } else if overlay.words > LONGEST {
            let message =
                format!("{subject} has {} words, which every call pays for", overlay.words);
            findings.push(Finding::new(line, "length", message));
        }
    }
    findings.extend(clashing_rules(&book, &overlays));
    sorted(findings)
}

/// One `OVERLAY: name` section of a pack, or the text before the first.
struct Overlay<'t> {
    name: Option<&'t str>,
    line: usize,
    words: usize,
}

fn overlays(text: &str) -> Vec<Overlay<'_>> {
    let mut overlays = vec![Overlay { name: None, line: 1, words: 0 }];
    for (content, line) in text.lines().zip(1..) {
        match content.trim_start_matches(['#', '*', ' ']).strip_prefix("OVERLAY:") {
            Some(name) => {
                let name = Some(name.trim_matches(['*', ' ']));
                overlays.push(Overlay { name, line, words: 0 });
            }
            None => overlays.last_mut().expect("never empty").words += word_count(content),
        }
    }
    overlays
}

/// Two rules are about the same thing if they differ only in words such as "always" and "never".
fn clashing_rules(book: &Book, overlays: &[Overlay]) -> Vec<Finding> {
    const NEGATIONS: [&str; 12] = [
        "never", "not", "no", "don't", "avoid", "nie", "niemals", "nicht", "keine", "nunca",
        "jamais", "pas",
    ];
    const IDLE: [&str; 14] = [
        "always", "do", "use", "using", "include", "must", "should", "you", "please", "any",
        "immer", "siempre", "toujours", "ne",
    ];
    let mut rules = HashMap::default();
    let mut findings = Vec::new();
    for (at, rule) in sentences(&book.prose).filter(|(_, rule)| !rule.starts_with("OVERLAY:")) {
        let all: Vec<_> =
            words(rule).map(|(_, word)| word.to_lowercase().replace('’', "'")).collect();
        let forbids = all.iter().any(|word| NEGATIONS.contains(&word.as_str()));
        let is_subject = |word: &&str| !NEGATIONS.contains(word) && !IDLE.contains(word);
        let subject: Vec<_> = all.iter().map(String::as_str).filter(is_subject).collect();
        if all.len() < 2 || subject.is_empty() || rule.ends_with(':') {
            continue;
        }
        let line = book.line(at);
        let overlay = overlays.partition_point(|overlay| overlay.line <= line);
        if let Some((earlier, forbade)) =
            rules.insert((overlay, subject.join(" ")), (line, forbids))
        {
            let (check, verb) = if forbade == forbids {
                ("repeat", "repeats")
            } else {
                ("conflict", "contradicts")
            };
            let message = format!("{} {verb} line {earlier}", excerpt(rule));
            findings.push(Finding::new(line, check, message));
        }
    }
    findings
}
