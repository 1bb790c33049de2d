//! HTML and XHTML as a tree. A browser's own tree would take XHTML's `<a id="x"/>` for the start
//! of a link, so html5ever only finds the tags.

use std::{cell::RefCell, sync::LazyLock};

use html5ever::tokenizer::{
    BufferQueue, StartTag, Tag, Token, TokenSink, TokenSinkResult, Tokenizer, states::RawKind,
};
use regex::bytes::Regex;

use crate::{
    fault::{Fault, decode},
    import::element::{Element, MAX_DEPTH, MAX_MILLION_HELD, Node, local},
};

const VOID: [&str; 12] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"];
pub(super) const BLOCKS: [&str; 35] = [
    "address",
    "article",
    "aside",
    "blockquote",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "figcaption",
    "figure",
    "footer",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "hr",
    "li",
    "main",
    "nav",
    "ol",
    "p",
    "pre",
    "section",
    "summary",
    "table",
    "td",
    "th",
    "tr",
    "ul",
];
/// How far into a file its encoding is looked for.
const HEAD_BYTES: usize = 8192;

/// In `encoding` if one is named, and else in the one that the file declares.
pub(crate) fn parse(bytes: &[u8], encoding: Option<&str>) -> Result<Element<'static>, Fault> {
    static DECLARED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)<(?:meta[^>]*?charset|\?xml[^>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)"#)
            .unwrap()
    });
    let declared = DECLARED.captures(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let declared = declared.and_then(|found| encoding_rs::Encoding::for_label(&found[1]));
    // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
    let declared = declared.map(|declared| declared.output_encoding().name());
    let text = decode(bytes, encoding.or(declared))?;
    let tokenizer = Tokenizer::new(
        Sink(RefCell::new(Tree { open: vec![Element::default()], nodes: 0 })),
        Default::default(),
    );
    let input = BufferQueue::default();
    input.push_back(text.into());
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    let mut tree = tokenizer.sink.0.into_inner();
    if tree.is_full() {
        return Err(Fault::TooLarge(MAX_MILLION_HELD, "million tags in one page"));
    }
    tree.close_to(1);
    Ok(tree.open.swap_remove(0))
}

struct Sink(RefCell<Tree>);

struct Tree {
    /// The first has no name, and stays open.
    open: Vec<Element<'static>>,
    nodes: usize,
}

impl TokenSink for Sink {
    type Handle = ();

    fn process_token(&self, token: Token, _: u64) -> TokenSinkResult<()> {
        let mut tree = self.0.borrow_mut();
        match token {
            // This pauses the tokenizer.
            _ if tree.is_full() => return TokenSinkResult::Script(()),
            Token::TagToken(tag) if tag.kind == StartTag => return tree.start(tag),
            Token::TagToken(tag) => tree.end(name_of(&tag)),
            Token::CharacterTokens(text) => tree.text(&text),
            _ => {}
        }
        TokenSinkResult::Continue
    }

    /// So that XHTML's CDATA is text.
    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        true
    }
}

impl Tree {
    fn is_full(&self) -> bool {
        self.nodes > MAX_MILLION_HELD * 1_000_000
    }

    fn start(&mut self, tag: Tag) -> TokenSinkResult<()> {
        let name = name_of(&tag);
        self.close_implied(name);
        let attributes = tag
            .attrs
            .iter()
            .map(|one| (local(&one.name.local).to_owned().into(), one.value.to_string().into()));
        let element = Element {
            name: name.to_owned().into(),
            attributes: attributes.collect(),
            children: Vec::new(),
        };
        self.nodes += 2 + tag.attrs.len();
        let raw = match name {
            _ if tag.self_closing => None,
            "script" | "style" => Some(RawKind::Rawtext),
            "title" | "textarea" => Some(RawKind::Rcdata),
            _ => None,
        };
        // Old pages never close their `<font>`. Past the limit, text goes beside its tag.
        let is_too_deep = self.open.len() >= MAX_DEPTH && raw.is_none();
        self.open.push(element);
        if tag.self_closing || VOID.contains(&name) || is_too_deep {
            self.close_to(self.open.len() - 1);
        }
        raw.map_or(TokenSinkResult::Continue, TokenSinkResult::RawData)
    }

    /// HTML may leave out the end of a paragraph, an item, a cell or the head.
    fn close_implied(&mut self, name: &str) {
        if name == "body" || BLOCKS.contains(&name) {
            self.close(&["head"], &[]);
            self.close(&["p"], &["td", "th", "li", "blockquote", "div"]);
        }
        match name {
            "li" => self.close(&["li"], &["ul", "ol"]),
            "dt" | "dd" => self.close(&["dt", "dd"], &["dl"]),
            "td" | "th" => self.close(&["td", "th"], &["table"]),
            "tr" => self.close(&["tr"], &["table"]),
            "a" => self.close(&["a"], &BLOCKS),
            _ => {}
        }
    }

    fn end(&mut self, name: &str) {
        match name {
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                self.close(&["h1", "h2", "h3", "h4", "h5", "h6"], &[])
            }
            "body" | "html" => {}
            "table" | "head" => self.close(&[name], &[]),
            _ if BLOCKS.contains(&name) => self.close(&[name], &["table"]),
            _ => self.close(&[name], &["td", "th"]),
        }
    }

    /// Closes the innermost of `names`, unless one of `walls` is open within it.
    fn close(&mut self, names: &[&str], walls: &[&str]) {
        let stops = |open: &Element| names.contains(&&*open.name) || walls.contains(&&*open.name);
        if let Some(at) = self
            .open
            .iter()
            .rposition(stops)
            .filter(|&at| at > 0 && names.contains(&&*self.open[at].name))
        {
            self.close_to(at);
        }
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(closed) = self.open.pop()
            && let Some(parent) = self.open.last_mut()
        {
            parent.children.push(Node::Element(closed));
        }
    }

    fn text(&mut self, text: &str) {
        let Some(parent) = self.open.last_mut() else { return };
        match parent.children.last_mut() {
            Some(Node::Text(last)) => last.to_mut().push_str(text),
            _ => parent.children.push(Node::Text(text.to_owned().into())),
        }
    }
}

/// Word's `<o:p>` is no paragraph.
fn name_of(tag: &Tag) -> &str {
    if &*tag.name == "o:p" { "span" } else { local(&tag.name) }
}
