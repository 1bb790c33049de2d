//! Makes a deck. Items are shared out evenly along the book, one call to a passage, and further
//! rounds make up for those that were unsound or duplicates.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use minijinja::context;
use unicode_normalization::UnicodeNormalization;
use xsarena_prose::{detect_language, words};
use xsarena_protocol::{Prompt, Reply};

use super::{
    deck::{Content, Deck, Item, Kind, Place},
    items,
    passages::{Book, MAX_PASSAGE_BYTES},
};
use crate::{
    Overrides, SpecError, json,
    pieces::{Fallback, Pieces},
    prompt::ask,
    quotation::{Searchable, key},
    templates::Templates,
};

const ROUNDS: u32 = 3;
const MIN_PASSAGE_BYTES: usize = 800;
const MOST_SHOWN_AS_TAKEN: usize = 24;
const MOST_PLACES: usize = 8;

pub(super) struct Material {
    kind: Kind,
    wanted: usize,
    book: Book,
    language: Option<&'static str>,
    templates: Templates,
    /// A project's own prompt may ask for anything, such as cards in another language.
    own_prompt: bool,
    round: u32,
    requests: Vec<Request>,
    /// Passages that were asked, and how many items each gave.
    asked: HashMap<usize, usize>,
    kept: Kept,
}

struct Request {
    passage: usize,
    count: usize,
}

/// The items of finished rounds, each with its passage.
#[derive(Clone, Default)]
struct Kept {
    items: Vec<(usize, Content)>,
    subjects: HashSet<String>,
    questions_by_answer: HashMap<String, Vec<HashSet<String>>>,
}

/// The uses of an index's term in one section.
#[derive(Clone)]
struct Uses {
    count: usize,
    first: Place,
}

/// What one kind of item takes.
struct Size {
    per_call: usize,
    /// Asking for more items than a passage holds only gets trivia and repeats.
    book_words: usize,
    reply_tokens: u32,
}

fn size(kind: Kind) -> Size {
    let (per_call, book_words, reply_tokens) = match kind {
        Kind::Flashcards | Kind::Glossary | Kind::Cloze => (6, 12, 200),
        Kind::Quiz => (3, 20, 500),
        Kind::Index => (12, 8, 50),
    };
    Size { per_call, book_words, reply_tokens }
}

impl Material {
    pub fn new(
        text: &str,
        name: &str,
        kind: Kind,
        wanted: usize,
        overrides: &Overrides,
    ) -> Result<Self, SpecError> {
        let bytes =
            (text.len() * size(kind).per_call / wanted).clamp(MIN_PASSAGE_BYTES, MAX_PASSAGE_BYTES);
        let mut material = Self {
            kind,
            wanted,
            book: Book::new(text, name, bytes)?,
            language: detect_language(text).filter(|language| *language != "en"),
            templates: Templates::new(overrides)?,
            own_prompt: ["study", "study-request", kind.name()]
                .iter()
                .any(|name| overrides.contains_key(*name)),
            round: 1,
            requests: Vec::new(),
            asked: HashMap::new(),
            kept: Kept::default(),
        };
        material.requests = material.share_out(wanted);
        if material.requests.is_empty() {
            return Err(SpecError::new(format!("{name} has too little text to study"))
                .hint(format!("it needs a section of at least {} words", size(kind).book_words)));
        }
        Ok(material)
    }

    /// Puts `count` marks at even distances along the passages that have room, preferring those
    /// that have not been asked.
    fn share_out(&self, count: usize) -> Vec<Request> {
        let Size { per_call, book_words, .. } = size(self.kind);
        let room = |passage: usize| match self.asked.get(&passage) {
            Some(0) if !self.kept.items.is_empty() => 0,
            given => (self.book.passages[passage].words / book_words)
                .saturating_sub(*given.unwrap_or(&0)),
        };
        let mut open: Vec<_> = (0..self.book.passages.len()).filter(|&at| room(at) > 0).collect();
        let unasked = |at: &usize| !self.asked.contains_key(at);
        if open.iter().filter(|at| unasked(at)).count() >= count {
            open.retain(unasked);
        }
        let total: usize = open.iter().map(|&at| room(at)).sum();
        let mut requests = Vec::new();
        let mut passed = 0;
        let mut placed = 0;
        for passage in open {
            passed += room(passage);
            let marks = (passed * count + total / 2) / total;
            let count = (marks - placed).min(room(passage)).min(per_call);
            placed += count;
            if count > 0 {
                requests.push(Request { passage, count });
            }
        }
        requests
    }

    fn keep(&self, texts: &[Option<String>]) -> Kept {
        let mut kept = self.kept.clone();
        for (request, text) in self.requests.iter().zip(texts) {
            let offered = text.as_deref().and_then(|text| serde_json::from_str(text).ok());
            let full = kept.items.len() + request.count;
            for content in offered.unwrap_or_else(Vec::new) {
                if kept.items.len() < full && kept.is_new(&content) {
                    kept.items.push((request.passage, content));
                }
            }
        }
        kept
    }

