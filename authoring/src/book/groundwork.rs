//! The call that gives a story a bible, when its author brought none and its chapters are to be
//! written side by side. It is made once: the story can be written without it.

use minijinja::context;
use serde_json::{Value, json};
use xsarena_protocol::{CallId, Prompt, Reply};

use super::{digest, plan_memory, remembrance::within, setting::Setting, write::Writer};
use crate::{
    Applied, Call, PromptContext, Verdict, json,
    memory::{Bible, opening},
    prompt::{ask, fit},
};

const CALL: &str = "bible.1";
const ENTRIES: usize = 60;
const TOKENS_PER_ENTRY: usize = 150;

pub(super) fn is_needed(writer: &Writer) -> bool {
    let lacks_bible = writer.memory.as_ref().is_some_and(|it| it.is_story && it.bible.is_empty());
    lacks_bible && writer.is_side_by_side
}

pub(super) fn call(writer: &Writer) -> Call {
    let longest = writer.start().iter().map(|call| call.chain).max();
    Call { id: CallId::new(CALL), chain: 1 + longest.unwrap_or(0) }
}

pub(super) fn makes(call: &CallId) -> bool {
    call.as_str() == CALL
}

pub(super) fn prompt(setting: &Setting, writer: &Writer, context: &PromptContext) -> Prompt {
    let reply = within(ENTRIES * TOKENS_PER_ENTRY, context.window.map(|window| window / 3), 0);
    let room = within(setting.planning_context(), context.window, reply as u32);
    let request = setting.templates.render(
        "bible",
        context! {
            directives => setting.spec.system.joined(&setting.spec.subject),
            title => writer.title.as_str(),
            approach => opening(&writer.outline.brief, room / 8),
            outline => digest::within(&writer.outline, room / 2).text,
            rules => setting.templates.render("bible_rules", context! {}),
            entries => reply / TOKENS_PER_ENTRY,
            language => writer.language.as_ref().map(|language| language.name.as_str()),
            author_notes => context.notes.to_vec(),
        },
    );
    let schema =
        json::object(json!({ "bible": plan_memory::bible_schema(reply / TOKENS_PER_ENTRY) }));
    let tokens = (reply as f64 * writer.token_factor.sqrt()) as u32;
    fit(ask("", request, tokens, json::expect("bible", &schema)), context.window)
}

/// The verdict's text is the bible, in Markdown.
pub(super) fn judge(reply: &Reply) -> Verdict {
    let bible = plan_memory::read_bible(&json::lenient::<Value>(&reply.text).unwrap_or_default());
    verdict(&bible)
}

pub(super) fn verdict(bible: &Bible) -> Verdict {
    let reason = "the model gave no bible, so the chapters share only the outline";
    Verdict::accept(bible.to_markdown(), bible.is_empty().then(|| reason.into()))
}

pub(super) fn apply(writer: &mut Writer, verdict: &Verdict) -> Applied {
    if let Some(memory) = &mut writer.memory {
        memory.bible = Bible::parse(&verdict.text);
    }
    writer.systems.borrow_mut().clear();
    Applied { ready: writer.start(), chunk: None, flags: verdict.flags(None) }
}
