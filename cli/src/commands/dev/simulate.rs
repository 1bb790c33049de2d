//! `xsarena dev simulate`: the real engine and prompts, on `null` and a throw-away store.

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use clap::Args;
use jiff::SignedDuration;
use serde::Serialize;
use xsarena_project::{
    Commission, Error, Result, files,
    jobs::{Finished, simulate},
    publishing,
};
use xsarena_protocol::{BackendKind, Flag};
use xsarena_worker::{BackendConfig, Simulation};

use crate::{context::Context, exit::Exit, flags::BookArgs, terminal};

/// What a hosted provider gets when `--slots` is not given.
const USUAL_SLOTS: u32 = 8;
const LONGEST_LATENCY: Duration = Duration::from_secs(3600);

#[derive(Args)]
pub(crate) struct Simulate {
    /// What the book is about
    subject: String,
    /// How long each call takes, such as 2s, or a range such as 500ms-3s
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = latency)]
    latency: RangeInclusive<Duration>,
    /// The share of calls that fail and are tried again, such as 0.1 or 10%
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = share)]
    failure_rate: f64,
    /// Replies for the first sections: one to a line, or divided by lines of ---
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Estimate the cost at these USD per million prompt and reply tokens, such as 3/15
    #[arg(long, value_name = "IN/OUT", value_parser = prices)]
    prices: Option<[f64; 2]>,
    #[command(flatten)]
    book: BookArgs,
    /// Replace the file named by --out; without --out the text is thrown away
    #[arg(long, requires = "out")]
    overwrite: bool,
}

#[derive(Serialize)]
struct Report {
    seconds: f64,
    slots: u32,
    sections: u32,
    words: u64,
    calls: u64,
    retries: u64,
    prompt_tokens: u64,
    completion_tokens: u64,
    tokens: u64,
    cost_usd: Option<f64>,
    flags: Vec<Flag>,
}

impl Simulate {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let replies = self.script.as_deref().map(script).transpose()?.unwrap_or_default();
        let (_, work) =
            self.book.options().work(&context.project, Commission::about(&self.subject))?;
        let out = self.book.plan.out.as_deref();
        if let Some(out) = out {
            publishing::check_output(&context.project, out, self.overwrite)?;
        }
        let slots = context.project.slots().unwrap_or(USUAL_SLOTS);
        let backend = BackendConfig {
            slots: Some(slots),
            simulation: Simulation {
                latency: self.latency,
                failure_rate: self.failure_rate,
                replies,
            },
            ..BackendConfig::new("null", BackendKind::Null)
        };

        let sources = work.sources.clone();
        let start = Instant::now();
        let Finished { status, output, .. } = simulate(backend, work).await?;
        let seconds = start.elapsed().as_secs_f64();
        if let Some(out) = out {
            publishing::write_output(&context.project, out, output, &sources, self.overwrite)
                .await?;
        }
        let cost = |[prompt, reply]: [f64; 2]| {
            (status.prompt_tokens as f64 * prompt + status.completion_tokens as f64 * reply) / 1e6
        };
        let report = Report {
            seconds,
            slots,
            sections: status.chunks_done,
            words: status.words,
            calls: status.calls,
            retries: status.retries,
            prompt_tokens: status.prompt_tokens,
            completion_tokens: status.completion_tokens,
            tokens: status.tokens,
            cost_usd: self.prices.map(cost),
            flags: status.status.flags,
        };
        report.print(context);
        Ok(Exit::Done)
    }
}

impl Report {
    fn print(&self, context: &Context) {
        if context.global.json {
            return terminal::json(self);
        }
        let Self { seconds, slots, sections, words, calls, retries, tokens, .. } = self;
        let Self { prompt_tokens, completion_tokens, .. } = self;
        terminal::out(format!("Time    {seconds:.2} s with --slots {slots}"));
        terminal::out(format!("Book    {words} words; sections: {sections}"));
        terminal::out(format!("Calls   {calls}; retries: {retries}"));
        terminal::out(format!(
            "Tokens  about {tokens}: {prompt_tokens} in, {completion_tokens} out"
        ));
        if let Some(cost) = self.cost_usd {
            terminal::out(format!("Cost    about ${cost:.4}"));
        }
    }
}

fn script(path: &Path) -> Result<Vec<String>> {
    let text = files::read_text(path)?;
    let lines: Vec<_> = text.lines().map(str::trim_end).collect();
    let is_divider = |line: &&str| line.trim() == "---";
    let mut replies: Vec<String> = if lines.iter().any(is_divider) {
        lines.split(is_divider).map(|reply| reply.join("\n").trim().into()).collect()
    } else {
        lines.iter().map(|line| line.trim().into()).collect()
    };
    replies.retain(|reply| !reply.is_empty());
    if replies.is_empty() {
        return Err(Error::usage(format!("{} holds no replies", path.display()))
            .hint("write one to a line, or divide them with lines of ---"));
    }
    Ok(replies)
}

fn latency(text: &str) -> Result<RangeInclusive<Duration>, &'static str> {
    let time = |text: &str| Duration::try_from(text.trim().parse::<SignedDuration>().ok()?).ok();
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    match (time(least), time(most)) {
        (Some(least), Some(most)) if least <= most && most <= LONGEST_LATENCY => Ok(least..=most),
        _ => Err("write a time of up to an hour with its unit, as in 2s, 800ms or 1s-3s"),
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let share = number.trim().parse().map(|number: f64| number / whole).ok();
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("write it as 0.1 or 10%")
}

fn prices(text: &str) -> Result<[f64; 2], &'static str> {
    let price = |text: &str| text.trim().parse().ok().filter(|price| (0.0..1e9).contains(price));
    let both =
        text.split_once('/').and_then(|(prompt, reply)| Some([price(prompt)?, price(reply)?]));
    both.ok_or("write two prices, as in 3/15 or 0.1/0.4")
}
