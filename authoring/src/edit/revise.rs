//! Changing the part of a book that the author names, as the author's note asks.

use minijinja::context;
use xsarena_prose::{Block, BlockKind, Document, Language, word_count};
use xsarena_protocol::{Expect, MAX_NOTE_BYTES, Part, Prompt, Reply, token_ceiling};

use super::{
    Brief, Portion, Revised,
    patchwork::{Patch, below, sew},
    recall::Wanted,
    scope::{Scope, Selection, Stretch},
};
use crate::{
    SpecError,
    gate::{self, Doubt, Task},
    layout::overlap,
    pieces::{Fallback, Pieces},
    spec::at_most,
    text::{head, title_key, without_attributes},
};

const PIECE_BYTES: usize = 12_000;
const RECALLED_TOKENS: usize = 6000;
/// Room for a note that asks for more.
const GROWTH_TOKENS: u32 = 800;

pub(super) struct Revision {
    brief: Brief,
    note: String,
    /// Of all that is revised.
    title: String,
    patches: Vec<(Stretch, Patch)>,
    versions: usize,
}

impl Revision {
    /// The revision that format 1 can order. Without a `scope`, `part` means what it did there.
    pub fn of_selection(
        brief: Brief,
        part: Selection,
        scope: Option<Scope>,
        note: String,
    ) -> Result<Self, SpecError> {
        check_note(&note)?;
        let (document, scope) = match scope {
            Some(scope) => (Document::parse_book(&brief.text), scope),
            None => (Document::parse(&brief.text), Scope::implied(&brief.text, &brief.name, part)?),
        };
        let blocks = document.blocks;
        Self::cut(brief, &blocks, Portion { title: scope.heading().into(), scope }, note)
    }

    pub fn of_portion(
        brief: Brief,
        portion: Portion,
        note: String,
        versions: usize,
    ) -> Result<Self, SpecError> {
        portion.scope.check(&brief.text)?;
        let blocks = Document::parse_book(&brief.text).blocks;
        Ok(Self { versions, ..Self::cut(brief, &blocks, portion, note)? })
    }

    fn cut(
        brief: Brief,
        blocks: &[Block],
        Portion { title, scope }: Portion,
        note: String,
    ) -> Result<Self, SpecError> {
        let piece_bytes = brief.piece_bytes(PIECE_BYTES, 2.0);
        let mut patches = Vec::new();
        for stretch in scope.0 {
            let body = &stretch.range;
            // Footnotes at the end are not the model's to reword.
            let inside = blocks.iter().filter(|block| overlap(body, &block.range));
            let last = inside.rev().find(|block| block.kind != BlockKind::Footnote);
            let range = body.start..last.map_or(body.start, |block| block.range.end.min(body.end));
            let cut = Patch::cut(&brief.text, range, piece_bytes);
            patches.extend(cut.into_iter().map(|patch| (stretch.clone(), patch)));
        }
        if patches.is_empty() {
            let title = without_attributes(&title);
            return Err(SpecError::new(format!("“{title}” has no text to revise"))
                .hint("`xsarena run continue` writes what is missing"));
        }
        Ok(Self { brief, note, title, patches, versions: 1 })
    }

    /// The pieces are all the patches of the first version, then those of the second.
    fn patch(&self, piece: usize) -> &(Stretch, Patch) {
        &self.patches[piece % self.patches.len()]
    }

    fn task(&self, piece: usize) -> Task<'_> {
        Task::Revision { original: &self.patch(piece).1.text, note: &self.note }
    }

    /// Whether the author's selection starts or stops within a line.
    fn is_fragment(&self) -> bool {
        let [(_, patch)] = &self.patches[..] else { return false };
        let before = self.brief.text[..patch.range.start].rsplit('\n').next();
        let after = self.brief.text[patch.range.end..].lines().next();
        [before, after].into_iter().flatten().any(|rest| !rest.trim().is_empty())
    }
}

pub(super) fn check_note(note: &str) -> Result<(), SpecError> {
    if note.trim().is_empty() {
        return Err(SpecError::new("the note is empty").hint("say what should change"));
    }
    at_most("the note", note.len(), MAX_NOTE_BYTES, "bytes")
}

