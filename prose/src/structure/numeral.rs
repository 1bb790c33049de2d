//! Numbers as headings write them: `12`, `XII`, `Twelve`, `十二`.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

/// A larger number in a heading is a year or a quantity.
const LARGEST: u32 = 399;
const LARGEST_IN_DIGITS: u32 = 9999;
/// As in `one hundred and twenty-one`.
const MOST_WORDS: usize = 5;
const OTHER_LANGUAGES: &str = include_str!("numbers.txt");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Numeral {
    Digits,
    FullWidthDigits,
    Roman,
    Letter,
    Chinese,
    /// By its place in [`SPELLINGS`].
    Words(usize),
}

impl Numeral {
    /// The number that `text` starts with, and its length in bytes.
    pub fn read(text: &str) -> Option<(Self, u32, usize)> {
        let run =
            |is_part: fn(char) -> bool| &text[..text.find(|c| !is_part(c)).unwrap_or(text.len())];
        let (numeral, number, length) = match text.chars().next()? {
            '0'..='9' => {
                let digits = run(|c| c.is_ascii_digit());
                (Self::Digits, digits.parse().ok()?, digits.len())
            }
            '０'..='９' => {
                let digits = run(|c| matches!(c, '０'..='９'));
                let values = digits.chars().map(|c| c as u32 - '０' as u32);
                (Self::FullWidthDigits, positional(values)?, digits.len())
            }
            first @ 'Ⅰ'..='Ⅻ' => (Self::Roman, first as u32 - 'Ⅰ' as u32 + 1, first.len_utf8()),
            first if is_chinese(first) => {
                let digits = run(is_chinese);
                (Self::Chinese, from_chinese(digits)?, digits.len())
            }
            _ => {
                let word = run(char::is_alphanumeric);
                match from_roman(word) {
                    Some(number) => (Self::Roman, number, word.len()),
                    None => from_words(text)?,
                }
            }
        };
        (number <= LARGEST_IN_DIGITS).then_some((numeral, number, length))
    }

    pub fn is_english(self) -> bool {
        self == Self::Words(0)
    }

    /// `number` in this form, with the capitals and the leading zeros of `model`.
    pub fn write(self, number: u32, model: &str) -> String {
        let index = (number as usize).wrapping_sub(1);
        let written = match self {
            Self::Digits if model.starts_with('0') => Some(format!("{number:00$}", model.len())),
            Self::Digits => None,
            Self::FullWidthDigits => {
                let wide = |digit: char| char::from_u32(digit as u32 - '0' as u32 + '０' as u32);
                number.to_string().chars().map(wide).collect()
            }
            Self::Roman => Some(to_roman(number)),
            Self::Letter => ('a'..='z').nth(index).map(String::from),
            Self::Chinese => Some(to_chinese(number)),
            Self::Words(spelling) => SPELLINGS[spelling].get(index).cloned(),
        };
        let written = written.unwrap_or_else(|| number.to_string());
        if !model.contains(char::is_lowercase) {
            written.to_uppercase()
        } else if model.starts_with(char::is_uppercase) {
            written.split_inclusive([' ', '-']).map(capitalised).collect()
        } else {
            written
        }
    }
}

