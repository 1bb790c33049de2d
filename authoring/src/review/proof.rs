//! Holding a model's findings to the text: each needs two quotations that are really there, and a
//! mend must be small, in the right place, and fit to print.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xsarena_prose::{one_line, word_count};
use xsarena_protocol::Reply;

use super::{
    Flaw,
    edit::{Edit, Request},
};
use crate::{
    facts::footnote_marks,
    gate::{self, Task},
    json::{self, field, listed},
    layout::{Layout, Span, any_overlap, overlap},
    quotation::{Searchable, key},
    text::head,
};

/// A shorter quotation is found anywhere, and so proves nothing. A bible is terser.
const MIN_QUOTE_WORDS: usize = 3;
const MIN_BIBLE_QUOTE_WORDS: usize = 2;
const MAX_EDITS: usize = 12;
/// A few paragraphs. More than that is a revision, which is the author's to ask for.
const MAX_CHANGED_BYTES: usize = 3000;
const MAX_GROWTH_BYTES: usize = 400;

/// What is stored of a reply.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Reading {
    pub found: Vec<Found>,
    pub unproven: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Found {
    pub kind: Flaw,
    pub explanation: String,
    pub faulty: Span,
    pub standing: Standing,
    /// In order and apart.
    pub edits: Vec<Edit>,
    /// Why the edits that the model gave are not made.
    pub refusal: Option<String>,
}

/// What the faulty passage is at odds with.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Standing {
    Text(Span),
    /// A quotation of it.
    Bible(String),
}

/// What one call was shown. The lists of spans are in order and apart.
pub(super) struct Evidence<'a> {
    pub layout: &'a Layout,
    pub bible: &'a str,
    /// One of a finding's quotations must be here.
    pub passages: &'a [Span],
    pub shown: Vec<Span>,
    /// The text that is under review at all, and so can be at fault.
    pub scope: &'a [Span],
    pub may_edit: bool,
}

/// The schema of a reply with up to `most` findings.
pub(super) fn schema(most: usize, with_edits: bool) -> Value {
    let quote = json::string(1, 400);
    let mut item = json!({
        "explanation": quote,
        "kind": { "type": "string", "enum": ["contradiction", "repeat"] },
        "other_quote": quote,
        "quote": quote,
    });
    if with_edits {
        let [old, new] = [1, 0].map(|least| json::string(least, 1500));
        let edit = json!({ "old": old, "new": new, "throughout": { "type": "boolean" } });
        item["repairs"] = json::array(json::object(edit), 0, MAX_EDITS);
    }
    json::object(json!({ "items": json::array(json::object(item), 0, most) }))
}

