//! The work loop: planning tasks, taking them, reporting on them, and reviewing the result.

pub mod diff;
pub mod item;
pub mod items;
pub mod measures;
pub mod plan;
pub mod report;
pub mod retro;
mod steps;
pub mod take;
pub mod templates;
