//! What a command writes to a file of secrets, as `cat > .env <<EOF` and `echo KEY=a >> .env` do.

use std::ops::Range;

use memchr::memmem;

use crate::words::{fits_any, listed};

const SECRET_FILES: &str = ".env .env.* *.env .envrc .dev.vars .npmrc .pypirc .netrc .pgpass .my.cnf .git-credentials \
    credentials credentials.* secrets.* *.key *token *token.txt *password *password.txt";
const SAMPLES: &str = "*.example *.sample *.template *.dist *.py *.js *.ts *.go *.rs *.rb *.md";
/// How far the start and the end of a command are looked for.
const COMMAND_BYTES: usize = 4096;

/// The stretches of `text` that go into such files, in order and apart.
pub(super) fn written(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut writers: Vec<_> = memchr::memchr_iter(b'>', bytes).map(|at| at + 1).collect();
    writers.extend(memmem::find_iter(bytes, "tee ").map(|at| at + 4));
    writers.sort_unstable();
    let mut stretches: Vec<Range<usize>> = Vec::new();
    for at in writers {
        let done = stretches.last().map_or(0, |last| last.end);
        if at >= done && names_secret_file(text.get(at..text.floor_char_boundary(at + 256)).unwrap_or_default()) {
            stretches.push(input_of(text, done, at));
        }
    }
    stretches
}

/// The values that `sed` puts into such files, as in `sed -i 's/^MAILER=.*/MAILER=value/' .env`.
pub(super) fn substituted(text: &str) -> Vec<Range<usize>> {
    let (mut values, mut done) = (Vec::new(), 0);
    for start in memmem::find_iter(text.as_bytes(), "sed ") {
        let Some(line) = text.get(start..).and_then(|rest| rest.lines().next()).filter(|_| start >= done) else {
            continue;
        };
        done = start + line.len();
        let script = line.split_at(line.floor_char_boundary(COMMAND_BYTES)).0;
        let end = script.rmatch_indices(' ').map(|(at, _)| at).find(|at| names_secret_file(script.split_at(*at).1));
        let script = script.split_at(end.unwrap_or(0)).0;
        values.extend(assigned(script).map(|value| start + value.start..start + value.end));
    }
    values
}

/// The values after each `NAME=` in the `s` commands of `script`, patterns and references aside.
fn assigned(script: &str) -> impl Iterator<Item = Range<usize>> {
    let mut delimiter = '\n';
    script.match_indices(['\'', '"', '=']).filter_map(move |(at, sign)| {
        let (name, rest) = (script.get(..at)?, script.get(at + 1..)?);
        if sign != "=" {
            delimiter = rest.strip_prefix('s')?.chars().next().filter(char::is_ascii_punctuation)?;
            return None;
        }
        let rest = rest.trim_start_matches(['"', '\\']);
        let value = rest.split([delimiter, '\'', '"', '\\', ' ', '`', ';', '|', '=']).next()?;
        let is_text = !value.starts_with(['.', '[', '$', '&']) && !value.contains("$(") && !listed("true false", value);
        let is_named = name.ends_with(|last: char| last.is_ascii_uppercase() || last.is_ascii_digit());
        let start = script.len() - rest.len();
        (is_named && is_text).then_some(start..start + value.len())
    })
}

fn names_secret_file(rest: &str) -> bool {
    let path = rest.trim_start_matches(' ').trim_start_matches("-a ").trim_start_matches(['"', '\'']);
    let end = path.find(|letter: char| letter.is_whitespace() || "\"';&|<>)".contains(letter)).unwrap_or(path.len());
    let name = path.get(..end).and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    name.len() > 3 && fits_any(SECRET_FILES, name) && !fits_any(SAMPLES, name)
}

/// What is fed to the command at `at`: its here-document or here-string, or else the `echo` ahead of it. It begins no
/// sooner than `from`.
pub(super) fn input_of(text: &str, from: usize, at: usize) -> Range<usize> {
    let from = text.ceil_char_boundary(from.max(at.saturating_sub(COMMAND_BYTES))).min(at);
    let before = text.get(from..at).unwrap_or_default();
    let after = text.get(at..text.floor_char_boundary(at + COMMAND_BYTES)).unwrap_or_default();
    let line = from + before.rfind('\n').map_or(0, |end| end + 1)..at + after.find('\n').unwrap_or(after.len());
    match text.get(line.clone()).and_then(|line| line.split_once("<<")) {
        Some((head, tail)) if tail.starts_with('<') => line.start + head.len() + 3..line.end,
        Some((_, tail)) => {
            let name = tail.trim_start_matches(['-', ' ', '\'', '"', '\\']);
            let name = name.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
            let body = text.get(line.end..).unwrap_or_default().split_inclusive('\n');
            line.end..line.end + body.take_while(|line| Some(line.trim()) != name).map(str::len).sum::<usize>()
        }
        None => {
            let printer = ["echo ", "printf "].iter().filter_map(|name| Some(before.rfind(name)? + name.len())).max();
            let printed = printer.and_then(|start| before.get(start..)).unwrap_or_default();
            let length = printed.rfind('|').unwrap_or(printed.len());
            // Another command in between is what feeds it.
            let is_direct = !printed.contains("&&") && !printed.contains("; ") && !printed.contains("\"\n");
            at - printed.len()..at - printed.len() + if is_direct { length } else { 0 }
        }
    }
}
