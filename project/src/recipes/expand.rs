//! Fills in `${NAME}`, `${NAME|slug}` and `{{file: path}}`.
//!
//! It works on values that are already parsed, and never looks inside what a variable gave, so a
//! variable can add neither keys nor includes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::variables::{SUBJECT, Variables, is_name};
use crate::{
    directives,
    error::{Error, Result},
    files,
    settings::{Node, Place, Shape},
    text::{SLUG_BYTES, without_front_matter},
};

/// What variables and includes may add to one recipe.
const MAX_ADDED_BYTES: usize = 8 << 20;
const MAX_INCLUDES: usize = 1000;
const MAX_INCLUDE_DEPTH: usize = 32;
/// The most between the braces of a variable or an include.
const MAX_TAG_BYTES: usize = 1024;

pub(super) struct Expander<'a> {
    root: &'a Path,
    recipe: Source<'a>,
    variables: &'a mut Variables,
    /// Stands for `${SUBJECT}`.
    subject: Option<&'a str>,
    /// How often that was used.
    pub subject_uses: usize,
    pub digests: directives::Digests,
    /// The files being included, outermost first.
    open: Vec<PathBuf>,
    includes: usize,
    added_bytes: usize,
}

/// A recipe, or a file that it includes.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Text,
    /// A variable may fill in part of a name, but not choose the folder.
    OutputPath,
}

enum Tag<'a> {
    Escaped,
    Variable { name: &'a str, filter: Option<&'a str> },
    Include(&'a str),
}

impl<'a> Expander<'a> {
    pub fn new(
        root: &'a Path,
        recipe: Source<'a>,
        variables: &'a mut Variables,
        subject: Option<&'a str>,
    ) -> Self {
        Self {
            root,
            recipe,
            variables,
            subject,
            subject_uses: 0,
            digests: directives::Digests::new(),
            open: fs::canonicalize(recipe.path).into_iter().collect(),
            includes: 0,
            added_bytes: 0,
        }
    }

    pub fn node(&mut self, node: &Node, usage: Usage) -> Result<Node> {
        let shape = match &node.shape {
            Shape::Text(text) => Shape::Text(self.text(text, self.recipe, &node.place, usage)?),
            Shape::List(items) => {
                Shape::List(items.iter().map(|item| self.node(item, usage)).collect::<Result<_>>()?)
            }
            other => other.clone(),
        };
        Ok(Node { shape, place: node.place.clone() })
    }

    /// A file or folder that the recipe names.
    pub fn input(&self, name: &str) -> Result<PathBuf> {
        self.find(name, self.recipe.path)
    }

    /// `text` stands in `source`, at `start` or below it.
    fn text(&mut self, text: &str, source: Source, start: &Place, usage: Usage) -> Result<String> {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some(at) = rest.find(['$', '{']) {
            expanded.push_str(&rest[..at]);
            let (tag, length) = tag(&rest[at..]).unzip();
            let length = length.unwrap_or(1);
            let (written, after) = rest[at..].split_at(length);
            let place = || line_of(written, source.text, start);
            let piece = match tag {
                None => written.into(),
                Some(Tag::Escaped) => written[1..].into(),
                Some(Tag::Variable { name, filter }) => {
                    self.variable(name, filter, usage).map_err(|error| place().locate(error))?
                }
                Some(Tag::Include(name)) => self.include(name, source, &place(), usage)?,
            };
            self.added_bytes += piece.len().saturating_sub(length);
            if self.added_bytes > MAX_ADDED_BYTES {
                let cause =
                    format!("variables and includes add more than {} MiB", MAX_ADDED_BYTES >> 20);
                return Err(place()
                    .error(cause)
                    .hint("name long material under `sources` instead"));
            }
            expanded.push_str(&piece);
            rest = after;
        }
        Ok(expanded + rest)
    }

    fn variable(&mut self, name: &str, filter: Option<&str>, usage: Usage) -> Result<String> {
        let value = match self.subject.filter(|_| name.eq_ignore_ascii_case(SUBJECT)) {
            Some(subject) => {
                self.subject_uses += 1;
                subject.into()
            }
            None => self.variables.get(name)?,
        };
        let picks_folder = value.contains(['/', '\\']) || value.trim_matches(['.', ' ']).is_empty();
        match filter {
            Some(filter) if filter.eq_ignore_ascii_case("slug") => {
                Ok(xsarena_prose::slug(&value, SLUG_BYTES))
            }
            Some(filter) => Err(Error::usage(format!("there is no filter named `{filter}`"))
                .hint(format!("the only one is `slug`, as in ${{{name}|slug}}"))),
            None if usage == Usage::OutputPath
                && (picks_folder || value.contains(char::is_control)) =>
            {
                Err(Error::usage(format!("the value of {name} cannot be part of a file's name"))
                    .hint(format!(
                        "write ${{{name}|slug}} in the path, or choose the path with --out"
                    )))
            }
            None => Ok(value),
        }
    }

