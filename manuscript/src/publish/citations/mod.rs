//! Citations and their bibliography, in a CSL style.
//!
//! `library` reads the works, with `bibtex` turning its entries into CSL's. `style` finds the style
//! and the language's terms, hayagriva applies them, and `spans` turns its result into a book's.

mod bibtex;
mod library;
mod spans;
mod style;

use std::{
    mem::take,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::LazyLock,
};

use foldhash::{HashMap, HashSet};
use hayagriva::{
    BibliographyDriver, BibliographyRequest, CitationItem, CitationRequest, CitePurpose,
    LocatorPayload, Rendered, SpecificLocator,
    citationberg::{
        CitationFormat::{Label, Numeric},
        StyleCategory, StyleClass,
        json::Item,
        taxonomy::Locator,
    },
    standalone_citation,
};
use regex::Regex;

use self::style::Style;
use super::{
    Loader,
    book::{Anchor, Reference, Span, plain},
    details::{Details, texts},
};
use crate::sources::credit::Credit;

/// Takes the key of the front matter that a warning is about, and the warning.
type Warn<'a> = &'a mut dyn FnMut(&str, String);

#[derive(Default)]
pub(super) struct Citations {
    /// Whether the book names a bibliography, even one that cannot be read.
    pub is_declared: bool,
    works: HashMap<String, Item>,
    /// `None` if there are no works.
    style: Option<Style>,
    requests: Vec<Request>,
    /// The keys of works that are listed, whether or not they are cited.
    listed: Vec<String>,
}

/// One pair of brackets, or one `@key` in a sentence.
pub(super) struct Request {
    pub items: Vec<Requested>,
    /// The number of the footnote that it stands in, or of the next.
    pub note: usize,
    pub is_in_sentence: bool,
    pub is_whole_note: bool,
}

pub(super) struct Requested {
    pub key: String,
    pub locator: Option<(Locator, String)>,
    pub prefix: Vec<Span>,
    pub suffix: Vec<Span>,
    /// Without the author's name.
    pub is_bare: bool,
}

impl Citations {
    pub fn load(details: &Details, language: &str, load: Loader, warn: Warn) -> Self {
        let is_declared = !details.bibliography.is_null() || !details.references.is_null();
        let items = library::read(details, load, warn);
        if items.is_empty() {
            return Self { is_declared, ..Self::default() };
        }
        let keys: Vec<String> =
            items.iter().filter_map(|item| item.id().map(String::from)).collect();
        // The first of two works with one key is the one that is cited.
        let works = keys.iter().cloned().zip(items).rev().collect();
        let style = Some(Style::load(details, language, load, warn));
        let mut citations = Self { is_declared, works, style, ..Self::default() };
        for key in texts(&details.nocite).iter().flat_map(|text| text.split([',', ';', ' ', '\n']))
        {
            match key.trim_matches(['[', ']', '@']) {
                "" => {}
                "*" => citations.listed.extend(keys.iter().cloned()),
                key if citations.list(key) => {}
                key => warn("nocite", format!("@{key} is not in the bibliography")),
            }
        }
        citations
    }

    pub fn has(&self, key: &str) -> bool {
        self.works.contains_key(key)
    }

    /// Puts a work in the bibliography, if there is one of that key.
    pub fn list(&mut self, key: &str) -> bool {
        if self.has(key) {
            self.listed.push(key.into());
        }
        self.has(key)
    }

    /// Whether the style cites in footnotes.
    pub fn is_in_notes(&self) -> bool {
        self.style.as_ref().is_some_and(|style| style.csl.settings.class == StyleClass::Note)
    }

    /// Gives its place among them.
    pub fn add(&mut self, request: Request) -> usize {
        self.requests.push(request);
        self.requests.len() - 1
    }

    /// Whether the style's citations have their authors' names, and so can be part of a sentence.
    pub fn names_authors(&self) -> bool {
        let is_numeric = |category: &StyleCategory| {
            matches!(category, StyleCategory::CitationFormat { format: Numeric | Label })
        };
        let is_numeric =
            self.style.iter().flat_map(|style| &style.csl.info.category).any(is_numeric);
        !is_numeric && !self.is_in_notes()
    }

    /// The names of a work's authors, for a sentence in a style that has none.
    pub fn author(&self, key: &str) -> String {
        let Some(style) = &self.style else { return String::new() };
        let item = CitationItem::with_entry(&self.works[key]).kind(CitePurpose::Author);
        let language = Some(style.language.clone());
        let request =
            CitationRequest::new(vec![item], &style::USUAL_STYLE, language, &style.locales, None);
        let name = catch_unwind(AssertUnwindSafe(|| standalone_citation(request)));
        let name = name.map(|name| plain(&spans::of(&name.0))).unwrap_or_default();
        name.trim_matches(['(', ')']).into()
    }

    /// The authors and the title of a work, if there is one of that key.
    pub fn credit(&self, key: &str) -> Option<Credit> {
        let work = self.works.get(key)?;
        let title = spans::bare(&work.0.get("title")?.to_str()?);
        let has_author = library::author_and_year(work).0.is_some();
        let authors = if has_author { self.author(key) } else { String::new() };
        Some(Credit { authors, title })
    }

