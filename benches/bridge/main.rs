//! 200 tabs stream at once through one `xsarena-bridge` to 200 clients of its API.
//!
//! Each piece carries the time at which its tab sent it, so a delay covers both sockets as well as
//! the node. Every reply is checked to be whole and in order.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use futures_util::{SinkExt, StreamExt, future::join_all};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};
use tokio_tungstenite::tungstenite::{
    Message, client::IntoClientRequest, protocol::WebSocketConfig,
};

const TABS: u32 = 200;
const PIECES: u32 = 400;
/// 40 tokens a second, as from a hosted model.
const PACE: Duration = Duration::from_millis(25);

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let folder = tempfile::tempdir().unwrap();
    let (node, address) = start_node(folder.path()).await;
    let epoch = Instant::now();
    let tabs = join_all((0..TABS).map(|n| connect_tab(&address, n, epoch))).await;
    tabs.into_iter().for_each(|tab| drop(tokio::spawn(tab)));

    xsarena_protocol::install_tls_provider();
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let clients = (0..TABS).map(|_| tokio::spawn(read_reply(http.clone(), address.clone(), epoch)));
    let mut delays: Vec<_> = join_all(clients).await.into_iter().flat_map(Result::unwrap).collect();
    delays.sort();

    let millis = |share: f64| delays[(delays.len() as f64 * share) as usize].as_secs_f64() * 1e3;
    println!("{TABS} tabs, {} pieces, one every {PACE:?} from each tab", delays.len());
    println!(
        "delay of a piece: median {:.2} ms, 99th percentile {:.2} ms",
        millis(0.5),
        millis(0.99)
    );
    println!("peak memory of the node: {}", peak_memory(&node).unwrap_or("unknown".into()));
}

async fn start_node(folder: &std::path::Path) -> (Child, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xsarena-bridge"));
    command.args(["--listen", "127.0.0.1:0"]).current_dir(folder).env_clear();
    let mut node = command.stderr(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let mut log = BufReader::new(node.stderr.take().unwrap()).lines();
    let address = loop {
        let line = log.next_line().await.unwrap().expect("the node starts");
        if let Some((_, url)) = line.split_once("http://") {
            break url.split('/').next().unwrap().to_owned();
        }
    };
    tokio::spawn(async move { while let Ok(Some(_)) = log.next_line().await {} });
    (node, address)
}

/// Returns, once the node has seated the tab, the task that answers its one request.
async fn connect_tab(
    address: &str,
    number: u32,
    epoch: Instant,
) -> impl Future<Output = ()> + use<> {
    let mut request = format!("ws://{address}/ws?hello").into_client_request().unwrap();
    request.headers_mut().insert("origin", "https://lmarena.ai".parse().unwrap());
    let config = WebSocketConfig::default().read_buffer_size(4_096);
    let (mut socket, _) =
        tokio_tungstenite::connect_async_with_config(request, Some(config), true).await.unwrap();
    let session = json!({ "session_id": "s", "message_id": "m" });
    let hello = json!({ "version": 1, "adapter": "lmarena", "slots": 1, "page": "visited", "session": session });
    socket.send(Message::text(hello.to_string())).await.unwrap();
    socket.next().await;
    async move {
        let (mut sink, mut frames) = socket.split();
        let id = loop {
            let frame = frames.next().await.unwrap().unwrap().into_data();
            if let Some(id) =
                serde_json::from_slice::<Value>(&frame).unwrap_or_default().get("request_id")
            {
                break id.clone();
            }
        };
        // Reading answers the node's pings.
        tokio::spawn(frames.for_each(async |_| ()));
        let mut send = async |data: String| {
            let frame = json!({ "request_id": id, "data": data });
            sink.send(Message::text(frame.to_string())).await.unwrap();
        };
        let mut pace =
            tokio::time::interval_at((Instant::now() + PACE * number / TABS).into(), PACE);
        for piece in 0..PIECES {
            pace.tick().await;
            send(format!("a0:\"{piece}@{} \"\n", epoch.elapsed().as_micros())).await;
        }
        send("ad:{\"finishReason\":\"stop\"}\n".into()).await;
    }
}

async fn read_reply(http: reqwest::Client, address: String, epoch: Instant) -> Vec<Duration> {
    let body = json!({ "stream": true, "messages": [{ "role": "user", "content": "Write." }] });
    let request = http.post(format!("http://{address}/v1/chat/completions")).json(&body);
    let mut response = request.send().await.unwrap().error_for_status().unwrap();
    let (mut delays, mut unread) = (Vec::new(), String::new());
    while let Some(chunk) = response.chunk().await.unwrap() {
        let arrived = epoch.elapsed();
        unread.push_str(str::from_utf8(&chunk).unwrap());
        while let Some((event, rest)) = unread.split_once("\n\n") {
            let event: Value = serde_json::from_str(&event["data: ".len()..]).unwrap_or_default();
            let text = event["choices"][0]["delta"]["content"].as_str().unwrap_or_default();
            for (piece, sent) in text.split(' ').filter_map(|word| word.split_once('@')) {
                assert_eq!(piece.parse(), Ok(delays.len()), "a piece is missing or out of order");
                delays.push(arrived - Duration::from_micros(sent.parse().unwrap()));
            }
            unread = rest.into();
        }
    }
    assert_eq!(delays.len(), PIECES as usize, "a reply is incomplete");
    delays
}

fn peak_memory(node: &Child) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", node.id()?)).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: f64 = line.split_whitespace().next()?.parse().ok()?;
    Some(format!("{:.0} MB", kibibytes * 1.024e-3))
}
