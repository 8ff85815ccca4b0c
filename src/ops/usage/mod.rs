//! How memory is used, and what it lacks.

pub mod calls;
pub mod digest;
pub mod feedback;
pub mod holdout;
pub mod misses;
pub mod recurring;
pub mod stats;
pub mod uptake;
pub mod wanted;

pub use digest::digest;
pub use stats::stats;
pub use wanted::wanted;