    /// Gives each term of an index the sections that use it most, in the book's order.
    fn locate(&self, items: &mut [Item]) {
        let keys: Vec<_> = items.iter().map(|item| key(item.content.subject())).collect();
        let mut uses: Vec<Vec<Uses>> = vec![Vec::new(); items.len()];
        for passage in &self.book.passages {
            let searchable = Searchable::new(&passage.text);
            let section = &passage.place.section;
            for (key, uses) in keys.iter().zip(&mut uses) {
                for range in searchable.find_term(key) {
                    match uses.last_mut().filter(|last| last.first.section == *section) {
                        Some(last) => last.count += 1,
                        None => {
                            let line = passage.line_at(range.start);
                            let first = Place { section: section.clone(), line };
                            uses.push(Uses { count: 1, first });
                        }
                    }
                }
            }
        }
        for (item, mut uses) in items.iter_mut().zip(uses) {
            uses.sort_by_key(|uses| Reverse(uses.count));
            uses.truncate(MOST_PLACES);
            uses.sort_by_key(|uses| uses.first.line);
            if let Content::Entry { places, .. } = &mut item.content {
                *places = uses.into_iter().map(|uses| uses.first).collect();
            }
        }
    }
}

impl Pieces for Material {
    fn kind(&self) -> &'static str {
        self.kind.name()
    }

    fn title(&self) -> String {
        self.book.title.clone()
    }

    fn count(&self) -> usize {
        self.requests.len()
    }

    fn label(&self, piece: usize) -> String {
        self.book.passages[self.requests[piece].passage].place.section.clone()
    }

    fn prompt(&self, piece: usize, complaint: Option<&str>) -> Prompt {
        let Request { passage: at, count } = self.requests[piece];
        let passage = &self.book.passages[at];
        let mut nearby: Vec<_> = self.kept.items.iter().collect();
        nearby.sort_by_key(|(from, _)| from.abs_diff(at));
        let taken: Vec<_> = nearby
            .iter()
            .take(MOST_SHOWN_AS_TAKEN)
            .map(|(_, item)| item.subject().to_owned())
            .collect();
        let values = context! {
            title => self.book.title.as_str(),
            section => passage.place.section.as_str(),
            passage => passage.text.as_str(),
            task => self.templates.render(self.kind.name(), context! { count }),
            language => self.language,
            taken,
            complaint,
        };
        let tokens = 200 + count as u32 * size(self.kind).reply_tokens;
        let tokens = if complaint.is_some() { 2 * tokens } else { tokens };
        let expect = json::expect(self.kind.name(), &items::schema(self.kind, count));
        ask(&self.system_text(), self.templates.render("study-request", values), tokens, expect)
    }

    fn check(&self, piece: usize, reply: &Reply) -> Result<String, String> {
        let passage = &self.book.passages[self.requests[piece].passage];
        let items = items::read(self.kind, &passage.text, reply, self.own_prompt)?;
        Ok(serde_json::to_string(&items).expect("items are plain data"))
    }

    /// A first round that gave nothing is followed by one call that must succeed.
    fn fallback(&self, _piece: usize) -> Option<Fallback> {
        let has_hope = self.round == 1 || !self.kept.items.is_empty();
        has_hope.then(|| Fallback { text: "[]".into(), outcome: "this passage is passed over" })
    }

    fn next_round(&mut self, texts: &[Option<String>]) -> bool {
        let kept = self.keep(texts);
        for request in self.requests.drain(..) {
            self.asked.entry(request.passage).or_default();
        }
        for (passage, _) in &kept.items[self.kept.items.len()..] {
            *self.asked.entry(*passage).or_default() += 1;
        }
        self.kept = kept;
        self.round += 1;
        if self.round <= ROUNDS {
            let missing = self.wanted - self.kept.items.len();
            self.requests = self.share_out(if self.kept.items.is_empty() { 1 } else { missing });
        }
        !self.requests.is_empty()
    }

    fn assemble(&self, texts: &[Option<String>]) -> String {
        let item = |(at, content): (usize, _)| Item {
            content,
            place: self.book.passages[at].place.clone(),
        };
        let mut items: Vec<_> = self.keep(texts).items.into_iter().map(item).collect();
        match self.kind {
            Kind::Glossary | Kind::Index => {
                items.sort_by_cached_key(|item| alphabetical(item.content.subject()))
            }
            _ => items.sort_by_key(|item| item.place.line),
        }
        if self.kind == Kind::Index {
            self.locate(&mut items);
        }
        let deck = Deck::new(self.kind, self.title(), items);
        serde_json::to_string_pretty(&deck).expect("a deck is plain data")
    }

    fn system_text(&self) -> String {
        self.templates.render("study", context! {})
    }
}

impl Kept {
    /// Notes the item, and says whether it differs from all before it. A question is also a repeat
    /// if it has the answer, and most of the words, of another.
    fn is_new(&mut self, content: &Content) -> bool {
        let subject = key(content.subject());
        let (Content::Flashcard { answer, .. } | Content::Quiz { answer, .. }) = content else {
            let singular = subject.strip_suffix('s').filter(|stem| stem.len() > 3);
            return self.subjects.insert(singular.unwrap_or(&subject).into());
        };
        let own: HashSet<_> = words(&subject).map(|(_, word)| word.to_owned()).collect();
        let others = self.questions_by_answer.entry(key(answer)).or_default();
        let alike =
            |other: &HashSet<_>| 2 * own.intersection(other).count() >= own.union(other).count();
        let is_new = !others.iter().any(alike) && self.subjects.insert(subject);
        if is_new {
            others.push(own);
        }
        is_new
    }
}

/// Files "Äther" under A, as the dictionaries of most languages do.
fn alphabetical(term: &str) -> String {
    let base = |c: char| match c {
        'đ' => 'd',
        'ł' => 'l',
        'ø' => 'o',
        'ß' => 's',
        // In other scripts, a letter with a mark is a letter of its own.
        _ => c.nfd().next().filter(char::is_ascii).unwrap_or(c),
    };
    key(term).nfc().map(base).collect()
}
