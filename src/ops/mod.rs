//! One folder for each capability: functions over a memory and a request. They return values and print nothing.

pub mod audit;
pub mod claims;
pub mod history;
pub mod ingest;
pub mod init;
pub mod lorefile;
pub mod merge;
pub mod migrate;
pub mod notebook;
pub mod purge;
pub mod recall;
pub mod repair;
pub mod review;
pub mod setup;
pub mod sync;
pub mod usage;
