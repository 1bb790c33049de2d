//! The text of a Word document.

use std::io::{Cursor, Read};

use quick_xml::{Reader, escape::unescape, events::Event};
use zip::{ZipArchive, result::ZipError};

use super::Fault;

pub(super) const MAX_UNPACKED: u64 = 256 << 20;

/// A line for each paragraph or table row: the body, then its notes.
pub(super) fn text(bytes: &[u8]) -> Result<String, Fault> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut text = String::new();
    for part in ["document", "footnotes", "endnotes"] {
        let file = match archive.by_name(&format!("word/{part}.xml")) {
            Err(ZipError::FileNotFound) if part != "document" => continue,
            file => file.map_err(damaged)?,
        };
        if file.size() > MAX_UNPACKED {
            return Err(Fault::TooLarge);
        }
        let mut xml = String::new();
        file.take(MAX_UNPACKED).read_to_string(&mut xml).map_err(damaged)?;
        append(&xml, &mut text).map_err(damaged)?;
    }
    Ok(text)
}

fn append(xml: &str, text: &mut String) -> quick_xml::Result<()> {
    let mut reader = Reader::from_str(xml);
    let (mut in_text, mut rows) = (false, 0usize);
    loop {
        match reader.read_event()? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                "t" => in_text = true,
                "tr" => rows += 1,
                // Second copies: of a text box for older readers, and of text that was moved.
                "Fallback" | "moveFrom" => {
                    reader.read_to_end(tag.name())?;
                }
                _ => {}
            },
            Event::End(tag) => match tag.local_name().as_ref() {
                "t" => in_text = false,
                "p" => text.push(if rows > 0 { '\t' } else { '\n' }),
                "tr" => {
                    rows = rows.saturating_sub(1);
                    text.push('\n');
                }
                _ => {}
            },
            Event::Empty(tag) => match tag.local_name().as_ref() {
                "tab" | "br" | "cr" => text.push(' '),
                "noBreakHyphen" => text.push('-'),
                _ => {}
            },
            Event::Text(part) if in_text => text.push_str(&part.xml10_content()),
            Event::GeneralRef(name) if in_text => {
                text.push_str(&unescape(&format!("&{};", name.xml10_content()))?);
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn damaged(error: impl ToString) -> Fault {
    Fault::Damaged(error.to_string())
}
