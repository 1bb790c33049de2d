//! `xsarena-coord`.

use std::{
    io::IsTerminal,
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use clap::{Parser, Subcommand, ValueEnum};
use xsarena_coordinator::{
    Coordinator, CoordinatorConfig, Endpoint, Entrance, HttpConfig, Member, StartError, Store,
};
use xsarena_project::{
    Error, Result,
    converter::confine_templates,
    jobs::{check_is_lone, connect, member_error, open_store, start_error, store_error},
    studio::{Press, ProjectResolver},
};
use xsarena_protocol::{Link, LinkError, NodeId, Role};

use super::{denial::denial_or, submit::Submit};
use crate::{
    context::Context,
    exit::Exit,
    flags::{Global, ServiceToken},
    terminal::{self, Signals, start_logs},
};

pub(crate) const DEFAULT_HTTP: &str = "127.0.0.1:5100";

/// Schedules the jobs of an XSArena cluster, and keeps their store.
#[derive(Parser)]
#[command(name = "xsarena-coord", version)]
pub(crate) struct CoordinatorProgram {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the coordinator
    Serve {
        /// The folder of the store and the job folders [default: .xsarena]
        #[arg(long, value_name = "DIR")]
        data: Option<PathBuf>,
        /// Where the console and the HTTP API listen
        #[arg(long, value_name = "ADDR", default_value = DEFAULT_HTTP)]
        http: SocketAddr,
        /// Be a member of a group, which survives the loss of one coordinator. A member's folder
        /// restarts as a member without it
        #[arg(long, value_name = "HOW")]
        group: Option<GroupEntrance>,
        #[command(flatten)]
        token: ServiceToken,
    },
    /// Submit a book, and print its job's id
    Submit(Box<Submit>),
}

#[derive(Clone, Copy, ValueEnum)]
enum GroupEntrance {
    /// Make this store the first member
    Found,
    /// Join the group on this NATS, with an empty folder
    Join,
}

impl CoordinatorProgram {
    /// Whether this is a short command, for which starting threads would be a waste.
    pub fn is_client(&self) -> bool {
        matches!(self.command, Command::Submit(_))
    }

    pub async fn run(self) -> Result<Exit> {
        let context = Context::new(self.global)?;
        match self.command {
            Command::Submit(submit) => submit.run(&context).await,
            Command::Serve { data, http, group, token } => {
                start_logs(&context.global);
                let http = HttpConfig {
                    address: http,
                    token: token.chosen(http)?,
                    ..HttpConfig::default()
                };
                let link = connect(&context.project, Role::Coordinator).await?;
                let data = data.unwrap_or_else(|| context.project.data_dir());
                let store = open_store(&data).await?;
                let service = Service::new(&context, &data, http, None)?;
                match group {
                    Some(GroupEntrance::Found) => {
                        service.serve_as_member(store, link, Entrance::Found).await
                    }
                    None if !Member::belongs(&store).map_err(store_error)? => {
                        service.serve_alone(store, link).await
                    }
                    _ => service.serve_as_member(store, link, Entrance::Join).await,
                }
            }
        }
    }
}

pub(crate) async fn start_coordinator(
    context: &Context,
    data: &Path,
    link: &Link,
    http: HttpConfig,
    resident: Option<NodeId>,
) -> Result<Coordinator> {
    let store = open_store(data).await?;
    check_is_lone(&store)?;
    Service::new(context, data, http, resident)?.start_alone(store, link).await
}

struct Service {
    config: CoordinatorConfig,
    is_token_chosen: bool,
}

impl Service {
    fn new(
        context: &Context,
        data: &Path,
        http: HttpConfig,
        resident: Option<NodeId>,
    ) -> Result<Self> {
        confine_templates(&context.project);
        let is_token_chosen = http.token.is_some();
        let http = HttpConfig {
            token: Some(http.token.map_or_else(|| ServiceToken::kept(data), Ok)?),
            resolver: Some(Arc::new(ProjectResolver::new(context.project.clone()))),
            publisher: Some(Arc::new(Press::new(context.project.clone()))),
            ..http
        };
        let config =
            CoordinatorConfig { limits: context.project.limits(), service: true, resident, http };
        Ok(Self { config, is_token_chosen })
    }

    async fn serve_alone(self, store: Store, link: Link) -> Result<Exit> {
        let coordinator = self.start_alone(store, &link).await?;
        let outcome = until_stopped(coordinator.failed(), &link).await;
        coordinator.stop().await;
        outcome
    }

    async fn serve_as_member(self, store: Store, link: Link, entrance: Entrance) -> Result<Exit> {
        let member = Member::start(store, link.clone(), self.config.clone(), entrance).await;
        let member = member.map_err(member_error)?;
        self.announce(member.endpoint());
        let outcome = until_stopped(member.failed(), &link).await;
        member.stop().await;
        outcome
    }

    async fn start_alone(&self, store: Store, link: &Link) -> Result<Coordinator> {
        loop {
            match Coordinator::start(store.clone(), link.clone(), self.config.clone()).await {
                // A NATS cluster takes a while to elect its JetStream leader.
                Err(StartError::Link(error @ LinkError::Unreachable { .. })) => {
                    tracing::warn!("{error}; waiting for it")
                }
                outcome => {
                    let coordinator = outcome.map_err(start_error)?;
                    self.announce(coordinator.endpoint());
                    return Ok(coordinator);
                }
            }
            tokio::time::sleep(Duration::from_secs(2)).await;
        }
    }

    fn announce(&self, endpoint: &Endpoint) {
        tracing::info!(http = endpoint.url, "the coordinator is ready");
        // Logs are kept and shipped, so only a person at a terminal is shown the token.
        if !self.is_token_chosen && std::io::stderr().is_terminal() {
            terminal::note(format!("Console: {}", endpoint.console()));
        } else if !self.is_token_chosen {
            tracing::info!("`xsarena ops console` prints the console's address and token");
        }
    }
}

async fn until_stopped(failed: impl Future<Output = String>, link: &Link) -> Result<Exit> {
    let mut signals = Signals::new();
    tokio::select! {
        cause = failed => Err(denial_or(link, Error::failed(cause))),
        () = signals.next() => Ok(Exit::Done),
    }
}
