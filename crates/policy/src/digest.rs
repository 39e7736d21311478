//! Hashes, as text.

use sha2::{Digest, Sha256};

/// The first `digits` hex digits of a SHA-256.
pub fn digest(bytes: impl AsRef<[u8]>, digits: usize) -> String {
    let nibbles = Sha256::digest(bytes).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    nibbles.take(digits).filter_map(|nibble| char::from_digit(nibble.into(), 16)).collect()
}
