//! The NATS transport.

use std::{path::PathBuf, time::Duration};

use async_nats::{
    Client, ConnectErrorKind, ConnectOptions, Event, ServerAddr, ServerError, StatusCode,
};
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::sync::watch;

use super::{
    LinkError, LinkStatus, MAX_MESSAGE_BYTES, Message, inbox,
    parts::{self, Assembly, Part},
};
use crate::Role;

/// Room for the headers, which count against the server's limit.
const HEADER_ROOM: usize = 512;
/// NATS's default limit. A leaf node or a gateway on the way may have it, whatever our server allows.
const USUAL_MAX_PAYLOAD: usize = 1 << 20;
/// How the subjects begin that a node needs to publish on.
const OWN_SUBJECTS: [&str; 4] = ["_XSARENA.", "xsarena.", "_INBOX.", "$JS."];
const REJECTED: &str = "it rejected the user, password or token";

/// Deliberately not `Debug`: it holds secrets.
#[derive(Clone, Default)]
pub struct NatsOptions {
    /// Separated by commas. The first may carry `user:password@` or `token@`.
    pub urls: String,
    /// `None` for a client. It names the connection and its inbox, `_INBOX.<role>.>`.
    pub role: Option<Role>,
    pub user_and_password: Option<(String, String)>,
    pub token: Option<String>,
    /// A `.creds` file.
    pub credentials: Option<PathBuf>,
    /// A PEM file of authorities to trust. With it, TLS is required.
    pub ca: Option<PathBuf>,
}

pub(super) struct Nats {
    pub client: Client,
    pub address: String,
    pub inbox_prefix: String,
    status: watch::Receiver<LinkStatus>,
    /// The server's newest complaint about permissions.
    denial: watch::Sender<String>,
}

pub(super) struct Subscriber {
    messages: async_nats::Subscriber,
    assembly: Assembly,
}

impl Nats {
    pub async fn connect(
        options: &NatsOptions,
        status: watch::Sender<LinkStatus>,
    ) -> Result<Self, LinkError> {
        install_tls_provider();
        let servers = parse_servers(&options.urls)?;
        let names: Vec<_> = servers.iter().map(without_credentials).collect();
        let address = names.join(",");
        let denied = |cause: String| LinkError::Denied { address: address.clone(), cause };

        let role = options.role.map_or("client", Role::as_str);
        // Three pings show a silent server. A service must notice well before its leases run out,
        // and find another server within the time that a group takes to change leaders.
        let ping_interval = Duration::from_millis(if options.role.is_some() { 500 } else { 2_000 });
        let connection_timeout = Duration::from_secs(if servers.len() > 1 { 1 } else { 3 });
        let denial = watch::Sender::new(String::new());
        let (reporter, denials) = (status.clone(), denial.clone());
        let connect = authenticate(options, &servers[0])
            .await
            .map_err(|error| denied(format!("cannot read the credentials file: {error}")))?
            .name(format!("xsarena-{role}"))
            .custom_inbox_prefix(format!("_INBOX.{role}"))
            .connection_timeout(connection_timeout)
            .ping_interval(ping_interval)
            .reconnect_delay_callback(|tries| {
                Duration::from_millis((tries.saturating_sub(1) as u64 * 50).min(250))
            })
            .event_callback(move |event| {
                report(event, &reporter, &denials);
                std::future::ready(())
            });
        let client = connect.connect(names).await.map_err(|error| match error.kind() {
            ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
                denied(REJECTED.into())
            }
            ConnectErrorKind::Tls | ConnectErrorKind::ServerParse => denied(error.to_string()),
            _ if error.to_string().contains("certificate") => denied(error.to_string()),
            _ => LinkError::Unreachable { address: address.clone(), cause: error.to_string() },
        })?;
        let inbox_prefix = inbox::prefix(role);
        Ok(Self { client, address, inbox_prefix, status: status.subscribe(), denial })
    }

    pub fn is_clustered(&self) -> bool {
        self.client.server_info().cluster.is_some()
    }

    pub async fn subscribe(&self, pattern: &str) -> Result<Subscriber, LinkError> {
        let messages = self.client.subscribe(pattern.to_owned()).await.map_err(failed)?;
        Ok(Subscriber { messages, assembly: Assembly::on(pattern) })
    }

    pub fn split(&self, payload: Bytes) -> Result<Vec<Part>, LinkError> {
        if payload.len() > MAX_MESSAGE_BYTES {
            return Err(failed(format!("a message is over {} MiB", MAX_MESSAGE_BYTES >> 20)));
        }
        let limit = self.client.max_payload().min(USUAL_MAX_PAYLOAD);
        Ok(parts::split(payload, limit.saturating_sub(HEADER_ROOM).max(1)))
    }

    pub async fn send(
        &self,
        subject: &str,
        reply: Option<String>,
        payload: Bytes,
    ) -> Result<(), LinkError> {
        for part in self.split(payload)? {
            self.send_part(subject, reply.clone(), part).await?;
        }
        Ok(())
    }

    pub async fn send_part(
        &self,
        subject: &str,
        reply: Option<String>,
        part: Part,
    ) -> Result<(), LinkError> {
        let (client, subject, Part { headers, payload }) = (&self.client, subject.to_owned(), part);
        let publish = async {
            match (reply, headers) {
                (None, None) => client.publish(subject, payload).await,
                (None, Some(headers)) => {
                    client.publish_with_headers(subject, headers, payload).await
                }
                (Some(reply), None) => client.publish_with_reply(subject, reply, payload).await,
                (Some(reply), Some(headers)) => {
                    client.publish_with_reply_and_headers(subject, reply, headers, payload).await
                }
            }
        };
        // The client would queue messages during an outage, block once full, and send them stale.
        let mut status = self.status.clone();
        if !status.borrow().up {
            return Err(self.lost());
        }
        tokio::select! {
            biased;
            sent = publish => sent.map_err(failed),
            _ = status.wait_for(|status| !status.up) => Err(self.lost()),
        }
    }

    /// Resolves at the next denial that mentions `subject` or an inbox, or that ends all access.
    pub async fn denied(&self, subject: &str) -> LinkError {
        let mut denials = self.denial.subscribe();
        let concerns = |cause: &String| {
            let mentions = |text: &str| cause.contains(text);
            !cause.is_empty() && [subject, "_INBOX", REJECTED].into_iter().any(mentions)
        };
        let cause = denials.wait_for(concerns).await.map(|cause| cause.clone()).unwrap_or_default();
        LinkError::Denied { address: self.address.clone(), cause }
    }

    /// Why there is no connection.
    fn lost(&self) -> LinkError {
        let address = self.address.clone();
        if *self.denial.borrow() == REJECTED {
            return LinkError::Denied { address, cause: REJECTED.into() };
        }
        LinkError::Unreachable { address, cause: "the connection is lost".into() }
    }
}

