//! Kills at random moments, and a full disk. Nothing is lost, least of all the user's own edits.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::scripts::Scripts;
use crate::world::{Recording, World, seeds};

const IN_NAMESPACE: &str = "HERMES_GATE_TEST_HAS_OWN_MOUNTS";

/// Starts `command`, kills it and its group at a random moment within `within`, and waits until all of it is gone.
fn kill_during(mut command: Command, within: Duration, rng: &mut Rng) {
    let mut child = command.spawn().unwrap();
    std::thread::sleep(within.mul_f64(rng.f64()));
    // Until it is waited for, its id is given to nothing else.
    child.kill().unwrap();
    Command::new("bash").args(["-c", &format!("kill -KILL -- -{}", child.id())]).output().unwrap();
    child.wait_with_output().unwrap();
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

#[test]
fn a_command_that_is_killed_is_undone_as_far_as_it_got() {
    for (seed, recording) in seeds(6).flat_map(|seed| Recording::BOTH.map(|recording| (seed, recording))) {
        let (mut scripts, world) = (Scripts::new(Rng::with_seed(seed)), World::new(recording));
        world.sh(&format!("echo old > mine\n{}", scripts.files(30)));
        let mut before = world.tree();
        let script = format!("echo agent > mine\n{}", scripts.without_git(&world, 40).replace("./mine", "./b"));
        let twin = World::new(recording);
        let usual = timed(|| drop(twin.run("yolo", &script)));
        kill_during(world.gate(&["run", "--mode", "yolo", &script]), usual, &mut Rng::with_seed(seed));
        let context = format!("seed {seed}, {recording:?}");

        world.sh("echo mine > mine");
        let left = world.tree();
        world.undo(&[]);
        assert_eq!(world.sh("cat mine"), "mine\n", "{context}");
        if world.undo(&["--overwrite"]).code != Some(0) {
            before.insert("mine".into(), left[Path::new("mine")].clone());
        }
        assert_eq!(world.tree(), before, "{context}");
        world.undo(&["redo"]);
        assert_eq!(world.tree(), left, "{context}");
    }
}

#[test]
fn an_undo_that_is_killed_is_completed_by_the_next() {
    for (seed, recording) in seeds(3).flat_map(|seed| Recording::BOTH.map(|recording| (seed, recording))) {
        let (mut scripts, world) = (Scripts::new(Rng::with_seed(seed)), World::new(recording));
        world.sh(&scripts.files(100));
        let before = world.tree();
        world.run("yolo", &scripts.without_git(&world, 100));
        let after = world.tree();
        let usual = timed(|| world.undo(&[]).expect_done(""));
        let mut rng = Rng::with_seed(seed);
        for round in 0..6 {
            let context = format!("seed {seed}, {recording:?}, round {round}");
            while world.undo(&["redo", "--overwrite"]).code == Some(0) {}
            assert_eq!(world.tree(), after, "{context}");
            kill_during(world.gate(&["undo"]), usual, &mut rng);
            let second = world.undo(&["--overwrite"]);
            assert_eq!(world.tree(), before, "{context}: {second:?}");
        }
    }
}

/// Fills the disk of `folder`, but for `spare` bytes.
fn fill(folder: &Path, spare: u64) {
    let mut filler = fs::File::create(folder.join("filler")).unwrap();
    while filler.write_all(&[0; 4096]).is_ok() {}
    filler.set_len(filler.metadata().unwrap().len().saturating_sub(spare)).unwrap();
}

fn on_small_disk(folder: &Path, work: impl FnOnce()) {
    assert!(
        Command::new("mount").args(["-t", "tmpfs", "-o", "size=4m", "tmpfs"]).arg(folder).status().unwrap().success()
    );
    work();
    assert!(Command::new("umount").arg("-l").arg(folder).status().unwrap().success());
}

#[test]
fn a_full_disk_loses_nothing() {
    if std::env::var_os(IN_NAMESPACE).is_none() {
        let own_mounts = || {
            let mut command = Command::new("unshare");
            command.args(["--map-root-user", "--mount"]).env(IN_NAMESPACE, "1");
            command
        };
        if !own_mounts().arg("true").status().is_ok_and(|status| status.success()) {
            return eprintln!("skipped: this machine allows no mount namespace");
        }
        let again = own_mounts().arg(std::env::current_exe().unwrap()).arg("a_full_disk_loses_nothing").status();
        return assert!(again.unwrap().success());
    }
    let files = "for name in a b c d; do head -c 150000 /dev/urandom > $name; done";
    let script = "rm a; echo new > b; mv c e; truncate -s 1 d";
    let mut refusals = 0;
    for (seed, recording) in seeds(8).flat_map(|seed| Recording::BOTH.map(|recording| (seed, recording))) {
        let (spare, context) =
            (Rng::with_seed(seed).u64(..2_000_000) >> (seed % 4), format!("seed {seed}, {recording:?}"));

        // The store's disk: what can't be kept is not changed.
        let world = World::new(recording);
        on_small_disk(&world.store, || {
            world.sh(files);
            let before = world.tree();
            fill(&world.store, spare);
            let said = String::from_utf8(world.run("autoApprove", script).stderr).unwrap();
            refusals += usize::from(said.contains("the disk is full"));
            fs::remove_file(world.store.join("filler")).unwrap();
            world.undo(&["--overwrite"]);
            assert_eq!(world.tree(), before, "{context}: {said}");
        });

        // The workspace's disk: an undo that fails can be tried again.
        let world = World::new(recording);
        on_small_disk(&world.root, || {
            world.sh(files);
            let before = world.tree();
            world.run("autoApprove", script);
            fill(&world.root, spare / 4);
            let first = world.undo(&[]);
            fs::remove_file(world.root.join("filler")).unwrap();
            assert_eq!(first.code == Some(0), world.tree() == before, "{context}: {first:?}");
            world.undo(&[]);
            assert_eq!(world.tree(), before, "{context}: {first:?}");
        });
    }
    assert!(refusals > 0);
}
