//! The work loop: planning tasks, taking them, reporting on them, and reviewing the result.

pub mod control;
pub mod diff;
mod files;
pub mod item_notes;
pub mod listing;
pub mod measures;
mod names;
mod owner;
pub mod plan;
pub mod report;
pub mod retro;
mod steps;
pub mod take;
pub mod templates;
