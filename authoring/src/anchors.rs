//! Keeping the links to a book's headings alive when the headings change.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::{Captures, Regex};
use xsarena_prose::{Document, slug};

/// As in a published book.
const SLUG_BYTES: usize = 200;

/// Inline code comes first, so that nothing inside it matches.
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r##"`[^`\n]+`|(?<lead>\]\(#|\]: *#|href="#)(?<anchor>[^\s)"]+)"##).unwrap()
});

/// `changed`, with each link to a heading of `original` led to the heading that took its place.
pub(crate) fn followed(original: &str, changed: String) -> String {
    if !LINK.captures_iter(&changed).any(|found| found.name("anchor").is_some()) {
        return changed;
    }
    let before = Document::parse(original);
    let after = Document::parse(&changed);
    if before.headings.len() != after.headings.len() {
        return changed;
    }
    // Of two headings with one name, a link leads to the first.
    let pairs = before.headings.iter().zip(&after.headings).rev();
    let moved: HashMap<_, _> = pairs
        .map(|(old, new)| (slug(&old.text, SLUG_BYTES), slug(&new.text, SLUG_BYTES)))
        .collect();
    let follow = |found: &Captures| {
        let anchor = found.name("anchor").filter(|anchor| !after.in_code(anchor.start()));
        let old = anchor.map(|anchor| slug(anchor.as_str(), SLUG_BYTES));
        match old.and_then(|old| moved.get(&old).filter(|new| **new != old)) {
            Some(new) => format!("{}{new}", &found["lead"]),
            None => found[0].to_owned(),
        }
    };
    LINK.replace_all(&changed, follow).into_owned()
}
