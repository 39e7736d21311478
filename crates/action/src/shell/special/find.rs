//! `find` and `xargs`, which hand the names of files to other commands.

use crate::shell::programs::{Invocation, is_plain_file};
use crate::shell::value::Stream;
use crate::shell::{Certainty, Role, Value, Walker};
use crate::words::{fits_any, listed};

/// The tests and options of `find` that take one value.
const WITH_VALUE: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -type -xtype -maxdepth -mindepth -mtime \
    -mmin -atime -amin -ctime -cmin -size -perm -user -group -uid -gid -newer -anewer -cnewer -newermt -links -inum -lname -ilname \
    -samefile -fstype -regextype -printf -used";

/// What the expression of a `find` has narrowed its matches to, up to some point.
#[derive(Default)]
struct Matches<'a> {
    /// The name that each alternative requires, if any.
    names: Vec<Option<&'a Value<'a>>>,
    /// How many parentheses are open.
    groups: usize,
    path: Option<&'a Value<'a>>,
    shallow: bool,
    /// Whether they hold nothing, so that deleting them loses nothing.
    empty: bool,
    negated: bool,
    /// Whether a negated group or a comma has made the names meaningless.
    lost: bool,
}

impl Matches<'_> {
    fn globs(&self, roots: &[Value<'_>]) -> Vec<Value<'static>> {
        let mut names: Vec<_> =
            self.names.iter().map(|name| name.filter(|name| !name.is_opaque()).map(|name| &*name.text)).collect();
        if self.lost || names.contains(&None) {
            names = vec![None];
        }
        // `-path '*/migrations/*'` narrows it to the folders of that name.
        let folder = self
            .path
            .and_then(|path| path.known()?.strip_prefix("*/")?.strip_suffix("/*"))
            .filter(|_| !self.lost && self.names.len() == 1);
        let depth =
            folder.map_or(if self.shallow { "".into() } else { "**/".into() }, |folder| format!("**/{folder}/**/"));
        let under = |root: &Value<'_>, name: Option<&str>| match name {
            // A start that is a file matches itself.
            _ if is_plain_file(root) => root.owned(),
            None if self.shallow => root.child(&Value::glob("**/*")),
            _ => root.child(&Value::glob(format!("{depth}{}", name.unwrap_or("*")))),
        };
        roots.iter().flat_map(|root| names.iter().map(move |name| under(root, *name))).collect()
    }
}

