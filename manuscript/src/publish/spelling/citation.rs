//! `@key`, `[see @key, p. 39; -@other]`. A cross-reference is spelt in the same way.

use xsarena_prose::{is_unspaced, one_line};

const LONGEST: usize = 1000;

#[derive(Clone)]
pub(crate) struct Cluster {
    pub cites: Vec<Cite>,
    /// If not, it is part of its sentence.
    pub is_bracketed: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Cite {
    pub prefix: String,
    pub key: String,
    /// With its place in the work, such as `, p. 39`.
    pub suffix: String,
    /// Without the author, or without the word "Figure".
    pub is_bare: bool,
}

impl Cluster {
    /// From what stands between the brackets.
    pub(super) fn bracketed(text: &str) -> Option<Self> {
        if text.len() > LONGEST || !text.contains('@') {
            return None;
        }
        let text = one_line(text);
        let mut cites: Vec<Cite> = Vec::new();
        for part in text.split([';', '；']) {
            let mut rest = part.trim();
            let before = cites.len();
            while let Some((cite, after)) = first_cite(rest) {
                // `[@a, @b]` is a common slip for `[@a; @b]`.
                let is_list = after.trim_start_matches([',', ' ']).starts_with('@');
                let suffix = if is_list { "" } else { after };
                cites.push(Cite { suffix: suffix.into(), ..cite });
                rest = after[suffix.len()..].trim_start_matches([',', ' ']);
            }
            if cites.len() == before {
                cites.last_mut()?.suffix.extend([";", part]);
            }
        }
        Some(Self { cites, is_bracketed: true })
    }

    /// The one that starts at the `@` at `at`, and its end.
    pub(super) fn in_sentence(text: &str, at: usize) -> Option<(Self, usize)> {
        let (key, rest) = key(&text[at + 1..]).filter(|_| may_start(&text[..at]))?;
        let near = &rest[..rest.floor_char_boundary(80)];
        let place = near.strip_prefix(" [").and_then(|rest| rest.split_once(']'));
        let place = place.filter(|(place, after)| {
            place.contains(|c: char| c.is_ascii_digit())
                && !place.contains(['@', '^', '[', '\n'])
                && !after.starts_with(['(', '[', '{'])
        });
        let place = place.map(|(place, _)| place);
        let suffix = place.map(|place| format!(", {place}")).unwrap_or_default();
        let end = text.len() - rest.len() + place.map_or(0, |place| place.len() + " []".len());
        let cite = Cite { key: key.into(), suffix, ..Cite::default() };
        Some((Self { cites: vec![cite], is_bracketed: false }, end))
    }

    /// What `\ref` means.
    pub(super) fn number_of(key: &str) -> Self {
        let cite = Cite { key: key.trim().into(), is_bare: true, ..Cite::default() };
        Self { cites: vec![cite], is_bracketed: true }
    }
}

fn first_cite(text: &str) -> Option<(Cite, &str)> {
    let (at, (key, rest)) = text
        .match_indices('@')
        .filter(|(at, _)| may_start(&text[..*at]))
        .find_map(|(at, _)| Some((at, key(&text[at + 1..])?)))?;
    let prefix = text[..at].strip_suffix('-');
    let cite = Cite {
        prefix: prefix.unwrap_or(&text[..at]).trim().into(),
        key: key.into(),
        suffix: String::new(),
        is_bare: prefix.is_some(),
    };
    Some((cite, rest))
}

/// Not in an address.
fn may_start(before: &str) -> bool {
    !before.ends_with(|c: char| is_key_letter(c) || "/\\.+=@".contains(c))
}

/// Chinese and Japanese go on after a key without a space.
fn is_key_letter(c: char) -> bool {
    c.is_alphanumeric() && !super::is_east_asian(c) && !is_unspaced(c)
}

/// Punctuation belongs to a key only between its letters.
fn key(text: &str) -> Option<(&str, &str)> {
    let near = &text[..text.floor_char_boundary(LONGEST)];
    if let Some((key, _)) = near.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        let rest = &text[key.len() + 2..];
        return Some((key, rest)).filter(|_| !key.is_empty() && !key.contains(char::is_whitespace));
    }
    let is_chinese = near.starts_with(is_unspaced);
    let mut end = 0;
    for (at, c) in near.char_indices() {
        if is_key_letter(c) || is_chinese && is_unspaced(c) {
            end = at + c.len_utf8();
        } else if end == 0 || at > end || !"_:.-+/&".contains(c) {
            break;
        }
    }
    (end > 0).then(|| text.split_at(end))
}
