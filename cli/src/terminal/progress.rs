//! Progress on stderr: a bar on a terminal, and plain lines elsewhere.

use std::{
    io::IsTerminal,
    time::{Duration, Instant},
};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use xsarena_project::{jobs::Watcher, text::one_line};
use xsarena_prose::markdown::Attributes;
use xsarena_protocol::{Event, EventKind, JobReport, Tier};

use super::{
    print,
    summary::{cost, duration, plural},
};

const LEAVING_IS_SAFE: &str =
    "A batch may take a day. You can stop with Ctrl-C: the same command collects it later.";

pub(crate) struct Progress {
    style: Style,
    /// With several jobs, each line names its own.
    several: bool,
}

enum Style {
    Lines,
    Bars(MultiProgress),
}

/// One job's progress.
pub(crate) struct View<'a> {
    progress: &'a Progress,
    bar: Option<ProgressBar>,
    prefix: String,
    /// When, and at how many chunks, the pace is measured from.
    pace_from: (Instant, u32),
    totals: String,
    waiting: Option<String>,
    /// Lines that `flush` prints in one write.
    unsaid: Vec<String>,
}

impl Progress {
    pub fn new(several: bool) -> Self {
        let bars = std::io::stderr().is_terminal()
            && !std::env::var("TERM").is_ok_and(|name| name == "dumb");
        Self { style: if bars { Style::Bars(MultiProgress::new()) } else { Style::Lines }, several }
    }

    pub fn view(&self, status: &JobReport) -> View<'_> {
        let prefix = if self.several { format!("{} ", status.id) } else { String::new() };
        let pace_from = (Instant::now(), status.chunks_done);
        let mut view = View {
            progress: self,
            bar: None,
            prefix,
            pace_from,
            totals: String::new(),
            waiting: None,
            unsaid: Vec::new(),
        };
        if !status.state.is_active() {
            return view;
        }
        self.line(format!("Job {}: {}", status.id, heading(&status.title)));
        if status.staging.tier == Tier::Batch && !self.several {
            self.line(LEAVING_IS_SAFE.into());
        }
        if let Style::Bars(bars) = &self.style {
            let style = ProgressStyle::with_template(
                "{spinner:.green} {prefix}{bar:24.cyan/blue} {pos}/{len} {wide_msg}",
            );
            let bar = ProgressBar::new(status.chunks_total.into())
                .with_position(status.chunks_done.into());
            let bar = bars
                .add(bar.with_style(style.expect("the template is valid").progress_chars("━╸─")));
            bar.set_prefix(view.prefix.clone());
            bar.enable_steady_tick(Duration::from_millis(120));
            view.bar = Some(bar);
        }
        view
    }

    /// Prints without disturbing the bars.
    pub fn aside(&self, print: impl FnOnce()) {
        match &self.style {
            Style::Bars(bars) => bars.suspend(print),
            Style::Lines => print(),
        }
    }

    pub fn clear(&self) {
        if let Style::Bars(bars) = &self.style {
            let _ = bars.clear();
        }
    }

    fn line(&self, line: String) {
        self.aside(|| print::note(line));
    }
}

impl Watcher for View<'_> {
    fn event(&mut self, event: &Event) {
        let (done, total) = (event.chunks_done, event.chunks_total);
        let message = one_line(event.message.as_deref().unwrap_or_default());
        let mut totals = Vec::new();
        if event.words > 0 {
            totals.push(plural(event.words, "word"));
        }
        if event.cost_usd.is_some_and(|dollars| dollars > 0.0) {
            totals.push(cost(event.cost_usd));
        }
        match event.kind {
            EventKind::ChunkDone if self.bar.is_none() => {
                let mut line = format!("[{done}/{total}] {}", heading(&message));
                if !totals.is_empty() {
                    line += &format!(" ({} so far)", totals.join(", "));
                }
                self.say(line)
            }
            // Planning says nothing of how fast the writing goes.
            EventKind::CallDone if done == 0 && event.words == 0 => {
                self.pace_from.0 = Instant::now()
            }
            EventKind::Retry => self.say(format!("trying again: {message}")),
            EventKind::Waiting => self.waiting(Some(&format!("waiting: {message}"))),
            _ => {}
        }
        let Some(bar) = &self.bar else { return };
        let (since, at) = self.pace_from;
        if event.kind == EventKind::ChunkDone && done > at {
            let left = since
                .elapsed()
                .mul_f64(f64::from(total.saturating_sub(done)) / f64::from(done - at));
            totals.push(format!("about {} left", duration(left)));
            self.totals = format!("sections · {}", totals.join(" · "));
            self.waiting = None;
        }
        bar.set_length(total.into());
        bar.set_position(done.into());
        self.draw();
    }

    fn waiting(&mut self, reason: Option<&str>) {
        let reason = reason.map(one_line);
        // A countdown is one piece of news, not one a second.
        let words = |text: &Option<String>| {
            text.as_ref().map(|text| text.replace(|c: char| c.is_ascii_digit(), ""))
        };
        let news = words(&reason) != words(&self.waiting);
        self.waiting = reason;
        match &self.waiting {
            Some(reason) if news && self.bar.is_none() => self.say(reason.clone()),
            _ => self.draw(),
        }
    }

    fn has_news(&self) -> bool {
        !self.unsaid.is_empty()
    }

    fn flush(&mut self) {
        if self.has_news() {
            self.progress.line(std::mem::take(&mut self.unsaid).join("\n"));
        }
    }
}

impl View<'_> {
    fn draw(&self) {
        if let Some(bar) = &self.bar {
            let totals = if self.totals.is_empty() { "sections" } else { &self.totals };
            bar.set_message(self.waiting.clone().unwrap_or_else(|| totals.into()));
        }
    }

    fn say(&mut self, line: String) {
        self.unsaid.push(format!("{}{line}", self.prefix));
    }
}

impl Drop for View<'_> {
    fn drop(&mut self) {
        self.flush();
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

/// A manuscript's heading as its reader knows it, without any `{#id}`.
fn heading(title: &str) -> String {
    one_line(Attributes::split_off(title).0)
}
