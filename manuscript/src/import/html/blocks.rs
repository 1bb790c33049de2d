//! Paragraphs, lists and tables.

use std::mem::{replace, take};

use super::{Reader, Setting, css::Look, notes::unnumber, parse::BLOCKS};
use crate::{
    fault::Fault,
    import::{
        content::{Alignment, Block, Cell, Face, Frame, Kind, MAX_NESTING, Piece, push_text, trim},
        element::{Element, Node},
        numbers::Counting,
    },
};

const MAX_SPAN: usize = 100;
const UNSEEN: [&str; 9] =
    ["head", "title", "script", "style", "template", "button", "select", "rt", "rp"];

impl Reader<'_, '_> {
    pub(super) fn children(&mut self, parent: &Element) -> Result<(), Fault> {
        parent.children.iter().try_for_each(|node| self.node(node))
    }

    fn node(&mut self, node: &Node) -> Result<(), Fault> {
        let element = match node {
            Node::Text(text) => {
                self.text(text);
                return Ok(());
            }
            Node::Element(element) => element,
        };
        if UNSEEN.contains(&&*element.name) || is_page_number(element) {
            return Ok(());
        }
        if let Some(what) = furniture(element) {
            self.page.content.remarks.omit(what);
            return Ok(());
        }
        let look = self.page.sheet.look(element);
        if !BLOCKS.contains(&&*element.name) {
            return self.span(element, look);
        }
        match self.page.notes.held_by(element, self.page.path) {
            Some((index, mark)) => {
                let mut blocks = self.apart(element, true)?;
                unnumber(&mut blocks, &mark);
                self.page.content.notes[index] = blocks;
            }
            None if look.is_hidden => self.hide(element),
            None => {
                self.end_paragraph()?;
                let outer = self.setting.clone();
                self.block(element, look)?;
                self.end_paragraph()?;
                self.setting = outer;
            }
        }
        Ok(())
    }

    pub(super) fn hide(&mut self, element: &Element) {
        if element.line().is_some() {
            self.page.content.remarks.omit("its hidden text");
        }
    }

