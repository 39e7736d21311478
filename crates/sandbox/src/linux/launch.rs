//! Starts a confined command, and sees that nothing outlives its supervisor or the gate.
//!
//! ```text
//! stand-in ── keeper ── supervisor ── the command and all that it starts
//! ```
//!
//! The stand-in is the process that Hermes started. It ends when the command's first process does, with its status.
//! The supervisor stays for as long as anything runs in the background. The keeper ends what is left if that is killed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use rustix::io::{Errno, FdFlags};
use rustix::process::{self, DumpableBehavior, Pid, Resource, Rlimit, WaitOptions, WaitStatus};
use rustix::thread::CapabilitySet;

use super::family;
use super::filter::{self, SignalScope};
use super::locate::judged;
use super::proxy::Proxy;
use super::supervisor::{State, Supervisor};
use super::sys::{self, Listener};
use super::wall::{self, Wall};
use crate::{FromSupervisor, Job, NewDisk, SUBCOMMAND, ToSupervisor};

pub type Channel = UnixStream;

/// As a shell has them.
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;
const KILLED_BY: u8 = 128;
/// For a command that was told to stop.
const GRACE: Duration = Duration::from_secs(2);
const STOPPING: [i32; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];
/// What root keeps: enough to own files and to become another user, and nothing that reaches the kernel or a device.
const KEPT_CAPABILITIES: CapabilitySet = CapabilitySet::CHOWN
    .union(CapabilitySet::DAC_OVERRIDE)
    .union(CapabilitySet::FOWNER)
    .union(CapabilitySet::FSETID)
    .union(CapabilitySet::KILL)
    .union(CapabilitySet::SETGID)
    .union(CapabilitySet::SETUID)
    .union(CapabilitySet::NET_BIND_SERVICE)
    .union(CapabilitySet::SYS_CHROOT)
    .union(CapabilitySet::AUDIT_WRITE);

/// Why no sandbox can run here, as a clause.
pub fn obstacle() -> Option<String> {
    let listen =
        || rustix::thread::set_no_new_privs(true).and_then(|()| Listener::install(&filter::open_program()).map(drop));
    let (own, byte) = (std::process::id() as i32, [0_u8]);
    let ptrace_scope = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    let why = match sys::landlock_version() {
        Err(Errno::OPNOTSUPP) => "Landlock is turned off in this kernel",
        Err(_) => "this kernel or container has no Landlock",
        Ok(version) if version < wall::OLDEST_VERSION => "the sandbox needs Linux 5.19 or later",
        // A filter stays on its thread for good.
        Ok(_) => match thread::spawn(listen).join() {
            Ok(Err(Errno::BUSY)) => "another sandbox already supervises this process",
            Ok(Err(_)) | Err(_) => "this kernel or container doesn't let system calls be supervised",
            _ if matches!((ptrace_scope.trim(), process::geteuid().is_root()), ("2", false) | ("3", _)) => {
                "kernel.yama.ptrace_scope keeps a process from reading its children's memory"
            }
            _ if sys::read_memory(own, byte.as_ptr() as u64, &mut [0]).is_err() => {
                "this container keeps a process from reading its children's memory"
            }
            _ if !std::fs::exists("/proc/self/fd").unwrap_or(false) => "/proc is not mounted",
            _ => return None,
        },
    };
    Some(why.into())
}

/// Starts `program`, which is `hermes-gate`, as a supervisor. The first line on the channel must be its job.
pub fn start(mut program: Command, chat: &str) -> io::Result<(Child, Channel)> {
    let (ours, theirs) = UnixStream::pair()?;
    rustix::io::fcntl_setfd(&theirs, FdFlags::empty())?;
    Ok((program.args([SUBCOMMAND, chat, &theirs.as_raw_fd().to_string()]).spawn()?, ours))
}

/// Ctrl-C reaches the command directly, which may want to go on.
pub fn leave_interrupts_to_children() {
    sys::ignore(&[libc::SIGINT, libc::SIGQUIT]);
}

