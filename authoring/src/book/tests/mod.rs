mod material;
mod planning;
mod writing;

use crate::{BookSpec, Outline, RunSpec};

fn planned(sections: u32) -> BookSpec {
    BookSpec { subject: "Bread".into(), sections, min_chars: 300, ..BookSpec::default() }
}

/// Two chapters: Dough with Flour and Salt, and Oven with Steam.
fn outlined() -> BookSpec {
    let text = "## Dough\n### Flour\nWhich to buy.\nTerms: gluten\n### Salt\n## Oven\n### Steam";
    BookSpec { outline: Outline::parse(text).ok(), ..planned(12) }
}

fn book(spec: BookSpec) -> RunSpec {
    RunSpec::Book(spec)
}

fn headings(markdown: &str) -> Vec<&str> {
    markdown.lines().filter(|line| line.starts_with('#')).collect()
}
