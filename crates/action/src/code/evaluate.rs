//! Works out the strings that an expression may give, such as the path in `open(os.path.join(folder, name))`.

use super::tokens::Token;
use super::{Reader, Span};
use crate::shell::{Certainty, Value};
use crate::words::listed;

/// Every string that an expression may give or, for a list, hold.
pub(super) type Values = Vec<Value<'static>>;

const MOST_VALUES: usize = 32;
const DEPTH: usize = 12;
const COMPUTED: &str = "(a computed value)";

pub(super) fn unknown() -> Values {
    vec![Value::opaque(COMPUTED)]
}

/// `join` of each pair from `left` and `right`.
fn product(left: &Values, right: &Values, join: impl Fn(&Value<'_>, &Value<'_>) -> Value<'static>) -> Values {
    if left.len() * right.len() > MOST_VALUES || left.iter().chain(right).any(|value| value.text.len() > 4096) {
        return unknown();
    }
    left.iter().flat_map(|left| right.iter().map(|right| join(left, right))).collect()
}

fn concatenated(left: &Value<'_>, right: &Value<'_>) -> Value<'static> {
    Value::new(format!("{}{}", left.text, right.text), left.certainty.max(right.certainty))
}

/// As paths are joined: an absolute one replaces what is before it.
fn joined(left: &Value<'_>, right: &Value<'_>) -> Value<'static> {
    if right.text.starts_with('/') { right.owned() } else { left.child(right) }
}

impl Reader<'_, '_> {
    pub(super) fn values(&mut self, span: Span) -> Values {
        self.expression(span, 0)
    }

