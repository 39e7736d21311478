//! Follows imports, so that `sh.rmtree` is known to be `shutil.rmtree`.

use super::{Dialect, Reader, api};

impl<'a> Reader<'a, '_> {
    /// Reads the import at `at`, if there is one, and gives the index after it.
    pub(super) fn import(&mut self, at: usize) -> Option<usize> {
        match (self.dialect, self.name(at)?) {
            (Dialect::Python, "import") => Some(self.python_names(at + 1, "")),
            (Dialect::Python, "from") => {
                let (module, end) = self.dotted(at + 1);
                (self.name(end) == Some("import")).then(|| self.python_names(end + 1, &module))
            }
            (Dialect::JavaScript, "import") if !self.is(at + 1, '(') && !self.is(at + 1, '.') => {
                let end = (at..self.tokens.len()).take(200).find(|&end| self.text(end).is_some())?;
                self.javascript_names(at + 1..end, module_name(self.text(end)?));
                Some(end + 1)
            }
            (Dialect::JavaScript, "const" | "let" | "var") => {
                let equals = self.until(at + 1, "=;");
                let start = equals + 1 + usize::from(self.name(equals + 1) == Some("await"));
                let (module, end) = self.required(start).filter(|_| self.is(equals, '='))?;
                let (members, end) = if self.is(end, '.') { self.dotted(end + 1) } else { (String::new(), end) };
                if !self.is(end, ';') && !self.is(end, ',') && end < self.tokens.len() {
                    return None;
                }
                self.javascript_names(at + 1..equals, [module, &members].join(".").trim_end_matches('.'));
                Some(end)
            }
            _ => None,
        }
    }

    /// The module of a `require("x")` or `import("x")` at `at`, and the index after it.
    fn required(&self, at: usize) -> Option<(&'a str, usize)> {
        let loads = matches!(self.name(at)?, "require" | "import" | "__import__")
            && self.is(at + 1, '(')
            && self.is(at + 3, ')');
        Some((module_name(self.text(at + 2).filter(|_| loads)?), at + 4))
    }

    /// The names from `at` on that dots join, and the index after them.
    fn dotted(&self, mut at: usize) -> (String, usize) {
        let mut joined = String::new();
        while let Some(name) = self.name(at).filter(|_| joined.is_empty() || joined.ends_with('.')) {
            joined.push_str(name);
            at += 1;
            if self.is(at, '.') && self.name(at + 1).is_some() {
                joined.push('.');
                at += 1;
            }
        }
        (joined, at)
    }

    fn python_names(&mut self, mut at: usize, module: &str) -> usize {
        loop {
            at += usize::from(self.is(at, '('));
            if self.is(at, '*') && api::is_guarded(Dialect::Python, module) {
                self.doubt(|| format!("its code takes every name of `{module}`"));
            }
            let Some(first) = self.name(at) else { return at };
            let (name, end) = self.dotted(at);
            let alias = self.name(end + 1).filter(|_| self.name(end) == Some("as"));
            let full =
                if module.is_empty() { alias.map_or(first.into(), |_| name) } else { format!("{module}.{name}") };
            self.bind(alias.unwrap_or(first), full);
            at = end + if alias.is_some() { 2 } else { 0 };
            if !self.is(at, ',') {
                return at;
            }
            at += 1;
        }
    }

    /// Binds the names of `fs`, `* as fs` or `{ rm, unlink: drop, rename as move }`.
    fn javascript_names(&mut self, span: super::Span, module: &str) {
        let mut in_braces = false;
        for at in span {
            in_braces = (in_braces || self.is(at, '{')) && !self.is(at, '}');
            let Some(name) = self.name(at).filter(|name| !["as", "from"].contains(name)) else { continue };
            let renamed = self.follows(at, ":") || self.name(at - 1) == Some("as");
            let member = if renamed { self.name(at.saturating_sub(2)) } else { Some(name) }
                .filter(|member| in_braces && *member != "default");
            self.bind(name, member.map_or(module.into(), |member| format!("{module}.{member}")));
        }
    }

    pub(super) fn bind(&mut self, local: &'a str, full: String) {
        let is_guarded = |name: &str| api::is_guarded(self.dialect, name);
        if is_guarded(&full) {
            if self.imports.iter().any(|(name, earlier)| *name == local && *earlier != full) {
                self.doubt(|| format!("its code gives `{local}` two meanings"));
            }
            self.walker.spend(self.imports.len());
            self.imports.push((local, full));
        }
    }

    /// The full name of what the tokens at `at` refer to, and the index after them. `None` for the program's own names.
    pub(super) fn reference(&self, at: usize) -> Option<(String, usize)> {
        let first = self.name(at)?;
        let (base, end) = match (self.required(at), self.imports.iter().rev().find(|(local, _)| *local == first)) {
            (Some(required), _) => required,
            (None, Some((_, full))) => (full.as_str(), at + 1),
            (None, None) => (Some(first).filter(|name| api::is_global(self.dialect, name))?, at + 1),
        };
        let (members, end) =
            if self.is(end, '.') && self.name(end + 1).is_some() { self.dotted(end + 1) } else { (String::new(), end) };
        let full = if members.is_empty() { base.to_owned() } else { format!("{base}.{members}") };
        Some((
            if self.dialect == Dialect::JavaScript { full.replace(".promises", "").replace("Sync", "") } else { full },
            end,
        ))
    }
}

fn module_name(written: &str) -> &str {
    written.trim_start_matches("node:").trim_end_matches("/promises").trim_end_matches("-extra")
}
