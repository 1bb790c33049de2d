//! The index, from LaTeX's marks: `\index{bread!rye}`, `\index{pi@π}`, `\index{loaf|see{bread}}`.

use std::{collections::BTreeMap, mem::take};

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use xsarena_prose::one_line;

use super::{Reader, brief, spans::as_typed};
use crate::publish::{
    book::{Block, IndexEntry, IndexGroup, Place, Role, Span, Style, plain},
    spelling::is_east_asian,
    wording::Word,
};

const MAX_LEVELS: usize = 3;

pub(super) struct Mention {
    /// From the entry to the subentry: what each is sorted by, and its text.
    terms: Vec<(String, String)>,
    target: Target,
}

enum Target {
    Here(Place),
    See(Word, String),
}

impl Reader<'_> {
    /// The anchor that the index leads to, unless the mark only refers to another entry.
    pub(super) fn mention(&mut self, mark: &str, offset: usize) -> Option<Span> {
        let is_command = |(_, command): &(&str, &str)| {
            command.starts_with(['(', ')'])
                || command.starts_with(char::is_alphabetic) && !command.contains('$')
        };
        let (path, command) = mark.rsplit_once('|').filter(is_command).unwrap_or((mark, ""));
        let mut terms = Vec::new();
        for level in path.splitn(MAX_LEVELS, '!').filter(|level| !level.trim().is_empty()) {
            let sorted =
                level.split_once('@').filter(|(key, shown)| !key.is_empty() && !shown.is_empty());
            let (key, shown) = sorted.unwrap_or((level, level));
            let shown = self.term(shown, offset);
            terms.push((if sorted.is_some() { as_typed(key) } else { shown.clone() }, shown));
        }
        if terms.is_empty() {
            self.warn(offset, format!("\\index{{{}}} names no term", brief(mark)));
            return None;
        }
        let other =
            |name: &str| Some(command.strip_prefix(name)?.strip_suffix('}')?.replace('!', ", "));
        let see = other("seealso{")
            .map(|it| (Word::SeeAlso, it))
            .or(other("see{").map(|it| (Word::See, it)));
        if let Some((word, other)) = see {
            let target = Target::See(word, self.term(&other, offset));
            self.mentions.push(Mention { terms, target });
            return None;
        }
        let anchor = self.labels.anchor("");
        let label = Some(self.outline.place.clone()).filter(|label| !label.is_empty());
        let place = Place { anchor, label: label.unwrap_or(self.book.metadata.title.clone()) };
        self.mentions.push(Mention { terms, target: Target::Here(place) });
        Some(Span::Anchor(anchor))
    }

    /// As plain text.
    fn term(&mut self, typed: &str, offset: usize) -> String {
        let faces = ["\\textit{", "\\textbf{", "\\texttt{", "\\emph{"];
        let typed = typed.trim();
        let inner = faces.iter().find_map(|face| typed.strip_prefix(face)?.strip_suffix('}'));
        let term = one_line(inner.unwrap_or(typed));
        if term.contains(['$', '*', '`', '\\']) {
            let setting = super::Setting { in_note: true, in_link: true, ..self.setting };
            return plain(&self.within(setting, |this| this.line_of(&term, offset)));
        }
        self.quotes.curl(&term)
    }

    pub(super) fn add_index(&mut self) {
        let language = self.book.metadata.language.clone();
        let wording = &self.book.metadata.wording;
        let mut entries: BTreeMap<Vec<(String, String)>, IndexEntry> = BTreeMap::new();
        for Mention { terms, target } in take(&mut self.mentions) {
            let mut path = Vec::new();
            for (depth, (key, term)) in terms.into_iter().enumerate() {
                path.push((sort_key(&key, &language), term.to_lowercase()));
                let new =
                    IndexEntry { depth, term: term.clone(), places: Vec::new(), see: Vec::new() };
                let entry = entries.entry(path.clone()).or_insert(new);
                // A term has a capital only if it always has.
                if term.starts_with(char::is_lowercase) {
                    entry.term = term;
                }
            }
            let entry = entries.get_mut(&path).expect("it was just added");
            match target {
                Target::Here(place) => entry.places.push(place),
                Target::See(_, other) if refers_to(&entry.see, &other) => {}
                Target::See(_, other) if !entry.see.is_empty() => {
                    entry.see.push(Span::Text(format!("; {other}")))
                }
                Target::See(word, other) => {
                    let see =
                        Span::Styled(Style::Emphasis, vec![Span::Text(wording.word(word).into())]);
                    entry.see = vec![see, Span::Text(format!(" {other}"))];
                }
            }
        }
        let mut groups: Vec<IndexGroup> = Vec::new();
        for (path, entry) in entries {
            let letter = initial(&path[0].0);
            match groups.last_mut().filter(|group| group.letter == letter) {
                Some(group) => group.entries.push(entry),
                None => groups.push(IndexGroup { letter, entries: vec![entry] }),
            }
        }
        if !groups.is_empty() {
            self.back_matter(Role::Index, Word::Index).push(Block::Index(groups));
        }
    }
}

/// In small letters, and without accents but for those that make a letter of its own.
pub(super) fn sort_key(term: &str, language: &str) -> String {
    let own_letters = match xsarena_prose::primary_language(language).as_str() {
        "sv" | "fi" => "åäö",
        "da" | "nb" | "no" => "å",
        _ => "йї",
    };
    let term = term.trim_start_matches(['“', '‘', '’', '„', '«', '"', '\'', '(']).to_lowercase();
    let mut key = String::new();
    for c in term.chars() {
        match c {
            'ß' => key.push_str("ss"),
            'ł' => key.push('l'),
            _ if own_letters.contains(c) || is_east_asian(c) => key.push(c),
            _ => key.extend(c.nfd().filter(|&part| !is_combining_mark(part))),
        }
    }
    key
}

fn refers_to(see: &[Span], term: &str) -> bool {
    see.iter()
        .any(|span| matches!(span, Span::Text(text) if text.trim_start_matches([';', ' ']) == term))
}

fn initial(key: &str) -> String {
    let letter = key.chars().next().filter(|&c| c.is_alphabetic() && !is_east_asian(c));
    letter.into_iter().flat_map(char::to_uppercase).collect()
}
