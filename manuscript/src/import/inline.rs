//! Pieces as Markdown that reads back as the same text, with the same emphasis.

use xsarena_prose::{one_line, put};

use super::content::{Face, Height, Piece};

/// Keeps apart marks that would otherwise run together. Nothing shows it.
const WEDGE: &str = "<!---->";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Paragraph,
    Heading,
    Cell,
}

#[derive(Clone, PartialEq)]
enum Mark<'a> {
    Link(&'a str),
    Emphasis(&'static str),
}

/// `note` gives the label of a note, if it has any text.
pub(super) fn markdown(
    pieces: &[Piece],
    place: Place,
    note: &mut dyn FnMut(usize) -> Option<usize>,
) -> String {
    let raised = Face { height: Height::Raised, ..Face::default() };
    let mut line = Line {
        out: String::new(),
        open: Vec::new(),
        unmarked: 0,
        space: String::new(),
        place,
        breaks: 0,
    };
    for (at, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Text(text, face) => line.text(text, face, &pieces[at + 1..]),
            Piece::Break => {
                line.breaks += 1;
                line.space.clear();
            }
            Piece::Note(index, shown) => match note(*index) {
                Some(label) => line.object(&format!("[^{label}]"), &pieces[at + 1..]),
                None => line.text(shown, &raised, &[]),
            },
            Piece::Picture { address, caption } => {
                let caption = escaped(caption.trim(), Place::Cell);
                line.object(&format!("![{caption}]({})", destination(address)), &pieces[at + 1..]);
            }
            Piece::Math { tex, is_displayed } => {
                let fence = if *is_displayed { "$$" } else { "$" };
                let tex = one_line(tex);
                let tex = if place == Place::Cell { tex.replace('|', "\\vert ") } else { tex };
                line.object(&format!("{fence}{}{fence}", tex.trim()), &[]);
            }
        }
    }
    line.close_from(0, None);
    line.out
}

struct Line<'a> {
    out: String,
    open: Vec<Mark<'a>>,
    /// Where the text since the last mark starts.
    unmarked: usize,
    /// White space and line breaks wait here, since emphasis may not start or end in them.
    space: String,
    breaks: usize,
    place: Place,
}

impl<'a> Line<'a> {
    fn text(&mut self, text: &str, face: &'a Face, later: &'a [Piece]) {
        let body = text.trim();
        let lead = &text[..text.len() - text.trim_start().len()];
        self.wait(lead);
        if body.is_empty() {
            return;
        }
        let mut wanted = marks(face);
        let kept = self.kept(&wanted, body);
        let written = match face.height {
            _ if face.code => code(body, self.place),
            Height::Level => escaped(body, self.place),
            Height::Raised => format!("^{}^", escaped(body, self.place).replace(' ', "\u{a0}")),
            Height::Lowered => format!("~{}~", escaped(body, self.place).replace(' ', "\u{a0}")),
        };
        wanted.retain(|mark| !self.open[..kept].contains(mark));
        // What lasts longest opens first.
        wanted.sort_by_key(|mark| std::cmp::Reverse(lasting(mark, later)));
        let first = if wanted.is_empty() { written.chars().next() } else { Some('*') };
        let has_closed = kept < self.open.len();
        self.close_from(kept, first);
        let touches = !self.flush() && !self.out.is_empty();
        if wanted.is_empty() {
            self.push(&written);
        } else {
            self.open_all(wanted, &written, touches, has_closed);
        }
        self.wait(&text[lead.len() + body.len()..]);
    }

    /// How many of the open marks stay so. Within one `*`, another that could be read as its end
    /// must not open.
    fn kept(&self, wanted: &[Mark], text: &str) -> usize {
        let kept = self.open.iter().take_while(|mark| wanted.contains(mark)).count();
        let is_star = |mark: &Mark| matches!(mark, Mark::Emphasis("*" | "**"));
        let is_open = |mark: &Mark| self.open[..kept].contains(mark);
        let new: Vec<_> = wanted.iter().filter(|mark| !is_open(mark)).collect();
        let is_spaced = !self.space.is_empty() || self.breaks > 0;
        let follows_mark =
            self.out.ends_with(is_plain_punctuation) && text.starts_with(char::is_alphanumeric);
        let is_clear = new.len() == 1 && (is_spaced || follows_mark && kept == self.open.len());
        let nests = wanted.iter().any(|mark| is_star(mark) && is_open(mark))
            && new.into_iter().any(is_star);
        if nests && !is_clear { 0 } else { kept }
    }

