//! The ways in which an effect can't be worked out.

use std::borrow::Cow;
use std::fmt;

/// What is not known. Each variant but the first holds its cause as a clause: "a file's name comes from `$OUT`".
#[derive(Clone, Debug, PartialEq)]
pub enum Unknown {
    /// A program that no table lists, by its name. The user can vouch for it.
    Program(Cow<'static, str>),
    /// Code that nothing conceals, but that the gate can't read: another language, a library that it doesn't follow, a
    /// subcommand that no table lists.
    Code(Cow<'static, str>),
    /// What a known program is aimed at: a file, an address, an option.
    Target(Cow<'static, str>),
    /// Which command runs, as in `eval "$next"` or `base64 -d | sh`.
    Command(Cow<'static, str>),
    /// Some of the call was not read at all: past a limit, or in syntax that isn't understood. It could be anything.
    Unread(Cow<'static, str>),
    /// A tool's arguments, which are missing, mistyped or of a kind that can't be followed.
    Arguments(Cow<'static, str>),
}

impl Unknown {
    /// Whether this is a program or code that the gate merely can't read, with no sign of harm or of concealment.
    pub fn is_merely_unreadable(&self) -> bool {
        matches!(self, Self::Program(_) | Self::Code(_))
    }
}

/// The cause as a clause, not redacted.
impl fmt::Display for Unknown {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program(name) => write!(out, "`{name}` is not a program that the gate knows"),
            Self::Unread(why) => write!(out, "{why}, so not all of it was read"),
            Self::Code(why) | Self::Target(why) | Self::Command(why) | Self::Arguments(why) => out.write_str(why),
        }
    }
}
