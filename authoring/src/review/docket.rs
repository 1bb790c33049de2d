//! The findings of all rounds, and the text as their mends have left it.

use xsarena_prose::one_line;

use super::{
    Change, Finding, Flaw, Report,
    edit::{Edit, Shift},
    proof::{Found, Reading, Standing},
};
use crate::layout::{Layout, Span, overlap};

pub(super) struct Docket {
    pub layout: Layout,
    /// The text that is under review, in order and apart.
    pub scope: Vec<Span>,
    pub cases: Vec<Case>,
    /// All but its findings.
    report: Report,
}

/// One fault, through the rounds. Its spans follow the text as that changes.
pub(super) struct Case {
    pub kind: Flaw,
    pub explanation: String,
    pub faulty: Span,
    /// `None` is the bible.
    pub standing: Option<Span>,
    /// As they were first found.
    pub quote: String,
    pub other_quote: String,
    pub changes: Vec<(Span, Edit)>,
    pub state: State,
}

#[derive(PartialEq)]
pub(super) enum State {
    /// No mend was offered, or none is asked for any more.
    Open,
    /// The mend could not be made, for this reason.
    Refused(String),
    /// Changed in the last round, and not yet checked.
    Changed,
    Mended,
}

impl Docket {
    pub fn new(layout: Layout, scope: Vec<Span>) -> Self {
        Self { layout, scope, cases: Vec::new(), report: Report::default() }
    }

    /// Takes in a round, in which `None` is a call without a readable reply, and makes its edits.
    pub fn settle(&mut self, readings: Vec<Option<Reading>>) {
        for case in &mut self.cases {
            let is_mended = matches!(case.state, State::Changed | State::Mended);
            case.state = if is_mended { State::Mended } else { State::Open };
        }
        self.report.passages += readings.len();
        self.report.unchecked += readings.iter().filter(|reading| reading.is_none()).count();
        let mut edits = Vec::new();
        for reading in readings.into_iter().flatten() {
            self.report.unproven += reading.unproven;
            for found in reading.found {
                if self.is_about_this_text(&found) {
                    self.take(found, &mut edits);
                }
            }
        }
        if !edits.is_empty() {
            self.make(edits);
        }
    }

    pub fn report(&self) -> Report {
        let line = |span: &Span| self.layout.line_at(span.start);
        let change = |(span, edit): &(Span, Edit)| Change {
            line: line(span),
            old: edit.old.clone(),
            new: edit.new.clone(),
        };
        let finding = |case: &Case| Finding {
            kind: case.kind,
            explanation: case.explanation.clone(),
            line: line(&case.faulty),
            quote: case.quote.clone(),
            other_line: case.standing.as_ref().map(line),
            other_quote: case.other_quote.clone(),
            mended: matches!(case.state, State::Changed | State::Mended),
            changes: case.changes.iter().map(change).collect(),
        };
        let mut findings: Vec<_> = self.cases.iter().map(finding).collect();
        findings.sort_by_key(|finding| finding.line);
        Report { findings, ..self.report.clone() }
    }

    /// A stored verdict counts in bytes of the text that it was made for. Should a later release
    /// put a book together differently, it must not cut into other words.
    fn is_about_this_text(&self, found: &Found) -> bool {
        let text = &self.layout.text;
        let has_standing = match &found.standing {
            Standing::Text(span) => text.get(span.clone()).is_some(),
            Standing::Bible(_) => true,
        };
        has_standing
            && text.get(found.faulty.clone()).is_some()
            && found.edits.iter().all(|edit| text.get(edit.span()) == Some(&edit.old))
    }

    /// Adds the finding's edits to those of the round, unless one of them is in another's way.
    fn take(&mut self, found: Found, edits: &mut Vec<Edit>) {
        // Several calls may see one fault. If this is another, the check of the mend will find it.
        let is_seen_to = |case: &Case| {
            case.state == State::Changed
                && case.kind == found.kind
                && overlap(&case.faulty, &found.faulty)
        };
        if self.cases.iter().any(is_seen_to) {
            return;
        }
        let at = self.case_of(&found);
        let case = &mut self.cases[at];
        if case.state == State::Changed {
            return;
        }
        let clashes = found.edits.iter().any(|new| edits.iter().any(|old| new.clashes_with(old)));
        case.state = match found.refusal {
            Some(refusal) => State::Refused(refusal),
            None if clashes => State::Refused("another repair changed the same words".into()),
            None if found.edits.is_empty() => State::Open,
            None => State::Changed,
        };
        if case.state == State::Changed {
            case.changes.extend(found.edits.iter().map(|edit| (edit.span(), edit.clone())));
            edits.extend(found.edits);
        }
    }

    /// The case about the same two passages, which is opened if there is none.
    fn case_of(&mut self, found: &Found) -> usize {
        let (standing, other_quote) = match &found.standing {
            Standing::Text(span) => (Some(span.clone()), one_line(self.layout.of(span))),
            Standing::Bible(quote) => (None, quote.clone()),
        };
        let is_same = |case: &Case| {
            let stands_alike = match (&case.standing, &standing) {
                (Some(one), Some(other)) => overlap(one, other),
                (None, None) => case.other_quote == other_quote,
                _ => false,
            };
            stands_alike && overlap(&case.faulty, &found.faulty)
        };
        self.cases.iter().position(is_same).unwrap_or_else(|| {
            self.cases.push(Case {
                kind: found.kind,
                explanation: found.explanation.clone(),
                faulty: found.faulty.clone(),
                standing,
                quote: one_line(self.layout.of(&found.faulty)),
                other_quote,
                changes: Vec::new(),
                state: State::Open,
            });
            self.cases.len() - 1
        })
    }

    fn make(&mut self, mut edits: Vec<Edit>) {
        edits.sort_by_key(|edit| edit.at);
        edits.dedup();
        let shift = Shift::of(&edits);
        for case in &mut self.cases {
            let changed = case.changes.iter_mut().map(|(span, _)| span);
            for span in changed.chain([&mut case.faulty]).chain(&mut case.standing) {
                *span = shift.carry(span);
            }
        }
        let text = &self.layout.text;
        self.layout = Layout::new(Edit::make(&edits, text, 0..text.len()), &self.layout.title);
        let scope: Vec<_> = self.scope.iter().map(|span| shift.carry(span)).collect();
        self.scope = self.layout.within(&scope);
        self.report.rounds.push(edits);
    }
}
