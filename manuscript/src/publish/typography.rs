//! From typed text to set text: quotation marks, apostrophes and dashes.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};
use xsarena_prose::primary_language;

use super::{book::Span, spelling::is_east_asian, wording::is_traditional};

/// Words that start with an apostrophe wherever they stand.
const ELIDED: &str = "tis twas twere twill twould twasn tisn tain em til n bout im ello \
                      nuff neath tween gainst scuse kay ud";
/// Words that are whole without one too.
const PERHAPS_ELIDED: &str = "cause cos round till way fore ere un e er ave ad ow old course";

/// One language's quotation marks: the opening and closing double mark, then the single.
#[derive(Clone, Copy)]
pub(super) struct Quotes {
    marks: [char; 4],
    /// French has a space inside each guillemet.
    is_spaced: bool,
}

/// Reads one paragraph. Each pair of values is for the double mark, then the single.
struct Curler<'a> {
    text: &'a [char],
    marks: [char; 4],
    is_open: [bool; 2],
    /// Within the quotation marks of `f("x")` or `a="x"`, which stay straight.
    is_in_code: [bool; 2],
    /// Whether a quotation could open here.
    is_at_start: bool,
}

impl Quotes {
    pub fn new(tag: &str) -> Self {
        let language = primary_language(tag);
        let is_swiss = tag.to_ascii_lowercase().ends_with("-ch");
        let marks = match language.as_str() {
            "de" if is_swiss => ['«', '»', '‹', '›'],
            "de" | "cs" | "sk" | "sl" | "bg" | "lt" | "et" | "is" => ['„', '“', '‚', '‘'],
            "pl" | "hu" | "ro" | "hr" | "sr" => ['„', '”', '‚', '’'],
            "sv" | "fi" => ['”', '”', '’', '’'],
            "da" => ['»', '«', '›', '‹'],
            "fr" | "el" | "ca" => ['«', '»', '“', '”'],
            "ru" | "uk" | "be" => ['«', '»', '„', '“'],
            "nb" | "nn" | "no" => ['«', '»', '‘', '’'],
            "ar" | "fa" | "he" | "ur" | "yi" | "ps" => ['"', '"', '\'', '\''],
            _ if language == "ja" || is_traditional(tag) => ['「', '」', '『', '』'],
            _ => ['“', '”', '‘', '’'],
        };
        Self { marks, is_spaced: language == "fr" }
    }

    /// One line, without characters that XML forbids.
    pub fn curl(self, text: &str) -> String {
        let mut spans = [Span::Text(printable(text))];
        self.set(&mut spans);
        super::book::plain(&spans)
    }

    /// Curls the marks of one paragraph. One that may be an inch or code stays straight.
    pub fn set(self, spans: &mut [Span]) {
        let mut pieces = Vec::new();
        gather(spans, &mut pieces);
        if !pieces.iter().flatten().any(|text| text.contains(['"', '\''])) {
            return;
        }
        let mut typed = Vec::new();
        for piece in &pieces {
            match piece {
                Ok(text) => typed.extend(text.chars()),
                Err(stand_in) => typed.push(*stand_in),
            }
        }
        let mut set = Curler::new(&typed, self.marks).all().into_iter();
        for piece in pieces {
            let Ok(text) = piece else {
                set.next();
                continue;
            };
            let mut curled = String::with_capacity(text.len() + 16);
            for (typed, set) in text.chars().zip(&mut set) {
                match set {
                    '«' if self.is_spaced && typed != set => curled.push_str("«\u{a0}"),
                    '»' if self.is_spaced && typed != set => curled.push_str("\u{a0}»"),
                    _ => curled.push(set),
                }
            }
            *text = curled;
        }
    }
}

