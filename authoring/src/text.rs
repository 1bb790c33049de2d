//! Quick looks at Markdown, for the paths that every reply takes.

use xsarena_prose::{ends_sentence, is_function_word, markdown::Attributes, one_line, sentences};

const FORMULA: (char, usize) = ('$', 2);

/// Follows a text line by line, and knows whether a fenced code block or a displayed formula is open.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Fence(Option<(char, usize)>);

impl Fence {
    pub fn after(text: &str) -> Self {
        let mut fence = Self::default();
        for line in lines(text) {
            fence.is_code(line);
        }
        fence
    }

    /// Takes the next line. The fences themselves count as code.
    pub fn is_code(&mut self, line: &str) -> bool {
        let line = line.trim_start();
        if self.0 == Some(FORMULA) {
            // No formula holds an empty line.
            if line.is_empty() || line.contains("$$") {
                self.0 = None;
            }
            return !line.is_empty();
        }
        if let Some(rest) = line.strip_prefix("$$").filter(|_| !self.is_open()) {
            let Some((_, after)) = rest.split_once("$$") else {
                // "$$$ was all he thought of" is prose.
                let opens = !rest.starts_with('$') && !reads_as_prose(rest);
                self.0 = opens.then_some(FORMULA);
                return opens;
            };
            return after.trim().is_empty() || after.trim().starts_with("{#");
        }
        let Some(mark) = line.chars().next().filter(|c| matches!(c, '`' | '~')) else {
            return self.is_open();
        };
        let rest = line.trim_start_matches(mark);
        let length = line.len() - rest.len();
        match self.0 {
            None if length >= 3 && !rest.contains('`') => self.0 = Some((mark, length)),
            None => return false,
            Some((open, least)) if open == mark && length >= least && rest.trim().is_empty() => {
                self.0 = None;
            }
            Some(_) => {}
        }
        true
    }

    pub fn is_open(self) -> bool {
        self.0.is_some()
    }

    pub fn closing(self) -> Option<String> {
        self.0.map(|(mark, length)| mark.to_string().repeat(length))
    }
}

/// As `str::split('\n')`, several times faster on long paragraphs.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line
    })
}

/// The same, each with its offset.
pub(crate) fn placed_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    lines(text).map(move |line| {
        let at = next;
        next += line.len() + 1;
        (at, line)
    })
}

/// The line ending for what is added to `text`.
pub(crate) fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The lines that are not empty, code, headings, tables, quotations, or start with a colon.
pub(crate) fn prose_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut fence = Fence::default();
    lines(text).filter(move |line| {
        !fence.is_code(line) && !line.is_empty() && !line.starts_with(['#', '|', '>', ':'])
    })
}

/// At most about `bytes` from the start, ending at a word where it can.
pub(crate) fn head(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let cut = &text[..text.floor_char_boundary(bytes)];
    cut.rfind(char::is_whitespace)
        .filter(|&at| at > bytes / 2)
        .map_or(cut, |at| cut[..at].trim_end())
}

/// At most `chars` from the end, starting at a word where it can.
pub(crate) fn tail(text: &str, chars: usize) -> &str {
    let Some((at, _)) = text.char_indices().nth_back(chars) else { return text };
    let cut = &text[at..];
    match cut.find(char::is_whitespace).filter(|&gap| gap < cut.len() / 4) {
        Some(gap) => cut[gap..].trim_start(),
        None => &cut[cut.ceil_char_boundary(1)..],
    }
}

/// The start of a text, to name it by in a message.
pub(crate) fn quoted(text: &str) -> String {
    let line = one_line(head(text.trim(), 400));
    let start = head(&line, 60);
    format!("“{start}{}”", if start.len() < line.len() { "…" } else { "" })
}

/// A label for the author, without the `{#id}` of any heading that it names.
pub(crate) fn without_attributes(label: &str) -> String {
    let mut shown = String::new();
    let mut rest = label;
    while let Some(at) = rest.find('{') {
        match Attributes::parse(&rest[at..]) {
            Some((_, length)) => {
                shown.push_str(rest[..at].trim_end());
                rest = &rest[at + length..];
            }
            None => {
                shown.push_str(&rest[..=at]);
                rest = &rest[at + 1..];
            }
        }
    }
    shown + rest
}

/// A thematic break or a scene break, its stars escaped or not.
pub(crate) fn is_rule(line: &str) -> bool {
    let mut marks = line.chars().filter(|c| !c.is_whitespace() && *c != '\\');
    let Some(mark @ ('-' | '*' | '_' | '＊' | '—')) = marks.next() else { return false };
    marks.try_fold(1, |count, next| (next == mark).then_some(count + 1)).is_some_and(|n| n >= 3)
}

/// Whether a block that is set as code is prose or verse.
pub(crate) fn reads_as_prose(text: &str) -> bool {
    let text = text.trim();
    let symbols = text.matches(['{', '}', '=', '$', '<', '>', '/', '\\', '|', '(', ';']).count();
    let has_grammar = || {
        let function_words = text.split_whitespace().filter(|word| is_function_word(word));
        text.starts_with(char::is_uppercase) && function_words.count() >= 2
    };
    symbols * 40 <= text.len() && (text.lines().any(ends_sentence) || has_grammar())
}

/// Where the sentence, or the line of code, that `text` breaks off in begins.
pub(crate) fn unfinished_from(text: &str) -> usize {
    let line = text.rfind('\n').map_or(0, |at| at + 1);
    if Fence::after(&text[..line]).is_open() {
        return if Fence::after(text).is_open() { line } else { text.len() };
    }
    let is_bare_number = |text: &str| text.trim().trim_end_matches('.').parse::<u32>().is_ok();
    let start = match sentences(&text[line..]).last() {
        Some((_, sentence)) if ends_sentence(sentence) && !is_bare_number(sentence) => text.len(),
        Some((at, _)) => line + at,
        None => line,
    };
    let has_words = text[line..start].contains(char::is_alphabetic);
    if has_words { start } else { line }
}

/// A title reduced to what makes it the same title.
pub(crate) fn title_key(title: &str) -> String {
    let letters = crate::outline::unnumbered(title).chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}
