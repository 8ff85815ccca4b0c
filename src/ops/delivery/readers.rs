//! The stores that a tool's call is checked against, each opened once for all that it may bring.

use crate::error::Result;
use crate::memory::{Memory, Scope};
use crate::ops::recall::search::StoreReader;

pub struct Readers<'a> {
    pub(super) project: StoreReader<'a>,
    pub(super) personal: Option<StoreReader<'a>>,
}

impl<'a> Readers<'a> {
    pub fn open(
        memory: &'a Memory,
        personal: Option<&'a Memory>,
        scope: &'a Scope,
    ) -> Result<Self> {
        Ok(Self {
            project: StoreReader::open(memory, scope)?,
            personal: personal.and_then(|own| StoreReader::open(own, scope).ok()),
        })
    }
}
