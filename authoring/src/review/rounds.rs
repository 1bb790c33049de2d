//! The calls of a review: a reading of the whole, then of what its mends changed.
//!
//! Mends come back with the findings, so a round costs the same however many there are. The last
//! round may mend nothing, which is why every change is checked.

use std::sync::OnceLock;

use minijinja::{Value, context};
use xsarena_prose::one_line;
use xsarena_protocol::{Prompt, Reply, Stage};

use super::{
    Flaw,
    background::Background,
    claims::{Claims, take_best},
    docket::{Case, Docket, State},
    proof::{self, Evidence},
    refit::Refitting,
    sheet::{self, Recheck, Sheet},
};
use crate::{
    Contradiction, Contradictions, Forecast, Phase,
    forecast::likely,
    json,
    layout::{Layout, Span, any_overlap},
    memory::tokens,
    pieces::{Fallback, Pieces},
    prompt::ask,
    text::head,
};

const ROUNDS: u32 = 3;
/// What a finding with its mend takes in a reply, and the context that earns room for one more.
const FINDING_TOKENS: u32 = 300;
const CONTEXT_PER_FINDING: usize = 600;
const FINDINGS_PER_CALL: std::ops::RangeInclusive<usize> = 4..=60;
/// The check of a long book's mends is taken to read one part in this many.
const CHECKED_SHARE: usize = 6;
/// The changes of one mend that the next round is told of.
const CHANGES_TOLD: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// The output is the mended text.
    Mend,
    /// The output is [`Contradictions`] as JSON.
    ListContradictions,
}

pub(super) struct Review {
    pub docket: Docket,
    background: Background,
    aim: Aim,
    /// From 1.
    round: u32,
    sheets: Vec<Sheet>,
    /// The tokens of a prompt that the book may take, and those that the bible may.
    room: usize,
    bible_room: usize,
    claims: OnceLock<Claims>,
}

impl Review {
    fn new(layout: Layout, scope: Vec<Span>, background: Background, aim: Aim) -> Self {
        let mut review = Self {
            docket: Docket::new(layout, scope),
            background,
            aim,
            round: 1,
            sheets: Vec::new(),
            room: 0,
            bible_room: 0,
            claims: OnceLock::new(),
        };
        let with_every_rule = context! { bible => "…", has_excerpts => true, earlier => [""] };
        let room = review.background.room_beside(&review.request(with_every_rule));
        let Docket { layout, scope, .. } = &review.docket;
        let bible = tokens(&review.background.bible.to_markdown());
        let spare = room.saturating_sub(layout.cost(&layout.spans()));
        review.bible_room = bible.min(spare.max(room / 4));
        review.room = room - review.bible_room;
        if !scope.is_empty() {
            review.sheets = sheet::first_reading(layout, scope, review.room);
        }
        review
    }

    pub fn of(
        layout: Layout,
        scope: Vec<Span>,
        background: Background,
        aim: Aim,
    ) -> Refitting<Self> {
        Refitting::new(background, move |background| {
            Self::new(layout.clone(), scope.clone(), background, aim)
        })
    }

    pub fn of_all(layout: Layout, background: Background, aim: Aim) -> Refitting<Self> {
        let scope = layout.spans();
        Self::of(layout, scope, background, aim)
    }

    /// Adds the first reading and one check of some mends to the forecast.
    pub fn rehearse(&self, stage: Stage, forecast: &mut Forecast) {
        let Some(first) = self.sheets.first() else { return };
        let prompt = self.prompt(0, None);
        let size = |sheet: &Sheet| {
            self.docket.layout.cost(&sheet.passages)
                + self.docket.layout.cost(&sheet.given)
                + sheet.spare
        };
        // Counted by their size, as gathering every sheet's claims would take a while.
        let all: usize = self.sheets.iter().map(size).sum();
        let check = if self.sheets.len() == 1 { all } else { all / CHECKED_SHARE };
        let calls = (self.sheets.len() + check.div_ceil(self.room)) as u64;
        let mut phase = Phase::new(stage);
        phase.chain = 2;
        phase.count(&prompt, calls);
        let instructions = (phase.prompt_tokens / calls).saturating_sub(likely(size(first)));
        phase.prompt_tokens = calls * instructions + likely(all + check);
        forecast.phases.push(phase);
        forecast.show_too(self.label(0), prompt);
    }

