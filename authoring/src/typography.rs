//! The author's non-breaking spaces and curly quotation marks, which models give back as plain ones.

use std::collections::VecDeque;

use foldhash::HashMap;

const NON_BREAKING: [char; 3] = ['\u{a0}', '\u{202f}', '\u{2007}'];

struct Gap<'a> {
    at: usize,
    space: char,
    /// The word on each side, with the punctuation between it and the space.
    between: [&'a str; 2],
}

/// `new`, with a non-breaking space wherever `old` has one between the same two words.
pub(crate) fn spaced_as(old: &str, new: String) -> String {
    if !old.contains(NON_BREAKING) {
        return new;
    }
    let mut known: HashMap<_, VecDeque<char>> = HashMap::default();
    for gap in gaps(old) {
        known.entry(gap.between).or_default().push_back(gap.space);
    }
    let mut spaced = String::with_capacity(new.len());
    let mut copied = 0;
    for gap in gaps(&new) {
        let Some(spaces) = known.get_mut(&gap.between) else { continue };
        // A pair that recurs is matched in order, and its last space serves for any more.
        let own = spaces[0];
        if spaces.len() > 1 {
            spaces.pop_front();
        }
        if gap.space == ' ' {
            spaced.push_str(&new[copied..gap.at]);
            spaced.push(own);
            copied = gap.at + 1;
        }
    }
    spaced + &new[copied..]
}

/// `new` with the line endings and the curly quotation marks of `sample`, if it has those.
pub(crate) fn in_manner_of(sample: &str, before: &str, new: &str) -> String {
    let curls_single = sample.contains('’') && !sample.contains('\'');
    let curls_double = sample.contains('”') && !sample.contains('"');
    let mut previous = before.chars().next_back();
    let mut styled = String::with_capacity(new.len());
    for c in new.chars().filter(|&c| c != '\r') {
        let opens = previous.replace(c).is_none_or(|it| it.is_whitespace() || "(—“".contains(it));
        match c {
            '\n' if sample.contains("\r\n") => styled.push_str("\r\n"),
            '\'' if curls_single => styled.push(if opens { '‘' } else { '’' }),
            '"' if curls_double => styled.push(if opens { '“' } else { '”' }),
            _ => styled.push(c),
        }
    }
    styled
}

fn gaps(text: &str) -> impl Iterator<Item = Gap<'_>> {
    text.char_indices().filter(|&(_, c)| c == ' ' || NON_BREAKING.contains(&c)).map(
        move |(at, space)| {
            let between = [last_word(&text[..at]), first_word(&text[at + space.len_utf8()..])];
            Gap { at, space, between }
        },
    )
}

fn last_word(text: &str) -> &str {
    let before = text.trim_end_matches(is_mark).trim_end_matches(char::is_alphanumeric);
    &text[before.len()..]
}

fn first_word(text: &str) -> &str {
    let after = text.trim_start_matches(is_mark).trim_start_matches(char::is_alphanumeric);
    &text[..text.len() - after.len()]
}

fn is_mark(c: char) -> bool {
    !c.is_alphanumeric() && !c.is_whitespace()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_space_comes_back_only_between_the_words_that_had_it() {
        for (old, new, expected) in [
            ("“Dr.~Lund, at six.”", "At ten, Dr. Lund’s cart.", "At ten, Dr.~Lund’s cart."),
            ("Dr.~Lund came.", "Dr. Berg came.", "Dr. Berg came."),
            ("«~Déjà~?~» dit-il.", "« Déjà ? » fit-il.", "«~Déjà~?~» fit-il."),
            ("5 km, or 5~km", "5 km and 5 km, 5 km", "5 km and 5~km, 5~km"),
            ("No.~4 of 9 lives", "No. 4 of 9~lives", "No.~4 of 9~lives"),
        ] {
            for space in NON_BREAKING {
                let typed = |text: &str| text.replace('~', &space.to_string());
                assert_eq!(spaced_as(&typed(old), typed(new)), typed(expected));
            }
        }
    }
}
