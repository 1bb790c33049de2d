//! The directives that a project can use: its own files, then the built-in ones.

use std::{
    collections::{BTreeMap, HashSet},
    fmt, fs,
    path::{Path, PathBuf},
};

use clap::ValueEnum;
use serde::Serialize;
use xsarena_authoring::{DirectiveKind, Overrides, PROFILES, check_template};
use xsarena_manuscript::Document;
use xsarena_protocol::sha256;

use super::packs;
use crate::{
    error::{Error, Result},
    files,
    settings::{
        document::{Place, fold},
        unknown_name,
    },
};

pub(crate) const FOLDER: &str = "directives";
pub(super) const PRESETS_FILE: &str = "directives/profiles/presets.yml";
const BUILT_IN_TEMPLATES: &str = "built-in:templates";

/// The SHA-256 of each source's text, by its path in the project or its built-in name.
pub(crate) type Digests = BTreeMap<String, String>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    /// What kind of book to write
    #[value(alias = "bases")]
    Base,
    /// A manner of writing, laid over the base
    #[value(aliases = ["overlays", "style"])]
    Overlay,
    /// Who is writing
    #[value(alias = "roles")]
    Role,
    /// Overlays and a note under one name
    #[value(alias = "profiles")]
    Profile,
    /// A ready-made instruction that a recipe can add
    #[value(alias = "prompts")]
    Prompt,
    /// The Jinja template of a request to the model
    #[value(alias = "templates")]
    Template,
}

#[derive(Debug, Clone)]
pub(crate) struct Directive {
    pub kind: Kind,
    pub name: String,
    /// The project's file, or `None` for a built-in.
    pub place: Option<Place>,
    pub(super) summary: Option<&'static str>,
    /// `None` until the file is read, so that one broken file does not spoil the others.
    pub(super) content: Option<Content>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Content {
    pub text: String,
    /// Of a profile.
    pub overlays: Vec<String>,
}

pub(crate) struct Library<'a> {
    root: &'a Path,
    /// Of everything that was taken from the library.
    pub digests: Digests,
    pub warnings: Vec<String>,
}

impl<'a> Library<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, digests: Digests::new(), warnings: Vec::new() }
    }

    /// The directives of a kind that are in force, by name.
    pub fn list(&mut self, kind: Kind) -> Result<Vec<Directive>> {
        let mut all = self.own(kind)?;
        all.extend(built_in(kind));
        let mut seen = HashSet::new();
        all.retain(|directive| seen.insert(fold(&directive.name)));
        all.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(all)
    }

    /// The project's directives of a kind. Of two with one name, the first counts.
    pub fn own(&mut self, kind: Kind) -> Result<Vec<Directive>> {
        let mut own = Vec::new();
        if let Some(Layout { folder, prefix, endings }) = kind.layout() {
            for (name, path) in self.files_in(&format!("{FOLDER}/{folder}"), endings) {
                let name = name.strip_prefix(prefix).unwrap_or(&name).into();
                let place = Some(Place::named(&path));
                own.push(Directive { kind, name, place, summary: None, content: None });
            }
        }
        if kind == Kind::Overlay {
            let in_top = self.files_in(FOLDER, &[".md"]);
            for (name, path) in in_top.iter().filter(|(name, _)| name.starts_with("style.")) {
                let text = self.read(path)?;
                own.extend(packs::overlays(&name["style.".len()..], path, &text));
            }
        }
        if kind == Kind::Profile && self.root.join(PRESETS_FILE).exists() {
            own.extend(packs::profiles(&self.read(PRESETS_FILE)?, &mut self.warnings)?);
        }
        Ok(own)
    }

    pub fn find(&mut self, kind: Kind, name: &str) -> Result<Directive> {
        let all = self.list(kind)?;
        let found = all.iter().find(|directive| fold(&directive.name) == fold(name)).cloned();
        found.ok_or_else(|| unknown_name(&kind.to_string(), name, all.iter().map(|it| &*it.name)))
    }

    /// The content of the directive `name`, which is recorded as used.
    ///
    /// `none` is empty, so that a flag or a recipe can cancel what a weaker layer chose.
    pub fn take(&mut self, kind: Kind, name: &str) -> Result<Content> {
        if name.eq_ignore_ascii_case("none") {
            return Ok(Content::default());
        }
        let directive = self.find(kind, name)?;
        let source = directive.source();
        self.digests.insert(source.clone(), digest(self.root, &source)?);
        self.content(&directive)
    }

    pub fn content(&self, directive: &Directive) -> Result<Content> {
        let content = match &directive.content {
            Some(content) => content.clone(),
            None => {
                let text = self.read(&directive.source())?;
                Content { text: without_front_matter(&text).trim().into(), overlays: Vec::new() }
            }
        };
        let Some(place) = &directive.place else { return Ok(content) };
        if content.text.is_empty() && content.overlays.is_empty() {
            let Directive { kind, name, .. } = directive;
            let error = place.error(format!("the {kind} `{name}` is empty"));
            return Err(error.hint("write its instructions there, or remove it"));
        }
        if directive.kind == Kind::Template {
            check_template(&directive.name, &content.text)
                .map_err(|error| place.locate(super::refusal(error)))?;
        }
        Ok(content)
    }

    /// The project's replacements for the built-in templates.
    pub fn templates(&mut self) -> Result<Overrides> {
        self.digests.insert(BUILT_IN_TEMPLATES.into(), digest(self.root, BUILT_IN_TEMPLATES)?);
        let own = self.own(Kind::Template)?.into_iter();
        own.map(|it| Ok((it.name.clone(), self.take(Kind::Template, &it.name)?.text))).collect()
    }

    /// The text of a file that joins the system prompt, which is recorded as used.
    pub fn take_file(&mut self, path: &Path) -> Result<String> {
        let text = files::read_text(path)?;
        let full = std::path::absolute(path).unwrap_or_else(|_| path.into());
        self.digests.insert(relative(self.root, &full), sha256(text.as_bytes()));
        match without_front_matter(&text).trim() {
            "" => Err(Error::usage(format!("{} is empty", path.display()))
                .hint("save the file, or leave it out")),
            text => Ok(text.into()),
        }
    }

    fn read(&self, path: &str) -> Result<String> {
        files::read_text(&self.root.join(path))
    }

    /// The name and the project path of each file in `folder` that has one of the endings.
    fn files_in(&self, folder: &str, endings: &[&str]) -> Vec<(String, String)> {
        let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
        let mut found: Vec<_> = entries
            .filter_map(|entry| {
                let file =
                    entry.file_name().into_string().ok().filter(|it| !it.starts_with('.'))?;
                let ending = endings.iter().find(|it| file.to_ascii_lowercase().ends_with(*it))?;
                Some((file[..file.len() - ending.len()].to_owned(), format!("{folder}/{file}")))
            })
            .collect();
        found.sort();
        found
    }
}