    fn may_edit(&self) -> bool {
        self.may_edit_in(self.round)
    }

    fn may_edit_in(&self, round: u32) -> bool {
        self.aim == Aim::Mend && round < ROUNDS
    }

    fn most_findings(&self) -> usize {
        let (least, most) = FINDINGS_PER_CALL.into_inner();
        (self.background.context / CONTEXT_PER_FINDING).clamp(least, most)
    }

    fn request(&self, values: Value) -> String {
        let values = context! {
            title => self.docket.layout.title.as_str(),
            repeats => self.aim == Aim::Mend,
            repairs => self.may_edit(),
            most => self.most_findings(),
            roomy => self.background.is_roomy(),
            ..values
        };
        self.background.templates.render("review", values)
    }

    fn excerpts<'s>(&self, sheet: &'s Sheet) -> &'s [Span] {
        sheet.excerpts.get_or_init(|| {
            let Docket { layout, scope, .. } = &self.docket;
            let Background { bible, facts, .. } = &self.background;
            let mut excerpts = sheet.given.clone();
            if sheet.spare == 0 {
                return excerpts;
            }
            // In the first round, what comes later has its own turn to look back at this.
            let admits = |claim: &Span| {
                (self.round > 1
                    || claim.end <= sheet.passages[0].start
                    || !any_overlap(scope, claim))
                    && !any_overlap(&sheet.passages, claim)
                    && !any_overlap(&sheet.given, claim)
            };
            let claims = self.claims.get_or_init(|| Claims::new(layout, bible, facts));
            let mut ranked = claims.ranked(&sheet.passages, admits);
            let mut helpings =
                std::iter::repeat_with(|| take_best(&mut ranked, layout, sheet.spare));
            excerpts.extend(helpings.nth(sheet.look).unwrap_or_default());
            excerpts
        })
    }

    fn bible_for(&self, sheet: &Sheet) -> String {
        let passages: Vec<_> = sheet.passages.iter().map(|it| self.docket.layout.of(it)).collect();
        self.background.bible.bearing_on(&passages.join("\n"), self.bible_room)
    }

    /// What the next round has to look at.
    fn rechecks(&self) -> Vec<Recheck> {
        let mut rechecks = Vec::new();
        for (at, case) in self.docket.cases.iter().enumerate() {
            let gets_another_try =
                matches!(case.state, State::Refused(_)) && self.may_edit_in(self.round + 1);
            if case.state == State::Changed || gets_another_try {
                let mut places = vec![case.faulty.clone()];
                let around = self.docket.layout.around(&case.faulty);
                let changed = case.changes.iter().map(|(span, _)| span.clone());
                places.extend(changed.filter(|it| it.start < around.start || it.end > around.end));
                let standing = case.standing.clone();
                let tokens = tokens(&account(case)) + 2;
                rechecks.push(Recheck { case: at, places, standing, tokens });
            }
        }
        rechecks.sort_by_key(|recheck| recheck.places[0].start);
        rechecks
    }

    fn contradictions(&self) -> Contradictions {
        let report = self.docket.report();
        let mut found = Vec::new();
        for finding in report.findings {
            if let (Flaw::Contradiction, Some(other_line)) = (finding.kind, finding.other_line) {
                let super::Finding { line, quote, other_quote, explanation, .. } = finding;
                found.push(Contradiction { line, quote, other_line, other_quote, explanation });
            }
        }
        Contradictions { found, passages: report.passages, unchecked: report.unchecked }
    }
}

