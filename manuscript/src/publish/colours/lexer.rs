//! Colours for the languages of `languages.txt`, from their comments, strings and words.

use std::{cmp::Reverse, sync::LazyLock};

use foldhash::HashMap;

use super::add;
use crate::publish::book::{Run, Token};

static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    include_str!("languages.txt").split("\n\n").skip(1).map(Language::new).collect()
});

#[derive(Default)]
struct Language {
    names: Vec<&'static str>,
    /// Each kind of comment and string, the longest start first.
    enclosures: Vec<Enclosure>,
    words: HashMap<&'static str, Token>,
    ignores_case: bool,
    has_capital_types: bool,
}

struct Enclosure {
    start: &'static str,
    end: &'static str,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Comment,
    /// A comment that only a space or the start of a line may precede.
    SpacedComment,
    /// Within one line.
    String,
    LongString,
    /// Of one character, since the sign has other uses.
    Character,
}

/// `None` for another language.
pub(super) fn runs(code: &str, language: &str) -> Option<Vec<Run>> {
    let language = LANGUAGES.iter().find(|known| known.names.contains(&language))?;
    let mut runs = Vec::new();
    let mut at = 0;
    while at < code.len() {
        let (before, rest) = code.split_at(at);
        let enclosed = language.enclosures.iter().find_map(|it| it.at_start(before, rest));
        let (length, token) = enclosed.unwrap_or_else(|| language.word(rest));
        add(&mut runs, &rest[..length], token);
        at += length;
    }
    Some(runs)
}

impl Language {
    fn new(lines: &'static str) -> Self {
        let mut language = Self::default();
        for (key, values) in lines.lines().filter_map(|line| line.split_once(": ")) {
            for value in values.split(' ') {
                language.add(key, value);
            }
        }
        language.enclosures.sort_by_key(|enclosure| Reverse(enclosure.start.len()));
        language
    }

    fn add(&mut self, key: &str, value: &'static str) {
        let (start, end) = value.split_once('…').unwrap_or((value, "\n"));
        let mut enclose = |kind, end| self.enclosures.push(Enclosure { start, end, kind });
        match (key, value) {
            ("names", _) => self.names.push(value),
            ("comments", _) => enclose(Kind::Comment, end),
            ("spaced comments", _) => enclose(Kind::SpacedComment, end),
            ("strings", _) => enclose(Kind::String, start),
            ("long strings", _) => enclose(Kind::LongString, start),
            ("characters", _) => enclose(Kind::Character, start),
            ("keywords", _) => self.words.extend([(value, Token::Keyword)]),
            ("types", _) => self.words.extend([(value, Token::Type)]),
            ("constants", _) => self.words.extend([(value, Token::Constant)]),
            ("case", "ignored") => self.ignores_case = true,
            ("case", "types") => self.has_capital_types = true,
            _ => unreachable!("{key} is not a key of languages.txt"),
        }
    }

    /// The length and colour of the word or the sign that `text` starts with.
    fn word(&self, text: &str) -> (usize, Option<Token>) {
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        let first = text.chars().next().unwrap_or_default();
        let is_number = first.is_ascii_digit();
        if !is_letter(first) && first != '#' {
            return (first.len_utf8(), None);
        }
        let goes_on = |&(at, c): &(usize, char)| {
            let is_point = c == '.' && text[at + 1..].starts_with(|c: char| c.is_ascii_digit());
            at == 0 || is_letter(c) || is_number && is_point
        };
        let length = text.char_indices().find(|it| !goes_on(it)).map_or(text.len(), |(at, _)| at);
        let (word, rest) = text.split_at(length);
        let known = if self.ignores_case {
            self.words.get(word.to_ascii_lowercase().as_str()).copied()
        } else {
            self.words.get(word).copied()
        };
        let is_type =
            self.has_capital_types && first.is_uppercase() && word.contains(char::is_lowercase);
        let token = match known {
            Some(token) => Some(token),
            None if is_number => Some(Token::Constant),
            None if is_type => Some(Token::Type),
            None => (rest.starts_with('(') || rest.starts_with("!(")).then_some(Token::Function),
        };
        (length, token)
    }
}

impl Enclosure {
    /// Its length and colour, if `text` starts with one.
    fn at_start(&self, before: &str, text: &str) -> Option<(usize, Option<Token>)> {
        let inner = text.strip_prefix(self.start)?;
        if self.kind == Kind::SpacedComment && before.ends_with(|c: char| !c.is_whitespace()) {
            return None;
        }
        if matches!(self.kind, Kind::Comment | Kind::SpacedComment) {
            let length = inner.find(self.end).map_or(inner.len(), |at| at + self.end.len());
            return Some((self.start.len() + length, Some(Token::Comment)));
        }
        let mut characters = inner.char_indices();
        let length = loop {
            match characters.next() {
                Some((at, _)) if inner[at..].starts_with(self.end) => break at + self.end.len(),
                Some((_, '\\')) => _ = characters.next(),
                None if self.kind == Kind::LongString => break inner.len(),
                Some((_, '\n')) | None if self.kind != Kind::LongString => return None,
                _ => {}
            }
        };
        let is_one = inner.starts_with('\\') || inner[..length].chars().nth(2).is_none();
        (self.kind != Kind::Character || is_one)
            .then_some((self.start.len() + length, Some(Token::String)))
    }
}
