//! Taking purged text out of this clone.

pub mod erasure;
pub mod scrub;
