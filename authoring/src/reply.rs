//! Removing what a chat model puts around its answer.

use xsarena_protocol::{Finish, Reply};

const REASONING_TAGS: [(&str, &str); 4] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
];
/// A longer line is the answer itself, whatever it starts with.
const MAX_CHATTER_BYTES: usize = 300;
const ASSENTS: [&str; 7] =
    ["sure", "certainly", "of course", "absolutely", "okay", "alright", "understood"];
const HANDOVERS: [&str; 7] =
    ["here is", "here's", "here are", "below is", "i'll", "i will", "i have"];
const WORK: [&str; 16] = [
    "paragraph",
    "more words",
    "section",
    "chapter",
    "continu",
    "draft",
    "version",
    "translat",
    "rewrit",
    "revis",
    "passage",
    "the text",
    "request",
    "synthesis",
    "profile",
    "the notes",
];
const SIGN_OFFS: [&str; 15] = [
    "let me know if",
    "please let me know",
    "would you like me",
    "do you want me to",
    "shall i continue",
    "should i continue",
    "i hope this helps",
    "i hope that helps",
    "hope this helps",
    "feel free to ask",
    "if you'd like, i can",
    "word count:",
    "end of section",
    "end of chapter",
    "to be continued",
];

/// The cleaned text of a reply that ran to its end, or a complaint.
pub(crate) fn finished(reply: &Reply) -> Result<&str, String> {
    match (clean(&reply.text), reply.finish) {
        ("", _) => Err("the reply was empty".into()),
        (_, Finish::Length | Finish::CutOff) => Err("the reply was cut off before its end".into()),
        (_, Finish::Looping) => Err("the reply kept repeating itself".into()),
        (text, Finish::Stop) => Ok(text),
    }
}

/// The answer alone: no reasoning, no greeting or sign-off, no fence around the whole.
pub(crate) fn clean(reply: &str) -> &str {
    let text = without_sign_off(without_greeting(without_reasoning(reply)));
    unfenced(text)
}

/// Reasoning that never ends leaves nothing.
pub(crate) fn without_reasoning(reply: &str) -> &str {
    let mut text = reply.trim();
    while let Some((_, close)) = REASONING_TAGS.iter().find(|(open, _)| text.starts_with(open)) {
        text = text.split_once(close).map_or("", |(_, answer)| answer.trim_start());
    }
    // Some chat templates hold the opening tag themselves. A tag in code is the book's own.
    let (open, close) = REASONING_TAGS[0];
    if let Some(at) = memchr::memmem::find(text.as_bytes(), close.as_bytes()) {
        let (before, answer) = (&text[..at], &text[at + close.len()..]);
        let opened = before.rfind(open).map(|at| &before[..at]);
        let in_code = before.matches('`').count() % 2 == 1;
        if !in_code && opened.is_none_or(|lead| without_greeting(lead).is_empty()) {
            return answer.trim_start();
        }
    }
    text
}

fn without_greeting(mut text: &str) -> &str {
    loop {
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        if line.len() > MAX_CHATTER_BYTES || !(is_greeting(line) || line.trim() == "---") {
            return text;
        }
        text = rest.trim_start_matches(['\n', '\r']);
    }
}

fn is_greeting(line: &str) -> bool {
    let line = plain(line);
    let after_assent = ASSENTS.iter().find_map(|assent| line.strip_prefix(assent));
    let rest = after_assent.unwrap_or(&line).trim_start_matches(['!', ',', '.', ' ']);
    let hands_over = HANDOVERS.iter().any(|handover| rest.starts_with(handover));
    let names_work = WORK.iter().any(|work| rest.contains(work));
    match after_assent {
        Some(after) => rest.is_empty() || hands_over && (names_work || after.starts_with('!')),
        None => hands_over && names_work && rest.ends_with(':'),
    }
}

fn without_sign_off(mut text: &str) -> &str {
    while let Some(at) = memchr::memrchr(b'\n', text.as_bytes()) {
        let line = &text[at + 1..];
        if line.len() > MAX_CHATTER_BYTES {
            break;
        }
        let words = plain(line);
        if line.trim() != "---" && !SIGN_OFFS.iter().any(|sign_off| words.starts_with(sign_off)) {
            break;
        }
        text = text[..at].trim_end();
    }
    text
}

fn unfenced(text: &str) -> &str {
    let opening = ["```markdown\n", "```md\n"].iter().find_map(|fence| text.strip_prefix(fence));
    opening.map_or(text, |inner| inner.strip_suffix("```").unwrap_or(inner).trim())
}

fn plain(line: &str) -> String {
    line.trim().trim_matches(['*', '_', '(', ')', '[', ']']).replace('’', "'").to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_and_chatter_are_removed() {
        for reply in [
            "<think>Plan it.\n\nDone.</think>\n\nSalt slows yeast.",
            "Plan it.</think>Salt slows yeast.",
            "Sure!\n<think>Plan it.</think>Salt slows yeast.",
            "Certainly! Here’s the section on salt.\n\n---\n\nSalt slows yeast.",
            "Here is the revised text:\n```markdown\nSalt slows yeast.\n```",
            "Salt slows yeast.\n\n---\n\n*Let me know if you want more!*",
            "Salt slows yeast.\n\n(Word count: 3)",
        ] {
            assert_eq!(clean(reply), "Salt slows yeast.", "{reply}");
        }
        assert_eq!(clean("<think>It goes on and on"), "");
    }

    #[test]
    fn prose_that_only_resembles_them_stays() {
        for prose in [
            "Of course, bread needs salt.\n\nIt slows yeast.",
            "Here is the problem:\n\nSalt slows yeast.",
            "Models close their reasoning with `</think>` before they answer.",
            "A reply may look like this:\n\n```\n<think>Hm.</think>\n```",
            "She turned.\n\n\"Let me know if it rises.\"",
        ] {
            assert_eq!(clean(prose), prose);
        }
    }
}
