//! How much of a manuscript a revision is about, as an author names it.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use xsarena_prose::{Block, BlockKind, Document, Structure};

use super::scope::{Scope, Selection, Stretch};
use crate::{
    SpecError,
    layout::divide,
    text::{is_rule, quoted, without_attributes},
};

/// What a line that parts two scenes may be made of, if it is no rule.
const ORNAMENTS: &str = "*#~⁂§•·◆◇❖✦✧※＊○●☆★\\";
const SECTION_LEVEL: u8 = 3;

/// `part` is for a book whose parts each count their chapters from 1.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Extent {
    /// Whichever passages the note touches.
    All,
    /// By the numbers that the book gives them.
    Chapters { first: u32, last: u32, part: Option<u32> },
    /// Counted from 1 through the whole book.
    Section(u32),
    /// Counted from 1 through `chapter`, or else through the whole book.
    Scene { number: u32, chapter: Option<u32>, part: Option<u32> },
    /// Bytes of the text.
    Passage(Range<usize>),
}

/// An extent as places in the text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Portion {
    pub(super) title: String,
    pub(super) scope: Scope,
}

/// The text between two scene breaks or headings.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Scene {
    /// The section that it is in. Both count from 1 through the whole book.
    #[serde(skip)]
    pub section: u32,
    #[serde(rename = "scene")]
    pub number: u32,
    /// Its first words, in quotation marks.
    pub opening: String,
    #[serde(skip)]
    stretch: Stretch,
}

impl Extent {
    /// Where it lies in the manuscript called `name`. `None` is all of it.
    pub fn locate(&self, manuscript: &str, name: &str) -> Result<Option<Portion>, SpecError> {
        Ok(Some(match *self {
            Self::All => return Ok(None),
            Self::Chapters { first, last, part } => chapters(manuscript, name, first, last, part)?,
            Self::Section(number) => {
                let scope = Scope::of(manuscript, name, Selection::Section(number), None)?;
                Portion { title: scope.heading().into(), scope }
            }
            Self::Scene { number, chapter, part } => {
                let chapter = chapter.map(|at| chapters(manuscript, name, at, at, part));
                scene(manuscript, name, number, chapter.transpose()?)?
            }
            Self::Passage(ref range) => passage(manuscript, name, range)?,
        }))
    }
}

impl Portion {
    /// What the author calls it.
    pub fn title(&self) -> String {
        without_attributes(&self.title)
    }

    /// Stretches that are less than their headings name, and so go by `title`.
    fn of_parts(title: String, mut stretches: Vec<Stretch>) -> Self {
        stretches.iter_mut().for_each(|stretch| stretch.title.clone_from(&title));
        Self { title, scope: Scope(stretches) }
    }
}

impl Scene {
    /// Every scene of a manuscript, in order.
    pub fn all(manuscript: &str) -> Vec<Self> {
        let (document, structure) = Structure::read(manuscript);
        let mut sections = Scope::sections(manuscript, &structure);
        if sections.is_empty() {
            sections = under_headings(&document, "the text");
        }
        let mut scenes = Vec::new();
        for (section, whole) in (1..).zip(sections) {
            let [from, to] = [whole.range.start, whole.range.end]
                .map(|at| document.blocks.partition_point(|block| block.range.start < at));
            for blocks in document.blocks[from..to].split(|it| is_scene_break(manuscript, it)) {
                let Some((first, last)) = blocks.first().zip(blocks.last()) else { continue };
                let range = first.range.start..last.range.end;
                scenes.push(Self {
                    section,
                    number: scenes.len() as u32 + 1,
                    opening: quoted(&manuscript[range.clone()]),
                    stretch: Stretch { range, ..whole.clone() },
                });
            }
        }
        scenes
    }
}

fn is_scene_break(manuscript: &str, block: &Block) -> bool {
    let line = manuscript[block.range.clone()].trim();
    block.kind == BlockKind::Rule
        || is_rule(line)
        || line.chars().all(|c| c.is_whitespace() || ORNAMENTS.contains(c))
}

fn chapters(
    manuscript: &str,
    name: &str,
    first: u32,
    last: u32,
    part: Option<u32>,
) -> Result<Portion, SpecError> {
    if last < first {
        return Err(SpecError::new(format!("chapter {last} comes before chapter {first}"))
            .hint(format!("write the range as {last}-{first}")));
    }
    let chapter = |number| Scope::of(manuscript, name, Selection::Chapter(number), part);
    let opening = chapter(first)?;
    let closing = chapter(last)?;
    if first == last {
        return Ok(Portion { title: opening.heading().into(), scope: opening });
    }
    let range = opening.range().start..closing.range().end;
    let title = format!("{} to {}", opening.heading(), closing.heading());
    let scope = Scope::within(manuscript, &range);
    scope.check(manuscript)?;
    Ok(Portion { title, scope })
}

