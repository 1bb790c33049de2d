//! `xsarena dev pipeline run`. Each step is a process of its own.

use std::{
    io,
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
};

use clap::Args;
use futures_util::{StreamExt, stream::FuturesUnordered};
use nix::{
    sys::signal::{SIGTERM, kill},
    unistd::Pid,
};
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader},
    process::Command,
    signal::unix::{SignalKind, signal},
};
use tokio_util::sync::CancellationToken;
use xsarena_project::{Error, Result};

use super::{
    action::{Action, Tree},
    memory::Memory,
    plan::{self, Step},
};
use crate::{commands::dev::shell::shell, context::Context, exit::Exit, flags::Global, terminal};

#[derive(Args)]
pub(crate) struct Run {
    /// A YAML file of steps
    file: PathBuf,
    /// Run the steps; without this, only the plan is shown
    #[arg(long)]
    apply: bool,
    /// Run this step even if it is finished and unchanged; may be repeated
    #[arg(long, value_name = "STEP")]
    redo: Vec<String>,
    /// The most steps that run at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
    parallel: u16,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    Pending,
    Running,
    Done,
    Unchanged,
    Stopped(Exit),
}

impl Run {
    pub async fn run(self, context: &Context, tree: Tree) -> Result<Exit> {
        let steps = plan::read(&self.file, &context.project.root, tree)?;
        if let Some(name) = self.redo.iter().find(|name| steps.iter().all(|step| step.id != **name))
        {
            return Err(Error::usage(format!("{} has no step {name}", self.file.display()))
                .hint("leave out --redo and --apply to list its steps"));
        }
        let mut memory =
            Memory::open(&context.project.root, &context.project.data_dir(), &self.file)?;
        let mut states = vec![State::Pending; steps.len()];
        if !self.apply {
            for (position, step) in steps.iter().enumerate() {
                let settled = step.needs.iter().all(|&need| states[need] == State::Unchanged);
                if settled && self.skips(step, &steps, &memory) {
                    states[position] = State::Unchanged;
                }
            }
            self.print(context, &steps, &states);
            terminal::hint("this is only the plan; add --apply to run it");
            return Ok(Exit::Done);
        }
        memory.lock()?;
        let interrupted = self.execute(context, &steps, &mut states, &mut memory).await?;
        self.print(context, &steps, &states);
        if interrupted {
            return Ok(Exit::Interrupted);
        }
        let worst_first = [Exit::Interrupted, Exit::Failed, Exit::Paused];
        let worst = worst_first.into_iter().find(|&exit| states.contains(&State::Stopped(exit)));
        Ok(worst.unwrap_or(Exit::Done))
    }

    /// Returns whether the user interrupted the run.
    async fn execute(
        &self,
        context: &Context,
        steps: &[Step],
        states: &mut [State],
        memory: &mut Memory,
    ) -> Result<bool> {
        let terminated = &CancellationToken::new();
        let mut running = FuturesUnordered::new();
        let [mut interrupt, mut terminate] = [SignalKind::interrupt(), SignalKind::terminate()]
            .map(|kind| signal(kind).expect("signals can be caught"));
        let mut interrupted = false;
        loop {
            for (position, step) in steps.iter().enumerate() {
                let finished =
                    |&need: &usize| matches!(states[need], State::Done | State::Unchanged);
                if interrupted || running.len() >= self.parallel.into() {
                    break;
                } else if states[position] != State::Pending || !step.needs.iter().all(finished) {
                    continue;
                } else if self.skips(step, steps, memory) {
                    states[position] = State::Unchanged;
                    continue;
                }
                states[position] = State::Running;
                let start = memory.start(step, steps)?;
                let command = command(step, &context.global, memory.owns_outputs(step, &start));
                terminal::note(format!("[{}] $ {}", step.id, step.action));
                let ending = follow(command, step, &context.project.root, terminated);
                running.push(async move { (position, start, ending.await) });
            }
            let (position, start, status) = tokio::select! {
                biased;
                // The terminal sends Ctrl-C to the steps too, and they pause their own jobs.
                _ = interrupt.recv() => {
                    interrupted = true;
                    continue;
                }
                _ = terminate.recv() => {
                    terminated.cancel();
                    interrupted = true;
                    continue;
                }
                ended = running.next() => match ended {
                    Some(ended) => ended,
                    None => return Ok(interrupted),
                },
            };
            states[position] = outcome(&steps[position], status);
            memory.end(&steps[position], steps, start, states[position] == State::Done)?;
        }
    }

