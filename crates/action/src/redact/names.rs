//! Which names stand for a secret, and which values look like one.

/// A name that ends in one of these, in any case and with any `-` or `_`, names a password.
const PASSWORD_ENDINGS: &[&str] = &["password", "passwd", "passphrase", "requirepass", "storepass", "keypass"];
/// One that ends in one of these names another secret.
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "signingkey", "encryptionkey", "masterkey",
    "accountkey", "licensekey", "keybase", "keydata", "credential", "credentials", "authorization", "cookie",
    "approvaltopic", "ntfytopic",
];
/// These do so only after a `-` or `_`, or in capitals.
const SHORT_ENDINGS: &[&str] = &["pass", "pwd", "pw", "auth", "pat"];
/// A name with one of these words in it holds a secret if its value looks like one.
const HINTS: &[&str] = &["key", "token", "secret", "password", "pass", "pwd", "auth", "creds", "salt", "login"];

pub(super) fn names_password(name: &[u8]) -> bool {
    PASSWORD_ENDINGS.iter().any(|ending| ends_with(name, ending))
}

pub(super) fn names_secret(name: &[u8]) -> bool {
    let last = name.rsplit(|byte| matches!(byte, b'-' | b'_')).next().unwrap_or_default();
    let short = (last.len() < name.len() || name == b"PASS" || name == b"Pwd") && is_among(last, SHORT_ENDINGS);
    short
        || name.ends_with(b"_KEY") && !name.iter().any(u8::is_ascii_lowercase)
        || names_password(name)
        || SECRET_ENDINGS.iter().any(|ending| ends_with(name, ending))
}

/// Whether `name` may stand for a secret, as `TOKEN_2` and `stripeKey` may.
pub(super) fn hints_at_secret(name: &[u8]) -> bool {
    let mut words = name.split(|byte| matches!(byte, b'-' | b'_'));
    let names_another_thing = words.clone().next_back().is_some_and(|last| is_among(last, &["id", "file", "path"]));
    !names_another_thing && words.any(|word| is_among(word, HINTS)) || name.ends_with(b"Key")
}

/// In any letter case, and skipping the `-` and `_` in `name`.
pub(super) fn ends_with(name: &[u8], ending: &str) -> bool {
    let mut letters = name.iter().rev().take(32).filter(|byte| byte.is_ascii_alphanumeric());
    ending.bytes().rev().all(|wanted| letters.next().is_some_and(|letter| letter.eq_ignore_ascii_case(&wanted)))
}

pub(super) fn is_among(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word))
}

/// Whether `value` could be a password and is no word, number, path or address: `hunter2`, but not `wrong` or `a2.ts`.
pub(super) fn looks_made_up(value: &[u8]) -> bool {
    let extension = value.rsplit(|byte| *byte == b'.').next().filter(|last| last.len() < value.len());
    let is_place = extension.is_some_and(|last| last.len() <= 4 && last.iter().all(u8::is_ascii_lowercase))
        || matches!(value.first(), Some(b'/' | b'.' | b'~' | b'-'))
        || value.windows(3).any(|three| three == b"://");
    let has_symbol = value.split_last().is_some_and(|(_, head)| head.iter().any(|byte| b"!@#%^&+".contains(byte)));
    value.len() >= 6
        && !is_place
        && value.iter().any(u8::is_ascii_alphabetic)
        && (value.iter().any(u8::is_ascii_digit) || has_symbol || looks_random(value))
}

/// Whether `value` is long, and changes between digits, capitals and small letters more often than a name does.
pub(super) fn looks_random(value: &[u8]) -> bool {
    let sorts = || {
        let letters = value.iter().filter(|byte| byte.is_ascii_alphanumeric());
        letters.map(|byte| (byte.is_ascii_digit(), byte.is_ascii_uppercase()))
    };
    // A capital ahead of small letters only begins a word.
    let changes = sorts()
        .zip(sorts().skip(1))
        .filter(|&(this, next)| this != next && (this, next) != ((false, true), (false, false)));
    let shortest = if value.iter().any(u8::is_ascii_digit) { 8 } else { 16 };
    value.len() >= shortest && changes.count() * 4 >= value.len().min(64)
}
