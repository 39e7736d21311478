//! Splits Python or JavaScript into names, strings and marks.

use std::borrow::Cow;

use super::Dialect;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    Text(Cow<'a, str>),
    /// A string with an escape that isn't read.
    Garbled,
    Number,
    /// One character of punctuation. A line that ends outside all brackets gives `;`.
    Mark(char),
}

/// Levels of strings inside strings.
const DEPTH: usize = 8;

/// The tokens of `source`; `None` if it can't be split with certainty. A formatted string becomes `("a" + (b) + "c")`.
pub(super) fn split(source: &str, dialect: Dialect) -> Option<Vec<Token<'_>>> {
    let mut lexer =
        Lexer { rest: source, is_python: dialect == Dialect::Python, tokens: Vec::with_capacity(source.len() / 4) };
    lexer.code(0)?;
    Some(lexer.tokens)
}

struct Lexer<'a> {
    rest: &'a str,
    is_python: bool,
    tokens: Vec<Token<'a>>,
}

impl<'a> Lexer<'a> {
    fn take(&mut self, length: usize) -> Option<&'a str> {
        let (head, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(head)
    }

    fn skip_line(&mut self) {
        self.take(self.rest.find(['\n', '\r', '\u{2028}', '\u{2029}']).unwrap_or(self.rest.len()));
    }

    /// Reads to the end or, inside a string (`depth` above 0), to the `}` that ends the expression.
    fn code(&mut self, depth: usize) -> Option<()> {
        let mut open = 0usize;
        while let Some(&first) = self.rest.as_bytes().first() {
            match first {
                b' ' | b'\t' | b'\x0c' => drop(self.take(1)),
                b'\n' | b'\r' => {
                    self.take(1);
                    let continues = !self.is_python && self.rest.trim_start().starts_with(['.', '+', '?', ':']);
                    let ended = matches!(
                        self.tokens.last(),
                        Some(Token::Mark(';' | '+' | '=' | ',' | '(' | '[' | '{' | '.')) | None
                    );
                    if (open == 0 || !self.is_python) && !continues && !ended {
                        self.tokens.push(Token::Mark(';'));
                    }
                }
                b'\\' if self.is_python => {
                    self.rest = self.rest.get(1..)?.trim_start_matches('\r').strip_prefix('\n')?
                }
                b'#' if self.is_python && depth == 0 || self.rest.starts_with("#!") && self.tokens.is_empty() => {
                    self.skip_line()
                }
                b'/' if !self.is_python => self.slash()?,
                b'\'' | b'"' => self.string("", depth)?,
                b'`' if !self.is_python => self.string("f", depth)?,
                b'}' if open == 0 && depth > 0 => return self.take(1).map(drop),
                _ if first.is_ascii_alphanumeric() || first == b'_' || first == b'$' => {
                    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
                    let word = self.take(self.rest.bytes().take_while(is_word).count())?;
                    if self.is_python
                        && word.len() <= 2
                        && self.rest.starts_with(['\'', '"'])
                        && word.bytes().all(|byte| b"rbfutRBFUT".contains(&byte))
                    {
                        self.string(word, depth)?;
                    } else {
                        self.tokens.push(if first.is_ascii_digit() { Token::Number } else { Token::Name(word) });
                    }
                }
                // Python reads other letters as the plain ones that they resemble, and JavaScript takes escapes in names.
                b'\\' | 0x80.. => return None,
                _ => {
                    self.take(1);
                    match first {
                        b'(' | b'[' | b'{' => open += 1,
                        b')' | b']' | b'}' => open = open.saturating_sub(1),
                        _ => {}
                    }
                    self.tokens.push(Token::Mark(first.into()));
                }
            }
        }
        (depth == 0).then_some(())
    }

