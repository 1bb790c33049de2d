//! One book or many, from subjects and recipes.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use crate::{
    book_options::BookOptions,
    commission::{Commission, Destination, usual_path},
    error::{Error, Result},
    manuscripts::material::read_material,
    project::Project,
    recipes::{Recipe, Variables},
    text::without_front_matter,
    work::Work,
};

const MAX_JOBS: usize = 10_000;

#[derive(Default)]
#[non_exhaustive]
pub struct Batch<'a> {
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
        project: &Project,
        options: &BookOptions,
        detach: bool,
    ) -> Result<Vec<(Project, Work)>> {
        let subjects = match self.subjects {
            Some(path) => read_subjects(project, path)?.into_iter().map(Some).collect(),
            None => vec![self.subject.map(String::from)],
        };
        let count = subjects.len() * self.recipes.len().max(1);
        if count > MAX_JOBS {
            return Err(Error::usage(format!(
                "that is {count} jobs, over the limit of {MAX_JOBS}"
            ))
            .hint("submit them in several batches"));
        }
        if count > 1 && options.out.is_some() {
            return Err(Error::usage(format!("--out names one file, but there are {count} books"))
                .hint("leave it out, and each book gets its own file"));
        }

        let mut commissions = Vec::new();
        if self.recipes.is_empty() {
            for subject in &subjects {
                let about = Commission::about(subject.as_deref().unwrap_or_default());
                let (project, mut commission) = options.apply(project.clone(), about)?;
                let title = commission.outline.as_ref().and_then(|outline| outline.title.clone());
                if let (None, Some(title)) = (subject, title) {
                    commission.subject = title;
                }
                commissions.push((project, commission));
            }
        } else {
            for (project, commission) in self.commissions_of_recipes(project, &subjects)? {
                commissions.push(options.apply(project, commission)?);
            }
        }
        separate_outputs(&mut commissions)?;
        let work = |(project, commission): (Project, Commission)| {
            let work = commission.resolve(&project)?;
            Ok((project, Work { detach, ..work }))
        };
        commissions.into_iter().map(work).collect()
    }

    fn commissions_of_recipes(
        &self,
        project: &Project,
        subjects: &[Option<String>],
    ) -> Result<Vec<(Project, Commission)>> {
        let mut variables = Variables::new(self.assignments, &project.settings)?;
        let mut commissions = Vec::new();
        let mut warned = HashSet::new();
        for path in self.recipes {
            let recipe = Recipe::read(path)?;
            for subject in subjects {
                let mut warnings = Vec::new();
                let commission =
                    recipe.commission(project, subject.as_deref(), &mut variables, &mut warnings);
                for warning in warnings {
                    if warned.insert(warning.clone()) {
                        project.warn(warning);
                    }
                }
                commissions.push(commission?);
            }
        }
        variables.unused().for_each(|warning| project.warn(warning));
        Ok(commissions)
    }
}

/// Subjects such as C and C++ share a slug, so later ones are numbered. Named paths must differ.
fn separate_outputs(commissions: &mut [(Project, Commission)]) -> Result<()> {
    let mut taken = HashMap::<PathBuf, (String, usize)>::new();
    for (project, commission) in commissions {
        let Some(mut path) = commission.out(project) else { continue };
        if let Some((other, uses)) = taken.get_mut(&path) {
            if commission.destination != Destination::Usual {
                let subject = &commission.subject;
                let path = path.display();
                return Err(Error::usage(format!(
                    "`{other}` and `{subject}` would both be written to {path}"
                ))
                .hint("give each its own path, such as books/${SUBJECT|slug}.md"));
            }
            *uses += 1;
            path = usual_path(project, &commission.subject, &format!("{uses}.final"));
            commission.destination = Destination::File(path.clone());
        }
        taken.insert(path, (commission.subject.clone(), 1));
    }
    Ok(())
}

fn read_subjects(project: &Project, path: &Path) -> Result<Vec<String>> {
    let subjects = subjects_in(&read_material(project, path)?);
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
