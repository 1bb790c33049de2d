//! The pieces of a paragraph.

use std::mem::take;

use quick_xml::escape::{escape, partial_escape};
use xsarena_prose::put;

use super::Writer;
use crate::publish::docx::tree::{Change, Content, Drawing, Face, Link, Node, Piece};

impl<'n> Writer<'n> {
    pub(super) fn pieces(&mut self, pieces: &'n [Piece]) {
        for linked in pieces.chunk_by(|a, b| a.face.link == b.face.link) {
            let link = linked[0].face.link;
            match link {
                Some(Link::Anchor(anchor)) => {
                    put!(self.out, r#"<w:hyperlink w:anchor="_Ref{anchor}">"#);
                }
                Some(Link::Url(url)) => {
                    put!(self.out, r#"<w:hyperlink r:id="link{}">"#, self.parts.links.len());
                    self.parts.links.push(url);
                }
                None => {}
            }
            for changed in linked.chunk_by(|a, b| a.change == b.change) {
                let change = self.change(changed[0].change);
                if let Some(change) = &change {
                    put!(self.out, "<{change}>");
                }
                changed.iter().for_each(|piece| self.piece(piece));
                if let Some((name, _)) = change.as_ref().and_then(|tag| tag.split_once(' ')) {
                    put!(self.out, "</{name}>");
                }
            }
            if link.is_some() {
                self.out.push_str("</w:hyperlink>");
            }
        }
    }

    fn piece(&mut self, piece: &'n Piece) {
        let face = piece.face;
        let is_deleted = piece.change == Change::Deleted;
        match &piece.content {
            Content::Text(text) => self.text(text, face, is_deleted),
            Content::Field { instruction, result } => {
                let name = if is_deleted { "w:delInstrText" } else { "w:instrText" };
                self.run(face, r#"<w:fldChar w:fldCharType="begin"/>"#);
                self.run(
                    face,
                    &format!(r#"<{name} xml:space="preserve"> {instruction} </{name}>"#),
                );
                self.run(face, r#"<w:fldChar w:fldCharType="separate"/>"#);
                self.text(result, face, is_deleted);
                self.run(face, r#"<w:fldChar w:fldCharType="end"/>"#);
            }
            Content::Equation(xml) => self.out.push_str(xml),
            Content::Picture(drawing) => self.drawing(drawing),
            Content::Note(nodes) => self.note(nodes, face),
            Content::NoteNumber => self.run(face, "<w:footnoteRef/>"),
            Content::Bookmark(anchor) => {
                let id = self.next_id();
                put!(self.out, r#"<w:bookmarkStart w:id="{id}" w:name="_Ref{anchor}"/>"#);
                put!(self.out, r#"<w:bookmarkEnd w:id="{id}"/>"#);
            }
        }
    }

    fn text(&mut self, text: &str, face: Face, is_deleted: bool) {
        if text.is_empty() {
            return;
        }
        let name = if is_deleted { "w:delText" } else { "w:t" };
        self.open_run(face, self.is_right_to_left && !text.is_ascii());
        for stretch in text.split_inclusive(['\n', '\t']) {
            let words = stretch.trim_end_matches(['\n', '\t']);
            if !words.is_empty() {
                put!(
                    self.out,
                    r#"<{name} xml:space="preserve">{}</{name}>"#,
                    partial_escape(words)
                );
            }
            match &stretch[words.len()..] {
                "\n" => self.out.push_str("<w:br/>"),
                "\t" => self.out.push_str("<w:tab/>"),
                _ => {}
            }
        }
        self.out.push_str("</w:r>");
    }

    fn run(&mut self, face: Face, content: &str) {
        self.open_run(face, false);
        self.out.extend([content, "</w:r>"]);
    }

    fn open_run(&mut self, face: Face, is_right_to_left: bool) {
        self.out.push_str("<w:r>");
        if face == Face::default() && !is_right_to_left {
            return;
        }
        self.out.push_str("<w:rPr>");
        if let Some(style) = face.style {
            put!(self.out, r#"<w:rStyle w:val="{style}"/>"#);
        }
        let marks = [
            (face.bold, "<w:b/><w:bCs/>"),
            (face.italic, "<w:i/><w:iCs/>"),
            (face.small_caps, "<w:smallCaps/>"),
            (face.struck, "<w:strike/>"),
            (face.highlighted, r#"<w:highlight w:val="yellow"/>"#),
            (face.underlined, r#"<w:u w:val="single"/>"#),
        ];
        self.out.extend(marks.into_iter().filter(|(is_on, _)| *is_on).map(|(_, mark)| mark));
        if let Some(height) = face.height {
            put!(self.out, r#"<w:vertAlign w:val="{height}"/>"#);
        }
        if is_right_to_left {
            self.out.push_str("<w:rtl/>");
        }
        self.out.push_str("</w:rPr>");
    }

    fn note(&mut self, nodes: &'n [Node], face: Face) {
        self.notes += 1;
        let id = self.notes;
        self.run(face, &format!(r#"<w:footnoteReference w:id="{id}"/>"#));
        let body = take(&mut self.out);
        let open_lists = take(&mut self.open_lists);
        self.nodes(nodes);
        put!(self.parts.footnotes, r#"<w:footnote w:id="{id}">{}</w:footnote>"#, self.out);
        self.out = body;
        self.open_lists = open_lists;
    }

    fn drawing(&mut self, drawing: &'n Drawing) {
        let index = *self.known_pictures.entry(drawing.bytes.as_ptr()).or_insert_with(|| {
            self.parts.pictures.push((drawing.bytes, drawing.extension));
            self.parts.pictures.len() - 1
        });
        let [x, y] = drawing.size;
        let id = self.next_id();
        put!(
            self.out,
            r#"<w:r><w:drawing><wp:inline><wp:extent cx="{x}" cy="{y}"/>
<wp:docPr id="{id}" name="Picture {id}" descr="{description}"/><a:graphic>
<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic><pic:nvPicPr>
<pic:cNvPr id="{id}" name="Picture {id}"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill>
<a:blip r:embed="picture{index}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill><pic:spPr><a:xfrm>
<a:off x="0" y="0"/><a:ext cx="{x}" cy="{y}"/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>
</pic:spPr></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"#,
            description = escape(drawing.description),
        );
    }
}
