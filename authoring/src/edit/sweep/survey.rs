//! Asking which passages a note touches, and holding the answer to the text.

use minijinja::{Value, context};
use serde::{Deserialize, Serialize};
use serde_json::json;
use xsarena_prose::{one_line, sentences};
use xsarena_protocol::{Expect, Finish, Reply};

use super::passage::Passage;
use crate::{
    gate::Fault,
    json,
    quotation::{Searchable, key},
    text::head,
};

const TOKENS_PER_PICK: u32 = 90;
const LEAST_REPLY_TOKENS: u32 = 1000;
/// What a prompt spends on a passage beside its text.
const FRAME_BYTES: usize = 24;
const REASON_BYTES: usize = 400;
const TOLD_BYTES: usize = 300;

/// The passages that one call reads, in order.
pub(super) struct Sheet(pub Vec<Passage>);

/// A passage that has to change.
#[derive(Serialize, Deserialize)]
pub(super) struct Pick {
    /// Its place on the sheet, from 0.
    pub at: usize,
    pub reason: String,
}

impl Sheet {
    /// A bible's passages never share a sheet with the book's.
    pub fn deal(passages: Vec<Passage>, max_bytes: usize) -> Vec<Self> {
        let mut sheets = Vec::<Self>::new();
        let mut left = 0;
        for passage in passages {
            let size = passage.patch.text.len() + FRAME_BYTES;
            match sheets.last_mut() {
                Some(last) if size <= left && last.first().source == passage.source => {
                    last.0.push(passage);
                }
                _ => {
                    sheets.push(Self(vec![passage]));
                    left = max_bytes;
                }
            }
            left = left.saturating_sub(size);
        }
        sheets
    }

    pub fn first(&self) -> &Passage {
        &self.0[0]
    }

    pub fn shown(&self) -> Vec<Value> {
        let shown = |(number, passage): (usize, &Passage)| {
            context! { number, text => passage.patch.text.as_str(), is_heading => passage.is_heading }
        };
        (1..).zip(&self.0).map(shown).collect()
    }

    pub fn reply_tokens(&self) -> u32 {
        LEAST_REPLY_TOKENS.max(TOKENS_PER_PICK * self.0.len() as u32)
    }

    pub fn expect(&self) -> Expect {
        let item = json::object(json!({
            "number": { "type": "integer", "minimum": 1, "maximum": self.0.len() },
            "quote": json::string(1, 200),
            "change": json::string(1, 300),
        }));
        let schema = json::object(json!({ "items": json::array(item, 0, self.0.len()) }));
        json::expect("passages", &schema)
    }

    /// In order, and each passage once.
    pub fn read(&self, reply: &Reply) -> Result<Vec<Pick>, String> {
        if reply.finish != Finish::Stop {
            return Err(Fault::cut_off().into());
        }
        let answer: serde_json::Value = json::lenient(&reply.text).unwrap_or_default();
        let items = answer.as_array().or(answer["items"].as_array());
        let items = items.ok_or("the reply was not a JSON object with a list of \"items\"")?;
        let texts: Vec<_> = self.0.iter().map(|it| Searchable::new(&it.patch.text)).collect();
        let mut picks = Vec::new();
        for item in items {
            let at = meant(item, &texts).ok_or("an item named no passage that was shown")?;
            let reason = one_line(head(item["change"].as_str().unwrap_or_default(), REASON_BYTES));
            picks.push(Pick { at, reason });
        }
        picks.sort_by_key(|pick| pick.at);
        picks.dedup_by(|next, last| {
            if next.at == last.at {
                last.reason.extend([" ", &next.reason]);
            }
            next.at == last.at
        });
        Ok(picks)
    }
}

/// Models miscount more often than they misquote.
fn meant(item: &serde_json::Value, texts: &[Searchable]) -> Option<usize> {
    let number = item["number"].as_u64().or_else(|| item["number"].as_str()?.parse().ok());
    let named = number.and_then(|it| (it as usize).checked_sub(1)).filter(|at| *at < texts.len());
    let quote = key(item["quote"].as_str().unwrap_or_default());
    let quoted = (0..texts.len()).filter(|&at| texts[at].find(&quote).next().is_some());
    quoted.min_by_key(|at| at.abs_diff(named.unwrap_or(0))).or(named)
}

/// A change to a passage, as the second reading is told of it: only the sentences that differ.
pub(super) fn told(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(one_line);
    let only_in = |text: &str, other: &str| {
        let own = sentences(text).map(|(_, it)| it).filter(|it| !other.contains(it));
        head(&own.collect::<Vec<_>>().join(" "), TOLD_BYTES).to_owned()
    };
    format!("“{}” → “{}”", only_in(&old, &new), only_in(&new, &old))
}
