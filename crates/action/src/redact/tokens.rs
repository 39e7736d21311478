//! Secrets that can be told by their own shape.
//!
//! The prefixes and lengths are facts from the default rules of Gitleaks (<https://github.com/gitleaks/gitleaks>, MIT)
//! at commit 0049b04, with shorter lengths so that a token is found even where it was cut. They are matched here
//! without a regex engine, which would have to compile some hundred patterns at each start.

use super::names::looks_random;

/// The shortest token, with its prefix.
const MIN_BYTES: usize = 15;

/// Tokens of letters, digits, `-` and `_`: each prefix, with the least number of characters that follow it.
#[rustfmt::skip]
const WORDS: &[(&str, usize)] = &[
    ("A3-", 30), ("A3T", 17), ("ABIA", 16), ("ACCA", 16), ("AGE-SECRET-KEY-", 30), ("AIza", 30), ("AKCp", 60), ("AKIA", 16),
    ("API-", 26), ("AQVN", 35), ("ASIA", 16), ("CLOJARS_", 50), ("EAAA", 22), ("EAAC", 60), ("EAAM", 60), ("EZAK", 50),
    ("EZTK", 50), ("FLWSECK", 12), ("GR1348941", 20), ("HRKU-", 30), ("LTAI", 20), ("NRAK-", 27), ("NRII-", 32), ("PMAK-", 50),
    ("SK", 32), ("api_org_", 30), ("cmVmd", 59), ("dapi", 32), ("dnkey-", 50), ("doo_v1_", 30), ("dop_v1_", 30), ("dor_v1_", 30),
    ("duffel_", 40), ("fio-u-", 50), ("fo1_", 40), ("gho_", 16), ("ghp_", 16), ("ghr_", 16), ("ghs_", 16), ("ghu_", 16),
    ("github_pat_", 16), ("glagent-", 20), ("glcbt-", 20), ("gldt-", 20), ("glffct-", 20), ("glft-", 20), ("glimt-", 20),
    ("gloas-", 20), ("glptt-", 20), ("glsa_", 32), ("glsoat-", 20), ("hf_", 30), ("ico-", 32), ("key-", 32), ("lin_api_", 30),
    ("npm_", 30), ("ntn_", 30), ("p8e-", 32), ("pnu_", 36), ("pplx-", 30), ("pul-", 40), ("pypi-", 30), ("rdme_", 60),
    ("rk_live_", 8), ("rk_prod_", 8), ("rk_test_", 8), ("rubygems_", 40), ("s-s4t2", 60), ("sgp_", 40), ("shippo_", 40),
    ("shpat_", 30), ("shpca_", 30), ("shppa_", 30), ("shpss_", 30), ("sk-", 16), ("sk_", 24), ("sk_live_", 8), ("sk_prod_", 8),
    ("sk_test_", 8), ("sm_aat_", 16), ("sm_pat_", 16), ("sm_sat_", 16), ("sntryu_", 40), ("sq0atp-", 22), ("sqa_", 40),
    ("sqp_", 40), ("squ_", 40), ("tk-us-", 40), ("xapp-", 10), ("xkeysib-", 60), ("xoxa-", 10), ("xoxb-", 10), ("xoxe-", 10),
    ("xoxo-", 10), ("xoxp-", 10), ("xoxr-", 10), ("xoxs-", 10),
    // Not in that set. The last two are an ntfy access token, and a topic as `ntfy setup` makes it.
    ("GOCSPX-", 16), ("dckr_pat_", 16), ("gsk_", 30), ("r8_", 30), ("sbp_", 30), ("tvly-", 16), ("whsec_", 16), ("xai-", 30),
    ("tk_", 29), ("hermes-", 32),
];

/// Tokens that may also hold `.`, `+`, `/`, `=` or `~`.
#[rustfmt::skip]
const PUNCTUATED: &[(&str, usize)] = &[
    ("ABSK", 100), ("ATATT3", 100), ("SG.", 27), ("ZXlK", 50), ("bedrock-api-key-", 28), ("dp.pt.", 40), ("dt0c01.", 60),
    ("eyJ", 27), ("fm1a_", 60), ("fm1r_", 60), ("fm2_", 60), ("glc_", 32), ("glpat-", 16), ("glrt-", 20), ("hvb.", 60),
    ("hvs.", 24), ("ops_eyJ", 100), ("pat.", 66), ("pscale_", 35), ("sat.", 66), ("sha256~", 43), ("sl.", 130), ("sntrys_", 60),
    ("tfp_", 50), ("v1.0-", 160), ("xoxe.", 100), ("ya29.", 25),
];

/// Tokens that are known by a mark further in, at this offset: those of Azure and of Terraform.
const MARKED: &[(usize, &str)] = &[(4, "Q~"), (14, ".atlasv1.")];

/// The length of the token with which `text` begins, whose first word has `word` bytes.
pub(super) fn length(text: &[u8], word: usize) -> Option<usize> {
    if word < MIN_BYTES && !matches!(text.get(word), Some(b'.' | b'~' | b'+' | b'/')) {
        return None;
    }
    let starts = |prefix: &str| prefix.as_bytes().first() == text.first() && text.starts_with(prefix.as_bytes());
    let is_marked = |&(at, mark): &(usize, &str)| text.get(at..).is_some_and(|rest| rest.starts_with(mark.as_bytes()));
    let least = PUNCTUATED.iter().find(|(prefix, _)| starts(prefix)).map(|(prefix, least)| prefix.len() + least);
    if let Some(least) = least.or(MARKED.iter().any(is_marked).then_some(37)) {
        let run = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.+/=~".contains(byte));
        // Whether it is a token shows at its start, so a long run that is none isn't read again at each word.
        let head =
            text.get(..run.clone().take(least).count()).filter(|head| head.len() == least && !is_wording(head))?;
        return Some(text.get(..run.count()).unwrap_or(head).iter().rposition(|byte| *byte != b'.')? + 1);
    }
    let token = text.get(..word).filter(|token| token.len() >= MIN_BYTES)?;
    let fits = |(prefix, least): &(&str, usize)| {
        let rest = token.get(prefix.len()..).filter(|rest| rest.len() >= *least && starts(prefix));
        // Capitals alone also begin the names of constants.
        rest.is_some_and(|rest| if prefix.len() < 3 { looks_random(rest) } else { !is_wording(rest) })
    };
    // A Telegram bot's token follows its number and a colon, and is found by `AA`.
    (WORDS.iter().any(fits) || token.starts_with(b"AA") && word == 35).then_some(word)
}

/// Whether `text` is a name made of words, such as `learn-model-selection`.
fn is_wording(text: &[u8]) -> bool {
    let is_word = |word: &[u8]| word.len() <= 14 && (word.iter().all(u8::is_ascii_lowercase) || word.len() <= 6);
    text.split(|byte| b"-_./".contains(byte)).all(is_word) && !text.iter().any(u8::is_ascii_uppercase)
}
