//! Writing, revising, discussing, retracting and listing notes.

pub mod advice;
pub mod allow;
pub mod batch;
mod carry;
pub mod cue;
pub mod edit;
pub mod gc;
pub(super) mod lineage;
pub mod list;
pub mod ontology;
pub mod pin;
pub mod rename;
pub mod retract;
pub mod sections;
pub mod talk;
pub mod write;

pub use advice::advise;
pub use allow::set_allowed;
pub use edit::edit;
pub use gc::gc;
pub use list::{list, notes, peek, show};
pub use ontology::{ontology, set_cardinality};
pub use rename::rename;
pub use retract::retract;
pub use sections::page;
pub use talk::talk;
pub use write::{supersede, write};
