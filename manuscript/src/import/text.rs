//! Plain text, as people type it and as Project Gutenberg wraps it.

use xsarena_prose::{Document, Structure, is_unspaced};

use super::{content::Content, tidy::is_ornament};

/// Text is not wrapped wider than this, or narrower.
const WRAPPED_WIDTHS: std::ops::RangeInclusive<usize> = 50..=100;
/// A longer line is not one of a poem.
const LONGEST_VERSE: usize = 60;
/// How far a filled line may fall short of the usual width.
const RAGGED_EDGE: usize = 6;

/// How a text marks its paragraphs.
#[derive(Clone, Copy)]
enum Layout {
    /// Its lines are filled to about this width.
    Wrapped(usize),
    /// Each is a line, with an empty one after it.
    Spaced,
    /// Each is a line.
    Dense,
}

/// `*` and `_` stay as they are, since they mean the same in Markdown.
pub(super) fn markdown(text: &str, content: &mut Content) -> String {
    let text = text.replace('\u{c}', "\n");
    let document = Document::parse(&text);
    let is_marked = |heading: &xsarena_prose::Heading| {
        text[heading.range.clone()].starts_with('#') && heading.text.contains(char::is_alphanumeric)
    };
    if document.front_matter.is_some() || document.headings.iter().any(is_marked) {
        return text;
    }
    let text = with_rules(without_licence(&text, content));
    let text = Structure::marked(&text);
    let lines: Vec<_> = text.lines().map(str::trim_end).collect();
    let stretches: Vec<_> = lines
        .split(|line| line.is_empty())
        .flat_map(|lines| lines.chunk_by(|one, next| !is_heading(one) && !is_heading(next)))
        .collect();
    let layout = Layout::of(&stretches);
    let mut blocks = Vec::new();
    for lines in stretches {
        match lines {
            [line] if is_heading(line) => blocks.push((*line).to_owned()),
            _ => layout.paragraphs(lines, &mut blocks),
        }
    }
    blocks.join("\n\n") + "\n"
}

fn without_licence<'a>(text: &'a str, content: &mut Content) -> &'a str {
    let line = |word: &str| {
        let is_it = |line: &&str| {
            line.strip_prefix("***").is_some_and(|rest| {
                rest.trim_start().starts_with(word) && rest.contains("PROJECT GUTENBERG")
            })
        };
        text.split_inclusive('\n').find(is_it)
    };
    let Some((header, rest)) = line("START").and_then(|start| text.split_once(start)) else {
        return text;
    };
    let field =
        |key: &str| header.lines().find_map(|line| Some(line.strip_prefix(key)?.trim().to_owned()));
    content.about.title = field("Title:");
    content.about.authors.extend(field("Author:"));
    content.remarks.omit("Project Gutenberg's header and licence");
    line("END").and_then(|end| rest.split_once(end)).map_or(rest, |(book, _)| book)
}

/// With Markdown's rule for every scene break, and no other line that starts with `#`.
fn with_rules(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut is_under_text = false;
    for line in text.lines() {
        let is_underline = is_under_text
            && line.len() > 2
            && (line.bytes().all(|b| b == b'=') || line.bytes().all(|b| b == b'-'));
        is_under_text = !line.trim().is_empty();
        match line {
            _ if is_underline => out.push('\n'),
            _ if is_ornament(line) => out.push_str("\n* * *\n\n"),
            _ if line.trim_start().starts_with('#') => out.extend(["\\", line.trim_start(), "\n"]),
            _ => out.extend([line, "\n"]),
        }
    }
    out
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#')
}

fn width(line: &str) -> usize {
    line.chars().count()
}

fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).count()
}

fn is_item(line: &str) -> bool {
    let line = line.trim_start();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] =
        if rest.len() < line.len() { &[". ", ") "] } else { &["- ", "* ", "• ", "|"] };
    line.len() - rest.len() < 4 && marks.iter().any(|mark| rest.starts_with(mark))
}

