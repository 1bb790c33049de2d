//! `xsarena dev agent start`. Each turn of the model is a job of one call, so the agent works on
//! any backend and has the engine's retries and budgets.

use std::{collections::BTreeSet, time::Duration};

use clap::Args;
use serde::Serialize;
use xsarena_authoring::{ChatSpec, Directive, DirectiveKind, Phase, RunSpec};
use xsarena_project::{
    Error, ErrorKind, Result, Work, WorkOptions,
    directives::Catalogue,
    estimate_adjusted,
    jobs::{Finished, Session},
    text::one_line,
};
use xsarena_protocol::{ChatMessage, Speaker};

use super::{command, protocol::Tool, workspace::Workspace};
use crate::{
    context::Context,
    exit::Exit,
    flags::parse_dollars,
    jobs,
    terminal::{self, Signals, counted, prompt},
};

const MAX_BROKEN_CALLS_IN_A_ROW: u32 = 3;
/// About what a tool's call and its result add to each later prompt.
const TOKENS_PER_STEP: u64 = 1500;
const DECLINED: &str = "the owner declined this step";

#[derive(Args)]
pub(crate) struct Start {
    /// What to achieve, such as "make the tests pass"
    goal: String,
    /// The most turns that the model gets
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=500))]
    steps: u32,
    /// Edit and run commands without asking. Commands have your rights, and are not confined
    #[arg(short, long)]
    yes: bool,
    /// Stop before all turns together can cost more than this
    #[arg(long, value_name = "USD", value_parser = parse_dollars)]
    max_cost: Option<f64>,
    /// Stop before all turns together can use more tokens than this
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// Stop a command that runs for longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    command_timeout: u64,
    /// Print the first prompt, and the likely price and time of all the steps; call no model
    #[arg(long)]
    dry_run: bool,
}

#[derive(Default, Serialize)]
struct Report {
    done: bool,
    /// The model's own account when it is done, and otherwise why it stopped.
    summary: String,
    steps: u32,
    edited: BTreeSet<String>,
    tokens: u64,
    cost_usd: Option<f64>,
}

struct Agent<'a> {
    args: Start,
    context: &'a Context,
    workspace: Workspace,
    messages: Vec<ChatMessage>,
    report: Report,
}

impl Start {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        if self.goal.trim().is_empty() {
            return Err(Error::usage("the goal is empty").hint("say what the agent should achieve"));
        }
        let workspace = Workspace::open(&context.project.root).map_err(Error::usage)?;
        let own = Catalogue::new(&context.project.root).templates()?.remove("agent");
        let built_in =
            Directive::find(DirectiveKind::Template, "agent").map(|found| found.text.into());
        let report = Report { cost_usd: Some(0.0), ..Report::default() };
        let mut agent = Agent { args: self, context, workspace, messages: Vec::new(), report };
        agent.say(Speaker::System, own.or(built_in).unwrap_or_default());
        agent.say(Speaker::User, format!("Goal: {}", agent.args.goal));
        if agent.args.dry_run {
            return agent.estimate().await;
        }

        let session = context.open_session().await?;
        terminal::note(format!("Working in {}", agent.workspace.root().display()));
        let mut signals = Signals::new();
        let outcome = tokio::select! {
            outcome = agent.work(&session) => outcome,
            () = signals.next() => Err(Error::interrupted("interrupted")),
        };
        session.close().await;
        if let Err(error) = &outcome {
            agent.report.summary.clone_from(&error.message);
        }
        agent.report.print(context);
        outcome.map(|()| Exit::Done)
    }
}

