//! `xsarena project init`.

use std::{fs, path::Path};

use serde_json::json;

use crate::{
    context::Context,
    error::{Error, Result},
    files,
    settings::CONFIG_FILE,
    terminal,
};

const FILES: [(&str, &str); 5] = [
    (CONFIG_FILE, include_str!("starter/config.yml")),
    ("recipes/example.yml", include_str!("starter/recipe.yml")),
    ("outlines/example.md", include_str!("starter/outline.md")),
    ("directives/README.md", include_str!("starter/directives.md")),
    (".gitignore", include_str!("starter/gitignore")),
];

/// Adds whatever is missing, and changes nothing that is there.
pub(super) fn init(context: &Context, folder: &Path) -> Result<()> {
    let had_books = folder.join("books").exists();
    fs::create_dir_all(folder.join("books")).map_err(|error| {
        Error::usage(format!("cannot make {}: {error}", folder.join("books").display()))
            .hint("name another folder")
    })?;
    let (mut created, mut kept) = (Vec::new(), Vec::new());
    for (name, text) in FILES {
        if folder.join(name).symlink_metadata().is_ok() {
            kept.push(name);
        } else {
            files::write(&folder.join(name), text)?;
            created.push(name);
        }
    }
    if had_books { &mut kept } else { &mut created }.push("books/");

    let lines = created.iter().map(|name| format!("created {name}"));
    let lines: Vec<_> = lines.chain(kept.iter().map(|name| format!("kept    {name}"))).collect();
    context.print(&json!({"created": created, "kept": kept}), lines.join("\n"));
    if files::read_text(&folder.join(".gitignore")).is_ok_and(|rules| !rules.contains(".xsarena")) {
        terminal::warn(
            "your .gitignore does not cover .xsarena/, which holds the job store and its token",
        );
    }
    terminal::hint(
        "in that folder, try `xsarena run from-recipe recipes/example.yml --backend null`",
    );
    Ok(())
}
