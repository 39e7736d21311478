//! The check that the parser's tree accounts for every character, so that nothing runs which wasn't read.
//!
//! Each word in the tree must begin and end where bash would end a word. All that lies between words must be blanks,
//! operators, keywords and comments.

use std::ops::Range;

use shuck_ast::{
    ArrayElem, Assignment, AssignmentValue, BuiltinCommand, Command, CompoundCommand, DeclOperand, Redirect,
    RedirectTarget, Span, Stmt, StmtSeq, Word,
};

use crate::words::listed;

const SEPARATORS: &[u8] = b" \t\n;&|()<>";
/// The words that the tree shows by its shape alone. `-` and `-p` belong to `<<-` and `time -p`.
const KEYWORDS: &str =
    "if then elif else fi for in do done while until case esac function time -p - ! { } break continue return exit";

pub(super) fn accounts_for(body: &StmtSeq, source: &str) -> bool {
    let mut tree = Tree { source, pending: body.iter().collect(), leaves: Vec::with_capacity(16), is_sound: true };
    // A long chain of `&&` is as deep as it is long, so the tree is walked without recursion.
    while let Some(statement) = tree.pending.pop() {
        tree.statement(statement);
    }
    tree.leaves.sort_unstable_by_key(|leaf| leaf.start);
    tree.is_sound && only_syntax_between(tree.leaves, 0..source.len(), source, SEPARATORS)
}

/// Whether `whole`, apart from `leaves`, holds only `marks`, keywords and comments.
fn only_syntax_between(
    leaves: impl IntoIterator<Item = Range<usize>>,
    whole: Range<usize>,
    source: &str,
    marks: &[u8],
) -> bool {
    let mut at = whole.start;
    leaves.into_iter().chain(std::iter::once(whole.end..whole.end)).all(|leaf| {
        let gap = source.get(at..leaf.start);
        at = leaf.end;
        gap.is_some_and(|gap| is_syntax(gap, marks, leaf.start == source.len()))
    })
}

fn is_syntax(mut gap: &str, marks: &[u8], ends_source: bool) -> bool {
    loop {
        let length = match gap.as_bytes() {
            [] => return true,
            [b'\\', b'\n', ..] => 2,
            // The tree has no word for the second number of `2>&1`.
            [b'<' | b'>', b'&', rest @ ..] if marks == SEPARATORS => {
                2 + rest.iter().take_while(|byte| byte.is_ascii_digit()).count()
            }
            [first, ..] if marks.contains(first) => 1,
            // No word may stand in a comment.
            [b'#', ..] => match gap.find('\n') {
                Some(end) => end,
                None => return ends_source,
            },
            bytes => {
                let length = bytes.iter().take_while(|byte| !marks.contains(byte)).count();
                let (word, rest) = gap.split_at(length);
                let is_descriptor = rest.starts_with(['<', '>']) && word.bytes().all(|byte| byte.is_ascii_digit());
                if !is_descriptor && !listed(KEYWORDS, word) {
                    return false;
                }
                length
            }
        };
        gap = gap.get(length..).unwrap_or_default();
    }
}

fn range(span: Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

struct Tree<'a> {
    source: &'a str,
    pending: Vec<&'a Stmt>,
    /// The stretches that are read for themselves: words, expressions and here-documents.
    leaves: Vec<Range<usize>>,
    is_sound: bool,
}

impl<'a> Tree<'a> {
    fn statement(&mut self, statement: &'a Stmt) {
        statement.redirects.iter().for_each(|redirect| self.redirect(redirect));
        match &statement.command {
            Command::Simple(command) => {
                command.assignments.iter().for_each(|assignment| self.assignment(assignment));
                self.words([&command.name].into_iter().chain(&command.args));
            }
            Command::Builtin(BuiltinCommand::Break(call)) => self.words(call.depth.iter().chain(&call.extra_args)),
            Command::Builtin(BuiltinCommand::Continue(call)) => self.words(call.depth.iter().chain(&call.extra_args)),
            Command::Builtin(BuiltinCommand::Return(call)) => self.words(call.code.iter().chain(&call.extra_args)),
            Command::Builtin(BuiltinCommand::Exit(call)) => self.words(call.code.iter().chain(&call.extra_args)),
            Command::Decl(clause) => {
                clause.assignments.iter().for_each(|assignment| self.assignment(assignment));
                self.word(range(clause.variant_span));
                for operand in &clause.operands {
                    match operand {
                        DeclOperand::Flag(word) | DeclOperand::Dynamic(word) => self.word(range(word.span)),
                        DeclOperand::Name(reference) => self.word(range(reference.span)),
                        DeclOperand::Assignment(assignment) => self.assignment(assignment),
                    }
                }
            }
            Command::Binary(binary) => self.pending.extend([&*binary.right, &*binary.left]),
            Command::Compound(compound) => self.compound(compound),
            Command::Function(function) => {
                self.leaves.extend(function.header.entries.iter().map(|entry| range(entry.word.span)));
                self.pending.push(&function.body);
            }
            Command::AnonymousFunction(_) => self.is_sound = false,
        }
    }