impl Agent<'_> {
    async fn work(&mut self, session: &Session) -> Result<()> {
        let mut broken = 0;
        while self.report.steps < self.args.steps {
            let reply = self.turn(session).await?;
            let step = format!("[{}/{}]", self.report.steps, self.args.steps);
            let (result, said) = match Tool::parse(&reply) {
                Ok((Tool::Done { summary }, _)) => {
                    self.report.done = true;
                    self.report.summary = summary;
                    return Ok(());
                }
                Ok((tool, said)) => {
                    broken = 0;
                    terminal::note(format!("{step} {}", one_line(&tool.describe())));
                    (self.perform(tool).await?, said)
                }
                Err(cause) if broken + 1 < MAX_BROKEN_CALLS_IN_A_ROW => {
                    broken += 1;
                    terminal::note(format!("{step} no usable call"));
                    (Err(format!("{cause}. Write one tool call, or finish with done")), &*reply)
                }
                Err(_) => {
                    let last = one_line(&reply);
                    return Err(Error::failed(format!(
                        "the model does not call its tools; it said: {last:.200}"
                    ))
                    .hint("choose a stronger model with --model"));
                }
            };
            self.say(Speaker::Assistant, said.into());
            let result = result
                .map_or_else(|cause| format!("Error: {cause}"), |text| format!("Result:\n{text}"));
            self.say(Speaker::User, result);
        }
        Err(Error::failed(format!(
            "the goal was not reached in {}",
            counted(self.args.steps as usize, "step")
        ))
        .hint("the edits so far are kept; run it again, with a higher --steps if need be"))
    }

    fn next_turn(&self) -> Work {
        let title = format!("{:.80}, step {}", one_line(&self.args.goal), self.report.steps + 1);
        Work::new(RunSpec::Chat(ChatSpec { title, messages: self.messages.clone() }))
    }

    async fn estimate(&self) -> Result<Exit> {
        let project = &self.context.project;
        let work = self.next_turn();
        let mut options = WorkOptions::default();
        options.max_cost = self.args.max_cost;
        let steps = u64::from(self.args.steps);
        let every_step = |phases: &mut Vec<Phase>| {
            for phase in phases {
                let history = TOKENS_PER_STEP * steps * (steps - 1) / 2;
                phase.prompt_tokens = phase.prompt_tokens * steps + history;
                phase.completion_tokens *= steps;
                phase.calls = steps;
                phase.chain = self.args.steps;
            }
        };
        let staging = project.staging(&work.order, &options);
        let mut estimate = estimate_adjusted(project, work, &options, &staging, every_step).await?;
        estimate.notes.push("This is for all of --steps. The agent may need fewer.".into());
        Ok(jobs::show_estimate(self.context, &estimate, None))
    }

    async fn turn(&mut self, session: &Session) -> Result<String> {
        let settings = self.context.project.job_options();
        let work = self.next_turn();
        let Report { tokens, cost_usd, steps, .. } = &mut self.report;
        let mut options = WorkOptions::default();
        options.max_cost =
            self.args.max_cost.or(settings.max_cost).map(|most| most - cost_usd.unwrap_or(0.0));
        options.max_tokens =
            self.args.max_tokens.or(settings.max_tokens).map(|most| most.saturating_sub(*tokens));
        // A second try at a goal must not be answered with the first try's replies.
        options.overwrite = true;
        let paused = |cause: &str| {
            Error::paused(cause).hint("the edits so far are kept; start the agent again to go on")
        };
        if *steps > 0
            && (options.max_tokens == Some(0) || options.max_cost.is_some_and(|left| left <= 0.0))
        {
            return Err(paused("the budget is spent"));
        }
        let finished = session.complete(&work, &options).await;
        let Finished { status, output, .. } = finished.map_err(|error| match error.kind {
            ErrorKind::Paused => paused(&error.message),
            _ => error,
        })?;

        *steps += 1;
        *tokens += status.tokens;
        *cost_usd = cost_usd.zip(status.cost_usd).map(|(before, now)| before + now);
        Ok(output)
    }

    /// The inner result goes to the model; the outer error ends the run.
    async fn perform(&mut self, tool: Tool) -> Result<Result<String, String>> {
        Ok(match tool {
            Tool::List { path } => self.workspace.list(&path),
            Tool::Read { path, from } => self.workspace.read(&path, from),
            Tool::Search { pattern, path } => self.workspace.search(&pattern, &path),
            Tool::Edit { path, old, new } => {
                let change = match self.workspace.propose(&path, &old, &new) {
                    Ok(change) => change,
                    Err(cause) => return Ok(Err(cause).inspect_err(|cause| terminal::note(cause))),
                };
                terminal::note(change.diff().trim_end());
                if !self.allows("Apply this edit? [y/N] ").await? {
                    return Ok(Err(DECLINED.into()));
                }
                change.apply().map(|()| {
                    self.report.edited.insert(change.name);
                    "the edit is saved".into()
                })
            }
            Tool::Run { command } => {
                if command.contains('\n') {
                    terminal::note(&command);
                }
                if !self.allows("Run this command? [y/N] ").await? {
                    return Ok(Err(DECLINED.into()));
                }
                let limit = Duration::from_secs(self.args.command_timeout);
                let result =
                    command::run(&command, self.workspace.root(), limit, &self.key_variables())
                        .await;
                result
                    .inspect(|text| terminal::note(text.trim_end()))
                    .map_err(|error| error.to_string())
            }
            Tool::Done { .. } => unreachable!("it ends the run"),
        }
        .inspect_err(|cause| terminal::note(cause)))
    }

    async fn allows(&self, question: &'static str) -> Result<bool> {
        if self.args.yes {
            return Ok(true);
        }
        let answer = tokio::task::spawn_blocking(|| prompt(question)).await.ok().flatten();
        answer.map(|answer| answer == "y" || answer == "yes").ok_or_else(|| {
            Error::paused("this step needs your yes, and the input has ended")
                .hint("run it in a terminal, or pass --yes")
        })
    }

    fn key_variables(&self) -> Vec<String> {
        let backends: serde_json::Map<_, _> = self.context.project.settings.section("backends");
        let named = backends.values().filter_map(|backend| backend["api_key_env"].as_str());
        // A NATS address may hold a password.
        named.chain(["XSARENA_NATS"]).map(String::from).collect()
    }

    fn say(&mut self, role: Speaker, content: String) {
        self.messages.push(ChatMessage { role, content });
    }
}

impl Report {
    fn print(&self, context: &Context) {
        if context.global.json {
            return terminal::json(self);
        }
        if self.steps == 0 {
            return;
        } else if self.done {
            terminal::out(&self.summary);
        }
        let cost = self.cost_usd.map(|cost| format!(", ${cost:.4}")).unwrap_or_default();
        let edited = Vec::from_iter(self.edited.iter().map(String::as_str)).join(", ");
        let edited = if edited.is_empty() { "nothing" } else { &edited };
        let steps = counted(self.steps as usize, "step");
        terminal::out(format!("{steps}, {} tokens{cost}; edited {edited}", self.tokens));
    }
}