    fn open_all(
        &mut self,
        wanted: Vec<Mark<'a>>,
        mut written: &str,
        touches: bool,
        has_closed: bool,
    ) {
        if touches && matches!(wanted[0], Mark::Emphasis(_)) {
            let follows_word = self.out.ends_with(char::is_alphanumeric);
            // Emphasis cannot start between a letter and punctuation, so a quotation mark stays out.
            let word = written.trim_start_matches(is_plain_punctuation);
            if follows_word && wanted.len() == 1 && word.starts_with(char::is_alphanumeric) {
                self.out.push_str(&written[..written.len() - word.len()]);
                written = word;
            }
            let starts_word = written.starts_with(char::is_alphanumeric)
                && wanted.iter().all(|mark| matches!(mark, Mark::Emphasis("*" | "**")));
            if has_closed
                || self.out.ends_with(['*', '~'])
                || self.out.ends_with(char::is_alphanumeric) && !starts_word
            {
                self.out.push_str(WEDGE);
            }
        }
        for mark in wanted {
            match mark {
                Mark::Link(_) if self.out.ends_with('!') => {
                    self.out.pop();
                    self.out.push_str("\\![");
                }
                Mark::Link(_) => self.out.push('['),
                Mark::Emphasis(sign) => self.out.push_str(sign),
            }
            self.open.push(mark);
            self.unmarked = self.out.len();
        }
        self.out.push_str(written);
    }

    /// A note, a picture or an equation, which stays within emphasis only if that goes on.
    fn object(&mut self, written: &str, later: &[Piece]) {
        let goes_on = |mark: &&Mark| matches!(mark, Mark::Emphasis(_)) && lasting(mark, later) > 0;
        self.close_from(self.open.iter().take_while(goes_on).count(), Some('['));
        self.flush();
        self.out.push_str(written);
        self.unmarked = self.out.len();
    }

    /// `next` is the character that will follow, unless white space comes between.
    fn close_from(&mut self, kept: usize, next: Option<char>) {
        if kept == self.open.len() {
            return;
        }
        let touches_word =
            self.space.is_empty() && self.breaks == 0 && next.is_some_and(char::is_alphanumeric);
        let mut outside = String::new();
        if touches_word && let [Mark::Emphasis(_)] = self.open[kept..] {
            // Nor can it end between punctuation and a letter.
            let word = self.out[self.unmarked..].trim_end_matches(is_plain_punctuation);
            if word.ends_with(char::is_alphanumeric) {
                outside = self.out.split_off(self.unmarked + word.len());
            }
        }
        let mut ends_word = self.out.ends_with(char::is_alphanumeric);
        for mark in self.open.drain(kept..).rev() {
            match mark {
                Mark::Link(address) => put!(self.out, "]({})", destination(address)),
                Mark::Emphasis(sign) => self.out.push_str(sign),
            }
            ends_word &= matches!(mark, Mark::Emphasis("*" | "**"));
        }
        self.unmarked = self.out.len();
        self.out.push_str(&outside);
        if touches_word && !ends_word && self.out.ends_with(['*', '~']) {
            self.out.push_str(WEDGE);
        }
    }

