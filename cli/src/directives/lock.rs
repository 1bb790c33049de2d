//! `.xsarena/directives.lock`: what the project's directives were when they were last approved.

use std::{fmt, path::Path};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xsarena_protocol::sha256;

use super::library::{Digests, FOLDER, relative};
use crate::{
    error::{Error, Result},
    files,
};

pub(crate) const FILE: &str = ".xsarena/directives.lock";

#[derive(Serialize, Deserialize)]
pub(crate) struct Lock {
    /// The original writes text here, such as "1.0".
    version: Value,
    generated_at: String,
    pub directives: Digests,
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Drift {
    pub path: String,
    pub change: &'static str,
}

impl Lock {
    /// Of every file under `directives/` as it is now, but for the generated index.
    pub fn of_project(root: &Path) -> Result<Self> {
        let mut directives = Digests::new();
        let walk = ignore::WalkBuilder::new(root.join(FOLDER))
            .standard_filters(false)
            .hidden(true)
            .build();
        for entry in walk.flatten().filter(|entry| entry.path().is_file()) {
            let bytes = files::read_bytes(entry.path())?;
            // Text is hashed as it is read, so that line endings are no change.
            let text = files::read_text(entry.path()).map(String::into_bytes);
            directives.insert(relative(root, entry.path()), sha256(&text.unwrap_or(bytes)));
        }
        directives.remove(super::INDEX_FILE);
        let generated_at = format!("{:.0}", jiff::Timestamp::now());
        Ok(Self { version: 1.into(), generated_at, directives })
    }

    pub fn read(root: &Path) -> Result<Option<Self>> {
        let path = root.join(FILE);
        if !path.exists() {
            return Ok(None);
        }
        serde_json::from_str(&files::read_text(&path)?).map_err(|error| {
            Error::usage(format!("{FILE} is damaged: {error}"))
                .hint("write it again with `xsarena project lock-directives`")
        })
    }

    pub fn write(&self, root: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self).expect("a lock is plain data");
        files::write(&root.join(FILE), text + "\n")
    }

    /// How the project's files differ from the lock.
    pub fn drift(&self, root: &Path) -> Result<Vec<Drift>> {
        let now = Self::of_project(root)?.directives;
        let gone = |path: &&String| !now.contains_key(*path) && *path != super::INDEX_FILE;
        let removed = self.directives.keys().filter(gone);
        let removed = removed.map(|path| Drift { path: path.clone(), change: "removed" });
        Ok(self.drift_among(&now).chain(removed).collect())
    }

    /// Which of these sources, where they are the project's directives, differ from the lock.
    pub fn drift_among(&self, sources: &Digests) -> impl Iterator<Item = Drift> {
        let own = sources.iter().filter(|(path, _)| Path::new(path).starts_with(FOLDER));
        own.filter_map(|(path, digest)| {
            let change = match self.directives.get(path) {
                Some(locked) if locked == digest => return None,
                Some(_) => "changed",
                None => "added",
            };
            Some(Drift { path: path.clone(), change })
        })
    }
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} was {} after the directives were locked", self.path, self.change)
    }
}
