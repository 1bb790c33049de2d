//! Recipes: files that describe a book, in either of the original's two dialects.

mod expand;
mod keys;
mod reader;
#[cfg(test)]
mod tests;
mod variables;

use std::path::{Path, PathBuf};

use clap::Args;

use self::{
    expand::{Expander, Source},
    reader::Reader,
};
pub(crate) use self::{keys::schema, variables::Variables};
use crate::{
    context::Context,
    error::{Exit, Result},
    files,
    run::Order,
    settings::{
        Findings,
        document::{self, Node},
    },
};

pub(crate) struct Recipe {
    path: PathBuf,
    text: String,
    root: Node,
}

impl Recipe {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(files::read_text(path)?, path)
    }

    pub fn parse(text: String, path: &Path) -> Result<Self> {
        let root = document::parse(&text, &path.display().to_string())?;
        Ok(Self { path: path.into(), text, root })
    }

    /// What the recipe asks for, and `context` with the recipe's layer of settings.
    pub fn order(
        &self,
        context: &Context,
        subject: Option<&str>,
        variables: &mut Variables,
        warnings: &mut Vec<String>,
    ) -> Result<(Context, Order)> {
        let source = Source { path: &self.path, text: &self.text };
        let expander = Expander::new(&context.root, source, variables, subject);
        Reader::new(context, expander, warnings).read(&self.root, subject)
    }
}

#[derive(Args)]
pub(crate) struct Lint {
    /// Recipes, in YAML or JSON
    #[arg(required = true, value_name = "FILE")]
    recipes: Vec<PathBuf>,
    /// Give the recipes' ${NAME} a value; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Count warnings as errors
    #[arg(long)]
    strict: bool,
}

impl Lint {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let mut variables = Variables::new(&self.set, &context.settings)?;
        let mut findings = Findings::default();
        for path in &self.recipes {
            let checked = Recipe::parse(files::read_text(path)?, path).and_then(|recipe| {
                let (context, order) =
                    recipe.order(context, None, &mut variables, &mut findings.warnings)?;
                context.check_backend_names()?;
                order.into_work(&context).map_err(|error| {
                    let file = document::Place::named(&path.display().to_string());
                    if error.message.starts_with(&*file.source) {
                        error
                    } else {
                        file.locate(error)
                    }
                })
            });
            findings.errors.extend(checked.err());
        }
        if findings.errors.is_empty() {
            findings.warnings.extend(variables.unused());
        }
        let what = match &self.recipes[..] {
            [only] => only.display().to_string(),
            all => format!("{} recipes", all.len()),
        };
        let exit = findings.report(context, &what);
        Ok(if self.strict && !findings.warnings.is_empty() { Exit::Failed } else { exit })
    }
}
