//! Reads a pipeline file into steps, each placed after the steps that it needs.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Component, Path, PathBuf},
};

use serde::Deserialize;
use serde_json::{Map, Value};
use xsarena_project::{Error, Result, files, text::nearest};

use super::action::{Action, Tree, texts};

const MAX_STEPS: usize = 1000;

#[derive(Debug)]
pub(super) struct Step {
    pub id: String,
    pub action: Action,
    /// Positions of earlier steps.
    pub needs: BTreeSet<usize>,
    pub inputs: Vec<PathBuf>,
    pub outputs: Vec<PathBuf>,
    pub always: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "name", alias = "description")]
    _name: serde::de::IgnoredAny,
    steps: Vec<Written>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    id: Option<String>,
    name: Option<String>,
    uses: Option<String>,
    with: Option<Map<String, Value>>,
    run: Option<String>,
    #[serde(default)]
    needs: Value,
    #[serde(default)]
    inputs: Value,
    #[serde(default)]
    outputs: Value,
    always: Option<bool>,
}

pub(super) fn read(path: &Path, root: &Path, tree: Tree) -> Result<Vec<Step>> {
    parse(&files::read_text(path)?, root, tree).map_err(|error| error.within(path.display()))
}

fn parse(text: &str, root: &Path, tree: Tree) -> Result<Vec<Step>> {
    let shape = "a pipeline is `steps:`, then a list of steps that each have `uses` or `run`";
    let file: Option<File> = serde_saphyr::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
        Error::usage(cause).hint(shape)
    })?;
    let written = file.map(|file| file.steps).unwrap_or_default();
    if !(1..=MAX_STEPS).contains(&written.len()) {
        let message = format!("it has {} steps, and needs 1 to {MAX_STEPS}", written.len());
        return Err(Error::usage(message).hint(shape));
    }
    // A plain list names nothing that a step could need, and reads as a sequence.
    let in_order = written.iter().all(|step| step.id.is_none() && step.needs.is_null());
    let mut steps = Vec::<Step>::new();
    let mut needed = Vec::new();
    for (position, written) in written.into_iter().enumerate() {
        needed.push(texts(&written.needs));
        let named = written.id.is_some() || written.name.is_some();
        let mut step = written
            .into_step(root, tree)
            .map_err(|error| error.within(format!("step {}", position + 1)))?;
        if steps.iter().any(|other| other.id == step.id) {
            if named {
                return Err(Error::usage(format!("two steps are called {}", step.id)));
            }
            step.id = format!("{}-{}", step.id, position + 1);
        }
        if in_order && position > 0 {
            step.needs.insert(position - 1);
        }
        steps.push(step);
    }
    connect(&mut steps, &needed, in_order)?;
    sorted(steps)
}

impl Written {
    fn into_step(self, root: &Path, tree: Tree) -> Result<Step> {
        let resolved = match (&self.uses, self.run, self.with) {
            (Some(uses), None, with) => Action::resolve(uses, with.unwrap_or_default(), tree)?,
            (None, Some(script), None) => Action::shell(script),
            _ => return Err(Error::usage("it needs either `uses`, with any `with`, or `run`")),
        };
        let paths = |found: Vec<String>, written| {
            found.into_iter().chain(texts(written)).map(|path| tidy(&root.join(path))).collect()
        };
        Ok(Step {
            id: self.id.or(self.name).or(self.uses).unwrap_or("command".into()),
            action: resolved.action,
            needs: BTreeSet::new(),
            inputs: paths(resolved.inputs, &self.inputs),
            outputs: paths(resolved.outputs, &self.outputs),
            always: self.always.unwrap_or(resolved.always),
        })
    }
}

