//! Noticing, while a reply streams, that the model has begun to repeat itself word for word.

use memchr::memmem;

const CHECK_EVERY: usize = 256;
/// The end of the text that is looked for earlier on.
const PROBE: usize = 48;
const LONGEST_ROUND: usize = 16 << 10;
const FEWEST_ROUNDS: usize = 3;
/// Table rules, refrains and rows of zeros repeat too, but not for this long.
const SHORTEST_LOOP: usize = 1_000;

#[derive(Default)]
pub(crate) struct LoopWatch {
    checked: usize,
    end_of_first_round: Option<usize>,
}

impl LoopWatch {
    /// Whether `text` now ends in a loop. Repeats that are also in `source` are not the model's.
    pub fn check(&mut self, text: &str, source: &str) -> bool {
        if text.len() < SHORTEST_LOOP.max(self.checked + CHECK_EVERY) {
            return false;
        }
        self.checked = text.len();
        let Some((start, round)) = repeating_tail(text.as_bytes()) else { return false };
        if memmem::find(source.as_bytes(), &text.as_bytes()[start..]).is_some() {
            return false;
        }
        self.end_of_first_round = Some(end_of_word(text, start + round));
        true
    }

    pub fn end_of_first_round(&self) -> Option<usize> {
        self.end_of_first_round
    }
}

/// Where the repeats start, and the length of one round.
fn repeating_tail(text: &[u8]) -> Option<(usize, usize)> {
    let probe_at = text.len() - PROBE;
    let finder = memmem::FinderRev::new(&text[probe_at..]);
    let from = probe_at.saturating_sub(LONGEST_ROUND);
    let earlier = |&at: &usize| Some(from + finder.rfind(&text[from..at + PROBE - 1])?);
    // The probe may occur several times in one round, so the nearest match is not enough.
    std::iter::successors(earlier(&probe_at), earlier).take(8).find_map(|at| {
        let round = probe_at - at;
        let pairs = text.iter().rev().zip(text.iter().rev().skip(round));
        let length = round + pairs.take_while(|(a, b)| a == b).count();
        (length >= SHORTEST_LOOP.max(FEWEST_ROUNDS * round)).then(|| (text.len() - length, round))
    })
}

/// A round starts early when it ends like the text before it, so the cut may be inside a word.
fn end_of_word(text: &str, cut: usize) -> usize {
    let cut = text.ceil_char_boundary(cut);
    if text[..cut].ends_with(char::is_whitespace) {
        return cut;
    }
    let space = text[cut..].char_indices().take(24).find(|(_, c)| c.is_whitespace());
    cut + space.map_or(0, |(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARAGRAPH: &str = "Salt was carried inland on mules, and taxed at every bridge.\n\n";

    /// The text that is kept, if the stream is stopped.
    fn stream(whole: &str, source: &str) -> Option<String> {
        let mut watch = LoopWatch::default();
        let mut ends = whole.char_indices().map(|(at, _)| at).step_by(5);
        ends.find(|&end| watch.check(&whole[..end], source))?;
        Some(whole[..watch.end_of_first_round()?].into())
    }

    #[test]
    fn a_repeated_paragraph_is_kept_once() {
        let kept = stream(&format!("It begins here.\n\n{}", PARAGRAPH.repeat(40)), "").unwrap();
        assert_eq!(kept, format!("It begins here.\n\n{}", PARAGRAPH.trim_end()));
    }

    #[test]
    fn a_loop_is_found_in_any_script_and_at_any_length() {
        assert_eq!(stream(&"塩は山を越えた。".repeat(200), "").unwrap(), "塩は山を越えた。");
        assert_eq!(stream(&"no ".repeat(900), "").unwrap().trim(), "no");
        let long: String = (0..90).map(|n| format!("Sentence number {n} is here. ")).collect();
        assert!(stream(&long.repeat(4), "").unwrap().len() < long.len() + 24);
    }

    #[test]
    fn tables_and_refrains_are_not_loops() {
        let rows: String = (0..200).map(|n| format!("| {n} | {} |\n", "-".repeat(90))).collect();
        assert_eq!(stream(&rows, ""), None);
        let song: String =
            (0..30).map(|n| format!("Verse {n}.\n{}", PARAGRAPH.repeat(3))).collect();
        assert_eq!(stream(&song, ""), None);
    }

    #[test]
    fn a_rewrite_may_repeat_what_its_source_repeats() {
        let source = PARAGRAPH.repeat(40);
        assert_eq!(stream(&source, &source), None);
    }
}
