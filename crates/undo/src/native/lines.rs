//! The store's logs: JSON Lines, append-only, each line with a version.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Error, os};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Line<T> {
    v: u32,
    is: T,
}

pub(super) struct Log(File);

impl Log {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        os::private_file().append(true).open(path).map(Self)
    }

    /// One write, which begins with a line break, so what a crash has torn spoils no later line.
    pub(super) fn append<T: Serialize>(&mut self, records: impl IntoIterator<Item = T>) -> io::Result<u64> {
        let mut text = Vec::new();
        for record in records {
            text.push(b'\n');
            serde_json::to_writer(&mut text, &Line { v: VERSION, is: record })?;
        }
        self.0.write_all(&text).map(|()| text.len() as u64)
    }
}

/// A missing log is empty, and a torn line is skipped. A line of a later release is an error.
pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, Error> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        other => other?,
    };
    let mut records = Vec::new();
    for line in bytes.split(|&byte| byte == b'\n') {
        match serde_json::from_slice(line) {
            Ok(Line { v: VERSION, is }) => records.push(is),
            _ if serde_json::from_slice::<Line<serde::de::IgnoredAny>>(line).is_ok_and(|it| it.v > VERSION) => {
                return Err(Error::LaterRelease);
            }
            _ => {}
        }
    }
    Ok(records)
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
