//! What stands in for the model in a build without the feature `embeddings`.

use super::{Usage, Vector};
use crate::error::{Error, Result};

pub enum Model {}

impl Model {
    pub fn load(_: Usage) -> Result<Self> {
        Err(left_out())
    }

    pub fn embed(&self, _: &str) -> Result<Vector> {
        match *self {}
    }
}

pub fn require_runtime() -> Result<()> {
    Err(left_out())
}

pub fn download(_: &str, _: u64, _: &mut dyn FnMut(u64)) -> Result<Vec<u8>> {
    Err(left_out())
}

fn left_out() -> Error {
    Error::input("this build of git lore cannot run the model")
        .with_hint("build it with the cargo feature `embeddings`")
}
