//! Blocks as Markdown.

use xsarena_prose::put;

use super::{
    content::{About, Alignment, Block, Cell, Content, Frame, Kind, Piece},
    inline::{self, Place},
};

/// The text of `content`, with each chapter's notes at its end.
pub(super) fn body(content: &Content) -> String {
    let mut writer = Writer {
        out: String::new(),
        notes: &content.notes,
        labels: vec![None; content.notes.len()],
        cited: Vec::new(),
        written_notes: 0,
    };
    let is_heading =
        |block: &Block| matches!(block.kind, Kind::Heading(..=2)) && block.frames.is_empty();
    for chapter in content.blocks.chunk_by(|_, next| !is_heading(next)) {
        let text = writer.blocks(chapter);
        put!(writer.out, "{}{text}\n", if writer.out.is_empty() { "" } else { "\n" });
        writer.notes();
    }
    writer.out
}

/// The YAML block, or nothing.
pub(super) fn front_matter(about: &About) -> String {
    let mut yaml = String::new();
    let mut field = |key: &str, value: Option<String>| {
        if let Some(value) = value {
            put!(yaml, "{key}: {value}\n");
        }
    };
    field("title", about.title.as_deref().map(scalar));
    field("subtitle", about.subtitle.as_deref().map(scalar));
    let authors = match &about.authors[..] {
        [] => None,
        [only] => Some(scalar(only)),
        several => {
            let names: Vec<_> = several.iter().map(|name| quoted(name)).collect();
            Some(format!("[{}]", names.join(", ")))
        }
    };
    field("author", authors);
    field("language", about.language.as_deref().map(scalar));
    field("cover", about.cover.as_deref().map(scalar));
    if yaml.is_empty() { yaml } else { format!("---\n{yaml}---\n\n") }
}

fn scalar(text: &str) -> String {
    let is_keyword = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"]
        .contains(&text.to_lowercase().as_str());
    let is_plain = text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || " -./,'’".contains(c));
    if is_plain && !is_keyword { text.into() } else { quoted(text) }
}

fn quoted(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

struct Writer<'a> {
    out: String,
    notes: &'a [Vec<Block>],
    labels: Vec<Option<usize>>,
    /// The notes in the order of their labels.
    cited: Vec<usize>,
    written_notes: usize,
}

/// A list item that is open.
struct Open {
    frame: Frame,
    width: usize,
    /// Markdown ends a list where this changes.
    delimiter: char,
}

impl Open {
    /// Of the item beside this one, which changes it to start a count of its own.
    fn next_delimiter(&self, is_next: bool) -> char {
        match self.frame {
            Frame::Item { number: Some(_), .. } if is_next => self.delimiter,
            Frame::Item { number: Some(_), .. } if self.delimiter == '.' => ')',
            _ => '.',
        }
    }
}

