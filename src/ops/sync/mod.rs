//! Sharing memory over ordinary remotes: fetch, merge by the ladder, push.

mod agents;
mod exchange;
mod fetch;
mod first_fetch;
mod from_file;
mod on_branch;
mod pull;
mod push;
mod run;
mod startup;
mod survey;
mod upkeep;
mod waiting;
mod watch;

pub use exchange::{
    Fetched, fetch, note_failed_sync, remote_label, sync, sync_unattended, sync_with,
};
pub use fetch::{fetch_memory, has_cut_history};
pub use first_fetch::{adopt, is_fresh_clone, require_teams_memory, shows_use};
pub use push::unpushed;
pub use run::{Direction, Request, Sync, Traffic, Trigger};
pub use startup::{Startup, after_pull, start_up};
pub use survey::{Holding, survey};
pub use waiting::left_waiting;
pub use watch::{Watch, sync_in_turn};
