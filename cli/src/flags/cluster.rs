//! Credentials and logging. A flag may name the file of a secret, never the secret: anyone on the
//! machine can read a command line.

use std::{
    ffi::OsString,
    io,
    path::{self, PathBuf},
};

use clap::{Args, ValueEnum};
use xsarena_project::NatsCredentials;

#[derive(Args, Debug, Clone, Default)]
#[command(next_help_heading = "Cluster options")]
pub(crate) struct ClusterFlags {
    /// The NATS user; its password is in XSARENA_NATS_PASSWORD or a file
    #[arg(long, global = true, env = "XSARENA_NATS_USER")]
    #[arg(value_name = "NAME")]
    nats_user: Option<String>,
    /// A file that holds the NATS user's password
    #[arg(long, global = true, env = "XSARENA_NATS_PASSWORD_FILE")]
    #[arg(value_name = "FILE")]
    nats_password_file: Option<PathBuf>,
    /// A file that holds a NATS token, instead of XSARENA_NATS_TOKEN
    #[arg(long, global = true, env = "XSARENA_NATS_TOKEN_FILE")]
    #[arg(value_name = "FILE")]
    nats_token_file: Option<PathBuf>,
    /// A NATS credentials file, with a user's JWT and seed
    #[arg(long, global = true, env = "XSARENA_NATS_CREDS")]
    #[arg(value_name = "FILE")]
    nats_creds: Option<PathBuf>,
    /// A PEM file of the authorities to trust for NATS; with it, TLS is required
    #[arg(long, global = true, env = "XSARENA_NATS_CA")]
    #[arg(value_name = "FILE")]
    nats_ca: Option<PathBuf>,
    /// How logs are written [default: text]
    #[arg(long, global = true, env = "XSARENA_LOG_FORMAT")]
    #[arg(value_name = "FORMAT")]
    pub log_format: Option<LogFormat>,
    /// error, warn, info or debug [default: info for a service, warn for a command]
    #[arg(long, global = true, env = "XSARENA_LOG_LEVEL")]
    #[arg(value_name = "LEVEL")]
    pub log_level: Option<tracing::Level>,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

impl ClusterFlags {
    pub fn credentials(&self) -> NatsCredentials {
        let mut credentials = NatsCredentials::default();
        credentials.user = self.nats_user.clone();
        credentials.password_file = self.nats_password_file.clone();
        credentials.token_file = self.nats_token_file.clone();
        credentials.creds = self.nats_creds.clone();
        credentials.ca = self.nats_ca.clone();
        credentials
    }

    /// These flags as the environment of a child, which may run in another folder.
    pub fn variables(&self) -> io::Result<Vec<(&'static str, OsString)>> {
        let mut variables = Vec::new();
        if let Some(user) = &self.nats_user {
            variables.push(("XSARENA_NATS_USER", user.into()));
        }
        for (name, file) in [
            ("XSARENA_NATS_PASSWORD_FILE", &self.nats_password_file),
            ("XSARENA_NATS_TOKEN_FILE", &self.nats_token_file),
            ("XSARENA_NATS_CREDS", &self.nats_creds),
            ("XSARENA_NATS_CA", &self.nats_ca),
        ] {
            if let Some(file) = file {
                variables.push((name, path::absolute(file)?.into()));
            }
        }
        if let Some(format) = self.log_format.and_then(|format| format.to_possible_value()) {
            variables.push(("XSARENA_LOG_FORMAT", format.get_name().into()));
        }
        if let Some(level) = self.log_level {
            variables.push(("XSARENA_LOG_LEVEL", level.as_str().into()));
        }
        Ok(variables)
    }
}
