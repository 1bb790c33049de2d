//! `xsarena ops top`: what NATS carries, drawn as it comes. It opens no store and no HTTP.

use std::{
    collections::{BTreeMap, VecDeque},
    io::Write,
    time::{Duration, Instant},
};

use bytes::Bytes;
use clap::Args;
use console::Term;
use serde_json::json;
use tokio::{sync::watch, time::MissedTickBehavior};
use tokio_util::task::AbortOnDropHandle;
use xsarena_group::Roster;
use xsarena_project::{
    Result,
    jobs::{connect_briefly, explain},
    text::one_line,
};
use xsarena_protocol::{
    Advert, Client, Event, HEARTBEAT, JobReport, Link, LinkError, NodeId, NodeState, Role, subjects,
};

use crate::{
    context::Context,
    exit::Exit,
    terminal::{self, Signals, members, plural, summary},
};

const REDRAW: Duration = Duration::from_millis(500);
const SILENCE: Duration = HEARTBEAT.saturating_mul(5);
const JOBS_ASKED_FOR: usize = 200;
const EVENTS_KEPT: usize = 50;

const NODE_HEADER: &[&str] = &["NODE", "ROLE", "STATE", "BUSY", "OFFERS"];
const JOB_HEADER: &[&str] = &["JOB", "STATE", "DONE", "TOKENS", "COST", "TITLE"];
const EVENT_HEADER: &[&str] = &["TIME", "JOB", "EVENT", "WORKER", "DETAIL"];

#[derive(Args)]
pub(crate) struct Top {
    /// Print one view and exit, as --json also does
    #[arg(long)]
    once: bool,
}

#[derive(Default)]
struct View {
    nodes: BTreeMap<(Role, NodeId), (Advert, Instant)>,
    group: Roster,
    /// Active ones first.
    jobs: Vec<JobReport>,
    /// Newest first.
    events: VecDeque<Event>,
}

/// The terminal's other screen, without a cursor or line wrapping, until this is dropped.
struct Screen;

impl Top {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let link = connect_briefly(&context.project).await?;
        let refused = |error: LinkError| explain(error.into());
        let mut adverts = link.subscribe(subjects::ALL_NODES).await.map_err(refused)?;
        let mut events = link.subscribe(subjects::ALL_EVENTS).await.map_err(refused)?;
        let mut reports = link.subscribe(subjects::GROUP).await.map_err(refused)?;
        link.publish(subjects::ROLL_CALL, Bytes::new()).await.map_err(refused)?;
        let (listed, mut jobs) = watch::channel(Vec::new());
        let _lister = AbortOnDropHandle::new(tokio::spawn(list_jobs(link.clone(), listed)));

        let once = self.once || context.global.json;
        let screen = (!once && Term::stdout().is_term()).then(Screen::enter);
        let mut view = View::default();
        let mut signals = Signals::new();
        let mut shown = Vec::new();
        let mut redraws = tokio::time::interval_at((Instant::now() + REDRAW).into(), REDRAW);
        redraws.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut has_asked = false;
        loop {
            tokio::select! {
                () = signals.next() => return Ok(Exit::Done),
                denial = link.denied() => return Err(refused(denial)),
                Some(advert) = adverts.next() => view.hear(&advert.payload),
                Some(report) = reports.next() => view.group.hear(&report),
                Some(event) = events.next() => view.note(&event.payload),
                Ok(()) = jobs.changed() => (view.jobs, has_asked) = (jobs.borrow().clone(), true),
                _ = redraws.tick(), if has_asked => {
                    view.nodes.retain(|_, (_, heard)| heard.elapsed() < SILENCE);
                    if context.global.json {
                        let nodes: Vec<_> = view.adverts().collect();
                        let group = view.group.members();
                        terminal::json(&json!({ "nodes": nodes, "jobs": view.jobs, "group": group }));
                    } else {
                        let size = screen.as_ref().map(|_| Term::stdout().size());
                        let tables = view.tables(&link, size.map_or(60, |(rows, _)| rows.into()));
                        if screen.is_some() || tables != shown {
                            draw(&tables, screen.is_some());
                            shown = tables;
                        }
                    }
                    if once {
                        return Ok(Exit::Done);
                    }
                }
            }
        }
    }
}

/// Events carry no titles and no reasons to wait, so the coordinator is asked too, over NATS.
async fn list_jobs(link: Link, listed: watch::Sender<Vec<JobReport>>) {
    let client = Client::new(link, Duration::ZERO);
    loop {
        let answer = client.reports(JOBS_ASKED_FOR).await;
        listed.send_modify(|jobs| {
            if let Ok(newest) = answer {
                *jobs = newest;
                jobs.sort_by_key(|job| !job.state.is_active());
            }
        });
        tokio::time::sleep(HEARTBEAT).await;
    }
}

type Table = Vec<Vec<String>>;

impl View {
    fn hear(&mut self, payload: &[u8]) {
        let Ok(advert) = serde_json::from_slice::<Advert>(payload) else { return };
        let key = (advert.role, advert.id.clone());
        match advert.state {
            NodeState::Stopped => self.nodes.remove(&key),
            _ => self.nodes.insert(key, (advert, Instant::now())),
        };
    }

