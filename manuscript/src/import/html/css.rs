//! The little of a style sheet that carries meaning. Google Docs, Scrivener and Calibre mark
//! italics only there.

use foldhash::HashMap;
use simplecss::{AttributeOperator, Declaration, DeclarationTokenizer, PseudoClass, StyleSheet};

use crate::import::{
    content::{Alignment, Face, Height},
    element::Element,
};

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Look {
    bold: Option<bool>,
    italic: Option<bool>,
    struck: bool,
    height: Option<Height>,
    pub is_hidden: bool,
    pub is_own_line: bool,
    pub alignment: Alignment,
}

pub(crate) struct Sheet<'a> {
    rules: StyleSheet<'a>,
    /// By tag and class, which is all that a selector is matched against.
    known: HashMap<(String, String), Look>,
}

impl<'a> Sheet<'a> {
    pub fn parse(css: &'a str) -> Self {
        let mut rules = StyleSheet::parse(css);
        rules.rules.retain(|rule| rule.declarations.iter().any(|one| Look::default().set(one)));
        Self { rules, known: HashMap::default() }
    }

    pub(super) fn look(&mut self, element: &Element) -> Look {
        let mut look = Look::default();
        // A rule for a bare tag sets the book's typography, not its emphasis.
        if let Some(class) = element.attribute("class") {
            look =
                *self.known.entry((element.name.to_string(), class.into())).or_insert_with(|| {
                    let applies = |rule: &&simplecss::Rule| {
                        rule.selector.specificity()[1] > 0
                            && rule.selector.matches(&Alone { name: &element.name, class })
                    };
                    for declaration in
                        self.rules.rules.iter().filter(applies).flat_map(|rule| &rule.declarations)
                    {
                        look.set(declaration);
                    }
                    look
                });
        }
        for declaration in
            DeclarationTokenizer::from(element.attribute("style").unwrap_or_default())
        {
            look.set(&declaration);
        }
        look
    }
}

impl Look {
    /// Says whether the property is one that matters.
    fn set(&mut self, declaration: &Declaration) -> bool {
        let value = declaration.value.trim();
        match declaration.name {
            "font-weight" => {
                self.bold = Some(
                    value.starts_with("bold")
                        || value.parse().is_ok_and(|weight: u32| weight >= 600),
                )
            }
            "font-style" => self.italic = Some(value == "italic" || value == "oblique"),
            "text-decoration" | "text-decoration-line" => {
                self.struck = value.contains("line-through")
            }
            "text-align" => self.alignment = Alignment::named(value),
            "vertical-align" if value == "super" => self.height = Some(Height::Raised),
            "vertical-align" if value == "sub" => self.height = Some(Height::Lowered),
            // LibreOffice's way.
            "top" if value.starts_with("-0.") && value.ends_with("em") => {
                self.height = Some(Height::Raised)
            }
            "top" if value.starts_with("0.") && value.ends_with("em") => {
                self.height = Some(Height::Lowered)
            }
            "display" => {
                self.is_hidden = value == "none";
                self.is_own_line = value == "block";
            }
            _ => return false,
        }
        true
    }

    pub fn apply(self, face: &mut Face) {
        face.bold = self.bold.unwrap_or(face.bold);
        face.italic = self.italic.unwrap_or(face.italic);
        face.struck |= self.struck;
        face.height = self.height.unwrap_or(face.height);
    }
}

struct Alone<'a> {
    name: &'a str,
    class: &'a str,
}

impl simplecss::Element for Alone<'_> {
    fn parent_element(&self) -> Option<Self> {
        None
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        None
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.name == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        name == "class" && operator.matches(self.class)
    }

    fn pseudo_class_matches(&self, _: PseudoClass) -> bool {
        false
    }
}
