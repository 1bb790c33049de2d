//! Reads a deck in any form that `study` writes, or that a learner types.

use std::{path::Path, sync::LazyLock};

use regex::{Captures, Regex};
use xsarena_authoring::deck::Deck;
use xsarena_project::{
    Error, Project, Result, files,
    manuscripts::{GAP, sides},
};

#[derive(Debug, PartialEq)]
pub(super) struct Card {
    pub front: String,
    pub back: String,
}

pub(super) fn read(project: &Project, path: &Path) -> Result<Vec<Card>> {
    let text = project.read_text(path)?;
    let is_csv = files::has_extension(path, "csv");
    let cards = if is_csv { table(&text, delimiter(&text)).and_then(some) } else { parse(&text) };
    cards.map_err(|cause| {
        Error::usage(format!("{}{cause}", path.display())).hint(
            "a deck is the JSON or TSV that `xsarena study` writes, a CSV of questions and \
             answers, or lines that start with Q: and A:",
        )
    })
}

/// The error follows the file's name.
fn parse(text: &str) -> Result<Vec<Card>, String> {
    let cards = if text.trim_start().strip_prefix('{').is_some_and(|rest| !rest.starts_with('{')) {
        let deck = Deck::from_json(text).map_err(|cause| format!(": {cause}"))?;
        let sides = deck.items.iter().map(|item| sides(&item.content));
        sides.map(|(front, back)| Card { front, back }).collect()
    } else if text.lines().any(|line| LABEL.is_match(line)) && !text.contains("#separator:") {
        labelled(text)?
    } else if text.contains('\t') {
        table(text, '\t')?
    } else if text.contains("#separator:") || header(&rows(text, delimiter(text))).is_some() {
        table(text, delimiter(text))?
    } else {
        return Err(" holds no cards: no line has a tab or starts with Q:".into());
    };
    some(cards)
}

fn some(cards: Vec<Card>) -> Result<Vec<Card>, String> {
    if cards.is_empty() { Err(" holds no cards".into()) } else { Ok(cards) }
}

/// The one that divides the most rows. Spreadsheets use a semicolon where a comma is the decimal
/// mark, and then leave the commas of the text unquoted, so it wins a tie.
fn delimiter(text: &str) -> char {
    let divides = |&delimiter: &char| {
        let rows = rows(text, delimiter);
        (header(&rows).is_some(), rows.iter().filter(|(_, fields)| fields.len() > 1).count())
    };
    ['|', ',', ';', '\t'].into_iter().max_by_key(divides).unwrap_or(',')
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^[\s\d.)*-]*(q|question|a|answer)(?:\*\*)?\s*[:：](?:\*\*)?\s*(.*)")
});

fn labelled(text: &str) -> Result<Vec<Card>, String> {
    let escape = pattern(r"\\([[:punct:]])");
    let mut cards: Vec<(usize, String, Option<String>)> = Vec::new();
    let mut continues = false;
    for (line, number) in text.lines().zip(1..) {
        let labelled = LABEL.captures(line);
        let words = labelled.as_ref().map_or(line, |found| &found[2]);
        let words = escape.replace_all(words.trim(), "$1").into_owned();
        match (labelled.as_ref().map(|found| found[1].starts_with(['q', 'Q'])), cards.last_mut()) {
            (Some(true), _) => cards.push((number, words, None)),
            (Some(false), Some((_, _, back @ None))) => *back = Some(words),
            (Some(false), _) => return Err(format!(":{number}: an answer has no question")),
            (None, _) if words.is_empty() => continue,
            (None, Some((_, front, back)))
                if continues && !line.starts_with(['#', '=']) && words != "---" =>
            {
                *back.as_mut().unwrap_or(front) += &format!("\n{words}");
            }
            (None, _) => {
                continues = false;
                continue;
            }
        }
        continues = true;
    }
    let card = |(line, front, back): (_, String, Option<String>)| {
        card(line, &front, &back.unwrap_or_default())
    };
    cards.into_iter().map(card).collect()
}

fn table(text: &str, delimiter: char) -> Result<Vec<Card>, String> {
    let gap = pattern(r"\{\{c\d+::(.*?)(?:::.*?)?\}\}");
    let html = text.lines().any(|line| line.trim_end() == "#html:true");
    let shown = |text: &str| if html { from_html(text) } else { text.into() };
    let rows = rows(text, delimiter);
    let header = header(&rows);
    let margin = |(_, fields): &(_, Vec<String>)| fields.iter().position(|field| !field.is_empty());
    let first = rows.iter().filter_map(margin).min().unwrap_or(0);
    let Layout { start, front, back } =
        header.unwrap_or(Layout { start: 0, front: first, back: first + 1 });
    let columns = rows.get(start.saturating_sub(1)).map_or(0, |(_, fields)| fields.len());
    let read = |(line, fields): &Row| {
        if delimiter == ',' && fields.iter().skip(columns.max(2)).any(|field| !field.is_empty()) {
            return Err(format!(
                ":{line}: a row has more fields than the first; put text that holds a comma in quotes"
            ));
        }
        let [front, back] = [front, back].map(|at| fields.get(at).map_or("", String::as_str));
        let hidden: Vec<_> = gap.captures_iter(front).map(|found| found[1].to_string()).collect();
        let back = if hidden.is_empty() { back } else { &hidden.join(", ") };
        card(*line, &shown(&gap.replace_all(front, GAP)), &shown(back))
    };
    rows[start..].iter().map(read).collect()
}

/// With its line.
type Row = (usize, Vec<String>);

/// The row at which a table's cards start, and the columns of their two sides.
struct Layout {
    start: usize,
    front: usize,
    back: usize,
}