    fn block(&mut self, element: &Element, look: Look) -> Result<(), Fault> {
        let name = element.name.as_ref();
        let is_classed = |class: &str| element.has_word("class", class);
        let is_named = |words: &[&str]| {
            words
                .iter()
                .any(|word| is_classed(word) || element.has_word("type", &format!("z3998:{word}")))
        };
        let is_poem = is_named(&["poem", "poetry", "verse", "stanza", "lyrics", "line-block"]);
        match name {
            "hr" => self.push(Kind::Rule, Vec::new())?,
            "pre" => return self.code(element),
            "ul" | "ol" => return self.list(element),
            "table" => return self.table(element),
            "blockquote" if self.setting.frames.len() < MAX_NESTING => {
                self.setting.frames.push(Frame::Quote)
            }
            "h1" | "p" if is_named(&["title", "MsoTitle"]) => self.setting.kind = Kind::Title,
            "p" if is_named(&["subtitle", "MsoSubtitle"]) => self.setting.kind = Kind::Subtitle,
            "p" if is_classed("author") => self.setting.kind = Kind::Author,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                self.setting.kind = Kind::Heading(name.as_bytes()[1] - b'0')
            }
            "figcaption" => self.setting.kind = Kind::Caption,
            "p" | "div" if is_classed("caption") => self.setting.kind = Kind::Caption,
            "dt" => self.setting.face.bold = true,
            _ if is_poem => self.setting.kind = Kind::Verse,
            _ => {}
        }
        if self.setting.kind == Kind::Paragraph && name != "blockquote" {
            look.apply(&mut self.setting.face);
        }
        let before = self.blocks.len();
        self.children(element)?;
        self.end_paragraph()?;
        let has_lines = self.blocks.len() > before + 1
            || self.blocks.last().is_some_and(|last| last.pieces.contains(&Piece::Break));
        if name == "p" && self.blocks.len() == before
            || self.setting.kind == Kind::Verse && has_lines
        {
            self.push(Kind::Gap, Vec::new())?;
        }
        Ok(())
    }

    pub(super) fn end_paragraph(&mut self) -> Result<(), Fault> {
        trim(&mut self.pieces);
        if self.pieces.is_empty() {
            return Ok(());
        }
        let mut pieces = take(&mut self.pieces);
        if let Some(label) = self.label.take() {
            pieces.insert(0, Piece::Text(label, Face::default()));
        }
        self.push(self.setting.kind.clone(), pieces)
    }

    fn push(&mut self, kind: Kind, pieces: Vec<Piece>) -> Result<(), Fault> {
        self.page.content.count(pieces.len())?;
        self.blocks.push(Block { kind, frames: self.setting.frames.clone(), pieces });
        Ok(())
    }

    /// The blocks of a note or a cell.
    fn apart(&mut self, element: &Element, is_note: bool) -> Result<Vec<Block>, Fault> {
        let is_in_note = is_note || self.setting.is_in_note;
        let inner = Setting {
            kind: Kind::Paragraph,
            frames: Vec::new(),
            face: Face::default(),
            is_in_note,
        };
        let around = (
            take(&mut self.blocks),
            take(&mut self.pieces),
            self.label.take(),
            replace(&mut self.setting, inner),
        );
        self.children(element)?;
        self.end_paragraph()?;
        let blocks = take(&mut self.blocks);
        (self.blocks, self.pieces, self.label, self.setting) = around;
        Ok(blocks)
    }

    fn code(&mut self, pre: &Element) -> Result<(), Fault> {
        fn verbatim(element: &Element, text: &mut String) {
            for node in &element.children {
                match node {
                    Node::Text(part) => text.push_str(part),
                    Node::Element(child) if child.name == "br" => text.push('\n'),
                    Node::Element(child) => verbatim(child, text),
                }
            }
        }
        let mut text = String::new();
        verbatim(pre, &mut text);
        let classes = pre.child("code").unwrap_or(pre).attribute("class").unwrap_or_default();
        let language = classes
            .strip_prefix("sourceCode ")
            .or(classes.split("language-").nth(1))
            .unwrap_or_default();
        let language = language.chars().take_while(char::is_ascii_alphanumeric).collect();
        if text.trim().is_empty() {
            return Ok(());
        }
        self.push(Kind::Code(language), vec![Piece::Text(text.trim_end().into(), Face::default())])
    }

    fn list(&mut self, list: &Element) -> Result<(), Fault> {
        let counting = match list.attribute("type") {
            _ if list.name == "ul" => None,
            Some(kind @ ("a" | "A")) => Some(Counting::Letters { upper: kind == "A" }),
            Some("i") => Some(Counting::Like("Chapter i")),
            Some("I") => Some(Counting::Like("Chapter I")),
            _ => Some(Counting::DIGITS),
        };
        let stated =
            |element: &Element, name: &str| element.attribute(name)?.trim().parse::<u32>().ok();
        let mut next = stated(list, "start").unwrap_or(1);
        if let (Some(level), Some(last)) = (google_level(list), self.blocks.last()) {
            self.setting.frames = last.frames.iter().copied().take(level).collect();
        }
        let depth = self.setting.frames.len().min(MAX_NESTING);
        for node in &list.children {
            if let Node::Element(item) = node
                && item.name == "li"
            {
                let number = stated(item, "value").unwrap_or(next);
                next = number.saturating_add(1);
                self.end_paragraph()?;
                self.setting.frames.truncate(depth);
                self.items += 1;
                match counting {
                    Some(counting) if counting != Counting::DIGITS => {
                        self.label = Some(format!("{}. ", counting.write(number)))
                    }
                    _ => {
                        let number = counting.map(|_| number);
                        self.setting.frames.push(Frame::Item { id: self.items, number });
                    }
                }
            }
            self.node(node)?;
        }
        self.label = None;
        Ok(())
    }

    fn table(&mut self, table: &Element) -> Result<(), Fault> {
        let rows = table.find_all("tr");
        let is_cell = |cell: &&Element| cell.name == "td" || cell.name == "th";
        let is_layout = rows
            .iter()
            .all(|row| row.elements().filter(is_cell).count() <= 1 && row.child("th").is_none())
            || ["h1", "h2"].iter().any(|heading| table.find(heading).is_some());
        if is_layout {
            return self.children(table);
        }
        for caption in table.all("caption") {
            self.children(caption)?;
            self.end_paragraph()?;
        }
        let mut read = Vec::new();
        // For each column, how many more rows a cell from above covers.
        let mut covered: Vec<usize> = Vec::new();
        for row in rows {
            let mut cells = Vec::new();
            for cell in row.elements().filter(is_cell) {
                while covered.get(cells.len()).is_some_and(|&rows| rows > 0) {
                    cells.push(Cell::default());
                }
                let span = |name| {
                    cell.attribute(name)
                        .and_then(|span| span.parse().ok())
                        .unwrap_or(1)
                        .clamp(1, MAX_SPAN)
                };
                let stated =
                    cell.attribute("align").or(cell.attribute("class")).map(Alignment::named);
                let alignment = stated
                    .filter(|side| *side != Alignment::Start)
                    .unwrap_or(self.page.sheet.look(cell).alignment);
                let start = cells.len();
                let end = cells.len() + span("colspan");
                cells.push(Cell::of(self.apart(cell, false)?, alignment));
                cells.resize(end, Cell::default());
                covered.resize(covered.len().max(end), 0);
                covered[start..end].fill(span("rowspan"));
                self.page.content.count(end - start)?;
            }
            covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
            self.page.content.count(covered.len())?;
            read.push(cells);
        }
        self.push(Kind::Table(read), Vec::new())
    }

    pub(super) fn text(&mut self, text: &str) {
        let mut is_spaced = match self.pieces.last() {
            Some(Piece::Text(last, _)) => last.ends_with(' '),
            last => last.is_none_or(|last| *last == Piece::Break),
        };
        let mut collapsed = String::with_capacity(text.len());
        for c in text.chars() {
            if !c.is_ascii_whitespace() {
                collapsed.push(c);
            } else if !is_spaced {
                collapsed.push(' ');
            }
            is_spaced = c.is_ascii_whitespace();
        }
        push_text(&mut self.pieces, &collapsed, &self.setting.face);
    }
}

/// Google Docs writes each level as a list of its own, and gives its depth only in a class.
fn google_level(list: &Element) -> Option<usize> {
    let class = list.attribute("class")?.split(' ').find(|word| word.starts_with("lst-kix"))?;
    class.rsplit('-').next()?.parse().ok()
}

/// Of a printed edition.
fn is_page_number(element: &Element) -> bool {
    let is_marked = element.has_word("class", "pagenum")
        || element.has_word("type", "pagebreak")
        || element.has_word("role", "doc-pagebreak");
    is_marked && element.text().len() < 20
}

/// What an element is, if it is no part of the book.
fn furniture(element: &Element) -> Option<&'static str> {
    let is_contents = element.name == "nav"
        || element.has_word("type", "toc")
        || element.has_word("role", "doc-toc");
    if is_contents {
        return Some("its table of contents or other navigation");
    }
    element.has_word("class", "pg-boilerplate").then_some("Project Gutenberg's header and licence")
}