fn scene(
    manuscript: &str,
    name: &str,
    number: u32,
    chapter: Option<Portion>,
) -> Result<Portion, SpecError> {
    let mut scenes = Scene::all(manuscript);
    let mut whole = name.to_owned();
    if let Some(Portion { title, scope }) = chapter {
        scenes.retain(|scene| scope.range().contains(&scene.stretch.range.start));
        whole = format!("“{}”", without_attributes(&title));
    }
    let count = scenes.len();
    let Some((_, Scene { stretch, .. })) = (1..).zip(scenes).find(|(at, _)| *at == number) else {
        return Err(SpecError::new(format!("{whole} has no scene {number}: it has {count}"))
            .hint(format!("`xsarena author revise {name} --list` numbers them")));
    };
    Ok(Portion::of_parts(format!("scene {number} ({})", stretch.title), vec![stretch]))
}

fn passage(manuscript: &str, name: &str, range: &Range<usize>) -> Result<Portion, SpecError> {
    if manuscript.get(range.clone()).is_none() {
        return Err(SpecError::new(format!("the selection is not within {name}")));
    }
    let mut stretches = under_headings(&Document::parse_book(manuscript), name);
    for Stretch { range: own, .. } in &mut stretches {
        *own = own.start.max(range.start)..own.end.min(range.end);
    }
    stretches.retain(|stretch| !stretch.range.is_empty());
    if stretches.is_empty() {
        return Err(SpecError::new("the selection has no text to revise")
            .hint("select some of the text under a heading"));
    }
    Ok(Portion::of_parts("the selected passage".into(), stretches))
}

/// With the text before the first chapter.
fn under_headings(document: &Document, name: &str) -> Vec<Stretch> {
    let sections = divide(document, name).1.into_iter();
    sections.map(|it| Stretch { title: it.label, level: SECTION_LEVEL, range: it.span }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOOK: &str = "# Mill\n\n## Chapter 1\n\nDawn.\n\n* * *\n\nNoon.\n\nStill noon.\n\n⁂\n\n\
        Dusk.\n\n## Chapter 2\n\nNight.\n\n---\n\nMorning.\n\n## Chapter 3\n\nRain.\n";

    fn texts(book: &str, extent: Extent) -> Result<Vec<&str>, String> {
        let portion = extent.locate(book, "mill.md").map_err(|error| error.message)?.unwrap();
        Ok(portion.scope.0.into_iter().map(|stretch| book[stretch.range].trim()).collect())
    }

    #[test]
    fn scenes_count_through_the_book_or_through_a_chapter() {
        let scene = |number, chapter| Extent::Scene { number, chapter, part: None };
        assert_eq!(texts(BOOK, scene(2, None)).unwrap(), ["Noon.\n\nStill noon."]);
        assert_eq!(texts(BOOK, scene(4, None)).unwrap(), ["Night."]);
        assert_eq!(texts(BOOK, scene(2, Some(2))).unwrap(), ["Morning."]);
        assert!(texts(BOOK, scene(3, Some(2))).unwrap_err().contains("no scene 3: it has 2"));
        assert_eq!(
            texts("He left.\n\n\\* \\* \\*\n\nIt froze.\n", scene(2, None)).unwrap(),
            ["It froze."]
        );
    }

    #[test]
    fn a_range_or_a_selection_leaves_out_the_headings_in_it() {
        let chapters = |first, last| Extent::Chapters { first, last, part: None };
        assert_eq!(texts(BOOK, chapters(2, 3)).unwrap(), ["Night.\n\n---\n\nMorning.", "Rain."]);
        assert!(texts(BOOK, chapters(2, 9)).unwrap_err().contains("no chapter 9"));
        assert!(texts(BOOK, chapters(3, 2)).unwrap_err().contains("comes before"));
        let selected = BOOK.find("usk").unwrap()..BOOK.find("ht.").unwrap();
        assert_eq!(texts(BOOK, Extent::Passage(selected)).unwrap(), ["usk.", "Nig"]);
        assert!(texts(BOOK, Extent::Passage(0..9999)).is_err());
    }
}
