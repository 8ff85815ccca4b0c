//! Memory on its way between refs and clones: what may come in, how it merges, and what goes on.

pub mod admit;
pub mod incoming;
pub mod remote;
pub mod reverts;
pub mod rulings;
pub mod share;
pub mod unpromoted;
