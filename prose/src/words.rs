//! Words in any script.
//!
//! A word is a run of characters between spaces or dashes that holds a letter or a digit. Scripts
//! written without spaces are counted as word processors do: each Han or kana character is a word.
//! Thai, Lao, Khmer and Burmese get one word for every four characters.

/// Counts the words of `text`. Markup such as `##` or `|` is not a word.
pub fn word_count(text: &str) -> usize {
    let mut counter = Counter::default();
    let mut at = 0;
    while at < text.len() {
        at += counter.ascii(&text.as_bytes()[at..]);
        let Some(next) = text[at..].chars().next() else { break };
        counter.character(next);
        at += next.len_utf8();
    }
    counter.words + usize::from(counter.in_word)
}

/// The words that [`word_count`] counts, without the punctuation around them, each with its offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = characters.find(|&(_, c)| class(c) >= Class::Letter)?;
        let mut end = start + first.len_utf8();
        match class(first) {
            Class::Ideograph => {}
            Class::Unspaced => {
                for _ in 1..UNSPACED_WORD {
                    let next = characters.next_if(|&(_, c)| class(c) == Class::Unspaced);
                    end = next.map_or(end, |(at, c)| at + c.len_utf8());
                }
            }
            _ => {
                let continues = |c| matches!(class(c), Class::Letter | Class::Punctuation);
                while let Some((at, c)) = characters.next_if(|&(_, c)| continues(c)) {
                    if c.is_alphanumeric() || is_mark(c) {
                        end = at + c.len_utf8();
                    }
                }
            }
        }
        Some((start, &text[start..end]))
    })
}

/// `text` with one space for each run of white space, and none at its ends.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether `c` belongs to a script that is written without spaces.
pub fn is_unspaced(c: char) -> bool {
    class(c) > Class::Letter
}

/// Combining accents and the Indic viramas, which are part of a word without being letters.
pub(crate) fn is_mark(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{e47}'..='\u{e4e}' | '\u{3099}' | '\u{309a}')
        || matches!(c, '\u{900}'..='\u{d7f}') && matches!(c as u32 & 0x7f, 0x3c | 0x4d)
}

const UNSPACED_WORD: usize = 4;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Class {
    Gap,
    Punctuation,
    Letter,
    Ideograph,
    Unspaced,
}

#[inline]
fn class(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' => Class::Letter,
        '\0'..=' ' => Class::Gap,
        '!'..='\x7f' => Class::Punctuation,
        '—' | '–' | '…' | '\u{200b}' | '\u{3000}'..='\u{3004}' | '・' | '\u{1361}' | '\u{f0b}' => {
            Class::Gap
        }
        '\u{3008}'..='\u{301f}' | '，' | '！' | '？' | '：' | '；' | '\u{3099}' | '\u{309a}' => {
            Class::Gap
        }
        '\u{3005}'..='\u{3007}'
        | '\u{3041}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{323af}' => Class::Ideograph,
        '\u{e01}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => {
            Class::Unspaced
        }
        _ if c.is_alphanumeric() => Class::Letter,
        _ if c.is_whitespace() => Class::Gap,
        _ => Class::Punctuation,
    }
}

#[derive(Default)]
struct Counter {
    words: usize,
    /// A word has begun, and is counted where it ends.
    in_word: bool,
    unspaced_run: usize,
}

impl Counter {
    fn character(&mut self, c: char) {
        let class = class(c);
        let run = std::mem::take(&mut self.unspaced_run);
        match class {
            Class::Punctuation => return,
            Class::Letter => {
                self.in_word = true;
                return;
            }
            Class::Gap => {}
            Class::Ideograph => self.words += 1,
            Class::Unspaced => {
                self.words += usize::from(run.is_multiple_of(UNSPACED_WORD));
                self.unspaced_run = run + 1;
            }
        }
        self.words += usize::from(std::mem::take(&mut self.in_word));
    }

    /// Counts eight bytes at a time while they are ASCII, and returns how many it took.
    ///
    /// With all ones in each byte that is not a space, adding a bit for each letter sends one carry
    /// out of every run that holds a letter. It lands on the space that ends the word.
    fn ascii(&mut self, bytes: &[u8]) -> usize {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        let at_least = |lanes: u64, byte: u8| ((lanes + ONES * u64::from(0x80 - byte)) >> 7) & ONES;
        let mut taken = 0;
        for &chunk in bytes.as_chunks::<8>().0 {
            let lanes = u64::from_le_bytes(chunk);
            if lanes & (ONES << 7) != 0 {
                break;
            }
            let lower = lanes | (ONES * 0x20);
            let letters = at_least(lower, b'a') ^ at_least(lower, b'z' + 1);
            let digits = at_least(lanes, b'0') ^ at_least(lanes, b'9' + 1);
            let solid = at_least(lanes, b'!') * 0xff;
            let (sum, carry) = solid.overflowing_add(letters | digits | u64::from(self.in_word));
            self.words += ((sum & !solid).wrapping_mul(ONES) >> 56) as usize;
            self.in_word = carry;
            self.unspaced_run = 0;
            taken += 8;
        }
        taken
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn counts_words_in_any_script() {
        for (text, expected) in [
            ("", 0),
            ("## A well-known fact — it's 3.5 | or—not", 7),
            ("Größere Äpfel, schöne Grüße", 4),
            ("面包需要时间。Rust很快", 9),
            ("हिन्दी एक भाषा है", 4),
            ("한국어는 띄어쓰기를 한다", 3),
            ("ภาษาไทยง่าย", 3),
        ] {
            assert_eq!(word_count(text), expected, "{text}");
        }
        let found: Vec<_> = words("“Don't,” she said (twice).").map(|(_, word)| word).collect();
        assert_eq!(found, ["Don't", "she", "said", "twice"]);
    }

    #[test]
    fn the_fast_path_agrees_with_the_iterator() {
        let parts =
            ["a", "Zz", "9", " ", "  ", "\n", "-", "#", "`{@[/:", "é", "—", "字", "ไ", "word "];
        let mut random = StdRng::seed_from_u64(1);
        for _ in 0..3000 {
            let kinds = if random.random() { 9 } else { parts.len() };
            let text: String = (0..random.random_range(0..60))
                .map(|_| parts[random.random_range(0..kinds)])
                .collect();
            assert_eq!(word_count(&text), words(&text).count(), "{text:?}");
        }
    }
}
