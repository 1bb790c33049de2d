//! Running a node: as `xsarena-bridge`, or inside another command.

use std::{io::ErrorKind, net::SocketAddr, time::Duration};

use bytes::Bytes;
use clap::{Args, Parser};
use xsarena_bridge_node::{Bridge, Origin, Settings, StartError};
use xsarena_protocol::{Link, Role, subjects};

use super::{
    client::{Contact, dialable},
    options,
};
use crate::{
    args::Global,
    context::Context,
    error::{Error, Exit, Result},
    fleet, services, terminal,
};

/// Lends browser tabs to XSArena, and serves them as an OpenAI-compatible API.
#[derive(Parser)]
#[command(name = "xsarena-bridge", version)]
pub(crate) struct Program {
    #[command(flatten)]
    serve: Serve,
    /// Offer the tabs to the cluster on these NATS servers [env: XSARENA_NATS]
    #[arg(long, value_name = "URL[,URL]")]
    nats: Option<String>,
    #[command(flatten)]
    fleet: fleet::Flags,
}

#[derive(Args, Default)]
pub(crate) struct Serve {
    /// Where tabs and API clients connect; anywhere but loopback needs
    /// XSARENA_BRIDGE_PAIRING_TOKEN [default: 127.0.0.1:5102]
    #[arg(long, value_name = "ADDR", value_parser = options::parse_address)]
    listen: Option<SocketAddr>,
    /// A further site whose tabs may connect, such as https://chat.example.com
    #[arg(long, value_name = "URL")]
    allow_origin: Vec<Origin>,
}

/// A node inside a run or a service. Empty when another process on the link hosts it.
pub(crate) struct Host(Option<Bridge>);

impl Program {
    pub async fn run(self) -> Result<Exit> {
        let global = Global { nats: self.nats, fleet: self.fleet, ..Global::default() };
        self.serve.run(&Context::new(global)?).await
    }
}

impl Serve {
    /// Serves until a signal comes. A second signal cuts the drain short.
    pub async fn run(self, context: &Context) -> Result<Exit> {
        services::start_logs(context);
        // Bad settings are reported now, not after a wait for NATS.
        options::load(context, &self.allow_origin)?;
        let link = match context.nats() {
            Some(_) => services::connect(context, Role::Bridge).await?,
            None => Link::memory(),
        };
        let mut signals = services::Signals::new();
        let bridge = self.start(context, link).await?.map_err(explain)?;
        tokio::select! {
            cause = bridge.failed() => return Err(Error::failed(cause)),
            _ = signals.next() => {}
        }
        tokio::select! {
            () = bridge.drain() => {}
            _ = signals.next() => bridge.stop().await,
        }
        Ok(Exit::Done)
    }

    async fn start(self, context: &Context, link: Link) -> Result<Result<Bridge, StartError>> {
        let address = options::listen_address(context, self.listen)?;
        let token = Contact::read(context).map(|contact| contact.token);
        let token = token.unwrap_or_else(|| hex::encode(rand::random::<[u8; 24]>()));
        let (global, made_up) = (context.global.clone(), token.clone());
        let load = move || {
            let mut settings = self.read_afresh(global.clone()).map_err(|error| error.message)?;
            settings.internal_token.get_or_insert_with(|| made_up.clone());
            Ok(settings)
        };
        Ok(Bridge::start(link, address, load).await.inspect(|bridge| {
            if let Err(error) = Contact::write(context, bridge.address(), token) {
                terminal::warn(format!("`xsarena ops bridge` will not find this node: {error}"));
            }
            terminal::note(format!(
                "The bridge listens on {}. To connect a tab, install http://{}/xsarena.user.js and open the chat site.",
                bridge.address(),
                dialable(bridge.address()),
            ));
        }))
    }

    fn read_afresh(&self, global: Global) -> Result<Settings> {
        let context = Context::lenient(global)?;
        match context.findings.errors.first() {
            Some(error) => Err(error.clone()),
            None => options::load(&context, &self.allow_origin),
        }
    }
}

pub(crate) async fn host(context: &Context, link: Link) -> Result<Host> {
    options::load(context, &[])?;
    match Serve::default().start(context, link.clone()).await? {
        Ok(bridge) => Ok(Host(Some(bridge))),
        Err(StartError::Listen(_, error))
            if error.kind() == ErrorKind::AddrInUse && has_bridge(&link).await =>
        {
            Ok(Host(None))
        }
        Err(error) => Err(explain(error)),
    }
}

impl Host {
    pub async fn stop(&self) {
        if let Some(bridge) = &self.0 {
            bridge.stop().await;
        }
    }
}

async fn has_bridge(link: &Link) -> bool {
    let Ok(mut adverts) = link.subscribe("xsarena.nodes.bridge.*").await else { return false };
    let _ = link.publish(subjects::ROLL_CALL, Bytes::new()).await;
    tokio::time::timeout(Duration::from_secs(2), adverts.next()).await.is_ok()
}

fn explain(error: StartError) -> Error {
    match &error {
        StartError::NeedsPairingToken(_) => Error::usage(error).hint(
            "set XSARENA_BRIDGE_PAIRING_TOKEN, and XSARENA_BRIDGE_API_KEY if you use the API",
        ),
        StartError::Listen(address, cause) if cause.kind() == ErrorKind::AddrInUse => {
            let hint = format!(
                "choose another port with --listen or bridge.listen; if a bridge runs there already, \
                 write through it with --backend openai --base-url http://{}",
                dialable(*address)
            );
            Error::usage(error).hint(hint)
        }
        StartError::Listen(..) => {
            Error::usage(error).hint("choose another address with --listen or bridge.listen")
        }
        StartError::Settings(_) => Error::usage(error),
        StartError::Link(_) => Error::failed(error),
    }
}
