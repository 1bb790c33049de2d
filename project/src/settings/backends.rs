//! Which backends the settings choose, and how to reach them.

mod named;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, time::Duration};

use xsarena_protocol::{BackendKind, BackendLimits, Choice};
use xsarena_worker::{ApiKey, BackendConfig, BackendSetup};

use self::named::{Kind, Named};
use super::{
    layers::{Entry, Layer, Settings},
    original,
};
use crate::{
    error::{Error, Result},
    files,
    layout::CONFIG_FILE,
    text::unknown_name,
};

const BUILT_IN: [(&str, Kind); 6] = [
    ("openrouter", Kind::Openrouter),
    ("openai", Kind::Openai),
    ("anthropic", Kind::Anthropic),
    ("gemini", Kind::Gemini),
    ("bridge", Kind::Bridge),
    ("null", Kind::Null),
];
const STAGE_KEYS: [&str; 2] = ["plan_with", "review_with"];
/// The original saves its bridge's address as `base_url`, whichever backend is in use.
const ORIGINAL_BASE_URL: &str = "http://127.0.0.1:5102/v1";

pub(crate) struct Backends<'a> {
    settings: &'a Settings,
    /// The route of a stored job, which ranks between the session state and the variables.
    stored: &'a [Choice],
    variable: fn(&str) -> Option<String>,
    named: BTreeMap<String, Named>,
    /// The `concurrency` section.
    caps: BTreeMap<String, u32>,
    /// Whether a backend that lacks its key is an error.
    pub needs_keys: bool,
}

impl<'a> Backends<'a> {
    pub fn new(settings: &'a Settings, stored: &'a [Choice]) -> Self {
        let variable = |name: &str| std::env::var(name).ok().filter(|key| !key.trim().is_empty());
        let named = settings.section("backends");
        let caps = settings.section("concurrency");
        Self { settings, stored, variable, named, caps, needs_keys: true }
    }

    /// The chosen backend and its fallbacks, with their keys.
    pub fn chosen(&self) -> Result<Vec<BackendSetup>> {
        self.selection().iter().map(|choice| self.build(choice)).collect()
    }

    /// The backends that the setting `key` names for a stage. It yields to a `backend` from a stronger
    /// layer, so that `--backend null` spends nothing.
    pub fn named_for_stage(&self, key: &str) -> Vec<String> {
        self.settings
            .entry_unless(key, "backend")
            .into_iter()
            .flat_map(|it| self.listed(it))
            .collect()
    }

    /// How a stage that names this backend reaches it.
    pub fn stage_choice(&self, name: &str) -> Choice {
        let selection = self.selection();
        if let Some(chosen) = selection.iter().find(|it| it.backend.as_deref() == Some(name)) {
            return chosen.clone();
        }
        let mut choice = Choice { backend: Some(name.into()), ..Choice::default() };
        // The plain `openai` needs an address, and may have the one that no chosen backend takes.
        if let Some(base_url) = self.settings.entry("base_url")
            && name == "openai"
            && selection.iter().all(|chosen| chosen.address.is_none())
            && self.takes(&choice, base_url)
        {
            choice.address = Some(base_url.get());
        }
        choice
    }

    /// The chosen backends, then every named one that can be built.
    pub fn all(&self, warn: impl Fn(String)) -> Result<Vec<BackendSetup>> {
        let is_chosen = self.selection().iter().any(|choice| choice.backend.is_some());
        let mut all = match self.chosen() {
            Err(_) if !is_chosen && !self.named.is_empty() => Vec::new(),
            chosen => chosen?,
        };
        let mut unbuilt = Vec::new();
        for (name, built) in self.each_named() {
            match built {
                _ if all.iter().any(|backend| backend.name == name) => {}
                Ok(backend) => all.push(backend),
                Err(error) => unbuilt.push((name, error)),
            }
        }
        if all.is_empty() {
            return Err(unbuilt.swap_remove(0).1);
        }
        for (name, error) in unbuilt {
            warn(format!("leaving out the backend `{name}`: {error}"));
        }
        Ok(all)
    }

