//! Real bash as the oracle: whatever it ran or wrote is among the effects, or the command was unknown.
//!
//! The commands can reach only harmless programs in a temp folder, where `git` just notes its arguments. They hold no
//! `/` and no `..`, so they write nowhere else.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fastrand::Rng;
use hermes_gate_action::paths::{AbsPath, Extent, Files, MemoryDisk};
use hermes_gate_action::{Access, Action, Effect, Target};

use crate::{World, is_unknown, mutated, random_run};

/// `§` is a command, `¶` a command in single quotes, and `№` a fresh number.
const LEAVES: &[&str] = &[
    "git push m№",
    "git 'push' \"m№\"",
    "g\\it push m№",
    "touch f№",
    "echo a > f№",
    "echo a 2>f№ >>f№",
    "touch {f,g}№",
    "touch $v№",
    "touch f$v",
    "git push m$v",
    "git push \"m${v:-a}\"",
    "touch \"f${v%b}\"",
    "touch ~",
    "cd sub",
    "cd gone",
    "v=b№",
    "v='a b'",
    "v+=c",
    "unset v",
    "export v",
    "true",
    "false",
    "echo a | tee f№",
    "set -- a№ b№",
    "shift",
    "touch \"$@\"",
    "touch f$1",
    "w=(a№ b); touch ${w[@]}",
    "c='git push'; $c m№",
    "echo m№ | xargs git push",
    "touch $(echo f№)",
    "touch $'f\\x41'",
    "read v <<< r№",
    "((v=3))",
    ": ${v:=d}",
    "break",
    "exit",
    "echo 'git push m№'",
    "# git push m№\n:",
    "pushd sub",
    "popd",
    "cd -",
];
const FORMS: &[&str] = &[
    "§; §",
    "§; §; §",
    "§\n§",
    "§ && §",
    "§ || §",
    "§ && § || §",
    "§ | §",
    "§ & wait; §",
    "( § ); §",
    "{ §; } > f№",
    "! §",
    "time §",
    "if §; then §; else §; fi; §",
    "for v in a b; do §; §; done",
    "for ((i=0;i<2;i++)); do §; §; done",
    "case a in a) §;; b) §;; esac",
    "echo a | while read v; do §; done",
    "echo $( § )",
    "echo \"$( § )\"",
    "v=$( § ); §",
    "echo `§`",
    "cat <( § )",
    "echo ${u:-$( § )}",
    "echo $(( $( § ) + 1 ))",
    "[[ $( § ) ]]",
    "cat <<E№\n$( § )\nE=\n§",
    "cat <<'E№' && §\n$(x)\nE=\n:",
    "cat <<< \"$( § )\"",
    "k№() { §; }; §; k=",
    "k№() { local v=l; §; }; k= a; §",
    "eval ¶",
    "bash -c ¶",
    "v=p№ bash -c ¶ a b",
    "bash <<< ¶",
    "echo ¶ | bash",
    "echo ¶ > s№; §; bash s=",
    "echo ¶ > s№; . s=",
    "trap ¶ EXIT; §",
    "env v=e bash -c ¶",
];
const PIECES: &[&str] = &[
    "'", "\"", "`", "\\", "\\\n", "\n", "\r", " ", "\t", "$", "#", "(", ")", "{", "}", ";", "&", "|", "<", "<<", "!",
    "=", ",", "$'", "2", "*", "[",
];

fn generate(depth: u32, random: &mut Rng, count: &mut u32) -> String {
    let forms = if depth == 0 || random.u8(..5) == 0 { LEAVES } else { FORMS };
    let (mut text, mut own) = (String::new(), 0);
    for letter in forms[random.usize(..forms.len())].chars() {
        match letter {
            '§' => text += &generate(depth - 1, random, count),
            '¶' => text += &format!("'{}'", generate(depth - 1, random, count).replace('\'', "'\\''")),
            '№' => {
                *count += 1;
                own = *count;
                text += &own.to_string();
            }
            // `E=`, `k=` and `s=` repeat the form's own number.
            '=' if text.ends_with(['E', 'k', 's']) => text += &own.to_string(),
            _ => text.push(letter),
        }
    }
    text
}

struct Sandbox {
    folder: tempfile::TempDir,
}

