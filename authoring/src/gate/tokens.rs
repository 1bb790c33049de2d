//! Removing a model's reasoning, and the control tokens that a server let through.

use std::borrow::Cow;

use xsarena_prose::{ends_sentence, without_control_characters, word_count};

use crate::text::Fence;

const MAX_TOKEN_BYTES: usize = 48;
/// The names in `<think>`, `<seed:think>`, `[THINK]` and `◁think▷`, each closed by its `/` form.
const REASONING_TAGS: [&str; 10] = [
    "think",
    "thinking",
    "thought",
    "thoughts",
    "reason",
    "reasoning",
    "reflection",
    "analysis",
    "scratchpad",
    "monologue",
];
/// Reasoning that ends in another token than it starts with. A channel is told by what follows it.
const REASONING_TOKENS: [(&str, &str); 9] = [
    ("<|channel|>analysis", "<|end|>"),
    ("<|channel|>commentary", "<|end|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|start_thinking|>", "<|end_thinking|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|think|>", "<|/think|>"),
    ("<|thinking|>", "<|/thinking|>"),
    ("<unused94>thought", "<unused95>"),
];
/// Reasoning that opens a reply in plain words, which count only where both are found.
const REASONING_WORDS: [(&str, &str); 11] = [
    ("analysis", "assistantfinal"),
    ("Thinking...", "...done thinking."),
    ("Here is my thought process:", "Here is my response:"),
    ("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),
    ("## Thinking", "## Final Response"),
    ("Thinking Process:", "Final Answer:"),
    ("<details type=\"reasoning\"", "</details>"),
    ("<details>\n<summary>Th", "</details>"),
    ("<details><summary>Th", "</details>"),
    ("```think", "\n```"),
    ("```reasoning", "\n```"),
];
/// Control tokens that have no `|` to tell them by.
const PLAIN_TOKENS: [&str; 17] = [
    "<bos>",
    "<eos>",
    "<sop>",
    "<eop>",
    "<s>",
    "</s>",
    "<start_of_turn>",
    "<end_of_turn>",
    "<seed:bos>",
    "<seed:eos>",
    "[INST]",
    "[/INST]",
    "[gMASK]",
    "[EOS]",
    "[e~[",
    "[BEGIN FINAL RESPONSE]",
    "[END FINAL RESPONSE]",
];
/// What a model emits when it has broken down, without any number.
const JUNK_TOKENS: [&str; 8] = [
    "<unused>",
    "<unk>",
    "<pad>",
    "[PAD]",
    "[multimodal]",
    "<extra_id_>",
    "<SPECIAL_>",
    "<|reserved_special_token_|>",
];
/// What a template puts after a token to say who speaks.
const OWN_ROLES: [&str; 3] = ["assistant", "model", "final"];
/// Searches for a closing tag that found none, after which open tags in a line count as text.
const MAX_FRUITLESS_SEARCHES: usize = 8;

pub(super) struct Stripped<'r> {
    pub text: Cow<'r, str>,
    /// A token that stood where a word should be.
    pub junk: Option<String>,
}

enum Token {
    /// With the token that closes it.
    Opens(String),
    Closes,
    Control,
    Junk,
}

/// The reply without reasoning, tokens and control characters. Reasoning that never ends takes the
/// rest with it. A token in code, or one that `original` has, is the book's own.
pub(super) fn strip<'r>(reply: &'r str, original: &str) -> Stripped<'r> {
    let reply = after_worded_reasoning(reply.trim());
    let text = without_control_characters(reply);
    if !starts(&text).any(|at| token_at(&text, at).is_some()) {
        return Stripped { text, junk: None };
    }
    let mut walk = Walk { text: &text, lower: text.to_ascii_lowercase(), ..Walk::default() };
    for at in starts(&text) {
        if at >= walk.read
            && let Some((written, token)) = token_at(&text, at)
            && !original.contains(written)
        {
            walk.take(at, written, token);
        }
    }
    walk.kept.push_str(&text[walk.read..]);
    Stripped { text: walk.kept.trim().to_owned().into(), junk: walk.junk }
}

