//! Connecting to NATS.

use std::time::{Duration, Instant};

use xsarena_protocol::{Link, LinkError, Role};

use crate::{
    context::Context,
    error::{Error, Result},
    jobs::explain,
};

/// For a service, which waits for as long as it takes. Only a refusal is final.
pub(crate) async fn connect(context: &Context, role: Role) -> Result<Link> {
    connect_within(context, Some(role), Duration::MAX).await
}

/// For a command, which gives a restarting server a moment.
pub(crate) async fn connect_briefly(context: &Context) -> Result<Link> {
    connect_within(context, None, Duration::from_secs(2)).await
}

async fn connect_within(context: &Context, role: Option<Role>, patience: Duration) -> Result<Link> {
    let urls = context.nats().ok_or_else(|| {
        Error::usage("no NATS server is named").hint("pass --nats URL, or set XSARENA_NATS")
    })?;
    let (options, began) = (context.global.fleet.nats_options(urls, role)?, Instant::now());
    for attempt in 0_u64.. {
        match Link::nats(&options).await {
            Err(error @ LinkError::Unreachable { .. }) if began.elapsed() < patience => {
                if role.is_some() && attempt % 120 == 0 {
                    tracing::warn!("{error}; waiting for it");
                }
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
            Err(error) if error.to_string().contains("certificate") => {
                return Err(Error::usage(error).hint(
                    "name the authority that signed it with --nats-ca FILE, and use a name that \
                     the certificate lists",
                ));
            }
            outcome => return outcome.map_err(|error| explain(error.into())),
        }
    }
    unreachable!("the attempts never run out")
}
