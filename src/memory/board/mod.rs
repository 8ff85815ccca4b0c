//! Reading work items. An item's notes are on its writer's ref, and its tasks are on main.

mod closed;
mod notes;
mod tasks;

pub use self::closed::ClosedItems;
pub use self::notes::{ItemNotes, ItemPart, newest, slug_of};
pub use self::tasks::{Board, Progress, Task, VARIANT_MARK, item_claim, subject};
