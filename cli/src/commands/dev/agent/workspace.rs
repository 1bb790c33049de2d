//! The file tools, which reach only the project's own files. Errors are written for the model.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use regex::Regex;
use similar::TextDiff;
use xsarena_project::{
    Result, files,
    secrets::{is_key_file, redact},
};

use super::protocol::MAX_RESULT_BYTES;

const MAX_FILE_BYTES: u64 = 8 << 20;
const MAX_MATCH_CHARS: usize = 200;

type Outcome<T> = Result<T, String>;

pub(super) struct Workspace {
    root: PathBuf,
}

/// An edit that waits for the user's yes.
pub(super) struct Change {
    pub name: String,
    path: PathBuf,
    before: Option<String>,
    after: String,
}

impl Workspace {
    pub fn open(root: &Path) -> std::io::Result<Self> {
        Ok(Self { root: root.canonicalize()? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn list(&self, folder: &str) -> Outcome<String> {
        let names = self.files(folder)?.map(|path| self.name(&path));
        Ok(first_lines(names, |_| "[more files; list a smaller folder]".into()))
    }

    pub fn read(&self, name: &str, from: usize) -> Outcome<String> {
        let text = text_of(&self.resolve(name)?)?;
        let skipped = from.saturating_sub(1);
        let (text, _) = redact(&text);
        let lines = text.lines().skip(skipped).map(String::from);
        Ok(first_lines(lines, |shown| format!("[more; read from line {}]", skipped + shown + 1)))
    }

    pub fn search(&self, pattern: &str, folder: &str) -> Outcome<String> {
        let pattern = Regex::new(pattern).map_err(|error| error.to_string())?;
        let matches = self.files(folder)?.flat_map(|path| {
            let (name, text) = (self.name(&path), text_of(&path).unwrap_or_default());
            let (text, _) = redact(&text);
            let hits = text.lines().zip(1..).filter(|(line, _)| pattern.is_match(line));
            hits.map(|(line, number)| format!("{name}:{number}: {line:.MAX_MATCH_CHARS$}"))
                .collect::<Vec<_>>()
        });
        Ok(first_lines(matches, |_| "[more matches; narrow the search]".into()))
    }

    pub fn propose(&self, name: &str, old: &str, new: &str) -> Outcome<Change> {
        let path = self.resolve(name)?;
        let before = path.exists().then(|| text_of(&path)).transpose()?;
        let after = match before.as_deref().unwrap_or_default() {
            "" if old.is_empty() => format!("{new}\n"),
            "" => return Err(format!("{name} is missing or empty; leave <old> out to create it")),
            _ if old.is_empty() => return Err(format!("{name} exists; give the <old> text")),
            text => {
                let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
                let (old, new) = (old.replace('\n', ending), new.replace('\n', ending));
                // Counted in what the model saw, so that trying edits reveals nothing of a key.
                let seen = redact(text).0.matches(&old).count();
                match if seen == 0 { 0 } else { text.matches(&old).count() } {
                    0 => return Err(format!("<old> is not in {name}; read it and copy exactly")),
                    1 => text.replacen(&old, &new, 1),
                    many => return Err(format!("<old> is in {many} places; include more lines")),
                }
            }
        };
        Ok(Change { name: self.name(&path), path, before, after })
    }

    /// The real path of `name`, which need not exist yet, once every link has been followed.
    fn resolve(&self, name: &str) -> Outcome<PathBuf> {
        let outside = || format!("{name} is outside the project");
        let given = Path::new(name);
        let given = given.strip_prefix(&self.root).unwrap_or(given);
        let mut path = self.root.clone();
        for part in given.components() {
            match part {
                Component::Prefix(_) | Component::RootDir => return Err(outside()),
                Component::CurDir => {}
                Component::ParentDir => drop(path.pop()),
                Component::Normal(part) => path.push(part),
            }
            if path.symlink_metadata().is_ok() {
                path = path.canonicalize().map_err(|_| format!("{name} is a broken link"))?;
            }
            if !path.starts_with(&self.root) {
                return Err(outside());
            }
        }
        if is_private(given) || is_private(Path::new(&self.name(&path))) {
            return Err(format!("{name} may hold keys or internal state, and is off limits"));
        }
        Ok(path)
    }

    fn files(&self, folder: &str) -> Outcome<impl Iterator<Item = PathBuf>> {
        let path = self.resolve(folder)?;
        if !path.exists() {
            return Err(format!("{folder} does not exist"));
        }
        let entries = files::walk(&path, true).build().flatten();
        Ok(entries
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
            .map(ignore::DirEntry::into_path)
            .filter(|path| !is_private(Path::new(&self.name(path)))))
    }

    fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).display().to_string()
    }
}

impl Change {
    pub fn diff(&self) -> String {
        let (before, after) =
            (redact(self.before.as_deref().unwrap_or("")).0, redact(&self.after).0);
        TextDiff::from_lines(&*before, &*after)
            .unified_diff()
            .header(&format!("a/{}", self.name), &format!("b/{}", self.name))
            .to_string()
            .replace("\r\n", "\n")
    }