impl Writer<'_> {
    fn notes(&mut self) {
        while let Some(&index) = self.cited.get(self.written_notes) {
            let label = self.written_notes + 1;
            self.written_notes += 1;
            let text = self.blocks(&self.notes[index]);
            put!(self.out, "\n[^{label}]:");
            for (at, line) in text.lines().enumerate() {
                let indent = if line.is_empty() {
                    ""
                } else if at == 0 {
                    " "
                } else {
                    "    "
                };
                put!(self.out, "{indent}{line}\n");
            }
        }
    }

    fn blocks(&mut self, blocks: &[Block]) -> String {
        let mut out = String::new();
        let mut open: Vec<Open> = Vec::new();
        let mut was_short_item = false;
        for block in blocks {
            let text = self.block(block);
            if text.is_empty() {
                continue;
            }
            let shared = open
                .iter()
                .zip(&block.frames)
                .take_while(|(open, frame)| open.frame == **frame)
                .count();
            let sibling = open.drain(shared..).next();
            let mut first = indent(&open);
            let starts_item = matches!(block.frames[shared..], [Frame::Item { .. }]);
            let is_next = match (sibling.as_ref().map(|open| open.frame), block.frames.get(shared))
            {
                (Some(Frame::Item { number: before, .. }), Some(Frame::Item { number, .. })) => {
                    before.map(|before| before.saturating_add(1)) == *number
                }
                // Only a list that starts at 1 can follow a line of text directly.
                (None, Some(Frame::Item { number, .. })) => number.is_none_or(|number| number == 1),
                _ => false,
            };
            if !out.is_empty() {
                out.push('\n');
                if !(was_short_item && starts_item && is_next) {
                    put!(out, "{}\n", first.trim_end());
                }
            }
            for (at, &frame) in block.frames.iter().enumerate().skip(shared) {
                let delimiter = match &sibling {
                    Some(last) if at == shared => last.next_delimiter(is_next),
                    _ => '.',
                };
                let marker = match frame {
                    Frame::Quote => "> ".into(),
                    Frame::Item { number: None, .. } => "- ".into(),
                    Frame::Item { number: Some(number), .. } => {
                        format!("{}{delimiter} ", number.min(999_999_999))
                    }
                };
                first.push_str(&marker);
                open.push(Open { frame, width: marker.len(), delimiter });
            }
            let rest = indent(&open);
            for (at, line) in text.split('\n').enumerate() {
                match (at, line) {
                    (0, _) => put!(out, "{first}{line}"),
                    (_, "") => put!(out, "\n{}", rest.trim_end()),
                    _ => put!(out, "\n{rest}{line}"),
                }
            }
            was_short_item = starts_item && block.kind == Kind::Paragraph;
        }
        out
    }

    fn block(&mut self, block: &Block) -> String {
        match &block.kind {
            Kind::Heading(level) => {
                let marks = "#".repeat((*level).clamp(1, 6).into());
                format!("{marks} {}", self.line(&block.pieces, Place::Heading))
            }
            Kind::Code(language) => {
                let text = block.text();
                let fence = inline::fence(&text, 3);
                format!("{fence}{language}\n{}\n{fence}", text.trim_matches('\n'))
            }
            Kind::Table(rows) => self.table(rows),
            Kind::Rule => "* * *".into(),
            _ => {
                // Two line breaks in a row are how some authors end a paragraph or a stanza.
                let mut parts = Vec::new();
                let mut start = 0;
                for (at, pair) in block.pieces.windows(2).enumerate() {
                    if pair.iter().all(|piece| *piece == Piece::Break) {
                        parts.push(self.line(&block.pieces[start..at], Place::Paragraph));
                        start = at + 1;
                    }
                }
                parts.push(self.line(&block.pieces[start..], Place::Paragraph));
                parts.retain(|part| !part.is_empty());
                parts.join("\n\n")
            }
        }
    }

    fn table(&mut self, rows: &[Vec<Cell>]) -> String {
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut lines = Vec::new();
        for (index, row) in rows.iter().enumerate().filter(|_| columns > 0) {
            let mut cells: Vec<_> =
                row.iter().map(|cell| self.line(&cell.pieces, Place::Cell)).collect();
            // The first row sets the number of columns, and the others may fall short of it.
            cells.resize(if index == 0 { columns } else { cells.len().max(1) }, String::new());
            lines.push(format!("| {} |", cells.join(" | ")));
            if index == 0 {
                let sample = rows.last().unwrap_or(row);
                let rule = |column: usize| match sample.get(column).map(|cell| cell.alignment) {
                    Some(Alignment::Centre) => ":---:|",
                    Some(Alignment::End) => "---:|",
                    _ => "---|",
                };
                lines.push(format!("|{}", (0..columns).map(rule).collect::<String>()));
            }
        }
        lines.join("\n")
    }

    fn line(&mut self, pieces: &[Piece], place: Place) -> String {
        inline::markdown(pieces, place, &mut |index| {
            self.notes.get(index).filter(|note| !note.is_empty())?;
            Some(*self.labels[index].get_or_insert_with(|| {
                self.cited.push(index);
                self.cited.len()
            }))
        })
    }
}

fn indent(open: &[Open]) -> String {
    let margin =
        |open: &Open| if open.frame == Frame::Quote { "> ".into() } else { " ".repeat(open.width) };
    open.iter().map(margin).collect()
}