/// The layout, if a row names the columns.
fn header(rows: &[Row]) -> Option<Layout> {
    rows.iter().enumerate().find_map(|(row, (_, fields))| {
        let column = |names: &str| {
            let is_name = |field: &String| {
                names.split(' ').any(|name| field.trim_end_matches('s').eq_ignore_ascii_case(name))
            };
            fields.iter().position(is_name)
        };
        let front = column("front question term")?;
        let back = column("back answer definition")?;
        Some(Layout { start: row + 1, front, back })
    })
}

/// The rows that are neither empty nor Anki's or Excel's settings.
fn rows(mut rest: &str, delimiter: char) -> Vec<Row> {
    let end = regex::escape(&delimiter.to_string());
    let field = pattern(&format!(r#"\A(?: *"((?:[^"]|"")*)" *|([^{end}\n]*))({end}|\n|\z)"#));
    let mut rows = Vec::new();
    let mut next_line = 1;
    while !rest.is_empty() {
        let line = next_line;
        let mut fields = Vec::<String>::new();
        while let Some(found) = field.captures(rest) {
            let quoted = found.get(1).map(|quoted| quoted.as_str().replace("\"\"", "\""));
            fields.push(quoted.as_deref().unwrap_or_else(|| &found[2]).trim().into());
            next_line += found[0].matches('\n').count();
            rest = &rest[found[0].len()..];
            if !found[3].starts_with(delimiter) {
                break;
            }
        }
        let is_comment = ["#", "sep=", "```"].iter().any(|mark| fields[0].starts_with(mark))
            && fields[1..].iter().all(String::is_empty);
        if !is_comment && !fields.iter().all(String::is_empty) {
            rows.push((line, fields));
        }
    }
    rows
}

fn card(line: usize, front: &str, back: &str) -> Result<Card, String> {
    match (front.trim(), back.trim()) {
        ("", _) => Err(format!(":{line}: a card has no question")),
        (_, "") => Err(format!(":{line}: a question has no answer")),
        (front, back) => Ok(Card { front: front.into(), back: back.into() }),
    }
}

fn from_html(html: &str) -> String {
    static MARKUP: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"<(/?\w+)[^>]*>|&(#\d+|amp|lt|gt|quot|nbsp);"));
    let plain =
        |found: &Captures| match found.get(1).or(found.get(2)).map_or("", |one| one.as_str()) {
            "br" | "div" => "\n".into(),
            "amp" => "&".into(),
            "lt" => "<".into(),
            "gt" => ">".into(),
            "quot" => "\"".into(),
            "nbsp" => " ".into(),
            other => {
                let code = other.strip_prefix('#').and_then(|digits| digits.parse().ok());
                code.and_then(char::from_u32).map(String::from).unwrap_or_default()
            }
        };
    MARKUP.replace_all(html, plain).into_owned()
}

#[cfg(test)]
mod tests {
    use xsarena_authoring::deck::{Content, Item, Kind, Place};
    use xsarena_project::manuscripts::DeckFormat;

    use super::*;

    fn deck(kind: Kind, content: Content) -> Deck {
        let place = Place { section: "塩".into(), line: 3 };
        Deck::new(kind, "Salt".into(), vec![Item { content, place }])
    }

    #[test]
    fn every_format_reads_back_as_the_same_card() {
        let (front, back) = ("#1: is \"a<b\" *true* & {{c1::x}}?", "=はい \\o/");
        let cards = deck(
            Kind::Flashcards,
            Content::Flashcard { question: front.into(), answer: back.into() },
        );
        for format in [DeckFormat::Json, DeckFormat::Tsv, DeckFormat::Markdown] {
            let card = Card { front: front.into(), back: back.into() };
            assert_eq!(parse(&format.render(&cards)), Ok(vec![card]), "{format:?}");
        }
        let [before, answer, after] = ["", "std::fs", " opens files."].map(String::from);
        let cloze = deck(Kind::Cloze, Content::Cloze { before, answer, after });
        assert_eq!(parse(&DeckFormat::Tsv.render(&cloze)), parse(&DeckFormat::Json.render(&cloze)));
    }

    #[test]
    fn typed_and_spreadsheet_decks_are_read() {
        let card = || Ok(vec![Card { front: "Say \"salt\"".into(), back: "sel\nSalz".into() }]);
        assert_eq!(parse("Front\tBack\n\t\n\"Say \"\"salt\"\"\"\t\"sel\nSalz\"\n"), card());
        assert_eq!(
            parse("My deck\n\n1. q: Say \"salt\"\nAnswer: sel\nSalz\n\n## Next\nNotes"),
            card()
        );
        assert_eq!(parse("French\n\tAnswer\tQuestion\n\t\"sel\nSalz\"\tSay \"salt\""), card());
        assert_eq!(parse("a\tb\nc\n"), Err(":2: a question has no answer".into()));
        assert_eq!(parse("Q: a\nQ: b\nA: c"), Err(":1: a question has no answer".into()));
    }

    #[test]
    fn a_csv_deck_is_read_with_either_delimiter() {
        let csv = |text: &str| table(text, delimiter(text));
        let card = || Ok(vec![Card { front: "Salt, how much?".into(), back: "1,5 g".into() }]);
        assert_eq!(csv("Question,Answer,Tags\n\"Salt, how much?\", \"1,5 g\",x\n"), card());
        assert_eq!(csv("sep=;\nSalt, how much?;1,5 g\n"), card());
        assert_eq!(parse("My deck;\nAnswers;Questions\n1,5 g;Salt, how much?"), card());
        assert!(
            csv("Front,Back\nSalt, how much?,2 g").unwrap_err().starts_with(":2: a row has more")
        );
    }
}
