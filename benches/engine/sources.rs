//! A book written from a shelf of sources, over NATS.

use std::time::Instant;

use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{
    cluster::{Cluster, NULL_WORKER, SECTIONS},
    peak_megabytes, verify,
};

const FILES: usize = 50;
const FILE_BYTES: usize = 1_000_000;
const VOCABULARY: f64 = 200_000.0;

pub fn sources() {
    let mut cluster = Cluster::start("");
    cluster.add_worker(NULL_WORKER);
    let mut rng = StdRng::seed_from_u64(1);
    for file in 0..FILES {
        cluster.project.write(&format!("shelf/{file}.txt"), text(&mut rng));
    }
    let began = Instant::now();
    let args = ["run", "book", "Shelf", "--outline", "outline.md", "--source", "shelf"];
    let mut command = cluster.project.command("xsarena", &args);
    let ended = command.args(["--backend", "null", "-o", "book.md"]).output().unwrap();
    let seconds = began.elapsed().as_secs_f64();
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    verify(&cluster.project.read("book.md"), SECTIONS, 6_000);
    println!(
        "  {SECTIONS} sections from {} MB of sources in {seconds:.1} s, with the coordinator at {:.0} MB",
        FILES * FILE_BYTES / 1_000_000,
        peak_megabytes(&cluster.coordinator)
    );
}

/// Words as unevenly common as in a real language, since that sets the size of an index.
fn text(rng: &mut StdRng) -> String {
    let mut text = String::new();
    while text.len() < FILE_BYTES {
        for _ in 0..100 {
            let mut rank = VOCABULARY.powf(rng.random()) as usize;
            while rank > 0 {
                text.extend([b"bdfgklmnprstv"[rank % 13], b"aeiou"[rank / 13 % 5]].map(char::from));
                rank /= 65;
            }
            text.push(' ');
        }
        text += "ends.\n\n";
    }
    text
}
