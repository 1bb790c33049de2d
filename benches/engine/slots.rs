//! How well slots are used, what an open one costs, and how soon a lost one's work goes on.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use axum::{
    Router,
    response::sse::{Event, Sse},
    routing::post,
};
use futures_util::{StreamExt, stream};
use serde_json::json;
use tokio::sync::Barrier;
use xsarena_protocol::EventKind;

use crate::{
    cluster::{Cluster, SECTIONS},
    median, peak_megabytes,
    support::{Link, Model, Signal, Site, outline, prose, undisturbed_book, wait_until},
    verify,
};

pub fn busy() {
    const SLOTS: usize = 400;
    for workers in [1, 4, 16] {
        let mut cluster =
            Cluster::start("backends: {slow: {kind: 'null', latency_ms: [500, 5000]}}");
        for _ in 0..workers {
            cluster.add_worker(&["--backend", "slow", "--slots", &(SLOTS / workers).to_string()]);
        }
        let jobs = cluster.submit_many("outline.md", 100);
        let from = jiff::Timestamp::now().as_duration().as_secs_f64();
        wait_until("the books", || cluster.active_jobs() == 0);

        let (mut calls, mut chapter_ends) = (Vec::new(), Vec::new());
        for job in &jobs {
            cluster.verify_job(job, SECTIONS);
            let events = cluster.runtime.block_on(cluster.client.events(job.as_str(), 0)).unwrap();
            for event in events.into_iter().filter(|event| event.kind == EventKind::ChunkDone) {
                let end = event.ts.as_duration().as_secs_f64();
                calls.push((end - f64::from(event.duration_ms.unwrap()) / 1e3, end));
                chapter_ends.extend((event.chunk_idx.unwrap() % 5 == 0).then_some(end));
            }
        }
        // There is ready work for every slot until fewer chapters than slots are left.
        chapter_ends.sort_by(f64::total_cmp);
        let until = chapter_ends[chapter_ends.len() - SLOTS];
        let busy: f64 =
            calls.iter().map(|(start, end)| (end.min(until) - start.max(from)).max(0.0)).sum();
        println!(
            "  {SLOTS} slots on {workers} workers: {:.1}% busy",
            100.0 * busy / (SLOTS as f64 * (until - from))
        );
    }
}

pub fn streams() {
    const STREAMS: usize = 1_000;
    let (all_open, served) = (Arc::new(Barrier::new(STREAMS)), Arc::new(AtomicUsize::new(0)));
    // Every stream sends its text in small pieces, and none ends until all have.
    let complete = move |_prompt: String| async move {
        let text = prose(&served.fetch_add(1, Ordering::Relaxed).to_string(), 6_200);
        let chunk = |text: &str, finish| {
            Event::default().data(
                json!({ "choices": [{ "delta": { "content": text }, "finish_reason": finish }] })
                    .to_string(),
            )
        };
        let pieces: Vec<_> = text
            .as_bytes()
            .chunks(100)
            .map(|piece| chunk(str::from_utf8(piece).unwrap(), None))
            .collect();
        let paced = stream::iter(pieces).then(async |piece| {
            tokio::time::sleep(Duration::from_millis(50)).await;
            piece
        });
        let end = stream::once(async move {
            all_open.wait().await;
            chunk("", Some("stop"))
        });
        Sse::new(paced.chain(end).map(Ok::<_, Infallible>))
    };
    let mut cluster = Cluster::start("");
    let listener = cluster.runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    cluster.runtime.spawn(
        axum::serve(listener, Router::new().route("/v1/chat/completions", post(complete)))
            .into_future(),
    );
    cluster.add_worker(&[
        "--backend",
        "openai",
        "--base-url",
        &url,
        "--model",
        "m",
        "--slots",
        &STREAMS.to_string(),
    ]);
    cluster.project.write("outline.md", outline(STREAMS, 1));
    cluster
        .project
        .run(&["run", "book", "Streams", "--outline", "outline.md", "-o", "book.md"])
        .ok();
    verify(&cluster.project.read("book.md"), STREAMS, 6_000);
    println!(
        "  one worker with {STREAMS} open streams: {:.0} MB",
        peak_megabytes(&cluster.workers[0])
    );
}

pub fn recovery() {
    for (signal, fate) in [(Signal::SIGKILL, "killed"), (Signal::SIGSTOP, "frozen")] {
        let seconds = median(3, || {
            let model = Model::obliging();
            model.allow(3);
            let site = Site::start(Link::Nats, &model.flags());
            let client = site.write(&[]);
            model.wait_for_calls(6);
            let _other = site.project.start_worker(&site.url(), &[]);
            let began = Instant::now();
            site.services[1].signal(signal);
            model.wait_for_calls(9);
            model.allow_all();
            client.wait().ok();
            assert!(site.book() == undisturbed_book());
            (model.calls()[8].arrived - began).as_secs_f64()
        });
        println!("  a {fate} worker's calls run again after {seconds:.2} s");
    }
}