    pub fn each_named(&self) -> impl Iterator<Item = (&str, Result<BackendSetup>)> {
        let choice = |name: &String| Choice { backend: Some(name.clone()), ..Choice::default() };
        self.named.keys().map(move |name| (name.as_str(), self.build(&choice(name))))
    }

    /// The selection as a route. Names are not checked: a cluster's workers have their own.
    pub fn route(&self) -> Vec<Choice> {
        let normalised = |base_url: String| {
            let mut backend = BackendConfig::new("", BackendKind::Openai);
            backend.base_url = Some(base_url);
            backend.address()
        };
        let chosen = self.selection().into_iter().filter(|choice| *choice != Choice::default());
        chosen.map(|choice| Choice { address: choice.address.map(normalised), ..choice }).collect()
    }

    /// Refuses a chosen name that this project does not know, with no need for a key.
    pub fn check_names(&self) -> Result<()> {
        let chosen = self.selection().into_iter().flat_map(|choice| choice.backend);
        let mut names = chosen.chain(STAGE_KEYS.iter().flat_map(|key| self.named_for_stage(key)));
        names.find(|name| self.kind(name).is_none()).map_or(Ok(()), |name| Err(self.unknown(&name)))
    }

    /// A warning for a model that names no backend, and that a stronger layer's backend drops.
    pub fn dropped_model(&self) -> Option<String> {
        let (model, backend) = (self.settings.entry("model")?, self.settings.entry("backend")?);
        self.meant_for(model, &Choice::default()).is_none().then(|| {
            let (model, backend) = (&model.place, &backend.place);
            format!("{model}: the model is not used, since {backend} chooses the backend; name the model there too")
        })
    }

    pub fn limits(&self) -> BTreeMap<String, BackendLimits> {
        let capped =
            self.caps.keys().filter(|name| *name != "total").map(|name| self.proper_name(name));
        let all = capped
            .chain(self.named.keys().cloned())
            .map(|name| (name.clone(), self.limits_of(&name)));
        all.filter(|(_, limits)| *limits != BackendLimits::default()).collect()
    }

    /// The `timeout` that jobs carry. The config's general one yields to a backend's own.
    pub fn job_timeout(&self) -> Option<u32> {
        let entry = self.settings.entry("timeout")?;
        let yields = self.named.values().any(|named| named.timeout.is_some());
        (entry.layer > Layer::Config || !yields).then(|| entry.get())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let built_in = BUILT_IN.iter().map(|(name, _)| *name);
        built_in
            .filter(|name| !self.named.contains_key(*name))
            .chain(self.named.keys().map(String::as_str))
    }

    /// Never empty. Each `address` is a base URL as the user gave it.
    fn selection(&self) -> Vec<Choice> {
        let backend = self.settings.entry("backend");
        let overruled = backend.is_some_and(|entry| entry.layer >= Layer::Variable);
        let is_stored = !overruled && self.stored.iter().any(|choice| choice.backend.is_some());
        let mut choices = match backend {
            _ if is_stored => self.stored.to_vec(),
            Some(entry) => self
                .listed(entry)
                .map(|name| Choice { backend: Some(name), ..Choice::default() })
                .collect(),
            None => vec![Choice::default()],
        };
        if let Some(stored) = self.stored.first().filter(|_| !overruled) {
            choices[0].model.clone_from(&stored.model);
            choices[0].address.clone_from(&stored.address);
        }
        let outranks_stored = |entry: &Entry, stored: &Option<String>| {
            entry.layer >= Layer::Variable || (!is_stored && stored.is_none())
        };

        if let Some(model) = self.settings.entry("model")
            && outranks_stored(model, &choices[0].model)
            && (is_stored || self.meant_for(model, &choices[0]) == Some(true))
        {
            choices[0].model = Some(model.get());
        }

        // Of a list, the plain `openai` is the one that needs an address.
        let plain = choices.iter().position(|choice| choice.backend.as_deref() == Some("openai"));
        let choice = &mut choices[plain.unwrap_or(0)];
        if let Some(base_url) = self.settings.entry("base_url")
            && outranks_stored(base_url, &choice.address)
            && self.takes(choice, base_url)
        {
            choice.address = Some(base_url.get());
        }
        choices
    }

