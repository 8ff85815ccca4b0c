//! Writing, revising, discussing, retracting and listing notes.

pub mod advice;
pub mod allow;
pub mod audience;
pub mod batch;
pub mod cue;
pub mod edit;
pub mod gc;
pub(super) mod lineage;
pub mod list;
pub mod merge;
pub mod ontology;
pub mod pin;
pub mod place;
pub mod rename;
pub mod retract;
pub mod revise;
pub mod sections;
pub mod supersede;
pub mod support;
pub mod talk;
pub mod text;
pub mod write;

pub use allow::set_allowed;
pub use audience::record;
pub use edit::edit;
pub use gc::gc;
pub use list::{list, list_with_personal, notes, peek};
pub use ontology::{ontology, set_cardinality};
pub use rename::rename;
pub use retract::retract;
pub use sections::page;
pub use supersede::supersede;
pub use talk::talk;
pub use write::write;
