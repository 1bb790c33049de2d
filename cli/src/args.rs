//! The command tree of `xsarena`, and the flags that work everywhere.

use clap::{Args, Parser, Subcommand};

use crate::{
    analyze, author,
    context::Context,
    dev, directives,
    error::{Exit, Result},
    fleet,
    manual::Manual,
    ops, project, run, study, utilities,
};

/// Turns a subject, an outline or an author's notes into a finished book.
#[derive(Parser)]
#[command(name = "xsarena", version)]
pub(crate) struct Xsarena {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    group: Group,
}

/// Variables are read by `settings`, since a recipe ranks between them and these flags.
#[derive(Args, Debug, Clone, Default)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Global {
    /// openrouter, openai (any compatible server), bridge, null, or a name in config.yml; a,b falls
    /// back from a to b [env: XSARENA_BACKEND]
    #[arg(long, global = true, value_name = "NAME")]
    pub backend: Option<String>,
    /// The model; optional where the server offers one [env: XSARENA_MODEL]
    #[arg(long, global = true, value_name = "NAME")]
    pub model: Option<String>,
    /// The model server's address, with or without the closing /v1 [env: XSARENA_BASE_URL]
    #[arg(long, global = true, value_name = "URL")]
    pub base_url: Option<String>,
    /// Calls that this process's worker makes at once [env: XSARENA_SLOTS]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub slots: Option<u32>,
    /// Use the cluster on these NATS servers [env: XSARENA_NATS]
    #[arg(long, global = true, value_name = "URL[,URL]")]
    pub nats: Option<String>,
    /// Print results, or a service's logs, as JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(flatten)]
    pub fleet: fleet::Flags,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one for the whole process")]
enum Group {
    /// Write a book
    #[command(subcommand)]
    Run(run::Command),
    /// Revise, translate and publish a manuscript
    #[command(subcommand)]
    Author(author::Command),
    /// Measure and check a manuscript
    #[command(subcommand)]
    Analyze(analyze::Command),
    /// Make study material from a book, and practise with it
    #[command(subcommand)]
    Study(study::Command),
    /// Simulate a run, chain steps, or set an agent to work
    #[command(subcommand)]
    Dev(dev::Command),
    /// Watch and control jobs, nodes, settings and the store
    #[command(subcommand)]
    Ops(ops::Command),
    /// Set up and inspect a project folder
    #[command(subcommand)]
    Project(project::Command),
    /// List, read and write the instructions that models are given
    #[command(subcommand)]
    Directives(directives::Command),
    #[command(flatten)]
    Utilities(utilities::TopCommand),
    /// Print the reference of every command, as Markdown
    Manual(Manual),
}

impl Xsarena {
    pub async fn run(self) -> Result<Exit> {
        let context = match self.group {
            // These explain and mend broken settings.
            Group::Ops(ops::Command::Settings(_)) | Group::Project(_) => {
                Context::lenient(self.global)?
            }
            _ => Context::new(self.global)?,
        };
        match self.group {
            Group::Run(command) => command.run(&context).await,
            Group::Author(command) => command.run(&context).await,
            Group::Analyze(command) => command.run(&context).await,
            Group::Study(command) => command.run(&context).await,
            Group::Dev(command) => command.run(&context).await,
            Group::Ops(command) => command.run(&context).await,
            Group::Project(command) => command.run(&context).await,
            Group::Directives(command) => command.run(&context).await,
            Group::Utilities(command) => command.run(&context).await,
            Group::Manual(manual) => manual.run(),
        }
    }
}
