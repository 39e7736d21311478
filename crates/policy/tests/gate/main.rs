//! Verdicts on whole calls, on a disk in memory. No call in these tests is ever run.

#![cfg(test)]

mod config;
mod denials;
mod grants;
mod guards;
mod layers;
mod modes;
mod ordinary;
mod saved;
mod support;
mod typed;
mod undo;
mod words;
