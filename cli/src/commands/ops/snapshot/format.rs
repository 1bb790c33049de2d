//! The two stored forms of a snapshot.
//!
//! A flat snapshot is a header line that names a boundary, then each file after a boundary line
//! with its checksum and path, then a closing line with the number of files. The boundary is a hash
//! of the content, so no file can hold it. A zip has the files and a manifest of their checksums.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read, Write},
};

use serde::{Deserialize, Serialize};
use xsarena_project::{Result, files::MAX_FILE_BYTES, secrets};
use xsarena_protocol::sha256;
use zip::{ZipArchive, ZipWriter, result::ZipResult, write::SimpleFileOptions};

const VERSION: u32 = 1;
const HEADER: &str = "xsarena-snapshot ";
const MANIFEST: &str = "xsarena-snapshot.json";
/// At least the first and last lines of a flat snapshot, or a zip's directory and manifest entry.
pub(super) const FRAME_BYTES: usize = 320;

pub(super) struct Entry {
    pub path: String,
    pub content: Vec<u8>,
    /// The checksum that was recorded; `None` for a file that was added to the snapshot later.
    pub sha256: Option<String>,
}

impl Entry {
    pub fn new(path: String, content: Vec<u8>) -> Self {
        Self { path, sha256: Some(sha256(&content)), content }
    }
}

/// What a snapshot holds, and what it should hold but does not.
#[derive(Default)]
pub(super) struct Contents {
    pub entries: Vec<Entry>,
    pub damage: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    sha256: BTreeMap<String, String>,
}

/// At least the bytes that storing a file adds to its content.
pub(super) fn overhead(path: &str, content: usize, zip: bool) -> usize {
    let name = serde_json::Value::from(path).to_string().len();
    if zip { 200 + 3 * name + content / 1000 } else { 90 + name }
}

pub(super) fn is_snapshot(bytes: &[u8]) -> bool {
    bytes.starts_with(HEADER.as_bytes())
        || ZipArchive::new(Cursor::new(bytes))
            .is_ok_and(|zip| zip.index_for_name(MANIFEST).is_some())
}

pub(super) fn write_flat(entries: &[Entry]) -> Vec<u8> {
    let sums: String = entries.iter().filter_map(|entry| entry.sha256.as_deref()).collect();
    let boundary = format!("====={}", &sha256(sums.as_bytes())[..12]);
    let mut flat = format!("{HEADER}{VERSION} {boundary}\n").into_bytes();
    for Entry { path, content, sha256 } in entries {
        let path = serde_json::Value::from(path.as_str());
        let sum = sha256.as_deref().unwrap_or_default();
        flat.extend(format!("\n{boundary} {path} {sum}\n").bytes());
        flat.extend(content);
    }
    flat.extend(format!("\n{boundary} end {}\n", entries.len()).bytes());
    flat
}

pub(super) fn write_zip(entries: &[Entry]) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut manifest = Manifest { version: VERSION, sha256: BTreeMap::new() };
    for Entry { path, content, sha256 } in entries.iter().filter(|entry| entry.path != MANIFEST) {
        zip.start_file(path, SimpleFileOptions::default())?;
        zip.write_all(content)?;
        manifest.sha256.extend(sha256.clone().map(|sum| (path.clone(), sum)));
    }
    zip.start_file(MANIFEST, SimpleFileOptions::default())?;
    zip.write_all(&serde_json::to_vec_pretty(&manifest).expect("a manifest is plain data"))?;
    Ok(zip.finish()?.into_inner())
}

/// The error completes the sentence "FILE ...".
pub(super) fn read(bytes: &[u8]) -> Result<Contents, String> {
    if bytes.starts_with(b"PK") {
        read_zip(bytes).map_err(|cause| format!("is not a readable snapshot: {cause}"))
    } else {
        read_flat(&secrets::lossy_text(bytes))
    }
}

