//! The seams that show in a book that was written in pieces.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::{Book, Finding, excerpt, phrases, sorted};
use crate::{
    Block, BlockKind, Heading, Label, Unit, document::Lines, sentences::is_stop, word_count,
    words::is_unspaced,
};

impl Book<'_> {
    /// Repeats, restarts, early endings, cut-off sections, leftover markers and mixed spellings.
    pub fn continuity(&self) -> Vec<Finding> {
        let mut findings: Vec<_> = self.repeats().iter().map(|repeat| repeat.finding()).collect();
        self.misplaced_phrases(&mut findings);
        self.repeated_headings(&mut findings);
        self.skipped_numbers(&mut findings);
        self.cut_offs(&mut findings);
        self.markers(&mut findings);
        findings.extend(self.mixed_spellings());
        sorted(findings)
    }

    fn misplaced_phrases(&self, findings: &mut Vec<Finding>) {
        let (opening_end, closing_start) = self.opening_and_closing();
        let mut report = |list, check, what: &str, misplaced: &dyn Fn(usize) -> bool| {
            for found in phrases::find(list, &self.checked) {
                let paragraph = &self.paragraphs[self.paragraph_at(found.start)];
                let is_speech = self.checked[..found.start].ends_with(['"', '“', '„', '«']);
                if !paragraph.in_quote && !is_speech && misplaced(paragraph.range.start) {
                    let message = format!("{what}: {}", excerpt(&self.prose[found.clone()]));
                    findings.push(Finding::new(self.line(found.start), check, message));
                }
            }
        };
        report("restart", "restart", "the book starts again", &|at| at >= opening_end);
        report("farewell", "wrap-up", "the book wraps up early", &|at| at < closing_start);
        report("summing-up", "wrap-up", "the chapter wraps up early", &|at| {
            let chapters = &self.document.chapters;
            let chapter = chapters.get(chapters.partition_point(|chapter| chapter.range.end <= at));
            let last = chapter.filter(|c| c.range.contains(&at)).and_then(|c| c.sections.last());
            at < last.map_or(closing_start, |section| section.range.start)
        });
        report("chat", "marker", "a chat reply is left in the text", &|_| true);
    }

    /// The offsets up to which a book may greet its reader, and from which it may take its leave.
    fn opening_and_closing(&self) -> (usize, usize) {
        static NAMES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            [
                "pr[eé]face|foreword|intro|prolog|vorwort|einleitung",
                "conclu|epilog|afterword|nachwort|schluss",
                "append|glossar|^index$|^references$|further reading|acknowledg|anhang|annexe",
            ]
            .map(|names| Regex::new(&format!("(?i){names}")).unwrap())
        });
        let [openers, closers, back_matter] = &*NAMES;
        let length = self.document.text.len();
        let chapters = &self.document.chapters;
        let parts: Vec<(&Heading, _)> = match &chapters[..] {
            [_] => self.document.sections().map(|part| (&part.heading, &part.range)).collect(),
            _ => chapters.iter().map(|chapter| (&chapter.heading, &chapter.range)).collect(),
        };
        if parts.len() < 2 {
            return (length / 4, length / 2);
        }
        let named = |names: &Regex, index: usize| names.is_match(&parts[index].0.text);
        let first = (0..parts.len()).take_while(|&index| named(openers, index)).last().unwrap_or(0);
        let end = (parts.len() / 2..parts.len()).find(|&index| named(back_matter, index));
        let end = end.unwrap_or(parts.len());
        let last = (0..end).rev().take_while(|&index| named(closers, index)).last();
        let last = last.unwrap_or(end - 1);
        (parts[first].1.end, parts[last].1.start)
    }

    /// How many parts have begun above `heading`.
    fn part_of(&self, heading: &Heading) -> usize {
        self.parts.partition_point(|&start| start < heading.range.start)
    }

    fn repeated_headings(&self, findings: &mut Vec<Finding>) {
        let mut compare = |siblings: Vec<&Heading>| {
            let mut seen = HashMap::default();
            for heading in siblings {
                let name = (self.part_of(heading), heading.text.to_lowercase());
                let first = *seen.entry(name).or_insert(heading.line);
                if first != heading.line {
                    let message =
                        format!("the heading {} is on line {first} too", excerpt(&heading.text));
                    findings.push(Finding::new(heading.line, "restart", message));
                }
            }
        };
        compare(self.document.chapters.iter().map(|chapter| &chapter.heading).collect());
        for chapter in &self.document.chapters {
            compare(chapter.sections.iter().map(|section| &section.heading).collect());
        }
    }

    fn skipped_numbers(&self, findings: &mut Vec<Finding>) {
        let mut previous: Option<(u32, usize)> = None;
        for heading in self.document.chapters.iter().map(|chapter| &chapter.heading) {
            let Some(Label { unit: Some(Unit::Chapter), number, .. }) = Label::parse(&heading.text)
            else {
                continue;
            };
            let part = self.part_of(heading);
            if let Some((last_number, last_part)) = previous {
                let counts_anew = number == 1 && part != last_part;
                if number != last_number + 1 && !counts_anew {
                    let message = format!("chapter {number} follows chapter {last_number}");
                    findings.push(Finding::new(heading.line, "numbering", message));
                }
            }
            previous = Some((number, part));
        }
    }

    fn cut_offs(&self, findings: &mut Vec<Finding>) {
        let document = &self.document;
        let is_content = |block: &&Block| {
            !matches!(block.kind, BlockKind::Footnote | BlockKind::Rule | BlockKind::Html)
                && MARKER.find(&document.text[block.range.clone()]).is_none_or(|m| m.start() > 0)
        };
        for (index, stretch) in self.stretches().enumerate() {
            let heading = index.checked_sub(1).map(|index| &document.headings[index]);
            let next = document.headings.get(index);
            let leads_in = heading.zip(next).is_some_and(|(this, next)| {
                next.level > this.level || self.parts.binary_search(&this.range.start).is_ok()
            });
            // A title page's lines, such as the author's name, are not sentences.
            if next.is_some() && (heading.is_none() || heading == document.title.as_ref()) {
                continue;
            }
            let at = |offset| document.blocks.partition_point(|block| block.range.start < offset);
            let blocks = &document.blocks[at(stretch.start)..at(stretch.end)];
            let Some(last) = blocks.iter().rfind(is_content) else { continue };
            let text = document.text[last.range.clone()].trim();
            let message = match last.kind {
                BlockKind::Heading if !leads_in && blocks.len() == 1 => {
                    "the section is empty".into()
                }
                BlockKind::Code if is_unclosed(text) => "the code block is never closed".into(),
                BlockKind::Paragraph => {
                    let prose = self.prose[self.prose_range(last.range.clone())].trim_end();
                    if !breaks_off(text, prose, leads_in) {
                        continue;
                    }
                    let tail = &prose[prose.ceil_char_boundary(prose.len().saturating_sub(48))..];
                    let whole = tail.split_once(' ').filter(|_| tail.len() < prose.len());
                    let tail = whole.map_or(tail, |(_, whole)| whole);
                    format!("the section breaks off at {}", excerpt(tail))
                }
                _ => continue,
            };
            let inner = if last.kind == BlockKind::Paragraph { text.lines().count() } else { 1 };
            findings.push(Finding::new(last.line + inner.max(1) - 1, "cut-off", message));
        }
    }

    fn markers(&self, findings: &mut Vec<Finding>) {
        let text = self.document.text;
        let mut lines = Lines::new(text);
        for found in MARKER.find_iter(text) {
            let at = found.end() - found.as_str().trim_start().len();
            let before = text[..at].bytes().rev().take(400).take_while(|&byte| byte != b'\n');
            let in_code_span = before.filter(|&byte| byte == b'`').count() % 2 == 1;
            if !in_code_span && !self.document.in_code(at) {
                let message = format!("a marker is left in the text: {}", excerpt(found.as_str()));
                findings.push(Finding::new(lines.at(at), "marker", message));
            }
        }
        findings.extend(self.undefined_notes());
    }

    /// The parser leaves a footnote mark that has no definition in the text.
    pub(super) fn undefined_notes(&self) -> Vec<Finding> {
        static MARK: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\[\^[^\]\s]{1,40}\]").unwrap());
        let finding = |mark: regex::Match| {
            let message = format!("the footnote {} is not defined", mark.as_str());
            Finding::new(self.line(mark.start()), "footnote", message)
        };
        MARK.find_iter(&self.checked).map(finding).collect()
    }
}

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"^[ *_>]*(NEXT|TODO|FIXME|TBD)[*_]*:.*",
        r"^(<<<<<<<|>>>>>>>) .+",
        r"</?(think|thinking|reasoning)>|<\|[a-z_]+\|>|\[/?INST\]",
        r"\[(END|NEXT|TODO|TBD|TK|CONTINUED?)([ :][^\]\n]{0,80})?\]",
        r"\[(?i:insert |placeholder|citation needed|to be continued|continued? in )[^\]\n]{0,80}\]",
        r"\{subject\}|[Ll]orem ipsum dolor",
    ];
    Regex::new(&format!("(?m){}", patterns.join("|"))).unwrap()
});

