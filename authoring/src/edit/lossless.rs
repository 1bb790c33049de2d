//! Rewrites that may change the wording or the layout, and nothing that the text says.

use minijinja::context;
use serde::{Deserialize, Serialize};
use xsarena_prose::{Document, words};
use xsarena_protocol::{Expect, Prompt, Reply, token_ceiling};

use super::{
    Brief,
    patchwork::{Patch, below, is_prose, runs, sew},
};
use crate::{
    gate::says_the_same,
    pieces::{Fallback, Pieces},
};

const PIECE_BYTES: usize = 4000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lossless {
    Rewrite,
    ImproveFlow,
    BreakParagraphs,
    EnhanceStructure,
}

pub(super) struct Rewrite {
    brief: Brief,
    kind: Lossless,
    patches: Vec<Patch>,
    /// The level of the heading that each patch stands under.
    parents: Vec<u8>,
}

impl Rewrite {
    pub fn new(brief: Brief, kind: Lossless) -> Self {
        let document = Document::parse(&brief.text);
        let patches = runs(&document, brief.piece_bytes(PIECE_BYTES, 1.5), is_prose);
        let parent = |patch: &Patch| {
            let above = document
                .headings
                .partition_point(|heading| heading.range.start < patch.range.start);
            document.headings[..above].last().map_or(1, |heading| heading.level)
        };
        let parents = patches.iter().map(parent).collect();
        Self { brief, kind, patches, parents }
    }
}

impl Pieces for Rewrite {
    fn kind(&self) -> &'static str {
        match self.kind {
            Lossless::Rewrite => "lossless-rewrite",
            Lossless::ImproveFlow => "lossless-improve-flow",
            Lossless::BreakParagraphs => "lossless-break-paragraphs",
            Lossless::EnhanceStructure => "lossless-enhance-structure",
        }
    }

    fn title(&self) -> String {
        self.brief.name.clone()
    }

    fn count(&self) -> usize {
        self.patches.len()
    }

    fn label(&self, piece: usize) -> String {
        self.patches[piece].label()
    }

    fn prompt(&self, piece: usize, complaint: Option<&str>) -> Prompt {
        let text = &self.patches[piece].text;
        let task = self.kind().trim_start_matches("lossless-");
        let values = context! { task, text => text.as_str(), complaint };
        self.brief.ask(
            "lossless",
            values,
            token_ceiling(text) * 3 / 2 + 100,
            Expect::Rewrite(text.clone()),
        )
    }

    fn check(&self, piece: usize, reply: &Reply) -> Result<String, String> {
        let patch = &self.patches[piece];
        let text = &*patch.reply(reply)?;
        let spoken = |text| words(text).map(|(_, word)| word);
        if self.kind == Lossless::BreakParagraphs && !spoken(text).eq(spoken(&patch.text)) {
            return Err("the reply changed the words, and only paragraph breaks may change".into());
        }
        says_the_same(&patch.text, text)?;
        if !patch.gains_heading_in(text) {
            Ok(text.into())
        } else if self.kind == Lossless::EnhanceStructure {
            Ok(below(self.parents[piece], text))
        } else {
            Err("the reply added a heading".into())
        }
    }

    fn fallback(&self, piece: usize) -> Option<Fallback> {
        self.patches[piece].kept()
    }

    fn assemble(&self, texts: &[Option<String>]) -> String {
        sew(&self.brief.text, &self.patches, texts)
    }

    fn system_text(&self) -> String {
        self.brief.editor()
    }
}
