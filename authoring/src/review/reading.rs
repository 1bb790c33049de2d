//! Deriving a bible from a manuscript: notes on each section, then entries and open threads.
//!
//! Notes go by the hash of their section's text. Whoever keeps them can hand them to a later job,
//! which then reads only the sections that have changed.

use std::collections::BTreeMap;

use minijinja::context;
use serde::{Deserialize, Serialize};
use xsarena_prose::{one_line, sentences, word_count};
use xsarena_protocol::{BlobId, Expect, Prompt, Reply, sha256};

use super::{background::Background, compile::Compilation};
use crate::{
    Blobs, SpecError,
    gate::without_reasoning,
    layout::{Layout, Span},
    memory::{Fact, Notes},
    pieces::{Fallback, Pieces},
    prompt::ask,
    text::head,
};

/// More than this at once, and a model passes over the details.
const MAX_PIECE_BYTES: usize = 16_000;
const REPLY_TOKENS: u32 = 3000;

/// By the hash of their section.
pub(super) type Kept = BTreeMap<String, Notes>;

/// The output of [`ReviewTask::Bible`](super::ReviewTask::Bible).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Derived {
    /// In Markdown.
    pub bible: String,
    pub entries: usize,
    /// The notes that are worth keeping, by the hash of their section. A JSON object of this form
    /// is what [`Additions::notes`](crate::Additions::notes) names.
    pub notes: BTreeMap<String, serde_json::Value>,
    pub sections: usize,
    /// Those for which the model gave no readable notes, or only for a part.
    pub unread: usize,
}

/// What the notes on each section of `text` go by.
pub fn section_hashes(text: &str) -> Vec<String> {
    hashes(&Layout::new(text.into(), ""))
}

fn hashes(layout: &Layout) -> Vec<String> {
    let hash = |span| sha256(one_line(layout.of(span)).as_bytes());
    layout.sections.iter().map(|section| hash(&section.span)).collect()
}

pub(super) fn kept(blob: Option<&BlobId>, blobs: &Blobs) -> Result<Kept, SpecError> {
    let Some(blob) = blob else { return Ok(Kept::new()) };
    let all = blobs.get(blob).and_then(|blob| serde_json::from_slice(blob).ok());
    let all: BTreeMap<String, serde_json::Value> =
        all.ok_or_else(|| SpecError::new("the notes were not submitted with the job"))?;
    // Notes that cannot be read are made again.
    let read = |(hash, notes)| Some((hash, serde_json::from_value::<Notes>(notes).ok()?));
    Ok(all.into_iter().filter_map(read).filter(|(_, notes)| *notes != Notes::default()).collect())
}

pub(super) struct Derivation {
    layout: Layout,
    background: Background,
    sections: Vec<Read>,
    /// What the first round reads, each with the number of its section.
    pieces: Vec<(usize, Span)>,
    /// The rounds after the first.
    compilation: Option<Compilation>,
}

struct Read {
    hash: String,
    notes: Notes,
    is_whole: bool,
    is_simulated: bool,
}

/// What is stored of a reply in the first round.
#[derive(Serialize, Deserialize)]
struct Noted {
    notes: Notes,
    simulated: bool,
}

impl Derivation {
    pub fn new(layout: Layout, background: Background, kept: &Kept) -> Self {
        let mut job = Self {
            layout,
            background,
            sections: Vec::new(),
            pieces: Vec::new(),
            compilation: None,
        };
        let room = job.background.room_beside(&job.request("", "", None));
        for (at, hash) in hashes(&job.layout).into_iter().enumerate() {
            let notes = kept.get(&hash).cloned();
            let span = &job.layout.sections[at].span;
            if notes.is_none() {
                let bytes_per_room =
                    span.len() * room / job.layout.cost(std::slice::from_ref(span));
                let pieces = job.layout.cut(span, (bytes_per_room * 9 / 10).min(MAX_PIECE_BYTES));
                job.pieces.extend(pieces.map(|piece| (at, piece)));
            }
            let notes = notes.unwrap_or_default();
            job.sections.push(Read { hash, notes, is_whole: true, is_simulated: false });
        }
        job
    }

    fn request(&self, section: &str, text: &str, complaint: Option<&str>) -> String {
        let templates = &self.background.templates;
        let values = context! {
            title => self.layout.title.as_str(),
            form => templates.render("notes", context! {}),
            text => text.trim().replace("\r\n", "\n"),
            section, complaint,
        };
        templates.render("bible_notes", values)
    }