/// The texts in order, and a character in place of anything else that shows.
fn gather<'s>(spans: &'s mut [Span], pieces: &mut Vec<Result<&'s mut String, char>>) {
    for span in spans {
        match span {
            Span::Text(text) => pieces.push(Ok(text)),
            Span::Styled(_, inner) | Span::Link(_, inner) => gather(inner, pieces),
            Span::Code(_) | Span::Maths(_) | Span::Picture(_) => pieces.push(Err('x')),
            Span::Break => pieces.push(Err(' ')),
            Span::Anchor(_) | Span::Note { .. } | Span::NoteComma => {}
        }
    }
}

impl<'a> Curler<'a> {
    fn new(text: &'a [char], marks: [char; 4]) -> Self {
        Self { text, marks, is_open: [false; 2], is_in_code: [false; 2], is_at_start: true }
    }

    fn all(mut self) -> Vec<char> {
        let mut set = self.text.to_vec();
        for (at, c) in set.iter_mut().enumerate() {
            let typed = *c;
            if typed == '"' || typed == '\'' {
                *c = self.mark(at);
            }
            let opens = "([\"'¿¡“‘„«…".contains(typed);
            self.is_at_start =
                typed.is_whitespace() || "—–".contains(typed) || self.is_at_start && opens;
        }
        set
    }

    fn mark(&mut self, at: usize) -> char {
        let typed = self.text[at];
        let before = self.before(at);
        let after = self.get(at + 1);
        let is_single = typed == '\'';
        let kind = usize::from(is_single);
        let is_open = self.is_open[kind];
        let is_chinese = is_east_asian(before) || is_east_asian(after);
        if is_single && self.is_within_word(at) {
            return '’';
        }
        if self.is_in_code[kind] || before == '=' || "([".contains(before) && !self.is_at_start {
            self.is_in_code[kind] = !self.is_in_code[kind];
            return typed;
        }
        if before.is_ascii_digit() && (!is_open || after.is_ascii_digit()) && !is_chinese {
            return typed;
        }
        let may_open =
            self.is_at_start || !is_open && ":,/".contains(before) && after.is_alphabetic();
        let is_start = may_open && !after.is_whitespace();
        if is_single && is_start && !is_chinese && self.is_elision(at) {
            return '’';
        }
        let closes = is_open && !before.is_whitespace();
        let opens = if is_chinese { !is_open } else { is_start && !closes };
        if !opens && before.is_whitespace() && !is_chinese {
            return typed;
        }
        let ends_word = before.is_alphabetic() && after == ' ';
        if is_single && !opens && (!is_open || ends_word && self.closer(at).is_some()) {
            return '’';
        }
        self.is_open[kind] = opens;
        self.marks[2 * kind + usize::from(!opens)]
    }

    /// Whether the `'` at `at`, which starts a word, stands for its first letters.
    fn is_elision(&self, at: usize) -> bool {
        let word: String = self.text[at + 1..].iter().take_while(|c| c.is_alphanumeric()).collect();
        let is_among =
            |words: &str| words.split(' ').any(|known| known.eq_ignore_ascii_case(&word));
        let closer = self.closer(at);
        let cannot_open = self.is_open[1] || closer.is_none();
        let digits = word.bytes().take_while(u8::is_ascii_digit).count();
        let is_small = word.starts_with(char::is_lowercase);
        if digits == 2 {
            return word.ends_with('s') || cannot_open || ".,;?!".contains(self.get(at + 3));
        }
        if is_among(PERHAPS_ELIDED) {
            let drops_g = closer.is_some_and(|end| self.text[..end].ends_with(&['i', 'n']));
            return cannot_open || is_small && drops_g;
        }
        is_among(ELIDED) || is_small && cannot_open
    }

    /// The next single mark, unless it starts a word.
    fn closer(&self, at: usize) -> Option<usize> {
        let is_mark = |&next: &usize| self.text[next] == '\'' && !self.is_within_word(next);
        let next = (at + 1..self.text.len()).find(is_mark)?;
        let ends = !self.before(next).is_whitespace() && !self.get(next + 1).is_alphanumeric();
        // In `'so, 'tis true'` the closing mark is the one after.
        let word = self.text[next + 1..].iter().take_while(|c| c.is_alphanumeric());
        let word: String = word.collect();
        if !ends && ELIDED.split(' ').any(|known| known == word) {
            return (next + 1..self.text.len()).find(is_mark);
        }
        ends.then_some(next)
    }

