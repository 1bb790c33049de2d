//! `xsarena run`.
//!
//! Flags, recipes and the console's form each become settings and an [`Order`], and so a job.

mod batch;
mod flags;
mod form;
mod order;
mod replay;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use xsarena_manuscript::Document;

use self::{batch::Batch, flags::PlanArgs};
pub(crate) use self::{
    batch::SubmitArgs,
    flags::BookArgs,
    form::work_from_form,
    order::{Destination, Order, Product, SLUG_BYTES, read_outline},
};
use crate::{
    context::Context,
    directives::without_front_matter,
    editing,
    error::{Error, Exit, Result},
    files,
    jobs::{self, JobFlags, Work},
    recipes, terminal,
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Plan and write a book
    #[command(alias = "write")]
    Book {
        /// What the book is about [default: the title of --outline]
        #[arg(required_unless_present_any = ["subjects", "outline"])]
        subject: Option<String>,
        /// Write a book for each line of this file
        #[arg(long, value_name = "FILE", conflicts_with_all = ["subject", "outline"])]
        subjects: Option<PathBuf>,
        #[command(flatten)]
        book: BookArgs,
        #[command(flatten)]
        launch: Launch,
    },
    /// Write only the outline, to edit and pass to `run book --outline`
    Plan {
        /// What the book is about
        subject: String,
        #[command(flatten)]
        args: PlanArgs,
        #[command(flatten)]
        launch: Launch,
    },
    /// Plan and write a book from rough notes
    FromPlan {
        /// Files of notes
        #[arg(required = true)]
        notes: Vec<PathBuf>,
        /// What the book is about [default: the first file's title, or its name]
        #[arg(long, value_name = "TEXT")]
        subject: Option<String>,
        #[command(flatten)]
        book: BookArgs,
        #[command(flatten)]
        launch: Launch,
    },
    /// Write the book that a recipe describes; flags win over the recipe
    FromRecipe {
        /// Recipes, in YAML or JSON
        #[arg(required = true, value_name = "FILE")]
        recipes: Vec<PathBuf>,
        /// Give the recipes' ${NAME} a value; may be repeated
        #[arg(long, value_name = "NAME=VALUE")]
        set: Vec<String>,
        /// Run each recipe for each line of this file, which it gets as ${SUBJECT}
        #[arg(long, value_name = "FILE")]
        subjects: Option<PathBuf>,
        #[command(flatten)]
        book: BookArgs,
        #[command(flatten)]
        launch: Launch,
    },
    /// Check recipes as a run would, and call no model; exit 1 if any is wrong
    LintRecipe(recipes::Lint),
    /// Print the JSON Schema of recipes, for an editor
    RecipeSchema,
    /// Run a job again from its run_manifest.json, and say which directives have changed since
    Replay(replay::Replay),
    #[command(flatten)]
    Editing(editing::RunCommand),
}

/// How jobs are handed over.
#[derive(Args)]
pub(crate) struct Launch {
    /// Submit the job to a service or a cluster, and return
    #[arg(long)]
    detach: bool,
    // The original's flags for what a run here always does.
    #[arg(long, hide = true, conflicts_with = "detach")]
    follow: bool,
    #[arg(long, hide = true)]
    wait: bool,
    #[arg(long, hide = true)]
    plan: bool,
    #[command(flatten)]
    job: JobFlags,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Book { subject, subjects, book, launch } => {
                let (subject, subjects) = (subject.as_deref(), subjects.as_deref());
                launch.batch(context, Batch { subject, subjects, ..Batch::default() }, &book).await
            }
            Self::FromRecipe { recipes, set, subjects, book, launch } => {
                let (recipes, assignments, subjects) = (&recipes, &set, subjects.as_deref());
                let batch = Batch { subject: None, subjects, recipes, assignments };
                launch.batch(context, batch, &book).await
            }
            Self::Plan { subject, args, launch } => {
                let order = Order { product: Product::Outline, ..Order::about(&subject) };
                let exit = launch.order(context, order, &args.into()).await?;
                if exit == Exit::Done && !launch.job.dry_run && !launch.detach {
                    terminal::hint(
                        "edit the outline, then pass it to `xsarena run book --outline`",
                    );
                }
                Ok(exit)
            }
            Self::FromPlan { notes, subject, book, launch } => {
                launch.order(context, order_from_notes(&notes, subject)?, &book).await
            }
            Self::LintRecipe(lint) => lint.run(context),
            Self::RecipeSchema => {
                terminal::json(&recipes::schema());
                Ok(Exit::Done)
            }
            Self::Replay(replay) => replay.run(context).await,
            Self::Editing(command) => command.run(context).await,
        }
    }
}

impl Launch {
    async fn order(&self, context: &Context, order: Order, flags: &BookArgs) -> Result<Exit> {
        let (context, order) = flags.apply(context.clone(), order)?;
        self.work(&context, order.into_work(&context)?).await
    }

    async fn work(&self, context: &Context, work: Work) -> Result<Exit> {
        jobs::deliver(context, vec![Work { detach: self.detach, ..work }], &self.job).await
    }

    async fn batch(&self, context: &Context, batch: Batch<'_>, flags: &BookArgs) -> Result<Exit> {
        let works = batch.works(context, flags, self.detach)?.into_iter();
        let (printed, filed): (Vec<_>, Vec<_>) =
            works.partition(|(_, work)| work.out.is_none() && !work.detach);
        let exit = jobs::deliver_each(filed, &self.job).await?;
        for (context, work) in printed.into_iter().filter(|_| exit == Exit::Done) {
            match jobs::complete(&context, work, &self.job).await? {
                Some(finished) if context.global.json => {
                    let mut job = serde_json::json!(finished.status);
                    job["output"] = finished.output.into();
                    terminal::json(&job);
                }
                Some(finished) => terminal::document(&finished.output),
                None => {}
            }
        }
        Ok(exit)
    }
}

fn order_from_notes(paths: &[PathBuf], subject: Option<String>) -> Result<Order> {
    let mut notes = Vec::new();
    for path in paths {
        let text = without_front_matter(&files::read_text(path)?).trim().to_owned();
        if text.is_empty() {
            return Err(Error::usage(format!("{} is empty", path.display()))
                .hint("write your notes in it, or start from a subject with `xsarena run book`"));
        }
        notes.push(text);
    }
    let title = || Some(Document::parse(&notes[0]).title?.text);
    let name =
        || paths[0].file_stem().unwrap_or_default().to_string_lossy().replace(['_', '-'], " ");
    let subject = subject.or_else(title).unwrap_or_else(name);
    Ok(Order { notes: Some(notes.join("\n\n")), ..Order::about(&subject) })
}
