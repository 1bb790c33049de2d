//! Study material made from a book.

use serde::{Deserialize, Serialize};

use crate::{Blobs, Directive, SpecError, preview::Job};

pub(crate) const TEMPLATES: &[Directive] = &[];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StudySpec {}

pub(crate) fn open(_spec: StudySpec, _blobs: &Blobs) -> Result<Box<dyn Job>, SpecError> {
    Err(SpecError::new("this kind of job is not available"))
}
