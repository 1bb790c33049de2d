//! The harmless HTML that real Markdown has. Any other is shown as it was typed.

use std::sync::LazyLock;

use regex::Regex;

use super::{Reader, Setting, labels::Name, spans::as_typed};
use crate::publish::{
    book::{Block, Span, Style, merged, plain},
    colours,
    spelling::{Attributes, is_raw},
    typography::printable,
    wording::Word,
};

const MAX_OPEN: usize = 4;
/// They say nothing that matters where they lay out a table or a picture.
const WRAPPERS: &str = "p div center span font small big picture source ul ol";
/// An author who types one of these means HTML, and is told that it is shown.
const ELEMENTS: &str = "abbr aside audio b blockquote button center cite code dd del details div \
    dl dt em embed font form h1 h2 h3 h4 h5 h6 i iframe input ins li mark object ol p pre ruby s \
    script section small span strong style summary svg u ul video";

pub(super) struct HtmlTag {
    pub name: String,
    pub is_end: bool,
    pub attributes: Attributes,
}

/// The tags of a paragraph that wait for their ends.
#[derive(Default)]
pub(super) struct OpenTags(Vec<Open>);

struct Open {
    tag: HtmlTag,
    typed: String,
    /// Where what it holds starts among the spans.
    from: usize,
}

impl HtmlTag {
    pub fn parse(html: &str) -> Option<Self> {
        static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"([a-zA-Z-]+)[ \n]*=[ \n]*(?:"([^"]*)"|'([^']*)'|([^ \n>]+))"#).unwrap()
        });
        let inner = html.strip_prefix('<')?.strip_suffix('>')?;
        let named = inner.strip_prefix('/').unwrap_or(inner);
        let end = named.find(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        let (name, rest) = named.split_at(end.unwrap_or(named.len()));
        let mut attributes = Attributes::default();
        for found in ATTRIBUTE.captures_iter(rest) {
            let (_, [key, value]) = found.extract();
            let value = quick_xml::escape::unescape(value).map_or(value.into(), String::from);
            attributes.pairs.push((key.to_ascii_lowercase(), value));
        }
        let keys: &[&str] = if name.eq_ignore_ascii_case("a") { &["id", "name"] } else { &["id"] };
        attributes.id = attributes.get(keys).filter(|id| !id.is_empty()).map(String::from);
        Some(Self {
            name: name.to_ascii_lowercase(),
            is_end: named.len() < inner.len(),
            attributes,
        })
    }

    /// Whether it only gives an id, as an anchor does.
    fn is_place(&self) -> bool {
        self.is_among("span div")
            && self.attributes.id.is_some()
            && self.attributes.pairs.len() == 1
    }

    fn is_among(&self, names: &str) -> bool {
        names.split(' ').any(|name| name == self.name)
    }
}

impl OpenTags {
    /// `spans`, with each tag that was never closed as it was typed.
    pub fn abandoned(self, mut spans: Vec<Span>) -> Vec<Span> {
        for Open { typed, from, .. } in self.0.into_iter().rev() {
            spans.insert(from.min(spans.len()), Span::Text(typed));
        }
        spans
    }
}

