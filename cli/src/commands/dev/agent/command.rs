//! The `run` tool: one shell command, bounded in time and output.

use std::{collections::VecDeque, io, path::Path, process::Stdio, time::Duration};

use nix::{sys::signal, unistd::Pid};
use tokio::io::{AsyncRead, AsyncReadExt};
use xsarena_project::secrets::redact;

use super::protocol::MAX_RESULT_BYTES;
use crate::commands::dev::shell::shell;

/// More is kept than is shown, so that a key is redacted whole before the text is cut.
const KEPT_BYTES: usize = 4 * MAX_RESULT_BYTES;

/// How the command ended, then what it printed. `key_variables` are withheld from it, and so are
/// variables that are named like keys.
pub(super) async fn run(
    script: &str,
    folder: &Path,
    limit: Duration,
    key_variables: &[String],
) -> io::Result<String> {
    let mut command = shell(script);
    command.current_dir(folder).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if ["KEY", "TOKEN", "SECRET", "PASSW"].iter().any(|word| upper.contains(word))
            || key_variables.iter().any(|variable| name == **variable)
        {
            command.env_remove(name);
        }
    }
    let mut child = command.process_group(0).kill_on_drop(true).spawn()?;
    let group = Group(child.id());
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let mut out = VecDeque::new();
    let mut err = VecDeque::new();
    let mut status = None;
    let finish = async {
        let exit = async {
            status = child.wait().await.ok();
            // Whatever it left in the background would hold the pipes open.
            drop(group);
        };
        tokio::join!(exit, keep_end(stdout, &mut out), keep_end(stderr, &mut err))
    };
    let _ = tokio::time::timeout(limit, finish).await;
    let ending =
        status.map_or(format!("stopped after {} s", limit.as_secs()), |end| end.to_string());
    Ok(format!("{ending}\n{}{}", end_of(out), end_of(err)))
}

async fn keep_end(pipe: Option<impl AsyncRead + Unpin>, kept: &mut VecDeque<u8>) {
    let Some(mut pipe) = pipe else { return };
    let mut buffer = vec![0; 8192];
    while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
        kept.extend(&buffer[..count]);
        kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
    }
}

/// Tests and compilers sum up at the end.
fn end_of(mut output: VecDeque<u8>) -> String {
    let text = String::from_utf8_lossy(output.make_contiguous());
    let (text, _) = redact(&text);
    match text.ceil_char_boundary(text.len().saturating_sub(MAX_RESULT_BYTES / 2)) {
        0 => text.into_owned(),
        start => format!("[earlier output left out]\n{}", &text[start..]),
    }
}

/// Ends a command's child processes when it is dropped.
struct Group(Option<u32>);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(id) = self.0 {
            let _ = signal::killpg(Pid::from_raw(id as i32), signal::SIGKILL);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_command_is_bounded_in_time_and_output() {
        let here = Path::new(".");
        let endless = run("yes", here, Duration::from_secs(1), &[]).await.unwrap();
        assert!(endless.starts_with("stopped after 1 s") && endless.len() < MAX_RESULT_BYTES);

        let script = "sleep 600 & echo \"[$CARGO_PKG_NAME]\" >&2; exit 3";
        let withheld = ["CARGO_PKG_NAME".into()];
        let left_behind = run(script, here, Duration::from_secs(600), &withheld).await.unwrap();
        assert_eq!(left_behind, "exit status: 3\n[]\n");
    }
}
