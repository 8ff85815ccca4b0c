//! The fold and the ladder, without git.