    fn read(&self, piece: usize, reply: &Reply) -> Result<Notes, String> {
        let text = self.layout.of(&self.pieces[piece].1);
        if reply.simulated {
            // `null` cannot read, so the opening stands in for what a model would note.
            let opening = sentences(text).next().map(|(_, first)| one_line(head(first, 200)));
            let claim = opening.unwrap_or_default();
            let fact = Fact { about: self.label(piece), quote: claim.clone(), claim };
            return Ok(Notes { facts: vec![fact], ..Notes::default() });
        }
        let (_, notes) = Notes::split_off(&without_reasoning(&reply.text));
        let notes = notes.ok_or("the reply had no <record> block")?.proven_by(text);
        if notes.summary.is_empty() && notes.facts.is_empty() {
            return Err("no note was about the text, with its quotation copied exactly".into());
        }
        Ok(notes)
    }

    fn take_notes(&mut self, texts: &[Option<String>]) {
        for ((section, _), text) in self.pieces.iter().zip(texts) {
            let read = &mut self.sections[*section];
            match text.as_ref().and_then(|text| serde_json::from_str::<Noted>(text).ok()) {
                Some(noted) => {
                    read.notes.extend(noted.notes);
                    read.is_simulated |= noted.simulated;
                }
                None => read.is_whole = false,
            }
        }
    }
}

impl Pieces for Derivation {
    fn kind(&self) -> &'static str {
        "bible"
    }

    fn title(&self) -> String {
        self.layout.title.clone()
    }

    fn count(&self) -> usize {
        self.compilation.as_ref().map_or(self.pieces.len(), Compilation::count)
    }

    fn label(&self, piece: usize) -> String {
        match &self.compilation {
            Some(compilation) => compilation.label(piece),
            None => self.layout.sections[self.pieces[piece].0].label.clone(),
        }
    }

    fn prompt(&self, piece: usize, complaint: Option<&str>) -> Prompt {
        if let Some(compilation) = &self.compilation {
            return compilation.prompt(&self.background, piece, complaint);
        }
        let text = self.layout.of(&self.pieces[piece].1);
        let words = Expect::Words((word_count(text) as u32 / 3).max(20));
        ask("", self.request(&self.label(piece), text, complaint), REPLY_TOKENS, words)
    }

    fn check(&self, piece: usize, reply: &Reply) -> Result<String, String> {
        if let Some(compilation) = &self.compilation {
            return compilation.check(piece, reply);
        }
        let noted = Noted { notes: self.read(piece, reply)?, simulated: reply.simulated };
        Ok(serde_json::to_string(&noted).expect("notes are plain data"))
    }

    fn fallback(&self, _piece: usize) -> Option<Fallback> {
        let outcome = match self.compilation {
            Some(_) => "the notes are listed as they are",
            None => "the bible lacks this part",
        };
        Some(Fallback { text: String::new(), outcome })
    }

    fn next_round(&mut self, texts: &[Option<String>]) -> bool {
        if let Some(compilation) = &mut self.compilation {
            return compilation.next_round(texts);
        }
        self.take_notes(texts);
        let notes: Vec<_> = self.sections.iter().map(|read| &read.notes).collect();
        self.compilation = Some(Compilation::new(&self.layout.title, &notes, &self.background));
        true
    }

    fn rounds_left(&self) -> u32 {
        self.compilation.as_ref().map_or(1, Compilation::rounds_left)
    }

    fn assemble(&self, _texts: &[Option<String>]) -> String {
        let bible = self.compilation.as_ref().map(Compilation::bible).unwrap_or_default();
        let is_worth_keeping =
            |read: &&Read| read.is_whole && !read.is_simulated && read.notes != Notes::default();
        let kept = self.sections.iter().filter(is_worth_keeping);
        let derived = Derived {
            bible: bible.to_markdown() + "\n",
            entries: bible.entries.len(),
            notes: kept.map(|read| (read.hash.clone(), serde_json::json!(read.notes))).collect(),
            sections: self.sections.len(),
            unread: self.sections.iter().filter(|read| !read.is_whole).count(),
        };
        serde_json::to_string_pretty(&derived).expect("a bible is plain data")
    }

    fn system_text(&self) -> String {
        String::new()
    }
}
