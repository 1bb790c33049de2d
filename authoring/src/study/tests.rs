use std::collections::VecDeque;

use serde_json::{Value, json};
use xsarena_protocol::{Expect, Finish, Reply};

use super::{deck::*, *};
use crate::{
    Action, PromptContext, Spec,
    testing::{Engine, says},
};

const SALT: &str = "# Salt\n\n## Sources\n\n### The sea\n\nSea water holds about 35 grams of salt \
    in each litre.\nA **saltern** is a shallow pond in which the sun dries it out, and several \
    salterns in a row give purer crystals.\n";

/// Plays a job to its end. The model gets the request and how many items it asks for.
fn play(
    task: StudyTask,
    book: &str,
    mut model: impl FnMut(&str, usize) -> String,
) -> Result<String, String> {
    let id = BlobId::of(book.as_bytes());
    let blobs = Blobs::from([(id.clone(), book.to_owned().into())]);
    let spec = StudySpec { task, book: id, name: "notes".into(), templates: Overrides::new() };
    let mut job = open(spec, &blobs).map_err(|error| error.message)?;
    let mut ready = VecDeque::from(job.start());
    while let Some(call) = ready.pop_front() {
        let prompt = job.prompt(&call.id, &PromptContext::default());
        assert!(prompt.input_tokens() < 3500, "prompts do not grow with the book");
        let Expect::Json { schema, .. } = &prompt.expect else { panic!("no schema") };
        let count =
            serde_json::from_str::<Value>(schema).unwrap()["properties"]["items"]["maxItems"]
                .as_u64();
        let text = model(&prompt.messages.last().unwrap().content, count.unwrap() as usize);
        let finish = if text.ends_with('…') { Finish::Length } else { Finish::Stop };
        let verdict =
            job.judge(&call.id, &Reply { text, finish, model: "m".into(), simulated: false });
        if verdict.action == Action::GiveUp {
            return Err(verdict.reason.unwrap());
        }
        ready.extend(job.apply(&call.id, &verdict).ready);
    }
    Ok(job.output())
}

fn deck(
    kind: Kind,
    count: usize,
    book: &str,
    model: impl FnMut(&str, usize) -> String,
) -> Vec<Item> {
    Deck::from_json(&play(StudyTask::Deck { kind, count }, book, model).unwrap()).unwrap().items
}

fn contents(kind: Kind, book: &str, reply: &str) -> Vec<Content> {
    deck(kind, 1, book, |_, _| reply.into()).into_iter().map(|item| item.content).collect()
}

fn long_book(chapters: usize) -> String {
    let line = |chapter, at| format!("Pond {chapter} was raked on day {at} by the usual crew. ");
    let chapter =
        |n| format!("## Chapter {n}\n\n{}\n\n", (0..60).map(|at| line(n, at)).collect::<String>());
    (0..chapters).map(chapter).collect()
}

#[test]
fn cards_are_spread_over_the_book_and_duplicates_are_replaced() {
    let (book, mut made) = (long_book(100), 0);
    let items = deck(Kind::Flashcards, 10, &book, |_, count| {
        made += 1;
        let card = match made {
            2 => json!({ "question": "who raked POND 1", "answer": "another" }),
            3 => json!({ "question": "So who raked pond 1?", "answer": "Answer 1." }),
            _ => {
                json!({ "question": format!("Who raked pond {made}?"), "answer": format!("answer {made}") })
            }
        };
        json!({ "items": vec![card; count] }).to_string()
    });
    assert_eq!((items.len(), made), (10, 12));
    let chapters: Vec<usize> =
        items.iter().map(|item| item.place.section[8..].parse().unwrap()).collect();
    assert!(chapters[0] < 10 && chapters[9] >= 90 && chapters.is_sorted(), "{chapters:?}");
    for (item, chapter) in items.iter().zip(chapters) {
        assert!(
            book.lines().nth(item.place.line - 1).unwrap().starts_with(&format!("Pond {chapter} "))
        );
    }
}

#[test]
fn replies_that_ignore_the_schema_are_read() {
    let card = Content::Flashcard { question: "How much salt?".into(), answer: "35".into() };
    for reply in [
        "<think>{}</think>Sure!\n```json\n{\"cards\": [{\"Front\": \"How much salt?\", \"Back\": 35},]}\n```",
        r#"[{"question": "...", "answer": "..."}, {"q": "How much\nsalt?", "a": "35"}]"#,
        r#"{"question": "How much salt?", "answer": "35"}"#,
        r#"{"items": [{"question": "How much salt?", "answer": "35"}, {"question": "And why…"#,
        "1. **Q:** How much salt?\n   **A:** 35",
    ] {
        assert_eq!(contents(Kind::Flashcards, SALT, reply), std::slice::from_ref(&card), "{reply}");
    }
}

