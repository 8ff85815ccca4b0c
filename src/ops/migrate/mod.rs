//! Bringing memory over from other tools, and moving all of it between repositories.

mod archive;
mod notes;
mod rebuild;
mod sources;

pub use sources::Source;
