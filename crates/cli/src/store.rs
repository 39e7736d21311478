//! Carries the core's file writes.