    /// The one value of `span`.
    pub(super) fn value(&mut self, span: Span) -> Value<'static> {
        let mut values = self.values(span);
        values.dedup();
        values.pop().filter(|_| values.is_empty()).unwrap_or(Value::opaque(COMPUTED))
    }

    pub(super) fn with_home(&self, path: Value<'static>) -> Value<'static> {
        match path.text.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                concatenated(&self.walker.home(), &path.piece(rest))
            }
            Some(_) => Value::opaque("~"),
            None => path,
        }
    }

    /// The items of a list that is written out, here or where its variable is set.
    pub(super) fn list(&mut self, span: Span) -> Option<Vec<Span>> {
        let span = match self.name(span.start).filter(|_| span.len() == 1) {
            Some(name) => {
                let uses: Vec<_> = self.uses(name).collect();
                let (&first, others) = uses.split_first()?;
                let is_changed = others.iter().any(|&at| {
                    self.is(at + 1, '.') || self.is(at + 1, '[') || self.is(at + 1, '+') || self.is(at + 1, '=')
                });
                (self.is(first + 1, '=') && !is_changed).then(|| first + 2..self.until(first + 2, ";"))?
            }
            None => span,
        };
        let (items, end) = self.is(span.start, '[').then(|| self.items(span.start))?;
        (end == span.end).then_some(items)
    }

    /// Where the object begins whose member follows the dot at `dot`.
    pub(super) fn object_start(&mut self, dot: usize) -> usize {
        let (mut at, mut open) = (dot, 0usize);
        while let Some(token) = self.tokens.get(at.wrapping_sub(1)).filter(|_| self.walker.spend(1)) {
            match token {
                Token::Mark(')' | ']') => open += 1,
                Token::Mark('(' | '[') if open > 0 => open -= 1,
                _ if open > 0 => {}
                Token::Mark('.') => {}
                Token::Name(name)
                    if self.name(at).is_none() && !listed("in if return with and or not else print", name) => {}
                _ => break,
            }
            at -= 1;
        }
        at
    }

    pub(super) fn expression(&mut self, mut span: Span, depth: usize) -> Values {
        if self.name(span.start).is_some() && self.assigns(span.start + 1) && span.len() > 2 {
            span.start += 2;
        }
        if depth > DEPTH || !self.walker.spend(64) {
            return unknown();
        }
        let (mut values, mut at) = self.term(span.clone(), depth);
        while at < span.end {
            let join = match self.tokens.get(at) {
                Some(Token::Mark('+')) => concatenated,
                Some(Token::Mark('/')) => joined,
                _ => return unknown(),
            };
            let (right, end) = self.term(at + 1..span.end, depth);
            (values, at) = (product(&values, &right, join), end);
        }
        if at == span.end && values.len() <= MOST_VALUES { values } else { unknown() }
    }

    /// The operand at the start of `span` with its members and calls, and the index after it.
    fn term(&mut self, span: Span, depth: usize) -> (Values, usize) {
        let (mut values, mut at) = match self.tokens.get(span.start) {
            Some(Token::Text(text)) => (vec![Value::exact(text.to_string())], span.start + 1),
            Some(Token::Number) => (vec![Value::number()], span.start + 1),
            Some(Token::Mark('(' | '[')) => {
                let (items, end) = self.items(span.start);
                (items.into_iter().flat_map(|item| self.expression(item, depth + 1)).collect(), end)
            }
            Some(Token::Name(name)) => self.named_term(name, span.start, depth + 1),
            _ => (unknown(), span.start + 1),
        };
        while let Some(member) = self.name(at + 1).filter(|_| at < span.end && self.is(at, '.')) {
            (values, at) = self.member(values, member, at + 2, depth);
        }
        (values, at)
    }

    /// The value of the variable, the call or the module's member at `at`, and the index after it.
    fn named_term(&mut self, name: &str, at: usize, depth: usize) -> (Values, usize) {
        let (full, end) = match self.reference(at) {
            Some(reference) => reference,
            None if self.is(at + 1, '(') => (name.into(), at + 1),
            None => return (self.variable(name, depth), at + 1),
        };
        if full == "sys.argv" || full == "process.argv" {
            // Any index may be any argument.
            let end = if self.is(end, '[') { self.items(end).1 } else { end };
            return (self.arguments.iter().map(Value::owned).collect(), end);
        }
        let (arguments, end) = if self.is(end, '(') { self.items(end) } else { (Vec::new(), end) };
        (self.function(&full, &arguments, depth), end)
    }

    fn function(&mut self, name: &str, arguments: &[Span], depth: usize) -> Values {
        let positional: Vec<_> =
            arguments.iter().filter(|argument| !self.is(argument.start + 1, '=')).cloned().collect();
        let mut given =
            positional.into_iter().map(|argument| self.expression(argument, depth)).collect::<Vec<_>>().into_iter();
        let first = given.next().unwrap_or(vec![Value::exact(".")]);
        let each = |change: &dyn Fn(Value<'static>) -> Value<'static>| first.iter().cloned().map(change).collect();
        match name {
            "os.path.join" | "pathlib.Path" | "path.resolve" => {
                given.fold(first, |left, right| product(&left, &right, joined))
            }
            "path.join" => given.fold(first, |left, right| product(&left, &right, |left, right| left.child(right))),
            "str" | "sorted" | "list" | "os.fspath" | "os.path.abspath" | "os.path.realpath" | "os.path.normpath" => {
                first
            }
            "os.path.expanduser" => each(&|path| self.with_home(path)),
            "os.path.dirname" | "path.dirname" => each(&parent),
            "os.path.basename" | "path.basename" => each(&|path| path.file_name().owned()),
            "glob.glob" | "glob.iglob" => {
                each(&|pattern| Value { certainty: pattern.certainty.max(Certainty::Pattern), ..pattern })
            }
            "os.listdir" | "fs.readdir" => vec![Value::glob("*")],
            // A number is no path: it stands for a stream, as a descriptor does.
            "range" | "io.StringIO" | "io.BytesIO" | "sys.stdin" | "sys.stdout" | "sys.stderr" => vec![Value::number()],
            "os.getcwd" | "process.cwd" | "pathlib.Path.cwd" | "__dirname" => vec![Value::exact(".")],
            "pathlib.Path.home" | "os.homedir" | "process.env.HOME" => vec![self.walker.home()],
            "tempfile.gettempdir" | "os.tmpdir" => vec![self.walker.temp_name().parent().owned()],
            "fs.mkdtemp" => each(&|start| concatenated(&start, &Value::exact("XXXXXX"))),
            _ if name.starts_with("tempfile.")
                && !arguments.iter().any(|argument| self.name(argument.start) == Some("dir")) =>
            {
                vec![self.walker.temp_name()]
            }
            "sys.executable" => vec![Value::exact("python")],
            "process.execPath" => vec![Value::exact("node")],
            _ => unknown(),
        }
    }

    /// What the member `name` of a path gives. Its arguments, if any, open at `at`.
    fn member(&mut self, paths: Values, name: &str, at: usize, depth: usize) -> (Values, usize) {
        let (arguments, end) = if self.is(at, '(') { self.items(at) } else { (Vec::new(), at) };
        let argument = arguments.first().map_or(Vec::new(), |argument| self.expression(argument.clone(), depth + 1));
        let below = |start: &'static str| {
            product(&paths, &argument, |path, glob| {
                path.child(&Value::new(format!("{start}{}", glob.text), glob.certainty.max(Certainty::Pattern)))
            })
        };
        let values = match name {
            "resolve" | "absolute" | "as_posix" | "toString" => paths,
            // That of a temporary file is its whole path.
            "name" if paths.iter().all(|path| path.text.contains("XXXXXX")) => paths,
            "name" => paths.iter().map(|path| path.file_name().owned()).collect(),
            "expanduser" => paths.into_iter().map(|path| self.with_home(path)).collect(),
            "parent" => paths.into_iter().map(parent).collect(),
            "joinpath" if arguments.len() == 1 => product(&paths, &argument, joined),
            "with_suffix" => {
                product(&paths, &argument, |path, suffix| concatenated(&path.parent().child(&Value::glob("*")), suffix))
            }
            "iterdir" => paths.iter().map(|path| path.child(&Value::glob("*"))).collect(),
            "glob" => below(""),
            "rglob" => below("**/"),
            _ => unknown(),
        };
        (values, end)
    }
}

/// The folder above `path`, which for `.` is `..`.
fn parent(path: Value<'static>) -> Value<'static> {
    if path.text.ends_with('.') { path.child(&Value::exact("..")) } else { path.parent().owned() }
}