    fn wait(&mut self, space: &str) {
        for c in space.chars() {
            let is_kept = !c.is_ascii() && !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}');
            if is_kept {
                self.space.push(c);
            } else if !self.space.ends_with(' ') && self.breaks == 0 {
                self.space.push(' ');
            }
        }
    }

    /// Writes the white space that waits, and says whether there was any.
    fn flush(&mut self) -> bool {
        let breaks = std::mem::take(&mut self.breaks);
        let space = std::mem::take(&mut self.space);
        if self.out.is_empty() {
            return false;
        }
        match (breaks, self.place) {
            (0, _) => {}
            (_, Place::Cell) => self.out.push_str("<br>"),
            (_, Place::Heading) => self.out.push(' '),
            (_, Place::Paragraph) => self.out.push_str("\\\n"),
        }
        self.out.push_str(&space);
        breaks > 0 || !space.is_empty()
    }

    /// Writes text that no mark opens, which could be taken for a list, a heading or a link.
    fn push(&mut self, written: &str) {
        let starts_line =
            self.place == Place::Paragraph && (self.out.is_empty() || self.out.ends_with('\n'));
        let digits = written.len() - written.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let (number, rest) = written.split_at(digits);
        let is_set_off = |sign: &[char]| {
            rest.strip_prefix(sign).is_some_and(|after| after.is_empty() || after.starts_with(' '))
        };
        let is_marker = match digits {
            0 => {
                rest.starts_with(['#', '>', '='])
                    || is_set_off(&['-', '+'])
                    || rest.chars().all(|c| "- :".contains(c))
            }
            _ => is_set_off(&['.', ')']),
        };
        let follows_note = self.out.ends_with(']') && written.starts_with(['(', ':']);
        let is_doubled = self.out.ends_with(['~', '`']) && written.starts_with(['~', '`']);
        if is_doubled {
            self.out.push_str(WEDGE);
        }
        let escape = if starts_line && is_marker || follows_note { "\\" } else { "" };
        self.out.extend([number, escape, rest]);
    }
}

fn marks(face: &Face) -> Vec<Mark<'_>> {
    let emphases = [(face.bold, "**"), (face.italic, "*"), (face.struck, "~~")];
    let emphases =
        emphases.into_iter().filter(|(is_on, _)| *is_on).map(|(_, sign)| Mark::Emphasis(sign));
    emphases.chain(face.link.as_deref().map(Mark::Link)).collect()
}

/// Through how many of the next few pieces of text a mark goes on.
fn lasting(mark: &Mark, later: &[Piece]) -> usize {
    let faces = later.iter().take(8).filter_map(|piece| match piece {
        Piece::Text(text, face) if !text.trim().is_empty() => Some(face),
        _ => None,
    });
    faces.take_while(|face| marks(face).contains(mark)).count()
}

fn is_plain_punctuation(c: char) -> bool {
    "\"'“”‘’«»()（）「」『』《》,.:;?—–…，。：；！？、".contains(c)
}

fn escaped(text: &str, place: Place) -> String {
    let mut out = String::with_capacity(text.len() + 8);
    let mut before = ' ';
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '^' | '~' | '|' => true,
            '_' => !before.is_alphanumeric() || !rest.starts_with(char::is_alphanumeric),
            '<' => !rest.starts_with(' '),
            '&' => rest
                .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#')
                .starts_with(';'),
            '$' => !rest.starts_with(|c: char| c.is_ascii_digit()),
            '#' => place == Place::Heading && before == ' ',
            _ => false,
        };
        match c {
            '\u{ad}' | '\u{feff}' => continue,
            _ if is_markup => out.extend(['\\', c]),
            _ if c == ' ' || c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => {
                if before != ' ' {
                    out.push(' ');
                }
                before = ' ';
                continue;
            }
            _ => out.push(c),
        }
        before = c;
    }
    out
}

/// A row of backticks that `text` does not hold, and at least `least` long.
pub(super) fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn code(text: &str, place: Place) -> String {
    let text = text.replace(char::is_control, " ");
    let text = if place == Place::Cell { text.replace('|', "\\|") } else { text };
    let fence = fence(&text, 1);
    let pad = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

pub(super) fn destination(address: &str) -> String {
    let mut out = String::new();
    for c in address.chars() {
        match c {
            ' ' | '(' | ')' | '<' | '>' | '\\' | '|' | '"' => put!(out, "%{:02X}", c as u8),
            _ if c.is_control() => {}
            _ => out.push(c),
        }
    }
    out
}