impl Directive {
    /// The file's path in the project, or a name such as `built-in:base/pop`.
    pub fn source(&self) -> String {
        match &self.place {
            Some(place) => place.source.to_string(),
            None => format!("built-in:{}/{}", self.kind, self.name),
        }
    }
}

/// Where the files of a kind live, as `directives/FOLDER/[PREFIX]NAME.ENDING`.
pub(super) struct Layout {
    pub folder: &'static str,
    prefix: &'static str,
    pub endings: &'static [&'static str],
}

impl Kind {
    pub(super) fn layout(self) -> Option<Layout> {
        let (folder, prefix, endings): (_, _, &[_]) = match self {
            Self::Base => ("base", "", &[".md", ".txt"]),
            Self::Overlay => ("style", "", &[".md", ".txt"]),
            Self::Role => ("roles", "role.", &[".md", ".txt"]),
            Self::Prompt => ("prompt", "prompt.", &[".json.md", ".md"]),
            Self::Template => ("prompt", "", &[".j2"]),
            Self::Profile => return None,
        };
        Some(Layout { folder, prefix, endings })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no kind is skipped").get_name())
    }
}

/// The digest that a source has today.
pub(crate) fn digest(root: &Path, source: &str) -> Result<String> {
    let text = match source.strip_prefix("built-in:") {
        None => files::read_text(&root.join(source))?,
        Some("templates") => {
            xsarena_authoring::Directive::all(DirectiveKind::Template).map(|it| it.text).collect()
        }
        Some(name) => {
            let kind = name.split_once('/').and_then(|(kind, _)| Kind::from_str(kind, false).ok());
            let found = kind.into_iter().flat_map(built_in).find(|it| it.source() == source);
            let Content { text, overlays } = found
                .and_then(|directive| directive.content)
                .ok_or_else(|| Error::usage(format!("this release has no {source}")))?;
            text + &overlays.join(",")
        }
    };
    Ok(sha256(text.as_bytes()))
}

pub(crate) fn without_front_matter(text: &str) -> &str {
    let front_matter = text.starts_with(['-', '+']).then(|| Document::parse(text).front_matter);
    &text[front_matter.flatten().map_or(0, |range| range.end)..]
}

/// With forward slashes, so that a record made on one system is read on another.
pub(crate) fn relative(root: &Path, path: &Path) -> String {
    let inside: PathBuf = path.strip_prefix(root).unwrap_or(path).components().collect();
    inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn built_in(kind: Kind) -> Vec<Directive> {
    let directive = |name: &str, summary, text: &str, overlays: &[&str]| {
        let overlays = overlays.iter().map(|&overlay| overlay.into()).collect();
        let content = Some(Content { text: text.into(), overlays });
        Directive { kind, name: name.into(), place: None, summary: Some(summary), content }
    };
    let compiled = match kind {
        Kind::Base => DirectiveKind::Base,
        Kind::Overlay => DirectiveKind::Overlay,
        Kind::Role => DirectiveKind::Role,
        Kind::Template => DirectiveKind::Template,
        Kind::Prompt => return Vec::new(),
        Kind::Profile => {
            return PROFILES
                .iter()
                .map(|it| directive(it.name, it.summary, it.extra, it.overlays))
                .collect();
        }
    };
    let all = xsarena_authoring::Directive::all(compiled);
    all.map(|it| directive(it.name, it.summary, it.text, &[])).collect()
}
