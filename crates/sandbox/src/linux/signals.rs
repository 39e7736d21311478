//! Signals. A process's id is a plain number, so the kernel may deliver those that stay within the command.

use rustix::io::Errno;

use super::caller::Caller;
use super::family::{self, Process};
use super::supervisor::{Outcome, Reply, Supervisor, pass};
use super::sys;

const EVERY_PROCESS: i32 = -1;

impl Supervisor {
    pub(super) fn kill(&self, caller: &Caller, process: i32, signal: i32) -> Outcome {
        if process == caller.process || process > 0 && family::is_descendant(process) {
            return Ok(Reply::Resume);
        }
        let targets: Vec<_> = match process {
            EVERY_PROCESS => return Err(Errno::PERM.into()),
            1.. => Process::find(process).into_iter().collect(),
            _ => {
                let group = if process == 0 {
                    Process::find(caller.process).ok_or(Errno::SRCH)?.group
                } else {
                    process.wrapping_neg()
                };
                let members = Process::all().filter(|member| member.group == group);
                // The command shares its group with whoever started it.
                members.filter(|member| group != self.first_group || family::is_descendant(member.id)).collect()
            }
        };
        let supervisors = [std::process::id() as i32, std::os::unix::process::parent_id() as i32];
        // Signal 0 only asks whether the process is there.
        for target in targets.iter().filter(|_| signal != 0) {
            if supervisors.contains(&target.id) {
                return Err(Errno::PERM.into());
            }
            caller.act(|| sys::kill(target.id, 0))?;
            pass(self.state().bounds.signal(&target.name, || family::is_of_chat(target.id, &self.chat)))?;
        }
        let sent = targets.iter().map(|target| caller.act(|| sys::kill(target.id, signal)));
        Ok(Reply::Done(sent.reduce(Result::or).unwrap_or(Err(Errno::SRCH))))
    }
}

pub(super) fn signal_thread(caller: &Caller, process: i32) -> Outcome {
    let is_own = process == caller.process || process == caller.thread || family::is_descendant(process);
    if is_own { Ok(Reply::Resume) } else { Err(Errno::PERM.into()) }
}
