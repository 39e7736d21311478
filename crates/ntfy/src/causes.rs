//! Why a request failed, in plain words and with the next step.

/// What Node and the system say, in lower case, and what it means.
const FAILURES: [(&[&str], &str); 4] = [
    (&["refused"], "no server answers at that address; check the address, and that the server runs"),
    (
        &["enotfound", "eai_again", "lookup address", "host not found"],
        "the server's name can't be found; check the address and your connection",
    ),
    (&["unreach"], "there is no route to the server; check your connection"),
    (&["econnreset", "reset by peer", "other side closed", "disconnected"], "the server closed the connection"),
];

/// `cause` is the host's own text.
pub(crate) fn failure_words(cause: &str) -> String {
    let lower = cause.to_lowercase();
    match FAILURES.iter().find(|(signs, _)| signs.iter().any(|sign| lower.contains(sign))) {
        Some((_, words)) => (*words).into(),
        None if lower.contains("certificate") => {
            format!("the server's certificate is not trusted ({cause}); add its authority to the system's certificates")
        }
        None => cause.into(),
    }
}

pub(crate) fn status_words(code: u16) -> String {
    let (meaning, step) = match code {
        300..=399 => ("the server redirects elsewhere, which is never followed", "give its final address"),
        401 => ("the server doesn't accept the token", "give a current one"),
        403 => ("the server refuses access to the topic", "give a token that may use it"),
        404 => ("no ntfy server is at that address", "check the address"),
        429 => ("the server's rate limit or daily quota is used up", "wait, or use a server of your own"),
        _ => ("the server answered with an error", "see its log"),
    };
    format!("{meaning} (HTTP {code}); {step}")
}
