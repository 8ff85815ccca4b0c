//! Memory as a shared notebook: links, sections, discussions, work items and what gets read.

pub mod advice;
mod carry;
pub mod digest;
pub(super) mod lineage;
pub mod reads;
mod rename;
pub mod sections;
pub mod stats;
pub mod talk;
pub mod wanted;
pub mod work;
