//! A scratch folder for the commands that need no model, and for the programs that check them.

use std::{fs, path::PathBuf, process::Command};

use tempfile::TempDir;

pub struct Desk(TempDir);

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(TempDir::new().unwrap());
        for (name, content) in files {
            fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
            fs::write(desk.path(name), content).unwrap();
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs `xsarena`, which must exit with `code`.
    #[track_caller]
    pub fn xsarena(&self, code: i32, arguments: &str) -> Ran {
        let ran = self.run(env!("CARGO_BIN_EXE_xsarena"), arguments);
        assert_eq!(ran.code, code, "xsarena {arguments}\n{}{}", ran.stdout, ran.stderr);
        ran
    }

    /// What an outside program prints, with every run of spaces as one. It must succeed.
    #[track_caller]
    pub fn tool(&self, program: &str, arguments: &str) -> String {
        let ran = self.run(program, arguments);
        assert_eq!(ran.code, 0, "{program} {arguments}\n{}{}", ran.stdout, ran.stderr);
        ran.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn run(&self, program: &str, arguments: &str) -> Ran {
        let output = Command::new(program).args(arguments.split(' ')).current_dir(&self.0).output();
        let output = output.unwrap_or_else(|error| panic!("{program} is needed: {error}"));
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
