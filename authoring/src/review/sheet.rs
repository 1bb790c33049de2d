//! What each call of a review is given to read.

use std::sync::OnceLock;

use crate::layout::{Layout, Span};

/// A short stretch is still compared with this many tokens from elsewhere, where they fit.
const LEAST_EXCERPT_TOKENS: usize = 8000;
/// The text just before a stretch is about the same things, whatever its words.
const MAX_LEAD_IN_TOKENS: usize = 3000;
/// A book that is cheap to read is read up to so many times, each stretch beside other claims,
/// while its first round stays within these calls and tokens.
const MOST_LOOKS: usize = 3;
const AFFORDABLE_CALLS: usize = 20;
const AFFORDABLE_TOKENS: usize = 280_000;

#[derive(Default, Clone)]
pub(super) struct Sheet {
    /// The text to check, in order and apart.
    pub passages: Vec<Span>,
    /// Text that it must be compared with.
    pub given: Vec<Span>,
    /// The tokens that are left for claims from elsewhere.
    pub spare: usize,
    /// How many other sheets show the same text, with the claims that are more like it.
    pub look: usize,
    /// The earlier findings that it checks again.
    pub cases: Vec<usize>,
    /// `given` and those claims. Gathered when first needed, which a replay never does.
    pub excerpts: OnceLock<Vec<Span>>,
}

/// A finding that is to be looked at again.
pub(super) struct Recheck {
    pub case: usize,
    /// The faulty passage, then the other places that were changed for it.
    pub places: Vec<Span>,
    pub standing: Option<Span>,
    /// What telling the model about it takes.
    pub tokens: usize,
}

/// The part of `room` that is text to check, when claims from elsewhere must fit beside it.
fn own_share(room: usize) -> usize {
    room * 3 / 5
}

/// The sheets that cover `scope`, each within `room` tokens.
pub(super) fn first_reading(layout: &Layout, scope: &[Span], room: usize) -> Vec<Sheet> {
    if let Some(sheet) = Sheet::whole(layout, scope, room) {
        return vec![sheet];
    }
    // Nothing comes before the opening, so it can have all the room.
    let is_all = scope == layout.spans();
    let first = if is_all { room } else { own_share(room) };
    let stretches = layout.stretches(scope, first, own_share(room));
    let affordable = AFFORDABLE_CALLS.min(AFFORDABLE_TOKENS / room);
    let looks = (affordable.saturating_sub(1) / (stretches.len() - 1).max(1)).clamp(1, MOST_LOOKS);
    let mut sheets = Vec::new();
    let mut comparable = layout.cost(&without(layout.spans(), scope));
    for passages in stretches {
        let used = layout.cost(&passages);
        let spare = room.saturating_sub(used).min((used * 2 / 3).max(LEAST_EXCERPT_TOKENS));
        let useful = comparable.div_ceil(spare.max(1)).clamp(1, looks);
        let lead_in = (useful * spare / MOST_LOOKS).min(MAX_LEAD_IN_TOKENS);
        let given = layout.before(passages[0].start, lead_in);
        let sheet = Sheet { passages, spare, ..Sheet::default() };
        sheets.extend((0..useful - 1).map(|look| Sheet { look, ..sheet.clone() }));
        let spare = spare.saturating_sub(layout.cost(&given));
        sheets.push(Sheet { look: useful - 1, given, spare, ..sheet });
        comparable += used;
    }
    sheets
}

/// The sheets that check `rechecks`: the whole book again if it fits, or else their surroundings.
pub(super) fn later_reading(
    layout: &Layout,
    scope: &[Span],
    rechecks: &[Recheck],
    room: usize,
) -> Vec<Sheet> {
    let told: usize = rechecks.iter().map(|recheck| recheck.tokens).sum();
    if let Some(sheet) = Sheet::whole(layout, scope, room.saturating_sub(told)) {
        let cases = rechecks.iter().map(|recheck| recheck.case).collect();
        return vec![Sheet { cases, ..sheet }];
    }
    let most = room * 3 / 4;
    let mut sheets: Vec<(Sheet, usize)> = Vec::new();
    for recheck in rechecks {
        let given: Vec<_> = recheck.standing.iter().map(|span| layout.around(span)).collect();
        let mut size = recheck.tokens + layout.cost(&given);
        let mut passages = Vec::new();
        for place in &recheck.places {
            let around = [layout.around(place)];
            if passages.is_empty() || size + layout.cost(&around) <= most {
                size += layout.cost(&around);
                passages.extend(around);
            }
        }
        if sheets.last().is_none_or(|(_, used)| used + size > most) {
            sheets.push((Sheet::default(), 0));
        }
        let (sheet, used) = sheets.last_mut().expect("one was begun");
        sheet.passages.extend(passages);
        sheet.given.extend(given);
        sheet.cases.push(recheck.case);
        *used += size;
    }
    let finished = |(sheet, used): (Sheet, usize)| {
        let passages = layout.joined(sheet.passages);
        let given = without(layout.joined(sheet.given), &passages);
        Sheet { passages, given, spare: room.saturating_sub(used).min(used / 3), ..sheet }
    };
    sheets.into_iter().map(finished).collect()
}

impl Sheet {
    fn whole(layout: &Layout, scope: &[Span], room: usize) -> Option<Self> {
        let mut given = without(layout.spans(), scope);
        given.retain(|span| !layout.of(span).trim().is_empty());
        let fits = layout.cost(scope) + layout.cost(&given) <= room;
        fits.then(|| Self { passages: scope.to_vec(), given, ..Self::default() })
    }
}

/// What is left of `spans` without `holes`. Both are in order and apart.
fn without(spans: Vec<Span>, holes: &[Span]) -> Vec<Span> {
    let mut left = Vec::new();
    for mut span in spans {
        let first = holes.partition_point(|hole| hole.end <= span.start);
        for hole in holes[first..].iter().take_while(|hole| hole.start < span.end) {
            left.push(span.start..hole.start);
            span.start = hole.end;
        }
        left.push(span);
    }
    left.retain(|span| !span.is_empty());
    left
}
