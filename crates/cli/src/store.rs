//! Carries the core's file writes.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use hermes_gate_broker::{Stamp, Store};

use crate::disk::RealDisk;

impl Store for RealDisk {
    fn append(&self, path: &str, text: &str) -> io::Result<()> {
        let (mut file, mut folder) = (OpenOptions::new(), DirBuilder::new());
        file.append(true).create(true);
        #[cfg(unix)]
        {
            std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
            std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        }
        let opened = file.open(path).or_else(|error| match (error.kind(), Path::new(path).parent()) {
            (io::ErrorKind::NotFound, Some(parent)) => {
                folder.recursive(true).create(parent).and_then(|()| file.open(path))
            }
            _ => Err(error),
        });
        opened?.write_all(text.as_bytes())
    }

    fn replace(&self, path: &str, text: &str) -> io::Result<()> {
        let draft = &mut tempfile::Builder::new();
        #[cfg(unix)]
        draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        write_whole(path.as_ref(), text, draft)
    }

    fn read_at(&self, path: &str, offset: u64, limit: usize) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::with_capacity(limit));
        file.seek(SeekFrom::Start(offset))?;
        file.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        let metadata = fs::metadata(path).ok()?;
        let modified =
            metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        Some(Stamp { size: metadata.len(), modified: modified.as_secs_f64() * 1000.0 })
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        if Path::new(path).is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
    }

    fn pause(&self) {
        std::thread::sleep(Duration::from_millis(1));
    }

    /// A terminal session has one gate, so a call in another's care is left from an earlier run.
    fn is_running(&self, _process: u32) -> bool {
        false
    }
}

/// Writes a file whole or not at all, through a symbolic link. It keeps its permissions, or else gets those of `draft`.
pub(crate) fn write_whole(path: &Path, text: &str, draft: &tempfile::Builder<'_, '_>) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut draft = draft.tempfile_in(target.parent().unwrap_or(path))?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = fs::metadata(&target) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(target)?;
    Ok(())
}
