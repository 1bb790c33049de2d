//! What the tests set up: a project folder, real processes, a real NATS and a scripted model.

mod load;
mod model;
mod nats;
mod process;
mod project;
pub mod providers;
mod site;
mod tab;
mod trio;

use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Runtime};

pub use self::{
    load::Load,
    model::{Answer, Call, Model, prose},
    nats::Nats,
    process::{Output, Process, Signal},
    project::{Project, outline},
    site::{Link, Site, undisturbed_book},
    tab::{Tab, bridge_port},
    trio::{Loss, Trio},
};

/// Long enough for a debug build on a busy machine. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Waits until `probe` gives a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(
            (began.elapsed() / 10).clamp(Duration::from_millis(5), Duration::from_millis(200)),
        );
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// The arguments of a command in which none has a space.
pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// It uses none of the developer's proxies, and follows no redirect.
pub fn http() -> reqwest::Client {
    xsarena_protocol::install_tls_provider();
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]);
    client.redirect(reqwest::redirect::Policy::none()).build().unwrap()
}

/// Its one thread serves while the test blocks.
pub fn runtime() -> Runtime {
    Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
}
