//! What is taken back, and what is left alone.

use hermes_gate_action::paths::AbsPath;
use hermes_gate_undo::*;

use crate::world::{World, compared, keep, overwrite};

#[test]
fn every_kind_of_change_is_listed_undone_and_redone() {
    let mut world = World::new(
        r"mkdir -p docs/deep empty swap; echo one > a.txt; echo x > docs/deep/b; echo y > swap/c; echo z > plain
          printf '\0\1' > data.db; ln -s a.txt link; echo s > run.sh; echo odd > $'caf\xe9\n'; chmod 555 docs/deep",
    );
    let before = world.tree();
    let summary = world.call(
        r"chmod 755 docs/deep; echo two >> a.txt; rm -r docs empty swap data.db plain caf*; : > swap; mkdir -p plain new/er
          ln -sfn run.sh link; chmod +x run.sh; : > new/er/blank",
    );
    let after = world.tree();
    let expected = [
        "Modified a.txt +1 -0",
        "Deleted caf\u{fffd}\n +0 -1",
        "Deleted data.db +0 -0",
        "Deleted docs/deep/b +0 -1",
        "Deleted empty +0 -0",
        "Modified link +1 -1",
        "Added new/er/blank +0 -0",
        "Modified plain +0 -1",
        "Modified run.sh +0 -0",
        "Modified swap +0 -0",
        "Deleted swap/c +0 -1",
    ];
    assert_eq!(world.lines(&summary), expected);
    for _ in 0..2 {
        world.undo();
        assert_eq!(world.tree(), before);
        world.redo();
        assert_eq!(world.tree(), after);
    }
    let news = std::fs::read_to_string(world.place.news_file("c").as_str()).unwrap();
    assert!(news.starts_with("The user has undone your changes to ") && news.contains("data.db"), "{news}");
    assert_eq!(world.sh("find ~/.store -perm /077"), "");
}

#[test]
fn a_later_edit_is_overwritten_only_by_choice_and_comes_back_with_redo() {
    let mut world = World::new("echo old > a; echo old > b");
    world.call("echo agent > a; echo agent > b");
    world.sh("echo mine > a");
    let seen = world.conflicts(world.all_calls());
    assert_eq!(seen.iter().map(|file| file.conflict).collect::<Vec<_>>(), [Some(Conflict::ChangedSince)]);

    world.sh("echo still mine > a");
    let stale = world.service.handle(Request::Restore(world.all_calls(), overwrite(&seen)));
    assert!(matches!(stale, Reply::Plan(_)), "a choice holds only for the edit that was seen");

    let seen = world.conflicts(world.all_calls());
    world.restore(world.all_calls(), keep(&seen));
    assert_eq!(world.sh("cat a b"), "still mine\nold\n");
    world.restore(world.all_calls(), overwrite(&seen));
    assert_eq!(world.sh("cat a b"), "old\nold\n");
    world.redo();
    assert_eq!(world.sh("cat a b"), "still mine\nold\n");
}

#[test]
fn an_edit_between_two_calls_or_in_an_editor_is_a_conflict() {
    let mut world = World::new("echo 1 > a; echo 1 > b");
    world.call("echo 2 >> a; echo 2 >> b");
    world.sh("echo mine >> a");
    world.call("echo 3 >> a");
    let unsaved = vec![format!("{}/b", world.root.display())];
    let seen = world.conflicts(Wanted { unsaved, ..world.all_calls() });
    let kinds: Vec<_> = seen.iter().filter_map(|file| file.conflict).collect();
    assert_eq!(kinds, [Conflict::ChangedSince, Conflict::Unsaved]);
    world.undo();
    assert_eq!(world.sh("cat a"), "1\n2\nmine\n");
}

#[test]
fn a_file_that_the_user_saves_during_a_call_is_not_the_calls() {
    let mut world = World::new("echo old > theirs; echo old > mine");
    let (ticket, _) = world.begin("tests", compared());
    world.sh("echo new > theirs; echo new > mine");
    world.service.handle(Request::Saved { path: world.place.roots[0].join("mine") });
    let summary = world.end(ticket);
    assert_eq!(world.lines(&summary), ["Modified theirs +1 -1"]);
}

#[test]
fn one_file_is_undone_alone_and_its_sides_outlast_later_edits() {
    let mut world = World::new("echo old > a");
    world.call("echo new > a; mkdir d; echo 1 > d/one; echo 2 > d/two");
    let only = |world: &World, name: &str| Wanted {
        path: Some(format!("{}/{name}", world.root.display())),
        ..world.all_calls()
    };
    world.restore(only(&world, "d/one"), Choices::default());
    assert_eq!(world.sh("cat a d/*"), "new\n2\n");
    world.restore(only(&world, "d/two"), Choices::default());
    assert_eq!(world.sh("ls"), "a\n");

    world.sh("echo mine > a");
    let sides = Service::default().handle(Request::Sides(only(&world, "a")));
    assert_eq!(sides, Reply::Sides { before: "old\n".into(), after: "new\n".into() });
}

