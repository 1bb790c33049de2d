//! Translating a book: one glossary first, then every piece side by side.

use std::{cmp::Reverse, sync::LazyLock};

use foldhash::HashMap;
use minijinja::context;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use xsarena_prose::{
    Block, BlockKind, Document, Language, is_function_word, language_code, one_line, words,
};
use xsarena_protocol::{Expect, Prompt, Reply, token_ceiling};

use super::{
    Brief,
    patchwork::{Patch, is_prose, runs, sew},
    recall::Wanted,
    set_apart,
};
use crate::{
    SpecError, anchors,
    facts::{self, without_marks},
    gate::{self, Doubt, FaultKind, Pairing, Task},
    json, markup,
    pieces::{Fallback, Pieces},
    prompt::ask,
    text::head,
};

const PIECE_BYTES: usize = 4000;
/// Enough to tell who is who, for gender and forms of address.
const RECALLED_TOKENS: usize = 1000;
const GLOSSARY_TERMS: usize = 50;
const CANDIDATES: usize = 150;

/// A footnote that only points into a source.
static CITATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r", (p\.|line|para\.) [0-9]+\s*$").unwrap());
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?mR)^(title|subtitle|lang|language):[ \t]*([^\s|>].*)$").unwrap()
});

pub(super) struct Translation {
    brief: Brief,
    language: Language,
    bilingual: bool,
    /// The titles in the front matter, and then the body.
    patches: Vec<Patch>,
    titles: usize,
    /// `None` during the first round, which makes it.
    glossary: Option<Vec<Entry>>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    term: String,
    translation: String,
}

impl Translation {
    pub fn new(
        mut brief: Brief,
        to: &str,
        bilingual: bool,
        set_apart: bool,
    ) -> Result<Self, SpecError> {
        let to = to.trim();
        if to.is_empty() || to.len() > 60 || to.contains(char::is_control) {
            return Err(SpecError::new(format!("{to:?} is not a language"))
                .hint("give a tag such as de or pt-BR, or a name such as German"));
        }
        let language = Language::named(to);
        if let Some(tag) = language.tag().filter(|tag| !bilingual && language_code(tag).is_some()) {
            let declared = fields(&brief.text, "lang");
            brief.text = sew(&brief.text, &declared, &vec![Some(tag.into()); declared.len()]);
        }
        let mut patches = if bilingual { Vec::new() } else { fields(&brief.text, "title") };
        let titles = patches.len();
        let document = Document::parse(&brief.text);
        let is_text = |block: &Block| match block.kind {
            BlockKind::Heading | BlockKind::Table => true,
            BlockKind::Footnote => !CITATION.is_match(&brief.text[block.range.clone()]),
            BlockKind::Code => set_apart && set_apart::is_wordy_code(&document, block),
            _ => is_prose(block),
        };
        let piece_bytes = brief.piece_bytes(PIECE_BYTES, language.token_factor() + 0.9);
        patches.extend(runs(&document, piece_bytes, is_text));
        for block in &document.blocks {
            if set_apart && set_apart::is_html_text(&document, block) {
                patches.extend(Patch::cut(&brief.text, block.range.clone(), piece_bytes));
            }
        }
        patches.sort_by_key(|patch| patch.range.start);
        // One piece agrees with itself.
        let glossary = (patches.len() <= 1).then(Vec::new);
        Ok(Self { brief, language, bilingual, patches, titles, glossary })
    }

