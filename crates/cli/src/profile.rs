//! A Hermes profile: its folders, variables and the gate's configuration.
