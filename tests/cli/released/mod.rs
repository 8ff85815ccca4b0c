//! The two promises, checked against what each release left in `fixtures/releases`.

mod changes;
mod ids;
mod interface;
mod json;
mod library;
mod release;
mod sessions;
mod settings;
mod steps;
mod stores;