#[test]
fn a_model_that_gives_nothing_usable_fails_the_job() {
    let task = StudyTask::Deck { kind: Kind::Flashcards, count: 2 };
    for (reply, cause) in [
        ("I cannot.", "not JSON"),
        ("Q: What was first mined?\nA: Iron ore", "about the passage"),
        (r#"[{"question": "A b?", "answer": "cu…"#, "cut off"),
    ] {
        assert!(play(task, SALT, |_, _| reply.into()).unwrap_err().contains(cause));
    }
    assert!(
        play(task, "# Title\n\n## Only headings\n", |_, _| panic!())
            .unwrap_err()
            .contains("no text")
    );
}

#[test]
fn a_quiz_has_its_answer_once_among_the_choices() {
    for reply in [
        r#"[{"question": "How much salt?", "answer": "35 g", "wrong_options": ["3 g", "35 G.", "70 g"]}]"#,
        r#"[{"question": "How much salt?", "answer": "B", "options": ["A) 3 g", "B) 35 g", "C) 70 g"]}]"#,
    ] {
        let Content::Quiz { mut choices, answer, .. } = contents(Kind::Quiz, SALT, reply).remove(0)
        else {
            panic!()
        };
        choices.sort();
        assert_eq!((answer.as_str(), choices.join("|")), ("35 g", "3 g|35 g|70 g".into()));
    }
}

#[test]
fn terms_and_gaps_must_be_in_the_passage() {
    let reply = r#"[{"term": "brine", "definition": "Invented."}, {"term": "Saltern", "definition": "A pond."}]"#;
    let items = deck(Kind::Glossary, 2, SALT, |_, _| reply.into());
    assert_eq!((items.len(), items[0].content.subject()), (1, "Saltern"));
    assert_eq!(items[0].place, Place { section: "Sources › The sea".into(), line: 7 });

    let book = "## 塩\n\n塩は昔から大切にされてきた。海水を**天日**で乾かすと結晶ができる。";
    let reply = r#"[{"sentence": "a paraphrase", "term": "天日"}]"#;
    let [before, answer, after] = ["海水を", "天日", "で乾かすと結晶ができる。"].map(String::from);
    assert_eq!(contents(Kind::Cloze, book, reply), [Content::Cloze { before, answer, after }]);
}

#[test]
fn an_item_points_to_the_first_line_of_its_passage_whatever_the_line_endings() {
    let reply = r#"[{"term": "Saltern", "definition": "A pond."}]"#;
    let items = deck(Kind::Glossary, 1, &SALT.replace('\n', "\r\n"), |_, _| reply.into());
    assert_eq!(items[0].place.line, 7);
}

#[test]
fn a_finished_deck_still_lists_its_parts() {
    let book = BlobId::of(SALT.as_bytes());
    let blobs = Blobs::from([(book.clone(), SALT.into())]);
    let task = StudyTask::Deck { kind: Kind::Index, count: 1 };
    let spec = StudySpec { task, book, name: "notes".into(), templates: Overrides::new() };
    let engine = Engine { blobs, ..Engine::default() };
    let run = engine.run(Spec::Study(spec), |_, _| says(r#"["saltern"]"#));
    let parts: Vec<_> = run.workflow.parts().into_iter().map(|it| (it.title, it.done)).collect();
    assert_eq!(parts, [("Sources › The sea".to_owned(), true)]);
}

#[test]
fn a_term_with_any_accent_is_filed_under_its_letter() {
    let terms = ["Äther", "Łąka", "Mlýn", "Řeka", "Şeker", "Zima"];
    let book = format!("## Words\n\n{}.\n\n{}", terms.join(", "), "They are old. ".repeat(20));
    let reply = json!(terms.iter().rev().collect::<Vec<_>>()).to_string();
    let items = deck(Kind::Index, terms.len(), &book, |_, _| reply.clone());
    assert_eq!(items.iter().map(|item| item.content.subject()).collect::<Vec<_>>(), terms);
}

#[test]
fn an_index_points_to_every_section_that_uses_a_term() {
    let book = format!(
        "{SALT}\n## Rock\n\nMines differ.\n\n## Trade\n\nCarts left.\nSalterns paid tax.\n"
    );
    let place = |section: &str, line| Place { section: section.into(), line };
    let places = vec![place("Sources › The sea", 8), place("Trade", 17)];
    let entry = Content::Entry { term: "saltern".into(), places };
    assert_eq!(contents(Kind::Index, &book, r#"{"terms": ["saltern"]}"#), [entry]);
}

#[test]
fn a_distant_contradiction_is_shown_to_the_model_and_only_real_quotations_are_kept() {
    let (early, late) =
        ("Die Brücke wurde 1887 eröffnet", "Seit der Eröffnung der Brücke im Jahr 1902");
    let book = format!(
        "## Anfang\n\n{early}.\n\n{}## Ende\n\nSo war es.\n{late} fuhr die Bahn.",
        long_book(40)
    );
    let model = |request: &str, _| {
        let finding = |quote: &str, other: &str| json!({ "quote": quote, "other_quote": other, "explanation": "Zwei Jahre." });
        let mut findings =
            vec![finding(late, "Die Brücke wurde 1850 eröffnet"), finding(late, late)];
        if request.contains(early) && request.contains(late) {
            findings.push(finding(&early.to_uppercase(), late));
        }
        json!({ "items": findings }).to_string()
    };
    let search = |book: &str| -> Contradictions {
        serde_json::from_str(&play(StudyTask::Contradictions, book, model).unwrap()).unwrap()
    };
    let (line, explanation) = (book.lines().count(), "Zwei Jahre.".into());
    let planted = Contradiction {
        line,
        quote: late.into(),
        other_line: 3,
        other_quote: early.into(),
        explanation,
    };
    assert_eq!(search(&book), Contradictions { found: vec![planted], passages: 42, unchecked: 0 });
    assert_eq!(search(&book.replace(early, "Es regnete")).found, []);
}
