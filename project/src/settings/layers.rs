//! Settings from every source, and which of them wins.

use std::{fs, io, path::Path};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{
    document::{self, Field, Node, Place, Shape, fold},
    findings::Findings,
    keys::{self, KEYS, Key},
    kind::ValueKind,
    original,
};
use crate::{
    error::{Error, Result},
    files,
    layout::{CONFIG_FILE, PROJECT_FILE, SESSION_FILE},
    options::ProjectOptions,
};

pub(super) const SESSION_VERSION: u32 = 1;

/// Weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layer {
    Default,
    Config,
    Session,
    Variable,
    Recipe,
    Flag,
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Entry {
    pub key: &'static Key,
    pub path: keys::Path,
    pub value: Value,
    pub layer: Layer,
    pub place: Place,
}

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// Weakest first.
    entries: Vec<Entry>,
}

impl Settings {
    pub(crate) fn load(root: &Path, options: &ProjectOptions) -> (Self, Findings) {
        let mut settings = Self::defaults();
        let mut findings = Findings::default();
        let sources = [
            (CONFIG_FILE, Layer::Config),
            (PROJECT_FILE, Layer::Config),
            (SESSION_FILE, Layer::Session),
        ];
        for (name, layer) in sources {
            match read_optional(root, name) {
                Ok(Some(text)) => settings.add_file(layer, name, &text, &mut findings),
                Ok(None) => {}
                Err(error) => findings.errors.push(error),
            }
        }
        let flags = [
            ("backend", options.backend.clone()),
            ("model", options.model.clone()),
            ("base_url", options.base_url.clone()),
            ("slots", options.slots.map(|slots| slots.to_string())),
            ("nats", options.nats.clone()),
        ];
        for (key, flag) in flags {
            let name = format!("XSARENA_{}", key.to_uppercase());
            if let Ok(text) = std::env::var(&name) {
                let node = Node::text(text, Place::named(&name));
                findings.errors.extend(settings.set(Layer::Variable, key, &node).err());
            }
            let name = format!("--{}", key.replace('_', "-"));
            findings.errors.extend(settings.set_flag(key, &name, flag).err());
        }
        (settings, findings)
    }

    pub(crate) fn defaults() -> Self {
        let mut settings = Self::default();
        let place = Place::named("default");
        for key in KEYS {
            if let Some(text) = key.default {
                let path = key.name.split('.').map(String::from).collect();
                let added =
                    settings.add(Layer::Default, key, path, &Node::text(text, place.clone()));
                added.expect("defaults are valid");
            }
        }
        settings
    }

    pub(crate) fn add_file(
        &mut self,
        layer: Layer,
        name: &str,
        text: &str,
        findings: &mut Findings,
    ) {
        let walked = document::parse(text, name).and_then(|root| {
            self.add_section(layer, &[], &root, layer == Layer::Session, findings)
        });
        findings.errors.extend(walked.err());
    }

    /// Gives the key `name` a value in `layer`, unless `node` is blank.
    pub(crate) fn set(&mut self, layer: Layer, name: &str, node: &Node) -> Result<()> {
        let (key, path) = keys::find(&keys::split(name)).expect("callers name known keys");
        self.add(layer, key, path, node)
    }

    pub(crate) fn set_flag(
        &mut self,
        name: &str,
        flag: &str,
        value: Option<impl ToString>,
    ) -> Result<()> {
        let Some(value) = value else { return Ok(()) };
        let node = Node::text(value.to_string(), Place::named(flag));
        self.set(Layer::Flag, name, &node).map_err(|error| match error.hint {
            Some(_) => error,
            None => error.hint(format!("correct {flag}, or leave it out")),
        })
    }

