//! What stands within a paragraph.

use std::rc::Rc;

use super::{
    Reader, math,
    styles::{Look, Role},
};
use crate::{
    fault::Fault,
    import::{
        content::{Face, Piece, Remark, outward, push_text},
        element::{Element, MAX_DEPTH},
    },
};

/// A paragraph, as far as it is read.
#[derive(Default)]
pub(super) struct Line {
    pub pieces: Vec<Piece>,
    pub look: Look,
    pub is_code: bool,
    pub link: Option<Rc<str>>,
    pub has_page_break: bool,
    pub has_rule: bool,
}

/// Something that Word works out, stored as an instruction and then its last result.
#[derive(Default)]
pub(super) struct Field {
    instruction: String,
    is_at_result: bool,
    is_contents: bool,
    link: Option<Rc<str>>,
}

impl Reader<'_> {
    pub(super) fn is_in_contents(&self) -> bool {
        self.fields.iter().any(|field| field.is_contents)
    }

    /// A field that is never closed must not swallow the rest of the book.
    pub(super) fn end_instructions(&mut self) {
        self.fields.retain(|field| field.is_at_result);
    }

    pub(super) fn runs(&mut self, parent: &Element, line: &mut Line) -> Result<(), Fault> {
        for element in parent.elements() {
            match element.name.as_ref() {
                "r" => self.run(element, line)?,
                "hyperlink" | "fldSimple" => {
                    let link = self.link(element);
                    let outer = std::mem::replace(&mut line.link, link);
                    self.runs(element, line)?;
                    line.link = outer;
                }
                "ins" | "moveTo" => {
                    self.content.remarks.add(Remark::TrackedChange);
                    self.runs(element, line)?;
                }
                "del" | "moveFrom" => self.content.remarks.add(Remark::TrackedChange),
                "oMath" => {
                    let tex = math::equation(element);
                    let is_displayed = parent.name == "oMathPara";
                    if !tex.trim().is_empty() {
                        line.pieces.push(Piece::Math { tex, is_displayed });
                    }
                }
                "pPr" | "sdtPr" | "Fallback" => {}
                _ => self.runs(element, line)?,
            }
        }
        Ok(())
    }

    /// Where a `hyperlink` or a `fldSimple` leads, if that is out of the book.
    fn link(&self, element: &Element) -> Option<Rc<str>> {
        match (self.relations.target(element.attribute("id")), element.attribute("anchor")) {
            (Some(address), Some(anchor)) => outward(&format!("{address}#{anchor}")),
            (Some(address), None) => outward(address),
            (None, _) => linked(element.attribute("instr")?),
        }
    }

    fn run(&mut self, run: &Element, line: &mut Line) -> Result<(), Fault> {
        let properties = run.child("rPr");
        let style = self.styles.get(properties.and_then(|properties| properties.value("rStyle")));
        let look = line.look.under(style.look).under(Look::read(properties));
        let mut face = look.face();
        face.code = style.role == Role::Code;
        face.link =
            line.link.clone().or_else(|| self.fields.iter().find_map(|field| field.link.clone()));
        // Underlining is how a typed manuscript asks for italics.
        let is_underlined =
            look.underlined == Some(true) && face.link.is_none() && style.look.underlined.is_none();
        face.italic |= is_underlined;
        let mut has_own_mark = false;
        for element in run.elements() {
            let is_shown = self.fields.iter().all(|field| field.is_at_result && !field.is_contents);
            match element.name.as_ref() {
                "fldChar" => self.field(element.attribute("fldCharType"))?,
                "instrText" => {
                    if let Some(field) = self.fields.last_mut() {
                        field.instruction.push_str(&element.text());
                    }
                }
                "commentReference" => self.content.remarks.add(Remark::LeftOut("comment")),
                _ if !is_shown => {}
                "t" if look.hidden == Some(true) => self.content.remarks.omit("its hidden text"),
                "t" | "sym" if has_own_mark => {}
                "t" => {
                    let text = element.text();
                    if is_underlined && !text.trim().is_empty() {
                        self.content.remarks.add(Remark::Underlining);
                    }
                    let cited = || self.cited.get(text.parse::<usize>().ok()?.checked_sub(1)?);
                    match cited().filter(|_| style.role == Role::NoteMark) {
                        Some(&note) => line.pieces.push(Piece::Note(note, text)),
                        None if line.is_code => {
                            push_text(&mut line.pieces, &text, &Face::default())
                        }
                        None => push_text(&mut line.pieces, &text, &face),
                    }
                }
                mark @ ("footnoteReference" | "endnoteReference") => {
                    has_own_mark =
                        matches!(element.attribute("customMarkFollows"), Some("1" | "true"));
                    self.cite(mark == "footnoteReference", element, line);
                }
                _ => self.sign(element, &face, line)?,
            }
        }
        Ok(())
    }

    /// Anything in a run other than its text.
    fn sign(&mut self, element: &Element, face: &Face, line: &mut Line) -> Result<(), Fault> {
        match element.name.as_ref() {
            "tab" | "ptab" => {
                push_text(&mut line.pieces, if line.is_code { "\t" } else { " " }, face)
            }
            "br" | "cr" if line.is_code => push_text(&mut line.pieces, "\n", &Face::default()),
            "br" | "cr" => {
                line.pieces.push(Piece::Break);
                if element.attribute("type") == Some("page") {
                    line.has_page_break = true;
                    line.pieces.push(Piece::Break);
                }
            }
            "noBreakHyphen" => push_text(&mut line.pieces, "-", face),
            "sym" => match symbol(element) {
                Some(symbol) => push_text(&mut line.pieces, &symbol.to_string(), face),
                None => self.content.remarks.add(Remark::LeftOut("symbol")),
            },
            "ruby" => element.all("rubyBase").try_for_each(|base| self.runs(base, line))?,
            "AlternateContent" => {
                for choice in element.elements().take(1).flat_map(Element::elements) {
                    self.sign(choice, face, line)?;
                }
            }
            "drawing" | "pict" | "object" => self.drawing(element, line)?,
            _ => {}
        }
        Ok(())
    }

    fn cite(&mut self, is_footnote: bool, mark: &Element, line: &mut Line) {
        let kind = if is_footnote { "footnoteReference" } else { "endnoteReference" };
        match self.notes.get(&(kind, mark.attribute("id").unwrap_or_default().into())) {
            Some(&note) => {
                if is_footnote {
                    self.cited.push(note);
                }
                line.pieces.push(Piece::Note(note, String::new()));
            }
            None => self.content.remarks.omit("the mark of a note that has no text"),
        }
    }

    fn field(&mut self, step: Option<&str>) -> Result<(), Fault> {
        match (step, self.fields.len()) {
            (Some("begin"), MAX_DEPTH) => return Err(Fault::TooDeep(MAX_DEPTH)),
            (Some("begin"), _) => self.fields.push(Field::default()),
            (Some("separate"), open @ 1..) => {
                let field = &mut self.fields[open - 1];
                field.link = linked(&field.instruction);
                field.is_contents = field.instruction.split_whitespace().next() == Some("TOC");
                field.is_at_result = true;
            }
            (Some("end"), _) => drop(self.fields.pop()),
            _ => {}
        }
        Ok(())
    }

    fn drawing(&mut self, drawing: &Element, line: &mut Line) -> Result<(), Fault> {
        let boxes = drawing.find_all("txbxContent");
        for text in &boxes {
            let blocks = self.apart(text)?;
            self.floating.extend(blocks);
        }
        let pictures = pictures(drawing);
        let caption =
            drawing.find("docPr").and_then(|about| about.attribute("descr")).unwrap_or_default();
        for picture in &pictures {
            let id = ["embed", "link", "id"].into_iter().find_map(|name| picture.attribute(name));
            let path = self.relations.target(id).unwrap_or_default();
            let held = self.content.pictures.address(path, || self.package.bytes(path))?;
            let Some(address) = held.or(outward(path).map(|url| url.to_string())) else {
                let omission = format!("the picture {path}, which the file does not hold");
                self.content.remarks.omit(omission);
                continue;
            };
            line.pieces.push(Piece::Picture { address, caption: caption.into() });
        }
        let left_out = match drawing.name.as_ref() {
            "object" if pictures.is_empty() => "embedded object",
            "object" => {
                self.content.remarks.omit(
                    "the source of embedded objects, such as old equations; their pictures are kept",
                );
                return Ok(());
            }
            _ if !pictures.is_empty() || !boxes.is_empty() => return Ok(()),
            _ if is_rule(drawing) => {
                line.has_rule = true;
                return Ok(());
            }
            _ if drawing.find("chart").is_some() => "chart",
            _ => "drawing",
        };
        self.content.remarks.add(Remark::LeftOut(left_out));
        Ok(())
    }
}

