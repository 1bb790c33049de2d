//! What every command knows: its flags, its project and its settings.

use crate::{args::Global, error::Result};

#[derive(Clone)]
pub(crate) struct Context {
    pub global: Global,
}

impl Context {
    pub fn new(global: Global) -> Result<Self> {
        Ok(Self { global })
    }
}
