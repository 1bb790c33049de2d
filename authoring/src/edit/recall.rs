//! What the rest of a manuscript, and its bible, say about a piece that is being changed.
//!
//! It is found in the text that the job was given, so an edit by hand cannot leave it stale.

use std::sync::OnceLock;

use minijinja::context;
use xsarena_prose::sentences;
use xsarena_protocol::Prompt;

use super::{Brief, patchwork::Patch};
use crate::{
    Memory, SpecError,
    layout::{Layout, Span, overlap},
    memory::{Bible, Index, Passage, tokens},
};

/// A model's count of tokens can pass ours, and the piece matters more than what surrounds it.
const WINDOW_MARGIN: usize = 200;
const LEAST_USEFUL_TOKENS: usize = 100;
/// A reply may rightly quote a line from elsewhere, but not this much.
const MAX_COPIED_BYTES: usize = 300;
const MIN_SENTENCE_BYTES: usize = 40;
/// What the plan of a change may read, unless the author has chosen a context.
const PLANNING_TOKENS: usize = 60_000;

pub(super) struct Recall {
    bible: Bible,
    context: Option<u32>,
    /// Built when first needed, since a finished job is opened only for its output.
    book: OnceLock<(Layout, Index)>,
}

/// What a piece wants to be told.
pub(super) struct Wanted<'a> {
    pub patch: &'a Patch,
    /// More words to search by, such as the author's note.
    pub also: &'a str,
    /// The most to spend on it, unless the author has chosen a context.
    pub usual_tokens: usize,
}

impl Recall {
    pub fn new(memory: &Memory) -> Result<Self, SpecError> {
        memory.validate()?;
        Ok(Self {
            bible: Bible::parse(&memory.bible),
            context: memory.context,
            book: OnceLock::new(),
        })
    }
}

impl Brief {
    /// The whole book if that fits beside `prompt`, or else what is most like `note`.
    pub(super) fn bearing_on(
        &self,
        note: &str,
        prompt: &Prompt,
        window: Option<u32>,
    ) -> Option<String> {
        let recall = self.recall.as_ref()?;
        let values = context! { bible => recall.bible.to_markdown(), excerpts => self.text.trim() };
        let whole = self.templates.render("recall", values);
        let size = tokens(&whole) + prompt.input_tokens() as usize;
        let reply = prompt.max_tokens as usize + WINDOW_MARGIN;
        if size <= recall.context.map_or(PLANNING_TOKENS, |context| context as usize)
            && window.is_none_or(|window| size + reply <= window as usize)
        {
            return Some(whole);
        }
        let patch = &Patch::new("", 0..0);
        self.recalled(
            Wanted { patch, also: note, usual_tokens: PLANNING_TOKENS / 3 },
            prompt,
            window,
        )
    }

    /// As much as fits beside `prompt`, in the context and in the model's window.
    pub(super) fn recalled(
        &self,
        wanted: Wanted,
        prompt: &Prompt,
        window: Option<u32>,
    ) -> Option<String> {
        let recall = self.recall.as_ref()?;
        let templates = &self.templates;
        let render =
            |bible: &str, excerpts: &str| templates.render("recall", context! { bible, excerpts });
        let used = prompt.input_tokens() as usize + tokens(&render("…", "…"));
        let bible = tokens(&recall.bible.to_markdown());
        let mut room = match recall.context {
            Some(context) => (context as usize).saturating_sub(used),
            None => wanted.usual_tokens + bible.min(wanted.usual_tokens),
        };
        if let Some(window) = window {
            let taken = used + prompt.max_tokens as usize + WINDOW_MARGIN;
            room = room.min((window as usize).saturating_sub(taken));
        }
        if room < LEAST_USEFUL_TOKENS {
            return None;
        }
        let query = format!("{}\n{}", wanted.also, wanted.patch.text);
        let bible = recall.bible.bearing_on(&query, room / 2);
        let (layout, index) = recall.book.get_or_init(|| indexed(&self.text));
        let room = room.saturating_sub(tokens(&bible));
        let span = |passage: &Passage| {
            let start = layout.sections[passage.section].span.start;
            start + passage.range.start..start + passage.range.end
        };
        let is_apart = |passage: &Passage| !overlap(&span(passage), &wanted.patch.range);
        // The index allows less for a section's label than it may take.
        let found = index.search(&query, &recall.bible, room * 7 / 8, is_apart);
        let mut spans: Vec<Span> = found.iter().map(span).collect();
        while layout.cost(&spans) > room {
            spans.pop();
        }
        let excerpts = layout.show(templates, &[], &spans);
        (!bible.is_empty() || !excerpts.is_empty()).then(|| render(&bible, &excerpts))
    }

