//! The child's side.

use std::io::{self, Read, Write};

use serde::Serialize;
use xsarena_prose::Passage;

use super::{
    edition::{Edition, Format, Published},
    import::{Imported, Original},
    limits::Limits,
    messages::{Answer, RELEASE, Request, Source, send},
    snippet::{Rendered, Snippet},
};
use crate::error::{Error, Result};

/// The readers and the typesetter. What is read of a source comes with warnings of what could not be.
pub trait Formats {
    fn text(&self, source: &Source) -> Result<(String, Vec<String>)>;

    fn passages(&self, source: &Source) -> Result<(Vec<Passage>, Vec<String>)>;

    fn import(&self, original: &Original) -> Result<Imported>;

    /// A formula knows the commands that those before it define.
    fn render(&self, snippets: &[Snippet]) -> Vec<Rendered>;

    fn publish(&self, markdown: &str, format: Format, edition: &Edition) -> Result<Published>;
}

/// Answers requests until the parent goes. It is all that its process may do, since it ends the
/// process when a request passes its limits.
pub fn serve(
    formats: &impl Formats,
    mut input: impl Read,
    mut output: impl Write,
) -> io::Result<()> {
    send(&mut output, &RELEASE)?;
    while let Ok((limits, request)) = rmp_serde::from_read::<_, (Limits, Request)>(&mut input) {
        match request {
            Request::Text(source) => {
                answer(&mut output, limits.enforce(|| formats.text(&source)))?;
            }
            Request::Passages(source) => {
                answer(&mut output, limits.enforce(|| formats.passages(&source)))?;
            }
            Request::Import(original) => {
                answer(&mut output, limits.enforce(|| formats.import(&original)))?;
            }
            Request::Snippets(snippets) => {
                answer(&mut output, limits.enforce(|| Ok(formats.render(&snippets))))?;
            }
            Request::Template(task) => {
                answer(&mut output, limits.enforce(|| task.run().map_err(Error::from)))?;
            }
            Request::Publish { markdown, format, edition } => {
                let published = limits.enforce(|| formats.publish(&markdown, format, &edition));
                answer(&mut output, published)?;
            }
        }
    }
    Ok(())
}

fn answer<T: Serialize>(output: &mut impl Write, outcome: Result<T>) -> io::Result<()> {
    let answer: Answer<T> = outcome.map_err(|error| (error.message, error.hint));
    send(output, &answer)
}