impl Walker<'_> {
    pub(super) fn find(&mut self, call: &Invocation<'_>) {
        let is_start_option = |word: &&Value<'_>| fits_any("-H -L -P -E -x -O*", &word.text);
        let words = call.arguments.get(call.arguments.iter().take_while(is_start_option).count()..).unwrap_or_default();
        let (roots, expression) =
            words.split_at(words.iter().take_while(|word| !word.text.starts_with(['-', '(', '!'])).count());
        let here = [Value::exact(".")];
        let roots = if roots.is_empty() { &here } else { roots };
        for root in roots {
            if root.may_be_option() {
                self.computed_target("what `find` does", root);
            }
            self.list(root);
        }

        let mut matches = Matches { names: vec![None], ..Matches::default() };
        let (mut words, mut prints_names) = (expression.iter(), true);
        while let Some(word) = words.next() {
            let negated = std::mem::take(&mut matches.negated);
            match &*word.text {
                _ if word.is_opaque() => self.computed_target("what `find` does", word),
                "!" | "-not" => matches.negated = !negated,
                "(" => {
                    matches.lost |= negated && matches.names.last() == Some(&None);
                    matches.groups += 1;
                }
                ")" => matches.groups = matches.groups.saturating_sub(1),
                "-o" | "-or" => matches.names.push(None),
                "," | "-files0-from" => matches.lost = true,
                // What is pruned is not acted on.
                "-prune" if words.as_slice().first().is_some_and(|next| next.text == "-o") && matches.groups == 0 => {
                    words.next();
                    (matches.names, matches.path) = (vec![None], None);
                }
                "-empty" => matches.empty = !negated,
                "-delete" if matches.empty && matches.names.len() == 1 && !matches.lost => {
                    roots.iter().for_each(|root| self.write(root, true, None))
                }
                "-delete" => matches.globs(roots).iter().for_each(|name| self.delete(name, false)),
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let command: Vec<_> = {
                        let mut after_names = false;
                        let goes_on = |word: &&Value<'_>| {
                            !(std::mem::replace(&mut after_names, word.text == "{}") && word.text == "+"
                                || word.text == ";")
                        };
                        words.by_ref().take_while(goes_on).collect()
                    };
                    let beside = |word: &&Value<'_>| word.text.contains("..") && !word.text.starts_with('/');
                    if word.text.ends_with("dir") && command.iter().any(beside) {
                        self.unknown_target("`find` runs a command in folders that can't be worked out");
                    }
                    for name in matches.globs(roots) {
                        let words: Vec<_> = command.iter().map(|word| substituted(word, "{}", &name)).collect();
                        self.perhaps(|walker| walker.launch(&words, call.text));
                    }
                    prints_names = false;
                }
                "-fprint" | "-fprint0" | "-fls" | "-fprintf" => {
                    words.next().into_iter().for_each(|name| self.operand(Role::Write, name))
                }
                test if listed(WITH_VALUE, test) => {
                    let value = words.next();
                    match (test, matches.names.last_mut()) {
                        ("-name" | "-iname", Some(name @ None)) if !negated => *name = value,
                        ("-path", _) if !negated => matches.path = value,
                        ("-maxdepth", _) => matches.shallow = value.is_some_and(|depth| depth.text == "1"),
                        _ => prints_names &= test != "-printf",
                    }
                    if let Some(value) = value.filter(|value| value.certainty >= Certainty::Words) {
                        self.computed_target("what `find` does", value);
                    }
                }
                other => prints_names &= other != "-ls",
            }
        }
        let is_known = prints_names && !roots.iter().any(Value::is_opaque);
        self.print(|_| if is_known { Stream::Lines(matches.globs(roots).into()) } else { Stream::Opaque });
    }

    pub(super) fn xargs(&mut self, call: &Invocation<'_>) {
        let placeholder =
            call.value("-I").or(call.value("-i")).map(|mark| &*mark.text).or(call.flag("-i").then_some("{}"));
        let input = std::mem::replace(&mut self.stdin, Stream::Opaque);
        let items: Vec<_> = match &input {
            _ if call.flag("-a") || call.flag("-d") && !matches!(input, Stream::Lines(_)) => {
                vec![Value::new("$(the input of xargs)", Certainty::Words)]
            }
            Stream::Lines(lines) => lines.to_vec(),
            Stream::Text(text) if !text.contains(['\'', '"', '\\']) && text.len() < 4096 => match placeholder {
                Some(_) => text.lines().map(|line| Value::exact(line.trim().to_owned())).collect(),
                None => text.split_ascii_whitespace().map(|word| Value::exact(word.to_owned())).collect(),
            },
            Stream::Fetched(_) => vec![Value::new("$(a download)", Certainty::Fetched)],
            _ => vec![Value::new("$(the input of xargs)", Certainty::Words)],
        };
        let with =
            |items: &[Value<'static>]| call.operands.iter().map(Value::borrowed).chain(items.iter().cloned()).collect();
        let commands: Vec<Vec<_>> = match placeholder {
            _ if call.operands.is_empty() => Vec::new(),
            Some(mark) => items
                .iter()
                .map(|item| call.operands.iter().map(|word| substituted(word, mark, item)).collect())
                .collect(),
            None => {
                let count = call.value("-n").and_then(|count| count.text.parse().ok()).unwrap_or(items.len());
                items.chunks(count.max(1)).map(with).chain(items.is_empty().then(|| with(&[]))).collect()
            }
        };
        commands.iter().for_each(|words| self.perhaps(|walker| walker.launch(words, call.text)));
        self.stdin = input;
    }
}

/// `word` with `name` in place of each `mark`. In shell text, the name stands as the glob that it is.
fn substituted<'a>(word: &'a Value<'a>, mark: &str, name: &Value<'_>) -> Value<'a> {
    if mark.is_empty() || !word.text.contains(mark) {
        return word.borrowed();
    }
    if word.text.contains(' ') && name.certainty == Certainty::Pattern && word.certainty == Certainty::Exact {
        let unquoted = word.text.replace(&format!("\"{mark}\""), mark).replace(&format!("'{mark}'"), mark);
        return Value::exact(unquoted.replace(mark, &name.text));
    }
    Value::new(word.text.replace(mark, &name.text), word.certainty.max(name.certainty))
}
