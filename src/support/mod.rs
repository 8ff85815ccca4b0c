//! What any program needs: text, dates, files and processes. Nothing here knows of memory.

pub mod cancellation;
pub mod dates;
pub mod files;
pub mod front_matter;
pub mod invisible;
pub mod lookalike;
pub mod markdown;
pub mod private;
pub mod process;
pub mod shell;
pub mod tags;
pub mod text;
pub mod trace;
pub mod user_data;
pub mod yaml;
