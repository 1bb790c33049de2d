//! Chapters in files of their own: a folder of them, or those that an mdBook's `SUMMARY.md` lists.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use pulldown_cmark::{Event, Tag, TagEnd};
use xsarena_prose::{
    Document, FrontMatter, Heading, Label, Matter, Structure, escape, markdown::events,
};

use super::{
    Format, Importer,
    content::{About, outward},
    inline::destination,
    package::resolve,
    tidy::Extent,
};
use crate::fault::{Fault, SourceError};

/// Folders whose names say nothing about the book.
const MERE_FOLDERS: [&str; 10] = [
    "chapters",
    "src",
    "text",
    "manuscript",
    "draft",
    "content",
    "frontmatter",
    "backmatter",
    "front",
    "back",
];

/// A line of the table of contents.
pub(super) struct Entry {
    level: usize,
    title: String,
    /// `None` for a part, or a chapter that is not written yet.
    path: Option<String>,
}

/// The files of a folder in reading order, under a heading for each folder that holds several.
pub(super) fn of_files(paths: &[&str]) -> Vec<Entry> {
    let mut paths = paths.to_vec();
    paths.sort_by_cached_key(|path| path.split('/').map(order).collect::<Vec<_>>());
    let mut entries = Vec::new();
    let mut open: Vec<&str> = Vec::new();
    let is_in_all =
        |folder: &&str| paths.iter().all(|path| path.split('/').any(|step| step == *folder));
    let shared: Vec<_> =
        paths.iter().take(1).flat_map(|path| path.split('/')).filter(is_in_all).collect();
    for path in &paths {
        let mut folders: Vec<_> = path.split('/').collect();
        let name = folders.pop().unwrap_or_default();
        folders.retain(|folder| {
            !MERE_FOLDERS.contains(&title_of(folder).to_lowercase().replace(' ', "").as_str())
                && !shared.contains(folder)
        });
        let same = open.iter().zip(&folders).take_while(|(open, folder)| open == folder).count();
        for (depth, folder) in folders.iter().enumerate().skip(same) {
            entries.push(Entry { level: depth + 1, title: title_of(folder), path: None });
        }
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        entries.push(Entry {
            level: folders.len() + 1,
            title: title_of(stem),
            path: Some((*path).into()),
        });
        open = folders;
    }
    entries
}

/// By number, so that 10 follows 9 and `Chapter Five` follows `Chapter Four`.
fn order(name: &str) -> (u8, Vec<(u64, String)>) {
    let stem = name
        .rsplit_once('.')
        .map_or(name, |(stem, _)| stem)
        .replace(['_', '-'], " ")
        .to_lowercase();
    let rank = match Matter::named(&stem) {
        Some(Matter::Contents | Matter::Front) => 0,
        Some(Matter::Frame) if stem.starts_with("in") || stem.starts_with("ein") => 1,
        Some(Matter::Frame) => 3,
        Some(Matter::Epilogue) => 4,
        Some(Matter::Back) => 5,
        _ => 2,
    };
    let stem =
        match Label::parse(&stem).filter(|label| label.unit.is_some() || label.title.is_empty()) {
            Some(label) => format!("{:?} {} {}", label.unit, label.number, label.title),
            None => stem,
        };
    let runs = stem.as_bytes().chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit());
    let run = |run: &[u8]| {
        let run = String::from_utf8_lossy(run);
        run.parse().map_or_else(|_| (u64::MAX, run.to_string()), |number| (number, String::new()))
    };
    (rank, runs.map(run).collect())
}

