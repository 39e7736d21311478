//! Whatever happens to the store's files, its reader doesn't crash, and no wrong byte is restored.

use std::fs;

use fastrand::Rng;
use hermes_gate_undo::*;

use crate::world::{World, overwrite};

fn mangle(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..=bytes.len());
    match rng.u8(..5) {
        0 => bytes.truncate(at),
        1 => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << rng.u8(..8)),
        2 => drop(bytes.splice(at..at, (0..rng.usize(..40)).map(|_| rng.u8(..)))),
        3 => bytes.iter_mut().skip(at).take(rng.usize(..300)).for_each(|byte| *byte = 0),
        _ => {
            let mut lines: Vec<_> = bytes.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
            lines.push(lines[rng.usize(..lines.len())].clone());
            rng.shuffle(&mut lines);
            lines.truncate(rng.usize(1..=lines.len()));
            *bytes = lines.join(&b'\n');
        }
    }
}

#[test]
fn a_damaged_store_is_read_safely() {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let first = number("HERMES_GATE_SEED", 0);
    let mut world = World::new("mkdir d; echo a0 > a; echo b0 > d/b; ln -s a link");
    world.call("echo a1 > a; rm -r d link");
    world.call("echo a2 > a; echo c2 > c");
    world.undo();
    world.redo();
    world.sh("mkdir ~/saved; cp -a ~/.store ~/project ~/saved");
    for seed in first..first + number("HERMES_GATE_ROUNDS", 150u64) {
        let mut rng = Rng::with_seed(seed);
        let files = world.sh("rm -rf ~/.store ./*; cp -a ~/saved/. ~; find ~/.store -type f -size +0 | sort");
        for _ in 0..rng.u8(1..4) {
            let file = rng.choice(files.lines().collect::<Vec<_>>()).unwrap();
            let mut bytes = fs::read(file).unwrap();
            mangle(&mut bytes, &mut rng);
            fs::write(file, bytes).unwrap();
        }

        let path = Some(format!("{}/a", world.root.display()));
        world.service.handle(Request::Sides(Wanted { path, ..world.all_calls() }));
        world.service.handle(Request::History(world.place.clone()));
        world.service.handle(Request::Changes(world.wanted(Selection::LatestTurn)));
        if let Reply::Plan(plan) = world.service.handle(Request::Preview(world.all_calls())) {
            world.service.handle(Request::Restore(world.all_calls(), overwrite(&plan.files)));
        }
        for line in world.sh("grep -rs '' . || true").lines() {
            assert!(["./a:a0", "./a:a1", "./a:a2", "./c:c2", "./d/b:b0"].contains(&line), "seed {seed}: {line}");
        }

        // It is still of use.
        let before = world.tree();
        world.call("echo new > fresh");
        world.undo();
        assert_eq!(world.tree(), before, "seed {seed}");
    }
}

#[test]
fn a_damaged_git_index_is_read_safely() {
    for version in [2, 4] {
        let script = format!(
            "git init -q; mkdir d; touch d/one d/other z; git add .; git update-index --index-version {version}"
        );
        let world = World::new(&script);
        let index = fs::read(world.root.join(".git/index")).unwrap();
        let names = |index: &[u8]| fold_index(index, |names: &mut Vec<_>, entry| names.push(entry.path.to_vec()));
        assert_eq!(names(&index).unwrap(), [&b"d/one"[..], b"d/other", b"z"]);
        for seed in 0..5000 {
            let mut bytes = index.clone();
            mangle(&mut bytes, &mut Rng::with_seed(seed));
            assert!(names(&bytes).is_none_or(|names| names.len() <= bytes.len()));
        }
    }
}

#[test]
fn the_store_of_a_later_release_is_left_alone() {
    let mut world = World::new("");
    world.call(": > a");
    let rest = r#""v":2,"is":"new"}"#;
    world.sh(&format!(
        r#"printf '\n{{"sum":"{:08x}",{rest}' >> ~/.store/workspaces/*/steps/*/log.jsonl"#,
        crc32fast::hash(rest.as_bytes())
    ));
    let reply = world.service.handle(Request::Restore(world.all_calls(), Choices::default()));
    assert!(matches!(&reply, Reply::Failed(cause) if cause.contains("later release")), "{reply:?}");
}