/// Runs the job that comes on the inherited descriptor `channel`, and returns the command's status. Call it before
/// any thread is started.
pub fn confine(chat: &str, channel: i32, disk: NewDisk) -> io::Result<u8> {
    let channel = UnixStream::from(sys::inherit(channel)?);
    let (mut report, reporter) = UnixStream::pair()?;
    let Some(keeper) = sys::fork()? else {
        drop(report);
        std::process::exit(match keep(chat, channel, reporter, disk) {
            Ok(()) => 0,
            Err(error) => {
                eprintln!("hermes-gate: the command was not run, since it could not be confined: {error}");
                1
            }
        });
    };
    drop((channel, reporter));
    leave_interrupts_to_children();
    let mut news = [CANNOT_RUN, 0];
    drop(report.read_exact(&mut news));
    let [status, lingers] = news;
    if lingers == 0 {
        process::waitpid(Some(keeper), WaitOptions::empty())?;
    }
    Ok(status)
}

fn keep(chat: &str, channel: UnixStream, reporter: UnixStream, disk: NewDisk) -> io::Result<()> {
    process::set_child_subreaper(Some(process::getpid()))?;
    let Some(supervisor) = sys::fork()? else { return supervise(chat, channel, reporter, disk) };
    drop(channel);
    detach()?;
    let ended = process::waitpid(Some(supervisor), WaitOptions::empty())?;
    if ended.is_none_or(|(_, status)| status.exit_status() != Some(0)) {
        family::end_descendants(Duration::ZERO);
        while process::wait(WaitOptions::empty()).is_ok() {}
    }
    Ok(())
}

/// Leaves the command's terminal, group and output, so that what is meant for the command doesn't reach this process.
fn detach() -> io::Result<()> {
    sys::ignore(&STOPPING);
    process::setsid()?;
    let nothing = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&nothing)?;
    rustix::stdio::dup2_stdout(&nothing)?;
    Ok(rustix::stdio::dup2_stderr(&nothing)?)
}

fn supervise(chat: &str, channel: UnixStream, reporter: UnixStream, disk: NewDisk) -> io::Result<()> {
    // A thread that has failed would leave calls waiting for ever.
    std::panic::set_hook(Box::new(|_| std::process::exit(1)));
    let text = |text: std::ffi::OsString| text.into_string().ok();
    let variables: BTreeMap<_, _> =
        std::env::vars_os().filter_map(|(name, value)| text(name).zip(text(value))).collect();
    let mut lines =
        BufReader::new(channel.try_clone()?).lines().map_while(Result::ok).map(|line| serde_json::from_str(&line));
    let mut job: Job = match lines.next().transpose()? {
        Some(ToSupervisor::Job(job)) => *job,
        _ => return Err(io::Error::other("no job came")),
    };
    let mut words = std::mem::take(&mut job.command).into_iter();
    let mut command = Command::new(words.next().unwrap_or_default());
    let proxy = Proxy::new(&variables);
    command.args(words).envs(proxy.variables());

    process::set_child_subreaper(Some(process::getpid()))?;
    limit_capabilities(KEPT_CAPABILITIES | CapabilitySet::SYS_PTRACE)?;
    let mut state = State::new(job, variables.clone(), disk);
    let outputs =
        ["1", "2"].iter().filter_map(|fd| judged(&std::fs::read_link(format!("/proc/self/fd/{fd}")).ok()?).ok());
    outputs.for_each(|file| state.bounds.add_output(file));
    command.envs(state.bounds.settings());
    let whole_temp = Wall::divides_temp(&state.bounds).then(own_temp_folder).flatten();
    command.envs(whole_temp.map(|folder| ("TMPDIR", folder)));
    let mut wall = Wall::new(&state.bounds)?;
    state.spares = wall.stock_spares(&state.bounds);

    let (listener, first) = spawn_behind(wall, command)?;
    let first = match first {
        Ok(child) => Pid::from_child(&child),
        Err(error) => {
            eprintln!("hermes-gate: the command could not be started: {error}");
            let status = if error.kind() == io::ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN };
            return (&reporter).write_all(&[status, 0]);
        }
    };
    let (answer, answers) = mpsc::channel();
    let first_group = process::getpgrp().as_raw_pid();
    let (state, answers) = (Mutex::new(state), Mutex::new(answers));
    let supervisor = Arc::new(Supervisor { chat: chat.into(), first_group, proxy, listener, state, channel, answers });
    detach()?;
    // The proxy holds descriptors for the connections of all the command's processes.
    let files = process::getrlimit(Resource::Nofile);
    process::setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).ok();
    let serving = supervisor.clone();
    thread::Builder::new().spawn(|| serving.serve())?;

    let hearing = supervisor.clone();
    thread::Builder::new().spawn(move || {
        for message in lines.map_while(Result::ok) {
            match message {
                ToSupervisor::Answer(heard) => drop(answer.send(heard)),
                ToSupervisor::Review => hearing.state().bounds.restrict(),
                ToSupervisor::Job(job) => {
                    hearing.state().renew(State::new(*job, variables.clone(), disk));
                    hearing.tell(&FromSupervisor::Ready);
                }
            }
        }
        family::end_descendants(Duration::ZERO);
    })?;
    reap(&supervisor, first, reporter)
}

