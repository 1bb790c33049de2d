//! `.xsarena/directives.lock`: what the project's directives were when they were last approved.

use std::{fmt, path::Path};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xsarena_protocol::sha256;

use super::catalogue::Digests;
use crate::{
    error::{Error, Result},
    files,
    layout::{DIRECTIVES_FOLDER, INDEX_FILE, LOCK_FILE},
};

#[derive(Serialize, Deserialize)]
pub struct Lock {
    /// The original writes text here, such as "1.0".
    version: Value,
    generated_at: String,
    pub directives: Digests,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Drift {
    pub path: String,
    change: Change,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Added,
    Changed,
    Removed,
}

impl Lock {
    /// Of every file under `directives/` as it is now, but for the generated index.
    pub fn of_project(root: &Path) -> Result<Self> {
        let mut directives = Digests::new();
        let walk = files::walk_visible(&root.join(DIRECTIVES_FOLDER)).build();
        for entry in walk.flatten().filter(|entry| entry.path().is_file()) {
            let bytes = files::read_bytes(entry.path())?;
            // Text is hashed as it is read, so that line endings are no change.
            let digest = match files::decode(&bytes, entry.path()) {
                Ok(text) => sha256(files::with_newlines(&text).as_bytes()),
                Err(_) => sha256(&bytes),
            };
            directives.insert(files::relative(root, entry.path()), digest);
        }
        directives.remove(INDEX_FILE);
        let generated_at = format!("{:.0}", jiff::Timestamp::now());
        Ok(Self { version: 1.into(), generated_at, directives })
    }

    pub fn read(root: &Path) -> Result<Option<Self>> {
        let path = root.join(LOCK_FILE);
        if !path.exists() {
            return Ok(None);
        }
        serde_json::from_str(&files::read_text(&path)?).map_err(|error| {
            Error::usage(format!("{LOCK_FILE} is damaged: {error}"))
                .hint("write it again with `xsarena project lock-directives`")
        })
    }

    /// How the project's files differ from its lock, if it has one.
    pub(crate) fn drift_of(root: &Path) -> Result<Option<Vec<Drift>>> {
        Self::read(root)?.map(|lock| lock.drift(root)).transpose()
    }

    pub fn write(&self, root: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self).expect("a lock is plain data");
        files::write(&root.join(LOCK_FILE), text + "\n")
    }

    /// How the project's files differ from the lock.
    pub fn drift(&self, root: &Path) -> Result<Vec<Drift>> {
        let now = Self::of_project(root)?.directives;
        let gone = |path: &&String| !now.contains_key(*path) && *path != INDEX_FILE;
        let removed = self.directives.keys().filter(gone);
        let removed = removed.map(|path| Drift { path: path.clone(), change: Change::Removed });
        Ok(self.drift_among(&now).chain(removed).collect())
    }

    /// Which of these sources, where they are the project's directives, differ from the lock.
    pub(crate) fn drift_among(&self, sources: &Digests) -> impl Iterator<Item = Drift> {
        let own = sources.iter().filter(|(path, _)| Path::new(path).starts_with(DIRECTIVES_FOLDER));
        own.filter_map(|(path, digest)| {
            let change = match self.directives.get(path) {
                Some(locked) if locked == digest => return None,
                Some(_) => Change::Changed,
                None => Change::Added,
            };
            Some(Drift { path: path.clone(), change })
        })
    }
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let change = match self.change {
            Change::Added => "added",
            Change::Changed => "changed",
            Change::Removed => "removed",
        };
        write!(f, "{} was {change} after the directives were locked", self.path)
    }
}
