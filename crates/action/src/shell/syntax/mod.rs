//! The shell's language. Only this module knows the parser.
//!
//! The parser gives the shape of a command and the place of each word. `coverage` checks that nothing lies between
//! those places, and the text at them is decoded here. Whatever the tree doesn't account for makes the command unknown.
//! Substitutions are parsed again from their own text, since the parser hides their errors.

mod braces;
mod control;
mod coverage;
mod heredoc;
mod parameter;
mod redirect;
mod screen;
mod simple;
mod word;

use shuck_ast::Span;
use shuck_parser::parser::Parser;
use shuck_parser::{ShellDialect, ShellProfile};

pub(super) use control::Failed;

use super::{Walker, limits};

/// Bounds the parser's work, and with it the depth of a chain of `&&`.
const PARSER_FUEL: usize = 20_000;

impl Walker<'_> {
    /// Follows `text` in the present shell.
    pub(super) fn source(&mut self, text: &str) {
        if let Some(why) = screen::refusal(text) {
            return self.unread(why);
        }
        if text.contains('\r') && text.split_inclusive('\n').all(|line| line.ends_with("\r\n") || !line.ends_with('\n'))
        {
            let unix = text.replace("\r\n", "\n");
            if unix.len() < text.len() && !unix.contains('\r') {
                self.had_carriage_returns = true;
                return self.source(&unix);
            }
        }
        if !self.spend(text.len()) {
            return;
        }
        self.nested(|walker| {
            let (depth, profile) = (limits::DEPTH + 1 - walker.depth, ShellProfile::native(ShellDialect::Bash));
            let parsed = Parser::with_limits_and_profile(text, depth, PARSER_FUEL, profile).parse();
            if !parsed.is_ok() {
                walker.unread("it is not valid bash, or is nested too deeply");
            } else if !coverage::accounts_for(&parsed.file.body, text) {
                walker.misread();
            }
            // Bash runs the lines ahead of an error, and a denial among them must still block.
            let failed = walker.sequence(&parsed.file.body, text);
            walker.join(failed);
        });
    }

    fn misread(&mut self) {
        self.unread("it uses rare shell syntax");
    }
}

/// The text at `span`; `None` if the parser's positions are off.
fn text_at(span: Span, source: &str) -> Option<&str> {
    source.get(span.start.offset()..span.end.offset())
}

/// Whether `text` could start a command while it is expanded.
fn has_substitution(text: &str) -> bool {
    text.contains('`') || ["$(", "<(", ">(", "$\\\n"].iter().any(|opener| text.contains(opener))
}
