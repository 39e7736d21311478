//! Changes to files: each is held against the bounds, told to undo, and then done in the caller's name.
//!
//! What would fail anyway fails first, so that nobody is asked about it.

use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use hermes_gate_action::Access;
use hermes_gate_policy::sandbox::{Attempt, Manner, Passage};
use hermes_gate_undo::Upcoming;
use rustix::fs::{self, AtFlags, CWD, FileType, Mode, OFlags, RenameFlags, ResolveFlags, XattrFlags};
use rustix::io::{Errno, Result};

use super::caller::Caller;
use super::family;
use super::locate::{FolderEntry, Located, Pinned, judged, kind_of, locate, own_link};
use super::request::{Attribute, FileRequest, Making, Name};
use super::supervisor::{Halt, Outcome, Reply, State, pass};
use super::wall;

const MAX_ATTRIBUTE_BYTES: usize = 64 * 1024;
const PERMISSIONS: u32 = 0o7777;
const EXECUTABLE: u32 = 0o111;
/// How the names of Hermes's snapshots of a shell's variables begin.
const SNAPSHOT: &[u8] = b"hermes-snap-";

/// Serves one call. The state is locked, so no other change of this command comes between judging and doing.
pub(super) struct Changer<'a> {
    pub(super) state: &'a mut State,
    pub(super) caller: &'a Caller,
}

