//! What a server says of its models at `/models`.

use serde_json::Value;
use xsarena_protocol::{Offer, Prices};

/// A longer list is advertised as "any model", to keep heartbeats small.
const MOST_ADVERTISED: usize = 64;
const MOST_NAMED: usize = 20;

/// Empty when the server has no list.
#[derive(Debug, Default)]
pub(super) struct Catalog(Vec<Model>);

#[derive(Debug)]
pub(super) struct Model {
    pub id: String,
    aliases: Vec<String>,
    pub window: Option<u32>,
    pub prices: Option<Prices>,
}

impl Catalog {
    pub fn parse(body: &[u8]) -> Self {
        let list: Value = serde_json::from_slice(body).unwrap_or_default();
        let entries = list.get("data").unwrap_or(&list).as_array();
        Self(entries.into_iter().flatten().filter_map(Model::parse).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn find(&self, name: &str) -> Option<&Model> {
        let named = |name| self.0.iter().find(|model| model.names().any(|known| known == name));
        // OpenRouter lists a model once, and takes routing suffixes on its name.
        let routed = [":nitro", ":floor", ":online", ":exacto"];
        named(name).or_else(|| named(routed.iter().find_map(|suffix| name.strip_suffix(suffix))?))
    }

    /// Fills in what the settings left open.
    pub fn complete(&self, mut offer: Offer) -> Offer {
        if let (None, [only]) = (&offer.model, &self.0[..]) {
            offer.model = Some(only.id.clone());
        }
        if let Some(model) = offer.model.as_deref().and_then(|name| self.find(name)) {
            offer.window = offer.window.or(model.window);
            offer.prices = offer.prices.or(model.prices);
        }
        if (1..=MOST_ADVERTISED).contains(&self.0.len()) {
            let names = self.0.iter().flat_map(Model::names).chain(offer.model.as_deref());
            offer.models = names.map(String::from).collect();
            offer.models.sort();
            offer.models.dedup();
        }
        offer
    }

    /// The models' names for a message, those most like `wanted` first.
    pub fn names(&self, wanted: Option<&str>) -> String {
        let mut names: Vec<&str> = self.0.iter().map(|model| model.id.as_str()).collect();
        if let Some(wanted) = wanted {
            let likeness = |name: &str| strsim::sorensen_dice(wanted, name);
            names.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        }
        match names.split_at_checked(MOST_NAMED) {
            Some((first, rest @ [_, ..])) => {
                format!("{} and {} more", first.join(", "), rest.len())
            }
            _ => names.join(", "),
        }
    }
}

impl Model {
    fn parse(entry: &Value) -> Option<Self> {
        let windows = ["/context_length", "/max_model_len", "/meta/n_ctx", "/context_window"];
        let window = windows.iter().find_map(|path| entry.pointer(path)?.as_u64());
        // A router's price is listed as -1, since it depends on the model that it picks.
        let per_million = |side: &str| {
            let per_token: f64 = entry["pricing"][side].as_str()?.parse().ok()?;
            (per_token.is_finite() && per_token >= 0.0).then_some(per_token * 1e6)
        };
        let aliases = entry["aliases"].as_array().into_iter().flatten();
        Some(Self {
            id: entry["id"].as_str()?.into(),
            aliases: aliases.filter_map(Value::as_str).map(String::from).collect(),
            window: window.and_then(|tokens| tokens.try_into().ok()).filter(|&tokens| tokens > 0),
            prices: per_million("prompt")
                .zip(per_million("completion"))
                .map(|(input, output)| Prices { input, output }),
        })
    }

    /// Ollama lists `name:latest` and Gemini `models/name`; both answer to the bare name.
    fn names(&self) -> impl Iterator<Item = &str> {
        let bare = self.id.strip_suffix(":latest").or(self.id.strip_prefix("models/"));
        [self.id.as_str()].into_iter().chain(bare).chain(self.aliases.iter().map(String::as_str))
    }
}