impl Evidence<'_> {
    pub fn read(&self, reply: &Reply, most: usize) -> Result<Reading, String> {
        let mut items = listed(reply)?;
        if !items.is_empty() && items.iter().all(|item| field(item, &["quote"]).is_none()) {
            return Err("the items did not have the keys that were asked for".into());
        }
        if items.is_empty() || reply.simulated {
            return Ok(Reading::default());
        }
        items.truncate(4 * most);
        let searchable = |span| Searchable::new(self.layout.of(span));
        let shown: Vec<_> = self.shown.iter().map(searchable).collect();
        let mut reading = Reading::default();
        for item in &items {
            match self.proven(item, &shown) {
                Some(found) => reading.found.push(found),
                // True, but about text that is another call's to check, or nobody's.
                None if self.is_quoted(item, &shown) => {}
                None => reading.unproven += 1,
            }
        }
        Ok(reading)
    }

    fn is_quoted(&self, item: &Value, shown: &[Searchable]) -> bool {
        let place = |name| self.places_of(&field(item, &[name])?, shown).pop();
        place("quote").zip(place("other_quote")).is_some_and(|(one, other)| !overlap(&one, &other))
    }

    fn proven(&self, item: &Value, shown: &[Searchable]) -> Option<Found> {
        let quotes = [field(item, &["quote"])?, field(item, &["other_quote"])?];
        let [first, second] = quotes.each_ref().map(|quote| self.places_of(quote, shown));
        let is_repeat = field(item, &["kind"]).is_some_and(|it| key(&it).starts_with("repe"));
        let kind = if is_repeat { Flaw::Repeat } else { Flaw::Contradiction };
        let against_bible = |places: &[Span], quote: &str| {
            let faulty = places.iter().find(|place| any_overlap(self.passages, place))?;
            Some((faulty.clone(), self.in_bible(quote).filter(|_| !is_repeat)?))
        };
        let (faulty, standing) = self
            .pair(&first, &second)
            .or_else(|| against_bible(&first, &quotes[1]))
            .or_else(|| self.pair(&second, &first))
            .or_else(|| against_bible(&second, &quotes[0]))?;
        let explanation = field(item, &["explanation"]).unwrap_or_default();
        let mut found =
            Found { kind, explanation, faulty, standing, edits: Vec::new(), refusal: None };
        let asked = item["repairs"].as_array().filter(|_| self.may_edit);
        match self.mend(asked.map_or(&[], Vec::as_slice), &found) {
            Ok(edits) => found.edits = edits,
            Err(refusal) => found.refusal = Some(refusal),
        }
        Some(found)
    }

    fn places_of(&self, quote: &str, shown: &[Searchable]) -> Vec<Span> {
        if word_count(quote) < MIN_QUOTE_WORDS {
            return Vec::new();
        }
        let key = key(quote);
        let mut places = Vec::new();
        for (span, text) in self.shown.iter().zip(shown) {
            places.extend(text.find(&key).map(|at| span.start + at.start..span.start + at.end));
        }
        places.truncate(100);
        places
    }

    fn in_bible(&self, quote: &str) -> Option<Standing> {
        let place = Searchable::new(self.bible).find(&key(quote)).next()?;
        let words = one_line(&self.bible[place].replace("**", ""));
        (word_count(&words) >= MIN_BIBLE_QUOTE_WORDS).then_some(Standing::Bible(words))
    }

    /// The later passage is the one at fault, unless only the earlier is under review.
    fn pair(&self, faulty: &[Span], standing: &[Span]) -> Option<(Span, Standing)> {
        let mut pairs =
            standing.iter().flat_map(|stands| faulty.iter().map(move |it| (it, stands)));
        let (faulty, standing) = pairs.find(|(faulty, standing)| {
            any_overlap(self.scope, faulty)
                && (standing.end <= faulty.start || !any_overlap(self.scope, standing))
                && (any_overlap(self.passages, faulty) || any_overlap(self.passages, standing))
        })?;
        Some((faulty.clone(), Standing::Text(standing.clone())))
    }

    /// All the edits that are asked for, or why none is made.
    fn mend(&self, asked: &[Value], found: &Found) -> Result<Vec<Edit>, String> {
        let mut edits = Vec::new();
        for edit in asked {
            let (Some(old), Some(new)) = (edit["old"].as_str(), edit["new"].as_str()) else {
                return Err("a repair lacked its \"old\" or its \"new\"".into());
            };
            if old.len().max(new.len()) > 2 * MAX_CHANGED_BYTES {
                return Err(too_large());
            }
            if let Some(request) = Request::new(old, new) {
                let places = self.locate(&request, edit["throughout"] == true, found);
                edits.extend(places.map_err(|why| format!("“{}” {why}", head(old, 60)))?);
            }
        }
        edits.sort_by_key(|edit| edit.at);
        edits.dedup();
        if edits.windows(2).any(|pair| pair[0].clashes_with(&pair[1])) {
            return Err("two of the repairs overlapped".into());
        }
        let section = |edit: &Edit| &self.layout.section_at(edit.at).span;
        for together in edits.chunk_by(|one, next| section(one) == section(next)) {
            self.check(together, section(&together[0]))?;
        }
        Ok(edits)
    }

    fn locate(
        &self,
        request: &Request,
        throughout: bool,
        found: &Found,
    ) -> Result<Vec<Edit>, &'static str> {
        let places = self.shown.iter().flat_map(|span| request.in_span(&self.layout.text, span));
        let mut edits: Vec<_> = places.collect();
        if edits.is_empty() {
            return Err("is not in the text, letter for letter");
        }
        let earliest = match &found.standing {
            Standing::Text(standing) if standing.end <= found.faulty.start => standing.end,
            _ => 0,
        };
        edits.retain(|edit| edit.at >= earliest && self.is_in_scope(&edit.span()));
        if edits.is_empty() {
            return Err("is in the passage that must stand, or in one that may not be changed");
        }
        if throughout || edits.len() == 1 {
            return Ok(edits);
        }
        for near in [found.faulty.clone(), self.layout.around(&found.faulty)] {
            let mut nearby = edits.iter().filter(|edit| overlap(&edit.span(), &near));
            if let (Some(only), None) = (nearby.next(), nearby.next()) {
                return Ok(vec![only.clone()]);
            }
        }
        Err("is in several places: give more of the words around it")
    }

    fn is_in_scope(&self, span: &Span) -> bool {
        let next = self.scope.partition_point(|scope| scope.end < span.end);
        self.scope.get(next).is_some_and(|scope| scope.start <= span.start)
    }

    /// Whether a section is still sound after `edits`.
    fn check(&self, edits: &[Edit], section: &Span) -> Result<(), String> {
        let is_large = |edit: &Edit| {
            edit.old.len() > MAX_CHANGED_BYTES || edit.new.len() > edit.old.len() + MAX_GROWTH_BYTES
        };
        let old = self.layout.of(section);
        let new = Edit::make(edits, &self.layout.text, section.clone());
        if edits.iter().any(is_large) || word_count(&new) == 0 {
            return Err(too_large());
        }
        if !headings(old).eq(headings(&new)) || !footnote_marks(old).eq(footnote_marks(&new)) {
            return Err("it changed a heading or a footnote mark".into());
        }
        if unpaired_marks(old) != unpaired_marks(&new) {
            return Err("it left a quotation mark, a bracket or a * without its partner".into());
        }
        for edit in edits {
            let around = self.layout.around(&edit.span());
            let new = Edit::make(std::slice::from_ref(edit), &self.layout.text, around.clone());
            let [original, new] =
                [self.layout.of(&around), &new].map(|it| it.replace("\r\n", "\n"));
            if is_stray(&edit.new) && !is_stray(&edit.old) {
                return Err("it put something other than the book's words into the text".into());
            }
            gate::check(new.trim(), false, Task::Rewrite { original: original.trim() }.into())?;
        }
        Ok(())
    }
}

/// Whether `words` hold a model's control tokens, or the tags of the prompt.
fn is_stray(words: &str) -> bool {
    gate::without_reasoning(words).trim() != words.trim()
        || words.contains(|c: char| c.is_control() && !c.is_whitespace())
        || ["<passage", "</passage", "<excerpt", "</excerpt"].iter().any(|tag| words.contains(tag))
}

fn too_large() -> String {
    "it changed more than a repair may".into()
}

fn headings(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter(|line| line.trim_start_matches('#').starts_with(' ') && line.starts_with('#'))
}

fn unpaired_marks(text: &str) -> [bool; 6] {
    // A list item's bullet has no partner.
    let text = text.replace("\n* ", "\n");
    ["*", "`", "\"", "“”„", "«»「」", "()[]"]
        .map(|marks| text.matches(|c| marks.contains(c)).count() % 2 == 1)
}
