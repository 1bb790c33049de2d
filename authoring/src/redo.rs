//! The order that does some of a finished job's pieces again, and keeps the others.

use std::ops::Range;

use xsarena_prose::Document;
use xsarena_protocol::Part;

use crate::{
    Chapter, EditTask, Order, Outline, Section, Spec, SpecError,
    book::without_gap_marks,
    text::{head, newline_of, title_key},
};

/// So much of a section's start shows that it is still the one that the job wrote.
const OPENING_BYTES: usize = 40;

impl Order {
    /// For a job that edits a text. Its output is the whole text again. `None` for any other job.
    pub fn redoing_pieces(mut self, parts: &[Part], again: &[u32]) -> Option<Self> {
        let has_pieces = match &self.spec {
            Spec::Edit(spec) => !matches!(spec.task, EditTask::Synthesis { .. } | EditTask::Style),
            Spec::Revise(spec) => spec.portion.is_some() && spec.versions == 1,
            _ => false,
        };
        if !has_pieces {
            return None;
        }
        // A piece of an earlier round, such as a glossary, bears on all that came after it.
        let is_last_round = again.iter().all(|idx| parts.iter().any(|part| part.chunk_idx == *idx));
        let kept = parts.iter().filter(|part| is_last_round && !again.contains(&part.chunk_idx));
        self.additions.kept = kept.map(|part| (part.chunk_idx, part.text.clone())).collect();
        Some(self)
    }

    /// For a book, which `manuscript` holds as it is now. Its output is that manuscript with these
    /// sections written anew. `plan` is the outline that the job made, if it made one.
    pub fn redoing_sections(
        mut self,
        manuscript: &str,
        again: &[&Part],
        plan: Option<Outline>,
    ) -> Result<Self, SpecError> {
        let Spec::Book(spec) = &mut self.spec else {
            return Err(SpecError::new("the job wrote no book"));
        };
        let document = if self.additions.shape.own_form {
            Document::parse_book(manuscript)
        } else {
            Document::parse(manuscript)
        };
        let mut bodies =
            again.iter().map(|part| body(&document, part)).collect::<Result<Vec<_>, _>>()?;
        bodies.sort_by_key(|body| body.start);
        bodies.dedup();
        let newline = newline_of(manuscript);
        let mut emptied = manuscript.to_owned();
        for body in bodies.into_iter().rev() {
            emptied.replace_range(body, newline);
        }
        let plan = spec.outline.take().or(plan).unwrap_or_default();
        let shape = &mut self.additions.shape;
        let all = match plan.section_count() {
            0 => shape.sections.unwrap_or(spec.sections),
            count => count as u32,
        };
        spec.words = spec.words.map(|words| words / all.max(1) * again.len() as u32);
        shape.chapters = None;
        shape.sections = None;
        spec.outline = Some(narrowed(plan, again));
        spec.manuscript = Some(emptied);
        self.additions.review = None;
        Ok(self)
    }
}

fn body(document: &Document, part: &Part) -> Result<Range<usize>, SpecError> {
    let is_named = |heading: &str, title: &str| title_key(heading) == title_key(title);
    let chapter_title = part.chapter.as_deref().unwrap_or(&part.title);
    let chapters = document.chapters.iter().filter(|it| is_named(&it.heading.text, chapter_title));
    let mut bodies = chapters.flat_map(|chapter| {
        let sections = chapter.sections.iter().filter(|it| is_named(&it.heading.text, &part.title));
        let whole = (chapter_title == part.title).then(|| chapter.body());
        sections.map(|section| section.body()).chain(whole)
    });
    let is_the_jobs = |body: &Range<usize>| {
        let text = without_gap_marks(&document.text[body.clone()]);
        let opening = head(part.text.lines().next().unwrap_or_default(), OPENING_BYTES);
        text.trim().is_empty() || !opening.is_empty() && text.trim_start().starts_with(opening)
    };
    bodies.find(is_the_jobs).ok_or_else(|| {
        SpecError::new(format!("“{}” is no longer as the job left it", part.title))
            .hint("`xsarena author revise` changes a section that you have worked on")
    })
}

/// The plan with only these sections.
fn narrowed(mut plan: Outline, parts: &[&Part]) -> Outline {
    let chapter = |part: &&Part| {
        let title = part.chapter.clone().unwrap_or_else(|| part.title.clone());
        let planned = plan.chapters.iter().find(|chapter| chapter.title == title);
        let mut sections = planned.iter().flat_map(|chapter| &chapter.sections);
        let bare = || Section { title: part.title.clone(), ..Section::default() };
        let section = sections.find(|it| it.title == part.title).cloned().unwrap_or_else(bare);
        let brief = planned.map(|chapter| chapter.brief.clone()).unwrap_or_default();
        Chapter { title, brief, sections: vec![section] }
    };
    plan.chapters = parts.iter().map(chapter).collect();
    plan
}
