//! The workflow of any job that is a row of independent calls, each tried a bounded number of times.

use std::collections::BTreeMap;

use xsarena_protocol::{CallId, Flag, Part, Prompt, Reply, Speaker, Stage};

use crate::{
    Action, Applied, Call, Forecast, Phase, Progress, PromptContext, Verdict, Workflow,
    gate::{Doubt, Fault, Tries},
    memory::tokens,
    preview::Job,
    prompt::fit,
    text::without_attributes,
};

/// What is particular to one such job. Pieces count from 0.
pub(crate) trait Pieces: Send + 'static {
    fn kind(&self) -> &'static str;

    fn title(&self) -> String;

    /// The pieces of the current round.
    fn count(&self) -> usize;

    fn label(&self, piece: usize) -> String;

    /// `complaint` is what [`check`](Self::check) said of the last reply. The author's notes, room
    /// for reasoning and the model's window are seen to afterwards.
    fn prompt(&self, piece: usize, complaint: Option<&str>) -> Prompt;

    /// What is worth putting before a piece's request, as far as `window` leaves room.
    fn reference(&self, _piece: usize, _prompt: &Prompt, _window: Option<u32>) -> Option<String> {
        None
    }

    /// The text to keep, or what is wrong with the reply, in words for the user and the model.
    fn check(&self, piece: usize, reply: &Reply) -> Result<String, String>;

    /// What the model must be asked about a reply that passed, before it may stand.
    fn doubt(&self, _piece: usize, _reply: &Reply) -> Option<Doubt> {
        None
    }

    /// What the author should know about a text that passed.
    fn remark(&self, _piece: usize, _text: &str) -> Option<String> {
        None
    }

    /// What stands in, flagged, for a piece that was blocked or whose tries ran out. `None` fails
    /// the job.
    fn fallback(&self, _piece: usize) -> Option<Fallback> {
        None
    }

    /// What is worth keeping, flagged, of a last try that did not pass.
    fn salvage(&self, _piece: usize, _reply: &Reply) -> Option<Fallback> {
        None
    }

    /// What the author should know about the job as a whole.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Called with the texts of a finished round. True starts another, of `count` pieces.
    fn next_round(&mut self, _texts: &[Option<String>]) -> bool {
        false
    }

    /// For dry runs: the tokens of this round's replies, against those of the same in English.
    fn token_factor(&self) -> f64 {
        1.0
    }

    /// A guess at the rounds after this one, for scheduling and dry runs.
    fn rounds_left(&self) -> u32 {
        0
    }

    /// What a dry run takes a piece's text to be, where the next round depends on more than its size.
    fn likely_text(&self, _piece: usize) -> Option<String> {
        None
    }

    /// Whether the words of its texts say how far the job is.
    fn writes_prose(&self) -> bool {
        true
    }

    /// What a client needs of the finished job beside its output.
    fn closing_part(&self, _texts: &[Option<String>]) -> Option<Part> {
        None
    }

    /// The result, from the current round's texts so far.
    fn assemble(&self, texts: &[Option<String>]) -> String;

    fn system_text(&self) -> String;
}

pub(crate) struct Fallback {
    pub text: String,
    /// Ends the flag, as in "the original is kept".
    pub outcome: &'static str,
}

pub(crate) fn job(pieces: impl Pieces) -> Box<dyn Job> {
    Box::new(Rounds::new(pieces))
}

pub(crate) struct Rounds<P> {
    pieces: P,
    round: u32,
    /// Taken as the round begins, since `next_round` may use its pieces up even if it is the last.
    labels: Vec<String>,
    efforts: Vec<Effort>,
    texts: Vec<Option<String>>,
    waiting: usize,
    /// The pieces of the rounds before this one.
    earlier: usize,
    words: u64,
    /// What an earlier job has done, by the chunk's number.
    kept: BTreeMap<u32, String>,
}

#[derive(Clone, Default)]
struct Effort {
    tries: Tries,
    /// A text that waits for the model's second opinion.
    doubted: Option<(String, Doubt)>,
}

impl<P: Pieces> Rounds<P> {
    pub fn new(pieces: P) -> Self {
        Self {
            pieces,
            round: 0,
            labels: Vec::new(),
            efforts: Vec::new(),
            texts: Vec::new(),
            waiting: 0,
            earlier: 0,
            words: 0,
            kept: BTreeMap::new(),
        }
    }

    pub fn keeping(self, kept: &[(u32, String)]) -> Self {
        Self { kept: kept.iter().cloned().collect(), ..self }
    }

