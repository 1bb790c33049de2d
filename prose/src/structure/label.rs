//! The part of a heading that numbers it.

use std::ops::Range;

use super::numeral::Numeral;

/// The number in `Chapter XII: Rain`, `Part Two`, `Erstes Kapitel`, `12. Rain` or `第十二章 雨`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label<'a> {
    /// `None` for a bare number.
    pub unit: Option<Unit>,
    pub number: u32,
    /// What follows the label. It may be empty.
    pub title: &'a str,
    heading: &'a str,
    numeral: Numeral,
    /// Where the number is written, and where the label ends, in `heading`.
    written: Range<usize>,
    end: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    Part,
    Chapter,
    Section,
    Appendix,
}

const WORDS: [(Unit, &str); 4] = [
    (
        Unit::Chapter,
        "chapter chap ch lesson letter stave canto kapitel chapitre capítulo capitulo capitolo \
         capítol capitolul hoofdstuk kapittel kapitola rozdział luku fejezet bölüm bab chương \
         глава розділ κεφάλαιο פרק الفصل अध्याय",
    ),
    (
        Unit::Part,
        "part book volume vol act teil buch band partie livre tome parte libro livro deel del \
         część часть книга том частина",
    ),
    (Unit::Section, "section scene abschnitt sección sezione"),
    (Unit::Appendix, "appendix annex anhang annexe apéndice anexo appendice приложение"),
];
/// What follows the number in Chinese, Japanese and Korean.
const COUNTERS: [(Unit, &str); 3] = [
    (Unit::Chapter, "章 回 話 话 课 課 장 화"),
    (Unit::Part, "部分 部 卷 巻 篇 編 编 幕 부"),
    (Unit::Section, "节 節 절"),
];
const SEPARATORS: [char; 13] =
    [':', '.', ')', '-', '–', '—', ',', '|', '·', '：', '、', '．', '。'];

impl<'a> Label<'a> {
    pub fn parse(heading: &'a str) -> Option<Self> {
        let heading = heading.trim();
        let mut label = Self::with_counter(heading)
            .or_else(|| Self::after_unit(heading))
            .or_else(|| Self::before_unit(heading))
            .or_else(|| Self::bare(heading))?;
        let rest = &heading[label.end..];
        let is_decimal = rest.strip_prefix(['.', ',', ':']).is_some_and(|rest| {
            label.numeral == Numeral::Digits && rest.starts_with(|c: char| c.is_ascii_digit())
        });
        label.title = rest.trim_start_matches(is_between);
        (!is_decimal).then_some(label)
    }

