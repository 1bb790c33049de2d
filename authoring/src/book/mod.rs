//! The book workflow: plan, write, judge, assemble.

mod spec;

pub use spec::*;

use crate::{Blobs, SpecError, preview::Job};

pub(crate) fn open(spec: BookSpec, _blobs: &Blobs) -> Result<Box<dyn Job>, SpecError> {
    spec.validate()?;
    Err(SpecError::new("this kind of job is not available"))
}