    /// The value in force. `T` must suit the key's kind.
    pub(crate) fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.entry(name).map(Entry::get)
    }

    /// The value of a key that has a default.
    pub(crate) fn value<T: DeserializeOwned>(&self, name: &str) -> T {
        self.get(name).expect("the key has a default")
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name) == Some(true)
    }

    /// The strongest entry for a key.
    pub(crate) fn entry(&self, name: &str) -> Option<&Entry> {
        self.entry_up_to(Layer::Flag, name)
    }

    /// The strongest entry for a key, leaving out the layers above `layer`.
    pub(crate) fn entry_up_to(&self, layer: Layer, name: &str) -> Option<&Entry> {
        debug_assert!(KEYS.iter().any(|key| key.name == name), "`{name}` is not a setting");
        self.entries.iter().rfind(|entry| entry.layer <= layer && entry.key.name == name)
    }

    /// The entry for `name`, unless a stronger layer set `coarser`, which says the same roughly.
    pub(crate) fn entry_unless(&self, name: &str, coarser: &str) -> Option<&Entry> {
        self.entry(name)
            .filter(|entry| self.entry(coarser).is_none_or(|it| it.layer <= entry.layer))
    }

    /// Without the layers above `layer`.
    pub(crate) fn up_to(&self, layer: Layer) -> Self {
        Self {
            entries: self.entries.iter().filter(|entry| entry.layer <= layer).cloned().collect(),
        }
    }

    /// Every key of a section such as `bridge`, read into a type whose fields have their names.
    pub fn section<T: DeserializeOwned>(&self, name: &str) -> T {
        let inside = self.entries.iter().filter(|entry| entry.path[0] == name);
        let section = nest(inside).remove(name).unwrap_or_else(|| Map::new().into());
        serde_json::from_value(section).expect("the type suits the section's keys")
    }

    /// The strongest entry of each key, in the order of [`KEYS`].
    pub fn in_force(&self) -> Vec<&Entry> {
        let mut seen = std::collections::HashSet::new();
        let mut entries: Vec<_> =
            self.entries.iter().rev().filter(|entry| seen.insert(&entry.path)).collect();
        entries.sort_by_cached_key(|entry| {
            let section =
                KEYS.iter().position(|key| key.name.split('.').next() == Some(&entry.path[0]));
            let owner = entry.key.name.contains("*.").then(|| entry.path[1].clone());
            (section, owner, KEYS.iter().position(|key| key.name == entry.key.name))
        });
        entries
    }

    /// The settings as nested JSON, with no secret in it.
    pub(crate) fn snapshot(&self) -> Map<String, Value> {
        let public = self.entries.iter().filter(|entry| entry.key.kind != ValueKind::Secret);
        let masked: Vec<_> =
            public.map(|entry| Entry { value: entry.masked(), ..entry.clone() }).collect();
        nest(masked.iter())
    }

    fn add_section(
        &mut self,
        layer: Layer,
        section: &[String],
        node: &Node,
        is_state: bool,
        findings: &mut Findings,
    ) -> Result<()> {
        let what =
            if section.is_empty() { "the file".into() } else { format!("`{}`", section.join(".")) };
        for field in node.fields(&what)? {
            let added = self.add_field(layer, section, field, is_state, findings);
            findings.errors.extend(added.err());
        }
        Ok(())
    }

    /// `is_state` says that the keys are those of the original's session state.
    fn add_field(
        &mut self,
        layer: Layer,
        section: &[String],
        Field { name, place, node }: &Field,
        is_state: bool,
        findings: &mut Findings,
    ) -> Result<()> {
        let path = keys::child(section, name);
        let is_map = matches!(node.shape, Shape::Map(_));
        if section.is_empty() && fold(name) == "settings" {
            // In the session state it is the original's stale copy of the config's section.
            if layer == Layer::Config {
                self.add_section(layer, &[], node, true, findings)?;
            }
        } else if layer == Layer::Session && path == ["version"] {
            let known = ValueKind::Whole(1, SESSION_VERSION.into()).read(name, node);
            known.map_err(|_| {
                place.error("a later release wrote this file").hint("upgrade XSArena")
            })?;
        } else if is_map && keys::is_section(&path) {
            self.add_section(layer, &path, node, false, findings)?;
        } else if let Some(warning) = original::idle_value(&path.join("."), node) {
            findings.warnings.push(warning);
            // The key may be written under an alias, and is retired by its proper name.
            let proper = keys::find(&path).map_or(path, |(_, proper)| proper);
            findings.unknown.push((proper, place.clone()));
        } else if let Some((key, path)) = keys::find(&path) {
            if key.is_provider_key() && !node.is_unset() {
                findings.warnings.push(format!(
                    "{place}: a key in a file is easily shared by mistake; keep it in a variable"
                ));
            }
            self.add(layer, key, path, node)?;
        } else if keys::is_section(&path) {
            node.fields(&format!("`{}`", path.join(".")))?;
        } else if !(is_state && original::is_bookkeeping(name)) {
            let advice =
                keys::nearest_key(&path).map(|nearest| format!("; did you mean `{nearest}`?"));
            findings.warnings.push(format!(
                "{place}: `{}` is not a setting and has no effect{}",
                path.join("."),
                advice.unwrap_or_default()
            ));
            findings.unknown.push((path, place.clone()));
        }
        Ok(())
    }

    fn add(
        &mut self,
        layer: Layer,
        key: &'static Key,
        path: keys::Path,
        node: &Node,
    ) -> Result<()> {
        let Some(value) = key.kind.read(&path.join("."), node)? else { return Ok(()) };
        let is_model = key.name.ends_with("model");
        if is_model && value.as_str().is_some_and(|model| model.eq_ignore_ascii_case("default")) {
            return Ok(());
        }
        if key.name.ends_with("api_key_env") && !value.as_str().is_some_and(is_variable_name) {
            // What stands here instead is most likely the key itself, so it is not shown.
            return Err(node
                .place
                .error("`api_key_env` must be the name of a variable, such as MY_API_KEY"));
        }
        let after_weaker = self.entries.partition_point(|entry| entry.layer <= layer);
        self.entries
            .insert(after_weaker, Entry { key, path, value, layer, place: node.place.clone() });
        Ok(())
    }
}

impl Entry {
    pub(crate) fn get<T: DeserializeOwned>(&self) -> T {
        T::deserialize(&self.value).expect("the type suits the key's kind")
    }

