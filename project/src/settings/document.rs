//! A YAML or JSON file as a tree that remembers its lines.
//!
//! Scalars stay text, so that whoever reads a key decides what `no`, `1.10` or `null` means.

use std::{
    collections::{HashMap, HashSet},
    fmt,
    sync::Arc,
};

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Span, StrInput};

use crate::{
    error::{Error, Result},
    layout::SESSION_FILE,
    text::nearest,
};

const MAX_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 32;
/// How much aliases may copy in all, counted in bytes of text and in nodes.
const MAX_ALIAS_WEIGHT: usize = 1 << 20;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Node {
    pub place: Place,
    pub shape: Shape,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Shape {
    Empty,
    /// YAML's unquoted `null`: no value, except where it names the backend.
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<Field>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Field {
    pub name: String,
    pub place: Place,
    pub node: Node,
}

/// A line of a file, or a source with no lines, such as a variable.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Place {
    pub source: Arc<str>,
    /// From 1.
    pub line: Option<usize>,
}

/// Parses `text`, which errors attribute to the file `name`.
pub(crate) fn parse(text: &str, name: &str) -> Result<Node> {
    // The original keeps whole chat histories in the session state.
    if text.len() > MAX_BYTES && name != SESSION_FILE {
        return Err(Place::named(name)
            .error(format!("the file is over the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let text = respace(text);
    if text.trim_start().starts_with("```") {
        return Err(Place::named(name)
            .error("the file starts with a Markdown code fence")
            .hint("remove the ``` lines"));
    }
    let mut reader = Reader {
        events: Parser::new_from_str(&text),
        file: Place::named(name),
        anchors: HashMap::new(),
        copied: 0,
    };
    let mut root = Node { place: reader.file.clone(), shape: Shape::Empty };
    loop {
        match reader.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(root),
            (event, span) if event.is_node() => {
                let document = reader.node(event, span, 0)?;
                if root.is_unset() {
                    root = document;
                } else if !document.is_unset() {
                    return Err(document.place.error("a second document starts here").hint(
                        "remove the `---` line above it, or move what follows to its own file",
                    ));
                }
            }
            _ => {}
        }
    }
}

/// A name without its case and separators, so that `very_long` is `Very-Long`.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

impl Node {
    pub fn text(text: impl Into<String>, place: Place) -> Self {
        Self { place, shape: Shape::Text(text.into()) }
    }

    pub fn is_unset(&self) -> bool {
        match &self.shape {
            Shape::Empty | Shape::Null => true,
            Shape::Text(text) => text.trim().is_empty(),
            Shape::List(_) | Shape::Map(_) => false,
        }
    }

    /// The fields of a section, which errors call `what`.
    pub fn fields(&self, what: &str) -> Result<&[Field]> {
        match &self.shape {
            Shape::Map(fields) => Ok(fields),
            Shape::List(items) if items.is_empty() => Ok(&[]),
            _ if self.is_unset() => Ok(&[]),
            _ => Err(self
                .place
                .error(format!("{what} must hold keys and values"))
                .hint("write each as `key: value`, with a space after the colon")),
        }
    }

    fn weight(&self) -> usize {
        1 + match &self.shape {
            Shape::Empty | Shape::Null => 0,
            Shape::Text(text) => text.len(),
            Shape::List(items) => items.iter().map(Self::weight).sum(),
            Shape::Map(fields) => {
                fields.iter().map(|field| field.name.len() + field.node.weight()).sum()
            }
        }
    }
}

impl Field {
    /// The warning for a key that is none of the `known` ones.
    pub fn no_effect<'a>(&self, known: impl IntoIterator<Item = &'a str>) -> String {
        let nearest = nearest(&self.name, known);
        let advice = nearest.map(|nearest| format!("; did you mean `{nearest}`?"));
        format!(
            "{}: `{}` is unknown and has no effect{}",
            self.place,
            self.name,
            advice.unwrap_or_default()
        )
    }
}

impl Place {
    pub(crate) fn named(source: &str) -> Self {
        Self { source: source.into(), line: None }
    }

    pub(crate) fn at(&self, line: usize) -> Self {
        Self { source: self.source.clone(), line: Some(line) }
    }

    pub(crate) fn error(&self, cause: impl fmt::Display) -> Error {
        Error::usage(format!("{self}: {cause}"))
    }

    /// The same error, saying where its cause was written.
    pub(crate) fn locate(&self, error: Error) -> Error {
        error.within(self)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.source),
            None => f.write_str(&self.source),
        }
    }
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    file: Place,
    anchors: HashMap<usize, Node>,
    copied: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span)> {
        loop {
            match self.events.next() {
                Some(Ok((Event::Comment { .. } | Event::Anchor { .. }, _))) => {}
                Some(Ok(event)) => return Ok(event),
                Some(Err(error)) => {
                    let hint = if self.is_json() {
                        "check the commas and quotes; JSON has no comments"
                    } else {
                        "check the indentation, and put quotes around text that has `: ` or `${` in it"
                    };
                    return Err(self.file.at(error.marker().line()).error(error.info()).hint(hint));
                }
                None => return Err(self.file.error("the file ends too early")),
            }
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node> {
        let place = self.file.at(span.start.line());
        if depth > MAX_DEPTH {
            return Err(place.error(format!("values are nested more than {MAX_DEPTH} deep")));
        }
        let anchor = event.anchor_id();
        let shape = match event {
            Event::Scalar { value, style, .. } => self.scalar(&value, style),
            Event::SequenceStart { .. } => Shape::List(self.items(depth)?),
            Event::MappingStart { .. } => {
                let items = self.items(depth)?;
                bare_include(&items).map_or_else(|| fields(items).map(Shape::Map), Ok)?
            }
            Event::Alias { anchor_id, .. } if self.anchors.contains_key(&anchor_id) => {
                self.count_copy(self.anchors[&anchor_id].weight(), &place)?;
                self.anchors[&anchor_id].shape.clone()
            }
            _ => return Err(place.error("this alias names nothing that came before it")),
        };
        let node = Node { place, shape };
        if let Some(anchor) = anchor {
            self.count_copy(node.weight(), &node.place)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn scalar(&self, text: &str, style: ScalarStyle) -> Shape {
        match (style.is_plain(), text) {
            (true, "" | "~") => Shape::Empty,
            (true, "null") if self.is_json() => Shape::Empty,
            (true, "null" | "Null" | "NULL") => Shape::Null,
            (true, _) => Shape::Text(without_curly_quotes(text).into()),
            (false, _) => Shape::Text(text.into()),
        }
    }

    fn is_json(&self) -> bool {
        self.file.source.ends_with(".json")
    }

    /// The nodes up to the end of the current list or map.
    fn items(&mut self, depth: usize) -> Result<Vec<Node>> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. } | Event::MappingEnd { .. }, _) => return Ok(items),
                (event, span) => items.push(self.node(event, span, depth + 1)?),
            }
        }
    }

    fn count_copy(&mut self, weight: usize, place: &Place) -> Result<()> {
        self.copied += weight;
        if self.copied > MAX_ALIAS_WEIGHT {
            return Err(place.error("anchors and aliases repeat more than 1 MiB"));
        }
        Ok(())
    }
}

