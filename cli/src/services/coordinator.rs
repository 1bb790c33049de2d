//! `xsarena-coord`, and `xsarena ops service start`, which adds a worker to it.

use std::{
    io::IsTerminal,
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use clap::{Args, Parser, Subcommand};
use xsarena_coordinator::{Coordinator, CoordinatorConfig, HttpConfig, StartError};
use xsarena_protocol::{BackendKind, Link, LinkError, NodeId, Role};

use super::{Signals, connect, start_logs, worker};
use crate::{
    args::Global,
    bridge,
    context::Context,
    error::{Error, Exit, Result},
    fleet::{Press, ProjectResolver, ServiceToken},
    jobs, run, terminal,
};

const DEFAULT_HTTP: &str = "127.0.0.1:5100";

/// Schedules the jobs of an XSArena cluster, and keeps their store.
#[derive(Parser)]
#[command(name = "xsarena-coord", version)]
pub(crate) struct Program {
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
        #[command(flatten)]
        token: ServiceToken,
    },
    /// Submit a book, and print its job's id
    Submit(Box<run::SubmitArgs>),
}

#[derive(Args)]
pub(crate) struct StartService {
    /// Where the console and the HTTP API listen [default: 127.0.0.1:5100, or any free port if
    /// that is taken]
    #[arg(long, value_name = "ADDR")]
    http: Option<SocketAddr>,
    #[command(flatten)]
    token: ServiceToken,
}

impl Program {
    /// Whether this is a short command, for which starting threads would be a waste.
    pub fn is_client(&self) -> bool {
        matches!(self.command, Command::Submit(_))
    }

    pub async fn run(self) -> Result<Exit> {
        let context = Context::new(self.global)?;
        match self.command {
            Command::Submit(submit) => {
                jobs::deliver_each(submit.works(&context)?, &submit.job).await
            }
            Command::Serve { data, http, token } => {
                start_logs(&context);
                let http = HttpConfig {
                    address: http,
                    token: token.chosen(http)?,
                    ..HttpConfig::default()
                };
                let link = connect(&context, Role::Coordinator).await?;
                let coordinator =
                    start(&context, &data.unwrap_or_else(|| context.data_dir()), &link, http, None)
                        .await?;
                let mut signals = Signals::new();
                let outcome = tokio::select! {
                    cause = coordinator.failed() => Err(Error::failed(cause)),
                    () = signals.next() => Ok(Exit::Done),
                };
                coordinator.stop().await;
                outcome
            }
        }
    }
}

impl StartService {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        start_logs(context);
        let backends = context.all_backends()?;
        let address = self.http.unwrap_or_else(|| {
            let usual: SocketAddr = DEFAULT_HTTP.parse().expect("the default is an address");
            if std::net::TcpListener::bind(usual).is_ok() {
                usual
            } else {
                SocketAddr::new(usual.ip(), 0)
            }
        });
        let http =
            HttpConfig { address, token: self.token.chosen(address)?, ..HttpConfig::default() };
        let link = match context.nats() {
            Some(_) => connect(context, Role::Coordinator).await?,
            None => Link::memory(),
        };
        let id = NodeId::random();
        let coordinator =
            start(context, &context.data_dir(), &link, http, Some(id.clone())).await?;
        let mut signals = Signals::new();
        let serve = async {
            let wants_bridge = backends.iter().any(|backend| backend.kind == BackendKind::Bridge);
            let bridge =
                if wants_bridge { Some(bridge::host(context, link.clone()).await?) } else { None };
            let worker = worker::start(context, link.clone(), id, backends).await?;
            tokio::select! {
                cause = coordinator.failed() => return Err(jobs::store_failure(cause)),
                cause = worker.failed() => return Err(Error::failed(cause)),
                () = signals.next() => worker::drain(&worker, &mut signals).await,
            }
            if let Some(bridge) = bridge {
                bridge.stop().await;
            }
            Ok(Exit::Done)
        };
        let outcome = serve.await;
        coordinator.stop().await;
        outcome
    }
}

async fn start(
    context: &Context,
    data: &Path,
    link: &Link,
    http: HttpConfig,
    resident: Option<NodeId>,
) -> Result<Coordinator> {
    let store = jobs::open_store(data).await?;
    let is_chosen = http.token.is_some();
    let http = HttpConfig {
        token: Some(http.token.map_or_else(|| ServiceToken::kept(data), Ok)?),
        resolver: Some(Arc::new(ProjectResolver(context.clone()))),
        publisher: Some(Arc::new(Press)),
        ..http
    };
    let config = CoordinatorConfig { limits: context.limits(), service: true, resident, http };
    loop {
        match Coordinator::start(store.clone(), link.clone(), config.clone()).await {
            // A NATS cluster takes a while to elect its JetStream leader.
            Err(StartError::Link(error @ LinkError::Unreachable { .. })) => {
                tracing::warn!("{error}; waiting for it")
            }
            outcome => {
                let coordinator = outcome.map_err(jobs::start_error)?;
                let endpoint = coordinator.endpoint();
                tracing::info!(http = endpoint.url, "the coordinator is ready");
                // Logs are kept and shipped, so only a person at a terminal is shown the token.
                if !is_chosen && std::io::stderr().is_terminal() {
                    terminal::note(format!("Console: {}", endpoint.console()));
                } else if !is_chosen {
                    tracing::info!("`xsarena ops console` prints the console's address and token");
                }
                return Ok(coordinator);
            }
        }
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}
