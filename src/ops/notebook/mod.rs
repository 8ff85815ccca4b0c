//! Memory as a shared notebook: links, sections, discussions, work items and what gets read.

mod lineage;
mod reads;
pub mod talk;
