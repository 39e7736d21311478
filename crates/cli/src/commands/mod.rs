//! One module for each subcommand.

pub(crate) mod audit;
pub(crate) mod check;
pub(crate) mod classify;
pub(crate) mod compile;
pub(crate) mod confine;
pub(crate) mod doctor;
pub(crate) mod install;
pub(crate) mod mode;
pub(crate) mod ntfy;
pub(crate) mod rules;
pub(crate) mod run;
pub(crate) mod serve;
pub(crate) mod undo;
pub(crate) mod uninstall;