impl Reader<'_> {
    pub(super) fn tag(
        &mut self,
        html: &str,
        offset: usize,
        open: &mut OpenTags,
        spans: &mut Vec<Span>,
    ) {
        if html.starts_with("<!--") {
            return;
        }
        let Some(tag) = HtmlTag::parse(html) else { return spans.push(Span::Text(as_typed(html))) };
        let in_layout = self.setting.in_layout;

        let encloses = tag.is_among("a sub sup kbd")
            || in_layout && tag.is_among("b strong i em code s del u")
            || tag.is_place();
        let last = open.0.last().filter(|last| tag.is_end && last.tag.name == tag.name);
        match tag.name.as_str() {
            "br" => spans.push(Span::Break),
            "wbr" | "figure" => {}
            "img" if !tag.is_end => {
                let source = tag.attributes.get(&["src"]).unwrap_or_default();
                let description = as_typed(tag.attributes.get(&["alt"]).unwrap_or_default());
                self.add_picture(source, description, &tag.attributes, offset, spans);
            }
            _ if last.is_some() => {
                let Open { tag, from, .. } = open.0.pop().expect("it is the last");
                let inner = merged(spans.split_off(from.min(spans.len())));
                self.enclose(&tag, inner, offset, spans);
            }
            _ if encloses && !tag.is_end && open.0.len() < MAX_OPEN => {
                let mut typed = as_typed(html);
                if let Some(id) = &tag.attributes.id {
                    spans.push(Span::Anchor(self.define(id, Name::None, offset)));
                    if tag.name == "a" {
                        typed.clear();
                    }
                }
                if !html.ends_with("/>") {
                    open.0.push(Open { tag, typed, from: spans.len() });
                }
            }
            "p" | "li" if in_layout && !tag.is_end => {
                let has_text =
                    spans.iter().any(|span| !matches!(span, Span::Text(text) if text.len() < 2));
                if has_text {
                    spans.push(Span::Break);
                }
                if tag.name == "li" {
                    spans.push(Span::Text("• ".into()));
                }
            }
            _ if in_layout && (tag.is_among(WRAPPERS) || tag.name == "li") => {}
            _ => {
                self.warn_of_tag(&tag, offset);
                spans.push(Span::Text(as_typed(html)));
            }
        }
    }

    fn enclose(&mut self, tag: &HtmlTag, inner: Vec<Span>, offset: usize, spans: &mut Vec<Span>) {
        let style = match tag.name.as_str() {
            "sub" => Style::Lowered,
            "sup" => Style::Raised,
            "b" | "strong" => Style::Strong,
            "i" | "em" => Style::Emphasis,
            "s" | "del" => Style::Struck,
            "u" => Style::Underlined,
            "kbd" | "code"
                if inner.iter().all(|span| matches!(span, Span::Text(_) | Span::Code(_))) =>
            {
                return spans.push(Span::Code(plain(&inner)));
            }
            _ => {
                let address = tag.attributes.get(&["href"]).unwrap_or_default();
                return self.add_link(address, inner, offset, spans);
            }
        };
        spans.push(Span::Styled(style, inner));
    }

    fn warn_of_tag(&mut self, tag: &HtmlTag, offset: usize) {
        if tag.is_among(ELEMENTS) && self.shown_tags.insert(tag.name.clone()) {
            let name = &tag.name;
            self.warn(
                offset,
                format!("<{name}> is shown as typed, here and later; use Markdown for it"),
            );
        }
    }

    pub(super) fn html_block(&mut self, html: &str, offset: usize, out: &mut Vec<Block>) {
        static CAPTION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?is)<figcaption[^>]*>(.*?)</figcaption>").unwrap());
        let html = without_comments(html);
        let html = html.trim();
        let lower = html.to_ascii_lowercase();
        let first = html.split_inclusive('>').next().and_then(HtmlTag::parse);
        if is_raw(html) {
            first.iter().for_each(|tag| self.warn_of_tag(tag, offset));
            let runs = colours::runs(&printable(html), "");
            return out.push(Block::Code { runs, caption: None });
        }
        if ["<hr>", "<hr/>", "<hr />"].contains(&lower.as_str()) {
            return out.push(Block::Rule);
        }
        let has_table = lower.contains("<table") && lower.contains("</table>");
        let in_layout = has_table || lower.contains("<img") || lower.contains("<figcaption");
        let is_harmless =
            |tag: &HtmlTag| tag.is_among("a sub sup kbd br wbr figure") || tag.is_place();
        if !in_layout && html.starts_with('<') && !first.as_ref().is_some_and(is_harmless) {
            first.iter().for_each(|tag| self.warn_of_tag(tag, offset));
            return out.push(Block::Paragraph(vec![Span::Text(as_typed(html))]));
        }
        self.within(Setting { in_layout, ..self.setting }, |this| {
            if has_table {
                return this.html_tables(html, offset, out);
            }
            let Some(caption) = CAPTION.captures(html) else {
                return this.html_text(html, offset, out);
            };
            let whole = caption.get_match();
            this.html_text(&[&html[..whole.start()], &html[whole.end()..]].concat(), offset, out);
            let spans = this.line_of(&caption[1], offset);
            match out.last_mut() {
                Some(Block::Figure { caption: own @ None, .. }) => {
                    *own = this.caption(Word::Figure, None, spans, offset);
                }
                _ => this.add_paragraph(spans, out),
            }
        });
    }

    pub(super) fn html_text(&mut self, html: &str, offset: usize, out: &mut Vec<Block>) {
        if !html.trim().is_empty() {
            let spans = self.line_of(html, offset);
            self.add_paragraph(spans, out);
        }
    }
}

/// One that is never closed stays, since it would take all that follows with it.
fn without_comments(mut html: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = html.split_once("<!--")
        && let Some((_, after)) = rest.split_once("-->")
    {
        kept.push_str(before);
        html = after;
    }
    kept + html
}
