//! How much time and memory one document may take, and what is said of one that takes more.

use std::{
    os::unix::process::parent_id,
    process::{self, ExitStatus},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};
use serde::{Deserialize, Serialize};

use crate::{error::Error, settings::Settings};

/// Short enough that a reader which fills memory as fast as it can gets only megabytes further.
const CHECK_EVERY: Duration = Duration::from_millis(5);
/// The limit counts processor time, which a busy machine does not inflate. Work that hangs uses
/// none, so the clock ends it after this many times the limit.
const CLOCK_ALLOWANCE: u64 = 30;

// The child's exit codes, clear of those that Rust, clap and a shell use.
const OUT_OF_TIME: i32 = 80;
const OUT_OF_MEMORY: i32 = 81;
const ORPHANED: i32 = 82;
const STALLED: i32 = 83;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Limits {
    seconds: u64,
    megabytes: usize,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Activity {
    Reading,
    Publishing,
}

impl Limits {
    /// A sound one takes a millisecond.
    pub const OF_A_TEMPLATE: Self = Self { seconds: 5, megabytes: 400 };

    /// Runs `work`, and ends this process if it passes a limit or nobody waits for it any more.
    ///
    /// Memory is watched, not capped: under a cap a library may take a failed allocation for the
    /// end of its input, and not every system enforces one.
    pub fn enforce<T>(self, work: impl FnOnce() -> T) -> T {
        let (_working, ended) = mpsc::channel::<()>();
        let began = Instant::now();
        // One child may serve several documents.
        let used_before = processor_time();
        let parent = parent_id();
        thread::spawn(move || {
            while ended.recv_timeout(CHECK_EVERY) == Err(RecvTimeoutError::Timeout) {
                if parent_id() != parent {
                    process::exit(ORPHANED);
                }
                let resident = memory_stats::memory_stats().map_or(0, |now| now.physical_mem);
                if resident / 1_000_000 >= self.megabytes {
                    process::exit(OUT_OF_MEMORY);
                }
                if processor_time().saturating_sub(used_before).as_secs() >= self.seconds {
                    process::exit(OUT_OF_TIME);
                }
                if began.elapsed().as_secs() >= self.clock_seconds() {
                    process::exit(STALLED);
                }
            }
        });
        work()
    }

    fn clock_seconds(self) -> u64 {
        self.seconds.saturating_mul(CLOCK_ALLOWANCE)
    }
}

/// The time that all threads of this process have run.
fn processor_time() -> Duration {
    let usage = getrusage(UsageWho::RUSAGE_SELF).expect("a process may ask for its own usage");
    let time = usage.user_time() + usage.system_time();
    Duration::from_micros(time.num_microseconds().unsigned_abs())
}

impl Activity {
    pub fn limits(self, settings: &Settings) -> Limits {
        settings.section(self.section())
    }

    /// Why a child ended with no answer. The message follows the document's name.
    pub fn explain(self, limits: Limits, ending: ExitStatus) -> Error {
        let Limits { seconds, megabytes } = limits;
        let section = self.section();
        let way_round = match self {
            Self::Reading => "split the file, or export it as text",
            Self::Publishing => "split the book, or choose another format",
        };
        let (limit, setting) = match ending.code() {
            Some(OUT_OF_TIME) => (format!("{seconds} s of processor time"), "seconds"),
            Some(STALLED) => (format!("{} s by the clock", limits.clock_seconds()), "seconds"),
            Some(OUT_OF_MEMORY) => (format!("{megabytes} MB of memory"), "megabytes"),
            _ => {
                let cause = format!(
                    "the process that was {section} it ended with {ending}, so it is damaged or \
                     too large for this machine"
                );
                return Error::usage(cause).hint(way_round);
            }
        };
        Error::usage(format!("{section} it takes more than the limit of {limit}"))
            .hint(format!("{way_round}; the setting `{section}.{setting}` raises the limit"))
    }

    /// Its section of the settings.
    fn section(self) -> &'static str {
        match self {
            Self::Reading => "reading",
            Self::Publishing => "publishing",
        }
    }
}
