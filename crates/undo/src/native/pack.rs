//! Packs: files' contents end to end, as they are. A log says where each one lies.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::os;

const BLOCK_BYTES: u64 = 256 << 10;

/// The first 128 bits of a BLAKE3 hash, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Digest(pub(super) String);

impl Digest {
    pub(super) fn of(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(hash.to_hex().split_at(32).0.into())
    }
}

/// One file's content in a pack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Blob {
    pack: u32,
    at: u64,
    pub(super) size: u64,
    pub(super) digest: Digest,
}

impl Blob {
    /// The content, unchecked. `folder` holds the pack.
    pub(super) fn open(&self, folder: &Path) -> io::Result<impl Read + use<>> {
        let mut pack = File::open(pack_path(folder, self.pack))?;
        pack.seek(SeekFrom::Start(self.at))?;
        Ok(pack.take(self.size))
    }

    /// Makes the pack in the folder `from` a part of the folder `to` as well, which takes no space.
    pub(super) fn share(&self, from: &Path, to: &Path) -> io::Result<()> {
        match std::fs::hard_link(pack_path(from, self.pack), pack_path(to, self.pack)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            other => other,
        }
    }

    /// Fails after the last byte if the content is not what was kept.
    pub(super) fn write_to(&self, folder: &Path, to: &mut impl Write) -> io::Result<()> {
        let (_, digest) = pour(self.open(folder)?, self.size, to)?;
        if digest == self.digest { Ok(()) } else { Err(io::Error::other("its copy is damaged")) }
    }
}

/// A pack that one writer adds to.
pub(super) struct Pack {
    number: u32,
    file: File,
    end: u64,
}

impl Pack {
    pub(super) fn open(folder: &Path, number: u32) -> io::Result<Self> {
        let mut file = os::private_file().open(pack_path(folder, number))?;
        let end = file.seek(SeekFrom::End(0))?;
        Ok(Self { number, file, end })
    }

    /// Adds up to `size` bytes. After a failure the pack is as it was, so a full disk gets its space back.
    pub(super) fn add(&mut self, content: impl Read, size: u64) -> io::Result<Blob> {
        let at = self.end;
        let (size, digest) = pour(content, size, &mut self.file).or_else(|error| {
            self.file.seek(SeekFrom::Start(at))?;
            self.file.set_len(at).and(Err(error))
        })?;
        self.end += size;
        Ok(Blob { pack: self.number, at, size, digest })
    }
}

fn pack_path(folder: &Path, number: u32) -> PathBuf {
    folder.join(format!("{number}.pack"))
}

/// Copies up to `size` bytes, and gives their number and digest.
pub(super) fn pour(from: impl Read, size: u64, to: &mut impl Write) -> io::Result<(u64, Digest)> {
    let mut from = from.take(size);
    let mut block = vec![0; size.min(BLOCK_BYTES) as usize];
    let mut hasher = blake3::Hasher::new();
    loop {
        let length = from.read(&mut block)?;
        let Some(bytes) = block.get(..length).filter(|bytes| !bytes.is_empty()) else {
            return Ok((hasher.count(), hasher.finalize().into()));
        };
        hasher.update(bytes);
        to.write_all(bytes)?;
    }
}
