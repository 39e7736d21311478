//! Here-documents.

use shuck_ast::{Heredoc, HeredocBodyPart};

use super::text_at;
use super::word::{Draft, Quoting};
use crate::shell::value::Stream;
use crate::shell::{Certainty, Walker};

impl Walker<'_> {
    /// What the here-document holds; `None` where the parser and bash may disagree on it.
    pub(super) fn heredoc(&mut self, heredoc: &Heredoc, source: &str) -> Option<Stream> {
        let (delimiter, body) = (&heredoc.delimiter, &heredoc.body);
        let written = text_at(delimiter.span, source)?;
        let name = written.trim_matches(['\'', '"', '\\']);
        // The parser takes a second document on the line for quoted, and starts a body inside an open quote.
        let rest_of_line = source.get(delimiter.span.end.offset()..body.span.start.offset())?;
        if rest_of_line.contains("<<") || name != delimiter.cooked || name.contains(['$', '`']) {
            return None;
        }
        // It also starts the body after a continuation on that line, where bash goes on with the command.
        if rest_of_line.contains("\\\n") {
            return None;
        }
        let text = text_at(body.span, source)?;
        let stripped = |text: &str| match delimiter.strip_tabs {
            true => Stream::Text(
                text.split_inclusive('\n').map(|line| line.trim_start_matches('\t')).collect::<String>().into(),
            ),
            false => Stream::Text(text.into()),
        };
        if name.len() < written.len() || memchr::memchr3(b'$', b'`', b'\\', text.as_bytes()).is_none() {
            return Some(stripped(text));
        }
        // Bash joins continued lines before it looks for the delimiter.
        if text.contains("\\\n")
            && (text.ends_with("\\\n") || text.replace("\\\n", "").lines().any(|line| line.trim_start() == name))
        {
            return None;
        }

        let (mut draft, mut at) = (Draft::new(), body.span.start.offset());
        for node in body.parts.iter().filter(|node| !matches!(node.kind, HeredocBodyPart::Literal(_))) {
            draft.literal(source.get(at..node.span.start.offset())?, Quoting::Heredoc)?;
            self.expansion(node.span, source, Quoting::Heredoc, &mut draft)?;
            at = node.span.end.offset();
        }
        draft.literal(source.get(at..body.span.end.offset())?, Quoting::Heredoc)?;
        Some(match draft.certainty {
            Certainty::Exact => stripped(&draft.text),
            Certainty::Fetched => Stream::Fetched("".into()),
            _ => Stream::Opaque,
        })
    }
}