    /// Whether `entry` was set for this backend. `None`: when it was set, no backend was chosen.
    fn meant_for(&self, entry: &Entry, choice: &Choice) -> Option<bool> {
        if self.settings.entry("backend").is_none_or(|backend| backend.layer <= entry.layer) {
            return Some(true);
        }
        let then = self.settings.entry_up_to(entry.layer, "backend")?;
        Some(self.listed(then).next() == choice.backend)
    }

    fn takes(&self, choice: &Choice, base_url: &Entry) -> bool {
        let name = choice.backend.as_deref().unwrap_or_default();
        let has_own = self.named.get(name).is_some_and(|named| named.base_url.is_some());
        let from_file = base_url.layer <= Layer::Session;
        match self.kind(name) {
            Some(Kind::Null | Kind::Bridge) => false,
            _ if from_file && has_own => false,
            Some(Kind::Openai) => self.meant_for(base_url, choice).unwrap_or(!has_own),
            _ if from_file && base_url.value == ORIGINAL_BASE_URL => false,
            // A provider's key goes to an address in a file only where that file says so.
            _ if from_file && choice.backend.is_none() => false,
            _ => self.meant_for(base_url, choice).unwrap_or(!from_file),
        }
    }

    fn listed(&self, backend: &Entry) -> impl Iterator<Item = String> + use<> {
        let mut names = Vec::new();
        for name in backend.get::<String>().split(',').map(|name| self.proper_name(name)) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names.into_iter()
    }

    fn limits_of(&self, name: &str) -> BackendLimits {
        let named = self.named.get(name);
        let caps = self.caps.iter().filter(|(capped, _)| capped.eq_ignore_ascii_case(name));
        BackendLimits {
            concurrency: caps.map(|(_, &cap)| cap).chain(named.and_then(|it| it.concurrency)).min(),
            requests_per_minute: named.and_then(|named| named.requests_per_minute),
        }
    }

    fn proper_name(&self, name: &str) -> String {
        // A cluster's workers may have any name of their own.
        let is_local = self.settings.entry("nats").is_none();
        match self.names().find(|known| known.eq_ignore_ascii_case(name)) {
            Some(known) => known.into(),
            None if is_local && original::is_bridge(name) => "bridge".into(),
            None => name.into(),
        }
    }