/// Some editors curl the quotes that are typed around a value.
fn without_curly_quotes(text: &str) -> &str {
    let inside = |[open, close]: [char; 2]| {
        let inside = text.strip_prefix(open)?.strip_suffix(close)?;
        (!inside.contains(open)).then_some(inside)
    };
    [['“', '”'], ['‘', '’']].into_iter().find_map(inside).unwrap_or(text)
}

/// To YAML, an unquoted `{{file: path}}` is a map whose only key is a map. It is meant as text.
fn bare_include(items: &[Node]) -> Option<Shape> {
    let [key, Node { shape: Shape::Empty, .. }] = items else { return None };
    let [Field { name, node: Node { shape: Shape::Text(path), .. }, .. }] = key.fields("").ok()?
    else {
        return None;
    };
    Some(Shape::Text(format!("{{{{{name}: {path}}}}}")))
}

/// Pairs keys with their values, and lets `<<` bring in the keys of another map.
fn fields(items: Vec<Node>) -> Result<Vec<Field>> {
    let mut own = Vec::new();
    let mut merged = Vec::new();
    let mut seen = HashSet::new();
    let mut items = items.into_iter();
    while let (Some(Node { place, shape }), Some(node)) = (items.next(), items.next()) {
        let name = match shape {
            Shape::Text(name) => name,
            Shape::Null => "null".into(),
            _ => {
                return Err(place
                    .error("a key must be plain text")
                    .hint("put quotes around a value that starts with `{` or `[`"));
            }
        };
        if name == "<<" {
            merged.extend_from_slice(node.fields("`<<`")?);
        } else if seen.insert(name.to_lowercase()) {
            own.push(Field { name, place, node });
        } else {
            return Err(place.error(format!("`{name}` is given twice")).hint("remove one of them"));
        }
    }
    own.extend(merged.into_iter().filter(|field| seen.insert(field.name.to_lowercase())));
    Ok(own)
}

