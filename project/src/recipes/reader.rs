//! Turns a recipe's keys into a layer of settings and a commission.

use std::{collections::HashMap, path::PathBuf};

use super::{
    expand::{Expander, Usage},
    keys::{KEYS, Key, Meaning, PRELUDE, Part},
};
use crate::{
    commission::{Commission, Destination, Product, read_outline},
    directives::{self, Catalogue},
    error::Result,
    project::Project,
    settings::{Field, Layer, Node, Place, Shape, ValueKind, fold, kind_of, original},
    text::unknown_name,
};

const MAX_COMMANDS: usize = 1000;

/// What a recipe may say that means nothing to one reply.
const ONLY_FOR_BOOKS: &[&str] = &[
    "outline",
    "outline_scaffold",
    "sources",
    "length",
    "span",
    "words",
    "flow",
    "hammer",
    "further_reading",
    "lossless_enforce",
    "continuation",
];

pub(super) struct Reader<'a> {
    project: Project,
    commission: Commission,
    expander: Expander<'a>,
    warnings: &'a mut Vec<String>,
    /// Which key gave each setting, since the two dialects have different keys for some.
    given: HashMap<&'static str, String>,
    /// Applied last, as they depend on other keys.
    late: Vec<(Part, Field)>,
}

impl<'a> Reader<'a> {
    pub fn new(project: &Project, expander: Expander<'a>, warnings: &'a mut Vec<String>) -> Self {
        Self {
            project: project.clone(),
            commission: Commission::default(),
            expander,
            warnings,
            given: HashMap::new(),
            late: Vec::new(),
        }
    }

    /// `subject` replaces the recipe's own, unless that is made from `${SUBJECT}`.
    pub fn read(mut self, recipe: &Node, subject: Option<&str>) -> Result<(Project, Commission)> {
        let fields = recipe.fields("a recipe")?;
        self.commission.subject = subject.unwrap_or_default().into();
        self.section(KEYS, fields)?;
        for (part, field) in std::mem::take(&mut self.late) {
            self.finish(part, &field)?;
        }
        if self.commission.subject.is_empty() {
            let file = Place { line: None, ..recipe.place.clone() };
            return Err(file.error("the recipe has no subject").hint("add a line `subject: ...`"));
        }
        if self.commission.product == Product::Answer {
            self.warn_of_book_keys(fields);
        }
        self.commission.digests.extend(self.expander.digests);
        Ok((self.project, self.commission))
    }

    fn section(&mut self, keys: &'static [Key], fields: &[Field]) -> Result<()> {
        for field in fields.iter().filter(|field| field.name != "$schema") {
            let Some(key) = keys.iter().find(|key| fold(key.name) == fold(&field.name)) else {
                self.warnings.push(field.no_effect(keys.iter().map(|key| key.name)));
                continue;
            };
            match key.meaning {
                Meaning::Section(keys) => {
                    self.section(keys, field.node.fields(&format!("`{}`", key.name))?)?
                }
                Meaning::Setting(setting) => {
                    let field = self.expanded(field, Usage::Text)?;
                    if let Some(warning) = original::idle_value(key.name, &field.node) {
                        self.warnings.push(warning);
                    } else if kind_of(setting).0.read(&field.name, &field.node)?.is_some() {
                        self.claim(setting, &field)?;
                        self.project.settings.set(Layer::Recipe, setting, &field.node)?;
                    }
                }
                Meaning::Own(part, kind, _) => self.own(part, kind, field)?,
            }
        }
        Ok(())
    }

    fn own(&mut self, part: Part, kind: ValueKind, field: &Field) -> Result<()> {
        let uses_before = self.expander.subject_uses;
        let usage = if part == Part::OutPath { Usage::OutputPath } else { Usage::Text };
        let field = self.expanded(field, usage)?;
        let Some(value) = kind.read(&field.name, &field.node)? else { return Ok(()) };
        let text = || value.as_str().unwrap_or_default().to_owned();
        let located = |error| field.place.locate(error);
        match part {
            Part::Subject => {
                if self.commission.subject.is_empty() || self.expander.subject_uses > uses_before {
                    self.commission.subject = text();
                }
            }
            Part::Note => self.commission.extra.push(text()),
            Part::Scaffold => self.commission.outline_scaffold = Some(text()),
            Part::Prompt => {
                let mut catalogue = Catalogue::new(&self.project.root);
                let prompt = catalogue.take(directives::Kind::Prompt, &text()).map_err(located)?;
                self.commission.extra.push(prompt.text);
                self.commission.digests.extend(catalogue.digests);
            }
            Part::ExtraFiles => self.commission.extra_files = self.inputs(&field)?,
            Part::Sources => self.commission.sources = self.inputs(&field)?,
            Part::Bibles => self.commission.bibles = self.inputs(&field)?,
            Part::Outline => {
                let path = self.expander.input(&text()).map_err(located)?;
                self.commission.outline = Some(read_outline(&self.project, &path)?);
            }
            Part::OutPath => {
                self.claim("the path", &field)?;
                // Between double quotes, YAML takes the `\n` of `books\new.md` for a line break.
                if text().contains(char::is_control) {
                    let error = field.place.error("the path holds a line break or a tab");
                    return Err(error.hint("write `/` between folders"));
                }
                let path = self.project.in_project(text().replace('\\', "/"));
                self.commission.destination = Destination::File(path);
            }
            Part::Task | Part::PlanFirst | Part::Output | Part::Prelude => {
                self.late.push((part, field))
            }
        }
        Ok(())
    }