    fn task(&self, piece: usize) -> Task<'_> {
        Task::Translation { original: &self.patches[piece].text, into: &self.language }
    }

    /// What takes the place of a piece.
    fn laid_out(&self, piece: usize, text: &str) -> Result<String, String> {
        let original = &self.patches[piece].text;
        if piece < self.titles {
            let title = one_line(text.trim_matches(['"', '\'']));
            return Ok(if text == original { text.into() } else { json!(title).to_string() });
        }
        let pairing = Pairing::of(original, text)?;
        Ok(if self.bilingual { interleaved(original, &pairing) } else { pairing.spaced() })
    }

    fn glossary_prompt(&self, complaint: Option<&str>) -> Prompt {
        let prose = facts::plain(&self.brief.text);
        let headings = Document::parse(&self.brief.text).headings;
        let headings: Vec<_> = headings.iter().map(|heading| heading.text.as_str()).collect();
        let room = self.brief.window.map_or(usize::MAX, |window| window as usize / 4).min(2000);
        let request = self.brief.templates.render(
            "translate_glossary",
            context! {
                language => self.language.name.as_str(),
                headings => head(&headings.join("; "), room),
                opening => head(&prose, room),
                candidates => head(&recurring(&prose).join(", "), 2 * room),
                limit => GLOSSARY_TERMS,
                complaint,
            },
        );
        let entry = json::object(
            json!({ "term": json::string(1, 60), "translation": json::string(1, 80) }),
        );
        let schema = json::object(json!({ "terms": json::array(entry, 0, GLOSSARY_TERMS) }));
        ask("", request, 50 * GLOSSARY_TERMS as u32, json::expect("glossary", &schema))
    }

    /// Only terms that the book really has are kept, as JSON.
    fn read_glossary(&self, reply: &Reply) -> Result<String, String> {
        let value: serde_json::Value =
            json::lenient(&reply.text).ok_or("the reply held no glossary")?;
        let listed =
            value.get("terms").unwrap_or(&value).as_array().ok_or("the reply held no glossary")?;
        let book = self.brief.text.to_lowercase();
        let mut seen = std::collections::BTreeSet::new();
        let entries =
            listed.iter().filter_map(|entry| Entry::deserialize(entry).ok()).filter(|entry| {
                let term = entry.term.trim().to_lowercase();
                let is_short =
                    [&term, &entry.translation].iter().all(|text| (1..200).contains(&text.len()));
                is_short && book.contains(&term) && seen.insert(term)
            });
        Ok(json!(entries.take(GLOSSARY_TERMS).collect::<Vec<_>>()).to_string())
    }
}

impl Pieces for Translation {
    fn kind(&self) -> &'static str {
        "translate"
    }

    fn title(&self) -> String {
        format!("{}, in {}", self.brief.name, self.language.name)
    }

    fn count(&self) -> usize {
        if self.glossary.is_some() { self.patches.len() } else { 1 }
    }

    fn label(&self, piece: usize) -> String {
        if self.glossary.is_some() { self.patches[piece].label() } else { "the glossary".into() }
    }

    fn prompt(&self, piece: usize, complaint: Option<&str>) -> Prompt {
        if self.glossary.is_none() {
            return self.glossary_prompt(complaint);
        }
        let text = &self.patches[piece].text;
        let values =
            context! { language => self.language.name.as_str(), text => text.as_str(), complaint };
        let tokens = f64::from(token_ceiling(text)) * (self.language.token_factor() + 0.4) + 100.0;
        let request = self.brief.templates.render("translate", values);
        ask(&self.system_text(), request, tokens as u32, Expect::Rewrite(text.clone()))
    }

    fn reference(&self, piece: usize, prompt: &Prompt, window: Option<u32>) -> Option<String> {
        self.glossary.as_ref()?;
        let wanted =
            Wanted { patch: &self.patches[piece], also: "", usual_tokens: RECALLED_TOKENS };
        self.brief.recalled(wanted, prompt, window)
    }

    fn check(&self, piece: usize, reply: &Reply) -> Result<String, String> {
        if self.glossary.is_none() {
            return self.read_glossary(reply);
        }
        self.laid_out(piece, &gate::pass(reply, self.task(piece))?)
    }

    fn doubt(&self, piece: usize, reply: &Reply) -> Option<Doubt> {
        self.glossary.as_ref()?;
        gate::doubt(reply, self.task(piece), &self.brief.templates)
    }

    /// A paragraph that is still the original's is no reason to throw away the others.
    fn salvage(&self, piece: usize, reply: &Reply) -> Option<Fallback> {
        self.glossary.as_ref()?;
        let task = self.task(piece);
        gate::pass(reply, task).err().filter(|fault| fault.kind == FaultKind::Untranslated)?;
        let clean = gate::clean(&reply.text, task).ok()?;
        let text = self.laid_out(piece, &clean).ok()?;
        let outcome = "the original is kept there";
        (clean != self.patches[piece].text).then_some(Fallback { text, outcome })
    }

    fn fallback(&self, piece: usize) -> Option<Fallback> {
        match self.glossary {
            Some(_) => self.patches[piece].kept(),
            None => {
                Some(Fallback { text: "[]".into(), outcome: "the book is translated without one" })
            }
        }
    }

    fn next_round(&mut self, texts: &[Option<String>]) -> bool {
        let is_first = self.glossary.is_none();
        let made = || serde_json::from_str(texts.first()?.as_ref()?).ok();
        self.glossary.get_or_insert_with(|| made().unwrap_or_default());
        is_first
    }

    fn token_factor(&self) -> f64 {
        // The language's own factor is the most that it can be.
        self.language.token_factor().sqrt()
    }

    fn rounds_left(&self) -> u32 {
        self.glossary.is_none().into()
    }

    fn assemble(&self, texts: &[Option<String>]) -> String {
        let texts = if self.glossary.is_some() { texts } else { &[] };
        anchors::followed(&self.brief.text, sew(&self.brief.text, &self.patches, texts))
    }

    fn warnings(&self) -> Vec<String> {
        Vec::from_iter(set_apart::skipped(&Document::parse(&self.brief.text), &self.patches))
    }

    fn system_text(&self) -> String {
        let line = |entry: &Entry| one_line(&format!("{} → {}", entry.term, entry.translation));
        let glossary: Vec<_> = self.glossary.iter().flatten().map(line).collect();
        self.brief.templates.render(
            "translate_system",
            context! {
                language => self.language.name.as_str(),
                has_markup => self.brief.has_markup,
                glossary,
            },
        )
    }
}

