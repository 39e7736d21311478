//! Works out the strings that an expression may give, such as the path in `open(os.path.join(folder, name))`.
//!
//! A variable stands for every value that the code gives it anywhere, so no order of execution is assumed.

use super::tokens::Token;
use super::{Dialect, Reader, Span};
use crate::shell::names::listed;
use crate::shell::{Kind, Value};

/// Every string that an expression may give or, for a list, hold.
type Values = Vec<Value<'static>>;

const MOST_VALUES: usize = 32;
const DEPTH: usize = 12;

fn unknown() -> Values {
    vec![Value::opaque("(a computed value)")]
}

/// `join` of each pair from `left` and `right`.
fn product(left: &Values, right: &Values, join: impl Fn(&Value<'_>, &Value<'_>) -> Value<'static>) -> Values {
    if left.len() * right.len() > MOST_VALUES || left.iter().chain(right).any(|value| value.text.len() > 4096) {
        return unknown();
    }
    left.iter().flat_map(|left| right.iter().map(|right| join(left, right))).collect()
}

fn concatenated(left: &Value<'_>, right: &Value<'_>) -> Value<'static> {
    Value::new(format!("{}{}", left.text, right.text), left.kind.max(right.kind))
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
        values.pop().filter(|_| values.is_empty()).unwrap_or(Value::opaque("(a computed value)"))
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

    fn expression(&mut self, mut span: Span, depth: usize) -> Values {
        if self.name(span.start).is_some()
            && self.is(span.start + 1, '=')
            && span.len() > 2
            && !self.is(span.start + 2, '=')
        {
            span.start += 2;
        }
        if depth > DEPTH || !self.walker.spend(64) {
            return unknown();
        }
        let (mut values, mut at) = self.term(span.start, depth);
        while at < span.end {
            let join = match self.tokens.get(at) {
                Some(Token::Mark('+')) => concatenated,
                Some(Token::Mark('/')) => joined,
                _ => return unknown(),
            };
            let (right, end) = self.term(at + 1, depth);
            (values, at) = (product(&values, &right, join), end);
        }
        if at == span.end && values.len() <= MOST_VALUES { values } else { unknown() }
    }

    /// An operand with its members and calls, and the index after it.
    fn term(&mut self, at: usize, depth: usize) -> (Values, usize) {
        let (mut values, mut at) = match self.tokens.get(at) {
            Some(Token::Text(text)) => (vec![Value::exact(text.to_string())], at + 1),
            Some(Token::Number) => (vec![Value::number()], at + 1),
            Some(Token::Mark('(' | '[')) => {
                let (items, end) = self.items(at);
                (items.into_iter().flat_map(|item| self.expression(item, depth + 1)).collect(), end)
            }
            Some(Token::Name(name)) => {
                let (full, end) = self.reference(at).unwrap_or(((*name).into(), at + 1));
                let (arguments, end) = if self.is(end, '(') { self.items(end) } else { (Vec::new(), end) };
                if end == at + 1 && full == *name && !name.starts_with("__") {
                    (self.variable(name, depth + 1), end)
                } else {
                    return self.members(&full, &arguments, end, depth);
                }
            }
            _ => (unknown(), at + 1),
        };
        while let Some(member) = self.name(at + 1).filter(|_| self.is(at, '.')) {
            (values, at) = self.member(values, member, at + 2, depth);
        }
        (values, at)
    }

    /// The result of the function `name`, with the members that follow it at `at`.
    fn members(&mut self, name: &str, arguments: &[Span], mut at: usize, depth: usize) -> (Values, usize) {
        let mut values = if name == "sys.argv" || name == "process.argv" {
            // Any index may be any argument.
            at = if self.is(at, '[') { self.items(at).1 } else { at };
            self.arguments.iter().map(Value::owned).collect()
        } else {
            self.function(name, arguments, depth + 1)
        };
        while let Some(member) = self.name(at + 1).filter(|_| self.is(at, '.')) {
            (values, at) = self.member(values, member, at + 2, depth);
        }
        (values, at)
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
            "glob.glob" | "glob.iglob" => each(&|pattern| Value { kind: pattern.kind.max(Kind::Pattern), ..pattern }),
            "os.listdir" | "fs.readdir" => vec![Value::glob("*")],
            "range" => vec![Value::number()],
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
                path.child(&Value::new(format!("{start}{}", glob.text), glob.kind.max(Kind::Pattern)))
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

    fn uses(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.tokens.len()).filter(move |&at| self.name(at) == Some(name) && !self.follows(at, "."))
    }

    /// Every value that the code gives to the variable `name`.
    fn variable(&mut self, name: &str, depth: usize) -> Values {
        if !self.walker.spend(self.tokens.len() / 8) {
            return unknown();
        }
        let (mut values, mut is_set) = (Vec::new(), false);
        for at in self.uses(name).collect::<Vec<_>>() {
            if let Some(found) = self.binding(at, depth) {
                values.extend(found);
                is_set = true;
            }
            if values.iter().any(Value::is_opaque) {
                return unknown();
            }
        }
        values.dedup();
        if is_set { values } else { unknown() }
    }

    /// What the variable at `at` is given there; `None` where it is only used.
    fn binding(&mut self, at: usize, depth: usize) -> Option<Values> {
        let before = self.name(at.wrapping_sub(1));
        // The names that are set together with it, as in `a, b = …` or `for a, b in …`.
        let in_targets = |&index: &usize| {
            self.name(index).is_some_and(|name| !listed("for in of def function lambda as", name))
                || self.is(index, ',')
        };
        let first = (0..at).rev().take(16).take_while(in_targets).last().unwrap_or(at);
        let last = (at..).take(16).take_while(in_targets).last().unwrap_or(at);
        let opener = self.name(first.wrapping_sub(1 + usize::from(self.follows(first, "(["))));
        let after = last
            + 1
            + usize::from(self.follows(first, "([{") && !self.is(last + 1, '=') && self.name(last + 1).is_none());
        let is_single = !(first..=last).any(|index| self.is(index, ','));

        if opener == Some("for") && matches!(self.name(after), Some("in" | "of")) {
            let end = self.until(after + 1, ":;");
            let end = (after + 1..end).find(|&index| matches!(self.name(index), Some("if" | "for"))).unwrap_or(end);
            return Some(match self.reference(after + 1) {
                Some((walk, open)) if walk == "os.walk" && at == first => {
                    let top =
                        self.items(open).0.first().map_or_else(unknown, |top| self.expression(top.clone(), depth));
                    top.iter().map(|top| top.child(&Value::glob("**"))).collect()
                }
                Some((walk, _)) if walk == "os.walk" => vec![Value::glob("*")],
                _ if is_single => self.expression(after + 1..end, depth),
                _ => unknown(),
            });
        }
        if let Some(given) = self.parameter(at, depth) {
            return Some(given);
        }
        if before == Some("as") {
            let start = self.object_start(at - 1);
            return Some(self.expression(start..at - 1, depth));
        }
        if self.is(at + 1, '.')
            && self.name(at + 2).is_some_and(|method| listed("append push add extend insert unshift", method))
        {
            let added = self.items(at + 3).0.pop()?;
            return Some(self.expression(added, depth));
        }
        let assigns = |index: usize| self.is(index, '=') && !self.is(index + 1, '=');
        if assigns(at + 1)
            && !self.is(at + 2, '>')
            && (is_single || self.dialect == Dialect::JavaScript)
            && !self.follows(at, "(")
        {
            let end = self.until(at + 2, if self.dialect == Dialect::Python { ";" } else { ";," });
            return Some(self.expression(at + 2..end, depth));
        }
        let is_keyword_argument = assigns(at + 1) && !self.is(at + 2, '>') && self.follows(at, "(,") && {
            let end = self.until(at, ";");
            self.is(end, ')')
        };
        let index_end = if self.is(at + 1, '[') { self.items(at + 1).1 } else { at + 1 };
        let assigns = |index: usize| self.is(index, '=') && !self.is(index + 1, '=');
        let is_changed = assigns(index_end) || "+/%*:".chars().any(|mark| self.is(at + 1, mark)) && assigns(at + 2);
        let is_annotated = self.is(at + 1, ':') && (at == 0 || self.follows(at, ";"));
        let is_unpacked = assigns(after)
            && (self.follows(first, ";:")
                || first == 0
                || after > last + 1 && opener.is_none_or(|word| listed("const let var", word))
                || self.is(after + 1, '>'));
        (is_changed && !is_keyword_argument || is_annotated || is_unpacked || opener == Some("lambda")).then(unknown)
    }

    /// What the callers pass, if `at` is a parameter of a function.
    fn parameter(&mut self, at: usize, depth: usize) -> Option<Values> {
        let open = (0..at).rev().take(64).take_while(|&index| !self.is(index, ';')).find(|&index| {
            self.is(index, '(')
                && [1, 2].iter().any(|back| matches!(self.name(index.wrapping_sub(*back)), Some("def" | "function")))
        })?;
        let (parameters, end) = self.items(open);
        if at >= end {
            return None;
        }
        let (Some(position), Some(function)) =
            (parameters.iter().position(|parameter| parameter.start == at), self.name(open - 1))
        else {
            return self.follows(at, "*.").then(unknown);
        };
        let calls: Vec<_> =
            (0..self.tokens.len()).filter(|&index| self.name(index) == Some(function) && index != open - 1).collect();
        let mut values = Vec::new();
        for call in calls {
            let arguments =
                if self.is(call + 1, '(') && !self.follows(call, ".") { self.items(call + 1).0 } else { Vec::new() };
            let is_plain = |argument: &Span| !self.is(argument.start + 1, '=') && !self.is(argument.start, '*');
            match arguments.get(position).filter(|_| arguments.iter().take(position + 1).all(is_plain)) {
                Some(argument) => values.extend(self.expression(argument.clone(), depth)),
                None => return Some(unknown()),
            }
        }
        Some(if values.is_empty() { unknown() } else { values })
    }
}

/// The folder above `path`, which for `.` is `..`.
fn parent(path: Value<'static>) -> Value<'static> {
    if path.text.ends_with('.') { path.child(&Value::exact("..")) } else { path.parent().owned() }
}
