//! The schema of each kind of item, and the check of a reply against it and against the passage.
//! Many servers ignore a schema, so nothing here relies on its having been enforced.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;
use serde_json::{Value, json};
use xsarena_prose::{one_line, paragraphs, sentences, word_count, words};
use xsarena_protocol::{Finish, Reply, sha256};

use super::deck::{Content, Kind};
use crate::{
    gate::without_reasoning,
    json::{self, field, listed, named, text_of},
    quotation::{Searchable, key},
};

const TERM_CHARS: usize = 60;
const TEXT_CHARS: usize = 300;
/// Fewer words around a gap do not say what belongs in it.
const CLUE_WORDS: usize = 4;

pub(super) fn schema(kind: Kind, count: usize) -> Value {
    let term = json::string(1, TERM_CHARS);
    let text = json::string(1, TEXT_CHARS);
    let item = match kind {
        Kind::Flashcards => json!({ "question": text, "answer": text }),
        Kind::Quiz => json!({
            "question": text,
            "answer": text,
            "wrong_options": json::array(text.clone(), 3, 3),
            "explanation": text,
        }),
        Kind::Glossary => json!({ "term": term, "definition": text }),
        Kind::Cloze => json!({ "sentence": text, "term": term }),
        Kind::Index => json!({ "term": term }),
    };
    json::object(json!({ "items": json::array(json::object(item), count, count) }))
}

/// The sound items of a reply, or a complaint if it has none. With `own_words`, a question need not
/// resemble the passage.
pub(super) fn read(
    kind: Kind,
    passage: &str,
    reply: &Reply,
    own_words: bool,
) -> Result<Vec<Content>, String> {
    let mut list = match (kind, labelled(&without_reasoning(&reply.text))) {
        (Kind::Flashcards, cards) if !cards.is_empty() && reply.finish == Finish::Stop => cards,
        _ => listed(reply)?,
    };
    if reply.simulated {
        borrow_terms(&mut list, passage);
    }
    let searchable = Searchable::new(passage);
    let term = |item: &Value| {
        let term = text_of(item).or_else(|| field(item, &["term", "answer", "word", "name"]))?;
        let present = searchable.find_term(&key(&term)).next().is_some();
        (present && term.chars().count() <= TERM_CHARS).then_some(term)
    };
    let content = |item: &Value| match kind {
        Kind::Flashcards => {
            let (question, answer) = question_and_answer(item)?;
            Some(Content::Flashcard { question, answer })
        }
        Kind::Quiz => quiz(item),
        Kind::Glossary => {
            let term = term(item)?;
            let definition = field(item, &["definition", "meaning"])?;
            (key(&term) != key(&definition)).then_some(Content::Definition { term, definition })
        }
        Kind::Cloze => {
            cloze(passage, &term(item)?, &field(item, &["sentence"]).unwrap_or_default())
        }
        Kind::Index => Some(Content::Entry { term: term(item)?, places: Vec::new() }),
    };
    let mut sound: Vec<_> = list.iter().filter_map(content).collect();
    let well_formed = sound.len();
    sound.retain(|item| match item {
        Content::Flashcard { question, answer } | Content::Quiz { question, answer, .. } => {
            own_words || reply.simulated || searchable.supports(&format!("{question} {answer}"))
        }
        _ => true,
    });
    match kind {
        _ if !sound.is_empty() => Ok(sound),
        _ if well_formed > 0 => Err("no item was about the passage, in its language".into()),
        Kind::Flashcards => Err("no item had both a question and an answer to it".into()),
        Kind::Quiz => Err("no item had a question, an answer and different wrong options".into()),
        _ => Err("no item was complete, with a term copied exactly from the passage".into()),
    }
}

fn question_and_answer(item: &Value) -> Option<(String, String)> {
    let question = field(item, &["question", "front", "q"])?;
    let answer = field(item, &["answer", "back", "a", "correct_answer", "correct"])?;
    (word_count(&question) > 1 && key(&question) != key(&answer)).then_some((question, answer))
}