    fn is_within_word(&self, at: usize) -> bool {
        let before = self.before(at);
        let after = self.get(at + 1);
        before.is_alphanumeric()
            && after.is_alphabetic()
            && !is_east_asian(before)
            && !is_east_asian(after)
    }

    fn before(&self, at: usize) -> char {
        self.get(at.wrapping_sub(1))
    }

    fn get(&self, at: usize) -> char {
        self.text.get(at).copied().unwrap_or(' ')
    }
}

/// Reads Pandoc's `---`, `--` and `...` after a word, but not in an address or in `--flag`.
/// `follows_markup` says that something stands directly before `text`.
pub(super) fn with_dashes(text: &str, follows_markup: bool) -> Cow<'_, str> {
    static TYPED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"://[^ ]+| --+[a-z][^ ]*|--+|\.\.\.+").unwrap());
    if !text.contains("--") && !text.contains("...") {
        return text.into();
    }
    TYPED.replace_all(text, |found: &Captures| {
        let typed = found.get_match();
        let before = &text[..typed.start()];
        let after = &text[typed.end()..];
        let is_wordy = |c: char| c.is_alphanumeric() || "\"'“”‘’.,!?()".contains(c);
        let ends_word = |text: &str| text.ends_with(is_wordy) || text.is_empty() && follows_markup;
        let follows_word = ends_word(before) && !before.ends_with('!') && !before.starts_with("--");
        let starts_word = |text: &str| text.is_empty() || text.starts_with(is_wordy);
        let is_spaced = before.strip_suffix(' ').is_some_and(ends_word)
            && after.strip_prefix(' ').is_some_and(starts_word);
        let set = match typed.as_str() {
            _ if !follows_word && !is_spaced || after.starts_with(['>', '/']) => typed.as_str(),
            "--" => "–",
            "---" => "—",
            "..." => "…",
            other => other,
        };
        set.to_owned()
    })
}

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | '\t') || !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}')
}

pub(super) fn printable(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    if is_plain { text.into() } else { text.chars().filter(|&c| is_printable(c)).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curls_quotations_but_not_inches_or_code() {
        for (language, set) in [
            ("en", r#"“It’s ‘done’,” in the ’90s bakers’ 9" tin, f("x") or g('y')"#),
            ("en", "’Twas rock ’n’ roll, ’cause we kept goin’ ’til ’68. Get ’em."),
            ("en", "‘Round the bend,’ she said, ‘and tell ’em it’s late.’"),
            ("en", "“’Tis so,” he said. “Wait—” She left—“Now!”"),
            ("en", r#"so the speech ends.” He was 5'10" tall."#),
            ("de-AT", "Er sagte „gut, ‚sehr‘ gut“, und so geht’s."),
            ("zh", "他说：“好”，就走了。"),
            ("ja", "彼は「はい」と言った。"),
        ] {
            let typed =
                set.replace(['“', '”', '„', '「', '」'], "\"").replace(['‘', '’', '‚'], "'");
            assert_eq!(Quotes::new(language).curl(&typed), set);
        }
        assert_eq!(Quotes::new("fr").curl("\"L'eau\"\u{1b}"), "«\u{a0}L’eau\u{a0}»");
    }

    #[test]
    fn dashes_are_set_only_between_words() {
        assert_eq!(with_dashes("so---no, 3--4 -- or... not", false), "so—no, 3–4 – or… not");
        for typed in
            ["run --all--now", "---a---", "a --> b", "https://xn--a.b/c--d", "Foo ---", "cd .../x"]
        {
            assert_eq!(with_dashes(typed, false), typed);
        }
    }
}
