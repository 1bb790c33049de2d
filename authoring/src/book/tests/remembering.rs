//! What a section's writer is shown of the book.

use std::{collections::HashSet, fmt::Write};

use super::*;
use crate::testing::{Engine, Run, ends, prose, run, says, text_of};

/// A story whose section `n` has the brief `brief(n)`, from 0, in chapters of five.
fn story(sections: usize, words: u32, brief: impl Fn(usize) -> String) -> BookSpec {
    let mut text = String::from("# The mill\nKind: story\n");
    for n in 0..sections {
        if n % 5 == 0 {
            let _ = writeln!(text, "## Year {n}");
        }
        let _ = writeln!(text, "### Day {n}\n{}", brief(n));
    }
    from_outline(&text, words)
}

fn number(call: &str) -> usize {
    call[1..].split('.').next().unwrap().parse::<usize>().unwrap() - 1
}

fn person(n: usize) -> String {
    let [given, family] =
        [["Odile", "Bram", "Ivo", "Sanne", "Teun"], ["Stern", "Moll", "Aker", "Voss", "Lund"]];
    format!("{} {}", given[n % 5], family[n / 5 % 5])
}

fn largest(run: &Run) -> u32 {
    run.calls.iter().map(|(_, prompt)| prompt.input_tokens()).max().unwrap()
}

#[test]
fn a_book_that_fits_is_read_whole_and_each_prompt_begins_as_the_one_before() {
    let run = run(remembering(story(12, 900, |_| "They bake.".into()), None), |_, _| None);
    let last = run.prompt("s12.1");
    assert!((1..12).all(|n| last.contains(&prose(&format!("s{n}.1"), 900))));
    assert!(last.starts_with(run.prompt("s11.1").split("\n\n</book>").next().unwrap()));
    assert!(!last.contains("<record>"), "notes would be paid for and never read");
}

/// The share of all prompts' bytes that lie before a seam up to which an earlier prompt was the same.
fn cached_share(run: &Run) -> f64 {
    let mut known = HashSet::new();
    let (mut cached, mut all) = (0, 0);
    for ((_, prompt), seams) in run.calls.iter().zip(&run.seams) {
        let text: String = prompt.messages.iter().map(|message| &*message.content).collect();
        let prefixes = seams.iter().map(|&seam| text[..seam as usize].to_owned());
        let hits: Vec<_> = prefixes.filter_map(|prefix| known.replace(prefix)).collect();
        cached += hits.last().map_or(0, String::len);
        all += text.len();
    }
    cached as f64 / all as f64
}

#[test]
fn with_a_cache_a_long_book_is_mostly_read_from_it_and_early_facts_still_arrive() {
    let brief = |n| if n == 59 { "Odile Stern leaves." } else { "They bake." }.to_owned();
    let written = |cached| {
        let mut order = remembering(story(60, 900, brief), Some(40_000));
        order.additions.memory.as_mut().unwrap().cached = cached;
        run(order, |call, _| {
            let fact = if number(call) == 2 { "Odile Stern kept geese." } else { "" };
            says(format!("{} {fact}", prose(call, 900)))
        })
    };
    let (plain, cached) = (written(false), written(true));
    let shares = (cached_share(&plain), cached_share(&cached));
    assert!(shares.0 < 0.3 && shares.1 > 0.65, "{shares:?}");
    assert!(largest(&cached) <= 40_000);
    let last = cached.prompt("s60.1");
    assert!(last.contains("kept geese") && last.contains(&prose("s59.1", 900)));
}

#[test]
fn no_seam_follows_a_section_that_only_one_prompt_has() {
    let mut order = remembering(story(5, 300, |_| "They bake.".into()), None);
    order.additions.memory.as_mut().unwrap().cached = true;
    let counts: Vec<_> = run(order, |_, _| None).seams.iter().map(Vec::len).collect();
    assert_eq!(counts, [1, 2, 3, 4, 4]);
}

#[test]
fn an_early_fact_reaches_a_late_section_that_names_its_person_with_no_notes() {
    let sections = 100;
    let late = |n: usize| n.checked_sub(sections - 25);
    let brief =
        |n| format!("{} tends the oven on day {n}.", late(n).map_or("The miller".into(), person));
    let run = Engine { window: Some(128_000), ..Engine::default() }.run(
        remembering(story(sections, 400, brief), None),
        |call, _| {
            let n = number(call);
            let fact =
                if n < 25 { format!("{} kept {n} geese.", person(n)) } else { String::new() };
            says(format!("{}\n\n{fact} {}", prose(call, 200), prose(&format!("{call}+"), 200)))
        },
    );
    for n in 0..25 {
        let prompt = run.prompt(&format!("s{}.1", sections - 24 + n));
        assert!(prompt.contains(&format!("{} kept {n} geese.", person(n))), "{n}");
        assert!((0..sections).all(|n| prompt.contains(&brief(n))));
    }
    assert!(largest(&run) <= 24_000, "{}", largest(&run));
}

