//! Turns `uses` and `with` into a command line.
//!
//! The options come from the command tree itself, so every command is a step, and a mistake is
//! caught while planning.

use std::fmt;

use clap::{Arg, ArgAction, Command, builder::ValueParser};
use serde_json::{Map, Value};
use xsarena_project::{
    Error, Result,
    text::{nearest, one_line, shell_word},
};

const SHORT_NAMES: [(&str, &str); 5] = [
    ("book", "run book"),
    ("analyze", "analyze continuity"),
    ("polish", "author polish"),
    ("study", "study flashcards"),
    ("publish", "author publish"),
];
const EDIT_IN_PLACE: [&str; 5] = ["polish", "revise", "review", "rename", "continue"];

/// Makes the command tree of `xsarena`, which a step may use any part of.
pub(super) type Tree = fn() -> Command;

#[derive(Debug)]
pub(super) enum Action {
    Own { options: Vec<String>, values: Vec<String>, can_overwrite: bool },
    Shell(String),
}

/// An action, and the files that it is known to read and write.
pub(super) struct Resolved {
    pub action: Action,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub always: bool,
}

impl Action {
    pub fn shell(script: String) -> Resolved {
        Resolved { action: Self::Shell(script), inputs: vec![], outputs: vec![], always: false }
    }

    pub fn resolve(uses: &str, with: Map<String, Value>, tree: Tree) -> Result<Resolved> {
        if let Some(script) = python_tool(uses, &with) {
            return Ok(Resolved { always: true, ..Self::shell(script) });
        }
        let full = SHORT_NAMES.iter().find(|(short, _)| *short == uses).map_or(uses, |name| name.1);
        let mut options: Vec<_> =
            full.replace('.', " ").split_whitespace().map(String::from).collect();
        let mut tree = tree();
        tree.build();
        let command = find(&tree, &options)?;

        let mut placed = Vec::new();
        let mut inputs = Vec::new();
        let mut outputs = Vec::new();
        for (key, value) in &with {
            let argument = argument(command, key, full)?;
            let mut values = texts(value);
            if argument.get_id() == "backend" && value.is_null() {
                values.push("null".into());
            }
            if argument.get_long() == Some("out") || argument.get_id() == "out" {
                outputs.extend(values.clone());
            } else if argument.get_value_parser().type_id() == ValueParser::path_buf().type_id() {
                inputs.extend(values.clone());
            }
            match (argument.get_long(), argument.get_action(), value) {
                (None, ..) => placed.push((argument.get_index(), values)),
                (Some(_), ArgAction::SetTrue, Value::Bool(false)) => {}
                (Some(long), ArgAction::SetTrue, Value::Bool(true)) => {
                    options.push(format!("--{long}"))
                }
                (Some(long), ..) => {
                    options.extend(values.iter().map(|one| format!("--{long}={one}")))
                }
            }
        }
        // The steps that read the file could not tell which version they wait for.
        if outputs.is_empty() && EDIT_IN_PLACE.contains(&command.get_name())
            || options.iter().any(|option| option == "--in-place")
        {
            return Err(Error::usage(format!("{full} would change its input in place"))
                .hint("give it an `out`, and have later steps read that"));
        }
        placed.sort();
        let can_overwrite = command.get_arguments().any(|one| one.get_long() == Some("overwrite"));
        let values = placed.into_iter().flat_map(|(_, values)| values).collect();
        let action = Self::Own { options, values, can_overwrite };
        let line = ["xsarena".into()].into_iter().chain(action.arguments(&[]));
        tree.try_get_matches_from(line).map_err(|error| {
            let text = error.to_string();
            let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            Error::usage(one_line(cause)).hint(format!("see `xsarena {full} --help`"))
        })?;
        Ok(Resolved { action, inputs, outputs, always: false })
    }

    /// The arguments for `xsarena`, with `extra` options in place of any of the same name.
    pub fn arguments(&self, extra: &[String]) -> Vec<String> {
        let Self::Own { options, values, .. } = self else { return Vec::new() };
        let replaced = |option: &&String| {
            extra.iter().any(|other| other.split('=').next() == option.split('=').next())
        };
        let separator = values.iter().any(|value| value.starts_with('-')).then(|| "--".to_string());
        let kept = options.iter().filter(|option| !replaced(option));
        kept.chain(extra).chain(&separator).chain(values).cloned().collect()
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Shell(script) => f.write_str(script.trim()),
            Self::Own { .. } => {
                f.write_str("xsarena")?;
                self.arguments(&[]).iter().try_for_each(|word| write!(f, " {}", shell_word(word)))
            }
        }
    }
}

/// The steps that pipelines of the Python XSArena use.
fn python_tool(uses: &str, with: &Map<String, Value>) -> Option<String> {
    Some(match uses {
        "ruff-fix" => "ruff check . --fix".into(),
        "black-format" => "black .".into(),
        "pytest" => "pytest -q".into(),
        "git-commit" => {
            let message =
                with.get("message").map_or("Run the pipeline".into(), |m| texts(m).concat());
            format!("git add . && git commit -m {}", shell_word(&message))
        }
        _ => return None,
    })
}

fn find<'a>(tree: &'a Command, names: &[String]) -> Result<&'a Command> {
    let choices = |group: &Command| {
        let shown = group.get_subcommands().filter(|one| !one.is_hide_set());
        let names: Vec<_> = shown.map(Command::get_name).filter(|name| *name != "help").collect();
        let short = SHORT_NAMES.map(|(short, _)| short).join(", ");
        match group.get_name() {
            "xsarena" => format!("use one of {short}, or a command such as `study quiz`"),
            _ if names.is_empty() => "put a command's arguments under `with`".into(),
            name => format!("{name} has: {}", names.join(", ")),
        }
    };
    let unknown = |group| {
        Error::usage(format!("`{}` is not a command", names.join(" "))).hint(choices(group))
    };
    let command = names
        .iter()
        .try_fold(tree, |group, name| group.find_subcommand(name).ok_or_else(|| unknown(group)))?;
    if command.has_subcommands() { Err(unknown(command)) } else { Ok(command) }
}

/// An option goes by its long name, and any other argument by the name that `--help` shows.
fn argument<'a>(command: &'a Command, key: &str, uses: &str) -> Result<&'a Arg> {
    let name = |argument: &Arg| {
        let shown = argument.get_value_names().and_then(<[_]>::first).map(|name| name.as_str());
        let name = argument.get_long().or(shown).unwrap_or(argument.get_id().as_str());
        name.to_lowercase().replace('_', "-")
    };
    let wanted = key.replace('_', "-");
    let first_file = || command.get_positionals().next().filter(|_| wanted == "file");
    command.get_arguments().find(|one| name(one) == wanted).or_else(first_file).ok_or_else(|| {
        let names: Vec<_> = command.get_arguments().map(name).collect();
        let hint = match nearest(key, names.iter().map(String::as_str)) {
            Some(near) => format!("did you mean {near}?"),
            None => format!("see `xsarena {uses} --help`"),
        };
        Error::usage(format!("{uses} has no option {key}")).hint(hint)
    })
}

/// One value or a list of them, as text.
pub(super) fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(pairs) => {
            pairs.iter().map(|(name, value)| format!("{name}={}", texts(value).join(","))).collect()
        }
        other => vec![other.to_string()],
    }
}