    /// Says in `error` which file or variable gave this value. A flag is plain to see.
    pub(crate) fn locate(&self, error: Error) -> Error {
        let was_typed = self.place.line.is_none() && self.layer != Layer::Variable;
        if was_typed { error } else { self.place.locate(error) }
    }

    pub fn name(&self) -> String {
        self.path.join(".")
    }

    /// The value with any secret hidden, a password in an address included.
    pub fn masked(&self) -> Value {
        match &self.value {
            _ if self.key.kind == ValueKind::Secret => "********".into(),
            Value::String(text) if self.key.kind == ValueKind::Url || self.key.name == "nats" => {
                without_credentials(text).into()
            }
            value => value.clone(),
        }
    }
}

/// The text of a settings file, or `None` where the project has none.
pub(crate) fn read_optional(root: &Path, name: &str) -> Result<Option<String>> {
    let path = root.join(name);
    match fs::metadata(&path).map_err(|error| error.kind()) {
        Err(io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        _ => files::read_text(&path).map(Some),
    }
}

fn is_variable_name(name: &str) -> bool {
    name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_')
}

/// Hides everything between a scheme and the last `@`, and any query.
fn without_credentials(addresses: &str) -> String {
    let (scheme, rest) = addresses.split_at(addresses.find("://").map_or(0, |at| at + 3));
    let rest = rest.rsplit_once('@').map_or(rest.into(), |(_, host)| format!("****@{host}"));
    let rest = rest.split_once('?').map_or(rest.clone(), |(path, _)| format!("{path}?****"));
    format!("{scheme}{rest}")
}

/// Later entries replace earlier ones.
fn nest<'a>(entries: impl Iterator<Item = &'a Entry>) -> Map<String, Value> {
    let mut root = Map::new();
    for entry in entries {
        let (name, sections) = entry.path.split_last().expect("a path has a name");
        let section = sections.iter().try_fold(&mut root, |map, section| {
            map.entry(section).or_insert_with(|| Map::new().into()).as_object_mut()
        });
        if let Some(section) = section {
            section.insert(name.clone(), entry.value.clone());
        }
    }
    root
}

#[cfg(test)]
pub(crate) mod tests {
    use serde_json::json;

    use super::*;

    /// Settings from YAML for each layer, which must be free of errors.
    pub(crate) fn settings(layers: &[(Layer, &str)]) -> Settings {
        let (mut settings, mut findings) = (Settings::defaults(), Findings::default());
        for &(layer, text) in layers {
            settings.add_file(layer, "test.yml", text, &mut findings);
        }
        assert!(findings.errors.is_empty(), "{:?}", findings.errors);
        settings
    }

    fn findings(layer: Layer, name: &str, text: &str) -> (Settings, Findings) {
        let (mut settings, mut findings) = (Settings::defaults(), Findings::default());
        settings.add_file(layer, name, text, &mut findings);
        (settings, findings)
    }

    #[test]
    fn the_stronger_layer_wins_whatever_the_order_of_loading() {
        let settings = settings(&[(Layer::Flag, "slots: 3"), (Layer::Recipe, "slots: 2")]);
        assert_eq!(settings.get("slots"), Some(3));
    }

    #[test]
    fn a_wrong_key_or_value_spoils_only_itself() {
        let text = "Max-Retries: '7'\nslots: many\nmodle: x\nbridge:\n  max_chanels: 3\n";
        let (settings, found) = findings(Layer::Config, "c.yml", text);
        assert_eq!(settings.get("max_retries"), Some(7));
        assert!(found.errors[0].message.starts_with("c.yml:2: `slots` must be a whole number"));
        assert!(found.warnings[0].ends_with("did you mean `model`?"));
        assert!(found.warnings[1].starts_with("c.yml:5: `bridge.max_chanels`"));
        assert!(found.warnings[1].ends_with("`bridge.max_channels`?"));
    }

    #[test]
    fn null_is_a_backend_in_yaml_and_no_value_in_json() {
        let (yaml, _) = findings(Layer::Config, "c.yml", "backend: null\nmodel: null");
        assert_eq!(
            (yaml.get("backend"), yaml.get::<String>("model")),
            (Some("null".to_owned()), None)
        );
        let state = r#"{"backend": null, "model": "default", "history": [{"a": "\ud83d\ude00"}]}"#;
        let (json, found) = findings(Layer::Session, "s.json", state);
        assert!(json.entry("backend").is_none() && json.entry("model").is_none());
        assert!(found.errors.is_empty() && found.warnings.is_empty(), "{found:?}");
    }

    #[test]
    fn a_snapshot_holds_no_secret() {
        let text = "api_key: hush1\nbase_url: https://me:hush2@host/v1?key=hush3\n\
                    nats: nats://hush4@a,nats://me:hush5@b\nbridge: {pairing_token: hush6}\n\
                    backends: {gpt-4.1: {api_key: hush7, model: m}}";
        let snapshot = Value::from(settings(&[(Layer::Config, text)]).snapshot());
        assert!(!snapshot.to_string().contains("hush"), "{snapshot}");
        assert_eq!(snapshot["backends"], json!({"gpt-4.1": {"model": "m"}}));
    }
}