#[test]
fn nothing_is_written_through_a_link_or_taken_from_a_folder_that_the_user_has_filled() {
    let mut world = World::new("mkdir d ~/elsewhere; echo kept > d/a");
    world.call("rm d/a; mkdir made; : > made/theirs");
    world.sh("rmdir d; ln -s ~/elsewhere d; : > made/mine");
    let restored = world.restore(world.all_calls(), Choices::default());
    assert_eq!(restored.failures, 1);
    assert!(restored.done.lasting[0].ends_with("d is no longer a folder."), "{restored:?}");
    assert_eq!(world.sh("ls ~/elsewhere; ls made"), "mine\n");
}

#[test]
fn named_files_are_kept_outside_the_workspace_and_among_build_output() {
    let mut world =
        World::new("mkdir -p ~/notes/old node_modules; echo n > ~/notes/old/a; echo m > node_modules/patched");
    let named = vec![world.named("node_modules/patched", false), world.named("../made/deep/file", false)];
    world.call_watching(
        "echo x > node_modules/patched; mkdir -p ~/made/deep; : > ~/made/deep/file",
        Watched { named, ..Watched::default() },
    );
    let matching = Named { glob: Some("*/a".into()), ..world.named("../notes", false) };
    world.call_watching("rm ~/notes/*/a", Watched { named: vec![matching], ..compared() });
    world.call_watching("rm -r ~/notes", Watched { named: vec![world.named("../notes", true)], ..compared() });
    world.restore(world.all_calls(), Choices::default());
    assert_eq!(world.sh("cat node_modules/patched ~/notes/old/a; ls ~"), "m\nn\nnotes\nproject\n");
}

#[test]
fn build_output_is_not_kept_but_other_ignored_files_are() {
    let mut world = World::new(
        r"printf 'dist\ndata\n' > .gitignore; mkdir dist build data node_modules; touch {dist,build,data,node_modules}/a",
    );
    let summary = world.call("rm -r dist build data node_modules");
    assert_eq!(world.lines(&summary), ["Deleted build/a +0 -0", "Deleted data/a +0 -0"]);
    assert!(world.call("mkdir __pycache__; : > __pycache__/a.pyc").is_empty());
}

#[test]
fn files_that_only_come_into_view_are_not_taken_for_new_ones() {
    let mut world = World::new("echo dist > .gitignore; mkdir dist closed; touch dist/a closed/a; chmod 0 closed");
    let summary = world.call("rm .gitignore; chmod 755 closed");
    assert_eq!(world.lines(&summary), ["Deleted .gitignore +0 -1", "Modified closed +0 -0"]);
}

#[test]
fn a_recorder_keeps_what_it_is_told_of() {
    let mut world = World::new("mkdir -p src/deep; echo a > src/deep/a; echo b > b; ln b twin; echo c > c");
    let before = world.tree();
    let ticket = world.ticket("confined");
    let path = |name: &str| world.root.join(name);
    let mut recorder = Recorder::new(ticket.clone());
    recorder.before(Upcoming::Write(&world.root.ancestors().nth(2).unwrap().join("temporary"))).unwrap();
    assert!(!std::fs::exists(world.place.store.as_str()).unwrap());
    recorder.before(Upcoming::Rename { from: &path("src"), to: &path("lib") }).unwrap();
    world.sh("mv src lib");
    recorder.before(Upcoming::Attributes(&path("c"))).unwrap();
    world.sh("chmod 600 c");
    for name in ["lib/deep/a", "b", "c"] {
        Recorder::new(ticket.clone()).before(Upcoming::Write(&path(name))).unwrap();
        world.sh(&format!("echo more >> {name}"));
    }
    recorder.finish();
    world.end(ticket);
    world.undo();
    assert_eq!(world.tree(), before);
}

#[test]
fn a_comparison_that_a_crash_cut_short_is_completed_and_needs_the_users_word() {
    let mut world = World::new("echo old > a");
    world.begin("cut short", compared());
    world.sh("rm a");
    world.service = Service::default();
    world.call(": > later");
    world.undo();
    let seen = world.conflicts(world.wanted(Selection::LatestCall));
    assert_eq!(seen[0].conflict, Some(Conflict::Interrupted));
    world.restore(world.wanted(Selection::LatestCall), overwrite(&seen));
    assert_eq!(world.sh("cat *"), "old\n");
}

#[test]
fn what_cannot_be_undone_is_told_before_the_click() {
    let mut world = World::new("");
    let mut ticket = world.ticket("`git push`");
    ticket.about.lasting.push("pushes commits".into());
    world.end(ticket);
    let Reply::Plan(plan) = world.service.handle(Request::Preview(world.all_calls())) else { panic!() };
    assert_eq!(plan.lasting, ["`git push` pushes commits."]);
}

#[test]
fn a_home_folder_is_not_copied() {
    let mut world = World::new("head -c 100000 /dev/urandom > ~/large");
    world.place.roots = vec![AbsPath::clone(&world.place.home)];
    world.call("true");
    assert!(world.store_bytes() < 10_000);
}
