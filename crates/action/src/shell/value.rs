//! What is known of a word, and of the data that flows between commands.

use std::borrow::Cow;
use std::rc::Rc;

/// How much of a value is known, most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    Exact,
    /// Any text that the glob matches.
    Pattern,
    /// One word. Its text shows each unknown piece as written, starting with `$`.
    Opaque,
    /// As `Opaque`, but any number of words.
    Words,
    /// Comes from the network.
    Fetched,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Value<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) certainty: Certainty,
}

pub(super) const WILDCARDS: [char; 3] = ['*', '?', '['];
const NUMBER: &str = "[0-9]*";

impl<'a> Value<'a> {
    pub(crate) fn new(text: impl Into<Cow<'a, str>>, certainty: Certainty) -> Self {
        Self { text: text.into(), certainty }
    }

    pub(crate) fn exact(text: impl Into<Cow<'a, str>>) -> Self {
        Self::new(text, Certainty::Exact)
    }

    /// A name or a glob, by whether it has a wildcard.
    pub(crate) fn glob(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        let certainty = if text.contains(WILDCARDS) { Certainty::Pattern } else { Certainty::Exact };
        Self { text, certainty }
    }

    /// The unknown value of `name`.
    pub(crate) fn opaque(name: &str) -> Self {
        Self::new(format!("${name}"), Certainty::Opaque)
    }

    pub(crate) fn number() -> Self {
        Self::new(NUMBER, Certainty::Pattern)
    }

    pub(crate) fn is_number(&self) -> bool {
        self.text == NUMBER || !self.text.is_empty() && self.text.bytes().all(|byte| byte.is_ascii_digit())
    }

    pub(crate) fn known(&self) -> Option<&str> {
        (self.certainty == Certainty::Exact).then_some(&self.text)
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.certainty >= Certainty::Opaque
    }

    /// Whether an option could hide in it.
    pub(super) fn may_be_option(&self) -> bool {
        self.certainty >= Certainty::Words || self.is_opaque() && self.text.starts_with(['$', '-'])
    }

    /// A piece of this value's text, as well known as the whole.
    pub(crate) fn piece<'b>(&self, text: &'b str) -> Value<'b> {
        match self.certainty {
            Certainty::Pattern => Value::glob(text),
            certainty => Value::new(text, certainty),
        }
    }

    pub(crate) fn borrowed(&self) -> Value<'_> {
        Value::new(&*self.text, self.certainty)
    }

    pub(crate) fn owned(&self) -> Value<'static> {
        Value::new(self.text.to_string(), self.certainty)
    }

    /// The path `name` inside this folder.
    pub(crate) fn child(&self, name: &Value<'_>) -> Value<'static> {
        Value::new(format!("{}/{}", self.text.trim_end_matches('/'), name.text), self.certainty.max(name.certainty))
    }

    /// The last name of this path.
    pub(crate) fn file_name(&self) -> Value<'_> {
        self.piece(self.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default())
    }

    /// The folder that holds this path.
    pub(crate) fn parent(&self) -> Value<'_> {
        match self.text.trim_end_matches('/').rsplit_once('/') {
            _ if self.is_opaque() => self.borrowed(),
            Some(("", _)) => Value::exact("/"),
            Some((folder, _)) => self.piece(folder),
            None => Value::exact("."),
        }
    }

    /// `values` with spaces between them.
    pub(crate) fn joined<'b>(values: impl IntoIterator<Item = &'b Value<'b>>) -> Value<'static> {
        let (mut text, mut certainty) = (String::new(), Certainty::Exact);
        for (index, value) in values.into_iter().enumerate() {
            text.extend([if index > 0 { " " } else { "" }, &value.text]);
            certainty = certainty.max(value.certainty);
        }
        Value::new(text, certainty)
    }
}

/// What a command reads or prints.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Stream {
    Empty,
    Text(Rc<str>),
    /// Lines that each match one of these globs, as a listing of files does.
    Lines(Rc<[Value<'static>]>),
    /// Lines that begin with a number and a colon.
    Numbered,
    /// What the file of this name holds.
    File(Rc<str>),
    /// The answer from this URL, or anything made from it.
    Fetched(Rc<str>),
    Opaque,
}

impl Stream {
    /// The stream of the one line `value`.
    pub(super) fn line(value: &Value<'_>) -> Self {
        match value.certainty {
            Certainty::Exact => Self::Text(format!("{}\n", value.text).into()),
            Certainty::Pattern => Self::Lines([value.owned()].into()),
            Certainty::Opaque | Certainty::Words => Self::Opaque,
            Certainty::Fetched => Self::Fetched("".into()),
        }
    }

    pub(super) fn followed_by(self, next: Self) -> Self {
        match (self, next) {
            (Self::Empty, only) | (only, Self::Empty) => only,
            (fetched @ Self::Fetched(_), _) | (_, fetched @ Self::Fetched(_)) => fetched,
            (Self::Text(first), Self::Text(second)) if first.len() + second.len() < 1 << 16 => {
                Self::Text(format!("{first}{second}").into())
            }
            _ => Self::Opaque,
        }
    }

    /// Something made from this stream.
    pub(super) fn changed(&self) -> Self {
        if matches!(self, Self::Fetched(_)) { self.clone() } else { Self::Opaque }
    }

    /// Some of this stream's lines, in any order.
    pub(super) fn filtered(&self) -> Self {
        match self {
            Self::Text(text) if text.len() < 4096 && !text.contains(['\'', '"', '\\', ' ', '\t']) => {
                Self::Lines(text.lines().map(|line| Value::exact(line.to_owned())).collect())
            }
            Self::Lines(_) | Self::Numbered | Self::Empty => self.clone(),
            _ => self.changed(),
        }
    }

    /// A value that stands for any one of the lines.
    pub(super) fn any_line(&self, name: &str) -> Value<'static> {
        match self.filtered() {
            Self::Lines(lines) => match &*lines {
                [] => Value::opaque(name),
                [only] => only.clone(),
                _ if lines.iter().all(Value::is_number) => Value::number(),
                _ if lines.iter().all(|line| !line.text.starts_with(['/', '.', '-']) && !line.text.contains("/.")) => {
                    Value::glob("**/*")
                }
                _ => Value::opaque(name),
            },
            Self::Fetched(_) => Value::new(format!("${name}"), Certainty::Fetched),
            _ => Value::opaque(name),
        }
    }
}