/// But for those in a text box, which are read with its text.
fn pictures<'e, 'a>(drawing: &'e Element<'a>) -> Vec<&'e Element<'a>> {
    let within = |child: &'e Element<'a>| match child.name.as_ref() {
        "blip" | "imagedata" => vec![child],
        "txbxContent" => Vec::new(),
        _ => pictures(child),
    };
    drawing.elements().flat_map(within).collect()
}

fn is_rule(drawing: &Element) -> bool {
    let side = |name: &str| drawing.find("extent")?.attribute(name)?.parse::<u64>().ok();
    drawing.elements().any(|shape| shape.attribute("hr").is_some())
        || side("cx").zip(side("cy")).is_some_and(|(width, height)| width / 50 > height)
}

/// The address in `HYPERLINK "https://…"`.
fn linked(instruction: &str) -> Option<Rc<str>> {
    let rest = instruction.trim_start().strip_prefix("HYPERLINK")?;
    outward(rest.split(['"', ' ']).find(|word| !word.is_empty())?)
}

fn symbol(element: &Element) -> Option<char> {
    let code = u32::from_str_radix(element.attribute("char")?, 16).ok()?;
    match element.attribute("font") {
        Some("Symbol") => pdf_encoding::SYMBOL.get(code as u8),
        Some(font) if font.contains("dings") => None,
        _ => char::from_u32(code).filter(|_| code < 0xe000),
    }
}
