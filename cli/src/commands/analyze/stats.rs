//! `xsarena analyze stats`.

use std::path::PathBuf;

use clap::Args;
use xsarena_project::{Result, manuscripts::read_manuscript};
use xsarena_prose::analysis::{Book, DEFAULT_WORDS_PER_MINUTE, Measures};

use crate::{context::Context, exit::Exit, terminal};

#[derive(Args)]
pub(crate) struct Stats {
    /// The manuscript: Markdown, or anything that `author import` takes
    file: PathBuf,
    /// Reading speed in words a minute; Chinese and Japanese are read at twice as many characters
    #[arg(long, value_name = "N", default_value_t = DEFAULT_WORDS_PER_MINUTE)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    wpm: u32,
}

impl Stats {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let stats = Book::new(&read_manuscript(&context.project, &self.file)?).stats(self.wpm);
        if context.global.json {
            terminal::json(&stats);
            return Ok(Exit::Done);
        }
        let header = [
            "Chapter", "Words", "Tokens", "Reading", "Flesch", "LIX", "Density", "Fillers",
            "Sentence",
        ];
        let chapters = stats.chapters.iter().map(|chapter| row(&chapter.title, &chapter.measures));
        terminal::headed_table(&header, chapters.chain([row("Whole book", &stats.total)]));
        Ok(Exit::Done)
    }
}

fn row(title: &str, measures: &Measures) -> Vec<String> {
    vec![
        console::truncate_str(title, 36, "…").into(),
        measures.words.to_string(),
        measures.tokens.to_string(),
        measures.reading_time(),
        Measures::shown(measures.reading_ease, 0),
        Measures::shown(measures.lix, 0),
        Measures::shown(measures.density.lexical_density, 2),
        Measures::shown(measures.fillers_per_thousand, 1),
        format!("{:.1}", measures.density.sentence_length),
    ]
}