    fn note(&mut self, payload: &[u8]) {
        if let Ok(event) = serde_json::from_slice(payload) {
            self.events.push_front(event);
            self.events.truncate(EVENTS_KEPT);
        }
    }

    fn adverts(&self) -> impl Iterator<Item = &Advert> {
        self.nodes.values().map(|(advert, _)| advert)
    }

    /// A headline, three tables and any group, in at most `height` lines.
    fn tables(&self, link: &Link, height: usize) -> Vec<Table> {
        // The headline, three headers, and a blank line after each of the four.
        let group = Table::from_iter(self.group.members().iter().map(members::row));
        let mut room = height.saturating_sub(if group.is_empty() { 9 } else { 11 });
        let mut table = |header: &[&str], rows: Table, share: usize| {
            let header = header.iter().map(|&name| name.into()).collect();
            let taken = rows.len().min(room.div_ceil(share));
            room -= taken;
            [header].into_iter().chain(rows.into_iter().take(taken)).collect()
        };
        let mut tables = vec![vec![vec![self.headline(link)]]];
        if !group.is_empty() {
            tables.push(table(members::HEADER, group, 1));
        }
        tables.extend([
            table(NODE_HEADER, self.adverts().flat_map(node_rows).collect(), 2),
            table(JOB_HEADER, self.jobs.iter().map(job_row).collect(), 2),
            table(EVENT_HEADER, self.events.iter().map(event_row).collect(), 1),
        ]);
        tables
    }

    fn headline(&self, link: &Link) -> String {
        let of_role = |role| self.adverts().filter(move |node| node.role == role);
        let busy: u64 = of_role(Role::Worker).map(|node| u64::from(node.busy)).sum();
        let slots: u64 = of_role(Role::Worker).map(|node| u64::from(node.slots)).sum();
        let active = self.jobs.iter().filter(|job| job.state.is_active()).count();
        let state = if !link.status().borrow().up {
            "NATS cannot be reached".into()
        } else if self.group.trouble().is_some() {
            "the group has no leader".into()
        } else if of_role(Role::Coordinator).next().is_none() {
            "no coordinator is heard".into()
        } else {
            plural(active as u64, "active job")
        };
        let workers = plural(of_role(Role::Worker).count() as u64, "worker");
        let address = link.address().unwrap_or_default();
        format!("{address}: {state}, {workers}, {busy} of {slots} slots busy")
    }
}

fn node_rows(node: &Advert) -> Table {
    let offers: Vec<_> = node.offers.iter().map(|offer| offer.backend.as_str()).collect();
    let mut rows = vec![vec![
        node.id.to_string(),
        node.role.as_str().into(),
        summary::state(node.state),
        meter(node.busy, node.slots),
        offers.join(", "),
    ]];
    for tab in &node.tabs {
        let busy = meter(tab.slots.saturating_sub(tab.free), tab.slots);
        rows.push(vec![
            tab.id.clone(),
            "tab".into(),
            summary::state(tab.state),
            busy,
            tab.site.clone(),
        ]);
    }
    rows
}

fn job_row(job: &JobReport) -> Vec<String> {
    let reason = job.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    vec![
        job.id.to_string(),
        job.state.to_string(),
        meter(job.chunks_done, job.chunks_total),
        summary::count(job.tokens),
        summary::cost(job.cost_usd),
        format!("{}{reason}", console::truncate_str(&one_line(&job.title), 40, "…")),
    ]
}

fn event_row(event: &Event) -> Vec<String> {
    vec![
        event.ts.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%H:%M:%S").to_string(),
        event.job_id.to_string(),
        event.kind.as_str().into(),
        event.worker.as_ref().map(ToString::to_string).unwrap_or_default(),
        event.message.clone().unwrap_or_default(),
    ]
}

fn meter(part: u32, whole: u32) -> String {
    const CELLS: u64 = 10;
    if whole == 0 {
        return String::new();
    }
    let full = (u64::from(part.min(whole)) * CELLS).div_ceil(whole.into()) as usize;
    format!("{}{} {part}/{whole}", "█".repeat(full), "░".repeat(CELLS as usize - full))
}

fn draw(tables: &[Table], in_place: bool) {
    // A terminal that knows mode 2026 shows the frame only when it is whole.
    if in_place {
        steer("\x1b[?2026h\x1b[H\x1b[J");
    }
    for table in tables {
        terminal::table(table);
        terminal::out("");
    }
    if in_place {
        steer("\x1b[?2026l");
    }
}

impl Screen {
    fn enter() -> Self {
        steer("\x1b[?1049h\x1b[?25l\x1b[?7l");
        Self
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        steer("\x1b[?7h\x1b[?25h\x1b[?1049l");
    }
}

fn steer(codes: &str) {
    let mut out = std::io::stdout().lock();
    let _ = out.write_all(codes.as_bytes()).and_then(|()| out.flush());
}
