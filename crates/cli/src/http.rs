//! Carries the core's HTTP requests.
