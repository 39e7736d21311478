//! From a word as written to the values that a program gets.

use shuck_ast::{Span, Word, WordPart, WordPartNode};

use super::braces::{self, BREAK, CLOSE, COMMA, OPEN, QUOTED, TILDE};
use super::text_at;
use crate::shell::step::brief;
use crate::shell::value::{Stream, WILDCARDS};
use crate::shell::{Certainty, Value, Walker, limits};

/// The quoting around a piece of a word.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    Bare,
    /// Unquoted, but neither split nor matched against files, as on the right of an assignment.
    Whole,
    Double,
    Heredoc,
}

/// A word while it is put together. Its text holds the marks of [`braces`].
pub(super) struct Draft {
    pub(super) text: String,
    pub(super) certainty: Certainty,
}

impl Draft {
    pub(super) fn new() -> Self {
        Self { text: String::new(), certainty: Certainty::Exact }
    }

    /// Adds text as it is written in the command. `None` if it holds syntax that the parser should have found.
    pub(super) fn literal(&mut self, written: &str, quoting: Quoting) -> Option<()> {
        let unquoted = matches!(quoting, Quoting::Bare | Quoting::Whole);
        let mut letters = written.chars().peekable();
        while let Some(letter) = letters.next() {
            let next = letters.peek().copied();
            match letter {
                '\\' if next == Some('\n') => drop(letters.next()),
                '\\' if unquoted
                    || matches!(next, Some('$' | '`' | '\\'))
                    || next == Some('"') && quoting == Quoting::Double =>
                {
                    self.text.push(letters.next()?);
                }
                '`' => return None,
                '$' if next.is_some_and(|next| next.is_ascii_alphanumeric() || "({[_@*#?$!-".contains(next)) => {
                    return None;
                }
                '$' if next == Some('\\') && letters.clone().nth(1) == Some('\n') => return None,
                // Brace expansion could put a name after it.
                '$' if quoting == Quoting::Bare && matches!(next, Some(',' | '}')) => return None,
                '"' if quoting != Quoting::Heredoc => return None,
                '\'' | ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')' if unquoted => return None,
                '~' if unquoted => self.text.push(TILDE),
                '{' if quoting == Quoting::Bare => self.text.push(OPEN),
                ',' if quoting == Quoting::Bare => self.text.push(COMMA),
                '}' if quoting == Quoting::Bare => self.text.push(CLOSE),
                _ => {
                    if quoting == Quoting::Bare && (letter == '*' || letter == '?' || letter == '[' && written != "[") {
                        self.certainty = self.certainty.max(Certainty::Pattern);
                    }
                    self.text.push(letter);
                }
            }
        }
        Some(())
    }
}

/// The value of a word with no expansion and no escape in it, which most are.
fn plain(written: &str) -> Option<&str> {
    let between = |quote| written.strip_prefix(quote)?.strip_suffix(quote);
    let is_plain = |byte: u8| {
        byte.is_ascii_alphanumeric()
            || matches!(byte, b'-' | b'.' | b'/' | b'_' | b'=' | b':' | b'+' | b',' | b'@' | b'%')
    };
    match written.as_bytes().first()? {
        b'\'' => between('\'').filter(|inner| !inner.contains('\'')),
        b'"' => between('"').filter(|inner| !inner.bytes().any(|byte| matches!(byte, b'"' | b'$' | b'`' | b'\\'))),
        _ => written.bytes().all(is_plain).then_some(written),
    }
}

