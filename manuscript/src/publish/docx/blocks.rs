//! A book's blocks as Word's paragraphs.

use super::{
    paper::Paper,
    tree::{Content, Face, Item, Layout, Link, Node, Paragraph, Piece},
};
use crate::publish::book::{
    self, Block, Book, Caption, IndexGroup, Line, Reference, Run, Span, Token, has_break,
};

pub(super) const DEEPEST_LEVEL: usize = 8;
/// For each level of a list or a quotation, in twentieths of a point.
pub(super) const INDENT: usize = 480;

#[derive(Clone, Copy)]
pub(super) struct Composer<'a> {
    pub book: &'a Book,
    pub paper: Paper,
    pub is_manuscript: bool,
}

/// What surrounds a block.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    /// Of its paragraphs, if they are not the running text.
    pub style: Option<&'static str>,
    pub lists: usize,
    pub quotations: usize,
    /// Of the page's text, or of the box that holds it.
    pub width: usize,
}

impl<'a> Composer<'a> {
    pub fn page(self) -> Setting {
        Setting { style: None, lists: 0, quotations: 0, width: self.paper.text_width() }
    }

    pub fn blocks(self, blocks: &'a [Block], setting: Setting, out: &mut Vec<Node<'a>>) {
        let mut follows_text = false;
        for block in blocks {
            match block {
                Block::Heading(heading) => out.push(self.heading(heading)),
                Block::Paragraph(spans) => {
                    let usual = if has_break(spans) {
                        "Lines"
                    } else if follows_text {
                        "BodyText"
                    } else {
                        "FirstParagraph"
                    };
                    out.push(self.text(setting.layout(setting.style.unwrap_or(usual)), spans));
                }
                Block::Verse(lines) => out.push(self.verse(lines, setting)),
                Block::Figure { image, caption } => {
                    let keeps_with_next = caption.is_some();
                    let picture = self.picture(image, setting.free_width(), Face::default());
                    let layout = Layout { keeps_with_next, ..setting.layout("Figure") };
                    out.push(Node::paragraph(layout, vec![picture]));
                    out.extend(self.caption(caption, "ImageCaption", "Figure"));
                }
                Block::Equation { formula, anchor, number } => {
                    self.equation(formula, *anchor, number.as_deref(), setting, out);
                }
                Block::Code { runs, caption } => {
                    out.extend(self.caption(caption, "ListingCaption", "Listing"));
                    out.push(Node::paragraph(setting.layout("SourceCode"), code(runs)));
                }
                Block::Quote(inner) => {
                    let style = setting.style.filter(|it| *it == "Epigraph").or(Some("Quote"));
                    let quotations = setting.quotations + 1;
                    self.blocks(inner, Setting { style, quotations, ..setting }, out);
                }
                Block::Epigraph { blocks, source } => {
                    self.blocks(blocks, Setting { style: Some("Epigraph"), ..setting }, out);
                    if !source.is_empty() {
                        out.push(self.text("EpigraphSource".into(), source));
                    }
                }
                Block::Callout { kind, title, blocks } => {
                    self.callout(*kind, title, blocks, setting, out);
                }
                Block::List { start, items } => self.list(*start, items, setting, out),
                Block::Definitions(definitions) => {
                    for definition in definitions {
                        out.push(self.text(setting.layout("DefinitionTerm"), &definition.term));
                        let inner = Setting { style: Some("Definition"), ..setting };
                        self.blocks(&definition.blocks, inner, out);
                    }
                }
                Block::Table(table) => self.table(table, setting, out),
                Block::Bibliography(works) => out.extend(works.iter().map(|it| self.work(it))),
                Block::Index(groups) => self.index(groups, out),
                Block::Rule => {
                    out.push(Node::plain(
                        "SceneBreak",
                        if self.is_manuscript { "#" } else { "· · ·" },
                    ));
                }
            }
            follows_text = matches!(block, Block::Paragraph(_));
        }
    }

    pub fn text(self, layout: Layout, spans: &'a [Span]) -> Node<'a> {
        let mut pieces = Vec::with_capacity(spans.len());
        self.spans(spans, Face::default(), &mut pieces);
        Node::paragraph(layout, pieces)
    }

    /// The paragraph at `start`, which is to bear a mark. One is made if none is free to.
    pub fn lead<'n>(self, nodes: &'n mut Vec<Node<'a>>, start: usize) -> &'n mut Paragraph<'a> {
        if !matches!(nodes.get(start), Some(Node::Paragraph(it)) if it.layout.item.is_none()) {
            nodes.insert(start, Node::paragraph("ListParagraph", Vec::new()));
        }
        match &mut nodes[start] {
            Node::Paragraph(paragraph) => paragraph,
            _ => unreachable!("one was just put there"),
        }
    }