    /// Refuses a new version of `patch` that has taken in what it was shown of the rest of the text.
    pub(super) fn check_not_copied(&self, new: &str, patch: &Patch) -> Result<(), String> {
        if self.recall.is_none() {
            return Ok(());
        }
        let is_added = |words: &str| !patch.text.contains(words);
        let has_tag =
            ["<excerpt", "<bible>"].into_iter().any(|tag| new.contains(tag) && is_added(tag));
        let added = sentences(new)
            .map(|(_, it)| it)
            .filter(|it| it.len() >= MIN_SENTENCE_BYTES && is_added(it));
        let elsewhere = [&self.text[..patch.range.start], &self.text[patch.range.end..]];
        let copied = added.filter(|sentence| elsewhere.iter().any(|text| text.contains(sentence)));
        if has_tag || copied.map(str::len).sum::<usize>() > MAX_COPIED_BYTES {
            return Err("the reply copied text that was given only for context".into());
        }
        Ok(())
    }
}

fn indexed(text: &str) -> (Layout, Index) {
    let layout = Layout::new(text.into(), "the opening");
    let mut index = Index::default();
    for (at, section) in layout.sections.iter().enumerate() {
        index.add(at, layout.of(&section.span));
    }
    (layout, index)
}

#[cfg(test)]
mod tests {
    use xsarena_protocol::{BlobId, Reply};

    use super::*;
    use crate::{
        EditSpec, EditTask, Order, Selection, Spec,
        testing::{Engine, Run, prose, says},
    };

    const FACT: &str = "Odile had lost her left hand at Sedan.";

    fn book() -> String {
        let middle = |at| format!("## Chapter {at}\n\n{}\n\n", prose(&format!("{at}"), 400));
        let middle: String = (2..40).map(middle).collect();
        format!(
            "## Chapter 1\n\n{FACT}\n\n{middle}## Chapter 40\n\nOdile took up the heavy basket and went out into the yard.\n"
        )
    }

    fn edit(
        task: EditTask,
        memory: Option<Memory>,
        window: Option<u32>,
        model: impl FnMut(&str, &Prompt) -> Option<Reply>,
    ) -> Run {
        let text = BlobId::of(book().as_bytes());
        let blobs = [(text.clone(), book().into())].into();
        let spec = EditSpec {
            name: "book.md".into(),
            text,
            task,
            piece_bytes: Some(2000),
            templates: [].into(),
        };
        let mut order = Order::from(Spec::Edit(spec));
        order.additions.memory = memory;
        Engine { blobs, window, ..Engine::default() }.run(order, model)
    }

    fn revision() -> EditTask {
        EditTask::Revise { part: Selection::Chapter(40), note: "Slow it down".into() }
    }

    #[test]
    fn a_piece_is_told_what_the_bible_and_a_distant_chapter_say_within_any_window() {
        let translation = EditTask::Translate { to: "de".into(), bilingual: false };
        let memory = Memory { bible: "- **Odile**: a widow".into(), ..Memory::default() };
        for task in [revision(), EditTask::Polish, translation] {
            for (memory, window) in [(None, None), (Some(memory.clone()), Some(4096))] {
                let is_told = memory.is_some();
                let run = edit(task.clone(), memory, window, |_, _| None);
                let (call, prompt) = run
                    .calls
                    .iter()
                    .find(|(call, _)| run.prompt(call.as_str()).contains("yard.\n</text>"))
                    .unwrap();
                let request = run.prompt(call.as_str());
                assert_eq!(
                    [FACT, "a widow"].map(|it| request.contains(it)),
                    [is_told; 2],
                    "{task:?}"
                );
                assert!(prompt.input_tokens() + prompt.max_tokens <= 4096);
            }
        }
    }

    #[test]
    fn a_reply_that_takes_in_the_rest_of_the_book_is_refused() {
        let copy = format!(
            "Odile took up the heavy basket and went out into the yard.\n\n{}",
            prose("7", 100)
        );
        let run = edit(revision(), Some(Memory::default()), None, |_, _| says(&*copy));
        assert!(run.output == book() && run.is_flagged("copied text"), "{:?}", run.flags);
    }
}
