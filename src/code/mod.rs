//! Reading the project's code: its languages, the facts that it yields, and anchors to its lines.

pub mod anchors;
pub mod extract;
pub mod lang;
