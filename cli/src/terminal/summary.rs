//! What is said of a job when it stops, and how its figures are written.

use std::{path::Path, time::Duration};

use xsarena_project::{
    converter::Format,
    jobs::has_pieces,
    text::{one_line, shell_word},
};
use xsarena_protocol::{BatchStatus, JobReport, JobState, JobStatus};

use super::print;

/// A job's status holds no more.
const FLAGS_KEPT: usize = 100;

pub(crate) fn report(status: &JobReport, out: Option<&Path>, took: Duration, json: bool) {
    warn(status, out);
    let head =
        out.map_or(format!("Job {} is done", status.id), |out| format!("Wrote {}", out.display()));
    // An outline or a deck is not prose, and has no words counted.
    let size = if status.words > 0 { format!("\n  {}", size(status)) } else { String::new() };
    let saved = savings(status).map(|saved| format!("\n  Saved {saved}")).unwrap_or_default();
    let text = format!("{head}{size}\n  {}, in {}{saved}", spending(status), duration(took));
    if json {
        print::note(text)
    } else {
        print::out(text)
    }
    if out.is_none() {
        print::hint(format!("`xsarena ops jobs export {} -o FILE` writes its text", status.id));
    }
}

/// Lists the flags, each with the command that redoes it. `out` is where the job's text is.
pub(crate) fn warn(status: &JobStatus, out: Option<&Path>) {
    let id = &status.id;
    let unit = if status.kind == "book" { "section" } else { "piece" };
    let file = out.filter(|out| Format::of(out).is_none()).map(shell_word);
    let can_redo = status.state == JobState::Done && has_pieces(status);
    let mut flags: Vec<_> = status.flags.iter().collect();
    flags.sort_by_key(|flag| flag.chunk_idx.unwrap_or(u32::MAX));
    let mut flagged = 0;
    for of_piece in flags.chunk_by(|one, other| one.chunk_idx == other.chunk_idx) {
        let piece = of_piece[0].chunk_idx;
        flagged += usize::from(piece.is_some());
        let place = piece.map(|piece| format!("{unit} {piece}: ")).unwrap_or_default();
        for flag in of_piece {
            print::warn(format!("{place}{}", one_line(&flag.message)));
        }
        if let (Some(piece), Some(file), true) = (piece, &file, can_redo) {
            print::hint(format!("`xsarena ops jobs redo {id} {file} --piece {piece}` redoes it"));
        }
    }
    match file {
        _ if flagged == 0 || status.state != JobState::Done => {}
        _ if !can_redo => print::hint(format!("`xsarena ops jobs fork {id}` does the job again")),
        None => print::hint(format!(
            "`xsarena ops jobs redo {id}` redoes what is flagged, and prints the text"
        )),
        Some(file) if flagged > 1 => {
            print::hint(format!("`xsarena ops jobs redo {id} {file}` redoes every flagged {unit}"))
        }
        Some(_) => {}
    }
    if flags.len() >= FLAGS_KEPT {
        print::hint(format!("`xsarena ops jobs log {id}` has any further warnings"));
    }
    if status.simulated {
        print::note("The text is simulated by the null backend: no model wrote it.");
    }
}

pub(crate) fn size(status: &JobStatus) -> String {
    let sections = plural(status.chunks_done.into(), "section");
    let target = status.words_target.filter(|&target| target > 0).map(|target| {
        format!(
            " ({:.0}% of the {} asked for)",
            100.0 * status.words as f64 / target as f64,
            count(target)
        )
    });
    format!("{sections}, {}{}", plural(status.words, "word"), target.unwrap_or_default())
}

pub(crate) fn spending(status: &JobStatus) -> String {
    let again =
        if status.retries > 0 { format!(" ({} repeated)", status.retries) } else { String::new() };
    format!(
        "{}{again}, {}, cost {}",
        plural(status.calls, "call"),
        plural(status.tokens, "token"),
        cost(status.cost_usd)
    )
}

/// What the cache and the tier have saved, if anything.
pub(crate) fn savings(job: &JobReport) -> Option<String> {
    let money = job.saved_usd.zip(job.cost_usd).filter(|(saved, _)| *saved > 0.0);
    let money = money.map(|(saved, spent)| {
        format!("{} ({:.0}% of the list price)", cost(Some(saved)), 100.0 * saved / (saved + spent))
    });
    let tokens =
        format!("{} of {}", count(job.cached_tokens), plural(job.prompt_tokens, "prompt token"));
    match (money, job.cached_tokens) {
        (money, 0) => money,
        (Some(money), _) => Some(format!("{money}, with {tokens} cached")),
        (None, _) => Some(format!("reading {tokens}, which were cached")),
    }
}

pub(crate) fn batch(batch: &BatchStatus) -> String {
    let age = jiff::Timestamp::now().duration_since(batch.sent_at).unsigned_abs();
    let mut text = format!(
        "{} at {}, with {}, sent {} ago",
        batch.id.as_deref().unwrap_or("one that is not yet confirmed"),
        batch.backend,
        plural(batch.calls.into(), "call"),
        duration(age)
    );
    if batch.finished > 0 {
        text += &format!("; {} done", batch.finished);
    }
    if batch.cancelling {
        text += "; being cancelled";
    }
    if let Some(trouble) = &batch.trouble {
        text += &format!("; {trouble}");
    }
    text
}

/// The state of a node or a tab.
pub(crate) fn state(state: impl serde::Serialize) -> String {
    serde_json::json!(state).as_str().unwrap_or_default().replace('_', " ")
}

pub(crate) fn cost(dollars: Option<f64>) -> String {
    match dollars {
        None => "unknown".into(),
        Some(dollars) if dollars > 0.0 && dollars < 1.0 => format!("${dollars:.4}"),
        Some(dollars) => format!("${dollars:.2}"),
    }
}

/// With commas between thousands.
pub(crate) fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

pub(crate) fn plural(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub(crate) fn duration(time: Duration) -> String {
    match time.as_secs() {
        0..10 => format!("{:.1} s", time.as_secs_f64()),
        seconds @ 10..120 => format!("{seconds} s"),
        seconds @ 120..7_200 => format!("{} min", seconds / 60),
        seconds @ 7_200..172_800 => format!("{} h", seconds / 3_600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// `1 file` or `2 files`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    plural(count as u64, noun)
}