fn after_worded_reasoning(reply: &str) -> &str {
    let answer =
        |(open, close): &(&str, &str)| Some(reply.strip_prefix(open)?.split_once(close)?.1);
    REASONING_WORDS.iter().find_map(answer).map_or(reply, str::trim_start)
}

/// Where a token might start.
fn starts(text: &str) -> impl Iterator<Item = usize> {
    const TRIANGLE: u8 = "◁".as_bytes()[0];
    memchr::memchr3_iter(b'<', b'[', TRIANGLE, text.as_bytes())
}

fn token_at(text: &str, at: usize) -> Option<(&str, Token)> {
    let rest = &text[at..];
    let rest = &rest[..rest.floor_char_boundary(MAX_TOKEN_BYTES)];
    let (open, close) = [('<', '>'), ('[', ']'), ('◁', '▷')]
        .into_iter()
        .find(|(open, _)| rest.starts_with(*open))?;
    let leads = |token: &str| rest.get(..token.len()).filter(|it| it.eq_ignore_ascii_case(token));
    for (opening, closing) in REASONING_TOKENS {
        if let Some(written) = leads(opening) {
            return Some((written, Token::Opens(closing.into())));
        }
    }
    if let Some(token) = PLAIN_TOKENS.iter().find(|token| rest.starts_with(**token)) {
        return Some((token, Token::Control));
    }
    let inner = &rest[open.len_utf8()..rest.find(close)?];
    let written = &rest[..open.len_utf8() + inner.len() + close.len_utf8()];
    let unnumbered = || written.chars().filter(|c| !c.is_ascii_digit());
    if JUNK_TOKENS.iter().any(|junk| junk.chars().eq(unnumbered())) {
        return Some((written, Token::Junk));
    }
    // `0<|x|<1` is mathematics.
    let is_foreign = |c: char| c.is_whitespace() || "$\\<^=".contains(c);
    if !inner.contains(char::is_alphabetic) || inner.contains(is_foreign) {
        return None;
    }
    if inner.starts_with(['|', '｜']) || inner.ends_with('|') {
        let closes = ["<channel|>", "<|end_of_thought|>", "<|end_thinking|>", "<|/think|>"];
        let is_closing = closes.iter().any(|token| leads(token).is_some());
        return Some((written, if is_closing { Token::Closes } else { Token::Control }));
    }
    let name = inner.rsplit(['/', ':', '_']).next()?;
    // `[Thinking]` may be a stage direction or a link.
    let is_tag = open != '[' || !name.contains(char::is_lowercase);
    if !is_tag || !REASONING_TAGS.iter().any(|tag| tag.eq_ignore_ascii_case(name)) {
        return None;
    }
    if inner.starts_with('/') {
        return Some((written, Token::Closes));
    }
    Some((written, Token::Opens(format!("{open}/{inner}{close}").to_ascii_lowercase())))
}

#[derive(Default)]
struct Walk<'t> {
    text: &'t str,
    lower: String,
    /// All before this is either in `kept` or dropped.
    read: usize,
    kept: String,
    code: Code,
    junk: Option<String>,
    fruitless_searches: usize,
    in_strikethrough: bool,
}