/// Waits for every process, and tells the stand-in how the `first` ended.
fn reap(supervisor: &Supervisor, first: Pid, reporter: UnixStream) -> io::Result<()> {
    static REPORTED: AtomicBool = AtomicBool::new(false);
    let stand_in = reporter.try_clone()?;
    thread::Builder::new().spawn(move || {
        drop((&stand_in).read(&mut [0]));
        if !REPORTED.load(Ordering::SeqCst) {
            family::end_descendants(GRACE);
        }
    })?;
    let ended = |options| std::iter::from_fn(move || rustix::io::retry_on_intr(|| process::wait(options)).ok()?);
    let status = ended(WaitOptions::empty())
        .find(|(process, _)| *process == first)
        .map_or(CANNOT_RUN, |(_, status)| code(status));
    ended(WaitOptions::NOHANG).for_each(drop);
    let lingers = process::wait(WaitOptions::NOHANG).is_ok();
    if !lingers {
        supervisor.state().finish();
    }
    REPORTED.store(true, Ordering::SeqCst);
    if (&reporter).write_all(&[status, lingers.into()]).is_err() && lingers {
        family::end_descendants(GRACE);
    }
    ended(WaitOptions::empty()).for_each(drop);
    supervisor.state().finish();
    Ok(())
}

fn code(status: WaitStatus) -> u8 {
    status
        .exit_status()
        .map_or_else(|| KILLED_BY + status.terminating_signal().unwrap_or_default() as u8, |code| code as u8)
}

/// Landlock and seccomp hold for one thread and its children. So a thread takes them on, starts the command, and ends.
fn spawn_behind(wall: Wall, mut command: Command) -> io::Result<(Listener, io::Result<Child>)> {
    // That thread shares the command's bounds and the supervisor's memory, which the command must not reach.
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    let scope =
        if sys::landlock_version()? >= wall::SCOPES_SIGNALS { SignalScope::Landlock } else { SignalScope::Supervisor };
    let confined = thread::Builder::new().spawn(move || {
        limit_capabilities(KEPT_CAPABILITIES)?;
        wall.raise()?;
        Ok((Listener::install(&filter::program(scope))?, command.spawn()))
    });
    confined?.join().unwrap_or_else(|_| Err(io::Error::other("its thread failed")))
}

fn limit_capabilities(kept: CapabilitySet) -> io::Result<()> {
    let mut sets = rustix::thread::capabilities(None)?;
    sets.effective &= kept;
    sets.permitted &= kept;
    sets.inheritable &= kept;
    Ok(rustix::thread::set_capabilities(None, sets)?)
}

/// A temp folder that holds no secret, for when the usual one does.
fn own_temp_folder() -> Option<PathBuf> {
    let user = process::geteuid().as_raw();
    let folder = std::env::temp_dir().join(format!("hermes-gate-{user}"));
    drop(std::fs::DirBuilder::new().mode(0o700).create(&folder));
    std::fs::symlink_metadata(&folder).is_ok_and(|found| found.is_dir() && found.uid() == user).then_some(folder)
}
