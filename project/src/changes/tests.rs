use std::{fs, path::PathBuf};

use tempfile::TempDir;

use super::*;
use crate::project::Project;

const BOOK: &str = "# Mill\n\n## One\n\nMara had three sons, and kept the mill by the river.\n\n\
    It rained.\n\n## Two\n\nAll three came home to Mara.\n";

fn book(content: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("mill.md");
    fs::write(&file, content).unwrap();
    (folder, file)
}

fn read(file: &std::path::Path) -> String {
    fs::read_to_string(file).unwrap()
}

#[test]
fn a_save_is_merged_with_the_disk_and_keeps_the_files_own_form() {
    let in_file = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let (_folder, file) = book(in_file(BOOK));
    assert_eq!(crate::files::read_text(&file).unwrap(), BOOK);
    fs::write(&file, in_file(&BOOK.replace("rained", "snowed"))).unwrap();
    let both = BOOK.replace("rained", "snowed").replace("river", "weir");
    let saved = save_edit(&file, BOOK, &BOOK.replace("river", "weir")).unwrap();
    assert_eq!(saved, Edited::Saved { text: both.clone(), merged: true });
    assert_eq!(read(&file), in_file(&both));

    save_edit(&file, &both, &both.replace("home", "back")).unwrap();
    assert_eq!(history(&file).unwrap().len(), 1, "one sitting is one change");
    undo(&file).unwrap();
    assert_eq!(read(&file), in_file(&BOOK.replace("rained", "snowed")));
}

#[test]
fn a_conflict_loses_neither_side() {
    let [mine, theirs] = ["hailed", "snowed"].map(|word| BOOK.replace("rained", word));
    let (_folder, file) = book(&theirs);
    let Edited::Conflict { stretches, .. } = save_edit(&file, BOOK, &mine).unwrap() else {
        panic!("the edits were merged");
    };
    let [base, own, other] = ["rained", "hailed", "snowed"].map(|word| format!("It {word}.\n"));
    assert_eq!(stretches[1], Stretch::Disputed { base, mine: own, theirs: other });
    assert_eq!((read(&file), history(&file).unwrap()[0].state), (theirs.clone(), State::Unsaved));
    assert_eq!(restore(&file, 1, Side::After).unwrap(), mine);
    assert_eq!((read(&file), version(&file, 2, Side::Before).unwrap()), (mine, theirs));
}

#[test]
fn suggestions_follow_their_passages_through_later_edits() {
    let (_folder, file) = book(BOOK);
    let revised = BOOK.replace("three", "two").replace("rained", "poured");
    assert_eq!(suggest(&file, BOOK, &revised, "Fewer").unwrap(), [1, 2, 3]);
    assert_eq!(suggest(&file, BOOK, &revised, "Fewer").unwrap(), [1, 2, 3]);
    let edited = "# Mill\n\n## Two\n\nAll three came home to Mara.\n\n## One\n\nA new start.\n\n\
        Mara had three sons, and kept the mill by the weir.\n\nIt snowed.\n";
    fs::write(&file, edited).unwrap();
    let waiting = suggestions(&file).unwrap();
    let states: Vec<_> = waiting.iter().map(|it| (it.id, it.line(), it.outdated)).collect();
    assert_eq!(states, [(3, 5, false), (1, 11, false), (2, 13, true)]);

    assert!(accept(&file, &[1, 2], false).unwrap_err().message.contains("2 is outdated"));
    accept(&file, &[1], false).unwrap();
    assert_eq!(read(&file), edited.replace("three sons", "two sons"));
    reject(&file, &[3]).unwrap();
    assert!(accept(&file, &[3], false).unwrap_err().message.contains("no suggestion 3"));
    accept(&file, &[2], true).unwrap();
    assert_eq!(read(&file), edited.replace("three sons", "two sons").replace("snowed", "poured"));
    assert!(suggestions(&file).unwrap().is_empty());
}

#[test]
fn suggestions_give_the_same_text_in_whatever_order_they_are_accepted() {
    let revised = BOOK.replace("three", "two").replace("It rained.\n\n", "") + "\nThey stayed.\n";
    for is_reversed in [false, true] {
        let (_folder, file) = book(BOOK);
        let mut ids = suggest(&file, BOOK, &revised, "Fewer").unwrap();
        assert!(ids.len() > 1);
        if is_reversed {
            ids.reverse();
        }
        for id in ids {
            accept(&file, &[id], false).unwrap();
        }
        assert_eq!(read(&file), revised);
    }
}

#[test]
fn a_renaming_is_undone_in_the_bible_too_and_around_later_edits() {
    let (folder, file) = book(BOOK);
    let project = Project::at(folder.path().into(), Default::default());
    let bible = bible_path(&file);
    fs::write(&bible, "- **Mara**: a miller\n").unwrap();
    let outline = folder.path().join("mill.outline.md");
    fs::write(&outline, "## Mara leaves\n").unwrap();
    let options = RenameOptions { old: "Mara".into(), new: "Ines".into(), ..Default::default() };
    let renaming = Renaming::plan(&project, &file, &options).unwrap();
    assert_eq!(renaming.save(&project).unwrap(), [file.clone(), bible.clone(), outline]);
    assert_eq!(read(&bible), "- **Ines**: a miller\n");
    fs::write(&file, read(&file).replace("river", "weir")).unwrap();
    assert_eq!(undo(&file).unwrap().len(), 3);
    assert_eq!(read(&file), BOOK.replace("river", "weir"));
    assert_eq!(read(&bible), "- **Mara**: a miller\n");
}

#[test]
fn a_comparison_shows_the_words_that_differ() {
    let [difference] = &compare(BOOK, &BOOK.replace("home", "back"))[..] else { panic!() };
    let spans: Vec<_> = difference.spans.iter().map(|it| (it.kind, it.text.as_str())).collect();
    assert_eq!(spans[1..3], [(SpanKind::Removed, "home"), (SpanKind::Added, "back")]);
    assert_eq!((difference.line, &BOOK[difference.range.clone()]), (11, difference.old.as_str()));
}

#[test]
fn a_command_in_a_hint_can_be_pasted() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("Mara's mill.md");
    fs::write(&file, BOOK).unwrap();
    for error in [reject(&file, &[1]).unwrap_err(), version(&file, 1, Side::Before).unwrap_err()] {
        assert!(error.hint.unwrap().ends_with(r"/Mara'\''s mill.md'` lists them"));
    }
}