impl Sandbox {
    fn new() -> Self {
        let sandbox = Self { folder: tempfile::tempdir().unwrap() };
        fs::create_dir(sandbox.path("bin")).unwrap();
        for name in ["bash", "cat", "env", "tee", "touch", "xargs"] {
            let real = std::env::split_paths(&std::env::var_os("PATH").unwrap())
                .map(|folder| folder.join(name))
                .find(|path| path.exists());
            symlink(real.unwrap(), sandbox.path("bin").join(name)).unwrap();
        }
        let marker = format!(
            "#!/bin/sh\n[ \"$1\" = push ] && printf '%s\\0' \"$2\" >> '{}'\nexit 0\n",
            sandbox.path("log").display()
        );
        fs::write(sandbox.path("bin/git"), marker).unwrap();
        fs::set_permissions(sandbox.path("bin/git"), fs::Permissions::from_mode(0o755)).unwrap();
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    /// The remotes that `command` pushed to, and the files that it made.
    fn run(&self, command: &str) -> (Vec<String>, Vec<PathBuf>) {
        drop(fs::remove_dir_all(self.path("work")));
        fs::create_dir_all(self.path("work/sub")).unwrap();
        fs::write(self.path("log"), "").unwrap();
        let mut bash = Command::new(self.path("bin/bash"));
        bash.args(["--norc", "-c", &format!("ulimit -t 2 -f 64; FUNCNEST=8\n{command}")])
            .current_dir(self.path("work"))
            .stdin(Stdio::null());
        bash.env_clear().env("PATH", self.path("bin")).env("HOME", self.path("work/sub")).output().unwrap();
        let log = String::from_utf8_lossy(&fs::read(self.path("log")).unwrap()).into_owned();
        let files = ["work", "work/sub"].into_iter().flat_map(|folder| fs::read_dir(self.path(folder)).unwrap());
        (
            log.split_terminator('\0').map(String::from).collect(),
            files.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect(),
        )
    }
}

fn pushes(action: &Action, remote: &str) -> bool {
    action.effects().any(|effect| match effect {
        Effect::Act(act) if act.capability == "git.push" => {
            remote.is_empty()
                || act.targets.contains(&Target::Remote(remote.into()))
                || act.targets.contains(&Target::Unreadable)
                // `$!` stands as the last job.
                || act.targets.iter().any(|target| matches!(target, Target::Remote(name) if name.contains("%%")))
        }
        _ => false,
    })
}

/// A line that ends in CRLF is read as a clean one, so a last CR in a name doesn't count.
fn writes(action: &Action, file: &Path) -> bool {
    let file = AbsPath::new(file.to_string_lossy().trim_end_matches('\r')).unwrap();
    // A pattern that matches nothing stands for itself.
    let is_spelled =
        |files: &Files| matches!(&files.extent, Extent::Matching { glob, .. } if files.path.join(glob) == file);
    action.effects().any(
        |effect| matches!(effect, Effect::File(Access::Write, files) if files.may_include(&file) || files.path.as_str().trim_end_matches('\r') == file.as_str() || is_spelled(files)),
    )
}

#[test]
fn whatever_bash_does_is_among_the_effects() {
    let (mut random, rounds) = random_run(600);
    let sandbox = Sandbox::new();
    let [work, home] = ["work", "work/sub"].map(|name| sandbox.path(name).display().to_string());
    let world = World::at(&work, &home, MemoryDisk::default().folder(&home));
    let (mut followed, mut missed) = (0, String::new());
    for round in 0..rounds {
        let command = format!("v=a; set -- p; {}", generate(random.u32(1..=3), &mut random, &mut 0));
        let command = if round % 3 == 0 { command } else { mutated(&command, PIECES, &mut random) };
        let action = world.run(&command);
        if is_unknown(&action) {
            continue;
        }
        followed += 1;
        let (remotes, files) = sandbox.run(&command);
        let remotes: Vec<_> = remotes.iter().filter(|remote| !pushes(&action, remote)).collect();
        let files: Vec<_> = files
            .iter()
            .filter(|file| !writes(&action, file))
            .filter_map(|file| file.strip_prefix(&work).ok())
            .collect();
        if !remotes.is_empty() || !files.is_empty() {
            missed += &format!("{command:?} missed {remotes:?} {files:?}\n");
        }
    }
    assert!(missed.is_empty(), "{missed}");
    assert!(followed > rounds / 4, "only {followed} of {rounds} commands were followed");
}