    fn compound(&mut self, compound: &'a CompoundCommand) {
        match compound {
            CompoundCommand::BraceGroup(body) | CompoundCommand::Subshell(body) => self.blocks([body]),
            CompoundCommand::Time(time) => self.pending.extend(time.command.as_deref()),
            CompoundCommand::If(command) => {
                self.blocks([&command.condition, &command.then_branch].into_iter().chain(&command.else_branch));
                self.blocks(command.elif_branches.iter().flat_map(|(condition, body)| [condition, body]));
            }
            CompoundCommand::For(command) => {
                self.words(command.targets.iter().map(|target| &target.word).chain(command.words.iter().flatten()));
                self.blocks([&command.body]);
            }
            CompoundCommand::While(command) => self.blocks([&command.condition, &command.body]),
            CompoundCommand::Until(command) => self.blocks([&command.condition, &command.body]),
            CompoundCommand::ArithmeticFor(command) => {
                self.leaves.push(range(command.left_paren_span.merge(command.right_paren_span)));
                self.blocks([&command.body]);
            }
            CompoundCommand::Case(command) => {
                self.words([&command.word]);
                command.cases.iter().flat_map(|case| &case.patterns).for_each(|pattern| self.word(range(pattern.span)));
                self.blocks(command.cases.iter().map(|case| &case.body));
            }
            CompoundCommand::Arithmetic(command) => self.leaves.push(range(command.span)),
            CompoundCommand::Conditional(command) => self.word(range(command.span)),
            CompoundCommand::Select(_)
            | CompoundCommand::Coproc(_)
            | CompoundCommand::Repeat(_)
            | CompoundCommand::Foreach(_)
            | CompoundCommand::Always(_) => self.is_sound = false,
        }
    }

    fn redirect(&mut self, redirect: &Redirect) {
        // The name in `{name}>file`.
        let name = redirect.fd_var_span.map(range);
        self.leaves.extend(name.map(|name| name.start.saturating_sub(1)..name.end + 1));
        match &redirect.target {
            RedirectTarget::Word(word) => self.word(range(word.span)),
            RedirectTarget::Heredoc(heredoc) => {
                let body = range(heredoc.body.span);
                let last_line =
                    self.source.get(body.end..).and_then(|rest| rest.split('\n').next()).unwrap_or_default();
                self.is_sound &= last_line.is_empty() || last_line.trim_start_matches('\t') == heredoc.delimiter.cooked;
                self.leaves.extend([range(heredoc.delimiter.span), body.start..body.end + last_line.len()]);
            }
        }
    }

    fn assignment(&mut self, assignment: &Assignment) {
        self.word(range(assignment.span));
        if let AssignmentValue::Compound(array) = &assignment.value {
            let elements = array.elements.iter().map(|element| range(element.span()));
            array.elements.iter().for_each(|element| {
                if let ArrayElem::Sequential(word) = element {
                    self.is_sound &= self.stands_alone(&range(word.span));
                }
            });
            self.is_sound &= self.source.get(range(array.span)).is_some_and(|list| list.ends_with(')'))
                && only_syntax_between(elements, range(array.span), self.source, b" \t\n()[]");
        }
    }

    fn blocks(&mut self, blocks: impl IntoIterator<Item = &'a StmtSeq>) {
        self.pending.extend(blocks.into_iter().flat_map(StmtSeq::iter));
    }

    fn words(&mut self, words: impl IntoIterator<Item = &'a Word>) {
        words.into_iter().for_each(|word| self.word(range(word.span)));
    }

    fn word(&mut self, place: Range<usize>) {
        // A command that only assigns has an empty name.
        if !place.is_empty() {
            self.is_sound &= self.stands_alone(&place);
            self.leaves.push(place);
        }
    }

    fn stands_alone(&self, place: &Range<usize>) -> bool {
        let separates = |at: usize| self.source.as_bytes().get(at).is_none_or(|byte| SEPARATORS.contains(byte));
        let after = self.source.get(place.end..).unwrap_or_default();
        // Only a function's name ends at an opening parenthesis.
        let ends = separates(place.end) && !after.starts_with('(') || after.starts_with("\\\n ");
        separates(place.start.wrapping_sub(1)) && ends
    }
}
