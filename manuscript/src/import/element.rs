//! A tree of XML or HTML. Namespaces are dropped, since each format has several for the same names.

use std::borrow::Cow;

use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};
use xsarena_prose::one_line;

use crate::fault::Fault;

/// Every reader recurses.
pub(super) const MAX_DEPTH: usize = 128;
/// In one file, and held at once.
const MAX_MILLION_ELEMENTS: usize = 16;
pub(super) const MAX_MILLION_HELD: usize = 3;

#[derive(Debug, Default)]
pub(crate) struct Element<'a> {
    pub name: Cow<'a, str>,
    pub attributes: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    pub children: Vec<Node<'a>>,
}

#[derive(Debug)]
pub(crate) enum Node<'a> {
    Element(Element<'a>),
    Text(Cow<'a, str>),
}

impl<'a> Element<'a> {
    /// The root of `xml`.
    pub fn parse(xml: &'a str) -> Result<Self, Fault> {
        Self::stream(xml, usize::MAX, |_| Ok(()))
    }

    /// The same, except that each element with `depth` ancestors goes to `take` and is not kept.
    pub fn stream(
        xml: &'a str,
        depth: usize,
        mut take: impl FnMut(Self) -> Result<(), Fault>,
    ) -> Result<Self, Fault> {
        let mut reader = Reader::from_str(xml);
        let mut open: Vec<Self> = Vec::new();
        let mut seen = 0;
        let mut held = 0;
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(Fault::damaged)?;
            seen += 1;
            held += 1;
            if seen > MAX_MILLION_ELEMENTS * 1_000_000 {
                return Err(Fault::TooLarge(MAX_MILLION_ELEMENTS, "million tags"));
            }
            if held > MAX_MILLION_HELD * 1_000_000 {
                return Err(Fault::TooLarge(MAX_MILLION_HELD, "million tags in one place"));
            }
            let closed = match event {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return Err(Fault::TooDeep(MAX_DEPTH));
                }
                Event::Start(tag) => {
                    open.push(Self::opened(&tag, &xml[start..])?);
                    continue;
                }
                Event::Empty(tag) => Self::opened(&tag, &xml[start..])?,
                Event::End(_) => open.pop().unwrap_or_default(),
                Event::Eof => return Err(Fault::damaged("its XML is cut off")),
                event => {
                    let text = match event {
                        Event::Text(text) => text.xml10_content(),
                        Event::CData(text) => text.xml10_content(),
                        Event::GeneralRef(name) => entity(&name.xml10_content()).into(),
                        _ => continue,
                    };
                    if let Some(parent) = open.last_mut() {
                        parent.children.push(Node::Text(text));
                    }
                    continue;
                }
            };
            let ancestors = open.len();
            match open.last_mut() {
                None => return Ok(closed),
                Some(parent) if ancestors == depth => {
                    parent.children.clear();
                    held = 0;
                    take(closed)?;
                }
                Some(parent) => parent.children.push(Node::Element(closed)),
            }
        }
    }

    /// `source` starts with the tag, and lends its name.
    fn opened(tag: &BytesStart, source: &'a str) -> Result<Self, Fault> {
        let whole = source.find('<').and_then(|at| source.get(at + 1..at + 1 + tag.len()));
        let whole = whole.ok_or_else(|| Fault::damaged("a tag is cut off"))?;
        let length = tag.name().as_ref().len();
        let mut attributes = Vec::new();
        for attribute in
            quick_xml::events::attributes::Attributes::new(whole, length).with_checks(false)
        {
            let attribute = attribute.map_err(Fault::damaged)?;
            let value = match attribute.value {
                value if value.contains('&') => {
                    unescape(&value).map_or(value.to_string(), Cow::into_owned).into()
                }
                value => value,
            };
            attributes.push((local(attribute.key.0).into(), value));
        }
        Ok(Self {
            name: local(whole.get(..length).unwrap_or(whole)).into(),
            attributes,
            children: Vec::new(),
        })
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_ref())
    }

    /// Whether `word` is among those of an attribute such as `class`.
    pub fn has_word(&self, attribute: &str, word: &str) -> bool {
        self.attribute(attribute)
            .is_some_and(|words| words.split_whitespace().any(|one| one == word))
    }

    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.elements().filter(move |element| element.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.all(name).next()
    }

    /// The `val` of a child, which is how Word stores a property.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.child(name)?.attribute("val")
    }

    /// The first of this name, at any depth.
    pub fn find(&self, name: &str) -> Option<&Self> {
        self.elements()
            .find_map(|child| if child.name == name { Some(child) } else { child.find(name) })
    }

    /// The outermost ones of this name.
    pub fn find_all(&self, name: &str) -> Vec<&Self> {
        let mut found = Vec::new();
        for child in self.elements() {
            if child.name == name { found.push(child) } else { found.extend(child.find_all(name)) }
        }
        found
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for node in &self.children {
            match node {
                Node::Text(part) => text.push_str(part),
                Node::Element(child) => text.push_str(&child.text()),
            }
        }
        text
    }

    /// Its text on one line, if it has any.
    pub fn line(&self) -> Option<String> {
        let line = one_line(&self.text());
        (!line.is_empty()).then_some(line)
    }
}

pub(super) fn local(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(_, local)| local)
}

/// One that a document defines for itself stays as it is written, and so cannot expand.
fn entity(name: &str) -> String {
    let written = format!("&{name};");
    unescape(&written).map_or(written.clone(), Cow::into_owned)
}
