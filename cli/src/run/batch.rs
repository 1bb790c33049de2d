//! One book or many, from subjects and recipes.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use clap::Args;

use super::{
    flags::BookArgs,
    order::{Destination, Order, usual_path},
};
use crate::{
    context::Context,
    directives::without_front_matter,
    error::{Error, Result},
    files,
    jobs::{JobFlags, Work},
    recipes::{Recipe, Variables},
    terminal,
};

const MAX_JOBS: usize = 10_000;

/// The command line of `xsarena-coord submit`.
#[derive(Args, Debug, Clone)]
pub(crate) struct SubmitArgs {
    /// What the book is about
    #[arg(conflicts_with = "subjects", required_unless_present_any = ["recipe", "subjects", "outline"])]
    subject: Option<String>,
    /// Submit these recipes
    #[arg(long, value_name = "FILE", num_args = 1..)]
    recipe: Vec<PathBuf>,
    /// Give the recipes' ${NAME} a value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", requires = "recipe")]
    set: Vec<String>,
    /// Submit a book for each line of this file; a recipe gets the line as ${SUBJECT}
    #[arg(long, value_name = "FILE")]
    subjects: Option<PathBuf>,
    /// Wait for the job, and write its output file
    #[arg(long, alias = "wait")]
    pub follow: bool,
    #[arg(long, hide = true, conflicts_with = "follow")]
    detach: bool,
    #[command(flatten)]
    book: BookArgs,
    #[command(flatten)]
    pub job: JobFlags,
}

impl SubmitArgs {
    /// Each job with its own settings. They are detached unless `--follow` was given.
    pub fn works(&self, context: &Context) -> Result<Vec<(Context, Work)>> {
        let batch = Batch {
            subject: self.subject.as_deref(),
            subjects: self.subjects.as_deref(),
            recipes: &self.recipe,
            assignments: &self.set,
        };
        batch.works(context, &self.book, !self.follow)
    }
}

#[derive(Default)]
pub(super) struct Batch<'a> {
    pub subject: Option<&'a str>,
    pub subjects: Option<&'a Path>,
    pub recipes: &'a [PathBuf],
    /// Each as `NAME=VALUE`.
    pub assignments: &'a [String],
}

impl Batch<'_> {
    /// Every subject with every recipe. One bad job stops them all, before any is submitted.
    pub fn works(
        &self,
        context: &Context,
        flags: &BookArgs,
        detach: bool,
    ) -> Result<Vec<(Context, Work)>> {
        let subjects = match self.subjects {
            Some(path) => read_subjects(path)?.into_iter().map(Some).collect(),
            None => vec![self.subject.map(String::from)],
        };
        let count = subjects.len() * self.recipes.len().max(1);
        if count > MAX_JOBS {
            return Err(Error::usage(format!(
                "that is {count} jobs, over the limit of {MAX_JOBS}"
            ))
            .hint("submit them in several batches"));
        }
        if count > 1 && flags.plan.out.is_some() {
            return Err(Error::usage(format!("--out names one file, but there are {count} books"))
                .hint("leave it out, and each book gets its own file"));
        }

        let mut orders = Vec::new();
        if self.recipes.is_empty() {
            for subject in &subjects {
                let about = Order::about(subject.as_deref().unwrap_or_default());
                let (context, mut order) = flags.apply(context.clone(), about)?;
                let title = order.outline.as_ref().and_then(|outline| outline.title.clone());
                if let (None, Some(title)) = (subject, title) {
                    order.subject = title;
                }
                orders.push((context, order));
            }
        } else {
            for (context, order) in self.orders_of_recipes(context, &subjects)? {
                orders.push(flags.apply(context, order)?);
            }
        }
        separate_outputs(&mut orders)?;
        let work = |(context, order): (Context, Order)| {
            let work = order.into_work(&context)?;
            Ok((context, Work { detach, ..work }))
        };
        orders.into_iter().map(work).collect()
    }

    fn orders_of_recipes(
        &self,
        context: &Context,
        subjects: &[Option<String>],
    ) -> Result<Vec<(Context, Order)>> {
        let mut variables = Variables::new(self.assignments, &context.settings)?;
        let (mut orders, mut warned) = (Vec::new(), HashSet::new());
        for path in self.recipes {
            let recipe = Recipe::read(path)?;
            for subject in subjects {
                let mut warnings = Vec::new();
                let order =
                    recipe.order(context, subject.as_deref(), &mut variables, &mut warnings);
                warnings
                    .into_iter()
                    .filter(|it| warned.insert(it.clone()))
                    .for_each(terminal::warn);
                orders.push(order?);
            }
        }
        variables.unused().for_each(terminal::warn);
        Ok(orders)
    }
}

/// Subjects such as C and C++ share a slug, so later ones are numbered. Named paths must differ.
fn separate_outputs(orders: &mut [(Context, Order)]) -> Result<()> {
    let mut taken = HashMap::<PathBuf, (String, usize)>::new();
    for (context, order) in orders {
        let Some(mut path) = order.out(context) else { continue };
        if let Some((other, uses)) = taken.get_mut(&path) {
            if order.destination != Destination::Usual {
                let (subject, path) = (&order.subject, path.display());
                return Err(Error::usage(format!(
                    "`{other}` and `{subject}` would both be written to {path}"
                ))
                .hint("give each its own path, such as books/${SUBJECT|slug}.md"));
            }
            *uses += 1;
            path = usual_path(context, &order.subject, &format!("{uses}.final"));
            order.destination = Destination::File(path.clone());
        }
        taken.insert(path, (order.subject.clone(), 1));
    }
    Ok(())
}

fn read_subjects(path: &Path) -> Result<Vec<String>> {
    let subjects = subjects_in(&files::read_text(path)?);
    if subjects.is_empty() {
        return Err(Error::usage(format!("{} has no subjects", path.display()))
            .hint("write one on each line; lines that start with # are skipped"));
    }
    Ok(subjects)
}

/// One on each line, with or without a bullet or a number. A repeated one counts once.
fn subjects_in(text: &str) -> Vec<String> {
    let is_marker = |word: &str| {
        let number = word.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u16>().is_ok());
        number || ["-", "*", "+", "•"].contains(&word)
    };
    let lines = without_front_matter(text).lines().map(str::trim);
    let subjects = lines.filter(|line| !line.starts_with('#')).map(|line| {
        let mut words = line.split_whitespace().peekable();
        words.next_if(|word| is_marker(word));
        words.collect::<Vec<_>>().join(" ")
    });
    let mut seen = HashSet::new();
    subjects.filter(|it| it.contains(char::is_alphanumeric) && seen.insert(it.clone())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subjects_are_read_from_any_usual_list() {
        let text =
            "---\ntitle: Ideas\n---\n# Autumn\n\n- Bees\n2) C#\n\t1984 and  after \n***\nBees\n";
        assert_eq!(subjects_in(text), ["Bees", "C#", "1984 and after"]);
    }
}
