//! Chooses a snapshot's files, cleans them, and fits them into its budget.

use std::path::{Path, PathBuf};

use clap::Args;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde_json::json;
use xsarena_project::{Error, Result, files, secrets, text::one_line};
use xsarena_protocol::token_ceiling;

use super::format::{self, Entry};
use crate::{
    context::Context,
    exit::Exit,
    terminal::{self, counted},
};

pub(super) const DEFAULT_NAME: &str = "snapshot.txt";
/// The store and the job folders are large, and are rebuilt; the settings are worth having.
const ALWAYS_EXCLUDED: [&str; 3] = ["**/.xsarena/**", "!**/.xsarena/*.yml", "!**/.xsarena/*.lock"];
const PRESETS: [(&str, &[&str]); 2] = [
    ("book", &["*.md", "!/directives/**"]),
    ("setup", &["/.xsarena/", "/directives/", "/recipes/", "/README*"]),
];
const MOST_NAMED: usize = 20;

#[derive(Args)]
pub(crate) struct Create {
    /// Where to write it; a name that ends in .zip makes a zip
    #[arg(short, long, value_name = "FILE", default_value = DEFAULT_NAME)]
    out: PathBuf,
    /// book, setup, or a name under snapshot_presets in config.yml
    #[arg(long, alias = "mode", value_name = "NAME")]
    preset: Option<String>,
    /// Take only what matches, written as in .gitignore; may be repeated
    #[arg(short = 'I', long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Leave out what matches; may be repeated
    #[arg(short = 'X', long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Leave out files that would take the snapshot past this size, such as 500k or 4M
    #[arg(long, alias = "total-max", value_name = "SIZE", value_parser = size)]
    max_bytes: Option<usize>,
    /// Leave out files that would take it past this many tokens, such as 100k, by a high estimate
    #[arg(long, value_name = "N", value_parser = size)]
    max_tokens: Option<usize>,
    /// Keep secrets and key files as they are
    #[arg(long)]
    no_redact: bool,
    /// Replace the output file even if it is not a snapshot
    #[arg(long)]
    overwrite: bool,
    /// List the files that it would hold, and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Default)]
struct Packing {
    zip: bool,
    redact: bool,
    max_bytes: usize,
    max_tokens: usize,
    entries: Vec<Entry>,
    left_out: Vec<(String, String)>,
    bytes: usize,
    tokens: usize,
    secrets: usize,
}

impl Create {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let paths = self.choose(context)?;
        if !self.dry_run {
            let ours = self.out.is_file()
                && files::read_bytes(&self.out).is_ok_and(|old| format::is_snapshot(&old));
            files::check_output(&self.out, self.overwrite || ours)?;
        }
        let mut packing = Packing {
            zip: files::has_extension(&self.out, "zip"),
            redact: !self.no_redact && context.project.settings.is_on("redaction_enabled"),
            max_bytes: self.max_bytes.unwrap_or(usize::MAX).min(files::MAX_FILE_BYTES as usize),
            max_tokens: self.max_tokens.unwrap_or(usize::MAX),
            bytes: format::FRAME_BYTES,
            tokens: format::FRAME_BYTES / 3,
            ..Packing::default()
        };
        for path in paths {
            let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
            let name = parts.join("/");
            if let Err(reason) = packing.add(&name, &context.project.root.join(path)) {
                packing.left_out.push((name, reason));
            }
        }
        for (name, reason) in packing.left_out.iter().take(MOST_NAMED) {
            terminal::note(one_line(&format!("left out {name}: {reason}")));
        }
        if packing.entries.is_empty() {
            return Err(Error::usage(format!(
                "no file to pack in {}",
                context.project.root.display()
            ))
            .hint("check the patterns, .gitignore and the budget"));
        }
        let stored = if packing.zip {
            format::write_zip(&packing.entries).map_err(Error::failed)?
        } else {
            format::write_flat(&packing.entries)
        };
        if !self.dry_run {
            files::write(&self.out, &stored)?;
        }
        self.report(context, &packing, stored.len());
        Ok(Exit::Done)
    }

    /// Paths in the project, shallowest first, so that a budget keeps the README and its like.
    fn choose(&self, context: &Context) -> Result<Vec<PathBuf>> {
        let mut settings = context.project.settings.snapshot_presets();
        let mut include = Vec::new();
        let mut exclude = ALWAYS_EXCLUDED.map(String::from).to_vec();
        exclude.append(&mut settings.default_excludes);
        if let Some(name) = &self.preset {
            if let Some(preset) = settings.presets.remove(name) {
                include = preset.include;
                exclude.extend(preset.exclude);
            } else if let Some((_, patterns)) = PRESETS.iter().find(|(known, _)| known == name) {
                include.extend(patterns.iter().map(|pattern| pattern.to_string()));
            } else {
                let own = settings.presets.keys().map(String::as_str);
                let known: Vec<_> = own.chain(PRESETS.map(|(name, _)| name)).collect();
                return Err(Error::usage(format!("there is no snapshot preset called {name}"))
                    .hint(format!("choose one of {}", known.join(", "))));
            }
        }
        let include = patterns(include.iter().chain(&self.include))?;
        let exclude = patterns(exclude.iter().chain(&self.exclude))?;
        let matches =
            |set: &Gitignore, path: &Path| set.matched_path_or_any_parents(path, false).is_ignore();
        let out = self.out.canonicalize().ok();
        let mut paths = Vec::new();
        for entry in files::walk(&context.project.root, true).build() {
            let Ok(entry) = entry.inspect_err(|error| terminal::warn(error)) else { continue };
            let path = entry.path().strip_prefix(&context.project.root).unwrap_or(entry.path());
            if entry.file_type().is_some_and(|kind| !kind.is_dir())
                && Some(entry.path()) != out.as_deref()
                && (include.is_empty() || matches(&include, path))
                && !matches(&exclude, path)
            {
                paths.push(path.to_owned());
            }
        }
        paths.sort_by_key(|path| path.iter().count());
        Ok(paths)
    }

