//! What stands before a book's first chapter: its title, its author's name and its dedication.

use std::sync::LazyLock;

use regex::Regex;
use xsarena_prose::{Label, Matter, ends_sentence};

use super::content::{About, Block, Face, Kind, Piece};

/// The most blocks of a title page.
const TITLE_PAGE: usize = 12;
const LONGEST_BYLINE: usize = 150;
const LONGEST_DEDICATION: usize = 300;
/// How one opens, and the heading that publishing knows it by.
const DEDICATIONS: [(&str, &str); 2] = [
    ("dedicated to |in memory of |in loving memory of |for |to ", "Dedication"),
    ("für ", "Widmung"),
];

/// Moves the title and the author's name out of the text. Says whether the text had the title.
pub(super) fn take(blocks: &mut Vec<Block>, about: &mut About) -> bool {
    let styled =
        blocks.iter().take(TITLE_PAGE).take_while(|block| !matches!(block.kind, Kind::Heading(_)));
    let styled = styled
        .enumerate()
        .find(|(_, block)| block.kind == Kind::Title)
        .filter(|(_, block)| may_be_title(block) && is_plain(block));
    // Some programs give every chapter's heading the style of a title.
    let is_shared = blocks.iter().filter(|block| block.kind == Kind::Title).count() > 1;
    let heads_chapter = |&(at, block): &(usize, &Block)| match &about.title {
        Some(title) => !same(&block.text(), title),
        None => blocks.get(at + 1).is_some_and(|next| next.text().len() > LONGEST_BYLINE),
    };
    let styled = styled.filter(|styled| !is_shared || !heads_chapter(styled));
    let mut at = 0;
    let mut is_taken = false;
    if let Some((found, block)) = styled {
        about.title = Some(block.text());
        blocks.remove(found);
        at = found;
        is_taken = true;
    }
    let mut authors = Vec::new();
    while let Some(block) =
        blocks.get(at).filter(|block| is_plain(block) && !block.pieces.is_empty())
    {
        let text = block.text();
        let is_repeat = about.title.as_ref().is_some_and(|title| same(&text, title));
        // A first chapter may have the name of the book.
        let heads_text = matches!(block.kind, Kind::Heading(_))
            && blocks.get(at + 1).is_some_and(|next| next.kind == Kind::Paragraph)
            && blocks[at + 1..]
                .iter()
                .any(|later| later.kind == block.kind && Label::parse(&later.text()).is_none());
        match block.kind {
            Kind::Subtitle if is_taken && about.subtitle.is_none() => about.subtitle = Some(text),
            Kind::Author => authors.push(text),
            _ if is_repeat && !(is_taken && heads_text) => is_taken = true,
            _ if about.authors.iter().any(|author| same(&text, author)) && is_taken => {}
            _ => break,
        }
        blocks.remove(at);
    }
    if !authors.is_empty() {
        about.authors = authors;
    }
    is_taken
}

/// A byline in no style of its own, with any line such as `A Novel` above it.
pub(super) fn take_byline(blocks: &mut Vec<Block>, about: &mut About) {
    let is_line = |block: &&Block| is_plain_paragraph(block, LONGEST_BYLINE) && may_be_title(block);
    let lines: Vec<_> = blocks.iter().take(3).take_while(is_line).map(Block::text).collect();
    for count in 1..=lines.len() {
        let Some((above, names)) = byline(&lines[..count]) else { continue };
        if !above.is_empty() {
            about.subtitle = Some(match about.subtitle.take() {
                Some(subtitle) => format!("{subtitle}: {above}"),
                None => above,
            });
        }
        // The file's properties may have the name without the capitals of a title page.
        if !same(&names.join(","), &about.authors.join(",")) {
            about.authors = names;
        }
        blocks.drain(..count);
        return;
    }
}

/// What stands before the word `by`, and the names after it.
fn byline(lines: &[String]) -> Option<(String, Vec<String>)> {
    static BYLINE: LazyLock<Regex> = LazyLock::new(|| {
        let word = r"\p{Lu}[\p{L}\p{M}'’-]+|(?:\p{Lu}\.)+|and|und|et|&|d[aeiu]|v[ao]n|der|l[ae]";
        let by = r"(?i:(?:written )?by|von|par|por)";
        let names = format!(r"(?:(?:{word}),? ){{0,7}}\p{{Lu}}[\p{{L}}\p{{M}}'’-]+");
        Regex::new(&format!(r"^([^.!?,;]*?)(?:^|\s){by}:?\s({names})$")).expect("it is valid")
    });
    // A comma alone may be that of `Ann Lee, PhD`.
    static AND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(",? (?i:and|und|et|&) ").expect("it is valid"));
    let joined = lines.join("\n");
    let (_, [above, names]) = BYLINE.captures(&joined)?.extract();
    // `A novel by Ann Lee` is a byline, and `Music by Ann Lee` is not.
    let is_subtitle = joined[above.len()..].starts_with('\n')
        || above.is_empty()
        || ["a ", "an "].iter().any(|article| above.to_lowercase().starts_with(article));
    is_subtitle.then(|| (above.replace('\n', " "), AND.split(names).map(String::from).collect()))
}

/// Gives a heading to a dedication that is all that stands before the first chapter.
pub(super) fn head_dedication(blocks: &mut Vec<Block>) {
    let [first, next, ..] = &blocks[..] else { return };
    if !matches!(next.kind, Kind::Heading(_)) || !is_plain_paragraph(first, LONGEST_DEDICATION) {
        return;
    }
    let text = first.text().to_lowercase();
    let is_italic = |piece: &Piece| !matches!(piece, Piece::Text(_, face) if !face.italic);
    // `For years nobody came.` opens a story.
    if ends_sentence(&text) && !first.pieces.iter().all(is_italic) && !text.contains(" my ") {
        return;
    }
    let opens = |openings: &str| openings.split('|').any(|opening| text.starts_with(opening));
    if let Some((_, name)) = DEDICATIONS.into_iter().find(|(openings, _)| opens(openings)) {
        let name = Piece::Text(name.into(), Face::default());
        blocks.insert(0, Block::new(next.kind.clone(), vec![name]));
    }
}

/// Whether its words may be of a title page, as `Chapter 1` and `Preface` are not.
fn may_be_title(block: &Block) -> bool {
    !block.is_label() && Matter::named(&block.text()).is_none()
}

fn is_plain_paragraph(block: &Block, most_bytes: usize) -> bool {
    block.kind == Kind::Paragraph
        && block.frames.is_empty()
        && is_plain(block)
        && block.text().len() <= most_bytes
}

fn is_plain(block: &Block) -> bool {
    block.pieces.iter().all(|piece| matches!(piece, Piece::Text(..) | Piece::Break))
}

fn same(text: &str, known: &str) -> bool {
    text.to_lowercase() == known.to_lowercase()
}
