//! Local git commands are undone whole.

use hermes_gate_undo::*;

use crate::world::{World, compared, keep};

const PROJECT: &str = "git init -q -b main; echo 1 > a; echo 1 > b; git add .; git commit -qm one
    echo stashed > a; git stash -q; git branch old; echo staged > a; git add a; echo dirty > b; echo new > untracked";

fn state(world: &World) -> String {
    let git = "git status -sb; git for-each-ref; git stash list; git reflog; git diff --cached; git fsck --no-dangling";
    world.tree() + &world.sh(git)
}

#[test]
fn files_index_and_refs_are_as_before() {
    for version in [2, 4] {
        let mut world = World::new(&format!("{PROJECT}; git update-index --index-version {version}"));
        let before = state(&world);
        for command in [
            "git reset -q --hard",
            "git clean -qfd",
            "git stash drop -q",
            "git commit -qam two",
            "git branch -qD old; git switch -qc feature/new; git tag v1",
            "git stash -qu; git pack-refs --all",
        ] {
            assert!(world.call(command).undoable, "{command}");
            let after = state(&world);
            world.undo();
            assert_eq!(state(&world), before, "{command}");
            world.redo();
            assert_eq!(state(&world), after, "{command}");
            world.undo();
        }
        assert!(world.call("touch a b; git status").is_empty());
    }
}

#[test]
fn a_later_commit_is_one_conflict_and_survives() {
    let mut world = World::new(PROJECT);
    world.call("echo agent > c; git add c; git commit -qm agent");
    world.sh("git commit -qam mine");
    let seen = world.conflicts(world.all_calls());
    assert!(matches!(seen.as_slice(), [PlannedFile { git: true, .. }]), "{seen:?}");
    world.restore(world.all_calls(), keep(&seen));
    assert_eq!(world.sh("git log --format=%s; git fsck --no-dangling; git status -s c"), "mine\nagent\none\n D c\n");
}

#[test]
fn a_repository_comes_and_goes_whole() {
    let mut world = World::new("");
    world.call(PROJECT);
    let made = state(&world);
    world.undo();
    assert_eq!(world.sh("ls -A"), "");
    world.redo();
    assert_eq!(state(&world), made);

    world.call_watching("rm -rf .git", Watched { named: vec![world.named(".git", true)], ..compared() });
    world.undo();
    assert_eq!(state(&world), made);

    world.call("rm -rf .git");
    assert!(world.undo().lasting[0].starts_with("No copy of the commits in "));
}

#[test]
fn a_worktree_brings_its_repository_and_a_push_stays_pushed() {
    let mut world = World::new(
        "git init -q --bare ~/remote; git init -q ~/main; cd ~/main; git commit -q --allow-empty -m one
         git remote add origin ~/remote; git worktree add -q ~/project -b side",
    );
    world.call(": > a; git add a; git commit -qm two; git push -q origin side");
    world.undo();
    assert_eq!(world.sh("git log --format=%s; git status -s; git log -1 --format=%s origin/side"), "one\ntwo\n");
}
