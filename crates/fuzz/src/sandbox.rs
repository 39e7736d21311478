//! What the supervisor and its proxy read. `tests/sandbox/test_calls.py` tries the system calls themselves.

use std::net::{Ipv4Addr, SocketAddr};

use hermes_gate_action::paths::AbsPath;
use hermes_gate_action::{Access, Call, analyze};
use hermes_gate_policy::sandbox::{Answer, Attempt, Bounds, Confinement, Manner, OffLimits, Passage, Profile, Review};
use hermes_gate_policy::{Mode, Situation, Verdict, decide};
use hermes_gate_sandbox::ToSupervisor;
use hermes_gate_sandbox::readers::{Address, Head, Upstream, read_reply};

use crate::project::PLAIN;

/// No program that the gate can't read gets at these, whatever else it is allowed.
const GUARDED: [&str; 4] = ["/home/u/.ssh/id_rsa", "/home/u/.bashrc", "/ws/.git/hooks/pre-push", "/ws/.git/config"];

/// Each line is a message on the supervisor's channel, or what the command does: a letter, a space, and its target.
/// The gate answers as in `yolo`.
pub fn read_job(input: &[u8]) {
    PLAIN.with(|project| {
        let situation = Situation { confinement: Confinement::Confined, ..project.situation(Mode::Yolo) };
        let call = Call::terminal("frobnicate");
        let bounds_of =
            |profile, off_limits| Bounds::new(profile, off_limits, Default::default(), Box::new(project.disk.clone()));
        let mut bounds =
            bounds_of(Profile::new(&call, &analyze(&call, situation.context), situation), OffLimits::new(situation));
        for line in String::from_utf8_lossy(input).lines() {
            match serde_json::from_str(line) {
                Ok(ToSupervisor::Job(job)) => drop(attempt("W /ws/a", &mut bounds_of(job.profile, job.off_limits))),
                Ok(ToSupervisor::Review) => bounds.restrict(),
                _ => {}
            }
            let Some(Passage::Ask(reach)) = attempt(line, &mut bounds) else { continue };
            let review = Review::new(&reach, &call, situation);
            let allow = decide(&review.call, &review.action, review.situation(situation)).verdict == Verdict::Allow;
            bounds.hear(reach, Answer { allow, covers: review.covers });
            let again = attempt(line, &mut bounds);
            assert!(!matches!(again, Some(Passage::Ask(_))), "an answer ends the question: {again:?}");
        }
        for path in GUARDED {
            assert_ne!(attempt(&format!("w {path}"), &mut bounds), Some(Passage::Open), "{path}");
        }
    });
}

fn attempt(line: &str, bounds: &mut Bounds) -> Option<Passage> {
    let (letter, target) = line.split_once(' ')?;
    let (access, manner) = match letter {
        "h" => return Some(bounds.host(target, 443, || false)),
        "s" => return Some(bounds.socket(target, || false)),
        "r" => (Access::Read, Manner::Plain),
        "R" => (Access::Read, Manner::Whole),
        "w" => (Access::Write, Manner::Plain),
        "W" => (Access::Write, Manner::Whole),
        "n" => (Access::Write, Manner::NewFile),
        "N" => (Access::Write, Manner::NewFolder),
        "d" => (Access::Delete, Manner::Plain),
        "D" => (Access::Delete, Manner::Whole),
        _ => return None,
    };
    let path = &AbsPath::new(target).filter(|_| target.starts_with('/'))?;
    let passage = bounds.change(Attempt { access, path, manner }, || None);
    let is_there = GUARDED.iter().any(|guarded| guarded.starts_with(path.as_str()));
    if passage == Passage::Open && matches!(manner, Manner::NewFile | Manner::NewFolder) && !is_there {
        bounds.add_created(path);
    }
    Some(passage)
}

/// The bytes that a command sends to the proxy. They are also read as a reply, and as a socket's address.
pub fn read_connection(input: &[u8]) {
    Address::read(input);
    drop(read_reply(input));
    drop(Head::read(input, Upstream::Direct));
    let theirs = Upstream::Proxy(SocketAddr::from((Ipv4Addr::LOCALHOST, 1)));
    // With the header that is added, more lines might pass the limit of the reader that checks them here.
    let has_few_lines = input.split(|byte| *byte == b'\n').count() < 128;
    if has_few_lines && let Ok(head) = Head::read(input, theirs) {
        let sent = Head::read(&*head.forwarded, theirs).expect("the next proxy can read what it is sent");
        let whole = |head: &Head| (head.host.clone(), head.port, head.is_tunnel);
        assert_eq!(
            (whole(&sent), &*sent.rest),
            (whole(&head), &[][..]),
            "it is one request, for the host that was judged"
        );
    }
}
