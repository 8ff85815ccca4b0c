//! Finding and mending damage.

pub mod damage;
pub mod doctor;
pub mod fsck;
pub mod lost;
pub mod strays;

pub use doctor::doctor;
pub use fsck::fsck;