impl Layout {
    fn of(stretches: &[&[&str]]) -> Self {
        let continued: Vec<_> =
            stretches.iter().flat_map(|lines| &lines[..lines.len() - 1]).collect();
        let mut widths: Vec<_> = continued.iter().map(|line| width(line)).collect();
        widths.retain(|width| width >= WRAPPED_WIDTHS.start());
        widths.sort_unstable();
        let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
        let is_broken_off = |line: &str| {
            width(line) * 4 > usual * 3 && line.ends_with(|c: char| c.is_alphanumeric() || c == ',')
        };
        let broken_off = continued.iter().filter(|line| is_broken_off(line)).count();
        if WRAPPED_WIDTHS.contains(&usual) && broken_off * 3 > continued.len() {
            return Self::Wrapped(usual);
        }
        let is_lone_text =
            |lines: &[&str]| matches!(lines, [line] if !is_heading(line) && !is_ornament(line));
        let single = stretches.iter().filter(|lines| is_lone_text(lines)).count();
        let several = stretches.iter().filter(|lines| lines.len() > 1).count();
        if single * 2 > several * 3 { Self::Spaced } else { Self::Dense }
    }

    fn paragraphs(self, lines: &[&str], blocks: &mut Vec<String>) {
        if lines == ["* * *"] {
            if blocks.last().is_none_or(|last| last != lines[0]) {
                blocks.push(lines[0].into());
            }
            return;
        }
        if is_item(lines[0]) && lines.iter().filter(|line| is_item(line)).count() > 1 {
            let margin = lines.iter().map(|line| indent(line)).min().unwrap_or(0);
            let item =
                |line: &&str| line.chars().skip(margin).collect::<String>().replacen("• ", "- ", 1);
            blocks.push(lines.iter().map(item).collect::<Vec<_>>().join("\n"));
            return;
        }
        match self {
            _ if self.is_verse(lines) => {
                blocks.push(lines.iter().map(|line| literal(line)).collect::<Vec<_>>().join("\\\n"))
            }
            Self::Wrapped(_) => {
                let margin = lines.iter().map(|line| indent(line)).min().unwrap_or(0);
                let hangs = indent(lines[0]) == margin
                    && lines[1..].iter().all(|line| indent(line) > margin);
                blocks.extend(
                    lines.chunk_by(|_, next| hangs || indent(next) == margin).map(unwrapped),
                );
            }
            Self::Spaced | Self::Dense => blocks.extend(lines.iter().map(|line| literal(line))),
        }
    }

    fn is_verse(self, lines: &[&str]) -> bool {
        let continued = &lines[..lines.len() - 1];
        let is_open =
            |line: &str| line.ends_with(|c: char| c.is_alphanumeric() || ",;，".contains(c));
        let open = continued.iter().filter(|line| is_open(line)).count();
        let is_narrow = lines.iter().all(|line| width(line) <= LONGEST_VERSE);
        let full = match self {
            Self::Spaced => return is_narrow && open > 0,
            Self::Dense => return is_narrow && open * 2 > continued.len(),
            Self::Wrapped(full) => full,
        };
        // A line of prose ends only where the next word does not fit, or where its paragraph does.
        let ends_early = |line: &str, next: &str| {
            let next_word = next.split_whitespace().next().map_or(0, width);
            let ends_paragraph = indent(line) == 0 && indent(next) > 0 && !is_open(line);
            width(line) + next_word + RAGGED_EDGE < full && !ends_paragraph
        };
        lines.windows(2).filter(|pair| ends_early(pair[0], pair[1])).count() * 2 > continued.len()
    }
}

fn unwrapped(lines: &[&str]) -> String {
    let mut paragraph = String::new();
    for line in lines {
        if !paragraph.is_empty() && !paragraph.ends_with(is_unspaced) {
            paragraph.push(' ');
        }
        paragraph.push_str(line.trim());
    }
    literal(&paragraph)
}

/// A line in which nothing becomes a tag, a code block, or the list that a year or a dash would
/// start.
fn literal(line: &str) -> String {
    let line = line.trim().replace('<', "\\<");
    let digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    match line.split_at(digits) {
        (year, rest) if digits > 3 && rest.starts_with(['.', ')']) => format!("{year}\\{rest}"),
        ("", rest) if rest.starts_with("- ") || rest.starts_with(['`', '~', '=', '[']) => {
            format!("\\{rest}")
        }
        _ => line,
    }
}
