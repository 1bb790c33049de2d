//! What was released keeps working. `scripts/compat` runs these, the ignored ones too: they need
//! the released programs.

mod commands;
mod facts;
mod half_finishing;
mod mixed;
mod services;
mod unfinished;

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::support::{Project, words};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(name)
}

/// An empty project whose commands are those of the first release.
fn released_project() -> Project {
    let mut project = Project::new();
    project.programs = released_programs();
    project
}

fn released_programs() -> PathBuf {
    std::env::var_os("XSARENA_RELEASED").expect("run this test with scripts/compat").into()
}

/// Copies in the manuscripts, outlines and notes that the fixtures were made from.
fn furnish(project: &Project) {
    for entry in fs::read_dir(fixture("unfinished/project")).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), project.root().join(entry.file_name())).unwrap();
    }
}

/// Leaves a newly made fixture in `target/tmp`, from where a person may adopt it.
fn offer_as_fixture(name: &str, content: impl AsRef<[u8]>) {
    fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name), content).unwrap();
}