/// The cap on a new version of `patch`.
pub(super) fn reply_tokens(patch: &Patch, complaint: Option<&str>) -> u32 {
    let growth = GROWTH_TOKENS * if complaint.is_some() { 3 } else { 1 };
    token_ceiling(&patch.text) * 3 / 2 + growth
}

impl Pieces for Revision {
    fn kind(&self) -> &'static str {
        if self.versions > 1 { Revised::VERSIONS } else { "revise" }
    }

    fn title(&self) -> String {
        format!("{}: {}", self.brief.name, self.title)
    }

    fn count(&self) -> usize {
        self.patches.len() * self.versions
    }

    fn label(&self, piece: usize) -> String {
        let title = &self.patch(piece).0.title;
        match self.versions {
            1 => title.clone(),
            _ => format!("{title}, version {}", piece / self.patches.len() + 1),
        }
    }

    fn prompt(&self, piece: usize, complaint: Option<&str>) -> Prompt {
        let (heading, patch) = self.patch(piece);
        let [before, after] = patch.surroundings(&self.brief.text);
        let values = context! {
            note => self.note.trim(),
            title => heading.title.as_str(),
            whole => (self.patches.len() > 1).then_some(self.title.as_str()),
            number => piece % self.patches.len() + 1,
            total => self.patches.len(),
            before,
            after,
            text => patch.text.as_str(),
            language => Language::of(head(&patch.text, 600)).map(|language| language.name),
            is_fragment => self.is_fragment(),
            version => self.brief.version(piece / self.patches.len(), self.versions),
            complaint,
        };
        let expect = Expect::Words(word_count(&patch.text) as u32);
        self.brief.ask("revise", values, reply_tokens(patch, complaint), expect)
    }

    fn reference(&self, piece: usize, prompt: &Prompt, window: Option<u32>) -> Option<String> {
        let wanted =
            Wanted { patch: &self.patch(piece).1, also: &self.note, usual_tokens: RECALLED_TOKENS };
        self.brief.recalled(wanted, prompt, window)
    }

    fn check(&self, piece: usize, reply: &Reply) -> Result<String, String> {
        let (heading, patch) = self.patch(piece);
        let mut text = &*patch.reply_to(self.task(piece), reply)?;
        let is_title = |line: &str| {
            [&heading.title, &self.title].iter().any(|title| title_key(title) == title_key(line))
        };
        while let Some((first, rest)) = text.split_once('\n')
            && (is_title(first) || gate::is_own_heading(first, &patch.text))
        {
            text = rest.trim_start();
        }
        let is_added = |passage: &str| text.contains(passage) && !patch.text.contains(passage);
        if text.lines().any(|line| line.starts_with('#') && is_title(line) && is_added(line)) {
            return Err("the reply started again under the same heading".into());
        }
        patch.check_own(text, &self.brief.text, &self.note)?;
        self.brief.check_not_copied(text, patch)?;
        // One level more keeps an undivided chapter from gaining sections.
        let own_top =
            Document::parse(&patch.text).headings.iter().map(|heading| heading.level - 1).min();
        Ok(below(own_top.unwrap_or(heading.level.max(3)), text))
    }

    fn doubt(&self, piece: usize, reply: &Reply) -> Option<Doubt> {
        gate::doubt(reply, self.task(piece), &self.brief.templates)
    }

    fn fallback(&self, piece: usize) -> Option<Fallback> {
        self.patch(piece).1.kept()
    }

    /// The note may have asked for it, so it is no reason to try again.
    fn remark(&self, piece: usize, text: &str) -> Option<String> {
        let (heading, patch) = self.patch(piece);
        patch.lost_citations(text).map(|loss| format!("“{}” {loss}", heading.name()))
    }

    fn assemble(&self, texts: &[Option<String>]) -> String {
        sew(&self.brief.text, self.patches.iter().map(|(_, patch)| patch), texts)
    }

    fn closing_part(&self, texts: &[Option<String>]) -> Option<Part> {
        let versions = texts.chunks(self.patches.len()).map(|texts| self.assemble(texts));
        (self.versions > 1)
            .then(|| Revised { versions: versions.collect(), ..Revised::default() }.part())
    }

    fn system_text(&self) -> String {
        self.brief.editor()
    }
}
