//! One-liners in Perl, Ruby and PHP, whose syntax is too rich to follow.

use crate::words::listed;

/// The words with which Perl reaches files, processes, the network or other code.
const PERL_REACHES: &str = "system exec qx readpipe open sysopen dbmopen opendir unlink rmdir mkdir rename link symlink chmod chown chdir \
    chroot truncate utime kill fork syscall socket connect eval evalbytes require use do ENV ARGV ARGVOUT CORE tie File IO LWP HTTP Net \
    POSIX IPC Path";
/// The words that a Ruby or PHP one-liner may have, besides variables of one or two letters.
const PLAIN: &str = "puts print printf echo if else elsif unless end do while each map select sum size length count first last sort \
    uniq reverse join split strip chomp upcase downcase sub gsub to_i to_s to_f times inspect true false nil null gets json JSON \
    parse pretty_generate RUBY_VERSION PHP_VERSION PHP_EOL phpversion strlen json_encode json_decode var_dump print_r date time Time now";

/// Whether `code` surely does no more than compute, print, and filter the lines that it is given.
pub(crate) fn only_computes(code: &str, interpreter: &str) -> bool {
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut words = code
        .split(|letter| !is_word(letter))
        .map(|word| word.trim_start_matches(|letter: char| letter.is_ascii_digit()));
    if code.contains('`') {
        false
    } else if interpreter == "perl" {
        // `s///ee`, `&{…}` and `->$name` run what a string holds.
        let evaluates =
            |word: &str| word.matches('e').count() > 1 && word.bytes().all(|flag| b"egimsxor".contains(&flag));
        is_plain_substitution(code)
            || !["&{", "&$", "->", "::", "$^I", "<"].iter().any(|mark| code.contains(mark))
                && !words.any(|word| listed(PERL_REACHES, word) || evaluates(word))
    } else {
        let calls_text = ["%x", "$(", ")(", "\"(", "'("].iter().any(|mark| code.contains(mark))
            || interpreter == "php" && code.contains('$');
        !calls_text && words.all(|word| word.len() <= 2 && word != "IO" || listed(PLAIN, word))
    }
}

/// Whether `code` is only `s/a/b/` statements with no code inside, where any word is mere text.
fn is_plain_substitution(code: &str) -> bool {
    let mut rest = code.trim();
    while let Some(delimiter) =
        rest.strip_prefix('s').and_then(|tail| tail.chars().next()).filter(|mark| "/|#!,".contains(*mark))
    {
        let mut letters = rest.chars();
        letters.nth(1);
        for _ in 0..2 {
            while let Some(letter) = letters.next().filter(|&letter| letter != delimiter) {
                if letter == '\\' {
                    letters.next();
                }
            }
        }
        rest = letters.as_str().trim_start_matches(['g', 'i', 'm', 's', 'x']).trim_start_matches([';', ' ', '\n']);
    }
    let has_code = code.contains("?{")
        || code.contains("*{")
        || code.contains(['@', '$']) && ["@{", "${\\", "${ ", "]}"].iter().any(|mark| code.contains(mark));
    let has_subscript = code.split(['$', '@']).skip(1).any(|variable| {
        variable.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_').starts_with(['[', '{'])
            && !variable.starts_with('{')
    });
    rest.is_empty() && !has_code && !has_subscript
}
