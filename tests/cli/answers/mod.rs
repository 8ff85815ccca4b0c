//! What is served is right: after a revert, on each date, and for each section and package.

mod dates;
mod folders;
mod moves;
mod packages;
mod reverts;
mod sections;
