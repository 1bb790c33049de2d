//! The project's own coordinator. Whichever process holds the store runs it; the others join that
//! process, and one of them takes over when it exits.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{
    SinkExt, StreamExt,
    future::{BoxFuture, ready},
};
use tokio::{sync::watch, task::JoinHandle};
use tokio_tungstenite::tungstenite::{
    self, ClientRequestBuilder, Message, protocol::WebSocketConfig,
};
use tokio_util::sync::CancellationToken;
use xsarena_coordinator::{
    Coordinator, CoordinatorConfig, Endpoint, HttpConfig, Store, StoreError,
};
use xsarena_protocol::{Link, MAX_MESSAGE_BYTES, NodeId};

use super::errors::{check_is_lone, start_error, store_error, store_failure};
use crate::{
    error::{Error, Result},
    project::Project,
    studio::Press,
};

/// How long a holder gets to start answering.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Holder {
    /// Set if this process held the store from the start, so that nobody else was at work.
    pub store: Option<Store>,
    stopping: CancellationToken,
    failure: watch::Receiver<Option<Error>>,
    keeper: JoinHandle<()>,
}

enum Seat {
    Holding(Box<Coordinator>, Store),
    /// Ends when the holder goes.
    Joined(BoxFuture<'static, ()>),
}

struct Place {
    folder: PathBuf,
    link: Link,
    config: CoordinatorConfig,
}

impl Holder {
    pub async fn reach(project: &Project, link: Link, resident: Option<NodeId>) -> Result<Self> {
        let publisher = Arc::new(Press::new(project.clone()));
        let http = HttpConfig { publisher: Some(publisher), ..HttpConfig::default() };
        let place = Place {
            folder: project.data_dir(),
            link,
            config: CoordinatorConfig { limits: project.limits(), service: false, resident, http },
        };
        let seat = place.take_seat().await?;
        let store = match &seat {
            Seat::Holding(_, store) => Some(store.clone()),
            Seat::Joined(_) => None,
        };
        let stopping = CancellationToken::new();
        let (report, failure) = watch::channel(None);
        let kept = place.keep(seat, stopping.clone());
        let keeper = tokio::spawn(async move {
            report.send_replace(kept.await.err());
        });
        Ok(Self { store, stopping, failure, keeper })
    }

    pub async fn failed(&self) -> Error {
        let mut failure = self.failure.clone();
        let reported = failure.wait_for(Option::is_some).await.ok().and_then(|it| it.clone());
        reported.unwrap_or_else(|| Error::failed("the coordinator stopped"))
    }

    pub async fn leave(self) {
        self.stopping.cancel();
        let _ = self.keeper.await;
    }
}

impl Place {
    async fn keep(self, mut seat: Seat, stopping: CancellationToken) -> Result<()> {
        loop {
            match seat {
                Seat::Holding(coordinator, _) => {
                    let failure = stopping.run_until_cancelled(coordinator.failed()).await;
                    coordinator.stop().await;
                    return failure.map_or(Ok(()), |cause| Err(store_failure(cause)));
                }
                Seat::Joined(connection) => {
                    if stopping.run_until_cancelled(connection).await.is_none() {
                        return Ok(());
                    }
                }
            }
            seat = self.take_seat().await?;
        }
    }

    async fn take_seat(&self) -> Result<Seat> {
        let began = Instant::now();
        loop {
            match open(&self.folder).await {
                Ok(store) => {
                    check_is_lone(&store)?;
                    let started =
                        Coordinator::start(store.clone(), self.link.clone(), self.config.clone())
                            .await;
                    return Ok(Seat::Holding(Box::new(started.map_err(start_error)?), store));
                }
                Err(held @ StoreError::Held(_)) => {
                    if let Ok(Some(connection)) = tokio::time::timeout(PATIENCE, self.join()).await
                    {
                        return Ok(Seat::Joined(connection));
                    }
                    if began.elapsed() > PATIENCE {
                        return Err(Error::failed(format!("{held}, which does not answer"))
                            .hint("if another xsarena is suspended, resume or end it"));
                    }
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
                Err(error) => return Err(store_error(error)),
            }
        }
    }

    async fn join(&self) -> Option<BoxFuture<'static, ()>> {
        let Endpoint { url, token } = Endpoint::read(&self.folder)?;
        let address = format!("ws{}/api/link", url.strip_prefix("http")?).parse().ok()?;
        let request = ClientRequestBuilder::new(address)
            .with_header("Authorization", format!("Bearer {token}"));
        let limits = WebSocketConfig::default()
            .max_message_size(Some(MAX_MESSAGE_BYTES))
            .max_frame_size(Some(MAX_MESSAGE_BYTES));
        let (socket, _) =
            tokio_tungstenite::connect_async_with_config(request, Some(limits), true).await.ok()?;
        let frames = socket
            .with(|bytes| ready(Ok::<_, tungstenite::Error>(Message::Binary(bytes))))
            .take_while(|message| ready(message.is_ok()))
            .filter_map(|message| {
                ready(if let Ok(Message::Binary(bytes)) = message { Some(bytes) } else { None })
            });
        Some(Box::pin(self.link.join(frames)))
    }
}

/// For a service, which must be the holder. A passing command gets a moment to finish.
pub async fn open_store(folder: &Path) -> Result<Store> {
    let began = Instant::now();
    loop {
        match open(folder).await {
            Err(StoreError::Held(_)) if began.elapsed() < Duration::from_secs(2) => {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            outcome => return outcome.map_err(store_error),
        }
    }
}

async fn open(folder: &Path) -> Result<Store, StoreError> {
    let folder = folder.to_owned();
    tokio::task::spawn_blocking(move || Store::open(&folder)).await.expect("opening does not panic")
}
