//! What a server says of its models at `/models`.

use serde::Deserialize;
use serde_json::Value;
use xsarena_protocol::{Offer, Prices};

use crate::Effort;

/// A longer list is advertised as "any model", to keep heartbeats small.
const MOST_ADVERTISED: usize = 64;
const MOST_NAMED: usize = 20;
/// Who Ollama and llama.cpp say that their models belong to.
const OLLAMA: &str = "library";
const LLAMA_CPP: &str = "llamacpp";
/// With LM Studio, vLLM and SGLang.
const SELF_HOSTED: [&str; 5] = [OLLAMA, LLAMA_CPP, "organization_owner", "vllm", "sglang"];

/// Empty when the server has no list.
#[derive(Debug, Default)]
pub(super) struct Catalog(Vec<Model>);

#[derive(Debug, Default)]
pub(super) struct Model {
    pub id: String,
    aliases: Vec<String>,
    owner: String,
    pub window: Option<u32>,
    pub output_cap: Option<u32>,
    pub prices: Option<Prices>,
    /// The cache's prices, as shares of the input price.
    pub read_share: Option<f64>,
    pub write_share: Option<f64>,
    pub long_write_share: Option<f64>,
    /// How hard it thinks when it is not told.
    pub effort: Option<Effort>,
}

impl Catalog {
    /// `None` if `body` is not JSON, as when it was cut short.
    pub fn parse(body: &[u8]) -> Option<Self> {
        let list: Value = serde_json::from_slice(body).ok()?;
        let entries = list.get("data").unwrap_or(&list).as_array();
        Some(Self(entries.into_iter().flatten().filter_map(Model::parse).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_ollamas(&self) -> bool {
        self.0.iter().any(|model| model.owner == OLLAMA)
    }

    pub fn is_self_hosted(&self) -> bool {
        self.0.first().is_some_and(|model| SELF_HOSTED.contains(&model.owner.as_str()))
    }

    pub fn has_windows(&self) -> bool {
        self.0.iter().any(|model| model.window.is_some())
    }

    pub fn find(&self, name: &str) -> Option<&Model> {
        if let [only] = &self.0[..]
            && only.owner == LLAMA_CPP
        {
            // It answers to any name.
            return Some(only);
        }
        // OpenRouter lists a model once, and takes a preset or a way of routing after its name.
        let name = name.split_once("@preset/").map_or(name, |(model, _)| model);
        let routed = [":nitro", ":floor", ":online", ":exacto"];
        let unrouted = || routed.iter().find_map(|suffix| name.strip_suffix(suffix));
        self.named(name).or_else(|| self.named(unrouted()?))
    }

    /// OpenRouter lists a model's price in batches as that of another model.
    pub fn batch_share(&self, name: &str) -> Option<f64> {
        let model = self.find(name)?;
        let standard = model.prices.filter(|prices| prices.output > 0.0)?;
        Some(self.named(&format!("{}:batch", model.id))?.prices?.output / standard.output)
    }

    /// Fills in the models and the prices that the settings left open.
    pub fn complete(&self, mut offer: Offer) -> Offer {
        if let (None, [only]) = (&offer.model, &self.0[..]) {
            offer.model = Some(only.id.clone());
        }
        if let Some(model) = offer.model.as_deref().and_then(|name| self.find(name)) {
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

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|model| model.id.as_str())
    }

    /// The models' names for a message, those most like `wanted` first.
    pub fn names(&self, wanted: Option<&str>) -> String {
        let mut names: Vec<&str> = self.ids().collect();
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

    fn named(&self, name: &str) -> Option<&Model> {
        self.0.iter().find(|model| model.names().any(|known| known == name))
    }
}

impl Model {
    fn parse(entry: &Value) -> Option<Self> {
        let tokens = |paths: &[&str]| {
            let tokens = paths.iter().find_map(|path| entry.pointer(path)?.as_u64())?;
            u32::try_from(tokens).ok().filter(|&tokens| tokens > 0)
        };
        // A router's price is listed as -1, since it depends on the model that it picks.
        let per_million = |side: &str| {
            let per_token: f64 = entry["pricing"][side].as_str()?.parse().ok()?;
            (per_token.is_finite() && per_token >= 0.0).then_some(per_token * 1e6)
        };
        let input = per_million("prompt");
        let share = |side| {
            let price = per_million(side).filter(|&price| price > 0.0)?;
            Some(price / input.filter(|&price| price > 0.0)?)
        };
        let aliases = entry["aliases"].as_array().into_iter().flatten();
        let reasoning = &entry["reasoning"];
        let thinks = reasoning["default_enabled"] == true || reasoning["mandatory"] == true;
        let effort = || Effort::deserialize(&reasoning["default_effort"]).unwrap_or(Effort::Medium);
        Some(Self {
            id: entry["id"].as_str()?.into(),
            aliases: aliases.filter_map(Value::as_str).map(String::from).collect(),
            owner: entry["owned_by"].as_str().unwrap_or_default().into(),
            window: tokens(&[
                "/context_length",
                "/max_model_len",
                "/meta/n_ctx",
                "/context_window",
                "/max_input_tokens",
            ]),
            output_cap: tokens(&[
                "/top_provider/max_completion_tokens",
                "/max_completion_tokens",
                "/max_tokens",
            ]),
            prices: input
                .zip(per_million("completion"))
                .map(|(input, output)| Prices { input, output }),
            read_share: share("input_cache_read"),
            write_share: share("input_cache_write"),
            long_write_share: share("input_cache_write_1h"),
            effort: thinks.then(effort),
        })
    }

    /// Ollama lists `name:latest`, Gemini `models/name` and Anthropic `name-20251001`. Each answers
    /// to the bare name.
    fn names(&self) -> impl Iterator<Item = &str> {
        let is_date = |end: &str| end.len() == 8 && end.bytes().all(|byte| byte.is_ascii_digit());
        let undated = self.id.rsplit_once('-').filter(|(_, end)| is_date(end));
        let bare = self.id.strip_suffix(":latest").or(self.id.strip_prefix("models/"));
        let bare = bare.or(undated.map(|(name, _)| name));
        [self.id.as_str()].into_iter().chain(bare).chain(self.aliases.iter().map(String::as_str))
    }
}
