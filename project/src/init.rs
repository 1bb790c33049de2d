//! Makes a folder a project.

use std::{fs, path::Path};

use serde::Serialize;

use crate::{
    error::{Error, Result},
    files,
    layout::{CONFIG_FILE, DATA_FOLDER},
};

const SAMPLE_OUTLINE: &str = include_str!("starter/outline.md");
const FILES: [(&str, &str); 5] = [
    (CONFIG_FILE, include_str!("starter/config.yml")),
    ("recipes/example.yml", include_str!("starter/recipe.yml")),
    ("outlines/example.md", SAMPLE_OUTLINE),
    ("directives/README.md", include_str!("starter/directives.md")),
    (".gitignore", include_str!("starter/gitignore")),
];

#[derive(Serialize)]
#[non_exhaustive]
pub struct Initialised {
    pub created: Vec<&'static str>,
    pub kept: Vec<&'static str>,
    /// Whether a `.gitignore` that was there leaves the store and its token exposed.
    #[serde(skip)]
    pub exposes_store: bool,
}

/// Adds whatever is missing, and changes nothing that is there.
pub fn init(folder: &Path) -> Result<Initialised> {
    let had_books = folder.join("books").exists();
    fs::create_dir_all(folder.join("books")).map_err(|error| {
        Error::usage(format!("cannot make {}: {error}", folder.join("books").display()))
            .hint("name another folder")
    })?;
    let mut created = Vec::new();
    let mut kept = Vec::new();
    for (name, text) in FILES {
        if folder.join(name).symlink_metadata().is_ok() {
            kept.push(name);
        } else {
            files::write(&folder.join(name), text)?;
            created.push(name);
        }
    }
    if had_books {
        kept.push("books/");
    } else {
        created.push("books/");
    }

    let rules = files::read_text(&folder.join(".gitignore"));
    let exposes_store = rules.is_ok_and(|rules| !rules.contains(DATA_FOLDER));
    Ok(Initialised { created, kept, exposes_store })
}

/// Whether `outline` is the one that [`init`] writes, unchanged.
pub fn is_sample_outline(outline: &str) -> bool {
    outline == SAMPLE_OUTLINE
}