    /// The label as it is written, without its title: `Chapter XII`.
    pub fn text(&self) -> &'a str {
        &self.heading[..self.end]
    }

    /// The same, for another number.
    pub fn renumbered(&self, number: u32) -> String {
        let written = self.numeral.write(number, &self.heading[self.written.clone()]);
        [&self.heading[..self.written.start], &written, &self.heading[self.written.end..self.end]]
            .concat()
    }

    /// Whether it names what only a book without chapters counts as them, such as a letter.
    pub(super) fn stands_in(&self) -> bool {
        let text = self.text().to_lowercase();
        ["letter", "lesson", "stave", "canto"].iter().any(|word| text.starts_with(word))
    }

    /// Whether it reads as the start of a sentence does: `Chapter 3 explains`.
    pub fn runs_on(&self) -> bool {
        let between = &self.heading[self.end..self.heading.len() - self.title.len()];
        matches!(between.trim(), "" | ",") && self.title.starts_with(char::is_lowercase)
            || self.title.starts_with('，')
    }

    /// With the number that starts at `start`.
    fn at(heading: &'a str, start: usize, unit: Option<Unit>) -> Option<Self> {
        let rest = &heading[start..];
        let is_letter = |letter: &u8| match unit {
            Some(Unit::Appendix) => letter.is_ascii_uppercase() && *letter != b'I',
            Some(Unit::Part) => matches!(letter, b'A'..=b'H'),
            _ => false,
        };
        let letter = rest.bytes().next().filter(is_letter).filter(|_| ends_word(&rest[1..]));
        let (numeral, number, length) = match letter {
            Some(letter) => (Numeral::Letter, u32::from(letter - b'A') + 1, 1),
            None => Numeral::read(rest)?,
        };
        let end = start + length;
        Some(Self { unit, number, title: "", heading, numeral, written: start..end, end })
    }

    fn with_counter(heading: &'a str) -> Option<Self> {
        let rest = heading.strip_prefix(['第', '제', '卷'])?.trim_start();
        let label = Self::at(heading, heading.len() - rest.len(), Some(Unit::Part))?;
        if heading.starts_with('卷') {
            return ends_word(&heading[label.end..]).then_some(label);
        }
        let rest = heading[label.end..].trim_start();
        let (unit, rest) = COUNTERS.iter().find_map(|(unit, counters)| {
            Some((*unit, counters.split(' ').find_map(|counter| rest.strip_prefix(counter))?))
        })?;
        let end = heading.len() - rest.len();
        // The other counters also begin words, as in 第三回合.
        let is_whole = heading[..end].ends_with('章') || ends_word(rest);
        is_whole.then_some(Self { unit: Some(unit), end, ..label })
    }

    fn after_unit(heading: &'a str) -> Option<Self> {
        let (unit, rest) = unit(heading)?;
        let rest = rest.trim_start_matches(['.', '#', '_', '-']).trim_start();
        let rest =
            ["the ", "The ", "THE "].iter().find_map(|the| rest.strip_prefix(the)).unwrap_or(rest);
        let label = Self::at(heading, heading.len() - rest.len(), Some(unit))?;
        ends_word(&heading[label.end..]).then_some(label)
    }

    fn before_unit(heading: &'a str) -> Option<Self> {
        let label = Self::at(heading, 0, None)?;
        let (unit, rest) = unit(heading[label.end..].trim_start_matches('.').strip_prefix(' ')?)?;
        // `3. Part of the plan` and `One Book` have only titles.
        let is_closed = rest.is_empty() || rest.trim_start().starts_with(SEPARATORS);
        let is_ordinal = matches!(label.numeral, Numeral::Words(1..));
        let end = heading.len() - rest.len();
        let is_german =
            ["kapitel", "teil"].iter().any(|word| heading[..end].to_lowercase().ends_with(word));
        (is_ordinal && is_closed || is_german).then_some(Self { unit: Some(unit), end, ..label })
    }

    fn bare(heading: &'a str) -> Option<Self> {
        let label = Self::at(heading, 0, None)?;
        let rest = &heading[label.end..];
        let is_set_off = rest.is_empty()
            || rest.trim_start().starts_with(SEPARATORS) && !rest.starts_with(['-', ',']);
        let is_label = match label.numeral {
            Numeral::Digits | Numeral::FullWidthDigits => {
                label.number < 1000 && (is_set_off || rest.starts_with(char::is_whitespace))
            }
            Numeral::Chinese => is_set_off || rest.starts_with(char::is_whitespace),
            // `I Am Legend` has no number, but `II The Flood` has.
            Numeral::Roman => {
                is_set_off || rest.starts_with(' ') && label.end > 1 && label.number < 50
            }
            numeral => numeral.is_english() && is_set_off,
        };
        is_label.then_some(label)
    }
}

/// The unit that `text` starts by naming, and the rest.
fn unit(text: &str) -> Option<(Unit, &str)> {
    let end = text.find(|c: char| c.is_whitespace() || c.is_ascii() && !c.is_alphabetic());
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    let word = word.to_lowercase();
    // A search is far quicker than a split, and rules out nearly every word.
    let lists = |words: &str| words.contains(&word) && words.split(' ').any(|known| known == word);
    let (unit, _) = WORDS.iter().find(|(_, words)| lists(words))?;
    Some((*unit, rest))
}

fn is_between(c: char) -> bool {
    c.is_whitespace() || SEPARATORS.contains(&c)
}

fn ends_word(rest: &str) -> bool {
    rest.chars().next().is_none_or(is_between)
}
