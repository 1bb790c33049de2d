//! Rendering the prompt templates, built in or overridden.

use std::{
    collections::BTreeMap,
    sync::{
        LazyLock, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use minijinja::{AutoEscape, Environment, ErrorKind, Value, syntax::SyntaxConfig};
use serde::{Deserialize, Serialize};

use crate::{Directive, DirectiveKind, SpecError, spec::at_most};

const MAX_TEMPLATE_BYTES: usize = 256 << 10;
/// For one rendering of an override. A step is an instruction, or 64 bytes that are made or written.
const MAX_STEPS: u64 = 2_000_000;

/// A project's own templates, by the name of the built-in that each replaces.
pub type Overrides = BTreeMap<String, String>;

/// Compiles each template when it is first used, once in a process.
static BUILT_IN: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = environment();
    environment.set_loader(|name| {
        Ok(Directive::find(DirectiveKind::Template, name).map(|found| found.text.to_owned()))
    });
    environment
});

static RUNNER: OnceLock<Box<Runner>> = OnceLock::new();

type Runner = dyn Fn(TemplateTask) -> Option<Result<String, SpecError>> + Send + Sync;

/// An override is a program, and fuel does not stop every one from running for ever, or from
/// overflowing the stack. So a service has `runner` take each task to another process. It gives
/// `None` if that process had to be ended. The first runner stays.
pub fn run_overrides_by(
    runner: impl Fn(TemplateTask) -> Option<Result<String, SpecError>> + Send + Sync + 'static,
) {
    let _ = RUNNER.set(Box::new(runner));
}

/// Says what is wrong with `source` as a replacement for the built-in template `name`.
pub fn check_template(name: &str, source: &str) -> Result<(), SpecError> {
    Templates::new(&Overrides::from([(name.into(), source.into())])).map(drop)
}

/// The checking of a job's overrides, or the rendering of one.
#[derive(Clone, Serialize, Deserialize)]
pub struct TemplateTask {
    overrides: Overrides,
    /// A template's name, and its values.
    rendering: Option<(String, Value)>,
}

#[derive(Default)]
pub(crate) struct Templates {
    overrides: Overrides,
    /// One of them had to be ended, which would take as long again for each prompt.
    has_run_away: AtomicBool,
}

impl Templates {
    pub fn new(overrides: &Overrides) -> Result<Self, SpecError> {
        let templates = Self::checked_before(overrides);
        if !overrides.is_empty() {
            templates.run(None)?;
        }
        Ok(templates)
    }

    pub fn checked_before(overrides: &Overrides) -> Self {
        Self { overrides: overrides.clone(), ..Self::default() }
    }

    /// Renders a template, trimmed; `values` comes from `minijinja::context!`. An override that
    /// fails on these particular values gives way to the built-in, so that a job is not lost to it.
    pub fn render(&self, name: &str, values: Value) -> String {
        let text = self.render_override(name, &values).unwrap_or_else(|| {
            let rendered = BUILT_IN.get_template(name).and_then(|it| it.render(values));
            rendered.unwrap_or_else(|error| panic!("built-in template: {error:#}"))
        });
        if text.trim().len() == text.len() { text } else { text.trim().into() }
    }

    fn render_override(&self, name: &str, values: &Value) -> Option<String> {
        if !self.overrides.contains_key(name) || self.has_run_away.load(Ordering::Relaxed) {
            return None;
        }
        self.run(Some((name.into(), values.clone()))).ok()
    }

    fn run(&self, rendering: Option<(String, Value)>) -> Result<String, SpecError> {
        let task = TemplateTask { overrides: self.overrides.clone(), rendering };
        let Some(runner) = RUNNER.get() else { return task.run() };
        runner(task).unwrap_or_else(|| {
            self.has_run_away.store(true, Ordering::Relaxed);
            Err(SpecError::new("a prompt template takes too much time, memory or stack")
                .hint("look for a loop, a list or an expression that grows without end"))
        })
    }
}

impl TemplateTask {
    /// Does it in this process. A check gives no text.
    pub fn run(self) -> Result<String, SpecError> {
        let mut environment = environment();
        environment.set_fuel(Some(MAX_STEPS));
        for (name, source) in &self.overrides {
            add_override(&mut environment, name, source)?;
            if self.rendering.is_none() {
                try_out(&environment, name)?;
            }
        }
        let Some((name, values)) = self.rendering else { return Ok(String::new()) };
        let rendered = environment.get_template(&name).and_then(|it| it.render(values));
        rendered.map_err(|error| broken(&name, error))
    }
}

fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    // Without it, a template loops only over what it is given.
    environment.remove_global("range");
    environment
}

fn add_override(to: &mut Environment<'static>, name: &str, source: &str) -> Result<(), SpecError> {
    if Directive::find(DirectiveKind::Template, name).is_none() {
        return Err(SpecError::new(format!("there is no prompt template named {name:?}"))
            .hint("`xsarena directives list` names them"));
    }
    at_most(&format!("template {name}"), source.len(), MAX_TEMPLATE_BYTES, "bytes")?;
    to.add_template_owned(name.to_owned(), source.to_owned()).map_err(|error| broken(name, error))
}

fn try_out(overrides: &Environment, name: &str) -> Result<(), SpecError> {
    let template = overrides.get_template(name).map_err(|error| broken(name, error))?;
    let built_in = BUILT_IN.get_template(name).map_err(|error| broken(name, error))?;
    let mut known = Vec::from_iter(built_in.undeclared_variables(false));
    known.sort();
    let is_unknown = |used: &String| {
        !known.contains(used) && overrides.globals().all(|(global, _)| global != used)
    };
    if let Some(unknown) = template.undeclared_variables(false).into_iter().filter(is_unknown).min()
    {
        return Err(SpecError::new(format!("template {name} uses {unknown:?}, which is not set"))
            .hint(format!("it can use: {}", known.join(", "))));
    }
    // Filters and functions are only looked up when reached, so walk both sides of each condition.
    for filler in ["", "x"] {
        let values: BTreeMap<_, _> = known.iter().map(|name| (name.clone(), filler)).collect();
        if let Err(error) = template.render(Value::from(values))
            && matches!(
                error.kind(),
                ErrorKind::UnknownFilter
                    | ErrorKind::UnknownTest
                    | ErrorKind::UnknownFunction
                    | ErrorKind::UnknownMethod
                    | ErrorKind::TemplateNotFound
                    | ErrorKind::OutOfFuel
            )
        {
            return Err(broken(name, error));
        }
    }
    Ok(())
}

fn broken(name: &str, error: minijinja::Error) -> SpecError {
    SpecError::new(format!("template {name} is broken: {error}"))
        .hint(format!("compare it with `xsarena directives show {name}`"))
}

#[cfg(test)]
mod tests {
    use minijinja::context;

    use super::*;

    #[test]
    fn every_built_in_template_is_a_sound_override_of_itself() {
        for template in Directive::all(DirectiveKind::Template) {
            assert_eq!(check_template(template.name, template.text), Ok(()));
        }
    }

    #[test]
    fn a_bad_override_is_refused_with_its_cause() {
        for (name, source, cause) in [
            ("answr", "", "no prompt template named \"answr\""),
            ("answer", "{% if %}", "syntax error"),
            ("answer", "{{ subjcet }}", "\"subjcet\""),
            ("answer", "{% if subject %}{{ subject|shout }}{% endif %}", "shout"),
        ] {
            let error = check_template(name, source).unwrap_err();
            assert!(error.message.contains(cause), "{error}");
        }
    }

    #[test]
    fn an_override_that_runs_or_writes_without_end_gives_way_to_the_built_in() {
        let twice = "{% for a in subject %}{% for b in subject %}{% endfor %}{% endfor %}!";
        let wordy = "{% for a in subject %}{{ subject }}{% endfor %}";
        let values = || context! { subject => "tide ".repeat(4_000) };
        for source in [twice, wordy] {
            let overrides = Overrides::from([("answer".into(), source.into())]);
            let rendered = Templates::new(&overrides).unwrap().render("answer", values());
            assert!(rendered == Templates::default().render("answer", values()));
        }
    }

    #[test]
    fn an_override_wins_and_values_stay_text() {
        let overrides = Overrides::from([("answer".into(), "Q: {{ subject }}\n".into())]);
        let values = context! { subject => "<b> {{ 1 + 1 }}" };
        assert_eq!(
            Templates::new(&overrides).unwrap().render("answer", values),
            "Q: <b> {{ 1 + 1 }}"
        );
    }
}