    fn finish(&mut self, part: Part, field: &Field) -> Result<()> {
        let Field { name, place, node } = field;
        match part {
            Part::Task => self.task(field)?,
            Part::PlanFirst
                if !ValueKind::Switch.get::<bool>(field)? && self.commission.outline.is_none() =>
            {
                self.warnings.push(format!(
                    "{place}: turning `{name}` off has no effect; a book without an `outline` is always planned first"
                ));
            }
            Part::Output if fold(&ValueKind::Text.get::<String>(field)?) == "stdout" => {
                if self.commission.destination != Destination::Usual {
                    self.warnings
                        .push(format!("{place}: the result is printed, so its path has no effect"));
                }
                self.commission.destination = Destination::Caller;
            }
            Part::Prelude => {
                let commands: Vec<_> = items(node)
                    .into_iter()
                    .flat_map(|(text, place)| text.lines().map(move |line| (line.trim(), place)))
                    .collect();
                if commands.len() > MAX_COMMANDS {
                    return Err(
                        place.error(format!("the prelude has over {MAX_COMMANDS} commands"))
                    );
                }
                commands.into_iter().try_for_each(|(line, place)| self.command(line, place))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn task(&mut self, field: &Field) -> Result<()> {
        let task: String = ValueKind::Text.get(field)?;
        let (family, base) = task.split_once('.').unwrap_or((&task, ""));
        let bases = Catalogue::new(&self.project.root).list(directives::Kind::Base)?;
        let is_base = bases.iter().any(|known| fold(&known.name) == fold(base));
        match fold(family).as_str() {
            "answer" => self.commission.product = Product::Answer,
            "book" if base.is_empty() || self.given.contains_key("base") => {}
            "book" if is_base => {
                self.project.settings.set(
                    Layer::Recipe,
                    "base",
                    &Node::text(base, field.place.clone()),
                )?;
            }
            _ => {
                let books: Vec<_> =
                    bases.iter().map(|base| format!("book.{}", base.name)).collect();
                let known = books.iter().map(String::as_str).chain(["answer"]);
                return Err(field.place.locate(unknown_name("task", &task, known)));
            }
        }
        Ok(())
    }

    /// One command of a prelude. It wins over the recipe's keys.
    fn command(&mut self, line: &str, place: &Place) -> Result<()> {
        let (command, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let command = command.to_lowercase();
        let read = |kind: ValueKind| -> Result<_> {
            // A bare switch turns on.
            let text =
                if argument.is_empty() && kind == ValueKind::Switch { "on" } else { argument };
            let node = Node::text(text, place.clone());
            let missing = || place.error(format!("`{command}` needs {}", kind.expected()));
            Ok((kind.read(&command, &node)?.ok_or_else(missing)?, node))
        };
        if let Some((_, setting)) = PRELUDE.iter().find(|(known, _)| *known == command) {
            self.project.settings.set(Layer::Recipe, setting, &read(kind_of(setting).0)?.1)
        } else if let Some(overlay) = command.strip_prefix("/style.") {
            let found = Catalogue::new(&self.project.root).find(directives::Kind::Overlay, overlay);
            let overlay = found.map_err(|error| place.locate(error))?.name;
            self.commission.dropped_overlays.retain(|dropped| *dropped != overlay);
            if read(ValueKind::Switch)?.0 == false {
                self.commission.dropped_overlays.push(overlay);
                return Ok(());
            }
            let mut overlays: Vec<String> =
                self.project.settings.get("overlays_active").unwrap_or_default();
            if !overlays.contains(&overlay) {
                overlays.push(overlay);
            }
            let node = Node::text(overlays.join(","), place.clone());
            self.project.settings.set(Layer::Recipe, "overlays_active", &node)
        } else if line.is_empty() {
            Ok(())
        } else {
            let field =
                Field { name: command, place: place.clone(), node: Node::text("", place.clone()) };
            let known =
                PRELUDE.iter().map(|(known, _)| *known).filter(|_| field.name != "/out.budget");
            self.warnings.push(field.no_effect(known));
            Ok(())
        }
    }

    fn warn_of_book_keys(&mut self, fields: &[Field]) {
        let is_many = self.project.settings.get::<u32>("chunks").is_some_and(|chunks| chunks > 1);
        for Field { name, place, .. } in fields {
            let for_books = ONLY_FOR_BOOKS.iter().any(|key| fold(key) == fold(name));
            if for_books || (is_many && self.given.get("chunks") == Some(name)) {
                self.warnings.push(format!(
                    "{place}: `{name}` has no effect on an answer, which is one reply"
                ));
            }
        }
    }

    fn inputs(&self, field: &Field) -> Result<Vec<PathBuf>> {
        let find = |(name, place): (&str, &Place)| {
            self.expander.input(name).map_err(|error| place.locate(error))
        };
        items(&field.node).into_iter().map(find).collect()
    }

    fn expanded(&mut self, field: &Field, usage: Usage) -> Result<Field> {
        let node = self.expander.node(&field.node, usage)?;
        Ok(Field { name: field.name.clone(), place: field.place.clone(), node })
    }

    fn claim(&mut self, what: &'static str, Field { name, place, .. }: &Field) -> Result<()> {
        match self.given.insert(what, name.clone()) {
            Some(other) => Err(place
                .error(format!("`{name}` and `{other}` mean the same"))
                .hint("keep one of them")),
            None => Ok(()),
        }
    }
}

/// The texts of a list, or of a single value, with their lines.
fn items(node: &Node) -> Vec<(&str, &Place)> {
    match &node.shape {
        Shape::List(list) => list.iter().flat_map(items).collect(),
        Shape::Text(text) if !node.is_unset() => vec![(text.trim(), &node.place)],
        _ => Vec::new(),
    }
}
