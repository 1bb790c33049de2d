//! The runs of passages that are written again, and what their new versions must keep.

use std::sync::LazyLock;

use regex::Regex;
use xsarena_prose::one_line;

use super::passage::{BOOK, Passage};
use crate::{
    anchors,
    edit::patchwork::{Patch, sew},
    typography::in_manner_of,
};

/// The reply for a passage of which the note leaves nothing.
pub(super) const CUT: &str = "[cut]";

/// What makes a block an item, a footnote or a quotation.
static LEAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:[-*+]|\d+[.)]|\[\^[^\]]+\]:|>) ").expect("a valid pattern"));

/// One passage, or several that follow one another.
pub(super) struct Run {
    pub passage: Passage,
    /// Why its passages were picked. There are none where the note touches all the prose.
    pub reasons: Vec<String>,
}

impl Run {
    /// Joins neighbours, up to `max_bytes`.
    pub fn gather(mut single: Vec<Self>, texts: &[String], max_bytes: usize) -> Vec<Self> {
        single.sort_by_key(|run| (run.passage.source, run.passage.patch.range.start));
        single.dedup_by(|next, last| {
            let one = &mut last.passage;
            let other = &next.passage;
            let text = &texts[one.source];
            let whole = one.patch.range.start..other.patch.range.end;
            let joins = one.is_prose
                && other.is_prose
                && whole.len() <= max_bytes
                && text[one.patch.range.end..other.patch.range.start].trim().is_empty();
            if joins {
                one.patch = Patch::new(text, whole);
                last.reasons.append(&mut next.reasons);
            }
            joins
        });
        single
    }

    pub fn may_be_cut(&self) -> bool {
        !self.reasons.is_empty() && !self.passage.is_heading
    }

    /// `new`, which has passed the gate, without the differences that nobody asked for.
    pub fn fitted(&self, new: &str) -> Result<String, String> {
        let old = &self.passage.patch.text;
        if new.contains(CUT) && !old.contains(CUT) {
            return Err(format!("the reply had {CUT} where the text must go on"));
        }
        if self.passage.is_heading {
            return if new.contains('\n') {
                Err("the text is a heading, and the reply must be one line".into())
            } else {
                Ok(new.trim_start_matches(['#', ' ']).into())
            };
        }
        if self.passage.patch.gains_heading_in(new) {
            return Err("the reply added a heading".into());
        }
        let lead = LEAD.find(old).filter(|_| !LEAD.is_match(new)).map_or("", |it| it.as_str());
        let new = format!("{lead}{new}");
        // A note on all the prose may be about its very punctuation.
        let new = if self.reasons.is_empty() { new } else { in_manner_of(old, "", &new) };
        let originals: Vec<_> = old.split("\n\n").map(|it| (one_line(it), it)).collect();
        let as_it_was = |paragraph| {
            let words = one_line(paragraph);
            originals.iter().find(|(own, _)| *own == words).map_or(paragraph, |(_, it)| *it)
        };
        Ok(new.split("\n\n").map(as_it_was).collect::<Vec<_>>().join("\n\n"))
    }
}

/// `texts` with the new version of each run that has one.
pub(super) fn sewn(texts: &[String], runs: &[Run], new: &[Option<String>]) -> Vec<String> {
    let sewn = |(source, text): (usize, &String)| {
        let mut patches = Vec::new();
        let mut versions = Vec::new();
        for (run, new) in runs.iter().zip(new).filter(|(run, _)| run.passage.source == source) {
            let mut patch = run.passage.patch.clone();
            if new.as_deref() == Some("") {
                patch.range.end = text.len() - text[patch.range.end..].trim_start().len();
            }
            patches.push(patch);
            versions.push(new.clone());
        }
        let changed = sew(text, &patches, &versions);
        if source == BOOK { anchors::followed(text, changed) } else { changed }
    };
    texts.iter().enumerate().map(sewn).collect()
}