    pub fn pieces(&self) -> &P {
        &self.pieces
    }

    /// Starts the current round, or the first after it that has any pieces.
    fn begin_round(&mut self) -> Vec<Call> {
        while self.pieces.count() == 0 && self.pieces.next_round(&[]) {}
        self.earlier += self.texts.len();
        self.round += 1;
        let count = self.pieces.count();
        let label = |piece| without_attributes(&self.pieces.label(piece));
        self.labels = (0..count).map(label).collect();
        self.efforts = vec![Effort::default(); count];
        self.texts = (0..count).map(|piece| self.kept.remove(&self.chunk_idx(piece))).collect();
        self.words = 0;
        let open = (0..count).filter(|&piece| self.texts[piece].is_none());
        let calls: Vec<_> = open.map(|piece| self.call(piece)).collect();
        self.waiting = calls.len();
        calls
    }

    /// `p3.1.2` is the second try at piece 3 of round 1, and `q3.1.2` the question about it.
    fn call(&self, piece: usize) -> Call {
        let Effort { tries, doubted } = &self.efforts[piece];
        let letter = if doubted.is_some() { 'q' } else { 'p' };
        let id = format!("{letter}{}.{}.{}", piece + 1, self.round, tries.next_call());
        Call { id: CallId::new(id), chain: 1 + self.pieces.rounds_left() }
    }

    fn informed(&self, piece: usize, complaint: Option<&str>, window: Option<u32>) -> Prompt {
        let mut prompt = self.pieces.prompt(piece, complaint);
        if let Some(reference) = self.pieces.reference(piece, &prompt, window) {
            put_first(&mut prompt, &reference);
        }
        prompt
    }

    fn label(&self, piece: usize) -> String {
        self.labels[piece].clone()
    }

    fn chunk_idx(&self, piece: usize) -> u32 {
        (self.earlier + piece + 1) as u32
    }

    fn accept(&self, piece: usize, text: String, doubt: Option<String>) -> Verdict {
        let doubt = doubt.map(|doubt| format!("{}: {doubt}", self.label(piece)));
        let remark = doubt.or_else(|| self.pieces.remark(piece, &text));
        Verdict::accept(text, remark)
    }

    fn stand_in(&self, piece: usize, fault: &Fault, salvaged: Option<Fallback>) -> Verdict {
        let reason = format!("{}: {}", self.label(piece), fault.final_word());
        match salvaged.or_else(|| self.pieces.fallback(piece)) {
            Some(Fallback { text, outcome }) => {
                Verdict::accept(text, Some(format!("{reason}; {outcome}")))
            }
            None => Verdict::give_up(reason),
        }
    }
}

fn put_first(prompt: &mut Prompt, text: &str) {
    if let Some(request) = prompt.messages.iter_mut().rfind(|message| message.role == Speaker::User)
    {
        request.content.insert_str(0, &format!("{text}\n\n"));
    }
}

fn piece_of(call: &CallId) -> usize {
    let number = call.as_str().strip_prefix(['p', 'q']).and_then(|rest| rest.split('.').next());
    let number = number.and_then(|number| number.parse::<usize>().ok());
    number.expect("the engine only names calls that it was given") - 1
}