/// YAML takes only spaces to indent a line or follow a key, but editors insert tabs, and text
/// copied from a web page has no-break spaces.
pub(super) fn respace(text: &str) -> String {
    // Where tabs and spaces are mixed, the width of a tab is whichever makes the file well formed.
    let spaced = with_tab_width(text, 4);
    let is_malformed =
        text.contains("\n\t") && Parser::new_from_str(&spaced).any(|event| event.is_err());
    if is_malformed { with_tab_width(text, 2) } else { spaced }
}

fn with_tab_width(text: &str, width: usize) -> String {
    let mut spaced = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let after_tabs = line.trim_start_matches('\t');
        let content = after_tabs.trim_start_matches([' ', '\u{a0}']);
        let spaces = after_tabs[..after_tabs.len() - content.len()].chars().count();
        spaced.extend(std::iter::repeat_n(' ', width * (line.len() - after_tabs.len()) + spaces));
        match content.split_once(":\u{a0}").filter(|(key, _)| !key.contains([' ', '\u{a0}'])) {
            Some((key, value)) => spaced.extend([key, ": ", value]),
            None => spaced.push_str(content),
        }
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        parse(text, "a.yml").unwrap_err().message
    }

    #[test]
    fn tabs_and_no_break_spaces_read_as_spaces() {
        for text in ["a:\n\tb: 1\n", "a:\n\u{a0}\u{a0}b:\u{a0}1\n"] {
            assert_eq!(parse(text, "a.yml").unwrap(), parse("a:\n  b: 1\n", "a.yml").unwrap());
        }
    }

    #[test]
    fn curly_quotes_around_a_whole_value_are_quotes() {
        let read = |text| parse(text, "a.yml").unwrap();
        assert_eq!(read("a: “Bees”\nb: [‘it’s’]"), read("a: Bees\nb: [it’s]"));
        assert_eq!(read("a: “Yes” or “No”"), read("a: '“Yes” or “No”'"));
        assert_ne!(read("a: '“Bees”'"), read("a: Bees"));
    }

    #[test]
    fn a_tab_among_spaces_has_the_width_that_fits() {
        for (mixed, clean) in [
            ("a:\n  b:\n\tc: 1\n", "a:\n  b:\n    c: 1\n"),
            ("a:\n\tb: 1\n  c: 1\n", "a:\n  b: 1\n  c: 1\n"),
        ] {
            assert_eq!(parse(mixed, "a.yml").unwrap(), parse(clean, "a.yml").unwrap());
        }
    }

    #[test]
    fn a_merged_key_yields_to_the_maps_own() {
        let root = parse("a: &a {x: 1, y: 2}\nb:\n  <<: *a\n  x: 3\n", "a.yml").unwrap();
        let merged = root.fields("").unwrap()[1].node.fields("").unwrap();
        let values: Vec<_> = merged.iter().map(|field| field.node.shape.clone()).collect();
        assert_eq!(values, [Shape::Text("3".into()), Shape::Text("2".into())]);
    }

    #[test]
    fn ambiguous_files_are_refused_by_line() {
        assert_eq!(error("a: 1\nb: 2\nA: 3\n"), "a.yml:3: `A` is given twice");
        assert_eq!(error("a: 1\n---\nb: 2\n"), "a.yml:3: a second document starts here");
        assert!(error("a: 1\nb: c: d\n").starts_with("a.yml:2: "));
    }

    #[test]
    fn runaway_aliases_and_nesting_are_refused() {
        let mut text = String::from("a0: &a0 [x, x]\n");
        for level in 1..40 {
            text += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
        }
        assert!(error(&text).contains("more than 1 MiB"));
        assert!(error(&format!("{}{}", "[".repeat(50), "]".repeat(50))).contains("nested"));
    }
}
