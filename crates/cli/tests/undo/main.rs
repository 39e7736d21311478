//! Random commands on random trees, through `hermes-gate run` and `hermes-gate undo`, with the sandbox and without.
//! Every command names only paths inside its own temporary workspace.
#![cfg(test)]
#![cfg(target_os = "linux")]

mod faults;
mod scripts;
mod world;

use fastrand::Rng;

use scripts::Scripts;
use world::{Recording, World, seeds};

fn undoes_and_redoes(recording: Recording) {
    for seed in seeds(4) {
        let mut scripts = Scripts::new(Rng::with_seed(seed));
        let world = World::new(recording);
        world.sh(&scripts.repository());
        let mut states = vec![world.state()];
        let mut history = String::new();
        for _ in 0..6 {
            let (script, steps) = (scripts.any(&world), world.steps());
            history += &format!("{script}\n");
            assert!(world.run("yolo", &script).status.success(), "seed {seed}:\n{history}");
            if world.steps() > steps {
                states.push(world.state());
            }
            assert_eq!(states.last(), Some(&world.state()), "seed {seed}: a change has no step\n{history}");
        }
        for state in states.iter().rev().skip(1) {
            world.undo(&[]).expect_done(&history);
            assert_eq!(world.state(), *state, "seed {seed}, undoing:\n{history}");
        }
        for state in states.iter().skip(1) {
            world.undo(&["redo"]).expect_done(&history);
            assert_eq!(world.state(), *state, "seed {seed}, redoing:\n{history}");
        }
    }
}

#[test]
fn confined_commands_are_undone_and_redone() {
    undoes_and_redoes(Recording::Supervised);
}

#[test]
fn unconfined_commands_are_undone_and_redone() {
    undoes_and_redoes(Recording::Compared);
}

#[test]
fn the_only_copy_of_an_ignored_database_comes_back() {
    for recording in Recording::BOTH {
        let world = World::new(recording);
        world.sh("git init -q; echo data > .gitignore; mkdir data; echo rows > data/app.db; echo 1 > a");
        assert!(world.run("autoApprove", "rm data/app.db; echo 2 > a").status.success());
        world.sh("echo mine > a");

        let stopped = world.undo(&[]);
        let expected = "Would undo `rm data/app.db; echo 2 > a`:\n  restore     a  ! It has been changed since.\n  bring back  data/app.db\n";
        assert!(stopped.code == Some(2) && stopped.text.starts_with(expected), "{stopped:?}");
        assert!(world.undo(&["--dry-run", "--overwrite"]).text.starts_with(expected));
        assert_eq!(world.sh("ls data"), "");

        let done = world.undo(&["--keep", "--cwd", "data"]);
        assert_eq!(done.text, "Undid `rm data/app.db; echo 2 > a`:\n  bring back  data/app.db\n");
        assert_eq!(world.sh("cat data/app.db a"), "rows\nmine\n");
        assert!(world.undo(&["--list"]).text.ends_with("`rm data/app.db; echo 2 > a` (undone)\n"));
        assert_eq!(world.undo(&[]).text, "Nothing was done: there is nothing to undo in this workspace.\n");
    }
}