impl Walker<'_> {
    /// Adds the arguments that `word` becomes to `values`.
    pub(super) fn expand<'s>(&mut self, word: &Word, source: &'s str, values: &mut Vec<Value<'s>>) {
        let Some(written) = text_at(word.span, source) else {
            return self.misread();
        };
        if let Some(text) = plain(written) {
            return values.push(Value::exact(text));
        }
        if let Some(name) = whole_array(written) {
            let all = self.variable(name);
            self.spend(all.iter().map(|value| value.text.len() + 16).sum());
            return values.extend(all);
        }
        let draft = self.draft(word, source, Quoting::Bare);
        let Some(texts) =
            braces::expand(draft.text).filter(|texts| self.spend(texts.iter().map(|text| text.len() + 16).sum()))
        else {
            self.unread("it expands to too many words");
            return values.push(Value::new("$…", Certainty::Words));
        };
        for field in texts.iter().flat_map(|text| text.split(BREAK)).filter(|field| !field.is_empty()) {
            values.push(self.finish(field, draft.certainty, false));
        }
    }

    /// The value of a word that is not split, such as the right of an assignment.
    pub(super) fn single<'s>(&mut self, word: &Word, source: &'s str) -> Value<'s> {
        if let Some(text) = text_at(word.span, source).and_then(plain) {
            return Value::exact(text);
        }
        let draft = self.draft(word, source, Quoting::Whole);
        self.finish(&draft.text, draft.certainty, true)
    }

    /// Replaces the marks in one field, and its tildes by the home folder.
    pub(super) fn finish(&self, field: &str, mut certainty: Certainty, assigned: bool) -> Value<'static> {
        let mut text = String::with_capacity(field.len());
        let mut letters = field.chars().peekable();
        let mut previous = None;
        while let Some(letter) = letters.next() {
            let names_variable =
                || text.split_once('=').is_some_and(|(name, _)| shuck_ast::is_shell_variable_name(name));
            if letter == TILDE
                && (previous.is_none() || matches!(previous, Some(':' | '=')) && (assigned || names_variable()))
            {
                let home = match letters.peek() {
                    None | Some('/' | ':') => self.home(),
                    Some(&QUOTED) => Value::exact("~"),
                    Some(_) => Value::opaque("~"),
                };
                certainty = certainty.max(home.certainty);
                text.push_str(&home.text);
            } else {
                text.extend(braces::unmarked(letter));
            }
            previous = Some(letter);
        }
        match certainty {
            // A glob would take the backslash for an escape.
            Certainty::Pattern if text.contains('\\') && text.contains(WILDCARDS) => {
                Value::new(text, Certainty::Opaque)
            }
            Certainty::Pattern => Value::glob(text),
            _ => Value::new(text, certainty),
        }
    }

    fn draft(&mut self, word: &Word, source: &str, quoting: Quoting) -> Draft {
        let mut draft = Draft::new();
        if self
            .pieces(&word.parts, word.span.start.offset()..word.span.end.offset(), source, quoting, &mut draft)
            .is_none()
        {
            self.misread();
            draft = Draft { text: "$…".into(), certainty: Certainty::Words };
        }
        draft
    }

    /// Adds the text in `range`. Whatever no expansion of `nodes` covers must be plain text.
    fn pieces(
        &mut self,
        nodes: &[WordPartNode],
        range: std::ops::Range<usize>,
        source: &str,
        quoting: Quoting,
        draft: &mut Draft,
    ) -> Option<()> {
        let mut at = range.start;
        for node in nodes.iter().filter(|node| !matches!(node.kind, WordPart::Literal(_))) {
            draft.literal(source.get(at..node.span.start.offset())?, quoting)?;
            at = node.span.end.offset();
            let written = text_at(node.span, source)?;
            match &node.kind {
                WordPart::SingleQuoted { .. } if quoting != Quoting::Double => single_quoted(written, draft)?,
                WordPart::DoubleQuoted { parts, dollar } if quoting != Quoting::Double => {
                    written.strip_prefix(if *dollar { "$\"" } else { "\"" })?.strip_suffix('"')?;
                    draft.text.push(QUOTED);
                    let start = node.span.start.offset() + 1 + usize::from(*dollar);
                    self.pieces(parts, start..at - 1, source, Quoting::Double, draft)?;
                }
                _ => {
                    // Braces come first in bash, so `$a{b,c}` names other variables.
                    if quoting == Quoting::Bare && source.get(at..range.end)?.starts_with('{') {
                        draft.certainty = draft.certainty.max(Certainty::Words);
                    }
                    self.expansion(node.span, source, quoting, draft)?;
                }
            }
        }
        draft.literal(source.get(at..range.end)?, quoting)
    }

    /// Adds the value of the substitution, sum or parameter at `span`.
    pub(super) fn expansion(&mut self, span: Span, source: &str, quoting: Quoting, draft: &mut Draft) -> Option<()> {
        let written = text_at(span, source)?;
        // A tilde before an expansion is plain text, even if that gives nothing.
        draft.text.extend(draft.text.ends_with(TILDE).then_some(QUOTED));
        let between = |open, close| written.strip_prefix(open)?.strip_suffix(close);
        let values = if let Some(sum) = between("$((", "))").or(between("$[", "]")) {
            // `$((a) | (b))` is a command in parentheses, and no sum.
            sum.chars().try_fold(0usize, |open, letter| match letter {
                '(' => Some(open + 1),
                ')' => open.checked_sub(1),
                _ => Some(open),
            })?;
            self.arithmetic(Some(sum));
            vec![Value::number()]
        } else if let Some(command) = between("$(", ")") {
            self.substitution(command, written, draft)
        } else if let Some(command) = between("`", "`") {
            if command.contains(['\\', '`']) {
                return None;
            }
            self.substitution(command, written, draft)
        } else if let Some(command) = between("<(", ")") {
            let printed = self.capture(|walker| walker.substituted(command));
            vec![self.pipe_name(printed)]
        } else if let Some(command) = between(">(", ")") {
            let stdin = std::mem::replace(&mut self.stdin, Stream::Opaque);
            self.substituted(command);
            self.stdin = stdin;
            self.print(|_| Stream::Opaque);
            vec![self.pipe_name(Stream::Opaque)]
        } else {
            self.parameter(between("${", "}").or(written.strip_prefix('$'))?)?
        };

        let splits = quoting == Quoting::Bare;
        for (index, value) in values.iter().enumerate() {
            if !self.spend(value.text.len()) {
                return None;
            }
            let mut certainty = value.certainty;
            if index > 0 {
                draft.text.push(if splits || quoting == Quoting::Double && written.contains('@') {
                    BREAK
                } else {
                    ' '
                });
            }
            if splits && (value.is_opaque() || self.scope.get("IFS").is_some()) {
                certainty = certainty.max(Certainty::Words);
            } else if splits && value.text.contains(WILDCARDS) {
                certainty = certainty.max(Certainty::Pattern);
            }
            let splits = splits && !value.is_opaque() && value.certainty == Certainty::Exact;
            draft.text.extend(
                value.text.chars().map(|letter| if splits && " \t\n".contains(letter) { BREAK } else { letter }),
            );
            draft.certainty = draft.certainty.max(certainty);
        }
        Some(())
    }

    /// Follows the command inside a substitution of any kind.
    fn substituted(&mut self, command: &str) {
        // Bash 5.2 loses a `;` that follows a here-document in a substitution.
        let after = command.split_once("<<").map(|(_, rest)| rest.trim_end()).filter(|rest| !rest.starts_with('<'));
        if after.is_some_and(|rest| rest.lines().take(1).chain(rest.lines().last()).any(|line| line.contains(';'))) {
            self.misread();
        }
        self.subshell(|walker| walker.source(command));
    }

    fn substitution(&mut self, command: &str, written: &str, draft: &Draft) -> Vec<Value<'static>> {
        let printed = self.capture(|walker| walker.substituted(command));
        let shown = || format!("${}", brief(written.trim_start_matches('$')));
        // A listing may be empty, which would leave the text ahead of it to stand alone.
        let starts_word = draft.text.chars().all(|letter| letter == QUOTED);
        let is_usable =
            |line: &Value<'_>| line.certainty == Certainty::Pattern && (starts_word || line.text.starts_with('['));
        match printed {
            Stream::Empty => Vec::new(),
            Stream::Text(text) if text.bytes().all(|byte| byte > braces::LAST_MARK) => {
                vec![Value::exact(text.trim_end_matches('\n').to_owned())]
            }
            Stream::Lines(lines) if lines.len() <= limits::WORDS && lines.iter().all(is_usable) => lines.to_vec(),
            Stream::Fetched(_) => vec![Value::new(shown(), Certainty::Fetched)],
            _ => vec![Value::new(shown(), Certainty::Opaque)],
        }
    }
}

/// The name of the array, if `written` is `"$@"` or `"${name[@]}"`.
fn whole_array(written: &str) -> Option<&str> {
    let name = written.strip_prefix("\"${").and_then(|rest| rest.strip_suffix("[@]}\""));
    name.filter(|name| shuck_ast::is_shell_variable_name(name)).or((written == "\"$@\"").then_some("@"))
}

fn single_quoted(written: &str, draft: &mut Draft) -> Option<()> {
    draft.text.push(QUOTED);
    match written.strip_prefix("$'") {
        None => {
            draft.text.push_str(written.strip_prefix('\'')?.strip_suffix('\'').filter(|inner| !inner.contains('\''))?)
        }
        Some(rest) => match crate::shell::builtin::unescape(rest.strip_suffix('\'')?) {
            Some(text) if text.bytes().all(|byte| byte > braces::LAST_MARK) => draft.text.push_str(&text),
            _ => {
                draft.text.push_str("$'…'");
                draft.certainty = draft.certainty.max(Certainty::Opaque);
            }
        },
    }
    Some(())
}
