//! Random names and digests.

use std::fmt::Write;
use std::io;

use sha2::{Digest, Sha256};

/// 128 random bits, in hex.
pub(crate) fn random() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex(&bytes))
}

/// The first `digits` hex digits of a SHA-256.
pub(crate) fn digest(bytes: impl AsRef<[u8]>, digits: usize) -> String {
    let mut text = hex(&Sha256::digest(bytes));
    text.truncate(digits);
    text
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::with_capacity(bytes.len() * 2), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}
