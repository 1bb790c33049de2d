//! Word's format, as Word, Google Docs, LibreOffice, Scrivener and pandoc write it.
//!
//! This file finds the parts of the package. `blocks` reads paragraphs and tables, `runs` what is
//! in a paragraph, and `styles`, `numbering` and `math` what those refer to.

mod blocks;
mod math;
mod numbering;
mod runs;
mod styles;

use foldhash::HashMap;

use self::{numbering::Numbering, runs::Field, styles::Styles};
use super::{
    content::{Block, Content, Frame, Piece},
    element::Element,
    package::{Package, resolve},
};
use crate::fault::Fault;

/// What a program writes in place of a title or a name.
const PLACEHOLDERS: [&str; 7] = [
    "word document",
    "untitled",
    "untitled document",
    "unknown",
    "author",
    "python-docx",
    "un-named",
];

struct Reader<'a> {
    package: Package<'a>,
    content: &'a mut Content,
    styles: Styles,
    numbering: Numbering,
    /// Those of the part that is being read.
    relations: Relations,
    /// The place of each note among the content's, by the name of its mark and its id.
    notes: HashMap<(&'static str, String), usize>,
    /// The footnotes that have been cited, in order, for a later mention of one by its number.
    cited: Vec<usize>,
    /// A field, such as a table of contents, may go on over many paragraphs.
    fields: Vec<Field>,
    /// The list items that are open, each with its level. One that is labelled in its text has no
    /// frame.
    items: Vec<(usize, Option<Frame>)>,
    item_count: usize,
    /// The start of a paragraph whose end was deleted, or its large first letter.
    carried: Vec<Piece>,
    /// Text boxes, which follow the paragraph that anchors them.
    floating: Vec<Block>,
}

/// What a part refers to, by id: each with its kind, and its path or outside address.
#[derive(Default)]
struct Relations(HashMap<String, (String, String)>);

pub(super) fn read(bytes: &[u8], content: &mut Content) -> Result<(), Fault> {
    let mut package = Package::open(bytes)?;
    let top = Relations::of("", &mut package)?;
    let main = top.paths("officeDocument").pop().unwrap_or("word/document.xml".into());
    let relations = Relations::of(&main, &mut package)?;
    let path_of = |relations: &Relations, kind: &str| {
        relations.paths(kind).pop().unwrap_or_else(|| resolve(&main, &format!("{kind}.xml")))
    };
    let styles = match package.text(&path_of(&relations, "styles"))? {
        Some(xml) => Styles::read(&Element::parse(&xml)?),
        None => Styles::default(),
    };
    let numbering = match package.text(&path_of(&relations, "numbering"))? {
        Some(xml) => Numbering::read(&Element::parse(&xml)?),
        None => Numbering::default(),
    };
    if let Some(xml) = package.text(&path_of(&top, "core-properties"))? {
        describe(&Element::parse(&xml)?, content);
    }
    let mut reader = Reader {
        package,
        content,
        styles,
        numbering,
        relations: Relations::default(),
        notes: HashMap::default(),
        cited: Vec::new(),
        fields: Vec::new(),
        items: Vec::new(),
        item_count: 0,
        carried: Vec::new(),
        floating: Vec::new(),
    };
    for (kind, mark) in [("footnotes", "footnoteReference"), ("endnotes", "endnoteReference")] {
        reader.notes(&path_of(&relations, kind), mark)?;
    }
    reader.margins(&relations)?;
    reader.relations = relations;
    reader.body(&main)
}

fn describe(properties: &Element, content: &mut Content) {
    let field = |name: &str| {
        let text = properties.child(name)?.line()?;
        let lower = text.to_lowercase();
        let is_account = name == "creator" && lower.rsplit(' ').next() == Some("user");
        (!PLACEHOLDERS.contains(&lower.as_str()) && !is_account).then_some(text)
    };
    content.about.title = field("title");
    content.about.language = field("language");
    let authors = field("creator").unwrap_or_default();
    content.about.authors = authors
        .split(';')
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(String::from)
        .collect();
}

impl Reader<'_> {
    fn body(&mut self, path: &str) -> Result<(), Fault> {
        let xml = self.package.required(path)?;
        let mut blocks = Vec::new();
        let root = Element::stream(&xml, 2, |element| self.block(&element, &mut blocks))?;
        if root.name != "document" {
            return Err(Fault::damaged("it holds no Word document"));
        }
        self.finish(&mut blocks);
        self.content.blocks = blocks;
        Ok(())
    }

    fn notes(&mut self, path: &str, mark: &'static str) -> Result<(), Fault> {
        let Some(xml) = self.package.text(path)? else { return Ok(()) };
        self.relations = Relations::of(path, &mut self.package)?;
        let read = Element::stream(&xml, 1, |note| {
            let is_separator = note.attribute("type").is_some_and(|kind| kind != "normal");
            if let Some(id) = note.attribute("id").filter(|_| !is_separator) {
                let blocks = self.apart(&note)?;
                self.notes.insert((mark, id.into()), self.content.notes.len());
                self.content.notes.push(blocks);
            }
            Ok(())
        });
        read.map(drop)
    }

    /// Running heads are no part of the text, but the author should know that they had some.
    fn margins(&mut self, relations: &Relations) -> Result<(), Fault> {
        for path in [relations.paths("header"), relations.paths("footer")].concat() {
            let Some(xml) = self.package.text(&path)? else { continue };
            let root = Element::parse(&xml)?;
            if root.find_all("t").iter().any(|text| text.text().contains(char::is_alphabetic)) {
                self.content.remarks.omit("the headers and footers of its pages");
            }
        }
        Ok(())
    }
}

impl Relations {
    fn of(part: &str, package: &mut Package) -> Result<Self, Fault> {
        let name = part.rsplit('/').next().unwrap_or_default();
        let path = format!("{}_rels/{name}.rels", &part[..part.len() - name.len()]);
        let Some(xml) = package.text(&path)? else { return Ok(Self::default()) };
        let relation = |element: &Element| {
            let kind = element.attribute("Type")?.rsplit('/').next()?;
            let target = element.attribute("Target")?;
            let is_outside = element.attribute("TargetMode") == Some("External");
            let target = if is_outside { target.into() } else { resolve(part, target) };
            Some((element.attribute("Id")?.to_owned(), (kind.to_owned(), target)))
        };
        Ok(Self(Element::parse(&xml)?.elements().filter_map(relation).collect()))
    }

    fn paths(&self, kind: &str) -> Vec<String> {
        let mut paths: Vec<_> = self
            .0
            .values()
            .filter(|(known, _)| known == kind)
            .map(|(_, path)| path.clone())
            .collect();
        paths.sort();
        paths
    }

    fn target(&self, id: Option<&str>) -> Option<&str> {
        self.0.get(id?).map(|(_, target)| target.as_str())
    }
}
