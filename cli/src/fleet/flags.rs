//! Credentials and logging. A flag may name the file of a secret, never the secret: anyone on the
//! machine can read a command line.

use std::{
    env,
    path::{Path, PathBuf},
};

use clap::{Args, ValueEnum};
use xsarena_protocol::{NatsOptions, Role};

use crate::{
    error::{Error, Result},
    files,
};

#[derive(Args, Debug, Clone, Default)]
#[command(next_help_heading = "Cluster options")]
pub(crate) struct Flags {
    /// The NATS user; its password is in XSARENA_NATS_PASSWORD or a file
    #[arg(long, global = true, hide_short_help = true, env = "XSARENA_NATS_USER")]
    #[arg(value_name = "NAME")]
    nats_user: Option<String>,
    /// A file that holds the NATS user's password
    #[arg(long, global = true, hide_short_help = true, env = "XSARENA_NATS_PASSWORD_FILE")]
    #[arg(value_name = "FILE")]
    nats_password_file: Option<PathBuf>,
    /// A file that holds a NATS token, instead of XSARENA_NATS_TOKEN
    #[arg(long, global = true, hide_short_help = true, env = "XSARENA_NATS_TOKEN_FILE")]
    #[arg(value_name = "FILE")]
    nats_token_file: Option<PathBuf>,
    /// A NATS credentials file, with a user's JWT and seed
    #[arg(long, global = true, hide_short_help = true, env = "XSARENA_NATS_CREDS")]
    #[arg(value_name = "FILE")]
    nats_creds: Option<PathBuf>,
    /// A PEM file of the authorities to trust for NATS; with it, TLS is required
    #[arg(long, global = true, hide_short_help = true, env = "XSARENA_NATS_CA")]
    #[arg(value_name = "FILE")]
    nats_ca: Option<PathBuf>,
    /// How logs are written [default: text]
    #[arg(long, global = true, hide_short_help = true, env = "XSARENA_LOG_FORMAT")]
    #[arg(value_name = "FORMAT")]
    pub log_format: Option<LogFormat>,
    /// error, warn, info or debug [default: info for a service, warn for a command]
    #[arg(long, global = true, hide_short_help = true, env = "XSARENA_LOG_LEVEL")]
    #[arg(value_name = "LEVEL")]
    pub log_level: Option<tracing::Level>,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

impl Flags {
    pub fn nats_options(&self, urls: String, role: Option<Role>) -> Result<NatsOptions> {
        let password = secret("XSARENA_NATS_PASSWORD", self.nats_password_file.as_deref())?;
        let user_and_password = match (self.nats_user.clone(), password) {
            (Some(_), None) => {
                return Err(Error::usage("the NATS user has no password")
                    .hint("set XSARENA_NATS_PASSWORD, or pass --nats-password-file FILE"));
            }
            (None, Some(_)) => {
                return Err(Error::usage("a NATS password is given, but no user")
                    .hint("pass --nats-user NAME, or set XSARENA_NATS_USER"));
            }
            (user, password) => user.zip(password),
        };
        // Found now, a wrong file is named. The client would report a failed connection.
        for (path, block) in [(&self.nats_creds, "NATS USER JWT"), (&self.nats_ca, "CERTIFICATE")] {
            if let Some(path) = path
                && !files::read_text(path)?.contains(&format!("-BEGIN {block}-"))
            {
                return Err(Error::usage(format!("{} has no {block} block", path.display()))
                    .hint("check the path"));
            }
        }
        Ok(NatsOptions {
            urls,
            role,
            user_and_password,
            token: secret("XSARENA_NATS_TOKEN", self.nats_token_file.as_deref())?,
            credentials: self.nats_creds.clone(),
            ca: self.nats_ca.clone(),
        })
    }
}

/// The content of `file` if one is named, else of the variable.
pub(super) fn secret(variable: &str, file: Option<&Path>) -> Result<Option<String>> {
    let filled = |text: String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    let Some(file) = file else { return Ok(env::var(variable).ok().and_then(filled)) };
    let empty = || {
        Error::usage(format!("{} is empty", file.display()))
            .hint(format!("put the secret in it, or set {variable} instead"))
    };
    filled(files::read_text(file)?).ok_or_else(empty).map(Some)
}
