//! Writing, retracting and listing claims.

pub mod advice;
pub mod allow;
pub mod batch;
pub mod cue;
pub mod gc;
pub mod list;
pub mod ontology;
pub mod retract;
pub mod write;

pub use advice::advise;
pub use allow::set_allowed;
pub use gc::gc;
pub use list::{list, notes, peek, show};
pub use ontology::{ontology, set_cardinality};
pub use retract::retract;
pub use write::{supersede, write};
