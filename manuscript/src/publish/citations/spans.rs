//! What hayagriva has set, as a book's spans.

use std::{mem::take, slice};

use foldhash::HashMap;
use hayagriva::{
    BibliographyItem, ElemChild, ElemMeta, Formatted,
    citationberg::{FontStyle, FontVariant, FontWeight, TextDecoration, VerticalAlign},
};

use super::{Request, bibtex::OTHERS};
use crate::publish::{
    address::outward,
    book::{Anchor, Reference, Span, Style, Target, merged, plain},
    typography::printable,
};

/// Stands before and after the italics within a field. It is a noncharacter, which no text holds.
pub(super) const ITALICS: char = '\u{fdd0}';

/// A plane for private use, where letters have no case.
const UNCASED: u32 = 0xf0000;

#[derive(Default)]
struct Writer {
    spans: Vec<Span>,
    /// It stands within a link, and so can hold none.
    is_linked: bool,
    skips_names: bool,
    /// The names were skipped, and what divided them from the rest must go too.
    skips_delimiter: bool,
    is_italic: bool,
}

/// `text` with its letters hidden from changes of case, until it is written.
pub(super) fn uncased(text: &str) -> String {
    let hidden = |c: char| {
        char::from_u32(UNCASED + u32::from(c)).filter(|_| c.is_alphabetic() && c < '\u{600}')
    };
    text.chars().map(|c| hidden(c).unwrap_or(c)).collect()
}

/// A field as plain text.
pub(super) fn bare(field: &str) -> String {
    cased(field).replace(ITALICS, "")
}

fn cased(text: &str) -> String {
    let shown = |c: char| char::from_u32(u32::from(c).checked_sub(UNCASED)?);
    text.chars().map(|c| shown(c).unwrap_or(c)).collect()
}

pub(super) fn of(children: &[ElemChild]) -> Vec<Span> {
    Writer::default().all(children)
}

pub(super) fn reference(entry: &BibliographyItem, anchor: Anchor) -> Reference {
    let label = entry.first_field.as_ref().map(|field| plain(&of(slice::from_ref(field))));
    let mut spans = of(&entry.content.0);
    if let Some(Span::Text(text)) = spans.first_mut() {
        *text = text.trim_start().into();
    }
    Reference { anchor, label: label.map(|label| label.trim().into()), spans }
}

/// Each work in it leads to its entry.
pub(super) fn citation(
    mut request: Request,
    children: &[ElemChild],
    anchors: &HashMap<String, Anchor>,
) -> Vec<Span> {
    let mut spans = Vec::new();
    for child in children {
        let item = match child {
            ElemChild::Elem(hayagriva::Elem { meta: Some(ElemMeta::Entry(index)), .. }) => {
                request.items.get_mut(*index)
            }
            _ => None,
        };
        let Some(item) = item else {
            spans.extend(of(slice::from_ref(child)));
            continue;
        };
        if !item.prefix.is_empty() {
            spans.extend(take(&mut item.prefix).into_iter().chain([Span::Text(" ".into())]));
        }
        let anchor = anchors.get(&item.key).filter(|_| !request.is_whole_note);
        let writer =
            Writer { is_linked: anchor.is_some(), skips_names: item.is_bare, ..Writer::default() };
        let work = writer.all(slice::from_ref(child));
        match anchor {
            Some(anchor) if !work.is_empty() => {
                spans.push(Span::Link(Target::Anchor(*anchor), work))
            }
            _ => spans.extend(work),
        }
        spans.append(&mut item.suffix);
    }
    // A style that joins its works into a range has no place for these within it.
    for item in request.items {
        spans.extend(item.prefix.into_iter().chain(item.suffix));
    }
    spans
}

fn mend(text: &mut String) {
    // A style with no year leaves empty brackets after a name in a sentence.
    if let Some(name) = text.strip_suffix(" ()") {
        text.truncate(name.len());
    }
    // The comma before a field that the work lacks is left behind.
    *text = text.replace(",.", ".");
    // BibTeX's `and others` has been set as one more name.
    if text.contains(OTHERS) {
        for and in [" and ", " & ", " und ", " et ", " y "] {
            *text = text.replace(&format!("{and}{OTHERS}"), &format!(" {OTHERS}"));
        }
    }
}

impl Writer {
    fn all(mut self, children: &[ElemChild]) -> Vec<Span> {
        children.iter().for_each(|child| self.child(child));
        let mut spans = merged(self.spans);
        for span in &mut spans {
            if let Span::Text(text) = span {
                mend(text);
            }
        }
        spans
    }

    fn child(&mut self, child: &ElemChild) {
        match child {
            ElemChild::Elem(element)
                if self.skips_names && matches!(element.meta, Some(ElemMeta::Names(_))) =>
            {
                self.skips_names = false;
                self.skips_delimiter = true;
            }
            ElemChild::Elem(element) => {
                let is_spaced = self
                    .spans
                    .last()
                    .is_none_or(|last| plain(slice::from_ref(last)).ends_with(' '));
                if element.display.is_some() && !is_spaced {
                    self.spans.push(Span::Text(" ".into()));
                }
                element.children.0.iter().for_each(|child| self.child(child));
            }
            ElemChild::Text(text) => self.text(text),
            ElemChild::Markup(text) => self.spans.push(Span::Text(printable(text))),
            ElemChild::Link { text, url } => {
                let start = self.spans.len();
                self.text(text);
                if let Some(url) = outward(url).filter(|_| !self.is_linked) {
                    let inner = self.spans.split_off(start);
                    self.spans.push(Span::Link(Target::Url(url), inner));
                }
            }
            ElemChild::Transparent { .. } => {}
        }
    }

    fn text(&mut self, Formatted { text, formatting }: &Formatted) {
        let text = if self.skips_delimiter { text.trim_start_matches([',', ' ']) } else { text };
        self.skips_delimiter &= text.is_empty();
        for (index, part) in text.split(ITALICS).enumerate() {
            self.is_italic ^= index > 0;
            let styles = [
                ((formatting.font_style == FontStyle::Italic) != self.is_italic, Style::Emphasis),
                (formatting.font_weight == FontWeight::Bold, Style::Strong),
                (formatting.font_variant == FontVariant::SmallCaps, Style::SmallCaps),
                (formatting.text_decoration == TextDecoration::Underline, Style::Underlined),
                (formatting.vertical_align == VerticalAlign::Sub, Style::Lowered),
                (formatting.vertical_align == VerticalAlign::Sup, Style::Raised),
            ];
            let styles = styles.into_iter().filter(|(is_on, _)| *is_on);
            let text = Span::Text(printable(&cased(part)).replace('\n', " "));
            if !part.is_empty() {
                self.spans
                    .push(styles.fold(text, |inner, (_, style)| Span::Styled(style, vec![inner])));
            }
        }
    }
}