    fn skips(&self, step: &Step, steps: &[Step], memory: &Memory) -> bool {
        !self.redo.contains(&step.id) && memory.is_finished(step, steps)
    }

    fn print(&self, context: &Context, steps: &[Step], states: &[State]) {
        let mut rows = Vec::new();
        let mut objects = Vec::new();
        for (step, state) in steps.iter().zip(states) {
            let state = match state {
                State::Pending if self.apply => "blocked",
                State::Pending | State::Running => "pending",
                State::Done => "done",
                State::Unchanged => "unchanged",
                State::Stopped(Exit::Paused | Exit::Interrupted) => "paused",
                State::Stopped(_) => "failed",
            };
            let needs: Vec<_> = step.needs.iter().map(|&need| steps[need].id.as_str()).collect();
            let command = step.action.to_string();
            objects
                .push(json!({ "id": step.id, "state": state, "needs": needs, "command": command }));
            rows.push(vec![step.id.clone(), state.into(), needs.join(", "), command]);
        }
        if context.global.json {
            terminal::json(&json!({ "applied": self.apply, "steps": objects }));
        } else {
            terminal::headed_table(&["STEP", "STATE", "NEEDS", "COMMAND"], rows);
        }
    }
}

fn command(step: &Step, global: &Global, owns_outputs: bool) -> io::Result<Command> {
    let slots = global.slots.map(|slots| slots.to_string());
    let given = [
        ("backend", "XSARENA_BACKEND", &global.backend),
        ("model", "XSARENA_MODEL", &global.model),
        ("base-url", "XSARENA_BASE_URL", &global.base_url),
        ("slots", "XSARENA_SLOTS", &slots),
        ("nats", "XSARENA_NATS", &global.nats),
    ];
    let given = given.iter().filter_map(|(flag, name, value)| Some((flag, name, value.as_ref()?)));
    let mut command = match &step.action {
        Action::Shell(script) => {
            let mut command = shell(script);
            command.envs(given.map(|(_, name, value)| (name, value)));
            command
        }
        Action::Own { can_overwrite, .. } => {
            let mut extra: Vec<_> =
                given.map(|(flag, _, value)| format!("--{flag}={value}")).collect();
            if *can_overwrite && owns_outputs {
                extra.push("--overwrite".into());
            }
            let mut command = Command::new(std::env::current_exe()?);
            command.args(step.action.arguments(&extra));
            command
        }
    };
    command.envs(global.cluster.variables()?);
    Ok(command)
}

async fn follow(
    command: io::Result<Command>,
    step: &Step,
    root: &Path,
    terminated: &CancellationToken,
) -> io::Result<ExitStatus> {
    let mut child = command?
        .current_dir(root)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let relayed = async { tokio::join!(relay(stdout, &step.id), relay(stderr, &step.id)) };
    let ended = terminated.run_until_cancelled(async {
        relayed.await;
        child.wait().await
    });
    if let Some(status) = ended.await {
        return status;
    }
    if let Some(id) = child.id() {
        let _ = kill(Pid::from_raw(id as i32), SIGTERM);
    }
    child.wait().await
}

async fn relay(pipe: Option<impl AsyncRead + Unpin>, id: &str) {
    let Some(mut pipe) = pipe.map(BufReader::new) else { return };
    let mut line = Vec::new();
    while let Ok(1..) = (&mut pipe).take(1 << 16).read_until(b'\n', &mut line).await {
        terminal::note(format!("[{id}] {}", String::from_utf8_lossy(&line).trim_end()));
        line.clear();
    }
}

fn outcome(step: &Step, status: io::Result<ExitStatus>) -> State {
    let ours = matches!(step.action, Action::Own { .. });
    let missing = step.outputs.iter().find(|output| !output.exists());
    let (exit, cause) = match (status, missing) {
        (Ok(status), None) if status.success() => return State::Done,
        (Ok(status), Some(output)) if status.success() => {
            (Exit::Failed, format!("it did not write {}", output.display()))
        }
        (Ok(status), _) => match status.code() {
            Some(3) if ours => (Exit::Paused, "its job is paused".into()),
            Some(130) => (Exit::Interrupted, "it was interrupted".into()),
            _ => (Exit::Failed, status.to_string()),
        },
        (Err(error), _) => (Exit::Failed, format!("it could not start: {error}")),
    };
    terminal::note(format!("[{}] stopped: {cause}", step.id));
    State::Stopped(exit)
}
