//! What planning and writing both work from: the spec, with its material opened.

use xsarena_prose::{Language, Passage, Place, one_line, split};

use super::{BookSpec, Flow, Shape, existing::Existing, remembrance::MOST_BY_DEFAULT};
use crate::{
    Additions, Blobs, Directive, DirectiveKind, Library, Memory, SpecError, templates::Templates,
    text::head,
};

/// Notes up to this size go whole into every prompt. Longer ones are searched, as sources are.
const MAX_INLINE_NOTES: usize = 12_000;
const NOTE_PASSAGE_BYTES: usize = 1200;
const MAX_TITLE_BYTES: usize = 100;

pub(super) struct Setting {
    /// Without its outline and its manuscript.
    pub spec: BookSpec,
    pub shape: Shape,
    pub memory: Option<Memory>,
    /// A review follows, and will want notes on the whole book.
    pub is_reviewed: bool,
    pub templates: Templates,
    /// The language asked for, or that of the manuscript.
    pub language: Option<Language>,
    pub sources: Option<Library>,
    pub long_notes: Option<Library>,
    pub existing: Option<Existing>,
}

impl Setting {
    pub fn new(
        mut spec: BookSpec,
        additions: &Additions,
        blobs: &Blobs,
    ) -> Result<Self, SpecError> {
        let mut shape = additions.shape.clone();
        spec.sections = shape.sections.unwrap_or(spec.sections);
        let sources = spec.sources.as_ref().map(|id| {
            let missing = || SpecError::new("the sources were not submitted with the job");
            Library::from_blob(blobs.get(id).ok_or_else(missing)?)
        });
        let long_notes = spec.notes.take_if(|notes| notes.len() > MAX_INLINE_NOTES);
        let existing = spec.manuscript.take().map(|text| Existing::new(text, shape.own_form));
        if existing.as_ref().is_some_and(Existing::has_whole_chapters) {
            shape.chapters.get_or_insert(spec.sections);
        }
        let asked = spec.language.as_deref().filter(|name| !name.trim().is_empty());
        let language =
            asked.map(Language::named).or_else(|| Language::of(&existing.as_ref()?.voice));
        let reading = Directive::find(DirectiveKind::Overlay, "further_reading");
        if let Some(reading) = reading.filter(|_| spec.further_reading)
            && !spec.system.overlays.iter().any(|overlay| overlay.trim() == reading.text.trim())
        {
            spec.system.overlays.push(reading.text.into());
        }
        Ok(Self {
            templates: Templates::new(&spec.templates)?,
            sources: sources.transpose()?,
            long_notes: long_notes.as_deref().map(searchable),
            shape,
            memory: additions.memory.clone(),
            is_reviewed: additions.review.is_some(),
            language,
            existing,
            spec,
        })
    }

    /// A short subject is the author's title. A long one, or a heap of notes, needs one made.
    pub fn needs_title(&self) -> bool {
        let has_notes = self.spec.notes.is_some() || self.long_notes.is_some();
        self.existing.is_none() && (has_notes || self.spec.subject.trim().len() > MAX_TITLE_BYTES)
    }

    /// What happens in a story depends on what was told before, as does the rest of a manuscript.
    pub fn flow(&self, is_story: bool) -> Flow {
        let is_continuous = is_story || self.existing.is_some();
        if self.shape.flow_is_open && is_continuous { Flow::Serial } else { self.spec.flow }
    }

    /// The most tokens in one of the few prompts that come before the writing.
    pub fn planning_context(&self) -> usize {
        let chosen = self.memory.as_ref().and_then(|memory| memory.context);
        chosen.map_or(MOST_BY_DEFAULT, |context| context as usize)
    }

    pub fn working_title(&self) -> String {
        head(&one_line(&self.spec.subject), MAX_TITLE_BYTES).into()
    }

    pub fn is_bilingual(&self) -> bool {
        let system = &self.spec.system;
        let mut texts = system.overlays.iter().chain([&system.base]).chain(&system.extra);
        texts.any(|text| ["ilingual", "BILINGUAL"].iter().any(|word| text.contains(word)))
    }

    /// All that an order without memory says of the kind of book.
    pub fn has_fiction_base(&self) -> bool {
        self.spec.system.base.contains("work of fiction")
    }

    /// How many times the tokens of English to allow for.
    pub fn token_factor(&self, language: Option<&Language>) -> f64 {
        match language {
            _ if self.is_bilingual() => 2.0,
            Some(language) => language.token_factor(),
            None if self.spec.subject.is_ascii() => 1.0,
            None => 3.0,
        }
    }
}

fn searchable(notes: &str) -> Library {
    let passage = |text: &str| Passage { text: text.trim().into(), place: Place::Line(1) };
    let mut library = Library::default();
    library
        .add("notes".into(), split(notes, NOTE_PASSAGE_BYTES).into_iter().map(passage).collect());
    library
}
