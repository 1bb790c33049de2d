//! The islands within paragraphs.

use std::ops::Range;

use xsarena_prose::is_unspaced;

use super::{
    Attributes, Cluster, Fault, Inline, Island, Mark,
    blocks::is_false_definition,
    line_end, margin,
    maths::{self, Found},
    survey::{Survey, holding},
};

const LONGEST_ARGUMENT: usize = 500;

/// `wholes`, with those that stand between them.
pub(super) fn islands(
    text: &str,
    wholes: Vec<Island>,
    survey: &Survey,
    faults: &mut Vec<Fault>,
) -> Vec<Island> {
    let mut scanner = Scanner {
        survey,
        faults,
        islands: Vec::new(),
        brackets: Vec::new(),
        has_round_brackets: maths::has_round_brackets(text, survey),
    };
    let mut start = survey.start;
    for whole in wholes {
        scanner.scan(&text[..whole.range.start], start);
        start = whole.range.end;
        scanner.islands.push(whole);
    }
    scanner.scan(text, start);
    scanner.islands
}

/// Chinese, Japanese and Korean letters, and their punctuation.
pub(crate) fn is_east_asian(c: char) -> bool {
    is_unspaced(c) && c >= '\u{3000}'
        || matches!(c, '\u{3001}'..='\u{30ff}' | '\u{ac00}'..='\u{d7af}' | '\u{ff01}'..='\u{ff65}')
}

struct Scanner<'a> {
    survey: &'a Survey,
    faults: &'a mut Vec<Fault>,
    islands: Vec<Island>,
    /// The square brackets that are open, and are no link's.
    brackets: Vec<usize>,
    has_round_brackets: bool,
}

