//! Habits that tire a reader.

use super::{Book, Finding, excerpt, phrases, sorted};
use crate::{sentences, word_count, words, words::is_unspaced};

const LONGEST_SENTENCE: usize = 50;
const LONGEST_PARAGRAPH: usize = 300;
const SAME_OPENINGS: usize = 4;
const MOST_FILLERS_IN_A_PARAGRAPH: usize = 3;
/// Doubled on purpose: "had had", "die die", "nous nous".
const MAY_DOUBLE: [&str; 13] =
    ["had", "that", "die", "das", "der", "sie", "nous", "vous", "dat", "no", "so", "very", "her"];

impl Book<'_> {
    /// Padding, clichés, doubled words, long sentences and paragraphs, and skipped heading levels.
    /// A block quotation is someone else's style, and is left alone.
    pub fn style(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (list, what) in [("padding", "adds nothing"), ("cliche", "is a stock phrase")] {
            for found in phrases::find(list, &self.checked) {
                if !self.paragraphs[self.paragraph_at(found.start)].in_quote {
                    let message = format!("{} {what}", excerpt(&self.prose[found.clone()]));
                    findings.push(Finding::new(self.line(found.start), list, message));
                }
            }
        }
        let fillers = phrases::Phrases::list(&format!("filler {}", self.language));
        for (paragraph, &start) in self.paragraphs.iter().zip(&self.starts) {
            if paragraph.in_quote {
                continue;
            }
            let text = &self.checked[start..start + paragraph.text.len()];
            let mut report = |at: usize, check, message: String| {
                findings.push(Finding::new(self.line(start + at), check, message));
            };
            let length = word_count(text);
            if length > self.scaled(LONGEST_PARAGRAPH) {
                report(0, "long-paragraph", format!("the paragraph has {length} words"));
            }
            let found: Vec<_> = fillers.iter().flat_map(|list| list.find(text)).collect();
            if found.len() > MOST_FILLERS_IN_A_PARAGRAPH.max(length / 40) {
                let listed: Vec<_> = found.iter().take(6).map(|at| &text[at.clone()]).collect();
                let message =
                    format!("{} fillers in one paragraph: {}", found.len(), listed.join(", "));
                report(found[0].start, "filler", message);
            }
            self.check_sentences(text, &paragraph.text, &mut report);
            self.check_doubles(text, &mut report);
        }
        for pair in self.document.headings.windows(2).filter(|p| p[1].level > p[0].level + 1) {
            let message =
                format!("a level {} heading follows level {}", pair[1].level, pair[0].level);
            findings.push(Finding::new(pair[1].line, "heading-level", message));
        }
        sorted(findings)
    }

    fn check_sentences(&self, text: &str, shown: &str, report: &mut Report) {
        // Thai and Lao do not mark the end of a sentence.
        if matches!(self.language.as_str(), "th" | "lo") {
            return;
        }
        let mut opening = "";
        let mut run = 0;
        for (at, sentence) in sentences(text) {
            let length = word_count(sentence);
            if length > self.scaled(LONGEST_SENTENCE) {
                let message = format!("the sentence has {length} words: {}", excerpt(&shown[at..]));
                report(at, "long-sentence", message);
            }
            let first = words(sentence).next().map_or("", |(_, word)| word);
            run = if first == opening { run + 1 } else { 1 };
            opening = first;
            if run == SAME_OPENINGS && !first.is_empty() {
                let message = format!("{run} sentences in a row start with “{first}”");
                report(at, "same-opening", message);
            }
        }
    }

    fn check_doubles(&self, text: &str, report: &mut Report) {
        let mut previous = "";
        let mut end = 0;
        for (at, word) in words(text) {
            let is_double = word.eq_ignore_ascii_case(previous)
                && word.starts_with(|c: char| c.is_lowercase() && !is_unspaced(c))
                && matches!(&text[end..at], " " | "\n");
            if is_double && !MAY_DOUBLE.contains(&word) {
                report(at, "doubled-word", format!("“{word}” is doubled"));
            }
            previous = word;
            end = at + word.len();
        }
    }
}

/// Takes an offset in the paragraph, the check and the message.
type Report<'r> = dyn FnMut(usize, &'static str, String) + 'r;
