//! A job's own prompt templates are programs, so a service runs them in the child.

use std::{path::PathBuf, sync::Mutex};

use tokio::runtime::{Handle, RuntimeFlavor};
use xsarena_authoring::{SpecError, TemplateTask, run_overrides_by};

use super::{limits::Limits, messages::Request, process::Process};
use crate::{error::Error, project::Project};

struct Runner {
    program: PathBuf,
    process: Option<Process>,
}

/// Holds for the rest of this process's life. The child is started by the first job that needs it.
pub fn confine_templates(project: &Project) {
    let runner = Mutex::new(Runner { program: project.converter(), process: None });
    run_overrides_by(move |task| {
        let run = || runner.lock().unwrap().run(task);
        match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
            Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(run),
            _ => run(),
        }
    });
}

impl Runner {
    fn run(&mut self, task: TemplateTask) -> Option<Result<String, SpecError>> {
        self.process.take_if(|process| !process.is_alive());
        let process = match &mut self.process {
            Some(process) => process,
            None => match Process::start(&self.program) {
                Ok(process) => self.process.insert(process),
                // A coordinator may be installed without `xsarena`.
                Err(Error { message, .. }) => {
                    tracing::warn!("a job's prompt template is run with no limits: {message}");
                    return Some(task.run());
                }
            },
        };
        let answer = process.ask(Limits::OF_A_TEMPLATE, Request::Template(task));
        let answer = answer
            .inspect_err(|ending| tracing::warn!("a job's prompt template was ended: {ending}"))
            .ok()?;
        Some(answer.map_err(|Error { message, hint, .. }| SpecError { message, hint }))
    }
}
