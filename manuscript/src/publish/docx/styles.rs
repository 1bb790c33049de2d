//! The styles of a book, and what its language and the manuscript form change in them.

use std::sync::LazyLock;

use regex::Regex;
use xsarena_prose::{primary_language, put};

use super::{blocks::token_style, tables::callout_styles};
use crate::publish::{
    book::{Callout, Token},
    metadata::Metadata,
    wording::is_traditional,
};

/// Both have one style to a line, after a line of defaults.
const BOOK: &str = include_str!("styles.xml");
const MANUSCRIPT: &str = include_str!("manuscript.xml");

/// A manuscript has one size of type, in black.
static DISPLAY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"<w:(?:sz|szCs|color) w:val="\w+"/>|<w:shd [^>]*>"#).expect("a valid pattern")
});

pub(super) fn sheet(metadata: &Metadata, is_manuscript: bool) -> String {
    let language = primary_language(&metadata.language);
    let mut sheet = String::from(BOOK) + &coloured();
    if is_manuscript {
        sheet = overridden(&DISPLAY.replace_all(&sheet, ""), MANUSCRIPT);
    }
    // Chinese and Japanese indent every paragraph, by whole characters.
    let (font, indent) = match language.as_str() {
        "zh" if is_traditional(&metadata.language) => ("PMingLiU", 200),
        "zh" => ("SimSun", 200),
        "ja" => ("MS Mincho", 100),
        "ko" => ("Batang", 0),
        _ => ("SimSun", 0),
    };
    if indent > 0 {
        let running = r#"<w:ind w:firstLine="300"/>|<w:ind w:firstLine="(?:720|0)"/>"#;
        let whole =
            format!(r#"<w:ind w:firstLineChars="{indent}" w:firstLine="{}"/>"#, indent * 21 / 10);
        sheet = Regex::new(running).expect("a valid pattern").replace_all(&sheet, whole).into();
    }
    sheet.replace("{language}", &metadata.language).replace("{eastern}", font)
}

/// Those whose colours every format shares.
fn coloured() -> String {
    let mut xml = String::new();
    for token in [
        Token::Comment,
        Token::Keyword,
        Token::String,
        Token::Constant,
        Token::Function,
        Token::Type,
    ] {
        let colour = format!(r#"<w:rPr><w:color w:val="{}"/></w:rPr>"#, token.colour());
        push_style(&mut xml, "character", token_style(token), "VerbatimChar", &colour);
    }
    for kind in [
        Callout::Note,
        Callout::Tip,
        Callout::Important,
        Callout::Warning,
        Callout::Caution,
        Callout::Statement,
    ] {
        let (frame, title) = callout_styles(kind);
        let colour = kind.colour();
        let look = format!(r#"<w:rPr><w:color w:val="{colour}"/></w:rPr>"#);
        push_style(&mut xml, "paragraph", title, "CalloutTitle", &look);
        let look = format!(
            "<w:tblPr><w:tblBorders><w:left w:val=\"single\" w:sz=\"18\" w:color=\"{colour}\"/></w:tblBorders>\
             <w:tblCellMar><w:top w:w=\"70\" w:type=\"dxa\"/><w:left w:w=\"180\" w:type=\"dxa\"/>\
             <w:bottom w:w=\"70\" w:type=\"dxa\"/><w:right w:w=\"180\" w:type=\"dxa\"/></w:tblCellMar></w:tblPr>\
             <w:tcPr><w:shd w:val=\"clear\" w:color=\"auto\" w:fill=\"{}\"/></w:tcPr>",
            tint(colour),
        );
        push_style(&mut xml, "table", frame, "TableNormal", &look);
    }
    xml
}

/// Its name is its id, in words.
fn push_style(xml: &mut String, kind: &str, id: &str, base: &str, look: &str) {
    let name = id.replace("Title", " Title").replace("Box", " Box");
    put!(xml, r#"<w:style w:styleId="{id}" w:type="{kind}" w:customStyle="1">"#);
    put!(xml, "<w:name w:val=\"{name}\"/><w:basedOn w:val=\"{base}\"/>{look}</w:style>\n");
}

/// Pale enough to print on.
fn tint(colour: &str) -> String {
    let [_, channels @ ..] = u32::from_str_radix(colour, 16).unwrap_or(0).to_be_bytes();
    channels.map(|channel| format!("{:02x}", 255 - (255 - channel) / 16)).concat()
}

/// `sheet`, with each line replaced that `changes` has too.
fn overridden(sheet: &str, changes: &str) -> String {
    let id = |line: &str| line.split_once(" w:type=").map(|(start, _)| start.to_owned());
    let mut changes: Vec<_> = changes.lines().collect();
    let mut lines = Vec::new();
    for line in sheet.lines() {
        let found = changes.iter().position(|change| id(change) == id(line));
        lines.push(found.map_or(line, |at| changes.remove(at)));
    }
    [lines, changes].concat().join("\n")
}