    /// Each citation in its order, and the bibliography. `anchor` makes one for a work's key.
    pub fn set(
        &mut self,
        anchor: &mut dyn FnMut(&str) -> Anchor,
    ) -> Result<(Vec<Vec<Span>>, Vec<Reference>), String> {
        let is_needed = !self.requests.is_empty() || !self.listed.is_empty();
        let Some(style) = self.style.as_ref().filter(|_| is_needed) else {
            return Ok(Default::default());
        };
        let rendered = catch_unwind(AssertUnwindSafe(|| self.rendered(style)))
            .map_err(|_| "the style cannot be applied to these works")?;
        let mut anchors = HashMap::default();
        let entries = rendered.bibliography.into_iter().flat_map(|bibliography| bibliography.items);
        let references = entries.map(|entry| {
            let anchor = *anchors.entry(entry.key.clone()).or_insert_with(|| anchor(&entry.key));
            spans::reference(&entry, anchor)
        });
        let references = references.collect();
        let requests = take(&mut self.requests).into_iter().zip(rendered.citations);
        let citations =
            requests.map(|(request, set)| spans::citation(request, &set.citation.0, &anchors));
        Ok((citations.collect(), references))
    }

    /// hayagriva tells 2019a from 2019b only among citations of one form, and letters them as they
    /// come. So where that may be needed, every work is first cited unseen, in the list's order.
    fn rendered(&self, style: &Style) -> Rendered {
        let rendered = self.rendered_after(&[], style);
        let entries = rendered.bibliography.iter().flat_map(|bibliography| &bibliography.items);
        let keys: Vec<_> = entries.map(|entry| entry.key.as_str()).collect();
        let mut seen = HashSet::default();
        let is_ambiguous =
            keys.iter().any(|key| !seen.insert(library::author_and_year(&self.works[*key])));
        if is_ambiguous && style.csl.citation.disambiguate_add_year_suffix && !self.is_in_notes() {
            return self.rendered_after(&keys, style);
        }
        rendered
    }

    fn rendered_after(&self, unseen: &[&str], style: &Style) -> Rendered {
        let hidden = |key: &str| {
            request(style, vec![CitationItem::new(&self.works[key], None, None, true, None)], None)
        };
        let mut driver = BibliographyDriver::new();
        unseen.iter().for_each(|key| driver.citation(hidden(key)));
        for Request { items, note, is_in_sentence, .. } in &self.requests {
            let purpose = (*is_in_sentence && !self.is_in_notes()).then_some(CitePurpose::Prose);
            let items = items.iter().map(|item| {
                let locator = item.locator.as_ref();
                let locator =
                    locator.map(|(kind, place)| SpecificLocator(*kind, LocatorPayload::Str(place)));
                CitationItem::new(&self.works[&item.key], locator, None, false, purpose)
            });
            driver.citation(request(style, items.collect(), Some(*note)));
        }
        self.listed.iter().for_each(|key| driver.citation(hidden(key)));
        let language = Some(style.language.clone());
        let mut rendered =
            driver.finish(BibliographyRequest::new(&style.csl, language, &style.locales));
        rendered.citations.drain(..unseen.len());
        rendered
    }
}

fn request<'a>(
    style: &'a Style,
    items: Vec<CitationItem<'a, Item>>,
    note: Option<usize>,
) -> CitationRequest<'a, Item> {
    CitationRequest::new(items, &style.csl, Some(style.language.clone()), &style.locales, note)
}

/// Divides `, pp. 33-35, and elsewhere` into the place in the work and the rest.
pub(super) fn split_locator(suffix: &str) -> (Option<(Locator, String)>, &str) {
    const NAMES: [(&str, Locator); 10] = [
        ("p pp page pages s", Locator::Page),
        ("ch chap chaps chapter chapters kap", Locator::Chapter),
        ("sec secs section sections § §§", Locator::Section),
        ("fig figs figure figures", Locator::Figure),
        ("vol vols volume volumes", Locator::Volume),
        ("para paras paragraph paragraphs ¶", Locator::Paragraph),
        ("l ll line lines", Locator::Line),
        ("pt part parts", Locator::Part),
        ("bk book books", Locator::Book),
        ("v vv verse verses", Locator::Verse),
    ];
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"(?:[0-9]+(?:[.:][0-9]+)*[a-z]{0,2}|[ivxlcIVXLC]+)(?-u:\b)";
        let numbers = format!("{number}(?: ?(?:--?|–|,|&) ?{number})*");
        Regex::new(&format!(r"^[,，]? *(?:([a-zA-Z]+[. ]|[§¶]+) *)?({numbers})")).unwrap()
    });
    let Some(found) = PLACE.captures(suffix) else { return (None, suffix) };
    let kind =
        match found.get(1).map(|name| name.as_str().trim_end_matches(['.', ' ']).to_lowercase()) {
            Some(name) => {
                NAMES.iter().find(|(names, _)| names.split(' ').any(|it| it == name)).map(|it| it.1)
            }
            None => found[2].starts_with(|c: char| c.is_ascii_digit()).then_some(Locator::Page),
        };
    match kind {
        Some(kind) => {
            let place = found[2].replace("--", "–").replace('-', "–");
            (Some((kind, place)), &suffix[found.get_match().end()..])
        }
        None => (None, suffix),
    }
}
