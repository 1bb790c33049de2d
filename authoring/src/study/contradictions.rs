//! Looks for statements that cannot both be true. Each passage is shown with the earlier sentences
//! most like its own, so calls grow with the book's length and not with its square.

use std::{collections::HashSet, sync::OnceLock};

use minijinja::context;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xsarena_prose::{one_line, word_count};
use xsarena_protocol::{Prompt, Reply};

use super::{
    passages::{Book, MAX_PASSAGE_BYTES},
    related::Related,
};
use crate::{
    SpecError,
    json::{self, field, listed},
    pieces::{Fallback, Pieces},
    prompt::ask,
    quotation::{Searchable, key},
    templates::Templates,
};

const QUOTES: [&str; 2] = ["quote", "other_quote"];
const EARLIER_BYTES: usize = 3000;
const MOST_PER_PASSAGE: usize = 5;
const REPLY_TOKENS: u32 = 1200;
/// A shorter quotation is found anywhere, and so proves nothing.
const MIN_QUOTE_WORDS: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Contradictions {
    pub found: Vec<Contradiction>,
    pub passages: usize,
    /// The passages about which the model said nothing readable.
    pub unchecked: usize,
}

/// Both quotations are the book's own words. Lines count from 1; `other_line` is the earlier.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Contradiction {
    pub line: usize,
    pub quote: String,
    pub other_line: usize,
    pub other_quote: String,
    pub explanation: String,
}

pub(super) struct Search {
    book: Book,
    /// Built when first needed, since a finished job is opened only for its output.
    related: OnceLock<Related>,
    templates: Templates,
}

/// A quotation as the book has it.
struct Quoted {
    passage: usize,
    range: std::ops::Range<usize>,
}

impl Search {
    pub fn new(text: &str, name: &str, templates: Templates) -> Result<Self, SpecError> {
        Ok(Self {
            book: Book::new(text, name, MAX_PASSAGE_BYTES)?,
            related: OnceLock::new(),
            templates,
        })
    }

    fn earlier(&self, piece: usize) -> Vec<(usize, std::ops::Range<usize>)> {
        self.related.get_or_init(|| Related::new(&self.book.passages)).before(piece, EARLIER_BYTES)
    }

    fn verified(&self, item: &Value, shown: &[(usize, Searchable)]) -> Option<Contradiction> {
        let locate = |name| {
            let wanted =
                field(item, &[name]).filter(|quote| word_count(quote) >= MIN_QUOTE_WORDS)?;
            let wanted = key(&wanted);
            shown.iter().find_map(|(passage, text)| {
                Some(Quoted { passage: *passage, range: text.find(&wanted).next()? })
            })
        };
        let mut pair = [locate(QUOTES[0])?, locate(QUOTES[1])?];
        pair.sort_by_key(|quoted| (quoted.passage, quoted.range.start));
        if pair[0].passage == pair[1].passage && pair[0].range.end > pair[1].range.start {
            return None;
        }
        let [(other_line, other_quote), (line, quote)] = pair.map(|Quoted { passage, range }| {
            let passage = &self.book.passages[passage];
            (passage.line_at(range.start), one_line(&passage.text[range]))
        });
        let explanation = field(item, &["explanation"]).unwrap_or_default();
        Some(Contradiction { line, quote, other_line, other_quote, explanation })
    }
}

impl Pieces for Search {
    fn kind(&self) -> &'static str {
        "contradictions"
    }

    fn title(&self) -> String {
        self.book.title.clone()
    }

    fn count(&self) -> usize {
        self.book.passages.len()
    }

    fn label(&self, piece: usize) -> String {
        self.book.passages[piece].place.section.clone()
    }

    fn prompt(&self, piece: usize, complaint: Option<&str>) -> Prompt {
        let passages = &self.book.passages;
        let earlier = self.earlier(piece).into_iter();
        let earlier: Vec<_> =
            earlier.map(|(at, range)| one_line(&passages[at].text[range])).collect();
        let values = context! {
            title => self.book.title.as_str(),
            section => self.label(piece),
            passage => passages[piece].text.as_str(),
            earlier,
            complaint,
        };
        let text = json::string(1, 300);
        let item = json::object(json!({ "quote": text, "other_quote": text, "explanation": text }));
        let schema = json::object(json!({ "items": json::array(item, 0, MOST_PER_PASSAGE) }));
        let request = self.templates.render("contradictions", values);
        ask("", request, REPLY_TOKENS, json::expect("contradictions", &schema))
    }

    fn check(&self, piece: usize, reply: &Reply) -> Result<String, String> {
        let mut list = listed(reply)?;
        let mut found = Vec::new();
        if !list.iter().all(|item| item.get("quote").is_some()) {
            return Err("the items did not have the keys that were asked for".into());
        }
        let searchable = |at: usize| (at, Searchable::new(&self.book.passages[at].text));
        let mut shown = vec![searchable(piece)];
        let is_here = |quote: String| shown[0].1.find(&key(&quote)).next().is_some();
        list.truncate(4 * MOST_PER_PASSAGE);
        list.retain(|item| QUOTES.iter().filter_map(|name| field(item, &[name])).any(is_here));
        if !list.is_empty() {
            let mut earlier: Vec<_> = self.earlier(piece).into_iter().map(|(at, _)| at).collect();
            earlier.dedup();
            shown.extend(earlier.into_iter().map(searchable));
            found.extend(list.iter().filter_map(|item| self.verified(item, &shown)));
        }
        Ok(serde_json::to_string(&found).expect("findings are plain data"))
    }

    fn fallback(&self, _piece: usize) -> Option<Fallback> {
        Some(Fallback { text: String::new(), outcome: "this passage was not checked" })
    }

    fn assemble(&self, texts: &[Option<String>]) -> String {
        let read = |text: &String| serde_json::from_str::<Vec<Contradiction>>(text).ok();
        let checked: Vec<_> = texts.iter().flatten().filter_map(read).collect();
        let mut found = checked.concat();
        let mut seen = HashSet::new();
        found.retain(|one| seen.insert((one.quote.clone(), one.other_quote.clone())));
        found.sort_by_key(|one| one.line);
        let passages = self.count();
        let all = Contradictions { found, passages, unchecked: passages - checked.len() };
        serde_json::to_string_pretty(&all).expect("findings are plain data")
    }

    fn system_text(&self) -> String {
        String::new()
    }
}