impl Scanner<'_> {
    /// Each of the methods that it calls gives the offset at which to go on.
    fn scan(&mut self, text: &str, mut at: usize) {
        let is_sign = |byte: &u8| {
            matches!(byte, b'\\' | b'$' | b'[' | b']' | b'{' | b'@' | b'*' | b'~' | b':' | b'`')
        };
        self.brackets.clear();
        while let Some(gap) = text.as_bytes().get(at..).and_then(|it| it.iter().position(is_sign)) {
            at += gap;
            if let Some(verbatim) = self.survey.verbatim_at(at) {
                at = verbatim.end;
                continue;
            }
            at = match text.as_bytes()[at] {
                b'\\' => self.backslash(text, at),
                b'$' => self.dollar(text, at),
                b'[' => self.open(text, at),
                b']' => self.close(text, at),
                b'{' => self.brace(text, at),
                b'`' => self.backtick(text, at),
                b'@' => {
                    let cluster = Cluster::in_sentence(text, at);
                    self.add(at, cluster.map(|(cluster, end)| (Inline::Citation(cluster), end)))
                }
                b':' if is_false_definition(text, at) => self.push(at..at + 1, Mark::Letter),
                b':' => at + 1,
                _ => self.emphasis(text, at),
            };
        }
    }

    fn add(&mut self, start: usize, found: Found) -> usize {
        found.map_or(start + 1, |(inline, end)| self.push(start..end, Mark::Inline(inline)))
    }

    /// It swallows those that were found inside it.
    fn push(&mut self, range: Range<usize>, mark: Mark) -> usize {
        while self.islands.pop_if(|inner| inner.range.start >= range.start).is_some() {}
        let end = range.end;
        if self.islands.last().is_none_or(|last| last.range.end <= range.start) {
            self.islands.push(Island { range, mark });
        }
        end
    }

    fn backslash(&mut self, text: &str, at: usize) -> usize {
        let found = command(text, at).or_else(|| maths::latex(text, at, self.has_round_brackets));
        if found.is_none() && text[at + 1..].starts_with(|c: char| c.is_ascii_punctuation()) {
            return at + 2;
        }
        self.add(at, found)
    }

    fn dollar(&mut self, text: &str, at: usize) -> usize {
        let signs = text[at..].bytes().take_while(|&byte| byte == b'$').count();
        let found = match signs {
            1 => maths::inline(text, at, self.survey),
            2 => maths::displayed(text, at, self.survey),
            _ => None,
        };
        if found.is_some() {
            return self.add(at, found);
        }
        let is_meant = text[at + signs..].trim_start_matches(' ').starts_with(['\n', '\\']);
        if signs == 2 && is_meant && margin(text, at).is_some() {
            let fault = "no $$ closes this formula before an empty line, so it is shown as text";
            self.faults.push((at, fault.into()));
        }
        at + signs
    }

    fn open(&mut self, text: &str, at: usize) -> usize {
        // The definition of a link belongs to no block, and its address must stay as it is.
        let starts_line = margin(text, at).is_some() && !text[at..].starts_with("[^");
        if starts_line && self.survey.starts.binary_search(&at).is_err() {
            let end = line_end(text, at);
            let label = text[at..end].split_once(']');
            if label.is_some_and(|(_, rest)| rest.starts_with(':')) {
                return end;
            }
        }
        self.brackets.push(at);
        at + 1
    }

    fn close(&mut self, text: &str, at: usize) -> usize {
        let Some(start) = self.brackets.pop().filter(|&start| at < self.survey.next_block(start))
        else {
            self.brackets.clear();
            return at + 1;
        };
        let inner = &text[start + 1..at];
        // `^[a-z]` after a space is a pattern.
        let before = text[..start].strip_suffix('^').filter(|before| !before.ends_with('\\'));
        let is_note = before.is_some_and(|before| {
            !before.is_empty() && !before.ends_with(char::is_whitespace) || inner.contains(' ')
        });
        if is_note {
            return self.push(start - 1..at + 1, Mark::Inline(Inline::Note));
        }
        if let Some((attributes, length)) = Attributes::parse(&text[at + 1..]) {
            let span = Inline::Span(at - start, Box::new(attributes));
            return self.push(start..at + 1 + length, Mark::Inline(span));
        }
        match Cluster::bracketed(inner) {
            Some(cluster) => self.push(start..at + 1, Mark::Inline(Inline::Citation(cluster))),
            None => at + 1,
        }
    }

    fn brace(&mut self, text: &str, at: usize) -> usize {
        let Some((attributes, length)) = Attributes::parse(&text[at..]) else { return at + 1 };
        let end = at + length;
        let after = text[end..].trim_start_matches([' ', '\t', '\r', '#']);
        let ends_heading = holding(&self.survey.headings, at).is_some()
            && (after.is_empty() || after.starts_with('\n'))
            && (attributes.id.is_some() || !attributes.classes.is_empty());
        if ends_heading {
            return self.push(at..end, Mark::HeadingAttributes(Box::new(attributes)));
        }
        let start = at - usize::from(text[..at].ends_with(") "));
        self.push(start..end, Mark::Inline(Inline::Attributes(Box::new(attributes))))
    }

    /// In a table the parser ends a cell at a bar even within code, which Pandoc does not.
    fn backtick(&mut self, text: &str, at: usize) -> usize {
        let near = &text[at..text.floor_char_boundary(at + LONGEST_ARGUMENT)];
        let code = near[1..].split_once('`').map(|(code, _)| code);
        let code = code.filter(|code| !code.contains('\n') && !code.starts_with(' '));
        let Some(code) = code.filter(|_| holding(&self.survey.tables, at).is_some()) else {
            return at + 1;
        };
        for (bar, _) in code.match_indices('|') {
            self.push(at + 1 + bar..at + 2 + bar, Mark::Letter);
        }
        at + code.len() + 2
    }

    /// CommonMark wants a space beyond a star that touches punctuation, and Chinese and Japanese
    /// have no spaces. So there the punctuation is made to look like a letter.
    fn emphasis(&mut self, text: &str, at: usize) -> usize {
        let sign = text.as_bytes()[at];
        let end = at + text[at..].bytes().take_while(|&byte| byte == sign).count();
        let (Some(before), Some(after)) =
            (text[..at].chars().next_back(), text[end..].chars().next())
        else {
            return end;
        };
        let is_spaced = before.is_whitespace() || after.is_whitespace();
        if is_spaced || !is_east_asian(before) && !is_east_asian(after) {
            return end;
        }
        let sides = [(before, at - before.len_utf8()..at), (after, end..end + after.len_utf8())];
        let is_markup =
            sides.clone().map(|(_, side)| self.survey.verbatim_at(side.start).is_some());
        for (index, (c, side)) in sides.into_iter().enumerate() {
            let is_free = self.islands.last().is_none_or(|last| last.range.end <= side.start)
                && !text[..side.start].ends_with('\\');
            if is_markup[index] || !is_free {
                continue;
            }
            // As in `**甲**[link](a)`, where it is all that is stressed.
            let is_between = text[..side.start].ends_with('*') && after == '[';
            if is_markup[1 - index] {
                // The bracket of a link must stay, so its neighbour is made to match it.
                if c.is_alphanumeric() && !is_between {
                    self.push(side, Mark::Punctuation);
                }
            } else if !c.is_alphanumeric() && (!c.is_ascii() || "!?:;,.\"'%()".contains(c)) {
                self.push(side, Mark::Letter);
            }
        }
        end
    }
}

/// `\index{rye}`, `\ref{fig:rye}` or `\cite{key}`.
fn command(text: &str, at: usize) -> Found {
    let rest = &text[at + 1..text.floor_char_boundary(at + LONGEST_ARGUMENT)];
    let names = ["index{", "ref{", "eqref{", "cite{"];
    let (name, rest) = names.iter().find_map(|name| Some((*name, rest.strip_prefix(name)?)))?;
    let mut depth = 1;
    let length = rest.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    let argument = Some(&rest[..length]).filter(|argument| !argument.contains("\n\n"))?;
    let inline = match name {
        "index{" => Inline::Index,
        "cite{" => {
            let keys: Vec<_> = argument.split(',').map(|key| format!("@{}", key.trim())).collect();
            Inline::Citation(Cluster::bracketed(&keys.join(";"))?)
        }
        _ => Inline::Citation(Cluster::number_of(argument)),
    };
    Some((inline, at + 1 + name.len() + length + 1))
}