impl<P: Pieces> Workflow for Rounds<P> {
    fn kind(&self) -> &'static str {
        self.pieces.kind()
    }

    fn title(&self) -> String {
        without_attributes(&self.pieces.title())
    }

    fn start(&mut self) -> Vec<Call> {
        self.begin_round()
    }

    fn prompt(&self, call: &CallId, context: &PromptContext) -> Prompt {
        let piece = piece_of(call);
        let Effort { tries, doubted } = &self.efforts[piece];
        let mut prompt = match doubted {
            Some((_, doubt)) => doubt.prompt(),
            None => self.informed(piece, tries.complaint(), context.window),
        };
        if !context.notes.is_empty() {
            put_first(&mut prompt, &context.notes.join("\n\n"));
        }
        prompt.max_tokens = tries.room(prompt.max_tokens);
        fit(prompt, context.window)
    }

    fn judge(&self, call: &CallId, reply: &Reply) -> Verdict {
        let piece = piece_of(call);
        let Effort { tries, doubted } = &self.efforts[piece];
        if let Some((text, doubt)) = doubted {
            return match doubt.settle(Some(reply)) {
                Ok(remark) => self.accept(piece, text.clone(), remark),
                Err(fault) => {
                    tries.again(&fault, reply).unwrap_or_else(|| self.stand_in(piece, &fault, None))
                }
            };
        }
        match self.pieces.check(piece, reply).map_err(Fault::other) {
            Ok(text) => match self.pieces.doubt(piece, reply) {
                Some(doubt) => doubt.verdict(text),
                None => self.accept(piece, text, None),
            },
            Err(fault) => tries
                .again(&fault, reply)
                .unwrap_or_else(|| self.stand_in(piece, &fault, self.pieces.salvage(piece, reply))),
        }
    }

    fn blocked(&self, call: &CallId, why: &str) -> Verdict {
        let piece = piece_of(call);
        if let Some((text, doubt)) = &self.efforts[piece].doubted
            && let Ok(remark) = doubt.settle(None)
        {
            return self.accept(piece, text.clone(), remark);
        }
        self.stand_in(piece, &Fault::blocked(why), None)
    }

    fn apply(&mut self, call: &CallId, verdict: &Verdict) -> Applied {
        let piece = piece_of(call);
        let effort = &mut self.efforts[piece];
        effort.doubted = Doubt::stored_in(verdict).map(|doubt| (verdict.text.clone(), doubt));
        if verdict.action != Action::Accept {
            if effort.doubted.is_none() {
                effort.tries.record(verdict);
            }
            return Applied { ready: vec![self.call(piece)], ..Applied::default() };
        }
        self.words += xsarena_prose::word_count(&verdict.text) as u64;
        self.texts[piece] = Some(verdict.text.clone());
        self.waiting -= 1;
        let chunk_idx = self.chunk_idx(piece);
        let mut applied = Applied {
            ready: Vec::new(),
            chunk: Some((chunk_idx, self.label(piece))),
            flags: verdict.flags(Some(chunk_idx)),
        };
        if self.waiting == 0 && self.pieces.next_round(&self.texts) {
            applied.ready = self.begin_round();
        }
        if self.waiting == 0 {
            let warnings = self.pieces.warnings().into_iter();
            applied.flags.extend(warnings.map(|message| Flag { chunk_idx: None, message }));
        }
        applied
    }

    fn progress(&self) -> Progress {
        let total = self.earlier + self.texts.len();
        Progress {
            chunks_done: (total - self.waiting) as u32,
            chunks_total: total as u32,
            words: if self.pieces.writes_prose() { self.words } else { 0 },
            words_target: None,
        }
    }

    fn output(&self) -> String {
        self.pieces.assemble(&self.texts)
    }

    fn parts(&self) -> Vec<Part> {
        let part = |(piece, text): (usize, &Option<String>)| Part {
            chunk_idx: self.chunk_idx(piece),
            chapter: None,
            title: self.label(piece),
            call: text.is_none().then(|| self.call(piece).id.to_string()),
            text: text.clone().unwrap_or_default(),
            done: text.is_some(),
        };
        let mut parts: Vec<_> = self.texts.iter().enumerate().map(part).collect();
        if self.waiting == 0 {
            let closing = self.pieces.closing_part(&self.texts);
            parts.extend(closing.map(|it| Part { chunk_idx: self.chunk_idx(parts.len()), ..it }));
        }
        parts
    }

    fn system_text(&self) -> String {
        self.pieces.system_text()
    }
}

impl<P: Pieces> Job for Rounds<P> {
    /// Later rounds are counted by playing the earlier ones with replies of the likely size.
    fn rehearse(&mut self, forecast: &mut Forecast) {
        let window = forecast.context(Stage::Write).window;
        while !self.begin_round().is_empty() {
            let mut phase = Phase::new(Stage::Write);
            let mut system = 0;
            for piece in 0..self.texts.len() {
                if self.texts[piece].is_some() {
                    continue;
                }
                let prompt = self.informed(piece, None, window);
                let reply = phase.count(&prompt, 1) as usize;
                let likely = self.pieces.likely_text(piece);
                self.texts[piece] = Some(likely.unwrap_or_else(|| "... ".repeat(reply)));
                let first = prompt.messages.first().filter(|it| it.role == Speaker::System);
                system = first.map_or(0, |message| tokens(&message.content));
                if self.round == 1 {
                    forecast.show(self.label(piece), prompt);
                }
            }
            phase.completion_tokens =
                (phase.completion_tokens as f64 * self.pieces.token_factor()) as u64;
            phase.share(system);
            forecast.phases.push(phase);
            if self.pieces.rounds_left() == 0 || !self.pieces.next_round(&self.texts) {
                break;
            }
        }
    }
}