fn read_flat(text: &str) -> Result<Contents, String> {
    let header = text.split('\n').next().and_then(|line| line.strip_prefix(HEADER));
    let (version, boundary) =
        header.and_then(|rest| rest.split_once(' ')).ok_or("is not a snapshot")?;
    check_version(version.parse().map_err(|_| "is not a snapshot")?)?;
    if boundary.ends_with('\r') {
        return Err("has had its line endings changed, so no checksum can match".into());
    }
    let mut contents = Contents::default();
    let mut promised = None;
    for part in text.split(&format!("\n{boundary} ")).skip(1) {
        let (line, content) = part.split_once('\n').unwrap_or((part, ""));
        let (name, last) = line.rsplit_once(' ').unwrap_or((line, ""));
        match serde_json::from_str(name) {
            Ok(path) => contents.entries.push(Entry {
                path,
                content: content.into(),
                sha256: Some(last.into()),
            }),
            Err(_) if name == "end" => promised = last.parse::<usize>().ok(),
            Err(_) => contents.damage.push("a file's heading is damaged".into()),
        }
    }
    let found = contents.entries.len();
    match promised {
        None => contents.damage.push("the closing line is missing: the file was cut short".into()),
        Some(count) if count != found => {
            contents.damage.push(format!("it should hold {count} files, but holds {found}"));
        }
        Some(_) => {}
    }
    Ok(contents)
}

fn read_zip(bytes: &[u8]) -> Result<Contents, Box<dyn std::error::Error>> {
    let mut zip = ZipArchive::new(Cursor::new(bytes))?;
    let mut contents = Contents::default();
    let mut manifest: Option<Manifest> = None;
    let mut room = MAX_FILE_BYTES + (16 << 20);
    for index in 0..zip.len() {
        let file = zip.by_index(index)?;
        let (path, is_folder) = (file.name()?.into_owned(), file.is_dir());
        let mut content = Vec::new();
        // A damaged entry fails its checksum below, which names it.
        let _ = file.take(room + 1).read_to_end(&mut content);
        room = room.checked_sub(content.len() as u64).ok_or("it unpacks to over 256 MiB")?;
        if path == MANIFEST {
            manifest = Some(serde_json::from_slice(&content)?);
        } else if !is_folder {
            contents.entries.push(Entry { path, content, sha256: None });
        }
    }
    let mut manifest = manifest.ok_or(format!("it has no {MANIFEST}"))?;
    check_version(manifest.version).map_err(|cause| format!("it {cause}"))?;
    for entry in &mut contents.entries {
        entry.sha256 = manifest.sha256.remove(&entry.path);
    }
    contents.damage.extend(manifest.sha256.keys().map(|path| format!("{path} is missing")));
    Ok(contents)
}

fn check_version(version: u32) -> Result<(), String> {
    if version > VERSION {
        return Err(format!("has format {version}, which needs a newer xsarena"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries() -> Vec<Entry> {
        let inner = write_flat(&[Entry::new("inner".into(), "x".into())]);
        let files = [
            ("a b\n\".md", &b"no newline"[..]),
            ("空.txt", b""),
            ("crlf", b"a\r\n"),
            ("n", &inner),
        ];
        files.map(|(path, content)| Entry::new(path.into(), content.into())).into()
    }

    #[test]
    fn both_forms_give_back_every_byte_within_the_promised_size() {
        let entries = entries();
        for (zip, stored) in [(false, write_flat(&entries)), (true, write_zip(&entries).unwrap())] {
            let size = |e: &Entry| e.content.len() + overhead(&e.path, e.content.len(), zip);
            assert!(stored.len() <= FRAME_BYTES + entries.iter().map(size).sum::<usize>());
            assert!(is_snapshot(&stored));
            let contents = read(&stored).unwrap();
            assert_eq!((contents.entries.len(), contents.damage), (entries.len(), vec![]));
            for (got, put) in contents.entries.iter().zip(&entries) {
                assert_eq!(
                    (&got.path, &got.content, &got.sha256),
                    (&put.path, &put.content, &put.sha256)
                );
            }
        }
    }

    #[test]
    fn a_cut_or_newer_snapshot_is_named_as_such() {
        let flat = write_flat(&entries());
        assert!(read(&flat[..200]).unwrap().damage.iter().any(|line| line.contains("cut short")));
        assert!(read(b"xsarena-snapshot 2 =====a\n").err().unwrap().contains("newer"));
    }
}
