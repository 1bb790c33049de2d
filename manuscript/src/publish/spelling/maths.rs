//! Where a formula starts and ends, and when a dollar sign is only money.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{Attributes, Cluster, Inline, line_end, margin, survey::Survey, unquoted};

/// In bytes, for a formula whose end could otherwise be sought again and again.
const LONGEST: usize = 10_000;
const ENVIRONMENTS: [&str; 7] =
    ["equation", "align", "alignat", "gather", "multline", "eqnarray", "displaymath"];
const DEFINITIONS: [&str; 3] = ["\\newcommand", "\\renewcommand", "\\DeclareMathOperator"];

/// An island that starts where it was looked for, and its end.
pub(super) type Found = Option<(Inline, usize)>;

/// `$x$`, by Pandoc's rule: no space inside either sign, and no digit after the second.
pub(super) fn inline(text: &str, at: usize, survey: &Survey) -> Found {
    let mut end = closing(text, at + 1, "$")?;
    // Words within a formula may have formulas within them.
    while end - at < LONGEST && is_within_words(&text[at..end]) {
        end = closing(text, end + 1, "$")?;
    }
    let tex = &text[at + 1..end];
    let after = &text[end + 1..];
    let is_closed = !tex.starts_with(char::is_whitespace)
        && !tex.ends_with(char::is_whitespace)
        && !after.starts_with(|c: char| c.is_ascii_digit());
    let ends_in_code = survey.verbatim_at(end).is_some();
    if !is_closed || end >= survey.next_block(at) || ends_in_code || is_prose(tex, after) {
        return None;
    }
    let inner = tex.strip_prefix("\\eqref{").or(tex.strip_prefix("\\ref{"));
    if let Some(key) = inner.and_then(|key| key.strip_suffix('}')).filter(|key| !key.contains('}'))
    {
        return Some((Inline::Citation(Cluster::number_of(key)), end + 1));
    }
    Some((formula(text, at + 1..end), end + 1))
}

/// `$$x$$`.
pub(super) fn displayed(text: &str, at: usize, survey: &Survey) -> Found {
    let end = closing(text, at + 2, "$$").filter(|&end| survey.verbatim_at(end).is_none())?;
    let tex = &text[at + 2..end];
    // A restaurant may be rated $$ or $$$.
    let is_rating = tex.starts_with('$') || text[end + 2..].starts_with('$');
    let stands_alone = |at: usize| {
        margin(text, at).is_some() && text[at + 2..line_end(text, at)].trim().is_empty()
    };
    let may_have_gaps = tex.contains("\\begin{") && stands_alone(at) && !tex.contains("\n#");
    if is_rating || tex.trim().is_empty() || has_gap(tex) && !may_have_gaps {
        return None;
    }
    display(text, at + 2..end, end + 2)
}

/// LaTeX's own `\(x\)`, `\[x\]`, environments and definitions.
pub(super) fn latex(text: &str, at: usize, has_round_brackets: bool) -> Found {
    let rest = &text[at..text.floor_char_boundary(at + LONGEST)];
    if rest.starts_with("\\(") && has_round_brackets {
        let length = rest.find("\\)").filter(|&length| length > 2 && !has_gap(&rest[..length]))?;
        return Some((formula(text, at + 2..at + length), at + length + 2));
    }
    if let Some(inner) = rest.strip_prefix("\\[") {
        let (tex, _) = inner.split_once("\\]").filter(|(tex, _)| !has_gap(tex))?;
        let end = at + 2 + tex.len();
        let is_set_off = tex.starts_with('\n') || tex.starts_with(' ') && tex.contains(['=', '^']);
        return display(text, at + 2..end, end + 2).filter(|_| is_set_off || COMMAND.is_match(tex));
    }
    margin(text, at)?;
    if DEFINITIONS.iter().any(|command| rest.starts_with(command)) {
        let end = line_end(text, at);
        return display(text, at..end, end);
    }
    let (name, _) = rest.strip_prefix("\\begin{")?.split_once('}')?;
    if !ENVIRONMENTS.contains(&name.trim_end_matches('*')) {
        return None;
    }
    let closer = format!("\\end{{{name}}}");
    let end = at + rest.find(&closer)? + closer.len();
    display(text, at..end, end)
}

/// Whether the book writes `\(x\)` for a formula. In CommonMark those are only brackets.
pub(super) fn has_round_brackets(text: &str, survey: &Survey) -> bool {
    static SURE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\\([^\n\\]*(?:\\[a-zA-Z]{2}|[=^_])[^\n]*?\\\)").unwrap());
    text.contains("\\(")
        && SURE.find_iter(text).any(|found| survey.verbatim_at(found.start()).is_none())
}

static COMMAND: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\[a-zA-Z]{2}").unwrap());

fn formula(text: &str, tex: Range<usize>) -> Inline {
    Inline::Maths { tex: unquoted(text, tex), display: false, id: None }
}

/// With the `{#eq-name}` that may follow `end`.
fn display(text: &str, tex: Range<usize>, mut end: usize) -> Found {
    let rest = text[end..].trim_start_matches([' ', '\t']);
    let rest = rest.strip_prefix('\n').map_or(rest, |line| line.trim_start_matches([' ', '>']));
    let mut id = None;
    if let Some((attributes, length)) = Attributes::parse(rest) {
        id = attributes.id;
        end = text.len() - rest.len() + length;
    }
    Some((Inline::Maths { tex: unquoted(text, tex), display: true, id }, end))
}

/// The next `sign` that is not escaped.
fn closing(text: &str, from: usize, sign: &str) -> Option<usize> {
    let is_escaped =
        |at: usize| text[from..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
    let mut dollars = memchr::memchr_iter(b'$', &text.as_bytes()[from..]).map(|found| from + found);
    dollars.find(|&at| text[at..].starts_with(sign) && !is_escaped(at))
}

fn is_within_words(tex: &str) -> bool {
    let words = tex.rsplit_once("\\text{").map(|(_, words)| words);
    words.is_some_and(|words| words.matches('{').count() >= words.matches('}').count())
}

/// Whether it has an empty line between two others.
fn has_gap(tex: &str) -> bool {
    let is_margin = |c: char| c.is_whitespace() || c == '>';
    tex.trim_matches(is_margin).lines().any(|line| line.chars().all(is_margin))
}

/// What stands between the signs of `$5 (in US$)`, `($) and ($)` or `$HOME/$USER`.
fn is_prose(tex: &str, after: &str) -> bool {
    if tex.contains(['\\', '^', '_', '=', '{']) {
        return false;
    }
    let is_word = |word: &str| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric());
        word.chars().count() > 2 && word.chars().all(char::is_alphabetic)
            || ["or", "to", "in", "US", "|"].contains(&word)
    };
    let has_words = tex.split_whitespace().skip(1).any(is_word) || tex.contains(" | ");
    let is_price = tex.starts_with(|c: char| c.is_ascii_digit())
        && (has_words || tex.contains(super::is_east_asian));
    let is_between = tex.len() > 1 && (tex.starts_with([')', ',', ';']) || tex.ends_with('('));
    let is_variable = tex.ends_with(['/', ':']) && after.starts_with(char::is_alphabetic);
    tex.is_empty() || is_price || is_between || is_variable
}
