//! What every command knows: its flags, its project and its settings.

use std::{
    env,
    fmt::Display,
    fs,
    path::{Path, PathBuf},
};

use serde::Serialize;
use serde_json::{Map, Value, json};
use xsarena_protocol::{Choice, JobOptions, Limits, QuietHours};
use xsarena_worker::BackendConfig;

use crate::{
    args::Global,
    error::{Error, Result},
    settings::{Backends, Findings, Settings},
    terminal,
};

const DATA_FOLDER: &str = ".xsarena";

#[derive(Clone)]
pub(crate) struct Context {
    pub global: Global,
    /// The nearest folder, from the current one upwards, that has `.xsarena`; else the current one.
    pub root: PathBuf,
    pub settings: Settings,
    /// What was wrong with the settings.
    pub findings: Findings,
    stored_choices: Vec<Choice>,
}

impl Context {
    /// Prints the warnings about the settings, and fails on the first error in them.
    pub fn new(global: Global) -> Result<Self> {
        let mut context = Self::lenient(global)?;
        let findings = std::mem::take(&mut context.findings);
        findings.warnings.iter().for_each(terminal::warn);
        match findings.errors.into_iter().next() {
            Some(error) if error.hint.is_some() => Err(error),
            Some(error) => {
                Err(error.hint("correct it; `xsarena ops config check` lists every problem"))
            }
            None => Ok(context),
        }
    }

    /// Says nothing about broken settings, for the commands that explain or mend them.
    pub fn lenient(global: Global) -> Result<Self> {
        let here = env::current_dir()
            .map_err(|error| Error::usage(format!("cannot read the current folder: {error}")))?;
        let root = here.ancestors().find(|folder| folder.join(DATA_FOLDER).is_dir());
        Ok(Self::at(root.unwrap_or(&here).into(), global))
    }

    pub fn at(root: PathBuf, global: Global) -> Self {
        let (settings, mut findings) = Settings::load(&root, &global);
        findings.warnings.extend(Backends::new(&settings, &[]).dropped_model());
        Self { global, root, settings, findings, stored_choices: Vec::new() }
    }

    /// Prints a command's result: `value` with `--json`, else `text`.
    pub fn print(&self, value: &impl Serialize, text: impl Display) {
        if self.global.json { terminal::json(value) } else { terminal::out(text) }
    }

    pub fn data_dir(&self) -> PathBuf {
        self.root.join(DATA_FOLDER)
    }

    /// A path that is relative to the project, kept short when the command runs at its root.
    pub fn in_project(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref().strip_prefix(".").unwrap_or(path.as_ref());
        let at_root = env::current_dir().is_ok_and(|here| here == self.root);
        if at_root { path.into() } else { self.root.join(path) }
    }

    /// Takes a stored job's backend, model and address, unless flags or variables choose others.
    pub fn with_default_choices(&self, choices: &[Choice]) -> Self {
        Self { stored_choices: choices.to_vec(), ..self.clone() }
    }

    pub fn nats(&self) -> Option<String> {
        self.settings.get("nats")
    }

    pub fn slots(&self) -> Option<u32> {
        self.settings.get("slots")
    }

    /// The chosen backend and its fallbacks, with their keys. Never empty.
    pub fn backends(&self) -> Result<Vec<BackendConfig>> {
        self.selector().chosen()
    }

    /// The chosen backends, then every named one that can be built. Never empty.
    pub fn all_backends(&self) -> Result<Vec<BackendConfig>> {
        self.selector().all()
    }

    /// The chosen backends as a route, which needs no key. Empty when nothing is chosen.
    pub fn choices(&self) -> Result<Vec<Choice>> {
        Ok(self.selector().route())
    }

    /// Refuses an unknown backend, unless a cluster's workers may know it.
    pub fn check_backend_names(&self) -> Result<()> {
        if self.nats().is_some() { Ok(()) } else { self.selector().check_names() }
    }

    pub fn limits(&self) -> Limits {
        let days = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
        let enabled = self.settings.is_on("scheduler.quiet_hours.enabled");
        let quiet_hours = days.map(|day| {
            let [start, end] = self.settings.get(&format!("scheduler.quiet_hours.{day}"))?;
            enabled.then_some(QuietHours { start, end })
        });
        let total = self.settings.get("concurrency.total");
        Limits { total, backends: self.selector().limits(), quiet_hours }
    }

    /// All but the route.
    pub fn job_options(&self) -> JobOptions {
        let usual = JobOptions::default();
        JobOptions {
            priority: self.settings.get("priority").unwrap_or(usual.priority),
            concurrency: self.settings.get("job_concurrency"),
            max_cost: self.settings.get("max_cost"),
            max_tokens: self.settings.get("max_tokens"),
            max_retries: self.settings.get("max_retries").unwrap_or(usual.max_retries),
            timeout_secs: self.selector().job_timeout(),
            ..usual
        }
    }

    /// What a job's manifest records of the settings and the project.
    pub fn provenance(&self) -> Map<String, Value> {
        Map::from_iter([
            ("config_snapshot".into(), self.settings.snapshot().into()),
            ("backend_choices".into(), json!(self.selector().route())),
            ("git_commit_hash".into(), git_commit(&self.root).into()),
        ])
    }

    pub fn selector(&self) -> Backends<'_> {
        Backends::new(&self.settings, &self.stored_choices)
    }
}

/// Read from git's own files, since starting git would take longer than submitting a job.
fn git_commit(folder: &Path) -> Option<String> {
    let read = |path: PathBuf| Some(fs::read_to_string(path).ok()?.trim().to_owned());
    let top = folder.ancestors().find(|folder| folder.join(".git").exists())?;
    // In a linked work tree `.git` is a file, and the branches are in a common folder.
    let linked =
        read(top.join(".git")).and_then(|link| Some(top.join(link.strip_prefix("gitdir: ")?)));
    let git = linked.unwrap_or_else(|| top.join(".git"));
    let common = git.join(read(git.join("commondir")).unwrap_or_default());
    let head = read(git.join("HEAD"))?;
    let commit = match head.strip_prefix("ref: ") {
        None => head,
        Some(branch) => read(common.join(branch)).or_else(|| {
            let packed = read(common.join("packed-refs"))?;
            packed
                .lines()
                .find_map(|line| Some(line.strip_suffix(branch)?.strip_suffix(' ')?.into()))
        })?,
    };
    commit.bytes().all(|digit| digit.is_ascii_hexdigit()).then_some(commit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commit_is_found_in_loose_and_packed_refs() {
        let repository = tempfile::tempdir().unwrap();
        let write = |path, text| crate::files::write(&repository.path().join(path), text).unwrap();
        let commit = || git_commit(&repository.path().join("books"));
        write(".git/HEAD", "ref: refs/heads/main\n");
        assert_eq!(commit(), None);
        write(".git/packed-refs", "# pack-refs\naaa refs/heads/old\nbbb refs/heads/main\n");
        assert_eq!(commit().unwrap(), "bbb");
        write(".git/refs/heads/main", "ccc\n");
        assert_eq!(commit().unwrap(), "ccc");
    }
}