#[test]
fn notes_reach_later_writers_only_if_the_text_bears_them_out() {
    let record = "<record>\nsummary: The dough and the oven wait.\n\
        fact: Odile | Odile is a twin | her sister's double\nfact: Odile | Odile is a spy | she spied\n\
        opened: who took the key\nopened: where the goat went\nused: a moon like a bun\n</record>";
    let spec = story(30, 500, |n| if n == 29 { "Odile leaves." } else { "They bake." }.into());
    let run = run(remembering(spec, Some(9000)), |call, _| match number(call) {
        0 => says(format!("{} She was her sister’s double.\n\n{record}", prose(call, 500))),
        5 => {
            let text =
                format!("{}\n\n<record>\nclosed: who took the key\nused: a sa", prose(call, 500));
            ends(text, xsarena_protocol::Finish::Length)
        }
        _ => None,
    });
    assert_eq!(run.calls.len(), 30);
    assert!(!run.output.contains("record>") && !run.output.contains("summary:"));
    let last = run.prompt("s30.1");
    for (note, is_there) in [
        ("Odile is a twin", true),
        ("where the goat went", true),
        ("a moon like a bun", true),
        ("Odile is a spy", false),
        ("who took the key", false),
    ] {
        assert_eq!(last.contains(note), is_there, "{note}");
    }
}

#[test]
fn every_prompt_keeps_within_the_context_and_the_window() {
    let bible: String =
        (0..300).map(|n| format!("- Guest{n}: has room {n} at the inn\n")).collect();
    for (context, window, limit) in
        [(Some(3000), None, 3000), (Some(9000), None, 9000), (None, Some(4096), 2460)]
    {
        let mut order = remembering(
            story(40, 400, |n| format!("Guest{n} arrives. {}", prose("b", 40))),
            context,
        );
        order.additions.memory.as_mut().unwrap().bible.clone_from(&bible);
        let run = Engine { window, ..Engine::default() }.run(order, |_, _| None);
        let reply = run.calls[39].1.max_tokens;
        assert!(
            largest(&run) <= limit.max(window.unwrap_or(0).saturating_sub(reply)),
            "{context:?}: {}",
            largest(&run)
        );
        assert!(reply >= 700);
        let last = run.prompt("s40.1");
        assert!(last.contains("has room 39") && last.contains("</book>"), "{last}");
    }
}

#[test]
fn a_prompt_does_not_depend_on_the_order_of_replies() {
    let prompts = |newest_first| {
        let mut order =
            remembering(story(20, 900, |n| format!("{} bakes.", person(n))), Some(7000));
        order.additions.shape.flow_is_open = false;
        let run = Engine { newest_first, ..Engine::default() }.run(order, |_, _| None);
        let mut prompts: Vec<_> = run.calls.iter().map(|(_, prompt)| text_of(prompt)).collect();
        prompts.sort();
        prompts
    };
    assert!(prompts(false) == prompts(true));
}

#[test]
fn a_continued_manuscript_is_read_by_the_planner_and_searched_by_the_writer() {
    let chapter = |n: usize| {
        let secret = if n == 4 { "Teun Lund was Odile’s father." } else { "" };
        format!("## Year {n}\n\n{} {secret}\n\n", prose(&n.to_string(), 900))
    };
    let manuscript = Some((0..20).map(chapter).collect::<String>());
    let whole = run(
        remembering(BookSpec { manuscript: manuscript.clone(), ..planned(2) }, None),
        |_, _| None,
    );
    assert!(whole.calls.iter().all(|(_, prompt)| text_of(prompt).contains("Odile’s father")));

    let spec =
        BookSpec { manuscript, ..from_outline("## The will\nTeun dies.\nNeeds: Year 4", 300) };
    let searched = run(remembering(spec, Some(7000)), |_, _| None);
    assert!(searched.prompt("s1.1").contains("Odile’s father") && largest(&searched) <= 7000);
    assert!(searched.prompt("s1.1").contains(&prose("19", 900)[4000..]));
}

#[test]
fn a_finished_section_that_is_a_few_words_short_is_left_alone() {
    let calls = |words| {
        run(book(from_outline("## Rye", 200)), |call, _| says(prose(call, words))).calls.len()
    };
    assert_eq!((calls(170), calls(100)), (1, 2));
}

#[test]
fn a_long_bible_is_not_read_again_for_each_section_of_a_long_outline() {
    let outline: String = (0..5000).map(|n| format!("## Day {n}\n")).collect();
    let bible = (0..20_000).map(|n| format!("- Extra{n}: walks on\n")).collect();
    let mut order = remembering(from_outline(&outline, 100), None);
    order.additions.memory = Some(Memory { bible, ..Memory::default() });
    let book = crate::open(&order.to_bytes(), &Default::default()).unwrap();
    assert_eq!(book.outline().unwrap().matches("walks on").count(), 20_000);
}
