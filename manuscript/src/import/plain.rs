//! Blocks as text for a model to draw on: no markup but what carries meaning.

use xsarena_prose::put;

use super::content::{Block, Content, Frame, Height, Kind, Piece};

impl Content {
    /// A line for each paragraph or table row: the body, then its notes.
    pub(crate) fn paragraphs(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let mut item = None;
        for block in self.blocks.iter().chain(self.notes.iter().flatten()) {
            let Block { kind, frames, pieces } = block;
            match kind {
                Kind::Table(rows) => {
                    for row in rows {
                        let cells: Vec<_> = row.iter().map(|cell| line(&cell.pieces)).collect();
                        lines.push(cells.join("\t"));
                    }
                }
                Kind::Code(_) => lines.extend(block.text().lines().map(String::from)),
                _ => match frames.last() {
                    Some(Frame::Item { id, number: Some(number) })
                        if item.replace(id) != Some(id) =>
                    {
                        lines.push(format!("{number}. {}", line(pieces)));
                    }
                    _ => lines.push(line(pieces)),
                },
            }
        }
        // A tab at the start of a row holds the place of an empty cell.
        let lines = lines.iter().map(|line| line.trim_end().trim_start_matches(' '));
        lines.filter(|line| !line.is_empty()).map(String::from).collect()
    }
}

fn line(pieces: &[Piece]) -> String {
    let mut line = String::new();
    for (at, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Text(text, face) if face.height != Height::Level && !text.trim().is_empty() => {
                let sign = if face.height == Height::Raised { '^' } else { '_' };
                let runs_on = match pieces.get(at + 1) {
                    Some(Piece::Text(next, _)) => next.starts_with(char::is_alphanumeric),
                    _ => false,
                };
                let body = text.trim();
                let space = &text[text.trim_end().len()..];
                if body.contains(' ') || runs_on && space.is_empty() {
                    put!(line, "{sign}{{{body}}}{space}");
                } else {
                    put!(line, "{sign}{body}{space}");
                }
            }
            Piece::Text(text, _) => line.push_str(text),
            Piece::Break => line.push(' '),
            Piece::Math { tex, .. } => match plain_fraction(tex) {
                Some(fraction) if line.ends_with(char::is_numeric) => put!(line, " {fraction}"),
                Some(fraction) => line.push_str(&fraction),
                None => put!(line, "${tex}$"),
            },
            Piece::Note(..) | Piece::Picture { .. } => {}
        }
    }
    line.replace(['\n', '\r', '\t'], " ").replace('\u{ad}', "").trim().into()
}

/// `1/2`, in which a check of a book's figures can find it.
fn plain_fraction(tex: &str) -> Option<String> {
    let (above, below) = tex.strip_prefix("\\frac{")?.strip_suffix('}')?.split_once("}{")?;
    above
        .chars()
        .chain(below.chars())
        .all(|c| c.is_ascii_digit())
        .then(|| format!("{above}/{below}"))
}