/// The values of the front matter's keys that hold `key`.
fn fields(text: &str, key: &str) -> Vec<Patch> {
    let matter = &text[..Document::parse(text).front_matter.map_or(0, |matter| matter.end)];
    let named = FIELD.captures_iter(matter).filter(|found| found[1].contains(key));
    named.filter_map(|found| Some(Patch::new(text, found.get(2)?.range()))).collect()
}

/// The longer words and the names that the book uses most.
fn recurring(prose: &str) -> Vec<String> {
    let mut counts: HashMap<String, usize> = HashMap::default();
    for (_, word) in words(prose).filter(|(_, word)| word.len() > 4 && !is_function_word(word)) {
        *counts.entry(word.to_lowercase()).or_default() += 1;
    }
    for name in facts::names(prose) {
        counts.remove(&name.to_lowercase());
        *counts.entry(name.into()).or_default() += 2;
    }
    let mut counts: Vec<_> = counts
        .into_iter()
        .filter(|(_, count)| *count > 1)
        .map(|(word, count)| (Reverse(count), word))
        .collect();
    counts.sort();
    counts.into_iter().take(CANDIDATES).map(|(_, word)| word).collect()
}

/// Each block of the original, followed by its translation.
fn interleaved(original: &str, pairing: &Pairing) -> String {
    let blocks = Document::parse(original).blocks;
    let patches: Vec<_> =
        blocks.iter().map(|block| Patch::new(original, block.range.clone())).collect();
    let paired = patches.iter().zip(&blocks).map(|(patch, block)| {
        let first = &patch.text;
        let second = pairing.translation_of(&block.range)?.trim();
        let is_wordless = first.starts_with("$$") || first.starts_with(":::");
        let is_set_apart = matches!(block.kind, BlockKind::Code | BlockKind::Html);
        if first == second && (is_wordless || is_set_apart) {
            return None;
        }
        let second = &*markup::as_copy(second);
        Some(match block.kind {
            BlockKind::Rule => return None,
            BlockKind::Code | BlockKind::Html => {
                format!("{first}\n\n{}{second}", &original[block.range.start..patch.range.start])
            }
            BlockKind::Heading => {
                let end = first.find(" {#").or(first.rfind('\n')).unwrap_or(first.len());
                let (title, rest) = first.split_at(end);
                format!("{title} / {}{rest}", Document::parse(second).headings.first()?.text)
            }
            BlockKind::Footnote => format!("{first} /{}", second.split_once("]:")?.1),
            _ => format!("{first}\n\n> {}", without_marks(second).replace('\n', "\n> ")),
        })
    });
    sew(original, &patches, &paired.collect::<Vec<_>>())
}