/// The number that `text` starts with, in digits, Roman numerals, Chinese characters or words, and
/// its length in bytes.
pub fn leading_number(text: &str) -> Option<(u32, usize)> {
    Numeral::read(text).map(|(_, number, length)| (number, length))
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn positional(mut digits: impl Iterator<Item = u32>) -> Option<u32> {
    digits.try_fold(0u32, |number, digit| number.checked_mul(10)?.checked_add(digit))
}

const ROMAN: [(u32, &str); 9] = [
    (100, "c"),
    (90, "xc"),
    (50, "l"),
    (40, "xl"),
    (10, "x"),
    (9, "ix"),
    (5, "v"),
    (4, "iv"),
    (1, "i"),
];

fn to_roman(mut number: u32) -> String {
    let mut written = String::new();
    for (value, letters) in ROMAN {
        written.push_str(&letters.repeat((number / value) as usize));
        number %= value;
    }
    written
}

/// Only the usual spelling counts, so that `civil` and `ill` stay words.
fn from_roman(word: &str) -> Option<u32> {
    if word.len() > 12 || !word.chars().all(|c| "ivxlcIVXLC".contains(c)) {
        return None;
    }
    let word = word.to_ascii_lowercase();
    let mut rest = word.as_str();
    let mut number = 0;
    for (value, letters) in ROMAN {
        while let Some(after) = rest.strip_prefix(letters) {
            rest = after;
            number += value;
        }
    }
    ((1..=LARGEST).contains(&number) && to_roman(number) == word).then_some(number)
}

const CHINESE_DIGITS: [char; 10] = ['零', '一', '二', '三', '四', '五', '六', '七', '八', '九'];
const CHINESE_POWERS: [(char, u32); 3] = [('千', 1000), ('百', 100), ('十', 10)];

fn chinese_digit(c: char) -> Option<u32> {
    match c {
        '〇' | '○' => Some(0),
        '两' | '兩' => Some(2),
        _ => CHINESE_DIGITS.iter().position(|&digit| digit == c).map(|digit| digit as u32),
    }
}

fn chinese_power(c: char) -> Option<u32> {
    CHINESE_POWERS.iter().find(|(sign, _)| *sign == c).map(|(_, power)| *power)
}

fn is_chinese(c: char) -> bool {
    chinese_digit(c).or(chinese_power(c)).is_some()
}

fn from_chinese(text: &str) -> Option<u32> {
    if !text.contains(|c| chinese_power(c).is_some()) {
        return positional(text.chars().filter_map(chinese_digit));
    }
    let mut total = 0u32;
    let mut digit = None;
    for c in text.chars() {
        match chinese_power(c) {
            Some(power) => total = total.checked_add(digit.take().unwrap_or(1).max(1) * power)?,
            None => digit = chinese_digit(c),
        }
    }
    total.checked_add(digit.unwrap_or(0))
}

fn to_chinese(number: u32) -> String {
    let mut written = String::new();
    for (sign, power) in CHINESE_POWERS {
        let digit = number / power % 10;
        if digit > 0 {
            written.extend([CHINESE_DIGITS[digit as usize], sign]);
        } else if !written.is_empty() && !written.ends_with('零') {
            written.push('零');
        }
    }
    written.push(CHINESE_DIGITS[number as usize % 10]);
    let written = written.trim_end_matches('零');
    if (10..20).contains(&number) { written.replacen('一', "", 1) } else { written.into() }
}

/// Ways of counting from one: English, its ordinals, and then each line of `numbers.txt`.
static SPELLINGS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let cardinals: Vec<_> = (1..=LARGEST as usize).map(english).collect();
    let ordinals = cardinals.iter().map(|cardinal| english_ordinal(cardinal)).collect();
    let others = OTHER_LANGUAGES.lines().map(|line| line.split(',').map(String::from).collect());
    [cardinals, ordinals].into_iter().chain(others).collect()
});

fn english(number: usize) -> String {
    const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve \
                         thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
    const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
    let nth = |words: &str, index| words.split(' ').nth(index).unwrap_or_default().to_owned();
    match (number, number % 100, number % 10) {
        (100.., 0, _) => format!("{} hundred", english(number / 100)),
        (100.., rest, _) => format!("{} {}", english(number - rest), english(rest)),
        (20.., _, 0) => nth(TENS, number / 10 - 2),
        (20.., _, ones) => format!("{}-{}", english(number - ones), english(ones)),
        _ => nth(SMALL, number),
    }
}

fn english_ordinal(cardinal: &str) -> String {
    let endings = [
        ("one", "first"),
        ("two", "second"),
        ("three", "third"),
        ("ve", "fth"),
        ("eight", "eighth"),
        ("nine", "ninth"),
        ("y", "ieth"),
    ];
    let changed = |(old, new): (&str, &str)| Some(cardinal.strip_suffix(old)?.to_owned() + new);
    endings.into_iter().find_map(changed).unwrap_or_else(|| format!("{cardinal}th"))
}

fn from_words(text: &str) -> Option<(Numeral, u32, usize)> {
    static NUMBERS: LazyLock<HashMap<String, (usize, u32)>> = LazyLock::new(|| {
        let mut numbers = HashMap::default();
        for (spelling, words) in SPELLINGS.iter().enumerate() {
            for (word, number) in words.iter().zip(1..) {
                numbers.entry(key(word)).or_insert((spelling, number));
            }
        }
        numbers
    });
    let first_word = text.split(|c: char| !c.is_alphanumeric()).next()?;
    if !may_begin_a_number(&key(first_word)) {
        return None;
    }
    let breaks = text.char_indices().filter(|(_, c)| !c.is_alphanumeric()).map(|(at, _)| at);
    let mut found = None;
    for end in breaks.chain([text.len()]).take(MOST_WORDS) {
        match NUMBERS.get(&key(&text[..end])) {
            Some(&(spelling, number)) => found = Some((Numeral::Words(spelling), number, end)),
            None if found.is_none() => break,
            None => {}
        }
    }
    found
}

/// Spares most commands the table of every number, which takes a millisecond to make.
fn may_begin_a_number(word: &str) -> bool {
    static TEXT: LazyLock<String> = LazyLock::new(|| {
        let cardinals = (1..20).chain((20..100).step_by(10)).map(english);
        let english =
            cardinals.map(|cardinal| format!("{cardinal},{},", english_ordinal(&cardinal)));
        english.chain([OTHER_LANGUAGES.replace('ё', "е")]).collect()
    });
    static WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| TEXT.lines().flat_map(|line| line.split(',')).collect());
    WORDS.contains(word)
}

fn key(words: &str) -> String {
    words.to_lowercase().replace(['-', '‑'], " ").replace(" and ", " ").replace('ё', "е")
}
