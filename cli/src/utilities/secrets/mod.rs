//! `xsarena ops secrets`.

mod detect;

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use serde::Serialize;

pub(crate) use detect::{is_key_file, redact};

use super::{counted, walk};
use crate::{
    context::Context,
    error::{Error, Exit, Result},
    files, terminal,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files and folders to scan [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, hide = true)]
    path: Vec<PathBuf>,
    /// Skip what .gitignore lists, and so scan only what could be committed
    #[arg(long)]
    gitignore: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    pub file: String,
    pub line: usize,
    pub kind: &'static str,
    pub masked: String,
}

#[derive(Default, Serialize)]
struct Scan {
    findings: Vec<Finding>,
    files_scanned: usize,
    /// Binary or empty.
    files_skipped: usize,
    errors: Vec<String>,
}

impl Args {
    pub fn run(mut self, context: &Context) -> Result<Exit> {
        self.paths.append(&mut self.path);
        if self.paths.is_empty() {
            self.paths.push(".".into());
        }
        let mut scan = Scan::default();
        for root in &self.paths {
            if root.is_dir() {
                scan.folder(root, self.gitignore);
            } else {
                scan.text(root, &files::read_bytes(root)?);
            }
        }
        if scan.files_scanned == 0 && scan.errors.is_empty() {
            let names: Vec<_> = self.paths.iter().map(|path| path.display().to_string()).collect();
            return Err(Error::usage(format!("no text to scan in {}", names.join(", ")))
                .hint("binary and empty files are skipped; name a text file or a folder of them"));
        }
        scan.print(context);
        let clean = scan.findings.is_empty() && scan.errors.is_empty();
        Ok(if clean { Exit::Done } else { Exit::Failed })
    }
}

impl Scan {
    fn folder(&mut self, root: &Path, gitignore: bool) {
        for entry in walk(root, gitignore).build() {
            match entry {
                Err(error) => self.errors.push(error.to_string()),
                Ok(entry) if !entry.path().is_file() => {}
                Ok(entry) if starts_as_binary(entry.path()) => self.files_skipped += 1,
                Ok(entry) => match files::read_bytes(entry.path()) {
                    Ok(bytes) => self.text(entry.path(), &bytes),
                    Err(error) => self.errors.push(error.message),
                },
            }
        }
    }

    fn text(&mut self, path: &Path, bytes: &[u8]) {
        let text = lossy_text(bytes);
        if text.is_empty() || text.contains('\0') {
            self.files_skipped += 1;
            return;
        }
        self.files_scanned += 1;
        let name = path.strip_prefix(".").unwrap_or(path).display().to_string();
        self.findings.extend(findings(&name, &text));
    }

    fn print(&self, context: &Context) {
        if context.global.json {
            return terminal::json(self);
        }
        for Finding { file, line, kind, masked } in &self.findings {
            terminal::out(format!("{}:{line}: {kind}: {masked}", terminal::one_line(file)));
        }
        self.errors.iter().for_each(terminal::warn);
        terminal::note(format!(
            "{} in {}; {} binary or empty",
            counted(self.findings.len(), "secret"),
            counted(self.files_scanned, "file"),
            self.files_skipped
        ));
        if !self.findings.is_empty() {
            terminal::hint("revoke any key that was shared, and keep keys in the environment");
        }
    }
}

pub(crate) fn findings(file: &str, text: &str) -> Vec<Finding> {
    let (mut line, mut counted_to) = (1, 0);
    let locate = |secret: detect::Secret| {
        line += text[counted_to..secret.range.start].matches('\n').count();
        counted_to = secret.range.start;
        Finding { file: file.into(), line, kind: secret.kind, masked: secret.masked(text) }
    };
    detect::find(text).into_iter().map(locate).collect()
}

/// Keys are ASCII, so they are found even in a file whose other characters do not decode.
pub(crate) fn lossy_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Saves reading the whole of a video or a database.
pub(crate) fn starts_as_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start));
    read.is_ok() && lossy_text(&start).contains('\0')
}