    /// Its number is a field of the `series`, so that Word can make a list of figures. The field
    /// keeps the book's number, which the references to it have too.
    pub fn caption(
        self,
        caption: &'a Option<Caption>,
        style: &'static str,
        series: &str,
    ) -> Option<Node<'a>> {
        let caption = caption.as_ref()?;
        let mut pieces = Vec::from_iter(caption.anchor.map(Piece::bookmark));
        if let Some(label) = &caption.label {
            let face = Face::styled("CaptionLabel");
            let (word, result) =
                label.split_at(label.trim_end_matches(|c: char| c.is_ascii_digit()).len());
            pieces.push(Piece::text(word, face));
            if !result.is_empty() {
                let instruction = format!("SEQ {series} \\r {result} \\* ARABIC");
                pieces.push(Piece::new(Content::Field { instruction, result }, face));
            }
            if !caption.spans.is_empty() {
                pieces.push(Piece::text("\u{2002}", Face::default()));
            }
        }
        self.spans(&caption.spans, Face::default(), &mut pieces);
        Some(Node::paragraph(style, pieces))
    }

    fn verse(self, lines: &'a [Line], setting: Setting) -> Node<'a> {
        let mut pieces = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let lead = if index == 0 { "" } else { "\n" };
            pieces.push(Piece::text(
                lead.to_owned() + &"\u{2002}".repeat(line.indent),
                Face::default(),
            ));
            self.spans(&line.spans, Face::default(), &mut pieces);
        }
        let own = setting.style.filter(|style| !matches!(*style, "Quote" | "ListParagraph"));
        Node::paragraph(setting.layout(own.unwrap_or("Verse")), pieces)
    }

    fn list(
        self,
        start: Option<u64>,
        items: &'a [book::Item],
        setting: Setting,
        out: &mut Vec<Node<'a>>,
    ) {
        let level = setting.lists.min(DEEPEST_LEVEL);
        let style = setting.style.or(Some("ListParagraph"));
        for (index, item) in items.iter().enumerate() {
            let at = out.len();
            self.blocks(&item.blocks, Setting { style, lists: level + 1, ..setting }, out);
            let first = self.lead(out, at);
            if let Some(tick) = item.tick {
                first.pieces.insert(0, Piece::text(format!("{tick} "), Face::default()));
            }
            if item.tick.is_none() || start.is_some() {
                first.layout.item = Some(Item { level, start, is_first: index == 0 });
                if setting.quotations == 0 {
                    first.layout.indent = 0;
                }
            }
        }
    }

    fn work(self, work: &'a Reference) -> Node<'a> {
        let mut pieces = vec![Piece::bookmark(work.anchor)];
        if let Some(label) = &work.label {
            pieces.push(Piece::text(format!("{label}\t"), Face::default()));
        }
        self.spans(&work.spans, Face::default(), &mut pieces);
        Node::paragraph("Bibliography", pieces)
    }

    fn index(self, groups: &'a [IndexGroup], out: &mut Vec<Node<'a>>) {
        let comma = || Piece::text(", ", Face::default());
        for group in groups {
            if !group.letter.is_empty() {
                out.push(Node::plain("IndexHeading", &group.letter));
            }
            for entry in &group.entries {
                let mut pieces = vec![Piece::text(&entry.term, Face::default())];
                for place in &entry.places {
                    let link = Some(Link::Anchor(place.anchor));
                    let face = Face { link, ..Face::styled("Hyperlink") };
                    pieces.extend([comma(), Piece::text(&place.label, face)]);
                }
                if !entry.see.is_empty() {
                    pieces.push(comma());
                    self.spans(&entry.see, Face::default(), &mut pieces);
                }
                out.push(Node::paragraph(
                    ["Index1", "Index2", "Index3"][entry.depth.min(2)],
                    pieces,
                ));
            }
        }
    }
}

impl Setting {
    pub fn indent(self) -> usize {
        ((self.lists + self.quotations) * INDENT).min(self.width * 3 / 4)
    }

    pub fn free_width(self) -> usize {
        self.width - self.indent()
    }

    /// A quotation's own style indents it once.
    pub fn layout(self, style: &'static str) -> Layout {
        let is_indented = self.lists == 0
            && self.quotations == 1
            && matches!(style, "Quote" | "Verse" | "Epigraph");
        Layout { style, indent: if is_indented { 0 } else { self.indent() }, ..Layout::default() }
    }
}

pub(super) fn token_style(token: Token) -> &'static str {
    match token {
        Token::Comment => "CommentTok",
        Token::Keyword => "KeywordTok",
        Token::String => "StringTok",
        Token::Constant => "ConstantTok",
        Token::Function => "FunctionTok",
        Token::Type => "DataTypeTok",
    }
}

fn code(runs: &[Run]) -> Vec<Piece<'_>> {
    let face = |run: &Run| Face::styled(run.token.map_or("VerbatimChar", token_style));
    runs.iter().map(|run| Piece::text(&run.text, face(run))).collect()
}
