//! Past any of these, a command is unknown. All lie well above real use.

/// The bytes of one command or script.
pub const SIZE: usize = 512 * 1024;
/// Levels of groups, substitutions, wrappers, functions and scripts inside each other.
pub const DEPTH: usize = 24;
/// The words that one word may expand to, and the rounds of a `for` loop that are followed one by one.
pub const WORDS: usize = 1024;
/// Simple commands followed for one call, counting each round of a loop.
pub const STEPS: usize = 4000;

/// Work is counted in bytes of text read or made. A command, a file operand or a level of nesting counts as this many.
pub(crate) const STEP_COST: usize = 256;
pub(crate) const FUEL: usize = 2 * SIZE + STEPS * STEP_COST;
/// What a makefile adds to that for each of its bytes.
pub(super) const WORK_PER_BYTE: usize = 64;
/// Levels of `${` inside each other.
pub(super) const PARAMETER_DEPTH: usize = 6;
/// Levels of brackets of any kind, even in quotes.
pub(super) const BRACKETS: usize = 64;
/// The bytes of one `$((…))`, `[[ … ]]` or `${…}`.
pub(super) const EXPRESSION: usize = 1024;
/// The folders that the shell may be in at one point.
pub(super) const FOLDERS: usize = 8;
