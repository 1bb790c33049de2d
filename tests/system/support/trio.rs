//! Three hosts, each with a coordinator of one group and a server of one NATS cluster.

use std::{fs, net::TcpListener, time::Duration};

use futures_util::StreamExt;
use jiff::Timestamp;
use serde_json::Value;
use tokio::{runtime::Runtime, time::Instant};
use xsarena_protocol::Event;

use super::{Nats, PATIENCE, Process, Project, Signal, wait_for};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Loss {
    Kill,
    Freeze,
    /// Killed, and started again on an empty disk.
    Erase,
}

pub struct Trio {
    pub members: Vec<Process>,
    pub servers: Vec<Nats>,
    /// With `XSARENA_NATS` naming every server. The data folders are `host0` to `host2`.
    pub project: Project,
}

impl Trio {
    /// With a NATS server for each host.
    pub fn start(project: Project) -> Self {
        let ports = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let routes = ports.map(|port| format!("nats://{}", port.local_addr().unwrap()));
        let server = |host: usize| {
            let (name, all) = (format!("host{host}"), routes.join(","));
            let cluster = ["--cluster", &routes[host], "--routes", &all, "--cluster_name", "trio"];
            Nats::start_with(&[&cluster[..], &["--name", &name]].concat())
        };
        Self::start_on((0..3).map(server).collect(), project)
    }

    /// Founds the group on whatever store is in `host0`.
    pub fn start_on(servers: Vec<Nats>, project: Project) -> Self {
        let mut trio = Self { members: Vec::new(), servers, project };
        let urls = trio.urls();
        trio.project.set("XSARENA_NATS", &urls);
        for (host, entrance) in ["found", "join", "join"].into_iter().enumerate() {
            trio.members.push(trio.start_member(host, &["--group", entrance]));
        }
        trio.leader_when_whole();
        trio
    }

    pub fn urls(&self) -> String {
        Vec::from_iter(self.servers.iter().map(|server| server.url.as_str())).join(",")
    }

    /// It is told of its own host's server, and learns of the others from that.
    pub fn spawn_member(&self, host: usize, flags: &[&str]) -> Process {
        let (data, url) = (format!("host{host}"), &self.servers[host % self.servers.len()].url);
        let serve = ["serve", "--nats", url, "--data", &data, "--http", "127.0.0.1:0"];
        self.project.start_program("xsarena-coord", &[&serve, flags].concat())
    }

    pub fn start_member(&self, host: usize, flags: &[&str]) -> Process {
        let member = self.spawn_member(host, flags);
        member.wait_for_stderr("the coordinator is ready");
        member
    }

    pub fn id(&self, host: usize) -> String {
        let log = self.members[host].stderr();
        log.split_once("member=").unwrap().1.split_whitespace().next().unwrap().into()
    }

    /// What `ops group ls` gives, or nothing if it fails.
    pub fn listed(&self) -> Vec<Value> {
        let listed = self.project.run(&["ops", "group", "ls", "--json"]);
        serde_json::from_str(&listed.stdout).unwrap_or_default()
    }

    #[track_caller]
    pub fn leader(&self) -> usize {
        wait_for("a leader", || {
            let leader = self.listed().into_iter().find(|member| member["leader"] == true)?;
            (0..3).find(|&host| leader["id"] == self.id(host))
        })
    }

    /// Waits until the three hosts are the only members, and each votes and keeps up.
    #[track_caller]
    pub fn leader_when_whole(&self) -> usize {
        wait_for("a whole group", || {
            let listed = self.listed();
            let own = |host| listed.iter().find(|member| member["id"] == self.id(host));
            let is_sound = |it: &Value| {
                it["voter"] == true
                    && it["heard"] == true
                    && it["lag"].as_u64().is_some_and(|lag| lag < 5)
            };
            let is_whole = listed.len() == 3 && (0..3).all(|host| own(host).is_some_and(is_sound));
            (0..3).find(|&host| is_whole && own(host).unwrap()["leader"] == true)
        })
    }

    /// Strikes the leader's host, and mends it once a section has been accepted without it. Gives
    /// the time until then.
    pub fn fail_over(&mut self, loss: Loss, with_nats: bool) -> Duration {
        let (host, runtime) = (self.leader_when_whole(), Runtime::new().unwrap());
        let mut accepted = runtime.block_on(async {
            let watcher = async_nats::connect(&self.servers[(host + 1) % 3].url).await.unwrap();
            let mut accepted = watcher.subscribe("xsarena.events.*.chunk_done").await.unwrap();
            let first = tokio::time::timeout(PATIENCE, accepted.next()).await;
            first.expect("no section was accepted before the fault");
            accepted
        });
        let signal = if loss == Loss::Freeze { Signal::SIGSTOP } else { Signal::SIGKILL };
        let began = Instant::now();
        self.members[host].signal(signal);
        if with_nats {
            self.servers[host].process.signal(signal);
        }
        // The signal takes a moment, in which the old leader may accept one more.
        let struck_at = Timestamp::now() + Duration::from_millis(50);
        let next = async {
            while let Some(message) = accepted.next().await {
                if serde_json::from_slice::<Event>(&message.payload).unwrap().ts > struck_at {
                    break;
                }
            }
        };
        let next = runtime.block_on(async { tokio::time::timeout(PATIENCE, next).await });
        next.unwrap_or_else(|_| panic!("no section was accepted after {loss:?}"));
        let gap = began.elapsed();
        runtime.block_on(async { drop(accepted) });
        self.mend(host, loss, with_nats);
        gap
    }

    fn mend(&mut self, host: usize, loss: Loss, with_nats: bool) {
        match loss {
            _ if !with_nats => {}
            Loss::Kill => self.servers[host].restart(),
            Loss::Freeze => self.servers[host].process.signal(Signal::SIGCONT),
            Loss::Erase => self.servers[host].restart_empty(),
        }
        if loss == Loss::Freeze {
            return self.members[host].signal(Signal::SIGCONT);
        }
        self.members[host].kill();
        let mut flags: &[&str] = &[];
        if loss == Loss::Erase {
            fs::remove_dir_all(self.project.path(&format!("host{host}"))).unwrap();
            flags = &["--group", "join"];
        }
        self.members[host] = self.start_member(host, flags);
    }
}