/// What the next round is told of a finding.
fn account(case: &Case) -> String {
    let short = |text: &str| one_line(head(text, 120));
    let outcome = match &case.state {
        State::Refused(why) => format!("NOT REPAIRED, because {why}"),
        _ => {
            let latest = case.changes.iter().rev().take(CHANGES_TOLD);
            let told = latest.map(|(_, it)| format!("“{}” → “{}”", short(&it.old), short(&it.new)));
            told.collect::<Vec<_>>().join("; ")
        }
    };
    format!("{} ({outcome})", head(&case.explanation, 300))
}

impl Pieces for Review {
    fn kind(&self) -> &'static str {
        match self.aim {
            Aim::Mend => "review",
            Aim::ListContradictions => "contradictions",
        }
    }

    fn title(&self) -> String {
        self.docket.layout.title.clone()
    }

    fn count(&self) -> usize {
        self.sheets.len()
    }

    fn label(&self, piece: usize) -> String {
        let task = if self.round == 1 { "the review" } else { "the check of the mends" };
        if self.sheets.len() == 1 {
            return task.into();
        }
        let first = self.docket.layout.section_at(self.sheets[piece].passages[0].start);
        format!("{task} from “{}” on", first.label)
    }

    fn prompt(&self, piece: usize, complaint: Option<&str>) -> Prompt {
        let sheet = &self.sheets[piece];
        let excerpts = self.excerpts(sheet);
        let earlier = sheet.cases.iter().map(|&case| account(&self.docket.cases[case]));
        let request = self.request(context! {
            bible => self.bible_for(sheet),
            text => self.docket.layout.show(&self.background.templates, &sheet.passages, excerpts),
            has_excerpts => !excerpts.is_empty() || self.sheets.len() > 1,
            earlier => earlier.collect::<Vec<_>>(),
            complaint,
        });
        let most = self.most_findings();
        let schema = proof::schema(most, self.may_edit());
        ask("", request, FINDING_TOKENS * most as u32, json::expect("review", &schema))
    }

    fn check(&self, piece: usize, reply: &Reply) -> Result<String, String> {
        let sheet = &self.sheets[piece];
        let Docket { layout, scope, .. } = &self.docket;
        let evidence = Evidence {
            layout,
            bible: &self.bible_for(sheet),
            passages: &sheet.passages,
            shown: layout.joined([&sheet.passages, self.excerpts(sheet)].concat()),
            scope,
            may_edit: self.may_edit(),
        };
        let reading = evidence.read(reply, self.most_findings())?;
        Ok(serde_json::to_string(&reading).expect("findings are plain data"))
    }

    fn fallback(&self, _piece: usize) -> Option<Fallback> {
        Some(Fallback { text: String::new(), outcome: "this part was not checked" })
    }

    fn next_round(&mut self, texts: &[Option<String>]) -> bool {
        if texts.is_empty() {
            return false;
        }
        let read = |text: &Option<String>| serde_json::from_str(text.as_ref()?).ok();
        self.docket.settle(texts.iter().map(read).collect());
        let rechecks = self.rechecks();
        if rechecks.is_empty() {
            return false;
        }
        self.round += 1;
        self.claims = OnceLock::new();
        let Docket { layout, scope, .. } = &self.docket;
        self.sheets = sheet::later_reading(layout, scope, &rechecks, self.room);
        true
    }

    fn rounds_left(&self) -> u32 {
        u32::from(self.aim == Aim::Mend && self.round == 1)
    }

    fn assemble(&self, _texts: &[Option<String>]) -> String {
        match self.aim {
            Aim::Mend => self.docket.layout.text.clone(),
            Aim::ListContradictions => serde_json::to_string_pretty(&self.contradictions())
                .expect("findings are plain data"),
        }
    }

    fn system_text(&self) -> String {
        String::new()
    }
}