/// Cards as a chat model writes them when it forgets about JSON.
fn labelled(text: &str) -> Vec<Value> {
    static CARD: LazyLock<Regex> = LazyLock::new(|| {
        let card =
            r"(?im)^[\d.)* -]*(?:q|question) ?\d*\**:\**(.+)\s+[* -]*(?:a|answer) ?\d*\**:\**(.+)";
        Regex::new(card).expect("a valid pattern")
    });
    CARD.captures_iter(text).map(|card| json!({ "question": card[1], "answer": card[2] })).collect()
}

fn quiz(item: &Value) -> Option<Content> {
    let (question, mut answer) = question_and_answer(item)?;
    let list =
        |name| Some(named(item, name)?.as_array()?.iter().filter_map(text_of).collect::<Vec<_>>());
    let mut choices = match list("wrong_options").or_else(|| list("distractors")) {
        Some(wrong) => wrong,
        None => {
            // All the options together. A number for the answer could count from 0 or from 1.
            let all = list("options").or_else(|| list("choices"))?;
            let by_letter = ["A", "B", "C", "D", "E"].iter().position(|letter| *letter == answer);
            let right = all.iter().position(|option| *option == answer).or(by_letter)?;
            let all: Vec<_> =
                all.iter().zip('A'..).map(|(option, letter)| unlettered(option, letter)).collect();
            answer = all.get(right)?.clone();
            all
        }
    };
    choices.insert(0, answer.clone());
    let mut seen = HashSet::new();
    choices.retain(|choice| seen.insert(choice.trim_end_matches('.').to_lowercase()));
    choices.truncate(4);
    // Models put the right answer first.
    choices.sort_by_cached_key(|choice| sha256(format!("{question}{choice}").as_bytes()));
    let explanation = field(item, &["explanation"]).unwrap_or_default();
    (choices.len() >= 3).then_some(Content::Quiz { question, choices, answer, explanation })
}

fn unlettered(option: &str, letter: char) -> String {
    let rest = option.strip_prefix(letter).and_then(|rest| rest.strip_prefix(['.', ')']));
    rest.and_then(|rest| rest.strip_prefix(' ')).unwrap_or(option).into()
}

/// The sentence is always the book's own: the one that the model meant, or else the first in which
/// the term stands once, since a second use would give the answer away.
fn cloze(passage: &str, term: &str, meant: &str) -> Option<Content> {
    let term = key(term);
    let meant = key(meant);
    let prose = paragraphs(passage);
    let gaps = prose.iter().flat_map(|paragraph| sentences(&paragraph.text)).filter_map(
        |(_, sentence)| {
            let sentence = one_line(sentence);
            let uses: Vec<_> = Searchable::new(&sentence).find_term(&term).collect();
            let [gap] = uses.as_slice() else { return None };
            let has_clue = word_count(&sentence) >= word_count(&term) + CLUE_WORDS;
            has_clue.then(|| (gap.clone(), sentence))
        },
    );
    let (gap, sentence) = gaps.min_by_key(|(_, sentence)| !key(sentence).contains(&meant))?;
    let [before, answer, after] =
        [0..gap.start, gap.clone(), gap.end..sentence.len()].map(|part| sentence[part].into());
    Some(Content::Cloze { before, answer, after })
}

/// `null` cannot read the passage, so the longest word of each sentence stands in for its terms.
fn borrow_terms(list: &mut [Value], passage: &str) {
    let longest = |sentence| words(sentence).map(|(_, word)| word).max_by_key(|word| word.len());
    let mut terms: Vec<_> =
        sentences(passage).filter_map(|(_, sentence)| longest(sentence)).collect();
    let turn = list.first().map_or(0, |item| item.to_string().len()) % terms.len().max(1);
    terms.rotate_left(turn);
    for (slot, term) in list.iter_mut().filter_map(|item| item.get_mut("term")).zip(terms) {
        *slot = term.into();
    }
}