impl Subscriber {
    pub async fn next(&mut self) -> Option<Message> {
        loop {
            let message = self.messages.next().await?;
            let subject = message.subject.to_string();
            let no_responders = message.status == Some(StatusCode::NO_RESPONDERS);
            if let Some((payload, mut replies)) = self.assembly.add(message) {
                // Else an asker could publish with this node's rights, or have NATS deny the node.
                let reply = replies.pop().filter(|to| inbox::is_inbox(to) || !is_own(to));
                return Some(Message { subject, payload, reply, no_responders });
            }
        }
    }
}

/// Every TLS client in a process needs this first.
pub fn install_tls_provider() {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds without CMake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

fn parse_servers(urls: &str) -> Result<Vec<ServerAddr>, LinkError> {
    let parse = |url: &str| {
        url.trim().parse().map_err(|error| LinkError::Denied {
            // Whatever comes before an `@` may be a password.
            address: url.rsplit('@').next().unwrap_or_default().into(),
            cause: format!("{error}"),
        })
    };
    urls.split(',').map(parse).collect()
}

fn without_credentials(server: &ServerAddr) -> String {
    let mut url = server.clone().into_inner();
    let _ = (url.set_username(""), url.set_password(None));
    url.to_string()
}

async fn authenticate(
    options: &NatsOptions,
    server: &ServerAddr,
) -> std::io::Result<ConnectOptions> {
    let mut connect = match (server.username(), server.password()) {
        (Some(user), Some(password)) => {
            ConnectOptions::with_user_and_password(user.into(), password.into())
        }
        (Some(token), None) => ConnectOptions::with_token(token.into()),
        _ => ConnectOptions::new(),
    };
    if let Some((user, password)) = options.user_and_password.clone() {
        connect = connect.user_and_password(user, password);
    }
    if let Some(token) = options.token.clone() {
        connect = connect.token(token);
    }
    if let Some(path) = &options.credentials {
        connect = connect.credentials_file(path).await?;
    }
    if let Some(path) = options.ca.clone() {
        connect = connect.add_root_certificates(path).require_tls(true);
    }
    Ok(connect)
}

fn report(event: Event, status: &watch::Sender<LinkStatus>, denial: &watch::Sender<String>) {
    match event {
        Event::Connected if !status.borrow().up => {
            tracing::info!("connected to NATS again");
            status.send_modify(|status| {
                *status = LinkStatus { up: true, connections: status.connections + 1 }
            });
        }
        Event::Disconnected => {
            tracing::warn!("lost the connection to NATS; reconnecting");
            status.send_modify(|status| status.up = false);
        }
        Event::ServerError(ServerError::Other(cause))
            if cause.to_lowercase().contains("permissions")
                && !is_about_a_strangers_inbox(&cause) =>
        {
            denial.send_replace(cause);
        }
        // The password was changed under a running node, which would otherwise knock for ever.
        Event::ServerError(ServerError::AuthorizationViolation) => {
            drop(denial.send_replace(REJECTED.into()))
        }
        Event::ClientError(error) if error.to_string().contains("authorization violation") => {
            denial.send_replace(REJECTED.into());
        }
        Event::ServerError(error) => tracing::warn!(%error, "NATS reported an error"),
        Event::SlowConsumer(_) => tracing::warn!("fell behind NATS, and dropped a message"),
        _ => {}
    }
}

/// A tool may have an inbox that this node may not answer to, and that must not end the node.
fn is_about_a_strangers_inbox(denial: &str) -> bool {
    denial.split_once("for Publish to \"").is_some_and(|(_, subject)| !is_own(subject))
}

fn is_own(subject: &str) -> bool {
    OWN_SUBJECTS.iter().any(|own| subject.starts_with(own))
}

pub(super) fn failed(error: impl ToString) -> LinkError {
    LinkError::Failed(error.to_string())
}