impl Walk<'_> {
    fn take(&mut self, at: usize, written: &str, token: Token) {
        self.kept.push_str(&self.text[self.read..at]);
        self.read = at;
        let end = at + written.len();
        let after = &self.text[end..];
        let is_last_token = after.is_empty() && matches!(token, Token::Control);
        if self.code.is_open_after(&self.kept) && !is_last_token {
            return;
        }
        let opens_line = self.kept.is_empty() || self.kept.ends_with('\n');
        // As in "the <think> tag".
        let is_mentioned = self.kept.ends_with([' ', '(', '"', '“', '\''])
            && (after.starts_with([',', '.', ')', '"', '”', '\''])
                || after
                    .strip_prefix(' ')
                    .is_some_and(|rest| rest.starts_with(char::is_lowercase)));
        match token {
            Token::Opens(closing) => self.skip_reasoning(end, &closing, opens_line, is_mentioned),
            Token::Junk => {
                if !ends_sentence(&self.kept) {
                    self.junk.get_or_insert_with(|| written.into());
                }
                self.skip_to(end);
            }
            _ if is_mentioned => {}
            // The chat template held the opening tag itself.
            Token::Closes => {
                self.kept.clear();
                self.code = Code::default();
                self.read = end;
            }
            Token::Control if written == "<s>" && (at > 0 || self.text.contains("</s> ")) => {
                self.in_strikethrough = true;
            }
            Token::Control if written == "</s>" && std::mem::take(&mut self.in_strikethrough) => {}
            Token::Control => self.skip_control(written, end),
        }
    }

    fn skip_reasoning(&mut self, from: usize, closing: &str, opens_line: bool, is_mentioned: bool) {
        if !opens_line && self.fruitless_searches >= MAX_FRUITLESS_SEARCHES {
            return;
        }
        let rest = &self.lower[from..];
        match rest.find(closing).or_else(|| rest.find("<|channel|>final")) {
            // As in "between <think> and </think>".
            Some(length) if is_mentioned && word_count(&rest[..length]) <= 4 => {}
            Some(length) if rest[length..].starts_with(closing) => {
                self.skip_to(from + length + closing.len());
            }
            Some(length) => self.skip_to(from + length),
            None if opens_line || !is_mentioned && ends_sentence(&self.kept) => {
                self.read = self.text.len();
            }
            None => self.fruitless_searches += 1,
        }
    }

    fn skip_control(&mut self, written: &str, end: usize) {
        let after = &self.lower[end..];
        let role =
            |name: &str| after.strip_prefix(name).is_some_and(|rest| rest.starts_with(['\n', '<']));
        let is_users_turn =
            role("user") || written == "[INST]" || written.to_lowercase().contains("user");
        if is_users_turn && !self.kept.trim().is_empty() {
            // The model went on to make up the rest of the conversation.
            self.read = self.text.len();
            return;
        }
        let own_role = OWN_ROLES.iter().find(|name| role(name));
        self.skip_to(end + own_role.map_or(0, |name| name.len()));
    }

    /// Leaves the wider of the gaps on the two sides of what is dropped.
    fn skip_to(&mut self, end: usize) {
        let after = &self.text[end..];
        let gap_after = &after[..after.len() - after.trim_start().len()];
        let text_end = self.kept.trim_end().len();
        let width = |gap: &str| (gap.matches('\n').count(), !gap.is_empty());
        if width(gap_after) > width(&self.kept[text_end..]) {
            self.kept.truncate(text_end);
            self.kept.push_str(gap_after);
            self.code.read = self.code.read.min(text_end);
            self.code.line = self.code.line.min(text_end);
        }
        self.read = end + gap_after.len();
    }
}

/// Follows a growing text, and knows whether its end is in code.
#[derive(Default)]
struct Code {
    read: usize,
    /// Where the last line starts.
    line: usize,
    fence: Fence,
    in_span: bool,
}

impl Code {
    fn is_open_after(&mut self, text: &str) -> bool {
        for at in memchr::memchr2_iter(b'\n', b'`', &text.as_bytes()[self.read..]) {
            let at = self.read + at;
            if text.as_bytes()[at] == b'`' {
                self.in_span = !self.in_span;
            } else {
                self.fence.is_code(&text[self.line..at]);
                self.line = at + 1;
                self.in_span = false;
            }
        }
        self.read = text.len();
        self.in_span || self.fence.is_open() || text[self.line..].starts_with("    ")
    }
}
