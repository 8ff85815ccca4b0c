//! Taking purged text out of this clone, and keeping it out.

pub mod copies;
pub mod erasure;
pub mod exports;
pub mod scrub;
pub mod secrets;