/// `The flood` for `02-the_flood`.
fn title_of(stem: &str) -> String {
    let spaced = if stem.contains(' ') { stem.into() } else { stem.replace(['_', '-'], " ") };
    let title = spaced.trim_start_matches(|c: char| c.is_ascii_digit() || " .-_".contains(c));
    let mut letters = if title.is_empty() { spaced.chars() } else { title.chars() };
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// What the `SUMMARY.md` at `path` lists. Its first heading is only its own name.
pub(super) fn of_summary(path: &str, summary: &str, about: &mut About) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut depth = 0;
    let mut is_in_part = false;
    let mut is_open = false;
    let mut is_first = true;
    for (event, _) in events(summary) {
        match event {
            Event::Start(Tag::List(_)) => depth += 1,
            Event::End(TagEnd::List(_)) => depth -= 1,
            Event::Start(Tag::Heading { .. }) => {
                entries.push(Entry { level: 1, title: String::new(), path: None });
                is_open = true;
            }
            Event::End(TagEnd::Heading(_)) if std::mem::take(&mut is_first) => {
                let name = entries.pop().map(|entry| entry.title);
                about.title = name.filter(|name| {
                    !name.eq_ignore_ascii_case("summary") && Matter::named(name).is_none()
                });
                is_open = false;
            }
            Event::End(TagEnd::Heading(_)) => {
                is_in_part = true;
                is_open = false;
            }
            Event::Start(Tag::Link { dest_url, .. }) if outward(&dest_url).is_none() => {
                let level = if depth == 0 { 1 } else { depth + usize::from(is_in_part) };
                let path = (!dest_url.is_empty()).then(|| resolve(path, &dest_url));
                entries.push(Entry { level, title: String::new(), path });
                is_open = true;
                is_first = false;
            }
            Event::End(TagEnd::Link) => is_open = false,
            Event::Text(text) | Event::Code(text) if is_open => {
                if let Some(entry) = entries.last_mut() {
                    entry.title.push_str(&text);
                }
            }
            _ => {}
        }
    }
    entries
}

/// Whether a `SUMMARY.md` lists files, and is not just a summary of something.
pub(super) fn lists_files(entries: &[Entry]) -> bool {
    entries
        .iter()
        .filter_map(|entry| entry.path.as_deref())
        .any(|path| Format::of(path) == Some(Format::Markdown))
}

impl Importer<'_> {
    pub(super) fn join(&mut self, entries: &[Entry]) -> Result<String, SourceError> {
        let mut book = String::new();
        let mut seen = HashSet::default();
        let mut labels = HashSet::default();
        for entry in entries {
            let heading =
                |title: &str| format!("{} {}\n\n", "#".repeat(entry.level.min(6)), escape(title));
            let Some(path) = &entry.path else {
                book.push_str(&heading(&entry.title));
                continue;
            };
            if !seen.insert(path) {
                continue;
            }
            let (about, text) = self.one_file(path, Extent::Chapter)?;
            let text = self
                .with_own_pictures(path, &with_own_notes(&text, &mut labels))
                .map_err(|fault| fault.of(path))?;
            if text.contains("{{#") {
                self.content.remarks.omit(format!(
                    "what the mdBook directives of {path}, such as `{{{{#include}}}}`, stand for"
                ));
            }
            let marked = Structure::marked(&text);
            let document = Document::parse(&marked);
            let front = FrontMatter::read(&document).unwrap_or_default();
            let start = document.front_matter.as_ref().map_or(0, |matter| matter.end);
            let opens = |heading: &&Heading| {
                document.blocks.iter().take(3).any(|block| block.range == heading.range)
            };
            // An export of chapters starts with a file of only the book's title page.
            if book.is_empty() && entries.len() > 1 && entry.title == "Front" {
                self.content.about =
                    About::of(front, document.title.as_ref().map(|title| title.text.clone()));
                let start = document.title.as_ref().map_or(start, |title| title.range.end);
                book.extend([marked[start..].trim(), "\n\n"]);
                continue;
            }
            let is_headed = document.headings.first().filter(opens).is_some();
            if !is_headed {
                let title = front.title.or(about.title);
                book.push_str(&heading(title.as_deref().unwrap_or(&entry.title)));
            }
            let body = shifted(&document, start, entry.level + usize::from(!is_headed));
            book.extend([body.trim_matches('\n'), "\n\n"]);
        }
        Ok(book.trim().to_owned() + "\n")
    }

    /// `text` with its pictures among the book's, since it is leaving the folder that they are in.
    pub(super) fn with_own_pictures(&mut self, path: &str, text: &str) -> Result<String, Fault> {
        let mut edits = Vec::new();
        for (event, range) in events(text) {
            let Event::Start(Tag::Image { dest_url, .. }) = event else { continue };
            if dest_url.contains(':') || self.is_among_pictures(&dest_url) {
                continue;
            }
            let picture = resolve(path, &dest_url);
            let address =
                self.content.pictures.address(&picture, || Ok((self.load)(&picture).ok()))?;
            let (Some(address), Some(at)) = (address, text[range.clone()].rfind(&*dest_url)) else {
                let omission =
                    format!("the picture {picture}, which is not there; its link is kept");
                self.content.remarks.omit(omission);
                continue;
            };
            let start = range.start + at;
            edits.push((start..start + dest_url.len(), destination(&address)));
        }
        Ok(edited(text, 0, edits))
    }

    /// Whether a reader has taken the picture already. Its name then starts with its number.
    fn is_among_pictures(&self, address: &str) -> bool {
        let numbered = || {
            let (number, _) = address.rsplit('/').next()?.split_once('-')?;
            self.content.pictures.found.get(number.parse::<usize>().ok()?.checked_sub(1)?)
        };
        numbered().is_some_and(|picture| destination(&picture.path) == address)
    }
}

