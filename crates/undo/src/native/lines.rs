//! The store's logs: JSON Lines, append-only, each line with a version and a checksum.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Error, os};

const VERSION: u32 = 1;
/// For fewer lines it isn't worth starting threads.
const FEWEST_PARALLEL: usize = 1000;
/// The length of `{"sum":"01234567",`, with which each line begins. The sum is the CRC-32 of the rest.
const SUM_BYTES: usize = 18;

#[derive(Serialize, Deserialize)]
struct Line<T> {
    v: u32,
    is: T,
}

fn sum(rest: &[u8]) -> String {
    format!(r#"{{"sum":"{:08x}","#, crc32fast::hash(rest))
}

pub(super) struct Log(File);

impl Log {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        os::private_file().append(true).open(path).map(Self)
    }

    /// One write, which begins with a line break, so what a crash has torn spoils no later line. Gives its length.
    pub(super) fn append<T: Serialize>(&mut self, records: impl IntoIterator<Item = T>) -> io::Result<u64> {
        let mut text = Vec::new();
        for record in records {
            let json = serde_json::to_vec(&Line { v: VERSION, is: record })?;
            let rest = json.strip_prefix(b"{").unwrap_or_default();
            text.extend([b"\n", sum(rest).as_bytes(), rest].concat());
        }
        self.0.write_all(&text).map(|()| text.len() as u64)
    }
}

pub(super) struct Lines<T> {
    pub(super) records: Vec<T>,
    /// Whether a line was torn or altered, and so is left out.
    pub(super) damaged: bool,
}

/// A missing log is empty. A line of a later release is an error.
pub(super) fn read<T: DeserializeOwned + Send>(path: &Path) -> Result<Lines<T>, Error> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        other => other?,
    };
    let lines: Vec<_> = bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).collect();
    let parsed: Result<Vec<_>, _> = match lines.len() {
        0..FEWEST_PARALLEL => lines.iter().map(|line| parse(line)).collect(),
        _ => lines.par_iter().map(|line| parse(line)).collect(),
    };
    let records: Vec<T> = parsed?.into_iter().flatten().collect();
    Ok(Lines { damaged: records.len() < lines.len(), records })
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<Option<T>, Error> {
    if line.split_at_checked(SUM_BYTES).is_none_or(|(start, rest)| start != sum(rest).as_bytes()) {
        return Ok(None);
    }
    match serde_json::from_slice(line) {
        Ok(Line { v: VERSION, is }) => Ok(Some(is)),
        _ => Err(Error::LaterRelease),
    }
}

/// A path as text, or as its bytes where it isn't UTF-8.
pub(super) mod any_path {
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Spelling {
        Text(String),
        Bytes(Vec<u8>),
    }

    pub(in crate::native) fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => text.serialize(serializer),
            None => path.as_os_str().as_encoded_bytes().serialize(serializer),
        }
    }

    pub(in crate::native) fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<PathBuf, D::Error> {
        Ok(match Spelling::deserialize(deserializer)? {
            Spelling::Text(text) => text.into(),
            Spelling::Bytes(bytes) => super::os::path_from_bytes(bytes),
        })
    }
}
