//! One turn of a conversation.

use serde::{Deserialize, Serialize};
use xsarena_protocol::{CallId, ChatMessage, Expect, Part, Prompt, Reply, Speaker, token_ceiling};

use crate::{
    Action, Applied, Call, Directive, Progress, PromptContext, SpecError, Verdict, Workflow,
    directives::directives,
    gate::{Fault, Tries, without_reasoning},
    preview::Job,
    prompt::fit,
};

pub(crate) const TEMPLATES: &[Directive] = directives! { Template in "template" as "j2":
    "agent" => "The coding agent's instructions and tools",
};

const REPLY_TOKENS: u32 = 4096;
const TYPICAL_WORDS: u32 = 60;
const ASSUMED_WINDOW: u32 = 64_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChatSpec {
    pub title: String,
    /// Any system message, the first request, then replies and requests in turn. Where the model's
    /// window is too small, the oldest of those pairs are left out.
    pub messages: Vec<ChatMessage>,
}

pub(crate) fn open(spec: ChatSpec) -> Result<Box<dyn Job>, SpecError> {
    if spec.messages.last().is_none_or(|message| message.role != Speaker::User) {
        return Err(SpecError::new("a conversation must end with the user's message"));
    }
    Ok(Box::new(Turn { spec, tries: Tries::default(), reply: None }))
}

struct Turn {
    spec: ChatSpec,
    tries: Tries,
    reply: Option<String>,
}

impl Turn {
    fn call(&self) -> Call {
        Call { id: CallId::new(format!("turn.{}", self.tries.next_call())), chain: 1 }
    }
}

impl Job for Turn {}

impl Workflow for Turn {
    fn kind(&self) -> &'static str {
        "chat"
    }

    fn title(&self) -> String {
        self.spec.title.clone()
    }

    fn start(&mut self) -> Vec<Call> {
        vec![self.call()]
    }

    fn prompt(&self, _call: &CallId, context: &PromptContext) -> Prompt {
        let mut prompt = Prompt {
            messages: self.spec.messages.clone(),
            max_tokens: self.tries.room(REPLY_TOKENS),
            temperature: None,
            expect: Expect::Words(TYPICAL_WORDS),
        };
        let window = context.window.unwrap_or(ASSUMED_WINDOW);
        let room = window - prompt.max_tokens.min(window / 4);
        let first_reply = prompt.messages.iter().position(|one| one.role == Speaker::Assistant);
        while let Some(at) = first_reply.filter(|at| at + 2 < prompt.messages.len())
            && prompt.input_tokens() > room
        {
            prompt.messages.drain(at..at + 2);
        }
        let excess = prompt.input_tokens().saturating_sub(room);
        if excess > 0
            && first_reply.is_some()
            && let Some(last) = prompt.messages.last_mut()
        {
            shorten(&mut last.content, excess);
        }
        fit(prompt, context.window)
    }

    fn judge(&self, _call: &CallId, reply: &Reply) -> Verdict {
        let text = without_reasoning(&reply.text);
        if !text.is_empty() {
            return Verdict::accept(text, None);
        }
        let fault = Fault::empty();
        self.tries.again(&fault, reply).unwrap_or_else(|| Verdict::give_up(fault.complaint))
    }

    fn apply(&mut self, _call: &CallId, verdict: &Verdict) -> Applied {
        if verdict.action != Action::Accept {
            self.tries.record(verdict);
            return Applied { ready: vec![self.call()], ..Applied::default() };
        }
        self.reply = Some(verdict.text.clone());
        Applied { chunk: Some((1, self.title())), ..Applied::default() }
    }

    fn progress(&self) -> Progress {
        let words = self.reply.as_deref().map_or(0, xsarena_prose::word_count) as u64;
        Progress {
            chunks_done: self.reply.is_some().into(),
            chunks_total: 1,
            words,
            words_target: None,
        }
    }

    fn output(&self) -> String {
        self.reply.clone().unwrap_or_default()
    }

    fn parts(&self) -> Vec<Part> {
        let done = self.reply.is_some();
        let call = (!done).then(|| self.call().id.to_string());
        vec![Part {
            chunk_idx: 1,
            chapter: None,
            title: self.title(),
            call,
            text: self.output(),
            done,
        }]
    }

    fn system_text(&self) -> String {
        let system = self.spec.messages.iter().filter(|message| message.role == Speaker::System);
        system.map(|message| message.content.as_str()).collect()
    }
}

/// Takes about `excess` tokens out of the middle, since both ends of a result tend to matter.
fn shorten(text: &mut String, excess: u32) {
    const MARK: &str = "\n[too long for your window; the middle is left out]\n";
    let tokens = token_ceiling(text) as usize;
    let kept_tokens = tokens.saturating_sub(excess as usize + MARK.len());
    let half = text.len() * kept_tokens / tokens.max(1) / 2;
    text.replace_range(
        text.floor_char_boundary(half)..text.ceil_char_boundary(text.len() - half),
        MARK,
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_conversation_keeps_its_goal_and_its_latest_turn_within_the_window() {
        let say = |role, content: String| ChatMessage { role, content };
        let mut messages =
            vec![say(Speaker::System, "rules".into()), say(Speaker::User, "goal".into())];
        for turn in 0..20 {
            messages.push(say(Speaker::Assistant, format!("call {turn}")));
            messages.push(say(Speaker::User, format!("{} end {turn}", "結果".repeat(500))));
        }
        let turn = Turn {
            spec: ChatSpec { title: "t".into(), messages },
            tries: Tries::default(),
            reply: None,
        };
        for (window, kept) in [(8000, 8), (1500, 4)] {
            let context = PromptContext { window: Some(window), notes: &[] };
            let prompt = turn.prompt(&turn.call().id, &context);
            assert!(prompt.input_tokens() + prompt.max_tokens <= window);
            assert_eq!(
                (prompt.messages.len(), prompt.messages[1].content.as_str()),
                (kept, "goal")
            );
            assert!(prompt.messages[kept - 1].content.ends_with("end 19"));
        }
    }
}