impl About {
    fn of(front: FrontMatter, heading: Option<String>) -> Self {
        let authors = front.authors();
        Self {
            title: front.title.or(heading),
            subtitle: front.subtitle,
            authors,
            language: front.language,
            cover: front.cover,
        }
    }
}

/// `text` with other labels for the footnotes whose labels an earlier file has used.
fn with_own_notes(text: &str, used: &mut HashSet<String>) -> String {
    let mut renamed = HashMap::default();
    let mut edits = Vec::new();
    for (event, range) in events(text) {
        let (Event::FootnoteReference(label) | Event::Start(Tag::FootnoteDefinition(label))) =
            event
        else {
            continue;
        };
        let new = renamed.entry(label.to_lowercase()).or_insert_with(|| {
            let others = (used.len() + 1..).map(|number| number.to_string());
            let mut labels = std::iter::once(label.to_string()).chain(others);
            labels.find(|label| used.insert(label.to_lowercase())).unwrap_or_default()
        });
        if let Some((start, length)) = text[range.clone()]
            .find("[^")
            .and_then(|at| Some((range.start + at, text[range.start + at..].find(']')?)))
        {
            edits.push((start + 2..start + length, new.clone()));
        }
    }
    edited(text, 0, edits)
}

/// The text from `start`, with its highest headings at `level`.
fn shifted(document: &Document, start: usize, level: usize) -> String {
    let highest = document.headings.iter().map(|heading| heading.level).min().unwrap_or(1);
    let edit = |heading: &Heading| {
        let source = document.text[heading.range.clone()].trim();
        let title = match source.strip_prefix('#') {
            Some(rest) => rest.trim_start_matches('#').trim().to_owned(),
            None => source.rsplit_once('\n').map_or(source, |(title, _)| title).replace('\n', " "),
        };
        let marks = "#".repeat((level + usize::from(heading.level - highest)).min(6));
        (heading.range.clone(), format!("{marks} {title}\n"))
    };
    edited(document.text, start, document.headings.iter().map(edit).collect())
}

fn edited(text: &str, mut copied: usize, edits: Vec<(Range<usize>, String)>) -> String {
    let mut out = String::with_capacity(text.len());
    for (range, new) in edits {
        if let Some(between) = text.get(copied..range.start) {
            out.extend([between, &new]);
            copied = range.end;
        }
    }
    out + &text[copied..]
}