    /// A comment, a regular expression or a division in JavaScript.
    fn slash(&mut self) -> Option<()> {
        if self.rest.starts_with("//") {
            self.skip_line();
            return Some(());
        }
        if let Some(comment) = self.rest.strip_prefix("/*") {
            self.rest = comment.split_once("*/")?.1;
            return Some(());
        }
        let divides = match self.tokens.last() {
            Some(Token::Name(name)) => !["return", "typeof", "case", "in", "of"].contains(name),
            Some(Token::Mark(mark)) => {
                ")]}<".contains(*mark)
                    || matches!(self.tokens.as_slice(), [.., Token::Mark('+' | '-'), Token::Mark('+' | '-')])
            }
            token => token.is_some(),
        };
        self.take(1);
        if divides {
            // After `)` it may also start a pattern, in which a quote would be no string.
            let line = self.rest.lines().next().unwrap_or_default();
            let is_doubtful =
                line.split_once('/').is_some_and(|(pattern, _)| pattern.matches(['\'', '"', '`']).count() % 2 == 1);
            self.tokens.push(Token::Mark('/'));
            return (!is_doubtful).then_some(());
        }
        let (mut letters, mut in_class) = (self.rest.chars(), false);
        loop {
            match letters.next().filter(|&letter| letter != '\n')? {
                '\\' => drop(letters.next()),
                bracket @ ('[' | ']') => in_class = bracket == '[',
                '/' if !in_class => break,
                _ => {}
            }
        }
        self.rest = letters.as_str();
        self.tokens.push(Token::Garbled);
        Some(())
    }

    fn string(&mut self, prefix: &str, depth: usize) -> Option<()> {
        let is_triple = self.is_python && (self.rest.starts_with("'''") || self.rest.starts_with("\"\"\""));
        let quote = self.take(if is_triple { 3 } else { 1 })?;
        let (is_raw, is_formatted) = (prefix.contains(['r', 'R']), prefix.contains(['f', 'F', 't', 'T']));
        let opener = if self.is_python { "{" } else { "${" };
        if is_formatted {
            self.tokens.push(Token::Mark('('));
        }
        let (mut start, first) = (self.rest, *quote.as_bytes().first()?);
        loop {
            self.take(self.rest.bytes().position(|byte| byte == first || matches!(byte, b'\\' | b'\n' | b'{' | b'$'))?);
            let (closes, opens) = (self.rest.starts_with(quote), is_formatted && self.rest.starts_with(opener));
            if self.is_python && opens && self.rest.starts_with("{{") {
                self.take(2);
            } else if closes || opens {
                self.tokens.push(cooked(start.strip_suffix(self.rest)?, is_raw));
                self.take(if closes { quote.len() } else { opener.len() });
                if closes {
                    self.tokens.extend(is_formatted.then_some(Token::Mark(')')));
                    return Some(());
                }
                self.tokens.extend([Token::Mark('+'), Token::Mark('(')]);
                self.code(Some(depth + 1).filter(|&depth| depth < DEPTH)?)?;
                self.tokens.extend([Token::Mark(')'), Token::Mark('+')]);
                start = self.rest;
            } else if self.take(1)? == "\\" {
                let next = self.rest.chars().next().filter(|&next| next != '{' || !self.is_python);
                self.take(next.map_or(0, char::len_utf8));
            } else if !is_triple && first != b'`' && start.strip_suffix(self.rest)?.ends_with('\n') {
                return None;
            }
        }
    }
}

fn cooked(written: &str, is_raw: bool) -> Token<'_> {
    if is_raw || !written.contains('\\') {
        return Token::Text(written.into());
    }
    let (mut text, mut letters) = (String::with_capacity(written.len()), written.chars());
    while let Some(letter) = letters.next() {
        text.push(match if letter == '\\' { letters.next() } else { None } {
            None => letter,
            Some('n') => '\n',
            Some('t') => '\t',
            Some(plain @ ('\\' | '\'' | '"' | '`')) => plain,
            Some(_) => return Token::Garbled,
        });
    }
    Token::Text(text.into())
}