fn is_unclosed(code: &str) -> bool {
    let fence = ["```", "~~~"].into_iter().find(|fence| code.starts_with(fence));
    let last = code.lines().skip(1).last().unwrap_or_default().trim();
    fence.is_some_and(|fence| !last.starts_with(fence) || !last.ends_with(fence))
}

/// Whether a paragraph, given as Markdown and as prose, stops in the middle of a sentence.
fn breaks_off(markdown: &str, prose: &str, leads_in: bool) -> bool {
    let is_display = markdown.ends_with(['*', '_', ')', '>', '$', '`', ']'])
        || ["—", "Figure ", "Table ", "Listing ", "Source:"].iter().any(|s| prose.starts_with(s));
    let ends_in_address = prose.rsplit(' ').next().is_some_and(|word| word.contains("://"));
    let Some(last) = prose.chars().next_back() else { return false };
    // Thai and Lao have no full stop.
    let needs_stop = !(is_unspaced(last) && last < '\u{1000}');
    let open = last.is_alphanumeric() && needs_stop || ",;-(、，".contains(last);
    let promises_more = matches!(last, ':' | '：') && !leads_in;
    let is_prose = word_count(prose) >= 4 || prose.contains(is_stop);
    is_prose && !is_display && !ends_in_address && (open || promises_more)
}
