//! What is fixed about a book's people, places, times and terms.
//!
//! Any Markdown is a bible. Each list item or paragraph is an entry, and one that starts with
//! `Name (also: alias; alias):` can be looked up by those names.

use std::{cmp::Reverse, fmt::Write};

use foldhash::HashSet;
use xsarena_prose::one_line;

use super::{opening, terms, tokens};

/// What opens a bible inside an outline, whose headings and lists are all taken.
const FENCE: &str = "```bible";
const MAX_NAME_CHARS: usize = 80;
const ALIAS_LABELS: [&str; 9] =
    ["also known as", "又名", "别名", "also called", "also", "aliases", "alias", "a.k.a.", "aka"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Bible {
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Entry {
    /// The heading that it stands under, if any.
    pub group: String,
    /// Empty for a remark that is about nothing by name.
    pub name: String,
    pub aliases: Vec<String>,
    pub text: String,
}

impl Bible {
    pub fn parse(text: &str) -> Self {
        let text = text.replace('\u{a0}', " ");
        let mut items: Vec<(String, String)> = Vec::new();
        let mut headings: Vec<(usize, &str)> = Vec::new();
        let mut is_open = false;
        for line in text.trim_start_matches('\u{feff}').lines().map(str::trim_end) {
            let title = line.trim_start_matches('#');
            let item = ["- ", "* ", "+ ", "• "].iter().find_map(|bullet| line.strip_prefix(bullet));
            let is_indented = line.starts_with(char::is_whitespace);
            if line.is_empty() {
                is_open = false;
            } else if title.len() < line.len() && title.starts_with(' ') {
                let level = line.len() - title.len();
                headings.retain(|&(above, _)| above < level);
                headings.push((level, title.trim()));
                is_open = false;
            } else if let Some((_, text)) = items
                .last_mut()
                .filter(|_| is_indented || is_open && item.is_none() && labelled(line).is_none())
            {
                text.extend(["\n  ", line.trim_start()]);
            } else {
                let group: Vec<_> = headings.iter().map(|(_, title)| *title).collect();
                items.push((group.join(" / "), item.unwrap_or(line).trim().into()));
                is_open = true;
            }
        }
        Self { entries: items.into_iter().map(|(group, text)| Entry::read(group, &text)).collect() }
    }

    /// Removes the fenced bibles from a brief, and returns them as one.
    pub fn take_from(brief: &mut String) -> Self {
        let mut bible = Self::default();
        if !brief.contains("```") {
            return bible;
        }
        let mut kept = Vec::new();
        let mut fenced = None::<Vec<&str>>;
        for line in brief.lines() {
            match &mut fenced {
                None if line.replace(' ', "").eq_ignore_ascii_case(FENCE) => {
                    fenced = Some(Vec::new())
                }
                None => kept.push(line),
                Some(lines) if line.trim() == "```" => {
                    bible.merge(Self::parse(&lines.join("\n")));
                    fenced = None;
                }
                Some(lines) => lines.push(line),
            }
        }
        bible.merge(Self::parse(&fenced.unwrap_or_default().join("\n")));
        *brief = kept.join("\n").trim().into();
        bible
    }

    /// The form that [`take_from`](Self::take_from) reads.
    pub fn fenced(&self) -> String {
        let markdown = self.to_markdown().replace("```", "'''").replace("~~~", "'''");
        format!("{FENCE}\n{markdown}\n```")
    }

    pub fn to_markdown(&self) -> String {
        markdown(self.entries.iter())
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Adds the entries of `other` that this does not have word for word.
    pub fn merge(&mut self, other: Self) {
        // Each brief of an outline is merged, and few of them hold a bible.
        if other.is_empty() {
            return;
        }
        let known: HashSet<_> = self.entries.iter().map(Entry::wording).collect();
        let new = other.entries.into_iter().filter(|entry| !known.contains(&entry.wording()));
        self.entries.extend(new);
    }

    /// All of it if that fits in `room` tokens, or else the entries that `text` most calls for.
    pub fn bearing_on(&self, text: &str, mut room: usize) -> String {
        let whole = self.to_markdown();
        if tokens(&whole) <= room {
            return whole;
        }
        let asked = keys(text);
        let mut ranked: Vec<_> = self.entries.iter().enumerate().collect();
        ranked.sort_by_cached_key(|(_, entry)| Reverse(entry.relevance(&asked)));
        let longest = room / 2;
        let mut chosen = Vec::new();
        for (at, entry) in ranked {
            let entry = Entry { text: opening(&entry.text, longest).into(), ..entry.clone() };
            if let Some(left) = room.checked_sub(tokens(&markdown([&entry].into_iter())) + 1) {
                room = left;
                chosen.push((at, entry));
            }
        }
        chosen.sort_by_key(|(at, _)| *at);
        markdown(chosen.iter().map(|(_, entry)| entry))
    }

    /// Every name of the entries that `text` names.
    pub fn names_in(&self, text: &str) -> String {
        let asked = keys(text);
        let named = self.entries.iter().filter(|entry| entry.is_named_in(&asked));
        named.flat_map(Entry::names).collect::<Vec<_>>().join("; ")
    }
}

impl Entry {
    /// An entry from a model, which may have put anything in its fields.
    pub fn tidied(name: &str, aliases: &[&str], text: &str) -> Self {
        let tidy = |name: &str| one_line(&name.replace(['*', ';', ':', '：', '(', ')'], " "));
        let aliases = aliases.iter().map(|alias| tidy(alias));
        Self {
            group: String::new(),
            aliases: aliases.filter(|alias| !alias.is_empty() && *alias != tidy(name)).collect(),
            name: tidy(name),
            text: one_line(text),
        }
    }

    fn read(group: String, item: &str) -> Self {
        let Some((label, text)) = labelled(item) else {
            return Self { group, text: item.into(), ..Self::default() };
        };
        let label = label.replace("**", "");
        let bracketed = label.trim().strip_suffix([')', '）']);
        let listed = bracketed.and_then(|rest| rest.rsplit_once(['(', '（']));
        let aliased = listed.and_then(|(name, list)| Some((name, without_alias_label(list)?)));
        let heading = group.rsplit(" / ").next().unwrap_or_default().to_owned();
        let (name, list, text) = match aliased {
            Some((name, list)) => (name, list, text),
            // A line of aliases is about the heading that it stands under.
            None if !heading.is_empty() && without_alias_label(&format!("{label}:")).is_some() => {
                (&*heading, text, "")
            }
            None => (&*label, "", text),
        };
        let aliases = if list.contains([';', '；']) {
            list.split(&[';', '；'][..])
        } else {
            list.split(&[',', '，', '、'][..])
        };
        let aliases = aliases.map(str::trim);
        Self {
            group,
            name: name.trim().into(),
            aliases: aliases.filter(|alias| !alias.is_empty()).map(String::from).collect(),
            text: text.into(),
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        [&self.name].into_iter().chain(&self.aliases).map(String::as_str)
    }

    fn wording(&self) -> (String, String) {
        (self.name.clone(), one_line(&self.text))
    }

    /// By the whole of a name, or by the first word of the main one: "Ivo" names "Ivo Stern".
    fn is_named_in(&self, asked: &HashSet<u64>) -> bool {
        let given = self.name.split_once(' ').map(|(first, _)| first).filter(|first| {
            !["The", "A", "An"].contains(first) && first.starts_with(char::is_uppercase)
        });
        self.names().chain(given).any(|name| {
            let terms = terms(name);
            let found = terms.iter().filter(|term| asked.contains(&term.key)).count();
            found > 0 && found * 3 >= terms.len() * 2
        })
    }

    fn relevance(&self, asked: &HashSet<u64>) -> (bool, usize) {
        let about = format!("{}; {}; {}", self.group, self.name, self.text);
        let mut names = terms(&about);
        names.retain(|term| term.is_name && asked.contains(&term.key));
        names.sort_unstable();
        names.dedup();
        (self.is_named_in(asked), names.len())
    }
}

fn keys(text: &str) -> HashSet<u64> {
    terms(text).into_iter().map(|term| term.key).collect()
}

/// Splits `Label: text` at the first colon that is outside brackets and is no part of a time.
fn labelled(item: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    let mut letters = 0;
    for (at, c) in item.char_indices() {
        let rest = &item[at + c.len_utf8()..];
        match c {
            '(' | '（' => depth += 1,
            ')' | '）' => depth -= 1,
            '\n' => return None,
            _ if depth > 0 => {}
            ':' if !rest.is_empty() && !rest.starts_with([' ', '*', '\n']) => {}
            ':' | '：' => return Some((&item[..at], rest.trim_start_matches("**").trim_start())),
            _ if letters == MAX_NAME_CHARS => return None,
            _ => letters += 1,
        }
    }
    None
}

fn without_alias_label(list: &str) -> Option<&str> {
    ALIAS_LABELS.iter().find_map(|label| {
        let rest = list.get(label.len()..)?.strip_prefix([':', '：', ' '])?;
        list[..label.len()].eq_ignore_ascii_case(label).then_some(rest)
    })
}

fn markdown<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    let mut text = String::new();
    let mut group = "";
    for entry in entries {
        if entry.group != group {
            group = &entry.group;
            let _ = write!(text, "\n## {}\n\n", if group.is_empty() { "Other" } else { group });
        }
        text.push_str("- ");
        if !entry.name.is_empty() {
            let _ = write!(text, "**{}**", entry.name);
            if !entry.aliases.is_empty() {
                let _ = write!(text, " (also: {})", entry.aliases.join("; "));
            }
            text.push_str(": ");
        }
        text.extend([&entry.text, "\n"]);
    }
    text.trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TYPED: &str = "\u{feff}# People\r\n\r\n* **Ivo Stern** (aka Captain, the miller): 61,\r\n  \
        one eye\r\n- Odile, 30, rises at 04:30.\r\nBram: keeps a goat\r\n\r\n## The mill\r\n\r\nBuilt in 1880.";

    #[test]
    fn a_bible_is_read_as_people_type_it_and_reads_back_the_same() {
        let bible = Bible::parse(TYPED);
        let names: Vec<_> = bible.entries.iter().map(|entry| &*entry.name).collect();
        assert_eq!(names, ["Ivo Stern", "", "Bram", ""]);
        assert_eq!(bible.entries[0].aliases, ["Captain", "the miller"]);
        assert_eq!(bible.entries[0].text, "61,\n  one eye");
        assert_eq!(bible.entries[1].text, "Odile, 30, rises at 04:30.");
        assert_eq!(bible.entries[3].group, "People / The mill");
        assert_eq!(Bible::parse(&bible.to_markdown()), bible);
    }

    #[test]
    fn aliases_are_read_in_other_forms() {
        for (text, name, alias) in [
            ("- 林晚（又名：小晚、阿晚）：二十岁", "林晚", "小晚"),
            ("-\u{a0}Ivo\u{a0}(also:\u{a0}Skipper):\u{a0}61", "Ivo", "Skipper"),
            ("## Ivo Stern\nAliases: the Captain", "Ivo Stern", "the Captain"),
        ] {
            let entry = &Bible::parse(text).entries[0];
            assert_eq!((&*entry.name, &*entry.aliases[0]), (name, alias));
        }
    }

    #[test]
    fn a_fenced_bible_leaves_the_rest_of_its_brief() {
        let bible = Bible::parse(TYPED);
        let mut brief = format!("For bakers.\n\n{}\n```sh\nls\n```", bible.fenced());
        assert_eq!(Bible::take_from(&mut brief), bible);
        assert_eq!(brief, "For bakers.\n\n```sh\nls\n```");
    }

    #[test]
    fn a_bible_that_does_not_fit_gives_the_entries_that_are_called_for() {
        let extras: String = (0..200).map(|n| format!("- Extra{n}: walks on\n")).collect();
        let bible = Bible::parse(&format!("{extras}\n{TYPED}"));
        let shown = bible.bearing_on("The Captain meets Odile.", 80);
        assert!(shown.contains("one eye") && shown.contains("04:30"), "{shown}");
        assert!(tokens(&shown) <= 80);
    }
}