    fn report(&self, context: &Context, packing: &Packing, bytes: usize) {
        let redacted = if packing.redact { packing.secrets } else { 0 };
        if packing.secrets > redacted {
            let secrets = counted(packing.secrets, "secret");
            terminal::warn(format!("redaction is off, and the snapshot holds {secrets}"));
        }
        if context.global.json {
            let file =
                |e: &Entry| json!({ "path": e.path, "bytes": e.content.len(), "sha256": e.sha256 });
            let left_out = |(path, reason): &(_, _)| json!({ "path": path, "reason": reason });
            return terminal::json(&json!({
                "out": (!self.dry_run).then(|| self.out.display().to_string()),
                "bytes": bytes,
                "tokens": packing.tokens,
                "redacted": redacted,
                "files": packing.entries.iter().map(file).collect::<Vec<_>>(),
                "left_out": packing.left_out.iter().map(left_out).collect::<Vec<_>>(),
            }));
        }
        for entry in packing.entries.iter().filter(|_| self.dry_run) {
            terminal::out(one_line(&entry.path));
        }
        terminal::out(format!(
            "{} {}: {}, {bytes} bytes, about {} tokens; {} redacted, {} left out",
            if self.dry_run { "Would write" } else { "Wrote" },
            self.out.display(),
            counted(packing.entries.len(), "file"),
            packing.tokens,
            counted(redacted, "secret"),
            counted(packing.left_out.len(), "file"),
        ));
    }
}

impl Packing {
    /// The error is the reason for leaving the file out.
    fn add(&mut self, name: &str, path: &Path) -> Result<(), String> {
        let found = path.symlink_metadata().map_err(|error| error.to_string())?;
        if !found.is_file() {
            return Err("a link or a special file".into());
        } else if self.redact && secrets::is_key_file(Path::new(name)) {
            return Err("a key file".into());
        } else if !self.zip && secrets::starts_as_binary(path) {
            return Err("binary".into());
        } else if found.len() > self.max_bytes as u64 {
            return Err("over the size budget".into());
        }
        let mut content = files::read_bytes(path).map_err(|error| error.message)?;
        if format::is_snapshot(&content) {
            return Err("an earlier snapshot".into());
        }
        let secrets;
        let mut tokens = 0;
        if let Ok(text) = files::decode(&content, path) {
            let (clean, count) = secrets::redact(&text);
            let text = if self.redact { &*clean } else { &text };
            secrets = count;
            tokens = token_ceiling(text) as usize;
            if !self.zip || self.redact && secrets > 0 {
                content = text.into();
            }
        } else {
            secrets = secrets::redact(&secrets::lossy_text(&content)).1;
            if !self.zip || self.redact && secrets > 0 {
                let reason = if secrets > 0 { "not UTF-8, with a secret" } else { "not UTF-8" };
                return Err(reason.into());
            }
        }
        let bytes = self.bytes + content.len() + format::overhead(name, content.len(), self.zip);
        // A checksum takes more tokens than prose of its length.
        let tokens = self.tokens + tokens + format::overhead(name, 0, false) * 2 / 3;
        if bytes > self.max_bytes {
            return Err("over the size budget".into());
        } else if tokens > self.max_tokens {
            return Err("over the token budget".into());
        }
        self.bytes = bytes;
        self.tokens = tokens;
        self.secrets += secrets;
        self.entries.push(Entry::new(name.into(), content));
        Ok(())
    }
}

fn patterns<'a>(lines: impl Iterator<Item = &'a String>) -> Result<Gitignore> {
    let mut set = GitignoreBuilder::new("");
    for line in lines {
        let line = line.strip_prefix("./").map_or(line.clone(), |rest| format!("/{rest}"));
        set.add_line(None, &line).map_err(Error::usage)?;
    }
    set.build().map_err(Error::usage)
}

fn size(text: &str) -> Result<usize, &'static str> {
    let text = text.to_lowercase().replace(['_', ' '], "");
    let text = text.strip_suffix('b').unwrap_or(&text);
    let scaled = |(unit, scale)| Some((text.strip_suffix(unit)?, scale));
    let units = [('k', 1e3), ('m', 1e6), ('g', 1e9)];
    let (number, scale) = units.into_iter().find_map(scaled).unwrap_or((text, 1.0));
    let value = number.parse::<f64>().map(|number| number * scale).ok();
    value.filter(|value| *value >= 1.0).map(|value| value as usize).ok_or("write it as 500k or 4M")
}