    pub fn apply(&self) -> Outcome<()> {
        if fs::read_to_string(&self.path).ok() != self.before {
            return Err(format!("{} has changed meanwhile; read it again", self.name));
        }
        files::write(&self.path, &self.after).map_err(|error| error.message)
    }
}

/// `.git` counts, since its hooks and settings run commands that the user never saw.
fn is_private(path: &Path) -> bool {
    let internal = |part: &std::ffi::OsStr| {
        part.eq_ignore_ascii_case(".git") || part.eq_ignore_ascii_case(".xsarena")
    };
    is_key_file(path) || path.iter().any(internal)
}

fn text_of(path: &Path) -> Outcome<String> {
    let found = path.metadata().map_err(|error| error.to_string())?;
    if !found.is_file() || found.len() > MAX_FILE_BYTES {
        return Err(format!("it is not a file of at most {} MiB", MAX_FILE_BYTES >> 20));
    }
    let text = String::from_utf8(fs::read(path).map_err(|error| error.to_string())?);
    text.ok().filter(|text| !text.contains('\0')).ok_or("it is not UTF-8 text".into())
}

/// As many lines as fit in one result, then `more(lines shown)` if some did not.
fn first_lines(lines: impl Iterator<Item = String>, more: impl Fn(usize) -> String) -> String {
    let mut text = String::new();
    for (shown, line) in lines.enumerate() {
        if shown > 0 && text.len() + line.len() > MAX_RESULT_BYTES {
            return text + &more(shown);
        }
        text += &line[..line.floor_char_boundary(MAX_RESULT_BYTES)];
        text.push('\n');
    }
    if text.is_empty() { "[nothing]".into() } else { text }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    fn project() -> (tempfile::TempDir, Workspace) {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::create_dir_all(at("project/src")).unwrap();
        fs::write(at("private.txt"), "needle").unwrap();
        fs::write(at("project/.env"), "needle").unwrap();
        fs::write(at("project/src/a.txt"), "one\r\ntwo\r\ntwo\r\n").unwrap();
        symlink(folder.path(), at("project/up")).unwrap();
        symlink(at("private.txt"), at("project/link.txt")).unwrap();
        symlink(at("absent.txt"), at("project/dangling.txt")).unwrap();
        symlink(".env", at("project/plain.txt")).unwrap();
        let workspace = Workspace::open(&at("project")).unwrap();
        (folder, workspace)
    }

    #[test]
    fn no_tool_leaves_the_project_or_opens_a_key_file() {
        let (folder, workspace) = project();
        let absolute = folder.path().join("private.txt").display().to_string();
        for name in [
            "../private.txt",
            "new/../../private.txt",
            "new/../up/private.txt",
            &absolute,
            "up/new.txt",
            "link.txt",
            "dangling.txt",
            ".env",
            "plain.txt",
            ".git/hooks/pre-commit",
        ] {
            assert!(workspace.read(name, 1).is_err(), "{name}");
            assert!(workspace.search("needle", name).is_err(), "{name}");
            assert!(workspace.propose(name, "", "x").is_err(), "{name}");
            assert!(workspace.propose(name, "needle", "x").is_err(), "{name}");
        }
        assert_eq!(workspace.list("").unwrap(), "src/a.txt\n");
        assert_eq!(workspace.search("needle|one", ".").unwrap(), "src/a.txt:1: one\n");
        assert_eq!(workspace.read("src/../src/a.txt", 3).unwrap(), "two\n");
    }

    #[test]
    fn an_edit_keeps_line_endings_and_never_guesses() {
        let (_folder, workspace) = project();
        assert!(workspace.propose("src/a.txt", "two", "2").err().unwrap().contains("2 places"));
        assert!(workspace.propose("src/a.txt", "", "2").is_err());
        let change = workspace.propose("src/a.txt", "one\ntwo", "0\n1\ntwo").unwrap();
        assert!(change.diff().ends_with("@@\n-one\n+0\n+1\n two\n two\n"), "{}", change.diff());
        change.apply().unwrap();
        assert_eq!(fs::read_to_string(&change.path).unwrap(), "0\r\n1\r\ntwo\r\ntwo\r\n");
        assert!(change.apply().unwrap_err().contains("changed meanwhile"));
    }
}
