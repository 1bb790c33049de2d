//! `::: {.callout-note}`, and the other blocks between two rows of colons.

use super::{Attributes, Id};
use crate::publish::{
    book::{Callout, Role},
    wording::Word,
};

#[derive(Clone)]
pub(crate) struct Div {
    pub frame: Frame,
    pub attributes: Attributes,
    pub is_closed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Frame {
    Callout(Callout, Word),
    Verse,
    Epigraph,
    /// A page before the contents.
    Page(Role),
    /// A figure, table or listing whose last paragraph is its caption.
    Captioned(Word),
    Glossary,
    /// Where the bibliography goes.
    References,
    /// One that means nothing here. Its blocks are read as if it were not there.
    Plain,
}

impl Div {
    /// From what follows the colons: attributes, or a class and perhaps a title.
    pub fn parse(header: &str) -> Option<Self> {
        let (mut attributes, title) = match Attributes::parse(header) {
            Some((attributes, length)) => (attributes, &header[length..]),
            None => {
                let header = header.strip_prefix(['{', '.']).unwrap_or(header);
                let end = header.find(|c: char| !c.is_ascii_alphanumeric() && c != '-');
                let (class, rest) = header.split_at(end.unwrap_or(header.len()));
                if !class.starts_with(|c: char| c.is_ascii_alphabetic()) {
                    return None;
                }
                let (title, mut attributes) = Attributes::split_off(rest.trim_start_matches('}'));
                attributes.classes.push(class.to_lowercase());
                (attributes, title)
            }
        };
        let title = title.trim();
        let title = title.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(title);
        if !title.is_empty() {
            attributes.pairs.push(("title".into(), title.into()));
        }
        Some(Self { frame: Frame::of(&attributes), attributes, is_closed: false })
    }
}

impl Frame {
    fn of(attributes: &Attributes) -> Self {
        let named = attributes.classes.iter().find_map(|class| Self::named(class));
        match (named, Id::counted_by(attributes)) {
            (Some(frame), _) => frame,
            (None, Some(word @ (Word::Figure | Word::Table | Word::Listing))) => {
                Self::Captioned(word)
            }
            (None, Some(Word::Section | Word::Equation)) => Self::Plain,
            (None, Some(word)) => Self::Callout(Callout::Statement, word),
            (None, None) if attributes.id.as_deref() == Some("refs") => Self::References,
            (None, None) => Self::Plain,
        }
    }

    fn named(class: &str) -> Option<Self> {
        let statement = |word| Self::Callout(Callout::Statement, word);
        Some(match class.strip_prefix("callout-").unwrap_or(class) {
            "note" | "info" | "callout" => Self::Callout(Callout::Note, Word::Note),
            "tip" | "hint" => Self::Callout(Callout::Tip, Word::Tip),
            "important" => Self::Callout(Callout::Important, Word::Important),
            "warning" => Self::Callout(Callout::Warning, Word::Warning),
            "caution" | "danger" => Self::Callout(Callout::Caution, Word::Caution),
            "theorem" => statement(Word::Theorem),
            "lemma" => statement(Word::Lemma),
            "corollary" => statement(Word::Corollary),
            "proposition" => statement(Word::Proposition),
            "conjecture" => statement(Word::Conjecture),
            "definition" => statement(Word::Definition),
            "example" => statement(Word::Example),
            "exercise" => statement(Word::Exercise),
            "proof" => statement(Word::Proof),
            "solution" | "answer" => statement(Word::Solution),
            "remark" => statement(Word::Remark),
            "verse" | "poem" | "poetry" | "line-block" => Self::Verse,
            "epigraph" => Self::Epigraph,
            "dedication" => Self::Page(Role::Dedication),
            "copyright" | "copyright-page" => Self::Page(Role::Copyright),
            "glossary" => Self::Glossary,
            _ if class.starts_with("callout-") => Self::Callout(Callout::Note, Word::Note),
            _ => return None,
        })
    }
}
