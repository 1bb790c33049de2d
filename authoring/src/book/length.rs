//! How long a section is to be.

use xsarena_protocol::Expect;

const CHARS_PER_WORD: u32 = 6;
/// Asking for less than a paragraph gets a stub.
const LEAST_WORDS: u32 = 40;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Target {
    AtLeastChars(u32),
    AboutWords(u32),
}

impl Target {
    /// What is still to be written after `text`, which has `words`; `None` once it is long enough.
    pub fn left(self, text: &str, words: u32) -> Option<Self> {
        match self {
            Self::AtLeastChars(least) => {
                let missing = least.saturating_sub(text.chars().count() as u32);
                (missing > 0).then(|| Self::AtLeastChars(missing.max(LEAST_WORDS * CHARS_PER_WORD)))
            }
            Self::AboutWords(wanted) => {
                (words * 100 < wanted * 92).then(|| Self::AboutWords(wanted - words))
            }
        }
    }

    /// Enough to finish a thought.
    pub fn closing() -> Self {
        Self::AboutWords(2 * LEAST_WORDS)
    }

    /// The number for the prompt. Models fall short of a floor, so they are told to aim above it.
    pub fn words(self) -> u32 {
        match self {
            Self::AtLeastChars(least) => {
                (least / CHARS_PER_WORD * 6 / 5).max(LEAST_WORDS).next_multiple_of(10)
            }
            Self::AboutWords(words) => words,
        }
    }

    pub fn least_chars(self) -> Option<u32> {
        match self {
            Self::AtLeastChars(least) => Some(least).filter(|&least| least > 0),
            Self::AboutWords(_) => None,
        }
    }

    /// Generous above a floor, and close above a word count, where it also stops a rambler.
    pub fn max_tokens(self, language_factor: f64) -> u32 {
        let english = match self {
            Self::AtLeastChars(least) => least * 3 / 5 + 400,
            Self::AboutWords(words) => words * 7 / 4 + 60,
        };
        (f64::from(english) * language_factor) as u32
    }

    pub fn expect(self) -> Expect {
        match self {
            Self::AtLeastChars(least) => Expect::Chars(least.max(LEAST_WORDS)),
            Self::AboutWords(words) => Expect::Words(words),
        }
    }
}
