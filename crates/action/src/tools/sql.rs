//! What SQL statements do.

use super::work::Work;
use crate::words::listed;
use crate::{Class, Effect, Target, Unknown};

const READS: &str = "select with show explain describe desc values table begin start commit rollback end use";
/// Words and functions by which a statement reaches past its database.
const ESCAPES: &str = "copy program outfile dumpfile load load_file load_extension attach call exec execute dblink \
    dblink_exec lo_import lo_export pg_read_file pg_read_binary_file pg_terminate_backend readfile writefile xp_cmdshell";

/// The worst that the statements in `sql` do, with the tables that they change.
pub(crate) fn act(sql: &str) -> Effect {
    let Some(statements) = statements(sql).filter(|statements| !statements.is_empty()) else {
        return Effect::Unknown(Unknown::Arguments("the SQL can't be read".into()));
    };
    let mut worst = (Class::Read, "read", "reads a database");
    let mut targets = Vec::new();
    for words in &statements {
        let has = |list: &str| words.iter().any(|word| listed(list, word));
        let first = words.first().map_or("", String::as_str);
        let does = if has("grant revoke")
            || listed("create alter", first) && words.get(1).is_some_and(|w| listed("user role", w))
        {
            (Class::PermissionChange, "grant", "changes who has access to a database")
        } else if has("drop truncate") || has("delete") && first != "create" {
            (Class::Delete, "delete", "deletes from a database")
        } else if has(ESCAPES) || has("do") && !has("conflict") {
            return Effect::Unknown(Unknown::Arguments("the SQL runs other code or uses files".into()));
        } else if has("insert update merge into create alter setval") || listed("replace vacuum reindex analyze", first)
        {
            (Class::ExternalWrite, "write", "changes a database")
        } else if listed(READS, first) || first == "pragma" && !has("=") {
            continue;
        } else {
            return Effect::Unknown(Unknown::Arguments(format!("the SQL statement `{first}` is not known").into()));
        };
        worst = worst.max(does);
        let names =
            words.iter().skip_while(|word| !listed("from into update table truncate database schema index", word));
        let mut names = names
            .filter(|word| !listed("from into update table truncate database schema index if not exists only", word));
        targets.extend(names.next().cloned().map(Target::Name));
        if does.0 == Class::Delete && first != "alter" {
            // `DROP TABLE a, b` names more than one.
            let more = words.windows(2).take_while(|pair| pair.first().is_some_and(|word| word != "where"));
            targets.extend(
                more.filter_map(|pair| pair.last().filter(|_| pair.first().is_some_and(|word| word == ",")).cloned())
                    .map(Target::Name),
            );
        }
        if has("update delete") && !has("where insert create alter") || listed("drop truncate", first) {
            targets.push(Target::Name(WHOLE_TABLE.into()));
        }
    }
    let (class, verb, summary) = worst;
    Work { summary: summary.into(), ..Work::of_class(format!("database.{verb}"), class, "") }.aimed_at(targets)
}

/// The target of a statement that reaches every row.
pub const WHOLE_TABLE: &str = "all rows";

/// The words of each statement, without strings and comments. `None` where databases would disagree about them.
fn statements(sql: &str) -> Option<Vec<Vec<String>>> {
    if sql.contains("\\'") || sql.contains("/*!") || sql.contains("$$") {
        return None;
    }
    let mut statements = vec![Vec::new()];
    let mut rest = sql;
    while let Some(first) = rest.chars().next() {
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
        rest = if let Some(comment) = rest.strip_prefix("-- ") {
            comment.split_once('\n').map_or("", |(_, after)| after)
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.split_once("*/").filter(|(inside, _)| !inside.contains("/*"))?.1
        } else if let Some(string) = rest.strip_prefix('\'') {
            // A string with a `;` may be no string to a database that took its quote for part of a comment.
            string
                .split_once('\'')
                .filter(|(inside, _)| !(inside.contains(';') && inside.contains(['\n', '"', '`'])))?
                .1
        } else if is_word(first) {
            let (word, after) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
            statements.last_mut()?.push(word.to_lowercase());
            after
        } else {
            match first {
                ';' => statements.push(Vec::new()),
                ',' | '=' | '\\' => statements.last_mut()?.push(first.into()),
                _ => {}
            }
            rest.split_at(first.len_utf8()).1
        };
    }
    statements.retain(|words| !words.is_empty());
    Some(statements)
}
