//! Shell patterns: `*`, `?`, `[a-z]`, `{a,b}` and `\` before a literal character.

/// Past this many brace groups a pattern is taken to match every name.
const MAX_BRACE_GROUPS: usize = 4;

/// Whether `text` holds a wildcard.
pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// Whether the shell pattern `glob` matches the single file name `name`. A wildcard matches a leading dot too.
pub fn glob_matches(glob: &str, name: &str) -> bool {
    let group = glob.split_once('}').and_then(|(head, tail)| Some((head.rsplit_once('{')?, tail)));
    match group {
        Some(((head, choices), tail)) if choices.contains(',') => {
            glob.matches('{').count() > MAX_BRACE_GROUPS
                || glob.len() > 256
                || choices.split(',').any(|choice| glob_matches(&format!("{head}{choice}{tail}"), name))
        }
        _ => wildcards_match(glob, name),
    }
}

/// Whether `glob` matches the whole of the relative `path`, where `**` stands for any number of folders.
///
/// As in the shell, a wildcard skips names that begin with a dot; as in `find`, one that follows `**` does not.
pub fn glob_matches_path(glob: &str, path: &str) -> bool {
    GlobWalk::along(glob, path).last().is_some_and(|walk| walk.is_match())
}

/// How far a path's names have got through a pattern's.
#[derive(Clone, Copy)]
pub(super) struct GlobWalk<'a> {
    glob: &'a str,
    /// Bit `n` is set where the first `n` names of the pattern can have been used up.
    places: u64,
}

impl<'a> GlobWalk<'a> {
    /// Names of a pattern past this many are taken to match anything.
    const MAX_NAMES: usize = 62;

    pub(super) fn new(glob: &'a str) -> Self {
        Self { glob, places: 1 }.skip_stars()
    }

    /// The walk at its start, and after each name of `path`.
    pub(super) fn along(glob: &'a str, path: &'a str) -> impl Iterator<Item = Self> {
        let mut names = path.split('/').filter(|name| !name.is_empty());
        std::iter::successors(Some(Self::new(glob)), move |walk| Some(walk.step(names.next()?)))
    }

    pub(super) fn step(self, name: &str) -> Self {
        let mut places = 0;
        let mut recursive = false;
        for (index, pattern) in self.patterns().enumerate() {
            recursive |= pattern == "**";
            if self.places & (1 << index) == 0 {
                continue;
            }
            let hidden = !recursive && name.starts_with('.') && pattern.starts_with(['*', '?', '[']);
            if pattern == "**" {
                places |= 1 << index;
            } else if !hidden && glob_matches(pattern, name) {
                places |= 2 << index;
            }
        }
        Self { places, ..self }.skip_stars()
    }

    pub(super) fn is_match(self) -> bool {
        self.places >> self.patterns().count() != 0
    }

    /// Whether more names could lead to a match.
    pub(super) fn goes_deeper(self) -> bool {
        self.places & ((1 << self.patterns().count()) - 1) != 0
    }

    fn patterns(self) -> impl Iterator<Item = &'a str> {
        let names = self.glob.split('/').filter(|name| !name.is_empty()).take(Self::MAX_NAMES + 1);
        names.enumerate().map(|(index, name)| if index == Self::MAX_NAMES { "**" } else { name })
    }

    fn skip_stars(mut self) -> Self {
        for (index, pattern) in self.patterns().enumerate() {
            if pattern == "**" && self.places & (1 << index) != 0 {
                self.places |= 2 << index;
            }
        }
        self
    }
}

/// Only the last `*` is ever retried, so the time is at most the product of the two lengths.
fn wildcards_match(mut glob: &str, mut name: &str) -> bool {
    let mut retry = None;
    loop {
        if let Some(rest) = glob.strip_prefix('*') {
            glob = rest;
            retry = Some((glob, name));
            continue;
        }
        let mut letters = name.chars();
        let Some(letter) = letters.next() else { return glob.is_empty() };
        if let Some(rest) = take(glob, letter) {
            (glob, name) = (rest, letters.as_str());
        } else if let Some((after_star, from)) = retry {
            let mut letters = from.chars();
            letters.next();
            (glob, name) = (after_star, letters.as_str());
            retry = Some((glob, name));
        } else {
            return false;
        }
    }
}

/// The rest of `glob`, if its first element matches `letter`.
fn take(glob: &str, letter: char) -> Option<&str> {
    let mut pattern = glob.chars();
    let matches = match pattern.next()? {
        '?' => true,
        '\\' => pattern.next().unwrap_or('\\') == letter,
        '[' => match class(pattern.as_str(), letter) {
            Some((matches, rest)) => return matches.then_some(rest),
            None => letter == '[',
        },
        literal => literal == letter,
    };
    matches.then_some(pattern.as_str())
}

/// Whether the class that `glob` opens with holds `letter`, and what follows it. `None` if it is never closed.
fn class(glob: &str, letter: char) -> Option<(bool, &str)> {
    let members = glob.strip_prefix(['!', '^']);
    let negated = members.is_some();
    let mut members = members.unwrap_or(glob);
    let mut found = false;
    let mut named = false;
    loop {
        let mut rest = members.chars();
        let low = rest.next()?;
        members = rest.as_str();
        if let Some((_, after)) = members.strip_prefix(':').filter(|_| low == '[').and_then(|it| it.split_once(":]")) {
            // What a class such as `[:alpha:]` holds depends on the locale.
            (named, members) = (true, after);
        } else if let (Some('-'), Some(high)) = (rest.next(), rest.next().filter(|high| *high != ']')) {
            found |= (low..=high).contains(&letter);
            members = rest.as_str();
        } else {
            found |= low == letter;
        }
        if let Some(after) = members.strip_prefix(']') {
            return Some((named || found != negated, after));
        }
    }
}