impl Changer<'_> {
    pub(super) fn serve(&mut self, request: &FileRequest) -> Outcome {
        let caller = self.caller;
        let entry = |name: &Name| locate(caller, *name)?.into_entry();
        match request {
            FileRequest::Open { name, flags, mode } => return self.open(locate(caller, *name)?, *flags, *mode),
            FileRequest::Make { name, what } => self.make(&entry(name)?, *what)?,
            FileRequest::Remove { name, folder } => self.remove(&entry(name)?, *folder)?,
            FileRequest::Rename { from, to, flags } => self.rename(&entry(from)?, &entry(to)?, *flags)?,
            FileRequest::Link { from, to } => self.link(&locate(caller, *from)?.pin()?, &entry(to)?)?,
            FileRequest::Set { name, attribute: Attribute::Mode(mode) }
                if let Some(file) = self.being_written(name) =>
            {
                caller.act(|| fs::fchmod(file, Mode::from_raw_mode(*mode)))?;
            }
            FileRequest::Set { name, attribute: Attribute::Owner { user, group } }
                if let Some(file) = self.being_written(name) =>
            {
                caller.act(|| fs::fchown(file, *user, *group))?;
            }
            FileRequest::Set { name, attribute } => self.set(&locate(caller, *name)?.pin()?, *attribute)?,
        }
        Ok(Reply::Done(Ok(())))
    }

    /// The file that `name` means, if that is a descriptor through which the caller writes. It was judged and kept when
    /// it was opened. Archivers set the mode and owner of each file this way, so the short cut counts.
    fn being_written(&self, name: &Name) -> Option<OwnedFd> {
        let file = name.path.is_none().then(|| self.caller.borrow(name.start).ok())??;
        let is_written = fs::fcntl_getfl(&file).ok()?.intersects(OFlags::WRONLY | OFlags::RDWR);
        (is_written && kind_of(&fs::fstat(&file).ok()?) == FileType::RegularFile).then_some(file)
    }

    fn open(&mut self, located: Located, flags: OFlags, mode: u32) -> Outcome {
        let is_new = flags.contains(OFlags::CREATE | OFlags::EXCL);
        // The kernel may run it, since the wall lets nothing be changed.
        if flags.contains(OFlags::PATH) {
            return Ok(Reply::Resume);
        }
        let pinned = match located {
            Located::Entry(entry) if flags.contains(OFlags::TMPFILE) => return self.open_nameless(&entry, flags, mode),
            Located::Entry(entry @ FolderEntry { found: None, .. }) => return self.create(&entry, flags, mode),
            _ if is_new => return Err(Errno::EXIST.into()),
            located => located.pin()?,
        };
        let writes = flags.intersects(OFlags::WRONLY | OFlags::RDWR);
        let kind = kind_of(&pinned.found);
        let path = match &pinned.path {
            _ if kind == FileType::Symlink => return Err(Errno::LOOP.into()),
            _ if kind == FileType::Directory => return Err(Errno::ISDIR.into()),
            Some(path) if flags.contains(OFlags::TRUNC) && !writes || writes && !wall::is_open_device(path) => path,
            // Another thread could swap the path, and the wall would let that file be emptied.
            _ if flags.contains(OFlags::TRUNC) && !writes => return Err(Errno::ACCESS.into()),
            _ => return Ok(Reply::Resume),
        };
        let link = own_link(&pinned.file);
        let feasible = || fs::access(&link, fs::Access::WRITE_OK);
        self.admit(Access::Write, path, Manner::Plain, feasible)?;
        if !flags.contains(OFlags::WRONLY) {
            self.admit(Access::Read, path, Manner::Plain, feasible)?;
        }
        let own_flags = flags.difference(OFlags::CREATE | OFlags::NOFOLLOW) | OFlags::CLOEXEC | OFlags::NOCTTY;
        if kind != FileType::RegularFile {
            // A named pipe doesn't open until its other end does.
            let open = move || handed(fs::open(own_link(&pinned.file), own_flags, Mode::empty())?, flags, 0);
            self.caller.act(|| fs::accessat(CWD, &link, fs::Access::WRITE_OK, AtFlags::EACCESS))?;
            return Ok(Reply::Later(Box::new(open)));
        }
        self.keep(path, Upcoming::Write(path))?;
        handed(self.caller.act(|| fs::open(&link, own_flags, Mode::empty()))?, flags, pinned.found.st_mode)
    }

    fn create(&mut self, entry: &FolderEntry, flags: OFlags, mode: u32) -> Outcome {
        if !flags.contains(OFlags::CREATE) {
            return Err(Errno::NOENT.into());
        }
        self.admit_entry(Access::Write, entry, Manner::NewFile)?;
        self.keep(&entry.path, Upcoming::Write(&entry.path))?;
        let mode = Mode::from_raw_mode(mode & PERMISSIONS);
        let own_flags = flags | OFlags::CLOEXEC | OFlags::EXCL;
        let file = self.creating(entry, |spares| {
            let plain = || fs::openat2(&entry.folder, &entry.name, own_flags, mode, ResolveFlags::NO_SYMLINKS);
            spares.and_then(|(spares, umask)| spares.place_file(entry, own_flags, mode - umask)).map_or_else(plain, Ok)
        });
        match file {
            // Another program has made it meanwhile, so it is judged again as the file that it now is.
            Err(Errno::EXIST) if !flags.contains(OFlags::EXCL) => Err(Halt::Again),
            file => handed(file?, flags, mode.bits()),
        }
    }

    fn open_nameless(&mut self, folder: &FolderEntry, flags: OFlags, mode: u32) -> Outcome {
        if self.passage(Access::Write, &folder.path.join("tmp"), Manner::NewFile)? != Passage::Open {
            // Programs then make a file with a name, about which the gate can be asked.
            return Err(Errno::OPNOTSUPP.into());
        }
        self.state.use_umask(self.caller.umask);
        let (own_flags, mode) = (flags | OFlags::CLOEXEC, Mode::from_raw_mode(mode & PERMISSIONS));
        let open = || fs::openat2(&folder.folder, &folder.name, own_flags, mode, ResolveFlags::NO_SYMLINKS);
        handed(self.caller.act(open)?, flags, mode.bits())
    }

    fn make(&mut self, entry: &FolderEntry, what: Making) -> Outcome<()> {
        let manner = match what {
            _ if entry.found.is_some() => return Err(Errno::EXIST.into()),
            Making::Node { mode }
                if matches!(FileType::from_raw_mode(mode), FileType::BlockDevice | FileType::CharacterDevice) =>
            {
                return Err(Errno::PERM.into());
            }
            Making::Node { .. } => Manner::NewFile,
            Making::Folder { .. } => Manner::NewFolder,
            Making::Symlink { .. } => Manner::Whole,
        };
        self.admit_entry(Access::Write, entry, manner)?;
        self.keep(&entry.path, Upcoming::Write(&entry.path))?;
        let (FolderEntry { folder, name, .. }, caller) = (entry, self.caller);
        let target = if let Making::Symlink { target } = what { caller.text(target)? } else { Vec::new() };
        Ok(self.creating(entry, |spares| match what {
            Making::Folder { mode } => {
                let mode = Mode::from_raw_mode(mode);
                let spare = spares.and_then(|(spares, umask)| spares.place_folder(entry, mode - umask));
                spare.map_or_else(|| fs::mkdirat(folder, name, mode), Ok)
            }
            Making::Node { mode } => {
                let kind = if mode & libc::S_IFMT == 0 { FileType::RegularFile } else { FileType::from_raw_mode(mode) };
                fs::mknodat(folder, name, kind, Mode::from_raw_mode(mode), 0)
            }
            Making::Symlink { .. } => fs::symlinkat(OsStr::from_bytes(&target), folder, name),
        })?)
    }

    /// Runs `make` with the caller's rights and umask. It gets the spares if the wall would not let the entry be read.
    fn creating<T>(
        &mut self,
        entry: &FolderEntry,
        make: impl FnOnce(Option<(&mut super::spares::Spares, Mode)>) -> Result<T>,
    ) -> Result<T> {
        let (path, umask) = (judged(&entry.path)?, self.caller.umask);
        self.state.use_umask(umask);
        let State { spares, bounds, .. } = &mut *self.state;
        let needs_spare = spares.is_needed_for(&entry.path) && !bounds.hidden().contains(&path);
        let made = self.caller.act(|| make(needs_spare.then_some((spares, Mode::from_raw_mode(umask)))))?;
        bounds.add_created(&path);
        Ok(made)
    }

    fn remove(&mut self, entry: &FolderEntry, as_folder: bool) -> Outcome<()> {
        match (entry.kind().ok_or(Errno::NOENT)? == FileType::Directory, as_folder) {
            (true, false) => return Err(Errno::ISDIR.into()),
            (false, true) => return Err(Errno::NOTDIR.into()),
            _ => {}
        }
        let is_full = || as_folder && std::fs::read_dir(&entry.path).is_ok_and(|mut names| names.next().is_some());
        let feasible = || if is_full() { Err(Errno::NOTEMPTY) } else { is_writable(entry) };
        self.admit(Access::Delete, &entry.path, Manner::Plain, feasible)?;
        self.keep(&entry.path, Upcoming::Remove(&entry.path))?;
        let flags = if as_folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        Ok(self.caller.act(|| fs::unlinkat(&entry.folder, &entry.name, flags))?)
    }

    fn rename(&mut self, from: &FolderEntry, to: &FolderEntry, flags: RenameFlags) -> Outcome<()> {
        if flags.contains(RenameFlags::NOREPLACE) && from.found.is_some() && to.found.is_some() {
            return Err(Errno::EXIST.into());
        }
        self.admit_move(from, to)?;
        if flags.contains(RenameFlags::EXCHANGE) {
            self.admit_move(to, from)?;
        }
        self.keep(&to.path, Upcoming::Rename { from: &from.path, to: &to.path })?;
        self.caller.act(|| fs::renameat_with(&from.folder, &from.name, &to.folder, &to.name, flags))?;
        self.state.bounds.forget_created(&judged(&from.path)?);
        self.state.bounds.forget_created(&judged(&to.path)?);
        Ok(())
    }

    fn admit_move(&mut self, from: &FolderEntry, to: &FolderEntry) -> Outcome<()> {
        let (leaving, arriving) = match from.kind().ok_or(Errno::NOENT)? {
            FileType::Directory => (Manner::Whole, Manner::Whole),
            FileType::Symlink => (Manner::Plain, Manner::Whole),
            _ => (Manner::Plain, Manner::Plain),
        };
        // In its new place, a secret could be read.
        self.admit_entry(Access::Read, from, leaving)?;
        self.admit_entry(Access::Write, to, arriving)?;
        self.admit_entry(Access::Delete, from, leaving)
    }

    fn link(&mut self, from: &Pinned, to: &FolderEntry) -> Outcome<()> {
        if to.found.is_some() {
            return Err(Errno::EXIST.into());
        }
        // The new name is a way to read and change the old file. Where that is not free, programs make a copy.
        let source = from.path.as_deref().ok_or(Errno::XDEV)?;
        for access in [Access::Read, Access::Write] {
            match self.passage(access, source, Manner::Plain)? {
                Passage::Open => {}
                Passage::Ask(reach) if reach.is_within_bounds() => return Err(Halt::Ask(reach)),
                _ => return Err(Errno::XDEV.into()),
            }
        }
        let manner = if kind_of(&from.found) == FileType::Symlink { Manner::Whole } else { Manner::NewFile };
        self.admit_entry(Access::Write, to, manner)?;
        self.keep(source, Upcoming::Write(source))?;
        self.keep(&to.path, Upcoming::Write(&to.path))?;
        Ok(self.caller.act(|| fs::linkat(CWD, own_link(&from.file), &to.folder, &to.name, AtFlags::SYMLINK_FOLLOW))?)
    }

    fn set(&mut self, Pinned { path, file, found }: &Pinned, attribute: Attribute) -> Outcome<()> {
        let changes_nothing = match attribute {
            Attribute::Mode(mode) => mode & PERMISSIONS == found.st_mode & PERMISSIONS,
            Attribute::Owner { user, group } => {
                user.is_none_or(|it| it.as_raw() == found.st_uid) && group.is_none_or(|it| it.as_raw() == found.st_gid)
            }
            _ => false,
        };
        if let Some(path) = path.as_deref().filter(|path| !changes_nothing && !path.starts_with(wall::TERMINALS)) {
            let user = rustix::process::geteuid();
            let is_own = user.is_root() || user.as_raw() == found.st_uid || matches!(attribute, Attribute::Length(_));
            self.admit(Access::Write, path, Manner::Plain, || if is_own { Ok(()) } else { Err(Errno::PERM) })?;
            self.keep(
                path,
                if matches!(attribute, Attribute::Length(_)) {
                    Upcoming::Write(path)
                } else {
                    Upcoming::Attributes(path)
                },
            )?;
        }
        let caller = self.caller;
        Ok(match attribute {
            Attribute::Mode(mode) => caller.act(|| fs::chmod(own_link(file), Mode::from_raw_mode(mode))),
            Attribute::Owner { user, group } => caller.act(|| fs::chownat(file, "", user, group, AtFlags::EMPTY_PATH)),
            Attribute::Length(length) => {
                let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
                caller.act(|| fs::ftruncate(fs::open(own_link(file), flags, Mode::empty())?, length))
            }
            Attribute::Extended { key, value, flags } => {
                let (key, value) = (caller.text(key)?, caller.bytes(value, MAX_ATTRIBUTE_BYTES)?);
                caller.act(|| fs::setxattr(own_link(file), key, &value, XattrFlags::from_bits_retain(flags)))
            }
            Attribute::NotExtended { key } => {
                let key = caller.text(key)?;
                caller.act(|| fs::removexattr(own_link(file), key))
            }
        }?)
    }

    pub(super) fn admit_entry(&mut self, access: Access, entry: &FolderEntry, manner: Manner) -> Outcome<()> {
        self.admit(access, &entry.path, manner, || is_writable(entry))
    }

    /// `feasible` is called before a question, and gives the error with which the change would fail anyway.
    fn admit(&mut self, access: Access, path: &Path, manner: Manner, feasible: impl Fn() -> Result<()>) -> Outcome<()> {
        let passage = self.passage(access, path, manner)?;
        if passage != Passage::Open {
            feasible()?;
        }
        pass(passage)
    }

    fn passage(&self, access: Access, path: &Path, manner: Manner) -> Result<Passage> {
        let only_if = |is_own| Ok(if is_own { Passage::Open } else { Passage::Closed });
        let bytes = path.as_os_str().as_bytes();
        if path.file_name().is_some_and(|name| name.as_bytes().starts_with(SNAPSHOT)) {
            // Another snapshot may be run by a command that is not confined.
            return only_if(
                self.state.shell_state.as_ref().is_some_and(|own| bytes.starts_with(own.as_str().as_bytes())),
            );
        }
        let process = path.strip_prefix("/proc").ok().and_then(|below| below.iter().next()?.to_str()?.parse().ok());
        match process {
            Some(process) => only_if(family::is_descendant(process)),
            None => {
                Ok(self.state.bounds.change(Attempt { access, path: &judged(path)?, manner }, || self.caller.program()))
            }
        }
    }

    /// Lets undo keep what is about to change.
    fn keep(&mut self, path: &Path, change: Upcoming<'_>) -> Outcome<()> {
        let State { recorder: Some(recorder), bounds, .. } = &mut *self.state else { return Ok(()) };
        if let Err(cause) = recorder.before(change) {
            pass(bounds.unkept(&judged(path)?, cause.to_string()))?;
            recorder.waive();
            return Err(Halt::Again);
        }
        Ok(())
    }
}

fn is_writable(entry: &FolderEntry) -> Result<()> {
    fs::accessat(&entry.folder, ".", fs::Access::WRITE_OK, AtFlags::empty())
}

fn handed(file: OwnedFd, flags: OFlags, mode: u32) -> Outcome {
    Ok(Reply::File { file, close_on_exec: flags.contains(OFlags::CLOEXEC), may_be_run: mode & EXECUTABLE != 0 })
}