    fn kind(&self, name: &str) -> Option<Kind> {
        let named = self.named.get(name);
        let built_in = BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, kind)| *kind);
        let by_address = named.and_then(|named| named.base_url.as_ref()).map(|_| Kind::Openai);
        // These names were free for any server in the first release, which knew only OpenAI's API.
        let is_newer = matches!(built_in, Some(Kind::Anthropic | Kind::Gemini));
        let has_own_key = named.is_some_and(|it| it.api_key_env.is_some() || it.api_key.is_some());
        let built_in = built_in.filter(|_| !(is_newer && has_own_key && by_address.is_some()));
        named.and_then(|named| named.kind).or(built_in).or(by_address)
    }

    pub fn build(&self, choice: &Choice) -> Result<BackendSetup> {
        let name = match &choice.backend {
            Some(name) => name,
            None if self.secret("OPENROUTER_API_KEY")?.is_some() => "openrouter",
            None => return Err(self.none_chosen()),
        };
        let kind = self.kind(name).ok_or_else(|| self.unknown(name))?;
        let named = self.named.get(name).cloned().unwrap_or_default();
        let mut backend = BackendConfig::new(name, BackendKind::Null);
        backend.base_url = choice.address.clone().or(named.base_url.clone());
        backend.model = choice.model.clone().or(named.model.clone());
        backend.api_key = self.key(&backend, kind, &named)?.map(ApiKey::new);
        backend.limits = self.limits_of(name);
        backend.timeout = named.timeout.or(self.settings.get("timeout")).map(Duration::from_secs);
        named.complete(kind, backend)
    }

    fn key(&self, backend: &BackendConfig, kind: Kind, named: &Named) -> Result<Option<String>> {
        let BackendConfig { name, base_url, .. } = backend;
        let usual = match kind {
            Kind::Null | Kind::Bridge => return Ok(None),
            Kind::Anthropic => Some("ANTHROPIC_API_KEY"),
            Kind::Gemini => Some("GEMINI_API_KEY"),
            Kind::Openrouter => Some("OPENROUTER_API_KEY"),
            // OpenAI's key is not for a server that the user has given a name of its own.
            Kind::Openai if name != "openai" && base_url.is_some() => None,
            Kind::Openai => Some("OPENAI_API_KEY"),
        };
        let variable = named.api_key_env.as_deref().or(usual);
        let in_config = self.settings.entry("api_key").filter(|key| {
            let owner =
                self.settings.entry_up_to(key.layer, "backend").or(self.settings.entry("backend"));
            owner.is_some_and(|owner| self.listed(owner).next().as_ref() == Some(name))
        });
        let in_variable = variable.map(|name| self.secret(name)).transpose()?.flatten();
        let key = in_variable.or(named.api_key.clone()).or(in_config.map(Entry::get));
        let optional = kind == Kind::Openai && base_url.is_some() && named.api_key_env.is_none();
        match variable {
            Some(variable) if key.is_none() && !optional && self.needs_keys => {
                let other = match kind {
                    Kind::Openai if base_url.is_none() => {
                        "pass --base-url for a server of your own"
                    }
                    _ => "try --backend null, which simulates a model offline",
                };
                Err(Error::usage(format!(
                    "the backend `{name}` needs a key, and {variable} is not set"
                ))
                .hint(format!("set {variable}, or {other}")))
            }
            _ => Ok(key),
        }
    }

    /// The variable `name`, or the file that `<name>_FILE` names, as Docker and systemd give secrets.
    fn secret(&self, name: &str) -> Result<Option<String>> {
        let (value, path) = ((self.variable)(name), (self.variable)(&format!("{name}_FILE")));
        let (None, Some(path)) = (&value, path) else { return Ok(value) };
        // The path is not shown, in case it is the key itself.
        let key = files::read_text(path.as_ref()).map_err(|_| {
            Error::usage(format!("cannot read the file that {name}_FILE names"))
                .hint("check its path and its permissions")
        })?;
        Ok(Some(key).filter(|key| !key.trim().is_empty()))
    }

    fn none_chosen(&self) -> Error {
        let names = self.names().collect::<Vec<_>>().join(", ");
        Error::usage(format!("no backend is chosen; the choices are {names}")).hint(
            "set OPENROUTER_API_KEY, pass --backend openai --base-url URL for a server of your \
             own, or pass --backend null to simulate a model offline",
        )
    }

    fn unknown(&self, name: &str) -> Error {
        if self.named.contains_key(name) {
            return Error::usage(format!(
                "the backend `{name}` has neither a `kind` nor a `base_url`"
            ))
            .hint(format!("add one under `backends.{name}` in {CONFIG_FILE}"));
        }
        let error = unknown_name("backend", name, self.names());
        let keys = ["backend"].into_iter().chain(STAGE_KEYS);
        let mut entries = keys.filter_map(|key| self.settings.entry(key));
        match entries.find(|entry| self.listed(entry).any(|listed| listed == name)) {
            Some(entry) if self.stored.is_empty() => entry.locate(error),
            _ => error,
        }
    }
}
