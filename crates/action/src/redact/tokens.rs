//! Secrets that can be told by their own shape.

/// The shortest token, with its prefix.
pub(super) const MIN_BYTES: usize = 15;

/// Each prefix, with the least number of characters that follow it.
#[rustfmt::skip]
const PREFIXES: &[(&str, usize)] = &[
    ("sk-", 16), ("sk_live_", 8), ("sk_test_", 8), ("rk_live_", 8), ("rk_test_", 8), ("whsec_", 16), ("sk_", 24),
    ("ghp_", 16), ("gho_", 16), ("ghu_", 16), ("ghs_", 16), ("ghr_", 16), ("github_pat_", 16), ("glpat-", 16),
    ("xoxb-", 10), ("xoxp-", 10), ("xoxa-", 10), ("xoxs-", 10), ("xoxr-", 10), ("xapp-", 10), ("AKIA", 16), ("ASIA", 16),
    ("AIza", 30), ("GOCSPX-", 16), ("npm_", 30), ("pypi-", 30), ("hf_", 30), ("gsk_", 30), ("xai-", 30), ("pplx-", 30),
    ("r8_", 30), ("dop_v1_", 30), ("dckr_pat_", 16), ("shpat_", 30), ("tvly-", 16), ("sbp_", 30), ("lin_api_", 30),
    ("ntn_", 30), ("AGE-SECRET-KEY-", 30),
    // An ntfy access token, and a topic as `ntfy setup` makes it.
    ("tk_", 29), ("hermes-", 32),
];

/// Tokens with dots in them: a JSON web token, and those of Google, SendGrid and Vault.
const DOTTED_PREFIXES: &[&str] = &["eyJ", "ya29.", "SG.", "hvs."];

/// The length of the token with which `text` begins, whose first word has `word` bytes.
pub(super) fn length(text: &[u8], word: usize) -> Option<usize> {
    if DOTTED_PREFIXES.iter().any(|prefix| text.starts_with(prefix.as_bytes())) {
        let length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte)).count();
        let token = text.get(..length)?;
        let length = token.iter().rposition(|byte| *byte != b'.')? + 1;
        return (length >= 30 && length > word).then_some(length);
    }
    let token = text.get(..word).filter(|token| token.len() >= MIN_BYTES)?;
    let fits = |(prefix, least): &(&str, usize)| {
        token.strip_prefix(prefix.as_bytes()).is_some_and(|rest| rest.len() >= *least && !is_wording(rest))
    };
    // A Telegram bot's token follows its number and a colon, and is found by `AA`.
    (PREFIXES.iter().any(fits) || token.starts_with(b"AA") && word == 35).then_some(word)
}

/// Whether `text` is a name made of words, such as `learn-model-selection`.
fn is_wording(text: &[u8]) -> bool {
    let is_word = |word: &[u8]| word.len() <= 14 && (word.iter().all(u8::is_ascii_lowercase) || word.len() <= 6);
    text.split(|byte| matches!(byte, b'-' | b'_')).all(is_word) && !text.iter().any(u8::is_ascii_uppercase)
}
