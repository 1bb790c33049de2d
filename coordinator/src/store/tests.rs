use std::os::unix::fs::{FileExt, MetadataExt};

use bytes::Bytes;
use xsarena_protocol::BlobId;

use super::{pages::PAGE_BYTES, *};
use crate::records::Record;

/// Blobs of several sizes, each of them one byte repeated.
fn fill(store: &Store, count: u8, bytes_each: usize) -> Vec<(BlobId, Bytes)> {
    let content = |byte: u8| Bytes::from(vec![byte; bytes_each * (1 + usize::from(byte % 3))]);
    let blobs: Vec<_> = (1..=count).map(content).map(|it| (BlobId::of(&it), it)).collect();
    let pages = blobs.iter().map(|(id, content)| Record::BlobPage(id.clone(), 0, content.clone()));
    store.commit(&pages.collect::<Vec<_>>()).unwrap();
    blobs
}

fn content(store: &Store, id: &BlobId) -> Bytes {
    store.blobs(std::slice::from_ref(id)).unwrap()[id].clone()
}

/// Changes a byte of the blob that repeats `byte`, behind redb's back.
fn damage(store: &Store, byte: u8) {
    let bytes = fs::read(store.path()).unwrap();
    let at = bytes.windows(256).position(|run| run.iter().all(|&it| it == byte)).unwrap();
    let file = fs::File::options().write(true).open(store.path()).unwrap();
    file.write_all_at(b"?", at as u64 + 100).unwrap();
}

fn is_damage<T>(outcome: Result<T, StoreError>) -> bool {
    matches!(outcome, Err(StoreError::Damaged { .. }))
}

#[test]
fn a_store_that_only_applies_records_gives_its_disk_back() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let blobs = fill(&store, 40, 50_000);
    let on_disk = || fs::metadata(store.path()).unwrap().blocks();
    let before = on_disk();
    let (kept, text) = &blobs[39];
    store.commit(&[Record::RemoveUnusedBlobs { spared: vec![kept.clone()] }]).unwrap();
    store.compacted().unwrap();
    assert!(on_disk() < before / 5, "{} of {before}", on_disk());
    assert_eq!(content(&store, kept), text);
    assert!(content(&store, &blobs[0].0).is_empty());
    store.check().unwrap();
}

#[test]
fn damage_in_an_open_store_is_neither_copied_nor_compacted_away() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let blobs = fill(&store, 40, 50_000);
    damage(&store, 40);
    assert!(is_damage(store.backup()));
    assert!(is_damage(store.back_up_to(&folder.path().join("copy"))));
    store.commit(&[Record::RemoveUnusedBlobs { spared: vec![blobs[39].0.clone()] }]).unwrap();
    assert!(is_damage(store.compacted()));
    assert!(store.check().unwrap_err().to_string().contains("(in blobs)"));
}

#[test]
fn a_damaged_page_is_refused_when_it_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    fill(&store, 9, 5_000);
    store.close();
    damage(&store, 7);
    // As a store is opened that is too large to be checked first.
    let rows = guarded(&store.path(), || {
        let database = open::open_file(&store.path(), &store.disk, false)?;
        let blobs = database.begin_read()?.open_table(tables::BLOBS)?;
        blobs.iter()?.try_for_each(|row| row.map(drop))?;
        Ok(())
    });
    assert!(is_damage(rows));
}

#[test]
fn whichever_page_is_damaged_it_is_found_and_only_sound_rows_are_salvaged() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let blobs = fill(&store, 8, 1_500);
    store.close();
    let sound = fs::read(store.path()).unwrap();
    let mut found = 0;
    for start in (0..sound.len()).step_by(PAGE_BYTES as usize).filter(|&at| sound[at] != 0) {
        let mut damaged = sound.clone();
        damaged[start + 70] ^= 0x10;
        damaged[start + 200] ^= 0x10;
        fs::write(store.path(), &damaged).unwrap();

        let salvage = Salvage::begin(folder.path(), None).unwrap();
        let lost = blobs.iter().filter(|(id, text)| content(&salvage.store, id) != text);
        let lost: Vec<_> = lost.map(|(id, _)| content(&salvage.store, id)).collect();
        assert!(lost.len() <= 2 && lost.iter().all(Bytes::is_empty), "at {start}: {}", lost.len());
        assert!(lost.is_empty() || salvage.may_lack_blobs());
        drop(salvage);

        match Store::open(folder.path()) {
            Ok(store) => assert!(blobs.iter().all(|(id, text)| content(&store, id) == text)),
            refused => found += usize::from(is_damage(refused)),
        }
    }
    assert!(found > blobs.len() / 2, "{found}");
}

#[test]
fn a_blank_file_is_a_new_store_unless_there_have_been_jobs() {
    for blank in [Vec::new(), vec![0; 73_728]] {
        let folder = tempfile::tempdir().unwrap();
        let job = folder.path().join("jobs/one");
        fs::write(folder.path().join(FILE), blank).unwrap();
        fs::create_dir_all(&job).unwrap();
        assert!(is_damage(Store::open(folder.path())));
        fs::remove_dir(job).unwrap();
        Store::open(folder.path()).unwrap().check().unwrap();
    }
}

#[test]
fn a_newer_store_is_refused_by_name_and_left_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let from_the_future = |_: &Opened, database: &Database| {
        let transaction = database.begin_write()?;
        write::set_meta(&transaction, "format", &(FORMAT + 1))?;
        Ok(transaction.commit()?)
    };
    store.with(from_the_future).unwrap();
    store.close();

    let before = fs::read(store.path()).unwrap();
    let refusal = Store::open(folder.path()).err().unwrap().to_string();
    assert!(refusal.contains(&format!("store.redb has format {}", FORMAT + 1)), "{refusal}");
    assert!(fs::read(store.path()).unwrap() == before);
}

#[test]
fn a_handle_from_before_a_reopening_cannot_commit() {
    let folder = tempfile::tempdir().unwrap();
    let old = Store::open(folder.path()).unwrap();
    let new = old.reopen().unwrap();
    assert!(old.commit(&[]).is_err() && new.commit(&[]).is_ok());
}