    fn include(&mut self, name: &str, from: Source, place: &Place, usage: Usage) -> Result<String> {
        let name = self.text(name, from, place, Usage::Text)?;
        let path = self.find(&name, from.path).map_err(|error| place.locate(error))?;
        let shown = |path: &PathBuf| files::relative(self.root, path);
        if let Some(first) = self.open.iter().position(|open| *open == path) {
            let circle: Vec<_> = self.open[first..].iter().chain([&path]).map(shown).collect();
            let cause = format!("the includes are circular: {}", circle.join(" -> "));
            return Err(place.error(cause).hint("remove one of them"));
        }
        self.includes += 1;
        if self.includes > MAX_INCLUDES || self.open.len() > MAX_INCLUDE_DEPTH {
            let limits =
                format!("{MAX_INCLUDES} includes, or {MAX_INCLUDE_DEPTH} inside each other");
            return Err(place.error(format!("the recipe has more than {limits}")));
        }
        let text = files::read_text(&path).map_err(|error| place.locate(error))?;
        let start = Place::named(&shown(&path));
        self.digests.insert(shown(&path), xsarena_protocol::sha256(text.as_bytes()));
        self.open.push(path.clone());
        let body = without_front_matter(&text).trim();
        let expanded = self.text(body, Source { path: &path, text: &text }, &start, usage);
        self.open.pop();
        expanded
    }

    /// Looks beside the file `from`, then in the project's folder.
    ///
    /// Recipes get passed around, so none may send a model the user's other files or their keys.
    fn find(&self, name: &str, from: &Path) -> Result<PathBuf> {
        let name = name.replace('\\', "/");
        let beside = from.parent().unwrap_or(self.root).join(&name);
        let found: Vec<_> =
            [beside, self.root.join(&name)].iter().flat_map(fs::canonicalize).collect();
        let root = fs::canonicalize(self.root).unwrap_or_else(|_| self.root.into());
        match found.iter().find_map(|path| path.strip_prefix(&root).ok()) {
            Some(inside) if inside.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) => {
                Err(Error::usage(format!("{name} is hidden, and hidden files may hold keys"))
                    .hint("copy the text that the book needs to an ordinary file"))
            }
            Some(inside) => Ok(self.root.join(inside)),
            None if found.is_empty() => Err(Error::usage(format!("{name} does not exist"))
                .hint("give its path from the recipe's folder, or from the project's")),
            None => Err(Error::usage(format!("{name} is outside the project folder"))
                .hint(format!("copy it into {}", self.root.display()))),
        }
    }
}

/// The tag that `text` starts with, and its length.
fn tag(text: &str) -> Option<(Tag<'_>, usize)> {
    let text = &text[..text.floor_char_boundary(MAX_TAG_BYTES)];
    if text.starts_with("$${") {
        return Some((Tag::Escaped, 3));
    }
    if let Some(rest) = text.strip_prefix("${") {
        let (inside, _) = rest.split_once('}')?;
        let (name, filter) = inside
            .split_once('|')
            .map_or((inside, None), |(name, filter)| (name, Some(filter.trim())));
        return is_name(name.trim())
            .then_some((Tag::Variable { name: name.trim(), filter }, inside.len() + 3));
    }
    let rest = text.strip_prefix("{{")?;
    // A path that ends in a variable has a third closing brace.
    let end = rest.find("}}").map(|end| end + usize::from(rest[end..].starts_with("}}}")))?;
    let (label, name) = rest[..end].split_once(':')?;
    let name = name.trim().trim_matches(['"', '\'']);
    label.trim().eq_ignore_ascii_case("file").then_some((Tag::Include(name), end + 4))
}

/// A value may run over many lines, so the tag is looked for in the file.
fn line_of(tag: &str, source: &str, start: &Place) -> Place {
    let mut lines = source.lines().enumerate().skip(start.line.map_or(0, |line| line - 1));
    lines
        .find(|(_, line)| line.contains(tag))
        .map_or_else(|| start.clone(), |(index, _)| start.at(index + 1))
}
