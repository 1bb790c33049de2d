//! A project with files in it, for commands of one line and the programs that check their results.

use std::{ops::Deref, process::Command};

use crate::support::{Output, Process, Project, words};

pub struct Shelf(Project);

impl Shelf {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Project::new();
        files.iter().for_each(|(name, content)| project.write(name, content));
        Self(project)
    }

    /// Runs `xsarena`, which must exit with `code`.
    #[track_caller]
    pub fn xsarena(&self, code: i32, arguments: &str) -> Output {
        self.run(&words(arguments)).exits(code)
    }

    /// What an outside program prints, with every run of spaces as one. It must succeed.
    #[track_caller]
    pub fn tool(&self, program: &str, arguments: &str) -> String {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(self.root());
        Process::start(&mut command)
            .wait()
            .ok()
            .stdout
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }
}

impl Deref for Shelf {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