/// Adds the steps that each one names, and those that write what it reads.
fn connect(steps: &mut [Step], needed: &[Vec<String>], in_order: bool) -> Result<()> {
    let mut writers = HashMap::new();
    for (position, step) in steps.iter().enumerate() {
        for output in &step.outputs {
            let earlier = writers.insert(output.clone(), position);
            if let Some(other) = earlier.filter(|&other| other != position) {
                let (other, output) = (&steps[other].id, output.display());
                return Err(Error::usage(format!("{other} and {} both write {output}", step.id))
                    .hint("give each step an `out` of its own"));
            }
        }
    }
    for (position, names) in needed.iter().enumerate() {
        for name in names {
            let found = steps.iter().position(|step| step.id == *name).ok_or_else(|| {
                let ids = steps.iter().map(|step| step.id.as_str());
                let id = &steps[position].id;
                let mut error = Error::usage(format!("{id} needs {name}, which is not a step"));
                error.hint = nearest(name, ids).map(|id| format!("did you mean {id}?"));
                error
            })?;
            steps[position].needs.insert(found);
        }
        if in_order {
            continue;
        }
        let Step { inputs, needs, .. } = &mut steps[position];
        for (output, &writer) in &writers {
            let feeds = |input: &PathBuf| input.starts_with(output) || output.starts_with(input);
            if writer != position && inputs.iter().any(feeds) {
                needs.insert(writer);
            }
        }
    }
    Ok(())
}

fn sorted(steps: Vec<Step>) -> Result<Vec<Step>> {
    let mut waiting: Vec<_> = steps.into_iter().enumerate().collect();
    let mut sorted = Vec::new();
    let mut moved_to = HashMap::new();
    while !waiting.is_empty() {
        let ready = |step: &Step| step.needs.iter().all(|need| moved_to.contains_key(need));
        let Some(next) = waiting.iter().position(|(_, step)| ready(step)) else {
            let ids: Vec<_> = waiting.iter().map(|(_, step)| step.id.as_str()).collect();
            return Err(Error::usage(format!("steps wait in a circle: {}", ids.join(", "))).hint(
                "a step waits for its `needs`, and for any step that writes a file it reads",
            ));
        };
        let (position, mut step) = waiting.remove(next);
        step.needs = step.needs.iter().map(|need| moved_to[need]).collect();
        moved_to.insert(position, sorted.len());
        sorted.push(step);
    }
    Ok(sorted)
}

/// So that `./a.md` and `b/../a.md` are known for the same file before it exists.
fn tidy(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut tidy, part| {
        match part {
            Component::ParentDir => drop(tidy.pop()),
            part => tidy.push(part),
        }
        tidy
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::commands::Xsarena;

    fn needs(text: &str) -> Vec<(String, Vec<usize>)> {
        let steps = parse(text, Path::new("/project"), Xsarena::command).unwrap();
        steps.into_iter().map(|step| (step.id, step.needs.into_iter().collect())).collect()
    }

    #[test]
    fn a_step_waits_for_what_it_names_and_what_it_reads() {
        let text = "steps:
          - {id: cards, uses: study, with: {file: ./b.md, out: cards.tsv}}
          - {id: text, run: make, outputs: [b.md]}
          - {id: alone, run: date}
          - {id: last, run: date, needs: cards}";
        let expected = [("text", vec![]), ("cards", vec![0]), ("alone", vec![]), ("last", vec![1])];
        assert_eq!(needs(text), expected.map(|(id, needs)| (id.to_string(), needs)));
    }

    #[test]
    fn a_plain_list_runs_in_order() {
        let steps = needs("steps: [{uses: pytest}, {uses: pytest}]");
        assert_eq!(steps, [("pytest".into(), vec![]), ("pytest-2".into(), vec![0])]);
    }

    #[test]
    fn mistakes_are_named_before_anything_runs() {
        for (text, cause) in [
            ("", "0 steps"),
            ("steps: [{id: a, run: x, needs: b}, {id: b, run: x, needs: a}]", "circle: a, b"),
            ("steps: [{id: a, run: x, needs: c}]", "c, which is not a step"),
            ("steps: [{id: a, run: x}, {id: a, run: y}]", "two steps are called a"),
            ("steps: [{run: x, outputs: f}, {run: y, outputs: ./f}]", "both write"),
            ("steps: [{run: x, need: y}]", "need"),
            ("steps: [{uses: polish, with: {file: b.md}}]", "in place"),
            ("steps: [{uses: author review, with: {file: b.md}}]", "in place"),
            ("steps: [{uses: author rename, with: {file: b.md, old: A, new: B}}]", "in place"),
            ("steps: [{uses: study flashcard}]", "flashcard"),
            ("steps: [{uses: study, with: {file: b.md, cout: 3}}]", "has no option cout"),
            ("steps: [{uses: study, with: {file: b.md, count: many}}]", "many"),
        ] {
            let message = parse(text, Path::new("/project"), Xsarena::command).unwrap_err().message;
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
